"""Pages and links as rows, and the sitemap and dead-link files that Baidu takes."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from typing import NamedTuple
from xml.sax.saxutils import escape

from seospider.admin.lookup import choose_sites
from seospider.admin.markdown import to_markdown
from seospider.admin.reports import Report, iso
from seospider.core.errors import InputError
from seospider.core.folder import DataFolder
from seospider.core.page import Page
from seospider.core.urls import bare, key, site_of, typed_address
from seospider.frontier.order import UNLINKED
from seospider.indexer.context import Context
from seospider.indexer.opening import open_store
from seospider.indexer.templates import OwnPages
from seospider.store import Store
from seospider.store.states import Reason
from seospider.store.urls import Url

MOST_URLS, MOST_BYTES = 50_000, 10_000_000  # in one file
PAGE_COLUMNS = (
    *("url", "title", "text", "keywords", "description", "published", "page_type"),
    *("site_name", "column", "fields", "status", "depth"),
)
CHANGE_COLUMNS = (*PAGE_COLUMNS, "changed_at", "deleted")
LINK_COLUMNS = ("source", "target", "anchor", "position", "region", "nofollow")
_OPENING = '<?xml version="1.0" encoding="UTF-8"?>\n'
_OPENING += '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n'
_CLOSING = "</urlset>\n"


class File(NamedTuple):
    name: str
    text: str


def pages(
    folder: DataFolder,
    site: str | None = None,
    *,
    markdown: bool = False,
    since: float | None = None,
) -> Iterator[Report]:
    """Every searchable page, in the form that `import` takes. With `since`, only those that have
    changed from then on, and those that have gone."""
    with open_store(folder) as store, store.transaction(writing=False):
        own_pages, is_wanted = OwnPages(store), _on_site(store, site)
        context = Context(store, own_pages)

        def row_of(url: Url) -> Report | None:
            if not (page := own_pages.get(url)):
                return None
            page = context.added_to(url, page, store.links.anchors(url.id))
            return _page_row(url.url, page, markdown=markdown) | _state(url)

        if since is None:
            yield from filter(None, (row_of(url) for url in store.urls.all() if is_wanted(url.url)))
            return
        if backed_up := store.changes.gap_around(since):
            raise InputError(
                f"{folder.path} comes from a backup made at {iso(backed_up)}, and cannot tell what "
                f"had changed by {iso(since)}. Empty your copy of the pages, and fill it again "
                "with --changed-since 2000-01-01."
            )
        for address, at in store.changes.since(since):
            if is_wanted(address):
                url = store.urls.get(address)
                row = url and row_of(url)
                gone = dict.fromkeys(PAGE_COLUMNS) | {"url": address} | (_state(url) if url else {})
                yield (row or gone) | {"changed_at": iso(at), "deleted": not row}


def _on_site(store: Store, typed: str | None) -> Callable[[str], bool]:
    """A site that has been dropped is still known by the pages that went."""
    if typed is None:
        return lambda _: True
    named = bare(site_of(typed_address(typed)))
    sites = [
        name for name in store.sites.names() if bare(name) == named and store.sites.is_dropped(name)
    ]
    chosen = set(sites or choose_sites(store, typed))
    return lambda address: site_of(address) in chosen


def _page_row(address: str, page: Page, *, markdown: bool) -> Report:
    return {
        "url": address,
        "title": page.title,
        "text": to_markdown(page) if markdown else page.text,
        "keywords": page.keywords,
        "description": page.description,
        "published": page.published and page.published.isoformat(),
        "page_type": page.page_type,
        "site_name": page.site_name,
        "column": page.column,
        "fields": dict(page.fields),
    }


def _state(url: Url) -> Report:
    return {"status": url.status, "depth": url.depth if url.depth < UNLINKED else None}


def links(folder: DataFolder, site: str | None = None) -> Iterator[Report]:
    with open_store(folder) as store, store.transaction(writing=False):
        sites = set(choose_sites(store, site))
        for source, target, anchor, position, region, nofollow in store.links.all():
            if site_of(source) in sites:
                row = (source, target, anchor, position, region.name.lower(), nofollow)
                yield dict(zip(LINK_COLUMNS, row, strict=True))


def sitemaps(folder: DataFolder, site: str | None = None) -> Iterator[File]:
    """Each site's indexed pages, less duplicates, private pages and non-canonical ones."""
    with open_store(folder) as store, store.transaction(writing=False):
        for name in choose_sites(store, site):
            yield from _files(
                name, "sitemap.xml", _sitemap_entries(store, name), _OPENING, _CLOSING
            )


def _sitemap_entries(store: Store, site: str) -> Iterator[str]:
    for url in store.urls.of_site(site, [Reason.INDEXED]):
        page, recrawl = store.pages.get(url.id), store.schedule.get(url.id)
        original = store.urls.by_id(store.duplicates.head_of(url.id)).url
        preferred = (original, key(page.canonical or url.url)) if page else ()
        if (
            page
            and not url.is_private
            and not any(other != url.url and site_of(other) == site for other in preferred)
        ):
            # When we first saw a page says nothing of when it changed.
            changed = (
                date.fromtimestamp(recrawl.changed_at) if recrawl and recrawl.changes else None
            )
            modified = changed or (page.published and page.published.date())
            lastmod = f"<lastmod>{modified}</lastmod>" if modified else ""
            yield f"<url><loc>{escape(url.address)}</loc>{lastmod}</url>\n"


def dead_links(folder: DataFolder, site: str | None = None) -> Iterator[File]:
    """One URL a line. Baidu checks each for an error status, so soft 404s are left out."""
    with open_store(folder) as store, store.transaction(writing=False):
        for name in choose_sites(store, site):
            gone = store.urls.of_site(name, [Reason.GONE])
            lines = (
                f"{url.address}\n"
                for url in gone
                if url.status in (404, 410) and not store.links.is_guess(url.id)
            )
            yield from _files(name, "dead-links.txt", lines)


def _files(
    site: str, name: str, entries: Iterable[str], opening: str = "", closing: str = ""
) -> Iterator[File]:
    """Entries are ASCII, so their length is their size."""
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
