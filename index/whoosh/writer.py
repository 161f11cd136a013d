"""The only code that changes the index."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from seospider.core.errors import DamagedIndexError, NoIndexError, OutdatedIndexError
from seospider.index.backend import NO_SIGNALS, Checkpoint, Signal, Signals
from seospider.index.document import Document
from seospider.index.whoosh.columns import MOST_PAGES
from seospider.index.whoosh.commit import Commit, latest_generation, read_commit, write_commit
from seospider.index.whoosh.merging import SEGMENT_SIZE, Sizes, choose_merge
from seospider.index.whoosh.segment import Segment, write_segment
from seospider.index.whoosh.signals import signal_path, write_signal


class WhooshWriter:
    """Implements `IndexWriter`. Get one from `WhooshIndex.writer`, which holds the write lock."""

    batch_size = SEGMENT_SIZE

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        try:
            commit = read_commit(folder)
        except (NoIndexError, DamagedIndexError, OutdatedIndexError):
            commit = Commit(latest_generation(folder))
        self.checkpoint = commit.checkpoint
        self._generation = commit.generation
        self._segments = commit.segments
        self._unsynced: list[Segment] = []

    def clear(self, checkpoint: Checkpoint) -> None:
        self._segments, self.checkpoint = [], checkpoint

    def upsert(self, documents: Sequence[Document], signals: Signals = NO_SIGNALS) -> None:  # noqa: ARG002
        """A document that the index already holds unchanged is not written again."""
        changed = {document.id: document for document in documents}
        for segment in self._segments:
            held = segment.doc_values[segment.numbers_of(changed)]
            for id_, digest in held[["id", "digest"]].tolist():
                if changed[id_].digest() == digest:
                    del changed[id_]
        self.delete(changed)
        self._write(changed.values())

    def delete(self, ids: Collection[int]) -> None:
        for segment in self._segments:
            segment.delete(segment.numbers_of(ids))

    def has_signal(self, signal: Signal) -> bool:
        return signal_path(self._folder, signal).exists()

    def set_signals(self, signals: Signals) -> None:
        for signal, values in signals.items():
            write_signal(self._folder, signal, values)

    def end_contests(self, sites: Collection[str]) -> None:
        """No other folder writes here, so there are none."""

    def adopt(self, other: Path) -> None:
        """Replace everything with the index in `other`, whose files are moved here."""
        commit = read_commit(other)
        for segment in commit.segments:
            for path in segment.files(other):
                path.rename(self._folder / path.name)
        self._segments, self.checkpoint = commit.segments, commit.checkpoint
        self.commit(commit.checkpoint.revision)

    def commit(self, revision: int, *, more_to_come: bool = False) -> None:
        checkpoint = replace(self.checkpoint, revision=revision)
        self._merge(more_to_come)
        self._generation += 1
        new_files = [path for new in self._unsynced for path in new.files(self._folder)]
        write_commit(self._folder, Commit(self._generation, self._segments, checkpoint), new_files)
        self.checkpoint, self._unsynced = checkpoint, []

    def _merge(self, more_to_come: bool) -> None:
        """Invert the chosen segments' stored pages again, which is faster than merging postings."""
        sizes = [Sizes(s.live_size(), int(s.doc_values["size"].sum())) for s in self._segments]
        chosen = choose_merge(sizes, more_to_come=more_to_come)
        merged = [self._segments.pop(place) for place in sorted(chosen, reverse=True)]
        self._write(chain.from_iterable(segment.documents() for segment in merged))

    def _write(self, documents: Iterable[Document]) -> None:
        for batch in _segment_sized(documents):
            info = write_segment(self._folder, batch, self.checkpoint.segmenter)
            segment = Segment(self._folder, info)
            self._segments.append(segment)
            self._unsynced.append(segment)


def _segment_sized(documents: Iterable[Document]) -> Iterator[list[Document]]:
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        size += document.size
        if size >= SEGMENT_SIZE or len(batch) == MOST_PAGES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
