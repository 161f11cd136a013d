"""The final ranking, which is the same for every back end.

A back end scores all the matches by what it holds for every page. Only its leading candidates
come here, for what needs a stored page or the query as a whole. Each signal adds a share of the
best candidate's score, so the leading pages stay ahead of all the others.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from seospider.core.text import fold
from seospider.core.titles import letters
from seospider.index.backend import Candidate, IndexReader, Key, Matches
from seospider.index.document import Document
from seospider.index.query.conditions import Equals, any_of
from seospider.index.query.request import Request
from seospider.search.intent import Intent

LEADING = 30  # candidates
FURTHER = 10  # more of them, from a named unit's site and from the newest
STRONG = 0.8  # of the best score, from which one of the newest may be another edition

# Shares of the best score.
PINNED, HOME, UNIT, TITLE, EDITION = 10.0, 3.0, 1.2, 0.5, 0.01

_NUMBER = re.compile(r"\d+")
_YEAR = re.compile(r"(?<!\d)20\d\d(?!\d)")


class Ranked(NamedTuple):
    key: Key
    document: Document
    score: float
    parts: dict[str, float]  # they add up to `score`

    def plus(self, **parts: float) -> "Ranked":
        added = {name.replace("_", " "): part for name, part in parts.items() if part}
        return self._replace(score=self.score + sum(added.values()), parts=self.parts | added)


def rank(
    reader: IndexReader, matches: Matches, request: Request, intent: Intent, in_unit: Matches | None
) -> list[Ranked]:
    """The page of results that the request asks for, in order.

    `in_unit` holds what the query's subject alone finds on the site of the unit that it names.
    """
    start, stop = (request.page - 1) * request.per_page, request.page * request.per_page
    leading = _leading(reader, matches, intent, in_unit) if request.sort == "relevance" else []
    if stop <= len(leading):
        return leading[start:stop]
    placed = {page.key for page in leading}
    others = [each for each in matches.top(stop, request.sort) if each.key not in placed]
    wanted = others[max(start - len(leading), 0) : stop - len(leading)]
    return leading[start:] + load(reader, matches, wanted)


def load(reader: IndexReader, matches: Matches, candidates: Sequence[Candidate]) -> list[Ranked]:
    """The candidates with their stored pages and the parts of their scores."""
    if not candidates:
        return []
    keys, scores = zip(*candidates, strict=True)
    return list(map(Ranked, keys, reader.documents(keys), scores, matches.explain(keys)))


def _leading(
    reader: IndexReader, matches: Matches, intent: Intent, in_unit: Matches | None
) -> list[Ranked]:
    if not (top := matches.top(LEADING)):
        return []
    best = top[0].score or 1
    shares = _shares(reader, in_unit) if in_unit else {}
    candidates = list(dict.fromkeys([*top, *_further(matches, intent, shares, best)]))
    pages = [
        _with_signals(page, intent, shares.get(page.document.id), best)
        for page in load(reader, matches, candidates)
    ]
    if not intent.names_an_edition:
        pages = _newest_edition_first(pages, intent, best)
    risen = (page for page in pages if page.score >= top[-1].score)
    return sorted(risen, key=lambda page: -page.score)


def _shares(reader: IndexReader, matches: Matches) -> dict[int, float]:
    """By id, the scores of the best pages as shares of the first one's."""
    top = matches.top(FURTHER)
    pages = zip(reader.documents(each.key for each in top), top, strict=True)
    return {document.id: each.score / (top[0].score or 1) for document, each in pages}


def _further(
    matches: Matches, intent: Intent, ids: Collection[int], best: float
) -> Iterator[Candidate]:
    if intent.pins or intent.home:
        yield from matches.narrowed(intent.invited).top(len(intent.pins) + 1)
    if ids:
        yield from matches.narrowed(any_of(*(Equals("id", id_) for id_ in ids))).top(FURTHER)
    if matches.total > LEADING:
        yield from matches.narrowed(min_score=STRONG * best).top(FURTHER, "date")


def _with_signals(page: Ranked, intent: Intent, in_unit: float | None, best: float) -> Ranked:
    document = page.document
    title = letters(fold(document.title))
    wordings = [intent.subject_in_unit] if in_unit else intent.wordings
    pins = intent.pins[intent.pins.index(document.url) :] if document.url in intent.pins else ()
    return page.plus(
        pinned=best * PINNED * len(pins),
        home_page=best * HOME * (document.url == intent.home),
        unit=max(best * UNIT * (in_unit or 0) - page.score, 0),
        whole_title=best * TITLE * max((_agreement(title, one) for one in wordings), default=0),
    )


def _agreement(title: str, wording: str) -> float:
    """0 unless the title has all the query's characters, and 1 if it has no others."""
    ours, theirs = set(wording), set(title if _NUMBER.search(wording) else _NUMBER.sub("", title))
    return (len(ours) / len(theirs)) ** 2 if ours <= theirs else 0


def _newest_edition_first(pages: Iterable[Ranked], intent: Intent, best: float) -> list[Ranked]:
    """Editions are pages of one site whose titles differ only in their numbers."""
    series = defaultdict[tuple[str, str], list[Ranked]](list)
    for page in pages:
        is_named = "pinned" in page.parts or "home page" in page.parts  # so it has no rivals
        name = page.document.url if is_named else letters(_NUMBER.sub("", page.document.title))
        series[page.document.site, name].append(page)
    ranked = []
    for (_, name), editions in series.items():
        newest, highest = max(editions, key=_edition), max(editions, key=lambda page: page.score)
        is_dated = all(_edition(page)[0] > datetime.min.year for page in (newest, highest))
        rises = is_dated and _edition(newest) > _edition(highest) and _is_asked_for(name, intent)
        lift = (highest.score - newest.score + EDITION * best) * rises
        ranked += [page.plus(newest_edition=lift * (page is newest)) for page in editions]
    return ranked


def _is_asked_for(title: str, intent: Intent) -> bool:
    """Whether the query is after the series, and not something that one edition says."""
    held = set(fold(title))
    return any(2 * len(held & set(one)) > len(set(one)) for one in intent.wordings)


def _edition(page: Ranked) -> tuple[int, datetime, list[int]]:
    title, published = page.document.title, page.document.published or datetime.min
    year = max(map(int, _YEAR.findall(title)), default=published.year)
    return year, published, [int(number[:9]) for number in _NUMBER.findall(title)]
