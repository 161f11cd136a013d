"""The remembered seeds, each with the rules that it was last crawled under."""

from dataclasses import dataclass
from enum import StrEnum

import msgspec

from seospider.store.database import Database


class Reach(StrEnum):
    SITE = "site"
    DOMAIN = "domain"
    WEB = "web"


@dataclass(frozen=True, slots=True)
class Rules:
    scope: Reach = Reach.SITE
    allow: str = ""
    deny: str = ""
    max_depth: int | None = None
    topic: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Seed:
    url: str
    rules: Rules = Rules()
    redirected_from: str | None = None  # the seed, as typed, that led here
    scheme_guessed: bool = False
    submitted: bool = False


class Seeds:
    def __init__(self, db: Database) -> None:
        self._db = db

    def remember(self, seed: Seed) -> None:
        encoded = msgspec.json.encode(seed).decode()
        self._db.execute("REPLACE INTO seeds (url, seed) VALUES (?, ?)", (seed.url, encoded))

    def forget(self, url: str) -> None:
        self._db.execute("DELETE FROM seeds WHERE url = ?", (url,))

    def latest(self) -> int:
        """A number that rises whenever a seed is remembered."""
        return int(self._db.value("SELECT max(id) FROM seeds") or 0)

    def all(self, after: int = 0) -> list[Seed]:
        rows = self._db.column("SELECT seed FROM seeds WHERE id > ? ORDER BY id", after)
        return [msgspec.json.decode(row, type=Seed) for row in rows]
