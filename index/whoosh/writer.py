"""The only code that changes the index."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from seospider.core.errors import DamagedIndexError, NoIndexError, OutdatedIndexError
from seospider.index.backend import NO_SIGNALS, Checkpoint, Signal, Signals
from seospider.index.document import Document
from seospider.index.whoosh import building
from seospider.index.whoosh.columns import MOST_PAGES
from seospider.index.whoosh.commit import Commit, latest_generation, read_commit, write_commit
from seospider.index.whoosh.doc_values import DIGESTS
from seospider.index.whoosh.merging import SEGMENT_SIZE, Sizes, choose_merges
from seospider.index.whoosh.signals import signal_path, write_signal

# Copying a segment's stored pages costs about as much as indexing this share of them again.
WORTH_A_SUCCESSOR = 0.01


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
        self._synced = {segment.info.id for segment in commit.segments}

    def clear(self, checkpoint: Checkpoint) -> None:
        self._segments, self.checkpoint = [], checkpoint

    def upsert(self, documents: Sequence[Document], signals: Signals = NO_SIGNALS) -> None:  # noqa: ARG002
        """Only a document whose text is new to the index is analysed."""
        new = {document.id: document for document in documents}
        for place, segment in enumerate(self._segments):
            numbers, changed = segment.numbers_of(new), {}
            held = segment.doc_values[numbers][["id", *DIGESTS]].tolist()
            for number, (id_, held_metadata, held_text) in zip(numbers.tolist(), held, strict=True):
                metadata, text = new[id_].digests()
                if text == held_text:
                    document = new.pop(id_)
                    if metadata != held_metadata:
                        changed[number] = document
            if len(changed) >= WORTH_A_SUCCESSOR * segment.info.count:
                self._segments[place] = building.with_metadata(self._folder, segment, changed)
            else:
                new |= {document.id: document for document in changed.values()}
        self.delete(new)
        for batch in _segment_sized(new.values()):
            segment = building.from_documents(self._folder, batch, self.checkpoint.segmenter)
            self._segments.append(segment)

    def delete(self, ids: Collection[int]) -> None:
        for segment in self._segments:
            segment.delete(segment.numbers_of(ids))

    def has_signal(self, signal: Signal) -> bool:
        return signal_path(self._folder, signal).exists()

    def set_signals(self, signals: Signals) -> None:
        for signal, values in signals.items():
            write_signal(self._folder, signal, values)

    def end_conflicts(self, sites: Collection[str]) -> None:
        """No other folder writes here, so there are none."""

    def adopt(self, other: Path) -> None:
        """Replace everything with the index in `other`, whose files are moved here."""
        commit = read_commit(other)
        for segment in commit.segments:
            for path in segment.files(other):
                path.rename(self._folder / path.name)
        self._segments, self.checkpoint = commit.segments, commit.checkpoint
        self._synced = {segment.info.id for segment in commit.segments}
        self.commit(commit.checkpoint.revision)

    def commit(self, revision: int, *, more_to_come: bool = False) -> None:
        checkpoint = replace(self.checkpoint, revision=revision)
        self._merge(more_to_come)
        self._generation += 1
        new = [segment for segment in self._segments if segment.info.id not in self._synced]
        new_files = [path for segment in new for path in segment.files(self._folder)]
        write_commit(self._folder, Commit(self._generation, self._segments, checkpoint), new_files)
        self.checkpoint = checkpoint
        self._synced.update(segment.info.id for segment in new)

    def _merge(self, more_to_come: bool) -> None:
        segments = [segment for segment in self._segments if segment.live.any()]
        sizes = [
            Sizes(one.live_size(), int(one.doc_values["size"].sum()), int(one.live.sum()))
            for one in segments
        ]
        groups = choose_merges(sizes, more_to_come=more_to_come)
        merged = [building.merged(self._folder, [segments[n] for n in group]) for group in groups]
        gone = {place for group in groups for place in group}
        self._segments = [one for n, one in enumerate(segments) if n not in gone] + merged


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
