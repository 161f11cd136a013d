"""From a request to a page of results: plan, match, rank, present, and correct the spelling."""

from dataclasses import replace
from datetime import date
from functools import cached_property

from seospider.core.page import PageType
from seospider.index.analysis.lexicon import Lexicon
from seospider.index.backend import IndexReader, Matches, Order
from seospider.index.document import Document
from seospider.index.query.conditions import Equals
from seospider.index.query.plan import plan_query
from seospider.index.query.request import Request
from seospider.index.query.syntax import Query, parse
from seospider.index.spelling.completion import Completer
from seospider.index.spelling.correction import Corrector
from seospider.index.spelling.decoding import Decoder
from seospider.search import blending, ranking
from seospider.search.facets import count_facets
from seospider.search.hits import make_block, make_hits
from seospider.search.intent import Intent, intent_of
from seospider.search.pins import Pins
from seospider.search.results import Block, Facets, Results
from seospider.search.snippets import Highlighter
from seospider.search.units import Directory

MOST_HOMES = 1_000  # the most prominent sites, whose names a query is checked for


class Searcher:
    """Searches one commit of the index. Any number of threads can share it."""

    def __init__(self, reader: IndexReader, lexicon: Lexicon, pins: Pins, today: date) -> None:
        self._pins = pins
        self.reader, self._lexicon, self._today = reader, lexicon, today
        decoder = Decoder(reader.ngrams)
        self._corrector = Corrector(reader, lexicon, decoder)
        self.complete = Completer(reader, decoder).complete

    def search(self, request: Request) -> Results:
        results = self.search_as_typed(request)
        correction = self._corrector.correct(
            request.query, lambda text: plan_query(parse(text), request, self._lexicon).condition
        )
        if correction is None:
            return results
        if correction.clear and not results.total:
            results = self.search_as_typed(replace(request, query=correction.query))
            results = replace(results, query=request.query, corrected=True)
        return replace(results, suggestion=correction.query)

    def search_as_typed(self, request: Request) -> Results:
        query = parse(request.query)
        intent = self._intent_of(query)
        matches, highlighter = self._match(query, request, intent)
        in_unit = self._in_unit(query, request, intent) if intent.site else None
        ranked = ranking.rank(self.reader, matches, request, intent, in_unit)
        hits = make_hits(self.reader, ranked, highlighter)
        blocks = self._blocks(query, request, matches, highlighter)
        return Results(request.query, matches.total, request.page, request.per_page, hits, blocks)

    def facets(self, request: Request) -> Facets:
        query = parse(request.query)
        matches, _ = self._match(query, request, self._intent_of(query))
        return count_facets(self.reader, matches)

    def name_of(self, site: str) -> str:
        """By the site's most prominent page."""
        keys = self.reader.select(Equals("site", site), Order.PRIOR, 1)
        return next((document.site_name for document in self.reader.documents(keys)), "")

    def document_at(self, url: str) -> Document | None:
        keys = self.reader.select(Equals("url", url), Order.SHORTEST, 1)
        return next(iter(self.reader.documents(keys)), None)

    @cached_property
    def _directory(self) -> Directory:
        homes = self.reader.select(Equals("page_type", PageType.HOME), Order.PRIOR, MOST_HOMES)
        return Directory(list(self.reader.documents(homes)), self._lexicon.segmenter)

    def _intent_of(self, query: Query) -> Intent:
        return intent_of(query.text, self.reader, self._lexicon, self._directory, self._pins)

    def _match(self, query: Query, request: Request, intent: Intent) -> tuple[Matches, Highlighter]:
        query = replace(query, text=intent.subject)
        plan = replace(plan_query(query, request, self._lexicon), invited=intent.invited)
        return self.reader.match(plan), Highlighter(query, plan.highlighted)

    def _in_unit(self, query: Query, request: Request, intent: Intent) -> Matches:
        matches, _ = self._match(query, request, Intent(intent.subject_in_unit))
        return matches.narrowed(Equals("site", intent.site))

    def _blocks(
        self, query: Query, request: Request, matches: Matches, highlighter: Highlighter
    ) -> list[Block]:
        if not query.text or request.page > 1 or request.sort == "date":
            return []
        subject, asked = blending.subject_of(query.text)
        if asked:
            matches, highlighter = self._match(query, request, Intent(subject))
        chosen = blending.choose_blocks(self.reader, subject, asked, matches, self._today)
        blocks = (
            make_block(self.reader, kind, ranking.load(self.reader, matches, best), highlighter)
            for kind, best in chosen
        )
        return [block for block in blocks if block.hits]
