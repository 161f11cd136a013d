"""A page's text as a search shows it: folded, and cut into sentences when the page is indexed.

A passage is a run of sentences that keeps its sense. It stays within one section or one row of a
table, and has a context: the heading or the question above it, or the header of its table. Which
run answers a query is for `search/passages.py` to choose.
"""

import re
from array import array
from bisect import bisect_left
from codecs import utf_16_le_decode
from collections.abc import Iterator
from enum import IntEnum
from itertools import chain, repeat
from typing import Self

import numpy as np
from msgspec import Struct

from seospider.core.text import Folded, fold, unfolded
from seospider.core.vocabulary import pattern
from seospider.index.document import Document, Line

LONGEST_SENTENCE = 80  # characters; a longer one is cut, at a comma if it has one
_SENTENCE = re.compile(
    r"""(?: [^\n。!?;.] | \.(?!\ ) ){0,N}+ (?: [。!?;.]{1,3} ["')]{0,2} [\ \n]? | \n )
      | .{20,N} [,、\ ] | .{1,N}""".replace("N", str(LONGEST_SENTENCE)),
    re.VERBOSE,
)
_HEADING = pattern("heading_of_a_section")
_MOST = 2**16 - 1  # of each number that describes a sentence
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


class Part(IntEnum):
    """What a sentence is part of."""

    TITLE = 0  # which is the first sentence of every page
    PROSE = 1
    HEADING = 2
    ROW = 3
    SIDE = 4  # the description, a field, or text outside the content


# `reach` counts from its start to the end of its section or row. `context` is so many sentences
# back, or 0 if there is none.
SENTENCE = np.dtype([(name, "<u2") for name in ("length", "reach", "context", "part")])


def narrowed(folded: str) -> str:
    """With a stand-in for each character that takes four bytes, so that all take two."""
    return _ASTRAL.sub(lambda found: chr(0xE000 + ord(found[0]) % 0x1900), folded)


class Passages(Struct, frozen=True, array_like=True, gc=False):
    encoded: memoryview  # the title, the text and the side text, folded and narrowed, in UTF-16
    sentences: memoryview  # of `SENTENCE`
    text_start: int
    text_end: int
    places: memoryview  # where folding has changed a character, in four bytes each
    originals: str  # what stood there

    @classmethod
    def of(cls, page: Document) -> Self:
        title = " ".join((page.title or page.url).split("\n"))[: _MOST // 20]
        fields = "\n".join(f"{name}：{value}" for name, value in page.fields)
        parts = [
            f"{text}\n" if text else ""
            for text in (page.text, page.description, fields, page.side_text)
        ]
        whole = Folded("".join([title, "\n", *parts]))
        text = narrowed(whole.text)
        lines = iter(text.split("\n"))
        start = len(next(lines)) + 1
        table, end = array("H", (start, start, 0, Part.TITLE)), start
        for number, part in enumerate(parts):
            own = [next(lines) for _ in range(part.count("\n"))]
            table.extend(_sentences(own, page.outline if number == 0 else None))
            end += sum(map(len, own)) + len(own) if number == 0 else 0
        places, originals = whole.changes(text)
        encoded = memoryview(text.encode("utf-16-le"))
        return cls(
            encoded,
            memoryview(table.tobytes()),
            start,
            end,
            memoryview(places.astype("<u4").tobytes()),
            originals,
        )

    def folded(self, start: int, end: int) -> str:
        return utf_16_le_decode(self.encoded[2 * start : 2 * end])[0]

    def original(self, folded: str, start: int) -> tuple[str, bool]:
        """What the page wrote for the folded text that is at `start`, and whether every character
        is in the same place in both."""
        places = self.places.cast("I")
        first = bisect_left(places, start)
        last = bisect_left(places, start + len(folded), first)
        if first and places[first - 1] + len(fold(self.originals[first - 1])) > start:
            first -= 1  # it starts within what one character has become, as in the m2 of ㎡
        return unfolded(folded, start, places[first:last], self.originals[first:last])


def _sentences(lines: list[str], outline: str | None) -> Iterator[int]:
    """The numbers that describe each, for the main text if it has an outline or else side text."""
    section: list[tuple[int, int, Part]] = []  # the length, the context and the part of each
    number, heading, header, last = 0, -1, -1, Line.PARAGRAPH.value
    for line, kind in zip(lines, chain(outline or "", repeat(Line.PARAGRAPH.value)), strict=False):
        if kind == Line.PARAGRAPH and _HEADING.match(line):
            kind = Line.HEADING.value
        if _opens_a_section(kind, last):
            yield from _described(section)
            section = []
        part = _PARTS[kind] if outline is not None else Part.SIDE
        context = header if kind in (Line.ROW, Line.MORE_OF_ROW) else heading
        if kind == Line.HEADING:
            heading = number
        elif kind == Line.HEADER:
            header = number
        for sentence in _SENTENCE.findall(line + "\n"):
            section.append((len(sentence), number - context if context >= 0 else 0, part))
            number += 1
        last = kind
    yield from _described(section)


_PARTS = {
    Line.PARAGRAPH.value: Part.PROSE,
    Line.HEADING.value: Part.HEADING,
    **dict.fromkeys(_ROWS := (Line.HEADER.value, Line.ROW.value, Line.MORE_OF_ROW.value), Part.ROW),
}


def _opens_a_section(kind: str, last: str) -> bool:
    """A heading's section takes in the headings that directly follow it, and a header its row."""
    if kind == Line.PARAGRAPH:
        return last in _ROWS
    return kind != Line.MORE_OF_ROW and last not in (Line.HEADING, Line.HEADER)


def _described(section: list[tuple[int, int, Part]]) -> Iterator[int]:
    reach = sum([length for length, _, _ in section])
    for length, back, part in section:
        yield from (length, min(reach, _MOST), back if back <= _MOST else 0, part)
        reach -= length
