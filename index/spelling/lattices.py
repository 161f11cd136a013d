"""Laying out typed text for the decoder."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import accumulate, pairwise

import numpy as np

from seospider.core.text import LETTERS
from seospider.index.analysis.ngrams import NgramCounts, ngrams_of, symbols_of
from seospider.index.analysis.words import HAN
from seospider.index.spelling.decoding import Lattice, Step
from seospider.index.spelling.error_model import Spelling, as_typed, mistaken_for, spelled
from seospider.index.spelling.syllables import (
    INITIAL,
    LONGEST_SYLLABLE,
    SEPARATORS,
    SYLLABLE,
    TONE_DIGITS,
    syllable_of,
)

FAMILIAR = 3  # occurrences; pages have typos of their own, but seldom repeat them
COMMON = 100  # occurrences of a word that is taken as typed; 10 loses typos on the benchmark
_CHINESE = re.compile(f"[{HAN}]")
_WRITTEN = re.compile(f"[{LETTERS}]+[{TONE_DIGITS}]?")
_DIGIT = re.compile("[0-9]")


class Pinyin(Enum):
    FULL = auto()  # fanghuoqiang
    UNFINISHED = auto()  # fanghuoq
    INITIALS = auto()  # fhq, or fanghq
    FUZZY = auto()  # fanghuoqian


def of_characters(run: str, words: Sequence[str], counts: NgramCounts) -> Lattice | None:
    """A lattice with alternatives wherever the text is rare on the site and outside common words,
    or None if there is no such place. `words` is the text cut into words."""
    length = min(len(run), 3)
    rare = counts.of(ngrams_of(symbols_of(run), length)) < FAMILIAR
    if not rare.any():
        return None
    suspect = np.convolve(rare, np.ones(length)) > 0
    is_common = counts.of(ngrams_of(symbols_of(run), 2)) >= COMMON
    for start, end in pairwise(accumulate(map(len, words), initial=0)):
        if end - start > 1 and is_common[start : end - 1].all():
            suspect[start:end] = False
    if not suspect.any():
        return None
    return [
        [Step(place + 1, mistaken_for(character) if suspect[place] else as_typed(character))]
        for place, character in enumerate(run)
    ]


def of_pinyin(typed: str, style: Pinyin) -> Lattice:
    """A lattice of pinyin, perhaps among Chinese characters, from `fold_keeping_accents`."""
    lattice: list[list[Step]] = [[] for _ in typed]
    reached = {0}
    for place, steps in enumerate(lattice):
        if place in reached:
            steps += _steps_from(place, typed, style)
            reached.update(step.end for step in steps)
    return lattice if len(typed) in reached else [[]]


def is_pinyin(typed: str) -> bool:
    return bool(of_pinyin(typed, Pinyin.FULL)[0])


def _steps_from(start: int, typed: str, style: Pinyin) -> Iterator[Step]:
    def after(end: int) -> int:
        return len(typed) - len(typed[end:].lstrip(SEPARATORS))

    if _CHINESE.match(typed, start):
        yield Step(after(start + 1), as_typed(typed[start]))
    # Whoever types tones starts with the first syllable, so the 2 of xiaoming2 is not one.
    needs_digit = _DIGIT.search(typed) and not _WRITTEN.search(typed, 0, start)
    for end in range(start + 1, min(start + LONGEST_SYLLABLE, len(typed)) + 1):
        if not _WRITTEN.fullmatch(typed, start, end):
            break
        letters, tones = syllable_of(typed[start:end])
        has_digit = typed[end - 1] in TONE_DIGITS
        if len(tones) > 1 or (needs_digit and not has_digit):
            continue
        initial = style is Pinyin.INITIALS and INITIAL.fullmatch(letters)
        unfinished = style is Pinyin.UNFINISHED and end == len(typed)
        whole = has_digit or not (initial or unfinished)
        if not whole or SYLLABLE.fullmatch(letters):
            spelling = Spelling(letters, tones, whole, fuzzy=style is Pinyin.FUZZY)
            if len((choices := spelled(spelling)).symbols):
                yield Step(after(end), choices, spelling)
