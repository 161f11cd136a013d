"""The error model: what a typed character or some letters may stand for, and at what cost.

A cost is in nats: an error that costs 7 is believed only if correcting it makes the text e**7
times likelier.

A character's reading depends on its word, which is not known while a text is being guessed. So
`mistaken_for` and `spelled` give estimates, which `saving` and `cost_of_spelling` put right once
the text is whole.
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
# In pinyin, the estimate for an unusual reading: halfway between a word's own and a rare one.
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


def _add_read_as(syllable: str, base: float, if_unusual: float, costs: dict[str, float]) -> None:
    for character, usual in sounds().characters(syllable).items():
        cost = base if usual else base + if_unusual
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
        _add_read_as(syllable, SAME_SOUND + rarity, RARE_READING, costs)
        for close in sounds().close_to(syllable):
            _add_read_as(close, CLOSE_SOUND + rarity, RARE_READING, costs)
    for other in shapes().like(typed):
        costs[other] = min(SAME_SHAPE, costs.get(other, np.inf) - SOUND_AND_SHAPE)
    return _choices(costs | {typed: 0.0})


def may_sound_alike(typed: str, meant: str) -> bool:
    """Whether they share a reading that is unusual for one of them, so that their words decide."""
    one, other = sounds().readings(typed), sounds().readings(meant)
    return any(not (one[s] and other[s]) for s in one.keys() & other.keys())


def saving(typed: str, typed_as: Readings, meant: str, meant_as: Readings) -> float:
    """What `mistaken_for` charges too much, if the characters sound the same in their words."""
    one, other = ({s for (s, _), cost in r.items() if cost == 0} for r in (typed_as, meant_as))
    if not one & other:
        return 0.0
    symbols, costs = mistaken_for(typed)
    return max(float(costs[symbols.searchsorted(symbols_of(meant)[0])]) - SAME_SOUND, 0.0)


@lru_cache(maxsize=2_048)
def _syllables(spelling: Spelling) -> dict[str, float]:
    """The syllables that the letters may stand for, and the cost of each."""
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
        _add_read_as(syllable, cost, OTHER_READING, costs)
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
