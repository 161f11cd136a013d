"""Having the index follow `sites.toml` as soon as a search finds that the file has changed."""

import logging
import threading
import time

from seospider.core.audience import AccessRules
from seospider.core.errors import SeospiderError
from seospider.core.folder import DataFolder
from seospider.core.site_config import SiteConfigs
from seospider.core.urls import bare
from seospider.index.backend import Backend
from seospider.store import Store
from seospider.store.access import Indexed
from seospider.store.failures import explaining_failures

RETRY = 10  # seconds between tries, as on a folder that cannot be written to

logger = logging.getLogger("seospider.search")


class Follower:
    """One thread at a time does the work. The others go on, by `withholding.py`."""

    def __init__(self, folder: DataFolder) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._configs: SiteConfigs | None = None
        self._due_at: float | None = None
        self.rules: AccessRules = {}  # the latest that the file has had
        self.indexed = Indexed({})
        self.own_sites = frozenset[str]()  # those whose pages in a shared index are this folder's

    def note(self, configs: SiteConfigs) -> None:
        if configs is self._configs:
            return
        if not configs.is_missing:
            self.rules = configs.access_rules
        elif self._configs is None and self._folder.store.exists():
            with explaining_failures(self._folder), Store(self._folder.store) as store:
                self.rules = store.access.rules()
        self._configs, self._due_at = configs, 0.0

    def catch_up(self, index: Backend) -> None:
        due_at = self._due_at
        if due_at is None or time.monotonic() < due_at or not self._lock.acquire(blocking=False):
            return
        try:
            self._due_at = None
            if self._folder.store.exists():
                self._index_changes(index)
        except SeospiderError as error:
            self._due_at = time.monotonic() + RETRY
            if not due_at:
                logger.warning("The index cannot follow sites.toml yet. %s", error)
        finally:
            self._lock.release()

    def _index_changes(self, index: Backend) -> None:
        with explaining_failures(self._folder), Store(self._folder.store) as store:
            self.indexed = store.access.indexed()
            if self.indexed.rules != self.rules:
                from seospider.indexer.sync import follow_now  # most searches need no indexer

                follow_now(self._folder)
                self.indexed = store.access.indexed()
            if self.rules and not index.is_embedded:
                lost = {contest.site for contest in index.contests() if not contest.is_ours}
                self.own_sites = frozenset(map(bare, store.sites.with_pages())) - lost
