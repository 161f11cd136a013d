"""Sending the index what changes without a page's text: ranks, weights and duplicates."""

from collections.abc import Mapping, Sequence
from typing import Any

from seospider.index.backend import Backend, Signal, Signals
from seospider.indexer.pagerank import authority
from seospider.store import Store
from seospider.store.duplicates import Member
from seospider.store.urls import Url

# The notes that say whether the index has the latest of these signals. A change writes 0.
RANKS_PUBLISHED, _COPIES = "ranks published", "copies published"
_NOTED = {RANKS_PUBLISHED: [Signal.AUTHORITY], _COPIES: [Signal.GROUP, Signal.CANONICAL_RANK]}
_PUBLISHED, _UNDER_WAY = 1, -1


def signals_of(store: Store, urls: Sequence[Url]) -> Signals:
    """The present values of the signals for some pages."""
    return {
        Signal.AUTHORITY: {url.id: authority(url.rank) for url in urls if url.rank},
        Signal.SITE: _site_weights(store),
        **_of_duplicates(store.duplicates.among(url.id for url in urls)),
    }


def publish_signals(store: Store, index: Backend) -> None:
    """The store is not locked while the index is written, so signals may change meanwhile."""
    with index.writer() as writer:
        due = [
            note
            for note, signals in _NOTED.items()
            if store.note(note) != _PUBLISHED or not all(map(writer.has_signal, signals))
        ]
        for note in due:
            store.write_note(note, _UNDER_WAY)
        signals: dict[Signal, Mapping[Any, float]] = {Signal.SITE: _site_weights(store)}
        if RANKS_PUBLISHED in due:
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
