"""Fetching one page now, under a crawl's rules, and storing nothing."""

import asyncio
import time

from seospider.admin.reports import Report, description_of
from seospider.admin.story import reading_of, robots_verdict
from seospider.audit.client import Client
from seospider.core.cookies import CookieJar
from seospider.core.directives import AGENT
from seospider.core.fetching import FetchResult, Purpose, Task
from seospider.core.folder import DataFolder
from seospider.core.urls import origin_of
from seospider.frontier.robots_state import RobotsState
from seospider.frontier.scope import Scope
from seospider.ingest.seeds import parse_seed
from seospider.ingest.verdict import RETRY_PAUSES, Verdict, judge_result
from seospider.pipelines.extract.sandbox import Sandbox
from seospider.pipelines.strip import StripNoise
from seospider.store.seeds import MAX_REDIRECTS, Rules
from seospider.store.states import Reason


def fetch_live(folder: DataFolder, typed: str, agent: str | None = None) -> Report:
    """It always sends our own User-Agent. `agent` only changes how robots.txt is reported."""
    return asyncio.run(_Probe(folder, typed, agent or AGENT).report())


class _Probe:
    def __init__(self, folder: DataFolder, typed: str, agent: str) -> None:
        self._seed, self._agent = parse_seed(typed, Rules()), agent
        self._client = Client(folder, Scope([self._seed]))
        self._settings = self._client.settings
        self._strip = StripNoise(Sandbox.for_reading(self._settings))
        self._robots: dict[str, tuple[RobotsState, bytes | None]] = {}
        self._cookies = CookieJar()

    async def report(self) -> Report:
        hops = [self._seed.url]
        try:
            while True:
                verdict, result = await self._fetch_page(hops[-1])
                if verdict.reason is not Reason.REDIRECT or len(hops) > MAX_REDIRECTS:
                    break
                hops.append(verdict.detail)
        finally:
            await self._client.close()
            await self._strip.close_spider()
        page = result and result.page
        return {
            "url": hops[0],
            "redirects": hops[1:],
            "class": verdict.reason.url_class,
            "reason": verdict.reason,
            "detail": verdict.detail,
            "status": result and (result.response.status or None),
            "seconds": result and round(result.response.seconds, 3),
            "robots": robots_verdict(self._robots[origin_of(hops[-1])][1], hops[-1], self._agent),
            **(description_of(page) | reading_of(page) if page else {}),
        }

    async def _fetch_page(self, url: str) -> tuple[Verdict, FetchResult | None]:
        robots_state = await self._robots_state(origin_of(url))
        if robots_state.refusal:
            return Verdict(Reason.PRIVATE_ADDRESS, robots_state.refusal), None
        if self._settings.getbool("ROBOTSTXT_OBEY"):
            if robots_state.trouble:
                return Verdict(
                    Reason.FAILED, f"robots.txt is unreachable: {robots_state.trouble}"
                ), None
            if rule := robots_state.robots.forbidding(url):
                return Verdict(Reason.ROBOTS, rule), None
        task = Task(Purpose.PAGE, url, url, cookies=self._cookies.header_for(url))
        result = await self._strip.strip(await self._client.fetch(task))
        self._cookies.take(url, result.response.set_cookies)
        return judge_result(result, attempts=len(RETRY_PAUSES)), result

    async def _robots_state(self, origin: str) -> RobotsState:
        if origin not in self._robots:
            robots_state, file = RobotsState(origin), None
            while not (file or robots_state.refusal or robots_state.trouble):
                result = await self._client.fetch(robots_state.next_task())
                file = robots_state.observe(result, time.time())
            self._robots[origin] = robots_state, file.body if file else None
        return self._robots[origin][0]
