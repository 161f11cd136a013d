"""The store: everything the spider knows, in SQLite. No other package holds SQL."""

import time
import uuid
from collections.abc import Callable, Sequence
from operator import attrgetter
from pathlib import Path
from typing import Any, Self, TypeVar

from seospider.core.page import Page
from seospider.core.urls import site_of
from seospider.store.access import Access
from seospider.store.changes import Changes
from seospider.store.clock import Clock
from seospider.store.duplicates import Duplicates
from seospider.store.feeds import Feeds
from seospider.store.links import Links
from seospider.store.mentions import Mentions
from seospider.store.novelty import Novelty
from seospider.store.opening import open_database
from seospider.store.pages import Pages
from seospider.store.records import Records
from seospider.store.removals import Removals
from seospider.store.runs import Runs
from seospider.store.scans import Scans
from seospider.store.schedule import Schedule
from seospider.store.seeds import Seeds
from seospider.store.sites import Sites
from seospider.store.states import Reason
from seospider.store.templates import Templates
from seospider.store.urls import Url, Urls

ROWS_AT_ONCE = 5_000  # a few hundredths of a second of writing
_QUEUED = "to revise: "  # followed by a site, it is the name of a note

_Row = TypeVar("_Row")
_lent_by = attrgetter("title", "published", "column", "page_type")


class Store:
    def __init__(self, path: Path) -> None:
        self._db = db = open_database(path)
        self.transaction = db.transaction
        self.seeds = Seeds(db)
        self.sites = Sites(db)
        self.urls = Urls(db, self.sites)
        self.pages = Pages(db)
        self.links = Links(db, self.urls)
        self.feeds = Feeds(db)
        self.templates = Templates(db)
        self.duplicates = Duplicates(db)
        self.schedule = Schedule(db)
        self.runs = Runs(db)
        self.novelty = Novelty(db)
        self.mentions = Mentions(db)
        self.removals = Removals(db)
        self.records = Records(db)
        self.access = Access(db)
        self.scans = Scans(db)
        self.changes = Changes(db)
        self.clock = Clock(db, self.schedule)

    def write_in_turns(self, write: Callable[[Sequence[_Row]], None], rows: Sequence[_Row]) -> None:
        """Write many rows in short transactions, so that a running crawl never waits long.

        SQLite has no queue for its lock. Another writer only gets it by trying while it is free,
        so it is left free for as long as it was held.
        """
        held = 0.0
        for start in range(0, len(rows), ROWS_AT_ONCE):
            time.sleep(held)
            with self.transaction():
                began = time.monotonic()
                write(rows[start : start + ROWS_AT_ONCE])
            held = time.monotonic() - began

    def queue_site(self, site: str) -> None:
        """Leave all of the site's pages for `revise_queued_sites`, even if this process dies."""
        self.write_note(_QUEUED + site, uuid.uuid4().hex)

    def revise_in_site(self, site: str, ids: Sequence[int]) -> None:
        """Revise the pages now or, if they are too many for one transaction, queue their site."""
        if len(ids) > ROWS_AT_ONCE:
            self.queue_site(site)
        else:
            self.pages.revise(ids)

    def revise_queued_sites(self) -> None:
        """Call it outside a transaction, so that a large site is written in turns."""
        sql = "SELECT name, value FROM notes WHERE name GLOB ?"
        for name, request in self._db.execute(sql, (f"{_QUEUED}*",)).fetchall():
            self.write_in_turns(self.pages.revise, self.pages.of_site(name.removeprefix(_QUEUED)))
            # If the site has been queued again meanwhile, that request stays.
            self._db.execute("DELETE FROM notes WHERE name = ? AND value = ?", (name, request))

    def save_page(self, id_: int, page: Page) -> None:
        """Save the page, and reindex the pages that inherit its title, date or column."""
        before = self.pages.get(id_)
        if before and _lent_by(before) != _lent_by(page):
            self.links.relink_from(id_)
        self.pages.save(id_, page)

    def led_to_by(self, ids: Sequence[int]) -> list[int]:
        """The URLs that these pages link to, or that were found on them and since unlinked."""
        return [*{*self.links.targets_of(ids), *(url.id for url in self.urls.found_through(ids))}]

    def purge(self, url: Url) -> None:
        """Forget a URL's text, snapshot and visits. Its state and its links stay."""
        if self.schedule.drop(url.id):
            self.sites.uncount(site_of(url.url), url.reason)
        self.pages.purge(url.id)
        self.scans.replace(url.id)
        self.novelty.forget(url.id)

    def rename(self, url: Url, key: str) -> None:
        """Give a URL another key. It keeps its address, its page and its links."""
        self.urls.set_key(url, key)
        self.mentions.replace(url.url, [])
        self.pages.follow_key(url.id, key)

    def unlink(self, url: Url) -> None:
        """Forget a URL's outgoing links and mentions."""
        self.mentions.replace(url.url, [])
        self.urls.delete_unlinked(edge.target for edge in self.links.replace(url.id, []))

    def reset(self, url: Url, reason: Reason, detail: str = "") -> None:
        """Make it as if the URL had never been fetched."""
        with self.transaction():
            self.purge(url)
            self.removals.take_kept(url.id)
            self.urls.set_unfetched(url.id, reason, detail)
            self.unlink(url)

    def note(self, name: str) -> Any:
        return self._db.value("SELECT value FROM notes WHERE name = ?", name)

    def write_note(self, name: str, value: str | float) -> None:
        self._db.execute("REPLACE INTO notes VALUES (?, ?)", (name, value))

    def drop_note(self, name: str) -> None:
        self._db.execute("DELETE FROM notes WHERE name = ?", (name,))

    def sync(self) -> None:
        """Make what is committed survive a power cut too."""
        self._db.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def close(self) -> None:
        self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
