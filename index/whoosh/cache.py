"""A cache that threads can share without a lock."""

from collections.abc import Hashable
from typing import Generic, TypeVar

_ENTRY_BYTES = 400  # what an entry costs besides its contents

_V = TypeVar("_V")


class Cache(Generic[_V]):
    """A cache in two generations. When the younger is full, what is only in the older is dropped.

    That is nearly as good as dropping what was least recently used, and a hit is one lookup.
    """

    def __init__(self, most_bytes: int) -> None:
        self._room = self._left = most_bytes // 2
        self._young: dict[Hashable, tuple[_V, int]] = {}
        self._old: dict[Hashable, tuple[_V, int]] = {}

    def get(self, key: Hashable) -> _V | None:
        if entry := self._young.get(key):
            return entry[0]
        return self.put(key, *entry) if (entry := self._old.get(key)) else None

    def put(self, key: Hashable, value: _V, size: int) -> _V:
        if size <= self._room:
            self._left -= size + _ENTRY_BYTES
            if self._left < 0:
                self._young, self._old, self._left = {}, self._young, self._room - size
            self._young[key] = value, size
        return value
