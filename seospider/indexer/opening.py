"""Opening a data folder, which is upgraded first if it comes from an older version.

Its index is rebuilt in the same way if it is outdated, or was made from another store.
"""

from collections.abc import Callable
from typing import Any

from seospider.core.errors import DamagedIndexError, NoIndexError, OutdatedIndexError
from seospider.core.folder import DataFolder
from seospider.core.locking import locked
from seospider.index.backend import Backend, Checkpoint
from seospider.index.opening import has_come_back, open_index
from seospider.store import Store
from seospider.store.failures import explaining_failures
from seospider.store.opening import State, notes_of, state_of

SENT = "sent to the index"  # a note: the latest revision that any index has been given


def open_store(folder: DataFolder, *, create: bool = False) -> Store:
    if create and not folder.store.exists():
        folder.path.mkdir(parents=True, exist_ok=True)
        Store(folder.store).close()
    folder.require_store()
    ensure_current(folder)
    return Store(folder.store)


def needs_upgrade(folder: DataFolder) -> bool:
    """Writes nothing, so it works on a read-only folder. Raises for a folder that is too new."""
    state = state_of(folder.store)
    if state is State.CURRENT:
        index = open_index(folder)
        return _is_unfit(folder, index) or has_come_back(folder, index)
    return state is not State.UNREADABLE


def _is_unfit(folder: DataFolder, index: Backend) -> bool:
    try:
        held = index.local_checkpoint()
    except OutdatedIndexError:
        return True
    except (NoIndexError, DamagedIndexError):
        return False
    notes = held and notes_of(folder.store, "identity", SENT)
    return bool(held and notes and not belongs_to(held, notes.get))


def belongs_to(index: Checkpoint, note: Callable[[str], Any]) -> bool:
    """Whether the index was made from the store with these notes, and not from a later copy."""
    return bool(index.source == note("identity") and index.revision <= (note(SENT) or 0))


def ensure_current(folder: DataFolder) -> None:
    """Bring the store and the index up to this version, or wait while another process does."""
    if needs_upgrade(folder):
        from seospider.indexer.upgrade import upgrade  # most searches need none of the indexer

        with explaining_failures(folder), locked(folder.path):
            if needs_upgrade(folder):  # or another process did it while we waited
                upgrade(folder)
