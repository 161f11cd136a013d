"""Running a function in a child process, where it cannot stall or take down the crawl.

A child that overruns its time is killed, a child that dies is replaced, and a child whose
parent has gone exits. `concurrent.futures` does none of the three.

Threads hand out the jobs, so that a child gets its next one even while the event loop is busy.
"""

import asyncio
import os
import pickle
import resource
import signal
import struct
import sys
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from pathlib import Path
from queue import Empty, LifoQueue, SimpleQueue
from subprocess import PIPE, Popen
from threading import Thread
from typing import IO, Any, NamedTuple, ParamSpec, Self, TypeVar

from seospider.core.garbage import collect_less_often

_P = ParamSpec("_P")
_T = TypeVar("_T")
_LENGTH = struct.Struct("!Q")


class ChildError(Exception):
    """The child ran out of time or memory, or crashed."""


class OverLimitError(ChildError):
    """The child ran out of time or memory."""


class _Job(NamedTuple):
    function: object
    arguments: object
    outcome: Future[Any]  # never marked as running, so that it can be cancelled at any time


class Sandbox:
    def __init__(
        self, size: int = 1, seconds: float = 0, memory: int = 0, patience: float = 0
    ) -> None:
        """A limit of 0 is none. A job waits `patience` seconds for a busy child to come free
        before another is started, since each takes memory and has caches of its own to fill."""
        self.size, self._seconds, self._memory, self._patience = size, seconds, memory, patience
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        self._threads: list[Thread] = []
        self._idle: LifoQueue[_Child | None] = LifoQueue()  # None is one that is yet to start
        self._idle.put(None)

    @classmethod
    def for_reading(cls, settings: Mapping[str, Any], patience: float = 0) -> Self:
        size, seconds = int(settings["READ_PROCESSES"]), float(settings["READ_TIMEOUT"])
        return cls(size, seconds, int(settings["READ_MEMORY_MB"]) * 2**20, patience)

    def submit(self, function: Callable[_P, _T], *args: _P.args, **kwargs: _P.kwargs) -> Future[_T]:
        """Queue a call in a child. The future holds what `function` returns or raises.

        A child keeps its last function, so one that carries much data is sent to it only once.
        """
        while len(self._threads) < self.size:
            self._threads.append(Thread(target=self._work, args=(self._jobs,), daemon=True))
            self._threads[-1].start()
        outcome: Future[_T] = Future()
        self._jobs.put(_Job(function, (args, kwargs), outcome))
        return outcome

    async def call(self, function: Callable[_P, _T], *args: _P.args, **kwargs: _P.kwargs) -> _T:
        return await asyncio.wrap_future(self.submit(function, *args, **kwargs))

    def stop(self) -> None:
        """End the children, after waiting for any job that has not been cancelled."""
        jobs, threads = self._jobs, self._threads
        self._jobs, self._threads = SimpleQueue(), []
        for _ in threads:
            jobs.put(None)
        for thread in threads:
            thread.join()
        while not self._idle.empty():
            if child := self._idle.get():
                child.end()
        self._idle.put(None)

    async def close(self) -> None:
        await asyncio.to_thread(self.stop)

    def _work(self, jobs: "SimpleQueue[_Job | None]") -> None:
        for job in iter(jobs.get, None):
            try:
                if not job.outcome.cancelled():
                    self._run(job)
            except Exception as error:  # noqa: BLE001 - raised again by its future
                with suppress(InvalidStateError):  # it has been cancelled
                    job.outcome.set_exception(error)

    def _run(self, job: _Job) -> None:
        child = self._free_child()
        job.outcome.add_done_callback(lambda outcome: outcome.cancelled() and child.kill())
        try:
            raised, value = child.exchange(job.function, job.arguments)
            (job.outcome.set_exception if raised else job.outcome.set_result)(value)
        except Exception:
            child.end()
            raise
        finally:
            self._idle.put(child)

    def _free_child(self) -> "_Child":
        """An idle child, or a new one. A dead child is replaced, so that no job is blamed."""
        with suppress(Empty):
            if child := self._idle.get(timeout=self._patience):
                if child.is_alive():
                    return child
                child.end()
        return _Child(self._seconds, self._memory)


