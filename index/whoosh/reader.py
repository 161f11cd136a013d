"""Retrieving from one commit."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from seospider.core.arrays import Floats, first_in_order
from seospider.index.backend import Checkpoint, Key, Order
from seospider.index.document import Document, TermField
from seospider.index.features import Features
from seospider.index.query.conditions import EVERYTHING, NOTHING, Condition
from seospider.index.query.plan import Boosts, Plan
from seospider.index.query.terms import VOTES_FOR_A_HIT
from seospider.index.whoosh.commit import Commit
from seospider.index.whoosh.duplicates import Duplicates
from seospider.index.whoosh.matches import Ranking, Searched, WhooshMatches
from seospider.index.whoosh.matching import Matcher
from seospider.index.whoosh.multireader import MultiReader
from seospider.index.whoosh.priors import Priors
from seospider.index.whoosh.scoring import Scorer


class WhooshReader:
    """Implements `IndexReader`. A key is a page's number in the `MultiReader`."""

    def __init__(
        self, folder: Path, checkpoint: Checkpoint, segments: MultiReader, today: date
    ) -> None:
        self.checkpoint, self.today = checkpoint, today
        self._folder, self._segments = folder, segments
        self.segments, self.ngrams = segments.segments, segments.ngrams
        self._scorer = Scorer(segments)
        self._matcher = Matcher(segments, self._scorer)
        self._boosted: tuple[Boosts, Floats] | None = None

    @classmethod
    def of(cls, folder: Path, commit: Commit, today: date) -> Self:
        return cls(folder, commit.checkpoint, MultiReader(folder, commit.segments), today)

    def with_new_signals(self, today: date) -> Self:
        return type(self)(self._folder, self.checkpoint, self._segments, today)

    # The signals are read on first use, since counting needs none of them.
    @cached_property
    def _priors(self) -> Priors:
        return Priors(self._folder, self._segments.doc_values, self.today)

    @cached_property
    def _duplicates(self) -> Duplicates:
        return Duplicates(self._folder, self._segments)

    def match(self, plan: Plan) -> WhooshMatches:
        relevance, votes = self._scorer.relevance(plan), self._scorer.votes(plan.loose)
        if plan.invited != NOTHING:
            votes[self._matcher.mask(plan.invited)] = np.iinfo(votes.dtype).max
        voted = votes >= VOTES_FOR_A_HIT if plan.loose else None
        scores = relevance.totals * self._priors.boosts
        if (factors := self._factors(plan.boosts) if plan.boosts else None) is not None:
            scores *= factors
        mask = self._matcher.mask(plan.constraints, voted)
        searched = Searched(self._segments, self._matcher, self._priors, self._duplicates)
        return WhooshMatches(searched, Ranking(relevance, factors, scores, votes), mask)

    def _factors(self, boosts: Boosts) -> Floats:
        """A searcher gives the same boosts with every query."""
        if (last := self._boosted) is None or last[0] is not boosts:
            factors = np.ones(len(self._segments.live))
            for condition, factor in boosts:
                factors[self._matcher.mask(condition)] = factor
            self._boosted = last = boosts, factors
        return last[1]

    def count(self, condition: Condition = EVERYTHING) -> int:
        return int(np.count_nonzero(self._matcher.mask(condition)))

    def counts(self, conditions: Sequence[Condition]) -> list[int]:
        return [int(np.count_nonzero(mask)) for mask in self._matcher.masks(conditions)]

    def select(self, condition: Condition, order: Order, limit: int) -> list[Key]:
        pages, values = np.flatnonzero(self._matcher.mask(condition)), self._segments.doc_values
        first = values["size"][pages] if order is Order.SHORTEST else -self._priors.boosts[pages]
        keys: list[Key] = pages[first_in_order(limit, first, values["url"][pages])].tolist()
        return keys

    def meets(self, keys: Sequence[Key], conditions: Sequence[Condition]) -> list[list[bool]]:
        among = np.zeros_like(self._segments.live)
        among[list(keys)] = True
        met = [mask[list(keys)].tolist() for mask in self._matcher.masks(conditions, among)]
        return [[column[place] for column in met] for place in range(len(keys))]

    def documents(self, keys: Iterable[Key]) -> Iterable[Document]:
        return map(self._segments.document, keys)

    def features(self, keys: Iterable[Key]) -> Iterable[Features]:
        return map(self._segments.features, keys)

    def duplicates(
        self, keys: Iterable[Key], limit: int, condition: Condition = EVERYTHING
    ) -> list[tuple[str, ...]]:
        mask = self._matcher.mask(condition)
        groups = (self._duplicates.of(key, limit, mask) for key in keys)
        return [tuple(self._segments.features(page).url for page in group) for group in groups]

    def known_terms(self, field: TermField, terms: Iterable[str]) -> list[str]:
        return self._segments.known(field, [*terms])

    def terms_starting(
        self, field: TermField, prefix: str, effort: int, then: str = ""
    ) -> Mapping[str, int]:
        return self._segments.starting(field, prefix, effort, then)
