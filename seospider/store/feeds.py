"""Sitemaps, RSS and Atom: addresses that list pages, and are not pages themselves."""

from collections.abc import Collection

from seospider.pipelines.urls import site_of
from seospider.store.database import Database, json_list

MOST_FEEDS = 1_000  # on one site; at 50,000 URLs each, more than one machine can crawl


class Feeds:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, url: str, due: float = 0) -> None:
        self._db.execute(
            "INSERT OR IGNORE INTO feeds (url, site, due) SELECT ?1, ?2, ?3"
            " WHERE ?1 NOT IN (SELECT url FROM feeds)"
            " AND (SELECT count(*) FROM feeds WHERE site = ?2) < ?4",
            (url, site_of(url), due, MOST_FEEDS),
        )

    def next_due(self, site: str, by: float, taken: Collection[str]) -> str | None:
        """The feed that has been due the longest."""
        url: str | None = self._db.value(
            "SELECT url FROM feeds WHERE site = ? AND due <= ?"
            " AND url NOT IN (SELECT value FROM json_each(?)) ORDER BY due, id LIMIT 1",
            *(site, by, json_list(taken)),
        )
        return url

    def sites_due(self, by: float) -> list[str]:
        return self._db.column("SELECT DISTINCT site FROM feeds WHERE due <= ?", by)

    def address(self, id_: int) -> str:
        return str(self._db.value("SELECT url FROM feeds WHERE id = ?", id_))

    def postpone(self, url: str, due: float) -> None:
        self._db.execute("UPDATE feeds SET due = ? WHERE url = ?", (due, url))
