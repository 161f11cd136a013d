"""When each page last changed or went, for programs that keep a copy of the pages."""

from collections.abc import Iterable
from typing import NamedTuple

from seospider.store.database import Database


class Version(NamedTuple):
    id: int
    url: str | None = None  # None if the id has no page
    digest: int | None = None  # of what is exported


class Changes:
    def __init__(self, db: Database) -> None:
        self._db = db

    def record(self, versions: Iterable[Version], now: float) -> None:
        """An id may be given to another URL once its own has been forgotten."""
        rows = [(*version, now) for version in versions]
        self._db.executemany(
            "UPDATE changes SET id = NULL, digest = NULL, at = ?4 WHERE id = ?1 AND url IS NOT ?2",
            rows,
        )
        self._db.executemany(
            "INSERT INTO changes (id, url, digest, at) VALUES (?1, ?2, ?3, ?4)"
            " ON CONFLICT DO UPDATE SET id = ?1, digest = ?3, at = iif(digest IS ?3, at, ?4)"
            " WHERE (id, digest) IS NOT (?1, ?3)",
            (row for row in rows if row[1]),
        )

    def since(self, moment: float) -> list[tuple[str, float]]:
        """The keys of the pages, the earliest change first."""
        sql = "SELECT url, at FROM changes WHERE at >= ? ORDER BY at, url"
        return self._db.execute(sql, (moment,)).fetchall()
