"""Where a query has letters, and the Chinese beside them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from seospider.core.text import LETTERS, fold
from seospider.index.analysis.words import HAN
from seospider.index.spelling.syllables import SEPARATORS, SYLLABLE, TONE_DIGITS

_WORD = re.compile(rf"(?<![{LETTERS}])[a-z]++(?![{LETTERS}+#])")
_TONE = f"(?:[{TONE_DIGITS}](?![0-9.]))?"
_WORDS = re.compile(rf"{_WORD.pattern}{_TONE}(?:[{SEPARATORS}]*{_WORD.pattern}{_TONE})*")
_BEFORE, _AFTER = re.compile(f"(?:[{HAN}]{{1,3}} ?)?$"), re.compile(f"(?: ?[{HAN}]{{1,3}})?")


class Span(NamedTuple):
    """Some letters of a query that is folded, but for the accents of pinyin."""

    query: str
    start: int
    end: int

    @property
    def typed(self) -> str:
        return self.query[self.start : self.end]

    @property
    def folded(self) -> str:
        return fold(self.typed)

    @property
    def is_syllable(self) -> bool:
        return bool(SYLLABLE.fullmatch(self.folded.rstrip(TONE_DIGITS)))

    @property
    def before(self) -> str:
        """The Chinese just before the span. Only for a lone syllable may a space intervene."""
        return self._beside(_BEFORE.findall(self.query[: self.start])[0])

    @property
    def after(self) -> str:
        return self._beside(_AFTER.findall(self.query[self.end :])[0])

    def _beside(self, chinese: str) -> str:
        return chinese if self.is_syllable or " " not in chinese else ""

    def words(self) -> list["Span"]:
        found = _WORD.finditer(fold(self.query), self.start, self.end)
        return [Span(self.query, *word.span()) for word in found]


def runs_of(query: str) -> Iterator[Span]:
    """Each run of words that are separated only by pinyin's tone digits and separators."""
    return (Span(query, *found.span()) for found in _WORDS.finditer(fold(query)))
