"""Keeping the index in step with the store.

The store numbers every change to a page, and each commit of the index records the last number
that it holds. Catching up is the same job after a second of crawling, a crash or `rm -r index`.
"""

import os
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial

from seospider.core.audience import Audience
from seospider.core.errors import (
    DamagedIndexError,
    DataFolderError,
    InputError,
    RemoteIndexError,
    SeospiderError,
)
from seospider.core.folder import DataFolder
from seospider.core.locking import locked
from seospider.core.terminal import Progress
from seospider.core.urls import bare
from seospider.index.analysis.dictionaries import read_user_words
from seospider.index.backend import Backend, Checkpoint, IndexWriter
from seospider.index.opening import forget_other_index, open_index
from seospider.indexer import signals
from seospider.indexer.audiences import Change, follow_rules, last_good_rules
from seospider.indexer.context import Context
from seospider.indexer.documents import document_for
from seospider.indexer.duplicates import sign_revised_pages, update_duplicates
from seospider.indexer.opening import SENT, belongs_to, open_store
from seospider.indexer.owners_labels import follow_labels
from seospider.indexer.ranks import update_ranks
from seospider.indexer.takedowns import follow_takedowns
from seospider.indexer.templates import OwnPages, Stage, update_templates
from seospider.store import Store
from seospider.store.changes import Version
from seospider.store.failures import explaining_failures

BATCH_PAGES = 10_000
WORTH_POSTPONING = 200  # pages since the last commit; fewer cost little to index twice


def catch_up(folder: DataFolder, *, may_postpone: bool = False) -> bool:
    """Index what the index lacks. Other writers can take their turn between batches.

    A page that is indexed before the rest of its site is often indexed again, once the site's
    template and links are known. With `may_postpone`, a large backlog of such pages is left for a
    later call. Returns whether it was.
    """
    with Store(folder.store) as store:
        _follow_files(store, folder)
        sent = store.note(SENT) or 0
        is_busy = may_postpone and store.pages.count_revisions(sent) >= WORTH_POSTPONING
        unfinished = store.urls.waiting_by_site() if is_busy else {}
        update_templates(store, Stage.CATCHING_UP, skipped=unfinished)
        # A page that is about to be indexed sees its present links, so the last pass can skip it.
        waiting = {id_ for _, id_ in store.pages.revisions(sent)}
        _revise_relinked(store, [id_ for id_ in store.links.relinked() if id_ in waiting])
        reached = _catch_up(store, folder, open_index(folder), unfinished).revision
        if may_postpone:
            sign_revised_pages(store, reached)
        return bool(unfinished)


def follow_now(folder: DataFolder, on_change: Callable[[Change], None] = lambda _: None) -> None:
    """`catch_up`, for a reader, which must not wait for an upgrade or a restore.

    `on_change` hears what the rules in `sites.toml` change, before that is indexed.
    """
    if os.geteuid() == 0 != folder.store.stat().st_uid:
        raise DataFolderError(f"Files that root wrote in {folder.path} could lock its owner out.")
    with explaining_failures(folder), locked(folder.path, wait=False, shared=True):
        with Store(folder.store) as store:
            on_change(follow_rules(store, folder))
        catch_up(folder)


@contextmanager
def open_following(folder: DataFolder) -> Iterator[Store]:
    """`open_store`, once the index has followed any change to `sites.toml`, if it can."""
    with open_store(folder) as store:
        if not store.access.is_following(last_good_rules(folder, store)):
            with suppress(SeospiderError):
                follow_now(folder)
        yield store


def sync_all(folder: DataFolder, stage: Stage = Stage.FINAL) -> None:
    """Catch up, with all that depends on other pages: templates, anchors, duplicates and ranks."""
    with Store(folder.store) as store:
        sync_store(store, folder, stage)


def sync_change(folder: DataFolder) -> None:
    """`sync_all`, after a command has changed the store."""
    try:
        sync_all(folder)
    except RemoteIndexError as error:
        raise RemoteIndexError(
            f"{error} The change is recorded, but searches may not show it until this command or a "
            "crawl reaches the index."
        ) from None


def rebuild(folder: DataFolder) -> None:
    """As `sync_all`, but into a new index, which replaces the old one when it is complete, even if
    another copy of the folder wrote that."""
    with Store(folder.store) as store:
        sync_store(store, folder, anew=True, takes_over=True)


def sync_store(
    store: Store,
    folder: DataFolder,
    stage: Stage = Stage.FINAL,
    *,
    anew: bool = False,
    takes_over: bool = False,
) -> None:
    revise_dependents(store, folder, stage)
    update_duplicates(store)
    index = index_pages(store, folder, anew=anew, takes_over=takes_over)
    signals.publish_signals(store, index)


def revise_dependents(store: Store, folder: DataFolder, stage: Stage = Stage.FINAL) -> None:
    """Revise the pages that are affected by changes to other pages."""
    _follow_files(store, folder)
    _revise_relinked(store, store.links.relinked())
    update_templates(store, stage)


