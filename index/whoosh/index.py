"""The Whoosh index in a data folder: its locks, its rebuilds and its latest reader."""

import shutil
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from datetime import date
from pathlib import Path

from seospider.core.files import version_of
from seospider.core.folder import DataFolder
from seospider.core.locking import locked
from seospider.index.backend import Backend, Signal
from seospider.index.whoosh import commit, signals
from seospider.index.whoosh.reader import WhooshReader
from seospider.index.whoosh.writer import WhooshWriter


class WhooshIndex:
    """Implements `Backend`."""

    def __init__(self, folder: DataFolder, path: Path | None = None) -> None:
        self._folder, self._path = folder, path or folder.index
        self._write_lock = self._path / "write.lock"
        self._rebuild_lock = folder.path / "rebuild.lock"
        self._opening = threading.Lock()
        self._reader: WhooshReader | None = None
        self._watched: Mapping[
            Path, object
        ] = {}  # the files that `_reader` rests on, with versions

    def reader(self, today: date) -> WhooshReader:
        with self._opening:
            if self._reader is None or self._reader.today != today or self._has_changed():
                self._reader, self._watched = self._open(today)
            return self._reader

    def _has_changed(self) -> bool:
        return any(version_of(path) != version for path, version in self._watched.items())

    def _open(self, today: date) -> tuple[WhooshReader, Mapping[Path, object]]:
        # Versions are noted before the files are read, so a change in between is seen next time.
        paths = [signals.signal_path(self._path, signal) for signal in Signal]
        watched = {path: version_of(path) for path in paths}
        latest = commit.read_commit(self._path)
        watched[commit.contents_path(self._path, latest.generation)] = latest.file_version
        watched[commit.contents_path(self._path, latest.generation + 1)] = None
        return WhooshReader(self._path, latest, today), watched

    @contextmanager
    def writer(self) -> Iterator[WhooshWriter]:
        self._path.mkdir(parents=True, exist_ok=True)
        with _holding(self._write_lock):
            signals.discard_unusable_signals(self._path)
            yield WhooshWriter(self._path)

    def rebuild(self, catch_up: Callable[[Backend], object]) -> None:
        scratch = self._folder.path / "index.new"
        new = WhooshIndex(self._folder, scratch)
        with _holding(self._rebuild_lock):
            try:
                shutil.rmtree(scratch, ignore_errors=True)
                catch_up(new)
                with self.writer() as writer:
                    catch_up(new)
                    writer.adopt(scratch)
            finally:
                shutil.rmtree(scratch, ignore_errors=True)

    def is_outdated(self) -> bool:
        return commit.is_outdated(self._path)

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


def _holding(lock: Path) -> AbstractContextManager[object]:
    from filelock import FileLock  # it is slow to import, and a search takes no lock

    return FileLock(lock)
