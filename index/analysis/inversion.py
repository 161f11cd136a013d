"""Inverting documents: from the terms of each page to the pages of each term."""

from array import array
from collections import defaultdict
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from seospider.core.arrays import Ints, count_up, run_lengths, run_starts
from seospider.index.analysis.documents import Zoned

ZONE_SHIFT = 24  # a position's high bits are its zone, which leaves 16 million tokens for each


def zones_of(occurrences: Ints) -> NDArray[np.uint8]:
    return (occurrences >> ZONE_SHIFT).astype(np.uint8)


@dataclass(frozen=True, slots=True)
class Postings:
    """A whole field, sorted by term, then page, then position."""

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
    order: Ints  # that sorts them by term

    def postings(self) -> Postings:
        numbers, found = self.numbers[self.order], self.found[self.order]
        starts = run_starts(numbers.astype(np.int64) << 32 | found >> 32)
        return Postings(
            terms=self.terms,
            page_counts=np.bincount(numbers[starts], minlength=len(self.terms)),
            pages=found[starts] >> 32,
            frequencies=run_lengths(starts, len(found)),
            positions=found & 2**32 - 1,
        )


class Inverter:
    """Collects one field of a segment's documents."""

    def __init__(self) -> None:
        self._vocabulary: defaultdict[str, int] = defaultdict(count().__next__)
        self._occurrences = array("I")  # the number of each occurrence's term
        self._zone_starts: list[int] = []
        self._zone_lengths: list[int] = []
        self.lengths: list[int] = []  # of each page

    def add(self, zones: Zoned) -> None:
        vocabulary = self._vocabulary
        for zone, terms in zones.items():
            if terms:
                self._occurrences.fromlist([vocabulary[term] for term in terms])
                self._zone_starts.append(len(self.lengths) << 32 | zone << ZONE_SHIFT)
                self._zone_lengths.append(len(terms))
        self.lengths.append(sum(map(len, zones.values())))

    def occurrences(self) -> Occurrences:
        terms = sorted(self._vocabulary)
        # numpy sorts 16-bit keys by radix, several times faster than wider ones.
        ranks = np.empty(len(terms), np.min_scalar_type(len(terms)))
        ranks[[self._vocabulary[term] for term in terms]] = np.arange(len(terms))
        numbers = ranks[np.asarray(self._occurrences)]
        starts, lengths = np.array([self._zone_starts, self._zone_lengths], np.int64)
        return Occurrences(
            terms, numbers, count_up(starts, lengths), numbers.argsort(kind="stable")
        )
