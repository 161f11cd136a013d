"""Searching from Python."""

import copy
import os
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral
from typing import Self, TypedDict, TypeVar, Unpack

from seospider.core.audience import Audience
from seospider.core.configuration import is_on
from seospider.core.errors import InputError, SeospiderError
from seospider.core.folder import DataFolder
from seospider.core.page import fields_by_name
from seospider.index.analysis import dictionaries
from seospider.index.document import Document
from seospider.index.query.conditions import EVERYTHING
from seospider.index.query.filters import on_site
from seospider.index.query.request import Moment, Request, Sites, Sort, check_type, sites_in
from seospider.indexer.opening import ensure_current
from seospider.search.live import LiveSearcher
from seospider.search.log import SearchLog
from seospider.search.results import Facets, Passage, Results, TextSnapshot
from seospider.search.searcher import Searcher
from seospider.store.daily import Asker

MOST_COMPLETIONS = MOST_PASSAGES = 50
FEWEST_SOURCES = 10  # hits, whose passages are compared

_T = TypeVar("_T")


class Options(TypedDict, total=False):
    site: Sites  # as `site:` in the query; with several, any of them
    filetype: str | None
    site_name: str | None  # these four match exactly
    column: str | None
    category: str | None
    fields: Mapping[str, str] | None
    since: Moment  # published on or after this day
    until: Moment
    sort: Sort
    address_only: bool  # False leaves out the pages that the spider could not read
    forbidden: bool  # False leaves out only those that robots.txt forbids
    facets: bool  # True fills `Results.facets`
    related: bool  # True fills `Results.related`
    parts: bool  # False leaves `Hit.parts` empty


