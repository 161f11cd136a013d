"""The n-grams and the terms that spelling and completion guess from.

A correction looks up thousands of n-grams, one step after another, which is too many to ask the
cluster for. So each commit adds a dictionary of its new text to the partition, and search servers
keep copies in memory. Like an index's segments, small dictionaries are merged into larger ones.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from heapq import nlargest
from itertools import islice, takewhile
from typing import NamedTuple

import msgspec
import numpy as np
import zstandard

from seospider.core.arrays import Ints
from seospider.core.errors import StaleReaderError
from seospider.core.titles import has_in_order
from seospider.index.analysis.documents import Analysed
from seospider.index.analysis.ngrams import merged_table, ngram_table
from seospider.index.document import TermField, Zone
from seospider.index.opensearch.bulk import Item
from seospider.index.opensearch.cluster import Cluster

# The commonest are kept. Together they take about 60 MB of a search server's memory.
MOST_GRAMS, MOST_TERMS = 4_000_000, 300_000
PIECE_BYTES = 48 * 2**10  # in one record, so that any limit on a request lets it through
PIECES_AT_ONCE = 50


class Stored(NamedTuple):
    """How a manifest lists a dictionary."""

    name: str
    pieces: int
    grams: int

    def ids(self) -> list[str]:
        return [f"dictionary-{self.name}-{piece}" for piece in range(self.pieces)]


class Dictionary(NamedTuple):
    grams: Ints  # a table, as in `analysis/ngrams.py`
    terms: list[str]  # sorted, each after the initial of its field
    pages: list[int]  # for each term

    @classmethod
    def of(cls, pages: Sequence[Analysed]) -> "Dictionary":
        counts: Counter[str] = Counter()
        for field in TermField:
            held: Counter[str] = Counter()
            for zones in (page.terms[field] for page in pages if page.prose):
                held.update({*zones[Zone.TITLE], *zones[Zone.CONTENT]})
            counts.update({field[0] + term: count for term, count in held.items()})
        return cls._with(ngram_table(page.prose for page in pages), counts)

    @classmethod
    def merged(cls, dictionaries: Sequence["Dictionary"]) -> "Dictionary":
        counts: Counter[str] = Counter()
        for one in dictionaries:
            counts.update(dict(zip(one.terms, one.pages, strict=True)))
        return cls._with(merged_table([one.grams for one in dictionaries], MOST_GRAMS), counts)

    @classmethod
    def _with(cls, grams: Ints, counts: Counter[str]) -> "Dictionary":
        terms = sorted(nlargest(MOST_TERMS, counts, counts.__getitem__))
        return cls(grams, terms, [counts[term] for term in terms])

    def has(self, field: TermField, term: str) -> bool:
        place = bisect_left(self.terms, field[0] + term)
        return self.terms[place : place + 1] == [field[0] + term]

    def starting(self, field: TermField, prefix: str, limit: int, then: str) -> dict[str, int]:
        terms, opening = self.terms, field[0] + prefix
        places = range(bisect_left(terms, opening), len(terms))
        under = takewhile(lambda place: terms[place].startswith(opening), places)
        found = (place for place in under if has_in_order(terms[place][2:], then))
        return {terms[place][1:]: self.pages[place] for place in islice(found, limit)}

    def as_items(self, name: str) -> tuple[Stored, Iterator[Item]]:
        steps = np.diff(self.grams, prepend=0).astype("<i8")  # which compress far better
        packed = zstandard.compress(msgspec.msgpack.encode((steps.data, self.terms, self.pages)), 1)
        pieces = [packed[at : at + PIECE_BYTES] for at in range(0, len(packed), PIECE_BYTES)]
        stored = Stored(name, len(pieces), len(self.grams))
        return stored, map(Item, stored.ids(), ({"content": {"bytes": one}} for one in pieces))


def download(cluster: Cluster, partition: str, stored: Stored) -> Dictionary:
    ids, pieces = stored.ids(), []
    for start in range(0, len(ids), PIECES_AT_ONCE):
        asked = {"ids": ids[start : start + PIECES_AT_ONCE]}
        for record in cluster.read("POST", f"/{partition}/_mget", asked)["docs"]:
            if not record.get("found"):  # it has been merged, or its shard is away
                raise StaleReaderError(f"{cluster.name} lacks part of {partition} just now.")
            pieces.append(msgspec.convert(record["_source"]["content"]["bytes"], bytes))
    steps, terms, pages = msgspec.msgpack.decode(zstandard.decompress(b"".join(pieces)))
    return Dictionary(np.frombuffer(steps, "<i8").cumsum(), terms, pages)
