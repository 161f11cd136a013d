"""Numbers that move without the text. They sit beside the postings, so they need no reindex."""

from collections.abc import Mapping
from enum import StrEnum
from io import BytesIO
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from seospider.index.whoosh.commit import sync
from seospider.index.whoosh.damage import is_intact, trailer_for

_ROW = np.dtype([("key", "<i8"), ("value", "<f8")])


class Signal(StrEnum):
    AUTHORITY = "authority"  # from 0 to 1, by page id
    SITE = "site"  # from 0 to 1, by the fingerprint of the site's name
    GROUP = "group"  # a number that a page shares with its copies
    CANONICAL_RANK = "canonical_rank"  # its place among them

    def path(self, folder: Path) -> Path:
        return folder / f"{self}.npy"


def write_signal(folder: Path, signal: Signal, values: Mapping[int, float]) -> None:
    """Call it while holding the writer."""
    rows = np.array(sorted(values.items()), _ROW)
    if (held := _rows(folder, signal)) is not None and np.array_equal(rows, held):
        return
    array = BytesIO()
    np.save(array, rows)
    staged = folder / "staged.npy"
    staged.write_bytes(array.getvalue() + trailer_for(array.getvalue()))
    sync(staged)
    staged.replace(signal.path(folder))


def read_signal(folder: Path, signal: Signal, keys: NDArray[np.int64]) -> NDArray[np.float64]:
    """The value for each of `keys`, or 0 where there is none: a search can do without."""
    rows = _rows(folder, signal)
    if rows is None or not len(rows):
        return np.zeros(len(keys))
    nearest = rows.take(rows["key"].searchsorted(keys), mode="clip")
    return np.where(nearest["key"] == keys, nearest["value"], 0).astype(np.float64)


def discard_damaged_signals(folder: Path) -> None:
    """Delete them, since whoever computes a signal writes it again when its file is missing."""
    damaged = [signal for signal in Signal if _rows(folder, signal) is None]
    if Signal.CANONICAL_RANK in damaged:  # it is written only along with the groups
        damaged.append(Signal.GROUP)
    for signal in damaged:
        signal.path(folder).unlink(missing_ok=True)


def _rows(folder: Path, signal: Signal) -> NDArray[np.void] | None:
    """None if the file is missing or damaged."""
    try:
        content = signal.path(folder).read_bytes()
    except FileNotFoundError:
        return None
    return np.load(BytesIO(content), allow_pickle=False) if is_intact(content) else None
