"""Which source each imported record came from, and what those that describe a crawled page say."""

from typing import NamedTuple

import msgspec

from seospider.core.audience import Audience
from seospider.core.page import Page
from seospider.store.database import Database

# A record lapses if its page has since been removed, dropped or found gone.
_IN_FORCE = (
    "records CROSS JOIN pages USING (id) CROSS JOIN urls USING (id)"
    " WHERE (overlay NOT NULL OR reason = 'imported')"
)


class Overlay(NamedTuple):
    """A record with no text, which adds to a page that goes on being crawled."""

    page: Page
    audience: Audience


_OVERLAY = msgspec.json.Decoder(Overlay)


class Records:
    """A record that was imported without a source name has the source ""."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def save(self, id_: int, source: str, digest: int | None, overlay: Overlay | None) -> None:
        encoded = overlay and msgspec.json.encode(overlay)
        self._db.execute("REPLACE INTO records VALUES (?, ?, ?, ?)", (id_, source, digest, encoded))

    def forget(self, id_: int) -> None:
        self._db.execute("DELETE FROM records WHERE id = ?", (id_,))

    def has(self, id_: int) -> bool:
        return bool(self._db.value("SELECT 1 FROM records WHERE id = ?", id_))

    def unchanged(self, source: str, digest: int) -> str | None:
        """The key of the record in force that was imported from just such a row."""
        sql = f"SELECT url FROM {_IN_FORCE} AND source = ? AND digest = ?"
        url: str | None = self._db.value(sql, source, digest)
        return url

    def source_of(self, id_: int) -> str | None:
        """The source of the URL's record, or None if it has no record in force."""
        source: str | None = self._db.value(f"SELECT source FROM {_IN_FORCE} AND id = ?", id_)
        return source

    def of_source(self, source: str) -> list[str]:
        """The keys of the source's records, including those no longer in force."""
        sql = "SELECT url FROM records CROSS JOIN urls USING (id) WHERE source = ?"
        return self._db.column(sql, source)

    def count(self, source: str) -> int:
        return int(self._db.value(f"SELECT count(*) FROM {_IN_FORCE} AND source = ?", source))

    def sources(self) -> list[tuple[str, str, int]]:
        """Each named source, with each of its sites and the number of its records there."""
        return self._db.execute(
            "SELECT source, name, count(*) FROM records CROSS JOIN urls USING (id)"
            " CROSS JOIN sites ON sites.id = site WHERE source != '' GROUP BY 1, 2"
        ).fetchall()

    def overlay(self, id_: int) -> Overlay | None:
        encoded = self._db.value("SELECT overlay FROM records WHERE id = ?", id_)
        return None if encoded is None else _OVERLAY.decode(encoded)
