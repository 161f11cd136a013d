"""What to tell a person when the disk or SQLite fails. The advice follows the error's code."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from zstandard import ZstdError

from seospider.core.errors import DataFolderError, SeospiderError
from seospider.core.folder import DataFolder
from seospider.store.database import DAMAGE, result_code
from seospider.store.opening import is_damaged

_SPACE = "Make more free space, then run the same command again."
_PERMISSIONS = "Check its owner and permissions, then run the same command again."
_BUSY = "Another program holds it. Run the same command again when that has ended."
_DISK = "Check the disk and its free space, then run the same command again."
_BY_ERRNO: dict[int | None, str] = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG), _SPACE),
    **dict.fromkeys((errno.EACCES, errno.EPERM, errno.EROFS), _PERMISSIONS),
    errno.EIO: _DISK,
    errno.EWOULDBLOCK: _BUSY,
}
_BY_RESULT_CODE: dict[int | None, str] = {
    sqlite3.SQLITE_FULL: _SPACE,
    sqlite3.SQLITE_IOERR: _DISK,  # also a quota, or no room for the write-ahead log's index
    sqlite3.SQLITE_CANTOPEN: "Check its permissions and free space, then run the command again.",
    **dict.fromkeys((sqlite3.SQLITE_PERM, sqlite3.SQLITE_READONLY), _PERMISSIONS),
    **dict.fromkeys((sqlite3.SQLITE_BUSY, sqlite3.SQLITE_PROTOCOL), _BUSY),
}


@contextmanager
def explained(action: str, store: Path, searches: Path) -> Iterator[None]:
    """Raise a failure to do `action` with these two databases as a `SeospiderError`."""

    def failed(error: Exception, advice: str) -> DataFolderError:
        message = f"Cannot {action}: {error}. Nothing committed is lost. {advice}"
        return DataFolderError(message.rstrip())

    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise failed(error, _BY_ERRNO.get(error.errno, "")) from error
    except ZstdError as error:  # SQLite does not check what is inside a page's bytes
        raise _damaged_store(store, error) from error
    except sqlite3.Error as error:
        if advice := _BY_RESULT_CODE.get(result_code(error)):
            raise failed(error, advice) from error
        if result_code(error) not in DAMAGE:
            raise SeospiderError(
                f"SQLite {sqlite3.sqlite_version} refused a statement: {error}. Unless another "
                f"program has altered {store}, this is a bug in seospider. Please report it."
            ) from error
        if is_damaged(searches):  # SQLite does not name the file, and this is the small one
            raise DataFolderError(
                f"{searches} is damaged: {error}. Delete it; it holds only the search log."
            ) from error
        raise _damaged_store(store, error) from error


def _damaged_store(store: Path, error: Exception) -> DataFolderError:
    return DataFolderError(
        f"{store} is damaged: {error}. Use `seospider restore`, or crawl into a new folder."
    )


def explaining_failures(folder: DataFolder) -> AbstractContextManager[None]:
    """Turn a full disk, a read-only folder, a damaged database and the like into a message."""
    return explained(f"use the data folder {folder.path}", folder.store, folder.searches)
