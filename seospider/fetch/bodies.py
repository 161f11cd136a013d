"""Reading a body within its limit, and judging one that does not end as its head said it would.

Such a body is *complete* if it shows its own end, *truncated* if it may lack a little, and
otherwise the response counts as interrupted.
"""

import asyncio
import re
import zlib
from enum import Enum, auto
from typing import NamedTuple

from seospider.core.fetching import Failure
from seospider.fetch.connections import Framing, LenientResponse
from seospider.fetch.failures import FetchError

FEW_BYTES = 9  # a server's miscount, of byte order marks or line ends; too few to hold "Disallow:/"
SMALL_SHARE = 0.05  # of a page; what little it may lack is then its footer
LAST_BYTES_WAIT = 3  # seconds; a server that has miscounted keeps the connection open, and silent
_GZIP = b"\x1f\x8b"
_UNPACKED_AT_MOST = 64 * 2**20  # to find the end of a gzip stream; a sitemap may hold 50 MB
_ROOT_END = re.compile(rb"</(html|urlset|sitemapindex|rss|feed)>(?:\s|<!--.*?-->)*+\Z", re.DOTALL)
_ROOT = re.compile(rb"<(html|urlset|sitemapindex|rss|feed)[\s>]")
# How a file begins, and the mark that stands near its end.
_FILE_ENDS = {b"%PDF-": b"%%EOF", b"PK\x03\x04": b"PK\x05\x06"}
_NEAR_THE_END = 1024  # bytes


class Ending(Enum):
    REGULAR = auto()
    COMPLETE = auto()
    TRUNCATED = auto()


class Body(NamedTuple):
    data: bytes = b""
    ending: Ending = Ending.REGULAR


async def read_body(response: LenientResponse, limit: float, *, is_robots: bool) -> Body:
    """Of a robots.txt that is over the limit, the start still counts."""
    framing, stream = response.framing, response.content
    pieces, size = [], 0
    too_large = not is_robots and (framing.length or 0) > limit
    timeout, between_chunks = None, False
    try:
        while not (too_large or stream.at_eof()):
            if size and 0 < (framing.length or 0) - size <= FEW_BYTES:
                piece = await asyncio.wait_for(stream.readany(), LAST_BYTES_WAIT)
            else:
                piece, ends_chunk = await stream.readchunk()
                between_chunks = ends_chunk or (between_chunks and not piece)
            pieces.append(piece)
            size += len(piece)
            too_large = size > limit
    except TimeoutError as error:
        timeout, between_chunks = error, False
    body = b"".join(pieces)
    if too_large:
        if is_robots:
            return Body(body)
        raise FetchError(Failure.TOO_LARGE, f"larger than DOWNLOAD_MAXSIZE ({limit} bytes)")
    overran = bool(framing.surplus.strip())
    if not (timeout or overran or framing.broke_off or _is_cut_gzip(framing, body)):
        in_doubt = framing.ends_by_closing and not is_robots and _lacks_its_end(body)
        return Body(body, Ending.TRUNCATED if in_doubt else Ending.REGULAR)
    if overran and not _shows_its_end(body):
        body += framing.surplus
    if _shows_its_end(body):
        return Body(body, Ending.COMPLETE)
    if body and (between_chunks or _lacks_little(body, framing.length, is_robots=is_robots)):
        return Body(body, Ending.TRUNCATED)
    of_all = f" of {framing.length}" if framing.length else ""
    detail = f"the answer broke off after {len(body)}{of_all} bytes"
    raise timeout or FetchError(Failure.INTERRUPTED, detail)


def _lacks_little(body: bytes, length: int | None, *, is_robots: bool) -> bool:
    if length is None:
        return False
    return length - len(body) <= (FEW_BYTES if is_robots else max(FEW_BYTES, SMALL_SHARE * length))


def _is_cut_gzip(framing: Framing, body: bytes) -> bool:
    """Where only the closing of the connection ends a body, nothing else can show a cut."""
    return framing.ends_by_closing and body.startswith(_GZIP) and not _shows_its_end(body)


def _lacks_its_end(body: bytes) -> bool:
    """Whether it is a kind of document that marks its end, and has no such mark."""
    if body.startswith(tuple(_FILE_ENDS)):
        return not _shows_its_end(body)
    root = _ROOT.search(body := body.lower(), 0, _NEAR_THE_END)
    return root is not None and b"</" + root[1] not in body


def _shows_its_end(body: bytes) -> bool:
    if body.startswith(_GZIP):
        unpacker = zlib.decompressobj(wbits=zlib.MAX_WBITS | 16)
        try:
            body = unpacker.decompress(body, _UNPACKED_AT_MOST)
        except zlib.error:
            return False
        if unpacker.eof:
            return True
    for start, mark in _FILE_ENDS.items():
        if body.startswith(start):
            return mark in body[-_NEAR_THE_END:]
    body = body.lower()
    end = _ROOT_END.search(body, max(len(body) - _NEAR_THE_END, 0))
    # A page may include a header that is a whole document itself.
    return end is not None and body.count(b"<" + end[1]) <= body.count(b"</" + end[1])
