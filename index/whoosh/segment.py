"""One immutable Whoosh segment: its files, written in bulk and read through memory maps.

This module, `blocks`, `dictionary`, `contents` and `commit` hold every use of Whoosh's internals.
"""

import mmap
import os
import pickle
import shutil
import struct
from collections.abc import Collection, Iterable, Mapping
from copy import copy
from datetime import datetime, timedelta, timezone
from io import BytesIO
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
from isal import isal_zlib
from whoosh.codec.whoosh3 import W3Codec, W3Segment
from whoosh.filedb.filetables import OrderedHashReader
from whoosh.filedb.structfile import StructFile
from whoosh.util.numeric import length_to_byte

from seospider.core.arrays import Ints, Mask
from seospider.core.files import version_of
from seospider.index.analysis.inversion import Postings
from seospider.index.document import Document, TermField
from seospider.index.features import Features
from seospider.index.whoosh import blocks, columns, dictionary, vocabulary
from seospider.index.whoosh.columns import Columns
from seospider.index.whoosh.damage import (
    ChecksumError,
    Decoding,
    Unpickler,
    trailer_for,
    without_trailer,
)
from seospider.index.whoosh.doc_values import INDEXED, ROW, TITLE, WHOLE_LENGTHS, Rows

_TERMS, _POSTINGS, _STORED, _DOC_VALUES = ".trm", ".pst", "._stored.col", ".doc_values.col"
_NGRAMS, _VOCABULARY, _FEATURES = ".ngrams", ".vocabulary", ".features"
TALLIES, EXACT = COLUMN_FILES = ".tallies", ".exact"
_LENGTHS = {field: f"._{field}_len.col" for field in INDEXED}
_READ = (_TERMS, _POSTINGS, _STORED, _FEATURES, _DOC_VALUES, _NGRAMS, _VOCABULARY, *COLUMN_FILES)
# These depend on the pages' terms alone, and not on their metadata.
_OF_TERMS = (_TERMS, _POSTINGS, _NGRAMS, _VOCABULARY, TALLIES, *_LENGTHS.values())
_SEALED = 2**14  # bytes at each end of a file that its checksum covers
_STORED_CLASSES = {f"datetime.{kind.__name__}": kind for kind in (datetime, timedelta, timezone)}
_FIELD_NUMBERS = {field: number for number, field in enumerate(INDEXED)}
_PREFIXES = {field: struct.pack("!H", number) for field, number in _FIELD_NUMBERS.items()}


_DECODE_FEATURES = msgspec.msgpack.Decoder(Features).decode

Packed = tuple[bytes, bytes]  # a page's stored fields, and its features
Distinct = tuple[list[str], Ints]  # some values, and the place of each page's among them


class SegmentInfo(msgspec.Struct):
    """A segment's entry in the table of contents, where its fields have Whoosh's names."""

    id: str = msgspec.field(name="segid")
    count: int = msgspec.field(name="_doccount")
    deleted: set[int] = msgspec.field(name="_deleted", default_factory=set)
    field_lengths: dict[str, int] = msgspec.field(name="_fieldlengths", default_factory=dict)
    seal: list[tuple[int, int]] = []  # ours: each file's size and checksum

    def path(self, folder: Path, suffix: str) -> Path:
        return folder / f"MAIN_{self.id}{suffix}"

    def live(self) -> Mask:
        live = np.ones(self.count, dtype=bool)
        live[list(self.deleted)] = False
        return live

    def to_whoosh(self) -> W3Segment:
        segment = W3Segment(W3Codec(), "MAIN", self.count, self.id, self.deleted)
        segment._fieldlengths, segment.seal = self.field_lengths, self.seal
        return segment


