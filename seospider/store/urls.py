"""Every URL that the spider knows of, and its state."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from seospider.core.audience import Audience
from seospider.core.site_config import FetchMode
from seospider.core.urls import key, site_of
from seospider.store.database import AMONG, Database, json_list
from seospider.store.seeds import MAX_REDIRECTS
from seospider.store.sites import OF_SITE, Sites
from seospider.store.states import HITS, Reason, UrlClass

NO_PATH = 2**40  # the depth of a URL that nothing leads to yet
# Two prefixes of `Url.detail`, which only `Url.failure` and `Url.redirect` read.
FAILING = "kept, though it now fails with "
TO_A_WALL = "redirects to "

_SHOWN = tuple(sorted({*HITS, Reason.IMPORTED}))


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
    cash: float
    off_topic_hops: int
    family: str | None
    modified: float | None
    unlinked_since: float | None
    mode: int  # the `FetchMode` of its last fetch
    intranet: int | None = None  # whether that fetch was from a private address, if known
    ceiling: int = Audience.PUBLIC  # the widest audience that it can have until fetched again

    @property
    def is_private(self) -> bool:
        return bool(self.mode & FetchMode.CREDENTIALS)

    @property
    def failure(self) -> str:
        """The URL's current error, if its last good version is being kept."""
        return self.detail.removeprefix(FAILING) if self.detail.startswith(FAILING) else ""

    @property
    def redirect(self) -> str:
        """The redirect target, or "". A redirect to a login wall has the reason LOGIN."""
        if self.reason is Reason.LOGIN and self.detail.startswith(TO_A_WALL):
            return self.detail.removeprefix(TO_A_WALL)
        return self.detail if self.reason is Reason.REDIRECT else ""

    @property
    def is_a_wall(self) -> bool:
        """Whether the URL itself asks for a login, as opposed to redirecting to one."""
        return self.reason is Reason.LOGIN and not self.redirect

    @property
    def is_history(self) -> bool:
        """Unlinked and not in the index: kept only for `inspect` and the dead-link export."""
        return self.unlinked_since is not None and self.reason not in _SHOWN


_COLUMNS = ", ".join(Url._fields).replace("address", "coalesce(address, url)")
_REASONS = {reason.value: reason for reason in Reason}
# Its parameters are the keys of the URLs in flight, then `schemes` of the blocked origins.
AVAILABLE = f"url NOT {AMONG} AND substr(url, 1, 5) NOT {AMONG}"
_CURRENT = f"(unlinked_since IS NULL OR reason IN {tuple(map(str, _SHOWN))})"
_DISPOSABLE = (
    Reason.NEW,
    Reason.OUT_OF_SCOPE,
    Reason.TRAP,
    Reason.NOFOLLOW,
    Reason.NOT_A_PAGE,
    Reason.DROPPED,
    Reason.ROBOTS,
)
_OPEN_TO_FETCH = f"class = 'waiting' AND {OF_SITE} AND {AVAILABLE}"
_said_by_links = attrgetter(
    "depth", "found_on", "cash", "off_topic_hops", "family", "unlinked_since"
)
_said_by_a_fetch = attrgetter(
    *("address", "reason", "detail", "due", "attempts", "status", "seconds", "fetched_at"),
    *("mode", "intranet", "ceiling"),
)


