"""A column as an editor thinks of it: its lists, and the articles on them, wherever those lie."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from seospider.core.folder import DataFolder
from seospider.core.page import PageType, Region
from seospider.core.site_config import keys_of
from seospider.core.urls import bare, site_of, typed_address
from seospider.indexer.audiences import Audiences, last_good_rules
from seospider.indexer.opening import open_store
from seospider.store import Store
from seospider.store.urls import Url

_FIRST_PAGE = re.compile(r"(?<=/)(?:index|default|list|main)(?:_?\d+)?\.\w+$", re.IGNORECASE)


class Coverage(NamedTuple):
    pages: int
    left_out: list[str]  # listed articles that have a wider audience than their lists


def section_meant(typed: str) -> str:
    """The section's prefix, given that people often paste the address of its first page."""
    return _FIRST_PAGE.sub("", typed_address(typed))


def articles_on(store: Store, pages: Iterable[Url]) -> dict[Url, Url]:
    """Map each same-site article that a list among `pages` links to, to that list."""
    articles = {}
    for page in (one for one in pages if store.pages.type_of(one.id) is PageType.LIST):
        rows = (e.target for e in store.links.out_of(page.id) if e.region is Region.CONTENT)
        for url in store.urls.among(rows):
            is_own = bare(site_of(url.url)) == bare(site_of(page.url))
            if is_own and store.pages.type_of(url.id) is PageType.CONTENT:
                articles[url] = page
    return articles


def coverage(folder: DataFolder, site: str, keys: Iterable[str]) -> dict[str, Coverage]:
    """What each of these `sites.toml` keys covers on one site."""
    with open_store(folder) as store:
        under: dict[str, list[Url]] = {key: [] for key in keys}
        for url in store.urls.in_use(site) if under else ():
            for key in under.keys() & keys_of(url.url) if store.pages.has(url.id) else ():
                under[key].append(url)
        own = Audiences(store, last_good_rules(folder, store), by_address=False).own

        def left_out(urls: list[Url]) -> list[str]:
            listed = articles_on(store, urls).items()
            return [url.url for url, page in listed if own(url).audience > own(page).audience]

        return {key: Coverage(len(urls), left_out(urls)) for key, urls in under.items()}
