"""The segments of one commit, read as one: tallies, phrases, doc values and stored pages.

An occurrence is one number, `page << 32 | position`, so a term's occurrences are one sorted
array and "B follows A" is "A + 1 is in B". Pages are numbered through all the segments.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, compress, pairwise
from pathlib import Path

import numpy as np

from seospider.core.arrays import Ints, Mask
from seospider.index.analysis.ngrams import NgramCounts
from seospider.index.document import Document
from seospider.index.features import Features
from seospider.index.whoosh.bitsets import Bits, bits_at, bits_of
from seospider.index.whoosh.cache import Cache
from seospider.index.whoosh.columns import VALUE_BITS, ColumnReader
from seospider.index.whoosh.damage import Decoding
from seospider.index.whoosh.doc_values import ROW, DocValues
from seospider.index.whoosh.mentions import exact_key, key_of
from seospider.index.whoosh.segment import Distinct, Segment

POSITIONS_KEPT = 64 * 2**20  # bytes
_MERGE_RATIO = 4  # between lists closer in length than this, merging beats binary search


class MultiReader:
    """Immutable, so any number of threads can share it. Deleted pages do not exist for it."""

    def __init__(self, folder: Path, segments: Sequence[Segment]) -> None:
        self.segments, self._decoding = segments, Decoding(folder)
        self._firsts = [*accumulate((len(segment.live) for segment in segments), initial=0)]
        self.size = self._firsts[-1]  # deleted pages included
        rows = [np.empty(0, ROW), *(segment.doc_values for segment in segments)]
        self.doc_values: DocValues = {
            name: np.concatenate([part[name] for part in rows]) for name in ROW.names or ()
        }
        self.is_live = np.concatenate([np.empty(0, bool), *(segment.live for segment in segments)])
        self.live = bits_of(self.is_live)
        self.count = self.live.bit_count()
        self.ngrams = NgramCounts([segment.ngrams for segment in segments])
        self._tallies = ColumnReader([one.tallies for one in segments], self._firsts)
        self._exact = ColumnReader([one.exact for one in segments], self._firsts)
        self._distinct: dict[str, Distinct] = {}
        self._occurrences = Cache[Ints](POSITIONS_KEPT)

    def document(self, page: int) -> Document:
        place = bisect_right(self._firsts, page) - 1
        return self.segments[place].document(page - self._firsts[place])

    def features(self, pages: Iterable[int]) -> list[Features]:
        firsts, segments, found = self._firsts, self.segments, []
        with self._decoding:
            for page in pages:
                place = bisect_right(firsts, page) - 1
                found.append(segments[place].features(page - firsts[place]))
        return found

    def distinct(self, field: str) -> Distinct:
        """The values of a field that holds one string, in code point order."""
        if field not in self._distinct:
            parts = [segment.distinct(field) for segment in self.segments]
            values = sorted({value for held, _ in parts for value in held})
            place = {value: n for n, value in enumerate(values)}
            places = (np.take([place[value] for value in held], at) for held, at in parts)
            self._distinct[field] = values, np.concatenate([np.empty(0, np.int64), *places])
        return self._distinct[field]

    def tallies(self, keys: Sequence[int]) -> tuple[Ints, list[int]]:
        """The entries of some terms, end to end, and how many each has."""
        with self._decoding:
            entries, lengths = self._tallies.read(keys)
        if self.count == self.size:
            return entries, lengths
        kept = self.is_live.take(entries >> VALUE_BITS).nonzero()[0]
        bounds = kept.searchsorted([*accumulate(lengths, initial=0)]).tolist()
        return entries.take(kept), [end - start for start, end in pairwise(bounds)]

    def having_value(self, field: str, values: Iterable[str]) -> Bits:
        """The pages that have one of `values` in an exact field that holds many values."""
        with self._decoding:
            entries, _ = self._exact.read([exact_key(field, value) for value in values])
        return bits_at(np.sort(entries >> VALUE_BITS))

    def known(self, field: str, terms: Sequence[str]) -> list[str]:
        """Those of `terms` that some page has, if only a deleted one."""
        return list(compress(terms, self._tallies.has([key_of(field, [term]) for term in terms])))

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
        """Starts with the rarest token, since common ones need not be read if nothing is left."""

        def occurrences(place: int) -> Ints:
            if (found := self._occurrences.get(key := (segment.info.id, tokens[place]))) is None:
                found = segment.occurrences(tokens[place])
                self._occurrences.put(key, found, found.nbytes)
            return found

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
