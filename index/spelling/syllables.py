"""Pinyin as it is written: lǜ, lv4 and LÜ are one syllable. Nothing here needs a table loaded."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from seospider.core.text import fold

SEPARATORS = " '-"  # each ends a syllable, so xi'an is not xian
TONE_DIGITS = "012345"  # 0 and 5 are both the neutral tone
LONGEST_SYLLABLE = len("zhuang4")
INITIAL = re.compile("[zcs]h|[a-z]")
# Every syllable has this shape, and few English words do.
SYLLABLE = re.compile(
    "(?:[zcs]h|[bpmfdtnlgkhjqxrzcsyw])?"
    "(?:[iuv]?(?:a(?:[io]|ng?)?|e(?:i|ng?)?|o(?:u|ng)?)|[iuv](?:ng?)?|ui|iu|er)"
)

_ACCENTED = frozenset("āáǎàēéěèīíǐìōóǒòūúǔùüǖǘǚǜ")
_TONE_MARKS = str.maketrans("\u0304\u0301\u030c\u0300", "1234")
# v stands for ü, but only lü and nü have a rival with a plain u.
_RESPELLINGS = ((re.compile("(?<=[jqxy])v"), "u"), (re.compile("(?<=[ln])ue"), "ve"))


class Syllable(NamedTuple):
    letters: str  # with v for ü
    tones: str  # the digit of each that is marked, so none for the neutral tone


@lru_cache(maxsize=8_192)
def syllable_of(written: str) -> Syllable:
    plain = unicodedata.normalize("NFD", written).replace("u\u0308", "v").translate(_TONE_MARKS)
    letters = re.sub("[^a-z]", "", plain)
    for pattern, replacement in _RESPELLINGS:
        letters = pattern.sub(replacement, letters)
    return Syllable(letters, re.sub("[^1-4]", "", plain))


def fold_keeping_accents(text: str) -> str:
    """Like `fold`, with the same offsets, but keeps ü and tone marks."""
    return "".join(c.lower() if c.lower() in _ACCENTED else fold(c) for c in text)
