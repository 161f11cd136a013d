"""A page's text as a search shows it: folded, and cut into sentences when the page is indexed.

A passage is a run of sentences that keeps its sense. It stays within one section or one row of a
table, and has a context: the heading or the question above it, or the header of its table. Which
run answers a query is for `search/passages.py` to choose.
"""

import re
import struct
from bisect import bisect_left
from codecs import utf_16_le_decode
from collections.abc import Iterator
from enum import IntEnum
from itertools import chain, repeat
from typing import NamedTuple, Self

import numpy as np
from msgspec import Struct

from seospider.core.text import Folded, fold, unfolded
from seospider.core.vocabulary import pattern
from seospider.index.document import Document, Line
from seospider.index.facts import facts_written

LONGEST_SENTENCE = 80  # characters; a longer one is cut, at a comma if it has one
_SENTENCE = re.compile(
    r"""(?>(?: [^\n。!?;.] | \.(?!\ ) | (?<=\d)\. ){0,N})
        (?: [。!?;.]{1,3} ["')]{0,2} [\ \n]? | \n )
      | .{20,N} [,、\ ] | .{1,N}""".replace("N", str(LONGEST_SENTENCE)),
    re.VERBOSE,
)
_HEADING = pattern("heading_of_a_section")
_MOST = 2**16 - 1  # of each number that describes a sentence
_LONGEST = 255  # characters, since a length has one byte
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


class Part(IntEnum):
    """What a sentence is part of."""

    TITLE = 0  # with which every page starts
    PROSE = 1
    HEADING = 2
    ROW = 3
    SIDE = 4  # the description, a field, or text outside the content


class Sentence(NamedTuple):
    reach: int  # characters from its start to the end of its section or its row
    context: int  # how many sentences back its heading or header is, or 0 if it has none
    facts: int  # the kinds in `facts.toml` that it states, as a bit set
    length: int
    part: int


_PACKED = struct.Struct("<HHHBB")
SENTENCE = np.dtype(
    [(name, f"<{code}") for name, code in zip(Sentence._fields, "HHHBB", strict=True)]
)
_Row = tuple[int, int, int, int, Part]  # a `Sentence`, which is slower to make
_KINDS = {kind.value: kind for kind in Line}
_PARTS = {Line.PARAGRAPH: Part.PROSE, Line.HEADING: Part.HEADING}
_PROSE = Line.PARAGRAPH, Line.PARAGRAPH


def narrowed(folded: str) -> str:
    """The text with a stand-in for each four-byte character, so that all take two in UTF-16."""
    return _ASTRAL.sub(lambda found: chr(0xE000 + ord(found[0]) % 0x1900), folded)


class Passages(Struct, frozen=True, array_like=True, gc=False):
    encoded: memoryview  # the title, the text and the side text, folded and narrowed, in UTF-16
    sentences: memoryview  # of `SENTENCE`
    title_end: int  # the names of its site and its column follow
    text_start: int
    text_end: int
    places: memoryview  # where folding has changed a character, in four bytes each
    originals: str  # what stood there

    @classmethod
    def of(cls, page: Document) -> Self:
        fields = "\n".join(f"{name}：{value}" for name, value in page.fields)
        title = (page.title or page.url).replace("\n", " ")
        place = f"{page.site_name} {page.column}".replace("\n", " ")
        parts = [
            f"{one}\n" if one else ""
            for one in (page.text, page.description, fields, page.side_text)
        ]
        whole = Folded("".join([title, "\n", place, "\n", *parts]))
        lines = iter((text := narrowed(whole.text)).split("\n"))
        title_end = len(next(lines))
        start = title_end + len(next(lines)) + 2
        main, *side = ([next(lines) for _ in range(part.count("\n"))] for part in parts)
        rows = [
            (0, 0, 0, min(start - done, _LONGEST), Part.TITLE) for done in range(0, start, _LONGEST)
        ]
        rows += _sentences(main, page.outline)
        rows += (row for some in side for row in _sentences(some, None))
        sentences = np.array(rows, SENTENCE)
        if facts := [*facts_written(text)]:
            places, kinds = np.array(facts).T
            numbers = sentences["length"].cumsum().searchsorted(places, "right")
            np.bitwise_or.at(sentences["facts"], numbers, kinds.astype(np.uint16))
        places, originals = whole.changes(text)
        encoded, table, changed = (
            text.encode("utf-16-le"),
            sentences.tobytes(),
            places.astype("<u4").tobytes(),
        )
        end = start + sum(map(len, main)) + len(main)
        return cls(
            memoryview(encoded),
            memoryview(table),
            title_end,
            start,
            end,
            memoryview(changed),
            originals,
        )

    @property
    def title_sentences(self) -> int:
        return -(-self.text_start // _LONGEST)

    @property
    def count(self) -> int:
        return len(self.sentences) // SENTENCE.itemsize

    def sentence(self, number: int) -> Sentence:
        return Sentence(*_PACKED.unpack_from(self.sentences, number * _PACKED.size))

    def start_of(self, number: int) -> int:
        return int(np.frombuffer(self.sentences, SENTENCE, number)["length"].sum())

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


def _sentences(lines: list[str], outline: str | None) -> Iterator[_Row]:
    """The sentences of the main text, if there is an outline, or else of side text."""
    section: list[tuple[int, int, Part]] = []  # the length, the context and the part of each
    heading: int | None = None
    header: int | None = None
    number, last = 0, Line.PARAGRAPH
    for line, kind in _lines(lines, outline or ""):
        if kind is not Line.MORE_OF_ROW and last is not Line.HEADING and (kind, last) != _PROSE:
            yield from _described(section)
            section = []
        if kind in (Line.FIRST_ROW, Line.HEADER):
            header = None
        part = _PARTS.get(kind, Part.ROW)
        context = header if part is Part.ROW and header is not None else heading
        if kind is Line.HEADING:
            heading, context = number, None
        elif kind is Line.HEADER:
            header = number
        is_whole = kind is Line.HEADER and len(line) < _LONGEST
        for length in [len(line) + 1] if is_whole else map(len, _SENTENCE.findall(line + "\n")):
            back = 0 if context is None else number - context
            section.append((length, back, Part.SIDE if outline is None else part))
            number += 1
        last = kind
    yield from _described(section)


def _lines(lines: list[str], outline: str) -> list[tuple[str, Line]]:
    """Each line and its kind. A table's header is one line, and wording can mark a heading."""
    found: list[tuple[str, Line]] = []
    for line, kind in zip(
        lines, chain(map(_KINDS.__getitem__, outline), repeat(Line.PARAGRAPH)), strict=False
    ):
        if kind is Line.MORE_OF_ROW and found and found[-1][1] is Line.HEADER:
            found[-1] = f"{found[-1][0]}\n{line}", Line.HEADER
        else:
            found.append(
                (line, Line.HEADING if kind is Line.PARAGRAPH and _HEADING.match(line) else kind)
            )
    return found


def _described(section: list[tuple[int, int, Part]]) -> Iterator[_Row]:
    reach = sum([length for length, _, _ in section])
    for length, back, part in section:
        yield min(reach, _MOST), back if back <= _MOST else 0, 0, length, part
        reach -= length
