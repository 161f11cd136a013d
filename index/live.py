"""The searcher for whichever commit is the latest."""

import threading
from pathlib import Path

from seospider.index.commit import contents_path, read_commit
from seospider.index.searcher import Searcher


class LiveIndex:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = threading.Lock()
        self._open()

    def searcher(self) -> Searcher:
        with self._lock:
            if self._stamp[0] is None or self._stamp[1] or self._stamp != self._current_stamp():
                self._open()
            return self._searcher

    def _open(self) -> None:
        commit = read_commit(self._folder)
        self._generation = commit.generation
        self._stamp = self._current_stamp()
        self._searcher = Searcher(commit)

    def _current_stamp(self) -> tuple[int | None, ...]:
        """The ages of our table of contents and of its successor, which should not exist."""
        generations = (self._generation, self._generation + 1)
        return tuple(_modified(contents_path(self._folder, number)) for number in generations)


def _modified(path: Path) -> int | None:
    try:
        return path.stat().st_mtime_ns
    except FileNotFoundError:
        return None
