"""Fetching one page now, under a crawl's rules, and storing nothing."""

import asyncio
import time
from dataclasses import replace

from scrapy.settings import Settings

from seospider.admin.reports import Report, description_of
from seospider.admin.story import reading_of, robots_verdict
from seospider.core.cookies import CookieJar
from seospider.core.directives import AGENT
from seospider.core.fetching import FetchResult, Purpose, Task
from seospider.core.folder import DataFolder
from seospider.core.urls import origin_of
from seospider.crawl.configuration import folder_of, load_user_settings
from seospider.fetch.conversion import from_error, from_response, to_request
from seospider.fetch.failures import FetchError
from seospider.fetch.handler import GuardedHandler
from seospider.frontier.robots_state import RobotsState
from seospider.frontier.scope import Scope
from seospider.ingest.seeds import parse_seed
from seospider.ingest.verdict import RETRY_PAUSES, Verdict, judge_result
from seospider.pipelines.strip import StripNoise
from seospider.store.seeds import MAX_REDIRECTS, Rules
from seospider.store.states import Reason


def fetch_live(folder: DataFolder, typed: str, agent: str | None = None) -> Report:
    """It always sends our own User-Agent. `agent` only changes how robots.txt is reported."""
    settings = Settings()
    settings.setmodule("seospider.settings", "project")
    settings.set("DATA_DIR", str(folder.path), "cmdline")
    load_user_settings(settings)
    return asyncio.run(_Probe(settings, typed, agent or AGENT).report())


class _Probe:
    def __init__(self, settings: Settings, typed: str, agent: str) -> None:
        self._settings, self._agent = settings, agent
        self._seed, self._configs = parse_seed(typed, Rules()), folder_of(settings).site_configs()
        self._handler, self._strip = GuardedHandler(settings), StripNoise.configured_by(settings)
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
            await self._handler.close()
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
        result = await self._strip.strip(await self._fetch(task))
        self._cookies.take(url, result.response.set_cookies)
        return judge_result(result, attempts=len(RETRY_PAUSES)), result

    async def _robots_state(self, origin: str) -> RobotsState:
        if origin not in self._robots:
            robots_state, file = RobotsState(origin), None
            while not (file or robots_state.refusal or robots_state.trouble):
                result = await self._fetch(robots_state.next_task())
                file = robots_state.observe(result, time.time())
            self._robots[origin] = robots_state, file.body if file else None
        return self._robots[origin][0]

    async def _fetch(self, task: Task) -> FetchResult:
        config = self._configs.for_url(task.address, https_only=self._seed.url.startswith("https:"))
        task = replace(task, permit=Scope([self._seed]).permit(task.address), config=config)
        request = to_request(task)
        usual = {"User-Agent": self._settings["USER_AGENT"]}
        for name, value in (self._settings.getdict("DEFAULT_REQUEST_HEADERS") | usual).items():
            request.headers.setdefault(name, value)
        try:
            return from_response(task, await self._handler.download_request(request))
        except FetchError as error:
            return from_error(task, error)
