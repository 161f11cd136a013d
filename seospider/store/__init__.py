"""The store: everything the spider knows, in SQLite. No other package holds SQL."""

from pathlib import Path
from typing import Any, Self

from seospider.store.copies import Copies
from seospider.store.feeds import Feeds
from seospider.store.links import Links
from seospider.store.novelty import Novelty
from seospider.store.opening import open_database
from seospider.store.pages import Pages
from seospider.store.runs import Runs
from seospider.store.schedule import Schedule
from seospider.store.seeds import Seeds
from seospider.store.sites import Sites
from seospider.store.states import Reason
from seospider.store.templates import Templates
from seospider.store.urls import Urls


class Store:
    def __init__(self, path: Path) -> None:
        self._db = db = open_database(path)
        self.transaction = db.transaction
        self.seeds = Seeds(db)
        self.sites = Sites(db)
        self.urls = Urls(db, self.sites)
        self.pages = Pages(db)
        self.links = Links(db)
        self.feeds = Feeds(db)
        self.templates = Templates(db)
        self.copies = Copies(db)
        self.schedule = Schedule(db)
        self.runs = Runs(db)
        self.novelty = Novelty(db)

    def withdraw(self, id_: int, reason: Reason, detail: str = "") -> None:
        """Forget a page's text, snapshot, links and visits, and take it out of the index."""
        with self.transaction():
            self.urls.set_state(id_, reason, detail)
            self.pages.purge(id_)
            self.pages.revise([id_])
            self.links.replace(id_, [])
            self.schedule.drop(id_)

    def note(self, name: str) -> Any:
        return self._db.value("SELECT value FROM notes WHERE name = ?", name)

    def write_note(self, name: str, value: str | float) -> None:
        self._db.execute("REPLACE INTO notes VALUES (?, ?)", (name, value))

    def sync(self) -> None:
        """Make what is committed survive a power cut too."""
        self._db.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def close(self) -> None:
        self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
