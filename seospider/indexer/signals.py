"""Computing PageRank, and sending it to the index with the other signals."""

from itertools import chain

import numpy as np

from seospider.index.backend import Backend, Signal
from seospider.indexer.pagerank import authority, pagerank
from seospider.store import Store

# Ranks are worked out again once this share of the pages has changed, so the cost for each
# changed page stays constant however large the graph grows.
DRIFT = 0.05
SMALL = 1_000  # pages; ranking this many takes a moment, so any change is enough
_PUBLISHED, _UNDER_WAY = 1, -1  # values of the note "copies published"; a regrouping writes 0


def update_signals(store: Store, index: Backend) -> None:
    revision = store.pages.latest_revision()
    ranked_at, pages = store.note("ranked at"), store.note("ranked pages") or 0
    outdated = ranked_at is None or revision - ranked_at > (DRIFT * pages if pages > SMALL else 0)
    ranked = _rank_pages(store) if outdated else 0
    with index.writer() as writer:
        if outdated or not writer.has_signal(Signal.AUTHORITY):
            ranks = {id_: authority(rank) for id_, rank in store.urls.ranks()}
            writer.set_signal(Signal.AUTHORITY, ranks)
        weights = {name: round(weight, 2) for name, weight in store.sites.weights().items()}
        writer.set_signal(Signal.SITE, weights)
    if outdated:
        with store.transaction():
            store.write_note("ranked at", revision)
            store.write_note("ranked pages", ranked)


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


def publish_duplicates(store: Store, index: Backend) -> None:
    """The store is not locked while the index is written, so the groups may change meanwhile."""
    with index.writer() as writer:
        missing = not all(map(writer.has_signal, (Signal.GROUP, Signal.CANONICAL_RANK)))
        if missing or store.note("copies published") != _PUBLISHED:
            store.write_note("copies published", _UNDER_WAY)
            members = store.duplicates.all()
            writer.set_signal(Signal.CANONICAL_RANK, {m.id: m.canonical_rank for m in members})
            writer.set_signal(Signal.GROUP, {m.id: m.original for m in members})
            with store.transaction():
                if store.note("copies published") == _UNDER_WAY:
                    store.write_note("copies published", _PUBLISHED)
