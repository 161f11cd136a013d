"""Words: jieba's cut for Chinese, singular forms for English, and the stop list."""

import re
from collections.abc import Callable, Iterable
from functools import cache, cached_property, lru_cache
from importlib.util import find_spec
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple
from warnings import catch_warnings

from seospider.core.errors import InputError
from seospider.core.long_numbers import LONG_NUMBER
from seospider.core.number_labels import LABELS
from seospider.core.text import LETTERS, fingerprint, fold, folding_rules

HAN = "\u4e00-\u9fd5"  # the range that jieba cuts by dictionary
_RUN = re.compile(rf"([{HAN}]+)|([{LETTERS}0-9]{{1,64}}(?:\+\+|#)?)")
# What a reader takes for one word or number: C++, cet4, 3.14 and 35,412.
NUMBER = r"[0-9]{1,3}(?:,[0-9]{3}){1,9}(?![0-9])|[0-9]{1,64}(?:\.[0-9]{1,64})*"
_PIECE = re.compile(
    rf"([{HAN}]+)|(?:{NUMBER})(?![{LETTERS}0-9])|[{LETTERS}0-9]{{1,64}}(?:\+\+|#)?|[^\W_]"
)
_CHINESE_WORD = re.compile(f"[{HAN}]{{2,}}")
ACRONYMS = frozenset({"it", "who"})  # stop words that are names when they are in capitals
_IN_CAPITALS = re.compile("(?<![A-Za-z])(?:IT|WHO|ＩＴ|ＷＨＯ)(?![A-Za-z])")
# Singular and plural lose their endings together, so caches meets cache and boxes meets box.
_PLURAL_RULES = (
    (re.compile(r"(?<=..)ies?$"), "y"),
    (re.compile(r"(?<=.[sxz]|[cs]h)es?$"), ""),
    (re.compile(r"(?<=..[^su])(?<!new)s$"), ""),
)


class UserWord(NamedTuple):
    word: str
    frequency: int | None = None  # without one, just enough for it to be cut whole


_Cutter = Callable[[str, bool], list[str]]  # of a run of Chinese, and whether to guess at new words
_library = "rjieba"


def use_library(name: object) -> None:
    """Follow the SEGMENTER setting. It holds for the whole process, since the two cut alike."""
    global _library
    if name not in ("rjieba", "jieba"):
        raise InputError(f'SEGMENTER must be "rjieba" or "jieba", not {name!r}.')
    _library = str(name)


def _load(library: str, user_words: tuple[UserWord, ...]) -> _Cutter:
    """Importing either library loads a dictionary, which most commands never need."""
    if library == "jieba":
        return _load_jieba(user_words)
    import rjieba  # jieba in Rust. It differs on ASCII, so it is given only runs of Chinese.

    tokenizer = rjieba.Jieba() if user_words else rjieba
    for word, frequency in user_words:
        tokenizer.add_word(word, frequency, None)
    cut: _Cutter = tokenizer.cut
    # To jieba, a frequency of 0 also forbids guessing the word.
    if banned := {word for word, frequency in user_words if frequency == 0}:
        return lambda run, guess: [p for w in cut(run, guess) for p in (w if w in banned else [w])]
    return cut


def _load_jieba(user_words: tuple[UserWord, ...]) -> _Cutter:
    with catch_warnings(action="ignore"):  # about pkg_resources
        import jieba

    tokenizer = jieba.Tokenizer()
    # Left to itself, it would load a cache from /tmp, where any user can put one.
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    for word, frequency in user_words:
        replaced = tokenizer.FREQ.get(word, 0)
        tokenizer.add_word(word, frequency)
        tokenizer.total -= replaced  # which jieba would go on counting, and rjieba does not
    return lambda run, guess: tokenizer.lcut(run, HMM=guess)


class Segmenter:
    """jieba's dictionary with the user's words added. Get one from `segmenter_for`."""

    def __init__(self, user_words: tuple[UserWord, ...]) -> None:
        self.user_words = user_words
        self._loaded: dict[str, _Cutter] = {}  # by library

    @cached_property
    def edition(self) -> int:
        """A fingerprint of how it cuts. Words cut earlier are reused only if it matches."""
        return fingerprint(str(analysis_fingerprint()), repr(self.user_words))

    def _cutter(self) -> _Cutter:
        if _library not in self._loaded:
            self._loaded[_library] = _load(_library, self.user_words)
        return self._loaded[_library]

    def cut(self, folded: str) -> list[str]:
        """The words of folded text, in order, without its punctuation."""
        cut_chinese = self._cutter()
        words: list[str] = []
        for chinese, other in _RUN.findall(folded):
            if chinese:
                words += cut_chinese(chinese, True)
            else:
                words.append(stem(other))
        return words

    def spans(self, folded: str) -> tuple[tuple[int, int], ...]:
        """Where the words stand that a reader sees. Unlike `cut`, it keeps a number whole."""
        spans: list[tuple[int, int]] = []
        for piece in _PIECE.finditer(folded):
            words = self.cut(piece[1]) if piece[1] else [piece[0]]
            spans += pairwise(accumulate(map(len, words), initial=piece.start()))
        return tuple(spans)

    def knows(self, text: str) -> bool:
        """Whether it is one Chinese word of the dictionary, of two characters or more."""
        return bool(_CHINESE_WORD.fullmatch(text)) and len(self.dictionary_words(text)) == 1

    def dictionary_words(self, chinese: str) -> list[str]:
        """A cut that makes up no words: what the dictionary lacks is left as single characters."""
        return self._cutter()(chinese, False)


segmenter_for = lru_cache(maxsize=2)(Segmenter)
STANDARD = Segmenter(())
cut = STANDARD.cut


@cache
def stop_words() -> frozenset[str]:
    listed = Path(__file__).with_name("stopwords.txt").read_text("utf-8").split()
    return frozenset(listed)


@cache
def analysis_fingerprint() -> int:
    """A fingerprint of the data and the libraries that decide which terms a text has.

    A query finds a page only if both were analysed alike, so the index is rebuilt when this
    changes. The same versions give the same number on any machine.
    """
    plurals = [f"{ending.pattern} {replacement}" for ending, replacement in _PLURAL_RULES]
    labels = (LONG_NUMBER.pattern, LABELS.read_text("utf-8"))  # of the numbers that are sealed
    patterns = (_RUN.pattern, _IN_CAPITALS.pattern, *plurals, *labels)
    return fingerprint(*folding_rules(), *patterns, *sorted(stop_words()), *_rjieba_release())


def _rjieba_release() -> list[str]:
    """rjieba's version, which also fixes its dictionary. It is read from the name of the installed
    distribution, because importing rjieba or `importlib.metadata` would slow every start."""
    spec = find_spec("rjieba")
    assert spec and spec.origin
    return sorted(path.name for path in Path(spec.origin).parents[1].glob("rjieba-*-info"))


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """The form that an English word shares with its plural."""
    if word in stop_words() or not word.endswith(("e", "s")):
        return word
    for ending, replacement in _PLURAL_RULES:
        stemmed, changed = ending.subn(replacement, word)
        if changed:
            return stemmed
    return word


def without_stop_words(words: Iterable[str]) -> list[str]:
    stop = stop_words()
    return [word for word in words if word not in stop]


def acronyms_in(text: str) -> list[str]:
    """Each IT, folded, of text that is not."""
    return [fold(found) for found in _IN_CAPITALS.findall(text)]
