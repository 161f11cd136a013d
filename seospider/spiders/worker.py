import time
from typing import Any, ClassVar

from scrapy.settings import BaseSettings
from scrapy_redis.spiders import RedisMixin

from seospider.cluster.messages import WorkerConfig
from seospider.cluster.transport import check, connect
from seospider.cluster.worker import WorkerLink
from seospider.core.errors import InputError
from seospider.core.fetching import FetchResult, Task
from seospider.index.analysis.words import segmenter_for, use_library
from seospider.spiders.base import TaskSpider
from seospider.spiders.sharing import adopt_settings, coordinators_class


class WorkerSpider(TaskSpider, RedisMixin):  # type: ignore[misc]
    """Fetches and reads pages for whichever crawl announces itself on REDIS_URL.

    Scrapy's settings are fixed for a spider's life, so it closes when it finds a new configuration
    and the command starts another with that.
    """

    name = "worker"
    worker_config: ClassVar[WorkerConfig | None] = None
    _owns_a_folder: ClassVar[bool] = False  # even if it derives from the coordinator's spider
    next_config: WorkerConfig | None = None
    worker_error: Exception | None = None
    _link: WorkerLink

    @classmethod
    def serving(cls, config: WorkerConfig) -> type["WorkerSpider"]:
        """A worker that also derives from the coordinator's spider, if the user wrote that."""
        theirs = config.spider and coordinators_class(config.spider, "spider")
        if theirs and not issubclass(theirs, TaskSpider):
            raise InputError(f"The coordinator's spider, {config.spider}, is not one of ours.")
        bases = (cls, theirs) if theirs else (cls,)
        return type(
            cls.__name__,
            bases,
            {"worker_config": config, "name": config.name, "__module__": __name__},
        )

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        if cls.worker_config:
            adopt_settings(settings, cls.worker_config)
        super().update_settings(settings)

    def take_job(self, arguments: dict[str, Any]) -> None:
        if arguments:
            raise InputError("A worker takes no arguments: give them to the coordinator's crawl.")
        server = connect(self.settings)
        if not self.worker_config:
            check(server)
        self.setup_redis(self.crawler)
        use_library(self.settings["SEGMENTER"])
        self.segmenter = segmenter_for(self.worker_config.user_words if self.worker_config else ())
        self._link = WorkerLink(self, self.server, self.worker_config, self.wake, self._leave)

    def start_job(self) -> None:
        self._link.start()

    async def finish_job(self, reason: str) -> None:
        await self._link.stop()
        if reason != "finished":
            self.next_config = None

    def lease(self) -> Task | None:
        return self._link.next_task() if self.has_work() else None

    def next_at(self) -> None:
        """Override `FrontierSpider.next_at`, which a user's subclass would bring in."""
        return

    def has_work(self) -> bool:
        idle_too_long = 0 < self.max_idle_time < time.monotonic() - self._link.busy_at
        return not (self.next_config or self.worker_error or idle_too_long)

    def spider_idle(self) -> None:
        """`has_work` decides when to close, and there are no start URLs to read."""

    def record(self, result: FetchResult) -> None:
        self._link.send_result(result)

    def _leave(self, cause: WorkerConfig | Exception) -> None:
        if isinstance(cause, Exception):
            self.worker_error = cause
        else:
            self.next_config = cause
        self.wake()
