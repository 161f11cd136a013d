"""Each page's signature, and the groups of duplicates that follow from the signatures."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from seospider.store.database import AMONG, Database, json_list
from seospider.store.states import Reason

NOT_READ = 0  # the variant of a page that grouping has not yet needed to tell from another


class Signature(NamedTuple):
    """All that grouping needs to know of a page, so that a group is ordered without reading it."""

    id: int
    digest: int  # of its words, which a reprint on another site shares
    variant: int  # of its whole content, which only a duplicate on its own site shares
    url: str
    canonical: str | None  # the other page that it names as canonical
    credits: bool  # its source line names someone else
    published: str | None  # in ISO format
    first_seen: float


class Member(NamedTuple):
    id: int
    original: int
    canonical_rank: int  # 0 for the original


class Duplicates:
    def __init__(self, db: Database) -> None:
        self._db = db

    def _signatures(self, column: str, value: int) -> list[Signature]:
        rows = self._db.execute(f"SELECT * FROM signatures WHERE {column} = ?", (value,))
        return list(map(Signature._make, rows))

    def set_signature(self, id_: int, signature: Signature | None) -> None:
        """Pass None for a deleted page. A change queues the old and new digests to regroup."""
        old, new = self._signatures("id", id_), [signature] if signature else []
        if old != new:
            self._db.execute("DELETE FROM signatures WHERE id = ?", (id_,))
            self._db.executemany("INSERT INTO signatures VALUES (?, ?, ?, ?, ?, ?, ?, ?)", new)
            self._db.executemany(
                "INSERT OR IGNORE INTO ungrouped VALUES (?)", ((one.digest,) for one in old + new)
            )

    def set_variants(self, variants: Mapping[int, int]) -> None:
        self._db.executemany("UPDATE signatures SET variant = ?2 WHERE id = ?1", variants.items())

    def with_digest(self, digest: int) -> list[Signature]:
        return self._signatures("digest", digest)

    def ungrouped(self, limit: int) -> list[int]:
        """Digests that are waiting for `set_groups`."""
        return self._db.column("SELECT digest FROM ungrouped LIMIT ?", limit)

    def ungroup_across_sites(self) -> None:
        """Queue for regrouping the groups whose order depends on the weights of sites."""
        self._db.execute(
            "INSERT OR IGNORE INTO ungrouped SELECT digest FROM duplicates JOIN urls USING (id)"
            " GROUP BY digest HAVING min(site) != max(site)"
        )

    def set_groups(self, digest: int, groups: Iterable[Sequence[int]]) -> bool:
        """Replace a digest's groups, each given with its original first. True if they differ."""
        old = set(self._db.execute("SELECT * FROM duplicates WHERE digest = ?", (digest,)))
        new = {
            (id_, digest, group[0], canonical_rank)
            for group in groups
            if len(group) > 1
            for canonical_rank, id_ in enumerate(group)
        }
        self._db.executemany("DELETE FROM duplicates WHERE id = ?", (row[:1] for row in old - new))
        self._db.executemany("REPLACE INTO duplicates VALUES (?, ?, ?, ?)", sorted(new - old))
        self._db.execute("DELETE FROM ungrouped WHERE digest = ?", (digest,))
        return old != new

    def head_of(self, id_: int) -> int:
        """The original of the page's group, or the page itself if it has no duplicates."""
        # The join leaves out an original that was deleted since the last grouping.
        sql = (
            "SELECT original FROM duplicates JOIN urls ON urls.id = original WHERE"
            " duplicates.id = ?"
        )
        return int(self._db.value(sql, id_) or id_)

    def of(self, *ids: int) -> list[int]:
        """The other members of these pages' groups, by canonical rank. Each group is read once."""
        return self._db.column(
            "SELECT id FROM duplicates WHERE (digest, original) IN"
            f" (SELECT digest, original FROM duplicates WHERE id {AMONG})"
            f" AND NOT id {AMONG} ORDER BY canonical_rank, original",
            *[json_list(ids)] * 2,
        )

    def all(self) -> list[Member]:
        rows = self._db.execute("SELECT id, original, canonical_rank FROM duplicates")
        return list(map(Member._make, rows))

    def among(self, ids: Iterable[int]) -> list[Member]:
        sql = f"SELECT id, original, canonical_rank FROM duplicates WHERE id {AMONG}"
        return list(map(Member._make, self._db.execute(sql, (json_list(ids),))))

    def count_fetched_duplicates(self) -> int:
        sql = (
            "SELECT count(*) FROM duplicates JOIN urls USING (id) WHERE canonical_rank"
            " AND reason = ?"
        )
        return int(self._db.value(sql, Reason.INDEXED))
