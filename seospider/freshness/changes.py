"""What counts as a change, and which page of a list to look at next."""

import re
from collections.abc import Iterator, Sequence

from seospider.index.text import fingerprint
from seospider.pipelines.page import Link, Page
from seospider.pipelines.volatile import without_ticking

NOTICE = 500  # characters: the most that a maintenance or an error page says
_NEXT = re.compile(r"[下后後]一?[页頁]|更早|next|older|^\s*[>›»]\s*$", re.IGNORECASE)
_NUMBERED = re.compile(r"\W*第?\s*\d*\s*[页頁]?\W*")
_CLAUSE = re.compile(r"\w{2,}")


def gist(page: Page) -> int:
    """Changes with what the page says, but not with its adverts, counters or clocks."""
    labels = (
        page.title,
        page.keywords,
        page.description,
        *sorted(page.robots),
        page.canonical or "",
    )
    return fingerprint(*labels, without_ticking(page.text))


def is_replaced(old: Page, new: Page) -> bool:
    """Whether the text has given way to a short one that has nothing to do with it."""
    if len(new.text) > NOTICE:
        return False
    before, after = (set(_CLAUSE.findall(f"{page.title}\n{page.text}")) for page in (old, new))
    return len(before & after) * 3 < len(before)


def pagination(url: str, links: Sequence[Link]) -> Iterator[Link]:
    """The links that may lead on through a list, the likeliest first."""
    yield from (link for link in links if _NEXT.search(link.anchor))
    folder = url.partition("?")[0].rpartition("/")[0].rpartition("/")[0]
    yield from (
        link for link in links if _NUMBERED.fullmatch(link.anchor) and link.url.startswith(folder)
    )
