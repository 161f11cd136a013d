"""What a body's own bytes say about its end, whatever the HTTP framing said.

The download handler asks this of a body whose framing is in doubt. A revisit asks it of every body,
because a proxy or a half-finished upload can put regular framing around part of a document.
"""

import re
import zlib
from enum import Enum, auto
from typing import NamedTuple

_GZIP = b"\x1f\x8b\x08"
_GZIP_HEAD, _GZIP_TRAILER = 10, 8  # bytes, from RFC 1952
_HAS_CRC, _HAS_EXTRA, _HAS_NAME, _HAS_COMMENT = 2, 4, 8, 16  # the flags of a gzip head
_FLUSH = b"\0\0\xff\xff"  # a compressor writes this after each piece that it sends on
_ZIP_END_RECORD = 22  # bytes
_NEAR = 1024  # bytes from the start or the end, within which the root element opens or closes
_ROOTS = rb"html|urlset|sitemapindex|rss|feed"
_ROOT = re.compile(rb"<(%b)[\s>]" % _ROOTS)
_ROOT_END = re.compile(rb"</(%b)>(?>(?:\s|<!--.*?-->)*)\Z" % _ROOTS, re.DOTALL)
_PAGE_END = re.compile(
    rb"</(?:body|html)\s*>(?>(?:\s|</\w+>|<!--.*?-->|<script.*?</script>)*)\Z", re.DOTALL
)
_PDF_OBJECT = re.compile(rb"\d \d{1,5} obj\b")


class EndMark(Enum):
    """A document's closing tag, a PDF's `%%EOF` or a zip's end record."""

    PRESENT = auto()
    MISSING = auto()  # many whole pages have none either
    UNKNOWN = auto()  # this kind of body does not mark its end


def end_mark(body: bytes) -> EndMark:
    present = _file_has_ended(body)
    if present is None:
        present = _markup_has_ended(body)
    if present is None:
        return EndMark.UNKNOWN
    return EndMark.PRESENT if present else EndMark.MISSING


def proves_its_end(body: bytes) -> bool:
    """A stricter test than `end_mark`, for a body whose framing says that it was cut."""
    if (ended := _file_has_ended(body)) is not None:
        return ended
    body = body.lower()
    end = _ROOT_END.search(body, max(len(body) - _NEAR, 0))
    return end is not None and _is_closed(body, end[1])


def has_closed_its_body(html: bytes) -> bool:
    """Whether the page has closed its <body>, in which case no text can be missing."""
    return _is_closed(html.lower(), b"body")


def _file_has_ended(body: bytes) -> bool | None:
    """Whether a PDF or a zip has its end mark, with only padding after it. None for others.

    A PDF that was edited or laid out for the web has earlier marks, as has a zip that holds a zip.
    """
    if body.startswith(b"%PDF-"):
        mark = body.rfind(b"%%EOF")
        return mark > 0 and not _PDF_OBJECT.search(body, mark)
    if body.startswith(b"PK\x03\x04"):
        mark = body.rfind(b"PK\x05\x06")
        return 0 < mark <= len(body) - _ZIP_END_RECORD and body.find(b"PK\x03\x04", mark) < 0
    return None


def _markup_has_ended(body: bytes) -> bool | None:
    root = _ROOT.search(body[:_NEAR].lower())
    if root and root[1] != b"html":
        return b"</" + root[1] in body.lower()
    if _PAGE_END.search(body[-_NEAR:].lower()):
        return True
    body = body.lower()
    if _is_closed(body, b"body") or _is_closed(body, b"html"):
        return True
    return False if root or b"<body" in body else None


def _is_closed(body: bytes, tag: bytes) -> bool:
    """Whether every such tag is closed. A page may include a header that is a whole document."""
    return body.count(b"</" + tag) >= max(body.count(b"<" + tag), 1)


class Unpacked(NamedTuple):
    data: bytes
    has_ended: bool
    between_pieces: bool  # it stops where its sender had flushed it


def unpack_gzip(body: bytes, limit: int) -> Unpacked | None:
    """Unpack a single, valid gzip stream of at most `limit` bytes, or else return None.

    The checksum is not asked for, since old PHP scripts leave it out and browsers do not mind.
    """
    if not body.startswith(_GZIP):
        return None
    flags, start = int.from_bytes(body[3:4]), _GZIP_HEAD
    if flags & _HAS_EXTRA:
        start += 2 + int.from_bytes(body[start : start + 2], "little")
    for text in (_HAS_NAME, _HAS_COMMENT):
        if flags & text:
            start = body.find(b"\0", start) + 1 or len(body)
    if flags & _HAS_CRC:
        start += 2
    unpacker = zlib.decompressobj(wbits=-zlib.MAX_WBITS)
    try:
        data = unpacker.decompress(memoryview(body)[start:], limit + 1)
    except zlib.error:
        return None
    if len(data) > limit or unpacker.unused_data.startswith(_GZIP, _GZIP_TRAILER):
        return None
    return Unpacked(data, unpacker.eof, body.endswith(_FLUSH))
