"""Completion as you type, from the index's words and titles."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

from seospider.core.text import fold, tokens
from seospider.index.analysis.words import HAN
from seospider.index.backend import IndexReader, Order
from seospider.index.document import TermField, Zone
from seospider.index.query.conditions import WAS_READ, Not, Phrase, all_of, any_of
from seospider.index.query.syntax import loose_spans
from seospider.index.spelling import lattices
from seospider.index.spelling.decoding import WIDE_BEAM, Decoder
from seospider.index.spelling.evidence import Evidence
from seospider.index.spelling.lattices import Pinyin

# These bound the time of a keystroke.
LONGEST_PREFIX = 32  # characters
MOST_READINGS = 4  # of one prefix in pinyin
TERMS_SCANNED = 400  # of those that start with the prefix
TRIES = 4  # for each completion asked for
LONGEST_TITLE = 40  # characters; a longer one is no use as a query

_PINYIN = re.compile(f"[{HAN}]*[a-z][a-z']*")
_LAST_WORD = re.compile(f"[{HAN}]+$|[^\\W\\d_{HAN}]+$")
_SYNTAX = re.compile(r"""["＂“”|｜]|(?<!\S)[-－]""")


class Completer:
    def __init__(self, reader: IndexReader, decoder: Decoder) -> None:
        self._reader, self._decoder, self._segmenter = reader, decoder, reader.checkpoint.segmenter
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
        """The Chinese that a prefix in pinyin may stand for."""
        if not _PINYIN.fullmatch(prefix):
            return []
        for style in (Pinyin.UNFINISHED, Pinyin.INITIALS):
            texts = self._decoder.decode(lattices.of_pinyin(prefix, style), WIDE_BEAM)
            if found := [*islice(filter(self._evidence.count, texts), MOST_READINGS)]:
                return found
        return []

    def _words(self, readings: list[str], tries: int) -> Iterator[str]:
        """The readings with their last word finished, the commonest first."""
        pages: Counter[str] = Counter()
        for reading in readings:
            if last := _LAST_WORD.search(reading):
                pages |= self._endings(reading, last)
        # Those counts are for the last word alone and include deleted pages, so count again.
        shortlist = [text for text, _ in pages.most_common(tries) if len(text) > 1]
        shortlist.sort(key=lambda text: -self._evidence.count(text))
        # Pinyin is worth converting even where there is nothing to add to it.
        return filter(None, map(self._evidence.as_written, shortlist or readings[1:2]))

    def _endings(self, reading: str, last: re.Match[str]) -> Counter[str]:
        if re.match(f"[{HAN}]", last[0]):
            field, starts = (
                TermField.WORDS,
                {last[0], self._segmenter.dictionary_words(last[0])[-1]},
            )
        else:  # the words field has only the stems of these
            field, starts = TermField.CHARS, {last[0]}
        endings: Counter[str] = Counter()
        for start in sorted(starts, key=len):
            for term, count in self._reader.terms_starting(field, start, TERMS_SCANNED).items():
                endings[reading.removesuffix(start) + term] = count
        return endings

    def _titles(self, readings: list[str], words: list[str], tries: int) -> Iterator[str]:
        """Titles that start with the text, then those that hold it, each by their pages' priors."""
        texts = {*readings, *map(fold, words[:1])}
        starting, holding = (
            any_of(*(Phrase.of(text, Zone.TITLE, at_start=at_start) for text in texts))
            for at_start in (True, False)
        )
        for titled in (starting, all_of(holding, Not(starting))):
            keys = self._reader.select(all_of(titled, WAS_READ), Order.PRIOR, tries)
            for document in self._reader.documents(keys):
                # A quote or a minus in a title would be read as an operator.
                title = " ".join(_SYNTAX.sub(" ", document.title).split())
                if len(title) <= LONGEST_TITLE:
                    yield title
            if (tries := tries - len(keys)) == 0:
                return


def _distinct(texts: Iterator[str], limit: int) -> list[str]:
    found: dict[str, str] = {}
    while len(found) < limit and (text := next(texts, None)) is not None:
        found.setdefault(fold(text), text)
    return [*found.values()]
