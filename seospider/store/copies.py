"""Groups of pages that are copies of each other, and the bands by which they are found."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from seospider.store.database import Database, json_list
from seospider.store.states import Reason

_BAND_READ = 30  # pages read from one band; a form with thousands of notices fills one


class Member(NamedTuple):
    id: int
    group: int
    seniority: int  # 0 for the original


class Copies:
    def __init__(self, db: Database) -> None:
        self._db = db

    def _bands(self, id_: int) -> list[int]:
        listed = self._db.value("SELECT bands FROM sketches WHERE id = ?", id_)
        return msgspec.json.decode(listed or "[]", type=list[int])

    def exact_band(self, id_: int) -> int | None:
        return next(iter(self._bands(id_)), None)

    def remember(self, id_: int, bands: Sequence[int]) -> None:
        """The first band is the exact one."""
        listed = json_list(bands)
        self._db.execute("INSERT INTO sketches VALUES (?, ?)", (id_, listed))
        self._db.execute(
            "INSERT OR IGNORE INTO bands SELECT value, ? FROM json_each(?)", (id_, listed)
        )

    def forget(self, id_: int) -> list[int]:
        """Take a page out of its bands and its group. Returns a page left in that group."""
        if bands := self._bands(id_):
            self._db.executemany(
                "DELETE FROM bands WHERE band = ? AND id = ?", ((b, id_) for b in bands)
            )
            self._db.execute("DELETE FROM sketches WHERE id = ?", (id_,))
        group = self.group_of(id_)
        if group is None:
            return []
        self._db.execute("DELETE FROM copies WHERE id = ?", (id_,))
        return self.contenders(group, 1)

    def candidates(self, bands: Sequence[int], limit: int) -> list[int]:
        sql = "SELECT id FROM bands WHERE band = ? LIMIT ?"
        sharing = Counter(id_ for band in bands for id_ in self._db.column(sql, band, _BAND_READ))
        return [id_ for id_, _ in sharing.most_common(limit)]

    def group_of(self, id_: int) -> int | None:
        group: int | None = self._db.value("SELECT copies_of FROM copies WHERE id = ?", id_)
        return group

    def join(self, id_: int, other: int) -> None:
        """A newcomer has seniority -1, which makes it a contender until `set_order`."""
        ours = self.group_of(id_)
        group = (
            self.group_of(other)
            or ours
            or self._db.value("SELECT coalesce(max(copies_of), 0) + 1 FROM copies")
        )
        self._db.execute("UPDATE copies SET copies_of = ? WHERE copies_of = ?", (group, ours))
        self._db.executemany(
            "INSERT OR IGNORE INTO copies VALUES (?, ?, -1)", ((id_, group), (other, group))
        )

    def contenders(self, group: int, limit: int) -> list[int]:
        """The newcomers, and the `limit` most senior members."""
        return self._db.column(
            "SELECT id FROM copies WHERE copies_of = ?1 ORDER BY seniority, id"
            " LIMIT ?2 + (SELECT count(*) FROM copies WHERE copies_of = ?1 AND seniority < 0)",
            *(group, limit),
        )

    def set_order(self, group: int, ids: Sequence[int]) -> None:
        if len(ids) < 2:
            self._db.execute("DELETE FROM copies WHERE copies_of = ?", (group,))
        self._db.executemany("UPDATE copies SET seniority = ? WHERE id = ?", enumerate(ids))

    def head_of(self, id_: int) -> int:
        """The original of the page's group, or the page itself if it has no copies."""
        sql = "SELECT id FROM copies WHERE copies_of = ? ORDER BY seniority < 0, seniority, id"
        group = self.group_of(id_)
        return id_ if group is None else int(self._db.value(f"{sql} LIMIT 1", group))

    def all(self) -> list[Member]:
        return [
            Member(*row)
            for row in self._db.execute("SELECT * FROM copies ORDER BY copies_of, seniority")
        ]

    def count_fetched_copies(self) -> int:
        sql = "SELECT count(*) FROM copies JOIN urls USING (id) WHERE seniority AND reason = ?"
        return int(self._db.value(sql, Reason.INDEXED))