class SegmentWriter:
    """Writes the files of a new segment. Nothing reads them until a commit lists it."""

    def __init__(self, folder: Path, count: int) -> None:
        self._folder, self._info = folder, SegmentInfo(os.urandom(8).hex(), count)

    def _path(self, suffix: str) -> Path:
        return self._info.path(self._folder, suffix)

    def write_stored(self, pages: Iterable[Packed]) -> None:
        """Write Whoosh's columns of bytes: the values, their sizes, and a type letter."""
        with self._path(_STORED).open("wb") as stored, self._path(_FEATURES).open("wb") as features:
            sizes = [(stored.write(fields), features.write(rest)) for fields, rest in pages]
            for file, column in zip((stored, features), np.array(sizes, ">u4").T, strict=True):
                file.write(column.tobytes() + b"I")

    def write_ngrams(self, table: Ints) -> None:
        self._path(_NGRAMS).write_bytes(table.astype("<i8", copy=False).data)

    def write_columns(self, suffix: str, parts: Iterable[Columns]) -> None:
        self._path(suffix).write_bytes(columns.encode(parts))

    def write_postings(self, fields: Mapping[str, Iterable[Postings]], rows: Rows) -> None:
        keys: list[bytes] = []
        entries: list[bytes] = []
        with self._path(_POSTINGS).open("wb") as file, self._path(_VOCABULARY).open("wb") as lines:
            for field in INDEXED:
                lengths = rows[WHOLE_LENGTHS[field]].tolist()
                rounded = np.array([*map(length_to_byte, lengths)], np.uint8)
                self._path(_LENGTHS[field]).write_bytes(rounded.tobytes())
                for postings in fields[field]:
                    new_keys = [_key(field, term) for term in postings.terms]
                    new_entries, written = blocks.encode(new_keys, postings, rounded, file.tell())
                    file.write(b"".join(written))
                    keys += new_keys
                    entries += new_entries
                    if field != TITLE:
                        lines.write(vocabulary.lines_of(field, postings))
            lines.write(b"\n")
        content = dictionary.encode(keys, entries, {"fieldmap": _FIELD_NUMBERS})
        self._path(_TERMS).write_bytes(content)

    def share_terms(self, other: "Segment") -> None:
        """Take the postings, tallies and n-grams of a segment with the same pages and text."""
        for suffix in _OF_TERMS:
            source = other.info.path(self._folder, suffix)
            try:
                os.link(source, self._path(suffix))
            except OSError:  # some file systems have no hard links
                with Decoding(self._folder):
                    shutil.copyfile(source, self._path(suffix))

    def finish(self, rows: Rows, deleted: Collection[int] = ()) -> "Segment":
        info = self._info
        self._path(_DOC_VALUES).write_bytes(rows.tobytes())
        info.field_lengths = {field: int(rows[name].sum()) for field, name in WHOLE_LENGTHS.items()}
        info.deleted = set(deleted)
        info.seal = _seal({suffix: _map(self._path(suffix)) for suffix in _READ})
        return Segment(self._folder, info)


def packed(document: Document) -> Packed:
    """A document's stored fields as Whoosh keeps them, and its features in a quick format."""
    features = msgspec.msgpack.encode(Features.of(document))
    return isal_zlib.compress(pickle.dumps(document.stored(), 4)), features + trailer_for(features)


def _key(field: str, term: str) -> bytes:
    return _PREFIXES[field] + term.encode(errors="surrogatepass")


def keys_in(field: str) -> tuple[bytes, bytes]:
    """The half-open range of the field's keys in the dictionary."""
    return _PREFIXES[field], struct.pack("!H", _FIELD_NUMBERS[field] + 1)


def term_of(key: bytes) -> str:
    return key[2:].decode(errors="surrogatepass")


def _map(path: Path) -> mmap.mmap:
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _seal(files: Mapping[str, mmap.mmap]) -> list[tuple[int, int]]:
    """Sizes, and checksums of both ends: enough to notice most damage without reading it all.

    The doc values are read whole anyway. Postings, columns and pages have their own checksums.
    """
    return [
        (
            len(file),
            isal_zlib.crc32(file if suffix == _DOC_VALUES else file[:_SEALED] + file[-_SEALED:]),
        )
        for suffix, file in files.items()
    ]


class _MappedFile(StructFile):  # type: ignore[misc]
    """Whoosh reads by seeking, which threads cannot share. This reads by slicing."""

    def get(self, position: int, length: int) -> bytes:
        return bytes(self.file[position : position + length])

    def read_pickle(self) -> Any:
        return Unpickler(self.file, {}).load()


class _Values:
    """A file that `write_stored` wrote."""

    def __init__(self, file: mmap.mmap, count: int) -> None:
        sizes = np.frombuffer(file[-1 - 4 * count : -1], ">u4")
        self._file = memoryview(file)
        self._bounds = np.concatenate([[0], sizes.cumsum(dtype=np.int64)]).data

    def __getitem__(self, number: int) -> memoryview:
        return self._file[self._bounds[number] : self._bounds[number + 1]]


