"""Opening the store's file: checking its format, and creating, migrating or copying it."""

import os
import sqlite3
import uuid
from contextlib import closing, suppress
from enum import Enum, auto
from pathlib import Path

from seospider import DATA_FORMAT
from seospider.core.errors import DataFolderError, SeospiderError
from seospider.store.database import AMONG, DAMAGE, Database, json_list, result_code
from seospider.store.migrations import UPGRADING, migrate

OLDEST_SQLITE = (3, 26)  # RHEL 8's, which has no RETURNING, iif, DROP COLUMN or VACUUM INTO
BRIEFLY = 1  # seconds to wait for a lock, where a prompt error is better than a long wait


class State(Enum):
    UNREADABLE = auto()  # missing, empty or damaged
    OLD = auto()
    MIGRATED = auto()  # but the index and other derived data are not rebuilt yet
    CURRENT = auto()


def state_of(path: Path) -> State:
    """Found without changing the file, or making one beside it. A newer format is refused."""
    # `immutable` creates nothing and needs no permission, but cannot see the write-ahead log.
    for immutable in (False, True) if _has_log(path) else (True,):
        with suppress(sqlite3.Error), closing(_open_to_read(path, immutable=immutable)) as db:
            if (version := _check_format(db, path)) < DATA_FORMAT:
                return State.OLD if version else State.UNREADABLE
            unfinished = db.value("SELECT value FROM notes WHERE name = ?", UPGRADING)
            return State.MIGRATED if unfinished else State.CURRENT
    return State.UNREADABLE


def notes_of(path: Path, *names: str) -> dict[str, object]:
    """Read without changing the file, or making one beside it. A damaged one has none."""
    with suppress(sqlite3.Error), closing(_open_to_read(path, immutable=not _has_log(path))) as db:
        return dict(
            db.execute(f"SELECT name, value FROM notes WHERE name {AMONG}", (json_list(names),))
        )
    return {}


def is_damaged(path: Path) -> bool:
    """Whether SQLite finds fault with the file. It reads all of it."""
    try:
        with closing(_open_to_read(path)) as db:
            return bool(db.value("PRAGMA quick_check(1)") != "ok")
    except sqlite3.Error as error:
        return result_code(error) in DAMAGE


def copy_database(source: Path, destination: Path) -> None:
    """As it stood at one instant, while others go on writing. The source stays as it is."""
    if _is_writable(source) and not _has_log(source):
        db = Database(f"{source.as_uri()}?mode=rw")  # a read-only one would leave an empty log
    else:
        db = _open_untouched(source)  # a writable one would move the log into the file on closing
    with closing(db), closing(sqlite3.connect(destination, isolation_level=None)) as copy:
        db.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")  # so that it is one file
        copy.execute("VACUUM")  # its free pages may hold what has been deleted


def overwrite_database(path: Path, source: Path) -> None:
    """In one transaction, so that other connections find either the old content or the new."""
    with closing(sqlite3.connect(source)) as new, closing(sqlite3.connect(path)) as old:
        new.backup(old)


def migrate_database(path: Path) -> None:
    """Raises `BlockingIOError`, having changed nothing, if another program is writing to it."""
    _check_sqlite()
    try:
        with closing(Database(path, BRIEFLY)) as db:
            _check_format(db, path)
            db.execute("PRAGMA journal_mode = WAL")  # a backup has another mode
            migrate(db)
    except sqlite3.Error as error:
        if result_code(error) == sqlite3.SQLITE_BUSY:
            raise BlockingIOError from error
        raise


def open_database(path: Path) -> Database:
    """Creates a missing file. One that cannot be written is opened for reading."""
    _check_sqlite()
    writable = _is_writable(path) or not path.exists()
    db = Database(path) if writable else _open_untouched(path)
    try:
        _prepare(db, path, writable=writable)
    except BaseException:
        db.close()
        raise
    return db


def _prepare(db: Database, path: Path, *, writable: bool) -> None:
    version = _check_format(db, path)
    if 0 < version < DATA_FORMAT:
        raise DataFolderError(f"{path} has not been upgraded. Run the same command again.")
    db.execute("PRAGMA synchronous = NORMAL")  # a killed process loses nothing
    db.execute("PRAGMA cache_size = -16384")  # KiB
    db.execute("PRAGMA wal_autocheckpoint = 8192")  # pages
    db.execute("PRAGMA journal_size_limit = 67108864")
    if writable:
        db.execute("PRAGMA journal_mode = WAL")
    if version == 0:
        with db.transaction():
            if db.value("PRAGMA user_version") == 0:  # or another process got there first
                db.run_script(Path(__file__).with_name("schema.sql").read_text("utf-8"))
                db.execute(f"PRAGMA user_version = {DATA_FORMAT}")
                db.execute("INSERT INTO notes VALUES ('identity', ?)", (uuid.uuid4().hex,))


class _Unlocked(Database):
    """A file read without locks, which in WAL mode need a writable folder.

    A user who can write to it may do so meanwhile. If that has happened, `close` raises.
    """

    def __init__(self, path: Path) -> None:
        self._path, self._modified = path, path.stat().st_mtime_ns
        super().__init__(f"{path.as_uri()}?mode=ro&immutable=1")
        self.close = self._close_and_check

    def _close_and_check(self) -> None:
        self._connection.close()
        if self._path.stat().st_mtime_ns != self._modified:
            raise DataFolderError(
                f"{self._path} changed while it was read, so the result may be wrong. "
                "Try again, or run the command as a user who can write to it."
            )


def _open_untouched(path: Path) -> Database:
    """To read all that is committed, without changing the file or making one beside it."""
    return Database(f"{path.as_uri()}?mode=ro") if _has_log(path) else _Unlocked(path)


def _is_writable(path: Path) -> bool:
    return os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)


def _open_to_read(path: Path, *, immutable: bool = False) -> Database:
    return Database(f"{path.as_uri()}?mode=ro&immutable={immutable:d}", BRIEFLY)


def _has_log(path: Path) -> bool:
    return Path(f"{path}-wal").exists()


def _check_format(db: Database, path: Path) -> int:
    version: int = db.value("PRAGMA user_version")
    if version > DATA_FORMAT:
        raise DataFolderError(
            f"{path.parent} was written by a newer seospider (format {version}; this one "
            f"reads {DATA_FORMAT}). Upgrade seospider. The folder has not been changed."
        )
    return version


def _check_sqlite() -> None:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        needed = ".".join(map(str, OLDEST_SQLITE))
        raise SeospiderError(
            f"seospider needs SQLite {needed} or later, not {sqlite3.sqlite_version}. "
            "Upgrade the system's SQLite, or use a Python that brings its own."
        )
