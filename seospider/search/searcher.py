"""From a request to a page of results: plan, match, rank, present, and correct the spelling."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import lru_cache, partial
from itertools import compress

from seospider.core.personal_data import Mask
from seospider.core.text import fold
from seospider.index.analysis.lexicon import Lexicon
from seospider.index.backend import IndexReader, Matches, Order
from seospider.index.document import Document
from seospider.index.query.conditions import NOTHING, Condition, Equals, all_of, any_of
from seospider.index.query.filters import filters_of, visible_to
from seospider.index.query.numbers import respellings
from seospider.index.query.plan import Plan, plan_query
from seospider.index.query.request import Request
from seospider.index.query.syntax import Query, parse
from seospider.index.spelling.completion import Completer
from seospider.index.spelling.correction import Corrector
from seospider.index.spelling.decoding import Decoder
from seospider.search import blending, ranking
from seospider.search.coverage import PLENTY, Coverage, having
from seospider.search.facets import MOST_SITES, count_facets
from seospider.search.hits import Presenter
from seospider.search.intent import Intent, Interpreter
from seospider.search.masking import asks_for_a_number, masked_facets, with_sealed_numbers
from seospider.search.pins import Pins
from seospider.search.results import Facets, Results
from seospider.search.snippets import Highlighter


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
        self._mask = mask
        self.reader, self.listed_fields, self._today = reader, listed_fields, today
        self._interpreter = Interpreter(reader, lexicon, pins, today)
        decoder = Decoder(reader.ngrams)
        self._corrector = Corrector(reader, lexicon, decoder)
        self.complete = Completer(reader, decoder).complete
        self.name_of = lru_cache(MOST_SITES)(partial(_name_of, reader))

    def search(self, request: Request) -> Results:
        results = self.search_as_typed(request)
        if self._mask.numbers_in(request.query):
            return replace(results, withheld=True)
        # Many pages say it, or it is a short form, so it is no typo.
        if results.full_matches >= (1 if results.synonyms else PLENTY):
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
        query, intent, coverage, plan = self._plan(request)
        unfiltered = self.reader.match(plan)
        matches = unfiltered.filtered(all_of(*filters_of(request).values()))
        in_unit = self._in_unit(query, request, intent)
        ranked = ranking.rank(self.reader, matches, request, intent, in_unit)
        highlighter = Highlighter(replace(query, text=intent.subject), plan.highlighted)
        presenter = Presenter(self.reader, matches, highlighter, coverage, with_parts=request.parts)
        has_blocks = query.text and request.page == 1 and request.sort != "date"
        chosen = blending.choose_blocks(intent, matches, self._today) if has_blocks else ()
        blocks = (presenter.block(kind, ranking.load(self.reader, best)) for kind, best in chosen)
        return Results(
            request.query,
            matches.total,
            request.page,
            request.per_page,
            presenter.hits(ranked),
            [block for block in blocks if block.hits],
            full_matches=matches.narrowed(coverage.full).total,
            unfiltered=unfiltered.total,
            synonyms=_synonyms_found(intent, matches),
            facets=self._facets(unfiltered, request) if request.facets else None,
        )

    def facets(self, request: Request) -> Facets:
        *_, plan = self._plan(request)
        return self._facets(self.reader.match(plan), request)

    def _facets(self, unfiltered: Matches, request: Request) -> Facets:
        facets = count_facets(self.reader, unfiltered, filters_of(request), self.listed_fields)
        return masked_facets(facets, self._mask) if self._mask.kinds else facets

    def document_at(self, url: str) -> Document | None:
        keys = self.reader.select(Equals("url", url), Order.SHORTEST, 1)
        return next(iter(self.reader.documents(keys)), None)

    def _plan(self, request: Request) -> tuple[Query, Intent, Coverage, Plan]:
        """It leaves the filters out, so that choosing one does not change what counts as a hit."""
        query = with_sealed_numbers(parse(request.query), self._mask, self.reader)
        intent = self._interpreter.intent_of(query)
        coverage = Coverage(self.reader, intent.wanted)
        browsed = [any_of(intent.browsed, intent.titled, intent.invited)] if intent.browsed else []
        plan = plan_query(replace(query, text=intent.subject), intent.lexicon, browsed)
        asked = all_of(plan.condition, *filters_of(request).values())
        if asks_for_a_number(asked, self._mask) or self._mask.numbers_in(request.query):
            plan = replace(plan, constraints=NOTHING)
        among = all_of(plan.constraints, visible_to(request))
        plan = replace(plan, constraints=all_of(among, coverage.enough(among)))
        return query, intent, coverage, replace(plan, invited=intent.invited)

    def _hits_of(self, request: Request) -> Condition:
        *_, plan = self._plan(request)
        return all_of(plan.condition, *filters_of(request).values())

    def _in_unit(self, query: Query, request: Request, intent: Intent) -> Matches | None:
        """What the subject alone finds on the site of the unit that the query names."""
        if intent.unit is None or request.sort == "date":
            return None
        plan = plan_query(replace(query, text=intent.subject_in_unit), intent.lexicon)
        among = (intent.unit, visible_to(request), *filters_of(request).values())
        return self.reader.match(replace(plan, constraints=all_of(plan.constraints, *among)))


def _name_of(reader: IndexReader, site: str) -> str:
    """By the site's most prominent page."""
    keys = reader.select(Equals("site", site), Order.PRIOR, 1)
    return next((document.site_name for document in reader.documents(keys)), "")


def _synonyms_found(intent: Intent, matches: Matches) -> tuple[str, ...]:
    """Those that some hit has. Another spelling of a number is not worth a mention."""
    lexicon = intent.lexicon
    if not lexicon.synonyms:
        return ()
    numbers = {other for _, other in respellings(fold(intent.subject), lexicon.segmenter)}
    given = (one for keyword in lexicon.keywords(intent.subject) for one in keyword.synonyms)
    synonyms = [synonym for synonym in dict.fromkeys(given) if synonym not in numbers]
    return tuple(compress(synonyms, matches.totals([having(one, lexicon) for one in synonyms])))
