"""What every spider shares: a task goes out as a request, and a page comes back as an item."""

import asyncio
import math
import time
from collections.abc import AsyncIterator
from inspect import signature
from typing import Any, Self

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from scrapy.settings import BaseSettings

from seospider.core.configuration import warn_of_misspellings
from seospider.core.fetching import FetchResult, Task
from seospider.crawl.configuration import load_user_settings
from seospider.fetch.conversion import to_request
from seospider.index.analysis.words import STANDARD, Segmenter
from seospider.pipelines.item import PageItem
from seospider.spiders import engine, wiring
from seospider.spiders.callbacks import Callbacks
from seospider.spiders.components import users_components
from seospider.spiders.deadlines import Deadlines, LimitedSignals
from seospider.spiders.open_tasks import OpenTasks

_OUR_MODULES = {
    f"seospider.spiders.{name}"
    for name in ("base", "crawling", "batch", "incremental", "vertical", "worker")
}


class TaskSpider(Spider):
    """A subclass of ours says where tasks come from. One of the user's has `parse_page`."""

    segmenter: Segmenter = STANDARD
    open_tasks: OpenTasks
    callbacks: Callbacks
    deadlines: Deadlines
    cut_off = math.inf  # the time at which unfinished tasks are given up
    own_arguments: dict[str, Any]  # those that a user's subclass took
    _idle_since = 0.0

    def parse_page(self, response: HtmlResponse, item: PageItem) -> Any:  # noqa: ARG002
        """Override it to change `item`, to yield URLs to crawl, or to raise `DropItem`."""
        return self.parse(response)

    def parse(self, response: Response, **kwargs: Any) -> Any:  # noqa: ARG002
        return ()

    async def start(self) -> AsyncIterator[Any]:
        """Nothing: all requests come from the scheduler."""
        return
        yield

    # Where tasks come from

    def take_job(self, arguments: dict[str, Any]) -> None:
        raise NotImplementedError

    def start_job(self) -> None:
        raise NotImplementedError

    async def finish_job(self, reason: str) -> None:
        raise NotImplementedError

    def lease(self) -> Task | None:
        raise NotImplementedError

    def next_at(self) -> float | None:
        return None

    def has_work(self) -> bool:
        raise NotImplementedError

    def record(self, result: FetchResult) -> None:
        raise NotImplementedError

    # Setting up

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        load_user_settings(settings)
        warn_of_misspellings(settings)
        wiring.install_pipelines(settings)
        if settings.getbool("FRONTIER_ENABLED", True):
            wiring.install_frontier(settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        settings = crawler.settings
        own = {name: kwargs.pop(name) for name in list(kwargs) if cls._takes(name)}

        def users_modules() -> set[str]:  # asked each time, since add-ons are yet to add theirs
            return {c.__module__ for c in (*users_components(settings), *cls.users_classes())}

        deadlines = Deadlines(users_modules, settings.getfloat("COMPONENT_TIMEOUT"))
        crawler.signals = LimitedSignals(crawler, deadlines)
        spider = super().from_crawler(crawler, *args, **own)
        spider.deadlines, spider.own_arguments = deadlines, own
        spider.open_tasks = OpenTasks(spider.record)
        spider.callbacks = Callbacks(spider)
        if settings.getbool("FRONTIER_ENABLED", True):
            spider.take_job(kwargs)
            spider._connect_signals()
        return spider

    @classmethod
    def users_classes(cls) -> list[type]:
        """Those that it derives from, which are neither ours nor a library's."""
        subclasses = (base for base in cls.__mro__ if issubclass(base, TaskSpider))
        return [base for base in subclasses if base.__module__ not in _OUR_MODULES]

    @classmethod
    def _takes(cls, argument: str) -> bool:
        """Whether the user's class has an attribute or an `__init__` parameter of that name."""
        return any(
            argument in vars(base)
            or ("__init__" in vars(base) and argument in signature(base).parameters)
            for base in cls.users_classes()
        )

    def _connect_signals(self) -> None:
        for handler, signal in (
            (self.start_job, signals.spider_opened),
            (self.finish_job, signals.spider_closed),
            (self.callbacks.item_dropped, signals.item_dropped),
            (self.callbacks.component_failed, signals.item_error),
            (self.callbacks.component_failed, signals.spider_error),
            (self._idle, signals.spider_idle),
            (self.deadlines.stop, signals.engine_stopped),
        ):
            self.crawler.signals.connect(handler, signal)

    # Running

    def wake(self) -> None:
        engine.wake(self.crawler)

    def is_ending(self) -> bool:
        return engine.is_closing(self.crawler) or time.time() >= self.cut_off

    def _idle(self) -> None:
        """An extension may keep an idle spider open, but not for ever."""
        self._idle_since = self._idle_since or time.monotonic()
        if time.monotonic() - self._idle_since > self.deadlines.seconds:
            self._closing = asyncio.ensure_future(
                self.crawler.engine.close_spider_async(reason="finished")
            )

    def request_for(self, task: Task) -> Request:
        self._idle_since = 0.0
        request = to_request(task)
        request.meta["seconds_left"] = self.cut_off - time.time() + 0.1
        return request

    async def read_response(self, response: Response) -> list[Any]:
        """The callback of every request."""
        return await self.callbacks.response_arrived(response)
