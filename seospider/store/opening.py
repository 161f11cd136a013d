"""Opening the store's file: creating it, and checking its format."""

import sqlite3
import uuid
from contextlib import closing, suppress
from pathlib import Path

from seospider.index.errors import DataFolderError
from seospider.store.database import Database

FORMAT = 1


def _check_format(db: Database, path: Path) -> int:
    version: int = db.value("PRAGMA user_version")
    if version > FORMAT:
        raise DataFolderError(
            f"{path.parent} was written by a newer seospider (format {version}; this one "
            f"reads {FORMAT}). Upgrade seospider. The folder has not been changed."
        )
    return version


def refuse_newer(path: Path) -> None:
    """For those who only read the index. It takes no lock, so it works on a read-only folder."""
    with suppress(sqlite3.Error), closing(Database(f"{path.as_uri()}?immutable=1&mode=ro")) as db:
        _check_format(db, path)


def copy_database(source: Path, destination: Path) -> None:
    """As it stood at one instant, while others go on writing."""
    with closing(Database(source)) as db:
        db.execute("VACUUM INTO ?", (str(destination),))


def open_database(path: Path) -> Database:
    db = Database(path)
    try:
        _prepare(db, path)
    except BaseException:
        db.close()
        raise
    return db


def _prepare(db: Database, path: Path) -> None:
    version = _check_format(db, path)
    db.execute("PRAGMA synchronous = NORMAL")  # a killed process loses nothing
    db.execute("PRAGMA cache_size = -65536")  # KiB
    db.execute("PRAGMA wal_autocheckpoint = 8192")  # pages
    db.execute("PRAGMA journal_size_limit = 67108864")
    db.execute("PRAGMA journal_mode = WAL")
    if version == 0:
        with db.transaction():
            if db.value("PRAGMA user_version") == 0:  # or another process got there first
                db.run_script(Path(__file__).with_name("schema.sql").read_text("utf-8"))
                db.execute(f"PRAGMA user_version = {FORMAT}")
                db.execute("INSERT INTO notes VALUES ('identity', ?)", (uuid.uuid4().hex,))
