"""The search log: a SQLite file of its own, so that a search never waits on a crawl.

It holds totals for each page and each query, counts by day, and nothing about who searched. Reading
never writes, so it works on a read-only folder. A file in the first format, which has only each
query's searches and hits, is read as it is and migrated by the first write.
"""

import sqlite3
from collections.abc import Mapping
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import NamedTuple

import msgspec

from seospider.core.urls import site_of, typed_address
from seospider.index.query.syntax import AtomKind, parse
from seospider.store.daily import Asker, Daily, Event, Selection
from seospider.store.database import Database

MOST_ROWS = 50_000  # in each table; the least recently used go first
HALF_LIFE = 7 * 86400  # seconds
CLOCK_SKEW = 3600  # seconds; a date further ahead than this came from a wrong clock
BUSY_SECONDS = 1
_SCHEMA = """
CREATE TABLE IF NOT EXISTS interest (url TEXT NOT NULL UNIQUE, level REAL, at REAL);
CREATE TABLE IF NOT EXISTS queries (
    query TEXT NOT NULL, site TEXT NOT NULL,
    searches INTEGER, hits INTEGER, full_matches INTEGER, unclicked INTEGER,
    UNIQUE (query, site)
);
"""
_ADD_QUERY = "REPLACE INTO queries VALUES (?, ?, ?, ?, ?, ?)"
# The first format's, read as an `Asked`. It had no clicks, but a search with no hit had none.
_FIRST_COLUMNS = "query, '', searches, hits, hits, searches * (hits = 0)"
_INTERESTS = list[tuple[str, float, float]]
# How SQLite reports a file that it cannot make sense of. A garbled name gives the plain ERROR.
_UNDECODABLE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class Interest(NamedTuple):
    level: float = 0.0
    at: float = 0.0

    def at_time(self, now: float) -> float:
        if self.at > now + CLOCK_SKEW:
            return 0.0
        return float(self.level * 0.5 ** (max(now - self.at, 0) / HALF_LIFE))


class Asked(NamedTuple):
    query: str
    site: str  # the one that it was for, or "" for the whole folder
    searches: int
    hits: int  # the last time
    full_matches: int  # of those hits
    unclicked: int  # the searches since one of its hits was last chosen


class Click(NamedTuple):
    query: str


def site_searched(query: str, site_filter: str | None = None) -> str:
    """The one site that a search is confined to, by its filter or else by `site:`, or ""."""
    groups = (
        group for group in parse(query).required if {a.kind for a in group} == {AtomKind.SITE}
    )
    names = [site_filter] if site_filter else [atom.text for group in groups for atom in group]
    with suppress(ValueError):  # not an address, or not exactly one
        [site] = {site_of(typed_address(name.lstrip("*."))).removeprefix("www.") for name in names}
        return site
    return ""


def suggests_damage(error: sqlite3.Error | ValueError) -> bool:
    """Unlike a busy file or a full disk. A value that Python cannot decode has no SQLite code."""
    return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF in _UNDECODABLE


class Searches:
    """Rows are checked as they are read, since SQLite does not notice a garbled value."""

    def __init__(self, path: Path) -> None:
        self._db = Database(path, BUSY_SECONDS)
        self.daily, self.close = Daily(self._db), self._db.close

    def add(
        self, interests: Mapping[str, float], events: list[Asked | Click | Event], now: float
    ) -> None:
        db = self._db
        db.execute("PRAGMA synchronous = NORMAL")
        with db.transaction():
            self._migrate()
            db.execute("UPDATE interest SET at = ?1 WHERE at > ?1", (now,))  # the clock was ahead
            for url, more in interests.items():
                level = self.interest(url).at_time(now) + more
                db.execute("REPLACE INTO interest VALUES (?, ?, ?)", (url, level, now))
            for event in events:
                if isinstance(event, Click):
                    db.execute("UPDATE queries SET unclicked = 0 WHERE query = ?", event)
                elif isinstance(event, Asked):
                    self._add_search(event)
            self.daily.add((event for event in events if isinstance(event, Event)), now)
            # REPLACE renumbers, so rowids are in order of use.
            for table in ("interest", "queries"):
                oldest = f"SELECT rowid FROM {table} ORDER BY rowid DESC LIMIT 1 OFFSET ?"
                db.execute(f"DELETE FROM {table} WHERE rowid <= ({oldest})", (MOST_ROWS,))

    def _add_search(self, asked: Asked) -> None:
        sql = "SELECT total(searches), total(unclicked) FROM queries WHERE query = ? AND site = ?"
        searches, unclicked = map(int, self._db.execute(sql, asked[:2]).fetchone())
        total = asked._replace(
            searches=searches + asked.searches, unclicked=unclicked + asked.unclicked
        )
        self._db.execute(_ADD_QUERY, total)

    def _migrate(self) -> None:
        carried = []
        if self._is_first_format():
            carried = self.queries()
            self._db.execute("DROP TABLE queries")
        self._db.run_script(_SCHEMA)
        self._db.executemany(_ADD_QUERY, carried)

    def _is_first_format(self) -> bool:
        columns = self._db.column("SELECT name FROM pragma_table_info('queries')")
        return columns == ["query", "searches", "hits"]

    def _rows(self, sql: str, *parameters: object) -> list[object]:
        has_tables = self._db.value("SELECT count(*) FROM sqlite_master")
        return self._db.execute(sql, parameters).fetchall() if has_tables else []

    def interest(self, url: str) -> Interest:
        rows = self._rows("SELECT level, at FROM interest WHERE url = ?", url)
        return msgspec.convert(rows[0], Interest) if rows else Interest()

    def interests(self, since: float, until: float) -> dict[str, Interest]:
        sql = "SELECT url, level, at FROM interest WHERE at BETWEEN ? AND ?"
        rows = self._rows(sql, since, until)
        return {url: Interest(level, at) for url, level, at in msgspec.convert(rows, _INTERESTS)}

    def queries(self) -> list[Asked]:
        """The most recent last."""
        with self._db.transaction(writing=False):
            first_format = self._is_first_format()
            columns = _FIRST_COLUMNS if first_format else ", ".join(Asked._fields)
            rows = self._rows(f"SELECT {columns} FROM queries ORDER BY rowid")
        asked = msgspec.convert(rows, list[Asked])
        return [a._replace(site=site_searched(a.query)) for a in asked] if first_format else asked

    def damage(self) -> str | None:
        """What is wrong with the file's content, if anything. It reads all of it."""
        try:
            if (verdict := self._db.value("PRAGMA integrity_check(1)")) != "ok":
                return str(verdict)
            msgspec.convert(self._rows("SELECT url, level, at FROM interest"), _INTERESTS)
            self.queries()
            daily = self.daily
            for asker, read in product(
                Asker, (daily.days, daily.sites, daily.queries, daily.pages)
            ):
                read(Selection(asker=asker))
        except (sqlite3.Error, ValueError) as error:
            if not suggests_damage(error):
                raise
            return str(error)
        return None
