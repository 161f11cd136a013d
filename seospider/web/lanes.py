"""Keeping one client from starving the others.

Requests wait in lanes, and each lane answers one at a time. Every client has a lane for its plain
searches and one for its costly ones, which then take turns with those of all other clients. So
however much anyone asks for, a visitor's search competes with two requests of theirs at most.
"""

import threading
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field

from werkzeug.exceptions import TooManyRequests

# Requests in a lane, beyond which they are refused. Each holds one of the server's threads.
MOST_PLAIN, MOST_COSTLY = 64, 32
RETRY_SECONDS = 1


@dataclass
class _Lane:
    turn: threading.Lock = field(default_factory=threading.Lock)
    requests: int = 0


class Lanes:
    def __init__(self) -> None:
        self._lanes: dict[Hashable, _Lane] = {}
        self._lock, self._costly = threading.Lock(), threading.Lock()

    @contextmanager
    def turn(self, client: str | None, *, is_costly: bool = False) -> Iterator[None]:
        name = client, is_costly
        with self._lock:
            lane = self._lanes.setdefault(name, _Lane())
            if lane.requests >= (MOST_COSTLY if is_costly else MOST_PLAIN):
                raise TooManyRequests(retry_after=RETRY_SECONDS)
            lane.requests += 1
        try:
            with lane.turn, self._costly if is_costly else nullcontext():
                yield
        finally:
            with self._lock:
                lane.requests -= 1
                if not lane.requests:
                    del self._lanes[name]
