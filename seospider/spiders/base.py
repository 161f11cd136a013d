"""What every spider shares: a task goes out as a request, and a page comes back as an item."""

import asyncio
import logging
import math
import time
from collections.abc import AsyncIterator
from functools import cached_property
from inspect import signature
from typing import Any, Self

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem, IgnoreRequest
from scrapy.http import HtmlResponse, Response
from scrapy.settings import BaseSettings
from twisted.python.failure import Failure as TwistedFailure

from seospider.core.configuration import warn_of_misspellings
from seospider.core.fetching import Failure, FetchResult, Purpose, Task
from seospider.core.urls import key
from seospider.crawl.configuration import load_user_settings
from seospider.fetch.conversion import from_error, from_response, to_request
from seospider.frontier.scope import Scope
from seospider.index.analysis.words import STANDARD, Segmenter
from seospider.ingest.seeds import parse_seed
from seospider.ingest.verdict import is_to_be_indexed
from seospider.pipelines.extract.response import needs_reading
from seospider.pipelines.item import NotAPage, PageItem
from seospider.pipelines.render import Abandoned, Render
from seospider.pipelines.strip import StripNoise
from seospider.spiders import engine, hook, wiring
from seospider.spiders.components import users_components
from seospider.spiders.deadlines import Deadlines, LimitedSignals
from seospider.spiders.open_tasks import OpenTasks
from seospider.store.seeds import Rules

logger = logging.getLogger(__name__)

_OUR_MODULES = {
    f"seospider.spiders.{name}"
    for name in ("base", "crawling", "batch", "incremental", "vertical", "worker")
}


class TaskSpider(Spider):
    """A subclass of ours says where tasks come from. One of the user's has `parse_page`."""

    segmenter: Segmenter = STANDARD
    open_tasks: OpenTasks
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
            (self._item_dropped, signals.item_dropped),
            (self._component_failed, signals.item_error),
            (self._component_failed, signals.spider_error),
            (self._idle, signals.spider_idle),
            (self.deadlines.stop, signals.engine_stopped),
        ):
            self.crawler.signals.connect(handler, signal)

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

    # From a task to its end

    def request_for(self, task: Task) -> Request:
        self._idle_since = 0.0
        request = to_request(task)
        request.meta["seconds_left"] = self.cut_off - time.time() + 0.1
        return request

    def direct_to_us(self, request: Request) -> None:
        request.callback, request.errback = self.read_response, self._download_failed

    async def read_response(self, response: Response) -> list[Any]:
        """Only a page gives an item. Anything else ends its task here."""
        task = response.meta.get("task") or _task_for(response.url)
        result = from_response(task, response)
        if task.purpose is Purpose.PAGE and needs_reading(result) and not self._reads_first:
            return [self.open_tasks.item_for(result)]
        try:
            result = await self._read(result)
            if task.purpose is Purpose.PAGE and is_to_be_indexed(result):
                return await self._call_hook(response, self.open_tasks.item_for(result))
            self.open_tasks.end(result)
        except DropItem as error:
            self._end_dropped(task, error)
        return []

    @cached_property
    def _reads_first(self) -> bool:
        """Whether something that comes before the pipelines wants the page read."""
        return (
            bool(self.users_classes())
            or any(users_components(self.settings, "SPIDER_MIDDLEWARES"))
            or not self.settings.getbool("FRONTIER_ENABLED", True)
        )

    async def _read(self, result: FetchResult) -> FetchResult:
        """Run the first stages now. They then let the item by."""
        strip, render = map(self.crawler.get_item_pipeline, (StripNoise, Render))
        assert isinstance(strip, StripNoise)
        result = await strip.strip(result)
        return await render.render(result) if isinstance(render, Render) else result

    async def _call_hook(self, response: Response, item: PageItem) -> list[Any]:
        if not self.users_classes() or not (html := hook.html_response(response, item)):
            return [item]
        returned = self.deadlines.limit(self.parse_page(html, item), "parse_page")
        return [item, *hook.take_links(item, await hook.outputs_of(returned))]

    def _download_failed(self, failure: TwistedFailure) -> None:
        task, error = failure.request.meta["task"], failure.value  # type: ignore[attr-defined]
        assert error
        if not self.deadlines.raised_by_user(error):
            self.open_tasks.end(from_error(task, error))
        elif isinstance(error, IgnoreRequest):
            self.open_tasks.fail(task, Failure.FILTERED, str(error) or "a middleware ignored it")
        else:
            logger.error("A middleware failed on %s", task.address, exc_info=error)
            self.open_tasks.fail(task, Failure.COMPONENT_ERROR, _describe(error))

    def _item_dropped(self, item: object, exception: DropItem) -> None:
        if result := self.open_tasks.result_for(item):
            if isinstance(exception, NotAPage):
                self.open_tasks.end(result)
            else:
                self._end_dropped(result.task, exception)

    def _end_dropped(self, task: Task, error: DropItem) -> None:
        if isinstance(error, Abandoned):
            self.open_tasks.abandon(task)
        else:
            self.open_tasks.fail(task, Failure.FILTERED, str(error) or "dropped by a pipeline")

    def _component_failed(self, failure: TwistedFailure, response: object) -> None:
        if isinstance(response, Response) and failure.value:
            task = response.meta["task"]
            self.open_tasks.fail(task, Failure.COMPONENT_ERROR, _describe(failure.value))


def _describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


def _task_for(address: str) -> Task:
    """For a response that no frontier asked for, as in `scrapy parse`."""
    permit = Scope([parse_seed(address, Rules())]).permit(address)
    return Task(Purpose.PAGE, key(address), address, permit=permit)
