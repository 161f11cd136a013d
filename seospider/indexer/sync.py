"""Keeping the index in step with the store.

The store numbers every change to a page, and each commit of the index records the last number
that it holds. Catching up is the same job after a second of crawling, a crash or `rm -r index`.
"""

import shutil
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from seospider.core.errors import DamagedIndexError
from seospider.core.folder import DataFolder
from seospider.index.analysis.dictionaries import read_user_words
from seospider.index.whoosh.contents import Manifest
from seospider.index.whoosh.merging import SEGMENT_SIZE
from seospider.index.whoosh.writer import WhooshWriter, open_writer
from seospider.indexer.documents import document_for
from seospider.indexer.duplicates import update_duplicates
from seospider.indexer.signals import publish_duplicates, update_signals
from seospider.indexer.templates import OwnPages, update_templates
from seospider.store import Store

BATCH_PAGES = 10_000


def catch_up(folder: DataFolder) -> None:
    """Index what the index lacks. Other writers can take their turn between batches."""
    with Store(folder.store) as store:
        update_templates(store, final=False)
        _catch_up(store, folder)


def sync_all(folder: DataFolder) -> None:
    """Catch up, with all that a page owes to others: templates, anchors, copies and ranks."""
    with Store(folder.store) as store:
        sync_store(store, folder)


def rebuild(folder: DataFolder) -> None:
    """Settle, with a new index."""
    with Store(folder.store) as store:
        sync_store(store, folder, anew=True)


def sync_store(store: Store, folder: DataFolder, *, anew: bool = False) -> None:
    update_templates(store, final=True)
    with store.transaction():
        store.pages.revise(store.links.take_relinked())
    if anew or _catch_up(store, folder).user_words != read_user_words(folder):
        _rebuild(store, folder)
    update_duplicates(store)
    publish_duplicates(store, folder.index)
    update_signals(store, folder.index)


def _catch_up(store: Store, folder: DataFolder) -> Manifest:
    try:
        return _index_changes(store, folder, folder.index)
    except DamagedIndexError:  # deep inside a segment, where only a merge looks
        return _rebuild(store, folder)


def _rebuild(store: Store, folder: DataFolder) -> Manifest:
    """Build a new index beside the old one, which answers searches until the swap."""
    scratch = folder.path / "index.new"
    with FileLock(folder.path / "rebuild.lock"):
        try:
            shutil.rmtree(scratch, ignore_errors=True)
            _index_changes(store, folder, scratch)
            with open_writer(folder.index) as writer:
                _index_changes(store, folder, scratch)  # a page removed meanwhile must stay out
                writer.adopt(scratch)
                return writer.manifest
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _index_changes(store: Store, folder: DataFolder, index: Path) -> Manifest:
    goal = store.pages.latest_revision()
    while True:
        with open_writer(index) as writer:
            source, held = store.note("identity"), writer.manifest
            # Missing, damaged, or made from another store.
            if stranger := held.source != source or held.revision > store.pages.latest_revision():
                writer.clear(Manifest(source, 0, read_user_words(folder)))
            if stranger or held.revision < goal:
                _index_batch(store, writer)
            if writer.manifest.revision >= goal:
                return writer.manifest


def _index_batch(store: Store, writer: WhooshWriter) -> None:
    revision, edition = writer.manifest.revision, writer.segmenter.edition
    pages, documents, deleted, size = OwnPages(store), [], [], 0
    with store.transaction(writing=False):
        for number, id_ in store.pages.revisions(revision, BATCH_PAGES):
            revision = number
            url = next(iter(store.urls.among([id_])), None)  # it may have been deleted
            if url and (document := document_for(store, pages, url, edition)):
                documents.append(document)
                size += document.size()
            else:
                deleted.append(id_)
            if size >= SEGMENT_SIZE:
                break
    writer.update(documents, deleted)
    store.sync()  # after a power cut, the index must not be ahead of the store
    writer.commit(replace(writer.manifest, revision=revision))
