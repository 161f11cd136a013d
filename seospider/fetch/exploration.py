"""All that a browser finds at one address: the page, and the later pages of its list."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from seospider.core.fetching import FetchResult, Task
from seospider.core.page import MAX_LINKS, Link, Origin, Page, PageType, Region, TextBlock
from seospider.core.text import fingerprint
from seospider.core.urls import key
from seospider.fetch.relay import RefusedError

if TYPE_CHECKING:
    from seospider.fetch.tab import Tab

MOST_PAGES = 500  # of one list; at ten rows a page, half of what MAX_LINKS allows
FEW_ROWS = 3
ARTICLE = 200  # characters; the menus of a page with more are left to the site's lists to click


class Exploration:
    """One browser visit to an address. What it has found is kept if the browser fails."""

    def __init__(self, task: Task, read: Callable[[bytes], Awaitable[FetchResult]]) -> None:
        self.first: FetchResult | None = None  # the page as it opened
        self.redirect: str | None = None
        self.refusal = ""  # a request that went unanswered while it opened, and why
        self.has_fetched_data = False
        self.has_dialogs = False  # clicks on its rows asked for data
        self.pages_read = 0
        self.met_known_rows = False
        self.went_unanswered = False  # its pager was pressed, and nothing came
        self.last_page = 0  # the highest number that its pager showed
        self.links: dict[str, Link] = {}  # beyond those of `first`
        self._later_text: dict[str, None] = {}
        self._task, self._read = task, read
        self._seen: set[str] = set()

    async def run(self, tab: "Tab") -> None:
        try:
            await tab.open()
            self.redirect, self.refusal = tab.router.redirect, next(iter(tab.router.refusals), "")
            self.first = await self._read(await tab.html())
            if (page := self.first.page) and not (page.obstacle or page.redirect):
                await self._turn_through(tab, page)
        finally:
            self.has_fetched_data = tab.router.data_requests > 0
            self.has_dialogs = tab.router.withheld >= FEW_ROWS
            tab.router.close()

    async def _turn_through(self, tab: "Tab", first: Page) -> None:
        is_article = first.page_type is PageType.CONTENT and len(first.text) > ARTICLE
        rows = self._take(first.links)
        self.links.clear()
        while True:
            self.pages_read += 1
            rows += self._take(await tab.click_through(menus=not is_article))
            known = self._task.known_rows
            if rows and all(fingerprint(key(row.url)) in known for row in rows):
                self.met_known_rows = True
                return
            if not await tab.turn(scrolling=not is_article):
                self._take(tab.pager_links)
                self.went_unanswered, self.last_page = tab.went_unanswered, tab.last_page
                return
            if self.pages_read >= MOST_PAGES or len(self.links) >= MAX_LINKS:
                raise RefusedError(f"a list is turned {MOST_PAGES} times at most")
            page = (await self._read(await tab.html())).page or Page()
            # What is new on a later page is a row, even if it is too short a page to tell.
            rows = self._take(
                a if a.kind else a._replace(region=Region.CONTENT) for a in page.links
            )
            if not rows:  # a table, or an article in parts
                self._later_text |= dict.fromkeys(page.text.splitlines())

    def _take(self, links: Iterable[Link]) -> list[Link]:
        """Collect the links not seen before, and return those that are rows of the list."""
        new = {link.url: link for link in links if link.url not in self._seen}
        self._seen.update(new)
        self.links |= new
        return [link for link in new.values() if link.region is Region.CONTENT and not link.kind]

    def added_to(self, page: Page) -> Page:
        """`page`, with the links and the text that it lacks."""
        first = self.first and self.first.page
        found = (*(first.links if first else ()), *self.links.values())
        links = {link.url for link in page.links}
        lines = {block.text for block in page.blocks}
        later = (text for text in self._later_text if text not in lines)
        return replace(
            page,
            links=(*page.links, *(link for link in found if link.url not in links))[:MAX_LINKS],
            blocks=(*page.blocks, *(TextBlock(text, origin=Origin.LATER_PAGE) for text in later)),
        )
