"""Pinyin: how characters are read, and which readings people mix up."""

import re
from collections import defaultdict
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import msgspec

from seospider.core.text import fold_characters
from seospider.index.analysis.words import HAN
from seospider.index.spelling.syllables import Syllable, syllable_of

# The "fuzzy pinyin" that input methods offer: zh/z, ch/c, sh/s, n/l, f/h, and -ng/-n.
_BLURS = ((r"(?<=^[zcs])h", ""), ("^n", "l"), ("^f", "h"), ("ng$", "n"))


def _blurred(syllable: str) -> str:
    for pattern, replacement in _BLURS:
        syllable = re.sub(pattern, replacement, syllable)
    return syllable


def pypinyin_table(name: str) -> bytes:
    """Importing pypinyin would parse all its tables, which takes longer than a whole search."""
    package = find_spec("pypinyin")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("No module named 'pypinyin'", name="pypinyin")
    return Path(package.origin).with_name(f"{name}_dict.json").read_bytes()


class Sounds:
    """The readings of folded characters, so 干 has those of 乾 too. Get it from `sounds`."""

    def __init__(self) -> None:
        listed = msgspec.json.decode(pypinyin_table("pinyin"), type=dict[int, str])
        codes = [code for code in range(ord(HAN[0]), ord(HAN[-1]) + 1) if code in listed]
        self._folds = dict(zip(codes, fold_characters(map(chr, codes)), strict=True))
        self._written: defaultdict[str, list[str]] = defaultdict(list)
        # For each syllable its characters, and whether it is the usual reading of each.
        self._characters: defaultdict[str, dict[str, bool]] = defaultdict(dict)
        self._unfolds: dict[int, int] = {}
        for code, folded in self._folds.items():
            usual, *others = written = listed[code].split(",")
            self._written[folded] += written
            for other in others:
                self._characters[syllable_of(other).letters].setdefault(folded, False)
            self._characters[syllable_of(usual).letters][folded] = True
            if ord(folded) != code and usual not in listed.get(ord(folded), usual).split(","):
                self._unfolds.setdefault(ord(folded), code)
        self.syllables = {syllable: _blurred(syllable) for syllable in self._characters}

    def fold(self, chinese: str) -> str:
        """Quicker than the general `fold` on text with thousands of different characters."""
        return chinese.translate(self._folds)

    def unfold(self, folded: str) -> str:
        """Restore the characters that fold to one of another sound, as in 著名 and 乾隆."""
        return folded.translate(self._unfolds)

    def with_tones(self, character: str) -> list[Syllable]:
        return [*map(syllable_of, self._written.get(character, ()))]

    def readings(self, character: str) -> dict[str, bool]:
        """Each syllable that the character is read as, and whether it is the usual one."""
        return {s: self._characters[s][character] for s, _ in self.with_tones(character)}

    def characters(self, syllable: str) -> dict[str, bool]:
        return self._characters.get(syllable, {})

    def close_to(self, syllable: str) -> list[str]:
        blurred = _blurred(syllable)
        return [s for s, other in self.syllables.items() if other == blurred and s != syllable]


sounds = cache(Sounds)
