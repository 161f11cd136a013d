"""Sitemaps, RSS and Atom: addresses that list pages, and are not pages themselves."""

from collections.abc import Collection
from typing import NamedTuple

from seospider.core.urls import site_of
from seospider.store.database import AMONG, Database, json_list

MOST_FEEDS = 1_000  # on one site; at 50,000 URLs each, more than one machine can crawl

NO_FEED_INTERVAL = 20 * 3600  # seconds between tries of an address that listed nothing


class Feed(NamedTuple):
    url: str
    etag: str
    last_modified: str
    digest: int  # of what it listed


_COLUMNS = ", ".join(Feed._fields)


class Feeds:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, url: str) -> None:
        if self.count(site_of(url)) < MOST_FEEDS:
            self._db.execute(
                "INSERT OR IGNORE INTO feeds (url, site) VALUES (?, ?)", (url, site_of(url))
            )

    def count(self, site: str) -> int:
        return int(self._db.value("SELECT count(*) FROM feeds WHERE site = ?", site))

    def get(self, url: str) -> Feed | None:
        row = self._db.execute(f"SELECT {_COLUMNS} FROM feeds WHERE url = ?", (url,)).fetchone()
        return Feed(*row) if row else None

    def addresses(self) -> list[str]:
        return self._db.column("SELECT url FROM feeds")

    def next_due(self, site: str, by: float, taken: Collection[str]) -> Feed | None:
        """The feed that has been due the longest."""
        row = self._db.execute(
            f"SELECT {_COLUMNS} FROM feeds WHERE site = ? AND due <= ?"
            f" AND url NOT {AMONG} ORDER BY due, id LIMIT 1",
            (site, by, json_list(taken)),
        ).fetchone()
        return Feed(*row) if row else None

    def sites_due(self, by: float) -> list[str]:
        return self._db.column("SELECT DISTINCT site FROM feeds WHERE due <= ?", by)

    def save(self, feed: Feed, due: float) -> None:
        self._db.execute(
            "UPDATE feeds SET etag = ?2, last_modified = ?3, digest = ?4, due = ?5 WHERE url = ?1",
            (*feed, due),
        )

    def make_due(self, site: str) -> None:
        self._db.execute("UPDATE feeds SET due = 0 WHERE site = ?", (site,))

    def drop(self, url: str) -> None:
        self._db.execute("DELETE FROM mentions WHERE source = ?", (url,))
        self._db.execute("DELETE FROM feeds WHERE url = ?", (url,))
