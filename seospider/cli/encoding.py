"""Arguments that the locale's encoding could not decode."""

import os
import re
import sys
from collections.abc import Iterable

from seospider.core.errors import InputError

_UNDECODED = re.compile("[\udc80-\udcff]")  # how Python hands over such a byte (PEP 383)


def restart_in_utf8_if_needed() -> None:
    """Under an ASCII locale, run the same command again in Python's UTF-8 mode.

    Decoding the arguments again would not do: Python could then open no file with a Chinese name.
    """
    if sys.getfilesystemencoding() == "ascii" and any(map(_UNDECODED.search, sys.argv)):
        command = [sys.executable, "-X", "utf8", *sys.orig_argv[1:]]
        os.execve(sys.executable, command, {**os.environ, "PYTHONUTF8": "1"})  # for children too


def check_decoded(arguments: Iterable[str]) -> None:
    """A file may be named in any encoding, but a query or an address that is garbled is no use."""
    for argument in filter(_UNDECODED.search, arguments):
        if not any(map(os.path.exists, (argument, argument.partition("=")[2]))):
            raise InputError(
                f"The argument {repr(os.fsencode(argument))[1:]} is not valid "
                f"{sys.getfilesystemencoding().upper()}. Set the terminal to UTF-8, or set LC_ALL "
                "to a locale with the terminal's encoding, such as zh_CN.GBK."
            )
