"""The pages that one query found, as arrays from which the caller draws what it needs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from seospider.core.arrays import Floats, Ints, first_in_order
from seospider.index.backend import Candidate, Key
from seospider.index.query.conditions import EVERYTHING, Condition
from seospider.index.query.request import Sort
from seospider.index.whoosh.doc_values import encode
from seospider.index.whoosh.duplicates import Duplicates
from seospider.index.whoosh.matching import Matcher, Votes
from seospider.index.whoosh.multireader import MultiReader
from seospider.index.whoosh.priors import Priors
from seospider.index.whoosh.scoring import Relevance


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
    scores: Floats
    votes: Votes


@dataclass(frozen=True)
class WhooshMatches:
    """Implements `Matches`."""

    _searched: Searched
    _ranking: Ranking
    _matching: Ints  # duplicates included

    @cached_property
    def _pages(self) -> Ints:
        kept = self._searched.duplicates.collapse(self._matching, self._ranking.votes)
        return self._matching[kept]

    @property
    def total(self) -> int:
        return len(self._pages)

    def filtered(self, condition: Condition) -> Self:
        if condition == EVERYTHING:
            return self
        kept = self._searched.matcher.mask(condition)[self._matching]
        return replace(self, _matching=self._matching[kept])

    def narrowed(self, condition: Condition = EVERYTHING, min_score: float = 0) -> Self:
        pages = self._pages[self._ranking.scores[self._pages] >= min_score]
        return replace(self, _matching=pages).filtered(condition)

    def top(self, limit: int, sort: Sort = "relevance") -> list[Candidate]:
        pages, values = self._pages, self._searched.reader.doc_values
        scores = self._ranking.scores[pages]
        by_date = [-values["published"][pages]] if sort == "date" else []
        best = first_in_order(limit, *by_date, -scores, values["url"][pages])
        return list(map(Candidate, pages[best].tolist(), scores[best].tolist()))

    def explain(self, keys: Sequence[Key]) -> list[dict[str, float]]:
        pages, priors = np.array(keys, np.int64), self._searched.priors
        relevance, boosts = self._ranking.relevance, self._ranking.boosts
        parts, totals = relevance.parts(pages), relevance.totals[pages]
        parts |= {name: totals * prior[pages] for name, prior in priors.parts.items()}
        if boosts is not None:
            parts["boost"] = totals * priors.boosts[pages] * (boosts[pages] - 1)
        rows = np.array([*parts.values()]).T.tolist()
        return [{name: part for name, part in zip(parts, row, strict=True) if part} for row in rows]

    def facet(self, field: str, limit: int) -> dict[str, int]:
        """The column holds fingerprints, so each value is read from one page that has it."""
        reader, pages = self._searched.reader, self._matching
        column = reader.doc_values[field][pages]
        kept = self._searched.duplicates.collapse(pages, self._ranking.votes, column)
        kept &= column != encode("")
        _, firsts, counts = np.unique(column[kept], return_index=True, return_counts=True)
        commonest = np.argsort(-counts, kind="stable")[:limit]
        values = (getattr(reader.document(page), field) for page in pages[kept][firsts[commonest]])
        counted = sorted(zip(values, counts[commonest].tolist(), strict=True))
        return dict(Counter(dict(counted)).most_common())
