"""Labelling lines by their wording and their position, with the rules in `vocabulary.toml`.

A line that is labelled as boilerplate can no longer tell two pages apart, so the rules are strict:

- All of the line must be boilerplate. 来源：新华社 is, and 项目：修路 来源：自筹 is not.
- Most boilerplate stands at the head or the foot of a text. Amid it, the same words are content.

HTML adds what its structure shows, in `pipelines/extract/html/boilerplate.py`. Files and imported
text have only what is here.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from enum import Enum
from functools import cache, lru_cache
from typing import NamedTuple

from seospider.core.page import Form, Label, Page, Role, Shape
from seospider.core.text import fold
from seospider.core.vocabulary import VOCABULARY, expanded, pattern

LONGEST = 600  # bytes; a longer line is never boilerplate, which also bounds a pattern's time
_SUBTITLES = 2  # lines that may stand between a headline and its byline
_SUBTITLE = re.compile(r"[^。:：]{1,40}")
# `fold` would turn < and > into brackets, and ≠ into =.
_RELATIONS = {"<": "‹", "＜": "‹", ">": "›", "＞": "›", "≠": "¬="}
_RELATION = re.compile(f"[{''.join(_RELATIONS)}]")


class Position(Enum):
    HEAD = "head"
    MIDDLE = "middle"
    FOOT = "foot"


_POSITIONS = {
    "anywhere": tuple(Position),
    "ends": (Position.HEAD, Position.FOOT),
    "head": (Position.HEAD,),
    "foot": (Position.FOOT,),
    "nowhere": (),
}


class Wording(NamedTuple):
    """The label that a line's wording suggests, and where that label applies."""

    label: Label
    positions: Collection[Position]  # the positions in a text at which the label holds
    weighs: bool = False  # whether it counts in choosing an HTML page's main text

    def at(self, position: Position) -> Label:
        return self.label if position in self.positions else Label.CONTENT


PLAIN = Wording(Label.CONTENT, ())


class _Rule(NamedTuple):
    wording: Wording
    cues: frozenset[str]
    longest: int
    line: str
    part: str


_RULES = [
    _Rule(
        Wording(Label[rule["label"].upper()], _POSITIONS[rule["where"]], rule.get("weighs", True)),
        frozenset(rule["cues"].split()),
        rule.get("longest", LONGEST),
        expanded(rule.get("line", ".*")),
        expanded(rule.get("with", "")),
    )
    for rule in VOCABULARY["rules"]
]
_CUES = sorted({cue for rule in _RULES for cue in rule.cues}, key=lambda cue: (-len(cue), cue))
_CUE = re.compile("|".join(map(re.escape, _CUES)))
_SENTENCE_CUE = pattern("sentence_cue")
_compiled = cache(re.compile)  # on first use, since the patterns of a byline are large


def folded(text: str) -> str:
    """`fold`, but keeping the comparison signs <, > and ≠."""
    return fold(_RELATION.sub(lambda sign: _RELATIONS[sign[0]], text))


def wording_of(line: str) -> Wording:
    if len(line) > LONGEST or ("。" in line and not _SENTENCE_CUE.search(line)):
        return PLAIN
    return _wording_of(line)


@lru_cache(maxsize=5_000)  # a site repeats its boilerplate on every page
def _wording_of(line: str) -> Wording:
    if (size := len(line.encode(errors="replace"))) > LONGEST:
        return PLAIN
    line = " ".join(folded(line).split())
    for rule in _rules_cued_by(frozenset(_CUE.findall(line))):
        fits = size <= rule.longest and _compiled(rule.line).fullmatch(line)
        if fits and _compiled(rule.part).search(line):
            return rule.wording
    return PLAIN


@lru_cache(maxsize=5_000)
def _rules_cued_by(found: frozenset[str]) -> list[_Rule]:
    """The rules with a cue in `found`, even within a longer one, as 版 is in 版权."""
    words = " ".join(found)
    return [rule for rule in _RULES if any(cue in words for cue in rule.cues)]


def labels_in(lines: Sequence[str], title: str) -> list[Label]:
    """The label of each line of a text."""
    wordings = [*map(wording_of, lines)]
    content, middle = Label.CONTENT, Position.MIDDLE
    labels = [content if wording is PLAIN else wording.at(middle) for wording in wordings]
    subtitles = 0
    for number, (line, wording) in enumerate(zip(lines, wordings, strict=True)):
        label = wording.at(Position.HEAD)
        if label is not content and (not subtitles or pattern("field").search(folded(line))):
            labels[number] = label
        elif subtitles or folded(line) != folded(title):
            subtitles += 1
            if subtitles > _SUBTITLES or not _SUBTITLE.fullmatch(line):
                break
    for number in reversed(range(len(lines))):
        if labels[number] is content:
            labels[number] = wordings[number].at(Position.FOOT)
            if labels[number] is content:
                break
    return labels


def labelled(page: Page) -> Page:
    """The page with a label on every block. Those of files and imported text come with none."""
    if all(block.label is not None for block in page.blocks):
        return page
    main = [block.text for block in page.content]
    in_text, position, blocks = iter(labels_in(main, page.title)), Position.HEAD, []
    for block in page.blocks:
        if block.role is Role.ASIDE:
            label = wording_of(block.text).at(position)
        else:
            label, position = (
                next(in_text) or kind_of_content(block.role, block.form),
                Position.FOOT,
            )
        blocks.append(block._replace(label=label) if block.label is None else block)
    return replace(page, blocks=tuple(blocks))


def kind_of_content(role: Role, form: Form | None) -> Label:
    if form and form.shape in (Shape.ROW, Shape.MORE_OF_ROW):
        return Label.ROW
    return Label.HEADING if role is Role.HEADING else Label.CONTENT


def is_boilerplate(label: Label | None, *, strict: bool = True) -> bool:
    """Whether a label is boilerplate. `CREDIT` may be content, so counts only if not `strict`."""
    return label is not None and label >= (Label.BYLINE if strict else Label.CREDIT)


def own_lines(page: Page, *, strict: bool = True) -> list[str]:
    """The lines of a page's main text that are not boilerplate."""
    main = labelled(page).content
    return [block.text for block in main if not is_boilerplate(block.label, strict=strict)]
