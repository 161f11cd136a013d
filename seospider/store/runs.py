"""The last crawls, and how each ended."""

from typing import NamedTuple

from seospider.store.database import Database

MOST_RUNS = 100


class PastRun(NamedTuple):
    spider: str
    started: float
    seconds: float | None  # None if it is still going, or was killed
    fetched: int | None
    ending: str | None


class Runs:
    def __init__(self, db: Database) -> None:
        self._db = db

    def start(self, spider: str, now: float) -> None:
        self._db.execute("INSERT INTO runs (spider, started) VALUES (?, ?)", (spider, now))
        self._db.execute("DELETE FROM runs WHERE id <= last_insert_rowid() - ?", (MOST_RUNS,))

    def end(self, seconds: float, fetched: int, ending: str) -> None:
        self._db.execute(
            "UPDATE runs SET seconds = ?, fetched = ?, ending = ?"
            " WHERE id = (SELECT max(id) FROM runs)",
            (seconds, fetched, ending),
        )

    def latest(self, count: int) -> list[PastRun]:
        sql = f"SELECT {', '.join(PastRun._fields)} FROM runs ORDER BY id DESC LIMIT ?"
        return [PastRun(*row) for row in self._db.execute(sql, (count,))]
