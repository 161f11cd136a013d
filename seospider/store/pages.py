"""Snapshots, what was read from them, and the log of changes that the index follows."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import msgspec
import zstandard

from seospider.core.page import NO_PAGING, Page, PageType, Paging
from seospider.core.text import fingerprint
from seospider.store.database import AMONG, Database, json_list
from seospider.store.sites import OF_SITE
from seospider.store.states import ADDRESS_ONLY, Reason

_HTML_OF_SITE = f"SELECT id FROM pages WHERE {OF_SITE} AND url_hash NOT NULL"
_PAGE = msgspec.json.Decoder(Page)
_PAGING = msgspec.json.Decoder(Paging)


class _Typed(msgspec.Struct):
    page_type: PageType = PageType.CONTENT


_TYPE = msgspec.json.Decoder(_Typed)


class Snapshot(NamedTuple):
    content_type: str
    body: bytes


class Revision(NamedTuple):
    number: int
    id: int


class Pages:
    def __init__(self, db: Database) -> None:
        self._db = db
        # Creating a compressor or a decompressor takes about as long as running it on a page.
        self._compress = zstandard.ZstdCompressor().compress
        self._decompress = zstandard.ZstdDecompressor().decompress

    def get(self, id_: int) -> Page | None:
        packed = self._db.value("SELECT page FROM pages WHERE id = ?", id_)
        return None if packed is None else _PAGE.decode(self._decompress(packed))

    def type_of(self, id_: int) -> PageType | None:
        """The page's type alone, which is several times quicker than `get`."""
        packed = self._db.value("SELECT page FROM pages WHERE id = ?", id_)
        return None if packed is None else _TYPE.decode(self._decompress(packed)).page_type

    def has(self, id_: int) -> bool:
        return bool(self._db.value("SELECT 1 FROM pages WHERE id = ?", id_))

    def count(self) -> int:
        return int(self._db.value("SELECT total(searchable) FROM sites"))

    def save(self, id_: int, page: Page) -> None:
        encoded = msgspec.json.encode(
            replace(page, links=(), feeds=(), forms=()), order="deterministic"
        )
        url, site, reason = self._db.execute(
            "SELECT url, site, reason FROM urls WHERE id = ?", (id_,)
        ).fetchone()
        url_hash = (
            fingerprint(url) if page.filetype == "html" and reason != Reason.IMPORTED else None
        )
        paging = None if page.paging == NO_PAGING else msgspec.json.encode(page.paging)
        matches = msgspec.json.encode(page.matches).decode() if page.matches else None
        changed = self._db.execute(
            "INSERT INTO pages VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, nullif(?8, ''))"
            " ON CONFLICT (id) DO UPDATE SET url_hash = ?3, page = ?4, paging = ?5, matches = ?6,"
            " rules = ?7, cut = excluded.cut WHERE page != ?4",
            (id_, site, url_hash, self._compress(encoded), paging, matches, page.rules, page.cut),
        ).rowcount
        if changed:
            self.revise([id_])

    def follow_key(self, id_: int, key: str) -> None:
        """Update the page's URL hash after its key has changed."""
        sql = "UPDATE pages SET url_hash = CASE WHEN url_hash NOT NULL THEN ? END WHERE id = ?"
        if self._db.execute(sql, (fingerprint(key), id_)).rowcount:
            self.revise([id_])

    def paging(self, id_: int) -> Paging:
        encoded = self._db.value("SELECT paging FROM pages WHERE id = ?", id_)
        return NO_PAGING if encoded is None else _PAGING.decode(encoded)

    def lists(self, site: str) -> dict[int, Paging]:
        """The site's pages that state a list's size, or leave something to a script."""
        sql = f"SELECT id, paging FROM pages WHERE {OF_SITE} AND paging NOT NULL"
        return {id_: _PAGING.decode(encoded) for id_, encoded in self._db.execute(sql, (site,))}

    def cut(self, site: str) -> dict[int, str]:
        """`Page.cut` of each of the site's pages that a limit has cut."""
        sql = f"SELECT id, cut FROM pages WHERE {OF_SITE} AND cut NOT NULL"
        return dict(self._db.execute(sql, (site,)))

    def rules_read_with(self) -> list[tuple[int, str, int]]:
        """The id, the address and `Page.rules` of each fetched HTML page."""
        sql = "SELECT id, url, rules FROM pages JOIN urls USING (id) WHERE url_hash NOT NULL"
        return self._db.execute(f"{sql} ORDER BY id").fetchall()

    def unmatched(self, site: str) -> list[tuple[str, str, str]]:
        """Each setting and selector that finds nothing on the site, with one page of it."""
        found: dict[tuple[str, str], int | None] = {}
        sql = f"SELECT matches, min(id) FROM pages WHERE {OF_SITE} AND matches NOT NULL GROUP BY 1"
        for matches, id_ in self._db.execute(sql, (site,)).fetchall():
            for setting, selector, matched in msgspec.json.decode(matches):
                earlier = found.get((setting, selector), id_)
                found[setting, selector] = None if matched else earlier
        url_of = "SELECT url FROM urls WHERE id = ?"
        return [(*rule, self._db.value(url_of, id_)) for rule, id_ in sorted(found.items()) if id_]

    def purge(self, id_: int) -> None:
        """Forget the page's text and snapshot."""
        self.drop_snapshot(id_)
        if self._db.execute("DELETE FROM pages WHERE id = ?", (id_,)).rowcount:
            self.revise([id_])

    def snapshot(self, id_: int) -> Snapshot | None:
        sql = "SELECT content_type, body FROM snapshots WHERE id = ?"
        row = self._db.execute(sql, (id_,)).fetchone()
        return Snapshot(row[0], self._decompress(row[1])) if row else None

    def save_snapshot(self, id_: int, snapshot: Snapshot, compressed: bytes = b"") -> None:
        """`compressed` is the snapshot's body in zstd, if the caller already has it."""
        packed = compressed or self._compress(snapshot.body)
        self._db.execute(
            "INSERT INTO snapshots VALUES (?1, ?2, ?3) ON CONFLICT (id) DO UPDATE"
            " SET content_type = ?2, body = ?3 WHERE content_type != ?2 OR body != ?3",
            (id_, snapshot.content_type, packed),
        )

    def drop_snapshot(self, id_: int) -> None:
        self._db.execute("DELETE FROM snapshots WHERE id = ?", (id_,))

    def with_snapshots(self) -> list[int]:
        return self._db.column("SELECT id FROM snapshots JOIN pages USING (id) ORDER BY id")

    def revise(self, ids: Iterable[int]) -> None:
        """Queue these pages for reindexing."""
        self._db.executemany("REPLACE INTO revisions (id) VALUES (?)", ((id_,) for id_ in ids))

    def of_site(self, site: str) -> list[int]:
        """All that the index may hold of the site, including what it knows only by address."""
        return self._db.column(
            f"SELECT id FROM pages WHERE {OF_SITE}"
            f" UNION SELECT id FROM urls WHERE {OF_SITE} AND reason {AMONG}",
            *(site, site, json_list(ADDRESS_ONLY)),
        )

    def sample(self, site: str, size: int) -> list[int]:
        """Some of the site's fetched HTML pages: the same ones, in whatever order they came."""
        return self._db.column(f"{_HTML_OF_SITE} ORDER BY url_hash LIMIT ?", site, size)

    def latest_revision(self) -> int:
        return int(self._db.value("SELECT max(revision) FROM revisions") or 0)

    def count_revisions(self, after: int) -> int:
        return int(self._db.value("SELECT count(*) FROM revisions WHERE revision > ?", after))

    def revisions(self, after: int, limit: int = -1, *, until: float = math.inf) -> list[Revision]:
        sql = "SELECT revision, id FROM revisions WHERE revision > ? AND revision <= ?"
        rows = self._db.execute(f"{sql} ORDER BY revision LIMIT ?", (after, until, limit))
        return [*map(Revision._make, rows)]

    def never_indexed(self, after: int, sites: Iterable[str]) -> list[int]:
        """Those of the sites' pages that were revised since then, and that no index has had."""
        return self._db.column(
            "SELECT id FROM revisions CROSS JOIN pages USING (id) WHERE revision > ?"
            f" AND site IN (SELECT id FROM sites WHERE name {AMONG})"
            " AND NOT EXISTS (SELECT 1 FROM changes WHERE changes.id = pages.id)",
            *(after, json_list(sites)),
        )