class SearchEngine:
    """Searches a data folder. Threads can share one engine, and it follows new commits."""

    def __init__(
        self, data: str | os.PathLike[str] | None = None, *, log: bool = True, private: bool = True
    ) -> None:
        """`log=False`, or `SEARCH_LOG = false` in `settings.toml`, turns the search log off.
        `private=False` searches as the public does through `serve`: only the public pages, with ID
        and card numbers withheld.

        A folder from an older version is upgraded first, with a warning through `logging`.
        """
        check_type("data", data, str | os.PathLike | None, "the path of a data folder")
        check_type("log", log, bool, "True or False")
        check_type("private", private, bool, "True or False")
        self._folder = folder = DataFolder.at(data)
        self._audience = Audience.OWNER if private else Audience.PUBLIC
        self._asker = Asker.PROGRAM
        ensure_current(folder)
        self._live: LiveSearcher | None = LiveSearcher(folder)
        self._use(lambda _: None)
        # With no store, nothing would ever read the log.
        wanted = is_on(folder.settings(), "SEARCH_LOG") and not self._is_stateless
        self._log = SearchLog(folder) if log and wanted else None

    def shown_to(self, audience: str | Audience, *, asker: str = "program") -> Self:
        """The same engine, as it answers "public", "internal" or "owner". The log counts its
        searches as those of a "visitor", a "program" or an "assistant".

        The two share their caches and their log, and only this one need be closed.
        """
        if self._live:
            self._live.follow_rules()
        view = copy.copy(self)
        view._audience, view._asker = Audience.of_viewer(audience), Asker.named(asker)
        return view

    @property
    def _is_stateless(self) -> bool:
        """Whether the folder only searches an index that others write."""
        return not (self._folder.store.exists() or self._folder.index.exists())

    def search(
        self, query: str, page: int = 1, per_page: int = 10, **options: Unpack[Options]
    ) -> Results:
        request = Request.of(query, page=page, per_page=per_page, **options)
        results = self._use(lambda searcher: searcher.search(request))
        if self._log:
            self._log.searched(self._asker, request, results, self.has_pages)
        return results

    def passages(self, query: str, limit: int = 5, **options: Unpack[Options]) -> list[Passage]:
        """The passages that are likeliest to answer the query, from any pages. It takes the filters
        of `search`, and is logged as an assistant's search."""
        _check_limit(limit, MOST_PASSAGES)
        options |= Options(address_only=False, facets=False, parts=False)
        request = Request.of(query, per_page=max(limit, FEWEST_SOURCES), **options)
        passages, search = self._use(lambda searcher: searcher.passages(request, limit))
        if self._log:
            found = Results(query, search.total, 1, limit, [], full_matches=search.full_matches)
            self._log.searched(Asker.ASSISTANT, request, found, self.has_pages)
        return passages

    def has_pages(self, site: str | None = None) -> bool:
        """Whether the engine's audience may see any page at all, or any on `site`."""
        check_type("site", site, str | None, "a string")
        return self._use(
            lambda searcher: searcher.reader.count(on_site(site) if site else EVERYTHING) > 0
        )

    def complete(self, prefix: str, limit: int = 8, *, site: Sites = None) -> list[str]:
        """Queries that finish `prefix`, which may be pinyin. They come from the indexed pages."""
        check_type("prefix", prefix, str, "a string")
        _check_limit(limit, MOST_COMPLETIONS)
        sites = sites_in(site)
        return self._use(lambda searcher: searcher.offers.completions(prefix, limit, sites))

    def hot_searches(self, site: Sites = None) -> list[str]:
        """Queries to offer before anything is typed."""
        sites = sites_in(site)
        return self._use(lambda searcher: searcher.offers.hot(sites))

    def facets(self, query: str, **options: Unpack[Options]) -> Facets:
        """How many hits choosing each site, type of file, column or value of a field gives."""
        request = Request.of(query, **options)
        return self._use(lambda searcher: searcher.facets(request))

    def overview(self) -> Facets:
        """How many of all the pages each site, type of file, category and column has."""
        return self._use(Searcher.everything)

    @property
    def listed_fields(self) -> list[str]:
        """The names in the `fields` of `sites.toml`."""
        return self._use(lambda searcher: list(searcher.listed_fields))

    def site_name(self, site: str) -> str:
        """What a site in `Facets.sites` is called, if that is known."""
        check_type("site", site, str, "a string")
        return self._use(lambda searcher: searcher.name_of(site))

    def site_logo(self, site: str) -> str:
        """The logo's file name from `sites.toml`, if any of the site's pages can be seen."""
        return self._use(lambda searcher: searcher.logo_of(site))

    def site_names(self, sites: Iterable[str]) -> dict[str, str]:
        """`site_name` for each of the sites."""
        listed = [*sites]
        return self._use(lambda searcher: {site: searcher.name_of(site) for site in listed})

    def title_of(self, url: str) -> str:
        """The title of the page at `url`, or "" if a search cannot return that page."""
        return (document.title or url) if (document := self._document(url)) else ""

    def snapshot(self, url: str, query: str = "") -> TextSnapshot | None:
        """The text of a hit as it was indexed, unless the page says noarchive."""
        document = self._document(url)
        if document is None or not document.has_snapshot:
            return None
        marker = self._use(lambda searcher: searcher.marker(query))
        return TextSnapshot(
            document.url,
            document.title,
            document.text,
            document.published,
            marker.whole(document.title).html(),
            "\n".join(marker.whole(line).html() for line in document.text.split("\n")),
            fields_by_name(document.fields, document.lists),
        )

    def record_click(self, url: str, query: str | None = None, *, forbidden: bool = True) -> bool:
        """Note that a searcher chose this hit of `query`. False, and nothing noted, if it is not
        indexed. With `forbidden=False`, a page that robots.txt forbids counts as not indexed."""
        check_type("query", query, str | None, "a string")
        document = self._document(url)
        if document is None or (document.forbidden and not forbidden):
            return False
        if self._log:
            self._log.clicked(self._asker, document.url, query)
        return True

    @property
    def needs_reindex(self) -> bool:
        """Whether `userdict.txt` has changed since the index was built. Until it is built again,
        queries are cut with the old dictionary, as the indexed pages were."""
        indexed_with = self._use(lambda searcher: searcher.reader.checkpoint.user_words)
        return not self._is_stateless and indexed_with != dictionaries.read_user_words(self._folder)

    def _document(self, url: str) -> Document | None:
        check_type("url", url, str, "a string")
        return self._use(lambda searcher: searcher.document_at(url))

    def _use(self, work: Callable[[Searcher], _T]) -> _T:
        if self._live is None:
            raise SeospiderError("This SearchEngine is closed.")
        return self._live.use(work, self._audience)

    def close(self) -> None:
        if self._live:
            self._live.close()
        self._live = None
        if self._log:
            self._log.flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _check_limit(limit: int, most: int) -> None:
    check_type("limit", limit, Integral, "a whole number")
    if not 1 <= limit <= most:
        raise InputError(f"limit must be from 1 to {most}, not {limit}.")
