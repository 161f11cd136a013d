"""The `seospider` command: a thin layer over the Python API."""

import io
import os
import sys
from collections.abc import Sequence

from seospider.cli.arguments import parse_arguments
from seospider.cli.encoding import check_decoded, restart_in_utf8_if_needed
from seospider.core.errors import SeospiderError
from seospider.core.folder import DataFolder
from seospider.core.terminal import complain
from seospider.store.failures import explaining_failures


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        restart_in_utf8_if_needed()
        argv = sys.argv[1:]
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    options = parse_arguments(argv)
    folder = DataFolder.at(options.data)
    try:
        check_decoded(argv)
        with explaining_failures(folder):
            status = options.run(folder, options) or 0
            sys.stdout.flush()
            return status
    except SeospiderError as error:
        complain(str(error))
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as in `seospider export | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
