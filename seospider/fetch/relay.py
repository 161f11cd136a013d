"""Fetching for the browser, which has no network of its own.

Redirects are followed here, so that robots.txt, the address rule and the throttle see every hop.
"""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

from cachetools import LRUCache, TTLCache
from scrapy import Request
from scrapy.http import Response

from seospider.core.cookies import CookieJar, merge_cookies
from seospider.core.fetching import CUT_SHORT, Failure, FetchResult, Permit, Purpose, Task
from seospider.core.urls import absolute, origin_of, site_of
from seospider.fetch.conversion import from_error, from_response, to_request
from seospider.fetch.handler import TRUNCATED
from seospider.fetch.throttle import PageClock, Throttle, TooLongError
from seospider.frontier.robots_state import MAX_REDIRECTS, RobotsState

MAX_REQUESTS = 100  # for one page: an application split into chunks asks for a few dozen
MAX_BYTES = 20 * 2**20  # for one page: an unminified bundle runs to several megabytes
AT_ONCE = 4  # requests for one page; a browser makes six to a host
ROBOTS_STATES_KEPT = 256  # origins; the pages of one site draw on a handful
THROTTLES_KEPT = 4096  # sites; far more than can have a page waiting for the browser
SCRIPT_BYTES_KEPT = 32 * 2**20  # the bundles of the few sites being rendered at any time
SCRIPT_LIFETIME = 600  # seconds: short, so that a new release of a site is soon seen
LIST_BYTES = 5 * MAX_BYTES  # for all the pages of one list, which are kept until it is done
# Of the headers that a page sets, those that go to an origin other than its own.
HEADERS_FOR_ALL = ("accept", "origin", "referer", "x-requested-with")
_ENTRY_BYTES = 4096  # roughly what an empty response takes to keep


class RefusedError(Exception):
    """The browser may not have what it asked for, or it could not be had."""


class Call(NamedTuple):
    """A request of the browser's."""

    url: str
    method: str = "GET"
    body: bytes = b""
    cookies: str = ""  # a Cookie header: those that the page's scripts have set


class Relay:
    """What all pages share: each site's throttle and robots.txt, and the scripts fetched lately."""

    def __init__(
        self, download: Callable[[Request], Awaitable[Response]], delay: float, *, obey_robots: bool
    ) -> None:
        self.download = download
        self.scripts: TTLCache[Task, Response] = TTLCache(
            SCRIPT_BYTES_KEPT, SCRIPT_LIFETIME, getsizeof=lambda r: len(r.body) + _ENTRY_BYTES
        )
        self._delay, self._obey_robots = delay, obey_robots
        self._throttles = LRUCache[str, Throttle](THROTTLES_KEPT)
        # By permit too, or one page's permit would let another page through.
        self._robots_states = LRUCache[tuple[str, Permit], tuple[RobotsState, asyncio.Lock]](
            ROBOTS_STATES_KEPT
        )

    def throttle(self, url: str) -> Throttle:
        return self._throttles.setdefault(site_of(url), Throttle(self._delay))

    async def forbidding(
        self, task: Task, fetch_robots: Callable[[RobotsState], Awaitable[FetchResult]]
    ) -> str | None:
        """Why robots.txt forbids the request, if it does. Its Crawl-delay applies from now on."""
        if not self._obey_robots:
            return None
        origin = origin_of(task.address)
        robots_state, lock = self._robots_states.setdefault(
            (origin, task.permit), (RobotsState(origin), asyncio.Lock())
        )
        async with lock:
            while robots_state.expires <= time.time():
                if robots_state.refusal or robots_state.retry_at > time.time():
                    return (
                        robots_state.refusal or f"robots.txt is unreachable: {robots_state.trouble}"
                    )
                robots_state.observe(await fetch_robots(robots_state), time.time())
        throttle = self.throttle(task.address)
        throttle.delay = max(throttle.delay, robots_state.robots.crawl_delay)
        line = robots_state.robots.forbidding(task.address)
        return line and f"robots.txt says {line}"


