"""The link check's manners towards one site: its robots.txt, its delay and its back-off."""

import asyncio
import time
from dataclasses import dataclass

from seospider.audit.client import Client
from seospider.core.fetching import FetchResult, Task
from seospider.core.urls import origin_of
from seospider.frontier.frontier import SITES_AT_ONCE
from seospider.frontier.politeness import LONGEST_PAUSE, Politeness
from seospider.frontier.robots_state import RobotsState
from seospider.store import Store

PATIENCE = 60  # seconds; a site that wants a longer rest is left for the next time


class RestingError(Exception):
    """The site is not to be asked for anything more in this run."""


@dataclass(slots=True)
class DomainClock:
    """The sites of one domain are often one server, and so share a delay, as in a crawl."""

    next_at: float = 0.0

    async def wait_turn(self, site_delay: float) -> None:
        turn = max(self.next_at, time.time())
        self.next_at = turn + site_delay / SITES_AT_ONCE
        await asyncio.sleep(turn - time.time())


class Guest:
    def __init__(self, client: Client, store: Store, site: str, domain: DomainClock) -> None:
        self._client, self._store, self._site = client, store, site
        self._domain, self._delay = domain, client.settings.getfloat("DOWNLOAD_DELAY")
        next_at = min(store.sites.clock(site), time.time() + LONGEST_PAUSE)
        self._politeness = Politeness(self._delay, concurrency=1, next_at=next_at)
        self._robots: dict[str, RobotsState] = {}
        self._turn, self._reading_robots = asyncio.Lock(), asyncio.Lock()
        self.refuses_head = False

    async def fetch(
        self, task: Task, method: str = "GET", most_bytes: int = 0, *, anonymous: bool = False
    ) -> FetchResult:
        async with self._turn:
            wait = self._politeness.ready_at() - time.time()
            if wait > PATIENCE + self._politeness.delay:
                raise RestingError
            await asyncio.sleep(wait)
            await self._domain.wait_turn(self._delay)
            result = await self._client.fetch(task, method, most_bytes, anonymous=anonymous)
            if result.response.status or method != "HEAD":  # some servers hang up on HEAD alone
                self._politeness.observe(result, time.time())
            else:
                self._politeness.start(time.time())
            return result

    async def robots_for(self, url: str) -> RobotsState:
        """Its `trouble` or `refusal` is set if robots.txt could not be had."""
        async with self._reading_robots:
            if (origin := origin_of(url)) not in self._robots:
                self._robots[origin] = await self._read_robots(origin)
            return self._robots[origin]

    async def _read_robots(self, origin: str) -> RobotsState:
        state, politeness = RobotsState(origin), self._politeness
        if not self._client.settings.getbool("ROBOTSTXT_OBEY"):
            return state
        if file := self._store.sites.robots(origin):
            state.load(file)
        while state.expires <= time.time() and not (state.refusal or state.failures > 1):
            await asyncio.sleep(state.retry_at - time.time())
            state.observe(await self.fetch(state.next_task()), time.time())
        if (more := min(state.robots.crawl_delay, LONGEST_PAUSE) - politeness.delay) > 0:
            politeness.delay += more
            politeness.next_at += more
        return state

    def leave(self) -> None:
        """Note when the site may next be asked, for a crawl or a check that follows."""
        if self._politeness.next_at > time.time():
            self._store.sites.id_of(self._site)
            self._store.sites.set_clock(self._site, self._politeness.next_at)
