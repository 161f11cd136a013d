"""Evaluating a condition, as a mask over all the pages of a commit."""

from collections.abc import Mapping
from functools import cache
from typing import assert_never

import numpy as np
from numpy.typing import NDArray

from seospider.core.arrays import Ints, Mask
from seospider.index.document import TermField, Zone
from seospider.index.query.conditions import (
    AllOf,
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
from seospider.index.query.terms import VOTES_FOR_A_HIT, Shape, Term, title_quorum
from seospider.index.whoosh.doc_values import encode
from seospider.index.whoosh.multireader import MultiReader
from seospider.index.whoosh.schema import EXACT_TERMS, ZONE_SHIFT, exact_term, zones_of
from seospider.index.whoosh.scoring import Scorer

Votes = NDArray[np.int16]
_NOWHERE = np.empty(0, np.int64)


class Matcher:
    def __init__(self, reader: MultiReader, scorer: Scorer) -> None:
        self._reader, self._scorer = reader, scorer

    def mask(self, condition: Condition) -> Mask:
        """A new array, in which deleted pages are false."""
        reader = self._reader
        mask: Mask
        match condition:
            case AllOf(conditions):
                mask = self._all_of(conditions)
            case AnyOf(conditions):
                mask = np.logical_or.reduce([self._having(_NOWHERE), *map(self.mask, conditions)])
            case Not(negated):
                mask = reader.live & ~self.mask(negated)
            case AtLeast(weights, least):
                total = sum(weight * self.mask(weighed) for weighed, weight in weights)
                mask = reader.live & (total >= least)
            case Equals(field, value) if field in reader.doc_values:
                mask = reader.live & (reader.doc_values[field] == encode(value))
            case Equals(field, value):
                mask = self._having(reader.occurrences(EXACT_TERMS, exact_term(field, str(value))))
            case Between(field, first, last):
                column = reader.doc_values[field]
                mask = reader.live & (encode(first) <= column) & (column <= encode(last))
            case Phrase():
                mask = self._having(self._occurrences(condition))
            case Word(word):
                mask = self._having(reader.occurrences(TermField.WORDS, word))
            case LooseText():
                mask = self.votes(condition) >= VOTES_FOR_A_HIT
            case _:
                assert_never(condition)
        return mask

    def votes(self, text: LooseText | None) -> Votes:
        """How much of the text each page has, by the reading that suits that page best."""
        votes = np.zeros(len(self._reader.live), np.int16)
        for reading in text.readings if text else ():
            np.maximum(votes, self._collect(reading), out=votes)
        return votes

    def _collect(self, votes: Mapping[Term, int]) -> Votes:
        collected, in_title = np.zeros((2, len(self._reader.live)), np.int16)
        characters = [term for term in votes if term.shape is Shape.CHARACTER]
        needed = title_quorum(len(characters))
        for term, count in votes.items():
            if count:
                collected[self._scorer.score(term).pages] += count
        for term in characters if len(characters) >= needed else ():
            in_title[self._scorer.score(term).titles] += 1
        total: Votes = collected + ((in_title >= needed) & (collected < VOTES_FOR_A_HIT))
        return total

    def _all_of(self, conditions: tuple[Condition, ...]) -> Mask:
        mask = self._reader.live.copy()
        for condition in conditions:
            mask &= self.mask(condition)
            if not np.count_nonzero(mask):
                break
        return mask

    def _occurrences(self, phrase: Phrase) -> Ints:
        found = self._reader.phrase(phrase.tokens) if phrase.tokens else _NOWHERE
        found = found[_is_among(phrase.zones).take(zones_of(found))]
        return found[found % (1 << ZONE_SHIFT) == 0] if phrase.at_start else found

    def _having(self, occurrences: Ints) -> Mask:
        mask = np.zeros(len(self._reader.live), bool)
        mask[occurrences >> 32] = True
        return mask


@cache
def _is_among(zones: tuple[Zone, ...]) -> Mask:
    return np.array([zone in zones for zone in Zone])
