"""One page in the browser: its requests are answered from here until its text stands still."""

import asyncio
from contextlib import suppress
from typing import NamedTuple

from playwright.async_api import BrowserContext, Error, Page, Route
from scrapy.http import Response

from seospider.core.fetching import FetchResult
from seospider.core.urls import absolute, origin_of, readable
from seospider.fetch.conversion import header
from seospider.fetch.relay import Allowance, RefusedError

GLANCE = 0.1  # seconds between looks at the text
QUIET = 0.5  # seconds without a request or a change; Playwright's own measure of an idle page
QUIET_IF_BARE = 2.0  # seconds, since a page with next to no text may be waiting on a timer
BARE = 100  # characters: a menu and "loading"
# No forms, pop-ups, dialogs or downloads, and none of what adds no text to this document.
_POLICY = (
    "sandbox allow-scripts allow-same-origin; "
    "frame-src 'none'; object-src 'none'; img-src 'none'; media-src 'none'; font-src 'none'"
)
_RELAYED_KINDS = ("script", "xhr", "fetch")
_RELAYED_HEADERS = ("accept", "origin", "referer", "x-requested-with")
_SHARED_WITH = "Access-Control-Allow-Origin"


class Rendered(NamedTuple):
    html: bytes  # in UTF-8
    redirect: str | None  # where its scripts tried to take the browser
    refusal: str  # the first request that went unanswered, and why


class Tab:
    def __init__(self, result: FetchResult, allowance: Allowance) -> None:
        self._result, self._allowance, self._clock = result, allowance, allowance.clock
        self._opened = self._finished = False
        self._redirect: str | None = None
        self._refusal = ""
        self._fetching: set[asyncio.Task[None]] = set()

    async def render(self, context: BrowserContext, patience: float) -> Rendered:
        """A page that is still busy after `patience` seconds on its clock is taken as it stands."""
        deadline = self._clock.now() + patience
        try:
            await context.route("**/*", self._route)
            page = await context.new_page()
            await page.goto(self._result.task.address, wait_until="commit", timeout=0)
            await self._wait_until_quiet(page, deadline)
            html = await page.content()
            return Rendered(html.encode(errors="replace"), self._redirect, self._refusal)
        finally:
            self._finished = True
            for task in self._fetching:
                task.cancel()

    async def _wait_until_quiet(self, page: Page, deadline: float) -> None:
        length, since = 0, self._clock.now()
        while (now := self._clock.now()) < deadline:
            latest = await page.evaluate("document.body ? document.body.innerText.length : 0")
            if self._fetching or latest != length:
                length, since = latest, self._clock.now()
            elif now - since >= (QUIET if length > BARE or self._redirect else QUIET_IF_BARE):
                return
            await asyncio.sleep(GLANCE)

    async def _route(self, route: Route) -> None:
        request = route.request
        with suppress(Error):  # the page has closed
            if request.is_navigation_request():
                await self._navigate(route)
            elif request.resource_type == "stylesheet":  # bundlers give up if one fails to load
                await route.fulfill(content_type="text/css", body="")
            elif request.resource_type in _RELAYED_KINDS and not self._finished:
                task = asyncio.create_task(self._relay(route))
                self._fetching.add(task)
                task.add_done_callback(self._fetching.discard)
                await asyncio.wait([task])
                if task.cancelled():  # Playwright waits for ever on a route that has no outcome
                    await route.abort()
            else:
                await route.abort()

    async def _navigate(self, route: Route) -> None:
        request, response = route.request, self._result.response
        if not self._opened:
            self._opened = True
            headers = {
                "Content-Type": response.content_type or "text/html",
                "Content-Security-Policy": _POLICY,
            }
            await route.fulfill(headers=headers, body=response.body)
            return
        target = absolute(request.url, request.url)
        if request.frame.parent_frame is None and target != self._result.task.address:
            self._redirect = target  # for the frontier to follow, or not
        await route.fulfill(status=204)  # which leaves the browser where it is

    async def _relay(self, route: Route) -> None:
        with suppress(Error):
            try:
                response = await self._fetch(route)
            except RefusedError as error:
                self._refusal = self._refusal or f"{readable(route.request.url)[:200]} ({error})"
                await route.abort()
                return
            # Even if empty: where the header is missing, Playwright shares the response with all.
            headers = {name: header(response, name) for name in ("Content-Type", _SHARED_WITH)}
            headers["Access-Control-Allow-Credentials"] = "true"  # none are ever sent
            await route.fulfill(status=response.status, headers=headers, body=response.body)

    async def _fetch(self, route: Route) -> Response:
        request = route.request
        if request.method != "GET":
            raise RefusedError(f"a {request.method} request is never sent")
        headers = {name: text for name, text in request.headers.items() if name in _RELAYED_HEADERS}
        is_script = request.resource_type == "script"
        response = await self._allowance.get(request.url, headers, is_script=is_script)
        # The browser never sees a redirect, so it cannot apply the same-origin policy to one.
        own = origin_of(self._result.task.address)
        moved = origin_of(response.url) not in (own, origin_of(request.url))
        if moved and not is_script and header(response, _SHARED_WITH) not in ("*", own):
            raise RefusedError("redirects to an origin that does not share its answers")
        return response
