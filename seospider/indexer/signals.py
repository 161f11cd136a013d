"""Keeping the stored ranks, and the index's copy of them, close enough to the link graph."""

from itertools import chain
from pathlib import Path

import numpy as np

from seospider.core.text import fingerprint
from seospider.index.whoosh.signals import Signal, write_signal
from seospider.index.whoosh.writer import open_writer
from seospider.indexer.pagerank import authority, pagerank
from seospider.store import Store

# Ranks are worked out again once this share of the pages has changed, so the cost for each
# changed page stays constant however large the graph grows.
DRIFT = 0.05
SMALL = 1_000  # pages; ranking this many takes a moment, so any change is enough
_ROWS_AT_ONCE = 5_000  # in one transaction, so that a running crawl never waits long


def update_signals(store: Store, index: Path) -> None:
    revision = store.pages.latest_revision()
    ranked_at, pages = store.note("ranked at"), store.note("ranked pages") or 0
    outdated = ranked_at is None or revision - ranked_at > (DRIFT * pages if pages > SMALL else 0)
    ranked = _rank_pages(store) if outdated else 0
    with open_writer(index):
        if outdated or not Signal.AUTHORITY.path(index).exists():
            ranks = {id_: authority(rank) for id_, rank in store.urls.ranks()}
            write_signal(index, Signal.AUTHORITY, ranks)
        weights = {
            fingerprint(name): round(weight, 2) for name, weight in store.sites.weights().items()
        }
        write_signal(index, Signal.SITE, weights)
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
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        with store.transaction():
            store.urls.set_ranks(rows[start : start + _ROWS_AT_ONCE])
    return len(rows)


def publish_duplicates(store: Store, index: Path) -> None:
    with open_writer(index):
        missing = not all(s.path(index).exists() for s in (Signal.GROUP, Signal.CANONICAL_RANK))
        if missing or not store.note("copies published"):
            with store.transaction():
                members = store.duplicates.all()
                store.write_note("copies published", 1)
                write_signal(
                    index, Signal.CANONICAL_RANK, {m.id: m.canonical_rank for m in members}
                )
                write_signal(index, Signal.GROUP, {m.id: m.original for m in members})
