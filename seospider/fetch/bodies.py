"""Reading a body within its limit, and judging one that does not end as its head said it would.

Such a body is *complete* if it shows its own end, *truncated* if it may lack a little, and
otherwise the response counts as interrupted. `core/endings.py` knows how a body shows its end.
"""

import asyncio
from enum import Enum, auto
from typing import NamedTuple

from seospider.core.endings import EndMark, end_mark, proves_its_end, unpack_gzip
from seospider.core.fetching import Failure
from seospider.fetch.connections import Framing, LenientResponse
from seospider.fetch.failures import FetchError

FEW_BYTES = 9  # a server's miscount, of byte order marks or line ends; too few to hold "Disallow:/"
SMALL_SHARE = 0.05  # of a page; what little it may lack is then its footer
LAST_BYTES_WAIT = 3  # seconds; a server that has miscounted keeps the connection open, and silent
_UNPACKED_AT_MOST = 64 * 2**20  # to find the end of a gzip stream; a sitemap may hold 50 MB


class Ending(Enum):
    REGULAR = auto()
    COMPLETE = auto()
    TRUNCATED = auto()


class Body(NamedTuple):
    data: bytes = b""
    ending: Ending = Ending.REGULAR
    unpacked: bytes | None = None  # what `data` holds, if it is gzip and that is within the limit


async def read_body(response: LenientResponse, limit: float, *, is_robots: bool) -> Body:
    """Read at most about `limit` bytes. Only a robots.txt that exceeds it is still used."""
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
    if judged := _judge(
        body,
        framing,
        limit,
        timed_out=timeout is not None,
        between_chunks=between_chunks,
        is_robots=is_robots,
    ):
        return judged
    of_all = f" of {framing.length}" if framing.length else ""
    detail = f"the answer broke off after {len(body)}{of_all} bytes"
    raise timeout or FetchError(Failure.INTERRUPTED, detail)


def _judge(
    data: bytes,
    framing: Framing,
    limit: float,
    *,
    timed_out: bool,
    between_chunks: bool,
    is_robots: bool,
) -> Body | None:
    """Decide how the body ended. Returns None if the response counts as interrupted."""
    overran = bool(framing.surplus.strip())
    is_misframed = timed_out or overran or framing.broke_off
    gzip = unpack_gzip(data, _UNPACKED_AT_MOST)
    if overran and not (gzip.has_ended if gzip else proves_its_end(data)):
        data += framing.surplus
        gzip = unpack_gzip(data, _UNPACKED_AT_MOST)
    unpacked = gzip.data if gzip and len(gzip.data) <= limit else None
    if not is_misframed and (gzip is None or gzip.has_ended):
        # Where only the closing of the connection ends a body, a cut looks just the same.
        in_doubt = framing.ends_by_closing and not (is_robots or gzip)
        lacks_end = in_doubt and end_mark(data) is EndMark.MISSING
        return Body(data, Ending.TRUNCATED if lacks_end else Ending.REGULAR, unpacked)
    if (gzip and gzip.has_ended) or proves_its_end(gzip.data if gzip else data):
        return Body(data, Ending.COMPLETE, unpacked)
    if is_misframed:
        is_near_end = between_chunks or _lacks_little(data, framing.length, is_robots=is_robots)
    else:
        is_near_end = gzip is not None and gzip.between_pieces
    return Body(data, Ending.TRUNCATED, unpacked) if data and is_near_end else None


def _lacks_little(body: bytes, length: int | None, *, is_robots: bool) -> bool:
    if length is None:
        return False
    return length - len(body) <= (FEW_BYTES if is_robots else max(FEW_BYTES, SMALL_SHARE * length))
