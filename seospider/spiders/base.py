"""What every spider shares: tasks go out as requests, and come back as visits."""

import math
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Any, Self

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure as TwistedFailure

from seospider.core.fetching import Failure, FetchResult, Task
from seospider.fetch.conversion import from_error, from_response, to_request
from seospider.index.analysis.words import Segmenter
from seospider.pipelines.render import Abandoned
from seospider.spiders.scheduler import wake


class TaskSpider(Spider, ABC):
    segmenter: Segmenter

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        crawler.signals.connect(spider.opened, signals.spider_opened)
        crawler.signals.connect(spider._not_written, signals.item_error)
        crawler.signals.connect(spider._dropped, signals.item_dropped)
        crawler.signals.connect(spider._replaced, signals.request_dropped)
        return spider

    @abstractmethod
    def opened(self) -> None: ...

    @abstractmethod
    def record(self, result: FetchResult) -> None: ...

    @abstractmethod
    def fail(self, error: Exception) -> None:
        """Stop, and have the command report `error`."""

    @property
    def cut_off(self) -> float:
        """The time at which unfinished tasks are given up."""
        return math.inf

    async def start(self) -> AsyncIterator[Any]:
        """Nothing: all requests come from the scheduler."""
        return
        yield

    def wake(self) -> None:
        wake(self.crawler)

    def request_for(self, task: Task) -> Request:
        request = to_request(task)
        request.errback = self._download_failed
        return request

    def parse(self, response: Response) -> list[FetchResult]:
        return [from_response(response.meta["task"], response)]

    def _download_failed(self, failure: TwistedFailure) -> list[FetchResult]:
        assert failure.value
        return [from_error(failure.request.meta["task"], failure.value)]  # type: ignore[attr-defined]

    def _replaced(self, request: Request) -> None:
        """A middleware swapped our request for its own, which the frontier cannot vouch for."""
        if task := request.meta.get("task"):
            self.record(
                FetchResult(
                    task, failure=Failure.UNREADABLE, detail="a middleware replaced the request"
                )
            )

    def _dropped(self, item: FetchResult, exception: Exception) -> None:
        if not isinstance(exception, Abandoned):
            self._not_written(item)

    def _not_written(self, item: FetchResult, failure: TwistedFailure | None = None) -> None:
        """A pipeline raised or dropped the page. Record that, so that the crawl moves on."""
        detail = (
            f"a pipeline failed: {failure.value!r}"[:200] if failure else "dropped by a pipeline"
        )
        try:
            self.record(
                replace(item, page=None, listing=None, failure=Failure.UNREADABLE, detail=detail)
            )
        except Exception as error:  # noqa: BLE001 - or the crawl would wait for it for ever
            self.fail(error)
