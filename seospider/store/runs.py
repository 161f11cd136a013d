"""The last crawls, and how each ended."""

from enum import StrEnum
from typing import NamedTuple

from seospider.store.database import AMONG, Database, json_list

MOST_RUNS = 100


class Ending(StrEnum):
    """How a run ended, unless it failed."""

    FINISHED = "finished"
    MAX_PAGES = "max_pages"
    MAX_TIME = "max_time"
    CLOSESPIDER = "a CLOSESPIDER limit or CloseSpider"
    INTERRUPTED = "interrupted"


class PastRun(NamedTuple):
    spider: str
    started: float
    seconds: float | None
    fetched: int | None
    ending: str | None  # None if it is still going, or was killed


class Runs:
    def __init__(self, db: Database) -> None:
        self._db = db

    def start(self, spider: str, now: float) -> None:
        self._db.execute("INSERT INTO runs (spider, started) VALUES (?, ?)", (spider, now))
        self._db.execute("DELETE FROM runs WHERE id <= last_insert_rowid() - ?", (MOST_RUNS,))

    def end(self, seconds: float, fetched: int, ending: str | None) -> None:
        """Record the run's totals. An endless run calls this after each round, with no ending."""
        self._db.execute(
            "UPDATE runs SET seconds = ?, fetched = ?, ending = ?"
            " WHERE id = (SELECT max(id) FROM runs)",
            (seconds, fetched, ending),
        )

    def latest(self, count: int) -> list[PastRun]:
        sql = f"SELECT {', '.join(PastRun._fields)} FROM runs ORDER BY id DESC LIMIT ?"
        return [PastRun(*row) for row in self._db.execute(sql, (count,))]

    def last_finished(self) -> float | None:
        """When a run, or a round of an endless one, last came to an end without failing."""
        endings = json_list(set(Ending) - {Ending.INTERRUPTED})
        sql = f"SELECT max(started + seconds) FROM runs WHERE ending IS NULL OR ending {AMONG}"
        at: float | None = self._db.value(sql, endings)
        return at

    def first_start(self) -> float | None:
        at: float | None = self._db.value("SELECT min(started) FROM runs")
        return at
