"""The pages that one query found, as arrays from which the caller draws what it needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple, Self

import numpy as np

from seospider.core.arrays import Floats, Ints, Mask, first_in_order
from seospider.index.backend import Candidate, Key
from seospider.index.query.conditions import EVERYTHING, Condition
from seospider.index.query.request import Sort
from seospider.index.whoosh.duplicates import Duplicates
from seospider.index.whoosh.matching import Matcher
from seospider.index.whoosh.multireader import MultiReader
from seospider.index.whoosh.priors import Priors
from seospider.index.whoosh.scoring import Relevance, Scores, Votes


class Searched(NamedTuple):
    """What all the queries on one commit share."""

    reader: MultiReader
    matcher: Matcher
    priors: Priors
    duplicates: Duplicates


class Ranking(NamedTuple):
    """What one query gives every page."""

    relevance: Relevance
    boosts: Floats | None
    scores: Scores
    votes: Votes


@dataclass(frozen=True)
class WhooshMatches:
    """Implements `Matches`."""

    _searched: Searched
    _ranking: Ranking
    _matching: Mask
    _has_duplicates: bool = True

    @cached_property
    def _kept(self) -> Mask:
        collapse, votes = self._searched.duplicates.collapse, self._ranking.votes
        return collapse(self._matching, votes) if self._has_duplicates else self._matching

    @cached_property
    def _pages(self) -> Ints:
        return np.flatnonzero(self._kept)

    @cached_property
    def _matching_pages(self) -> Ints:
        return np.flatnonzero(self._matching)

    @property
    def total(self) -> int:
        return int(np.count_nonzero(self._kept))

    def filtered(self, condition: Condition) -> Self:
        if condition == EVERYTHING:
            return self
        return replace(self, _matching=self._searched.matcher.mask(condition, self._matching))

    def totals(self, conditions: Sequence[Condition]) -> list[int]:
        return [self.filtered(condition).total for condition in conditions]

    def narrowed(self, condition: Condition = EVERYTHING, min_score: float = 0) -> Self:
        kept = self._kept & (self._ranking.scores >= min_score) if min_score else self._kept
        return replace(self, _matching=kept, _has_duplicates=False).filtered(condition)

    def top(self, limit: int, sort: Sort = "relevance") -> list[Candidate]:
        pages, values = self._pages, self._searched.reader.doc_values
        scores = self._ranking.scores.take(pages)
        by_date = [-values["published"].take(pages)] if sort == "date" else []
        best = first_in_order(limit, *by_date, -scores, values["url"].take(pages))
        return list(map(Candidate, pages[best].tolist(), scores[best].tolist()))

    def explain(self, keys: Sequence[Key]) -> list[dict[str, float]]:
        pages, priors = np.array(keys, np.int64), self._searched.priors
        relevance, boosts = self._ranking.relevance, self._ranking.boosts
        parts, totals = relevance.parts(pages), relevance.totals[pages]
        parts |= {name: totals * prior[pages] for name, prior in priors.parts.items()}
        if boosts is not None:
            parts["boost"] = totals * priors.boosts[pages] * (boosts[pages] - 1)
        table = np.array([*parts.values()])
        sums = table.sum(axis=0)  # which differ from the scores by the scores' rounding
        rows = (table * self._ranking.scores[pages] / np.where(sums, sums, 1)).T.tolist()
        return [{name: part for name, part in zip(parts, row, strict=True) if part} for row in rows]

    def facets(self, limits: Mapping[str, int]) -> dict[str, dict[str, int]]:
        return {field: self._facet(field, limit) for field, limit in limits.items()}

    def _facet(self, field: str, limit: int) -> dict[str, int]:
        values, places = self._searched.reader.distinct(field)
        repeats = self._searched.duplicates.repeats(self._matching, places)
        counts = np.bincount(places.take(self._matching_pages), minlength=len(values))
        counts -= np.bincount(repeats, minlength=len(values))
        commonest = np.argsort(-counts, kind="stable")[: limit + 1].tolist()
        named = ((values[n], int(counts[n])) for n in commonest if counts[n] and values[n])
        return dict(islice(named, limit))
