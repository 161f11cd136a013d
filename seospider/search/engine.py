"""Searching from Python."""

import os
from functools import partial
from numbers import Integral
from typing import Self, TypedDict, Unpack

from seospider.core.errors import InputError, SeospiderError
from seospider.core.folder import DataFolder
from seospider.index.analysis import dictionaries
from seospider.index.document import Document
from seospider.index.query.request import Moment, Request, Sort, check_type
from seospider.indexer.opening import ensure_current
from seospider.search.live import LiveIndex
from seospider.search.log import SearchLog
from seospider.search.results import Facets, Results, TextSnapshot
from seospider.search.searcher import Searcher

MOST_COMPLETIONS = 50


class Options(TypedDict, total=False):
    site: str | None  # as `site:` in the query
    filetype: str | None
    since: Moment  # published on or after this day
    until: Moment
    sort: Sort
    address_only: bool  # False leaves out the pages that the spider could not read
    forbidden: bool  # False leaves out only those that robots.txt forbids


class SearchEngine:
    """Searches a data folder. Threads can share one engine, and it follows new commits."""

    def __init__(self, data: str | os.PathLike[str] | None = None, *, log: bool = True) -> None:
        """`log=False`, or `SEARCH_LOG = false` in `settings.toml`, turns the search log off.

        A folder from an older version is upgraded first, with a warning through `logging`.
        """
        check_type("data", data, str | os.PathLike | None, "the path of a data folder")
        check_type("log", log, bool, "True or False")
        self._folder = folder = DataFolder.at(data)
        ensure_current(folder)
        word_lists = [folder.path / dictionaries.SYNONYMS, folder.path / dictionaries.STOP_WORDS]
        self._index: LiveIndex | None = LiveIndex(
            folder.index, partial(dictionaries.read_lexicon, folder), word_lists
        )
        wanted = str(folder.settings().get("SEARCH_LOG")).lower() not in ("false", "0")
        self._log = SearchLog(folder) if log and wanted else None

    def search(
        self, query: str, page: int = 1, per_page: int = 10, **options: Unpack[Options]
    ) -> Results:
        request = Request(query, page, per_page, **options)
        results = self._searcher().search(request)
        if self._log:
            self._log.searched(request, results)
        return results

    def complete(self, prefix: str, limit: int = 8) -> list[str]:
        """Queries that finish `prefix`, which may be pinyin. They come from the indexed pages."""
        check_type("prefix", prefix, str, "a string")
        check_type("limit", limit, Integral, "a whole number")
        if not 1 <= limit <= MOST_COMPLETIONS:
            raise InputError(f"limit must be from 1 to {MOST_COMPLETIONS}, not {limit}.")
        return self._searcher().complete(prefix, limit)

    def facets(self, query: str, **options: Unpack[Options]) -> Facets:
        """How many hits each site and each type of file has."""
        return self._searcher().facets(Request(query, **options))

    def snapshot(self, url: str) -> TextSnapshot | None:
        """The text of a hit as it was indexed, unless the page says noarchive."""
        document = self._document(url)
        if document is None or not document.has_snapshot:
            return None
        return TextSnapshot(document.url, document.title, document.text, document.published)

    def record_click(self, url: str, *, forbidden: bool = True) -> bool:
        """Note that a searcher chose this hit. False, and nothing noted, if it is not indexed.
        With `forbidden=False`, a page that robots.txt forbids counts as not indexed."""
        document = self._document(url)
        indexed = document is not None and (forbidden or not document.forbidden)
        if indexed and self._log:
            self._log.clicked(url)
        return indexed

    @property
    def needs_reindex(self) -> bool:
        """Whether `userdict.txt` has changed since the index was built. Until it is built again,
        queries are cut with the dictionary that its pages were."""
        indexed_with = self._searcher().reader.manifest.user_words
        return indexed_with != dictionaries.read_user_words(self._folder)

    def _document(self, url: str) -> Document | None:
        check_type("url", url, str, "a string")
        searcher = self._searcher()
        page = searcher.page_of(url) if url.isascii() else None
        return None if page is None else searcher.reader.document(page)

    def _searcher(self) -> Searcher:
        if self._index is None:
            raise SeospiderError("This SearchEngine is closed.")
        return self._index.searcher()

    def close(self) -> None:
        self._index = None
        if self._log:
            self._log.flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
