"""`seospider console`."""

import logging
from argparse import Namespace

from seospider.admin.accounts import Accounts
from seospider.cli.listening import listen, origin_of
from seospider.console import create_console
from seospider.console.app import LARGEST_UPLOAD
from seospider.console.console import Console
from seospider.core.folder import DataFolder
from seospider.core.terminal import complain
from seospider.web import server

THREADS = 8


def run_console(folder: DataFolder, options: Namespace) -> None:
    if not folder.path.is_dir():
        folder.require_store()
    logging.basicConfig(format="%(asctime)s %(message)s")
    app, listener = create_console(folder.path), listen(options.host, options.port, "--")
    with Accounts(folder) as accounts:
        if not accounts.users():
            complain("Nobody can sign in yet. Add an administrator: seospider user add NAME")
    stopping = server.stop_signal()
    print(f"Serving {origin_of(options.host, listener)}/ (Ctrl-C stops it)", flush=True)
    server.serve(app, listener, stopping.is_set, threads=THREADS, largest_body=2 * LARGEST_UPLOAD)
    Console.of(app).close()
