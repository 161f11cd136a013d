"""The segments of one commit, read as one: mentions, phrases, doc values and stored pages.

An occurrence is one number, `page << 32 | position`, so a term's occurrences are one sorted
array and "B follows A" is "A + 1 is in B". Pages are numbered through all the segments.
"""

import threading
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from itertools import accumulate, compress, pairwise
from pathlib import Path
from typing import Protocol, TypeVar, cast

import numpy as np
from cachetools import LRUCache

from seospider.core.arrays import Ints, Mask
from seospider.index.analysis.ngrams import NgramCounts
from seospider.index.analysis.tally import SCORED_ZONES, Tally, is_tallied
from seospider.index.document import Document, TermField, Zone
from seospider.index.features import Features
from seospider.index.whoosh.columns import Column, ColumnReader
from seospider.index.whoosh.damage import Decoding
from seospider.index.whoosh.doc_values import ROW, Columns
from seospider.index.whoosh.mentions import (
    MENTION_TYPE,
    ZONES_TYPE,
    Mentions,
    exact_key,
    key_of,
)
from seospider.index.whoosh.segment import Distinct, Segment

CACHE_BYTES = 256 * 2**20
_MERGE_RATIO = 4  # between lists closer in length than this, merging beats binary search
_ENTRY_BYTES = 400  # what a cache entry costs besides its arrays


class _Measurable(Protocol):
    @property
    def nbytes(self) -> int: ...


_K = TypeVar("_K", bound=Hashable)
_T = TypeVar("_T", bound=_Measurable)


