"""Noting what searchers see and click, at no cost to the search."""

import sqlite3
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from seospider.folder import DataFolder
from seospider.index.request import Request
from seospider.index.results import Results
from seospider.index.text import tidy
from seospider.store.searches import Asked, Searches

PAGES_LOGGED = 3  # of results; few people go further
SHOWN, CLICKED = 0.3, 3.0  # interest; about one result in ten is clicked
FLUSH_AFTER = 0.25  # seconds


@contextmanager
def read_searches(folder: DataFolder) -> Iterator[Searches | None]:
    if not folder.searches.exists():
        yield None
        return
    with closing(Searches(folder.searches)) as searches:
        yield None if searches.is_empty() else searches


class SearchLog:
    """Collects in memory, and writes from another thread."""

    def __init__(self, folder: DataFolder) -> None:
        self._folder = folder
        self._lock, self._writing = threading.Lock(), threading.Lock()
        self._interests: defaultdict[str, float] = defaultdict(float)
        self._queries: dict[str, Asked] = {}
        self._timer: threading.Timer | None = None

    def searched(self, request: Request, results: Results) -> None:
        found = 0 if results.corrected else results.total
        with self._lock:
            for hit in results.hits if results.page <= PAGES_LOGGED else ():
                self._interests[hit.url] += SHOWN
            if results.page == 1 and (query := tidy(request.query)):
                self._queries[query] = Asked(
                    self._queries.get(query, Asked(0, 0)).searches + 1, found
                )
            self._flush_soon()

    def clicked(self, url: str) -> None:
        with self._lock:
            self._interests[url] += CLICKED
            self._flush_soon()

    def _flush_soon(self) -> None:
        if self._timer is None:
            self._timer = threading.Timer(FLUSH_AFTER, self.flush)
            self._timer.daemon = False  # so that a program which just ends still writes
            self._timer.start()

    def flush(self) -> None:
        with self._writing:
            with self._lock:
                if self._timer is None:
                    return
                self._timer.cancel()
                interests, queries = self._interests, self._queries
                self._interests, self._queries, self._timer = defaultdict(float), {}, None
            # The log is a hint. On a read-only or full disk, searching goes on without it.
            with suppress(sqlite3.Error), closing(Searches(self._folder.searches)) as searches:
                searches.add(interests, queries, time.time())
