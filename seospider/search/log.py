"""Noting what searchers see and click, at no cost to the search, and reading that back.

The log is only a hint, so a damaged one stops nothing: it is set aside, and a new one begins.
"""

import re
import sqlite3
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cache
from typing import TypeVar

from cachetools import LRUCache

from seospider.core.folder import DataFolder
from seospider.core.personal_data import Mask
from seospider.core.terminal import complain
from seospider.core.text import tidy
from seospider.core.urls import bare, site_of
from seospider.index.query.request import Request
from seospider.search.results import Results
from seospider.store.daily import Asker, Daily, Event
from seospider.store.opening import copy_database
from seospider.store.searches import (
    Asked,
    Click,
    Interest,
    Searches,
    site_searched,
    suggests_damage,
)

_T = TypeVar("_T")

PAGES_LOGGED = 3  # of results; few people go further
SHOWN, CLICKED = 0.3, 3.0  # interest; about one result in ten is clicked
FLUSH_AFTER = 0.25  # seconds
URLS_REMEMBERED = 10_000
_complain_once = cache(complain)


def _set_aside_if_damaged(folder: DataFolder) -> bool:
    path, aside = folder.searches, folder.searches.with_suffix(".sqlite.damaged")
    with closing(Searches(path)) as searches:
        if not (damage := searches.damage()):
            return False
    news = f"{path} is damaged ({damage[:100]})."
    try:
        path.replace(aside)
    except OSError as error:
        _complain_once(f"{news} It is ignored, since it cannot be moved: {error.strerror}.")
    else:
        complain(f"{news} It is now {aside.name}, and a new search log begins.")
    return True


def _unless_damaged(folder: DataFolder, use: Callable[[Searches], _T]) -> _T | None:
    """None if `use` failed on a damaged file. Its failure on a sound one is raised."""
    try:
        with closing(Searches(folder.searches)) as searches:
            return use(searches)
    except (sqlite3.Error, ValueError) as error:
        if not (suggests_damage(error) and _set_aside_if_damaged(folder)):
            raise
        return None


def back_up_searches(folder: DataFolder, copy: DataFolder) -> None:
    """Copy the log in the format that it has, unless it is missing or damaged."""
    if folder.searches.exists() and not _set_aside_if_damaged(folder):
        copy_database(folder.searches, copy.searches)


def _as_logged(query: str) -> str:
    """People look up their own ID numbers, and may get a digit wrong."""
    return re.sub(r"(?<=\d{3})\d{12,}", lambda run: "*" * len(run[0]), Mask().over(tidy(query)))


def _site_of(query: str, request: Request) -> str:
    return "" if request.sites[1:] else site_searched(query, "".join(request.sites))


class LoggedSearches:
    """A log that is missing or damaged reads as empty."""

    def __init__(self, folder: DataFolder) -> None:
        self._folder = folder

    def _read(self, read: Callable[[Searches], _T]) -> _T | None:
        return _unless_damaged(self._folder, read) if self._folder.searches.exists() else None

    def interest(self, url: str) -> Interest:
        return self._read(lambda searches: searches.interest(url)) or Interest()

    def interests(self, since: float) -> dict[str, Interest]:
        """From `since` until now. A `since` in the future, from a wrong clock, is ignored."""
        now = time.time()
        start = since if since <= now else 0
        return self._read(lambda searches: searches.interests(start, now)) or {}

    def queries(self) -> list[Asked]:
        """The most recent last."""
        return self._read(Searches.queries) or []

    def daily(self, read: Callable[[Daily], _T]) -> _T | None:
        return self._read(lambda searches: read(searches.daily))


class SearchLog:
    """Collects in memory, and writes from another thread."""

    def __init__(self, folder: DataFolder) -> None:
        self._folder = folder
        self._lock, self._writing = threading.Lock(), threading.Lock()
        self._interests: defaultdict[str, float] = defaultdict(float)
        self._events: list[Asked | Click | Event] = []
        self._shown_for = LRUCache[str, str](URLS_REMEMBERED)  # the latest query, by URL
        self._timer: threading.Timer | None = None

    def searched(
        self, asker: Asker, request: Request, results: Results, is_indexed: Callable[[str], bool]
    ) -> None:
        """Anyone can make up a site, so only one that `is_indexed` gets counts by day."""
        if not (query := _as_logged(request.query)):
            return
        site, found = _site_of(query, request), (results.total, results.full_matches)
        counted = site if site and (results.total or is_indexed(site)) else ""
        if not results.total:  # a card is an answer, and a visitor's own filter is no site's fault
            found = (len(results.cards) or results.unfiltered * (not request.sites),) * 2
        is_shown = asker is not Asker.ASSISTANT  # which chooses no hit, and shows none to anyone
        with self._lock:
            for hit in results.hits if is_shown and results.page <= PAGES_LOGGED else ():
                self._interests[hit.url] += SHOWN
                self._shown_for[hit.url] = query
            if results.page == 1:
                self._events.append(Event(asker, counted, query, *found))
                self._events += [Asked(query, site, 1, *found, 1)] * is_shown
            self._flush_soon()

    def clicked(self, asker: Asker, url: str, query: str | None) -> None:
        """Without a query, the click goes to the last one that showed the page."""
        with self._lock:
            self._interests[url] += CLICKED
            query = _as_logged(query or self._shown_for.get(url, ""))
            self._events += Click(query), Event(asker, bare(site_of(url)), query, url=url)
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
                interests, events = self._interests, self._events
                self._interests, self._events, self._timer = defaultdict(float), [], None

            def write(searches: Searches) -> bool:
                searches.add(interests, events, time.time())
                return True

            with suppress(sqlite3.Error):  # on a read-only or full disk, searching goes on
                if not _unless_damaged(self._folder, write):
                    _unless_damaged(self._folder, write)  # to the new log
