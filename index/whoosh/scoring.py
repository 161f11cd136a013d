"""What one query is worth on every page, and the votes that make a page a hit."""

from collections.abc import Iterable, Mapping

import numpy as np

from seospider.core.arrays import Floats, Ints
from seospider.index.analysis.tally import BONUSES
from seospider.index.document import Zone
from seospider.index.query.conditions import LooseText
from seospider.index.query.plan import Plan
from seospider.index.query.terms import VOTES_FOR_A_HIT, Shape, Term, title_quorum
from seospider.index.weights import ZONE_BONUSES, synonym_factor
from seospider.index.whoosh.bitsets import Bits, bits_at, membership, pages_of
from seospider.index.whoosh.mentions import COUNT_BITS
from seospider.index.whoosh.terms import Scores, Terms

ROUNDING = 1e-5  # of a score, which single precision may be off by
PARTS = [*(shape.value for shape in Shape), *(zone.name.lower() for zone in ZONE_BONUSES)]
PARTS.append("synonyms")


class Relevance:
    def __init__(self, terms: Terms, plan: Plan, size: int) -> None:
        self._terms, self._typed = terms, plan.terms
        synonyms = (term for choice in plan.choices for one in choice.synonyms for term in one)
        self.mentions = terms.of([*plan.terms, *synonyms])
        chosen = {term for choice in plan.choices for term in choice.own}
        self.totals = self._sum((term for term in plan.terms if term not in chosen), size)
        for own, others in plan.choices:
            best, weight = self._sum(own, size), self._weight(own)
            for synonym in filter(None, others):
                scores = self._sum(synonym, size)
                scores *= synonym_factor(weight, self._weight(synonym))
                np.maximum(best, scores, out=best)
            self.totals += best

    def _sum(self, terms: Iterable[Term], size: int) -> Scores:
        totals = np.zeros(size, np.float32)
        for term in terms:
            self.mentions[term].add_to(totals)
        return totals

    def _weight(self, terms: Iterable[Term]) -> float:
        return sum([self.mentions[term].weight for term in terms])

    def parts(self, pages: Ints) -> Floats:
        """The pages' totals, split into a row for each of `PARTS`."""
        table = np.zeros((len(PARTS), len(pages)))
        if typed := [term for term in self._typed if self.mentions[term].count]:
            values = np.array([self.mentions[term].at(pages) for term in typed])
            weights = np.array([self.mentions[term].weight for term in typed])
            offsets = np.array([[self._terms.offset_of(term)] for term in typed])
            by_shape = [[term.shape is shape for term in typed] for shape in Shape]
            table[: len(Shape)] = (
                by_shape * weights @ self._terms.saturated(values, pages + offsets)
            )
            table[len(Shape) : -1] = BONUSES.take(values >> COUNT_BITS, axis=0).T @ weights
        totals = self.totals.take(pages)
        beyond = totals - table.sum(axis=0)
        table[-1] = beyond * (beyond > ROUNDING * totals)
        return table


def voted_for(terms: Terms, text: LooseText, size: int) -> Bits:
    """The pages that collect `VOTES_FOR_A_HIT`, which is two, by some reading of the text."""
    hits = 0
    for votes in text.readings:
        mentions, once = terms.of(votes), 0
        for term, count in votes.items():
            if count:
                having = mentions[term].within()
                hits |= having if count >= VOTES_FOR_A_HIT else having & once
                once |= having
        characters = [term for term in votes if term.shape is Shape.CHARACTER]
        if (undecided := once & ~hits) and len(characters) >= (
            needed := title_quorum(len(characters))
        ):
            pages = pages_of(undecided)
            titles = [mentions[term].within(1 << Zone.TITLE) for term in characters]
            hits |= bits_at(pages[membership(titles, pages, size).sum(axis=0) >= needed])
    return hits


def votes_of(terms: Terms, readings: Iterable[Mapping[Term, int]], pages: Ints, size: int) -> Ints:
    """How much of a text each of the pages has, by the reading that suits it best."""
    most = np.zeros(len(pages), np.int64)
    for reading in readings:
        if votes := {term: count for term, count in reading.items() if count}:
            held = membership([terms[term].within() for term in votes], pages, size)
            np.maximum(most, np.dot([*votes.values()], held), out=most)
    return most
