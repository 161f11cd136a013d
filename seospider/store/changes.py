"""When each page last changed or went, for programs that keep a copy of the pages."""

from collections.abc import Iterable
from typing import NamedTuple

from seospider.store.database import Database


class Version(NamedTuple):
    id: int
    url: str | None = None  # None if the id has no page
    digest: int | None = None  # of what is exported
    is_public: bool = False


class Changes:
    def __init__(self, db: Database) -> None:
        self._db = db

    def record(self, versions: Iterable[Version], now: float) -> None:
        """Log the pages that changed or went. A deleted URL's id may be reused for another."""
        # A clock that is set back must not put a change before the last that a reader has seen.
        now = max(now, self._db.value("SELECT max(at) FROM changes") or now)
        rows = [(id_, url, digest, now, is_public) for id_, url, digest, is_public in versions]
        # Times are exported in whole seconds.
        self._db.execute("UPDATE gaps SET ended = ? WHERE ended IS NULL", (int(now),))
        self._db.executemany(
            "UPDATE changes SET id = NULL, digest = NULL, at = ?4 WHERE id = ?1 AND url IS NOT ?2",
            (row[:4] for row in rows),
        )
        self._db.executemany(
            "INSERT INTO changes (id, url, digest, at, was_public) VALUES (?1, ?2, ?3, ?4, ?5)"
            " ON CONFLICT (url) DO UPDATE SET id = ?1, digest = ?3,"
            " at = CASE WHEN digest IS ?3 THEN at ELSE ?4 END,"
            " was_public = was_public OR ?5 WHERE (id, digest) IS NOT (?1, ?3) OR ?5 > was_public",
            (row for row in rows if row[1]),
        )

    def open_gap(self, began: float) -> None:
        """Mark in a backup that it lacks whatever the original records after `began`."""
        self._db.execute("UPDATE changes SET at = ?1 WHERE at > ?1", (began,))
        self._db.execute("INSERT INTO gaps VALUES (?, NULL)", (began,))

    def open_gap_if_none(self) -> None:
        """Open a gap in a copy that `backup` did not make, and whose date is thus unknown."""
        self._db.execute(
            "INSERT INTO gaps SELECT ifnull((SELECT max(at) FROM changes), 0), NULL"
            " WHERE NOT EXISTS (SELECT 1 FROM gaps WHERE ended IS NULL)"
        )

    def gap_around(self, moment: float) -> float | None:
        """The start of the gap in the log that contains `moment`, if there is one."""
        began: float | None = self._db.value(
            "SELECT min(began) FROM gaps WHERE began < ?1 AND (ended IS NULL OR ?1 < ended)", moment
        )
        return began

    def since(self, moment: float, *, public: bool) -> list[tuple[str, float]]:
        """The keys of the pages, the earliest change first. With `public`, only those that the
        public could see at some time."""
        sql = "SELECT url, at FROM changes WHERE at >= ? AND was_public >= ? ORDER BY at, url"
        return self._db.execute(sql, (moment, public)).fetchall()
