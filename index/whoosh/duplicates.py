"""Folding the copies of a page into one hit."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from seospider.core.arrays import Ints, run_starts
from seospider.index.whoosh.multireader import MultiReader
from seospider.index.whoosh.signals import Signal, read_signal

MOST_LISTED = 20


class Duplicates:
    def __init__(self, folder: Path, reader: MultiReader) -> None:
        groups = read_signal(folder, Signal.GROUP, reader.doc_values["id"]).astype(np.int64)
        canonical_rank = read_signal(folder, Signal.CANONICAL_RANK, reader.doc_values["id"])
        members = np.flatnonzero((groups > 0) & reader.live)
        self._group_of = groups
        self._members = members[np.lexsort((canonical_rank[members], groups[members]))]
        self._groups = groups[self._members]

    def collapse(self, mask: NDArray[np.bool_], votes: NDArray[np.int16]) -> None:
        """Leave one page of each group in `mask`: the most senior with the most of the query."""
        matched = mask[self._members]
        pages, groups = self._members[matched], self._groups[matched]
        if len(pages):
            order = np.argsort((groups << 16) - votes[pages], kind="stable")
            mask[pages] = False
            mask[pages[order[run_starts(groups)]]] = True

    def of(self, page: int) -> Ints:
        """The other pages of its group, the original first."""
        start, end = self._groups.searchsorted(self._group_of[page] + np.arange(2))
        others: Ints = self._members[start : min(end, start + MOST_LISTED + 1)]
        return others.compress(others != page)[:MOST_LISTED]
