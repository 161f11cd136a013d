"""Searching one commit of the index, for a query as it was typed or as it was meant."""

from dataclasses import replace
from datetime import date
from functools import cache, lru_cache, partial
from typing import NamedTuple

from seospider.core.personal_data import Mask
from seospider.core.site_config import SiteConfigs
from seospider.core.urls import bare
from seospider.index.analysis.lexicon import Lexicon
from seospider.index.backend import IndexReader, Order
from seospider.index.document import Document
from seospider.index.features import Features
from seospider.index.query.conditions import NOTHING, WAS_READ, Condition, Equals, all_of
from seospider.index.query.filters import on_host, on_site, site_named
from seospider.index.query.plan import plan_query
from seospider.index.query.request import Request
from seospider.index.query.syntax import parse
from seospider.index.spelling.correction import Corrector, Sureness
from seospider.index.spelling.decoding import Decoder
from seospider.index.spelling.lattices import FAMILIAR
from seospider.search.coverage import PLENTY
from seospider.search.facets import MOST_SITES, FacetCounter
from seospider.search.marking import Marker
from seospider.search.masking import masked_facets
from seospider.search.offers import Offers
from seospider.search.owners_lists import OwnersLists
from seospider.search.planning import Planner
from seospider.search.results import Facets, Passage, Results
from seospider.search.search import Search
from seospider.search.site_rules import ConfiguredReader


class _Meant(NamedTuple):
    search: Search  # the one whose hits are shown
    unfiltered: int  # the total that lifting the filters gives
    suggestion: str | None = None


class Searcher:
    """Any number of threads can share it."""

    def __init__(
        self,
        reader: ConfiguredReader,
        lexicon: Lexicon,
        lists: OwnersLists,
        configs: SiteConfigs,
        today: date,
        mask: Mask,
    ) -> None:
        self.reader, self._lists, self._today, self._mask = reader, lists, today, mask
        self.listed_fields = [name for _, fields in configs.given("fields") for name, _ in fields]
        self._planner = cache(partial(Planner, reader, lexicon, lists.pins, configs, today, mask))
        self._corrector = Corrector(reader, lexicon, decoder := Decoder(reader.ngrams))
        self.offers = Offers(reader, lists, decoder, self._planner, today)
        self.name_of = lru_cache(MOST_SITES)(partial(_name_of, reader))
        self.logo_of = lru_cache(MOST_SITES)(partial(_logo_of, reader, configs))

    def search(self, request: Request) -> Results:
        search, unfiltered, suggestion = self._as_meant(request)
        results = search.results(self.listed_fields)
        return replace(
            results,
            query=request.query,
            suggestion=suggestion,
            corrected=results.query != request.query,
            unfiltered=unfiltered,
            synonyms=tuple(self.offers.allowed(results.synonyms, len(results.synonyms))),
            facets=results.facets and masked_facets(results.facets, self._mask),
            withheld=bool(self._mask.numbers_in(request.query)),
            cards=self.offers.cards(request, results.query) if request.page == 1 else [],
            related=self.offers.related(search) if request.related else [],
        )

    def passages(self, request: Request, limit: int) -> tuple[list[Passage], Search]:
        """Only a certain correction is made, since passages carry no notice of one."""
        search = self._as_meant(request, Sureness.CERTAIN).search
        return search.passages(limit), search

    def facets(self, request: Request) -> Facets:
        planned = self._as_meant(replace(request, facets=False)).search.planned
        counter = FacetCounter(self.reader.match(planned.plan), planned.filters)
        return masked_facets(counter.facets(self.reader, self.listed_fields), self._mask)

    def everything(self) -> Facets:
        """The facets of all the pages that were read."""
        plan = plan_query(parse(""), Lexicon(), [WAS_READ])
        return masked_facets(
            FacetCounter(self.reader.match(plan), {}).facets(self.reader, ()), self._mask
        )

    def document_at(self, url: str) -> Document | None:
        keys = self.reader.select(Equals("url", url), Order.SHORTEST, 1)
        return next(iter(self.reader.documents(keys)), None)

    def marker(self, query: str) -> Marker:
        planned = self._planner().plan(Request(query))
        return Marker(planned.query, planned.plan.highlighted)

    def as_typed(self, request: Request) -> Search:
        return Search(self.reader, self._planner().plan(request), self._today)

    def _as_meant(self, request: Request, least: Sureness = Sureness.SAFE) -> _Meant:
        """What a query means does not depend on the filters, or a facet's count would not hold."""
        typed = self.as_typed(request)
        if _is_as_meant(typed) or self._mask.numbers_in(request.query):
            return _Meant(typed, typed.unfiltered)
        correction = self._corrector.correct(
            request.query, partial(self._hits_of, request.unfiltered())
        )
        if correction is None or not self._lists.allows(correction.query):
            return _Meant(typed, typed.unfiltered)
        if correction.sureness >= (Sureness.CERTAIN if typed.unfiltered else least):
            meant = self.as_typed(replace(request, query=correction.query))
            if meant.total:
                return _Meant(meant, meant.unfiltered, correction.query)
            return _Meant(typed, meant.unfiltered)
        has_hits = not typed.planned.filters or self.reader.count(
            self._hits_of(request, correction.query)
        )
        return _Meant(typed, typed.unfiltered, correction.query if has_hits else None)

    def _hits_of(self, request: Request, query: str) -> Condition:
        return self._planner().plan(replace(request, query=query)).hits


def _is_as_meant(search: Search) -> bool:
    """Whether the query has no typo, since several pages have it or it is a short form. A lone
    character is on any page, and a word in letters may be there only as part of an address."""
    words = search.planned.intent.words
    if not all(word[1:] or word.isdecimal() for word in words):
        return False
    enough = PLENTY if any(word.isascii() and word.isalpha() for word in words) else FAMILIAR
    return search.full_matches >= (1 if search.synonyms else enough)


def _most_prominent(reader: IndexReader, site: str) -> list[Features]:
    """A site's best page. With a path, that of the section."""
    host = site_named(site)
    own = all_of(on_host(bare(host)), on_site(site)) if host else NOTHING
    return reader.features(reader.select(own, Order.PRIOR, 1))


def _name_of(reader: IndexReader, site: str) -> str:
    return next((page.site_name for page in _most_prominent(reader, site)), "")


def _logo_of(reader: IndexReader, configs: SiteConfigs, site: str) -> str:
    return next((configs.for_url(page.url).logo for page in _most_prominent(reader, site)), "")
