"""A worker's end of the link: it joins a crawl, takes leases and sends back visits."""

import asyncio
import os
import random
import re
import socket
import time
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress

import msgspec
from redis import Redis, RedisError
from scrapy import Spider

from seospider import __version__
from seospider.cluster.coordinator import BEAT, COORDINATOR
from seospider.cluster.messages import Briefing, Lease, Notice, Order, Report, Result
from seospider.cluster.transport import Board, ClusterError, Mailbox
from seospider.core.fetching import Task, Visit
from seospider.core.terminal import complain
from seospider.core.text import fingerprint

LOOK = 0.25  # seconds between looks for a crawl, and the longest wait on an empty mailbox
WANDERLUST = 0.2  # the chance at each beat of moving to a needier crawl, so that not all move


def choose_crawl(notices: dict[str, Notice], current: str | None, *, restless: bool) -> str | None:
    """The crawl with the fewest workers. Ours is left only for one that has two fewer."""
    usable = {crawl: notice for crawl, notice in notices.items() if notice.version == __version__}
    if notices and not usable:
        theirs = next(iter(notices.values())).version
        raise ClusterError(
            f"The coordinator runs seospider {theirs[:30]}, and this worker {__version__}. "
            "Install the same version on both."
        )
    neediest = min(usable, key=lambda crawl: usable[crawl].workers, default=None)
    if current not in usable or neediest is None:
        return neediest
    return (
        neediest
        if restless and usable[neediest].workers + 2 <= usable[current].workers
        else current
    )


class WorkerLink:
    """Serves one briefing. `leave` is called with the next one, or with the error that ends it."""

    def __init__(
        self,
        spider: Spider,
        server: Redis,
        briefing: Briefing | None,
        wake: Callable[[], None],
        leave: Callable[[Briefing | Exception], None],
    ) -> None:
        self.busy_at = time.monotonic()
        self._wake, self._leave, self._board = wake, leave, Board(server)
        self._crawl = briefing.crawl if briefing else None
        self._edition = fingerprint(msgspec.json.encode(briefing).decode())
        host = re.sub(r"[^\w.-]", "", socket.gethostname())[:60]
        self._name = f"{host}-{os.getpid()}-{os.urandom(2).hex()}"
        self._capacity = spider.settings.getint("CONCURRENT_REQUESTS")
        self._inbox = Mailbox(server, spider, self._crawl or "", self._name)
        self._coordinator = Mailbox(server, spider, self._crawl or "", COORDINATOR)
        self._waiting: deque[Task] = deque()
        self._leases: dict[Task, str] = {}
        self._roll_call = ""
        self._outbox: list[bytes] = []
        self._has_mail = asyncio.Event()
        self._cut_off = False

    def start(self) -> None:
        steps = (
            [self._look_around, self._receive, self._send] if self._crawl else [self._look_around]
        )
        self._loops = [asyncio.get_event_loop().create_task(self._repeat(step)) for step in steps]

    async def stop(self) -> None:
        for loop in self._loops:
            loop.cancel()
        if self._crawl:
            self._report(leaving=True)
            with suppress(RedisError):
                await self._send()

    def next_task(self) -> Task | None:
        return self._waiting.popleft() if self._waiting else None

    def answer(self, visit: Visit) -> None:
        if lease := self._leases.get(visit.task):
            self._post(Result(lease, visit))
            del self._leases[visit.task]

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
        notices = await asyncio.to_thread(self._board.notices)
        self._cut_off = False
        crawl = choose_crawl(notices, self._crawl, restless=random.random() < WANDERLUST)
        if crawl:
            self.busy_at = time.monotonic()
            if notices[crawl].briefing == self._edition:
                self._report()
                await asyncio.sleep(BEAT - LOOK)
            elif briefing := await asyncio.to_thread(self._board.briefing, crawl, notices[crawl]):
                self._leave(briefing)
        await asyncio.sleep(LOOK)

    async def _receive(self) -> None:
        for order in await asyncio.to_thread(self._inbox.collect, Order, LOOK):
            if isinstance(order, Lease):
                if order.task not in self._leases:  # or else its answer will serve this lease
                    self._waiting.append(order.task)
                self._leases[order.task] = order.id
                self._wake()
            else:
                self._roll_call = order.id

    def _report(self, *, leaving: bool = False) -> None:
        holding = frozenset(self._leases.values())
        self._post(Report(self._name, self._capacity, self._roll_call, holding, leaving))

    def _post(self, reply: Result | Report) -> None:
        self._outbox.append(msgspec.json.encode(reply))
        self._has_mail.set()

    async def _send(self) -> None:
        await self._has_mail.wait()
        batch = list(self._outbox)
        await asyncio.to_thread(self._coordinator.post, batch)
        del self._outbox[: len(batch)]  # only now, so that an outage loses no finished work
        if not self._outbox:
            self._has_mail.clear()
