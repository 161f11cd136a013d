"""What each term is worth on each page of a commit, by the formula in `index/weights.py`.

That does not depend on the query, so it is worked out when a term is first asked for, and kept.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import accumulate, pairwise

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from seospider.core.arrays import Ints
from seospider.index.analysis.tally import BONUSES, SCORED_ZONES, Tally, is_tallied
from seospider.index.document import TermField
from seospider.index.query.terms import Shape, Term
from seospider.index.weights import K1, MOST_MENTIONS, B, weight_of
from seospider.index.whoosh.bitsets import Bits, bits_at, bits_of, mask_of
from seospider.index.whoosh.cache import Cache
from seospider.index.whoosh.columns import VALUE_BITS
from seospider.index.whoosh.mentions import COUNT_BITS, entries_of, key_of
from seospider.index.whoosh.multireader import MultiReader

Scores = NDArray[np.float32]  # twice as quick to work with as doubles

TERMS_KEPT = 160 * 2**20  # bytes
DENSE_SHARE = 1 / 8  # of the pages, from which adding a score for every page is the quicker way
_BONUS = BONUSES.sum(axis=1).astype(np.float32)


class Mentions(Struct, gc=False):
    """One term, on every page that has it."""

    count: int  # of those pages
    weight: float  # its shape's weight times its inverse document frequency
    pages: Ints | None  # the pages that the arrays cover; None if they cover all
    values: NDArray[np.uint16]  # as in its column, or 0
    scores: Scores
    sets: dict[int, Bits]  # by a set of zones, the pages that have it in one of them

    def add_to(self, totals: Scores) -> None:
        if self.pages is None:
            totals += self.scores
        else:
            np.add.at(totals, self.pages, self.scores)

    def at(self, pages: Ints) -> NDArray[np.uint16]:
        """The term's values on these pages. The term must occur on at least one page."""
        if self.pages is None:
            return self.values.take(pages)
        places = self.pages.searchsorted(pages)
        is_there = self.pages.take(places, mode="clip") == pages
        values: NDArray[np.uint16] = self.values.take(places, mode="clip") * is_there
        return values

    def within(self, zones: int = SCORED_ZONES) -> Bits:
        if (bits := self.sets.get(zones)) is None:
            if self.pages is None:
                bits = bits_of(self.values & zones << COUNT_BITS > 0)
            elif zones == SCORED_ZONES:
                bits = bits_at(self.pages)
            else:
                bits = bits_at(self.pages.compress(self.values & zones << COUNT_BITS))
            self.sets[zones] = bits
        return bits


def run_of(tokens: tuple[str, ...]) -> Term:
    return Term(Shape.BIGRAM if tokens[1:] else Shape.CHARACTER, tokens)


class Terms:
    def __init__(self, reader: MultiReader) -> None:
        self._reader, self._cache = reader, Cache[Mentions](TERMS_KEPT)
        lengths = np.array([reader.doc_values[field.value] for field in TermField])
        averages = lengths[:, reader.is_live].sum(axis=1, keepdims=True) / max(reader.count, 1)
        relative = lengths / np.where(averages, averages, 1)
        # BM25's allowance for each page's length: in its characters, and then in its words.
        self._norms = (K1 * (1 - B + B * relative)).astype(np.float32).ravel()

    def __getitem__(self, term: Term) -> Mentions:
        return self._cache.get(term) or self.of([term])[term]

    def of(self, terms: Iterable[Term]) -> dict[Term, Mentions]:
        """Reading several at once is much quicker than reading each in its turn."""
        known = {term: self._cache.get(term) for term in terms}
        if unread := [term for term, mentions in known.items() if mentions is None]:
            if tallied := [term for term in unread if is_tallied(term.tokens)]:
                keys = [key_of(term.field, term.tokens) for term in tallied]
                known |= self._scored(tallied, *self._reader.tallies(keys))
            for term in unread:
                if known[term] is None:
                    entries = self._tally(term.tokens)
                    known |= self._scored([term], entries, [len(entries)])
        return known  # type: ignore[return-value]

    def candidates(self, tokens: tuple[str, ...], zones: int) -> Bits:
        """The pages that may have the tokens in a row, as far as is known without positions."""
        pairs = [pair for pair in pairwise(tokens) if is_tallied(pair)]
        alone = set(tokens).difference(*pairs)
        bits = self._reader.live
        for mentions in self.of(map(run_of, [*pairs, *zip(alone)])).values():
            bits &= mentions.within(zones)
        return bits

    def saturated(self, values: NDArray[np.uint16], places: Ints) -> Scores:
        """BM25's term frequency factor for each value. `places` has each value's page plus the
        `offset_of` its term."""
        counts = (values & MOST_MENTIONS).astype(np.float32)
        norms = self._norms.take(places)
        norms += counts
        counts /= norms
        counts *= K1 + 1
        return counts

    def offset_of(self, term: Term) -> int:
        return self._reader.size if term.shape is Shape.WORD else 0

    def _tally(self, tokens: tuple[str, ...]) -> Ints:
        among = mask_of(self.candidates(tokens, SCORED_ZONES), self._reader.size)
        found = self._reader.phrase(tokens, among)
        return entries_of(Tally.of(np.zeros_like(found), found, TermField.CHARS))

    def _scored(
        self, terms: Sequence[Term], entries: Ints, lengths: list[int]
    ) -> dict[Term, Mentions]:
        size, scored = self._reader.size, {}
        weights = [*map(partial(weight_of, all_pages=self._reader.count), terms, lengths)]
        pages, values = entries >> VALUE_BITS, entries.astype(np.uint16)
        scores = self.saturated(
            values, pages + np.array([*map(self.offset_of, terms)]).repeat(lengths)
        )
        scores += _BONUS.take(values >> COUNT_BITS)
        scores *= np.array(weights, np.float32).repeat(lengths)
        bounds = pairwise(accumulate(lengths, initial=0))
        for term, weight, (start, end) in zip(terms, weights, bounds, strict=True):
            count, own = end - start, slice(start, end)
            if count > DENSE_SHARE * size:
                one = Mentions(
                    count, weight, None, np.zeros(size, np.uint16), np.zeros(size, np.float32), {}
                )
                one.values[pages[own]], one.scores[pages[own]] = values[own], scores[own]
            else:  # copies, or each would keep all the others in memory
                one = Mentions(
                    count, weight, pages[own].copy(), values[own].copy(), scores[own].copy(), {}
                )
            held = 6 * size if one.pages is None else 14 * count
            scored[term] = self._cache.put(term, one, held + size // 4)  # allowing for two bit sets
        return scored
