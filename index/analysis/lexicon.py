"""The word lists that a query is read with: the index's dictionary, stop words and synonyms."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import accumulate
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
        """What stays the same however it is spaced, punctuated or cut."""
        folded = fold(phrase)
        return "".join(self._key(folded[slice(*span)]) for span in self.segmenter.spans(folded))

    def _key(self, word: str) -> str:
        return "".join(self.segmenter.cut(word)) if word.isascii() else stem(word)

    def keywords(self, text: str) -> list[Keyword]:
        """Stop words are among them. Only whole words have synonyms: 北大 is not in 东北大学."""
        folded = fold(text)
        spans = self.segmenter.spans(folded)
        keys = [self._key(folded[start:end]) for start, end in spans]
        keywords, first = [], 0
        while first < len(spans):
            runs = list(accumulate(keys[first : first + LONGEST_SYNONYM]))
            length = max((n for n, run in enumerate(runs, 1) if run in self.synonyms), default=1)
            start, end = spans[first][0], spans[first + length - 1][1]
            synonyms = self.synonyms.get(runs[length - 1], ())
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
