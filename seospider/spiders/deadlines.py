"""Time limits on the user's own components, so that none of them can hang a crawl.

A call that waits is cancelled, and one that blocks is interrupted by SIGALRM. Either way it ends
in `ComponentTimeoutError`, which Scrapy treats as any other error of that component.
"""

import asyncio
import atexit
import os
import signal
import sys
import threading
import time
from collections.abc import AsyncIterator, Awaitable, Collection, Iterable
from functools import wraps
from inspect import isawaitable
from itertools import takewhile
from traceback import walk_stack, walk_tb
from types import FrameType
from typing import Any, NoReturn

from pydispatch.robustapply import robustApply
from scrapy import Spider
from scrapy.signalmanager import SignalManager
from scrapy.utils.defer import ensure_awaitable

from seospider.core.errors import SeospiderError
from seospider.core.terminal import complain
from seospider.spiders.engine import Method

# A component that keeps finishing other calls is busy and not stuck, and one that is opening or
# closing may have much to load or to save. Such a call gets this many times the limit.
PATIENCE = 10
_EVENT_LOOP = asyncio.BaseEventLoop.run_forever.__code__
_OPENING_OR_CLOSING = ("open", "close", "__init__", "from_crawler")


class ComponentTimeoutError(SeospiderError):
    def __init__(self, name: str, seconds: float) -> None:
        super().__init__(f"{name} did not finish in {seconds:.0f} s (see COMPONENT_TIMEOUT)")


def _name(function: Method) -> str:
    return getattr(function, "__qualname__", repr(function))


class Deadlines:
    def __init__(self, modules: Collection[str], seconds: float) -> None:
        """`modules` names those that define the user's components and their base classes."""
        self.seconds, self.has_cancelled = seconds, False
        self._modules = modules
        self._finished_at: dict[str, float] = {}
        self._blocking: FrameType | None = None
        self._blocking_since = 0.0

    def is_users(self, function: Method) -> bool:
        module = getattr(function, "__module__", None) or ""
        foreign = module.partition(".")[0] not in ("seospider", "scrapy", "scrapy_redis")
        calls_users = function is Spider.close and bool(self._modules)  # the spider's `closed`
        return module in self._modules or foreign or calls_users

    def raised_by_user(self, error: BaseException) -> bool:
        frames = (frame for frame, _ in walk_tb(error.__traceback__))
        return isinstance(error, ComponentTimeoutError) or bool(self._users_frames(frames))

    def _users_frames(self, frames: Iterable[FrameType]) -> list[FrameType]:
        return [frame for frame in frames if frame.f_globals.get("__name__") in self._modules]

    def limited(self, function: Method) -> Method:
        """The function with a limit on what it leaves to be awaited, if it is the user's."""
        if not self.is_users(function):
            return function

        @wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            return self.limit(function(*args, **kwargs), _name(function))

        return call

    def limit(self, returned: Any, name: str) -> Any:
        if isinstance(returned, AsyncIterator):
            return self._iterate(returned, name)
        return self._wait(returned, name) if isawaitable(returned) else returned

    async def _iterate(self, outputs: AsyncIterator[Any], name: str) -> AsyncIterator[Any]:
        end = object()
        while (output := await self._wait(anext(outputs, end), name)) is not end:
            yield output

    async def _wait(self, awaitable: Awaitable[Any], name: str) -> Any:
        began, call = time.monotonic(), asyncio.ensure_future(ensure_awaitable(awaitable))
        while not call.done():
            since = max(began, self._finished_at.get(name, 0))
            deadline = min(since + self._allowed(name), began + PATIENCE * self.seconds)
            if time.monotonic() >= deadline:
                call.cancel()
                self.has_cancelled = True
                raise ComponentTimeoutError(name, deadline - began)
            await asyncio.wait([call], timeout=deadline - time.monotonic())
        self._finished_at[name] = time.monotonic()
        if call.cancelled():  # which Scrapy would pass over in silence
            raise SeospiderError(f"{name} awaited something that was cancelled")
        return call.result()

    def _allowed(self, name: str) -> float:
        method = name.rpartition(".")[2]
        return self.seconds * (PATIENCE if any(w in method for w in _OPENING_OR_CLOSING) else 1)

    def start(self) -> None:
        """Start a timer that checks for blocked components. Only the main thread gets signals."""
        if self._can_watch():
            signal.signal(signal.SIGALRM, self._interrupt)
            atexit.register(self.stop)
            signal.setitimer(signal.ITIMER_REAL, self.seconds / 10, self.seconds / 10)

    def stop(self) -> None:
        if self._can_watch():
            signal.setitimer(signal.ITIMER_REAL, 0)

    def _can_watch(self) -> bool:
        return bool(self._modules) and threading.current_thread() is threading.main_thread()

    def _interrupt(self, _: int, frame: FrameType | None) -> None:
        stack = (frame for frame, _ in walk_stack(frame))
        # Below the event loop is whatever started the crawl, which may be the user's script.
        methods = self._users_frames(takewhile(lambda f: f.f_code is not _EVENT_LOOP, stack))
        if not methods:
            self._blocking = None
            return
        call, now = methods[-1], time.monotonic()
        if call is not self._blocking:
            self._blocking, self._blocking_since = call, now
        name, blocked = call.f_code.co_qualname, now - self._blocking_since
        if blocked >= self._allowed(name) + 2 * self.seconds:
            complain(f"{name} is stuck, and ignores COMPONENT_TIMEOUT. The crawl ends here.")
            exit_at_once(1)
        if blocked >= self._allowed(name):
            raise ComponentTimeoutError(name, blocked)


def exit_at_once(status: int) -> NoReturn:
    """Exit without waiting for any thread. The store is crash-safe, so nothing is lost."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


class LimitedSignals(SignalManager):
    """Puts the same limits on the user's signal handlers."""

    def __init__(self, sender: object, deadlines: Deadlines) -> None:
        super().__init__(sender)
        self._deadlines = deadlines
        self._wrappers: dict[Method, Method] = {}  # Scrapy holds its receivers only weakly

    def connect(self, receiver: Any, signal: Any, **kwargs: Any) -> None:
        def wrapper(**named: Any) -> Any:
            return self._deadlines.limit(robustApply(receiver, **named), _name(receiver))

        if self._deadlines.is_users(receiver):
            super().connect(self._wrappers.setdefault(receiver, wrapper), signal, **kwargs)
        else:
            super().connect(receiver, signal, **kwargs)

    def disconnect(self, receiver: Any, signal: Any, **kwargs: Any) -> None:
        super().disconnect(self._wrappers.get(receiver, receiver), signal, **kwargs)
