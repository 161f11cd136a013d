"""Searching from Python."""

import os
from typing import Self

from seospider.folder import DataFolder
from seospider.index.commit import UNREADABLE, damaged
from seospider.index.errors import SeospiderError
from seospider.index.live import LiveIndex
from seospider.index.request import Moment, Request, Sort
from seospider.index.results import Results
from seospider.pipelines.urls import MAX_URL_LENGTH
from seospider.searchlog import SearchLog


class SearchEngine:
    """Searches a data folder. Threads can share one engine, and it follows new commits."""

    def __init__(self, data: str | os.PathLike[str] | None = None, *, log: bool = True) -> None:
        """`log=False`, or `SEARCH_LOG = false` in `settings.toml`, turns the search log off."""
        self._folder = DataFolder.at(data)
        self._index: LiveIndex | None = LiveIndex(self._folder.index)
        logging = log and str(self._folder.settings().get("SEARCH_LOG")).lower() not in (
            "false",
            "0",
        )
        self._log = SearchLog(self._folder) if logging else None

    def search(
        self,
        query: str,
        page: int = 1,
        per_page: int = 10,
        *,
        since: Moment = None,
        until: Moment = None,
        sort: Sort = "relevance",
        address_only: bool = True,
    ) -> Results:
        """One page of hits.

        `since` and `until` keep the pages published within those days. `address_only=False`
        leaves out the pages that the spider could not read.
        """
        if self._index is None:
            raise SeospiderError("This SearchEngine is closed.")
        request = Request(query, page, per_page, since, until, sort, address_only)
        try:
            results = self._index.searcher().search(request)
        except SeospiderError:
            raise
        except UNREADABLE as error:
            raise damaged(self._folder.index, error) from error
        if self._log:
            self._log.searched(results, found=results.total)
        return results

    def record_click(self, url: str) -> None:
        """Note that a searcher chose this hit, so that the page is revisited sooner."""
        if self._log:
            self._log.clicked(url[:MAX_URL_LENGTH])

    def close(self) -> None:
        self._index = None
        if self._log:
            self._log.flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
