"""The answers that `audit --check-links` got: a SQLite file of its own, which no crawl reads."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from seospider.core.errors import DataFolderError
from seospider.store.database import AMONG, DAMAGE, Database, json_list, result_code

_SCHEMA = """
CREATE TABLE IF NOT EXISTS checks (
    url      TEXT PRIMARY KEY,
    result   TEXT NOT NULL,
    trouble  TEXT NOT NULL,
    at       REAL NOT NULL,
    sheet    TEXT  -- the text of a style sheet
);
CREATE TABLE IF NOT EXISTS unfinished (began REAL NOT NULL);
"""


class Result(StrEnum):
    ALIVE = "alive"
    DEAD = "dead"
    UNKNOWN = "unknown"  # we were turned away, and a visitor may not be


class Check(NamedTuple):
    result: Result
    trouble: str = ""
    at: float = 0.0


class Checks:
    """A missing file reads as empty, and reading never makes one."""

    def __init__(self, path: Path, *, writing: bool = False) -> None:
        self._path = path
        is_empty = not (path.exists() and path.stat().st_size)
        self._db = Database(":memory:" if is_empty and not writing else path)
        self.close = self._db.close
        with self._naming_damage():
            self._db.execute("PRAGMA synchronous = OFF")  # an answer can be asked for again
            if writing or is_empty:
                with self._db.transaction():
                    self._db.run_script(_SCHEMA)

    @contextmanager
    def _naming_damage(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if result_code(error) not in (*DAMAGE, sqlite3.SQLITE_ERROR):
                raise
            raise DataFolderError(
                f"{self._path} is damaged: {error}. Delete it, and check the links again."
            ) from None

    def all(self) -> dict[str, Check]:
        with self._naming_damage():
            rows = self._db.execute("SELECT url, result, trouble, at FROM checks")
            return {url: Check(Result(result), *rest) for url, result, *rest in rows}

    def sheet(self, url: str) -> str | None:
        css: str | None = self._db.value("SELECT sheet FROM checks WHERE url = ?", url)
        return css

    def save(self, url: str, check: Check, sheet: str | None = None) -> None:
        """A style sheet that could not be read this time keeps its last text."""
        text = self.sheet(url) if sheet is None else sheet
        self._db.execute("REPLACE INTO checks VALUES (?, ?, ?, ?, ?)", (url, *check, text))

    def forget(self, urls: list[str]) -> None:
        self._db.execute(f"DELETE FROM checks WHERE url {AMONG}", (json_list(urls),))

    def begin_round(self, now: float, *, resuming_from: float) -> float:
        """When the round began, which is earlier than now if an unfinished one is taken up."""
        self._db.execute(
            "DELETE FROM unfinished WHERE began NOT BETWEEN ? AND ?", (resuming_from, now)
        )
        self._db.execute("INSERT INTO unfinished VALUES (?)", (now,))
        return float(self._db.value("SELECT min(began) FROM unfinished"))

    def end_round(self) -> None:
        self._db.execute("DELETE FROM unfinished")
