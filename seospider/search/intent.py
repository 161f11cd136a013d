"""Reading a query: its subject, the other words for that, and the pages that it names."""

import re
from collections.abc import Iterable
from datetime import date, datetime, time
from itertools import chain

from msgspec import Struct

from seospider.core.errors import InputError
from seospider.core.genre import Genre
from seospider.core.page import PageType
from seospider.core.text import fold
from seospider.core.titles import letters, unnumbered
from seospider.index.analysis.lexicon import Keyword, Lexicon
from seospider.index.backend import IndexReader, Order
from seospider.index.document import Zone
from seospider.index.facts import facts_asked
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
from seospider.search.coverage import Sought, alternatives_wanted, keywords_wanted
from seospider.search.editions import YEAR
from seospider.search.expansion import Expander
from seospider.search.pins import Pins, under_both_schemes
from seospider.search.steering import Kind, Steered, steer
from seospider.search.units import Directory, Named

MOST_HOMES = 1_000  # the most prominent sites, whose names a query is checked for
_ADDRESS = re.compile(
    r"(?:https?://)?[a-z\d-]+(?:\.[a-z\d-]+)+(?::\d+)?(?:[/?#]\S*)?", re.IGNORECASE
)
_GENRES = {
    Genre.TENDER: re.compile("[招中]标(?!办)|采购|成交|询价|磋商|招租"),
    Genre.PERSON: re.compile("谁|哪位|(?:长|主任|书记|领导)$"),
    Genre.NEWS: re.compile("新闻|报道|动态|消息"),
}
_NUMBER = re.compile(r"\d|第[一二三四五六七八九十]")


class Intent(Struct, frozen=True):
    typed: str  # the query's loose text
    subject: str  # `typed`, less the words that only steer
    asked: frozenset[Kind]  # the kinds that the steering words ask for
    suggested: frozenset[Kind]
    lexicon: Lexicon  # with the synonyms that this query has on these pages
    wordings: tuple[str, ...]  # the letters of the subject, also with synonyms
    synonyms: tuple[str, ...]  # those to tell the user of, so not other spellings of numbers
    wanted: tuple[Sought, ...]
    words: tuple[str, ...]  # of the subject, folded, without stop words
    pins: tuple[str, ...]  # the addresses that the owner wants first, in order
    addressed: tuple[str, ...]  # the URLs that the query spells, if it is an address
    is_question: bool
    genres: tuple[Genre, ...]  # the kinds of page that the query explicitly asks for
    facts: int  # the kinds of fact that the query asks for, as a bit set
    forms: tuple[tuple[str, ...], ...]  # each of `words`, and its synonyms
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
        """By date if the query has no subject, since there is then no relevance."""
        return "date" if self.browsed else "relevance"

    @property
    def names_a_number(self) -> bool:
        """Whether the query names a number other than a year."""
        return all(_NUMBER.search(YEAR.sub("", wording)) for wording in self.wordings)


class Interpreter:
    """Reads queries. It caches nothing from one, since a dry run gets placeholder counts."""

    def __init__(self, reader: IndexReader, lexicon: Lexicon, pins: Pins, today: date) -> None:
        homes = reader.select(Equals("page_type", PageType.HOME), Order.PRIOR, MOST_HOMES)
        self._directory = Directory([*reader.documents(homes)], lexicon.segmenter)
        self._reader, self._lexicon, self._pins = reader, lexicon, pins
        self._expander = Expander(reader, lexicon)
        published = Between("published", last=datetime.combine(today, time.max))
        self._of_kind: dict[Kind, Condition] = {
            Kind.NEWS: all_of(published, Equals("page_type", PageType.CONTENT)),
            Kind.PICTURES: Equals("has_images", True),
        }

    def intent_of(self, query: Query) -> Intent:
        text = query.text
        subject, asked, suggested, is_question, bare = self._steered(text)
        named = self._unit_named(bare)
        listed = self._pins.of(text) or self._pins.of(bare)
        pins = tuple(url for url in listed if self._reader.count(Equals("url", url)))
        home = named.unit.home if named and not named.subject else ""
        addressed = _addresses(text)
        invited = any_of(*(Equals("url", url) for url in (*pins, *addressed, home) if url))

        alternatives = (atom.text for atom in chain(*query.required) if atom.kind is AtomKind.TEXT)
        lexicon = self._expander.lexicon_for(" | ".join([subject, *alternatives]), named)
        wordings = [letters(one) for one in (fold(subject), *lexicon.paraphrases(subject))]
        years = {int(year) for wording in wordings for year in YEAR.findall(wording)}
        keywords = dict(keywords_wanted(subject, lexicon))
        wanted = [_or_implied(*each, named, invited) for each in keywords.items()]
        numbers = {other for _, other in respellings(fold(subject), lexicon.segmenter)}
        return Intent(
            typed=text,
            subject=subject,
            asked=asked,
            suggested=suggested,
            lexicon=lexicon,
            wordings=tuple(filter(None, wordings)),
            synonyms=tuple(
                {one: None for each in keywords for one in each.synonyms if one not in numbers}
            ),
            wanted=(*wanted, *alternatives_wanted(query, lexicon)),
            words=tuple(keyword.text for keyword in keywords),
            pins=pins,
            addressed=addressed,
            invited=invited,
            is_question=is_question,
            genres=tuple([genre for genre, words in _GENRES.items() if words.search(text)]),
            facts=facts_asked(fold(text).strip()),
            forms=tuple((one.text, *one.synonyms) for one in keywords),
            browsed=self._pages_of(asked) if asked and not subject else None,
            home=home,
            unit=named.unit.pages if named and named.subject else None,
            subject_in_unit=named.subject if named else "",
            year=min(years) if len(years) == 1 else None,
        )

    def _steered(self, text: str) -> Steered:
        count = self._reader.count
        steered = steer(text, self._lexicon, lambda typed: count(roughly(typed, Zone.TITLE)) > 0)
        if steered.asked and not steered.subject and not count(self._pages_of(steered.asked)):
            return steered._replace(subject=text, asked=frozenset())  # then it is a plain word
        return steered

    def _pages_of(self, kinds: Iterable[Kind]) -> Condition:
        return all_of(*(self._of_kind[kind] for kind in kinds))

    def _unit_named(self, text: str) -> Named | None:
        readings = (text, *self._lexicon.paraphrases(text))
        named = next(filter(None, map(self._directory.named_in, readings)), None)
        is_cancelled = named and self._lexicon.synonyms.get(self._lexicon.key_of(named.said)) == ()
        return None if named and named.long_form and is_cancelled else named


def _addresses(text: str) -> tuple[str, ...]:
    if not _ADDRESS.fullmatch(text):
        return ()
    try:
        return under_both_schemes(text)
    except InputError:
        return ()


def _or_implied(
    keyword: Keyword, wanted: Sought, named: Named | None, invited: Condition
) -> Sought:
    """A page need not say the name of the unit whose site it is on, nor the year of its date."""
    implied = [invited]
    if named and named.subject and letters(keyword.text) not in named.subject:
        implied.append(named.unit.pages)
    for year in map(int, YEAR.findall(" ".join((keyword.text, *keyword.synonyms)))):
        implied.append(Between("published", datetime(year, 1, 1), datetime.max.replace(year=year)))
    return wanted._replace(met=any_of(wanted.met, *implied))
