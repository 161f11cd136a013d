"""Numbers that move without the text. They sit beside the postings, so they need no reindex."""

from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from seospider.index.commit import sync

_ROW = np.dtype([("key", "<i8"), ("value", "<f8")])


class Signal(StrEnum):
    AUTHORITY = "authority"  # from 0 to 1, by page id
    SITE = "site"  # from 0 to 1, by the fingerprint of the site's name
    GROUP = "group"  # a number that a page shares with its copies
    SENIORITY = "seniority"  # its place among them

    def path(self, folder: Path) -> Path:
        return folder / f"{self}.npy"


def write_signal(folder: Path, signal: Signal, values: Mapping[int, float]) -> None:
    """Call it while holding the writer."""
    rows = np.array(sorted(values.items()), _ROW)
    if signal.path(folder).exists() and np.array_equal(rows, _rows(folder, signal)):
        return
    staged = folder / "staged.npy"
    np.save(staged, rows)
    sync(staged)
    staged.replace(signal.path(folder))


def read_signal(folder: Path, signal: Signal, keys: NDArray[np.int64]) -> NDArray[np.float64]:
    """The value for each of `keys`, or 0 where there is none yet."""
    rows = _rows(folder, signal)
    if not len(rows):
        return np.zeros(len(keys))
    nearest = rows.take(rows["key"].searchsorted(keys), mode="clip")
    return np.where(nearest["key"] == keys, nearest["value"], 0).astype(np.float64)


def _rows(folder: Path, signal: Signal) -> NDArray[np.void]:
    try:
        rows: NDArray[np.void] = np.load(signal.path(folder))
    except (FileNotFoundError, EOFError, ValueError):  # no hit depends on it, so search on
        return np.empty(0, _ROW)
    return rows
