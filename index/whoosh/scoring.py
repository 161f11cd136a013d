"""What one term is worth on each page that has it.

The base is BM25 over the title and content together. Standing in a zone such as the title adds
a fixed bonus, once, so repeating a term there gains nothing. Repeats that crowd one another, or
come at the even pace of pasted text, count as one. A term that mostly occurs that way is
stuffing, and earns the bare minimum.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from seospider.core.arrays import Ints, run_starts
from seospider.index.document import ZONE_SHIFT, Field, Zone
from seospider.index.query.terms import Shape, Term
from seospider.index.whoosh.multireader import MultiReader

Floats = NDArray[np.float64]

# Tuned on the relevance benchmark, except the zones that its pages lack: see docs/searching.md.
K1, B = 1.2, 0.75
SHAPE_WEIGHTS = {Shape.CHARACTER: 1.0, Shape.BIGRAM: 0.25, Shape.WORD: 0.25, Shape.PAIR: 0.1}
# In units of one mention on a page of average length, which BM25 scores as 1.
ZONE_BONUSES = {
    Zone.TITLE: 0.5,
    Zone.HEADINGS: 0.3,
    Zone.EMPHASIS: 0.15,
    Zone.KEYWORDS: 0.15,
    Zone.ANCHORS: 0.4,
    Zone.ASIDE: 0.1,
}
CLOSE = 8  # tokens between two words that are still close: about one Chinese clause
CROWDED = {Field.CHARS: 8, Field.WORDS: 3}  # a repeat this soon says nothing new
PASTED = 200  # tokens; nor does a repeat at the very same distance as the last, up to this
STUFFED = 6  # crowded repeats from which a term can be stuffing

_BONUSES_BY_ZONES = np.array(
    [[bonus * (mask >> zone & 1) for zone, bonus in ZONE_BONUSES.items()] for mask in range(256)]
)
_BONUS_BY_ZONES = _BONUSES_BY_ZONES.sum(axis=1)
_TEXT_ZONES = 1 << Zone.TITLE | 1 << Zone.CONTENT


def zones_of(occurrences: Ints) -> NDArray[np.uint8]:
    return (occurrences >> ZONE_SHIFT).astype(np.uint8)


@dataclass(frozen=True, slots=True)
class Scored:
    pages: Ints
    scores: Floats
    zones: NDArray[np.uint8]  # a bit for each zone whose bonus the score includes
    titles: Ints  # the pages that have it in the title
    weight: float

    @property
    def nbytes(self) -> int:
        return self.pages.nbytes + self.scores.nbytes + self.zones.nbytes + self.titles.nbytes


class Scorer:
    def __init__(self, reader: MultiReader) -> None:
        self._reader = reader
        self._count = int(reader.live.sum())
        self._norms = {}
        for field in CROWDED:
            lengths = reader.doc_values[field.value]
            average = lengths[reader.live].sum() / max(self._count, 1) or 1.0
            self._norms[field] = K1 * (1 - B + B * lengths / average)

    def score(self, term: Term) -> Scored:
        return self._reader.cached(term, lambda: self._score(term))

    def _score(self, term: Term) -> Scored:
        field = Field.WORDS if term.shape is Shape.WORD else Field.CHARS
        if term.shape is Shape.WORD:
            found = self._reader.occurrences(field, term.tokens[0])
        elif term.shape is Shape.PAIR:
            found = self._reader.near(term.tokens, term.partner, CLOSE)
        else:
            found = self._reader.phrase(term.tokens)
        zones = zones_of(found)
        if len(zones) and zones.max() == Zone.ADDRESS:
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
        masks = np.bitwise_or.reduceat(np.uint8(1) << zones, starts)
        # Side text only stands in for a term that the main text lacks.
        masks[masks & _TEXT_ZONES > 0] &= 255 ^ 1 << Zone.ASIDE
        stuffed = (repeats >= STUFFED) & (repeats > mentions)
        mentions[stuffed], masks[stuffed] = 1, 0

        rarity = np.log(1 + (self._count - len(pages) + 0.5) / (len(pages) + 0.5))
        weight = float(SHAPE_WEIGHTS[term.shape] * rarity)
        bm25 = mentions * (K1 + 1) / (mentions + self._norms[field][pages])
        titles = pages[zones[starts] == Zone.TITLE]
        return Scored(pages, weight * (bm25 + _BONUS_BY_ZONES[masks]), masks, titles, weight)


def relevance_parts(terms: dict[Term, Scored], pages: Ints) -> list[dict[str, float]]:
    """Each page's relevance, split by the shapes of the terms and the zones they stand in."""
    shapes = list(Shape)
    parts = np.zeros((len(pages), len(shapes) + len(ZONE_BONUSES)))
    for term, scored in terms.items():
        if len(scored.pages):
            places = np.minimum(scored.pages.searchsorted(pages), len(scored.pages) - 1)
            present = scored.pages[places] == pages
            bonuses = scored.weight * _BONUSES_BY_ZONES[scored.zones[places] * present]
            parts[:, len(shapes) :] += bonuses
            parts[:, shapes.index(term.shape)] += scored.scores[places] * present - bonuses.sum(1)
    names = [shape.value for shape in shapes] + [zone.name.lower() for zone in ZONE_BONUSES]
    return [dict(zip(names, row, strict=True)) for row in parts.round(12).tolist()]
