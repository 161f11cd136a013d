"""The query that the boxes of the advanced form stand for."""

import re
from collections.abc import Iterator, Mapping

from seospider.index.analysis.words import HAN, STANDARD, stop_words
from seospider.index.query.syntax import WORDED, parse
from seospider.web.form import text

_QUOTES = re.compile(r'["＂“”]')
_PIECE, _CHINESE = re.compile(r"[^\s,，、;；]+"), re.compile(f"[{HAN}]+")


def boxes_for(typed: str) -> dict[str, str]:
    """As much of a query as the boxes can hold."""
    query = parse(typed)
    groups = [[atom.text for atom in group if atom.kind in WORDED] for group in query.required]
    return {
        "all": " ".join([query.text, *(group[0] for group in groups if len(group) == 1)]).strip(),
        "any": " ".join(next((group for group in groups if group[1:]), [])),
        "none": " ".join(atom.text for atom in query.excluded if atom.kind in WORDED),
    }


def composed(given: Mapping[str, str]) -> str:
    """Whatever is typed in a box is text, and never an operator."""
    every, phrase, some, none = (
        _QUOTES.sub(" ", text(given, name)).strip() for name in ("all", "phrase", "any", "none")
    )
    zone = "intitle:" if given.get("where") == "title" else ""
    parts = [
        *(f'{zone}"{word}"' for word in (*_words(every), phrase) if word),
        " | ".join(f'{zone}"{word}"' for word in _PIECE.findall(some)),
        *(f'-"{word}"' for word in _PIECE.findall(none)),
    ]
    return " ".join(filter(None, parts))


def _words(typed: str) -> Iterator[str]:
    """Segment the typed text, since people put no spaces between Chinese words."""
    for piece in _PIECE.findall(typed):
        words = STANDARD.cut(piece) if _CHINESE.fullmatch(piece) else [piece]
        telling = [word for word in words if word not in stop_words()]
        yield from telling if telling and min(map(len, telling)) > 1 else [piece]
