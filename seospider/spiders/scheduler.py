"""The frontier as a Scrapy scheduler."""

import asyncio
import time
from collections import deque
from typing import Self, cast

from scrapy import Request
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler

from seospider.core.terminal import complain
from seospider.spiders import engine
from seospider.spiders.base import TaskSpider


class FrontierScheduler(BaseScheduler):
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._spider = cast("TaskSpider", crawler.spider)
        self._tasks = self._spider.open_tasks
        self._ready: deque[Request] = deque()
        self._alarm: asyncio.TimerHandle | None = None
        self._has_refused = False

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        """Also add the time limits: the engine now exists, and no component is open yet."""
        deadlines = cast("TaskSpider", crawler.spider).deadlines
        engine.wrap_component_methods(crawler, deadlines.limited)
        return cls(crawler)

    def has_pending_requests(self) -> bool:
        return self._spider.has_work()

    def enqueue_request(self, request: Request) -> bool:
        """Accept only a task's requests. Others would escape the scope, robots.txt and delays."""
        number = self._tasks.admit(request)
        if number:
            self._crawler.stats.inc_value("scheduler/enqueued")
            request.callback = self._spider.read_response
            request.errback = self._spider.callbacks.download_failed
            if number == 1:
                self._ready.append(request)
            else:  # a middleware's retry, which keeps to its site's delay
                delay = request.meta["task"].delay
                asyncio.get_event_loop().call_later(delay, self._make_ready, request)
        elif "task" not in request.meta and not self._has_refused:
            self._has_refused = True
            complain(
                f"{request} was not sent, nor will any other that the frontier has not chosen. "
                "Give URLs in start_urls, or yield them from parse_page."
            )
        return bool(number)

    def _make_ready(self, request: Request) -> None:
        self._ready.append(request)
        engine.wake(self._crawler)

    def next_request(self) -> Request | None:
        self._tasks.end_lost(engine.requests_in_progress(self._crawler))
        if not self._ready and (task := self._spider.lease()):
            request = self._spider.request_for(task)
            self._tasks.open(request)
            self._crawler.engine.crawl(request)  # which signals it, and hands it back to us
        if not self._ready:
            self._set_alarm()
            return None
        self._crawler.stats.inc_value("scheduler/dequeued")
        self._tasks.send(request := self._ready.popleft())
        return request

    def _set_alarm(self) -> None:
        if self._alarm:
            self._alarm.cancel()
        if (at := self._spider.next_at()) is not None:
            loop = asyncio.get_event_loop()
            self._alarm = loop.call_later(at - time.time(), engine.wake, self._crawler)
