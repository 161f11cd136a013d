"""Sites: their clocks, their records and their robots.txt."""

from typing import NamedTuple

from seospider.store.database import Database
from seospider.store.templates import Template, Templates

OF_SITE = "site = (SELECT id FROM sites WHERE name = ?)"


class RobotsFile(NamedTuple):
    body: bytes
    fetched_at: float


class SiteRecord(NamedTuple):
    """What a site has done so far."""

    endorsement: float = 0.0  # the weights of the other domains that link here
    answers: int = 0
    failures: int = 0
    spent: int = 0  # fetches that count against its budget
    pages: int = 0  # pages read
    novel: int = 0  # those that said something new
    wasted: int = 0  # those that were suspect, and did not
    searchable: int = 0  # pages that the store holds the text of
    revisits: int = 0
    changes: int = 0  # revisits that found one


_RECORD = ", ".join(SiteRecord._fields)
_ADD_TO_RECORD = ", ".join(f"{name} = {name} + ?" for name in SiteRecord._fields)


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

    def record(self, name: str) -> SiteRecord:
        row = self._db.execute(f"SELECT {_RECORD} FROM sites WHERE name = ?", (name,)).fetchone()
        return SiteRecord(*row or ())

    def count(self, name: str, more: SiteRecord) -> None:
        self._db.execute(f"UPDATE sites SET {_ADD_TO_RECORD} WHERE name = ?", (*more, name))

    def endorse(self, name: str, domain: str, weight: float) -> bool:
        """A domain counts once, at the most that it has weighed. True if that is news."""
        sql = "SELECT weight FROM endorsements WHERE site = ? AND domain = ?"
        gain: float = weight - (self._db.value(sql, name, domain) or 0)
        if gain > 0:
            self._db.execute("REPLACE INTO endorsements VALUES (?, ?, ?)", (name, domain, weight))
            self.count(name, SiteRecord(endorsement=gain))
        return gain > 0

    def weights(self) -> dict[str, float]:
        return dict(self._db.execute("SELECT name, weight FROM sites WHERE spent"))

    def weight(self, name: str) -> float:
        return float(self._db.value("SELECT weight FROM sites WHERE name = ?", name) or 0)

    def mix(self, name: str) -> tuple[float, float]:
        """The mix of merit and depth that the site's queue is sorted by."""
        row = self._db.execute("SELECT merit, slope FROM sites WHERE name = ?", (name,)).fetchone()
        return row or (0, 0)

    def set_standing(self, name: str, weight: float, merit: float, slope: float) -> None:
        sql = "UPDATE sites SET weight = ?, merit = ?, slope = ? WHERE name = ?"
        self._db.execute(sql, (weight, merit, slope, name))

    def template(self, name: str) -> tuple[Template, int]:
        return Templates(self._db).get(name)

    def crawled(self) -> list[str]:
        """The sites that were crawled or imported, and not just linked to."""
        return self._db.column(
            "SELECT name FROM sites WHERE NOT dropped AND (searchable OR answers OR failures"
            " OR EXISTS (SELECT 1 FROM urls WHERE site = sites.id AND reason = 'robots'))"
            " ORDER BY name"
        )

    def with_pages(self) -> list[str]:
        return self._db.column("SELECT name FROM sites WHERE searchable")

    def price(self, name: str) -> float | None:
        price: float | None = self._db.value("SELECT price FROM sites WHERE name = ?", name)
        return price

    def set_price(self, name: str, price: float) -> None:
        self._db.execute("UPDATE sites SET price = ? WHERE name = ?", (price, name))

    def planned_with(self, name: str) -> tuple[float, int]:
        sql = "SELECT plan_price, plan_ranks FROM sites WHERE name = ?"
        price, ranks = self._db.execute(sql, (name,)).fetchone()
        return price, ranks

    def set_planned_with(self, name: str, price: float, ranks: int) -> None:
        sql = "UPDATE sites SET plan_price = ?, plan_ranks = ? WHERE name = ?"
        self._db.execute(sql, (price, ranks, name))

    def is_dropped(self, name: str) -> bool:
        return bool(self._db.value("SELECT dropped FROM sites WHERE name = ?", name))

    def set_dropped(self, name: str, *, dropped: bool) -> None:
        sql = "UPDATE sites SET dropped = ?, spent = 0, terms = '' WHERE name = ?"
        self._db.execute(sql, (dropped, name))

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

    def expire_robots(self, name: str) -> None:
        sql = "UPDATE robots SET fetched_at = 0 WHERE origin IN ('http://' || ?1, 'https://' || ?1)"
        self._db.execute(sql, (name,))
