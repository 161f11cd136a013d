"""From pinyin to the Chinese that the site has, for both correction and completion."""

import math
import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

from seospider.index.analysis.words import stem, stop_words
from seospider.index.backend import IndexReader, Order
from seospider.index.document import Zone
from seospider.index.query.conditions import Phrase, Word, any_of
from seospider.index.spelling import lattices
from seospider.index.spelling.decoding import WIDE_BEAM, Decoder
from seospider.index.spelling.error_model import Spelling, cost_of_spelling
from seospider.index.spelling.evidence import Evidence
from seospider.index.spelling.lattices import Pinyin
from seospider.index.spelling.readings import readings_of
from seospider.index.spelling.sounds import sounds
from seospider.index.spelling.syllables import SYLLABLE

# In nats for each word, since people type words and not characters that happen to be neighbours.
# Tuned on the pinyin of a university's words and titles.
WORD_COST = 5.0
WORST_FIT = 3.0  # nats, which is a reading twenty times rarer than the usual one
FEW = 20  # pages; letters that more have are not just in addresses

_OUTSIDE_ADDRESS = tuple(zone for zone in Zone if zone is not Zone.ADDRESS)


class Conversion(NamedTuple):
    text: str
    spellings: tuple[Spelling, ...]  # what was typed for each character
    places: tuple[int, ...]  # where each of those starts, and where the last ends


class Converter:
    def __init__(self, reader: IndexReader, decoder: Decoder) -> None:
        self._reader, self._decoder, self._segmenter = reader, decoder, reader.checkpoint.segmenter
        self._evidence = Evidence(reader)

    def convert(self, typed: str, style: Pinyin) -> list[Conversion]:
        """What the pinyin may stand for, the likeliest first. No page need have it."""
        lattice = lattices.of_pinyin(typed, style)
        costs: dict[Conversion, float] = {}
        for guess in self._decoder.decode(lattice, WIDE_BEAM):
            spellings = tuple(step.spelling for step in guess.steps)
            conversion = Conversion(guess.text, spellings, (0, *(step.end for step in guess.steps)))
            costs[conversion] = guess.cost - guess.errors + self.cost_of(guess.text, spellings)
        return sorted((one for one in costs if costs[one] < math.inf), key=costs.__getitem__)

    def cost_of(self, chinese: str, spellings: tuple[Spelling, ...]) -> float:
        """The cost of a text, apart from the language model's cost for its rarity on the site."""
        return sum(self._misfits(chinese, spellings)) + WORD_COST * self._count_words(chinese)

    def _count_words(self, chinese: str) -> int:
        forms = {chinese, sounds().unfold(chinese)}  # the dictionary is not folded
        return min(len(self._segmenter.dictionary_words(form)) for form in forms)

    def fits(self, chinese: str, spellings: tuple[Spelling, ...]) -> bool:
        """Whether people would spell the text this way. A check for guesses with little support."""
        return max(self._misfits(chinese, spellings)) <= WORST_FIT

    def _misfits(self, chinese: str, spellings: tuple[Spelling, ...]) -> Iterator[float]:
        """The cost of each spelling of the first characters, given how their words are read."""
        return map(cost_of_spelling, spellings, readings_of(chinese, self._segmenter))

    def is_on_a_page(self, chinese: str) -> bool:
        # The counts rule out most guesses, and far sooner than the index.
        plausible = self._decoder.counts.cover(chinese, min(len(chinese), 3))
        return plausible and self._evidence.count(chinese) > 0

    def phrases(self, chinese: str) -> Iterator[str]:
        """The text cut between words, into the longest stretches that some page has."""
        phrase, *words = self._segmenter.dictionary_words(chinese)
        for word in words:
            if not self.is_on_a_page(phrase + word):
                yield phrase
                phrase = ""
            phrase += word
        yield phrase

    def is_meaningful(self, phrase: str) -> bool:
        """Whether a page has the phrase, and not just as characters that happen to be adjacent."""
        if len(phrase) == 1:
            is_word = phrase in stop_words()
        else:  # longer runs seldom meet by chance
            is_word = (
                len(phrase) > 2
                or self._count_words(phrase) == 1
                or self._reader.count(Word(phrase)) > 0
            )
        return is_word and self.is_on_a_page(phrase)

    def is_written(self, letters: str) -> bool:
        """Whether pages have these very letters. Addresses, often in pinyin, do not count,
        whether a page's own or one in its text."""
        written = any_of(Phrase.of(letters, *_OUTSIDE_ADDRESS), Word(stem(letters)))
        if not 0 < (count := self._reader.count(written)) <= FEW or not lattices.is_pinyin(letters):
            return count > 0
        address = re.compile(rf"[/@]{re.escape(letters)}|{re.escape(letters)}(?:@|\.[a-z])")
        pages = self._reader.features(self._reader.select(written, Order.SHORTEST, FEW))
        return not all(address.search(page.passages.folded(0, sys.maxsize)) for page in pages)

    def may_be_pinyin(self, word: str) -> bool:
        """Names put most syllables on some page. A longer word that pages have is English."""
        return bool(SYLLABLE.fullmatch(word)) or not self.is_written(word)
