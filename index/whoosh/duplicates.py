"""Collapsing each group of duplicates into one hit."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from seospider.core.arrays import Ints, Mask, run_starts
from seospider.index.backend import Signal
from seospider.index.whoosh.multireader import MultiReader
from seospider.index.whoosh.signals import read_signal


class Duplicates:
    def __init__(self, folder: Path, reader: MultiReader) -> None:
        ids = reader.doc_values["id"]
        self._group_of = groups = read_signal(folder, Signal.GROUP, ids).astype(np.int64)
        self._rank_of = ranks = read_signal(folder, Signal.CANONICAL_RANK, ids)
        members = np.flatnonzero((groups > 0) & reader.live)
        # The pages that have duplicates, by group and then by canonical rank, and their groups.
        self._members = members[np.lexsort((ranks[members], groups[members]))]
        self._groups = groups[self._members]

    def collapse(self, pages: Ints, votes: NDArray[np.int16], within: Ints | None = None) -> Mask:
        """Which of the pages stand for their groups: by the most votes, then by canonical rank.
        With `within`, which has a value for each page, a group keeps a page for each value."""
        places = np.flatnonzero(self._group_of[pages])
        members = pages[places]
        keys: list[Ints] = [self._group_of[members], *([] if within is None else [within[places]])]
        order = np.lexsort((self._rank_of[members], -votes[members]))
        for key in keys:
            order = order[np.argsort(key[order], kind="stable")]
        kept = np.ones(len(pages), bool)
        kept[places] = False
        for key in keys:
            kept[places[order[run_starts(key[order])]]] = True
        return kept

    def of(self, page: int, limit: int, mask: Mask) -> list[int]:
        """The other pages of its group that are in `mask`, by canonical rank."""
        if not (group := self._group_of[page]):
            return []
        start, end = self._groups.searchsorted([group, group + 1])
        members = self._members[start:end]
        others: list[int] = members[mask[members] & (members != page)][:limit].tolist()
        return others
