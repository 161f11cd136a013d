"""The final ranking, which is the same for every back end.

A back end scores all the matches by what it holds for every page. Only its leading candidates
come here, for what needs a page's `Features` or the query as a whole. Each signal adds a share of
the best candidate's score, so the leading pages stay ahead of all the others.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from seospider.core.page import PageType
from seospider.index.backend import Candidate, IndexReader, Key, Matches
from seospider.index.features import Features
from seospider.index.query.conditions import Equals, all_of, any_of
from seospider.index.query.request import Request
from seospider.search.editions import wanted_editions
from seospider.search.intent import Intent
from seospider.search.signals import UNIT, Signals, recency
from seospider.search.steering import Kind

LEADING = 30  # candidates
FURTHER = 10  # more of them, for each signal that can lift a page from further down
STRONG = 0.8  # of the best score, from which one of the newest may be another edition
ANSWERING = 0.5  # the same, for a query that asks for the latest
MARGIN = 0.01  # of the best score, by which the wanted edition passes the others


class Ranked(NamedTuple):
    key: Key
    page: Features
    score: float
    signals: dict[str, float]  # what `score` has beyond the back end's

    def plus(self, parts: Mapping[str, float], scale: float = 1) -> "Ranked":
        added = {name: part * scale for name, part in parts.items() if part > 0}
        return Ranked(self.key, self.page, self.score + sum(added.values()), self.signals | added)


def rank(
    reader: IndexReader, matches: Matches, request: Request, intent: Intent, in_unit: Matches | None
) -> list[Ranked]:
    """The page of results that the request asks for, in order.

    `in_unit` holds what the query's subject alone finds on the site of the unit that it names.
    """
    start, stop = (request.page - 1) * request.per_page, request.page * request.per_page
    by_relevance = request.sort == "relevance"
    leading = _leading(reader, matches, intent, in_unit) if by_relevance else []
    if stop <= len(leading):
        return leading[start:stop]
    placed = {page.key for page in leading}
    others = matches.top(stop, intent.order if by_relevance else "date")
    others = [each for each in others if each.key not in placed]
    wanted = others[max(start - len(leading), 0) : stop - len(leading)]
    return leading[start:] + load(reader, wanted)


def load(reader: IndexReader, candidates: Sequence[Candidate]) -> list[Ranked]:
    pages = zip(candidates, reader.features([key for key, _ in candidates]), strict=True)
    return [Ranked(key, page, score, {}) for (key, score), page in pages]


def _leading(
    reader: IndexReader, matches: Matches, intent: Intent, in_unit: Matches | None
) -> list[Ranked]:
    if not (top := matches.top(LEADING, intent.order)):
        return []
    best = top[0].score or 1
    shares = _shares(reader, in_unit) if in_unit else {}
    named = any_of(intent.invited, *(Equals("url", url) for url in shares))
    further = matches.narrowed(named).top(len(intent.pins) + 1 + len(shares))
    if intent.typed and matches.total > LEADING:
        further += _further(matches, intent, best)
    pages, anywhere = [], Signals(intent, intent.wordings)
    on_its_site = Signals(intent, [intent.subject_in_unit]) if shares else anywhere
    for one in load(reader, [*dict.fromkeys(top + further)]):
        if share := shares.get(one.page.url):
            signals = {"unit": UNIT * share - one.score / best} | on_its_site.of(one.page)
        else:
            signals = anywhere.of(one.page)
        pages.append(one.plus(signals, best))
    if intent.subject and Kind.NEWS in intent.asked:
        pages = [
            page.plus({"latest": share * min(page.score / ANSWERING, best)})
            for page, share in zip(pages, recency([one.page for one in pages]), strict=True)
        ]
    elif intent.subject and not intent.names_a_number:
        pages = _wanted_editions_first(_by_score(pages), intent, best)
    # One of the further candidates stays only if it has risen above a leading one.
    keys = {candidate.key for candidate in top}
    return _by_score([page for page in pages if page.key in keys or page.score > top[-1].score])


def _by_score(pages: list[Ranked]) -> list[Ranked]:
    return sorted(pages, key=lambda page: -page.score)


def _shares(reader: IndexReader, matches: Matches) -> dict[str, float]:
    """By URL, the scores of the best pages as shares of the first one's."""
    top = matches.top(FURTHER)
    pages = zip(reader.features(each.key for each in top), top, strict=True)
    return {page.url: each.score / (top[0].score or 1) for page, each in pages}


def _further(matches: Matches, intent: Intent, best: float) -> Iterator[Candidate]:
    least = ANSWERING if Kind.NEWS in intent.asked else STRONG
    yield from matches.narrowed(min_score=least * best).top(FURTHER, "date")
    titled = matches.narrowed(intent.titled)
    yield from (*titled.top(FURTHER), *titled.top(FURTHER, "date"))
    column = all_of(Equals("column", intent.subject), Equals("page_type", PageType.LIST))
    yield from matches.narrowed(column).top(FURTHER)


def _wanted_editions_first(pages: list[Ranked], intent: Intent, best: float) -> list[Ranked]:
    urls = {*intent.pins, intent.home}
    named = [one for one in pages if one.page.url in urls]
    others = [one for one in pages if one.page.url not in urls]
    features = [one.page for one in others]
    for highest, wanted in wanted_editions(features, intent.wordings, intent.year):
        lift = others[highest].score - others[wanted].score + MARGIN * best
        others[wanted] = others[wanted].plus({"edition": lift})
    return named + others
