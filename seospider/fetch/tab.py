"""One page in the browser, and what a visitor does there: wait for it, turn it, and click on it."""

import asyncio
from collections import Counter
from collections.abc import Callable
from importlib.resources import files
from itertools import count
from typing import Any, NamedTuple

from playwright.async_api import BrowserContext, Error, Page

from seospider.core.fetching import FetchResult
from seospider.core.page import Link, LinkKind, Region, label
from seospider.core.urls import resolve
from seospider.fetch.relay import Allowance, RefusedError
from seospider.fetch.routing import Router

GLANCE = 0.05  # seconds between looks at the page
# Seconds without a request or a change, after which the page is taken to be done:
QUIET = 0.5  # Playwright's own measure of an idle page
QUIET_IF_TURNED = 0.15  # once the next page's rows are there
QUIET_IF_BARE = 2.0  # while it has next to no text, or no new rows, and may be waiting on a timer
BARE = 100  # characters: a menu and "loading"
MOST_NUMBERS = 500  # the most page numbers pressed in one pager
TRIES = 3  # rows of one shape that lead nowhere, after which the rest are not clicked
SAME_VIEW = 0.8  # share of its lines by which a page is known again; clocks differ
_REPLACED = "Execution context was destroyed"  # Playwright has no type for this error
_SCRIPT = files(__package__).joinpath("visitor.js").read_text("utf-8")


class View(NamedTuple):
    """What the page shows now."""

    rows: frozenset[str] = frozenset()  # its links, and whatever else can be clicked
    lines: frozenset[str] = frozenset()
    size: int = 0  # characters of text

    def resembles(self, other: "View") -> bool:
        shared = len(self.lines & other.lines)
        return other.rows <= self.rows and shared >= SAME_VIEW * len(other.lines)


