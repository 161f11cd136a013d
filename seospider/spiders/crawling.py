"""A spider that owns a data folder. It fetches for itself or, given REDIS_URL, through workers."""

import time
from typing import Any, ClassVar, Self

from scrapy import Request
from scrapy.crawler import Crawler

from seospider.cluster.coordinator import Coordinator
from seospider.cluster.transport import check, connect
from seospider.core.configuration import warn_of_misspellings
from seospider.core.fetching import FetchResult, Task
from seospider.core.terminal import complain
from seospider.crawl.configuration import folder_of, load_user_settings, policy_for
from seospider.crawl.job import ARGUMENTS, Job, parse_job
from seospider.crawl.run import Run
from seospider.index.analysis.dictionaries import read_user_words
from seospider.index.analysis.words import segmenter_for
from seospider.spiders.base import TaskSpider


class FrontierSpider(TaskSpider):
    arguments: ClassVar[tuple[str, ...]] = ARGUMENTS
    run: Run
    _coordinator: Coordinator | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        settings = crawler.settings
        load_user_settings(settings)
        warn_of_misspellings(settings)
        job, folder = cls.choose_job(kwargs), folder_of(settings)
        for problem in job.bad_seeds:
            complain(f"skipped {problem}")
        spider = super().from_crawler(crawler, *args)
        spider.segmenter = segmenter_for(read_user_words(folder))
        if server := settings["REDIS_URL"] and connect(settings):
            check(server)
        spider.run = Run(cls.name, folder, job, policy_for(job, settings))
        if server:
            spider._coordinator = Coordinator(
                spider.run, spider, server, spider.segmenter.user_words
            )
        return spider

    @classmethod
    def choose_job(cls, arguments: dict[str, Any]) -> Job:
        return parse_job(arguments, cls.arguments)

    def opened(self) -> None:
        self.run.start(self.settings.getfloat("INDEX_INTERVAL"), self.wake)
        if self._coordinator:
            self._coordinator.start()

    async def closed(self, reason: str) -> None:
        if self._coordinator:
            await self._coordinator.stop()
        await self.run.finish(reason)

    def lease(self) -> Task | None:
        return None if self._coordinator else self.run.lease()

    def next_at(self) -> float | None:
        return None if self._coordinator else self.run.next_at()

    def has_work(self) -> bool:
        return self.run.has_work()

    @property
    def cut_off(self) -> float:
        return self.run.cut_off

    def request_for(self, task: Task) -> Request:
        request = super().request_for(task)
        request.meta["seconds_left"] = self.cut_off - time.time() + 0.1
        return request

    def record(self, result: FetchResult) -> None:
        self.run.record(result)

    def fail(self, error: Exception) -> None:
        self.run.error = error
