"""The data folder's own record of its partition.

The index is outside the folder, so a folder that is restored from a backup meets an index that
holds what its store has never seen. The receipt tells: each batch of writes has a random mark,
which goes into the receipt and then into the manifest. If the manifest has a mark that the receipt
lacks, some other copy of the folder wrote it.
"""

from pathlib import Path

import msgspec

from seospider.core.files import fsync


class Receipt(msgspec.Struct, frozen=True):
    partition: str = ""
    replaces: str = ""  # the partition that was searched while that one was being filled
    edition: int = 0  # see `schema.edition`
    marks: tuple[str, ...] = ()  # of the last two batches, since the later may not have arrived

    @classmethod
    def read(cls, path: Path) -> "Receipt":
        """A blank one if it is lost, which only costs a rebuild."""
        try:
            return msgspec.json.decode(path.read_bytes(), type=cls)
        except (FileNotFoundError, msgspec.DecodeError):
            return cls()

    def write(self, path: Path) -> None:
        staged = path.with_suffix(".staged")
        staged.write_bytes(msgspec.json.encode(self))
        fsync(staged)
        staged.replace(path)
        fsync(path.parent)
