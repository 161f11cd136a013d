"""What every spider shares: a task goes out as a request, and a page comes back as an item."""

import asyncio
import math
import time
from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from seospider.core.configuration import warn_of_misspellings
from seospider.core.fetching import FetchResult, Task
from seospider.crawl.configuration import add_components, check_settings, load_user_settings
from seospider.fetch.conversion import to_request
from seospider.index.analysis.words import STANDARD, Segmenter
from seospider.pipelines.item import PageItem
from seospider.spiders import engine, subclasses, wiring
from seospider.spiders.callbacks import Callbacks
from seospider.spiders.components import modules_of, users_components
from seospider.spiders.deadlines import Deadlines, LimitedSignals
from seospider.spiders.open_tasks import OpenTasks


class TaskSpider(Spider):
    """Our subclasses say where tasks come from. A user's subclass defines `parse_page`."""

    segmenter: Segmenter = STANDARD
    open_tasks: OpenTasks
    callbacks: Callbacks
    deadlines: Deadlines
    cut_off = math.inf  # the time at which unfinished tasks are given up
    own_arguments: dict[str, Any]  # the `-a` arguments that a user's subclass took
    _idle_since = 0.0

    def parse_page(self, response: HtmlResponse, item: PageItem) -> Any:  # noqa: ARG002
        """Override it to change `item`, to yield URLs to crawl, or to raise `DropItem`."""
        return self.parse(response)

    def parse(self, response: Response, **kwargs: Any) -> Any:  # noqa: ARG002
        return ()

    async def start(self) -> AsyncIterator[Any]:
        """Yield nothing, since all requests come from the scheduler."""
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
        add_components(settings, cls.custom_settings or {}, SETTINGS_PRIORITIES["spider"])
        load_user_settings(settings)
        wiring.install_pipelines(settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        settings = crawler.settings
        if crawling := settings.getbool("FRONTIER_ENABLED", True):
            # Scrapy would load add-ons only after this, when the job has been set up without them.
            crawler.addons.load_settings(settings)
            settings.set("ADDONS", {}, settings.maxpriority())
            check_settings(settings)
            warn_of_misspellings(settings)
            wiring.install_frontier(settings)
        modules = modules_of([*users_components(settings), *cls.users_classes()])
        deadlines = Deadlines(modules, settings.getfloat("COMPONENT_TIMEOUT"))
        crawler.signals = LimitedSignals(crawler, deadlines)
        own = cls._choose_own_arguments(settings, kwargs)
        spider = super().from_crawler(crawler, *args, **own)
        subclasses.check(spider, cls.users_classes())
        spider.deadlines, spider.own_arguments = deadlines, own
        spider.open_tasks = OpenTasks(spider.record)
        spider.callbacks = Callbacks(spider)
        if crawling:
            spider.take_job({name: value for name, value in kwargs.items() if name not in own})
            spider._connect_signals()
            spider.start = deadlines.limited(spider.start)  # type: ignore[method-assign]
            deadlines.start()
        return spider

    @classmethod
    def _choose_own_arguments(cls, settings: BaseSettings, given: dict[str, Any]) -> dict[str, Any]:  # noqa: ARG003
        return subclasses.own_arguments(given) if cls.users_classes() else {}

    @classmethod
    def users_classes(cls) -> list[type]:
        """The spider classes in this one's MRO that the user wrote."""
        spiders = (base for base in cls.__mro__ if issubclass(base, TaskSpider))
        return [base for base in spiders if not subclasses.is_ours(base)]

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
