"""Text files as people save them."""

import gzip
import re
import zlib
from pathlib import Path

from seospider.core.decoding import decode
from seospider.core.errors import InputError

MAX_FILE_BYTES = 512 * 2**20


def read_lines(path: Path) -> list[str]:
    """The lines of a file in any encoding that a browser could read, gzipped if named `.gz`."""
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(
            f"Cannot read {path}: {getattr(error, 'strerror', None) or error}."
        ) from None
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{path} holds more than {MAX_FILE_BYTES >> 20} MB. Split it.")
    # The address only tells the detector to expect Chinese, which a short file cannot show.
    _, text = decode(content, "text/plain", "http://file.cn/")
    return re.split(r"\r\n?|\n", text)
