"""The pages that one query found.

The cluster can collapse duplicates only by score. So it returns them all, and a second query asks
which page represents each group. Totals count groups with a cardinality sketch, which is exact up
to a few thousand.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial

import numpy as np

from seospider.core.arrays import Mask
from seospider.core.errors import CostlyQueryError
from seospider.index.backend import Candidate, Description, Key, Later, Signal, Wanted
from seospider.index.opensearch.cluster import Json
from seospider.index.opensearch.describing import Describer
from seospider.index.opensearch.queries import ALL, NONE, every, one_of, query_for, without
from seospider.index.opensearch.retrieval import DEEPEST, Question, Retrieval, counting, listing
from seospider.index.opensearch.scoring import Row, Scoring
from seospider.index.query.conditions import EVERYTHING, Condition
from seospider.index.query.request import Sort
from seospider.index.query.terms import Term

SHARD_VALUES = 500  # more of a facet's values from each shard, so that the counts are whole
FIRST_GROUPS = 300  # groups whose representatives are fetched before the top hits are known

_BY_DATE = {"published": {"order": "desc", "missing": "_last"}}
_GROUP = {"group": {"missing": 0}}
_SORTS = {
    "relevance": ["_score", "key", _BY_DATE, _GROUP],
    "date": [_BY_DATE, "_score", "key", _GROUP],
}
_IS_GROUPED = {"exists": {"field": "group"}}
_GROUPS = {
    "grouped": {"filter": _IS_GROUPED, "aggs": {"groups": {"cardinality": {"field": "group"}}}}
}


class Search:
    """What all the matches that come from one query share."""

    def __init__(self, retrieval: Retrieval, scoring: Scoring) -> None:
        self.retrieval, self.scoring = retrieval, scoring
        self.found = query_for(scoring.plan.found)
        self.rows: dict[Key, Row] = {}  # of the pages that have been returned
        self._counting: Question | None = None

    def aggregate(self, query: Json, aggregations: Json) -> Later[Json]:
        """Aggregations that are requested together take one pass over the pages."""
        if self._counting is None or self._counting.answer is not None:
            self._counting = self.retrieval.open(counting(self.found) | {"aggs": {}})
        question, asked = self._counting, {"filter": query, "aggs": aggregations}
        held = question.body["aggs"]
        name = next((name for name, one in held.items() if one == asked), str(len(held)))
        held[name] = asked
        return lambda: self.retrieval.answer(question)["aggregations"][name]


class OpenSearchMatches:
    """Implements `Matches`."""

    def __init__(self, search: Search, filter_: Json = ALL) -> None:
        self._search, self._filter = search, filter_
        self._matching = every(search.found, filter_)
        self._kept: dict[int, Key] = {}  # the page that stands for each group seen so far

    def weights(self) -> Mapping[Term, float]:
        return self._search.scoring.weights

    def filtered(self, condition: Condition) -> "OpenSearchMatches":
        query = query_for(condition)
        return self if query == ALL else OpenSearchMatches(self._search, every(self._filter, query))

    def total(self) -> Later[int]:
        if self._matching == NONE:
            return int
        bucket = self._search.aggregate(self._filter, _GROUPS)
        return lambda: _collapsed(bucket())

    def facets(self, limits: Mapping[str, int]) -> Later[dict[str, dict[str, int]]]:
        if not limits or self._matching == NONE:
            return lambda: {name: {} for name in limits}
        found = self._search.aggregate(
            self._filter, {name: _buckets(name, n) for name, n in limits.items()}
        )
        return lambda: {name: _commonest(found()[name]["buckets"], n) for name, n in limits.items()}

    def top(
        self, limit: int, sort: Sort = "relevance", among: Condition = EVERYTHING
    ) -> Later[list[Candidate]]:
        if (query := every(self._matching, query_for(among))) == NONE:
            return list
        size = min(2 * limit, DEEPEST)
        return partial(
            self._top, limit, sort, query, size, self._listed(query, size, sort), self._first_chosen
        )

    @cached_property
    def _first_chosen(self) -> Later[list[Json]]:
        return self._chosen(_IS_GROUPED, FIRST_GROUPS)

    def _top(
        self,
        limit: int,
        sort: Sort,
        query: Json,
        size: int,
        hits: Later[list[Json]],
        chosen: Later[list[Json]],
    ) -> list[Candidate]:
        self._note(chosen())
        while True:
            rows, known = [_row(hit, sort) for hit in hits()], len(self._kept)
            self._search.rows |= {row.key: row for row in rows}
            if new := {
                row.group: row.key for row in rows if row.group and row.group not in self._kept
            }:
                self._note(self._chosen(one_of("group", new), len(new))())
                self._kept = new | self._kept
            distinct = {row.key: row for row in rows}.values()
            kept = [row for row in distinct if self._kept.get(row.group, row.key) == row.key]
            if len(rows) < size or len(kept) >= limit:
                return [Candidate(row.key, row.score, row.published) for row in kept[:limit]]
            if size == DEEPEST and known == len(self._kept):
                raise CostlyQueryError(f"Only the first {DEEPEST:,} hits can be paged through.")
            size = min(2 * size, DEEPEST)
            collapsed = every(
                one_of("group", self._kept), without(one_of("key", self._kept.values()))
            )
            hits = self._listed(every(query, without(collapsed)), size, sort)

    def _listed(self, query: Json, size: int, sort: Sort) -> Later[list[Json]]:
        body = listing(self._search.scoring.of(query), size, _SORTS[sort])
        return self._search.retrieval.ask(body, ranked=True)

    def _chosen(self, groups: Json, most: int) -> Later[list[Json]]:
        voted = self._search.scoring.by_votes(every(groups, self._matching))
        sort = ["_score", f"signals.{Signal.CANONICAL_RANK}", "key", "group"]
        return self._search.retrieval.ask(
            listing(voted, most, sort) | {"collapse": {"field": "group"}}
        )

    def _note(self, chosen: list[Json]) -> None:
        self._kept |= {hit["sort"][-1]: hit["sort"][-2] for hit in chosen}

    def meeting(self, keys: Sequence[Key], conditions: Sequence[Condition]) -> Later[Mask]:
        asked = [self._search.retrieval.scores(keys, query_for(one)) for one in conditions]

        def table() -> Mask:
            met = [scores() for scores in asked]
            rows = [[key in some for some in met] for key in keys]
            return np.array(rows, bool).reshape(len(keys), len(conditions))

        return table

    def describing(
        self, keys: Sequence[Key], wanted: Wanted
    ) -> Callable[[Sequence[Key]], list[Description]]:
        search = self._search
        rows = {key: search.rows[key] for key in keys}
        return Describer(search.retrieval, search.scoring, rows, wanted).describe


def _row(hit: Json, sort: Sort) -> Row:
    first, second, third, group = hit["sort"]
    return Row(second, third, first, group) if sort == "date" else Row(first, second, third, group)


def _collapsed(bucket: Json) -> int:
    grouped = bucket["grouped"]
    return int(bucket["doc_count"] - grouped["doc_count"] + grouped["groups"]["value"])


def _buckets(name: str, limit: int) -> Json:
    """Asks for extra buckets, since collapsing duplicates can change their order."""
    terms = {"field": f"values.{name}", "size": 2 * limit, "shard_size": 2 * limit + SHARD_VALUES}
    return {"terms": terms, "aggs": _GROUPS}


def _commonest(buckets: list[Json], limit: int) -> dict[str, int]:
    counts = sorted((bucket["key"], _collapsed(bucket)) for bucket in buckets)
    return dict(Counter(dict(counts)).most_common(limit))
