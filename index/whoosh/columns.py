"""A file that gives each term a column: a small number for each page of a segment that has it.

    header    the number of keys, and a checksum of the keys and offsets
    keys      sorted, 8 bytes each: 56 bits of the term's fingerprint, then its column's checksum
    offsets   4 bytes each, where each column starts, and one for the end
    columns   4 bytes an entry: the page in the high half, and its value in the low one

Nothing in it is compressed, so reading a column is slicing a memory map.
"""

import struct
from collections.abc import Iterable, Iterator, Sequence
from mmap import MADV_DONTNEED, mmap
from typing import NamedTuple

import numpy as np
from isal import isal_zlib
from numpy.typing import NDArray

from seospider.core.arrays import Ints, Mask, count_up, run_starts
from seospider.index.analysis.inversion import parts_of
from seospider.index.whoosh.damage import ChecksumError

Keys = NDArray[np.uint64]

VALUE_BITS = 16
VALUE = 2**VALUE_BITS - 1  # the part of an entry that is not its page
MOST_PAGES = 2**16  # in a segment, since a page's number has two bytes
_ENTRY = np.dtype("<u4")
_CHECKSUM = np.uint64(0xFF)
_LAST_KEY = np.uint64(2**64 - 1)  # has an empty column, so that no search runs off the end
_HEADER = struct.Struct("<II")


class Columns(NamedTuple):
    """What is to be written, by term and then by page."""

    keys: Keys  # for each term
    counts: Ints  # for each term
    entries: NDArray[np.uint32]

    def renumbered(self, numbers: NDArray[np.int32]) -> "Columns":
        """`numbers` has each page's new number, or -1 to leave the page out."""
        pages = numbers[self.entries >> VALUE_BITS]
        kept = pages >= 0
        counts = np.add.reduceat(kept, self.counts.cumsum() - self.counts, dtype=np.int64)
        entries = pages[kept].astype(_ENTRY) << VALUE_BITS | self.entries[kept] & VALUE
        return Columns(self.keys, counts, entries)


def encode(parts: Iterable[Columns]) -> bytes:
    """A term may be in several parts, for different pages."""
    nothing = (np.empty(0, kind) for kind in (np.uint64, np.int64, _ENTRY))
    keys, counts, entries = map(np.concatenate, zip(nothing, *parts, strict=True))
    keys &= ~_CHECKSUM
    order = np.flatnonzero(counts)
    order = order[keys[order].argsort()]
    keys, firsts, counts = keys[order], (counts.cumsum() - counts)[order], counts[order]
    starts = run_starts(keys)
    totals, bounds = np.add.reduceat(counts, starts), np.append(starts, len(keys))
    keys, contents = keys[starts], []
    for part in parts_of(totals):
        pieces = slice(bounds[part.start], bounds[part.stop])
        content = entries[count_up(firsts[pieces], counts[pieces])]
        if len(counts[pieces]) > len(totals[part]):  # some term's pages are in several pieces
            terms = np.arange(len(totals[part])).repeat(totals[part])
            content = np.sort(terms << 32 | content, kind="stable").astype(_ENTRY)
        keys[part] |= _checksums(content, totals[part])
        contents.append(content.data)
    keys = np.append(keys, _LAST_KEY).astype("<u8")
    offsets = np.concatenate([[0], totals, [0]]).cumsum().astype("<u4")
    table = keys.tobytes() + offsets.tobytes()
    return b"".join([_HEADER.pack(len(keys), isal_zlib.crc32(table)), table, *contents])


def _checksums(entries: NDArray[np.uint32], counts: Ints) -> NDArray[np.uint8]:
    starts = (counts.cumsum() - counts) * _ENTRY.itemsize
    return np.add.reduceat(entries.view(np.uint8), starts, dtype=np.uint8)


class ColumnFile:
    def __init__(self, content: mmap) -> None:
        count, checksum = _HEADER.unpack_from(content)
        self.keys = np.frombuffer(content, "<u8", count, _HEADER.size)
        self.offsets = np.frombuffer(content, "<u4", count + 1, _HEADER.size + self.keys.nbytes)
        end = _HEADER.size + self.keys.nbytes + self.offsets.nbytes
        if isal_zlib.crc32(memoryview(content)[_HEADER.size : end]) != checksum:
            raise ChecksumError("the keys of a file of columns")
        content.madvise(MADV_DONTNEED)  # or the checksum's reading would keep them in memory
        self.entries = memoryview(content)[end:].cast("I")

    def columns(self, page_count: int) -> Iterator[Columns]:
        """All the file's columns, a few at a time."""
        keys, counts = self.keys[:-1], np.diff(self.offsets[:-1]).astype(np.int64)
        for part in parts_of(counts):
            start, end = self.offsets[[part.start, part.stop]]
            entries = np.frombuffer(self.entries[start:end], _ENTRY)
            if (_checksums(entries, counts[part]) != keys[part] & _CHECKSUM).any():
                raise ChecksumError("a term's column")
            if entries.max(initial=0) >> VALUE_BITS >= page_count:
                raise ChecksumError("a page's number")
            yield Columns(keys[part], counts[part], entries)


class ColumnReader:
    """Reads the same file of several segments as one."""

    def __init__(self, files: Sequence[ColumnFile], firsts: Sequence[int]) -> None:
        """`firsts` has the number of each segment's first page, and then the total."""
        self._files = files
        self._firsts = [first << VALUE_BITS for first in firsts]

    def has(self, keys: Sequence[int]) -> Mask:
        found: Mask = np.logical_or.reduce(self._find(keys)[1] <= _CHECKSUM, axis=1)
        return found

    def read(self, keys: Sequence[int]) -> tuple[Ints, list[int]]:
        """The keys' columns end to end, and the length of each. One call costs little more for
        twenty keys than for one."""
        places, excess = self._find(keys)
        terms, files = present = (excess <= _CHECKSUM).nonzero()
        pieces, firsts, sizes, lengths = [], [], [], [0] * len(keys)
        found = zip(terms.tolist(), files.tolist(), places[present].tolist(), strict=True)
        for term, number, place in found:
            file = self._files[number]
            start, end = file.offsets.item(place), file.offsets.item(place + 1)
            pieces.append(file.entries[start:end])
            firsts.append(self._firsts[number])
            sizes.append(end - start)
            lengths[term] += end - start
        content = np.frombuffer(b"".join(pieces), np.uint8)
        if np.add.reduce(content, dtype=np.uint8) != sum(excess[present].tolist()) % 256:
            raise ChecksumError("a term's column")
        entries = np.array(firsts, np.int64).repeat(sizes)
        entries += content.view(_ENTRY)
        if np.maximum.reduce(entries, initial=-1) >= self._firsts[-1]:
            raise ChecksumError("a page's number")
        return entries, lengths

    def _find(self, keys: Sequence[int]) -> tuple[Ints, Keys]:
        """For each key in each file, the position of the first stored key that is not below it, and
        the difference between the two. If the key is present, that difference is its checksum."""
        wanted = np.array(keys, np.uint64) & ~_CHECKSUM
        places = [file.keys.searchsorted(wanted) for file in self._files]
        nearest = [file.keys.take(at) for file, at in zip(self._files, places, strict=True)]
        shape = len(self._files), len(keys)
        excess = np.array(nearest, np.uint64).reshape(shape) - wanted
        return np.array(places, np.int64).reshape(shape).T, excess.T
