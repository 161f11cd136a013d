"""A spider that owns a data folder. It fetches for itself or, given REDIS_URL, through workers."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self, cast

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings

from seospider.cluster.coordinator import Coordinator
from seospider.cluster.transport import check, connect
from seospider.core.fetching import FetchResult, Purpose, Task
from seospider.core.terminal import complain
from seospider.crawl.configuration import folder_of, policy_for
from seospider.crawl.grouping import Arrival, CommitGroup
from seospider.crawl.job import ARGUMENTS, Job, parse_job
from seospider.crawl.remembering import Memory
from seospider.crawl.run import Run
from seospider.fetch.conversion import to_request
from seospider.index.analysis.dictionaries import read_user_words
from seospider.index.analysis.words import segmenter_for, use_library
from seospider.ingest.verdict import is_to_be_indexed
from seospider.pipelines.item import PageItem
from seospider.spiders import subclasses
from seospider.spiders.base import TaskSpider
from seospider.spiders.components import users_components
from seospider.spiders.sharing import config_for_workers
from seospider.store.states import Outcome

# Settings are all that Scrapy passes from `update_settings` to `from_crawler`, so these go there.
_MEMORY, _STAND_IN = "REMEMBERED_SETUP", "REMEMBERED_SPIDER"

logger = logging.getLogger(__name__)


class FrontierSpider(TaskSpider):
    arguments: ClassVar[tuple[str, ...]] = ARGUMENTS
    # The spider that was asked for, if this one is the folder's remembered subclass doing its job.
    _asked_for: ClassVar[type["FrontierSpider"] | None] = None
    _owns_a_folder: ClassVar[bool] = True
    run: Run
    _commit_group: CommitGroup
    _coordinator: Coordinator | None = None

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        if not (cls._owns_a_folder and settings.getbool("FRONTIER_ENABLED", True)):
            return
        if cls._asked_for is None:
            memory = Memory(folder_of(settings), settings)
            stand_in = subclasses.choose(cls, memory)
            settings.set(_MEMORY, memory, "spider")
            if stand_in:
                attributes = {"_asked_for": cls, "__module__": __name__}
                spider = cast("type[Self]", type(stand_in.__name__, (stand_in,), attributes))
                settings.set(_STAND_IN, spider, "spider")
                spider.update_settings(settings)
                return
        settings[_MEMORY].apply(settings, cls.custom_settings or {})

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        if cls._asked_for is None and (stand_in := crawler.settings[_STAND_IN]):
            return cast("Self", stand_in.from_crawler(crawler, *args, **kwargs))
        return super().from_crawler(crawler, *args, **kwargs)

    @classmethod
    def _choose_own_arguments(cls, settings: BaseSettings, given: dict[str, Any]) -> dict[str, Any]:
        own, memory = super()._choose_own_arguments(settings, given), settings[_MEMORY]
        return memory.take_arguments(own) if memory else own

    def take_job(self, arguments: dict[str, Any]) -> None:
        settings, folder = self.settings, folder_of(self.settings)
        asked_for = self._asked_for or self
        start_urls = getattr(asked_for, "start_urls", None)
        job = asked_for.choose_job(({"seeds": start_urls} if start_urls else {}) | arguments)
        wants_items = self.users_classes() or any(users_components(settings)) or settings["FEEDS"]
        job = replace(job, wants_items=bool(wants_items))
        for problem in job.bad_seeds:
            complain(f"skipped {problem}")
        use_library(settings["SEGMENTER"])
        self.segmenter = segmenter_for(read_user_words(folder))
        self._redis = connect(settings) if settings["REDIS_URL"] else None
        if self._redis:
            check(self._redis)
        memory: Memory = settings[_MEMORY]
        memory.note_import_paths()
        self.run = Run(asked_for.name, folder, job, policy_for(job, settings), memory)
        self.cut_off = self.run.cut_off
        self._commit_group = CommitGroup(self._commit_results)

    @classmethod
    def choose_job(cls, arguments: dict[str, Any]) -> Job:
        return parse_job(arguments, cls.arguments)

    def start_job(self) -> None:
        self.run.start(self.settings, self.wake)
        if self._redis:
            config = config_for_workers(self)
            self._coordinator = Coordinator(self.run, self, self._redis, config, self._announce)
            self._coordinator.start()

    async def finish_job(self, reason: str) -> None:
        if self._coordinator:
            await self._coordinator.stop()
        self._commit_group.flush()
        await self.run.finish(reason)
        failure = self.run.error or (self.run.summary and self.run.summary.failure)
        if failure and self.settings["COMMANDS_MODULE"] != "seospider.commands":
            logger.error("%s", failure)  # Scrapy's own command knows nothing of it

    def lease(self) -> Task | None:
        return None if self._redis else self.run.lease()

    def next_at(self) -> float | None:
        return None if self._redis else self.run.next_at()

    def has_work(self) -> bool:
        return self.run.has_work() or bool(self._coordinator and self._coordinator.unannounced)

    def record(self, result: FetchResult) -> None:
        self._commit_group.add(result, self.run.loop.frontier.tasks_out)

    def _commit_results(self, arrivals: Sequence[Arrival]) -> None:
        try:
            self.run.record(arrivals)
        except Exception as error:  # noqa: BLE001 - a bug, which a timer's caller would only log
            self.run.error = self.run.error or error
        self._update_stats()
        self.wake()

    def _update_stats(self) -> None:
        fetched = self.run.loop.fetched
        for outcome in (*fetched, Outcome.PENDING):
            self.crawler.stats.set_value(f"seospider/{outcome}", fetched[outcome])

    async def _announce(self, result: FetchResult) -> None:
        """Signal what a worker has fetched, for this crawl's stats, limits and feeds."""
        self._update_stats()
        if not result.response.status:
            return
        request, send = to_request(result.task), self.crawler.signals
        response = Response(request.url, result.response.status, request=request)
        send.send_catch_log(
            signals.response_received, response=response, request=request, spider=self
        )
        if result.task.purpose is Purpose.PAGE and is_to_be_indexed(result):
            await send.send_catch_log_async(
                signals.item_scraped, item=PageItem.of(result), response=response, spider=self
            )
