"""Spacing out the browser's requests to a site, and keeping that wait off the page's time."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext

from seospider.core.fetching import HttpResponse
from seospider.frontier.politeness import retry_after

MAX_WAIT = 300  # seconds for one page: ten requests under Crawl-delay: 30
_OVERLOADED = (429, 503)


class TooLongError(Exception):
    """The site's next turn is further off than the caller can wait."""


class Throttle:
    """One site's delay, from each response to the next request. All pages share it."""

    def __init__(self, delay: float) -> None:
        self.delay = delay
        self._last_response = self._retry_at = -float("inf")
        self._one_at_a_time = asyncio.Lock()

    def restart_delay(self) -> None:
        self._last_response = time.monotonic()

    def obey_retry_after(self, response: HttpResponse) -> bool:
        """Hold back all requests if `response` asks for that. True if it does."""
        seconds = retry_after(response, time.time()) if response.status in _OVERLOADED else 0
        self._retry_at = max(self._retry_at, time.monotonic() + seconds)
        return seconds > 0

    def retry_in(self) -> float:
        """The seconds that are left of a Retry-After."""
        return max(self._retry_at - time.monotonic(), 0)

    @asynccontextmanager
    async def turn(self, longest_wait: float) -> AsyncIterator[None]:
        """Wait until a request may be sent. The block sends it and reads the response."""
        async with self._one_at_a_time if self.delay else nullcontext():
            while (wait := self._ready_at() - time.monotonic()) > 0:
                if wait > longest_wait:
                    raise TooLongError(f"the site wants no request for {wait:.0f} seconds")
                await asyncio.sleep(wait)
            try:
                yield
            finally:
                self.restart_delay()

    def _ready_at(self) -> float:
        return max(self._last_response + self.delay, self._retry_at)


class PageClock:
    """A clock that stands still while a page has requests pending and none is being downloaded.

    It stops for at most `MAX_WAIT` seconds at each step, so that every page comes to an end.
    """

    def __init__(self) -> None:
        self._pending = self._downloading = 0
        self._waited, self._most, self._updated = 0.0, float(MAX_WAIT), time.monotonic()

    def renew(self) -> None:
        self._update()
        self._most = self._waited + MAX_WAIT

    def now(self) -> float:
        self._update()
        return self._updated - self._waited

    def wait_left(self) -> float:
        self._update()
        return self._most - self._waited

    @contextmanager
    def pending(self) -> Iterator[None]:
        self._update(pending=1)
        try:
            yield
        finally:
            self._update(pending=-1)

    @contextmanager
    def downloading(self) -> Iterator[None]:
        self._update(downloading=1)
        try:
            yield
        finally:
            self._update(downloading=-1)

    def _update(self, pending: int = 0, downloading: int = 0) -> None:
        now = time.monotonic()
        if self._pending and not self._downloading:
            self._waited = min(self._waited + now - self._updated, self._most)
        self._updated = now
        self._pending += pending
        self._downloading += downloading
