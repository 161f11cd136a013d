"""`seospider serve`."""

import logging
import os
import socket
import sys
import threading
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from tempfile import TemporaryDirectory

from flask import Flask

from seospider.admin.outsiders import nothing_for_outsiders
from seospider.cli.listening import listen, origin_of
from seospider.core.configuration import warn_of_misspellings
from seospider.core.errors import (
    DamagedIndexError,
    IndexUnavailableError,
    NoIndexError,
    SeospiderError,
)
from seospider.core.folder import DataFolder
from seospider.core.terminal import complain, say
from seospider.web import create_app, server
from seospider.web.service import Service

_COUNTS = "PROMETHEUS_MULTIPROC_DIR"
_LOG_FORMAT = "%(asctime)s %(message)s"


def run_serve(folder: DataFolder, options: Namespace) -> None:
    warn_of_misspellings(folder.settings())
    logging.basicConfig(format=_LOG_FORMAT)
    app, listener = create_app(folder.path), listen(options.host, options.port, "--")
    try:
        Service.of(app).engine()
    except (NoIndexError, DamagedIndexError, IndexUnavailableError) as error:
        complain(f"{error} (The page will work from then on, without a restart.)")
    stopping = server.stop_signal()
    with ExitStack() as running:
        address = Service.of(app).metrics_address
        is_measured = address is not None
        if address:
            running.enter_context(_metrics_at(address, folder, stopping.is_set))
        print(
            f"Serving {origin_of(options.host, listener)}{options.path}/ (Ctrl-C stops it)",
            flush=True,
        )
        with suppress(SeospiderError):  # it has been said above
            if notice := nothing_for_outsiders(folder):
                say(notice)
                sys.stdout.flush()
        if options.processes == 1:
            _serve(app, listener, options.path, stopping.is_set, is_measured=is_measured)
        else:
            del app  # with its open index
            work = partial(_work, folder, options.path, is_measured=is_measured)
            server.in_processes(work, listener, options.processes, stopping)


def _work(folder: DataFolder, path: str, listener: socket.socket, *, is_measured: bool) -> None:
    """One of several processes."""
    stopping = server.stop_signal()
    logging.basicConfig(format=_LOG_FORMAT)
    app = create_app(folder.path)
    with suppress(SeospiderError):  # the first process has said why
        Service.of(app).engine()
    _serve(
        app,
        listener,
        path,
        lambda: stopping.is_set() or server.is_orphaned(),
        is_measured=is_measured,
    )


def _serve(
    app: Flask,
    listener: socket.socket,
    path: str,
    is_stopping: Callable[[], bool],
    *,
    is_measured: bool,
) -> None:
    if is_measured:
        from seospider.web.metrics import measure

        measure(app)
    server.serve(app, listener, is_stopping, path)
    Service.of(app).close()


@contextmanager
def _metrics_at(
    address: tuple[str, int], folder: DataFolder, is_stopping: Callable[[], bool]
) -> Iterator[None]:
    listener = listen(*address, "METRICS_ADDRESS's ")
    with TemporaryDirectory(prefix="seospider-metrics-") as os.environ[_COUNTS]:
        from seospider.web.metrics import exporter  # which reads that variable as it loads

        work = partial(server.serve, exporter(folder), listener, is_stopping, threads=2)
        threading.Thread(target=work, daemon=True).start()
        yield
