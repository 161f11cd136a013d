import time
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy_redis.spiders import RedisMixin

from seospider.cluster.messages import SHARED_SETTINGS, WorkerConfig
from seospider.cluster.transport import check, connect
from seospider.cluster.worker import WorkerLink
from seospider.core.configuration import warn_of_misspellings
from seospider.core.errors import InputError
from seospider.core.fetching import FetchResult, Task
from seospider.crawl.configuration import check_settings
from seospider.index.analysis.words import segmenter_for
from seospider.spiders.base import TaskSpider

_ABOVE_ALL = 50  # a settings priority


class WorkerSpider(TaskSpider, RedisMixin):  # type: ignore[misc]
    """Fetches and reads pages for whichever crawl announces itself on REDIS_URL.

    Scrapy's settings are fixed for a spider's life, so it closes when it finds a new briefing and
    the command starts another with that.
    """

    name = "worker"
    next_config: WorkerConfig | None = None
    error: Exception | None = None
    _link: WorkerLink

    @classmethod
    def from_crawler(
        cls, crawler: Crawler, *args: Any, config: WorkerConfig | None = None, **kwargs: Any
    ) -> Self:
        if kwargs:
            raise InputError("A worker takes no arguments: give them to the coordinator's crawl.")
        settings = crawler.settings
        server = connect(settings)
        if config:
            shared = {name: v for name, v in config.settings.items() if name in SHARED_SETTINGS}
            settings.setdict(shared, _ABOVE_ALL)
            check_settings(settings)
        else:
            warn_of_misspellings(settings)
            check(server)
        spider = super().from_crawler(crawler, *args)
        spider.setup_redis(crawler)
        spider.segmenter = segmenter_for(config.user_words if config else ())
        spider._link = WorkerLink(spider, spider.server, config, spider.wake, spider._leave)
        return spider

    def opened(self) -> None:
        self._link.start()

    async def closed(self, reason: str) -> None:
        await self._link.stop()
        if reason != "finished":
            self.next_config = None

    def lease(self) -> Task | None:
        return self._link.next_task() if self.has_work() else None

    def next_at(self) -> None:
        return None

    def has_work(self) -> bool:
        idle_too_long = 0 < self.max_idle_time < time.monotonic() - self._link.busy_at
        return not (self.next_config or self.error or idle_too_long)

    def spider_idle(self) -> None:
        """`has_work` decides when to close, and there are no start URLs to read."""

    def record(self, result: FetchResult) -> None:
        self._link.send_result(result)

    def fail(self, error: Exception) -> None:
        self.error = error
        self.wake()

    def _leave(self, cause: WorkerConfig | Exception) -> None:
        if isinstance(cause, Exception):
            self.fail(cause)
        else:
            self.next_config = cause
            self.wake()
