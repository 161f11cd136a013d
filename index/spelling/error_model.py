"""The error model: what a typed character or some letters may stand for, and at what cost.

A cost is in nats: an error that costs 7 is believed only if correcting it makes the text e**7
times likelier.

A character's reading depends on its word, which is not known while a text is being guessed. So
`mistaken_for` and `spelled` give estimates, which `cost_of_mistake` and `cost_of_spelling` replace
once the text is whole.
"""

from collections.abc import Iterator
from functools import lru_cache
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np

from seospider.core.arrays import Floats, Ints
from seospider.index.analysis.ngrams import symbols_of
from seospider.index.spelling.readings import RARE_READING, Readings
from seospider.index.spelling.shapes import shapes
from seospider.index.spelling.sounds import sounds
from seospider.index.spelling.syllables import SYLLABLE

# Tuned on the even-numbered queries of the typos benchmark.
SAME_SOUND = 4.7
CLOSE_SOUND = 6.0
SAME_SHAPE = 7.0
SOUND_AND_SHAPE = 2.7  # taken off where both agree
# The estimate for any reading but the usual one, halfway between a word's own and a rare one.
OTHER_READING = RARE_READING / 2
U_FOR_V = 2.0  # lu is 路 before it is 绿, unless the site has far more of 绿
UNFINISHED = 2.0  # the du of midu is more likely du than the start of dui
WRONG_TONE = 5.0  # enough to tell shānxī from shǎnxī, though tones are often got wrong


class Choices(NamedTuple):
    """The characters that may be meant at one place, and the cost of each."""

    symbols: Ints
    costs: Floats


class Spelling(NamedTuple):
    """What was typed for one character. With no letters, it is the character itself."""

    letters: str = ""
    tone: str = ""
    whole: bool = True  # or else the letters are only the start of the syllable
    fuzzy: bool = False  # a close sound will do


def _choices(costs: dict[str, float]) -> Choices:
    characters = sorted(costs)  # binary searches are quicker in order
    return Choices(symbols_of("".join(characters)), np.array([costs[c] for c in characters]))


def _add_read_as(syllable: str, base: float, costs: dict[str, float]) -> None:
    for character, usual in sounds().characters(syllable).items():
        cost = base if usual else base + OTHER_READING
        if cost < costs.get(character, np.inf):
            costs[character] = cost


def as_typed(character: str) -> Choices:
    return _choices({character: 0.0})


@lru_cache(maxsize=4_096)
def mistaken_for(typed: str) -> Choices:
    """The characters that may have been meant. The one typed is among them, and is free."""
    costs: dict[str, float] = {}
    for syllable, usual in sounds().readings(typed).items():
        rarity = 0 if usual else OTHER_READING
        _add_read_as(syllable, SAME_SOUND + rarity, costs)
        for close in sounds().close_to(syllable):
            _add_read_as(close, CLOSE_SOUND + rarity, costs)
    for other in shapes().like(typed):
        costs[other] = _alike_in_shape(costs.get(other, np.inf))
    return _choices(costs | {typed: 0.0})


def _alike_in_shape(by_sound: float) -> float:
    return min(SAME_SHAPE, by_sound - SOUND_AND_SHAPE)


def cost_of_mistake(typed: str, typed_as: Readings, meant: str, meant_as: Readings) -> float:
    blurred = sounds().syllables
    by_sound = (
        (SAME_SOUND if one == other else CLOSE_SOUND) + cost + other_cost
        for (one, _), cost in typed_as.items()
        for (other, _), other_cost in meant_as.items()
        if one == other or blurred.get(one, one) == blurred.get(other)
    )
    least = min(by_sound, default=np.inf)
    return _alike_in_shape(least) if meant in shapes().like(typed) else least


@lru_cache(maxsize=2_048)
def _syllables(spelling: Spelling) -> dict[str, float]:
    """Those that the letters may stand for, and the cost of each."""
    letters, costs = spelling.letters, {}
    if spelling.fuzzy:
        costs = dict.fromkeys(sounds().close_to(letters), CLOSE_SOUND)
    if letters in ("lu", "nu"):
        costs[letters.replace("u", "v")] = U_FOR_V
    if not spelling.whole:
        longer = (syllable for syllable in sounds().syllables if syllable.startswith(letters))
        costs |= dict.fromkeys(longer, UNFINISHED if SYLLABLE.fullmatch(letters) else 0.0)
    return costs | {letters: 0.0} if SYLLABLE.fullmatch(letters) else costs


@lru_cache(maxsize=2_048)
def spelled(spelling: Spelling) -> Choices:
    costs: dict[str, float] = {}
    for syllable, cost in _syllables(spelling).items():
        _add_read_as(syllable, cost, costs)
    return _choices(costs)


def cost_of_spelling(spelling: Spelling, readings: Readings) -> float:
    if not spelling.letters:
        return 0.0
    syllables = _syllables(spelling)
    costs = (
        cost + syllables[letters] + WRONG_TONE * (spelling.tone not in tones)
        for (letters, tones), cost in readings.items()
        if letters in syllables
    )
    return min(costs, default=np.inf)


def one_key_from(word: str) -> Iterator[str]:
    """The word with a letter dropped, swapped, changed or added."""
    for place in range(len(word) + 1):
        head, tail = word[:place], word[place:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in ascii_lowercase:
            yield head + letter + tail[1:]
            yield head + letter + tail
