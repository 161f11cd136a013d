"""Running a function in a child process, where it cannot stall or take down the crawl.

A child that overruns its time is killed, a child that dies is replaced, and a child whose
parent has gone exits. `concurrent.futures` does none of the three.
"""

import asyncio
import os
import pickle
import resource
import signal
import struct
import sys
import threading
import time
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable
from contextlib import suppress
from typing import ParamSpec, TypeVar, cast

_P = ParamSpec("_P")
_T = TypeVar("_T")
_LENGTH = struct.Struct("!Q")


class ChildError(Exception):
    """The child ran out of time or memory, or crashed."""


class OverLimitError(ChildError):
    """The child ran out of time or memory."""


class Sandbox:
    def __init__(self, size: int = 1, seconds: float | None = None, memory: int = 0) -> None:
        self._seconds, self._memory = seconds, memory
        self._turns = asyncio.Semaphore(size)
        self._idle: list[Process] = []

    async def call(self, function: Callable[_P, _T], *args: _P.args, **kwargs: _P.kwargs) -> _T:
        """Return what `function` returns in a child, or raise what it raises."""
        job = _framed((function, args, kwargs))
        async with self._turns:
            child = self._idle.pop() if self._idle else await self._spawn()
            try:
                async with asyncio.timeout(self._seconds):
                    raised, value = await _exchange(child, job)
            except TimeoutError:
                await _kill(child)
                raise OverLimitError(f"took more than {self._seconds:g} seconds") from None
            except (asyncio.IncompleteReadError, ConnectionError):
                status = await child.wait()
                if self._memory and status == -signal.SIGABRT:  # native code, refused memory
                    raise OverLimitError("aborted, probably out of memory") from None
                raise ChildError(f"crashed with status {status}") from None
            except asyncio.CancelledError:
                await _kill(child)
                raise
            if isinstance(value, MemoryError):
                await _kill(child)  # its heap stays at the limit, and the next job would crash
                raise OverLimitError("ran out of memory")
            self._idle.append(child)
        if raised:
            raise cast("Exception", value)
        return cast("_T", value)

    async def close(self) -> None:
        while self._idle:
            await _kill(self._idle.pop())

    async def _spawn(self) -> Process:
        # -P keeps the working folder off the child's path. Its own session spares it Ctrl-C.
        return await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", __name__, str(os.getpid()), str(self._memory)),
            stdin=PIPE,
            stdout=PIPE,
            limit=2**22,
            start_new_session=True,
            env={
                **os.environ,
                "PYTHONPATH": os.pathsep.join(sys.path),
                "OPENBLAS_NUM_THREADS": "1",
            },
        )


def _framed(message: object) -> bytes:
    payload = pickle.dumps(message)
    return _LENGTH.pack(len(payload)) + payload


async def _exchange(child: Process, job: bytes) -> tuple[bool, object]:
    assert child.stdin and child.stdout
    child.stdin.write(job)
    await child.stdin.drain()
    (length,) = _LENGTH.unpack(await child.stdout.readexactly(_LENGTH.size))
    reply: tuple[bool, object] = pickle.loads(await child.stdout.readexactly(length))
    return reply


async def _kill(child: Process) -> None:
    with suppress(ProcessLookupError):
        child.kill()
    await child.wait()


def _follow(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def _serve(parent: int, memory: int) -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    threading.Thread(target=_follow, args=(parent,), daemon=True).start()
    if memory and sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    replies = os.fdopen(os.dup(1), "wb")
    # What a library prints, or leaves as it crashes, must reach neither a reply nor the user.
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    while header := sys.stdin.buffer.read(_LENGTH.size):
        function, args, kwargs = pickle.loads(sys.stdin.buffer.read(*_LENGTH.unpack(header)))
        try:
            reply = _framed((False, function(*args, **kwargs)))
        except Exception as error:  # noqa: BLE001 - raised again in the parent
            reply = _framed((True, error))
        replies.write(reply)
        replies.flush()


if __name__ == "__main__":
    _serve(*map(int, sys.argv[1:]))
