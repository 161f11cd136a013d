"""File locks that write nothing, unlike `filelock`'s, with which they are mutually exclusive."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path


@contextmanager
def locked(path: Path, *, wait: bool = True, shared: bool = False) -> Iterator[None]:
    """Hold a file or a folder, even a read-only one. Nobody holds one that does not exist.

    Without `wait`, raises `BlockingIOError` if another process holds it.
    """
    if not path.exists():
        yield
        return
    descriptor = os.open(path, os.O_RDONLY)
    try:
        kind = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
        fcntl.flock(descriptor, kind if wait else kind | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


def holding(lock: Path) -> AbstractContextManager[object]:
    """Wait for `filelock`'s lock on a file, which is made if need be."""
    from filelock import FileLock  # it is slow to import, and a search takes no lock

    return FileLock(lock)
