"""Retrieving from one commit."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import cached_property
from pathlib import Path

import numpy as np

from seospider.core.arrays import first_in_order
from seospider.index.backend import Key, Order
from seospider.index.document import Document, TermField
from seospider.index.query.conditions import EVERYTHING, NOTHING, Condition
from seospider.index.query.plan import Plan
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

    def __init__(self, folder: Path, commit: Commit, today: date) -> None:
        self.checkpoint, self.today = commit.checkpoint, today
        self._folder = folder
        self._segments = MultiReader(commit.segments)
        self.ngrams = self._segments.ngrams
        self._scorer = Scorer(self._segments)
        self._matcher = Matcher(self._segments, self._scorer)

    # The signals are read on first use, since counting needs none of them.
    @cached_property
    def _priors(self) -> Priors:
        return Priors(self._folder, self._segments.doc_values, self.today)

    @cached_property
    def _duplicates(self) -> Duplicates:
        return Duplicates(self._folder, self._segments)

    def match(self, plan: Plan) -> WhooshMatches:
        mask, votes = self._matcher.mask(plan.constraints), self._matcher.votes(plan.loose)
        if plan.invited != NOTHING:
            votes[self._matcher.mask(plan.invited)] = np.iinfo(votes.dtype).max
        if plan.loose:
            mask &= votes >= VOTES_FOR_A_HIT
        pages, relevance = np.flatnonzero(mask), self._scorer.relevance(plan)
        scores = relevance.totals * self._priors.boosts
        factors = np.ones(len(mask)) if plan.boosts else None
        if factors is not None:
            for condition, factor in plan.boosts:
                factors[self._matcher.mask(condition)] = factor
            scores *= factors
        searched = Searched(self._segments, self._matcher, self._priors, self._duplicates)
        return WhooshMatches(searched, Ranking(relevance, factors, scores, votes), pages)

    def count(self, condition: Condition = EVERYTHING) -> int:
        return int(np.count_nonzero(self._matcher.mask(condition)))

    def select(self, condition: Condition, order: Order, limit: int) -> list[Key]:
        pages, values = np.flatnonzero(self._matcher.mask(condition)), self._segments.doc_values
        first = values["size"][pages] if order is Order.SHORTEST else -self._priors.boosts[pages]
        keys: list[Key] = pages[first_in_order(limit, first, values["url"][pages])].tolist()
        return keys

    def meets(self, keys: Sequence[Key], conditions: Sequence[Condition]) -> list[list[bool]]:
        masks = [self._matcher.mask(condition) for condition in conditions]
        return [[bool(mask[key]) for mask in masks] for key in keys]

    def documents(self, keys: Iterable[Key]) -> Iterable[Document]:
        return map(self._segments.document, keys)

    def duplicates(
        self, keys: Iterable[Key], limit: int, condition: Condition = EVERYTHING
    ) -> list[tuple[str, ...]]:
        mask = self._matcher.mask(condition)
        groups = (self._duplicates.of(key, limit, mask) for key in keys)
        return [tuple(self._segments.document(page).url for page in group) for group in groups]

    def known_terms(self, field: TermField, terms: Iterable[str]) -> list[str]:
        return self._segments.known(field, terms)

    def terms_starting(self, field: TermField, prefix: str, effort: int) -> Mapping[str, int]:
        return self._segments.starting(field, prefix, effort)
