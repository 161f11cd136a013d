"""Mending the head of a response, so that a strict parser reads it as Chromium would.

Chromium skips a line that is not a header, and ignores a length that makes no sense. aiohttp's
parser refuses the whole response, and so does libcurl's.
"""

import re
from typing import NamedTuple

from seospider.fetch.failures import MalformedAnswerError

MAX_HEAD_BYTES = 256 * 2**10  # Chromium's limit
_START = re.compile(rb".{0,4}?http", re.IGNORECASE | re.DOTALL)  # Chromium skips up to four bytes
_LONGEST_START = len(b"....http")
_END = re.compile(rb"\n\r?\n")
_STATUS_LINE = re.compile(rb"(?:/(\d\.\d))?[^ \r\n]* *(\d*)[^\r\n]*")  # what follows "HTTP"
_FOLD = re.compile(rb"\n[ \t]+")
_NAME = rb"[\w!#$%&'*+.^`|~-]++"
_SPACED_NAME = re.compile(rb"(\n%b)[ \t]+:" % _NAME)
_NOT_A_HEADER = re.compile(rb"\n(?!%b:).*" % _NAME)
_FRAMING = re.compile(rb"\n((?i:content-length|transfer-encoding)):(.*)")
_LENGTH = re.compile(rb"\d{1,18}")  # what fits in 63 bits


class Head(NamedTuple):
    status: int
    mended: bytes
    length: int | None  # of the body, if that is what marks its end
    chunked: bool
    bare_line_feeds: bool  # in place of CRLF


class HeadReader:
    """Gathers the head of one response."""

    def __init__(self) -> None:
        self._buffer = bytearray()

    def feed(self, data: bytes) -> tuple[Head, bytes] | None:
        """Once the head is complete, returns it with the bytes that follow it."""
        buffer, searched = self._buffer, max(len(self._buffer) - 2, 0)
        buffer += data
        while start := _START.match(buffer):
            end = _END.search(buffer, max(searched, start.end()), MAX_HEAD_BYTES)
            if end is None:
                if len(buffer) > MAX_HEAD_BYTES:
                    raise MalformedAnswerError(f"its headers are over {MAX_HEAD_BYTES >> 10} KB")
                return None
            head = _mend(bytes(buffer[start.end() : end.start()]))
            del buffer[: end.end()]
            if head.status >= 200:  # or else it is an interim response, and another follows
                return head, bytes(buffer)
            searched = 0
        if len(buffer) >= _LONGEST_START:
            raise MalformedAnswerError("it does not begin with an HTTP status line")
        return None


def _mend(head: bytes) -> Head:
    if b"\0" in head:
        raise MalformedAnswerError("its headers hold a NUL byte")
    status_line = _STATUS_LINE.match(head)
    assert status_line  # every part of the pattern is optional
    version = b"1.1" if (status_line[1] or b"") >= b"1.1" else b"1.0"
    status = status_line[2] or b"200"
    if len(status) != 3:
        raise MalformedAnswerError("its status is not a number of three digits")

    headers = _header_lines(head[status_line.end() :])
    lengths: set[bytes] = set()
    codings: set[bytes] = set()
    for name, value in _FRAMING.findall(headers):
        values = lengths if name.lower() == b"content-length" else codings
        values.update(map(bytes.strip, value.lower().split(b",")))
    headers = _FRAMING.sub(b"", headers)

    chunked, length = version == b"1.1" and b"chunked" in codings, None
    if chunked:
        headers += b"\nTransfer-Encoding: chunked"
    elif len(lengths) > 1:
        raise MalformedAnswerError("it gives two different Content-Lengths")
    elif lengths and _LENGTH.fullmatch(digits := lengths.pop()):
        headers += b"\nContent-Length: %d" % (length := int(digits))
    mended = (b"HTTP/%b %b %b\n\n" % (version, status, headers)).replace(b"\n", b"\r\n")
    return Head(int(status), mended, length, chunked, b"\r" not in head)


def _header_lines(lines: bytes) -> bytes:
    """Keep only the lines that are headers, each after a line feed."""
    lines = _FOLD.sub(b" ", lines.replace(b"\r\n", b"\n").replace(b"\r", b"\n"))
    if not _NOT_A_HEADER.search(lines := lines.rstrip()):
        return lines
    return _NOT_A_HEADER.sub(b"", _SPACED_NAME.sub(rb"\1:", lines))
