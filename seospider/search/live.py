"""Keeping a searcher in step with the index and the owner's files."""

import logging
import operator
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import partial
from typing import TypeVar

from seospider.core.audience import AccessRules, Audience
from seospider.core.errors import SeospiderError
from seospider.core.folder import DataFolder
from seospider.core.personal_data import NO_MASK
from seospider.core.site_config import SiteConfigs
from seospider.core.watching import Watched
from seospider.index.analysis.dictionaries import STOP_WORDS, SYNONYMS, read_lexicon
from seospider.index.backend import Backend, IndexReader
from seospider.index.opening import open_index
from seospider.index.query.conditions import EVERYTHING, Equals, all_of, any_of
from seospider.search.following import Follower
from seospider.search.masking import mask_for
from seospider.search.owners_lists import OwnersLists, files_of_lists
from seospider.search.pins import PINS, Pins
from seospider.search.searcher import Searcher
from seospider.search.site_rules import ConfiguredReader
from seospider.search.withholding import shown_of_others, shown_to
from seospider.store.access import Indexed

_T = TypeVar("_T")

logger = logging.getLogger("seospider.search")


class LiveSearcher:
    def __init__(self, folder: DataFolder) -> None:
        """Raises at once if there is no index to search, or a mistake in the owner's files."""
        self._configured = Watched(partial(open_index, folder), folder.settings_file)
        self._index, self._follower = self._configured.value(), Follower(folder)
        self._configs = Watched(folder.site_configs, folder.sites_file)
        self._mask = Watched(
            lambda: mask_for(folder.settings(), private=False), folder.settings_file
        )
        self._lists = Watched(partial(OwnersLists.read, folder), *files_of_lists(folder))
        lists = (folder.path / SYNONYMS, folder.path / STOP_WORDS)
        self._lexicon = Watched(partial(read_lexicon, folder), *lists)
        self._lock = threading.Lock()
        self._searchers: dict[Audience, tuple[Sequence[object], Searcher]] = {}
        self._checked: Pins | None = None
        self._indexed: AccessRules = {}

    def use(self, work: Callable[[Searcher], _T], viewer: Audience = Audience.OWNER) -> _T:
        """Call `work` with the latest searcher, and again if the index changes meanwhile."""
        configs = self.follow_rules()
        today, indexed = date.today(), self._follower.indexed
        return self._backend().read(
            today, lambda reader: work(self._searcher(reader, viewer, configs, indexed, today))
        )

    def follow_rules(self) -> SiteConfigs:
        """Have the index take up any change to `sites.toml`. That may take a while."""
        with self._lock:
            configs = self._configs.value()
            self._follower.note(configs)
        self._follower.catch_up(self._index)
        return configs

    def close(self) -> None:
        self._follower.wait()

    def _backend(self) -> Backend:
        """The index to search. When the settings name another, the old one answers until the new
        one has the folder's pages."""
        if (configured := self._configured.value()) is not self._index:
            with suppress(SeospiderError):
                if configured.count_own(EVERYTHING) or not self._has_pages(self._index):
                    self._index = configured
        return self._index

    @staticmethod
    def _has_pages(index: Backend) -> bool:
        with suppress(SeospiderError):
            return index.count_own(EVERYTHING) > 0
        return False

    def _searcher(
        self,
        reader: IndexReader,
        viewer: Audience,
        configs: SiteConfigs,
        indexed: Indexed,
        today: date,
    ) -> Searcher:
        with self._lock:
            # An embedded index may still answer from a commit that predates the new rules.
            if not self._index.is_embedded or reader.checkpoint.revision >= indexed.revision:
                self._indexed = indexed.rules
            self._searchers = {k: v for k, v in self._searchers.items() if v[0][0] is reader}
            mask = NO_MASK if viewer is Audience.OWNER else self._mask.value()
            lists, lexicon, rules = self._lists.value(), self._lexicon.value(), self._follower.rules
            sources = (
                reader,
                configs,
                mask,
                lists,
                lexicon,
                rules,
                self._indexed,
                self._follower.own_sites,
            )
            made_from, searcher = self._searchers.get(viewer, ((), None))
            if searcher is None or not all(map(operator.is_, sources, made_from)):
                visible = shown_to(viewer, rules, self._indexed)
                if not self._index.is_embedded:
                    of_others = shown_of_others(viewer, rules, self._follower.own_sites)
                    visible = all_of(visible, of_others)
                searcher = Searcher(
                    ConfiguredReader(reader, visible, mask),
                    replace(lexicon, segmenter=reader.checkpoint.segmenter),
                    lists,
                    configs,
                    today,
                    mask,
                )
                self._searchers[viewer] = sources, searcher
            if lists.pins is not self._checked:
                self._checked = lists.pins
                _warn_of_idle_pins(lists.pins, reader)
            return searcher


def _warn_of_idle_pins(pins: Pins, reader: IndexReader) -> None:
    for number, addresses in pins.lines.items():
        if not reader.count(any_of(*(Equals("url", url) for url in addresses))):
            logger.warning(
                "%s, line %d: %s is not indexed, so it is not shown.", PINS, number, addresses[0]
            )
