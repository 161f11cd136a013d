"""The coordinator's loop: results in, leases out."""

import asyncio
import logging
import socket
import time
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

import msgspec
from redis import Redis, RedisError
from scrapy import Spider

from seospider import __version__
from seospider.cluster.dispatch import Dispatcher
from seospider.cluster.messages import Announcement, Order, Reply, WorkerConfig
from seospider.cluster.transport import Mailbox, Registry
from seospider.core.fetching import FetchResult
from seospider.core.terminal import complain
from seospider.core.text import fingerprint
from seospider.crawl.grouping import Arrival
from seospider.crawl.run import Run

logger = logging.getLogger(__name__)

COORDINATOR = "coordinator"  # the name of the coordinator's mailbox
BEAT = 1.0  # seconds between announcements and pings
LONGEST_WAIT = 0.25  # seconds on an empty mailbox
GRACE = 2.5  # seconds without workers before that is worth saying


class Coordinator:
    def __init__(
        self,
        run: Run,
        spider: Spider,
        server: Redis,
        config: WorkerConfig,
        announce: Callable[[FetchResult], Awaitable[None]],
    ) -> None:
        self.unannounced: deque[FetchResult] = deque()
        self._announce = announce
        self._run, self._spider, self._server = run, spider, server
        # The same after a restart, so that its workers stay; another for any other data folder.
        self._crawl = f"{fingerprint(socket.gethostname(), str(run.folder.path)) % 2**64:016x}"
        self._config = msgspec.json.encode(replace(config, crawl=self._crawl))
        self._config_id = fingerprint(self._config.decode())
        self._timeout = spider.settings.getfloat("WORKER_TIMEOUT")
        self._registry, self._inbox = Registry(server), self._mailbox(COORDINATOR)
        self.dispatcher = Dispatcher(run.lease, self._record)
        self._next_beat = self._staffed_at = self._listening_since = time.monotonic()
        self._complaint = ""

    def _mailbox(self, owner: str) -> Mailbox:
        return Mailbox(self._server, self._spider, self._crawl, owner)

    def _record(self, result: FetchResult) -> None:
        self._run.record([Arrival(result, time.time())])
        self.unannounced.append(result)

    def start(self) -> None:
        self._loop = asyncio.get_event_loop().create_task(self._keep_going())

    async def stop(self) -> None:
        self._loop.cancel()
        await self._announce_all()
        with suppress(RedisError):
            await asyncio.to_thread(self._registry.withdraw, self._crawl)
        with self._run.keeping_errors():
            self._run.store.write_note("workers", "{}")

    async def _keep_going(self) -> None:
        while not self._run.error:
            try:
                await self._step()
            except RedisError as error:
                self._say(f"waiting for Redis: {error}")
                await asyncio.sleep(BEAT)
                self._listening_since = time.monotonic()
            except Exception as error:  # noqa: BLE001 - a bug, which must not pass for a wait
                self._run.error = error

    async def _step(self) -> None:
        if time.monotonic() >= self._next_beat:
            await self._beat()
        if orders := self.dispatcher.dispatch():
            await asyncio.to_thread(self._send, orders)
        due = self._run.next_at() if self.dispatcher.has_room() else None
        wait = min(due - time.time(), LONGEST_WAIT) if due is not None else LONGEST_WAIT
        for reply in await asyncio.to_thread(self._inbox.collect, Reply, wait):
            try:
                self.dispatcher.handle(reply, time.monotonic())
            except (ValueError, LookupError) as error:  # the next ping hands the task out again
                logger.error("Skipped a malformed result: %a", error)
        await self._announce_all()

    async def _announce_all(self) -> None:
        while self.unannounced:
            await self._announce(self.unannounced.popleft())

    async def _beat(self) -> None:
        dispatcher, now = self.dispatcher, time.monotonic()
        if now > self._next_beat + self._timeout / 2:  # this process stalled, not the workers
            self._listening_since = now
        self._next_beat = now + BEAT
        if now - self._listening_since > self._timeout:
            for name in dispatcher.remove_dead(silent_since=now - self._timeout):
                logger.warning("Worker %s fell silent. Its sites go to the others.", name)
        announcement = Announcement(__version__, self._config_id, len(dispatcher.workers))
        await asyncio.to_thread(self._registry.announce, self._crawl, announcement, self._config)
        await asyncio.to_thread(self._send, dispatcher.ping())
        if dispatcher.workers or not dispatcher.backlog:
            self._staffed_at, self._complaint = now, ""
        elif now - self._staffed_at > GRACE:
            self._say("waiting for workers. Start some: seospider crawl worker -s REDIS_URL=...")
        self._publish_status(now)

    def _send(self, orders: dict[str, list[Order]]) -> None:
        for worker, messages in orders.items():
            self._mailbox(worker).post(map(msgspec.json.encode, messages))

    def _publish_status(self, now: float) -> None:
        workers = [
            {"name": w.name, "pages_per_second": w.rate(now), "hosts": self.dispatcher.sites_of(w)}
            for w in self.dispatcher.workers.values()
        ]
        status = msgspec.json.encode({"at": time.time(), "workers": workers}).decode()
        with self._run.keeping_errors():
            self._run.store.write_note("workers", status)

    def _say(self, complaint: str) -> None:
        if complaint != self._complaint:
            self._complaint = complaint
            complain(complaint)
