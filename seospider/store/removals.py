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
    at: float | None = None  # these two are unknown for a takedown from before format 4
    user: str | None = None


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
        """The earliest first."""
        return self._select("true ORDER BY at, request, is_prefix, address")

    def add(self, takedown: Takedown) -> bool:
        """False if its address is taken down already. A file that went with a page is not."""
        sql = (
            f"INSERT INTO removals (address, {_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
            " ON CONFLICT DO UPDATE SET went_with = NULL, at = ?7, user = ?8"
            " WHERE went_with NOT NULL AND ?6 IS NULL"
        )
        return bool(self._db.execute(sql, (bare(takedown.url), *takedown)).rowcount)

    def at(self, url: str) -> list[Takedown]:
        """That of the page with this address, and that of the section of this name."""
        return self._select("is_prefix IN (false, true) AND address = ?", bare(url))

    def lift(self, requests: Iterable[str]) -> None:
        self._db.executemany("DELETE FROM removals WHERE request = ?", zip(requests))

    def covering(self, url: str) -> str | None:
        """The request that removed it, by name or with its section."""
        sql = (  # SQLite takes several times as long over the same with OR
            "SELECT request, NULL FROM removals WHERE is_prefix = false AND address = ?1 UNION ALL"
            " SELECT request, address FROM removals WHERE is_prefix = true"
            " AND address = substr(?1, 1, length(address))"
        )
        rows = self._db.execute(sql, (bare(url),)).fetchall()
        return next((asked for asked, prefix in rows if not prefix or is_under(url, prefix)), None)

    def covers(self, url: str) -> bool:
        return self.covering(url) is not None

    def has_digests(self) -> bool:
        return bool(self._db.value("SELECT 1 FROM removals WHERE digest NOT NULL"))

    def with_digest(self, digest: int) -> Takedown | None:
        return next(iter(self._select("digest = ?", digest)), None)

    def keep(self, removed: RemovedPage) -> None:
        packed = zstandard.compress(msgspec.json.encode(removed))
        self._db.execute("REPLACE INTO removed_pages VALUES (?, ?)", (removed.url.id, packed))

    def take_kept(self, id_: int) -> RemovedPage | None:
        packed = self._db.column("DELETE FROM removed_pages WHERE id = ? RETURNING page", id_)
        return (
            msgspec.json.decode(zstandard.decompress(packed[0]), type=RemovedPage)
            if packed
            else None
        )
