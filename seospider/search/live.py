"""Keeping a searcher in step with the index and the user's word lists."""

import threading
from datetime import date

from seospider.core.files import version_of
from seospider.core.folder import DataFolder
from seospider.index.analysis.dictionaries import STOP_WORDS, SYNONYMS, read_lexicon
from seospider.index.opening import open_index
from seospider.search.searcher import Searcher


class LiveSearcher:
    def __init__(self, folder: DataFolder) -> None:
        """Raises at once if there is no index to search."""
        self._folder, self._index = folder, open_index(folder)
        self._word_lists = [folder.path / SYNONYMS, folder.path / STOP_WORDS]
        self._lock = threading.Lock()
        self._made_from: object = None
        self.current()

    def current(self) -> Searcher:
        with self._lock:
            today = date.today()
            reader = self._index.reader(today)
            sources = (reader, today, *map(version_of, self._word_lists))
            if sources != self._made_from:
                lexicon = read_lexicon(self._folder, reader.checkpoint.segmenter)
                self._searcher, self._made_from = Searcher(reader, lexicon, today), sources
            return self._searcher
