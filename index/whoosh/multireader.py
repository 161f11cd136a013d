"""The segments of one commit, read as one: postings, phrases, doc values and stored pages.

An occurrence is one number, `page << 32 | position`, so a term's occurrences are one sorted
array and "B follows A" is "A + 1 is in B". Pages are numbered through all the segments.
"""

import threading
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import islice
from typing import Protocol, TypeVar, cast

import numpy as np
from cachetools import LRUCache

from seospider.core.arrays import Ints
from seospider.index.analysis.ngrams import NgramCounts
from seospider.index.document import Document, TermField
from seospider.index.whoosh.blocks import decode
from seospider.index.whoosh.doc_values import ROW, Columns
from seospider.index.whoosh.segment import Segment

CACHE_BYTES = 256 * 2**20
_MERGE_RATIO = 4  # between lists closer in length than this, merging beats binary search
_ENTRY_BYTES = 400  # what a cache entry costs besides its arrays


class _Measurable(Protocol):
    @property
    def nbytes(self) -> int: ...


_T = TypeVar("_T", bound=_Measurable)


class MultiReader:
    """Immutable, so any number of threads can share it. Deleted pages do not exist for it."""

    def __init__(self, segments: Sequence[Segment]) -> None:
        self._segments = segments
        self._firsts = np.cumsum([0, *(len(segment.live) for segment in segments)])
        rows = [np.empty(0, ROW), *(segment.doc_values for segment in segments)]
        self.doc_values: Columns = {
            name: np.concatenate([part[name] for part in rows]) for name in ROW.names or ()
        }
        self.live = np.concatenate([np.empty(0, bool), *(segment.live for segment in segments)])
        self.ngrams = NgramCounts([segment.ngrams for segment in segments])
        self._has_deletions = not self.live.all()
        self._lock = threading.Lock()
        self._cache: LRUCache[Hashable, _Measurable] = LRUCache(
            CACHE_BYTES, getsizeof=lambda entry: entry.nbytes + _ENTRY_BYTES
        )

    def cached(self, key: Hashable, compute: Callable[[], _T]) -> _T:
        with self._lock:
            entry = self._cache.get(key)
        if entry is None:
            entry = compute()
            if entry.nbytes + _ENTRY_BYTES <= CACHE_BYTES:
                with self._lock:
                    self._cache[key] = entry
        return cast("_T", entry)

    def document(self, page: int) -> Document:
        place = int(self._firsts.searchsorted(page, side="right")) - 1
        return self._segments[place].document(page - self._firsts[place])

    def occurrences(self, field: str, term: str) -> Ints:
        return self.cached(("term", field, term), lambda: self._read(field, term))

    def _read(self, field: str, term: str) -> Ints:
        parts = (
            segment.block(field, term, first)
            for segment, first in zip(self._segments, self._firsts.tolist(), strict=False)
        )
        found = decode(list(filter(None, parts)))
        return found[self.live[found >> 32]] if self._has_deletions else found

    def known(self, field: str, terms: Iterable[str]) -> list[str]:
        """Those of `terms` that are in a term dictionary, if only for a deleted page."""
        return [term for term in terms if any(s.has(field, term) for s in self._segments)]

    def starting(self, field: str, prefix: str, limit: int | None = None) -> Counter[str]:
        """Up to `limit` terms a segment, with their numbers of pages, deleted ones included."""
        pages: Counter[str] = Counter()
        for segment in self._segments:
            pages.update(dict(islice(segment.starting(field, prefix), limit)))
        return pages

    def phrase(self, tokens: tuple[str, ...]) -> Ints:
        """Where `tokens` stand in a row, as the occurrences of the first."""
        if len(tokens) == 1:
            return self.occurrences(TermField.CHARS, tokens[0])
        return self.cached(("phrase", tokens), lambda: self._line_up(tokens))

    def _line_up(self, tokens: tuple[str, ...]) -> Ints:
        lists = [self.occurrences(TermField.CHARS, token) for token in tokens]
        rarest, *others = sorted(range(len(tokens)), key=lambda place: len(lists[place]))
        starts = lists[rarest] - rarest
        for place in others:
            starts = _shared(starts + place, lists[place]) - place
        return starts

    def near(self, first: tuple[str, ...], second: tuple[str, ...], gap: int) -> Ints:
        """Where `first` has `second` at most `gap` tokens away, on either side."""
        here, there = self.phrase(first), self.phrase(second)
        before = there.searchsorted(here - len(second) - gap)
        return here[there.searchsorted(here + len(first) + gap, side="right") > before]


def _shared(few: Ints, many: Ints) -> Ints:
    """What two sorted arrays have in common."""
    if len(few) * _MERGE_RATIO <= len(many):
        return few.compress(many.take(many.searchsorted(few), mode="clip") == few)
    merged: Ints = np.concatenate([few, many])
    merged.sort(kind="stable")  # of two sorted runs: one merge
    return merged[1:].compress(merged[1:] == merged[:-1])
