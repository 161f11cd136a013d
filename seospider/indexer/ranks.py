"""When to compute PageRank, and over which links."""

from collections.abc import Iterable
from itertools import chain

import numpy as np

from seospider.indexer.pagerank import Graph, Numbers, pagerank
from seospider.indexer.signals import RANKS_PUBLISHED
from seospider.store import Store

# Ranks are worked out again once this share of the pages has changed, so the cost for each
# changed page stays constant however large the graph grows.
DRIFT = 0.05
SMALL = 1_000  # pages; ranking this many takes a moment, so any change is enough


def update_ranks(store: Store) -> None:
    revision = store.pages.latest_revision()
    ranked_at, pages = store.note("ranked at"), store.note("ranked pages") or 0
    if ranked_at is None or revision - ranked_at > (DRIFT * pages if pages > SMALL else 0):
        ranked = _rank_pages(store)
        with store.transaction():
            store.write_note("ranked at", revision)
            store.write_note("ranked pages", ranked)
            store.write_note(RANKS_PUBLISHED, 0)


def _rank_pages(store: Store) -> int:
    ids, graph = _read_graph(store)
    rows = list(zip(ids.tolist(), pagerank(graph).round(6).tolist(), strict=True))
    store.write_in_turns(store.urls.set_ranks, rows)
    return len(rows)


def _read_graph(store: Store) -> tuple[Numbers, Graph]:
    """The id of each crawled page, and the links between them."""
    with store.transaction(writing=False):
        ids, sites = _columns(store.urls.crawled(), 2)
        sources, page_chunks = _columns(store.links.voters(), 2)
        link_chunks, targets, regions = _columns(store.links.votes(), 3)
    number_of = np.full(max(each.max(initial=0) for each in (ids, sources, targets)) + 1, -1, "i4")
    number_of[ids] = np.arange(len(ids))
    sources, targets = number_of[sources], number_of[targets]
    from_crawled, to_crawled = sources >= 0, targets >= 0
    return ids, Graph(
        sites,
        *(column[from_crawled] for column in (sources, page_chunks)),
        *(column[to_crawled] for column in (link_chunks, targets, regions)),
    )


def _columns(rows: Iterable[tuple[int, ...]], width: int) -> Numbers:
    return np.fromiter(chain.from_iterable(rows), np.int32).reshape(-1, width).T
