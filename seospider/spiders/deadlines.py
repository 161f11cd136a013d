"""Time limits on the user's own components, so that none of them can hang a crawl.

A call that waits is cancelled, and one that blocks is interrupted by SIGALRM. Either way it ends
in `ComponentTimeoutError`, which Scrapy treats as any other error of that component.
"""

import asyncio
import signal
import threading
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Iterable
from functools import wraps
from inspect import isawaitable
from itertools import takewhile
from traceback import walk_stack, walk_tb
from types import FrameType
from typing import Any

from pydispatch.robustapply import robustApply
from scrapy.signalmanager import SignalManager
from scrapy.utils.defer import ensure_awaitable

from seospider.core.errors import SeospiderError
from seospider.spiders.engine import Method

# A component that keeps finishing other calls is busy and not stuck, and one that is opening or
# closing may have much to load or to save. Such a call gets this many times the limit.
PATIENCE = 10
_EVENT_LOOP = asyncio.BaseEventLoop.run_forever.__code__
_OPENING_OR_CLOSING = ("open", "close")


class ComponentTimeoutError(SeospiderError):
    def __init__(self, name: str, seconds: float) -> None:
        super().__init__(f"{name} did not finish in {seconds:.0f} s (see COMPONENT_TIMEOUT)")


class Deadlines:
    def __init__(self, modules: Callable[[], Collection[str]], seconds: float) -> None:
        """`modules` gives the names of those in which the user's components are defined."""
        self._modules, self.seconds = modules, seconds
        self._finished_at: dict[str, float] = {}
        self._blocking: FrameType | None = None
        self._blocking_since = 0.0

    def is_users(self, function: Method) -> bool:
        owner = getattr(function, "__self__", None)
        return getattr(type(owner) if owner else function, "__module__", "") in self._modules()

    def raised_by_user(self, error: BaseException) -> bool:
        frames = (frame for frame, _ in walk_tb(error.__traceback__))
        return isinstance(error, ComponentTimeoutError) or bool(self._users_frames(frames))

    def _users_frames(self, frames: Iterable[FrameType]) -> list[FrameType]:
        modules = self._modules()
        return [frame for frame in frames if frame.f_globals.get("__name__") in modules]

    def limited(self, function: Method) -> Method:
        """The function with a limit on what it leaves to be awaited, if it is the user's."""
        if not self.is_users(function):
            return function
        name = getattr(function, "__qualname__", repr(function))

        @wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            return self.limit(function(*args, **kwargs), name)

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
                raise ComponentTimeoutError(name, deadline - began)
            await asyncio.wait([call], timeout=deadline - time.monotonic())
        self._finished_at[name] = time.monotonic()
        return call.result()

    def _allowed(self, name: str) -> float:
        method = name.rpartition(".")[2]
        return self.seconds * (PATIENCE if any(w in method for w in _OPENING_OR_CLOSING) else 1)

    def start(self) -> None:
        """Look in on the running code now and then. Only the main thread gets signals."""
        if self._can_watch():
            signal.signal(signal.SIGALRM, self._interrupt)
            signal.setitimer(signal.ITIMER_REAL, self.seconds / 10, self.seconds / 10)

    def stop(self) -> None:
        if self._can_watch():
            signal.setitimer(signal.ITIMER_REAL, 0)

    def _can_watch(self) -> bool:
        return bool(self._modules()) and threading.current_thread() is threading.main_thread()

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
        elif now - self._blocking_since >= (allowed := self._allowed(call.f_code.co_qualname)):
            raise ComponentTimeoutError(call.f_code.co_qualname, allowed)


class LimitedSignals(SignalManager):
    """Puts the same limits on the user's signal handlers."""

    def __init__(self, sender: object, deadlines: Deadlines) -> None:
        super().__init__(sender)
        self._deadlines = deadlines
        self._wrappers: dict[Method, Method] = {}  # Scrapy holds its receivers only weakly

    def connect(self, receiver: Any, signal: Any, **kwargs: Any) -> None:
        def wrapper(**named: Any) -> Any:
            return self._deadlines.limit(robustApply(receiver, **named), receiver.__qualname__)

        if self._deadlines.is_users(receiver):
            super().connect(self._wrappers.setdefault(receiver, wrapper), signal, **kwargs)
        else:
            super().connect(receiver, signal, **kwargs)

    def disconnect(self, receiver: Any, signal: Any, **kwargs: Any) -> None:
        super().disconnect(self._wrappers.get(receiver, receiver), signal, **kwargs)
