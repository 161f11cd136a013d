"""Spider traps, detected by the one thing that they share: they stop giving new content.

A page has *no new content* if it says nothing that its site has not said already (see
`ingest/novelty.py`). A link is *suspect* if it is on such a page, or if the site has used the same
anchor text for another address of the same shape, as it does when it adds a session id. Suspect
links are grouped into *families* by the shape of their address, and a family is closed after a run
of pages with no new content. A link that is not suspect is always followed.
"""

import re
from functools import lru_cache

from seospider.core.urls import path_of
from seospider.store.novelty import Streak

NO_NEW_CONTENT_RUN = 50  # pages in a row that close a family: four years of an empty calendar
# Once a site has wasted this many fetches, a family that has never had new content is closed after
# this shorter run.
WARY_AFTER, WARY_RUN = 80, 2


def _blurred(part: str) -> str:
    return "*" if len(part) > 15 or re.search(r"[\d%]", part) else part


@lru_cache(maxsize=5_000)  # a site repeats its menus
def shape(url: str) -> str:
    """`/show.php?action=view&id=*` for `/show.php?id=7&action=view`."""
    path, _, query = path_of(url).partition("?")
    parameters = {"=".join(map(_blurred, pair.split("="))) for pair in query.split("&")}
    folders = "/".join(map(_blurred, path.split("/")))
    return f"{folders}?{'&'.join(sorted(parameters))}" if query else folders


def outline(url: str) -> str:
    """The start of the URL's `shape`, since filters and loops make new shapes without end."""
    path, mark, _ = shape(url).partition("?")
    return "/".join(path.split("/")[:3]) + mark + "…"


def is_closed(family: Streak, wasted_on_site: int) -> bool:
    wary = wasted_on_site >= WARY_AFTER and not family.had_new_content
    return family.no_new_content >= (WARY_RUN if wary else NO_NEW_CONTENT_RUN)
