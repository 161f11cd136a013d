"""What counts as a change, and which page of a list to look at next."""

import re
from collections.abc import Iterator, Sequence
from datetime import date

from seospider.index.document import PageType
from seospider.pipelines.page import Link, Page, Region
from seospider.pipelines.volatile import without_ticking

NOTICE = 2_000  # characters: the most that a maintenance or an error page says
A_LIST = 5  # links; a page that offers this many is working, however new they all are
_NEXT = re.compile(r"[下后後]一?[页頁]|更早|next|older|^\s*[>›»]\s*$", re.IGNORECASE)
_NUMBERED = re.compile(r"\W*第?\s*\d*\s*[页頁]?\W*")
_CLAUSE = re.compile(r"\w{2,}")


def differs(old: Page, new: Page, seen: date, today: date) -> bool:
    """Whether it says something else than on the day it was `seen`, adverts and counters aside."""

    def labels(page: Page) -> tuple[object, ...]:
        return page.title, page.keywords, page.description, page.robots, page.canonical

    # A page that always claims today is showing a clock.
    redated = old.published != new.published and bool(
        new.published and abs((new.published.date() - today).days) > 1
    )
    if redated or labels(old) != labels(new):
        return True
    return without_ticking(old.text, seen).split() != without_ticking(new.text, today).split()


def is_replaced(old: Page, new: Page) -> bool:
    """Whether the text has given way to a short one that has nothing to do with it."""
    listed = sum(link.region is Region.CONTENT for link in new.links)
    if len(new.text) > NOTICE or (new.page_type is not PageType.CONTENT and listed >= A_LIST):
        return False
    before, after = (set(_CLAUSE.findall(page.text)) for page in (old, new))
    return len(before & after) * 3 < len(before)


def pagination(url: str, links: Sequence[Link]) -> Iterator[Link]:
    """The links that may lead on through a list, the likeliest first."""
    yield from (link for link in links if _NEXT.search(link.anchor))
    folder = url.partition("?")[0].rpartition("/")[0].rpartition("/")[0]
    yield from (
        link for link in links if _NUMBERED.fullmatch(link.anchor) and link.url.startswith(folder)
    )
