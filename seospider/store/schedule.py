"""What is kept of each fetched URL in order to decide when, and how, to fetch it again."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import msgspec

from seospider.core.page import PageType
from seospider.store.database import Database, json_list
from seospider.store.searches import Interest
from seospider.store.sites import OF_SITE
from seospider.store.urls import AVAILABLE, schemes

HISTORY = 20  # visits kept for each URL


class Visit(NamedTuple):
    at: float
    status: int
    changed: bool | None  # None if the response could not tell


class RecrawlState(NamedTuple):
    next_visit: float = 0.0
    fixed_because: str | None = None  # why the next visit is fixed, and not planned
    page_type: PageType = PageType.CONTENT
    history: tuple[Visit, ...] = ()
    changes: int = 0
    changed_at: float = 0.0
    saved_at: float = 0.0  # when the version that we hold was fetched
    ceiling: float | None = None  # the longest interval between visits, in days; set by a change
    interest: Interest = Interest()
    etag: str = ""
    last_modified: str = ""
    pending_since: float | None = None
    lost_at: float | None = None  # when the page that we held went, or gave way to another text
    truncated: bool = False  # the version that we hold may lack its end
    sets_cookie: bool = False  # it gave no page but a cookie, which its redirect may need
    delisted_at: float | None = None  # when it lost a link, if that has yet to be explained
    cut_since: float | None = None  # when its bodies began to end early, after a whole one

    def visited(self, visit: Visit) -> "RecrawlState":
        return self._replace(history=(*self.history, visit)[-HISTORY:])

    def fixed_at(self, at: float, why: str) -> "RecrawlState":
        return self._replace(next_visit=at, fixed_because=why)


_STATE = msgspec.json.Decoder(RecrawlState)


class Schedule:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, id_: int) -> RecrawlState | None:
        encoded = self._db.value("SELECT state FROM schedule WHERE id = ?", id_)
        return None if encoded is None else _STATE.decode(encoded)

    def save(self, id_: int, recrawl: RecrawlState) -> None:
        self._db.execute(
            "INSERT INTO schedule SELECT id, site, ?2, ?3, ?4, ?5 FROM urls WHERE id = ?1"
            " ON CONFLICT (id) DO UPDATE"
            " SET next_visit = ?2, interest = ?3, pending = ?4, state = ?5",
            (
                id_,
                recrawl.next_visit,
                recrawl.interest.level,
                recrawl.pending_since is not None,
                msgspec.json.encode(recrawl),
            ),
        )

    def make_due(self, ids: Iterable[int], why: str) -> None:
        for id_ in ids:
            if recrawl := self.get(id_):
                self.save(id_, recrawl.fixed_at(0, why))

    def rewind(self, now: float) -> None:
        """Make due whatever was visited after `now`, by a clock that was wrong."""
        for id_, encoded in self._db.execute("SELECT id, state FROM schedule").fetchall():
            recrawl = _STATE.decode(encoded)
            if any(visit.at > now for visit in recrawl.history):
                rewound = recrawl._replace(
                    history=tuple(v._replace(at=min(v.at, now)) for v in recrawl.history),
                    changed_at=min(recrawl.changed_at, now),
                    saved_at=min(recrawl.saved_at, now),
                    pending_since=recrawl.pending_since and min(recrawl.pending_since, now),
                    lost_at=recrawl.lost_at and min(recrawl.lost_at, now),
                    delisted_at=recrawl.delisted_at and min(recrawl.delisted_at, now),
                    cut_since=recrawl.cut_since and min(recrawl.cut_since, now),
                )
                self.save(id_, rewound.fixed_at(0, "the clock was wrong at its last visit"))

    def drop(self, id_: int) -> bool:
        """Forget the URL's schedule. Returns True if it had one, and so had been fetched."""
        return bool(self._db.execute("DELETE FROM schedule WHERE id = ?", (id_,)).rowcount)

    def of_site(self, site: str) -> list[tuple[int, RecrawlState]]:
        rows = self._db.execute(f"SELECT id, state FROM schedule WHERE {OF_SITE}", (site,))
        return [(id_, _STATE.decode(encoded)) for id_, encoded in rows]

    def most_wanted(self, site: str, limit: int) -> list[int]:
        sql = f"SELECT id FROM schedule WHERE {OF_SITE} AND interest > 0"
        return self._db.column(f"{sql} ORDER BY interest DESC LIMIT ?", site, limit)

    def next_due(
        self, site: str, by: float, taken: Collection[str], closed: Collection[str]
    ) -> int | None:
        """The most overdue URL, leaving out the `taken` keys and the `closed` origins."""
        id_: int | None = self._db.value(
            f"SELECT id FROM schedule CROSS JOIN urls USING (id, site) WHERE schedule.{OF_SITE}"
            f" AND next_visit <= ? AND class != 'waiting' AND {AVAILABLE}"
            " ORDER BY next_visit LIMIT 1",
            *(site, by, json_list(taken), schemes(closed)),
        )
        return id_

    def pending(self, site: str) -> list[int]:
        return self._db.column(f"SELECT id FROM schedule WHERE {OF_SITE} AND pending", site)

    def draw(self, site: str, url_hash: int, count: int) -> list[tuple[int, RecrawlState]]:
        """A sample of the site's HTML pages: those whose URL fingerprints follow `url_hash`."""
        sql = "SELECT id, state FROM pages CROSS JOIN schedule USING (id, site)"
        rows = [
            row
            for side in (">=", "<")
            for row in self._db.execute(
                f"{sql} WHERE pages.{OF_SITE} AND url_hash {side} ? ORDER BY url_hash LIMIT ?",
                (site, url_hash, count),
            )
        ]
        return [(id_, _STATE.decode(encoded)) for id_, encoded in rows[:count]]

    def sites_due(self, by: float) -> list[str]:
        due = "SELECT 1 FROM schedule WHERE site = sites.id AND next_visit <= ?"
        return self._db.column(f"SELECT name FROM sites WHERE EXISTS ({due})", by)

    def staleness(self, now: float) -> list[tuple[str, int, int, int, float, float]]:
        """Per site: pages, overdue pages, pending changes, and the oldest and latest visit."""
        return self._db.execute(
            "SELECT name, count(*), sum(next_visit <= ?), sum(pending),"
            " min(fetched_at), max(fetched_at)"
            " FROM schedule JOIN pages USING (id, site) JOIN urls USING (id, site)"
            " JOIN sites ON sites.id = site GROUP BY site ORDER BY count(*) DESC, name",
            (now,),
        ).fetchall()
