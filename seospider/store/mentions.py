"""The ways other than a link in which an address is named."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from seospider.store.database import Database


class MentionKind(StrEnum):
    ENTRY = "entry"  # of a sitemap or a feed
    FEED = "feed"  # a sitemap or a feed itself
    CANONICAL = "canonical"
    FORM = "form"


class Mention(NamedTuple):
    target: str  # a page's key, or a feed's address
    kind: MentionKind


class Mentions:
    """A source is a page's key, a feed's address, or the origin of a robots.txt."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def of(self, source: str) -> list[Mention]:
        rows = self._db.execute("SELECT target, kind FROM mentions WHERE source = ?", (source,))
        return [Mention(target, MentionKind(kind)) for target, kind in rows]

    def replace(self, source: str, mentions: Iterable[Mention]) -> None:
        before, after = set(self.of(source)), set(mentions)
        for sql, changed in (
            ("DELETE FROM mentions WHERE (source, target, kind) = (?, ?, ?)", before - after),
            ("INSERT INTO mentions VALUES (?, ?, ?)", after - before),
        ):
            if changed:
                self._db.executemany(sql, ((source, *mention) for mention in changed))

    def listing(self, target: str) -> str | None:
        """A sitemap or a feed that lists this page."""
        sql = "SELECT min(source) FROM mentions WHERE target = ? AND kind = ?"
        source: str | None = self._db.value(sql, target, MentionKind.ENTRY)
        return source

    def naming_as_canonical(self, target: str) -> list[str]:
        sql = "SELECT source FROM mentions WHERE target = ? AND kind = ?"
        return self._db.column(sql, target, MentionKind.CANONICAL)
