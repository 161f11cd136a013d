"""Having the index follow `sites.toml` as soon as a search finds that the file has changed."""

import logging
import threading
import time
from typing import TYPE_CHECKING

from seospider.core.audience import AccessRules
from seospider.core.errors import SeospiderError
from seospider.core.folder import DataFolder
from seospider.core.site_config import SiteConfigs
from seospider.core.urls import bare
from seospider.index.backend import Backend
from seospider.indexer.owners_labels import are_labels_followed
from seospider.store import Store
from seospider.store.access import Indexed
from seospider.store.failures import explaining_failures

if TYPE_CHECKING:
    from seospider.indexer.audiences import Change

RETRY = 10  # seconds between tries, as on a folder that cannot be written to
MOST_AWAITED = 100  # pages that a change restricts; following more takes over a second

logger = logging.getLogger("seospider.search")


class Follower:
    """One search waits for the update. Others go on meanwhile, filtered by `withholding.py`."""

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
        """Returns when the index follows the rules, or sooner if a search need not wait."""
        due_at = self._due_at
        if due_at is None or time.monotonic() < due_at or not self._lock.acquire(blocking=False):
            return
        self._due_at, can_answer = None, threading.Event()
        threading.Thread(target=self._work, args=(index, can_answer, due_at), daemon=False).start()
        can_answer.wait()

    def wait(self) -> None:
        with self._lock:
            pass

    def _work(self, index: Backend, can_answer: threading.Event, retried: float) -> None:
        try:
            if self._folder.store.exists():
                with explaining_failures(self._folder), Store(self._folder.store) as store:
                    self._follow(store, index, can_answer)
        except SeospiderError as error:
            self._due_at = time.monotonic() + RETRY
            if not retried:
                logger.warning("The index cannot follow sites.toml yet. %s", error)
        finally:
            self._lock.release()
            can_answer.set()

    def _follow(self, store: Store, index: Backend, can_answer: threading.Event) -> None:
        def on_change(change: "Change") -> None:
            self.indexed = store.access.indexed()
            if change.narrowed > MOST_AWAITED and not change.widened:
                can_answer.set()

        self.indexed = store.access.indexed()
        configs = self._configs
        is_relabelled = (
            configs and not configs.is_missing and not are_labels_followed(store, configs)
        )
        if is_relabelled or not store.access.is_following(self.rules):
            from seospider.indexer.sync import follow_now  # most searches need no indexer

            follow_now(self._folder, on_change)
            self.indexed = store.access.indexed()
        if self.rules and not index.is_embedded:
            lost = {conflict.site for conflict in index.conflicts() if not conflict.is_ours}
            self.own_sites = frozenset(map(bare, store.sites.with_pages())) - lost
