"""Query expansion: what else the indexed pages call a query's words."""

import re
from collections.abc import Iterator
from itertools import compress, islice, pairwise

from seospider.core.text import LETTERS, fold
from seospider.index.analysis.lexicon import Keyword, Lexicon
from seospider.index.analysis.words import ACRONYMS, acronyms_in
from seospider.index.backend import IndexReader
from seospider.index.query.numbers import respellings
from seospider.search.coverage import having
from seospider.search.questions import LIGHT_VERBS
from seospider.search.short_forms import IN_USE, ShortForms
from seospider.search.units import Named

MOST_SYNONYMS = 24  # in one query
# These bound the time spent on short forms.
LONGEST_ABBREVIATED = 16  # characters of a query
MOST_SHORT_FORMS = 4  # tried in one query
LONGEST_SHORT_FORM = 4  # characters, if it is cut into two words


class Expander:
    def __init__(self, reader: IndexReader, lexicon: Lexicon) -> None:
        self._reader, self._listed = reader, lexicon
        self._short_forms = ShortForms(reader)

    def lexicon_for(self, text: str, named: Named | None) -> Lexicon:
        """The lexicon for one query. Its synonyms are the listed ones, other spellings of numbers,
        and long forms, where some page has them."""
        listed, keywords = self._listed, self._listed.keywords(text)
        pairs = [(one.text, other) for one in keywords for other in one.synonyms]
        pairs += respellings(fold(text), listed.segmenter)
        if named and named.long_form:
            pairs.append((named.said, named.long_form))
        known = " ".join([named.said if named else "", *(word for word, _ in pairs)])
        unknown = (word for word in self._may_be_short(text, keywords) if word not in known)
        # A word that is listed, and has given no pair, is one that the owner has cancelled.
        tried = islice(unknown, MOST_SHORT_FORMS)
        pairs += self._objects([one.text for one in keywords])
        pairs += self._short_forms.long_forms(
            [word for word in tried if listed.key_of(word) not in listed.synonyms],
            # A site may use a listed word for a name of its own.
            [one.text for one in keywords if one.synonyms][:MOST_SHORT_FORMS],
        )
        synonyms: dict[str, tuple[str, ...]] = {}
        pairs = [(word, other) for word, other in dict.fromkeys(pairs) if other != word]
        counts = self._reader.counts([having(other, listed) for _, other in pairs]) if pairs else ()
        for word, other in islice(compress(pairs, counts), MOST_SYNONYMS):
            key = listed.key_of(word)
            synonyms[key] = (*synonyms.get(key, ()), other)
        meant = _acronyms_meant(text)
        stop_words = listed.stop_words - meant if meant else listed.stop_words
        return Lexicon(listed.segmenter, stop_words, synonyms)

    def _objects(self, words: list[str]) -> Iterator[tuple[str, str]]:
        """For each rare word made of a light verb and its object, the object and its synonyms."""
        listed = self._listed
        phrases = [
            word
            for word in words
            if word[0] in LIGHT_VERBS and word not in listed.synonyms
            if word[1:] in listed.synonyms or listed.segmenter.knows(word[1:])
        ]
        counts = self._reader.counts([having(word, listed) for word in phrases]) if phrases else ()
        for word, uses in zip(phrases, counts, strict=True):
            if uses < IN_USE:
                yield from ((word, one) for one in (word[1:], *listed.synonyms.get(word[1:], ())))

    def _may_be_short(self, text: str, keywords: list[Keyword]) -> Iterator[str]:
        """The words, then pairs that may be one word which the dictionary lacks: 公 租房."""
        if len(text) > LONGEST_ABBREVIATED:
            return
        stop_words, words = self._listed.stop_words, [one.text for one in keywords]
        yield from (word for word in words if word[1:] and word not in stop_words)
        for pair in pairwise(words):
            joined = "".join(pair)
            is_split = sorted(map(len, pair)) == [1, 2] and stop_words.isdisjoint(pair)
            fits = len(joined) <= LONGEST_SHORT_FORM and joined in fold(text)
            if fits and (is_split or len(words) == len(pair)):
                yield joined


def _acronyms_meant(text: str) -> set[str]:
    """IT is no stop word in capitals, nor as the only English word of a query."""
    english = set(re.findall(f"[{LETTERS}]+", fold(text)))
    return {*acronyms_in(text), *(english & ACRONYMS if len(english) == 1 else ())}
