"""A SQLite file in WAL mode, with transactions that nest."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

BUSY_SECONDS = 120  # how long a writer waits for another
AMONG = "IN (SELECT value FROM json_each(?))"
DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def result_code(error: sqlite3.Error) -> int:
    """SQLite's primary result code, or 0 if it was Python that refused."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def json_list(values: Iterable[object]) -> str:
    """A parameter for `AMONG`, which takes any number of values."""
    return msgspec.json.encode(list(values)).decode()


class Database:
    def __init__(self, path: Path | str, busy_seconds: float = BUSY_SECONDS) -> None:
        self._connection = sqlite3.connect(
            path, timeout=busy_seconds, isolation_level=None, uri=True
        )
        self.execute = self._connection.execute
        self.executemany = self._connection.executemany
        self.backup, self.close = self._connection.backup, self._connection.close

    def value(self, sql: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        row = self.execute(sql, parameters).fetchone()
        return None if row is None else row[0]

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.execute(sql, parameters)]

    def run_script(self, script: str) -> None:
        """Like `executescript`, but inside the current transaction."""
        statement = ""
        for line in script.splitlines(keepends=True):
            statement += line
            if sqlite3.complete_statement(statement):
                self.execute(statement)
                statement = ""
        self.execute(statement)  # the last one may lack its semicolon

    @contextmanager
    def transaction(self, *, writing: bool = True) -> Iterator[None]:
        """All of the block or none. With `writing=False`, one consistent view."""
        if self._connection.in_transaction:
            yield
            return
        self.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
        with self._connection:
            yield
