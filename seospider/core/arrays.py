"""Small operations that numpy lacks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


def run_starts(values: NDArray[np.integer]) -> Ints:
    """The places at which a sorted array takes a new value."""
    changes = np.ones(len(values), dtype=bool)
    np.not_equal(values[1:], values[:-1], out=changes[1:])
    return np.flatnonzero(changes)


def run_lengths(starts: Ints, total: int) -> Ints:
    lengths = np.empty_like(starts)
    lengths[:-1] = starts[1:]
    lengths[-1:] = total
    return lengths - starts


def count_up(firsts: Ints, lengths: Ints) -> Ints:
    """Runs of consecutive numbers, end to end: ([5, 20], [2, 3]) gives [5, 6, 20, 21, 22]."""
    counted: Ints = np.repeat(firsts - (lengths.cumsum() - lengths), lengths)
    counted += np.arange(len(counted))
    return counted


def first_in_order(limit: int, *keys: NDArray[Any]) -> Ints:
    """The indices of the `limit` smallest rows, by the first key, then the second and so on.

    Only the rows that can be among them are sorted.
    """
    leading, *others = keys
    if len(leading) <= limit:
        return np.lexsort(keys[::-1])
    last = np.partition(leading, limit - 1)[limit - 1]
    rows = np.flatnonzero(leading <= last)
    if len(rows) > 4 * limit and others:  # many tie, as undated pages do
        rows, tied = rows[leading[rows] < last], rows[leading[rows] == last]
        best = first_in_order(limit - len(rows), *(key[tied] for key in others))
        rows = np.concatenate([rows, tied[best]])
    return rows[np.lexsort([key[rows] for key in reversed(keys)])[:limit]]
