"""The search log: a SQLite file of its own, so that a search never waits on a crawl.

It holds totals for each page and each query, and nothing about who searched.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from seospider.store.database import Database

MOST_ROWS = 50_000  # in each table; the least recently used go first
HALF_LIFE = 7 * 86400  # seconds
BUSY_SECONDS = 1
_SCHEMA = """
CREATE TABLE IF NOT EXISTS interest (url TEXT NOT NULL UNIQUE, level REAL, at REAL);
CREATE TABLE IF NOT EXISTS queries (query TEXT NOT NULL UNIQUE, searches INTEGER, hits INTEGER);
"""


class Interest(NamedTuple):
    level: float = 0.0
    at: float = 0.0

    def at_time(self, now: float) -> float:
        return float(self.level * 0.5 ** (max(now - self.at, 0) / HALF_LIFE))


class Asked(NamedTuple):
    searches: int
    hits: int  # the last time


class Searches:
    def __init__(self, path: Path) -> None:
        self._db = Database(path, BUSY_SECONDS)
        self.close = self._db.close

    def add(self, interests: Mapping[str, float], queries: Mapping[str, Asked], now: float) -> None:
        db = self._db
        db.execute("PRAGMA synchronous = NORMAL")
        with db.transaction():
            db.run_script(_SCHEMA)
            for url, more in interests.items():
                level = self.interest(url).at_time(now) + more
                db.execute("REPLACE INTO interest VALUES (?, ?, ?)", (url, level, now))
            for query, asked in queries.items():
                before = db.value("SELECT searches FROM queries WHERE query = ?", query) or 0
                db.execute(
                    "REPLACE INTO queries VALUES (?, ?, ?)",
                    (query, before + asked.searches, asked.hits),
                )
            for table in (
                "interest",
                "queries",
            ):  # REPLACE renumbers, so rowids are in order of use
                oldest = f"SELECT rowid FROM {table} ORDER BY rowid DESC LIMIT 1 OFFSET ?"
                db.execute(f"DELETE FROM {table} WHERE rowid <= ({oldest})", (MOST_ROWS,))

    def is_empty(self) -> bool:
        return not self._db.value("SELECT count(*) FROM sqlite_schema")

    def interest(self, url: str) -> Interest:
        row = self._db.execute("SELECT level, at FROM interest WHERE url = ?", (url,)).fetchone()
        return Interest(*row or ())

    def interests(self, since: float) -> dict[str, Interest]:
        rows = self._db.execute("SELECT url, level, at FROM interest WHERE at >= ?", (since,))
        return {url: Interest(level, at) for url, level, at in rows}

    def top_queries(self, limit: int, *, fruitless: bool = False) -> dict[str, Asked]:
        sql = "SELECT * FROM queries WHERE NOT (? AND hits) ORDER BY searches DESC, query LIMIT ?"
        return {query: Asked(*rest) for query, *rest in self._db.execute(sql, (fruitless, limit))}
