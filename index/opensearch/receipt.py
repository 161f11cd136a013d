"""The data folder's own record of its partition.

The index is outside the folder, so a folder that is restored from a backup meets an index that
holds what its store has never seen. The receipt detects this: each batch of writes has a random
mark, which goes into the receipt and then into the manifest. If the manifest has a mark that the
receipt lacks, some other copy of the folder wrote it.
"""

from collections.abc import Collection
from pathlib import Path

import msgspec

from seospider.core.files import write_whole
from seospider.core.folder import DataFolder
from seospider.core.lists import entries


class Receipt(msgspec.Struct, frozen=True):
    partition: str = ""
    replaces: str = ""  # the partition that was searched while that one was being filled
    edition: int = 0  # see `schema.edition`
    marks: tuple[str, ...] = ()  # of the last two batches, since the later may not have arrived

    @classmethod
    def read(cls, path: Path) -> "Receipt":
        """Returns a blank receipt if the file is lost or damaged, which only costs a rebuild."""
        try:
            return msgspec.json.decode(path.read_bytes(), type=cls)
        except (FileNotFoundError, msgspec.DecodeError):
            return cls()

    def write(self, path: Path) -> None:
        write_whole(path, msgspec.json.encode(self))


def leave(folder: DataFolder) -> None:
    """Record that the folder no longer writes to its partition."""
    if (receipt := Receipt.read(folder.receipt)).marks:
        _write_left(folder, {*_left(folder), receipt.partition})


def forget_left(folder: DataFolder, deleted: Collection[str]) -> None:
    if folder.left_behind.exists():
        _write_left(folder, _left(folder).difference(deleted))


def _left(folder: DataFolder) -> set[str]:
    return {name for _, name in entries(folder.left_behind)}


def _write_left(folder: DataFolder, partitions: set[str]) -> None:
    if partitions:
        write_whole(folder.left_behind, "".join(f"{one}\n" for one in sorted(partitions)).encode())
    else:
        folder.left_behind.unlink(missing_ok=True)
