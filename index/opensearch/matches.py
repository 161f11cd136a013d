"""The pages that one query found.

The first request fetches the best of them. For most queries that is all of them, or all that score
well, and then later questions are answered from that list or asked about its pages alone.

The cluster can collapse duplicates only by score. So it returns them all, and is then asked which
page stands for each group among them. A total counts the groups with a sketch, which is exact up
to a few thousand.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import NamedTuple, Self

from seospider.core.errors import CostlyQueryError
from seospider.index.backend import Candidate, Key, Signal
from seospider.index.opensearch.cluster import Json
from seospider.index.opensearch.explanation import explain
from seospider.index.opensearch.queries import ALL, NONE, every, one_of, query_for, without
from seospider.index.opensearch.retrieval import DEEPEST, Retrieval, counting, listing
from seospider.index.opensearch.scoring import Scoring
from seospider.index.query.conditions import EVERYTHING, Condition
from seospider.index.query.request import Sort

FIRST_ROWS = 200
SHARD_VALUES = 500  # more of a facet's values from each shard, so that the counts are whole

_BY_DATE = {"published": {"order": "desc", "missing": "_last"}}
_GROUP = {"group": {"missing": 0}}
_SORTS = {"relevance": ["_score", "key", _BY_DATE], "date": [_BY_DATE, "_score", "key"]}
_GROUPS = {
    "grouped": {
        "filter": {"exists": {"field": "group"}},
        "aggs": {"groups": {"cardinality": {"field": "group"}}},
    }
}


class _Row(NamedTuple):
    score: float
    key: Key
    published: int
    group: int  # 0 if it has no duplicates

    @classmethod
    def of(cls, hit: Json, sort: Sort) -> "_Row":
        first, second, third, group = hit["sort"]
        if sort == "date":
            return cls(second, third, first, group)
        return cls(first, second, third, group)

    def place(self, sort: Sort) -> tuple[float, ...]:
        return -self.published if sort == "date" else 0, -self.score, self.key


class _Best(NamedTuple):
    rows: list[_Row]
    is_all: bool


@dataclass
class _Found:
    """What is known so far of one `OpenSearchMatches`."""

    best: dict[Sort, _Best] = field(default_factory=dict)
    total: int | None = None

    @property
    def all(self) -> list[_Row] | None:
        return next((best.rows for best in self.best.values() if best.is_all), None)


class Searched(NamedTuple):
    """What all the matches that come from one query share."""

    retrieval: Retrieval
    scoring: Scoring
    scores: dict[Key, float]  # of the pages that have been returned


@dataclass(frozen=True)
class OpenSearchMatches:
    """Implements `Matches`."""

    _searched: Searched
    _matching: Json  # the pages from which one is kept for each group
    _kept: dict[int, Key] = field(default_factory=dict)  # that page, for the groups seen so far
    _narrowing: Json | None = None
    _min_score: float = 0

    @cached_property
    def _found(self) -> _Found:
        is_empty = every(self._matching, self._narrowing or ALL) == NONE
        return _Found({"relevance": _Best([], is_all=True)} if is_empty else {})

    @property
    def total(self) -> int:
        if (rows := self._found.all) is not None:
            return len(rows)
        if self._found.total is None:
            self._note_total(self._aggregate(_GROUPS))
        return self._found.total or 0

    def filtered(self, condition: Condition) -> Self:
        if self._narrowing:
            return self.narrowed(condition)
        if (query := query_for(condition)) == ALL:
            return self
        return replace(self, _matching=every(self._matching, query), _kept={})

    def totals(self, conditions: Sequence[Condition]) -> list[int]:
        if not conditions or self._found.all == []:
            return [0] * len(conditions)
        each = {"filters": {"filters": [*map(query_for, conditions)]}, "aggs": _GROUPS}
        buckets = self._aggregate({"each": each})["aggregations"]["each"]["buckets"]
        return [_collapsed(bucket["doc_count"], bucket) for bucket in buckets]

    def facets(self, limits: Mapping[str, int]) -> dict[str, dict[str, int]]:
        if not limits or self._found.all == []:
            return {name: {} for name in limits}
        asked = {name: _buckets(name, limit) for name, limit in limits.items()}
        found = self._aggregate(asked)["aggregations"]
        return {name: _commonest(found[name]["buckets"], limit) for name, limit in limits.items()}

    def narrowed(self, condition: Condition = EVERYTHING, min_score: float = 0) -> Self:
        query = query_for(condition)
        narrowed = replace(
            self,
            _narrowing=every(self._narrowing or ALL, query),
            _min_score=max(self._min_score, min_score),
        )
        if (rows := self._all_scoring(min_score)) is not None:
            met = self._searched.retrieval.meets([row.key for row in rows], [query])
            narrowed._found.best["relevance"] = _Best([*compress(rows, map(all, met))], is_all=True)
        return narrowed

    def _all_scoring(self, least: float) -> list[_Row] | None:
        """Every page with at least that score, if they have all been fetched."""
        rows = self._found.all
        best = self._found.best.get("relevance")
        if rows is None and best and best.rows[-1].score < least:
            rows = best.rows
        return None if rows is None else [row for row in rows if row.score >= least]

    def top(self, limit: int, sort: Sort = "relevance") -> list[Candidate]:
        best = self._found.best.get(sort)
        if self._found.all is None and not (best and len(best.rows) >= limit):
            self._found.best[sort] = self._fetch(limit, sort)
        rows = self._found.all
        rows = self._found.best[sort].rows if rows is None else rows
        rows = sorted(rows, key=lambda row: row.place(sort))[:limit]
        return [Candidate(row.key, row.score) for row in rows]

    def explain(self, keys: Sequence[Key]) -> list[dict[str, float]]:
        retrieval, scoring, scores = self._searched
        return explain(retrieval, scoring, {key: scores[key] for key in keys})

    def _fetch(self, limit: int, sort: Sort) -> _Best:
        """At least the first `limit`, or all that there are."""
        size = 2 * limit if self._narrowing else max(2 * limit, FIRST_ROWS)
        while True:
            rows = self._rows(size := min(size, DEEPEST), sort)
            known = len(self._kept)
            self._choose_kept(rows)
            distinct = {row.key: row for row in rows}.values()
            kept = [row for row in distinct if self._kept.get(row.group, row.key) == row.key]
            if len(rows) < size or len(kept) >= limit:
                return _Best(kept, is_all=len(rows) < size)
            if size == DEEPEST and known == len(self._kept):
                raise CostlyQueryError(f"Only the first {DEEPEST:,} hits can be paged through.")
            size *= 2

    def _rows(self, size: int, sort: Sort) -> list[_Row]:
        retrieval, scoring, scores = self._searched
        body = listing(scoring.of(self._query()), size, [*_SORTS[sort], _GROUP])
        body |= {"min_score": self._min_score} if self._min_score else {}
        if counts := self._found.total is None and not self._narrowing:
            body |= {"track_total_hits": True, "aggs": _GROUPS}
        [answer] = retrieval.ranked(body)
        if counts:
            self._note_total(answer)
        rows = [_Row.of(hit, sort) for hit in answer["hits"]["hits"]]
        scores |= {row.key: row.score for row in rows}
        return rows

    def _choose_kept(self, rows: list[_Row]) -> None:
        if new := {row.group: row.key for row in rows if row.group and row.group not in self._kept}:
            voted = self._searched.scoring.by_votes(every(one_of("group", new), self._matching))
            sort = ["_score", f"signals.{Signal.CANONICAL_RANK}", "key", "group"]
            body = listing(voted, len(new), sort) | {"collapse": {"field": "group"}}
            [answer] = self._searched.retrieval.search(body)
            self._kept.update(new | {h["sort"][-1]: h["sort"][-2] for h in answer["hits"]["hits"]})

    def _query(self) -> Json:
        """For these pages, and for the duplicates that are not yet known to be collapsed."""
        collapsed = every(one_of("group", self._kept), without(one_of("key", self._kept.values())))
        return every(self._matching, self._narrowing or ALL, without(collapsed))

    def _aggregate(self, aggregations: Json) -> Json:
        retrieval, scoring, _ = self._searched
        if self._min_score:
            body = counting(scoring.of(self._query())) | {"min_score": self._min_score}
            return retrieval.ranked(body | {"aggs": aggregations})[0]
        query = self._query() if self._narrowing else self._matching
        return retrieval.search(counting(query) | {"aggs": aggregations})[0]

    def _note_total(self, answer: Json) -> None:
        self._found.total = _collapsed(answer["hits"]["total"]["value"], answer["aggregations"])


def _collapsed(pages: int, aggregations: Json) -> int:
    grouped = aggregations["grouped"]
    return pages - int(grouped["doc_count"]) + int(grouped["groups"]["value"])


def _buckets(name: str, limit: int) -> Json:
    """More than are wanted, since collapsing duplicates can change their order."""
    terms = {"field": f"values.{name}", "size": 2 * limit, "shard_size": 2 * limit + SHARD_VALUES}
    return {"terms": terms, "aggs": _GROUPS}


def _commonest(buckets: list[Json], limit: int) -> dict[str, int]:
    counts = sorted((bucket["key"], _collapsed(bucket["doc_count"], bucket)) for bucket in buckets)
    return dict(Counter(dict(counts)).most_common(limit))
