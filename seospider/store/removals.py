"""The pages and sections that the owner has taken down, and what is kept in order to undo that."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec
import zstandard

from seospider.core.page import Link, Page
from seospider.core.urls import bare
from seospider.store.database import Database
from seospider.store.pages import Snapshot
from seospider.store.schedule import RecrawlState
from seospider.store.urls import Url


class Takedown(NamedTuple):
    """One address that is kept out. It stands for its twins with another scheme or `www.`."""

    url: str
    is_prefix: bool = False
    request: str = ""  # what was asked for, which is the same for all the addresses of one page
    digest: int | None = None  # of the page, by which it is known at a new address
    went_with: str | None = None  # for a file, the request that took the pages that link to it
    at: float | None = None  # `at` and `user` are None for a takedown from before format 4
    user: str | None = None
    # When `submit` ended it, or excused this page from its section's. What was fetched before then
    # must still never come back.
    lifted: float | None = None
    reason: str = ""


class RemovedPage(NamedTuple):
    """All that a takedown took out of the store."""

    url: Url
    page: Page | None
    snapshot: Snapshot | None
    links: list[Link]
    recrawl: RecrawlState | None


_COLUMNS = ", ".join(Takedown._fields)


def is_under(url: str, prefix: str) -> bool:
    """`/info/1011` holds `/info/1011/5.htm` and `/info/1011.htm`, but not `/info/10110/`."""
    url, prefix = bare(url), bare(prefix)
    splits_a_name = prefix[-1].isalnum() and url[len(prefix) : len(prefix) + 1].isalnum()
    return url.startswith(prefix) and not splits_a_name


class Removals:
    def __init__(self, db: Database) -> None:
        self._db = db

    def _select(self, where: str, *parameters: object) -> list[Takedown]:
        rows = self._db.execute(f"SELECT {_COLUMNS} FROM removals WHERE {where}", parameters)
        return [Takedown(url, bool(is_prefix), *rest) for url, is_prefix, *rest in rows]

    def all(self) -> list[Takedown]:
        """Every takedown, including lifted ones, the earliest first."""
        return self._select("true ORDER BY at, request, is_prefix, address")

    def add(self, takedown: Takedown) -> bool:
        """Store a takedown. Returns False if an existing one for its address takes precedence.

        A page's first takedown wins, unless it was only removed as an attachment. Otherwise the
        latest wins.
        """
        held = self._select("is_prefix = ? AND address = ?", takedown.is_prefix, bare(takedown.url))
        for old in held:
            if old.is_prefix or old.lifted or takedown.lifted:
                if (takedown.lifted or takedown.at or 0) <= (old.lifted or old.at or 0):
                    return False
            elif takedown.went_with or not old.went_with:
                return False
        sql = f"REPLACE INTO removals (address, {_COLUMNS}) VALUES (?{', ?' * len(takedown)})"
        self._db.execute(sql, (bare(takedown.url), *takedown))
        return True

    def at(self, url: str) -> list[Takedown]:
        """The takedowns in force with exactly this address, as a page or as a section."""
        return self._select("is_prefix IN (0, 1) AND address = ? AND lifted IS NULL", bare(url))

    def lift(self, requests: Iterable[str], at: float | None) -> None:
        """Lift these requests' takedowns. If `at` is None, delete them without trace."""
        if at is None:
            self._db.executemany("DELETE FROM removals WHERE request = ?", zip(requests))
        else:
            sql = "UPDATE removals SET lifted = ? WHERE request = ? AND lifted IS NULL"
            self._db.executemany(sql, ((at, request) for request in requests))

    def about(self, url: str) -> list[Takedown]:
        """The takedowns of this page, then of the sections above it, including lifted ones."""
        sql = (  # SQLite takes several times as long over the same with OR
            f"SELECT {_COLUMNS} FROM removals WHERE is_prefix = false AND address = ?1 UNION ALL"
            f" SELECT {_COLUMNS} FROM removals WHERE is_prefix = true"
            " AND address = substr(?1, 1, length(address))"
        )
        rows = map(Takedown._make, self._db.execute(sql, (bare(url),)))
        return [one for one in rows if not one.is_prefix or is_under(url, one.url)]

    def covering(self, url: str) -> str | None:
        """The request that keeps the URL out, by its own address or by its section."""
        excused = 0.0
        for one in self.about(url):
            if not (one.lifted or (excused and excused > (one.at or 0))):
                return one.request
            excused = excused if one.is_prefix else one.lifted or 0
        return None

    def covers(self, url: str) -> bool:
        return self.covering(url) is not None

    def has_digests(self) -> bool:
        return bool(self._db.value("SELECT 1 FROM removals WHERE digest NOT NULL"))

    def with_digest(self, digest: int) -> Takedown | None:
        return next(iter(self._select("digest = ? AND lifted IS NULL", digest)), None)

    def keep(self, removed: RemovedPage) -> None:
        packed = zstandard.compress(msgspec.json.encode(removed))
        self._db.execute("REPLACE INTO removed_pages VALUES (?, ?)", (removed.url.id, packed))

    def take_kept(self, id_: int) -> RemovedPage | None:
        packed = self._db.column("SELECT page FROM removed_pages WHERE id = ?", id_)
        self._db.execute("DELETE FROM removed_pages WHERE id = ?", (id_,))
        return (
            msgspec.json.decode(zstandard.decompress(packed[0]), type=RemovedPage)
            if packed
            else None
        )
