"""Signals as files beside the segments, each a sorted table that is replaced whole."""

from collections.abc import Mapping
from io import BytesIO
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from seospider.core.files import fsync
from seospider.index.backend import Signal
from seospider.index.whoosh.damage import is_intact, trailer_for
from seospider.index.whoosh.doc_values import encode

_ROW = np.dtype([("key", "<i8"), ("value", "<f8")])


def signal_path(folder: Path, signal: Signal) -> Path:
    return folder / f"{signal}.npy"


def write_signal(
    folder: Path, signal: Signal, values: Mapping[int, float] | Mapping[str, float]
) -> None:
    """Call it while holding the write lock."""
    rows = np.array(sorted((encode(key), value) for key, value in values.items()), _ROW)
    if (held := _rows(folder, signal)) is not None and np.array_equal(rows, held):
        return
    array = BytesIO()
    np.save(array, rows)
    staged = folder / "staged.npy"
    staged.write_bytes(array.getvalue() + trailer_for(array.getvalue()))
    fsync(staged)
    staged.replace(signal_path(folder, signal))


def read_signal(folder: Path, signal: Signal, keys: NDArray[np.int64]) -> NDArray[np.float64]:
    """The value for each of `keys`, or 0 if it has none or the file is lost."""
    rows = _rows(folder, signal)
    if rows is None or not len(rows):
        return np.zeros(len(keys))
    nearest = rows.take(rows["key"].searchsorted(keys), mode="clip")
    return np.where(nearest["key"] == keys, nearest["value"], 0).astype(np.float64)


def discard_unusable_signals(folder: Path) -> None:
    """Delete the signal files that are unused, and damaged ones so that they are set again."""
    usable = {signal_path(folder, s) for s in Signal if _rows(folder, s) is not None}
    for path in set(folder.glob("*.npy")) - usable:
        path.unlink()


def _rows(folder: Path, signal: Signal) -> NDArray[np.void] | None:
    """None if the file is missing or damaged."""
    try:
        content = signal_path(folder, signal).read_bytes()
    except FileNotFoundError:
        return None
    return np.load(BytesIO(content), allow_pickle=False) if is_intact(content) else None
