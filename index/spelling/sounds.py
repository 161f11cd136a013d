"""Pinyin: how characters are read, and which readings people mix up."""

import re
import unicodedata
from collections import defaultdict
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import msgspec

from seospider.core.text import fold_characters
from seospider.index.analysis.words import HAN

LONGEST_SYLLABLE = len("zhuang")
# The "fuzzy pinyin" that input methods offer: zh/z, ch/c, sh/s, n/l, f/h, and -ng/-n.
_BLURS = ((r"(?<=^[zcs])h", ""), ("^n", "l"), ("^f", "h"), ("ng$", "n"))


def _blurred(syllable: str) -> str:
    for pattern, replacement in _BLURS:
        syllable = re.sub(pattern, replacement, syllable)
    return syllable


def _listed_readings() -> dict[str, list[str]]:
    """Toneless readings, the usual one first, with ü as it is typed."""
    # Importing pypinyin would load its phrase tables too, which takes longer than a whole search.
    package = find_spec("pypinyin")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("No module named 'pypinyin'", name="pypinyin")
    source = Path(package.origin).with_name("pinyin_dict.json").read_bytes()
    listed = msgspec.json.decode(source, type=dict[int, str])
    codes = [code for code in range(ord(HAN[0]), ord(HAN[-1]) + 1) if code in listed]
    marked = unicodedata.normalize("NFD", " ".join(listed[code] for code in codes))
    plain = marked.replace("u\u0308", "v").encode("ascii", "ignore").decode()
    return {chr(code): text.split(",") for code, text in zip(codes, plain.split(" "), strict=True)}


class Sounds:
    """Characters are folded ones, so 干 has the readings of 乾 too. Get it from `sounds`."""

    def __init__(self) -> None:
        listed = _listed_readings()
        self._readings: defaultdict[str, list[str]] = defaultdict(list)
        # For each syllable its characters, and whether it is the usual reading of each.
        self._characters: defaultdict[str, dict[str, bool]] = defaultdict(dict)
        for folded, readings in zip(fold_characters(listed), listed.values(), strict=True):
            self._readings[folded] += readings
            for reading in readings[1:]:
                self._characters[reading].setdefault(folded, False)
            self._characters[readings[0]][folded] = True
        self.syllables = {syllable: _blurred(syllable) for syllable in self._characters}

    def readings(self, character: str) -> dict[str, bool]:
        """Each syllable, and whether it is the usual one."""
        return {s: self._characters[s][character] for s in self._readings.get(character, ())}

    def characters(self, syllable: str) -> dict[str, bool]:
        return self._characters.get(syllable, {})

    def close_to(self, syllable: str) -> list[str]:
        blurred = self.syllables[syllable]
        return [s for s, other in self.syllables.items() if other == blurred and s != syllable]


sounds = cache(Sounds)
