"""When to compute PageRank, and over which links."""

from itertools import chain

import numpy as np

from seospider.indexer.pagerank import pagerank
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
    with store.transaction(writing=False):
        ids, sites = (
            np.fromiter(chain.from_iterable(store.urls.crawled()), np.int32).reshape(-1, 2).T
        )
        links = np.fromiter(chain.from_iterable(store.links.followed()), np.int32).reshape(-1, 3)
    number_of = np.full(max(ids.max(initial=0), links.max(initial=0)) + 1, -1, np.int32)
    number_of[ids] = np.arange(len(ids))
    links[:, :2] = number_of[links[:, :2]]
    ranks = pagerank(sites, *links[links.min(axis=1) >= 0].T)
    rows = list(zip(ids.tolist(), ranks.round(6).tolist(), strict=True))
    store.write_in_turns(store.urls.set_ranks, rows)
    return len(rows)
