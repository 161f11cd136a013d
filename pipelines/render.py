"""The stage after strip: a page that leaves its text, rows or pager to a script is rendered."""

import logging
import math
import shutil
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.http import Response
from scrapy.settings import BaseSettings

from seospider.core.fetching import FetchResult, HttpResponse
from seospider.fetch.exploration import Exploration
from seospider.fetch.handler import GuardedHandler
from seospider.fetch.relay import MAX_BYTES, Allowance, RefusedError, Relay
from seospider.fetch.rendered import combined, is_shell, unrendered
from seospider.pipelines.item import PageItem, result_of
from seospider.pipelines.stage import Stage
from seospider.pipelines.strip import StripNoise

if TYPE_CHECKING:
    from seospider.fetch.browser import Chromium

logger = logging.getLogger(__name__)

HOW_TO_INSTALL = "install Chromium and the render extra (in a clone: pip install '.[render]')"
_BROWSERS = ("chromium", "chromium-browser", "google-chrome")


class Abandoned(DropItem):
    """The crawl is ending. Nothing is recorded of this page, so it stays waiting."""


def has_extra() -> bool:
    return find_spec("playwright") is not None


def find_browser(settings: BaseSettings) -> str | None:
    names = [str(settings["RENDER_BROWSER"])] if settings["RENDER_BROWSER"] else _BROWSERS
    return next(filter(None, map(shutil.which, names)), None)


def can_render(settings: BaseSettings) -> bool:
    return settings.getbool("RENDER") and has_extra() and find_browser(settings) is not None


def _wants_browser(result: FetchResult) -> bool:
    page, task = result.page, result.task
    if page is None or result.listing or page.filetype != "html" or page.redirect:
        return False
    asked = "#" in task.address or task.config.render == "always" or page.paging.scripted
    return is_shell(result) or bool(asked and not page.obstacle)


class Render(Stage):
    """Renders pages in a browser. One that fails is passed on unchanged, with the reason."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._settings = crawler.settings
        self._handler = GuardedHandler(self._settings)
        self._relay = Relay(
            self._download,
            self._settings.getfloat("DOWNLOAD_DELAY"),
            obey_robots=self._settings.getbool("ROBOTSTXT_OBEY"),
        )
        self._chromium: Chromium | None = None

    async def process_item(self, item: object) -> object:
        if isinstance(item, PageItem) and (result := result_of(item)) and _wants_browser(result):
            item.fill(await self._outcome(result))
        return item

    async def _outcome(self, served: FetchResult) -> FetchResult:
        try:
            return await self._render(served)
        except RefusedError as error:
            logger.info("%s was not rendered: %s", served.task.address, error)
            if seconds := self._relay.throttle(served.task.address).retry_in():
                # As if the page itself had been refused: its site rests, and it is tried again.
                refusal = HttpResponse(429, retry_after=str(math.ceil(seconds)))
                return FetchResult(served.task, refusal)
            return unrendered(served, str(error), for_now=self._chromium is not None)

    async def _render(self, served: FetchResult) -> FetchResult:
        if served.task.config.render == "never":
            raise RefusedError('sites.toml says render = "never"')
        browser, allowance = self._browser(), Allowance(self._relay, served)
        found, trouble = Exploration(served.task, partial(self._read, served)), ""
        try:
            await browser.explore(served, allowance, found.run, self._abandon_if_ending)
        except RefusedError as error:
            if found.first is None:
                raise
            trouble = str(error)
        return combined(served, found, trouble)

    async def _read(self, served: FetchResult, html: bytes) -> FetchResult:
        if len(html) > MAX_BYTES:
            raise RefusedError(f"it grew to more than {MAX_BYTES >> 20} MB")
        response = replace(served.response, body=html, content_type="text/html; charset=utf-8")
        strip = self._crawler.get_item_pipeline(StripNoise)
        assert isinstance(strip, StripNoise)
        return await strip.strip(FetchResult(served.task, response))

    def _abandon_if_ending(self) -> None:
        if self._spider.is_ending():
            raise Abandoned("the crawl ended before it was rendered", log_level="INFO")

    def _browser(self) -> "Chromium":
        if self._chromium is None:
            if not self._settings.getbool("RENDER"):
                raise RefusedError("RENDER is off")
            if not has_extra():
                raise RefusedError(HOW_TO_INSTALL)
            if not (executable := find_browser(self._settings)):
                raise RefusedError("Chromium is not on PATH; install it, or set RENDER_BROWSER")
            from seospider.fetch.browser import Chromium  # only now is Playwright imported

            self._chromium = Chromium(executable, self._settings)
        return self._chromium

    async def _download(self, request: Request) -> Response:
        """Fetch with the crawl's headers, proxy and decompression, but outside its queues."""
        middlewares = self._crawler.engine.downloader.middleware
        response = await middlewares.download_async(self._handler.download_request, request)
        if not isinstance(response, Response):
            raise RefusedError("a downloader middleware replaced the request")
        return response

    async def close_spider(self) -> None:
        if self._chromium:
            await self._chromium.close()
        await self._handler.close()
