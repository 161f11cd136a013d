"""Keeping a searcher in step with the index and the owner's files."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date

from seospider.core.errors import InputError
from seospider.core.files import version_of
from seospider.core.folder import DataFolder
from seospider.index.analysis.dictionaries import STOP_WORDS, SYNONYMS, read_lexicon
from seospider.index.opening import open_index
from seospider.search.pins import PINS, read_pins
from seospider.search.searcher import Searcher
from seospider.search.site_rules import as_configured

logger = logging.getLogger("seospider.search")


class LiveSearcher:
    def __init__(self, folder: DataFolder, *, private: bool) -> None:
        """Raises at once if there is no index to search, or a mistake in the owner's files."""
        self._folder, self._index, self._private = folder, open_index(folder), private
        self._files = [folder.path / SYNONYMS, folder.path / STOP_WORDS, folder.sites_file]
        self._files.append(folder.path / PINS)
        self._configs, self._pins = folder.site_configs(), read_pins(folder.path / PINS)
        self._lock = threading.Lock()
        self._made_from: object = None
        self.current()

    def current(self) -> Searcher:
        with self._lock:
            today = date.today()
            reader = self._index.reader(today)
            sources = (reader, today, *map(version_of, self._files))
            if sources != self._made_from:
                self._reload_configs()
                lexicon = read_lexicon(self._folder, reader.checkpoint.segmenter)
                visible = as_configured(reader, self._configs, private=self._private)
                self._searcher = Searcher(visible, lexicon, self._pins, today)
                self._made_from = sources
            return self._searcher

    def _reload_configs(self) -> None:
        """A slip in an edit must not take the search page down."""
        with _logging_mistakes():
            self._configs = self._folder.site_configs()
        with _logging_mistakes():
            self._pins = read_pins(self._folder.path / PINS)


@contextmanager
def _logging_mistakes() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        logger.error("%s Until that is mended, its earlier version applies.", error)
