"""The only code that changes a partition.

A commit is one batch: the manifest takes the next version, the records are written with that
version, and only when each has been acknowledged does the manifest take the new checkpoint. After
a failure the same pages are written again, with a higher version.
"""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from msgspec import structs

from seospider.core.errors import RemoteIndexError
from seospider.core.folder import DataFolder
from seospider.core.urls import bare
from seospider.index.analysis.documents import Analysed, analyse
from seospider.index.backend import NO_SIGNALS, Checkpoint, Signal, Signals
from seospider.index.document import Document
from seospider.index.opensearch import dictionary, schema
from seospider.index.opensearch.bulk import Bulk, Item
from seospider.index.opensearch.claims import Claims
from seospider.index.opensearch.cluster import Cluster
from seospider.index.opensearch.dictionary import Dictionary
from seospider.index.opensearch.pages import TOMBSTONE, Page, records_of
from seospider.index.opensearch.partitions import (
    MANIFEST,
    Manifest,
    Partitions,
    Place,
    write_alias_of,
)
from seospider.index.opensearch.queries import one_of
from seospider.index.opensearch.receipt import Receipt
from seospider.index.opensearch.settings import Settings
from seospider.index.opensearch.signals import stale_ids

PAGES_AT_ONCE = 250  # that are fetched or analysed together
REWRITTEN_AT_ONCE = 5_000  # pages, which are in memory until they are acknowledged

_T = TypeVar("_T")


class Target(NamedTuple):
    """Where a folder writes."""

    folder: DataFolder
    settings: Settings
    cluster: Cluster
    partitions: Partitions
    is_rebuild: bool = False  # then the caller swaps the partition in, whichever it replaces

    @property
    def receipt(self) -> Path:
        return self.folder.receipt.with_suffix(".new.json" if self.is_rebuild else ".json")


