"""A worker's end of the link: it joins a crawl, takes leases and sends back results."""

import asyncio
import os
import random
import re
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
from seospider.cluster.coordinator import BEAT, COORDINATOR
from seospider.cluster.messages import (
    Announcement,
    Completion,
    Heartbeat,
    Lease,
    Order,
    WorkerConfig,
)
from seospider.cluster.transport import ClusterError, Mailbox, Registry
from seospider.core.fetching import FetchResult, Task
from seospider.core.terminal import complain
from seospider.core.text import fingerprint

LOOK = 0.25  # seconds between looks for a crawl, and the longest wait on an empty mailbox
MOVE_CHANCE = 0.2  # the chance at each beat of moving to a needier crawl, so that not all move


def choose_crawl(
    announcements: dict[str, Announcement], current: str | None, *, may_move: bool
) -> str | None:
    """The crawl with the fewest workers. Ours is left only for one that has two fewer."""
    usable = {
        crawl: announcement
        for crawl, announcement in announcements.items()
        if announcement.version == __version__
    }
    if announcements and not usable:
        theirs = next(iter(announcements.values())).version
        raise ClusterError(
            f"The coordinator runs seospider {theirs[:30]}, and this worker {__version__}. "
            "Install the same version on both."
        )
    neediest = min(usable, key=lambda crawl: usable[crawl].workers, default=None)
    if current not in usable or neediest is None:
        return neediest
    return (
        neediest
        if may_move and usable[neediest].workers + 2 <= usable[current].workers
        else current
    )


class WorkerLink:
    """Serves one `WorkerConfig`, until it calls `leave` with the next one or with an error."""

    def __init__(
        self,
        spider: Spider,
        server: Redis,
        config: WorkerConfig | None,
        wake: Callable[[], None],
        leave: Callable[[WorkerConfig | Exception], None],
    ) -> None:
        self.busy_at = time.monotonic()
        self._wake, self._leave, self._registry = wake, leave, Registry(server)
        self._crawl = config.crawl if config else None
        self._config_id = fingerprint(msgspec.json.encode(config).decode())
        host = re.sub(r"[^\w.-]", "", socket.gethostname())[:60]
        self._name = f"{host}-{os.getpid()}-{os.urandom(2).hex()}"
        self._capacity = spider.settings.getint("CONCURRENT_REQUESTS")
        self._inbox = Mailbox(server, spider, self._crawl or "", self._name)
        self._coordinator = Mailbox(server, spider, self._crawl or "", COORDINATOR)
        self._waiting: deque[Task] = deque()
        self._leases: dict[Task, str] = {}
        self._ping = ""
        self._outbox: list[bytes] = []
        self._has_mail = asyncio.Event()
        self._cut_off = False
        self._loops: list[asyncio.Task[None]] = []

    def start(self) -> None:
        steps = (
            [self._look_around, self._receive, self._send] if self._crawl else [self._look_around]
        )
        self._loops = [asyncio.get_event_loop().create_task(self._repeat(step)) for step in steps]

    async def stop(self) -> None:
        for loop in self._loops:
            loop.cancel()
        if self._crawl:
            self._send_heartbeat(leaving=True)
            with suppress(RedisError):
                await self._send()

    def next_task(self) -> Task | None:
        return self._waiting.popleft() if self._waiting else None

    def send_result(self, result: FetchResult) -> None:
        if lease := self._leases.get(result.task):
            # The body goes anyway, and a second copy could double the size of the message.
            self._post(Completion(lease, replace(result, compressed_body=b"")))
            del self._leases[result.task]

    async def _repeat(self, step: Callable[[], Awaitable[None]]) -> None:
        while True:
            try:
                await step()
            except RedisError as error:
                if not self._cut_off:
                    complain(f"waiting for Redis: {error}")
                self._cut_off = True
                await asyncio.sleep(BEAT)
            except Exception as error:  # noqa: BLE001 - the command reports it
                self._leave(error)
                return

    async def _look_around(self) -> None:
        announcements = await asyncio.to_thread(self._registry.announcements)
        self._cut_off = False
        crawl = choose_crawl(announcements, self._crawl, may_move=random.random() < MOVE_CHANCE)
        if crawl:
            self.busy_at = time.monotonic()
            if announcements[crawl].config == self._config_id:
                self._send_heartbeat()
                await asyncio.sleep(BEAT - LOOK)
            elif config := await asyncio.to_thread(
                self._registry.config, crawl, announcements[crawl]
            ):
                self._leave(config)
        await asyncio.sleep(LOOK)

    async def _receive(self) -> None:
        for order in await asyncio.to_thread(self._inbox.collect, Order, LOOK):
            if isinstance(order, Lease):
                if order.task not in self._leases:  # or else its result will serve this lease
                    self._waiting.append(order.task)
                self._leases[order.task] = order.id
                self._wake()
            else:
                self._ping = order.id

    def _send_heartbeat(self, *, leaving: bool = False) -> None:
        holding = frozenset(self._leases.values())
        self._post(Heartbeat(self._name, self._capacity, self._ping, holding, leaving))

    def _post(self, reply: Completion | Heartbeat) -> None:
        self._outbox.append(msgspec.json.encode(reply))
        self._has_mail.set()

    async def _send(self) -> None:
        await self._has_mail.wait()
        batch = list(self._outbox)
        await asyncio.to_thread(self._coordinator.post, batch)
        del self._outbox[: len(batch)]  # only now, so that an outage loses no finished work
        if not self._outbox:
            self._has_mail.clear()
