"""Detecting damaged files, and telling damage from a bug: checksums and safe unpickling."""

import pickle
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

from isal import isal_zlib

from seospider.core.errors import DamagedIndexError

_MARK = b"CRC"
_TRAILER_SIZE = 4 + len(_MARK)


class Decoding:
    """A context in which a failure means that the index is damaged.

    Given the wrong bytes, Whoosh and pickle raise almost anything, so no type of exception tells
    damage from a bug. The place does: enclose only the calls that turn bytes into values.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def __enter__(self) -> None:
        pass

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        if error is None:
            return
        # A lack of memory, descriptors or permission says nothing about the bytes.
        lacking = isinstance(error, MemoryError | OSError) and type(error) is not FileNotFoundError
        if isinstance(error, Exception) and not lacking:
            raise DamagedIndexError(
                f"The index in {self._folder} is damaged ({type(error).__name__}). "
                "Run `seospider reindex` to rebuild it from the stored pages."
            ) from error


class ChecksumError(ValueError):
    """The bytes are not those that were written."""


def trailer_for(content: bytes | memoryview) -> bytes:
    """A checksum to append. Whoosh and numpy ignore what follows the data that they expect."""
    return isal_zlib.crc32(content).to_bytes(4) + _MARK


def has_trailer(content: bytes) -> bool:
    return content.endswith(_MARK)


def is_intact(content: bytes) -> bool:
    """Whether `content` ends with the trailer for the rest of it."""
    return content[-_TRAILER_SIZE:] == trailer_for(content[:-_TRAILER_SIZE])


def without_trailer(content: memoryview) -> memoryview:
    if trailer_for(data := content[:-_TRAILER_SIZE]) != content[-_TRAILER_SIZE:]:
        raise ChecksumError("a value")
    return data


class Unpickler(pickle.Unpickler):
    """Builds plain data, and calls nothing but what `admitted` holds under a dotted name."""

    def __init__(self, file: IO[bytes], admitted: Mapping[str, object]) -> None:
        super().__init__(file)
        self._admitted = admitted

    def find_class(self, module: str, name: str) -> Any:
        try:
            return self._admitted[f"{module}.{name}"]
        except KeyError:
            raise pickle.UnpicklingError(f"{module}.{name} is no part of an index") from None
