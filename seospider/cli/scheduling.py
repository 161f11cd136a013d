"""`seospider cron`."""

import shlex
import sys
from argparse import Namespace

from seospider.core.errors import InputError
from seospider.core.folder import DataFolder
from seospider.core.text import fingerprint


def run_cron(folder: DataFolder, _: Namespace) -> None:
    words = [
        sys.executable,
        "-P",
        "-m",
        "seospider",
        "--data",
        str(folder.path),
        "crawl",
        "incremental",
    ]
    command = shlex.join(words)
    if not command.isprintable() or "\\" in command:
        raise InputError("A crontab line cannot hold a line break or a backslash. Move the folder.")
    minute = fingerprint(command) % 60  # so that not every installation starts on the hour
    print(f"{minute} * * * * " + command.replace("%", "\\%"))
