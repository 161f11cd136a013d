"""The breadcrumb trail, which says what column a page is in, and where the page proper begins."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from seospider.core.text import tidy
from seospider.core.titles import HOME, letters
from seospider.core.vocabulary import pattern
from seospider.pipelines.extract.html.layout import Box, Layout, Line

LONGEST = 450  # bytes: a few columns and a headline
MOST_LINES = 8
COLUMN_NAME = 8  # characters; a longer step that the title begins with is that title
_ENGLISH_LABEL = pattern("english_trail_label", re.IGNORECASE)
_LABEL = pattern("trail_label", re.IGNORECASE)
_NAMED = re.compile(
    r"crumb|bread\b|dqwz|weizhi|(?:^|[\s_-])(?:position|location|path)(?:$|\s)", re.I
)
_ARROW = re.compile(r"\s*(?:-*[>＞›»〉→▶►]+|(?<!\S)[/\\](?!\S))\s*")
_EDGES = re.compile(r"^[\s:：|/·\\-]+|[\s|/·\\-]+$")
_THIS_PAGE = pattern("this_page", re.IGNORECASE)


class Trail(NamedTuple):
    lines: range = range(0)
    steps: tuple[str, ...] = ()  # below the home page, and without a last one that says 正文

    def column(self, title: str) -> str:
        """The last step that is not the page itself, which may be cut short there."""
        steps, whole = list(self.steps), letters(title)
        last = letters(steps[-1]) if steps else ""
        if (len(last) > COLUMN_NAME and whole.startswith(last)) or (last == whole and steps[1:]):
            steps.pop()
        return steps[-1] if steps else ""


def find_trail(layout: Layout, html_title: str) -> Trail:
    lines = next(_candidates(layout, html_title), range(0))
    if not lines:
        return Trail()
    anchors = [tidy(a.text) for a in layout.anchors if a.line is not None and a.line in lines]
    text = " > ".join(layout.lines[n].text for n in lines if not layout.lines[n].is_alt)
    label = _LABEL.search(text)
    steps = list(_steps(text[label.end() if label else 0 :], filter(None, anchors)))
    home = next((n for n, step in enumerate(steps) if HOME.fullmatch(step)), None)
    # A home link with no text, such as an icon, leaves the first step a column.
    below = steps[home + 1 :] if home is not None else steps[bool(steps[1:]) and all(anchors[:1]) :]
    if below and _THIS_PAGE.fullmatch(below[-1]):
        below.pop()
    return Trail(lines, tuple(below))


def _candidates(layout: Layout, html_title: str) -> Iterator[range]:
    """Possible trails, surest first: by a label, then by a class name, then by appearance."""
    lines = layout.lines
    short = [(n, line) for n, line in enumerate(lines) if line.size < LONGEST]
    for number, line in short:
        find = _LABEL.search if "位置" in line.text else _ENGLISH_LABEL.match
        if label := find(line.text):
            if line.linked or _ARROW.search(line.text):
                yield range(number, number + 1)
            elif label.end() == len(line.text) and (box := _around(line.box, number)):
                yield range(number, box.stop)
    for box in layout.boxes:
        if box.classes and 0 < box.stop - box.start <= MOST_LINES and _is_named(box.classes):
            held = lines[box.start : box.stop]
            if sum(line.size for line in held) < LONGEST and _starts_at_home(layout, box):
                yield range(box.start, box.stop)
    for number, line in short:
        if line.linked and _leads_from_home(line, html_title):
            yield range(number, number + 1)


@lru_cache(maxsize=20_000)
def _is_named(classes: str) -> bool:
    return bool(_NAMED.search(classes))


def _starts_at_home(layout: Layout, box: Box) -> bool:
    """Whether a box has arrows or a link home, unlike a menu that borrows a trail's class."""
    texts = [
        tidy(a.text)
        for a in layout.anchors
        if a.line is not None and box.start <= a.line < box.stop
    ]
    arrows = any(_ARROW.search(line.text) for line in layout.lines[box.start : box.stop])
    return bool(texts) and (arrows or not texts[0] or any(map(HOME.fullmatch, texts[:2])))


def _around(box: Box, label: int) -> Box | None:
    """The box that holds a label and the steps on the lines after it."""
    while box.parent and box.stop == label + 1:
        box = box.parent
    return box if box.stop - label <= MOST_LINES else None


def _leads_from_home(line: Line, html_title: str) -> bool:
    """Whether a line is a trail from the home page. Without arrows it must end at this page."""
    if not HOME.match(line.text):
        return False
    first, *rest = _ARROW.split(line.text)
    if rest:
        return bool(HOME.fullmatch(first) and rest[0])
    words = line.text.replace("|", " ").split()
    return (
        1 < len(words) <= 4 and bool(HOME.fullmatch(words[0])) and html_title.startswith(words[-1])
    )


def _steps(text: str, anchors: Iterator[str]) -> Iterator[str]:
    """The steps of a trail. Each link is one, even where only a style sheet sets them apart."""
    for anchor in anchors:
        before, found, text = text.partition(anchor) if anchor in text else ("", "", text)
        yield from _unlinked_steps(before)
        yield from _unlinked_steps(found)
    yield from _unlinked_steps(text)


def _unlinked_steps(text: str) -> Iterator[str]:
    steps = (_EDGES.sub("", step) for step in _ARROW.split(text))
    return (step for step in steps if letters(step))
