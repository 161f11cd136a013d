"""Whoosh's posting blocks, written and read by numpy instead of one posting at a time.

To Whoosh a block is a pickle of `(page gaps, weights, values)`, where each value is a count
followed by a pickle of position gaps. Many byte strings unpickle to the same thing. We write
the one that is made wholly of five-byte cells, an opcode and a 32-bit number:

    OPEN  gap…  NEXT  frequency…  NEXT  (BYTES COUNT gap… END)…  CLOSE

Whoosh unpickles that as it would its own, while we lay out a whole field in one array and read
a term back by picking the cells whose opcode means "integer". One block holds a whole term.
"""

import struct
from collections.abc import Sequence
from mmap import mmap

import numpy as np
from isal import isal_zlib
from isal.isal_zlib import crc32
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
_COMPRESS_FROM = 160  # bytes; smaller blocks gain less than the call costs


Block = tuple[bytes, int]  # the encoded block and its number of pages


def size_of(entry: bytes) -> int:
    """The size of a term's block, from the term's entry in the dictionary."""
    return int.from_bytes(entry[-8:-4])


def read(postings: mmap, key: bytes, entry: bytes) -> Block:
    _, _, page_count, _, _, _, _, _, offset, size, checksum = _TERM_INFO.unpack(entry)
    block = postings[offset : offset + size]
    if not block or crc32(block, crc32(key, page_count)) != checksum:
        raise ChecksumError("a block of postings")
    return block, page_count


def encode(
    keys: Sequence[bytes], postings: Postings, length_bytes: NDArray[np.uint8], offset: int
) -> tuple[list[bytes], list[bytes]]:
    """Each term's dictionary entry and its block, for a file that has reached `offset`.

    The checksum in an entry covers the block, the term's key and its number of pages.
    """
    entries: list[bytes] = []
    blocks: list[bytes] = []
    if not keys:
        return entries, blocks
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
    rows = zip(keys, *(column.tolist() for column in columns), strict=True)
    for key, end, pages, total, most, shortest, longest, first, last in rows:
        compress = end - start >= _COMPRESS_FROM
        data = isal_zlib.compress(laid_out[start:end]) if compress else laid_out[start:end]
        statistics = _STATISTICS.pack(
            b"(", b"J", pages, b"J", last, b"J", most,
            b"K", compress, b"K", shortest, b"K", longest, b"t.",
        )  # fmt: skip
        block = _HEAD.pack(_MAGIC, -len(statistics) - len(data)) + statistics + data
        checksum = crc32(block, crc32(key, pages))
        entry = _TERM_INFO.pack(
            0, total, pages, shortest, longest, most, first, last, offset, len(block), checksum
        )
        entries.append(entry)
        blocks.append(block)
        start, offset = end, offset + len(block)
    return entries, blocks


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
    cells = np.frombuffer(_cells_of(block), _CELL)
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


def decode_many(blocks: Sequence[bytes], page_counts: Ints) -> tuple[Ints, Ints, Ints]:
    """The pages, the frequencies and the positions of several blocks, end to end."""
    cells = np.frombuffer(b"".join(map(_cells_of, blocks)), _CELL)
    opcodes, numbers = cells["opcode"], cells["number"]
    starts = np.flatnonzero(opcodes == _OPEN["opcode"])
    page_cells = count_up(starts + 1, page_counts)
    frequency_cells = page_cells + (page_counts + 1).repeat(page_counts)
    is_position = opcodes == _INTEGER
    is_position[page_cells] = is_position[frequency_cells] = False
    frequencies = numbers[frequency_cells].astype(np.int64)
    pages = _sums(numbers[page_cells], page_counts)
    return pages, frequencies, _sums(numbers[is_position], frequencies)


def _cells_of(block: bytes) -> bytes:
    data = block[_HEAD.size + _STATISTICS.size :]
    return isal_zlib.decompress(data) if block[_COMPRESSED_AT] else data


def _sums(gaps: NDArray[np.int32], lengths: Ints) -> Ints:
    """Undoes `_gaps`, for runs of these lengths."""
    sums: Ints = gaps.cumsum(dtype=np.int64)
    firsts = lengths.cumsum() - lengths
    sums -= (sums[firsts] - gaps[firsts]).repeat(lengths)
    return sums
