"""The file that holds a commit: Whoosh's table of contents, with our manifest in its schema.

Whoosh writes it, and we append a checksum. We read it ourselves, since Whoosh would call whatever
its two pickles name.
"""

import pickle
from dataclasses import asdict
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from whoosh.filedb.filestore import FileStorage
from whoosh.filedb.structfile import StructFile
from whoosh.index import TOC

from seospider.core.errors import DamagedIndexError, DataFolderError, OutdatedIndexError
from seospider.index.analysis.words import analysis_fingerprint
from seospider.index.backend import Checkpoint
from seospider.index.document import FIELDS_FINGERPRINT
from seospider.index.features import features_fingerprint
from seospider.index.whoosh.damage import (
    ChecksumError,
    Decoding,
    Unpickler,
    has_trailer,
    is_intact,
    trailer_for,
)
from seospider.index.whoosh.schema import make_schema
from seospider.index.whoosh.segment import SegmentInfo

FORMAT = 3  # raise it when the files or the code that makes terms change, and indexes are rebuilt
_HEADER_SIZE = 14  # bytes: the sizes of C's types, the byte order and Whoosh's versions
_PICKLED = (
    "re._compile",
    "whoosh.analysis.analyzers.CompositeAnalyzer",
    "whoosh.analysis.filters.LowercaseFilter",
    "whoosh.analysis.filters.CharsetFilter",
    "whoosh.analysis.tokenizers.RegexTokenizer",
    "whoosh.codec.whoosh3.W3Codec",
    "whoosh.codec.whoosh3.W3Segment",
    "whoosh.columns.FixedBytesColumn",
    "whoosh.fields.COLUMN",
    "whoosh.fields.STORED",
    "whoosh.fields.Schema",
    "whoosh.fields.TEXT",
    "whoosh.formats.Positions",
)


class Contents(NamedTuple):
    checkpoint: Checkpoint
    segments: list[SegmentInfo]


class Version(msgspec.Struct):
    """What must match for an index to be searched. The manifest is this and the checkpoint."""

    format: int
    analysis: int = 0
    fields: int = 0
    features: int = 0


def current_version() -> Version:
    return Version(FORMAT, analysis_fingerprint(), FIELDS_FINGERPRINT, features_fingerprint())


def write_contents(folder: Path, name: str, generation: int, contents: Contents) -> Path:
    schema = make_schema()
    manifest = msgspec.structs.asdict(current_version()) | asdict(contents.checkpoint)
    schema.manifest = msgspec.json.encode(manifest)
    segments = [info.to_whoosh() for info in contents.segments]
    TOC(schema, segments, generation).write(FileStorage(str(folder)), name)
    path = folder / str(TOC._filename(name, generation))
    with path.open("r+b") as file:
        file.write(trailer_for(file.read()))
    return path


def read_contents(path: Path) -> Contents:
    """Raises an error unless this version of seospider can search the index."""
    with Decoding(path.parent):
        content = path.read_bytes()
    try:
        return _parse(path, content)
    except DamagedIndexError as error:
        if not content.endswith(pickle.STOP):  # a file that Whoosh wrote has no checksum
            raise
        raise DamagedIndexError(
            f"The index in {path.parent} was changed by another program, such as a Whoosh writer "
            "or optimize(). Only seospider may write to it. The next crawl rebuilds it from the "
            "stored pages, and so does `seospider reindex`."
        ) from error


def _parse(path: Path, content: bytes) -> Contents:
    folder = path.parent
    with Decoding(folder):
        if has_trailer(content) and not is_intact(content):
            raise ChecksumError(path.name)
        file = StructFile(BytesIO(content[_HEADER_SIZE:]))
        manifest = _unpickle(file.read_string()).manifest
        version = msgspec.json.decode(manifest, type=Version)
        if version.format == FORMAT and not has_trailer(content):  # format 1 had no checksum
            raise ChecksumError(path.name)
    if version.format > FORMAT:
        raise DataFolderError(f"{folder} was written by a newer seospider. Upgrade first.")
    if version == current_version():
        with Decoding(folder):
            file.read(8)  # the generation, and a number that Whoosh does not use
            records = [vars(segment) for segment in _unpickle(file.read())]
            checkpoint = msgspec.json.decode(manifest, type=Checkpoint)
            return Contents(checkpoint, msgspec.convert(records, list[SegmentInfo]))
    raise OutdatedIndexError(
        f"The index in {folder} was built with another version of seospider or of its text "
        "analysis. If either has just been upgraded, start this program again. Otherwise run "
        "`seospider reindex`."
    )


def _unpickle(pickled: bytes) -> Any:
    """We need only the attributes of Whoosh's objects, so none of its classes is even called."""

    class Record:  # new each time, because a pickle can set attributes on what it names
        def __init__(self, *_: object) -> None:
            pass

    # Pickle's protocol 2 spells bytes as a call that encodes text.
    admitted = dict.fromkeys(_PICKLED, Record) | {"_codecs.encode": lambda s, _: s.encode("latin1")}
    return Unpickler(BytesIO(pickled), admitted).load()
