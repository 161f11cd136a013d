"""Inverting documents: from the terms of each page to the pages of each term."""

from array import array
from collections import defaultdict
from dataclasses import dataclass
from itertools import count

import numpy as np

from seospider.core.arrays import Ints, count_up, run_lengths, run_starts
from seospider.index.analysis.documents import Zoned
from seospider.index.whoosh.schema import ZONE_SHIFT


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
        self._occurrences = array("I")  # the number of each occurrence's term
        self._zones: list[int] = []
        self._zone_lengths: list[int] = []
        self._lengths: list[int] = []

    def add(self, zones: Zoned) -> None:
        vocabulary = self._vocabulary
        for zone, terms in zones.items():
            if terms:
                self._occurrences.fromlist([vocabulary[term] for term in terms])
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
        zones, zone_lengths = np.array([self._zones, self._zone_lengths], np.int64)
        positions = count_up(zones << ZONE_SHIFT, zone_lengths)
        starts = run_starts(ranked.astype(np.int64) << 32 | pages)
        return Postings(
            terms=terms,
            page_counts=np.bincount(ranked[starts], minlength=len(terms)),
            pages=pages[starts],
            frequencies=run_lengths(starts, len(order)),
            positions=positions[order],
            lengths=self._lengths,
        )
