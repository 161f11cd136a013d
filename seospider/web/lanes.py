"""Keeping one client from starving the others.

Requests wait in lanes, and each lane answers one at a time. Every client has a lane for its
completions, one for its plain searches and one for its costly ones, which then take turns with
those of all other clients. So however much anyone asks for, a visitor's search competes with three
requests of theirs at most.

A browser abandons a completion at the next keystroke. Such a request is not answered, and gives up
its place, so that people who type faster than the server answers do not fill their own lane.
"""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from enum import Enum, auto

from werkzeug.exceptions import HTTPException, TooManyRequests

# Requests in a lane, beyond which they are refused. Each holds one of the server's threads.
# A client is an address, and 200 people behind one may all type, or search, at the same moment.
MOST_COMPLETIONS, MOST_PLAIN, MOST_COSTLY = 256, 224, 32
RETRY_SECONDS = 1


class Kind(Enum):
    COMPLETION = auto()
    PLAIN = auto()
    COSTLY = auto()


class Abandoned(HTTPException):
    code = 499  # what nginx logs for a client that has closed its connection


@dataclass(eq=False)
class _Waiter:
    has_left: Callable[[], bool]
    called: threading.Event = field(default_factory=threading.Event)


class Lanes:
    def __init__(self) -> None:
        self._most = {
            Kind.COMPLETION: MOST_COMPLETIONS,
            Kind.PLAIN: MOST_PLAIN,
            Kind.COSTLY: MOST_COSTLY,
        }
        self._lanes: dict[Hashable, list[_Waiter]] = {}  # the first of each is being answered
        self._lock, self._costly = threading.Lock(), threading.Lock()

    @contextmanager
    def turn(self, client: Hashable, kind: Kind, has_left: Callable[[], bool]) -> Iterator[None]:
        """`has_left` tells whether the request's connection has been closed."""
        name, waiter = (client, kind), _Waiter(has_left)
        with self._lock:
            lane = self._lanes.setdefault(name, [])
            if len(lane) >= self._most[kind]:
                _dismiss_abandoned(lane)
            if len(lane) >= self._most[kind]:
                raise TooManyRequests(retry_after=RETRY_SECONDS)
            lane.append(waiter)
            lane[0].called.set()
        try:
            waiter.called.wait()
            if has_left():
                raise Abandoned
            with self._costly if kind is Kind.COSTLY else nullcontext():
                yield
        finally:
            with self._lock:
                if waiter in lane:
                    lane.remove(waiter)
                    if lane:
                        lane[0].called.set()
                    else:
                        del self._lanes[name]


def _dismiss_abandoned(lane: list[_Waiter]) -> None:
    for waiter in lane[1:]:
        if waiter.has_left():
            lane.remove(waiter)
            waiter.called.set()
