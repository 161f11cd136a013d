"""Every URL that the spider knows of, and its state."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from seospider.pipelines.urls import key, site_of
from seospider.store.database import Database, json_list
from seospider.store.sites import Sites
from seospider.store.states import Reason, UrlClass


class Url(NamedTuple):
    id: int
    url: str
    address: str
    reason: Reason
    detail: str
    depth: int
    found_on: int | None
    first_seen: float
    due: float
    attempts: int
    status: int | None
    fetched_at: float | None
    seconds: float | None
    rank: float | None


_COLUMNS = ", ".join(Url._fields).replace("address", "coalesce(address, url)")
_REASONS = {reason.value: reason for reason in Reason}
_SITE = "site = (SELECT id FROM sites WHERE name = ?)"
_AMONG = "IN (SELECT value FROM json_each(?))"
# The scheme is all that differs between the origins of one site.
_OPEN_TO_FETCH = (
    f"class = 'waiting' AND {_SITE} AND url NOT {_AMONG} AND substr(url, 1, 5) NOT {_AMONG}"
)


class Urls:
    def __init__(self, db: Database, sites: Sites) -> None:
        self._db, self._sites = db, sites

    def _select(self, where: str, *parameters: object) -> Iterator[Url]:
        for row in self._db.execute(f"SELECT {_COLUMNS} FROM urls WHERE {where}", parameters):
            yield Url._make((*row[:3], _REASONS[row[3]], *row[4:]))

    def get(self, address: str) -> Url | None:
        return next(self._select("url = ?", key(address)), None)

    def by_id(self, id_: int) -> Url:
        return next(self._select("id = ?", id_))

    def among(self, ids: Iterable[int]) -> list[Url]:
        return list(self._select(f"id {_AMONG}", json_list(ids)))

    def all(self) -> Iterator[Url]:
        return self._select("true ORDER BY id")

    def of_site(self, site: str, reasons: Iterable[Reason]) -> list[Url]:
        return list(self._select(f"{_SITE} AND reason {_AMONG}", site, json_list(reasons)))

    def ids(self, keys: Iterable[str]) -> dict[str, int]:
        return dict(
            self._db.execute(f"SELECT url, id FROM urls WHERE url {_AMONG}", (json_list(keys),))
        )

    def add(
        self, address: str, reason: Reason, now: float, depth: int = 0, found_on: int | None = None
    ) -> int:
        url = key(address)
        cursor = self._db.execute(
            "INSERT INTO urls (url, address, site, class, reason, depth, found_on, first_seen)"
            " VALUES (?, nullif(?2, ?1), ?, ?, ?, ?, ?, ?)",
            (
                url,
                address,
                self._sites.id_of(site_of(url)),
                reason.url_class,
                reason,
                depth,
                found_on,
                now,
            ),
        )
        assert cursor.lastrowid
        return cursor.lastrowid

    def put(self, address: str, reason: Reason, now: float) -> int:
        """Give a URL this state, whether or not it is known."""
        known = self.get(address)
        if known is None:
            return self.add(address, reason, now)
        self.set_state(known.id, reason)
        return known.id

    def set_state(
        self, id_: int, reason: Reason, detail: str = "", *, due: float = 0, attempts: int = 0
    ) -> None:
        self._db.execute(
            "UPDATE urls SET class = ?, reason = ?, detail = ?, due = ?, attempts = ? WHERE id = ?",
            (reason.url_class, reason, detail, due, attempts, id_),
        )

    def set_fetched(self, id_: int, status: int, seconds: float, now: float) -> None:
        self._db.execute(
            "UPDATE urls SET status = nullif(?, 0), seconds = ?, fetched_at = ? WHERE id = ?",
            (status, seconds, now, id_),
        )

    def set_address(self, id_: int, address: str) -> None:
        self._db.execute("UPDATE urls SET address = ? WHERE id = ?", (address, id_))

    def set_depth(self, id_: int, depth: int, found_on: int | None) -> None:
        sql = "UPDATE urls SET depth = ?, found_on = ? WHERE id = ?"
        self._db.execute(sql, (depth, found_on, id_))

    def improvable_from(self, source: int, depth: int) -> list[Url]:
        """The followed targets of `source` that are deeper than `depth`, or were nofollow."""
        return list(
            self._select(
                "id IN (SELECT target FROM links WHERE source = ? AND NOT nofollow)"
                " AND (depth > ? OR reason = ?)",
                *(source, depth, Reason.NOFOLLOW),
            )
        )

    def next_waiting(
        self, site: str, now: float, taken: Collection[str], closed: Collection[str]
    ) -> Url | None:
        """The best URL that is due, leaving out the `taken` keys and the `closed` origins."""
        where = f"{_OPEN_TO_FETCH} AND due <= ? ORDER BY depth, id LIMIT 1"
        return next(self._select(where, site, json_list(taken), _schemes(closed), now), None)

    def next_due(self, site: str, taken: Collection[str], closed: Collection[str]) -> float | None:
        sql = f"SELECT min(due) FROM urls WHERE {_OPEN_TO_FETCH}"
        due: float | None = self._db.value(sql, site, json_list(taken), _schemes(closed))
        return due

    def crawled(self) -> Iterator[tuple[int, int]]:
        """The id and the site of every fetched page."""
        return self._db.execute("SELECT id, site FROM urls WHERE class = 'crawled' ORDER BY id")

    def ranks(self) -> Iterator[tuple[int, float]]:
        return self._db.execute("SELECT id, rank FROM urls WHERE rank IS NOT NULL")

    def set_ranks(self, ranks: Iterable[tuple[int, float]]) -> None:
        self._db.executemany("UPDATE urls SET rank = ?2 WHERE id = ?1", ranks)

    def waiting_by_site(self) -> dict[str, int]:
        return dict(
            self._db.execute(
                "SELECT name, count(*) FROM urls JOIN sites ON sites.id = site"
                " WHERE class = 'waiting' GROUP BY site ORDER BY site"
            )
        )

    def count_by_reason(self) -> dict[Reason, int]:
        counts = dict(self._db.execute("SELECT reason, count(*) FROM urls GROUP BY reason"))
        return {reason: counts[reason] for reason in Reason if reason in counts}

    def count_by_class(self) -> dict[UrlClass, int]:
        counts = dict.fromkeys(UrlClass, 0)
        for reason, count in self.count_by_reason().items():
            counts[reason.url_class] += count
        return counts


def _schemes(origins: Collection[str]) -> str:
    return json_list(origin[:5] for origin in origins)
