"""The word lists that a query is read with: the index's dictionary, stop words and synonyms."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from seospider.core.text import fold
from seospider.index.analysis.words import STANDARD, Segmenter, stem, stop_words

MOST_PARAPHRASES = 6
LONGEST_SYNONYM = 8  # words


class Keyword(NamedTuple):
    """A word of a query, or a run of words that has synonyms."""

    text: str  # folded
    start: int  # in the folded query
    synonyms: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Lexicon:
    segmenter: Segmenter = STANDARD
    stop_words: frozenset[str] = field(default_factory=stop_words)
    synonyms: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by `key_of`

    def key_of(self, phrase: str) -> str:
        """A key for the phrase that is the same however it is spaced, punctuated or cut."""
        return "".join([key for _, _, key in _words_of(fold(phrase), self.segmenter)])

    def keywords(self, text: str) -> list[Keyword]:
        """Stop words are included. Only whole words have synonyms: 北大 is not in 东北大学."""
        words = _words_of(folded := fold(text), self.segmenter)
        keywords, first = [], 0
        while first < len(words):
            (start, end, _), length, run, synonyms = words[first], 1, "", tuple[str, ...]()
            for count, (_, last, key) in enumerate(words[first : first + LONGEST_SYNONYM], 1):
                if (listed := self.synonyms.get(run := run + key)) is not None:
                    end, length, synonyms = last, count, listed
            keywords.append(Keyword(folded[start:end], start, synonyms))
            first += length
        return keywords

    def paraphrases(self, text: str) -> list[str]:
        """The text with synonyms put in."""
        readings = [""]
        for keyword in self.keywords(text) if self.synonyms else ():
            choices = (keyword.text, *keyword.synonyms)
            readings = [f"{before} {choice}" for choice in choices for before in readings]
            del readings[MOST_PARAPHRASES + 1 :]
        return readings[1:]


@lru_cache(maxsize=256)  # the steps of one search repeat the same call
def _words_of(folded: str, segmenter: Segmenter) -> list[tuple[int, int, str]]:
    """The start, the end and the key of each word."""
    words = ((start, end, folded[start:end]) for start, end in segmenter.spans(folded))
    return [
        (start, end, "".join(segmenter.cut(word)) if word.isascii() else stem(word))
        for start, end, word in words
    ]
