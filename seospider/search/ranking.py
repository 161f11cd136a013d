"""The final ranking, which is the same for every back end.

A back end scores all the matches by what it holds for every page. Only its leading candidates
come here, for what needs a page's `Features` or the query as a whole. Each signal adds a share of
the best candidate's score, so the leading pages stay ahead of all the others.
"""

from collections.abc import Mapping, Sequence
from operator import attrgetter, ge

from seospider.core.genre import Genre
from seospider.core.page import PageType
from seospider.index.backend import Candidate, Key, Matches
from seospider.index.features import Features
from seospider.index.query.conditions import NOTHING, Condition, Equals, Not, all_of, any_of
from seospider.index.query.request import Request
from seospider.search.clues import Clues
from seospider.search.editions import wanted_editions
from seospider.search.intent import Intent
from seospider.search.passages import Found
from seospider.search.signals import UNIT, Ranked, Signals, put_named_first, recency
from seospider.search.snippets import SNIPPET_LENGTH
from seospider.search.steering import Kind

LEADING = 30  # candidates
FURTHER = 10  # more of them, for each signal that can lift a page from further down
STANDING = 25  # more of them that are no news and no tenders
READ = 14  # of the best candidates, whose passages are looked at
DEPTH = 100  # candidates among which the newest are looked for
STRONG = 0.8  # of the best score, from which one of the newest may be another edition
ANSWERING = 0.5  # the same, for a query that asks for the latest
MARGIN = 0.01  # of the best score, by which the wanted edition passes the others

_STANDING = Not(any_of(*(Equals("genre", genre.value) for genre in (Genre.NEWS, Genre.TENDER))))
_SCORE, _PUBLISHED = attrgetter("score"), attrgetter("published")
Known = tuple[Features, list[bool]]  # a candidate's features, and whether it has each keyword


class Leaders:
    """A query's best hits and, if it is about the latest, its newest full matches."""

    def __init__(self, matches: Matches, intent: Intent, full: Condition, depth: int) -> None:
        self._best = matches.top(max(DEPTH, depth), intent.order)
        is_timely = intent.subject and Kind.NEWS in intent.suggested
        self._newest = matches.top(DEPTH, "date", full if is_timely else NOTHING)
        self._read: list[Candidate] | None = None

    def best(self) -> list[Candidate]:
        if self._read is None:
            self._read = self._best()
        return self._read

    def strong(self, share: float) -> list[Candidate]:
        """The hits with at least that share of the best score, the newest first."""
        least = share * best[0].score if (best := self.best()) else 0
        strong = [one for one in best[:DEPTH] if one.score >= least]
        if newest := [one for one in self._newest() if one.score >= least]:
            strong = sorted({*strong, *newest}, key=lambda one: (-one.score, one.key))
        return sorted(strong, key=_PUBLISHED, reverse=True)