class OpenSearchWriter:
    """Implements `IndexWriter`. Get one from `OpenSearchIndex.writer`, which holds the lock."""

    batch_size = 4_000_000

    def __init__(self, target: Target) -> None:
        self._target, self._cluster, self._partitions = target, target.cluster, target.partitions
        self._place = Place.of(target.folder.path)
        self._upserted: dict[int, Page] = {}
        self._deleted: set[int] = set()
        existing, receipt = self._partitions.existing(), Receipt.read(target.receipt)
        self._is_searched = existing.get(receipt.partition, False)
        self._replaces = receipt.partition if self._is_searched else receipt.replaces
        self._manifest = self._blank(Checkpoint())
        self._partition = ""  # until there is one to write to
        held = receipt.partition in existing and self._partitions.manifest(receipt.partition)
        is_ours = held and held.mark in receipt.marks and not held.place.is_beside(self._place)
        if held and is_ours and held.edition == schema.edition():
            self._manifest, self._partition = held, receipt.partition
            if held.replicas != target.settings.replicas:
                self._partitions.replicate(self._partition)
                with self._batch():
                    self._change(replicas=target.settings.replicas)

    @property
    def checkpoint(self) -> Checkpoint:
        return self._manifest.checkpoint

    def clear(self, checkpoint: Checkpoint) -> None:
        """The old partition answers searches until the new one is whole."""
        self._manifest, self._partition = self._blank(checkpoint), ""
        self._upserted, self._deleted = {}, set()

    def upsert(self, documents: Sequence[Document], signals: Signals = NO_SIGNALS) -> None:
        source = self.checkpoint.source
        self._upserted |= {one.id: Page(one, source, {}).with_signals(signals) for one in documents}
        self._deleted -= self._upserted.keys()

    def delete(self, ids: Collection[int]) -> None:
        self._deleted.update(ids)
        self._upserted = {n: page for n, page in self._upserted.items() if n not in self._deleted}

    def commit(self, revision: int, *, more_to_come: bool = False) -> None:
        self._partition = self._partition or self._create()
        with self._batch() as obsolete:
            self._send(Item(str(id_), TOMBSTONE) for id_ in self._deleted)
            new_text = self._write_own_sites([*self._upserted.values()])
            obsolete += self._extend_dictionary(new_text)
            if not (more_to_come or self._target.is_rebuild or self._is_searched):
                self._partitions.refresh(self._partition)
                self._partitions.swap_in(self._partition, self._predecessors(self._partition))
                self._is_searched = True
            self._change(checkpoint=replace(self.checkpoint, revision=revision))
        self._upserted, self._deleted = {}, set()

    def has_signal(self, signal: Signal) -> bool:
        return signal in self._manifest.signals

    def set_signals(self, signals: Signals) -> None:
        if not self._partition:
            return
        stale = stale_ids(self._cluster, self._partition, signals)
        if stale or not self._manifest.signals.issuperset(signals):
            with self._batch():
                for ids in _groups(stale, REWRITTEN_AT_ONCE):
                    held = (page for some in _groups(ids) for page in self._held(some).values())
                    self._write(page.with_signals(signals) for page in held)
                self._change(signals=self._manifest.signals.union(signals))

    def end_contests(self, sites: Collection[str]) -> None:
        if self._manifest.withheld.intersection(sites):
            with self._batch():
                self._change(withheld=self._manifest.withheld.difference(sites))

    def _blank(self, checkpoint: Checkpoint) -> Manifest:
        return Manifest(self._place, schema.edition(), checkpoint, self._target.settings.replicas)

    def _create(self) -> str:
        partition = self._partitions.new_name(self.checkpoint.source)
        for place in () if self._target.is_rebuild else self._predecessors(partition).values():
            if place.host != self._place.host or place.is_beside(self._place):
                raise RemoteIndexError(
                    f"This folder is a copy of {place}, which wrote its pages in "
                    f"{self._partitions.alias}. To replace them with this copy's, run `seospider "
                    "reindex` here. To leave them, change OPENSEARCH_INDEX or unset OPENSEARCH_URL."
                )
        self._partitions.create(partition)
        self._is_searched = False
        return partition

    def _predecessors(self, partition: str) -> dict[str, Place]:
        receipt = Receipt.read(self._target.folder.receipt)
        return self._partitions.predecessors(partition, receipt, self._place)

    def _change(self, **changes: Any) -> None:
        self._manifest = structs.replace(self._manifest, **changes)

    @contextmanager
    def _batch(self) -> Iterator[list[str]]:
        """It yields a list for the ids of records that only the old manifest needs."""
        last, mark, obsolete = self._manifest, os.urandom(8).hex(), list[str]()
        receipt = Receipt(self._partition, self._replaces, last.edition, (last.mark, mark))
        receipt.write(self._target.receipt)
        self._bulk = Bulk(self._cluster, write_alias_of(self._partition))
        self._change(version=last.version + 1, mark=mark, place=self._place)
        self._write_manifest()
        yield obsolete
        self._partitions.refresh(self._partition)
        self._change(version=last.version + 2)
        self._write_manifest()
        self._send(Item(id_, None) for id_ in obsolete)
        self._partitions.refresh(self._partition)

    def _write_manifest(self) -> None:
        self._send([Item(MANIFEST, {"content": self._manifest})])

    def _send(self, items: Iterable[Item], *, may_be_too_large: bool = False) -> list[str]:
        superseded, too_large = self._bulk.send(items, self._manifest.version)
        if superseded:
            raise RemoteIndexError(f"Another copy of this folder is writing to {self._partition}.")
        if too_large and not may_be_too_large:
            raise RemoteIndexError(f"{self._cluster.name} accepts too small a request for any use.")
        return too_large

    def _write_own_sites(self, pages: list[Page]) -> list[Dictionary]:
        """Leave out the sites that another folder has. If two begin one at the same moment, at
        least one sees the other's pages afterwards, and takes its own out again."""
        claims = Claims(self._cluster, self._partitions, self._partition)
        sites = {page.document.id: bare(page.document.site) for page in pages}
        replaced = {} if self._is_searched else self._predecessors(self._partition)
        taken = {*claims.held_by_others({*sites.values()}, replaced)}
        new_text = self._write(
            (page for page in pages if sites[page.document.id] not in taken), notes_new_text=True
        )
        self._partitions.refresh(self._partition)
        taken |= claims.held_by_others({*sites.values()} - taken, replaced).keys()
        if taken:
            ids = self._cluster.scan(self._partition, one_of("claim", taken), "id")
            self._send(Item(str(id_), TOMBSTONE) for id_ in ids)
            self._change(withheld=self._manifest.withheld | taken)
        return new_text

    def _write(self, pages: Iterable[Page], *, notes_new_text: bool = False) -> list[Dictionary]:
        new_text, written = list[Dictionary](), dict[str, Page]()

        def items() -> Iterator[Item]:
            for group in _groups(pages):
                analysed = [analyse(page.document, self.checkpoint.segmenter) for page in group]
                if notes_new_text:
                    new_text.append(Dictionary.of(self._new_text(group, analysed)))
                ids = [str(page.document.id) for page in group]
                written.update(zip(ids, group, strict=True))
                yield from map(Item, ids, records_of(group, analysed))

        if too_large := self._send(items(), may_be_too_large=True):
            self._write(_halved(written[id_], self._cluster) for id_ in too_large)
        return new_text

    def _new_text(self, pages: list[Page], analysed: list[Analysed]) -> list[Analysed]:
        """Of a page that is indexed already, only the lines that it did not have."""
        held = self._held([page.document.id for page in pages])

        def new_in(document: Document, whole: Analysed) -> Analysed:
            if (old := held.get(document.id)) is None or old.document.address_only:
                return whole
            known = {old.document.title, *old.document.text.split("\n")}
            lines = (document.title, *document.text.split("\n"))
            text = "\n".join(line for line in lines if line not in known)
            return analyse(Document(0, "", text=text), self.checkpoint.segmenter)

        return [*map(new_in, (page.document for page in pages), analysed)]

    def _held(self, ids: Sequence[int]) -> dict[int, Page]:
        asked = {"ids": [*map(str, ids)]}
        records = self._cluster.write("POST", f"/{self._partition}/_mget", asked)["docs"]
        if failed := [record["error"] for record in records if "error" in record]:
            raise self._cluster.failure(503, failed[0])
        sources = ((int(record["_id"]), record.get("_source", ())) for record in records)
        return {id_: Page.read(source) for id_, source in sources if schema.PAGE in source}

    def _extend_dictionary(self, parts: list[Dictionary]) -> list[str]:
        """Returns the ids of the records that were merged into the new dictionary."""
        if not any(part.terms for part in parts):
            return []
        kept, merged_ids = [*self._manifest.dictionaries], []
        new = Dictionary.merged(parts)
        while kept and kept[-1].grams <= 2 * len(new.grams):
            merged_ids += (old := kept.pop()).ids()
            new = Dictionary.merged([dictionary.download(self._cluster, self._partition, old), new])
        stored, items = new.as_items(self._manifest.mark)
        self._send(items)
        self._change(dictionaries=(*kept, stored))
        return merged_ids


def _groups(items: Iterable[_T], size: int = PAGES_AT_ONCE) -> Iterator[list[_T]]:
    rest = iter(items)
    while group := [*islice(rest, size)]:
        yield group


def _halved(page: Page, cluster: Cluster) -> Page:
    """One page that the cluster will not take must not hold up all those after it."""
    document = page.document
    texts = {name: getattr(document, name) for name in ("text", "aside", "headings", "anchors")}
    name, text = max(texts.items(), key=lambda pair: len(pair[1]))
    if not text:
        raise RemoteIndexError(f"{cluster.name} accepts too small a request for {document.url}.")
    halved: dict[str, Any] = {name: text[: len(text) // 2], "precut": None, "words": None}
    return page._replace(document=replace(document, shortened=True, **halved))
