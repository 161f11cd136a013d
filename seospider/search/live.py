"""Keeping a searcher in step with the index and the owner's files."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

from seospider.core.errors import InputError, SeospiderError, StaleReaderError
from seospider.core.files import version_of
from seospider.core.folder import DataFolder
from seospider.index.analysis.dictionaries import STOP_WORDS, SYNONYMS, read_lexicon
from seospider.index.backend import Backend, IndexReader
from seospider.index.opening import open_index
from seospider.index.query.conditions import EVERYTHING, Equals, any_of
from seospider.search.masking import mask_for
from seospider.search.pins import PINS, Pins, read_pins
from seospider.search.searcher import Searcher
from seospider.search.site_rules import as_configured

RETRIES = 3

_T = TypeVar("_T")

logger = logging.getLogger("seospider.search")


class _Watched(Generic[_T]):
    """What is read from some files, kept until one of them changes.

    A mistake in them is raised the first time. Later it is logged, since a slip in an edit must
    not take the search page down.
    """

    def __init__(self, read: Callable[[], _T], *paths: Path) -> None:
        self._read, self._paths = read, paths
        self._versions = [*map(version_of, paths)]
        self._value = read()

    def value(self) -> _T:
        if (versions := [*map(version_of, self._paths)]) != self._versions:
            self._versions = versions
            try:
                self._value = self._read()
            except InputError as error:
                logger.error("%s Until that is mended, its earlier version applies.", error)
        return self._value


class LiveSearcher:
    def __init__(self, folder: DataFolder, *, private: bool) -> None:
        """Raises at once if there is no index to search, or a mistake in the owner's files."""
        self._configured = _Watched(partial(open_index, folder), folder.settings_file)
        self._index, self._private = self._configured.value(), private
        self._configs = _Watched(folder.site_configs, folder.sites_file)
        self._mask = _Watched(
            lambda: mask_for(folder.settings(), private=private), folder.settings_file
        )
        self._pins = _Watched(partial(read_pins, folder.path / PINS), folder.path / PINS)
        lists = (folder.path / SYNONYMS, folder.path / STOP_WORDS)
        self._lexicon = _Watched(partial(read_lexicon, folder), *lists)
        self._lock = threading.Lock()
        self._made_from: object = None
        self._checked: Pins | None = None
        self.use(lambda _: None)

    def use(self, work: Callable[[Searcher], _T]) -> _T:
        """With the latest searcher, and again if the index changes under it."""
        for _ in range(RETRIES):
            with suppress(StaleReaderError):
                return work(self._current())
        return work(self._current())

    def _reader(self, today: date) -> IndexReader:
        """When the settings name another index, the old one answers until the folder's pages are
        in that."""
        if (configured := self._configured.value()) is not self._index:
            with suppress(SeospiderError):
                if configured.count_own(EVERYTHING) or not self._has_pages(self._index):
                    self._index = configured
        return self._index.reader(today)

    @staticmethod
    def _has_pages(index: Backend) -> bool:
        with suppress(SeospiderError):
            return index.count_own(EVERYTHING) > 0
        return False

    def _current(self) -> Searcher:
        today = date.today()
        reader = self._reader(today)  # outside the lock, so that none waits for a reopen
        with self._lock:
            configs, mask = self._configs.value(), self._mask.value()
            pins, lexicon = self._pins.value(), self._lexicon.value()
            if (sources := (reader, today, configs, mask, pins, lexicon)) != self._made_from:
                self._searcher = Searcher(
                    as_configured(reader, configs, mask, private=self._private),
                    replace(lexicon, segmenter=reader.checkpoint.segmenter),
                    pins,
                    [name for _, fields in configs.given("fields") for name, _ in fields],
                    today,
                    mask,
                )
                self._made_from = sources
            if pins is not self._checked:
                self._checked = pins
                _warn_of_idle_pins(pins, reader)
            return self._searcher


def _warn_of_idle_pins(pins: Pins, reader: IndexReader) -> None:
    for number, addresses in pins.lines.items():
        if not reader.count(any_of(*(Equals("url", url) for url in addresses))):
            logger.warning(
                "%s, line %d: %s is not indexed, so it is not shown.", PINS, number, addresses[0]
            )
