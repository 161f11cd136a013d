"""One batch of writes to a partition.

The manifest takes the next version, the records are written with that version, and only when each
has been acknowledged does the manifest take the changes that rest on them, such as a checkpoint.
After a failure the same records are written again, in a batch with a higher version.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import structs

from seospider.core.batches import batched
from seospider.core.errors import RemoteIndexError
from seospider.core.folder import DataFolder
from seospider.index.analysis.documents import Analysed, analyse
from seospider.index.opensearch import schema
from seospider.index.opensearch.bulk import Bulk, Item
from seospider.index.opensearch.cluster import Cluster
from seospider.index.opensearch.pages import TOMBSTONE, StoredPage, records_of
from seospider.index.opensearch.partitions import (
    MANIFEST,
    Manifest,
    Partitions,
    Place,
    write_alias_of,
)
from seospider.index.opensearch.receipt import Receipt, forget_left
from seospider.index.opensearch.settings import Settings

PAGES_AT_ONCE = 250  # that are fetched or analysed together
_SHORTENABLE = ("text", "aside", "headings", "emphasis", "anchors", "fields", "images")

Watcher = Callable[[list[StoredPage], list[Analysed]], None]


class Target(NamedTuple):
    """Where a folder writes."""

    folder: DataFolder
    settings: Settings
    cluster: Cluster
    partitions: Partitions
    is_rebuild: bool = False  # then the caller swaps the partition in
    takes_over: bool = False  # even from another copy of the folder

    @property
    def receipt(self) -> Path:
        return self.folder.receipt.with_suffix(".new.json" if self.is_rebuild else ".json")

    @property
    def place(self) -> Place:
        return Place.of(self.folder.path)

    def predecessors(self, partition: str) -> dict[str, Manifest | None]:
        return self.partitions.predecessors(
            partition, Receipt.read(self.folder.receipt), self.place
        )

    def swap_in(self, partition: str) -> None:
        replaced = self.predecessors(partition)
        self.partitions.swap_in(partition, replaced)
        forget_left(self.folder, replaced)


class Batch:
    def __init__(self, target: Target, partition: str, replaces: str, last: Manifest) -> None:
        """Begin the batch. `replaces` is recorded in the receipt."""
        self.cluster, self.partition, self.manifest = target.cluster, partition, last
        self._partitions = target.partitions
        self._bulk = Bulk(target.cluster, write_alias_of(partition))
        self._obsolete: list[str] = []
        mark = os.urandom(8).hex()
        Receipt(partition, replaces, last.edition, (last.mark, mark)).write(target.receipt)
        self.change(mark=mark, place=target.place)
        self._write_manifest()

    def finish(self) -> Manifest:
        self.refresh()
        self._write_manifest()
        self.refresh()
        self.send(Item(id_, None) for id_ in self._obsolete)
        return self.manifest

    def change(self, **changes: Any) -> None:
        """Change the manifest that `finish` will write."""
        self.manifest = structs.replace(self.manifest, **changes)

    def discard_afterwards(self, ids: Iterable[str]) -> None:
        """Have `finish` delete these records, which only the previous manifest needs."""
        self._obsolete += ids

    def refresh(self) -> None:
        self._partitions.refresh(self.partition)

    def send(self, items: Iterable[Item]) -> None:
        if self._send(items):
            raise RemoteIndexError(f"{self.cluster.name} has too low a limit on a request's size.")

    def delete_pages(self, ids: Iterable[int]) -> None:
        self.send(Item(str(id_), TOMBSTONE) for id_ in ids)

    def write_pages(self, pages: Sequence[StoredPage], watch: Watcher = lambda *_: None) -> None:
        """`watch` is called with each group of pages just before it is sent."""

        def items() -> Iterator[Item]:
            for group in batched(pages, PAGES_AT_ONCE):
                segmenter = self.manifest.checkpoint.segmenter
                analysed = [analyse(page.document, segmenter) for page in group]
                watch(group, analysed)
                ids = (str(page.document.id) for page in group)
                yield from map(Item, ids, records_of(group, analysed))

        if too_large := {*map(int, self._send(items()))}:
            self.write_pages([self._halved(one) for one in pages if one.document.id in too_large])

    def read_pages(self, ids: Iterable[int]) -> Iterator[StoredPage]:
        """The stored pages with these ids. Ids that the partition lacks are skipped."""
        for some in batched(map(str, ids), PAGES_AT_ONCE):
            answer = self.cluster.write("POST", f"/{self.partition}/_mget", {"ids": some})
            for record in answer["docs"]:
                if "error" in record:
                    raise self.cluster.failure(503, record["error"])
                if schema.PAGE in record.get("_source", ()):
                    yield StoredPage.read(record["_source"])

    def _write_manifest(self) -> None:
        self.change(version=self.manifest.version + 1)
        self.send([Item(MANIFEST, {"content": self.manifest})])

    def _send(self, items: Iterable[Item]) -> list[str]:
        """Returns the ids of the items that are too large."""
        superseded, too_large = self._bulk.send(items, self.manifest.version)
        if superseded:
            raise RemoteIndexError(f"Another copy of this folder is writing to {self.partition}.")
        return too_large

    def _halved(self, page: StoredPage) -> StoredPage:
        """Halve the longest field, so that one oversized page does not hold up the rest."""
        document = page.document
        name = max(_SHORTENABLE, key=lambda name: len(str(getattr(document, name))))
        if not (value := getattr(document, name)):
            raise RemoteIndexError(f"{document.url} is too large for {self.cluster.name}.")
        halved: dict[str, Any] = {name: value[: len(value) // 2], "precut": None, "words": None}
        return page._replace(document=replace(document, shortened=True, **halved))
