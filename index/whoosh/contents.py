"""The file that holds a commit: Whoosh's table of contents, with our manifest in its schema.

Whoosh writes it. We read it ourselves, since Whoosh would call whatever its two pickles name.
"""

from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from whoosh.filedb.filestore import FileStorage
from whoosh.filedb.structfile import StructFile
from whoosh.index import TOC

from seospider.core.errors import DataFolderError, OutdatedIndexError
from seospider.index.analysis.words import UserWord, analysis_fingerprint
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

FORMAT = 2  # raise it when the files or the code that makes terms change, and indexes are rebuilt
_HEADER_SIZE = 14  # bytes: the sizes of C's types, the byte order and Whoosh's versions
_PICKLED = (
    "re._compile",
    "whoosh.analysis.analyzers.CompositeAnalyzer",
    "whoosh.analysis.filters.LowercaseFilter",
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


@dataclass(frozen=True, slots=True)
class Manifest:
    """What the index was made from. It changes in the same instant as the segments."""

    source: str = ""  # the identity of the store
    revision: int = 0  # every change up to this one is in the index
    user_words: tuple[UserWord, ...] = ()  # that its pages were cut with
    analysis: int = field(default_factory=analysis_fingerprint)
    format: int = FORMAT


class Contents(NamedTuple):
    manifest: Manifest
    segments: list[SegmentInfo]


class _Versioned(msgspec.Struct):
    """What the manifests of all formats have in common."""

    format: int


def write_contents(folder: Path, name: str, generation: int, contents: Contents) -> Path:
    schema = make_schema()
    schema.manifest = msgspec.json.encode(contents.manifest)
    segments = [info.to_whoosh() for info in contents.segments]
    TOC(schema, segments, generation).write(FileStorage(str(folder)), name)
    path = folder / str(TOC._filename(name, generation))
    with path.open("r+b") as file:
        file.write(trailer_for(file.read()))
    return path


def read_contents(path: Path) -> Contents:
    """Those of an index that this version can search. Any other raises an error."""
    folder = path.parent
    with Decoding(folder):
        content = path.read_bytes()
        if has_trailer(content) and not is_intact(content):
            raise ChecksumError(path.name)
        file = StructFile(BytesIO(content[_HEADER_SIZE:]))
        encoded = _unpickle(file.read_string()).manifest
        version = msgspec.json.decode(encoded, type=_Versioned).format
    if version > FORMAT:
        raise DataFolderError(f"{folder} was written by a newer seospider. Upgrade first.")
    if version == FORMAT:
        with Decoding(folder):
            if not has_trailer(content):
                raise ChecksumError(path.name)
            manifest = msgspec.json.decode(encoded, type=Manifest)
            file.read(8)  # the generation, and a number that Whoosh does not use
            records = [vars(segment) for segment in _unpickle(file.read())]
            segments = msgspec.convert(records, list[SegmentInfo])
        if manifest.analysis == analysis_fingerprint():
            return Contents(manifest, segments)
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
