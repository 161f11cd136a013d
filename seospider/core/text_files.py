"""Text files as people save them."""

import gzip
import re
import sys
import zlib
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import BinaryIO

from seospider.core.decoding import decode
from seospider.core.errors import InputError

MAX_FILE_BYTES = 512 * 2**20


def read_lines(path: Path) -> list[str]:
    return lines_of(read_bytes(path))


def read_bytes(path: Path | None) -> bytes:
    """Read a file, unzipping it if it is named `.gz`. With no path, read standard input."""
    try:
        with _opened(path) as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path or 'the input'}: {reason}.") from None
    if len(content) > MAX_FILE_BYTES:
        raise InputError(
            f"{path or 'The input'} holds more than {MAX_FILE_BYTES >> 20} MB. Split it."
        )
    return content


def _opened(path: Path | None) -> AbstractContextManager[BinaryIO | gzip.GzipFile]:
    if path is None:
        return nullcontext(sys.stdin.buffer)
    return gzip.open(path) if path.suffix == ".gz" else path.open("rb")


def lines_of(content: bytes) -> list[str]:
    """The lines of a text file, in any encoding that a browser could read."""
    # The address only tells the detector to expect Chinese, which a short file cannot show.
    _, text = decode(content, "text/plain", "http://file.cn/")
    return re.split(r"\r\n?|\n", text)
