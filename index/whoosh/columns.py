"""A file that gives each term a column: a small number for each page of a segment.

    header    the number of keys, and a checksum of the keys and offsets
    keys      sorted, 8 bytes each: 56 bits of the term's fingerprint, then its column's checksum
    offsets   4 bytes each, where each column starts, and one for the end
    columns   sparse, as pairs of a page and its value, or dense, as a value for every page

Nothing in it is compressed, so reading a column is slicing a memory map.
"""

import struct
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from mmap import MADV_DONTNEED, mmap
from typing import Any, NamedTuple

import numpy as np
from isal import isal_zlib
from numpy.typing import NDArray

from seospider.core.arrays import Ints, Mask, count_up, run_starts
from seospider.index.analysis.inversion import parts_of
from seospider.index.whoosh.damage import ChecksumError

Keys = NDArray[np.uint64]

MOST_PAGES = 2**16  # in a segment, since a page's number has two bytes
# A column is dense if it has a value for this share of the pages. It then takes a little more
# room, and is scored several times faster.
DENSE_SHARE = 1 / 4
_CHECKSUM = np.uint64(0xFF)
_LAST_KEY = np.uint64(2**64 - 1)  # has an empty column, so that no search runs off the end
_START_AND_END = np.array([[0], [1]])
_HEADER = struct.Struct("<II")


class Column(NamedTuple):
    """One term's values through all the segments. Where it is dense, 0 stands for no value."""

    pages: Ints | slice
    values: NDArray[Any]

    @property
    def nbytes(self) -> int:
        return self.values.nbytes + (0 if isinstance(self.pages, slice) else self.pages.nbytes)

    def add(self, amounts: NDArray[Any], to: NDArray[Any]) -> None:
        """Add an amount for each of its values to an array of all the pages."""
        if isinstance(self.pages, slice):
            to += amounts
        else:
            np.add.at(to, self.pages, amounts)

    def at(self, pages: Ints) -> NDArray[Any]:
        if isinstance(self.pages, slice):
            return self.values[pages]
        if not len(self.pages):
            return np.zeros(len(pages), self.values.dtype)
        places = self.pages.searchsorted(pages)
        is_there = self.pages.take(places, mode="clip") == pages
        values: NDArray[Any] = self.values.take(places, mode="clip") * is_there
        return values


class Entries(NamedTuple):
    """What is to be written, by term and then by page."""

    keys: Keys  # for each term
    counts: Ints  # for each term
    pages: NDArray[np.uint16]
    values: NDArray[Any]

    def renumbered(self, numbers: NDArray[np.int32]) -> "Entries":
        """Given each page's new number, or -1 to leave it out."""
        pages = numbers[self.pages]
        kept = pages >= 0
        counts = np.add.reduceat(kept, self.counts.cumsum() - self.counts, dtype=np.int64)
        return Entries(self.keys, counts, pages[kept].astype(np.uint16), self.values[kept])


def _pairs(value_type: np.dtype[Any]) -> np.dtype[np.void]:
    return np.dtype([("page", "<u2"), ("value", value_type)])


def encode(parts: Iterable[Entries], page_count: int, value_type: str) -> bytes:
    """A term may be in several parts, for different pages."""
    nothing = (np.empty(0, kind) for kind in (np.uint64, np.int64, np.uint16, value_type))
    keys, counts, pages, values = map(np.concatenate, zip(nothing, *parts, strict=True))
    keys &= ~_CHECKSUM
    order = np.flatnonzero(counts)
    order = order[keys[order].argsort()]
    keys, firsts, counts = keys[order], (counts.cumsum() - counts)[order], counts[order]
    starts = run_starts(keys)
    totals, bounds = np.add.reduceat(counts, starts), np.append(starts, len(keys))
    keys = keys[starts]
    contents, sizes = [], [np.zeros(1, np.int64)]
    for part in parts_of(totals):
        pieces = slice(bounds[part.start], bounds[part.stop])
        picked = count_up(firsts[pieces], counts[pieces])
        if len(counts[pieces]) > len(totals[part]):  # some term's pages are in several pieces
            terms = np.arange(len(totals[part])).repeat(totals[part])
            picked = picked[np.argsort(terms << 16 | pages[picked], kind="stable")]
        content, lengths = _lay_out(totals[part], pages[picked], values[picked], page_count)
        checksums = np.add.reduceat(content, lengths.cumsum() - lengths, dtype=np.uint8)
        keys[part] |= checksums
        contents.append(content.data)
        sizes.append(lengths)
    keys = np.append(keys, _LAST_KEY).astype("<u8")
    offsets = np.concatenate([*sizes, [0]]).cumsum().astype("<u4")
    table = keys.tobytes() + offsets.tobytes()
    return b"".join([_HEADER.pack(len(keys), isal_zlib.crc32(table)), table, *contents])


def _lay_out(
    counts: Ints, pages: NDArray[np.uint16], values: NDArray[Any], page_count: int
) -> tuple[NDArray[np.uint8], Ints]:
    """Columns end to end, and the size of each. Only a column of single bytes can be dense."""
    pair = _pairs(values.dtype)
    dense = (counts >= DENSE_SHARE * page_count) & (values.itemsize == 1)
    sizes = np.where(dense, page_count, counts * pair.itemsize)
    content, in_dense = np.zeros(sizes.sum(), np.uint8), dense.repeat(counts)
    offsets = (sizes.cumsum() - sizes)[dense].repeat(counts[dense])
    content[offsets + pages[in_dense]] = values[in_dense]
    pairs = np.empty(len(pages) - len(offsets), pair)
    pairs["page"], pairs["value"] = pages[~in_dense], values[~in_dense]
    content[(~dense).repeat(sizes)] = pairs.view(np.uint8)
    return content, sizes