class _Child:
    def __init__(self, seconds: float, memory: int) -> None:
        self._seconds, self._memory = seconds, memory
        self._function: object = None
        # -P keeps the working folder off the child's path. Its own session spares it Ctrl-C.
        self._process = Popen(
            (sys.executable, "-P", "-m", __name__, *map(str, (os.getpid(), seconds, memory))),
            stdin=PIPE,
            stdout=PIPE,
            start_new_session=True,
            env={
                **os.environ,
                "PYTHONPATH": os.pathsep.join(sys.path),
                "OPENBLAS_NUM_THREADS": "1",
            },
        )
        self.kill = self._process.kill

    def exchange(self, function: object, arguments: object) -> tuple[bool, Any]:
        """Whether the call raised, and its error or its value. On a `ChildError`, end the child."""
        jobs, replies = self._process.stdin, self._process.stdout
        assert jobs and replies
        try:
            new = b"" if function is self._function else pickle.dumps(function)
            _send(jobs, pickle.dumps((new, pickle.dumps(arguments))))
            self._function = function
            raised, value = pickle.loads(_receive(replies))
        except (EOFError, ConnectionError):
            raise self._cause_of_death() from None
        # The child's heap stays at the limit, so its next job would fail.
        if isinstance(value, MemoryError):
            raise OverLimitError("ran out of memory")
        return raised, value

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def _cause_of_death(self) -> ChildError:
        status = self._process.wait()
        if status == -signal.SIGALRM:
            return OverLimitError(f"took more than {self._seconds:g} seconds")
        if self._memory and status == -signal.SIGABRT:  # native code, refused memory
            return OverLimitError("aborted, probably out of memory")
        return ChildError(f"crashed with status {status}")

    def end(self) -> None:
        with suppress(BrokenPipeError), self._process:  # leaving Popen closes the pipes and waits
            self.kill()


def _send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(_LENGTH.pack(len(message)) + message)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes:
    def read(size: int) -> bytes:
        if len(data := pipe.read(size)) < size:
            raise EOFError
        return data

    return read(*_LENGTH.unpack(read(_LENGTH.size)))


def _follow(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def _load(pickled: bytes, memory: int) -> Any:
    """Unpickle a function, then set the memory limit, so that its imports do not count."""
    if not (memory and sys.platform == "linux"):
        return pickle.loads(pickled)
    most = resource.getrlimit(resource.RLIMIT_DATA)[1]
    resource.setrlimit(resource.RLIMIT_DATA, (most, most))
    function = pickle.loads(pickled)
    data_pages = Path("/proc/self/statm").read_text().split()[5]
    limit = int(data_pages) * resource.getpagesize() + memory
    is_allowed = most == resource.RLIM_INFINITY or limit < most
    resource.setrlimit(resource.RLIMIT_DATA, (limit if is_allowed else most, most))
    return function


def _serve(parent: int, seconds: float, memory: int) -> None:
    signal.signal(signal.SIGALRM, signal.SIG_DFL)  # the kernel ends it, even inside native code
    Thread(target=_follow, args=(parent,), daemon=True).start()
    replies = os.fdopen(os.dup(1), "wb")
    # What a library prints, or leaves as it crashes, must reach neither a reply nor the user.
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    collect_less_often()
    function: Any = None
    with suppress(EOFError):
        while job := _receive(sys.stdin.buffer):
            new, arguments = pickle.loads(job)
            function = _load(new, memory) if new else function
            signal.setitimer(signal.ITIMER_REAL, seconds)
            args, kwargs = pickle.loads(arguments)
            try:
                reply = pickle.dumps((False, function(*args, **kwargs)))
            except Exception as error:  # noqa: BLE001 - raised again in the parent
                reply = pickle.dumps((True, error))
            signal.setitimer(signal.ITIMER_REAL, 0)
            _send(replies, reply)


if __name__ == "__main__":
    _serve(int(sys.argv[1]), float(sys.argv[2]), int(sys.argv[3]))
