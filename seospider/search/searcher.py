"""From a request to a page of results: plan, match, rank, present, and correct the spelling.

A search goes to the index three times: for the counts that its plan rests on, for the hits and
their totals, and for the pages that it shows. Each step asks all its questions before it reads any
answer, so on a cluster it is one request.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import cache, lru_cache, partial
from typing import NamedTuple

from msgspec import structs

from seospider.core.personal_data import Mask
from seospider.core.text import fold
from seospider.index.analysis.lexicon import Lexicon
from seospider.index.backend import IndexReader, Matches, Order, Wanted
from seospider.index.document import Document
from seospider.index.query.conditions import NOTHING, Condition, Equals, all_of, any_of
from seospider.index.query.filters import filters_of, visible_to
from seospider.index.query.plan import Plan, plan_query
from seospider.index.query.request import Request
from seospider.index.query.syntax import Query, parse
from seospider.index.query.terms import terms_of
from seospider.index.spelling.completion import Completer
from seospider.index.spelling.correction import Corrector
from seospider.index.spelling.decoding import Decoder
from seospider.index.spelling.lattices import FAMILIAR
from seospider.search import answers
from seospider.search.answers import SOURCES, extracts
from seospider.search.blending import Blocks
from seospider.search.clues import clues_of
from seospider.search.coverage import Coverage, having
from seospider.search.facets import MOST_SITES, FacetCounter
from seospider.search.hits import MOST_DUPLICATES, Presenter
from seospider.search.intent import Intent, Interpreter
from seospider.search.marking import Marker
from seospider.search.masking import asks_for_a_number, masked_facets, with_sealed_numbers
from seospider.search.pins import Pins
from seospider.search.ranking import Leaders, Ranking, unranked
from seospider.search.results import Facets, Results


class _Planned(NamedTuple):
    query: Query  # with the subject as its loose text
    intent: Intent
    coverage: Coverage
    filters: dict[str, Condition]
    plan: Plan  # without the filters, so that choosing one does not change what counts as a hit


class Searcher:
    """Searches one commit of the index. Any number of threads can share it."""

    def __init__(
        self,
        reader: IndexReader,
        lexicon: Lexicon,
        pins: Pins,
        listed_fields: Sequence[str],
        today: date,
        mask: Mask,
    ) -> None:
        self._mask, self._lexicon = mask, lexicon
        self.reader, self.listed_fields, self._today = reader, listed_fields, today
        self._interpreter = cache(partial(Interpreter, reader, lexicon, pins, today))
        decoder = Decoder(reader.ngrams)
        self._corrector = Corrector(reader, lexicon, decoder)
        self.complete = Completer(reader, decoder).complete
        self.name_of = lru_cache(MOST_SITES)(partial(_name_of, reader))

    def search(self, request: Request) -> Results:
        results = self.search_as_typed(request)
        if self._mask.numbers_in(request.query):
            return replace(results, withheld=True)
        # Several pages say it, or it is a short form, so it is no typo.
        if results.full_matches >= (1 if results.synonyms else FAMILIAR):
            return results
        correction = self._corrector.correct(
            request.query, lambda text: self._hits_of(replace(request, query=text))
        )
        if correction is None:
            if results.unfiltered or not filters_of(request):
                return results
            # The filters may be what leaves its correction with no hits.
            return replace(results, unfiltered=self.search(request.unfiltered()).total)
        if correction.clear and not results.unfiltered:
            results = self.search_as_typed(replace(request, query=correction.query))
            results = replace(results, query=request.query, corrected=True)
        return replace(results, suggestion=correction.query)

    def search_as_typed(self, request: Request) -> Results:
        query, intent, coverage, filters, plan = planned = self._planned(request)
        unfiltered = self.reader.match(plan)
        matches = unfiltered.filtered(all_of(*filters.values()))
        totals = [one.total() for one in (matches, matches.filtered(coverage.full), unfiltered)]
        synonyms = {
            one: matches.filtered(having(one, intent.lexicon)).total() for one in intent.synonyms
        }
        counter = FacetCounter(unfiltered, filters) if request.facets else None
        start, stop = request.window
        ranking, blocks = None, {}
        if request.sort == "date":
            candidates = matches.top(stop, "date")()[start:]
        else:
            leaders = Leaders(matches, intent, coverage.full, stop)
            ranking = Ranking(matches, request, intent, leaders, self._in_unit(planned, request))
            if intent.typed and request.page == 1:
                blocks = dict(Blocks(matches, intent, leaders, self._today).chosen())
            candidates = ranking.candidates()

        keys = [*{one.key: None for some in (candidates, *blocks.values()) for one in some}]
        describe = matches.describing(keys, Wanted(MOST_DUPLICATES, request.parts))
        met = matches.meeting(keys, coverage.each)
        pages = dict(zip(keys, zip(self.reader.features(keys), met().tolist()), strict=True))
        marker = Marker(query, plan.highlighted)
        clues = clues_of(plan, (*intent.words, *fold(query.text).split()), matches.weights(), marker.quoted, intent.facts)
        presenter = Presenter(self.reader, describe, marker, clues, coverage)
        shown = (
            presenter.block(kind, unranked(best, pages)) for kind, best in blocks.items() if best
        )
        total, full_matches, without_filters = (one() for one in totals)
        ranked = ranking.ranked(pages, coverage.shares, clues) if ranking else unranked(candidates, pages)
        asks = ranking and request.page == 1 and (intent.is_question or intent.facts)
        best = extracts(ranked[:SOURCES], clues, 1)[:1] if asks else []
        return Results(
            request.query,
            total,
            request.page,
            request.per_page,
            presenter.hits(ranked),
            [block for block in shown if block.hits],
            answer=next((presenter.passage(one) for one in best if one.score >= answers.CONFIDENT), None),
            full_matches=full_matches,
            unfiltered=without_filters,
            synonyms=tuple([synonym for synonym, found in synonyms.items() if found()]),
            facets=self._facets(counter) if counter else None,
        )

    def facets(self, request: Request) -> Facets:
        planned = self._planned(request)
        return self._facets(FacetCounter(self.reader.match(planned.plan), planned.filters))

    def _facets(self, counter: FacetCounter) -> Facets:
        facets = counter.facets(self.reader, self.listed_fields)
        return masked_facets(facets, self._mask) if self._mask.kinds else facets

    def document_at(self, url: str) -> Document | None:
        keys = self.reader.select(Equals("url", url), Order.SHORTEST, 1)
        return next(iter(self.reader.documents(keys)), None)

    def _planned(self, request: Request) -> _Planned:
        query, interpreter = parse(request.query), self._interpreter()

        def rehearse() -> None:
            planned = self._plan(query, request, interpreter)
            self.reader.match(planned.plan)
            self._in_unit(planned, request)

        self.reader.prepare(terms_of(query.text, self._lexicon), rehearse)
        return self._plan(query, request, interpreter)

    def _plan(self, query: Query, request: Request, interpreter: Interpreter) -> _Planned:
        query, filters = with_sealed_numbers(query, self._mask, self.reader), filters_of(request)
        intent = interpreter.intent_of(query)
        query, coverage = (
            structs.replace(query, text=intent.subject),
            Coverage(self.reader, intent.wanted),
        )
        browsed = [any_of(intent.browsed, intent.titled, intent.invited)] if intent.browsed else []
        plan = plan_query(query, intent.lexicon, browsed)
        asked = all_of(plan.condition, *filters.values())
        is_refused = asks_for_a_number(asked, self._mask) or self._mask.numbers_in(request.query)
        among = NOTHING if is_refused else all_of(plan.constraints, visible_to(request))
        constraints = all_of(among, coverage.enough(among))
        plan = structs.replace(plan, constraints=constraints, invited=intent.invited)
        return _Planned(query, intent, coverage, filters, plan)

    def _hits_of(self, request: Request) -> Condition:
        planned = self._planned(request)
        return all_of(planned.plan.condition, *planned.filters.values())

    def _in_unit(self, planned: _Planned, request: Request) -> Matches | None:
        """What the subject alone finds on the site of the unit that the query names."""
        if (intent := planned.intent).unit is None:
            return None
        plan = plan_query(
            structs.replace(planned.query, text=intent.subject_in_unit), intent.lexicon
        )
        among = (intent.unit, visible_to(request), *planned.filters.values())
        return self.reader.match(
            structs.replace(plan, constraints=all_of(plan.constraints, *among))
        )


def _name_of(reader: IndexReader, site: str) -> str:
    """By the site's most prominent page."""
    keys = reader.select(Equals("site", site), Order.PRIOR, 1)
    return next((page.site_name for page in reader.features(keys)), "")
