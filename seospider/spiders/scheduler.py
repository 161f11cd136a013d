"""The frontier as a Scrapy scheduler."""

import asyncio
import time
from typing import Protocol, Self, cast

from scrapy import Request
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler

from seospider.core.fetching import Task


class TaskSource(Protocol):
    """What the scheduler needs of a spider."""

    def lease(self) -> Task | None: ...
    def next_at(self) -> float | None: ...
    def has_work(self) -> bool: ...
    def request_for(self, task: Task) -> Request: ...


class FrontierScheduler(BaseScheduler):
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._source = cast("TaskSource", crawler.spider)
        self._alarm: asyncio.TimerHandle | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def has_pending_requests(self) -> bool:
        return self._source.has_work()

    def enqueue_request(self, request: Request) -> bool:  # noqa: ARG002
        """Refuse: URLs reach the frontier through the store, with the page that holds them."""
        return False

    def next_request(self) -> Request | None:
        if task := self._source.lease():
            return self._source.request_for(task)
        if self._alarm:
            self._alarm.cancel()
        if (at := self._source.next_at()) is not None:
            self._alarm = asyncio.get_event_loop().call_later(at - time.time(), wake, self._crawler)
        return None


def wake(crawler: Crawler) -> None:
    """Have the engine ask for a request now. Left alone, it asks every five seconds."""
    if slot := crawler.engine._slot:
        slot.nextcall.schedule()
