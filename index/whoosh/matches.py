"""The pages that one query found, as a set and an array of scores."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import accumulate, compress
from typing import NamedTuple

import numpy as np

from seospider.core.arrays import Floats, Ints, Mask, first_in_order
from seospider.index.backend import Candidate, Description, Key, Later, Wanted
from seospider.index.query.conditions import EVERYTHING, Condition
from seospider.index.query.plan import Plan
from seospider.index.query.request import Sort
from seospider.index.query.terms import Term
from seospider.index.whoosh.bitsets import Bits, membership, pages_of
from seospider.index.whoosh.duplicates import Duplicates
from seospider.index.whoosh.matching import Matcher
from seospider.index.whoosh.multireader import MultiReader
from seospider.index.whoosh.priors import Priors
from seospider.index.whoosh.scoring import PARTS, Relevance, votes_of
from seospider.index.whoosh.terms import Scores

_INVITED = 10_000  # votes, more than any query has


class FacetTable:
    """The values of some fields, numbered in one sequence so that all are counted in one pass."""

    def __init__(self, reader: MultiReader, fields: Sequence[str]) -> None:
        distinct = [*map(reader.distinct, fields)]
        firsts = accumulate((len(values) for values, _ in distinct), initial=0)
        self.numbers = np.array(
            [at + first for (_, at), first in zip(distinct, firsts, strict=False)]
        )
        self.names = [
            (field, value)
            for field, (held, _) in zip(fields, distinct, strict=True)
            for value in held
        ]


class Searched(NamedTuple):
    """What all the queries on one commit share."""

    matcher: Matcher
    priors: Priors
    duplicates: Duplicates
    facet_table: Callable[[tuple[str, ...]], FacetTable]


class Scored(NamedTuple):
    """What one query gives every page."""

    plan: Plan
    relevance: Relevance
    boosts: Floats | None
    scores: Scores


class WhooshMatches:
    """Implements `Matches`."""

    def __init__(self, searched: Searched, scored: Scored, matching: Bits) -> None:
        self._searched, self._scored, self._matching = searched, scored, matching
        self._matcher, self._reader = searched.matcher, searched.matcher.reader
        self._grouped = searched.duplicates.among(matching)
        self._kept: Bits | None = None

    def weights(self) -> Mapping[Term, float]:
        return {term: one.weight for term, one in self._scored.relevance.mentions.items()}

    def filtered(self, condition: Condition) -> "WhooshMatches":
        if (matching := self._matcher.meeting(condition, self._matching)) == self._matching:
            return self
        return WhooshMatches(self._searched, self._scored, matching)

    def total(self) -> Later[int]:
        return lambda: self._matching.bit_count() - (self._grouped.surplus if self._grouped else 0)

    def top(
        self, limit: int, sort: Sort = "relevance", among: Condition = EVERYTHING
    ) -> Later[list[Candidate]]:
        return partial(self._top, limit, sort, among)

    def _top(self, limit: int, sort: Sort, among: Condition) -> list[Candidate]:
        if self._kept is None:
            collapsed = self._grouped and self._grouped.collapsed(
                self._votes_of(self._grouped.pages)
            )
            self._kept = self._matching ^ (collapsed or 0)
        if not (bits := self._kept and self._matcher.meeting(among, self._kept)):
            return []
        pages, scores, values = pages_of(bits), self._scored.scores, self._reader.doc_values
        by_date = [lambda some: -values["published"].take(some)] if sort == "date" else []
        best = first_in_order(
            limit, pages, *by_date, lambda some: -scores.take(some), values["url"].take
        )
        columns = (best, scores.take(best), values["published"].take(best))
        return [*map(Candidate, *(column.tolist() for column in columns))]

    def _votes_of(self, pages: Ints) -> Ints:
        plan, size = self._scored.plan, self._reader.size
        votes = votes_of(
            self._matcher.terms, plan.loose.readings if plan.loose else (), pages, size
        )
        if invited := self._matcher.meeting(plan.invited):
            votes[membership([invited], pages, size)[0] > 0] = _INVITED
        return votes

    def facets(self, limits: Mapping[str, int]) -> Later[dict[str, dict[str, int]]]:
        return partial(self._facets, limits)

    def _facets(self, limits: Mapping[str, int]) -> dict[str, dict[str, int]]:
        facets: dict[str, dict[str, int]] = {field: {} for field in limits}
        if not (limits and self._matching):
            return facets
        table = self._searched.facet_table(tuple(limits))
        counts = np.bincount(table.numbers.take(pages_of(self._matching), axis=1).ravel())
        if self._grouped:
            counts -= np.bincount(self._grouped.repeats(table.numbers), minlength=len(counts))
        found = counts.nonzero()[0]
        found = found.take((-counts.take(found)).argsort(kind="stable"))
        for number, count in zip(found.tolist(), counts.take(found).tolist(), strict=True):
            field, value = table.names[number]
            if value and len(facets[field]) < limits[field]:
                facets[field][value] = count
        return facets

    def meeting(self, keys: Sequence[Key], conditions: Sequence[Condition]) -> Later[Mask]:
        sets = [*map(self._matcher.meeting, conditions)]
        return lambda: membership(sets, np.array(keys, np.int64), self._reader.size).T > 0

    def describing(
        self,
        keys: Sequence[Key],  # noqa: ARG002
        wanted: Wanted,
    ) -> Callable[[Sequence[Key]], list[Description]]:
        return partial(self._describe, wanted)

    def _describe(self, wanted: Wanted, keys: Sequence[Key]) -> list[Description]:
        parts = self._parts(np.array(keys)) if wanted.parts and keys else [None] * len(keys)
        return [*map(Description, parts, (self._duplicates(key, wanted) for key in keys))]

    def _duplicates(self, key: Key, wanted: Wanted) -> tuple[str, ...]:
        if (group := self._searched.duplicates.of(key)) is None:
            return ()
        visible = self._matcher.meeting(self._scored.plan.visible) & ~(1 << key)
        others = group[membership([visible], group, self._reader.size)[0] > 0][: wanted.duplicates]
        return tuple([page.url for page in self._reader.features(others.tolist())])

    def _parts(self, pages: Ints) -> list[dict[str, float]]:
        priors, (_, relevance, boosts, scores) = self._searched.priors, self._scored
        totals = relevance.totals.take(pages)
        boosted = 0 if boosts is None else priors.boosts.take(pages) * (boosts.take(pages) - 1)
        shares = priors.table.take(pages, axis=1)
        table = np.concatenate([relevance.parts(pages), totals * shares, [totals * boosted]])
        sums = table.sum(axis=0)  # which differ from the scores by the scores' rounding
        table *= scores.take(pages) / (sums + (sums == 0))
        names = [*PARTS, *priors.names, "boost"]
        return [dict(compress(zip(names, row, strict=True), row)) for row in table.T.tolist()]
