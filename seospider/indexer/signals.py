"""Computing PageRank, and sending it to the index with the other signals."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from seospider.index.backend import Backend, Signal, Signals
from seospider.indexer.pagerank import authority, pagerank
from seospider.store import Store
from seospider.store.duplicates import Member
from seospider.store.urls import Url

# Ranks are worked out again once this share of the pages has changed, so the cost for each
# changed page stays constant however large the graph grows.
DRIFT = 0.05
SMALL = 1_000  # pages; ranking this many takes a moment, so any change is enough
# The notes that say whether the index has the latest of these signals. A change writes 0.
_RANKS, _COPIES = "ranks published", "copies published"
_NOTED = {_RANKS: [Signal.AUTHORITY], _COPIES: [Signal.GROUP, Signal.CANONICAL_RANK]}
_PUBLISHED, _UNDER_WAY = 1, -1


def update_ranks(store: Store) -> None:
    revision = store.pages.latest_revision()
    ranked_at, pages = store.note("ranked at"), store.note("ranked pages") or 0
    if ranked_at is None or revision - ranked_at > (DRIFT * pages if pages > SMALL else 0):
        ranked = _rank_pages(store)
        with store.transaction():
            store.write_note("ranked at", revision)
            store.write_note("ranked pages", ranked)
            store.write_note(_RANKS, 0)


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


def signals_of(store: Store, urls: Sequence[Url]) -> Signals:
    """The present values for some pages."""
    return {
        Signal.AUTHORITY: {url.id: authority(url.rank) for url in urls if url.rank},
        Signal.SITE: _site_weights(store),
        **_of_duplicates(store.duplicates.among(url.id for url in urls)),
    }


def publish_signals(store: Store, index: Backend) -> None:
    """The store is not locked while the index is written, so they may change meanwhile."""
    with index.writer() as writer:
        due = [
            note
            for note, signals in _NOTED.items()
            if store.note(note) != _PUBLISHED or not all(map(writer.has_signal, signals))
        ]
        for note in due:
            store.write_note(note, _UNDER_WAY)
        signals: dict[Signal, Mapping[Any, float]] = {Signal.SITE: _site_weights(store)}
        if _RANKS in due:
            signals[Signal.AUTHORITY] = {id_: authority(rank) for id_, rank in store.urls.ranks()}
        if _COPIES in due:
            signals |= _of_duplicates(store.duplicates.all())
        writer.set_signals(signals)
        for note in due:
            with store.transaction():
                if store.note(note) == _UNDER_WAY:
                    store.write_note(note, _PUBLISHED)


def _site_weights(store: Store) -> dict[str, float]:
    return {name: round(weight, 2) for name, weight in store.sites.weights().items()}


def _of_duplicates(members: Sequence[Member]) -> Signals:
    return {
        Signal.CANONICAL_RANK: {member.id: member.canonical_rank for member in members},
        Signal.GROUP: {member.id: member.original for member in members},
    }
