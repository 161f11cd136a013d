"""A consistent copy of a data folder, made while crawls and searches go on."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from seospider import indexing
from seospider.dictionaries import STOP_WORDS, SYNONYMS, USER_WORDS
from seospider.folder import DataFolder
from seospider.index.commit import sync
from seospider.index.errors import InputError
from seospider.index.writer import open_writer
from seospider.store.opening import copy_database


def back_up(folder: DataFolder, destination: Path) -> None:
    """The copy is a data folder itself. It appears whole, or not at all."""
    folder.open_store().close()  # refuses a folder that is missing or too new
    if destination.exists() and (destination.is_file() or any(destination.iterdir())):
        raise InputError(f"{destination} is in use. Name a new or an empty folder.")
    if destination.resolve().is_relative_to(folder.path.resolve()):
        raise InputError(f"A backup belongs outside {folder.path}.")
    destination.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=destination.parent, prefix=".backup-") as staging:
        copy = DataFolder.at(Path(staging, "data"))
        # The index first: it may lag behind the store, but must not be ahead of it.
        with open_writer(folder.index):
            shutil.copytree(folder.index, copy.index)
        for database in filter(Path.exists, (folder.store, folder.searches)):
            copy_database(database, copy.path / database.name)
        for name in ("settings.toml", USER_WORDS, SYNONYMS, STOP_WORDS):
            if (folder.path / name).exists():
                shutil.copy2(folder.path / name, copy.path)
        indexing.settle(copy)
        for path in copy.path.rglob("*"):
            sync(path)
        copy.path.replace(destination)
