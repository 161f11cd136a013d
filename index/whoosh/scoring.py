"""Relevance, by the formula in `index/weights.py`, and the votes that make a page a hit."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from seospider.core.arrays import Floats, Ints
from seospider.index.analysis.tally import BONUSES, TEXT_ZONES
from seospider.index.document import TermField, Zone
from seospider.index.query.conditions import LooseText
from seospider.index.query.plan import Plan
from seospider.index.query.terms import VOTES_FOR_A_HIT, Shape, Term, title_quorum
from seospider.index.weights import K1, SYNONYM, ZONE_BONUSES, B, weight_of
from seospider.index.whoosh.mentions import Mentions
from seospider.index.whoosh.multireader import MultiReader

Scores = NDArray[np.float32]  # twice as quick to work with as doubles
Votes = NDArray[np.int16]
ROUNDING = 1e-5  # of a score, which single precision may be off by


_BONUS = BONUSES.sum(axis=1).astype(np.float32)


class Weighted(NamedTuple):
    """One term of a query."""

    mentions: Mentions
    norms: Scores  # BM25's allowance for each page's length
    weight: float  # its shape's weight times its inverse document frequency


@dataclass(frozen=True, slots=True)
class Relevance:
    """What one query is worth on every page."""

    totals: Scores
    terms: dict[Term, Weighted]  # as typed; whatever a total has beyond them comes from a synonym

    def parts(self, pages: Ints) -> dict[str, Floats]:
        """The pages' totals, split by the shapes of the terms and the zones they stand in."""
        shapes = {shape: np.zeros(len(pages)) for shape in Shape}
        bonuses = np.zeros((len(pages), len(ZONE_BONUSES)))
        for term, (mentions, norms, weight) in self.terms.items():
            counts = mentions.counts.at(pages)
            shapes[term.shape] += counts / (counts + norms[pages]) * (weight * (K1 + 1))
            bonuses += weight * BONUSES[mentions.zones.at(pages)]
        parts = {shape.value: part for shape, part in shapes.items()}
        parts |= {zone.name.lower(): bonuses[:, n] for n, zone in enumerate(ZONE_BONUSES)}
        totals = self.totals[pages]
        beyond = totals - sum(parts.values())
        return parts | {"synonyms": beyond * (beyond > ROUNDING * totals)}


class Scorer:
    def __init__(self, reader: MultiReader) -> None:
        self._reader = reader
        self._count = int(np.count_nonzero(reader.live))
        self._norms = {}
        for field in TermField:
            lengths = reader.doc_values[field.value]
            average = lengths[reader.live].sum() / max(self._count, 1) or 1.0
            self._norms[field] = (K1 * (1 - B + B * lengths / average)).astype(np.float32)

    def relevance(self, plan: Plan) -> Relevance:
        terms = self._weighted({term for row in (plan.terms, *plan.paraphrases) for term in row})
        typed = {term: terms[term] for term in plan.terms}
        # The terms that every reading has are added up once.
        common = set(typed).intersection(*plan.paraphrases)
        shared = dict.fromkeys(term for term in typed if term in common)
        base = self._sum(
            (terms[term] for term in shared), np.zeros_like(self._norms[TermField.CHARS])
        )
        if not plan.paraphrases:
            return Relevance(base, typed)
        totals, *paraphrased = (
            self._sum((terms[term] for term in row if term not in shared), base.copy())
            for row in (plan.terms, *plan.paraphrases)
        )
        weight = sum(one.weight for one in typed.values())
        for row, others in zip(plan.paraphrases, paraphrased, strict=True):
            # Scaled, so that a long synonym does not outweigh the short word that was typed.
            others *= SYNONYM * weight / sum(terms[term].weight for term in row)
            np.maximum(totals, others, out=totals)
        return Relevance(totals, typed)

    def votes(self, text: LooseText | None) -> Votes:
        """How much of the text each page has, by the reading that suits that page best."""
        votes = np.zeros(len(self._reader.live), np.int16)
        for reading in text.readings if text else ():
            np.maximum(votes, self._collect(reading), out=votes)
        return votes

    def _mentions(self, terms: Sequence[Term]) -> list[Mentions]:
        return self._reader.mentions([(term.field, term.tokens) for term in terms])

    def _weighted(self, terms: Iterable[Term]) -> dict[Term, Weighted]:
        weighted, listed = {}, list(terms)
        for term, mentions in zip(listed, self._mentions(listed), strict=True):
            elsewhere = np.count_nonzero(mentions.zones.values & TEXT_ZONES == 0)
            pages = int(np.count_nonzero(mentions.counts.values) + elsewhere)
            weight = weight_of(term, pages, self._count)
            weighted[term] = Weighted(mentions, self._norms[term.field], weight)
        return weighted

    def _sum(self, terms: Iterable[Weighted], totals: Scores) -> Scores:
        for (counts, zones), norms, weight in terms:
            scores = counts.values.astype(np.float32)
            scores /= scores + norms[counts.pages]
            scores *= weight * (K1 + 1)
            counts.add(scores, to=totals)
            zones.add((_BONUS * weight).take(zones.values), to=totals)
        return totals

    def _collect(self, votes: Mapping[Term, int]) -> Votes:
        reader = self._reader
        collected, in_title = np.zeros((2, len(reader.live)), np.int16)
        characters = sum(term.shape is Shape.CHARACTER for term in votes)
        needed = title_quorum(characters)
        for (term, count), mentions in zip(votes.items(), self._mentions([*votes]), strict=True):
            if count:
                counts, zones = mentions
                counts.add((counts.values > 0) * np.int16(count), to=collected)
                zones.add((zones.values & TEXT_ZONES == 0) * np.int16(count), to=collected)
            if term.shape is Shape.CHARACTER and characters >= needed:
                titles = mentions.zones.values & 1 << Zone.TITLE
                mentions.zones.add(titles.astype(np.int16), to=in_title)
        if characters < needed:
            return collected
        total: Votes = collected + ((in_title >= needed) & (collected < VOTES_FOR_A_HIT))
        return total
