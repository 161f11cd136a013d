"""Writing files durably, and noticing that they have changed."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

SETTLING = 0.05  # seconds without a write after which a file is taken to have been saved
_T = TypeVar("_T")


def fsync(path: Path) -> None:
    """Flush a file's bytes, or a folder's list of names, to the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def write_whole(path: Path, content: bytes) -> None:
    """Replace a file atomically and durably, keeping its owner and permissions."""
    staged = path.with_suffix(".staged")
    with staged.open("wb") as file:
        with suppress(FileNotFoundError, PermissionError):
            old = path.stat()
            os.fchmod(file.fileno(), old.st_mode)
            os.fchown(file.fileno(), old.st_uid, old.st_gid)
        file.write(content)
    fsync(staged)
    staged.replace(path)
    fsync(path.parent)


def create_for_owner(path: Path, mode: int) -> None:
    """Create an empty file unless it exists. Run as root, give it to the folder's owner."""
    with suppress(FileExistsError):
        path.touch(mode, exist_ok=False)
        if os.geteuid() == 0:
            folder = path.parent.stat()
            os.chown(path, folder.st_uid, folder.st_gid)


def read_settled(path: Path, read: Callable[[Path, object], _T]) -> _T | None:
    """What `read` makes of the file and its version, once nobody is saving it. None if missing."""
    while version := version_of(path):
        if 0 <= (age := time.time() - version[1] / 1e9) < SETTLING:
            time.sleep(SETTLING - age)
            continue
        value = read(path, version)
        if version_of(path) == version:
            return value
    return None


def version_of(path: Path) -> tuple[int, int, int] | None:
    """A value that changes when the file is written or replaced. None if it does not exist."""
    try:
        stat = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return stat.st_ino, stat.st_mtime_ns, stat.st_size
