"""The pages and sections that the owner has taken down."""

from seospider.core.urls import bare
from seospider.store.database import Database


def is_under(url: str, prefix: str) -> bool:
    """`/info/1011` holds `/info/1011/5.htm` and `/info/1011.htm`, but not `/info/10110/`."""
    url, prefix = bare(url), bare(prefix)
    splits_a_name = prefix[-1].isalnum() and url[len(prefix) : len(prefix) + 1].isalnum()
    return url.startswith(prefix) and not splits_a_name


class Removals:
    """An address stands for its twins with another scheme, or with or without `www.`."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, url: str, request: str, digest: int | None = None) -> None:
        """`request` is the same for all the addresses of one page."""
        self._db.execute(
            "INSERT OR IGNORE INTO removals VALUES (?, false, ?, ?)",
            (bare(url), bare(request), digest),
        )

    def add_prefix(self, prefix: str) -> None:
        self._db.execute("REPLACE INTO removals VALUES (?1, true, ?1, NULL)", (bare(prefix),))

    def lift(self, url: str) -> bool:
        """Undo the removal of this page, at all its addresses, or of the section of this name."""
        sql = (
            "DELETE FROM removals WHERE request IN (SELECT request FROM removals WHERE address = ?)"
        )
        return bool(self._db.execute(sql, (bare(url),)).rowcount)

    def covers(self, url: str) -> bool:
        """Whether it is removed by name, or lies in a removed section."""
        sql = (  # SQLite takes several times as long over the same with OR
            "SELECT address, false FROM removals WHERE is_prefix = false AND address = ?1 UNION ALL"
            " SELECT address, true FROM removals WHERE is_prefix = true"
            " AND address = substr(?1, 1, length(address))"
        )
        rows = self._db.execute(sql, (bare(url),))
        return any(not is_prefix or is_under(url, address) for address, is_prefix in rows)

    def has_digests(self) -> bool:
        return bool(self._db.value("SELECT 1 FROM removals WHERE digest NOT NULL"))

    def request_for(self, digest: int) -> str | None:
        request: str | None = self._db.value(
            "SELECT request FROM removals WHERE digest = ?", digest
        )
        return request
