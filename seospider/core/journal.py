"""The journal: who changed what in a data folder, and when. Entries are only ever added.

The functions that make changes write to it, so it does not matter how they are called.
"""

import getpass
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

import msgspec

from seospider.core.files import create_for_owner
from seospider.core.folder import DataFolder
from seospider.core.terminal import complain


class Action(StrEnum):
    SEED = "seed"
    SUBMIT = "submit"
    IMPORT = "import"
    REMOVE = "remove"
    UNDO = "undo"
    DROP = "drop"
    RESTORE = "restore"
    REINDEX = "reindex"
    EDIT = "edit"
    ADD_USER = "add user"
    REMOVE_USER = "remove user"
    SET_PASSWORD = "set password"
    SIGN_IN = "sign in"


class Actor(NamedTuple):
    name: str
    address: str | None = None  # the IP address from which they used the console


class Entry(msgspec.Struct, frozen=True):
    at: datetime
    user: str
    address: str | None
    action: Action
    subjects: list[str]  # URLs, or the name of a file or a user
    detail: str
    sites: list[str]  # the sites concerned; empty if it is the whole folder


_actor = ContextVar[Actor]("actor")


@contextmanager
def acting_as(actor: Actor) -> Iterator[None]:
    token = _actor.set(actor)
    try:
        yield
    finally:
        _actor.reset(token)


def actor() -> Actor:
    """The console's user, or else whoever runs this program."""
    if known := _actor.get(None):
        return known
    with suppress(KeyError, OSError):  # an account with no name, as in some containers
        return Actor(os.environ.get("SUDO_USER") or getpass.getuser())
    return Actor(f"user {os.getuid()}")


def record(
    folder: DataFolder,
    action: Action,
    subjects: Iterable[str] = (),
    detail: str = "",
    sites: Iterable[str] = (),
) -> None:
    """Append an entry. The change is already made, so a failure to write only warns."""
    now = datetime.now().astimezone().replace(microsecond=0)
    line = msgspec.json.encode(Entry(now, *actor(), action, [*subjects], detail, sorted({*sites})))
    try:
        create_for_owner(folder.journal, 0o640)
        with folder.journal.open("a+b", buffering=0) as file:
            size = file.seek(0, os.SEEK_END)
            was_cut = size > 0 and os.pread(file.fileno(), 1, size - 1) != b"\n"
            file.write(b"\n" * was_cut + line + b"\n")
            os.fsync(file.fileno())
    except OSError as error:
        complain(f"Cannot add to {folder.journal}: {error.strerror}. It lacks {line.decode()}")


def entries(folder: DataFolder) -> Iterator[Entry]:
    """The journal's entries, earliest first. A line that a crash has cut short is skipped."""
    with suppress(FileNotFoundError), folder.journal.open("rb") as file:
        for line in file:
            with suppress(msgspec.DecodeError, UnicodeDecodeError):
                yield msgspec.json.decode(line, type=Entry)
