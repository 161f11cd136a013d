"""Opening a data folder, which is upgraded first if it comes from an older version."""

from seospider.core.folder import DataFolder
from seospider.core.locking import locked
from seospider.index.opening import has_come_back, open_index
from seospider.store import Store
from seospider.store.failures import explaining_failures
from seospider.store.opening import State, state_of


def open_store(folder: DataFolder, *, create: bool = False) -> Store:
    if create:
        folder.path.mkdir(parents=True, exist_ok=True)
    else:
        folder.require_store()
    ensure_current(folder)
    return Store(folder.store)


def needs_upgrade(folder: DataFolder) -> bool:
    """It only reads, so it works on a read-only folder. One that is too new is refused."""
    state = state_of(folder.store)
    if state is State.CURRENT:
        index = open_index(folder)
        return index.is_outdated() or has_come_back(folder, index)
    return state is not State.UNREADABLE


def ensure_current(folder: DataFolder) -> None:
    """Bring the store and the index up to this version, or wait while another process does."""
    if needs_upgrade(folder):
        from seospider.indexer.upgrade import upgrade  # most searches need none of the indexer

        with explaining_failures(folder), locked(folder.path):
            if needs_upgrade(folder):  # or another process did it while we waited
                upgrade(folder)
