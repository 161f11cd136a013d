"""Reading a query: its subject, the other words for that, and the pages that it names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import cached_property
from itertools import chain, islice, pairwise

from seospider.core.page import PageType
from seospider.core.text import LETTERS, fold
from seospider.core.titles import letters, unnumbered
from seospider.index.analysis.lexicon import Lexicon
from seospider.index.analysis.words import ACRONYMS, acronyms_in
from seospider.index.backend import IndexReader, Order
from seospider.index.document import Zone
from seospider.index.query.conditions import (
    Between,
    Condition,
    Equals,
    all_of,
    any_of,
    roughly,
)
from seospider.index.query.numbers import respellings
from seospider.index.query.request import Sort
from seospider.index.query.syntax import AtomKind, Query
from seospider.search.coverage import Wanted, either_wanted, having, keywords_wanted
from seospider.search.editions import YEAR
from seospider.search.pins import Pins
from seospider.search.short_forms import ShortForms
from seospider.search.steering import Kind, steer
from seospider.search.units import Directory, Named

MOST_HOMES = 1_000  # the most prominent sites, whose names a query is checked for
# These bound the time spent on short forms.
LONGEST_ABBREVIATED = 16  # characters of a query
MOST_SHORT_FORMS = 4  # tried in one query
LONGEST_SHORT_FORM = 4  # characters, if it is cut into several words

_NUMBER = re.compile(r"\d|第[一二三四五六七八九十]")


@dataclass(frozen=True, slots=True)
class Intent:
    typed: str  # the query's loose text
    subject: str  # that, less the words that only steer
    asked: frozenset[Kind]  # by those words
    suggested: frozenset[Kind]
    lexicon: Lexicon  # with the synonyms that this query has on these pages
    wordings: tuple[str, ...]  # the letters of the subject, also with synonyms
    wanted: tuple[Wanted, ...]
    words: tuple[str, ...]  # of the subject, folded, without stop words
    pins: tuple[str, ...]  # the addresses that the owner wants first, in order
    invited: Condition  # the pages that are hits even if they have none of its words
    browsed: Condition | None  # the pages of the kind that it asks for, if it has no subject
    home: str = ""  # the address of the home page that it names
    unit: Condition | None = None  # the pages of the unit that it names beside a subject
    subject_in_unit: str = ""
    year: int | None = None

    @property
    def titled(self) -> Condition:
        """The pages whose titles are the query, apart from numbers."""
        titles = dict.fromkeys(map(unnumbered, (fold(self.typed), *self.wordings)))
        return any_of(*(Equals("bare_title", title) for title in titles if title))

    @property
    def order(self) -> Sort:
        """Without a subject there is no relevance."""
        return "date" if self.browsed else "relevance"

    @property
    def names_a_number(self) -> bool:
        """Other than a year."""
        return all(_NUMBER.search(YEAR.sub("", wording)) for wording in self.wordings)


class Interpreter:
    def __init__(self, reader: IndexReader, lexicon: Lexicon, pins: Pins, today: date) -> None:
        self._reader, self._lexicon, self._pins = reader, lexicon, pins
        published = Between("published", last=datetime.combine(today, time.max))
        self._of_kind: dict[Kind, Condition] = {
            Kind.NEWS: all_of(published, Equals("page_type", PageType.CONTENT)),
            Kind.PICTURES: Equals("has_images", True),
        }

    @cached_property
    def _directory(self) -> Directory:
        homes = self._reader.select(Equals("page_type", PageType.HOME), Order.PRIOR, MOST_HOMES)
        return Directory(list(self._reader.documents(homes)), self._lexicon.segmenter)

    @cached_property
    def _short_forms(self) -> ShortForms:
        return ShortForms(self._reader)

    def intent_of(self, query: Query) -> Intent:
        text, count = query.text, self._reader.count
        subject, asked, suggested = steer(text, lambda it: count(roughly(it, Zone.TITLE)) > 0)
        browsed = (
            all_of(*(self._of_kind[kind] for kind in asked)) if asked and not subject else None
        )
        if browsed and not count(browsed):  # with no such pages, it is a word like any other
            subject, asked, browsed = text, frozenset(), None
        bare = steer(text, lambda _: False).subject
        named = self._unit_named(bare)
        choices = [
            [atom.text for atom in group]
            for group in query.required
            if all(atom.kind is AtomKind.TEXT for atom in group)
        ]
        plain = (atom.text for atom in chain(*query.required) if atom.kind is AtomKind.TEXT)
        lexicon = self._lexicon_for(" | ".join([subject, *plain]), named)
        wordings = [letters(one) for one in (fold(subject), *lexicon.paraphrases(subject))]
        years = {int(year) for wording in wordings for year in YEAR.findall(wording)}
        listed = self._pins.of(text) or self._pins.of(bare)
        pins = tuple(url for url in listed if count(Equals("url", url)))
        home = named.unit.home if named and not named.subject else ""
        invited = any_of(*(Equals("url", url) for url in (*pins, home) if url))
        return Intent(
            text,
            subject,
            asked,
            suggested,
            lexicon,
            tuple(filter(None, wordings)),
            (
                *_wanted(subject, lexicon, named, invited),
                *(either_wanted(one, lexicon) for one in choices),
            ),
            tuple(one.text for one, _ in keywords_wanted(subject, lexicon)),
            pins,
            invited,
            browsed,
            home,
            unit=named.unit.pages if named and named.subject else None,
            subject_in_unit=named.subject if named else "",
            year=min(years) if len(years) == 1 else None,
        )

    def _unit_named(self, text: str) -> Named | None:
        readings = (text, *self._lexicon.paraphrases(text))
        named = next(filter(None, map(self._directory.named_in, readings)), None)
        is_cancelled = named and self._lexicon.synonyms.get(self._lexicon.key_of(named.said)) == ()
        return None if named and named.long_form and is_cancelled else named

    def _lexicon_for(self, text: str, named: Named | None) -> Lexicon:
        """The listed synonyms, other spellings of numbers and long forms that some page has."""
        listed = self._lexicon
        keywords = listed.keywords(text)
        pairs = [(one.text, synonym) for one in keywords for synonym in one.synonyms]
        pairs += respellings(fold(text), listed.segmenter)
        if named and named.long_form:
            pairs.append((named.said, named.long_form))
        known = {word for word, _ in pairs}
        if len(text) <= LONGEST_ABBREVIATED:
            candidates = (one for one in self._short_form_candidates(text) if one not in known)
            unknown = (word for word in candidates if listed.key_of(word) not in listed.synonyms)
            for word in islice(unknown, MOST_SHORT_FORMS):
                pairs += [(word, long) for long in self._short_forms.long_forms(word)]
        synonyms: dict[str, tuple[str, ...]] = {}
        for word, other in dict.fromkeys(pairs):
            if other != word and self._reader.count(having(other, listed)):
                key = listed.key_of(word)
                synonyms[key] = (*synonyms.get(key, ()), other)
        return Lexicon(listed.segmenter, listed.stop_words - _acronyms_meant(text), synonyms)

    def _short_form_candidates(self, text: str) -> Iterator[str]:
        """Its words, and then pairs that may be one word which the dictionary lacks: 公 租房."""
        stop_words = self._lexicon.stop_words
        words = [one.text for one in self._lexicon.keywords(text)]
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


def _wanted(
    subject: str, lexicon: Lexicon, named: Named | None, invited: Condition
) -> Iterator[Wanted]:
    """A page need not say the name of the unit whose site it is on, nor the year of its date."""
    for keyword, wanted in keywords_wanted(subject, lexicon):
        implied = [invited]
        if named and named.subject and letters(keyword.text) not in named.subject:
            implied.append(named.unit.pages)
        for year in map(int, YEAR.findall(" ".join((keyword.text, *keyword.synonyms)))):
            last = datetime.max.replace(year=year)
            implied.append(Between("published", datetime(year, 1, 1), last))
        yield wanted._replace(met=any_of(wanted.met, *implied))
