"""Other searches to offer. They are drawn from titles, and never from what visitors have typed."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from seospider.core.genre import Genre
from seospider.core.vocabulary import pattern
from seospider.index.analysis.words import HAN, STANDARD, stop_words
from seospider.index.backend import IndexReader, Order
from seospider.index.features import Features
from seospider.index.query.conditions import EVERYTHING, WAS_READ, Condition, Equals, all_of

TITLES_READ = 60
CLOSE = 8  # pages, whose names are offered even if they have none of the words
_NAME = re.compile(f"(?!关于)[{HAN}A-Za-z]{{3,10}}")
_WORD = re.compile(f"[{HAN}]{{2,}}|[A-Z]{{2,}}")
_FILLER = pattern("filler_of_a_title")


def related_to(typed: str, words: Sequence[str], pages: Iterable[Features]) -> Iterator[str]:
    """Given a query's words with their synonyms, and its best pages: the pairs of words that
    several titles have with one of those words, and the pages' own names, the commonest first."""
    votes = Counter[str]()
    for place, title in enumerate({page.title: None for page in pages if not page.address_only}):
        held = [word for word in words if word in title.lower()]
        if held:
            votes.update(one for one in _pairs(title) if any(map(one.lower().__contains__, held)))
        if (held or place < CLOSE) and _is_a_name(title):
            votes[title] += 3 if held else 2
    offered = list[str]()
    for phrase, count in votes.most_common():
        if count < 2:
            return
        if {*phrase.lower()} - {*typed.lower()} and not any(phrase in one for one in offered):
            offered.append(phrase)
            yield phrase


@lru_cache(maxsize=8_192)
def _pairs(title: str) -> tuple[str, ...]:
    spans = (span for span in STANDARD.spans(title) if _is_telling(title[slice(*span)]))
    return tuple({title[a:d]: None for (a, b), (c, d) in pairwise(spans) if b == c})


def _is_telling(word: str) -> bool:
    return bool(_WORD.fullmatch(word)) and word not in stop_words() and not _FILLER.fullmatch(word)


def prominent_services(reader: IndexReader, among: Condition) -> list[str]:
    """The names of the guides that the sites link to most or, with no guides, of any pages."""
    for kind in (Equals("genre", Genre.SERVICE.value), EVERYTHING):
        pages = reader.features(
            reader.select(all_of(kind, WAS_READ, among), Order.PRIOR, TITLES_READ)
        )
        if names := [page.title for page in pages if _is_a_name(page.title)]:
            return names
    return []


@lru_cache(maxsize=8_192)
def _is_a_name(title: str) -> bool:
    """Whether the title is short, and not a generic one such as 办事指南."""
    return bool(_NAME.fullmatch(title)) and any(map(_is_telling, STANDARD.cut(title)))
