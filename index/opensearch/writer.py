"""Following the store's revisions into the folder's partition."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from seospider.core.batches import batched
from seospider.core.errors import RemoteIndexError
from seospider.core.urls import bare
from seospider.index.backend import NO_SIGNALS, Checkpoint, Signal, Signals
from seospider.index.document import Document
from seospider.index.opensearch import schema
from seospider.index.opensearch.batch import Batch, Target
from seospider.index.opensearch.claims import Claims
from seospider.index.opensearch.new_text import NewText
from seospider.index.opensearch.pages import StoredPage
from seospider.index.opensearch.partitions import Manifest
from seospider.index.opensearch.queries import one_of
from seospider.index.opensearch.receipt import Receipt, leave
from seospider.index.opensearch.signals import stale_ids

REWRITTEN_AT_ONCE = 5_000  # pages, which are in memory until they are acknowledged


class OpenSearchWriter:
    """Implements `IndexWriter`. Get one from `OpenSearchIndex.writer`, which holds the lock."""

    batch_size = 4_000_000

    def __init__(self, target: Target) -> None:
        self._target, self._cluster, self._partitions = target, target.cluster, target.partitions
        self.clear(Checkpoint())
        existing, receipt = self._partitions.existing(), Receipt.read(target.receipt)
        self._replaces = receipt.partition if existing.get(receipt.partition) else receipt.replaces
        held = receipt.partition in existing and self._partitions.manifest(receipt.partition)
        if held and self._carries_on(held, receipt):
            self._manifest, self._partition = held, receipt.partition
            self._is_searched = existing[receipt.partition]
            if held.replicas != target.settings.replicas:
                self._partitions.replicate(self._partition)
                with self._batch() as batch:
                    batch.change(replicas=target.settings.replicas)

    def _carries_on(self, held: Manifest, receipt: Receipt) -> bool:
        is_ours = held.mark in receipt.marks and not held.place.is_beside(self._target.place)
        return is_ours and held.edition == schema.edition()

    @property
    def checkpoint(self) -> Checkpoint:
        return self._manifest.checkpoint

    def clear(self, checkpoint: Checkpoint) -> None:
        """The next commit begins a new partition. The old one is searched until that is whole."""
        target = self._target
        self._manifest = Manifest(
            target.place, schema.edition(), checkpoint, target.settings.replicas
        )
        self._partition, self._is_searched = "", False
        self._changes: dict[int, StoredPage | None] = {}

    def upsert(self, documents: Sequence[Document], signals: Signals = NO_SIGNALS) -> None:
        source = self.checkpoint.source
        self._changes |= {
            one.id: StoredPage(one, source, {}).with_signals(signals) for one in documents
        }

    def delete(self, ids: Collection[int]) -> None:
        self._changes |= dict.fromkeys(ids)

    def commit(self, revision: int, *, more_to_come: bool = False) -> None:
        self._partition = self._partition or self._create()
        with self._batch() as batch:
            batch.delete_pages(id_ for id_, page in self._changes.items() if page is None)
            self._write_own_sites(batch, [*filter(None, self._changes.values())])
            if not (more_to_come or self._target.is_rebuild or self._is_searched):
                batch.refresh()
                self._target.swap_in(self._partition)
                self._is_searched = True
            batch.change(checkpoint=replace(self.checkpoint, revision=revision))
        self._changes = {}

    def has_signal(self, signal: Signal) -> bool:
        return signal in self._manifest.signals

    def set_signals(self, signals: Signals) -> None:
        if not self._partition:
            return
        stale = stale_ids(self._cluster, self._partition, signals)
        if stale or not self._manifest.signals.issuperset(signals):
            with self._batch() as batch:
                for ids in batched(stale, REWRITTEN_AT_ONCE):
                    batch.write_pages([one.with_signals(signals) for one in batch.read_pages(ids)])
                batch.change(signals=self._manifest.signals.union(signals))

    def end_conflicts(self, sites: Collection[str]) -> None:
        if self._manifest.withheld.intersection(sites):
            with self._batch() as batch:
                batch.change(withheld=self._manifest.withheld.difference(sites))

    @contextmanager
    def _batch(self) -> Iterator[Batch]:
        yield (batch := Batch(self._target, self._partition, self._replaces, self._manifest))
        self._manifest = batch.finish()

    def _create(self) -> str:
        partition, here = self._partitions.new_name(self.checkpoint.source), self._target.place
        receipt = Receipt.read(self._target.folder.receipt)
        replaced = {} if self._target.takes_over else self._target.predecessors(partition)
        for held in filter(None, replaced.values()):
            place = held.place
            if place.is_beside(here) or (
                place.host != here.host and held.mark not in receipt.marks
            ):
                raise RemoteIndexError(
                    f"This folder is a copy of {place}, which wrote its pages in "
                    f"{self._partitions.alias}. To replace them with this copy's, run `seospider "
                    "reindex` here. To leave them, change OPENSEARCH_INDEX or unset OPENSEARCH_URL."
                )
        if not self._partitions.includes(receipt.partition):  # OPENSEARCH_INDEX has changed
            leave(self._target.folder)
        self._partitions.create(partition)
        return partition

    def _write_own_sites(self, batch: Batch, pages: list[StoredPage]) -> None:
        """Leave out the sites that another folder has. If two begin one at the same moment, at
        least one sees the other's pages afterwards, and takes its own out again."""
        claims, new_text = Claims(self._cluster, self._partitions, self._partition), NewText(batch)
        replaced = {} if self._is_searched else self._target.predecessors(self._partition)
        sites = [bare(page.document.site) for page in pages]
        taken = {*claims.held_by_others({*sites}, replaced)}
        ours = [page for page, site in zip(pages, sites, strict=True) if site not in taken]
        batch.write_pages(ours, new_text.add)
        batch.refresh()
        taken |= claims.held_by_others({*sites} - taken, replaced).keys()
        if taken:
            batch.delete_pages(self._cluster.scan(self._partition, one_of("claim", taken), "id"))
            batch.change(withheld=batch.manifest.withheld | taken)
        new_text.write()