def _revise_relinked(store: Store, ids: Sequence[int]) -> None:
    store.write_in_turns(lambda some: store.pages.revise(store.links.take_relinked(some)), ids)


def index_pages(
    store: Store, folder: DataFolder, *, anew: bool = False, takes_over: bool = False
) -> Backend:
    index = open_index(folder)
    update_ranks(store)  # first, since a back end may keep them in the pages
    _settle_conflicts(store, index)
    if anew or _catch_up(store, folder, index).user_words != read_user_words(folder):
        with _noting_rules(store):
            index.rebuild(partial(_index_changes, store, folder), takes_over=takes_over)
    forget_other_index(folder, index)
    return index


def _settle_conflicts(store: Store, index: Backend) -> None:
    """Index the sites that another folder has given up, and forget those this one has given up."""
    if not (lost := {one.site: one.rival for one in index.conflicts() if not one.is_ours}):
        return
    ours = [site for site in store.sites.with_pages() if bare(site) in lost]
    for site in ours:
        if not lost[bare(site)]:
            store.queue_site(site)
    store.revise_queued_sites()
    with index.writer() as writer:
        writer.end_conflicts(lost.keys() - {bare(site) for site in ours if lost[bare(site)]})


def _follow_files(store: Store, folder: DataFolder) -> None:
    follow_takedowns(store, folder)
    follow_rules(store, folder)
    with suppress(InputError):  # a crawl or a search names the mistake; a removal must not wait
        follow_labels(store, folder.site_configs())


def _catch_up(
    store: Store, folder: DataFolder, index: Backend, postponed: Collection[str] = ()
) -> Checkpoint:
    with _noting_rules(store):
        try:
            return _index_changes(store, folder, index, postponed)
        except DamagedIndexError:  # damage that opening the index does not reveal, but writing did
            index.rebuild(partial(_index_changes, store, folder))
            return _index_changes(store, folder, index)


@contextmanager
def _noting_rules(store: Store) -> Iterator[None]:
    """After the block has updated the index, record that it follows the rules from before."""
    rules, revision = store.access.rules(), store.pages.latest_revision()
    yield
    store.access.note_indexed(rules, revision)


def _index_changes(
    store: Store, folder: DataFolder, index: Backend, postponed: Collection[str] = ()
) -> Checkpoint:
    """The new pages of the `postponed` sites are moved to the end of the log, and not indexed."""
    goal = store.pages.latest_revision()
    with Progress("Indexing pages") as progress:
        while True:
            with index.writer() as writer:
                if unusable := not belongs_to(writer.checkpoint, store.note):
                    writer.clear(Checkpoint(store.note("identity"), 0, read_user_words(folder)))
                if unusable or writer.checkpoint.revision < goal:
                    progress.expect(store.pages.count_revisions(writer.checkpoint.revision))
                    _index_batch(store, writer, goal, progress, postponed)
                if writer.checkpoint.revision >= goal:
                    return writer.checkpoint


def _index_batch(
    store: Store, writer: IndexWriter, goal: int, progress: Progress, postponed: Collection[str]
) -> None:
    revision, edition = writer.checkpoint.revision, writer.checkpoint.segmenter.edition
    urls, documents, deleted, size = [], [], [], 0
    versions: list[Version] = []
    narrowed: dict[int, Audience | None] = {}
    with store.transaction(writing=False):
        context, was_narrowed = Context(store, OwnPages(store)), store.access.narrowed_ids()
        new, later = set(store.pages.never_indexed(revision, postponed) if postponed else ()), []
        for number, id_ in store.pages.revisions(revision, BATCH_PAGES):
            revision = number
            progress.advance()
            if id_ in new:
                later.append(id_)
                continue
            url = next(iter(store.urls.among([id_])), None)  # it may have been deleted
            found = url and document_for(context, url, edition)
            versions.append(found.version if found else Version(id_))
            if found and (found.narrowed_to is not None or id_ in was_narrowed):
                narrowed[id_] = found.narrowed_to
            if url and found and found.document:
                urls.append(url)
                documents.append(found.document)
                size += found.document.size
            else:
                deleted.append(id_)
            if size >= writer.batch_size:
                break
        present = signals.signals_of(store, urls)
    writer.delete(deleted)
    writer.upsert(documents, present)
    del documents  # the commit may merge segments, which needs the memory
    versions.sort(key=lambda version: not version.url)
    store.write_in_turns(lambda some: store.changes.record(some, time.time()), versions)
    store.write_in_turns(store.access.set_narrowed, [*narrowed.items()])
    store.write_in_turns(store.pages.revise, later)
    if revision > (store.note(SENT) or 0):
        store.write_note(SENT, revision)
    store.sync()  # after a power cut, the index must not be ahead of the store
    writer.commit(revision, more_to_come=revision < goal)
