"""The link graph, with each link's anchor text and place on its page."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from seospider.core.page import Link, LinkKind, Region
from seospider.store.database import AMONG, Database, json_list

_WITH_REDIRECTS = (
    "SELECT ?1 UNION SELECT id FROM urls WHERE reason = 'redirect'"
    " AND detail = (SELECT coalesce(address, url) FROM urls WHERE id = ?1)"
)
_HOLDING = f"(region != {Region.NAVIGATION.value} OR kind = {LinkKind.EMBEDDED.value})"
_REGIONS, _KINDS = tuple(Region), tuple(LinkKind)


class Edge(NamedTuple):
    target: int
    anchor: str
    region: Region
    nofollow: bool
    kind: LinkKind = LinkKind.PLAIN


class Description(NamedTuple):
    source: int
    anchor: str
    region: int  # a `Region`
    kind: int  # a `LinkKind`

    @property
    def is_holding(self) -> bool:
        """Whether it stands outside the menus of its page, or shows its target there."""
        return self.region != Region.NAVIGATION or self.kind == LinkKind.EMBEDDED


class Inlink(NamedTuple):
    source: int
    anchor: str
    region: Region
    nofollow: bool


class Links:
    def __init__(self, db: Database) -> None:
        self._db = db

    def out_of(self, source: int) -> list[Edge]:
        rows = self._db.execute(
            "SELECT target, anchor, region, nofollow, kind FROM links"
            " WHERE source = ? ORDER BY position",
            (source,),
        )
        return [Edge(to, text, _REGIONS[r], bool(no), _KINDS[k]) for to, text, r, no, k in rows]

    def on_page(self, source: int) -> list[Link]:
        """Like `out_of`, with the key of each target in place of its id."""
        rows = self._db.execute(
            "SELECT url, anchor, region, nofollow, kind FROM links CROSS JOIN urls ON id = target"
            " WHERE source = ? ORDER BY position",
            (source,),
        )
        return [Link(to, text, _REGIONS[r], bool(no), _KINDS[k]) for to, text, r, no, k in rows]

    def keys_from(self, source: int) -> list[str]:
        sql = "SELECT url FROM links CROSS JOIN urls ON id = target WHERE source = ?"
        return self._db.column(sql, source)

    def replace(self, source: int, edges: Sequence[Edge]) -> list[Edge]:
        """Returns the links that it had before."""
        before = self.out_of(source)
        if before != edges:
            self._db.execute("DELETE FROM links WHERE source = ?", (source,))
            self._db.executemany(  # SQLite's driver is slow to convert an enum or a bool
                "INSERT INTO links VALUES (?, ?, ?, ?, ?, ?, ?)",
                (
                    (source, position, target, anchor, int(region), int(nofollow), int(kind))
                    for position, (target, anchor, region, nofollow, kind) in enumerate(edges)
                ),
            )
            changed = set(before).symmetric_difference(edges) if before else edges
            self.relink({source, *(edge.target for edge in changed)})
        return before

    def sources(self, target: int) -> Iterator[int]:
        rows = self._db.execute("SELECT DISTINCT source FROM links WHERE target = ?", (target,))
        return (source for (source,) in rows)

    def describing(self, target: int) -> Iterator[Description]:
        """The links that may say what it is: all but nofollow ones, also by way of a redirect."""
        rows = self._db.execute(
            f"SELECT source, anchor, region, kind FROM links WHERE target IN ({_WITH_REDIRECTS})"
            " AND source != ?1 AND NOT nofollow",
            (target,),
        )
        return map(Description._make, rows)

    def to_home_from_outside(self, site: str) -> Iterator[Description]:
        """The links with a text by which other sites lead to its root address."""
        rows = self._db.execute(
            "SELECT source, anchor, region, kind FROM urls AS home CROSS JOIN links"
            " ON target = home.id CROSS JOIN urls AS other ON other.id = source"
            f" WHERE home.url {AMONG} AND other.site != home.site AND anchor != ''",
            (json_list(f"{scheme}://{site}/" for scheme in ("http", "https")),),
        )
        return map(Description._make, rows)

    def targets_of(self, sources: Iterable[int], *, holding: bool = False) -> list[int]:
        """With `holding`, not those that they link to only from their menus."""
        sql = f"SELECT DISTINCT target FROM links WHERE source {AMONG}"
        return self._db.column(f"{sql} AND {_HOLDING}" if holding else sql, json_list(sources))

    def framed_by(self, sources: Iterable[int]) -> list[int]:
        sql = f"SELECT DISTINCT target FROM links WHERE source {AMONG} AND kind = ?"
        return self._db.column(sql, json_list(sources), LinkKind.EMBEDDED)

    def relink(self, ids: Iterable[int]) -> None:
        """Have the index look again at what these take from the links to them."""
        sql = "INSERT OR IGNORE INTO relinked SELECT value FROM json_each(?)"
        self._db.execute(sql, (json_list(ids),))

    def relink_from(self, source: int) -> None:
        """Have the index look again at what takes the page's title, date or column."""
        self._db.execute(
            "INSERT OR IGNORE INTO relinked"
            f" SELECT target FROM links WHERE source = ? AND {_HOLDING}",
            (source,),
        )

    def into(self, target: int, limit: int = -1) -> list[Inlink]:
        """The first link from each of the other pages that lead here, the nearest a seed first.

        A guessed link is left out, since no page has it.
        """
        rows = self._db.execute(
            "SELECT source, anchor, region, nofollow, min(position) FROM links"
            " CROSS JOIN urls ON id = source WHERE target = ?1 AND source != ?1"
            f" AND kind != {LinkKind.GUESS.value} GROUP BY source ORDER BY depth, url LIMIT ?2",
            (target, limit),
        )
        return [
            Inlink(source, text, Region(region), bool(no)) for source, text, region, no, _ in rows
        ]

    def targets(self, source: int, *, nofollow: bool) -> list[int]:
        sql = "SELECT target FROM links WHERE source = ? AND nofollow = ?"
        return self._db.column(sql, source, nofollow)

    def all(self) -> Iterator[tuple[int, int, str, int, Region, bool]]:
        """Source, target, anchor, position, region and nofollow."""
        rows = self._db.execute(
            "SELECT source, target, anchor, position, region, nofollow FROM links"
        )
        return ((a, b, text, n, Region(region), bool(no)) for a, b, text, n, region, no in rows)

    def pairs(self) -> Iterator[tuple[int, int]]:
        return self._db.execute("SELECT source, target FROM links ORDER BY source, position")

    def followed(self) -> Iterator[tuple[int, int, int]]:
        """The source, target and region of every link on a fetched page, except nofollow ones."""
        return self._db.execute(
            "SELECT source, target, region FROM urls CROSS JOIN links ON source = id"
            " WHERE fetched_at NOT NULL AND reason != 'imported' AND NOT nofollow"
        )

    def pager_of(self, source: int) -> list[tuple[int, LinkKind]]:
        sql = "SELECT target, kind FROM links INDEXED BY pagers WHERE source = ? AND kind IN (1, 2)"
        return [(target, _KINDS[kind]) for target, kind in self._db.execute(sql, (source,))]

    def count_rows(self, sources: Iterable[int]) -> int:
        """How many URLs these pages of a list link to, outside their menus and pagers."""
        sql = f"SELECT count(DISTINCT target) FROM links WHERE source {AMONG} AND region != ?"
        return int(self._db.value(f"{sql} AND NOT kind", json_list(sources), Region.NAVIGATION))

    def is_guess(self, target: int) -> bool:
        """Whether it has links, and we made them all up."""
        sql = f"SELECT min(kind = {LinkKind.GUESS.value}) FROM links WHERE target = ?"
        return bool(self._db.value(sql, target))

    def count_into(self, target: int) -> int:
        sql = "SELECT count(DISTINCT source) FROM links WHERE target = ?1 AND source != ?1"
        return int(self._db.value(sql, target))

    def relinked(self) -> list[int]:
        """The URLs whose links, in or out, have changed, and have not been taken since."""
        return self._db.column("SELECT id FROM relinked")

    def take_relinked(self, ids: Iterable[int]) -> list[int]:
        """Returns those that are in the index, and the pages there that they redirect to.

        Their attachments are among them, since a notice hands on the column that its list gave it.
        """
        taken = json_list(ids)
        self._db.execute(f"DELETE FROM relinked WHERE id {AMONG}", (taken,))
        redirected = (
            "SELECT target FROM reached CROSS JOIN urls USING (id) CROSS JOIN links"
            " ON source = urls.id WHERE reason = 'redirect'"
        )
        attached = (
            f"SELECT target FROM links CROSS JOIN urls ON id = target WHERE source {AMONG}"
            f" AND {_HOLDING} AND (reason = 'redirect'"
            " OR EXISTS (SELECT 1 FROM pages WHERE pages.id = target AND lot IS NULL))"
        )
        return self._db.column(
            f"WITH RECURSIVE reached (id) AS (SELECT value FROM json_each(?) UNION {attached}"
            f" UNION {redirected}) SELECT id FROM revisions WHERE id IN reached ORDER BY id",
            *(taken, taken),
        )
