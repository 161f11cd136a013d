"""A consistent copy of a data folder, made while crawls and searches go on."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from seospider.core.errors import InputError
from seospider.core.files import fsync
from seospider.core.folder import DataFolder
from seospider.core.locking import locked
from seospider.core.setup import SETUP_FILE
from seospider.core.site_config import LOGO_SUFFIXES
from seospider.index.analysis.dictionaries import STOP_WORDS, SYNONYMS, USER_WORDS
from seospider.index.opening import open_index
from seospider.indexer.opening import needs_upgrade
from seospider.indexer.sync import sync_all
from seospider.search.log import back_up_searches
from seospider.search.owners_lists import files_of_lists
from seospider.store import Store, failures
from seospider.store.opening import copy_database

STAGING = ".backup-unfinished-"


def back_up(folder: DataFolder, destination: Path) -> None:
    """Copy the folder to `destination`, as a data folder that appears whole or not at all.

    The source is only read, and one that needs an upgrade is copied as it is.
    """
    folder.require_store()
    if destination.exists() and (destination.is_file() or any(destination.iterdir())):
        raise InputError(f"{destination} is in use. Name a new or an empty folder.")
    if destination.resolve().is_relative_to(folder.path.resolve()):
        raise InputError(f"A backup belongs outside {folder.path}.")
    needs_upgrade(folder)  # refuses a folder that is too new
    with (
        failures.explained(f"write a backup to {destination}", folder.store, folder.searches),
        staging(destination.parent) as scratch,
    ):
        copy, began = DataFolder.at(scratch / "data"), time.time()
        with locked(folder.path, shared=True):  # so that no upgrade falls between two files
            copy_files(folder, copy)
        if not needs_upgrade(copy):
            if open_index(copy).is_embedded:
                sync_all(copy)
            with Store(copy.store) as store, store.transaction():
                store.changes.open_gap(began)
        # A restored takedown log would erase later takedowns. The store has the earlier ones.
        copy.takedowns.unlink(missing_ok=True)
        publish(copy, destination)


def publish(copy: DataFolder, destination: Path) -> None:
    for path in copy.path.rglob("*"):
        fsync(path)
    copy.path.replace(destination)


def copy_files(folder: DataFolder, copy: DataFolder, *, is_sound: bool = True) -> None:
    """Copy the folder's files. Unless `is_sound`, the store is copied byte for byte."""
    # The index first: it may lag behind the store, but must not be ahead of it.
    copy.path.mkdir()
    shutil.copymode(folder.path, copy.path)
    copy.path.chmod(copy.path.stat().st_mode | 0o700)
    open_index(folder).copy_to(copy)
    if is_sound:
        copy_database(folder.store, copy.store)
    else:
        for path in folder.path.glob(f"{folder.store.name}*"):
            shutil.copy2(path, copy.path)
    back_up_searches(folder, copy)
    for path in filter(Path.exists, (folder.checks, folder.users)):
        (copy.path / path.name).touch(path.stat().st_mode | 0o600)
        copy_database(path, copy.path / path.name)
    for path in owners_files(folder):
        (shutil.copytree if path.is_dir() else shutil.copy2)(path, copy.path / path.name)


def owners_files(folder: DataFolder) -> list[Path]:
    """The settings, lists and journal, the user's components, and files settings may name."""
    lists = (folder.path / name for name in (USER_WORDS, SYNONYMS, STOP_WORDS, SETUP_FILE))
    named = (
        folder.settings_file,
        folder.sites_file,
        folder.watchwords,
        folder.journal,
        *lists,
        *files_of_lists(folder),
    )
    packages = (module.parent for module in folder.path.glob("*/__init__.py"))
    suffixes = (".py", ".pem", ".crt", *LOGO_SUFFIXES)
    others = (path for path in folder.path.iterdir() if path.suffix.lower() in suffixes)
    return [path for path in (*named, *packages, *others) if path.exists()]


@contextmanager
def staging(parent: Path) -> Iterator[Path]:
    """A temporary folder, locked while in use. Those that killed backups left are deleted."""
    parent.mkdir(parents=True, exist_ok=True)
    for other in parent.glob(f"{STAGING}*"):
        with suppress(OSError), FileLock(other / "lock", blocking=False):
            shutil.rmtree(other)
    with TemporaryDirectory(dir=parent, prefix=STAGING) as name, FileLock(Path(name, "lock")):
        yield Path(name)
