"""Sites: their clocks and their robots.txt."""

from typing import NamedTuple

from seospider.store.database import Database


class RobotsFile(NamedTuple):
    body: bytes
    fetched_at: float


class Sites:
    def __init__(self, db: Database) -> None:
        self._db = db

    def id_of(self, name: str) -> int:
        found = self._db.value("SELECT id FROM sites WHERE name = ?", name)
        return int(
            found or self._db.value("INSERT INTO sites (name) VALUES (?) RETURNING id", name)
        )

    def names(self) -> list[str]:
        return self._db.column("SELECT name FROM sites ORDER BY id")

    def weights(self) -> dict[str, float]:
        return dict(self._db.execute("SELECT name, weight FROM sites WHERE weight > 0"))

    def agree(self, name: str, terms: str) -> bool:
        """Note the terms that the site's URLs are judged under. True if they are new."""
        sql = "UPDATE sites SET terms = ?2 WHERE name = ?1 AND terms != ?2"
        return bool(self._db.execute(sql, (name, terms)).rowcount)

    def clock(self, name: str) -> float:
        return float(self._db.value("SELECT next_at FROM sites WHERE name = ?", name) or 0)

    def set_clock(self, name: str, next_at: float) -> None:
        self._db.execute("UPDATE sites SET next_at = ? WHERE name = ?", (next_at, name))

    def robots(self, origin: str) -> RobotsFile | None:
        sql = "SELECT body, fetched_at FROM robots WHERE origin = ?"
        row = self._db.execute(sql, (origin,)).fetchone()
        return RobotsFile(*row) if row else None

    def save_robots(self, origin: str, file: RobotsFile) -> None:
        self._db.execute("REPLACE INTO robots VALUES (?, ?, ?)", (origin, *file))
