"""One immutable Whoosh segment: its files, written in bulk and read through memory maps.

This module, `blocks`, `contents` and `commit` hold every use of Whoosh's internals.
"""

import mmap
import os
import pickle
import struct
from collections.abc import Collection, Iterator, Mapping, Sequence
from copy import copy
from datetime import datetime, timedelta, timezone
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
from isal import isal_zlib
from whoosh.codec.whoosh3 import W3Codec, W3Segment
from whoosh.columns import VarBytesColumn
from whoosh.filedb.filetables import OrderedHashReader, OrderedHashWriter
from whoosh.filedb.structfile import StructFile
from whoosh.util.numeric import length_to_byte

from seospider.core.arrays import Ints, Mask
from seospider.core.files import version_of
from seospider.index.analysis.documents import analyse
from seospider.index.analysis.inversion import Inverter
from seospider.index.analysis.ngrams import ngram_table
from seospider.index.analysis.words import Segmenter
from seospider.index.document import Document, TermField
from seospider.index.whoosh import blocks, columns, vocabulary
from seospider.index.whoosh.damage import ChecksumError, Decoding, Unpickler
from seospider.index.whoosh.doc_values import ROW, row_of
from seospider.index.whoosh.mentions import entries_of
from seospider.index.whoosh.schema import EXACT_TERMS, INDEXED, indexed_terms

_TERMS, _POSTINGS, _STORED, _DOC_VALUES = ".trm", ".pst", "._stored.col", ".doc_values.col"
_NGRAMS, _COUNTS, _ZONES, _VOCABULARY = ".ngrams", ".counts", ".zones", ".vocabulary"
_READ = (_TERMS, _POSTINGS, _STORED, _DOC_VALUES, _NGRAMS, _COUNTS, _ZONES, _VOCABULARY)
_SEALED = 2**14  # bytes at each end of a file that its checksum covers
_STORED_CLASSES = {f"datetime.{kind.__name__}": kind for kind in (datetime, timedelta, timezone)}
_FIELD_NUMBERS = {field: number for number, field in enumerate(INDEXED)}
_PREFIXES = {field: struct.pack("!H", number) for field, number in _FIELD_NUMBERS.items()}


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


def write_segment(folder: Path, documents: Sequence[Document], segmenter: Segmenter) -> SegmentInfo:
    """Write the files of a new segment. Nothing reads them until a commit lists it."""
    info = SegmentInfo(os.urandom(8).hex(), len(documents))
    path = partial(info.path, folder)
    inverters = {field: Inverter() for field in (*INDEXED, EXACT_TERMS)}
    rows, prose = [], []
    with path(_STORED).open("wb") as file:
        column = VarBytesColumn(allow_offsets=False).writer(StructFile(file))
        for number, document in enumerate(documents):
            analysed = analyse(document, segmenter)
            for field, zones in indexed_terms(document, analysed).items():
                inverters[field].add(zones)
            rows.append(row_of(document, analysed))
            prose.append(analysed.prose)
            column.add(number, isal_zlib.compress(pickle.dumps(document.stored(), 4)))
        column.finish(len(documents))
    path(_DOC_VALUES).write_bytes(np.array(rows, ROW).tobytes())
    path(_NGRAMS).write_bytes(ngram_table(prose).astype("<i8", copy=False).data)

    lengths = {field: inverter.lengths for field, inverter in inverters.items()}
    fields = {field: inverters.pop(field).occurrences() for field in lengths}
    for suffix, entries in zip((_COUNTS, _ZONES), entries_of(fields), strict=True):
        path(suffix).write_bytes(columns.encode(entries, len(documents)))

    inverted = {field: fields.pop(field).postings() for field in INDEXED}
    path(_VOCABULARY).write_bytes(
        vocabulary.encode({field: inverted[field] for field in TermField})
    )

    with path(_POSTINGS).open("wb") as postings_file:
        # In memory, since Whoosh asks twice for each term where in the file it is.
        buffer = BytesIO()
        dictionary = OrderedHashWriter(
            StructFile(buffer, onclose=lambda _: path(_TERMS).write_bytes(buffer.getvalue()))
        )
        dictionary.extras["fieldmap"] = _FIELD_NUMBERS
        for field, postings in inverted.items():
            rounded = np.array([length_to_byte(length) for length in lengths[field]], np.uint8)
            path(f"._{field}_len.col").write_bytes(rounded.tobytes())
            info.field_lengths[field] = sum(lengths[field])
            for term, entry, block in blocks.encode(postings, rounded, postings_file.tell()):
                dictionary.add(_key(field, term), entry)
                postings_file.write(block)
        dictionary.close()
    info.seal = _seal({suffix: _map(path(suffix)) for suffix in _READ})
    return info


