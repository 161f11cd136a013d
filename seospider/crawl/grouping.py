"""Group commit: fetch results that arrive close together share one transaction.

A result waits here in memory, and the store is locked only while a group is being written. Its
task counts as in flight until then, so a kill costs no more requests than it would without groups.
"""

import asyncio
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from seospider.core.fetching import FetchResult

LARGEST = 32  # results: about a tenth of a second for which other writers must wait
LONGEST_WAIT = 0.05  # seconds


class Arrival(NamedTuple):
    result: FetchResult
    at: float  # its site's delay counts from here, so waiting for a group does not lengthen it


class CommitGroup:
    def __init__(self, commit: Callable[[Sequence[Arrival]], None]) -> None:
        self._commit = commit
        self._arrivals: list[Arrival] = []
        self._timer: asyncio.TimerHandle | None = None

    def add(self, result: FetchResult, in_flight: int) -> None:
        """A group holds half of the tasks in flight at most, so that the rest keep the crawl busy.

        A sign that a site is in trouble does not wait, since it must stop the next request.
        """
        self._arrivals.append(Arrival(result, time.time()))
        is_trouble = result.failure or result.response.status >= 429
        if is_trouble or len(self._arrivals) >= min(in_flight / 2, LARGEST):
            self.flush()
        elif not self._timer:
            self._timer = asyncio.get_running_loop().call_later(LONGEST_WAIT, self.flush)

    def flush(self) -> None:
        if self._timer:
            self._timer.cancel()
        arrivals, self._arrivals, self._timer = self._arrivals, [], None
        if arrivals:
            self._commit(arrivals)
