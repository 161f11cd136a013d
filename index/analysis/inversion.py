"""Inverting documents: from the terms of each page to the pages of each term."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from seospider.core.arrays import Ints, count_up, run_lengths, run_starts
from seospider.core.text import TOKEN
from seospider.index.analysis.documents import Zoned
from seospider.index.document import Zone

ZONE_SHIFT = 24  # a position's high bits are its zone, which leaves 16 million tokens for each
# Large arrays are worked on in parts of about this many items. That bounds the memory that numpy's
# intermediate results take, and keeps them in the processor's cache.
PART = 2**16

_LONG_TOKEN = re.compile("({})".format(TOKEN.pattern.removesuffix(r"|\S")))  # words and numbers
_STAND_IN, _BETWEEN = "a", "\0"  # a text has neither once it is folded and its words are taken out
_IS_SPACE = np.array([chr(code).isspace() for code in range(0x3002)])  # the last space is U+3000
_CODE_POINTS = 0x110000


def parts_of(sizes: NDArray[np.integer]) -> Iterator[slice]:
    """Slices of consecutive items whose sizes add up to about `PART`."""
    starts = run_starts((sizes.cumsum() - sizes) // PART)
    return (slice(*ends) for ends in pairwise([*starts.tolist(), len(sizes)]))


def zones_of(occurrences: Ints) -> NDArray[np.uint8]:
    return (occurrences >> ZONE_SHIFT).astype(np.uint8)


@dataclass(frozen=True, slots=True)
class Postings:
    """Some terms of a field, sorted by term, then page, then position."""

    terms: list[str]
    page_counts: Ints  # for each term
    pages: Ints  # for each posting
    frequencies: Ints  # for each posting
    positions: Ints  # for each occurrence


class Occurrences(NamedTuple):
    """A whole field, in the order of its pages' text."""

    terms: list[str]  # sorted
    numbers: NDArray[np.unsignedinteger]  # of each occurrence's term
    found: Ints  # each occurrence, as `page << 32 | position`
    order: NDArray[np.int32]  # the places of the occurrences that are of interest, sorted by term

    @classmethod
    def of(
        cls, terms: Sequence[str], numbers: NDArray[np.integer], starts: Ints, lengths: Ints
    ) -> "Occurrences":
        """`terms` may be in any order. `starts` has each zone's first occurrence."""
        in_order = sorted(range(len(terms)), key=terms.__getitem__)
        # numpy sorts 16-bit keys by radix, several times faster than wider ones.
        ranks = np.empty(len(terms), np.min_scalar_type(len(terms)))
        ranks[in_order] = np.arange(len(terms))
        ranked = ranks[numbers]
        order = ranked.argsort(kind="stable").astype(np.int32)
        found, offsets = np.empty(len(ranked), np.int64), np.append(0, lengths.cumsum())
        for part in parts_of(lengths):
            found[offsets[part.start] : offsets[part.stop]] = count_up(starts[part], lengths[part])
        return cls([terms[n] for n in in_order], ranked, found, order)

    def titles(self, page_count: int) -> "Occurrences":
        """The occurrences in titles, which are each page's first zone."""
        firsts = self.found.searchsorted(np.arange(page_count) << 32)
        places = count_up(firsts, self.lengths(page_count, Zone.TITLE)).astype(np.int32)
        return self._replace(order=places[self.numbers[places].argsort(kind="stable")])

    def parts(self) -> Iterator["Occurrences"]:
        """These occurrences, split into parts of a few terms each."""
        starts = run_starts(self.numbers[self.order])
        bounds = np.append(starts, len(self.order))
        for part in parts_of(np.diff(bounds)):
            yield self._replace(order=self.order[bounds[part.start] : bounds[part.stop]])

    def lengths(self, page_count: int, last_zone: Zone = Zone.ADDRESS) -> Ints:
        """How many terms each page has in the zones up to and including `last_zone`."""
        pages = np.arange(page_count) << 32
        ends = self.found.searchsorted(pages + (last_zone + 1 << ZONE_SHIFT))
        lengths: Ints = ends - self.found.searchsorted(pages)
        return lengths

    def postings(self) -> Postings:
        numbers, found = self.numbers[self.order], self.found[self.order]
        starts = run_starts(numbers.astype(np.int64) << 32 | found >> 32)
        firsts = run_starts(numbers[starts])
        return Postings(
            terms=[self.terms[n] for n in numbers[starts[firsts]].tolist()],
            page_counts=run_lengths(firsts, len(starts)),
            pages=found[starts] >> 32,
            frequencies=run_lengths(starts, len(found)),
            positions=found & 2**32 - 1,
        )


def invert_texts(pages: Sequence[Mapping[Zone, str]]) -> Occurrences:
    """What an `Inverter` makes of the tokens of these folded texts, in a fraction of the time.

    Most tokens are one character, whose code point serves as its number. Only words and numbers
    are looked up, and are numbered from the last code point on.
    """
    vocabulary: defaultdict[str, int] = defaultdict(count(_CODE_POINTS).__next__)
    texts = [text for zones in pages for text in zones.values()]
    parts, lengths = [], []
    for part in parts_of(np.array([*map(len, texts)], np.int64)):
        pieces = _LONG_TOKEN.split(_BETWEEN.join([*texts[part], ""]))
        codes = np.frombuffer(_STAND_IN.join(pieces[::2]).encode("utf-32-le"), "<u4")
        codes = codes[~_IS_SPACE.take(codes, mode="clip")]
        codes[codes == ord(_STAND_IN)] = [*map(vocabulary.__getitem__, pieces[1::2])]
        is_end = codes == ord(_BETWEEN)
        lengths.append(np.diff(np.flatnonzero(is_end), prepend=-1) - 1)
        parts.append(codes[~is_end])
    is_used = np.zeros(_CODE_POINTS + len(vocabulary), bool)
    for codes in parts:
        is_used[codes] = True
    used = np.flatnonzero(is_used)
    table = np.zeros(len(is_used), np.min_scalar_type(len(used)))
    table[used] = np.arange(len(used))
    numbers = np.concatenate([table.take(codes) for codes in parts])
    del parts
    terms = [*map(chr, used[used < _CODE_POINTS].tolist()), *vocabulary]
    starts = [page << 32 | zone << ZONE_SHIFT for page, zones in enumerate(pages) for zone in zones]
    return Occurrences.of(terms, numbers, np.array(starts), np.concatenate(lengths))


class Inverter:
    """Collects one field of a segment's documents."""

    def __init__(self) -> None:
        self._vocabulary: defaultdict[str, int] = defaultdict(count().__next__)
        self._occurrences = array("I")  # the number of each occurrence's term
        self._zone_starts: list[int] = []
        self._zone_lengths: list[int] = []
        self._pages = 0

    def add(self, zones: Zoned) -> None:
        for zone, terms in zones.items():
            if terms:
                self._occurrences.fromlist([*map(self._vocabulary.__getitem__, terms)])
                self._zone_starts.append(self._pages << 32 | zone << ZONE_SHIFT)
                self._zone_lengths.append(len(terms))
        self._pages += 1

    def occurrences(self) -> Occurrences:
        starts, lengths = np.array([self._zone_starts, self._zone_lengths], np.int64)
        return Occurrences.of([*self._vocabulary], np.asarray(self._occurrences), starts, lengths)