class Urls:
    def __init__(self, db: Database, sites: Sites) -> None:
        self._db, self._sites = db, sites

    def _select(self, where: str, *parameters: object) -> Iterator[Url]:
        for row in self._db.execute(f"SELECT {_COLUMNS} FROM urls WHERE {where}", parameters):
            yield _url_from(row)

    def _first(self, where: str, *parameters: object) -> Url | None:
        row = self._db.execute(f"SELECT {_COLUMNS} FROM urls WHERE {where}", parameters).fetchone()
        return row and _url_from(row)

    def get(self, address: str) -> Url | None:
        return self._first("url = ?", key(address))

    def by_id(self, id_: int) -> Url:
        return next(self._select("id = ?", id_))

    def parent_of(self, url: Url) -> Url | None:
        """The page that the URL was found on, if that is still known."""
        return self._first("id = ?", url.found_on) if url.found_on else None

    def hops(self, url: Url) -> list[Url]:
        """The URL, then each that its redirects lead through, as far as they are known."""
        hops = [url]
        while hops[-1].reason is Reason.REDIRECT:
            target = self.get(hops[-1].detail)
            if target is None or target in hops:
                break
            hops.append(target)
        return hops

    def root_ends(self, site: str) -> list[Url]:
        """Where the site's root addresses lead, after any redirects."""
        roots = filter(None, (self.get(f"{scheme}://{site}/") for scheme in ("https", "http")))
        return [*dict.fromkeys(self.hops(root)[-1] for root in roots)]

    def homes(self, site: str) -> list[Url]:
        """The indexed pages of the site that its root addresses lead to."""
        ends = self.root_ends(site)
        return [url for url in ends if url.reason is Reason.INDEXED and site_of(url.url) == site]

    def among(self, ids: Iterable[int]) -> list[Url]:
        return list(self._select(f"id {AMONG}", json_list(ids)))

    def all(self) -> Iterator[Url]:
        return self._select("true ORDER BY id")

    def of_site(self, site: str, reasons: Iterable[Reason]) -> list[Url]:
        return list(self._select(f"{OF_SITE} AND reason {AMONG}", site, json_list(reasons)))

    def in_use(self, site: str) -> list[Url]:
        """The site's URLs that may be in the index, or may link to something that is."""
        imported_or_forbidden = json_list((Reason.IMPORTED, Reason.ROBOTS))
        where = f"{OF_SITE} AND (fetched_at NOT NULL OR reason {AMONG})"
        return list(self._select(where, site, imported_or_forbidden))

    def with_reason(self, reason: Reason) -> list[Url]:
        return list(self._select("site IN (SELECT id FROM sites) AND reason = ?", reason))

    def know(
        self,
        addresses: Iterable[str],
        now: float,
        found_on: int | None = None,
        reason: Reason = Reason.NOFOLLOW,
    ) -> dict[str, Url]:
        """The URLs by key. Any that is new is added, but not queued."""
        ids = self.ids_of(addresses, now, found_on, reason)
        return {url.url: url for url in self.among(ids.values())}

    def ids_of(
        self,
        addresses: Iterable[str],
        now: float,
        found_on: int | None = None,
        reason: Reason = Reason.NOFOLLOW,
    ) -> dict[str, int]:
        """Like `know`, but reads only the ids."""
        wanted: dict[str, str] = {}
        for address in addresses:
            wanted.setdefault(key(address), address)
        sql = "SELECT urls.url, urls.id FROM json_each(?) CROSS JOIN urls ON url = value"
        ids = dict(self._db.execute(sql, (json_list(wanted),)))
        if new := [url for url in wanted if url not in ids]:
            sites = {name: self._sites.id_of(name) for name in dict.fromkeys(map(site_of, new))}
            state = (reason.url_class, reason, NO_PATH, found_on, now)
            self._db.executemany(
                "INSERT INTO urls (url, address, site, class, reason, depth, found_on, first_seen)"
                " VALUES (?1, nullif(?2, ?1), ?3, ?4, ?5, ?6, ?7, ?8)",
                ((url, wanted[url], sites[site_of(url)], *state) for url in new),
            )
            ids.update(self._db.execute(sql, (json_list(new),)))
        return ids

    def changed_by_link(
        self, ids: Iterable[int], unfetched: Iterable[Reason], depth: int
    ) -> dict[int, Url]:
        """Of these, the URLs that are in an `unfetched` state, unlinked, or deeper than `depth`."""
        where = f"id {AMONG} AND (+reason {AMONG} OR unlinked_since NOT NULL OR depth > ?)"
        urls = self._select(where, json_list(ids), json_list(unfetched), depth)
        return {url.id: url for url in urls}

    def put(self, address: str, reason: Reason, now: float) -> int:
        """Give a URL this state, whether or not it is known."""
        [url] = self.know([address], now).values()
        self.set_state(url.id, reason)
        self.set_unlinked(url.id, None)
        return url.id

    def place(self, rows: Sequence[tuple[Url, Reason, float]]) -> None:
        """Save what each URL's links say of it, with its new reason and its priority."""
        self._db.executemany(
            "UPDATE urls SET depth = ?, found_on = ?, cash = ?, off_topic_hops = ?, family = ?,"
            " unlinked_since = ?, priority = ? WHERE id = ?",
            ((*_said_by_links(url), priority, url.id) for url, _, priority in rows),
        )
        # The reason seldom changes, and writing it would rewrite the URL's entries in the indexes.
        for reason in dict.fromkeys(reason for _, reason, _ in rows):
            self._db.execute(
                "UPDATE urls SET class = ?1, reason = ?2, detail = ''"
                f" WHERE reason != ?2 AND id {AMONG}",
                (reason.url_class, reason, json_list(u.id for u, r, _ in rows if r is reason)),
            )

    def delete_unlinked(self, ids: Iterable[int]) -> None:
        """Of these, delete the URLs that were never fetched and that nothing names any more."""
        self._db.execute(
            f"DELETE FROM urls WHERE id {AMONG} AND reason {AMONG} AND fetched_at IS NULL"
            " AND depth > 0 AND NOT EXISTS (SELECT 1 FROM links WHERE target = urls.id)"
            " AND NOT EXISTS (SELECT 1 FROM mentions WHERE target = url)"
            " AND NOT EXISTS (SELECT 1 FROM pages WHERE pages.id = urls.id)",
            (json_list(ids), json_list(_DISPOSABLE)),
        )

    def delete(self, id_: int) -> None:
        """Delete the URL's row. The caller must purge the URL first."""
        self._db.execute("DELETE FROM urls WHERE id = ?", (id_,))

    def reorder(self, site: str, priority: Callable[[str, float, int], float]) -> None:
        sql = f"SELECT id, url, cash, depth FROM urls WHERE {OF_SITE} AND reason {AMONG}"
        reasons = json_list((Reason.NEW, Reason.RETRY, Reason.OVER_BUDGET))
        rows = [(priority(*rest), id_) for id_, *rest in self._db.execute(sql, (site, reasons))]
        self._db.executemany("UPDATE urls SET priority = ? WHERE id = ?", rows)

    def move(self, site: str, old: Reason, new: Reason) -> int:
        sql = f"UPDATE urls SET class = ?, reason = ? WHERE {OF_SITE} AND reason = ?"
        return self._db.execute(sql, (new.url_class, new, site, old)).rowcount

    def set_addresses(self, addresses: Mapping[str, str]) -> None:
        """Set the address to fetch for each key. A seed keeps the address that it was given."""
        sql = "UPDATE urls SET address = ?2 WHERE url = ?1 AND depth"
        self._db.executemany(sql, addresses.items())

    def set_key(self, url: Url, new: str) -> None:
        sql = "UPDATE urls SET url = ?, address = ? WHERE id = ?"
        self._db.execute(sql, (new, url.address, url.id))

    def set_modified(self, id_: int, modified: float) -> None:
        self._db.execute("UPDATE urls SET modified = ? WHERE id = ?", (modified, id_))

    def set_unlinked(self, id_: int, since: float | None) -> None:
        self._db.execute("UPDATE urls SET unlinked_since = ? WHERE id = ?", (since, id_))

    def set_path(self, id_: int, depth: int, found_on: int | None) -> None:
        sql = "UPDATE urls SET depth = ?, found_on = ?, unlinked_since = NULL WHERE id = ?"
        self._db.execute(sql, (depth, found_on, id_))

    def send_to_back(self, id_: int) -> None:
        self._db.execute("UPDATE urls SET priority = priority - 1e6 WHERE id = ?", (id_,))

    def set_unfetched(self, id_: int, reason: Reason, detail: str = "") -> None:
        self.set_state(id_, reason, detail)
        self._db.execute(
            "UPDATE urls SET status = NULL, seconds = NULL, fetched_at = NULL, rank = NULL,"
            " mode = 0, intranet = NULL WHERE id = ?",
            (id_,),
        )

    def set_state(
        self, id_: int, reason: Reason, detail: str = "", *, due: float = 0, attempts: int = 0
    ) -> None:
        self._db.execute(
            "UPDATE urls SET class = ?, reason = ?, detail = ?, due = ?, attempts = ? WHERE id = ?",
            (reason.url_class, reason, detail, due, attempts, id_),
        )

    def save_fetch(self, before: Url, url: Url) -> None:
        """Write all that a fetch can change of a URL."""
        if url == before:
            return
        if before.status and before.intranet is None and url.intranet is not None:
            self.set_intranet(before, intranet=bool(url.intranet))
        self._db.execute(
            "UPDATE urls SET class = ?, address = nullif(?, url), reason = ?, detail = ?, due = ?,"
            " attempts = ?, status = ?, seconds = ?, fetched_at = ?, mode = ?, intranet = ?,"
            " ceiling = ? WHERE id = ?",
            (url.reason.url_class, *_said_by_a_fetch(url), url.id),
        )

    def set_fetched(self, id_: int, status: int, seconds: float, now: float) -> None:
        self._db.execute(
            "UPDATE urls SET status = nullif(?, 0), seconds = ?, fetched_at = ? WHERE id = ?",
            (status, seconds, now, id_),
        )

    def set_mode(self, id_: int, mode: FetchMode) -> None:
        self._db.execute("UPDATE urls SET mode = ?2 WHERE id = ?1 AND mode != ?2", (id_, mode))

    def set_intranet(self, url: Url, *, intranet: bool) -> None:
        """Record whether the URL is on the intranet.

        If it was fetched with no such record, the site's other such URLs get the same value.
        """
        self._db.execute("UPDATE urls SET intranet = ? WHERE id = ?", (intranet, url.id))
        if url.status and url.intranet is None:
            self._db.execute(
                f"UPDATE urls SET intranet = ? WHERE {OF_SITE} AND status AND intranet IS NULL",
                (intranet, site_of(url.url)),
            )

    def set_ceiling(self, id_: int, ceiling: Audience) -> None:
        self._db.execute("UPDATE urls SET ceiling = ? WHERE id = ?", (int(ceiling), id_))

    def found_through(self, ids: Iterable[int]) -> list[Url]:
        """The fetched URLs that were found on these, also through redirects. It reads all URLs."""
        found, parents = list[Url](), set(ids)
        for _ in range(MAX_REDIRECTS):
            where = f"fetched_at NOT NULL AND found_on {AMONG}"
            children = list(self._select(where, json_list(parents))) if parents else []
            found += children
            parents = {url.id for url in children if url.reason is Reason.REDIRECT}
        return found

    def revive(self, url: Url) -> None:
        """Give a URL back the state and the last fetch that it had."""
        self.set_state(url.id, url.reason, url.detail)
        self._db.execute(
            "UPDATE urls SET status = ?, seconds = ?, fetched_at = ?, rank = ?, mode = ?,"
            " intranet = ? WHERE id = ?",
            (url.status, url.seconds, url.fetched_at, url.rank, url.mode, url.intranet, url.id),
        )

    def is_on_intranet(self, site: str) -> bool:
        """Whether any of the site's URLs was fetched from a private address."""
        sql = f"SELECT 1 FROM urls WHERE {OF_SITE} AND intranet AND reason != 'imported'"
        return bool(self._db.value(sql, site))

    def has_fetched(self, origin: str) -> bool:
        sql = "SELECT 1 FROM urls WHERE url >= ?1 || '/' AND url < ?1 || '0' AND status NOT NULL"
        return bool(self._db.value(sql, origin))

    def linked_from(self, source: int, deeper_than: int) -> list[Url]:
        targets = "SELECT target FROM links WHERE source = ? AND NOT nofollow"
        return list(self._select(f"id IN ({targets}) AND depth > ?", source, deeper_than))

    def redirecting_to(self, target: Url) -> list[Url]:
        """The URLs that redirect to `target`, including those marked LOGIN as it is a wall."""
        sources = "SELECT source FROM links WHERE target = ? AND position = 0"
        return list(
            self._select(f"id IN ({sources}) AND reason IN ('redirect', 'login')", target.id)
        )

    def sites_by_id(self) -> dict[int, str]:
        names = dict(self._db.execute("SELECT id, name FROM sites"))
        return {id_: names[site] for id_, site in self._db.execute("SELECT id, site FROM urls")}

    def next_waiting(
        self, site: str, now: float, taken: Collection[str], closed: Collection[str]
    ) -> Url | None:
        """The best URL that is due, leaving out the `taken` keys and the `closed` origins."""
        where = f"{_OPEN_TO_FETCH} AND due <= ? ORDER BY priority DESC, id LIMIT 1"
        return self._first(where, site, json_list(taken), schemes(closed), now)

    def next_due(self, site: str, taken: Collection[str], closed: Collection[str]) -> float | None:
        sql = f"SELECT min(due) FROM urls WHERE {_OPEN_TO_FETCH}"
        due: float | None = self._db.value(sql, site, json_list(taken), schemes(closed))
        return due

    def crawled(self) -> Iterator[tuple[int, int]]:
        """The id and the site of every fetched page."""
        return self._db.execute(
            f"SELECT id, site FROM urls WHERE class = 'crawled' AND {_CURRENT} ORDER BY id"
        )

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

    def count(self, reason: Reason, sites: Iterable[str]) -> int:
        sql = f"SELECT count(*) FROM urls WHERE site IN (SELECT id FROM sites WHERE name {AMONG})"
        return int(self._db.value(f"{sql} AND reason = ?", json_list(sites), reason))

    def count_by_reason(self) -> dict[Reason, int]:
        counts = dict(
            self._db.execute(f"SELECT reason, count(*) FROM urls WHERE {_CURRENT} GROUP BY reason")
        )
        return {reason: counts[reason] for reason in Reason if reason in counts}

    def progress_since(self, start: float) -> dict[str, tuple[int, int]]:
        """By site, how many URLs have been fetched since then, and how many are waiting."""
        rows = self._db.execute(
            "SELECT name, count(CASE WHEN fetched_at >= ?1 THEN 1 END), sum(class = 'waiting')"
            " FROM urls JOIN sites ON sites.id = site WHERE fetched_at >= ?1 OR class = 'waiting'"
            " GROUP BY site",
            (start,),
        )
        return {site: (fetched, waiting) for site, fetched, waiting in rows}

    def count_by_class(self) -> dict[UrlClass, int]:
        counts = dict.fromkeys(UrlClass, 0)
        for reason, count in self.count_by_reason().items():
            counts[reason.url_class] += count
        return counts


def _url_from(row: tuple[Any, ...]) -> Url:
    return Url._make((*row[:3], _REASONS[row[3]], *row[4:]))


def schemes(origins: Collection[str]) -> str:
    """The scheme is all that differs between the origins of one site."""
    return json_list(origin[:5] for origin in origins)
