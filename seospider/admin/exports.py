"""Pages and links as rows, and the sitemap and dead-link files that Baidu takes."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from functools import lru_cache
from typing import NamedTuple
from xml.sax.saxutils import escape

from seospider.admin.lookup import choose_sites
from seospider.admin.reports import Report, iso
from seospider.core.audience import Audience
from seospider.core.errors import InputError
from seospider.core.folder import DataFolder
from seospider.core.markdown import to_markdown
from seospider.core.page import Page, TextBlock, fields_by_name
from seospider.core.personal_data import NO_MASK, Mask
from seospider.core.urls import bare, key, site_of, typed_address
from seospider.frontier.order import UNLINKED
from seospider.index.document import Document
from seospider.indexer.audiences import URLS_CACHED, Audiences, last_good_rules, rules_in_force
from seospider.indexer.context import Context
from seospider.indexer.documents import to_document
from seospider.indexer.sync import open_following
from seospider.indexer.templates import OwnPages
from seospider.search.masking import mask_for, masked_document
from seospider.store import Store
from seospider.store.states import Reason
from seospider.store.urls import Url

MOST_URLS, MOST_BYTES = 50_000, 10_000_000  # in one file
_OF_A_PAGE = (
    *("url", "title", "text", "keywords", "description", "published", "page_type"),
    *("site_name", "column", "fields", "status", "depth"),
)
PAGE_COLUMNS = (*_OF_A_PAGE, "audience", "category")
CHANGE_COLUMNS = (*_OF_A_PAGE, "changed_at", "deleted", "audience", "category")
LINK_COLUMNS = ("source", "target", "anchor", "position", "region", "nofollow", "audience")
_OPENING = '<?xml version="1.0" encoding="UTF-8"?>\n'
_OPENING += '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n'
_CLOSING = "</urlset>\n"


class File(NamedTuple):
    name: str
    text: str


@contextmanager
def _exporting(folder: DataFolder, *, public: bool) -> Iterator[Context]:
    """One view of the store, under the latest rules. With `public`, a mistake in them raises."""
    with open_following(folder) as store, store.transaction(writing=False):
        rules = (rules_in_force if public else last_good_rules)(folder, store)
        yield Context(store, OwnPages(store), Audiences(store, rules))


def pages(
    folder: DataFolder,
    site: str | None = None,
    *,
    markdown: bool = False,
    since: float | None = None,
    public: bool = False,
) -> Iterator[Report]:
    """Every stored page, in the form that `import` takes. With `since`, only those that have
    changed from then on, and those that have gone."""
    mask = mask_for(folder.settings(), private=False) if public else NO_MASK
    with _exporting(folder, public=public) as context:
        store, is_wanted = context.store, _on_site(context.store, site)

        def row_of(url: Url) -> Report | None:
            if not (own := context.pages.get(url)):
                return None
            page, (audience, *_), *_ = context.of(url, own)
            if public and audience is not Audience.PUBLIC:
                return None
            row = _page_row(url, page, mask, markdown=markdown)
            return row | _state(url) | {"audience": str(audience), "category": page.category}

        if since is None:
            yield from filter(None, (row_of(url) for url in store.urls.all() if is_wanted(url.url)))
            return
        if backed_up := store.changes.gap_around(since):
            raise InputError(
                f"{folder.path} comes from a backup made at {iso(backed_up)}, and cannot tell what "
                f"had changed by {iso(since)}. Empty your copy of the pages, and fill it again "
                "with --changed-since 2000-01-01."
            )
        for address, at in store.changes.since(since, public=public):
            if is_wanted(address):
                url = store.urls.get(address)
                row = url and row_of(url)
                gone = dict.fromkeys(_OF_A_PAGE) | {
                    "url": address,
                    "audience": "nobody",
                    "category": None,
                }
                gone |= _state(url) if url and not public else {}
                yield (row or gone) | {"changed_at": iso(at), "deleted": not row}


def _on_site(store: Store, typed: str | None) -> Callable[[str], bool]:
    """A filter for URLs on the typed site. A dropped site counts, for its deleted pages."""
    if typed is None:
        return lambda _: True
    named = bare(site_of(typed_address(typed)))
    sites = [
        name for name in store.sites.names() if bare(name) == named and store.sites.is_dropped(name)
    ]
    chosen = set(sites or choose_sites(store, typed))
    return lambda address: site_of(address) in chosen


def _page_row(url: Url, page: Page, mask: Mask, *, markdown: bool) -> Report:
    shown: Page | Document = page
    if mask.kinds:
        shown = masked_document(to_document(url.id, url.url, page, ()), mask)
        if shown.text != page.text:  # a number may run across cells, so the structure has to go
            page = replace(page, blocks=tuple(map(TextBlock, shown.text.split("\n"))))
    return {
        "url": url.url,
        "title": shown.title,
        "text": to_markdown(page) if markdown else page.text,
        "keywords": shown.keywords,
        "description": shown.description,
        "published": page.published and page.published.isoformat(),
        "page_type": page.page_type,
        "site_name": shown.site_name,
        "column": shown.column,
        "fields": fields_by_name(shown.fields, shown.lists),
    }


def _state(url: Url) -> Report:
    return {"status": url.status, "depth": url.depth if url.depth < UNLINKED else None}


def links(folder: DataFolder, site: str | None = None, *, public: bool = False) -> Iterator[Report]:
    """Every link as a row. A link has the narrower of the audiences of its two ends."""
    mask = mask_for(folder.settings(), private=False) if public else NO_MASK
    with _exporting(folder, public=public) as context:
        store, sites = context.store, set(choose_sites(context.store, site))

        @lru_cache(URLS_CACHED)
        def end(id_: int) -> tuple[str, Audience]:
            url = store.urls.by_id(id_)
            return url.url, context.audiences.of(url, store.pages.get(id_)).audience

        for from_id, to_id, anchor, position, region, nofollow in store.links.all():
            (source, its_audience), (target, targets) = end(from_id), end(to_id)
            audience = min(its_audience, targets)
            if site_of(source) in sites and (audience is Audience.PUBLIC or not public):
                row = (source, target, mask.over(anchor), position, region.name.lower(), nofollow)
                yield dict(zip(LINK_COLUMNS, (*row, str(audience)), strict=True))


def sitemaps(folder: DataFolder, site: str | None = None) -> Iterator[File]:
    """Each site's public pages, less duplicates and non-canonical ones."""
    with _exporting(folder, public=True) as context:
        for name in choose_sites(context.store, site):
            entries = _sitemap_entries(context.store, context.audiences, name)
            yield from _files(name, "sitemap.xml", entries, _OPENING, _CLOSING)


