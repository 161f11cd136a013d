"""The search log's counts by day and site, and the queries and pages behind them.

A day's counts are exact. Its queries and pages are bounded by dropping the rarest, so that a flood
of junk can only cost the detail of the day on which it came.
"""

from collections.abc import Collection, Iterable
from datetime import date, timedelta
from enum import StrEnum
from typing import NamedTuple, TypeVar

import msgspec

from seospider.core.errors import InputError
from seospider.store.database import AMONG, Database, json_list

MOST_A_DAY = 3_000  # distinct queries, and distinct pages, kept for each kind of asker
LONGEST_QUERY = 80  # characters
DETAIL_DAYS, COUNT_DAYS = 400, 1_830  # for comparing a month with last year's; five years
_SCHEMA = """
CREATE TABLE IF NOT EXISTS days (
    day TEXT, asker TEXT, site TEXT, searches INTEGER, fruitless INTEGER, clicks INTEGER,
    PRIMARY KEY (day, asker, site)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS daily_queries (
    day TEXT, asker TEXT, site TEXT, searches INTEGER, fruitless INTEGER, clicks INTEGER,
    query TEXT, hits INTEGER, full_matches INTEGER, at REAL,
    PRIMARY KEY (day, asker, site, query)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS daily_pages (
    day TEXT, asker TEXT, site TEXT, clicks INTEGER, url TEXT, at REAL,
    PRIMARY KEY (day, asker, url)
) WITHOUT ROWID;
"""
_ADD = "searches = searches + ?4, fruitless = fruitless + ?5, clicks = clicks + ?6"
_CHOSEN = f"day BETWEEN ? AND ? AND asker = ? AND (? OR site {AMONG})"
_T = TypeVar("_T")


class Asker(StrEnum):
    VISITOR = "visitor"  # a person, in a browser
    PROGRAM = "program"
    ASSISTANT = "assistant"

    @classmethod
    def named(cls, name: str) -> "Asker":
        try:
            return cls(name)
        except ValueError:
            raise InputError(f"asker must be one of {', '.join(cls)}, not {name!r}.") from None


class Event(NamedTuple):
    """A search, or a click if it has a URL."""

    asker: Asker
    site: str  # the indexed site that was searched or that has the page, or ""
    query: str
    hits: int = 0
    full_matches: int = 0
    url: str = ""


class Selection(NamedTuple):
    since: date = date.min
    until: date = date.max  # inclusive
    sites: Collection[str] | None = None  # as they are logged; None takes every search
    asker: Asker = Asker.VISITOR


class Day(NamedTuple):
    day: date
    searches: int = 0
    fruitless: int = 0
    clicks: int = 0


class SiteCount(NamedTuple):
    site: str
    searches: int
    fruitless: int
    clicks: int


class QueryCount(NamedTuple):
    query: str
    searches: int
    fruitless: int
    clicks: int
    hits: int  # at the latest search
    full_matches: int
    at: float


class PageCount(NamedTuple):
    url: str
    clicks: int


class Daily:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, events: Iterable[Event], now: float) -> None:
        db, today, askers = self._db, date.fromtimestamp(now), set()
        db.run_script(_SCHEMA)
        for asker, site, query, hits, full_matches, url in events:
            askers.add(asker)
            counts = (str(today), asker, site, not url, not (url or hits), bool(url))
            db.execute(
                "INSERT INTO days VALUES (?, ?, ?, ?, ?, ?)"
                f" ON CONFLICT (day, asker, site) DO UPDATE SET {_ADD}",
                counts,
            )
            if query:
                last = "" if url else ", hits = ?8, full_matches = ?9, at = ?10"
                db.execute(
                    "INSERT INTO daily_queries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
                    f" ON CONFLICT (day, asker, site, query) DO UPDATE SET {_ADD}{last}",
                    (*counts, query[:LONGEST_QUERY], hits, full_matches, 0 if url else now),
                )
            if url:
                db.execute(
                    "INSERT INTO daily_pages VALUES (?, ?, ?, 1, ?, ?)"
                    " ON CONFLICT (day, asker, url) DO UPDATE SET clicks = clicks + 1",
                    (*counts[:3], url, now),
                )
        for asker in askers:
            self._drop_rarest("daily_queries", "site, query", "searches + clicks", today, asker)
            self._drop_rarest("daily_pages", "url", "clicks", today, asker)
        self._drop_oldest(today)

    def _drop_rarest(self, table: str, key: str, uses: str, day: date, asker: Asker) -> None:
        rows = f"FROM {table} WHERE day = ?1 AND asker = ?2"
        if (count := self._db.value(f"SELECT count(*) {rows}", str(day), asker)) > MOST_A_DAY:
            rarest = f"SELECT {key} {rows} ORDER BY {uses}, at LIMIT ?3"
            excess = count - MOST_A_DAY * 9 // 10  # so that the next write need not sort again
            self._db.execute(f"DELETE {rows} AND ({key}) IN ({rarest})", (str(day), asker, excess))

    def _drop_oldest(self, today: date) -> None:
        """Expire old rows, counting from the previous logged day so a clock jump erases none."""
        if last := self._db.value("SELECT max(day) FROM days WHERE day < ?", str(today)):
            kept = {"days": COUNT_DAYS, "daily_queries": DETAIL_DAYS, "daily_pages": DETAIL_DAYS}
            for table, days in kept.items():
                first = date.fromisoformat(last) - timedelta(days)
                self._db.execute(f"DELETE FROM {table} WHERE day < ?", (str(first),))

    def days(self, chosen: Selection) -> list[Day]:
        sql = "SELECT day, sum(searches), sum(fruitless), sum(clicks) FROM days"
        return self._select(list[Day], sql, chosen, "day ORDER BY day")

    def sites(self, chosen: Selection) -> list[SiteCount]:
        sql = "SELECT site, sum(searches), sum(fruitless), sum(clicks) FROM days"
        return self._select(list[SiteCount], sql, chosen, "site ORDER BY 2 DESC, 4 DESC, site")

    def queries(self, chosen: Selection) -> list[QueryCount]:
        """The queries, the commonest first."""
        sql = (  # SQLite takes the plain columns from the row that has the maximum
            "SELECT query, sum(searches), sum(fruitless), sum(clicks), hits, full_matches, max(at)"
            " FROM daily_queries"
        )
        return self._select(list[QueryCount], sql, chosen, "query ORDER BY 2 DESC, 4 DESC, query")

    def pages(self, chosen: Selection) -> list[PageCount]:
        sql = "SELECT url, sum(clicks) FROM daily_pages"
        return self._select(list[PageCount], sql, chosen, "url ORDER BY 2 DESC, url")

    def _select(self, kind: type[list[_T]], sql: str, chosen: Selection, group: str) -> list[_T]:
        if not self._db.value("SELECT count(*) FROM sqlite_master WHERE name = 'days'"):
            return []
        since, until, sites, asker = chosen
        parameters = (str(since), str(until), asker, sites is None, json_list(sites or ()))
        rows = self._db.execute(f"{sql} WHERE {_CHOSEN} GROUP BY {group}", parameters)
        return msgspec.convert(rows.fetchall(), kind)
