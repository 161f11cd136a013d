"""`seospider serve`."""

import logging
import os
import signal
import socket
from argparse import Namespace

import waitress

from seospider.core.configuration import warn_of_misspellings
from seospider.core.errors import DamagedIndexError, IndexUnavailableError, InputError, NoIndexError
from seospider.core.folder import DataFolder
from seospider.core.terminal import complain
from seospider.web import create_app
from seospider.web.service import Service

LARGEST_REQUEST = 64 * 2**10  # bytes; the longest query takes 6 KB once it is escaped
CONNECTIONS = 500  # browsers keep idle ones open; well within the usual 1,024 descriptors
THREADS = 128  # enough that one client's full lanes leave some free


def run_serve(folder: DataFolder, options: Namespace) -> None:
    warn_of_misspellings(folder.settings())
    app = create_app(folder.path)
    listener = _listen(options.host, options.port)
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns of every short wait
    try:
        Service.of(app).engine()
    except (NoIndexError, DamagedIndexError, IndexUnavailableError) as error:
        complain(f"{error} (The page will work from then on, without a restart.)")
    host = f"[{options.host}]" if ":" in options.host else options.host
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so the search log is written
    print(f"Serving http://{host}:{listener.getsockname()[1]}/ (Ctrl-C stops it)", flush=True)
    waitress.serve(
        app,
        sockets=[listener],
        ident="seospider",
        connection_limit=CONNECTIONS,
        threads=THREADS,
        asyncore_use_poll=True,
        max_request_header_size=LARGEST_REQUEST,
        max_request_body_size=LARGEST_REQUEST,
        log_socket_errors=False,
        # A proxy on this machine may say who the client is, and what the public address is.
        trusted_proxy="127.0.0.1",
        trusted_proxy_headers={"x-forwarded-for", "x-forwarded-proto", "x-forwarded-host"},
    )


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port < 2**16:
        raise InputError(f"--port must be from 0 to 65535, not {port}.")
    if not host:  # to a socket it means every interface
        raise InputError("--host is empty. To serve other machines, say --host 0.0.0.0.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "No such host"
        raise InputError(
            f"Cannot listen on {host} port {port}: {reason}. Choose another --port or --host."
        ) from None
