"""Completion as you type, from the index's words and titles."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from seospider.core.text import fold, tokens
from seospider.index.analysis.words import HAN, Segmenter
from seospider.index.document import ZONE_SHIFT, Field, Zone
from seospider.index.query.syntax import loose_spans
from seospider.index.spelling import lattices
from seospider.index.spelling.decoding import WIDE_BEAM, decoder_of
from seospider.index.spelling.evidence import Evidence
from seospider.index.spelling.lattices import Pinyin
from seospider.index.whoosh.multireader import MultiReader
from seospider.index.whoosh.scoring import Floats, zones_of

# These bound the time of a keystroke.
LONGEST_PREFIX = 32  # characters
MOST_READINGS = 4  # of one prefix in pinyin
TERMS_SCANNED = 400  # in each segment
TRIES = 4  # for each completion asked for
LONGEST_TITLE = 40  # characters; a longer one is no use as a query

_PINYIN = re.compile(f"[{HAN}]*[a-z][a-z']*")
_LAST_WORD = re.compile(f"[{HAN}]+$|[^\\W\\d_{HAN}]+$")
_SYNTAX = re.compile(r"""["＂“”|｜]|(?<!\S)[-－]""")


class Completer:
    def __init__(self, reader: MultiReader, segmenter: Segmenter, boosts: Floats) -> None:
        self._reader, self._segmenter, self._boosts = reader, segmenter, boosts
        self._evidence = Evidence(reader)

    def complete(self, typed: str, limit: int) -> list[str]:
        """Ways to finish the last piece of loose text. What stands before it is kept."""
        start, end = (loose_spans(typed) or [(0, 0)])[-1]
        prefix = fold(typed[start:end])
        if end < len(typed.rstrip()) or not tokens(prefix) or len(prefix) > LONGEST_PREFIX:
            return []
        readings = [prefix, *self._readings(prefix)]
        words = _distinct(self._words(readings, limit * TRIES), limit)
        titles = _distinct(self._titles(readings, words, limit * TRIES), limit)
        # Words lead, and leave up to half of the places to titles.
        leading = max(limit - len(titles), (limit + 1) // 2)
        chosen = _distinct(chain(words[:leading], titles, words[leading:]), limit)
        return [typed[:start] + text for text in chosen]

    def _readings(self, prefix: str) -> list[str]:
        if not _PINYIN.fullmatch(prefix):
            return []
        for style in (Pinyin.UNFINISHED, Pinyin.INITIALS):
            texts = decoder_of(self._reader).decode(lattices.of_pinyin(prefix, style), WIDE_BEAM)
            if found := [*islice(filter(self._evidence.has, texts), MOST_READINGS)]:
                return found
        return []

    def _words(self, readings: list[str], tries: int) -> Iterator[str]:
        """The readings with their last word finished, the commonest first."""
        pages: Counter[str] = Counter()
        for reading in readings:
            if last := _LAST_WORD.search(reading):
                pages |= self._endings(reading, last)
        # The dictionary counts the last word alone, and deleted pages too.
        shortlist = [text for text, _ in pages.most_common(tries) if len(text) > 1]
        shortlist.sort(key=lambda text: -len(self._evidence.pages(text)))
        # Pinyin is worth converting even where there is nothing to add to it.
        return filter(None, map(self._evidence.as_written, shortlist or readings[1:2]))

    def _endings(self, reading: str, last: re.Match[str]) -> Counter[str]:
        if re.match(f"[{HAN}]", last[0]):
            field, starts = Field.WORDS, {last[0], self._segmenter.dictionary_words(last[0])[-1]}
        else:  # the words field has only the stems of these
            field, starts = Field.CHARS, {last[0]}
        return Counter(
            {
                reading.removesuffix(start) + term: count
                for start in sorted(starts, key=len)
                for term, count in self._reader.starting(field, start, TERMS_SCANNED).items()
            }
        )

    def _titles(self, readings: list[str], words: list[str], tries: int) -> Iterator[str]:
        """Titles that have the text: those that start with it first, then the weightiest."""
        texts = {*readings, *map(fold, words[:1])}
        found = np.concatenate([self._evidence.occurrences(text) for text in sorted(texts)])
        found = found[zones_of(found) == Zone.TITLE]
        pages, inside = found >> 32, found % (1 << ZONE_SHIFT) > 0
        order = np.lexsort((self._reader.doc_values["url"][pages], -self._boosts[pages], inside))
        for page in pages[order[:tries]].tolist():
            # A quote or a minus in a title would be read as an operator.
            title = " ".join(_SYNTAX.sub(" ", self._reader.document(page).title).split())
            if len(title) <= LONGEST_TITLE:
                yield title


def _distinct(texts: Iterator[str], limit: int) -> list[str]:
    found: dict[str, str] = {}
    while len(found) < limit and (text := next(texts, None)) is not None:
        found.setdefault(fold(text), text)
    return [*found.values()]