class Tab:
    """A page that is still busy after `patience` seconds on its clock is taken as it stands."""

    _page: Page

    def __init__(
        self, context: BrowserContext, result: FetchResult, allowance: Allowance, patience: float
    ) -> None:
        self.router = Router(result, allowance)
        self.pager_links: list[Link] = []  # where its pager has led, if to other addresses
        self.went_unanswered = False  # the last turn was asked for, and nothing came
        self.last_page = 0  # the highest number that its pager has shown
        self._context, self._address = context, result.task.address
        self._allowance, self._clock, self._patience = allowance, allowance.clock, patience
        self._trail: list[View] = []  # the view of each page so far
        self._clicked: set[str] = set()
        self._misses = Counter[str]()  # by the shape of a row that shows no sign of being clickable

    async def open(self) -> None:
        await self._context.route("**/*", self.router.route)
        await self._context.add_init_script(_SCRIPT)
        await self._load()
        await self._wait(
            lambda view: QUIET if view.size > BARE or self.router.redirect else QUIET_IF_BARE
        )
        self._trail = [await self._view()]

    async def html(self) -> bytes:
        """The document as it now stands, in UTF-8."""
        return (await self._page.content()).encode(errors="replace")

    async def turn(self, *, scrolling: bool) -> bool:
        """Show the list's next page. False if there is none at this address."""
        router = self.router
        self._allowance.renew()
        if not (await self._view()).resembles(self._trail[-1]):
            await self._restore()
        rows = {row for view in self._trail for row in view.rows}
        lines = {line for view in self._trail for line in view.lines}
        requests, router.refusals = router.data_requests, []

        def is_new(view: View) -> bool:
            # One new line may be a clock.
            enough = 1 if router.data_requests > requests else 2
            return bool(view.rows - rows) or len(view.lines - lines) >= enough

        self.last_page = max(self.last_page, await self._call("lastPage"))
        clicked = await self._ask_for_page(len(self._trail) + 1, scrolling=scrolling)
        if not (clicked or scrolling):
            return False
        idle = QUIET_IF_BARE if clicked else QUIET_IF_TURNED
        view = await self._wait(lambda view: QUIET_IF_TURNED if is_new(view) else idle)
        if is_new(view):
            self._trail.append(view)
            return True
        if await self._call("destination"):
            await self._collect_pages()
        elif clicked and router.refusals:
            raise RefusedError(f"its pager did not get {router.refusals[0]}")
        else:
            self.went_unanswered = clicked or router.data_requests > requests
        return False

    async def _collect_pages(self) -> None:
        """Collect the address of each numbered page, for a pager that leads to other URLs."""
        found: dict[str | None, None] = {}
        for number in count(len(self._trail) + 2):
            if (url := await self._destination()) in found or len(found) == MOST_NUMBERS:
                break
            found[url] = None
            self._allowance.renew()
            if not await self._call("clickNext", number):
                break
            await self._wait(lambda _: GLANCE)
        self.pager_links += (
            Link(url, "", Region.ASIDE, kind=LinkKind.PAGER) for url in found if url
        )

    async def click_through(self, *, menus: bool) -> list[Link]:
        """Where a click leads, for each thing on this page that is no link."""
        shapes: dict[str, str] = dict(await self._call("clickables", menus))
        keys = [key for key in shapes if key not in self._clicked]
        self._clicked.update(keys)
        found: dict[str, str] = {}
        for _ in range(2):  # the first click may only make the application fetch more of itself
            for key in (key for key in keys if key not in found):
                if (shape := shapes[key]) and self._misses[shape] >= TRIES:
                    continue
                if url := await self._probe(key):
                    found[key] = url
                self._misses[shape] = 0 if url else self._misses[shape] + 1
            if not found:
                break
        self.router.offline = False
        # A key is the element's text, and then its row's.
        return [Link(url, label(_naming(*key.split("\n")))) for key, url in found.items()]

    async def _probe(self, key: str) -> str | None:
        self._allowance.renew()
        for _ in range(2):
            self.router.offline = True
            was_there = await self._call("probe", key)
            if not await self._destination():
                await self._wait(lambda _: GLANCE)
            if (url := await self._destination()) or was_there:
                return url
            await self._restore()
            await self._call("clickables", True)
        return None

    async def _destination(self) -> str | None:
        url = await self._call("destination")
        address = resolve(url, url) if isinstance(url, str) else None
        return None if address == self._address else address

    async def _restore(self) -> None:
        """Come back to the list's page after a click has left it. All is answered from memory."""
        await self._page.close()
        await self._load()
        for number, wanted in enumerate(self._trail, start=1):
            self._allowance.renew()
            if number > 1:
                await self._ask_for_page(number, scrolling=True)
            await self._wait_for(wanted)

    async def _wait_for(self, wanted: View) -> None:
        await self._wait(lambda view: 0 if view.resembles(wanted) else QUIET)

    async def _load(self) -> None:
        router = self.router
        router.opening, router.turning, router.offline = True, False, False
        self._page = await self._context.new_page()
        await self._page.goto(self._address, wait_until="commit", timeout=0)

    async def _ask_for_page(self, number: int, *, scrolling: bool) -> bool:
        """Click the pager's control for that page and return True, or else scroll if allowed."""
        self.router.turning = True
        clicked = bool(await self._call("clickNext", number))
        if scrolling and not clicked:
            await self._call("scroll")
        return clicked

    async def _wait(self, quiet: Callable[[View], float]) -> View:
        """Wait until the page has been idle for the seconds that `quiet` gives for its view."""
        size, still, view = -1, 0.0, View()
        deadline = (last := self._clock.now()) + self._patience
        while last < deadline:
            view, now = await self._view(), self._clock.now()
            # A slow look means that the page or the machine was busy, which is not quiet.
            still += min(now - last, 3 * GLANCE)
            if self.router.fetching or view.size != size:
                size, still = view.size, 0
            if not self.router.fetching and still >= quiet(view):
                break
            last = now
            await asyncio.sleep(GLANCE)
        return view

    async def _view(self) -> View:
        shown = await self._call("view")
        return View(frozenset(shown["rows"]), frozenset(shown["lines"]), shown["size"])

    async def _call(self, name: str, argument: object = None) -> Any:
        """Call a function of `visitor.js`, retrying while the document is being replaced."""
        while True:
            try:
                return await self._page.evaluate(f"it => seospider.{name}(it)", argument)
            except Error as error:
                if _REPLACED not in error.message:
                    raise
            await asyncio.sleep(GLANCE)


def _naming(own: str, row: str) -> str:
    """The text that says what a click leads to: the row's, where the element says only 详情."""
    return row if own.endswith(("详情", "详细", "查看", "全文")) else own