class Segment:
    """A segment as one commit saw it. It stays readable after a merge deletes its files."""

    def __init__(self, folder: Path, info: SegmentInfo) -> None:
        self.info = info
        self._decoding = Decoding(folder)
        self._paths = [info.path(folder, suffix) for suffix in _READ]
        self._versions = [*map(version_of, self._paths)]
        with self._decoding:
            files = {suffix: _map(info.path(folder, suffix)) for suffix in _READ}
            if _seal(files) != info.seal:
                raise ChecksumError(f"segment {info.id}")
            terms, self._postings, stored, features, doc_values, ngrams, self._vocabulary, *rest = (
                files.values()
            )
            self.doc_values = np.frombuffer(doc_values, ROW, info.count).copy()
            self.ngrams = np.frombuffer(ngrams, "<i8")
            self.tallies, self.exact = map(columns.ColumnFile, rest)
            self._dictionary = OrderedHashReader(_MappedFile(terms), len(terms))
            self._stored, self._features = (
                _Values(stored, info.count),
                _Values(features, info.count),
            )
        self._terms = terms
        self.live = info.live()
        self._distinct: dict[str, Distinct] = {}

    def is_on_disk(self) -> bool:
        """False once its files have been replaced, as by restoring a backup."""
        return [*map(version_of, self._paths)] == self._versions

    def as_of(self, info: SegmentInfo) -> Self:
        """The segment in a later commit. All but its deletions is shared with this one."""
        later = copy(self)
        later.info, later.live = info, info.live()
        return later

    def distinct(self, field: str) -> Distinct:
        """The values of a field that holds one string, and that `Features` has."""
        if field not in self._distinct:
            _, pages, numbers = np.unique(
                self.doc_values[field], return_index=True, return_inverse=True
            )
            with self._decoding:
                held = [*map(self.features, pages.tolist())]
            self._distinct[field] = [getattr(page, field) for page in held], numbers
        return self._distinct[field]

    def files(self, folder: Path) -> list[Path]:
        return list(folder.glob(self.info.path(folder, ".*").name))

    def postings_size(self, token: str) -> int:
        """The size of the token's postings in bytes, which tells how common the token is."""
        entry = self._entry(_key(TermField.CHARS, token))
        return blocks.size_of(entry) if entry else 0

    def _entry(self, key: bytes) -> bytes | None:
        with self._decoding:
            entry: bytes | None = self._dictionary.get(key)
            return entry

    def occurrences(self, token: str) -> Ints:
        """The token's occurrences in `chars`, in order, each as `page << 32 | position`."""
        if (entry := self._entry(key := _key(TermField.CHARS, token))) is None:
            return np.empty(0, np.int64)
        return blocks.decode(*self.block(key, entry))

    def starting(self, field: str, prefix: str, limit: int, then: str) -> dict[str, int]:
        with self._decoding:
            return vocabulary.starting(self._vocabulary, field, prefix, limit, then)

    def stored(self, number: int) -> Packed:
        """A page as `packed` gave it, checked so that a copy does not hand on damage."""
        with self._decoding:
            isal_zlib.decompress(fields := self._stored[number])
            without_trailer(features := self._features[number])
        return bytes(fields), bytes(features)

    def features(self, number: int) -> Features:
        """Call it within `Decoding`."""
        return _DECODE_FEATURES(without_trailer(self._features[number]))

    def document(self, number: int) -> Document:
        with self._decoding:
            pickled = isal_zlib.decompress(self._stored[number])
            return msgspec.convert(Unpickler(BytesIO(pickled), _STORED_CLASSES).load(), Document)

    def columns(self, suffix: str) -> list[Columns]:
        """All that one of `COLUMN_FILES` holds."""
        with self._decoding:
            return [*{TALLIES: self.tallies, EXACT: self.exact}[suffix].columns(self.info.count)]

    def terms(self) -> list[tuple[bytes, bytes]]:
        """Every term's key and entry, in order."""
        with self._decoding:
            records = [*dictionary.records(self._terms, self._dictionary.indexlen)]
            if not all(key[:2] in _PREFIXES.values() for key, _ in records):
                raise ChecksumError("a key of the dictionary")
        return records

    def block(self, key: bytes, entry: bytes) -> blocks.Block:
        with self._decoding:
            return blocks.read(self._postings, key, entry)

    def numbers_of(self, ids: Collection[int]) -> Ints:
        """Where the live documents with these ids stand in this segment."""
        return np.flatnonzero(np.isin(self.doc_values["id"], [*ids]) & self.live)

    def delete(self, numbers: Ints) -> None:
        self.live[numbers] = False
        self.info.deleted.update(numbers.tolist())

    def live_size(self) -> int:
        return int(self.doc_values["size"][self.live].sum())
