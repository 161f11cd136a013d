"""Completion as you type, from the index's words and titles."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from heapq import nlargest
from itertools import chain, islice, pairwise

from seospider.core.text import Folded, fold, tokens
from seospider.index.analysis.words import HAN
from seospider.index.backend import IndexReader, Order
from seospider.index.document import TermField, Zone
from seospider.index.query.conditions import WAS_READ, Not, Phrase, all_of, any_of
from seospider.index.query.syntax import loose_spans
from seospider.index.spelling.conversion import WORD_COST, Conversion, Converter
from seospider.index.spelling.decoding import Decoder
from seospider.index.spelling.error_model import Spelling
from seospider.index.spelling.evidence import Evidence
from seospider.index.spelling.lattices import Pinyin
from seospider.index.spelling.syllables import (
    INITIAL,
    SEPARATORS,
    SYLLABLE,
    TONE_DIGITS,
    fold_keeping_accents,
)

# These bound the time of a keystroke.
LONGEST_PREFIX = 72  # characters
MOST_PIECES = 16  # that are read as one, with spaces between them
MOST_INITIALS = 6  # pieces; each initial leaves hundreds of characters open
MOST_CONVERSIONS = 4  # of one prefix in pinyin
TERMS_SCANNED = 400  # of those that start with the prefix
TRIES = 4  # for each completion asked for
LONGEST_TITLE = 40  # characters; a longer one is no use as a query

_PINYIN = re.compile(f"[{HAN} ]*[a-z][a-z{HAN}{TONE_DIGITS}{SEPARATORS}]*")
_CHINESE = re.compile(f"[{HAN}]+")
_LAST_WORD = re.compile(f"[{HAN}]+$|[^\\W\\d_{HAN}]+$")
_SYNTAX = re.compile(r"""["＂“”|｜]|(?<!\S)[-－]""")


