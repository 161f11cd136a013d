"""The link graph, with each link's anchor text and place on its page.

Links are stored in chunks (see `chunks.py`), each once however many pages have it. The view `links`
spells them out page by page. A link is *repeated* if it stands outside the content, in a chunk that
another page already has: the menus, sidebars and footers that make up most of a site's links.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from seospider.core.page import Link, LinkKind, Region
from seospider.store.chunks import Chunk, cut
from seospider.store.database import AMONG, Database, json_list
from seospider.store.states import Reason
from seospider.store.urls import Urls

_WITH_REDIRECTS = (
    "SELECT ?1 UNION SELECT id FROM urls WHERE reason = 'redirect'"
    " AND detail = (SELECT coalesce(address, url) FROM urls WHERE id = ?1)"
)
_HOLDING = f"(region != {Region.NAVIGATION.value} OR kind = {LinkKind.EMBEDDED.value})"
_ON_PAGES = f"chunk IN (SELECT chunk FROM page_chunks WHERE source {AMONG})"
_OF_SITES = f"SELECT id FROM urls WHERE site IN (SELECT id FROM sites WHERE name {AMONG})"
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


class Written(NamedTuple):
    """What writing a page's links has changed."""

    before: list[Edge]
    lost: set[Edge]
    own: list[Edge]  # the links that the page has gained, except for the repeated ones
    repeated: dict[int, Chunk]  # the chunks of repeated links that it has gained, by id


class Inlink(NamedTuple):
    source: int
    anchor: str
    region: Region
    nofollow: bool


def links_from(rows: Iterable[tuple[Any, ...]]) -> list[Link]:
    return [Link(to, text, _REGIONS[r], bool(no), _KINDS[k]) for to, text, r, no, k in rows]


