"""What each site has already said, and which families of its links have stopped paying."""

from collections.abc import Iterable
from typing import NamedTuple

from seospider.store.database import Database, json_list


class Streak(NamedTuple):
    barren: int = 0  # the latest pages in a row that said nothing new
    paid: bool = False  # whether any page of the family ever did


class Novelty:
    def __init__(self, db: Database) -> None:
        self._db = db

    def unseen(self, fingerprints: Iterable[int]) -> set[int]:
        sql = "SELECT value FROM json_each(?) WHERE value NOT IN seen"
        return set(self._db.column(sql, json_list(fingerprints)))

    def see(self, fingerprints: Iterable[int]) -> None:
        sql = "INSERT OR IGNORE INTO seen SELECT value FROM json_each(?)"
        self._db.execute(sql, (json_list(fingerprints),))

    def streak(self, site: str, family: str) -> Streak:
        sql = "SELECT barren, paid FROM families WHERE site = ? AND family = ?"
        return Streak(*self._db.execute(sql, (site, family)).fetchone() or ())

    def extend_streak(self, site: str, family: str, *, barren: bool) -> None:
        before = self.streak(site, family)
        after = Streak(before.barren + 1, before.paid) if barren else Streak(0, paid=True)
        self._db.execute("REPLACE INTO families VALUES (?, ?, ?, ?)", (site, family, *after))
