"""Taking a long series a few at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

_T = TypeVar("_T")


def batched(items: Iterable[_T], size: int) -> Iterator[list[_T]]:
    """As `itertools.batched`, which Python 3.11 lacks."""
    rest = iter(items)
    while batch := [*islice(rest, size)]:
        yield batch