class Links:
    def __init__(self, db: Database, urls: Urls) -> None:
        self._db, self._urls = db, urls

    def out_of(self, source: int) -> list[Edge]:
        rows = self._db.execute(
            "SELECT target, anchor, region, nofollow, kind FROM links"
            " WHERE source = ? ORDER BY start, place",
            (source,),
        )
        return [Edge(to, text, _REGIONS[r], bool(no), _KINDS[k]) for to, text, r, no, k in rows]

    def on_page(self, source: int) -> list[Link]:
        """Like `out_of`, with the key of each target in place of its id."""
        rows = self._db.execute(
            "SELECT url, anchor, region, nofollow, kind FROM links CROSS JOIN urls ON id = target"
            " WHERE source = ? ORDER BY start, place",
            (source,),
        )
        return links_from(rows)

    def keys_from(self, source: int) -> list[str]:
        sql = "SELECT url FROM links CROSS JOIN urls ON id = target WHERE source = ?"
        return self._db.column(f"{sql} ORDER BY start, place", source)

    def replace(self, source: int, edges: Sequence[Edge]) -> list[Edge]:
        """Replace a page's links with links to known URLs. Returns its previous links."""
        chunks = []
        if edges:
            keys = {u.id: u.url for u in self._urls.among({source, *(e.target for e in edges)})}
            chunks = cut(keys[source], [Link(keys[edge.target], *edge[1:]) for edge in edges])
        if written := self.write(source, chunks, now=0):
            self.relink({source, *(e.target for e in set(edges) ^ set(written.before))})
        return written.before if written else list(edges)

    def write(self, source: int, chunks: Sequence[Chunk], now: float) -> Written | None:
        """Replace a page's links, and add any new URL. Returns None if they are unchanged.

        The caller is to `relink` what the change affects.
        """
        db = self._db
        held = db.execute(
            "SELECT fingerprint, id FROM page_chunks CROSS JOIN chunks ON id = chunk"
            " WHERE source = ? ORDER BY start",
            (source,),
        ).fetchall()
        prints = [chunk.fingerprint for chunk in chunks]
        if prints == [print_ for print_, _ in held]:
            return None
        before, had = self.out_of(source) if held else [], {id_ for _, id_ in held}
        sql = f"SELECT fingerprint, id FROM chunks WHERE fingerprint {AMONG}"
        ids = dict(db.execute(sql, (json_list(prints),)))
        repeated = {
            id_: chunk
            for chunk in chunks
            if chunk.region != Region.CONTENT and (id_ := ids.get(chunk.fingerprint))
        }
        own = [chunk for chunk in chunks if ids.get(chunk.fingerprint) not in repeated]
        addresses = [link.url for chunk in own for link in chunk.links]
        targets = self._urls.ids_of(addresses, now, source) if own else {}
        ids |= self._add({c.fingerprint: c for c in own if c.fingerprint not in ids}, targets)
        if held:
            db.execute("DELETE FROM page_chunks WHERE source = ?", (source,))
        db.executemany(
            "INSERT INTO page_chunks VALUES (?, ?, ?)",
            ((source, chunk.start, ids[chunk.fingerprint]) for chunk in chunks),
        )
        self._drop_unused(had - set(ids.values()))
        edges = (
            Edge(targets[target], *link[1:])
            for chunk in own
            for target, link in zip(chunk.keys, chunk.links, strict=True)
        )
        old = set(before)
        lost = old.difference(self.out_of(source)) if old else old
        gained = {id_: chunk for id_, chunk in repeated.items() if id_ not in had}
        return Written(before, lost, [edge for edge in edges if edge not in old], gained)

    def _add(self, chunks: dict[int, Chunk], targets: dict[str, int]) -> dict[int, int]:
        """Insert chunks, keyed by fingerprint. Returns their ids, keyed in the same way."""
        if not chunks:
            return {}
        sql = "INSERT INTO chunks (fingerprint) VALUES (?)"
        ids = {print_: self._db.execute(sql, (print_,)).lastrowid or 0 for print_ in chunks}
        self._db.executemany(  # SQLite's driver is slow to convert an enum or a bool
            "INSERT INTO chunk_links VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (
                (ids[print_], place, targets[to], anchor, int(r), int(no), int(kind), int(vote))
                for print_, chunk in chunks.items()
                for place, (to, (_, anchor, r, no, kind), vote) in enumerate(
                    zip(chunk.keys, chunk.links, chunk.votes, strict=True)
                )
            ),
        )
        return ids

    def _drop_unused(self, chunks: set[int]) -> None:
        if chunks:
            unused = self._db.column(
                f"SELECT id FROM chunks WHERE id {AMONG}"
                " AND NOT EXISTS (SELECT 1 FROM page_chunks WHERE chunk = id)",
                json_list(chunks),
            )
            for rows in ("chunks WHERE id", "chunk_links WHERE chunk"):
                self._db.execute(f"DELETE FROM {rows} {AMONG}", (json_list(unused),))

    def improvable(
        self, chunks: Iterable[int], depth: int, unreached: Iterable[Reason], *, suspect: bool
    ) -> list[int]:
        """The targets of these chunks to which one more link may give more than cash.

        Those are deeper than `depth`, unlinked, in an `unreached` state, or unfetched and off
        topic. With `suspect`, they are also the unfetched ones that may be in a trap.
        """
        return self._db.column(
            f"SELECT id FROM chunk_links CROSS JOIN urls ON id = target WHERE chunk {AMONG}"
            f" AND vote AND (depth > ? OR unlinked_since NOT NULL OR +reason {AMONG}"
            " OR (off_topic_hops OR ? AND family NOT NULL) AND fetched_at IS NULL)",
            *(json_list(chunks), depth, json_list(unreached), int(suspect)),
        )

    def sharers(self, chunks: Iterable[int], source: int, limit: int) -> dict[int, list[int]]:
        """For each chunk, the first pages besides `source` that have it."""
        rows = self._db.execute(
            "SELECT value, (SELECT group_concat(source) FROM (SELECT DISTINCT source"
            " FROM page_chunks WHERE chunk = value AND source != ? LIMIT ?)) FROM json_each(?)",
            (source, limit, json_list(chunks)),
        )
        return {chunk: [*map(int, ids.split(","))] if ids else [] for chunk, ids in rows}

    def sources(self, target: int) -> Iterator[int]:
        sql = "SELECT DISTINCT source FROM links WHERE target = ? ORDER BY source"
        return (source for (source,) in self._db.execute(sql, (target,)))

    def describing(self, target: int, *, listed: bool = False) -> Iterator[Description]:
        """The links that may give `target` a title, date or column, also through a redirect.

        They stand outside the menus of their pages, or show it there, and are not nofollow. With
        `listed`, they are only the plain links in a page's content.
        """
        placed = f"region = {Region.CONTENT.value} AND NOT kind" if listed else _HOLDING
        rows = self._db.execute(
            f"SELECT source, anchor, region, kind FROM links WHERE target IN ({_WITH_REDIRECTS})"
            f" AND source != ?1 AND NOT nofollow AND {placed} ORDER BY target, source, position",
            (target,),
        )
        return map(Description._make, rows)

    def anchors(self, target: int) -> dict[str, Iterator[int]]:
        """The anchor texts of the followable links to `target`, also through a redirect.

        Each maps to the other pages that use it, which are read lazily.
        """
        rows = self._db.execute(
            "SELECT anchor, json_group_array(chunk) FROM chunk_links"
            f" WHERE target IN ({_WITH_REDIRECTS}) AND NOT nofollow AND anchor != ''"
            " GROUP BY anchor",
            (target,),
        )

        def pages_with(chunks: str) -> Iterator[int]:
            sql = f"SELECT source FROM page_chunks WHERE chunk {AMONG} AND source != ?"
            yield from chain.from_iterable(self._db.execute(sql, (chunks, target)))

        return {anchor: pages_with(chunks) for anchor, chunks in rows}

    def to_home_from_outside(self, site: str) -> Iterator[Description]:
        """The links from other sites to the site's root address that have anchor text."""
        rows = self._db.execute(
            "SELECT source, anchor, region, kind FROM urls AS home CROSS JOIN links"
            " ON target = home.id CROSS JOIN urls AS other ON other.id = source"
            f" WHERE home.url {AMONG} AND other.site != home.site AND anchor != ''"
            " ORDER BY home.url, source, position",
            (json_list(f"{scheme}://{site}/" for scheme in ("http", "https")),),
        )
        return map(Description._make, rows)

    def targets_of(self, sources: Iterable[int], *, holding: bool = False) -> list[int]:
        """The URLs that these pages link to. `holding` leaves out links that are in menus."""
        sql = f"SELECT DISTINCT target FROM chunk_links WHERE {_ON_PAGES}"
        return self._db.column(f"{sql} AND {_HOLDING}" if holding else sql, json_list(sources))

    def framed_by(self, sources: Iterable[int]) -> list[int]:
        sql = f"SELECT DISTINCT target FROM chunk_links WHERE {_ON_PAGES} AND kind = ?"
        return self._db.column(sql, json_list(sources), LinkKind.EMBEDDED)

    def relink(self, ids: Iterable[int]) -> None:
        """Queue these URLs for reindexing, since the links to or from them have changed."""
        sql = "INSERT OR IGNORE INTO relinked SELECT value FROM json_each(?)"
        self._db.execute(sql, (json_list(ids),))

    def relink_chunks(self, chunks: Sequence[int], *, only_files: bool = False) -> None:
        """Queue the chunks' targets for reindexing. `only_files` leaves out HTML pages."""
        sql = f"INSERT OR IGNORE INTO relinked SELECT target FROM chunk_links WHERE chunk {AMONG}"
        if only_files:
            sql += (
                f" AND {_HOLDING}"
                " AND NOT EXISTS (SELECT 1 FROM pages WHERE id = target AND url_hash NOT NULL)"
            )
        if chunks:
            self._db.execute(sql, (json_list(chunks),))

    def relink_from(self, source: int) -> None:
        """Queue for reindexing the URLs that may inherit the page's title, date or column."""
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
        sql = "SELECT target FROM links WHERE source = ? AND nofollow = ? ORDER BY start, place"
        return self._db.column(sql, source, nofollow)

    def chunks_of(self, source: int) -> list[int]:
        sql = "SELECT chunk FROM page_chunks WHERE source = ? ORDER BY start"
        return self._db.column(sql, source)

    def in_chunks(self, chunks: Iterable[int]) -> Iterator[tuple[int, bool]]:
        """The target and the nofollow flag of each link in these chunks, in order."""
        return self._db.execute(
            "SELECT target, nofollow FROM json_each(?) CROSS JOIN chunk_links ON chunk = value",
            (json_list(chunks),),
        )

    def all(self) -> Iterator[tuple[int, int, str, int, Region, bool]]:
        """Source, target, anchor, position, region and nofollow."""
        rows = self._db.execute(
            "SELECT source, target, anchor, position, region, nofollow FROM links"
            " ORDER BY source, start, place"
        )
        return ((a, b, text, n, Region(region), bool(no)) for a, b, text, n, region, no in rows)

    def pairs(self, sites: Iterable[str]) -> Iterator[tuple[int, int]]:
        """The source and the target of each link on these sites, in order of source."""
        return self._db.execute(
            f"SELECT source, target FROM links WHERE source IN ({_OF_SITES}) ORDER BY source",
            (json_list(sites),),
        )

    def entrances(self, sites: Iterable[str]) -> dict[int, int]:
        """These sites' URLs that other sites link to, each with its least depth by such a link."""
        rows = self._db.execute(
            "SELECT target, min(depth + (reason != 'redirect')) FROM chunk_links"
            " CROSS JOIN page_chunks USING (chunk) CROSS JOIN urls ON id = source"
            f" WHERE target IN ({_OF_SITES}) AND source NOT IN ({_OF_SITES}) GROUP BY target",
            (json_list(sites),) * 2,
        )
        return dict(rows)

    def one_page_of_each_chunk(self, sites: Iterable[str]) -> list[int]:
        """Pages that link to these sites, but only one of those that share a menu."""
        return self._db.column(
            "SELECT DISTINCT (SELECT min(source) FROM page_chunks WHERE chunk = linking.chunk)"
            f" FROM chunk_links AS linking WHERE target IN ({_OF_SITES}) ORDER BY 1",
            json_list(sites),
        )

    def voters(self) -> Iterator[tuple[int, int]]:
        """Each fetched page, with each of its chunks."""
        return self._db.execute(
            "SELECT source, chunk FROM urls CROSS JOIN page_chunks ON source = id"
            " WHERE fetched_at NOT NULL AND reason != 'imported'"
        )

    def votes(self) -> Iterator[tuple[int, int, int]]:
        """The chunk, target and region of every link that carries rank."""
        return self._db.execute("SELECT chunk, target, region FROM chunk_links WHERE vote")

    def pager_of(self, source: int) -> list[tuple[int, LinkKind]]:
        rows = self._db.execute(
            "SELECT target, kind FROM page_chunks CROSS JOIN chunk_links INDEXED BY pagers"
            " USING (chunk) WHERE source = ? AND kind IN (1, 2) ORDER BY target, kind",
            (source,),
        )
        return [(target, _KINDS[kind]) for target, kind in rows]

    def count_rows(self, sources: Iterable[int]) -> int:
        """How many URLs these pages of a list link to, outside their menus and pagers."""
        sql = f"SELECT count(DISTINCT target) FROM chunk_links WHERE {_ON_PAGES} AND region != ?"
        return int(self._db.value(f"{sql} AND NOT kind", json_list(sources), Region.NAVIGATION))

    def is_guess(self, target: int) -> bool:
        """Whether `target` has inlinks, all of them guessed by the crawler."""
        sql = f"SELECT min(kind = {LinkKind.GUESS.value}) FROM chunk_links WHERE target = ?"
        return bool(self._db.value(sql, target))

    def count_into(self, target: int) -> int:
        sql = "SELECT count(DISTINCT source) FROM links WHERE target = ?1 AND source != ?1"
        return int(self._db.value(sql, target))

    def relinked(self) -> list[int]:
        """The URLs whose links, in or out, have changed, and have not been taken since."""
        return self._db.column("SELECT id FROM relinked")

    def take_relinked(self, ids: Iterable[int]) -> list[int]:
        """Dequeue these URLs. Returns the indexed ones among them and their redirect targets.

        Their attachments are included, since a file inherits the column that its page inherited.
        """
        taken = json_list(ids)
        self._db.execute(f"DELETE FROM relinked WHERE id {AMONG}", (taken,))
        redirected = (
            "SELECT target FROM reached CROSS JOIN urls USING (id) CROSS JOIN links"
            " ON source = urls.id WHERE reason = 'redirect'"
        )
        attached = (
            f"SELECT target FROM chunk_links CROSS JOIN urls ON id = target WHERE {_ON_PAGES}"
            f" AND {_HOLDING} AND (reason = 'redirect'"
            " OR EXISTS (SELECT 1 FROM pages WHERE pages.id = target AND url_hash IS NULL))"
        )
        return self._db.column(
            f"WITH RECURSIVE reached (id) AS (SELECT value FROM json_each(?) UNION {attached}"
            f" UNION {redirected}) SELECT id FROM revisions WHERE id IN reached ORDER BY id",
            *(taken, taken),
        )
