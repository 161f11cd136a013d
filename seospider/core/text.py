"""Text folding and tokens. Pages and queries are both put in this form before they are compared.

Folding works one character at a time. A context-aware conversion would fold 乾 one way in a
page and another way in a query cut from that page, and the query would miss.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import cache
from hashlib import blake2b
from pathlib import Path

import numpy as np
import opencc
from numpy.typing import NDArray

LETTERS = "a-z\u00df-\u00f6\u00f8-\u02af\u0370-\u052f"  # Latin, Greek and Cyrillic
# A token is a word of an alphabet, a number, or any other single character, punctuation too.
TOKEN = re.compile(rf"[{LETTERS}]{{1,64}}|[0-9]{{1,64}}|\S")

# Radicals, which PDFs give for the characters that they look like, and forms that OpenCC keeps,
# as it does 著 because 著作 has it in simplified text too. Each is followed by what it folds to.
_VARIANTS = """
    ⺁厂 ⺇几 ⺎兀 ⺒巳 ⺓幺 ⺜日 ⺝月 ⺠民 ⺩王 ⺮竹 ⺶羊 ⺼月 ⺽臼 ⻁虎 ⻃西 ⻄西 ⻅见
    ⻆角 ⻉贝 ⻊足 ⻋车 ⻑长 ⻓长 ⻔门 ⻗雨 ⻘青 ⻙韦 ⻚页 ⻛风 ⻜飞 ⻝食 ⻡首 ⻢马 ⻣骨
    ⻤鬼 ⻥鱼 ⻦鸟 ⻧卤 ⻨麦 ⻩黄 ⻪黾 ⻫齐 ⻬齐 ⻭齿 ⻮齿 ⻯龙 ⻰龙 ⻱龟 ⻲龟
    著着 帐账 週周 瞭了 衞卫 靑青 淸清 硏研 戸户 値值 黒黑 徳德 歳岁 毎每 晩晚 渉涉 恵惠
    呉吴 痺痹 粧妆 邨村 衹只 妳你 牠它 ○〇 ◯〇
"""
_ALIKE = {
    **dict.fromkeys("[{<〔【〖〘〈《「『", "("),
    **dict.fromkeys("]}>〕】〗〙〉》」』", ")"),
    **dict.fromkeys("“”„〝〞", '"'),
    **dict.fromkeys("‘’", "'"),
    **dict.fromkeys("‐‒–—―−", "-"),
    **dict.fromkeys("•・‧∙⋅", "·"),
    **dict.fromkeys("〜∼", "~"),
    **{pair[0]: pair[1] for pair in _VARIANTS.split()},
}
# Windows reads the last row of GBK as private characters, which have since been given codes.
_GBK_CODES = (bytes([0xFE, low]) for low in range(0x50, 0xA1) if low != 0x7F)
_PRIVATE = {0xE815 + n: code.decode("gb18030") for n, code in enumerate(_GBK_CODES)}
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e"
    "\u2060-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)
_IGNORED = re.compile(
    f"{_INVISIBLE.pattern}|[\u0300-\u036f\u200c\u200d\ufe00-\ufe0f\U000e0100-\U000e01ef]"
)


@cache
def _converter() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")


def _simplify(text: str) -> str:
    simplified: str = _converter().convert(_converter().convert(text))  # 薴 needs two steps
    return simplified


def folding_rules() -> list[str]:
    """All the data that folding and tokens depend on, with OpenCC's tables as digests."""
    rules = [
        TOKEN.pattern,
        _IGNORED.pattern,
        str(_ALIKE),
        str(_PRIVATE),
        unicodedata.unidata_version,
    ]
    config = Path(_converter().config)
    if config.is_file():  # an OpenCC that belongs to the system does not say where its files are
        names = re.findall(r'"file"\s*:\s*"(.+?)"', config.read_text("utf-8"))
        tables = filter(Path.is_file, (config.parent / name for name in names))
        rules += [blake2b(table.read_bytes()).hexdigest() for table in tables]
    return [*rules, opencc.__version__]


class _Folds(dict[int, str]):
    """A table for `str.translate` that works out each character the first time it is seen."""

    def __missing__(self, code: int) -> str:
        plain = _IGNORED.sub(
            "", unicodedata.normalize("NFKD", _PRIVATE.get(code, chr(code))).casefold()
        )
        plain = unicodedata.normalize("NFKC", plain).lower()
        if (
            plain[:1].isalnum()
            and plain.isascii()
            and not (chr(code).isalpha() or chr(code).isdecimal())
        ):
            plain = f" {plain} "  # ™ and ² are no part of the word or the number beside them
        if not plain.isascii():
            plain = _simplify(plain)
        folded = "".join(_ALIKE.get(char, char) for char in plain)
        if len(folded) != 1:
            _UNEVEN_CHARACTERS.add(chr(code))
        self[code] = folded
        return folded


