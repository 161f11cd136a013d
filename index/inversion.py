"""Turning documents inside out: from the terms of each page to the pages of each term."""

from array import array
from collections import defaultdict
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray

from seospider.index.document import ZONE_SHIFT, Zone

Ints = NDArray[np.int64]


def run_starts(values: NDArray[np.integer]) -> Ints:
    """The places at which a sorted array takes a new value."""
    changes = np.ones(len(values), dtype=bool)
    np.not_equal(values[1:], values[:-1], out=changes[1:])
    return np.flatnonzero(changes)


def run_lengths(starts: Ints, total: int) -> Ints:
    lengths = np.empty_like(starts)
    lengths[:-1] = starts[1:]
    lengths[-1:] = total
    return lengths - starts


def count_up(firsts: Ints, lengths: Ints) -> Ints:
    """Runs of consecutive numbers, end to end: ([5, 20], [2, 3]) gives [5, 6, 20, 21, 22]."""
    counted: Ints = np.repeat(firsts - (lengths.cumsum() - lengths), lengths)
    counted += np.arange(len(counted))
    return counted


@dataclass(frozen=True, slots=True)
class Postings:
    """A whole field, sorted by term, then page, then position."""

    terms: list[str]
    page_counts: Ints  # for each term
    pages: Ints  # for each posting
    frequencies: Ints  # for each posting
    positions: Ints  # for each occurrence
    lengths: list[int]  # for each page


class Inverter:
    """Collects one field of a segment's documents."""

    def __init__(self) -> None:
        self._vocabulary: defaultdict[str, int] = defaultdict(count().__next__)
        self._occurrences = array("i")
        self._zones: list[int] = []
        self._zone_lengths: list[int] = []
        self._lengths: list[int] = []

    def add(self, zones: dict[Zone, list[str]]) -> None:
        for zone, terms in zones.items():
            self._occurrences.extend(map(self._vocabulary.__getitem__, terms))
            self._zones.append(zone)
            self._zone_lengths.append(len(terms))
        self._lengths.append(sum(map(len, zones.values())))

    def postings(self) -> Postings:
        terms = sorted(self._vocabulary)
        # numpy sorts 16-bit keys by radix, several times faster than wider ones.
        ranks = np.empty(len(terms), np.min_scalar_type(len(terms)))
        ranks[[self._vocabulary[term] for term in terms]] = np.arange(len(terms))
        ranked = ranks[np.asarray(self._occurrences)]
        order = np.argsort(ranked, kind="stable")
        ranked = ranked[order]
        pages = np.repeat(np.arange(len(self._lengths)), self._lengths)[order]
        positions = count_up(np.array(self._zones) << ZONE_SHIFT, np.array(self._zone_lengths))
        starts = run_starts(ranked.astype(np.int64) << 32 | pages)
        return Postings(
            terms=terms,
            page_counts=np.bincount(ranked[starts], minlength=len(terms)),
            pages=pages[starts],
            frequencies=run_lengths(starts, len(order)),
            positions=positions[order],
            lengths=self._lengths,
        )
