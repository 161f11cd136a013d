"""What counts as a change, and which page of a list to look at next."""

import re
from collections.abc import Container, Iterator, Sequence
from datetime import date

from seospider.core.labels import own_lines
from seospider.core.page import Link, Page, PageType
from seospider.core.urls import key
from seospider.core.vocabulary import pattern
from seospider.core.volatile import without_ticking
from seospider.ingest.outages.summary import overlap, phrases_of

KEPT = 1 / 3  # share of phrases; a page that keeps less has been replaced, and not edited
_NEXT = pattern("onward", re.IGNORECASE)
_NUMBERED = re.compile(r"\W*第?\s*\d*\s*[页頁]?\W*")


def differs(old: Page, new: Page, seen: date, today: date) -> bool:
    """Whether the page has changed since the day `seen`, boilerplate and clocks aside."""

    def labels(page: Page) -> tuple[object, ...]:
        return page.title, page.keywords, page.description, page.robots, page.canonical

    # A date within a day of today may be the site's clock, so it is no change.
    redated = old.published != new.published and bool(
        new.published and abs((new.published.date() - today).days) > 1
    )
    if redated or labels(old) != labels(new):
        return True
    if old.text == new.text:
        return False
    before, after = ("\n".join(own_lines(page)) for page in (old, new))
    return without_ticking(before, seen).split() != without_ticking(after, today).split()


def is_replaced(url: str, old: Page, new: Page, old_links: Container[str]) -> bool:
    """Whether the text has given way to another, which may be a notice about an outage."""
    if old.text == new.text:
        return not old.text and old.title != new.title
    # A list whose entries have all moved on keeps its title and its pager.
    pager = (key(link.url) for link in pagination(url, new.links) if link.anchor)
    same_list = old.page_type is not PageType.CONTENT and old.title == new.title
    if new.paging.partial and not new.paging.trouble:  # a browser has come upon its old entries
        return False
    if same_list and any(target in old_links for target in pager):
        return False
    return overlap(phrases_of(old.text), phrases_of(new.text)) < KEPT


def pagination(url: str, links: Sequence[Link]) -> Iterator[Link]:
    """The links that may lead on through a list, the likeliest first."""
    yield from (link for link in links if _NEXT.search(link.anchor))
    folder = url.partition("?")[0].rpartition("/")[0].rpartition("/")[0]
    yield from (
        link for link in links if _NUMBERED.fullmatch(link.anchor) and link.url.startswith(folder)
    )
