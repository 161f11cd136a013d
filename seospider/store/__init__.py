"""The store: everything the spider knows, in SQLite. No other package holds SQL."""

import sqlite3
import uuid
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, Self

from seospider.index.errors import DataFolderError
from seospider.store.copies import Copies
from seospider.store.database import Database
from seospider.store.feeds import Feeds
from seospider.store.links import Links
from seospider.store.novelty import Novelty
from seospider.store.pages import Pages
from seospider.store.runs import Runs
from seospider.store.schedule import Schedule
from seospider.store.seeds import Seeds
from seospider.store.sites import Sites
from seospider.store.states import Reason
from seospider.store.urls import Urls

FORMAT = 1


def _check_format(db: Database, path: Path) -> int:
    version: int = db.value("PRAGMA user_version")
    if version > FORMAT:
        raise DataFolderError(
            f"{path.parent} was written by a newer seospider (format {version}; this one "
            f"reads {FORMAT}). Upgrade seospider. The folder has not been changed."
        )
    return version


def refuse_newer(path: Path) -> None:
    """For those who only read the index. It takes no lock, so it works on a read-only folder."""
    with suppress(sqlite3.Error), closing(Database(f"{path.as_uri()}?immutable=1&mode=ro")) as db:
        _check_format(db, path)


def copy_database(source: Path, destination: Path) -> None:
    """As it stood at one instant, while others go on writing."""
    with closing(Database(source)) as db:
        db.execute("VACUUM INTO ?", (str(destination),))


class Store:
    def __init__(self, path: Path) -> None:
        self._db = db = Database(path)
        try:
            self._prepare(path)
        except BaseException:
            db.close()
            raise
        self.transaction = db.transaction
        self.seeds = Seeds(db)
        self.sites = Sites(db)
        self.urls = Urls(db, self.sites)
        self.pages = Pages(db)
        self.links = Links(db)
        self.feeds = Feeds(db)
        self.copies = Copies(db)
        self.schedule = Schedule(db)
        self.runs = Runs(db)
        self.novelty = Novelty(db)

    def _prepare(self, path: Path) -> None:
        db = self._db
        version = _check_format(db, path)
        db.execute("PRAGMA synchronous = NORMAL")  # a killed process loses nothing
        db.execute("PRAGMA cache_size = -65536")  # KiB
        db.execute("PRAGMA wal_autocheckpoint = 8192")  # pages
        db.execute("PRAGMA journal_size_limit = 67108864")
        db.execute("PRAGMA journal_mode = WAL")
        if version == 0:
            with db.transaction():
                if db.value("PRAGMA user_version") == 0:  # or another process got there first
                    db.run_script(Path(__file__).with_name("schema.sql").read_text("utf-8"))
                    db.execute(f"PRAGMA user_version = {FORMAT}")
                    self.write_note("identity", uuid.uuid4().hex)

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
