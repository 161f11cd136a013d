"""The searcher for whichever commit is the latest."""

import threading
from collections.abc import Callable
from datetime import date, datetime, time
from pathlib import Path

from seospider.index.analysis.lexicon import Lexicon
from seospider.index.analysis.words import Segmenter, segmenter_for
from seospider.index.whoosh.commit import contents_path, latest_generation, read_commit
from seospider.index.whoosh.signals import Signal
from seospider.search.searcher import Searcher


class LiveIndex:
    def __init__(
        self, folder: Path, read_lexicon: Callable[[Segmenter], Lexicon], word_lists: list[Path]
    ) -> None:
        self._folder, self._read_lexicon, self._word_lists = folder, read_lexicon, word_lists
        self._lock = threading.Lock()
        self._open()

    def searcher(self) -> Searcher:
        with self._lock:
            if self._stamp != _stamp(self._watched):
                self._open()
            return self._searcher

    def _open(self) -> None:
        # Stamped before reading, so a commit that lands meanwhile is noticed next time.
        generation = latest_generation(self._folder)
        watched = [contents_path(self._folder, generation), *self._word_lists]
        watched += [signal.path(self._folder) for signal in Signal]
        stamp = _stamp(watched)
        commit = read_commit(self._folder)
        lexicon = self._read_lexicon(segmenter_for(commit.manifest.user_words))
        self._searcher = Searcher(
            self._folder, commit, lexicon, datetime.combine(date.today(), time.max)
        )
        self._watched = [*watched, contents_path(self._folder, generation + 1)]
        self._stamp = (*stamp, None) if commit.generation == generation else ()


def _stamp(paths: list[Path]) -> tuple[object, ...]:
    return (date.today(), *map(_identity, paths))


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        stat = path.stat()
    except FileNotFoundError:
        return None
    return stat.st_ino, stat.st_mtime_ns
