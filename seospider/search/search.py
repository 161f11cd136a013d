"""One search for a query as it stands: match, rank and present.

It goes to the index three times: for the counts that its plan rests on, for the hits and their
totals, and for the pages that it shows. Each step asks all its questions before it reads any
answer, so on a cluster it is one request.
"""

from collections.abc import Sequence
from datetime import date

import numpy as np

from seospider.core.arrays import Mask
from seospider.core.text import fold
from seospider.index.backend import Candidate, IndexReader, Key, Matches, Wanted
from seospider.index.query.conditions import all_of
from seospider.index.query.plan import Plan
from seospider.search import answers
from seospider.search.blending import Blocks
from seospider.search.clues import clues_of
from seospider.search.coverage import having
from seospider.search.facets import FacetCounter
from seospider.search.hits import MOST_DUPLICATES, Presenter
from seospider.search.marking import Marker
from seospider.search.planning import Planned
from seospider.search.ranking import Leaders, Ranking, unranked
from seospider.search.results import Passage, Results
from seospider.search.steering import Kind

PASSAGES_OF_A_PAGE = 3


class Search:
    def __init__(self, reader: IndexReader, planned: Planned, today: date) -> None:
        request, query, intent, coverage, filters, plan, _ = planned
        self._reader, self.planned = reader, planned
        unfiltered = reader.match(plan)
        matches = unfiltered.filtered(all_of(*filters.values()))
        totals = [one.total() for one in (matches, matches.filtered(coverage.full), unfiltered)]
        synonyms = {
            one: matches.filtered(having(one, intent.lexicon)).total() for one in intent.synonyms
        }
        self._counter = FacetCounter(unfiltered, filters) if request.facets else None
        ranking, candidates, blocks = self._candidates(matches, today)
        self.total, self.full_matches, self.unfiltered = (total() for total in totals)
        self.synonyms = tuple([synonym for synonym, found in synonyms.items() if found()])

        keys = [*{one.key: None for some in (candidates, *blocks.values()) for one in some}]
        describe = matches.describing(keys, Wanted(MOST_DUPLICATES, request.parts))
        met = matches.meeting(keys, coverage.each)
        boosted = matches.meeting(keys, [pages for pages, _ in plan.boosts])
        known = dict(
            zip(keys, zip(reader.features(keys), met().tolist(), strict=True), strict=True)
        )
        self.leading = [page for page, _ in known.values()]
        marker, runs = Marker(query, plan.highlighted), (*intent.words, *fold(query.text).split())
        self._clues = clues = clues_of(plan, runs, matches.weights(), marker.quoted, intent.facts)
        self._presenter = Presenter(reader, describe, marker, clues, coverage)
        self._blocks = {kind: unranked(best, known) for kind, best in blocks.items() if best}
        self._ranked = (
            ranking.ranked(known, _boosts(keys, boosted(), plan), coverage.shares, clues)
            if ranking
            else unranked(candidates, known)
        )

    def _candidates(
        self, matches: Matches, today: date
    ) -> tuple[Ranking | None, list[Candidate], dict[Kind, list[Candidate]]]:
        """The ranking, and the candidates for the page of results and for each block."""
        request, _, intent, coverage, *_, in_unit = self.planned
        start, stop = request.window
        if request.sort == "date" or request.browses:
            return None, matches.top(stop, "date")()[start:], {}
        leaders = Leaders(matches, intent, coverage.full, stop)
        ranking = Ranking(
            matches, request, intent, leaders, self._reader.match(in_unit) if in_unit else None
        )
        has_blocks = intent.typed and request.page == 1
        blocks = dict(Blocks(matches, intent, leaders, today).chosen()) if has_blocks else {}
        return ranking, ranking.candidates(), blocks

    def results(self, listed_fields: Sequence[str]) -> Results:
        request, presenter = self.planned.request, self._presenter
        blocks = (presenter.block(kind, pages) for kind, pages in self._blocks.items())
        return Results(
            request.query,
            self.total,
            request.page,
            request.per_page,
            presenter.hits(self._ranked[: request.per_page]),
            [block for block in blocks if block.hits],
            full_matches=self.full_matches,
            unfiltered=self.unfiltered,
            synonyms=self.synonyms,
            facets=self._counter.facets(self._reader, listed_fields) if self._counter else None,
            answer=self._answer(),
        )

    def _answer(self) -> Passage | None:
        request, intent = self.planned.request, self.planned.intent
        if request.page > 1 or request.sort == "date" or not (intent.is_question or intent.facts):
            return None
        best = answers.extracts(self._ranked[: answers.SOURCES], intent, self._clues, 1)
        return (
            self._presenter.passage(best[0])
            if best and best[0].score >= answers.CONFIDENT
            else None
        )

    def passages(self, limit: int) -> list[Passage]:
        """The best passages of the hits, with no text twice."""
        found: dict[str, Passage] = {}
        for extract in answers.extracts(
            self._ranked, self.planned.intent, self._clues, PASSAGES_OF_A_PAGE
        ):
            passage = self._presenter.passage(extract, with_tables=True)
            found.setdefault(passage.text, passage)
            if len(found) == limit:
                break
        return [*found.values()]


def _boosts(keys: Sequence[Key], boosted: Mask, plan: Plan) -> dict[Key, float]:
    """Of the boosts whose conditions a page meets, the last holds."""
    return {keys[row]: plan.boosts[n][1] for row, n in np.argwhere(boosted).tolist()}