class Completer:
    def __init__(self, reader: IndexReader, decoder: Decoder, tries: int = TRIES) -> None:
        self._reader, self._segmenter, self._tries = reader, reader.checkpoint.segmenter, tries
        self._evidence, self._converter = Evidence(reader), Converter(reader, decoder)

    def complete(self, typed: str, limit: int) -> list[str]:
        """Ways to finish the last piece of loose text, or the last few if they are one in pinyin.

        What stands before that is kept.
        """
        typed = unicodedata.normalize("NFC", typed).rstrip()
        starts = _last_pieces(typed)
        if not starts or not tokens(fold(typed[starts[-1] :])):
            return []
        last = starts[-1]
        for start, end in pairwise(starts):
            if found := self._across_spaces(typed[start:end], typed[end:], limit):
                joined = [typed[:start] + text for text in found]
                apart = self._apart(fold(typed[start:last]).strip(), typed[last:], limit)
                return _shared(joined, [typed[:last] + text for text in apart], limit)
        return [typed[:last] + text for text in self._finish_piece(typed[last:], limit)]

    def _apart(self, earlier: str, piece: str, limit: int) -> list[str]:
        """Complete the last piece alone, if `earlier` may be Chinese or English in itself."""
        if _CHINESE.fullmatch(earlier):
            return self._finish_piece(piece, limit)
        if len(earlier) > 1 and self._converter.is_written(earlier):
            return _distinct(self._words(fold(piece), [], limit * self._tries), limit)
        return []

    def _finish_piece(self, piece: str, limit: int) -> list[str]:
        conversions = self._conversions(piece, Pinyin.UNFINISHED)
        conversions = conversions or self._conversions(piece, Pinyin.INITIALS)
        return self._finish(piece, conversions, limit) or self._finish_last_phrase(piece, limit)

    def _across_spaces(self, first: str, rest: str, limit: int) -> list[str]:
        """An input method shows spaces between the syllables that it has yet to convert."""
        typed, chinese = first + rest, fold(first).strip()
        conversions = self._conversions(typed, Pinyin.UNFINISHED)
        if not conversions and _may_be_initials(fold(typed).split()):
            conversions = self._conversions(typed, Pinyin.INITIALS)
        if _CHINESE.fullmatch(chinese):
            conversions = [one for one in conversions if self._continues(chinese, one.text)]
        elif not conversions:
            return self._finish_last_phrase(typed, limit)
        return self._finish(typed, conversions, limit) if conversions else []

    def _continues(self, chinese: str, converted: str) -> bool:
        """Whether the conversion makes the last word of the Chinese a longer one."""
        longer = self._segmenter.dictionary_words(chinese)[-1] + converted[len(chinese)]
        return bool(self._reader.terms_starting(TermField.WORDS, longer, 1))

    def _convert(self, typed: str, style: Pinyin) -> list[Conversion]:
        if not _PINYIN.fullmatch(fold(typed)):
            return []
        return self._converter.convert(fold_keeping_accents(typed), style)

    def _conversions(self, typed: str, style: Pinyin) -> list[Conversion]:
        """The Chinese on the pages that a prefix in pinyin may stand for."""
        found = (c for c in self._convert(typed, style) if self._converter.is_on_a_page(c.text))
        return [*islice(found, MOST_CONVERSIONS)]

    def _finish_last_phrase(self, typed: str, limit: int) -> list[str]:
        """Complete pinyin of several phrases that no page has side by side."""
        for text, _, places in self._convert(typed, Pinyin.UNFINISHED)[:1]:
            *phrases, _ = self._converter.phrases(text)
            folded, cut = Folded(typed), places[len("".join(phrases))]
            if (
                any(len(phrase) > 1 for phrase in phrases)
                and all(map(self._converter.is_meaningful, phrases))
                and all(map(self._converter.may_be_pinyin, re.findall("[a-z]+", folded.text[:cut])))
            ):
                head = "".join(self._evidence.as_written(phrase) or phrase for phrase in phrases)
                rest = typed[folded.original_span(cut, cut + 1)[0] :]
                conversions = self._conversions(rest, Pinyin.UNFINISHED)
                endings = self._words("", conversions, limit * self._tries)
                return [head + ending for ending in _distinct(endings, limit)]
        return []

    def _finish(self, typed: str, conversions: list[Conversion], limit: int) -> list[str]:
        prefix, tries = fold(typed), limit * TRIES
        words = _distinct(self._words(prefix, conversions, limit * self._tries), limit)
        texts = {prefix, *(one.text for one in conversions), *map(fold, words[:1])}
        return _shared(words, _distinct(self._titles(texts, tries), limit), limit)

    def _words(self, prefix: str, conversions: list[Conversion], tries: int) -> Iterator[str]:
        """The prefix and its conversions with their last word finished, the commonest first."""
        pages: Counter[str] = Counter()
        weights: dict[str, float] = {}
        for start, spellings, _ in [Conversion(prefix, (), ()), *conversions]:
            if last := _LAST_WORD.search(start):
                for text, count in self._endings(start, last).most_common(tries):
                    pages[text] = count
                    weights[text] = max(self._weight(text, spellings), weights.get(text, 0))
        shortlist = nlargest(tries, filter(weights.get, pages), lambda t: weights[t] * pages[t])
        # Those counts are for the last word alone and include deleted pages, so count again.
        counted = zip(shortlist, self._evidence.rough_counts(shortlist), strict=True)
        # The fewer of the two, since 奖学 is on every page that has 奖学金 but seldom is a word.
        scores = {text: weights[text] * min(count, pages[text]) for text, count in counted}
        shortlist = nlargest(tries, filter(scores.get, scores), scores.__getitem__)
        # Pinyin is worth converting even where there is nothing to add to it.
        unchanged = [one.text for one in conversions[:1]]
        return filter(None, map(self._evidence.as_written, shortlist or unchanged))

    def _weight(self, text: str, spellings: tuple[Spelling, ...]) -> float:
        """How well a completion suits what was typed, from 0 to 1."""
        if len(text) == 1 or not spellings:
            return len(text) > 1
        # The finished word settles how it is read: hang may begin 行业, but not 行为.
        if not self._converter.fits(text, spellings):
            return 0
        return math.exp(WORD_COST - self._converter.cost_of(text, spellings))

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

    def _titles(self, texts: set[str], tries: int) -> Iterator[str]:
        """Titles that start with a text, then those that hold one, each by their pages' priors."""
        starting, holding = (
            any_of(*(Phrase.of(text, Zone.TITLE, at_start=at_start) for text in texts))
            for at_start in (True, False)
        )
        for titled in (starting, all_of(holding, Not(starting))):
            keys = self._reader.select(all_of(titled, WAS_READ), Order.PRIOR, tries)
            for page in self._reader.features(keys):
                # A quote or a minus in a title would be read as an operator.
                title = " ".join(_SYNTAX.sub(" ", page.title).split())
                if len(title) <= LONGEST_TITLE:
                    yield title
            if (tries := tries - len(keys)) == 0:
                return


def _last_pieces(typed: str) -> list[int]:
    """The starts of the pieces of loose text that end the query, with only spaces between them."""
    starts: list[int] = []
    for start, end in reversed(loose_spans(typed)[-MOST_PIECES:]):
        between = typed[end : starts[0] if starts else None]
        if between.strip() or len(fold(typed[start:])) > LONGEST_PREFIX:
            break
        starts.insert(0, start)
    return starts


def _may_be_initials(pieces: list[str]) -> bool:
    """An input method puts spaces between initials, so a longer piece is English."""
    return len(pieces) <= MOST_INITIALS and all(
        any(pattern.fullmatch(piece) for pattern in (INITIAL, SYLLABLE, _CHINESE))
        for piece in pieces
    )


def _shared(first: list[str], second: list[str], limit: int) -> list[str]:
    """Merge two lists. `first` leads, and leaves up to half of the places to `second`."""
    leading = max(limit - len(second), (limit + 1) // 2)
    return _distinct(chain(first[:leading], second, first[leading:]), limit)


def _distinct(texts: Iterator[str], limit: int) -> list[str]:
    found: dict[str, str] = {}
    while len(found) < limit and (text := next(texts, None)) is not None:
        found.setdefault(fold(text), text)
    return [*found.values()]
