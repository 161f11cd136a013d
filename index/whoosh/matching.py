"""Evaluating a condition, as the set of a commit's pages that meet it."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from seospider.core.errors import CostlyQueryError
from seospider.index.analysis.inversion import ZONE_SHIFT, zones_of
from seospider.index.analysis.tally import is_tallied
from seospider.index.document import Zone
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
    leaves_of,
)
from seospider.index.query.terms import Shape, Term
from seospider.index.whoosh.bitsets import Bits, bits_at, bits_of, mask_of, membership, pages_of
from seospider.index.whoosh.cache import Cache
from seospider.index.whoosh.doc_values import encode
from seospider.index.whoosh.multireader import MultiReader
from seospider.index.whoosh.scoring import voted_for
from seospider.index.whoosh.terms import Terms, run_of

# A query with more than `FEW_PHRASES` phrases is refused if their tokens have more than
# `MOST_POSTINGS` postings, which take about a second to read. An index of under 10,000 pages seldom
# has so many.
FEW_PHRASES, MOST_POSTINGS = 8, 1_000_000
SETS_KEPT = 32 * 2**20  # bytes


class Matcher:
    def __init__(self, reader: MultiReader) -> None:
        self.reader, self.terms = reader, Terms(reader)
        self._known = Cache[Bits](SETS_KEPT)

    def meeting(self, condition: Condition, among: Bits | None = None) -> Bits:
        """The pages that meet the condition, out of `among` or else of all the live ones."""
        return _WAYS[type(condition)](self, condition, self.reader.live if among is None else among)

    def prepare(self, conditions: Sequence[Condition]) -> None:
        """Read the conditions' terms in one go, and refuse a query that would take too long."""
        runs, long = [], set()
        for leaf in leaves_of(conditions):
            if type(leaf) is Phrase and self._known.get(leaf) is None:
                if _needs_positions(leaf):
                    long.add(leaf.tokens)
                else:
                    runs.append(run_of(leaf.tokens))
        if runs:
            self.terms.of(runs)
        if len(long) > FEW_PHRASES:
            mentions = self.terms.of(run_of((token,)) for phrase in long for token in phrase)
            if sum(one.count for one in mentions.values()) > MOST_POSTINGS:
                raise CostlyQueryError(
                    "The query has too many exact phrases of common characters. "
                    f"Any {FEW_PHRASES} can be searched for at once."
                )

    def _all_of(self, condition: AllOf, among: Bits) -> Bits:
        for one in condition.conditions:
            if not among:
                break
            among = _WAYS[type(one)](self, one, among)
        return among

    def _any_of(self, condition: AnyOf, among: Bits) -> Bits:
        met = 0
        for one in condition.conditions:
            met |= _WAYS[type(one)](self, one, among)
        return met

    def _not(self, condition: Not, among: Bits) -> Bits:
        return among ^ self.meeting(condition.condition, among)

    def _at_least(self, condition: AtLeast, among: Bits) -> Bits:
        sets = [self.meeting(one, among) for one, _ in condition.weights]
        weights = np.array([weight for _, weight in condition.weights], np.float32)
        pages = pages_of(among)
        return bits_at(
            pages[weights @ membership(sets, pages, self.reader.size) >= condition.least]
        )

    def _loose_text(self, condition: LooseText, among: Bits) -> Bits:
        return among & voted_for(self.terms, condition, self.reader.size)

    def _word(self, condition: Word, among: Bits) -> Bits:
        return among & self.terms[Term(Shape.WORD, (condition.word,))].within()

    def _phrase(self, phrase: Phrase, among: Bits) -> Bits:
        if (bits := self._known.get(phrase)) is None:
            zones = sum({1 << zone for zone in phrase.zones})
            if _needs_positions(phrase):
                return self._by_positions(phrase, zones, among)
            bits = self._keep(phrase, self.terms[run_of(phrase.tokens)].within(zones))
        return among & bits

    def _by_positions(self, phrase: Phrase, zones: int, among: Bits) -> Bits:
        if among and Zone.ADDRESS not in phrase.zones:
            among &= self.terms.candidates(phrase.tokens, zones)
        if not (phrase.tokens and among):
            return 0
        found = self.reader.phrase(phrase.tokens, mask_of(among, self.reader.size))
        found = found[zones >> zones_of(found).astype(np.int64) & 1 > 0]
        return bits_at((found[found % (1 << ZONE_SHIFT) == 0] if phrase.at_start else found) >> 32)

    def _exact(self, condition: Equals | Among | Between, among: Bits) -> Bits:
        if (bits := self._known.get(condition)) is None:
            bits = self._keep(condition, self._look_up(condition))
        return among & bits

    def _look_up(self, condition: Equals | Among | Between) -> Bits:
        column = self.reader.doc_values.get(condition.field)
        if isinstance(condition, Between):
            first, last = encode(condition.first), encode(condition.last)
            return 0 if column is None else bits_of((first <= column) & (column <= last))
        if isinstance(condition, Among):
            return self.reader.having_value(condition.field, condition.values)
        if column is None:
            return self.reader.having_value(condition.field, [str(condition.value)])
        return bits_of(column == encode(condition.value))

    def _keep(self, condition: Condition, bits: Bits) -> Bits:
        return self._known.put(condition, bits, bits.bit_length() // 8)


# A table is several times quicker than a `match` statement, and a search evaluates hundreds.
_WAYS: dict[type, Callable[[Matcher, Any, Bits], Bits]] = {
    AllOf: Matcher._all_of,
    AnyOf: Matcher._any_of,
    Not: Matcher._not,
    AtLeast: Matcher._at_least,
    LooseText: Matcher._loose_text,
    Word: Matcher._word,
    Phrase: Matcher._phrase,
    Equals: Matcher._exact,
    Among: Matcher._exact,
    Between: Matcher._exact,
}


def _needs_positions(phrase: Phrase) -> bool:
    return phrase.at_start or Zone.ADDRESS in phrase.zones or not is_tallied(phrase.tokens)
