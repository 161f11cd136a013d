"""Relevance, by the formula in `index/weights.py`."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from seospider.core.arrays import Floats, Ints, run_starts
from seospider.index.document import TermField, Zone
from seospider.index.query.plan import Plan
from seospider.index.query.terms import Shape, Term
from seospider.index.weights import (
    CLOSE,
    CROWDED,
    K1,
    PASTED,
    SHAPE_WEIGHTS,
    STUFFED,
    SYNONYM,
    ZONE_BONUSES,
    B,
)
from seospider.index.whoosh.multireader import MultiReader
from seospider.index.whoosh.schema import zones_of

# A set of zones is a number with a bit for each. These give every set its bonuses, and their sum.
_ZONE_SETS = np.arange(1 << len(Zone))
_BONUSES_BY_ZONES = np.column_stack(
    [bonus * (_ZONE_SETS >> zone & 1) for zone, bonus in ZONE_BONUSES.items()]
)
_BONUS_BY_ZONES = _BONUSES_BY_ZONES.sum(axis=1)
_TEXT_ZONES = 1 << Zone.TITLE | 1 << Zone.CONTENT


@dataclass(frozen=True, slots=True)
class Scored:
    """What one term is worth on each page that has it."""

    pages: Ints
    scores: Floats
    zones: NDArray[np.uint16]  # the set of zones whose bonuses the score includes
    titles: Ints  # the pages that have it in the title
    weight: float  # its shape's weight times its inverse document frequency

    @property
    def nbytes(self) -> int:
        return self.pages.nbytes + self.scores.nbytes + self.zones.nbytes + self.titles.nbytes


@dataclass(frozen=True, slots=True)
class Relevance:
    """What one query is worth on every page."""

    totals: Floats
    terms: dict[Term, Scored]  # as typed; whatever a total has beyond them comes from a synonym

    def parts(self, pages: Ints) -> dict[str, Floats]:
        """The pages' totals, split by the shapes of the terms and the zones they stand in."""
        shapes = list(Shape)
        parts = np.zeros((len(pages), len(shapes) + len(ZONE_BONUSES)))
        for term, scored in self.terms.items():
            if len(scored.pages):
                places = np.minimum(scored.pages.searchsorted(pages), len(scored.pages) - 1)
                present = scored.pages[places] == pages
                bonuses = scored.weight * _BONUSES_BY_ZONES[scored.zones[places] * present]
                base = scored.scores[places] * present - bonuses.sum(axis=1)
                parts[:, len(shapes) :] += bonuses
                parts[:, shapes.index(term.shape)] += base
        names = [shape.value for shape in shapes] + [zone.name.lower() for zone in ZONE_BONUSES]
        synonyms = (self.totals[pages] - parts.sum(axis=1)).round(9)
        return dict(zip(names, parts.round(12).T, strict=True)) | {"synonyms": synonyms}


class Scorer:
    def __init__(self, reader: MultiReader) -> None:
        self._reader = reader
        self._count = int(reader.live.sum())
        self._norms = {}
        for field in CROWDED:
            lengths = reader.doc_values[field.value]
            average = lengths[reader.live].sum() / max(self._count, 1) or 1.0
            self._norms[field] = K1 * (1 - B + B * lengths / average)

    def relevance(self, plan: Plan) -> Relevance:
        typed = {term: self.score(term) for term in plan.terms}
        totals, weight = self._sum(typed.values()), sum(s.weight for s in typed.values())
        for terms in plan.paraphrases:
            others = [self.score(term) for term in terms]
            # Scaled, so that a long synonym does not outweigh the short word that was typed.
            scale = SYNONYM * weight / sum(s.weight for s in others)
            totals = np.maximum(totals, scale * self._sum(others))
        return Relevance(totals, typed)

    def _sum(self, terms: Iterable[Scored]) -> Floats:
        totals = np.zeros(len(self._reader.live))
        for scored in terms:
            np.add.at(totals, scored.pages, scored.scores)
        return totals

    def score(self, term: Term) -> Scored:
        return self._reader.cached(term, lambda: self._score(term))

    def _score(self, term: Term) -> Scored:
        field = TermField.WORDS if term.shape is Shape.WORD else TermField.CHARS
        if term.shape is Shape.WORD:
            found = self._reader.occurrences(field, term.tokens[0])
        elif term.shape is Shape.PAIR:
            found = self._reader.near(term.tokens, term.partner, CLOSE)
        else:
            found = self._reader.phrase(term.tokens)
        zones = zones_of(found)
        if len(zones) and zones.max() >= Zone.ADDRESS:  # only `inurl:` and `site:` look there
            found, zones = found[zones != Zone.ADDRESS], zones[zones != Zone.ADDRESS]
        starts = run_starts(found >> 32)
        pages = found[starts] >> 32

        in_text = zones <= Zone.CONTENT
        crowded = np.zeros(len(found), dtype=bool)
        gaps = found[1:] - found[:-1]
        crowded[1:] = gaps <= CROWDED[field]
        crowded[2:] |= (gaps[1:] == gaps[:-1]) & (gaps[1:] < PASTED)
        mentions = np.add.reduceat(in_text & ~crowded, starts, dtype=np.int32)
        repeats = np.add.reduceat(in_text & crowded, starts, dtype=np.int32)
        masks = np.bitwise_or.reduceat(np.uint16(1) << zones, starts)
        # Side text only stands in for a term that the main text lacks.
        masks[masks & _TEXT_ZONES > 0] &= ~np.uint16(1 << Zone.ASIDE)
        stuffed = (repeats >= STUFFED) & (repeats > mentions)
        mentions[stuffed], masks[stuffed] = 1, 0

        rarity = np.log(1 + (self._count - len(pages) + 0.5) / (len(pages) + 0.5))
        weight = float(SHAPE_WEIGHTS[term.shape] * rarity)
        bm25 = mentions * (K1 + 1) / (mentions + self._norms[field][pages])
        titles = pages[zones[starts] == Zone.TITLE]
        return Scored(pages, weight * (bm25 + _BONUS_BY_ZONES[masks]), masks, titles, weight)
