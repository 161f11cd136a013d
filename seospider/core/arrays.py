"""Small operations that numpy lacks."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


def run_starts(values: NDArray[np.integer]) -> Ints:
    """The places at which a sorted array takes a new value."""
    changes = np.empty(len(values), bool)
    changes[:1] = True
    np.not_equal(values[1:], values[:-1], out=changes[1:])
    return changes.nonzero()[0]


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


def first_in_order(limit: int, rows: Ints, *keys: Callable[[Ints], NDArray[Any]]) -> Ints:
    """The `limit` smallest of the rows, by the first key, then the second and so on.

    Only the rows that can be among them are sorted, and looked up in the later keys.
    """
    if len(rows) > 2 * limit:
        leading = keys[0](rows)
        last = np.partition(leading, limit - 1)[limit - 1]
        chosen = rows.compress(leading <= last)
        if len(chosen) > 4 * limit and keys[1:]:  # many tie, as undated pages do
            chosen, tied = rows.compress(leading < last), rows.compress(leading == last)
            chosen = np.concatenate([chosen, first_in_order(limit - len(chosen), tied, *keys[1:])])
        rows = chosen
    return rows.take(np.lexsort([key(rows) for key in reversed(keys)])[:limit])
