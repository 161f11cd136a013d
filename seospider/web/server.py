"""Running the application on waitress, in one process or several, until it is told to stop."""

import logging
import multiprocessing
import signal
import socket
import threading
import time
from collections.abc import Callable, Iterable
from multiprocessing.connection import wait
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from waitress import wasyncore
from waitress.channel import HTTPChannel
from waitress.server import create_server

from seospider.core.errors import SeospiderError
from seospider.web.lanes import MOST_COMPLETIONS, MOST_COSTLY, MOST_PLAIN

LARGEST_REQUEST = 64 * 2**10  # bytes; the longest query takes 6 KB once it is escaped
THREADS = MOST_PLAIN + MOST_COMPLETIONS + MOST_COSTLY + 64  # one client's full lanes leave 64 free
THREADS_AT_A_TIME = 16  # started at first, and whenever all are in use
CONNECTIONS = 800  # more, as browsers keep idle ones open; within the usual 1,024 descriptors
DRAIN_SECONDS = 10  # for the requests that are under way when it is told to stop
GLANCE = 0.2  # seconds between checks for the signal to stop
SHORTEST_LIFE = 5  # seconds; a process that dies sooner would only die again

logger = logging.getLogger("seospider.serve")


def stop_signal() -> threading.Event:
    """Set by SIGTERM or Ctrl-C."""
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    return stopping


class _GrowingPool:
    """The application, with more threads whenever all are in use.

    Waitress gives requests to its threads in rotation, so idle ones cost both memory and speed.
    """

    def __init__(self, app: WSGIApplication, most: int, resize: Callable[[int], None]) -> None:
        self._app, self._most, self._resize = app, most, resize
        self._lock, self._busy = threading.Lock(), 0
        self.threads = min(most, THREADS_AT_A_TIME)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        try:
            with self._lock:
                self._busy += 1
                if self._busy == self.threads < self._most:
                    self.threads = min(self._most, self.threads + THREADS_AT_A_TIME)
                    self._resize(self.threads)
            return self._app(environ, start_response)
        finally:
            with self._lock:
                self._busy -= 1


def serve(
    app: WSGIApplication,
    listener: socket.socket,
    is_stopping: Callable[[], bool],
    prefix: str = "",
    threads: int = THREADS,
    largest_body: int = LARGEST_REQUEST,
) -> None:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns of every short wait
    sockets: dict[int, Any] = {}
    pool = _GrowingPool(app, threads, lambda count: server.task_dispatcher.set_thread_count(count))
    server = create_server(
        pool,
        sockets,
        sockets=[listener],
        url_prefix=prefix,
        ident="seospider",
        connection_limit=CONNECTIONS,
        threads=pool.threads,
        max_request_header_size=LARGEST_REQUEST,
        max_request_body_size=largest_body,
        channel_request_lookahead=1,  # without it, waitress does not notice that a client has left
        log_socket_errors=False,
        clear_untrusted_proxy_headers=False,  # the application judges them, in `visitors.py`
    )

    def turn() -> None:
        wasyncore.loop(GLANCE, use_poll=True, map=sockets, count=1)

    while not is_stopping():
        turn()
    del sockets[listener.fileno()]
    listener.close()
    stopped = last_busy = time.monotonic()
    while time.monotonic() < min(last_busy + GLANCE, stopped + DRAIN_SECONDS):
        turn()
        last_busy = time.monotonic() if any(map(_is_busy, sockets.values())) else last_busy
    server.task_dispatcher.shutdown(timeout=1)


def _is_busy(channel: object) -> bool:
    """A request is being read, being answered, or its answer being sent."""
    is_a_client = isinstance(channel, HTTPChannel)
    return is_a_client and any(
        getattr(channel, name) for name in ("request", "requests", "total_outbufs_len")
    )


def in_processes(
    work: Callable[[socket.socket], None],
    listener: socket.socket,
    count: int,
    stopping: threading.Event,
) -> None:
    """Keep `count` processes running `work`, which must be picklable and end on SIGTERM."""
    spawn = multiprocessing.get_context("spawn")
    started: dict[Any, float] = {}
    try:
        while not stopping.is_set():
            while len(started) < count:
                (process := spawn.Process(target=work, args=(listener,))).start()
                started[process] = time.monotonic()
            wait([process.sentinel for process in started], GLANCE)
            for process in [one for one in started if not (one.is_alive() or stopping.is_set())]:
                if process.exitcode > 0 and time.monotonic() - started[process] < SHORTEST_LIFE:
                    raise SeospiderError("A serving process failed as it started.")
                logger.error("A serving process ended with %s, and is replaced.", process.exitcode)
                del started[process]
    finally:
        listener.close()
        for process in started:
            process.terminate()
        for process in started:
            process.join(DRAIN_SECONDS + 2)
            process.kill()


def is_orphaned() -> bool:
    parent = multiprocessing.parent_process()
    return parent is not None and not parent.is_alive()
