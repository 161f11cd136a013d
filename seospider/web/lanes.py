"""Keeping one client from starving the others.

Requests wait in lanes, and each lane answers one at a time. Every client has a lane of its own,
and the costly searches of all clients share one. So however much anyone asks for, a visitor's
search competes with a single request of theirs.
"""

import threading
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from werkzeug.exceptions import TooManyRequests

COSTLY = object()  # the lane's name
# Requests in a lane, beyond which they are refused. Each holds one of the server's threads.
MOST_FOR_A_CLIENT, MOST_COSTLY = 64, 32
RETRY_SECONDS = 1


@dataclass
class _Lane:
    turn: threading.Lock = field(default_factory=threading.Lock)
    requests: int = 0


class Lanes:
    def __init__(self) -> None:
        self._lanes: dict[Hashable, _Lane] = {}
        self._lock = threading.Lock()

    @contextmanager
    def turn(self, name: Hashable) -> Iterator[None]:
        with self._lock:
            lane = self._lanes.setdefault(name, _Lane())
            if lane.requests >= (MOST_COSTLY if name is COSTLY else MOST_FOR_A_CLIENT):
                raise TooManyRequests(retry_after=RETRY_SECONDS)
            lane.requests += 1
        try:
            with lane.turn:
                yield
        finally:
            with self._lock:
                lane.requests -= 1
                if not lane.requests:
                    del self._lanes[name]
