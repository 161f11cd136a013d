"""How a character is read where it stands: 行 is xing in 行为, but hang in 银行.

A reading has a cost in nats, like an error. Loading the table of words takes a while, so it waits
until a guess depends on it.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache

import msgspec

from seospider.index.analysis.words import Segmenter
from seospider.index.spelling.sounds import pypinyin_table, sounds
from seospider.index.spelling.syllables import Syllable, syllable_of

# The cost of a reading that no word has. Tuned on the typos benchmark's even-numbered queries.
RARE_READING = 4.0
# The cost of a reading that only other words have. It loses to any word that is read as typed, but
# stays possible, because people misread words and the table has mistakes.
MISREADING = 8.0

Readings = dict[Syllable, float]  # of one character, with their costs


class WordTable:
    """The readings of folded words. Get it from `word_table`."""

    def __init__(self) -> None:
        # An entry is parsed when it is asked for. Parsing them all takes ten times as long.
        listed = msgspec.json.decode(pypinyin_table("phrases"), type=dict[str, msgspec.Raw])
        words = sounds().fold("\n".join(listed)).split("\n")
        self._entries = dict(zip(words, listed.values(), strict=True))

    def __contains__(self, word: str) -> bool:
        return word in self._entries

    def __getitem__(self, word: str) -> list[list[Syllable]]:
        """For each character, the ways that it is read in this word."""
        entry = msgspec.json.decode(self._entries[word], type=list[list[str]])
        return [[*map(syllable_of, readings)] for readings in entry]

    @cached_property
    def _pairs(self) -> str:
        return " ".join(word for word in self._entries if len(word) == 2)

    def uses(self, character: str) -> Counter[str]:
        """How many words of two characters have each reading. Longer ones are mostly old idioms."""
        places = (divmod(found.start(), 3) for found in re.finditer(character, self._pairs))
        return Counter(
            self[self._pairs[3 * number : 3 * number + 2]][place][0].letters
            for number, place in places
        )


word_table = cache(WordTable)


def readings_of(chinese: str, segmenter: Segmenter) -> list[Readings]:
    """Each character's readings. The text is cut first, so 执行业务 is not taken to have 行业."""
    return [
        readings
        for word in segmenter.dictionary_words(chinese)
        for readings in (_in_word(word) if len(word) > 1 else [_alone(word)])
    ]


@lru_cache(maxsize=4_096)
def _in_word(word: str) -> list[Readings]:
    """A word that the table lacks is read by the longest words inside it."""
    if not word:
        return []
    end = next((end for end in range(len(word), 1, -1) if word[:end] in word_table()), 1)
    return [*(_as_listed(word[:end]) if end > 1 else [_in_use(word[0])]), *_in_word(word[end:])]


def _as_listed(word: str) -> Iterator[Readings]:
    for character, listed in zip(word, word_table()[word], strict=True):
        readings = dict.fromkeys(_in_use(character), MISREADING)
        # A syllable that is unstressed in a word is still typed with a tone of its own.
        unstressed = {letters for letters, tones in listed if not tones}
        stressed = [reading for reading in _alone(character) if reading.letters in unstressed]
        yield readings | dict.fromkeys([*listed, *stressed], 0.0)


def _in_use(character: str) -> Readings:
    """The readings in use. Dictionaries also give ancient and regional ones, which nobody types."""
    return {reading: cost for reading, cost in _alone(character).items() if cost < RARE_READING}


@lru_cache(maxsize=4_096)
def _alone(character: str) -> Readings:
    """The readings outside any listed word. A second reading is as likely as it is in them."""
    usual = sounds().readings(character)
    costs = {letters: 0.0 if usual[letters] else RARE_READING for letters in usual}
    if not all(usual.values()):
        uses = word_table().uses(character)
        for letters in uses.keys() & costs.keys():
            costs[letters] = min(costs[letters], math.log(max(uses.values()) / uses[letters]))
    return {reading: costs[reading.letters] for reading in sounds().with_tones(character)}
