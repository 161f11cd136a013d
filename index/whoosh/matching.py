"""Evaluating a condition, as a mask over all the pages of a commit."""

from collections.abc import Iterator, Sequence
from typing import assert_never

import numpy as np

from seospider.core.arrays import Mask
from seospider.core.errors import CostlyQueryError
from seospider.index.analysis.inversion import ZONE_SHIFT, zones_of
from seospider.index.analysis.tally import is_tallied
from seospider.index.document import TermField, Zone
from seospider.index.query.conditions import (
    AllOf,
    Among,
    AnyOf,
    AtLeast,
    Between,
    Condition,
    Equals,
    LooseText,
    Not,
    Phrase,
    Word,
)
from seospider.index.query.terms import VOTES_FOR_A_HIT
from seospider.index.whoosh.doc_values import encode
from seospider.index.whoosh.multireader import MultiReader
from seospider.index.whoosh.scoring import Scorer

# More phrases than these are refused if their positions are in more postings than these, which
# take about a second to read. An index of under 10,000 pages seldom has so many.
FEW_PHRASES, MOST_POSTINGS = 8, 1_000_000


class Matcher:
    def __init__(self, reader: MultiReader, scorer: Scorer) -> None:
        self._reader, self._scorer = reader, scorer

    def mask(self, condition: Condition, among: Mask | None = None) -> Mask:
        """Those `among` some pages, or all the live ones, that meet it. Do not change the array."""
        return next(self.masks([condition], among))

    def masks(self, conditions: Sequence[Condition], among: Mask | None = None) -> Iterator[Mask]:
        """Reading all their terms at once is quicker than reading each in its turn."""
        each = [{*_phrases_in(condition)} for condition in conditions]
        unread = self._reader.uncached(set[Phrase]().union(*each))
        if runs := [(TermField.CHARS, one.tokens) for one in unread if is_tallied(one.tokens)]:
            self._reader.mentions(runs)
        for condition, phrases in zip(conditions, each, strict=True):
            if len(phrases) > FEW_PHRASES:
                self._refuse_if_costly({one.tokens for one in phrases if _needs_positions(one)})
            yield self._mask(condition, self._reader.live if among is None else among)

    def _refuse_if_costly(self, phrases: set[tuple[str, ...]]) -> None:
        if len(phrases) > FEW_PHRASES:
            tokens = {(TermField.CHARS, (token,)) for phrase in phrases for token in phrase}
            mentions = self._reader.mentions([*tokens])
            if sum(np.count_nonzero(one.counts.values) for one in mentions) > MOST_POSTINGS:
                raise CostlyQueryError(
                    "The query has too many exact phrases of common characters. "
                    f"Any {FEW_PHRASES} can be searched for at once."
                )

    def _mask(self, condition: Condition, mask: Mask) -> Mask:
        reader = self._reader
        match condition:
            case AllOf(conditions):
                for one in conditions:
                    mask = self._mask(one, mask)
                return mask
            case AnyOf(conditions):
                met = np.zeros(len(mask), bool)
                for one in conditions:
                    met |= self._mask(one, mask)
                return met
            case Not(negated):
                return mask & ~self._mask(negated, mask)
            case AtLeast(weights, least):
                total = np.zeros(len(mask), np.float32)
                for weighed, weight in weights:
                    total += self._mask(weighed, mask) * np.float32(weight)
                return mask & (total >= least)
            case LooseText(readings):
                key = tuple(tuple(reading.items()) for reading in readings)
                votes = self._scorer.votes
                return mask & reader.cached(key, lambda: votes(condition) >= VOTES_FOR_A_HIT)
            case Phrase() if _needs_positions(condition):
                return self._by_positions(condition, mask)
            case _:
                return mask & reader.cached(condition, lambda: self._by_lookup(condition))

    def _by_lookup(self, condition: Phrase | Word | Equals | Among | Between) -> Mask:
        reader = self._reader
        mask: Mask
        match condition:
            case Equals(field, value) if field in reader.doc_values:
                mask = reader.doc_values[field] == encode(value)
            case Equals(field, value):
                mask = self._by_lookup(Among(field, frozenset([str(value)])))
            case Among(field, values):
                mask = reader.having_value(field, values)
            case Between(field, first, last):
                column = reader.doc_values[field]
                mask = (encode(first) <= column) & (column <= encode(last))
            case Word(word):
                mask = reader.having(reader.mentions([(TermField.WORDS, (word,))])[0])
            case Phrase(tokens, zones):
                mask = reader.candidates(tokens, _set_of(zones))
            case _:
                assert_never(condition)
        return mask

    def _by_positions(self, phrase: Phrase, among: Mask) -> Mask:
        mask, zones = np.zeros_like(among), _set_of(phrase.zones)
        if phrase.tokens and among.any():
            found = self._reader.phrase(
                phrase.tokens, among & self._reader.candidates(phrase.tokens, zones)
            )
            found = found[zones >> zones_of(found).astype(np.int64) & 1 > 0]
            mask[(found[found % (1 << ZONE_SHIFT) == 0] if phrase.at_start else found) >> 32] = True
        return mask


def _phrases_in(condition: Condition) -> Iterator[Phrase]:
    match condition:
        case AllOf(conditions) | AnyOf(conditions):
            for one in conditions:
                yield from _phrases_in(one)
        case Not(negated):
            yield from _phrases_in(negated)
        case Phrase():
            yield condition


def _needs_positions(phrase: Phrase) -> bool:
    return phrase.at_start or Zone.ADDRESS in phrase.zones or not is_tallied(phrase.tokens)


def _set_of(zones: tuple[Zone, ...]) -> int:
    return sum(1 << zone for zone in set(zones))
