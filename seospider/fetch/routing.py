"""Answering the requests of one page in the browser, or refusing them."""

import asyncio
from contextlib import suppress

from playwright.async_api import Error, Request, Route
from scrapy.http import Response

from seospider.core.fetching import FetchResult
from seospider.core.urls import absolute, origin_of, readable, without_route
from seospider.fetch.conversion import header
from seospider.fetch.relay import HEADERS_FOR_ALL, Allowance, Call, RefusedError

# No pop-ups, dialogs or downloads, and none of what adds no text to this document.
_POLICY = (
    "sandbox allow-scripts allow-same-origin allow-forms; "
    "frame-src 'none'; object-src 'none'; img-src 'none'; media-src 'none'; font-src 'none'"
)
_RELOADS = 3  # a firewall's test of the browser takes one or two
_DATA_KINDS = ("xhr", "fetch")
_BROWSERS_OWN_HEADERS = (
    "user-agent",
    "accept-language",
    "sec-",
    "upgrade-",
    "if-",
    "range",
    "cookie",
)
_SHARED_WITH = "Access-Control-Allow-Origin"


class Router:
    def __init__(self, result: FetchResult, allowance: Allowance) -> None:
        self.redirect: str | None = None  # where its scripts tried to take the browser
        self.refusals: list[str] = []  # the requests that went unanswered, and why
        self.data_requests = self.withheld = 0  # requests sent; those held back offline
        self.fetching: set[asyncio.Task[None]] = set()
        self.opening = True  # the next navigation is ours, and gets the page
        self.turning = False  # a form that is posted now belongs to a pager
        self.offline = False  # only scripts are fetched, so a click can change nothing on the site
        self._result, self._allowance = result, allowance
        self._address = without_route(result.task.address)
        self._reloads = 0
        self._closed = False

    def close(self) -> None:
        self._closed = True
        for task in self.fetching:
            task.cancel()

    async def route(self, route: Route) -> None:
        """Playwright waits for ever on a route that has no outcome, so each is given one."""
        try:
            await self._answer(route)
        except Error:  # the page has closed
            with suppress(Error):
                await route.fallback()

    async def _answer(self, route: Route) -> None:
        request = route.request
        navigates, kind = request.is_navigation_request(), request.resource_type
        wants_data = kind in _DATA_KINDS or (navigates and await self._replaces_page(request))
        if (kind == "script" or (wants_data and not self.offline)) and not self._closed:
            self.data_requests += wants_data
            task = asyncio.create_task(self._relay(route))
            self.fetching.add(task)
            task.add_done_callback(self.fetching.discard)
            await asyncio.wait([task])
            await (route.abort() if task.cancelled() else task)
        elif navigates:
            await self._navigate(route)
        elif wants_data:  # a row may count its click before it opens
            self.withheld += 1
            await route.fulfill(json={})
        elif kind == "stylesheet":  # bundlers give up if one fails to load
            await route.fulfill(content_type="text/css", body="")
        else:
            await route.abort()

    async def _replaces_page(self, request: Request) -> bool:
        """Whether the request is a pager's form, or a reload by a script that set a cookie."""
        if request.method == "POST":
            return self.turning
        is_reload = without_route(request.url) == self._address and not self.opening
        self._reloads += is_reload
        return is_reload and self._reloads <= _RELOADS and bool(await _cookies_for(request))

    async def _navigate(self, route: Route) -> None:
        request, response = route.request, self._result.response
        if self.opening:
            self.opening = False
            await _show(route, response.content_type, response.body)
            return
        target = absolute(request.url, request.url)
        leaves = request.frame.parent_frame is None and target != self._address
        if leaves and request.method == "GET":
            self.redirect = target  # for the frontier to follow, or not
        await route.fulfill(status=204)  # which leaves the browser where it is

    async def _relay(self, route: Route) -> None:
        navigates = route.request.is_navigation_request()
        try:
            response = await self._fetch(route)
        except RefusedError as error:
            self._note_refusal(route, str(error))
            await (route.fulfill(status=204) if navigates else route.abort())
            return
        if response.status >= 400:
            self._note_refusal(route, f"HTTP {response.status}")
        if navigates:
            await _show(route, header(response, "Content-Type"), response.body)
            return
        # Even if empty: where the header is missing, Playwright shares the response with all.
        headers = {name: header(response, name) for name in ("Content-Type", _SHARED_WITH)}
        headers["Access-Control-Allow-Credentials"] = "true"  # none go to another origin
        await route.fulfill(status=response.status, headers=headers, body=response.body)

    def _note_refusal(self, route: Route, why: str) -> None:
        """The page's own data comes first, as the likeliest to be missed."""
        request = route.request
        telling = self._is_own(request.url) and request.resource_type != "script"
        place = 0 if telling else len(self.refusals)
        self.refusals.insert(place, f"{readable(request.url)[:200]} ({why})")

    def _is_own(self, url: str) -> bool:
        return url.startswith(f"{origin_of(self._address)}/")

    async def _fetch(self, route: Route) -> Response:
        request, own = route.request, origin_of(self._address)
        headers = {
            name: text
            for name, text in request.headers.items()
            if name in HEADERS_FOR_ALL
            or (self._is_own(request.url) and not name.startswith(_BROWSERS_OWN_HEADERS))
        }
        cookies = await _cookies_for(request) if self._is_own(request.url) else ""
        call = Call(request.url, request.method, request.post_data_buffer or b"", cookies)
        is_script = request.resource_type == "script"
        response = await self._allowance.get(call, headers, is_script=is_script)
        # The browser never sees a redirect, so it cannot apply the same-origin policy to one.
        moved = origin_of(response.url) not in (own, origin_of(request.url))
        if moved and not is_script and header(response, _SHARED_WITH) not in ("*", own):
            raise RefusedError("redirects to an origin that does not share its answers")
        return response


async def _show(route: Route, content_type: str, body: bytes) -> None:
    headers = {"Content-Type": content_type or "text/html", "Content-Security-Policy": _POLICY}
    await route.fulfill(headers=headers, body=body)


async def _cookies_for(request: Request) -> str:
    """The cookies that the page's scripts have set. The browser never sees a Set-Cookie."""
    return await request.header_value("cookie") or ""
