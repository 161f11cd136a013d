"""Sites: their politeness times, their crawl statistics and their robots.txt."""

from collections.abc import Container
from operator import add
from typing import NamedTuple

from seospider.store.database import Database
from seospider.store.states import READ, Reason

OF_SITE = "site = (SELECT id FROM sites WHERE name = ?)"
NEAR_PEAK, PEAK_LIFETIME = 0.9, 7 * 86400  # a share of its pages, and seconds


class RobotsFile(NamedTuple):
    body: bytes
    fetched_at: float
    expires: float


class Outage(NamedTuple):
    since: float
    trouble: str  # a description of its failing response


class SiteRecord(NamedTuple):
    """What a site has done so far."""

    endorsement: float = 0.0  # the weights of the other domains that link here
    answers: int = 0  # responses, as opposed to failures
    failures: int = 0
    spent: int = 0  # fetches that count against its budget
    pages: int = 0  # pages read
    novel: int = 0  # those that said something new
    wasted: int = 0  # those from a trap family that had no new content
    searchable: int = 0  # pages that the store holds the text of
    revisits: int = 0
    changes: int = 0  # revisits that found a change

    def plus(self, more: "SiteRecord") -> "SiteRecord":
        return SiteRecord._make(map(add, self, more))


class Standing(NamedTuple):
    """All that a site's weight, budget and crawl order are worked out from."""

    record: SiteRecord = SiteRecord()
    mix: tuple[float, float] = (0, 0)  # of merit and depth, which its queue is sorted by
    dropped: bool = False


NOTHING = SiteRecord()
_RECORD = ", ".join(SiteRecord._fields)
_ADD_TO_RECORD = ", ".join(f"{name} = {name} + ?" for name in SiteRecord._fields)


