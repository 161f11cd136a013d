"""Rebuilding the index from the snapshots."""

from contextlib import suppress
from dataclasses import replace

from seospider import indexing
from seospider.folder import DataFolder
from seospider.pipelines.reading import read
from seospider.pipelines.unreadable import NotADocumentError, UnreadableError
from seospider.store import Store


def reindex(folder: DataFolder) -> None:
    """Read every snapshot again and rebuild the index, with no network."""
    with folder.open_store() as store:
        for id_ in store.pages.with_snapshots():
            with suppress(UnreadableError, NotADocumentError):  # it keeps its last reading
                _read_again(store, id_)
    indexing.rebuild(folder)


def _read_again(store: Store, id_: int) -> None:
    snapshot, before = store.pages.snapshot(id_), store.pages.get(id_)
    if snapshot and before:
        page = read(snapshot.body, store.urls.by_id(id_).address, snapshot.content_type)
        with store.transaction():
            if store.pages.snapshot(id_) == snapshot:  # or a crawl has a newer one
                store.pages.save(id_, replace(page, robots=before.robots, rendered=before.rendered))
