"""Keeping copies in groups, each with its original first."""

import math
from datetime import datetime
from pathlib import Path

from seospider.corpus.likeness import Text, are_copies, exact_band, near_bands, text_of
from seospider.corpus.templates import OwnPages
from seospider.index.signals import Signal, write_signal
from seospider.index.writer import open_writer
from seospider.pipelines.page import Page
from seospider.pipelines.urls import key, site_of
from seospider.store import Store
from seospider.store.urls import Url

BATCH = 200  # pages a transaction, so that a running crawl never waits long
CANDIDATES = 6  # compared with each page, those that share the most bands first
CONTENDERS = 50  # members of a group that are weighed again when it changes
SAME_SIGHTING = 86400  # seconds; within a day, who was seen first is down to the crawl's order


def update_duplicates(store: Store, index: Path) -> None:
    pages = OwnPages(store)
    while revisions := store.pages.revisions(store.note("compared at") or 0, BATCH):
        urls = [store.urls.by_id(revision.id) for revision in revisions]
        read = [
            (url, text_of(url.url, page) if page else None)
            for url in urls
            for page in [pages.get(url)]
        ]
        with store.transaction():
            touched = [id_ for url, text in read for id_ in _regroup(store, pages, url, text)]
            for group in filter(None, set(map(store.copies.group_of, touched))):
                _order(store, group)
                store.write_note("copies published", 0)
            store.write_note("compared at", revisions[-1].number)
    with open_writer(index):
        if not store.note("copies published") or not Signal.GROUP.path(index).exists():
            with store.transaction():
                members = store.copies.all()
                store.write_note("copies published", 1)
                write_signal(index, Signal.SENIORITY, {m.id: m.seniority for m in members})
                write_signal(index, Signal.GROUP, {m.id: m.group for m in members})


def _regroup(store: Store, pages: OwnPages, url: Url, text: Text | None) -> list[int]:
    """Put a page with its copies. Returns a member of each group that this may have changed."""
    copies = store.copies
    exact = exact_band(url.url, text) if text and text.clauses else None
    if exact == copies.exact_band(url.id):
        return [url.id]
    left_behind = copies.forget(url.id)
    if text and exact is not None:
        bands = [exact, *near_bands(text)]
        # Judged against each group's head, so that no chain of small edits joins two texts.
        ours = [text]
        for head in dict.fromkeys(map(copies.head_of, copies.candidates(bands, CANDIDATES))):
            if page := pages.get(other := store.urls.by_id(head)):
                theirs = text_of(other.url, page)
                if all(are_copies(one, theirs) for one in ours):
                    copies.join(url.id, head)
                    ours.append(theirs)
        copies.remember(url.id, bands)
    return [url.id, *left_behind]


def _order(store: Store, group: int) -> None:
    members = store.urls.among(store.copies.contenders(group, CONTENDERS))
    read = {url: page for url in members if (page := store.pages.get(url.id))}
    named = {
        key(page.canonical) for url, page in read.items() if defers(url, page) if page.canonical
    }
    earliest = min((url.first_seen for url in read), default=0)

    def seniority(url: Url) -> tuple[object, ...]:
        page = read[url]
        return (
            defers(url, page),
            url.url not in named,
            bool(page.source) and page.source not in page.html_title,  # it credits someone else
            page.published or datetime.max,
            math.floor((url.first_seen - earliest) / SAME_SIGHTING),
            -round(store.sites.weight(site_of(url.url)), 1),
            len(url.url),
            url.url,
        )

    store.copies.set_order(group, [url.id for url in sorted(read, key=seniority)])


def defers(url: Url, page: Page) -> bool:
    """Whether it names another page as canonical."""
    return page.canonical is not None and key(page.canonical) != url.url
