"""Laying out typed text for the decoder."""

from enum import Enum, auto

import numpy as np

from seospider.index.analysis.ngrams import NgramCounts, ngrams_of, symbols_of
from seospider.index.spelling.decoding import Lattice, Step
from seospider.index.spelling.error_model import as_typed, mistaken_for, spelled
from seospider.index.spelling.sounds import LONGEST_SYLLABLE

FAMILIAR = 3  # occurrences; pages have typos of their own, but seldom repeat them
_DIGRAPHS = ("zh", "ch", "sh")
_VOWELS = frozenset("aeiouv")


class Pinyin(Enum):
    FULL = auto()  # fanghuoqiang
    UNFINISHED = auto()  # fanghuoq
    INITIALS = auto()  # fhq, or fanghq


def of_characters(run: str, counts: NgramCounts) -> Lattice | None:
    """Chinese text with alternatives wherever it is rare on the site, or None if it is nowhere."""
    length = min(len(run), 3)
    rare = counts.of(ngrams_of(symbols_of(run), length)) < FAMILIAR
    if not rare.any():
        return None
    suspect = np.convolve(rare, np.ones(length)) > 0
    return [
        [Step(place + 1, mistaken_for(character) if suspect[place] else as_typed(character))]
        for place, character in enumerate(run)
    ]


def of_pinyin(typed: str, style: Pinyin) -> Lattice:
    """Pinyin, perhaps among Chinese characters. A space or an apostrophe ends a syllable."""
    return [_steps_from(place, typed, style) for place in range(len(typed))]


def _steps_from(start: int, typed: str, style: Pinyin) -> list[Step]:
    if not typed[start].isascii():
        return [Step(start + 1, as_typed(typed[start]))]
    steps = []
    for end in range(start + 1, min(start + LONGEST_SYLLABLE, len(typed)) + 1):
        letters, rest = typed[start:end], typed[end:]
        if not (letters.isascii() and letters.isalpha()):
            break
        initial = style is Pinyin.INITIALS and (len(letters) == 1 or letters in _DIGRAPHS)
        unfinished = style is Pinyin.UNFINISHED and not rest
        if initial or unfinished or _VOWELS.intersection(letters):  # 嗯 is not typed as n
            choices = spelled(letters, whole=not (initial or unfinished))
            if len(choices.symbols):
                steps.append(Step(len(typed) - len(rest.lstrip(" '")), choices))
    return steps
