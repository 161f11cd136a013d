"""Collapsing each group of duplicates into one hit."""

from pathlib import Path

import numpy as np

from seospider.core.arrays import Ints, Mask, run_starts
from seospider.index.backend import Signal
from seospider.index.whoosh.multireader import MultiReader
from seospider.index.whoosh.scoring import Votes
from seospider.index.whoosh.signals import read_signal


class Duplicates:
    def __init__(self, folder: Path, reader: MultiReader) -> None:
        ids = reader.doc_values["id"]
        self._group_of = groups = read_signal(folder, Signal.GROUP, ids).astype(np.int64)
        ranks = read_signal(folder, Signal.CANONICAL_RANK, ids)
        members = np.flatnonzero((groups > 0) & reader.live)
        # The pages that have duplicates, by group and then by canonical rank, and their groups.
        self._members = members[np.lexsort((ranks[members], groups[members]))]
        self._groups = groups[self._members]

    def collapse(self, mask: Mask, votes: Votes) -> Mask:
        """Keep one page of each group: by the most votes, then by canonical rank."""
        matched = mask[self._members]
        pages, groups = self._members[matched], self._groups[matched]
        order = np.argsort((groups << 16) - votes[pages], kind="stable")
        kept = mask.copy()
        kept[pages] = False
        kept[pages[order[run_starts(groups)]]] = True
        return kept

    def repeats(self, mask: Mask, values: Ints) -> Ints:
        """The value of each page in `mask` that an earlier one of its group has too."""
        matched = mask[self._members]
        pairs = np.sort(self._groups[matched] << 24 | values[self._members[matched]])
        repeated: Ints = pairs[1:][pairs[1:] == pairs[:-1]]
        return repeated % (1 << 24)

    def of(self, page: int, limit: int, mask: Mask) -> list[int]:
        """The other pages of its group that are in `mask`, by canonical rank."""
        if not (group := self._group_of[page]):
            return []
        start, end = self._groups.searchsorted([group, group + 1])
        members = self._members[start:end]
        others: list[int] = members[mask[members] & (members != page)][:limit].tolist()
        return others