def _key(field: str, term: str) -> bytes:
    return _PREFIXES[field] + term.encode(errors="surrogatepass")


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
            terms, self._postings, stored, doc_values, ngrams, counts, zones, self._vocabulary = (
                files.values()
            )
            self.doc_values = np.frombuffer(doc_values, ROW, info.count).copy()
            self.ngrams = np.frombuffer(ngrams, "<i8")
            self.counts, self.zones = columns.ColumnFile(counts), columns.ColumnFile(zones)
            self._dictionary = OrderedHashReader(_MappedFile(terms), len(terms))
            # The column ends with each value's size, then a letter for the type of those sizes.
            size_type = np.dtype(f">{stored[-1:].decode()}")
            sizes = np.frombuffer(stored[-1 - info.count * size_type.itemsize : -1], size_type)
        self._stored = stored
        self._stored_at = np.concatenate([[0], sizes.cumsum(dtype=np.int64)])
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
        """The values of a field that holds one string."""
        if field not in self._distinct:
            _, pages, numbers = np.unique(
                self.doc_values[field], return_index=True, return_inverse=True
            )
            self._distinct[field] = [getattr(self.document(n), field) for n in pages], numbers
        return self._distinct[field]

    def files(self, folder: Path) -> list[Path]:
        return list(folder.glob(self.info.path(folder, ".*").name))

    def postings_size(self, token: str) -> int:
        """In bytes, which tells how common it is."""
        info = self._term_info(token)
        return info.size if info else 0

    def _term_info(self, token: str) -> blocks.TermInfo | None:
        with self._decoding:
            entry = self._dictionary.get(_key(TermField.CHARS, token))
            return None if entry is None else blocks.TermInfo.unpack(entry)

    def occurrences(self, token: str) -> Ints:
        """In the field of characters, in order, each as `page << 32 | position`."""
        if (info := self._term_info(token)) is None:
            return np.empty(0, np.int64)
        with self._decoding:
            block = info.block_in(self._postings)
        return blocks.decode(block, info.page_count)

    def starting(self, field: str, prefix: str, limit: int, then: str) -> dict[str, int]:
        with self._decoding:
            return vocabulary.starting(self._vocabulary, field, prefix, limit, then)

    def document(self, number: int) -> Document:
        stored = self._stored[self._stored_at[number] : self._stored_at[number + 1]]
        with self._decoding:
            fields = Unpickler(BytesIO(isal_zlib.decompress(stored)), _STORED_CLASSES).load()
            return msgspec.convert(fields, Document)

    def documents(self) -> Iterator[Document]:
        return map(self.document, np.flatnonzero(self.live).tolist())

    def numbers_of(self, ids: Collection[int]) -> Ints:
        """Where the live documents with these ids stand in this segment."""
        return np.flatnonzero(np.isin(self.doc_values["id"], [*ids]) & self.live)

    def delete(self, numbers: Ints) -> None:
        self.live[numbers] = False
        self.info.deleted.update(numbers.tolist())

    def live_size(self) -> int:
        return int(self.doc_values["size"][self.live].sum())
