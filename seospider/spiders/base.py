"""What every spider shares: tasks go out as requests, and come back as visits."""

from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Any, ClassVar, Self

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure as TwistedFailure

from seospider.crawl.configuration import folder_of, load_user_settings, policy_for
from seospider.crawl.job import ARGUMENTS, Job, parse_job
from seospider.crawl.run import Run
from seospider.dictionaries import read_user_words
from seospider.fetch.visits import answered, failed, to_request
from seospider.frontier.scheduler import wake
from seospider.index.words import Segmenter, segmenter_for
from seospider.pipelines.visit import Failure, Task, Visit
from seospider.terminal import complain


class FrontierSpider(Spider):
    arguments: ClassVar[tuple[str, ...]] = ARGUMENTS
    run: Run
    segmenter: Segmenter

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        load_user_settings(crawler.settings)
        job = cls.choose_job(kwargs)
        for problem in job.bad_seeds:
            complain(f"skipped {problem}")
        spider = super().from_crawler(crawler, *args)
        spider.segmenter = segmenter_for(read_user_words(folder_of(crawler.settings)))
        spider.run = Run(
            cls.name, folder_of(crawler.settings), job, policy_for(job, crawler.settings)
        )
        crawler.signals.connect(spider._opened, signals.spider_opened)
        crawler.signals.connect(spider._not_written, signals.item_error)
        crawler.signals.connect(spider._not_written, signals.item_dropped)
        return spider

    @classmethod
    def choose_job(cls, arguments: dict[str, Any]) -> Job:
        return parse_job(arguments, cls.arguments)

    async def start(self) -> AsyncIterator[Any]:
        """Nothing: the seeds are in the frontier already."""
        return
        yield

    def _opened(self) -> None:
        self.run.start(self.settings.getfloat("INDEX_INTERVAL"), lambda: wake(self.crawler))

    async def closed(self, reason: str) -> None:
        await self.run.finish(interrupted=reason != "finished")

    def lease(self) -> Task | None:
        return self.run.lease()

    def next_at(self) -> float | None:
        return self.run.next_at()

    def has_work(self) -> bool:
        return self.run.has_work()

    def record(self, visit: Visit) -> None:
        self.run.record(visit)

    def request_for(self, task: Task) -> Request:
        request = to_request(task)
        request.errback = self._download_failed
        return request

    def parse(self, response: Response) -> list[Visit]:
        return [answered(response.meta["task"], response)]

    def _download_failed(self, failure: TwistedFailure) -> list[Visit]:
        assert failure.value
        return [failed(failure.request.meta["task"], failure.value)]  # type: ignore[attr-defined]

    def _not_written(self, item: Visit, failure: TwistedFailure | None = None) -> None:
        """A pipeline raised or dropped the page. Record that, so that the crawl moves on."""
        detail = (
            f"a pipeline failed: {failure.value!r}"[:200] if failure else "dropped by a pipeline"
        )
        try:
            self.record(replace(item, page=None, failure=Failure.UNREADABLE, detail=detail))
        except Exception as error:  # noqa: BLE001 - or the crawl would wait for it for ever
            self.run.error = error
