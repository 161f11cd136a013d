"""A spider that owns a data folder. It fetches for itself or, given REDIS_URL, through workers."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

from scrapy import signals
from scrapy.http import Response

from seospider.cluster.coordinator import Coordinator
from seospider.cluster.transport import check, connect
from seospider.core.fetching import FetchResult, Purpose, Task
from seospider.core.terminal import complain
from seospider.crawl.configuration import folder_of, policy_for
from seospider.crawl.grouping import Arrival, CommitGroup
from seospider.crawl.job import ARGUMENTS, Job, parse_job
from seospider.crawl.run import Run
from seospider.fetch.conversion import to_request
from seospider.index.analysis.dictionaries import read_user_words
from seospider.index.analysis.words import segmenter_for
from seospider.ingest.verdict import is_to_be_indexed
from seospider.pipelines.item import PageItem
from seospider.spiders.base import TaskSpider
from seospider.spiders.components import users_components
from seospider.spiders.sharing import config_for_workers
from seospider.store.states import Outcome

logger = logging.getLogger(__name__)


class FrontierSpider(TaskSpider):
    arguments: ClassVar[tuple[str, ...]] = ARGUMENTS
    run: Run
    _commit_group: CommitGroup
    _coordinator: Coordinator | None = None

    def take_job(self, arguments: dict[str, Any]) -> None:
        settings, folder = self.settings, folder_of(self.settings)
        job = self.choose_job(({"seeds": self.start_urls} if self.start_urls else {}) | arguments)
        wants_items = self.users_classes() or any(users_components(settings)) or settings["FEEDS"]
        job = replace(job, wants_items=bool(wants_items))
        for problem in job.bad_seeds:
            complain(f"skipped {problem}")
        self.segmenter = segmenter_for(read_user_words(folder))
        self._redis = connect(settings) if settings["REDIS_URL"] else None
        if self._redis:
            check(self._redis)
        self.run = Run(self.name, folder, job, policy_for(job, settings))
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