class Sites:
    def __init__(self, db: Database) -> None:
        self._db = db

    def id_of(self, name: str) -> int:
        found = self._db.value("SELECT id FROM sites WHERE name = ?", name)
        sql = "INSERT INTO sites (name) VALUES (?)"
        return int(found or self._db.execute(sql, (name,)).lastrowid or 0)

    def names(self) -> list[str]:
        return self._db.column("SELECT name FROM sites ORDER BY id")

    def containing(self, domain: str) -> list[str]:
        return self._db.column("SELECT name FROM sites WHERE instr(name, ?)", domain)

    def record(self, name: str) -> SiteRecord:
        row = self._db.execute(f"SELECT {_RECORD} FROM sites WHERE name = ?", (name,)).fetchone()
        return SiteRecord(*row or ())

    def count(self, name: str, more: SiteRecord) -> None:
        self._db.execute(f"UPDATE sites SET {_ADD_TO_RECORD} WHERE name = ?", (*more, name))

    def uncount(self, name: str, reason: Reason) -> None:
        """Take a fetched URL in this state out of the site's record."""
        self._db.execute(
            "UPDATE sites SET spent = max(spent - ?1, 0), pages = max(pages - ?2, 0),"
            " novel = min(novel, max(pages - ?2, 0)) WHERE name = ?3",
            (reason is not Reason.REDIRECT, reason in READ, name),
        )

    def endorse(self, name: str, domain: str, weight: float) -> bool:
        """Count a linking domain once, at its highest weight. True if the site's total rose."""
        sql = "SELECT weight FROM endorsements WHERE site = ? AND domain = ?"
        gain: float = weight - (self._db.value(sql, name, domain) or 0)
        if gain > 0:
            self._db.execute("REPLACE INTO endorsements VALUES (?, ?, ?)", (name, domain, weight))
            self.count(name, SiteRecord(endorsement=gain))
        return gain > 0

    def keep_endorsements(self, current: Container[tuple[str, str]]) -> None:
        """Withdraw each endorsement whose (site, domain) is not among these."""
        for name, domain, weight in self._db.execute("SELECT * FROM endorsements").fetchall():
            if (name, domain) not in current:
                sql = "DELETE FROM endorsements WHERE site = ? AND domain = ?"
                self._db.execute(sql, (name, domain))
                sql = "UPDATE sites SET endorsement = max(endorsement - ?, 0) WHERE name = ?"
                self._db.execute(sql, (weight, name))

    def weights(self) -> dict[str, float]:
        return dict(self._db.execute("SELECT name, weight FROM sites WHERE spent"))

    def weight(self, name: str) -> float:
        return float(self._db.value("SELECT weight FROM sites WHERE name = ?", name) or 0)

    def standing(self, name: str) -> Standing:
        sql = f"SELECT {_RECORD}, merit, slope, dropped FROM sites WHERE name = ?"
        row = self._db.execute(sql, (name,)).fetchone()
        return (
            Standing(SiteRecord._make(row[:-3]), row[-3:-1], bool(row[-1])) if row else Standing()
        )

    def set_weight(
        self, name: str, weight: float, merit: float, slope: float, more: SiteRecord = NOTHING
    ) -> None:
        """Store the site's weight and crawl order, and add `more` to its record."""
        sql = f"UPDATE sites SET {_ADD_TO_RECORD}, weight = ?, merit = ?, slope = ? WHERE name = ?"
        self._db.execute(sql, (*more, weight, merit, slope, name))

    def crawled(self) -> list[str]:
        """The sites that were crawled or imported, and not just linked to."""
        return self._db.column(
            "SELECT name FROM sites WHERE searchable OR EXISTS (SELECT 1 FROM urls"
            " WHERE site = sites.id AND unlinked_since IS NULL"
            " AND (fetched_at NOT NULL OR reason = 'robots')) ORDER BY name"
        )

    def with_pages(self) -> list[str]:
        return self._db.column("SELECT name FROM sites WHERE searchable")

    def note_peaks(self, now: float) -> None:
        """Update each site's peak page count. It lasts while the site is near it, plus a week."""
        self._db.execute(
            "UPDATE sites SET peak_at = ?1,"
            " peak = max(searchable, peak * (searchable >= ?2 * peak))"
            " WHERE (searchable OR peak) AND (searchable >= ?2 * peak OR abs(?1 - peak_at) > ?3)",
            (now, NEAR_PEAK, PEAK_LIFETIME),
        )

    def forget_peak(self, name: str) -> None:
        """Reset the peak, so that pages which the owner removed do not count as a loss."""
        self._db.execute(
            "UPDATE sites SET peak = searchable WHERE name IN (?1, 'www.' || ?1)", (name,)
        )

    def below_their_peaks(self) -> list[tuple[str, int, int]]:
        """The name, the peak and the present number of pages."""
        sql = "SELECT name, peak, searchable FROM sites WHERE searchable < peak ORDER BY name"
        return self._db.execute(sql).fetchall()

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
        sql = "UPDATE sites SET dropped = ?, terms = '' WHERE name = ?"
        self._db.execute(sql, (dropped, name))

    def clear_record(self, name: str) -> None:
        """Let the site start anew. Who links to it, and the pages that it holds, stay counted."""
        zeroes = (f"{f} = 0" for f in SiteRecord._fields if f not in ("endorsement", "searchable"))
        self._db.execute(f"UPDATE sites SET {', '.join(zeroes)} WHERE name = ?", (name,))
        self.set_session_parameters(name, [])

    def session_parameters(self) -> dict[str, list[str]]:
        sql = "SELECT name, session_parameters FROM sites WHERE session_parameters != ''"
        return {site: names.split("&") for site, names in self._db.execute(sql)}

    def set_session_parameters(self, site: str, names: list[str]) -> None:
        sql = "UPDATE sites SET session_parameters = ? WHERE name = ?"
        self._db.execute(sql, ("&".join(names), site))

    def outages(self) -> dict[str, Outage]:
        sql = "SELECT name, down_since, trouble FROM sites WHERE down_since NOT NULL ORDER BY name"
        return {name: Outage(*rest) for name, *rest in self._db.execute(sql)}

    def set_outage(self, name: str, outage: Outage | None) -> None:
        sql = "UPDATE sites SET down_since = ?, trouble = ? WHERE name = ?"
        self._db.execute(sql, (*(outage or (None, "")), name))

    def refreshing(self) -> list[str]:
        return self._db.column("SELECT name FROM sites WHERE refreshing")

    def set_refreshing(self, name: str, *, refreshing: bool) -> None:
        self._db.execute("UPDATE sites SET refreshing = ? WHERE name = ?", (refreshing, name))

    def agree(self, name: str, terms: str) -> bool:
        """Store the digest of the rules that the site's URLs are judged by. True if it changed."""
        sql = "UPDATE sites SET terms = ?2 WHERE name = ?1 AND terms != ?2"
        return bool(self._db.execute(sql, (name, terms)).rowcount)

    def clock(self, name: str) -> float:
        return float(self._db.value("SELECT next_at FROM sites WHERE name = ?", name) or 0)

    def set_clock(self, name: str, next_at: float) -> None:
        self._db.execute("UPDATE sites SET next_at = ? WHERE name = ?", (next_at, name))

    def robots(self, origin: str) -> RobotsFile | None:
        sql = "SELECT body, fetched_at, expires FROM robots WHERE origin = ?"
        row = self._db.execute(sql, (origin,)).fetchone()
        return RobotsFile(*row) if row else None

    def save_robots(self, origin: str, file: RobotsFile) -> None:
        self._db.execute("REPLACE INTO robots VALUES (?, ?, ?, ?)", (origin, *file))

    def with_expired_robots(self, now: float) -> list[str]:
        """The sites whose robots.txt has expired and forbids some known URL."""
        return self._db.column(
            "SELECT name FROM robots CROSS JOIN sites"
            " ON name = substr(origin, instr(origin, '/') + 2) WHERE expires <= ? AND EXISTS"
            " (SELECT 1 FROM urls WHERE site = sites.id AND reason = 'robots')",
            now,
        )

    def expire_robots(self, name: str) -> None:
        sql = "UPDATE robots SET expires = 0 WHERE origin IN ('http://' || ?1, 'https://' || ?1)"
        self._db.execute(sql, (name,))