class MultiReader:
    """Immutable, so any number of threads can share it. Deleted pages do not exist for it."""

    def __init__(self, folder: Path, segments: Sequence[Segment]) -> None:
        self.segments, self._decoding = segments, Decoding(folder)
        self._firsts = [*accumulate((len(segment.live) for segment in segments), initial=0)]
        rows = [np.empty(0, ROW), *(segment.doc_values for segment in segments)]
        self.doc_values: Columns = {
            name: np.concatenate([part[name] for part in rows]) for name in ROW.names or ()
        }
        self.live = np.concatenate([np.empty(0, bool), *(segment.live for segment in segments)])
        self.ngrams = NgramCounts([segment.ngrams for segment in segments])
        self._counts = ColumnReader([one.counts for one in segments], self._firsts, MENTION_TYPE)
        self._zones = ColumnReader([one.zones for one in segments], self._firsts, ZONES_TYPE)
        self._exact = ColumnReader([one.exact for one in segments], self._firsts, MENTION_TYPE)
        self._has_deletions = not self.live.all()
        self._distinct: dict[str, Distinct] = {}
        self._lock = threading.Lock()
        self._cache: LRUCache[Hashable, _Measurable] = LRUCache(
            CACHE_BYTES, getsizeof=lambda entry: entry.nbytes + _ENTRY_BYTES
        )

    def cached(self, key: Hashable, compute: Callable[[], _T]) -> _T:
        with self._lock:
            entry = cast("_T | None", self._cache.get(key))
        return self._all_cached([key], lambda _: [compute()])[0] if entry is None else entry

    def uncached(self, keys: Iterable[_K]) -> list[_K]:
        return [key for key in keys if key not in self._cache]

    def _all_cached(self, keys: Sequence[_K], compute: Callable[[list[_K]], list[_T]]) -> list[_T]:
        with self._lock:
            entries = {key: cast("_T | None", self._cache.get(key)) for key in keys}
        if lacking := [key for key, entry in entries.items() if entry is None]:
            for key, entry in zip(lacking, compute(lacking), strict=True):
                entries[key] = entry
                if entry.nbytes + _ENTRY_BYTES <= CACHE_BYTES:
                    with self._lock:
                        self._cache[key] = entry
        return cast("list[_T]", [entries[key] for key in keys])

    def document(self, page: int) -> Document:
        place = bisect_right(self._firsts, page) - 1
        return self.segments[place].document(page - self._firsts[place])

    def features(self, page: int) -> Features:
        place = bisect_right(self._firsts, page) - 1
        return self.segments[place].features(page - self._firsts[place])

    def distinct(self, field: str) -> Distinct:
        """The values of a field that holds one string, in code point order."""
        if field not in self._distinct:
            parts = [segment.distinct(field) for segment in self.segments]
            values = sorted({value for held, _ in parts for value in held})
            place = {value: n for n, value in enumerate(values)}
            places = (np.take([place[value] for value in held], at) for held, at in parts)
            self._distinct[field] = values, np.concatenate([np.empty(0, np.int64), *places])
        return self._distinct[field]

    def mentions(self, terms: Sequence[tuple[str, tuple[str, ...]]]) -> list[Mentions]:
        """Of each run of tokens in its field. Reading several at once is quicker."""
        keys = [key_of(field, tokens) for field, tokens in terms if is_tallied(tokens)]
        tallied = iter(self._all_cached(keys, self._read_mentions))
        return [
            next(tallied)
            if is_tallied(tokens)
            else self.cached(("mentions", tokens), partial(self._count_mentions, tokens))
            for _, tokens in terms
        ]

    def _read_mentions(self, keys: list[int]) -> list[Mentions]:
        wanted = np.array(keys, np.uint64)
        with self._decoding:
            counts, zones = self._counts.columns(wanted), self._zones.columns(wanted)
        return [
            Mentions(*map(self._of_live_pages, pair)) for pair in zip(counts, zones, strict=True)
        ]

    def _of_live_pages(self, column: Column) -> Column:
        if not self._has_deletions:
            return column
        if isinstance(column.pages, slice):
            return Column(column.pages, column.values * self.live)
        kept = self.live[column.pages]
        return Column(column.pages[kept], column.values[kept])

    def _count_mentions(self, tokens: tuple[str, ...]) -> Mentions:
        found = self.phrase(tokens, self.candidates(tokens, SCORED_ZONES))
        return Mentions.of(Tally.of(np.zeros_like(found), found, TermField.CHARS))

    def having(self, mentions: Mentions, zones: int = SCORED_ZONES) -> Mask:
        """The pages that have a term in one of a set of zones."""
        mask = np.zeros(len(self.live), bool)
        if zones & 1 << Zone.CONTENT:
            mask[mentions.counts.pages] = mentions.counts.values > 0
        mask[mentions.zones.pages] = mentions.zones.values & zones > 0
        return mask

    def having_value(self, field: str, values: Iterable[str]) -> Mask:
        """The pages that have one of these in an exact field that holds many values."""
        keys = np.array([exact_key(field, value) for value in values], np.uint64)
        mask = np.zeros(len(self.live), bool)
        with self._decoding:
            columns = self._exact.columns(keys) if len(keys) else []
        for column in columns:
            mask[column.pages] |= column.values > 0
        return mask

    def candidates(self, tokens: tuple[str, ...], zones: int) -> Mask:
        """The pages that may have the tokens in a row, as far as is known without positions."""
        mask = self.live.copy()
        if not zones & 1 << Zone.ADDRESS:
            pairs = [pair for pair in pairwise(tokens) if is_tallied(pair)]
            alone = set(tokens).difference(*pairs)
            runs = [(TermField.CHARS, run) for run in {*pairs, *zip(alone)}]
            for mentions in self.mentions(runs):
                mask &= self.having(mentions, zones)
        return mask

    def known(self, field: str, terms: Sequence[str]) -> list[str]:
        """Those of `terms` that some page's title or text has, if only a deleted page's."""
        keys = np.array([key_of(field, [term]) for term in terms], np.uint64)
        return list(compress(terms, self._counts.has(keys)))

    def starting(self, field: str, prefix: str, limit: int, then: str) -> Counter[str]:
        """Up to `limit` terms a segment, with their numbers of pages, deleted ones included."""
        pages: Counter[str] = Counter()
        for segment in self.segments:
            pages.update(segment.starting(field, prefix, limit, then))
        return pages

    def phrase(self, tokens: tuple[str, ...], among: Mask) -> Ints:
        """Where `tokens` stand in a row on some pages, as the occurrences of the first.

        Only here are positions read, and only in the segments that have some of those pages.
        """
        found = [np.empty(0, np.int64)]
        for segment, (first, end) in zip(self.segments, pairwise(self._firsts), strict=True):
            if among[first:end].any():
                found.append(self._line_up(segment, tokens, among[first:end]) + (first << 32))
        return np.concatenate(found)

    def _line_up(self, segment: Segment, tokens: tuple[str, ...], among: Mask) -> Ints:
        """The rarest token first, since the common ones need not be read if it leaves nothing."""

        def occurrences(place: int) -> Ints:
            token = tokens[place]
            return self.cached((segment.info.id, token), partial(segment.occurrences, token))

        rarest, *others = sorted(range(len(tokens)), key=lambda n: segment.postings_size(tokens[n]))
        starts = occurrences(rarest)
        starts = starts[among[starts >> 32]] - rarest
        for place in others:
            if len(starts):
                starts = _shared(starts + place, occurrences(place)) - place
        return starts


def _shared(few: Ints, many: Ints) -> Ints:
    """What two sorted arrays have in common."""
    if len(few) * _MERGE_RATIO <= len(many):
        return few.compress(many.take(many.searchsorted(few), mode="clip") == few)
    merged: Ints = np.concatenate([few, many])
    merged.sort(kind="stable")  # of two sorted runs: one merge
    return merged[1:].compress(merged[1:] == merged[:-1])
