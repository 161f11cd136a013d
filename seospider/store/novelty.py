"""Fingerprints of each site's content, and each trap family's run without new content."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from seospider.store.database import Database, json_list


class Streak(NamedTuple):
    no_new_content: int = 0  # the latest pages in a row that said nothing new
    had_new_content: bool = False  # whether any page of the family ever did


class Novelty:
    def __init__(self, db: Database) -> None:
        self._db = db

    def unseen(self, fingerprints: Iterable[int]) -> set[int]:
        sql = "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT fingerprint FROM seen)"
        return set(self._db.column(sql, json_list(fingerprints)))

    def see(self, owners: Mapping[int, int]) -> None:
        """Note each fingerprint, with the URL that showed it first."""
        self._db.executemany("INSERT OR IGNORE INTO seen VALUES (?, ?)", owners.items())

    def forget(self, owner: int) -> None:
        self._db.execute("DELETE FROM seen WHERE owner = ?", (owner,))

    def streak(self, site: str, family: str) -> Streak:
        sql = "SELECT no_new_content, had_new_content FROM families WHERE site = ? AND family = ?"
        return Streak(*self._db.execute(sql, (site, family)).fetchone() or ())

    def extend_streak(self, site: str, family: str, *, no_new_content: bool) -> None:
        before = self.streak(site, family)
        after = (
            Streak(before.no_new_content + 1, before.had_new_content)
            if no_new_content
            else Streak(0, had_new_content=True)
        )
        self._db.execute("REPLACE INTO families VALUES (?, ?, ?, ?)", (site, family, *after))

    def prune(self) -> None:
        """Cap each family's streak, and each site's wasted fetches, at the pages still stored."""
        members = self._db.execute(
            "SELECT name, family, count(*) FROM urls JOIN sites ON sites.id = site"
            " WHERE family NOT NULL AND urls.id IN (SELECT id FROM schedule) GROUP BY site, family"
        )
        sizes = {(site, family): count for site, family, count in members}
        by_site = Counter[str]()
        for site, family in self._db.execute("SELECT site, family FROM families").fetchall():
            by_site[site] += (size := sizes.get((site, family), 0))
            change = (
                "UPDATE families SET no_new_content = min(no_new_content, :size)"
                if size
                else "DELETE FROM families"
            )
            self._db.execute(
                f"{change} WHERE site = :site AND family = :family",
                {"size": size, "site": site, "family": family},
            )
        for site in self._db.column("SELECT name FROM sites WHERE wasted"):
            sql = "UPDATE sites SET wasted = min(wasted, ?) WHERE name = ?"
            self._db.execute(sql, (by_site[site], site))
