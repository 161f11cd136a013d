"""What the store knows, as plain data: the whole crawl, one URL, or every page."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from seospider.corpus.templates import OwnPages
from seospider.editing import find_url
from seospider.folder import DataFolder
from seospider.frontier.order import UNLINKED
from seospider.index.commit import read_commit
from seospider.index.errors import DamagedIndexError, NoIndexError
from seospider.indexing import document_for
from seospider.pipelines.urls import site_of
from seospider.store.states import Reason

Report = dict[str, Any]


def iso(moment: float | None) -> str | None:
    if not moment:
        return None
    return datetime.fromtimestamp(moment).astimezone().isoformat(timespec="seconds")


def count_indexed(folder: DataFolder) -> int:
    """The pages whose text can be searched right now."""
    try:
        segments = read_commit(folder.index).segments
    except (NoIndexError, DamagedIndexError):
        return 0
    return sum(int((s.live & ~s.facts["address_only"]).sum()) for s in segments)


def status(folder: DataFolder) -> Report:
    with folder.open_store() as store, store.transaction(writing=False):
        reasons = store.urls.count_by_reason()
        if copies := store.copies.count_fetched_copies():
            reasons |= {Reason.INDEXED: reasons[Reason.INDEXED] - copies, Reason.DUPLICATE: copies}
        return {
            **{str(name): count for name, count in store.urls.count_by_class().items()},
            "indexed": count_indexed(folder),
            "reasons": reasons,
            "seeds": [seed.url for seed in store.seeds.all() if seed.redirected_from is None],
        }


def inspect(folder: DataFolder, typed: str) -> Report:
    with folder.open_store() as store, store.transaction(writing=False):
        url = find_url(store, typed)
        page, head = store.pages.get(url.id), store.copies.head_of(url.id)
        original = store.urls.by_id(head).url if head != url.id else None
        return {
            "url": url.url,
            "class": url.reason.url_class,
            "reason": Reason.DUPLICATE if original else url.reason,
            "duplicate_of": original,
            "detail": url.detail,
            "status": url.status,
            "title": page and page.title,
            "page_type": page and page.page_type,
            "published": page and page.published and page.published.isoformat(),
            "depth": url.depth if url.depth < UNLINKED else None,
            "found_on": url.found_on and store.urls.by_id(url.found_on).url,
            "listed_in": url.listed_in and store.feeds.address(url.listed_in),
            "value": round(url.value, 6),
            "site_weight": round(store.sites.weight(site_of(url.url)), 3),
            "links_in": store.links.count_into(url.id),
            "anchors": store.links.anchors(url.id),
            "first_seen": iso(url.first_seen),
            "fetched_at": iso(url.fetched_at),
            "next_visit": iso(url.due) if url.reason is Reason.RETRY else None,
        }


def pages(folder: DataFolder) -> Iterator[Report]:
    """Every searchable page, in the form that `import` takes."""
    with folder.open_store() as store, store.transaction(writing=False):
        own_pages = OwnPages(store)
        for url in store.urls.all():
            document = document_for(store, own_pages, url)
            if document and not document.address_only:
                yield {
                    "url": document.url,
                    "title": document.title,
                    "text": document.text,
                    "keywords": document.keywords,
                    "description": document.description,
                    "published": document.published and document.published.isoformat(),
                    "page_type": document.page_type,
                }
