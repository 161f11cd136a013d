"""The error model: what a typed character or some letters may stand for, and at what cost.

A cost is in nats: an error that costs 7 is believed only if correcting it makes the text e**7
times likelier.
"""

from collections.abc import Iterator
from functools import lru_cache
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np

from seospider.core.arrays import Floats, Ints
from seospider.index.analysis.ngrams import symbols_of
from seospider.index.spelling.shapes import shapes
from seospider.index.spelling.sounds import sounds

# Tuned on the even-numbered queries of the typos benchmark.
SAME_SOUND = 4.7
CLOSE_SOUND = 6.0
SAME_SHAPE = 7.0
RARE_READING = 4.0  # added for each of the two characters that is seldom read that way
SOUND_AND_SHAPE = 2.7  # taken off where both agree


class Choices(NamedTuple):
    """The characters that may be meant at one place, and the cost of each."""

    symbols: Ints
    costs: Floats


def _choices(costs: dict[str, float]) -> Choices:
    characters = sorted(costs)  # binary searches are quicker in order
    return Choices(symbols_of("".join(characters)), np.array([costs[c] for c in characters]))


def _add_read_as(syllable: str, base: float, costs: dict[str, float]) -> None:
    for character, usual in sounds().characters(syllable).items():
        cost = base if usual else base + RARE_READING
        if cost < costs.get(character, np.inf):
            costs[character] = cost


def as_typed(character: str) -> Choices:
    return _choices({character: 0.0})


@lru_cache(maxsize=4_096)
def mistaken_for(typed: str) -> Choices:
    """The characters that may have been meant. The one typed is among them, and is free."""
    costs: dict[str, float] = {}
    for syllable, usual in sounds().readings(typed).items():
        rarity = 0 if usual else RARE_READING
        _add_read_as(syllable, SAME_SOUND + rarity, costs)
        for close in sounds().close_to(syllable):
            _add_read_as(close, CLOSE_SOUND + rarity, costs)
    for other in shapes().like(typed):
        costs[other] = min(SAME_SHAPE, costs.get(other, np.inf) - SOUND_AND_SHAPE)
    return _choices(costs | {typed: 0.0})


@lru_cache(maxsize=2_048)
def spelled(letters: str, *, whole: bool) -> Choices:
    """The characters whose pinyin is `letters`, or else starts with them."""
    costs: dict[str, float] = {}
    letters = letters.replace("lue", "lve").replace("nue", "nve")
    for syllable in [letters] if whole else sounds().syllables:
        if syllable.startswith(letters):
            _add_read_as(syllable, 0.0, costs)
    return _choices(costs)


def one_key_from(word: str) -> Iterator[str]:
    """The word with a letter dropped, swapped, changed or added."""
    for place in range(len(word) + 1):
        head, tail = word[:place], word[place:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in ascii_lowercase:
            yield head + letter + tail[1:]
            yield head + letter + tail
