"""Bringing a data folder up to this version: first the store, then all that is derived from it.

The store is migrated in one transaction, which also notes that the upgrade is unfinished. The
note is cleared last, so after a kill the next use does the rest again. Nothing at all is written
until the folder is known to be writable and idle.
"""

import logging
import os
from contextlib import ExitStack, suppress

from seospider import DATA_FORMAT
from seospider.core.errors import DataFolderError, RemoteIndexError
from seospider.core.folder import DataFolder
from seospider.core.locking import locked
from seospider.index.opening import open_index
from seospider.indexer import sync
from seospider.store import Store
from seospider.store.migrations import UPGRADING
from seospider.store.opening import State, migrate_database, state_of

logger = logging.getLogger("seospider.upgrade")
_NOTICES = {
    State.OLD: f"Upgrading %s to format {DATA_FORMAT}. This happens once, and rebuilds its index.",
    State.MIGRATED: "Finishing the interrupted upgrade or restore of %s.",
    State.CURRENT: "Rebuilding the index of %s, which is out of date or of another store.",
}


def upgrade(folder: DataFolder) -> None:
    """Call it while holding the lock on the folder."""
    with ExitStack() as held:
        state = state_of(folder.store)
        _check_writable(folder)
        try:
            # A running crawl has loaded the old code, and would go on writing the old way.
            held.enter_context(locked(folder.crawl_lock, wait=False))
            if state is State.OLD:
                _migrate(folder)
        except BlockingIOError:
            raise DataFolderError(
                f"{folder.path} needs an upgrade, but a crawl or another program is writing to "
                "it. Stop that or let it end, then try again. The folder has not been changed."
            ) from None
        logger.warning(_NOTICES[state], folder.path)
        with Store(folder.store) as store:
            store.write_note(UPGRADING, True)
            with suppress(RemoteIndexError):  # the next crawl rebuilds it, or says why not
                sync.sync_store(store, folder, anew=True)
            store.write_note(UPGRADING, False)


def _check_writable(folder: DataFolder) -> None:
    files = [*folder.path.glob(f"{folder.store.name}*"), *folder.path.glob("*.lock")]
    for path in (folder.path, *open_index(folder).writable_paths(), *files):
        if path.exists() and not os.access(path, os.W_OK):
            raise DataFolderError(
                f"{folder.path} needs an upgrade, but {path} is read-only. Run `seospider status` "
                "once as a user who can write to it, or use a copy made by `seospider backup`. "
                "The folder has not been changed."
            )


def _migrate(folder: DataFolder) -> None:
    """An older version refuses a migrated store, so its writers need only be kept out till then."""
    with open_index(folder).idle():
        migrate_database(folder.store)