_FOLDS = _Folds()
_UNEVEN_CHARACTERS: set[str] = set()  # those in `_FOLDS` that do not fold to one character
_UNSEEN, _UNEVEN = 0, 1  # in `_CODES`; nothing folds to these two control characters
_CODES = np.zeros(0x110000, np.uint32)  # the same table for numpy, which is quicker on long text
_LONG = 100  # characters


def fold(text: str) -> str:
    """Remove differences of width, case, accent, bracket and script."""
    return text.translate(_FOLDS) if len(text) < _LONG else Folded(text).text


def fold_each(lines: Sequence[str]) -> list[str]:
    """Fold many lines at once, which is several times quicker. Line breaks become spaces."""
    joined = "\n".join([line.replace("\n", " ") for line in lines])
    return fold(joined).split("\n") if lines else []


def fold_characters(chinese: Iterable[str]) -> list[str]:
    """`fold` for each of thousands of unified ideographs, in a fraction of the time."""
    lines = _simplify("\n".join(chinese)).split("\n")
    return [_ALIKE.get(character, character) for character in lines]


def tokens(folded: str) -> list[str]:
    return TOKEN.findall(folded)


def tidy(text: str) -> str:
    """One line of text, free of control characters and runs of white space."""
    line = " ".join(text.split())
    return line if line.isprintable() else " ".join(_INVISIBLE.sub("", line).split())


def fingerprint(*texts: str) -> int:
    """64 bits that stand for the texts, and fit a SQLite integer."""
    digest = blake2b("\0".join(texts).encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def unfolded(folded: str, start: int, places: Iterable[int], originals: str) -> tuple[str, bool]:
    """The original of part of a folded text, given where that starts and its `Folded.changes`, and
    whether every character is in the same place in both."""
    pieces, done = list[str](), 0
    for place, original in zip(places, originals, strict=True):
        pieces += folded[done : place - start] if place > start else "", original
        done = place - start + len(_FOLDS[ord(original)])
    return "".join(pieces) + folded[done:], _UNEVEN_CHARACTERS.isdisjoint(originals)


def _codes_of(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


class Folded:
    """Folded text that can point back into the original, although `…` folds to `...`."""

    def __init__(self, original: str) -> None:
        self._original = original
        # For each character that changes length: its own place, and its folded start and end.
        self._places: list[int] = []
        self._starts: list[int] = []
        self._ends: list[int] = []
        if len(original) < _LONG:
            self.text = original.translate(_FOLDS)
            if _UNEVEN_CHARACTERS.isdisjoint(original):
                return
        codes = _codes_of(original)
        folded = _CODES.take(codes)
        if not folded.all():
            for code in set(codes[folded == _UNSEEN].tolist()):
                _CODES[code] = ord(_FOLDS[code]) if len(_FOLDS[code]) == 1 else _UNEVEN
            folded = _CODES.take(codes)
        self.text = folded.tobytes().decode("utf-32-le")
        if chr(_UNEVEN) in self.text:
            self._places = np.flatnonzero(folded == _UNEVEN).tolist()
            pieces = [_FOLDS[ord(original[place])] for place in self._places]
            first, *rest = self.text.split(chr(_UNEVEN))
            self.text = first + "".join(map(str.__add__, pieces, rest))
            drift = 0
            for place, piece in zip(self._places, pieces, strict=True):
                self._starts.append(place + drift)
                self._ends.append(place + drift + len(piece))
                drift += len(piece) - 1

    @property
    def is_even(self) -> bool:
        """Whether every character is where it was in the original."""
        return not self._places

    def changes(self, text: str) -> tuple[NDArray[np.int64], str]:
        """Where `text`, which is as long as the folded text, has something in place of a character
        of the original, and those characters."""
        codes = _codes_of(self._original)
        widths = np.ones(len(codes), np.int64)
        widths[self._places] = np.subtract(self._ends, self._starts)
        places = widths.cumsum() - widths
        changed = (widths != 1) | (_codes_of(f"{text} ").take(places) != codes)
        return places[changed], codes[changed].tobytes().decode("utf-32-le", "replace")

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        """The span of the original that folds to `text[start:end]`."""
        if not self._places:
            return start, end
        first = bisect_right(self._starts, start) - 1
        if first >= 0:
            start = self._places[first] + max(start - self._ends[first] + 1, 0)
        last = bisect_left(self._starts, end) - 1
        if last >= 0:
            end = self._places[last] + 1 + max(end - self._ends[last], 0)
        return start, end
