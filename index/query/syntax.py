"""The query syntax. There are no syntax errors: any string that is short enough is a query."""

import re
from collections.abc import Iterator
from enum import StrEnum

from msgspec import Struct

from seospider.core.errors import InputError
from seospider.core.text import fold

MAX_QUERY_LENGTH = 500  # characters


class AtomKind(StrEnum):
    TEXT = "text"
    PHRASE = "phrase"
    TITLE = "intitle"
    ADDRESS = "inurl"
    SITE = "site"
    FILETYPE = "filetype"


WORDED = (AtomKind.TEXT, AtomKind.PHRASE, AtomKind.TITLE)  # the kinds that a page must say


class Atom(Struct, frozen=True):
    """One word, quoted phrase or operator with its argument."""

    kind: AtomKind
    text: str
    # For an exclusion after a word, the two together. `dpkg -i` may be a pasted command, so a page
    # that has it verbatim is not excluded.
    verbatim: str = ""


class Query(Struct, frozen=True):
    text: str  # the loose text: words outside quotes and operators, not all of which a hit needs
    required: tuple[tuple[Atom, ...], ...]  # a hit matches one atom of each group
    excluded: tuple[Atom, ...]


_PART = re.compile(
    r"""
      (?P<either> [|｜] )
    | (?P<minus> (?<!\S) [-－] (?![-－\s]) (?! (?<=^.) \d ) )?
      (?: (?P<operator> site | inurl | intitle | filetype ) [:：] \s* )?
      (?: ["＂] (?P<straight> [^"＂]* ) (?: ["＂] | $ )
        | [“”] (?P<curly> (?>(?: “[^“”]*” (?=[^“]*”) | [^“”] )*) ) (?: [“”] | $ )
        | (?P<bare> [^\s"＂“”|｜]+? )  # Chinese needs no space before an operator
          (?= [\s"＂“”|｜] | $ | (?<![\x00-\x7f]) (?: site | inurl | intitle | filetype ) [:：] ) )
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)


def _parts(typed: str) -> Iterator[re.Match[str]]:
    if len(typed) > MAX_QUERY_LENGTH:
        raise InputError(f"The query has {len(typed)} characters; the limit is {MAX_QUERY_LENGTH}.")
    return _PART.finditer(re.sub(r"\s", " ", typed))


def loose_spans(typed: str) -> list[tuple[int, int]]:
    """Where the text stands that is not quoted, excluded or given to an operator."""
    plain = (part for part in _parts(typed) if not part["minus"] and not part["operator"])
    return [part.span("bare") for part in plain if part["bare"]]


def parse(typed: str) -> Query:
    groups: list[list[Atom]] = []
    excluded = []
    joining, previous = False, ""
    for part in _parts(typed):
        if part["either"]:
            joining = bool(groups)
            continue
        text = re.sub(" +", " ", part["bare"] or part["straight"] or part["curly"] or "")
        if not fold(text).strip():
            continue
        unmarked = AtomKind.TEXT if part["bare"] else AtomKind.PHRASE
        kind = AtomKind(part["operator"].lower()) if part["operator"] else unmarked
        if kind in (AtomKind.SITE, AtomKind.FILETYPE) or (part["minus"] and part["bare"]):
            text = text.strip("()（）,，。;；") or text
        atom = Atom(kind, text)
        if part["minus"]:
            pasted = f"{previous} -{text}" if previous and kind is AtomKind.TEXT else ""
            excluded.append(Atom(kind, text, pasted))
        elif joining:
            groups[-1].append(atom)
        else:
            _group_for(atom, groups).append(atom)
        joining, previous = False, text if kind is AtomKind.TEXT and not part["minus"] else ""
    loose = [group for group in groups if len(group) == 1 and group[0].kind is AtomKind.TEXT]
    return Query(
        text=" ".join(group[0].text for group in loose),
        required=tuple(tuple(group) for group in groups if group not in loose),
        excluded=tuple(excluded),
    )


def _group_for(atom: Atom, groups: list[list[Atom]]) -> list[Atom]:
    """The group for the atom: a new one, except that all `site:` atoms share one, as do all
    `filetype:` atoms. No page has two sites or two types, so they mean "either"."""
    if atom.kind in (AtomKind.SITE, AtomKind.FILETYPE):
        for group in groups:
            if all(other.kind is atom.kind for other in group):
                return group
    groups.append([])
    return groups[-1]
