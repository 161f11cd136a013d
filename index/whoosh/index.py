"""The Whoosh index in a data folder: its locks, its rebuilds and its latest reader."""

import shutil
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import NamedTuple, TypeVar

from seospider.core.files import version_of
from seospider.core.folder import DataFolder
from seospider.core.locking import holding, locked
from seospider.index.backend import Backend, Checkpoint, Conflict, IndexReader, Signal
from seospider.index.query.conditions import Condition
from seospider.index.whoosh import commit, signals
from seospider.index.whoosh.reader import WhooshReader
from seospider.index.whoosh.writer import WhooshWriter

_T = TypeVar("_T")


class _Opened(NamedTuple):
    """A reader, and the versions of the files that it rests on."""

    reader: WhooshReader
    commit_files: Mapping[Path, object]
    signal_files: Mapping[Path, object]

    def is_current(self, today: date) -> bool:
        files = (self.commit_files, self.signal_files)
        return self.reader.today == today and all(map(_are_unchanged, files))


def _are_unchanged(versions: Mapping[Path, object]) -> bool:
    return all(version_of(path) == version for path, version in versions.items())


class WhooshIndex:
    """Implements `Backend`."""

    is_embedded = True

    def __init__(self, folder: DataFolder, path: Path | None = None) -> None:
        self._folder, self._path = folder, path or folder.index
        self._write_lock = self._path / "write.lock"
        self._rebuild_lock = folder.path / "rebuild.lock"
        self._opening = threading.Lock()
        self._opened: _Opened | None = None

    def reader(self, today: date) -> WhooshReader:
        """While one thread opens a new commit, the others go on with the last."""
        opened = self._opened
        if opened is None:
            self._opening.acquire()
        elif opened.is_current(today) or not self._opening.acquire(blocking=False):
            return opened.reader
        try:
            if not (self._opened and self._opened.is_current(today)):
                self._opened = self._open(today, self._opened)
            return self._opened.reader
        finally:
            self._opening.release()

    def read(self, today: date, work: Callable[[IndexReader], _T]) -> _T:
        return work(self.reader(today))

    def _open(self, today: date, last: _Opened | None) -> _Opened:
        # Versions are noted before the files are read, so a change in between is seen next time.
        paths = [signals.signal_path(self._path, signal) for signal in Signal]
        signal_files = {path: version_of(path) for path in paths}
        if last and _are_unchanged(last.commit_files):
            return _Opened(last.reader.with_new_signals(today), last.commit_files, signal_files)
        latest = commit.read_commit(self._path, last.reader.segments if last else ())
        commit_files = {
            commit.contents_path(self._path, latest.generation): latest.file_version,
            commit.contents_path(self._path, latest.generation + 1): None,
        }
        return _Opened(WhooshReader.of(self._path, latest, today), commit_files, signal_files)

    def count_own(self, condition: Condition) -> int:
        return self.reader(date.today()).count(condition)

    def own_revision(self) -> int:
        return self.reader(date.today()).checkpoint.revision

    def conflicts(self) -> list[Conflict]:
        return []

    @contextmanager
    def writer(self) -> Iterator[WhooshWriter]:
        self._path.mkdir(parents=True, exist_ok=True)
        with holding(self._write_lock):
            signals.discard_unusable_signals(self._path)
            yield WhooshWriter(self._path)

    def rebuild(self, catch_up: Callable[[Backend], object], *, takes_over: bool = False) -> None:  # noqa: ARG002
        scratch = self._folder.path / "index.new"
        new = WhooshIndex(self._folder, scratch)
        with holding(self._rebuild_lock):
            try:
                shutil.rmtree(scratch, ignore_errors=True)
                catch_up(new)
                with self.writer() as writer:
                    catch_up(new)
                    writer.adopt(scratch)
            finally:
                shutil.rmtree(scratch, ignore_errors=True)

    def local_checkpoint(self) -> Checkpoint:
        return commit.read_checkpoint(self._path)

    def copy_to(self, backup: DataFolder) -> None:
        backup.index.mkdir(parents=True)
        with locked(self._write_lock, shared=True):
            for path in filter(Path.is_file, self._path.glob("*")):
                shutil.copyfile(path, backup.index / path.name)

    @contextmanager
    def idle(self) -> Iterator[None]:
        with locked(self._rebuild_lock, wait=False), locked(self._write_lock, wait=False):
            yield

    def writable_paths(self) -> list[Path]:
        return [self._path, self._write_lock, self._rebuild_lock]

    def delete(self) -> None:
        if self._path.exists():
            with holding(self._write_lock):
                shutil.rmtree(self._path)