class ColumnFile:
    def __init__(self, content: mmap) -> None:
        count, checksum = _HEADER.unpack_from(content)
        self._keys = np.frombuffer(content, "<u8", count, _HEADER.size)
        self._offsets = np.frombuffer(content, "<u4", count + 1, _HEADER.size + self._keys.nbytes)
        end = _HEADER.size + self._keys.nbytes + self._offsets.nbytes
        if isal_zlib.crc32(memoryview(content)[_HEADER.size : end]) != checksum:
            raise ChecksumError("the keys of a file of columns")
        content.madvise(MADV_DONTNEED)  # or that one reading would keep them all in memory
        self.content = memoryview(content)[end:]

    def find(self, keys: Keys) -> tuple[Keys, NDArray[np.uint32]]:
        """The nearest key that it has to each, and where that key's column starts and ends."""
        places = self._keys.searchsorted(keys)
        return self._keys.take(places), self._offsets.take(places + _START_AND_END)

    def entries(self, page_count: int, value_type: str) -> Iterator[Entries]:
        """All that it holds."""
        pair, keys = _pairs(np.dtype(value_type)), self._keys[:-1]
        all_sizes = np.diff(self._offsets[:-1]).astype(np.int64)
        for part in parts_of(all_sizes):
            sizes, (start, end) = all_sizes[part], self._offsets[[part.start, part.stop]]
            content = np.frombuffer(self.content[start:end], np.uint8)
            checksums = np.add.reduceat(content, sizes.cumsum() - sizes, dtype=np.uint8)
            if (checksums != keys[part] & _CHECKSUM).any():
                raise ChecksumError("a term's column")
            dense = (sizes == page_count) & (pair["value"].itemsize == 1)
            in_dense = dense.repeat(sizes)
            pairs, table = content[~in_dense].view(pair), content[in_dense].reshape(-1, page_count)
            if pairs["page"].max(initial=0) >= page_count:
                raise ChecksumError("a page's number")
            counts = sizes[~dense] // pair.itemsize
            yield Entries(keys[part][~dense], counts, pairs["page"], pairs["value"])
            if len(table):
                pages = table.nonzero()[1].astype(np.uint16)
                yield Entries(keys[part][dense], (table > 0).sum(axis=1), pages, table[table > 0])


class ColumnReader:
    """Reads the same file of several segments as one."""

    def __init__(self, files: Sequence[ColumnFile], firsts: Sequence[int], value_type: str) -> None:
        """`firsts` has the number of each segment's first page, and then the total."""
        self._files, self._total = files, firsts[-1]
        self._firsts, self._sizes = np.array(firsts[:-1], np.int64), np.diff(firsts)
        self._contents = [file.content for file in files]
        self._pair = _pairs(np.dtype(value_type))

    def has(self, keys: Keys) -> Mask:
        _, starts, ends = self._find(keys)
        found: Mask = np.logical_or.reduce(ends > starts, axis=1)
        return found

    def columns(self, keys: Keys) -> list[Column]:
        """The sparse parts of all the columns are read as one array, which saves many calls."""
        checksums, starts, ends = self._find(keys)
        sizes = ends - starts
        is_dense = (sizes == self._sizes) & (self._pair["value"].itemsize == 1)
        sparse = np.frombuffer(b"".join(self._slices(starts, ends, ~is_dense)), np.uint8)
        counts = sizes * ~is_dense // self._pair.itemsize
        pairs = sparse.view(self._pair)
        pages = np.tile(self._firsts, len(keys)).repeat(counts.ravel())
        pages += pairs["page"]
        if pages.max(initial=-1) >= self._total:
            raise ChecksumError("a page's number")
        columns, checksum = [], _sum(checksums) - _sum(sparse)
        for n, (start, end) in enumerate(pairwise([0, *counts.sum(axis=1).cumsum().tolist()])):
            if not is_dense[n].any():
                columns.append(Column(pages[start:end].copy(), pairs["value"][start:end].copy()))
                continue
            values = np.zeros(self._total, np.uint8)
            parts = self._slices(starts[n : n + 1], ends[n : n + 1], is_dense[n : n + 1])
            for first, part in zip(self._firsts[is_dense[n]].tolist(), parts, strict=True):
                values.data[first : first + len(part)] = part
            checksum -= _sum(values)
            values[pages[start:end]] = pairs["value"][start:end]
            columns.append(Column(slice(None), values))
        if checksum % 256:
            raise ChecksumError("a term's column")
        return columns

    def _find(self, keys: Keys) -> tuple[NDArray[np.uint8], Ints, Ints]:
        """Checksums, starts and ends, with a row for each key and a column for each segment."""
        keys = keys & ~_CHECKSUM
        nearest = np.empty((len(self._files), len(keys)), np.uint64)
        spans = np.empty((len(self._files), 2, len(keys)), np.int64)
        for n, file in enumerate(self._files):
            nearest[n], spans[n] = file.find(keys)
        is_there = (nearest - keys <= _CHECKSUM).T
        starts, ends = spans.transpose(1, 2, 0) * is_there
        return (nearest.T * is_there).astype(np.uint8), starts, ends

    def _slices(self, starts: Ints, ends: Ints, wanted: Mask) -> list[memoryview]:
        wanted = wanted & (ends > starts)
        parts = (wanted.nonzero()[1].tolist(), starts[wanted].tolist(), ends[wanted].tolist())
        return [self._contents[n][start:end] for n, start, end in zip(*parts, strict=True)]


def _sum(content: NDArray[np.uint8]) -> int:
    return int(np.add.reduce(content, axis=None, dtype=np.uint8))