def _sitemap_entries(store: Store, audiences: Audiences, site: str) -> Iterator[str]:
    def is_public(url: Url) -> bool:
        return audiences.of(url, store.pages.get(url.id)).audience is Audience.PUBLIC

    def stands_for(url: Url, address: str) -> bool:
        other = store.urls.get(address)
        return address != url.url and site_of(address) == site and (not other or is_public(other))

    for url in store.urls.of_site(site, [Reason.INDEXED]):
        page, recrawl = store.pages.get(url.id), store.schedule.get(url.id)
        original = store.urls.by_id(store.duplicates.head_of(url.id)).url
        preferred = (original, key(page.canonical or url.url)) if page else ()
        if page and is_public(url) and not any(stands_for(url, other) for other in preferred):
            # When we first saw a page says nothing of when it changed.
            changed = (
                date.fromtimestamp(recrawl.changed_at) if recrawl and recrawl.changes else None
            )
            modified = changed or (page.published and page.published.date())
            lastmod = f"<lastmod>{modified}</lastmod>" if modified else ""
            yield f"<url><loc>{escape(url.address)}</loc>{lastmod}</url>\n"


def dead_links(
    folder: DataFolder, site: str | None = None, *, public: bool = False
) -> Iterator[File]:
    """Each site's dead links, one URL a line.

    Baidu checks each for an error status, so soft 404s are left out. So is an address that the
    owner restricts, or that only restricted pages link to. Being on a private address excludes
    one only with `public`, since a dead link has no text to protect.
    """
    with _exporting(folder, public=True) as context:
        store = context.store
        audiences = Audiences(store, context.audiences.rules, by_address=public)
        for name in choose_sites(store, site):
            lines = (
                f"{url.address}\n"
                for url in store.urls.of_site(name, [Reason.GONE])
                if url.status in (404, 410)
                and not store.links.is_guess(url.id)
                and audiences.by_links(url).audience is Audience.PUBLIC
            )
            yield from _files(name, "dead-links.txt", lines)


def _files(
    site: str, name: str, entries: Iterable[str], opening: str = "", closing: str = ""
) -> Iterator[File]:
    """Split entries into files within the limits. They are ASCII, so length equals size."""
    batches: list[list[str]] = []
    room = 0
    for entry in entries:
        if len(entry) > room or len(batches[-1]) == MOST_URLS:
            batches.append([])
            room = MOST_BYTES - len(opening + closing)
        batches[-1].append(entry)
        room -= len(entry)
    prefix = re.sub(r"[^\w.-]", "_", site)
    for number, batch in enumerate(batches, start=1):
        yield File(f"{prefix}-{number}-{name}", opening + "".join(batch) + closing)
