"""The only code that changes the index."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import numpy as np
from filelock import FileLock

from seospider.core.errors import DamagedIndexError, NoIndexError, OutdatedIndexError
from seospider.index.analysis.words import Segmenter, segmenter_for
from seospider.index.document import Document
from seospider.index.whoosh.commit import Commit, latest_generation, read_commit, write_commit
from seospider.index.whoosh.contents import Manifest
from seospider.index.whoosh.merging import SEGMENT_SIZE, Sizes, choose_merge
from seospider.index.whoosh.segment import Segment, write_segment
from seospider.index.whoosh.signals import discard_damaged_signals


@contextmanager
def open_writer(folder: Path) -> Iterator["WhooshWriter"]:
    """Wait for any other writer, in any process, and hold the index until the block ends."""
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "write.lock"):
        discard_damaged_signals(folder)
        yield WhooshWriter(folder)


class WhooshWriter:
    """Changes that readers see all at once, at `commit`, or never.

    A missing, damaged or outdated index opens as an empty one, whose manifest asks for everything.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        try:
            commit = read_commit(folder)
        except (NoIndexError, DamagedIndexError, OutdatedIndexError):
            commit = Commit(latest_generation(folder))
        self.manifest = commit.manifest
        self._generation = commit.generation
        self._segments = commit.segments
        self._unsynced: list[Segment] = []

    def update(self, documents: Sequence[Document], deleted: Collection[int] = ()) -> None:
        """Add or replace `documents` and drop the ids in `deleted`. Unchanged pages stay put."""
        changed = {document.id: document for document in documents}
        ids = [*changed, *deleted]
        for segment in self._segments:
            held = np.flatnonzero(np.isin(segment.doc_values["id"], ids) & segment.live)
            outdated = np.ones(len(held), dtype=bool)
            for place, (id_, digest) in enumerate(
                segment.doc_values[["id", "digest"]][held].tolist()
            ):
                if id_ in changed and changed[id_].digest() == digest:
                    outdated[place] = False
                    del changed[id_]
            segment.delete(held[outdated])
        self._write(changed.values())

    @property
    def segmenter(self) -> Segmenter:
        return segmenter_for(self.manifest.user_words)

    def clear(self, manifest: Manifest) -> None:
        self._segments, self.manifest = [], manifest

    def adopt(self, other: Path) -> None:
        """Replace everything with the index in `other`, whose files are moved here."""
        commit = read_commit(other)
        for segment in commit.segments:
            for path in segment.files(other):
                path.rename(self._folder / path.name)
        self._segments, self.manifest = commit.segments, commit.manifest
        self.commit(commit.manifest)

    def commit(self, manifest: Manifest) -> None:
        self._merge()
        self._generation += 1
        new_files = [path for new in self._unsynced for path in new.files(self._folder)]
        write_commit(self._folder, Commit(self._generation, self._segments, manifest), new_files)
        self.manifest, self._unsynced = manifest, []

    def _merge(self) -> None:
        """Invert the chosen segments' stored pages afresh, which beats merging their postings."""
        sizes = [Sizes(s.live_size(), int(s.doc_values["size"].sum())) for s in self._segments]
        chosen = choose_merge(sizes)
        merged = [self._segments.pop(place) for place in sorted(chosen, reverse=True)]
        self._write(chain.from_iterable(segment.documents() for segment in merged))

    def _write(self, documents: Iterable[Document]) -> None:
        for batch in _segment_sized(documents):
            segment = Segment(self._folder, write_segment(self._folder, batch, self.segmenter))
            self._segments.append(segment)
            self._unsynced.append(segment)


def _segment_sized(documents: Iterable[Document]) -> Iterator[list[Document]]:
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        size += document.size()
        if size >= SEGMENT_SIZE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
