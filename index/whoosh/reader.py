"""Retrieving from one commit."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Self

import numpy as np

from seospider.core.arrays import Floats, first_in_order
from seospider.index.backend import Checkpoint, Key, Order
from seospider.index.document import Document, TermField
from seospider.index.features import Features
from seospider.index.query.conditions import EVERYTHING, Condition
from seospider.index.query.plan import Boosts, Plan
from seospider.index.query.terms import Term
from seospider.index.whoosh.bitsets import mask_of, pages_of
from seospider.index.whoosh.commit import Commit
from seospider.index.whoosh.duplicates import Duplicates
from seospider.index.whoosh.matches import FacetTable, Scored, Searched, WhooshMatches
from seospider.index.whoosh.matching import Matcher
from seospider.index.whoosh.multireader import MultiReader
from seospider.index.whoosh.priors import Priors
from seospider.index.whoosh.scoring import Relevance


class WhooshReader:
    """Implements `IndexReader`. A key is a page's number in the `MultiReader`."""

    def __init__(self, folder: Path, checkpoint: Checkpoint, matcher: Matcher, today: date) -> None:
        self.checkpoint, self.today = checkpoint, today
        self._folder, self._matcher, self._segments = folder, matcher, matcher.reader
        self.segments, self.ngrams = matcher.reader.segments, matcher.reader.ngrams
        self._boosted: tuple[Boosts, Floats] | None = None

    @classmethod
    def of(cls, folder: Path, commit: Commit, today: date) -> Self:
        return cls(folder, commit.checkpoint, Matcher(MultiReader(folder, commit.segments)), today)

    def with_new_signals(self, today: date) -> Self:
        return type(self)(self._folder, self.checkpoint, self._matcher, today)

    @cached_property
    def _searched(self) -> Searched:
        """The signals are read on first use, since counting needs none of them."""
        segments = self._segments
        priors = Priors(self._folder, segments.doc_values, self.today)
        facet_table = cache(partial(FacetTable, segments))
        return Searched(self._matcher, priors, Duplicates(self._folder, segments), facet_table)

    def prepare(self, terms: Iterable[Term], _planning: Callable[[], object], /) -> None:
        self._matcher.terms.of(terms)

    def match(self, plan: Plan) -> WhooshMatches:
        matcher = self._matcher
        relevance = Relevance(matcher.terms, plan, self._segments.size)
        scores = relevance.totals * self._searched.priors.boosts
        if (factors := self._factors(plan.boosts) if plan.boosts else None) is not None:
            scores *= factors
        matcher.prepare([plan.constraints])
        matching = matcher.meeting(plan.found)
        return WhooshMatches(self._searched, Scored(plan, relevance, factors, scores), matching)

    def _factors(self, boosts: Boosts) -> Floats:
        """Each page's boost. Cached, since a searcher gives the same boosts with every query."""
        if (last := self._boosted) is None or last[0] is not boosts:
            factors = np.ones(self._segments.size)
            for condition, factor in boosts:
                factors[mask_of(self._matcher.meeting(condition), len(factors))] = factor
            self._boosted = last = boosts, factors
        return last[1]

    def count(self, condition: Condition = EVERYTHING) -> int:
        return self.counts([condition])[0]

    def counts(self, conditions: Sequence[Condition]) -> list[int]:
        self._matcher.prepare(conditions)
        return [self._matcher.meeting(condition).bit_count() for condition in conditions]

    def select(self, condition: Condition, order: Order, limit: int) -> list[Key]:
        self._matcher.prepare([condition])
        if not (bits := self._matcher.meeting(condition)):
            return []
        values = self._segments.doc_values
        first = values["size"] if order is Order.SHORTEST else self._searched.priors.in_order
        keys: list[Key] = first_in_order(
            limit, pages_of(bits), first.take, values["url"].take
        ).tolist()
        return keys

    def documents(self, keys: Iterable[Key]) -> Iterable[Document]:
        return map(self._segments.document, keys)

    def features(self, keys: Iterable[Key]) -> list[Features]:
        return self._segments.features(keys)

    def known_terms(self, field: TermField, terms: Iterable[str]) -> list[str]:
        return self._segments.known(field, [*terms])

    def terms_starting(
        self, field: TermField, prefix: str, effort: int, then: str = ""
    ) -> Mapping[str, int]:
        return self._segments.starting(field, prefix, effort, then)
