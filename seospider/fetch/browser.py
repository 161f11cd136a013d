"""Chromium, cut off from the network.

Playwright is driven directly. scrapy-playwright is a download handler that lets the browser make
its own connections, where the address rule cannot see them. Playwright talks to Chromium over a
pipe, so nothing listens on a port, and both exit when the crawl's end of the pipe closes.
"""

import asyncio
import os
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress

from playwright.async_api import Browser, BrowserContext, Playwright, async_playwright
from scrapy.settings import BaseSettings

from seospider.core.fetching import FetchResult
from seospider.fetch.relay import Allowance, RefusedError
from seospider.fetch.tab import GLANCE, Tab

START_SECONDS = 60  # a cold start on a small, busy machine
CLOSE_SECONDS = 10  # closing takes well under one, unless the browser is stuck
PATIENCE = 2 / 3  # of RENDER_TIMEOUT; the rest is for reading a page that never goes quiet
STEPS = 40  # times RENDER_TIMEOUT for all the pages of one list: 20 minutes by default
_NO_SANDBOX = re.compile("No usable sandbox|sandboxing failed|SUID sandbox|new namespace")
# What Playwright does not hand to us (WebSocket, WebRTC, preconnect) has nowhere to go.
_NO_NETWORK = (
    "--host-resolver-rules=MAP * ~NOTFOUND",  # which takes in numeric addresses too
    "--no-proxy-server",
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",  # the headless shell's name for it
)


class Chromium:
    """Starts with the first page, and again only if it has died."""

    def __init__(self, executable: str, settings: BaseSettings) -> None:
        self._executable = executable
        self._user_agent = settings["USER_AGENT"]
        self._seconds = settings.getfloat("RENDER_TIMEOUT")
        self._memory_mb = settings.getint("READ_MEMORY_MB")
        self._turns = asyncio.Semaphore(settings.getint("RENDER_PAGES"))
        self._starting = asyncio.Lock()
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self._broken = ""  # why it does not start

    async def explore(
        self,
        result: FetchResult,
        allowance: Allowance,
        visit: Callable[[Tab], Awaitable[None]],
        checkpoint: Callable[[], None],
    ) -> None:
        """Call `visit` with a new tab. `checkpoint` is called often, and can end it by raising."""
        async with self._turns:
            checkpoint()
            browser, context = await self._started(), None

            async def in_new_context() -> None:
                nonlocal context
                context = await browser.new_context(
                    user_agent=self._user_agent,
                    locale="zh-CN",
                    service_workers="block",
                    accept_downloads=False,
                )
                await visit(Tab(context, result, allowance, PATIENCE * self._seconds))

            allowance.renew()
            last = allowance.began + STEPS * self._seconds
            rendering = asyncio.create_task(in_new_context())
            try:
                while not rendering.done():
                    checkpoint()
                    if allowance.clock.now() >= allowance.began + self._seconds:
                        raise RefusedError(f"it took more than {self._seconds:g} seconds")
                    if allowance.clock.now() >= last:
                        raise RefusedError(f"its pages took over {STEPS} times RENDER_TIMEOUT")
                    await asyncio.wait([rendering], timeout=GLANCE)
                if isinstance(error := rendering.exception(), RefusedError):
                    raise error
                if error:  # a bare Exception, if Playwright's driver dies
                    raise RefusedError(f"the browser failed ({_first_line(error)})") from error
            finally:
                rendering.cancel()
                await asyncio.gather(rendering, return_exceptions=True)
                await self._release(browser, context)

    async def _started(self) -> Browser:
        async with self._starting:
            if not self._broken and not (self._browser and self._browser.is_connected()):
                await self.close()
                try:
                    self._browser = await self._launch()
                except Exception as error:  # noqa: BLE001 - Playwright's are not all typed
                    self._broken = f"{self._executable} did not start ({_why_not(error)})"
            if self._browser is None:
                raise RefusedError(self._broken)
            return self._browser

    async def _launch(self) -> Browser:
        self._playwright = await async_playwright().start()
        heap = [f"--js-flags=--max-old-space-size={self._memory_mb}"] if self._memory_mb else []
        return await self._playwright.chromium.launch(
            executable_path=self._executable,
            args=[*_NO_NETWORK, *heap],
            chromium_sandbox=os.geteuid() != 0,  # it cannot start as root with its sandbox on
            handle_sigint=False,  # the crawl closes it, once it has given up its pages
            timeout=START_SECONDS * 1000,
        )

    async def _release(self, browser: Browser, context: BrowserContext | None) -> None:
        """A browser that cannot open or close a page is given up, so the next page starts anew."""
        if context:
            with suppress(Exception):
                await asyncio.wait_for(context.close(), CLOSE_SECONDS)
                return
        if self._browser is browser:
            self._browser = None

    async def close(self) -> None:
        playwright, self._playwright, self._browser = self._playwright, None, None
        if playwright:
            with suppress(Exception):
                await asyncio.wait_for(playwright.stop(), CLOSE_SECONDS)


def _why_not(error: BaseException) -> str:
    """Playwright's first line says only that the browser has closed. The cause is in its log."""
    if not _NO_SANDBOX.search(str(error)):
        return _first_line(error)
    return (
        "it cannot build its sandbox. Allow unprivileged user namespaces, as with "
        "`sysctl user.max_user_namespaces=15000`, or install the chromium-sandbox package"
    )


def _first_line(error: BaseException) -> str:
    return str(error).partition("\n")[0][:200]
