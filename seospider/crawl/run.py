"""A crawl in progress: it holds the data folder, drives the loop and decides when to stop."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

from filelock import FileLock, Timeout

from seospider.admin.reindexing import Rereading
from seospider.core.errors import DataFolderError, SeospiderError
from seospider.core.fetching import Task
from seospider.core.folder import DataFolder
from seospider.core.terminal import counted, show_progress
from seospider.core.text import tidy
from seospider.crawl.examples import learn_topic
from seospider.crawl.grouping import Arrival
from seospider.crawl.indexer import keep_indexing
from seospider.crawl.job import Job
from seospider.crawl.logfile import logger, logging_to
from seospider.crawl.loop import CrawlLoop
from seospider.crawl.remembering import Memory
from seospider.crawl.seeds import first_seeds, record_seeds
from seospider.crawl.summary import Summary, summarise
from seospider.crawl.transcriber import Transcriber
from seospider.crawl.upkeep import find_due
from seospider.frontier.policy import Policy
from seospider.frontier.site import PATIENCE
from seospider.indexer.opening import open_store
from seospider.store.clock import STEP
from seospider.store.failures import explaining_failures
from seospider.store.runs import Ending
from seospider.store.seeds import Seed

GRACE = 3  # seconds past max_time for the responses that are on their way
OVERDUE = 86400  # seconds for which a cron run stays silent about another that holds the lock
LOOK_AGAIN = 10  # seconds between looks for what has fallen due, when running for ever
OCR_PERIOD = 3600  # seconds after which a crawl that runs for ever has OCR_SECONDS again
TICK = 0.5  # seconds between looks at submitted seeds, and between progress lines
_INTERRUPTIONS = ("shutdown", "memusage_exceeded")  # of Scrapy's reasons for closing a spider


def _is_running(task: asyncio.Task[None] | None) -> bool:
    return task is not None and not task.done()


class BusyError(DataFolderError):
    """Another crawl holds the data folder."""

    def __init__(self, folder: DataFolder, seconds: float) -> None:
        self.is_overdue = seconds > OVERDUE
        super().__init__(
            f"Another crawl has been running in {folder.path} for {seconds / 3600:.0f} hours, "
            "and keeps this one from starting. Stop it if it is stuck."
            if self.is_overdue
            else f"Another crawl is already running in {folder.path}. Wait for it to end, "
            "or hand it your URLs with `seospider submit`."
        )


class Run:
    """Once the store or the index has failed, it hands out no more tasks and keeps the error."""

    def __init__(
        self,
        spider: str,
        folder: DataFolder,
        job: Job,
        policy: Policy,
        memory: Memory | None = None,
    ) -> None:
        self.folder, self.job = folder, job
        self._policy, self._memory = policy, memory
        self.error: Exception | None = None
        self.summary: Summary | None = None
        self._started = time.time()
        self._finished = asyncio.Event()
        self._indexing: asyncio.Task[None] | None = None
        self._transcribing: asyncio.Task[None] | None = None
        self._rereading: asyncio.Task[None] | None = None
        self._ocr_renewed = self._started
        with explaining_failures(folder), ExitStack() as resources:
            self.store = resources.enter_context(open_store(folder, create=bool(job.seeds)))
            try:
                resources.enter_context(FileLock(folder.crawl_lock, blocking=False))
            except Timeout:
                began = next((run.started for run in self.store.runs.latest(1)), self._started)
                raise BusyError(folder, self._started - began) from None
            self.store.sites.note_peaks(self._started)
            self.loop = CrawlLoop(self.store, policy)
            self.transcriber = Transcriber(self.store, policy.ocr_seconds, self._publish)
            known = self.store.seeds.typed()
            self._inject(lambda: job.examples or first_seeds(self.store, job))
            record_seeds(folder, known, self.store.seeds.typed())
            self.loop.prepare(self._started, refresh=job.refresh, in_full=job.wants_items)
            if job.revisits:
                self._find_due()
            resources.enter_context(logging_to(folder))
            self.store.runs.start(spider, self._started)
            self._resources = resources.pop_all()

    def _inject(self, choose: Callable[[], list[Seed]]) -> None:
        with self.store.transaction():  # so that no seed is submitted unnoticed in between
            self.loop.inject(choose(), time.time())
            if self._memory:  # before the commit, so that cron finds no seed without its setup
                self._memory.save(has_fetched=False)
            self._seeds_seen = self.store.seeds.version()

    def _start_anew(self) -> None:
        """Restart with a new loop, which carries on the old one's count."""
        outcomes = self.loop.fetched
        limit = self.job.max_pages and self.job.max_pages - outcomes.total()
        self.loop = CrawlLoop(self.store, replace(self._policy, max_pages=limit), outcomes)
        self._inject(lambda: first_seeds(self.store, self.job))

    def _start_on_topic(self) -> None:
        self.job = learn_topic(self.store, self.job, self.loop.frontier.scope)
        self._start_anew()

    def _find_due(self) -> None:
        self._looked = time.time()
        budget = self._policy.revisits_per_day
        find_due(self.folder, self.store, self.loop, self.job, budget, self._looked)

    def _look_again(self) -> None:
        elapsed = time.time() - self._looked
        if elapsed < -STEP and not self.loop.frontier.tasks_out:  # the clock has been set back
            self._started += elapsed
            self._start_anew()
            self._find_due()
        elif elapsed > LOOK_AGAIN:
            self._find_due()
            self.store.runs.end(self._looked - self._started, self.loop.fetched.total(), None)
            self.store.sites.note_peaks(self._looked)

    def _take_submissions(self) -> None:
        """Take in newly submitted seeds, and notice any site that has been dropped."""
        if self.store.seeds.version() != self._seeds_seen:
            self._inject(lambda: self.store.seeds.typed(after=self._seeds_seen[0]))

    @contextmanager
    def keeping_errors(self) -> Iterator[None]:
        try:
            with explaining_failures(self.folder):
                yield
        except SeospiderError as error:
            self.error = self.error or error

    def start(self, settings: Mapping[str, Any], wake: Callable[[], None]) -> None:
        loop, index_interval = asyncio.get_event_loop(), float(settings["INDEX_INTERVAL"])
        with self.keeping_errors():
            if (rereading := Rereading(self.folder, self.store, settings)).is_due():
                self._rereading = loop.create_task(self._in_background(rereading.of_stale()))
        self._indexing = loop.create_task(
            self._in_background(keep_indexing(self.folder, index_interval, self._finished))
        )
        self._ticking = loop.create_task(self._tick(wake))

    async def _in_background(self, work: Awaitable[None]) -> None:
        try:
            with self.keeping_errors():
                await work
        except Exception as error:  # noqa: BLE001 - a bug, which must not pass for success
            self.error = self.error or error

    async def _tick(self, wake: Callable[[], None]) -> None:
        while True:
            await asyncio.sleep(TICK)
            with self.keeping_errors():
                self._take_submissions()
                if self.job.forever:
                    self._look_again()
            fetched, seconds = self.loop.fetched.total(), time.time() - self._started
            doing = (
                f"Reading scans: {counted(self.transcriber.sheets_read, 'page')} so far"
                if _is_running(self._transcribing)
                else f"Crawling: {counted(fetched, 'page')} in {seconds:.0f} s "
                f"({fetched / seconds:.1f} a second)"
            )
            show_progress(f"{doing}. Ctrl-C stops it safely.")
            wake()

    def next_at(self) -> float | None:
        """When there may be another task, if this run should wait for it."""
        at, now = self.loop.frontier.next_at(), time.time()
        if self.error or at is None or at > now + PATIENCE or self._out_of_time(max(at, now)):
            return None
        return at

    def is_out_of_time(self) -> bool:
        return self._out_of_time(time.time())

    @property
    def cut_off(self) -> float:
        """When the tasks still out are given up. Their URLs stay waiting."""
        return self._started + self.job.max_time + GRACE

    def _out_of_time(self, at: float) -> bool:
        return at - self._started >= self.job.max_time

    def has_work(self) -> bool:
        with self.keeping_errors():
            self._take_submissions()
            if self.next_at() is None and not self.loop.frontier.tasks_out and not self.error:
                if self.job.examples:
                    self._start_on_topic()
                else:
                    self.loop.sweep(time.time())
                    self._transcribe()
        staying = self.job.forever and not self.loop.frontier.spent and not self.is_out_of_time()
        awaited = self.loop.frontier.tasks_out > 0 and time.time() < self.cut_off
        reading = any(map(_is_running, self._readings)) and not self.is_out_of_time()
        return self.next_at() is not None or (not self.error and (staying or awaited or reading))

    def _transcribe(self) -> None:
        """Start OCR, once nothing is left to fetch."""
        transcriber = self.transcriber
        if abs(time.time() - self._ocr_renewed) > OCR_PERIOD and self.job.forever:
            self._ocr_renewed, transcriber.seconds_left = time.time(), self._policy.ocr_seconds
        idle = self.next_at() is None and not _is_running(self._transcribing)
        if idle and not self.is_out_of_time() and transcriber.has_work():
            self._transcribing = asyncio.ensure_future(self._in_background(transcriber.run()))

    @property
    def _readings(self) -> list[asyncio.Task[None]]:
        """The work that needs no request. What is left of it at the end waits for the next run."""
        return [task for task in (self._transcribing, self._rereading) if task]

    def _publish(self, digest: bytes) -> None:
        self.loop.ingest.transcripts.publish(digest)

    def lease(self) -> Task | None:
        if self.next_at() is not None:
            with self.keeping_errors():
                return self.loop.lease(time.time())
        return None

    def record(self, arrivals: Sequence[Arrival]) -> None:
        """Commit the results in one transaction."""
        with self.keeping_errors(), self.loop.group():
            for result, at in arrivals:
                if not result.failure or at < self.cut_off:
                    self.loop.record(result, at)
            if self._memory and any(200 <= result.response.status < 400 for result, _ in arrivals):
                self._memory.save(has_fetched=True)

    @property
    def setup_changes(self) -> list[str]:
        return self._memory.changes() if self._memory else []

    async def finish(self, reason: str) -> None:
        """Finish indexing and write the summary. `reason` is why Scrapy closed the spider."""
        if self._indexing is None:  # one of the user's components failed to open
            self._resources.close()
            return
        self._ticking.cancel()
        for task in self._readings:
            task.cancel()
            await asyncio.wait([task])
        with self.keeping_errors():
            self.loop.sweep(time.time())
        show_progress("Indexing the last pages…")
        self._finished.set()
        await self._indexing
        show_progress("")
        with self.keeping_errors(), self._resources:
            ending = self._ending(reason)
            seconds = time.time() - self._started
            self.summary = summarise(
                self.folder,
                self.store,
                self.loop,
                self.job,
                ending,
                seconds,
                self.transcriber.sheets_read,
            )
            failure = str(self.error or self.summary.failure or "")
            lines = [] if self.error else self.summary.lines
            logger.info(tidy(" ".join([*lines, *self.setup_changes, failure])))
            self.store.runs.end(seconds, self.loop.fetched.total(), failure or ending)

    def _ending(self, reason: str) -> Ending:
        if reason != "finished":
            return Ending.INTERRUPTED if reason in _INTERRUPTIONS else Ending.CLOSESPIDER
        if self.loop.frontier.spent:
            return Ending.MAX_PAGES
        next_at = min(self.loop.frontier.next_at() or 0, time.time() + PATIENCE)
        if self.is_out_of_time() or self._out_of_time(next_at):
            return Ending.MAX_TIME
        return Ending.FINISHED
