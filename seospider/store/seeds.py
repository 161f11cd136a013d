"""The remembered seeds, each with the rules that it was last crawled under."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

import msgspec

from seospider.core.urls import key
from seospider.store.database import Database

MAX_REDIRECTS = 10  # in a row; browsers give up at 20, search engines at 5 to 10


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
    submitted: bool = False
    # Among the seeds of a site, a `deny` overrules those of lower precedence. Only giving a seed
    # a `deny` raises this, so that giving it again without one opens nothing.
    precedence: int = 0


class Seeds:
    """Only the seeds that were typed are stored. Where they redirect is read from their URLs."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def remember(self, seed: Seed) -> None:
        encoded = msgspec.json.encode(seed).decode()
        self._db.execute("REPLACE INTO seeds (url, seed) VALUES (?, ?)", (seed.url, encoded))

    def amend(self, seed: Seed) -> None:
        """Change a seed without making it the latest."""
        encoded = msgspec.json.encode(seed).decode()
        self._db.execute("UPDATE seeds SET seed = ? WHERE url = ?", (encoded, seed.url))

    def forget(self, url: str) -> None:
        self._db.execute("DELETE FROM seeds WHERE url = ?", (url,))

    def version(self) -> tuple[int, int]:
        """The id of the latest seed and the number of seeds, which change when the seeds do."""
        latest, count = self._db.execute("SELECT max(id), count(*) FROM seeds").fetchone()
        return latest or 0, count

    def typed(self, after: int = 0) -> list[Seed]:
        """The seeds that the user typed, in the order in which they were last given."""
        rows = self._db.execute("SELECT id, seed FROM seeds WHERE id > ? ORDER BY id", (after,))
        # An older version stored no precedence, and went by this order.
        return [
            msgspec.convert({"precedence": number} | msgspec.json.decode(row), Seed)
            for number, row in rows
        ]

    def all(self) -> list[Seed]:
        return list(self.with_redirects(self.typed()))

    def with_redirects(self, seeds: Iterable[Seed]) -> Iterator[Seed]:
        """Each seed, then each address that it now leads through, short of a dropped site."""
        sql = (
            "SELECT coalesce(b.address, b.url) FROM urls AS a CROSS JOIN links ON source = a.id"
            " CROSS JOIN urls AS b ON b.id = target CROSS JOIN sites ON sites.id = b.site"
            " WHERE a.url = ? AND a.reason IN ('redirect', 'login') AND NOT dropped"
        )
        for seed in seeds:
            yield seed
            hops = [key(seed.url)]
            while len(hops) <= MAX_REDIRECTS and (target := self._db.value(sql, hops[-1])):
                if key(target) in hops:
                    break
                hops.append(key(target))
                yield replace(seed, url=target, redirected_from=seed.redirected_from or seed.url)
