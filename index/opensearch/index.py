"""A data folder's part of an index on OpenSearch: its locks, its rebuilds and its latest reader."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path
from typing import TypeVar

from msgspec import structs

from seospider.core.errors import (
    NoIndexError,
    OutdatedIndexError,
    RemoteIndexError,
    StaleReaderError,
)
from seospider.core.folder import DataFolder
from seospider.core.locking import holding, locked
from seospider.index.backend import Backend, Conflict, IndexReader
from seospider.index.opensearch import schema
from seospider.index.opensearch.batch import Target
from seospider.index.opensearch.claims import Claims
from seospider.index.opensearch.cluster import Cluster, SilenceError
from seospider.index.opensearch.partitions import Manifest, Partitions, all_of_owner
from seospider.index.opensearch.queries import NONE, every, query_for
from seospider.index.opensearch.reader import Dictionaries, OpenSearchReader
from seospider.index.opensearch.receipt import Receipt
from seospider.index.opensearch.retrieval import Retrieval, counting
from seospider.index.opensearch.settings import Settings
from seospider.index.opensearch.writer import OpenSearchWriter
from seospider.index.query.conditions import Condition

# Seconds for which searches fail at once, so that visitors do not pile up, after the cluster has
# left even the request for the manifests unanswered. One slow query says nothing of the others.
REST = 2
RETRIES = 3  # of a search under which the index changes

_T = TypeVar("_T")


class OpenSearchIndex:
    """Implements `Backend`."""

    is_embedded = False

    def __init__(self, target: Target) -> None:
        self._target, self._rebuilt = target, target._replace(is_rebuild=True)
        self._cluster, self._partitions = target.cluster, target.partitions
        self._write_lock = target.receipt.with_suffix(".lock")
        self._rebuild_lock = target.folder.path / "rebuild.lock"
        self._dictionaries, self._session = Dictionaries(target.cluster), os.urandom(4).hex()
        self._reader: OpenSearchReader | None = None
        self._trusted: OpenSearchReader | None = None  # `_reader`, unless its last use failed
        self._resting_until = 0.0

    @classmethod
    def of(cls, folder: DataFolder) -> "OpenSearchIndex":
        settings = Settings.of(folder)
        cluster = Cluster(settings)
        return cls(Target(folder, settings, cluster, Partitions(cluster, settings)))

    def reader(self, today: date) -> OpenSearchReader:
        """Each call asks for the manifests, so a search never shows what a commit has removed."""
        manifests, last, alias = self._manifests(), self._reader, self._partitions.alias
        if last and (last.manifests, last.today) == (manifests, today):
            self._trusted = last
            return last
        if not manifests:
            raise NoIndexError(
                f"{self._cluster.name} has no index {alias} yet. "
                "Fill it with a crawl or with `seospider reindex`."
            )
        edition = schema.edition()
        if others := [str(one.place) for one in manifests.values() if one.edition != edition]:
            raise OutdatedIndexError(
                f"The pages that {', '.join(others)} wrote in {alias} are of another version of "
                "seospider or of its libraries. Install the same there and here, then crawl there."
            )
        retrieval = Retrieval(self._cluster, self._partitions, self._session)
        reader = OpenSearchReader(retrieval, self._dictionaries, manifests, today)
        self._reader = self._trusted = reader
        return reader

    def read(self, today: date, work: Callable[[IndexReader], _T]) -> _T:
        """The last reader is tried first, which saves asking for the manifests beforehand."""
        if (last := self._trusted) and last.today == today:
            try:
                with last.confirming():
                    return work(last)
            except RemoteIndexError as error:
                self._trusted = None
                if not isinstance(error, StaleReaderError):
                    raise
        for _ in range(RETRIES):
            with suppress(StaleReaderError):
                return work(self.reader(today))
        return work(self.reader(today))

    def _manifests(self) -> dict[str, Manifest]:
        if time.monotonic() < self._resting_until:
            raise SilenceError(f"{self._cluster.name} does not answer.")
        try:
            return self._partitions.manifests()
        except SilenceError:
            self._resting_until = time.monotonic() + REST
            raise

    def count_own(self, condition: Condition) -> int:
        self.reader(date.today())
        partition = Receipt.read(self._target.receipt).partition
        own = {"wildcard": {"_index": all_of_owner(partition)}} if partition else NONE
        answer = self._cluster.search(
            self._partitions.alias, counting(every(own, query_for(condition)))
        )
        return int(answer["hits"]["total"]["value"])

    def own_revision(self) -> int:
        manifest = self._manifests().get(Receipt.read(self._target.receipt).partition)
        return manifest.checkpoint.revision if manifest else 0

    def conflicts(self) -> list[Conflict]:
        partition = Receipt.read(self._target.receipt).partition
        manifest = self._partitions.includes(partition) and self._partitions.manifest(partition)
        claims = Claims(self._cluster, self._partitions, partition)
        return [*claims.conflicts(manifest)] if manifest else []

    @contextmanager
    def writer(self) -> Iterator[OpenSearchWriter]:
        with suppress(BlockingIOError), locked(self._rebuild_lock, wait=False):
            self._clear_up_last_rebuild()
        with holding(self._write_lock):
            yield OpenSearchWriter(self._target)

    def rebuild(self, catch_up: Callable[[Backend], object], *, takes_over: bool = False) -> None:
        new = OpenSearchIndex(self._rebuilt._replace(takes_over=takes_over))
        with holding(self._rebuild_lock):
            self._clear_up_last_rebuild()
            catch_up(new)
            with holding(self._write_lock):
                catch_up(new)
                partition = Receipt.read(self._rebuilt.receipt).partition
                self._target.swap_in(partition)
                self._rebuilt.receipt.replace(self._target.receipt)

    def _clear_up_last_rebuild(self) -> None:
        """Finish or discard an interrupted rebuild. Call it while holding the rebuild lock."""
        if (receipt := self._rebuilt.receipt).exists():
            partition = Receipt.read(receipt).partition
            is_searched = self._partitions.existing().get(partition)
            if is_searched:  # the rebuild lacked only this last step
                receipt.replace(self._target.receipt)
            elif is_searched is not None:
                self._partitions.delete(partition)
            receipt.unlink(missing_ok=True)

    def local_checkpoint(self) -> None:
        """Checks only the receipt, so that a folder opens while the cluster is unreachable."""
        receipt = Receipt.read(self._target.receipt)
        if receipt.marks and receipt.edition != schema.edition():
            raise OutdatedIndexError(f"{receipt.partition} is of another version of seospider.")

    def copy_to(self, backup: DataFolder) -> None:
        """Copy the receipt without its marks, so that a restored backup fills a new partition."""
        structs.replace(Receipt.read(self._target.receipt), marks=()).write(backup.receipt)

    @contextmanager
    def idle(self) -> Iterator[None]:
        with locked(self._rebuild_lock, wait=False), locked(self._write_lock, wait=False):
            yield

    def writable_paths(self) -> list[Path]:
        return [self._target.receipt, self._write_lock, self._rebuild_lock]
