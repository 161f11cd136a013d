"""Running the application on waitress, in one process or several, until it is told to stop."""

import logging
import multiprocessing
import signal
import socket
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import wait
from typing import Any
from wsgiref.types import WSGIApplication

from waitress import wasyncore
from waitress.channel import HTTPChannel
from waitress.server import create_server

from seospider.core.errors import SeospiderError

LARGEST_REQUEST = 64 * 2**10  # bytes; the longest query takes 6 KB once it is escaped
CONNECTIONS = 500  # browsers keep idle ones open; well within the usual 1,024 descriptors
THREADS = 128  # enough that one client's full lanes leave some free
DRAIN_SECONDS = 10  # for the requests that are under way when it is told to stop
GLANCE = 0.2  # seconds between looks at whether it has been
SHORTEST_LIFE = 5  # seconds; a process that dies sooner would only die again

logger = logging.getLogger("seospider.serve")


def stop_signal() -> threading.Event:
    """Set by SIGTERM or Ctrl-C."""
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    return stopping


def serve(
    app: WSGIApplication,
    listener: socket.socket,
    is_stopping: Callable[[], bool],
    prefix: str = "",
    threads: int = THREADS,
) -> None:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns of every short wait
    sockets: dict[int, Any] = {}
    server = create_server(
        app,
        sockets,
        sockets=[listener],
        url_prefix=prefix,
        ident="seospider",
        connection_limit=CONNECTIONS,
        threads=threads,
        max_request_header_size=LARGEST_REQUEST,
        max_request_body_size=LARGEST_REQUEST,
        log_socket_errors=False,
        # A proxy on this machine may say who the client is, and what the public address is.
        trusted_proxy="127.0.0.1",
        trusted_proxy_headers={"x-forwarded-for", "x-forwarded-proto", "x-forwarded-host"},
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
    """Keep so many at it, each of which ends on SIGTERM. `work` must be picklable."""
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
