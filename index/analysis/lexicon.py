"""The word lists that a query is read with: the index's dictionary, stop words and synonyms."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import accumulate

from seospider.core.text import fold
from seospider.index.analysis.words import STANDARD, Segmenter, stop_words

MOST_PARAPHRASES = 6
LONGEST_SYNONYM = 8  # words


@dataclass(frozen=True, slots=True)
class Lexicon:
    segmenter: Segmenter = STANDARD
    stop_words: frozenset[str] = field(default_factory=stop_words)
    synonyms: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by `key_of`

    def key_of(self, phrase: str) -> str:
        return "".join(self.segmenter.cut(fold(phrase)))

    def paraphrases(self, text: str) -> list[str]:
        """The text with synonyms put in. Only whole words count: 北大 is not in 东北大学."""
        if not self.synonyms:
            return []
        words = self.segmenter.cut(fold(text))
        readings, start = [""], 0
        while start < len(words):
            runs = list(accumulate(words[start : start + LONGEST_SYNONYM]))
            length = max((n for n, run in enumerate(runs, 1) if run in self.synonyms), default=1)
            choices = (
                " ".join(words[start : start + length]),
                *self.synonyms.get(runs[length - 1], ()),
            )
            readings = [f"{before} {choice}" for choice in choices for before in readings]
            readings, start = readings[: MOST_PARAPHRASES + 1], start + length
        return readings[1:]