class Allowance:
    """The requests of a page that has just been fetched, within its share of requests and bytes."""

    def __init__(self, relay: Relay, served: FetchResult) -> None:
        page = served.task
        self.clock = PageClock()
        self._relay, self._page = relay, page
        self.began = self.clock.now()  # when the page's latest step began
        self._requests, self._bytes = MAX_REQUESTS, MAX_BYTES
        self._turns = asyncio.Semaphore(AT_ONCE)
        self._responses: dict[Call, Response] = {}
        self._locks = defaultdict[Call, asyncio.Lock](asyncio.Lock)
        self._cookies = CookieJar()  # those set on the way to this page, by it, or for it
        self._cookies.take(f"{origin_of(page.address)}/", page.cookies.split("; "))
        self._cookies.take(page.address, served.response.set_cookies)
        throttle = relay.throttle(page.address)
        throttle.delay = page.delay
        throttle.restart_delay()

    def renew(self) -> None:
        """For a further step, such as turning a page."""
        self.clock.renew()
        self.began = self.clock.now()
        held = sum(len(response.body) for response in self._responses.values())
        self._requests, self._bytes = MAX_REQUESTS, min(MAX_BYTES, LIST_BYTES - held)

    async def get(self, call: Call, headers: Mapping[str, str], *, is_script: bool) -> Response:
        """Fetch for the page. A 200 is reused, so that polling does not crowd out content."""
        with self.clock.pending():
            async with self._locks[call]:
                known = self._responses.get(call)
                if known is None or known.status != 200:
                    self._responses[call] = await self._follow(call, headers, is_script=is_script)
                return self._responses[call]

    async def _follow(self, call: Call, headers: Mapping[str, str], *, is_script: bool) -> Response:
        address = absolute(call.url, call.url)
        for _ in range(MAX_REDIRECTS + 1):
            if address is None:
                raise RefusedError("not an http or https address")
            self._check_method(call.method, address)
            cookies = self._cookies.header_for(address)
            if self._is_own(address):
                cookies = merge_cookies(call.cookies, cookies)
            task = replace(self._task_for(address), cookies=cookies)
            request = to_request(task).replace(method=call.method, body=call.body)
            for name, text in headers.items():
                request.headers.setdefault(name, text)
            async with self._turns:
                response = await self._get_one(task, request, is_script=is_script)
            answer = from_response(task, response).response
            self._cookies.take(address, answer.set_cookies)
            if not 300 <= answer.status < 400:
                return response
            address = absolute(answer.location, address)
            if response.status not in (307, 308):
                call = call._replace(method="GET", body=b"")
            if address and not self._is_own(address):
                headers = {name: headers[name] for name in headers if name in HEADERS_FOR_ALL}
        raise RefusedError(f"more than {MAX_REDIRECTS} redirects in a row")

    def _check_method(self, method: str, address: str) -> None:
        if method == "POST" and self._is_own(address):
            if not self._page.config.allow_post:
                raise RefusedError("a POST, which needs allow_post = true in sites.toml")
        elif method != "GET":
            where = " to another site" if method == "POST" else ""
            raise RefusedError(f"a {method} request{where} is never sent")

    def _is_own(self, url: str) -> bool:
        return origin_of(url) == origin_of(self._page.address)

    def _task_for(self, address: str, purpose: Purpose = Purpose.PAGE) -> Task:
        """A task for `address`. Only the page's own origin gets its permit and its headers."""
        task, page = Task(purpose, address, address), self._page
        return (
            replace(task, permit=page.permit, config=page.config) if self._is_own(address) else task
        )

    async def _get_one(self, task: Task, request: Request, *, is_script: bool) -> Response:
        if self._requests <= 0 or self._bytes <= 0:
            raise RefusedError(f"over {MAX_REQUESTS} requests or {MAX_BYTES >> 20} MB for one page")
        self._requests -= 1
        if why := await self._relay.forbidding(task, self._fetch_robots):
            raise RefusedError(why)
        shared = replace(task, cookies="")  # each page has a session of its own
        response = self._relay.scripts.get(shared) if is_script else None
        if response is None:
            response = await self._download(task, request)
            if TRUNCATED in response.flags:
                raise RefusedError(CUT_SHORT)
            if is_script and response.status == 200:
                self._relay.scripts[shared] = response
        self._bytes -= len(response.body)
        return response

    async def _fetch_robots(self, robots_state: RobotsState) -> FetchResult:
        task = robots_state.next_task()
        access = self._task_for(task.address)
        task = replace(task, permit=access.permit, config=access.config)
        try:
            return from_response(task, await self._send(task, to_request(task)))
        except TooLongError as error:  # our time limit, which says nothing about robots.txt
            raise RefusedError(str(error)) from None
        except Exception as error:  # noqa: BLE001 - as for any download
            return from_error(task, error)

    async def _download(self, task: Task, request: Request) -> Response:
        request.meta["download_maxsize"] = room = max(self._bytes, 1)
        try:
            return await self._send(task, request)
        except TooLongError as error:
            raise RefusedError(str(error)) from None
        except Exception as error:
            result = from_error(task, error)
            if result.failure is Failure.TOO_LARGE:
                self._bytes -= room
                raise RefusedError("too large") from error
            raise RefusedError(result.detail) from error

    async def _send(self, task: Task, request: Request) -> Response:
        """Send the request in the site's turn, and once more after a Retry-After."""
        throttle = self._relay.throttle(task.address)
        for _ in range(2):
            async with throttle.turn(self.clock.wait_left()):
                with self.clock.downloading():
                    response = await self._relay.download(request.copy())
                if not throttle.obey_retry_after(from_response(task, response).response):
                    break
        return response
