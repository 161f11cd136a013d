"""The likeliest Chinese text behind what was typed: a beam search under a trigram model.

What was typed is laid out as a lattice. From each place, steps lead to later places, and a step
offers a choice of characters: a Chinese character's homophones, or those of a pinyin syllable.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from seospider.core.arrays import Floats, Ints
from seospider.index.analysis.ngrams import (
    NO_SYMBOL,
    SYMBOL_BITS,
    NgramCounts,
    character_of,
    ngrams_of,
    symbols_of,
)
from seospider.index.spelling.error_model import Choices, Spelling

# Tuned on the even-numbered queries of the typos benchmark.
BEAM = 10  # guesses kept at each place
WIDE_BEAM = 32  # for pinyin, which leaves far more open
BEAM_DEPTH = 11.0  # nats behind the best at which a guess is dropped
# Witten-Bell smoothing, with the variety of what follows a context estimated from its count.
NOVELTY = 5.0
VARIETY = 0.7
UNSEEN = 0.3  # the count of a character that the index lacks
FLATTENING = 0.5  # the power that counts are raised to, lest common homophones oust rare names
ALPHABET = 5_000  # about as many characters as are in everyday use


class Step(NamedTuple):
    end: int
    choices: Choices
    spelling: Spelling = Spelling()


Lattice = Sequence[Sequence[Step]]  # the steps from each place


class Guess(NamedTuple):
    cost: float = 0.0
    errors: float = 0.0  # the part of the cost that comes from the error model
    text: str = ""
    steps: tuple[Step, ...] = ()
    last: int = NO_SYMBOL
    pair: int = NO_SYMBOL  # the gram of the last two characters
    pair_count: int = 0


class Decoder:
    def __init__(self, counts: NgramCounts) -> None:
        self.counts = counts

    @cached_property
    def _singles(self) -> Ints:
        return self.counts.of_every_symbol()

    @cached_property
    def _chances(self) -> Floats:
        """Each character's probability when nothing is known of its context."""
        weights = (self._singles + UNSEEN) ** FLATTENING
        chances: Floats = weights / np.sort(weights)[-ALPHABET:].sum()
        return chances

    def decode(self, lattice: Lattice, beam: int = BEAM) -> list[Guess]:
        """The likely texts that lead through the lattice, for the caller to weigh further."""
        arrived: defaultdict[int, list[Guess]] = defaultdict(list, {0: [Guess()]})
        for place, steps in enumerate(lattice):
            if guesses := best_of(arrived.pop(place, []), beam):
                for step in steps:
                    arrived[step.end] += self._extend(guesses, step, beam)
        return sorted(arrived[len(lattice)], key=attrgetter("cost"))

    def cost_of(self, text: str) -> float:
        symbols = symbols_of(text)
        singles, pairs = self._singles[symbols], self.counts.of(ngrams_of(symbols, 2))
        chances = self._chances[symbols]
        chances[1:] = _smoothed(pairs, singles[:-1], chances[1:])
        chances[2:] = _smoothed(self.counts.of(ngrams_of(symbols, 3)), pairs[:-1], chances[2:])
        return float(-np.log(chances).sum())

    def _extend(self, guesses: list[Guess], step: Step, beam: int) -> list[Guess]:
        """The best ways to add a character. The arrays have a row for each guess."""
        choices = step.choices
        # A character that the site lacks is possible only if it was typed itself.
        possible = self._singles[choices.symbols] > 0
        if not step.spelling.letters:
            possible |= choices.costs == 0
        symbols, error_costs = choices.symbols[possible], choices.costs[possible]
        if not len(symbols):
            return []
        last, pair, pair_count = np.array([guess[-3:] for guess in guesses]).T[:, :, None]
        pairs = last << SYMBOL_BITS | symbols
        pair_counts = self.counts.of(pairs) * (last != NO_SYMBOL)
        triple_counts = np.zeros_like(pair_counts)
        if (seen := (pair_counts > 0) & (pair_count > 0)).any():
            triple_counts[seen] = self.counts.of((pair << SYMBOL_BITS | symbols)[seen])

        chances = _smoothed(pair_counts, self._singles[last], self._chances[symbols])
        chances = _smoothed(triple_counts, pair_count, chances)
        costs = error_costs - np.log(chances) + [[guess.cost] for guess in guesses]
        near = np.flatnonzero(costs <= costs.min() + BEAM_DEPTH)
        best = near[costs.take(near).argsort(kind="stable")[: 2 * beam]]
        rows, columns = np.divmod(best, len(symbols))
        picked = (
            rows,
            symbols[columns],
            error_costs[columns],
            *(a.take(best) for a in (costs, pairs, pair_counts)),
        )
        extended = []
        lists = (array.tolist() for array in picked)
        for row, symbol, error, cost, gram, count in zip(*lists, strict=True):
            old = guesses[row]
            text, steps = old.text + character_of(symbol), (*old.steps, step)
            extended.append(Guess(cost, old.errors + error, text, steps, symbol, gram, count))
        return extended


def _smoothed(counts: Ints, contexts: Ints, fallback: Floats) -> Floats:
    novelty = NOVELTY * (contexts + 1) ** VARIETY
    return (counts + novelty * fallback) / (contexts + novelty)


def best_of(guesses: list[Guess], beam: int) -> list[Guess]:
    """The cheapest guesses. Of those that end in the same two characters, only one can win."""
    by_ending: dict[int, Guess] = {}
    for guess in sorted(guesses, key=attrgetter("cost")):
        by_ending.setdefault(guess.pair, guess)
    best = [*by_ending.values()][:beam]
    return [guess for guess in best if guess.cost <= best[0].cost + BEAM_DEPTH]
