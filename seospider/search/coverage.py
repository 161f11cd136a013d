"""How much of a query a page has, and how much it needs to be a hit.

The more pages have all of the query's keywords, the more of them any other page needs. So a long
question gets its best partial matches, and 化学学院 does not get every page that says 学院.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from seospider.core.text import Folded
from seospider.core.vocabulary import pattern
from seospider.index.analysis.lexicon import Keyword, Lexicon
from seospider.index.analysis.words import ACRONYMS, stem
from seospider.index.backend import IndexReader
from seospider.index.document import Zone
from seospider.index.query.conditions import (
    EVERYTHING,
    NOTHING,
    AtLeast,
    Condition,
    Phrase,
    Word,
    all_of,
    any_of,
    roughly,
)
from seospider.index.query.plan import MATCHING_ZONES
from seospider.index.query.syntax import AtomKind, Query

# With this many full matches, a hit needs this share of the query, where a long or rare word counts
# for more, or else the weightiest word in its title. With fewer it needs less, in proportion.
PLENTY, SHARE = 10, 0.65
MOST_WEIGHED = 48  # keywords; a pasted paragraph is judged by its longest
_NAME = pattern("personal_name")


class Sought(NamedTuple):
    typed: str
    met: Condition  # the pages that have the keyword, or something that stands for it
    in_title: Condition = NOTHING


class Coverage:
    def __init__(self, reader: IndexReader, wanted: Sequence[Sought]) -> None:
        self._reader, self._wanted = reader, wanted
        self._weighed = sorted(wanted, key=lambda each: -len(each.typed))[:MOST_WEIGHED]
        self.each = [one.met for one in wanted]
        self.full = all_of(*(each.met for each in self._weighed))
        self.shares = [0.0] * len(
            wanted
        )  # each keyword's share of the query, once `enough` has counted

    def enough(self, among: Condition) -> Condition:
        """What a hit needs, given that the full matches are looked for `among` some pages."""
        if not self._wanted:
            return EVERYTHING
        counted = [all_of(self.full, among), EVERYTHING, *(each.met for each in self._weighed)]
        full, pages, *counts = self._reader.counts(counted)
        rarity = {
            id(each): math.log(1 + pages / (count + 1)) * (count > 0)
            for each, count in zip(self._weighed, counts, strict=True)
        }
        sizes = [min(len(each.typed), 4) * min(rarity.get(id(each), 0), 5) for each in self._wanted]
        self.shares = [size / (sum(sizes) or 1) for size in sizes]
        if not full:
            return EVERYTHING
        weights = [
            (each.met, len(each.typed) * math.log(1 + pages / max(count, full)))
            for each, count in zip(self._weighed, counts, strict=True)
        ]
        sizes = [weight for _, weight in weights]
        enough = AtLeast(tuple(weights), SHARE * min(full / PLENTY, 1) * sum(sizes))
        return any_of(enough, self._weighed[sizes.index(max(sizes))].in_title)

    def missing(self, met: Sequence[bool]) -> tuple[str, ...]:
        """The keywords that a page lacks, as they were typed, given whether it meets `each`."""
        return tuple([one.typed for one, has in zip(self._wanted, met, strict=True) if not has])


def keywords_wanted(text: str, lexicon: Lexicon) -> Iterator[tuple[Keyword, Sought]]:
    folded, keywords = Folded(text), lexicon.keywords(text)
    content = [one for one in keywords if one.synonyms or stem(one.text) not in lexicon.stop_words]
    for keyword in {one.text: one for one in content or keywords}.values():
        span = folded.original_span(keyword.start, keyword.start + len(keyword.text))
        forms = (keyword.text, *keyword.synonyms)
        met = any_of(*(having(form, lexicon) for form in forms))
        in_title = all_of(met, any_of(*(roughly(form, Zone.TITLE) for form in forms)))
        yield keyword, Sought(text[slice(*span)], met, in_title)


def alternatives_wanted(query: Query, lexicon: Lexicon) -> Iterator[Sought]:
    """Each `a | b` counts as one keyword, which a page has if it has all of either side."""
    for group in query.required:
        if all(atom.kind is AtomKind.TEXT for atom in group):
            sides = (dict(keywords_wanted(atom.text, lexicon)).values() for atom in group)
            met = any_of(*(all_of(*(wanted.met for wanted in side)) for side in sides))
            yield Sought(" | ".join(atom.text for atom in group), met)


def having(folded: str, lexicon: Lexicon) -> Condition:
    """The pages with all the text's words, which must be adjacent if some say too little alone."""
    if folded in ACRONYMS - lexicon.stop_words:
        return Word(folded)
    if len(folded) == 3 and _NAME.fullmatch(
        folded
    ):  # a long list of names has all the pairs of many others
        return Phrase.of(folded, *MATCHING_ZONES)
    words = lexicon.segmenter.cut(folded)
    if len(words) > 1 and all(len(word) > 1 and word.isalpha() for word in words):
        return all_of(*(having(word, lexicon) for word in words))
    verbatim = roughly(folded, *MATCHING_ZONES)
    if len(folded) == 4 and all(map(lexicon.segmenter.knows, halves := (folded[:2], folded[2:]))):
        return all_of(*(roughly(half, *MATCHING_ZONES) for half in halves))
    return any_of(verbatim, Word(stem(folded))) if folded.isascii() else verbatim
