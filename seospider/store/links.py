"""The link graph, with each link's anchor text and place on its page."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from seospider.core.page import Link, LinkKind, Region
from seospider.core.site_config import FetchMode
from seospider.store.database import AMONG, Database, json_list

# A page with more links than this is linked from a menu, and the rest repeat the first.
ANCHORS_READ = 200
ANCHORS_KEPT = 20
HOLDERS_KEPT = 10

_WITH_REDIRECTS = (
    "SELECT ?1 UNION SELECT id FROM urls WHERE reason = 'redirect'"
    " AND detail = (SELECT coalesce(address, url) FROM urls WHERE id = ?1)"
)
# The links to ?1 whose text may stand for it. What a private page says is lent to no public one.
_DESCRIBING = (
    f"links CROSS JOIN urls ON id = source WHERE target IN ({_WITH_REDIRECTS}) AND source != ?1"
    f" AND NOT nofollow AND NOT mode & ~(SELECT mode FROM urls WHERE id = ?1)"
    f" & {FetchMode.CREDENTIALS.value}"
)
_HOLDING = f"(region != {Region.NAVIGATION.value} OR kind = {LinkKind.EMBEDDED.value})"
_REGIONS, _KINDS = tuple(Region), tuple(LinkKind)


class Edge(NamedTuple):
    target: int
    anchor: str
    region: Region
    nofollow: bool
    kind: LinkKind = LinkKind.PLAIN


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
            self._db.execute(
                "INSERT OR IGNORE INTO relinked SELECT value FROM json_each(?)",
                (json_list({source, *(edge.target for edge in changed)}),),
            )
        return before

    def anchors(self, target: int) -> list[str]:
        """What other pages call this one: the commonest wordings, in alphabetical order."""
        return sorted(
            self._db.column(
                f"SELECT anchor FROM (SELECT anchor FROM {_DESCRIBING} AND anchor != '' LIMIT ?2)"
                " GROUP BY anchor ORDER BY count(*) DESC, anchor LIMIT ?3",
                *(target, ANCHORS_READ, ANCHORS_KEPT),
            )
        )

    def names_from_outside(self, site: str) -> list[str]:
        """What other sites call its home page, by how many of them do."""
        return self._db.column(
            "SELECT anchor FROM urls AS home CROSS JOIN links ON target = home.id"
            " CROSS JOIN urls AS other ON other.id = source"
            f" WHERE home.url {AMONG} AND other.site != home.site AND anchor != ''"
            f" AND NOT other.mode & {FetchMode.CREDENTIALS.value}"
            " GROUP BY anchor ORDER BY count(DISTINCT other.site) DESC, anchor LIMIT ?",
            json_list(f"{scheme}://{site}/" for scheme in ("http", "https")),
            ANCHORS_KEPT,
        )

    def holders(self, target: int) -> list[tuple[int, LinkKind]]:
        """A few pages that link to it outside their menus, those that embed it first."""
        rows = self._db.execute(
            f"SELECT source, max(kind) FROM (SELECT source, kind, url FROM {_DESCRIBING}"
            f" AND {_HOLDING} LIMIT ?2)"
            " GROUP BY source ORDER BY max(kind) DESC, url LIMIT ?3",
            (target, ANCHORS_READ, HOLDERS_KEPT),
        )
        return [(source, _KINDS[kind]) for source, kind in rows]

    def listing(self, target: int) -> list[int]:
        """A few pages that link to it from their content."""
        return self._db.column(
            f"SELECT source FROM (SELECT DISTINCT source, url FROM {_DESCRIBING} AND NOT kind"
            f" AND region = {Region.CONTENT.value} LIMIT ?2) ORDER BY url LIMIT ?3",
            *(target, ANCHORS_READ, HOLDERS_KEPT),
        )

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

    def all(self) -> Iterator[tuple[str, str, str, int, Region, bool]]:
        """Source, target, anchor, position, region and nofollow."""
        rows = self._db.execute(
            "SELECT a.url, b.url, anchor, position, region, nofollow FROM links"
            " CROSS JOIN urls AS a ON a.id = source CROSS JOIN urls AS b ON b.id = target"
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
        return self._db.column(
            f"SELECT id FROM revisions WHERE id {AMONG} OR id IN (SELECT target FROM urls"
            f" CROSS JOIN links ON source = urls.id WHERE urls.id {AMONG} AND reason = 'redirect')"
            " OR id IN (SELECT target FROM links CROSS JOIN pages ON pages.id = target"
            f" WHERE source {AMONG} AND {_HOLDING} AND lot IS NULL) ORDER BY id",
            *(taken, taken, taken),
        )