class Ranking:
    """Ranks, by relevance, the page of results that a request asks for.

    `in_unit` holds what the query's subject alone finds on the site of the unit that it names.
    """

    def __init__(
        self,
        matches: Matches,
        request: Request,
        intent: Intent,
        leaders: Leaders,
        in_unit: Matches | None,
    ) -> None:
        self._intent, self._leaders, self._window = intent, leaders, request.window
        self._invited = matches.top(len(intent.pins) + 1, among=intent.invited)
        self._of_unit = matches.top(DEPTH, among=intent.unit or NOTHING)
        self._best_in_unit = in_unit.top(FURTHER) if in_unit else list
        column = all_of(Equals("column", intent.subject), Equals("page_type", PageType.LIST))
        titled, column = (intent.titled, column) if intent.typed else (NOTHING, NOTHING)
        self._named = [
            matches.top(FURTHER, among=titled),
            matches.top(FURTHER, "date", titled),
            matches.top(FURTHER, among=column),
        ]
        self._standing = matches.top(STANDING, among=_STANDING if intent.subject else NOTHING)
        self._shares: dict[Key, float] = {}
        self._reranked: list[Candidate] = []

    def candidates(self) -> list[Candidate]:
        """All the candidates that may be on the page of results."""
        intent, best = self._intent, self._leaders.best()
        if in_unit := self._best_in_unit():
            self._shares = {one.key: one.score / (in_unit[0].score or 1) for one in in_unit}
        further = [*self._invited(), *(one for one in self._of_unit() if one.key in self._shares)]
        if intent.typed and len(best) > LEADING:
            further += self._leaders.strong(ANSWERING if Kind.NEWS in intent.asked else STRONG)[
                :FURTHER
            ]
            further += self._standing()
            further += [one for named in self._named for one in named()]
        self._reranked = [*{one.key: one for one in best[:LEADING] + further}.values()]
        start, stop = self._window
        return self._reranked + best[max(start - len(further), LEADING) : stop]

    def ranked(
        self,
        pages: Mapping[Key, Known],
        boosts: Mapping[Key, float],
        shares: Sequence[float],
        clues: Clues,
    ) -> list[Ranked]:
        """The page's hits, given the `candidates`' features and each keyword's share."""
        (start, stop), leading = self._window, self._leading(pages, boosts, shares, clues)
        if stop <= len(leading):
            return leading[start:stop]
        placed = {one.key for one in leading}
        others = [one for one in self._leaders.best() if one.key not in placed]
        wanted = others[max(start - len(leading), 0) : stop - len(leading)]
        return leading[start:] + unranked(wanted, pages)

    def _leading(
        self,
        known: Mapping[Key, Known],
        boosts: Mapping[Key, float],
        shares: Sequence[float],
        clues: Clues,
    ) -> list[Ranked]:
        if not (top := self._leaders.best()[:LEADING]):
            return []
        intent, pages = self._intent, unranked(self._reranked, known)
        first, boosted = pages[: len(top)], [one for one in pages if one.key in boosts]
        for one in boosted:
            one.multiply(1 / boosts[one.key])
        self._add_signals(pages, max(map(_SCORE, first)) or 1, shares, clues)
        for one in boosted:
            one.multiply(boosts[one.key])
        if intent.subject and Kind.NEWS not in intent.asked and not intent.names_a_number:
            _lift_wanted_editions(sorted(pages, key=_SCORE, reverse=True), intent, top[0].score)
        put_named_first(pages, intent)
        # One of the further candidates stays only if it has risen above a leading one.
        least = min(map(_SCORE, first))
        further = [one for one in pages[len(top) :] if one.score > least]
        return sorted(first + further, key=_SCORE, reverse=True)

    def _add_signals(
        self, pages: list[Ranked], best: float, shares: Sequence[float], clues: Clues
    ) -> None:
        intent = self._intent
        signals = Signals(intent, shares, best)
        for one in pages:
            if share := self._shares.get(one.key):
                one.add("unit", UNIT * share * best - one.score)
            signals.add_names(one, is_in_unit=bool(share))
        if intent.subject and Kind.NEWS in intent.asked:
            for one, share in zip(pages, recency([one.page for one in pages]), strict=True):
                one.add("latest", share * min(one.score / ANSWERING, best))
        elif intent.subject:
            for one in pages:
                signals.add_words(one)
            signals.add_standing(pages)
            read = sorted(pages, key=_SCORE, reverse=True)[:READ]
            found = Found([one.page.passages for one in read], clues)
            for one, passage in zip(read, found.best(SNIPPET_LENGTH), strict=True):
                signals.add_passage(one, passage)


def unranked(candidates: list[Candidate], pages: Mapping[Key, Known]) -> list[Ranked]:
    return [Ranked(one.key, *pages[one.key], one.score, {}) for one in candidates]


def _lift_wanted_editions(pages: list[Ranked], intent: Intent, best: float) -> None:
    named = {*intent.pins, intent.home}
    others = [one for one in pages if one.page.url not in named]
    for highest, wanted in wanted_editions(
        [one.page for one in others], intent.wordings, intent.year
    ):
        passed, edition = others[highest], others[wanted]
        if all(map(ge, edition.met, passed.met)):  # or the query is after what only one says
            edition.add("edition", passed.score - edition.score + MARGIN * best)
