"""What waits for OCR, and the text that has come of it. A file is known by its digest, so it is
read once however many pages or addresses have it."""

from collections.abc import Collection, Sequence
from hashlib import sha256
from typing import NamedTuple

import msgspec

from seospider.core.urls import site_of
from seospider.store.database import AMONG, Database, json_list

_UNREAD = (
    "scans LEFT JOIN transcripts USING (digest)"
    " WHERE CASE WHEN digest IS NULL THEN due NOT NULL ELSE NOT done END"
)
RECHECK = 30 * 86400  # seconds after which a picture is fetched again, though its page is unchanged


class Unread(NamedTuple):
    digest: bytes
    body: bytes
    sheets: list[list[str]]  # the lines of each sheet read so far


def digest_of(body: bytes) -> bytes:
    return sha256(body).digest()


class Scans:
    def __init__(self, db: Database) -> None:
        self._db = db

    def replace(self, page: int, addresses: Sequence[str] = (), filetype: str = "html") -> None:
        """Set the page's files for OCR. One already fetched for another page is reused."""
        self._db.executemany(
            "INSERT OR IGNORE INTO scans (page, address, filetype, digest, target, site, due)"
            " SELECT ?1, ?2, ?3, max(digest), ?2, ?4, CASE WHEN max(digest) IS NULL THEN 0 END"
            " FROM (SELECT digest FROM scans WHERE address = ?2 AND digest NOT NULL LIMIT 1)",
            ((page, address, filetype, site_of(address)) for address in addresses),
        )
        sql = f"DELETE FROM scans WHERE page = ? AND address NOT {AMONG}"
        self._db.execute(sql, (page, json_list(addresses)))

    def make_due(self, page: int) -> None:
        for address in self._db.column("SELECT address FROM scans WHERE page = ?", page):
            self._db.execute(
                "UPDATE scans SET due = 0, tries = 0, target = address, site = ?"
                " WHERE page = ? AND address = ?",
                (site_of(address), page, address),
            )

    def sites_due(self, by: float) -> list[str]:
        return self._db.column("SELECT DISTINCT site FROM scans WHERE due <= ?", by)

    def next_due(self, site: str, by: float, taken: Collection[str]) -> str | None:
        sql = f"SELECT target FROM scans WHERE site = ? AND due <= ? AND target NOT {AMONG} LIMIT 1"
        target: str | None = self._db.value(sql, site, by, json_list(taken))
        return target

    def try_again(self, target: str, moved_to: str, due: float | None, most_tries: int) -> None:
        """Schedule a retry. With no `due`, or after `most_tries`, wait until the page changes."""
        self._db.execute(
            "UPDATE scans SET target = ?, site = ?, due = CASE WHEN tries < ? THEN ? END,"
            " tries = tries + 1 WHERE site = ? AND due NOT NULL AND target = ?",
            (moved_to, site_of(moved_to), most_tries, due, site_of(target), target),
        )

    def fetched(self, target: str, body: bytes, now: float) -> bytes:
        """Store a fetched file for OCR, and return its digest.

        Only pictures fall due again here. A document is recrawled as a page.
        """
        digest = digest_of(body)
        wanted = self._db.execute(
            "UPDATE scans SET digest = ?, due = CASE filetype WHEN 'html' THEN ? END, tries = 0"
            " WHERE address IN"
            " (SELECT address FROM scans WHERE site = ? AND due NOT NULL AND target = ?)",
            (digest, now + RECHECK, site_of(target), target),
        ).rowcount
        sql = "INSERT OR IGNORE INTO transcripts (digest) VALUES (?)"
        if wanted and self._db.execute(sql, (digest,)).rowcount:
            self._db.execute("INSERT INTO unread_files VALUES (?, ?)", (digest, body))
        return digest

    def refresh(self, site: str) -> None:
        sql = "UPDATE scans SET due = 0, tries = 0 WHERE site = ? AND filetype = 'html'"
        self._db.execute(sql, (site,))

    def forget(self, target: str) -> list[int]:
        """Drop what was read in a picture. Returns the pages that had it."""
        where = "WHERE ?1 IN (address, target) AND filetype = 'html'"
        pages = self._db.column(f"SELECT page FROM scans {where}", target)
        self._db.execute(f"UPDATE scans SET digest = NULL, due = NULL {where}", (target,))
        return pages

    def has_unread(self) -> bool:
        return bool(self._db.value("SELECT 1 FROM unread_files"))

    def next_unread(self) -> Unread | None:
        """The smallest unread file, so that one long book does not keep many notices waiting."""
        sql = "SELECT digest FROM unread_files ORDER BY length(body), digest LIMIT 1"
        row = self._db.execute(
            f"SELECT digest, body, sheets FROM unread_files JOIN transcripts USING (digest)"
            f" WHERE digest = ({sql})"
        ).fetchone()
        return row and Unread(row[0], row[1], msgspec.json.decode(row[2]))

    def save(self, digest: bytes, sheets: list[list[str]], text: str, *, done: bool) -> None:
        self._db.execute(
            "UPDATE transcripts SET sheets = ?, text = ?, done = ? WHERE digest = ?",
            (msgspec.json.encode([] if done else sheets), text, done, digest),
        )
        if done:
            self._db.execute("DELETE FROM unread_files WHERE digest = ?", (digest,))

    def text(self, digest: bytes) -> str:
        return self._db.value("SELECT text FROM transcripts WHERE digest = ?", digest) or ""

    def text_at(self, address: str) -> str:
        sql = "SELECT text FROM scans JOIN transcripts USING (digest) WHERE address = ? LIMIT 1"
        return self._db.value(sql, address) or ""

    def pages_with(self, digest: bytes) -> list[tuple[int, str]]:
        """The id and the file type of each page that has the file with this digest."""
        sql = "SELECT DISTINCT page, filetype FROM scans WHERE digest = ?"
        return self._db.execute(sql, (digest,)).fetchall()

    def count_unread(self) -> int:
        """The number of pages that are still waiting for OCR."""
        return int(self._db.value(f"SELECT count(DISTINCT page) FROM {_UNREAD}"))
