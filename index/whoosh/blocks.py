"""Whoosh's posting blocks, written and read by numpy instead of one posting at a time.

To Whoosh a block is a pickle of `(page gaps, weights, values)`, where each value is a count
followed by a pickle of position gaps. Many byte strings unpickle to the same thing. We write
the one that is made wholly of five-byte cells, an opcode and a 32-bit number:

    OPEN  gap…  NEXT  frequency…  NEXT  (BYTES COUNT gap… END)…  CLOSE

Whoosh unpickles that as it would its own, while we lay out a whole field in one array and read
a term back by picking the cells whose opcode means "integer". One block holds a whole term.
"""

import struct
from collections.abc import Iterator
from mmap import mmap
from typing import NamedTuple

import numpy as np
from isal import isal_zlib
from numpy.typing import NDArray

from seospider.core.arrays import Ints, count_up
from seospider.index.analysis.inversion import Postings
from seospider.index.whoosh.damage import ChecksumError

_CELL = np.dtype([("opcode", "u1"), ("number", "<i4")])
_INTEGER, _BYTES = ord("J"), ord("B")
# `N0` and `(N1` push something and pop it again, as padding. A pickle ends at its first stop.
_OPEN, _NEXT, _END, _CLOSE = np.frombuffer(b"N0N0(t(N1(l....t\x87...", _CELL)
_MAGIC = b"W3Bl"
# Magic, minus the length (which marks a last block), and a pickle of the block's statistics.
_HEAD = struct.Struct("!4si")
_STATISTICS = struct.Struct("<ccicicicBcBcB2s")
_COMPRESSED_AT = _HEAD.size + 17
_TERM_INFO = struct.Struct("!BfIBBfIIqiI")  # Whoosh's fields, then a checksum that it ignores
_COMPRESS_FROM = 80  # bytes; smaller blocks gain less than the call costs


class TermInfo(NamedTuple):
    page_count: int
    offset: int
    size: int
    checksum: int  # of the block, started from `page_count` so as to cover that too

    @classmethod
    def unpack(cls, entry: bytes) -> "TermInfo":
        _, _, page_count, *_, offset, size, checksum = _TERM_INFO.unpack(entry)
        return cls(page_count, offset, size, checksum)

    def block_in(self, postings: mmap) -> bytes:
        block = postings[self.offset : self.offset + self.size]
        if not block or isal_zlib.crc32(block, self.page_count) != self.checksum:
            raise ChecksumError("a block of postings")
        return block


def encode(
    postings: Postings, length_bytes: NDArray[np.uint8], offset: int
) -> Iterator[tuple[str, bytes, bytes]]:
    """Each term with its dictionary entry and its block, for a file that has reached `offset`."""
    if not postings.terms:
        return
    firsts = postings.page_counts.cumsum() - postings.page_counts
    totals = np.add.reduceat(postings.frequencies, firsts)
    cells, ends = _lay_out(postings, firsts, totals)
    lengths = length_bytes[postings.pages]
    columns = (
        ends * _CELL.itemsize,
        postings.page_counts,
        totals,
        np.maximum.reduceat(postings.frequencies, firsts),
        np.minimum.reduceat(lengths, firsts),
        np.maximum.reduceat(lengths, firsts),
        postings.pages[firsts],
        postings.pages[firsts + postings.page_counts - 1],
    )
    laid_out, start = cells.view(np.uint8).data, 0
    rows = zip(postings.terms, *(column.tolist() for column in columns), strict=True)
    for term, end, pages, total, most, shortest, longest, first, last in rows:
        compress = end - start >= _COMPRESS_FROM
        data = isal_zlib.compress(laid_out[start:end]) if compress else laid_out[start:end]
        statistics = _STATISTICS.pack(
            b"(", b"J", pages, b"J", last, b"J", most,
            b"K", compress, b"K", shortest, b"K", longest, b"t.",
        )  # fmt: skip
        block = _HEAD.pack(_MAGIC, -len(statistics) - len(data)) + statistics + data
        checksum = isal_zlib.crc32(block, pages)
        entry = _TERM_INFO.pack(
            0, total, pages, shortest, longest, most, first, last, offset, len(block), checksum
        )
        yield term, entry, block
        start, offset = end, offset + len(block)


def _lay_out(postings: Postings, firsts: Ints, totals: Ints) -> tuple[NDArray[np.void], Ints]:
    """Every term's cells in one array, and the cell at which each term ends."""
    counts, frequencies = postings.page_counts, postings.frequencies
    sizes = 4 + 5 * counts + totals
    ends = sizes.cumsum()
    starts = ends - sizes
    cells = np.empty(ends[-1], _CELL)
    opcodes, numbers = cells["opcode"], cells["number"]
    opcodes[:] = _INTEGER
    cells[starts], cells[ends - 1] = _OPEN, _CLOSE
    cells[starts + 1 + counts] = cells[starts + 2 + 2 * counts] = _NEXT
    numbers[count_up(starts + 1, counts)] = _gaps(postings.pages, firsts)
    numbers[count_up(starts + 2 + counts, counts)] = frequencies

    values = (frequencies + 3).cumsum() - (frequencies + 3)
    values += np.repeat(starts + 3 + 2 * counts - values[firsts], counts)
    opcodes[values], numbers[values] = _BYTES, (frequencies + 2) * _CELL.itemsize
    # COUNT is the frequency in four big-endian bytes, then the `(` that opens the positions.
    opcodes[values + 1] = 0
    numbers[values + 1] = (frequencies << 8 | ord("(")).astype(np.uint32).byteswap().view(np.int32)
    cells[values + 2 + frequencies] = _END
    position_gaps = _gaps(postings.positions, frequencies.cumsum() - frequencies)
    numbers[count_up(values + 2, frequencies)] = position_gaps
    return cells, ends


def _gaps(values: Ints, restarts: Ints) -> Ints:
    gaps = np.diff(values, prepend=0)
    gaps[restarts] = values[restarts]
    return gaps


def decode(block: bytes, page_count: int) -> Ints:
    """A term's occurrences, in order, each as `page << 32 | position`."""
    data = block[_HEAD.size + _STATISTICS.size :]
    cells = np.frombuffer(isal_zlib.decompress(data) if block[_COMPRESSED_AT] else data, _CELL)
    pages = cells["number"][1 : 1 + page_count].cumsum(dtype=np.int64)
    frequencies = cells["number"][2 + page_count : 2 + 2 * page_count]
    values = cells[3 + 2 * page_count :]
    gaps: Ints = values["number"][values["opcode"] == _INTEGER].astype(np.int64)
    # Each page's first position becomes a gap from the last occurrence on the page before, so
    # that one sum serves all.
    firsts, starts = frequencies.cumsum() - frequencies, pages << 32
    starts[1:] -= (starts + np.add.reduceat(gaps, firsts))[:-1]
    gaps[firsts] += starts
    return gaps.cumsum(out=gaps)
