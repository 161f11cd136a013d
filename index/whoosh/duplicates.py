"""Collapsing each group of duplicates into one hit."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from seospider.core.arrays import Ints, run_starts
from seospider.index.backend import Signal
from seospider.index.whoosh.bitsets import Bits, bits_at, mask_of
from seospider.index.whoosh.multireader import MultiReader
from seospider.index.whoosh.signals import read_signal


class Duplicates:
    def __init__(self, folder: Path, reader: MultiReader) -> None:
        ids = reader.doc_values["id"]
        self._group_of = groups = read_signal(folder, Signal.GROUP, ids).astype(np.int64)
        ranks = read_signal(folder, Signal.CANONICAL_RANK, ids)
        members = np.flatnonzero((groups > 0) & reader.is_live)
        self._grouped = bits_at(members)
        # The pages that have duplicates, by group and then by canonical rank, and their groups.
        self._members = members[np.lexsort((ranks[members], groups[members]))]
        self._groups = groups[self._members]

    def among(self, bits: Bits) -> "Grouped | None":
        """The grouped pages among `bits`, or None if no two of them are duplicates."""
        if (grouped := bits & self._grouped).bit_count() < 2:
            return None
        places = mask_of(grouped, len(self._group_of)).take(self._members).nonzero()[0]
        groups = self._groups.take(places)
        surplus = int(np.count_nonzero(groups[1:] == groups[:-1]))
        return Grouped(grouped, self._members.take(places), groups, surplus) if surplus else None

    def of(self, page: int) -> Ints | None:
        """The pages in the same group as `page`, by canonical rank."""
        if not (group := self._group_of.item(page)):
            return None
        start, end = self._groups.searchsorted([group, group + 1])
        return self._members[start:end]


class Grouped(NamedTuple):
    """Those of a query's pages that are in a group."""

    bits: Bits
    pages: Ints  # by group and then by canonical rank
    groups: Ints
    surplus: int  # how many fewer they are once collapsed

    def collapsed(self, votes: Ints) -> Bits:
        """The pages to drop: all but each group's best, by most votes and then lowest rank."""
        order = ((self.groups << 16) - votes).argsort(kind="stable")
        return self.bits ^ bits_at(np.sort(self.pages.take(order.take(run_starts(self.groups)))))

    def repeats(self, values: Ints) -> Ints:
        """The facet values that a page shares with an earlier page of its group, once for each
        repeat. `values` has a row for each field and a column for each page of the index."""
        pairs = np.sort(self.groups << 24 | values.take(self.pages, axis=1), axis=None)
        repeated: Ints = pairs[1:][pairs[1:] == pairs[:-1]] % (1 << 24)
        return repeated
