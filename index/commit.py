"""A commit: Whoosh's table of contents, which lists the segments, and our manifest inside it."""

import os
import pickle
import struct
from dataclasses import dataclass, field
from pathlib import Path
from typing import cast

import msgspec
from isal import isal_zlib
from whoosh.filedb.filestore import FileStorage
from whoosh.filedb.filetables import FileFormatError
from whoosh.index import TOC, IndexError, clean_files  # noqa: A004

from seospider.index.errors import DamagedIndexError, DataFolderError, NoIndexError
from seospider.index.schema import make_schema
from seospider.index.segment import Segment
from seospider.index.words import UserWord

FORMAT = 1
# What Whoosh, pickle and numpy raise when the bytes are not what was written.
UNREADABLE: tuple[type[Exception], ...] = (
    ArithmeticError, AssertionError, AttributeError, EOFError, FileFormatError, FileNotFoundError,
    ImportError, IndexError, LookupError, TypeError, ValueError, pickle.UnpicklingError,
    struct.error, cast("type[Exception]", isal_zlib.error),
)  # fmt: skip
_NAME = "MAIN"


@dataclass(frozen=True, slots=True)
class Manifest:
    """What the index was made from. It changes in the same instant as the segments."""

    source: str = ""  # the identity of the store
    revision: int = 0  # every change up to this one is in the index
    user_words: tuple[UserWord, ...] = ()  # that its pages were cut with
    format: int = FORMAT


@dataclass(frozen=True, slots=True)
class Commit:
    generation: int = -1
    segments: list[Segment] = field(default_factory=list)
    manifest: Manifest = Manifest()


def damaged(folder: Path, cause: Exception) -> DamagedIndexError:
    return DamagedIndexError(
        f"The index in {folder} is damaged ({type(cause).__name__}). "
        "Run `seospider reindex` to rebuild it from the stored pages."
    )


def contents_path(folder: Path, generation: int) -> Path:
    return folder / str(TOC._filename(_NAME, generation))


def latest_generation(folder: Path) -> int:
    return int(TOC._latest_generation(FileStorage(str(folder)), _NAME)) if folder.is_dir() else -1


def read_commit(folder: Path) -> Commit:
    while (generation := latest_generation(folder)) >= 0:
        try:
            contents = TOC.read(FileStorage(str(folder), readonly=True), _NAME, generation)
            manifest = msgspec.json.decode(contents.schema.manifest, type=Manifest)
            if manifest.format > FORMAT:
                raise DataFolderError(f"{folder} was written by a newer seospider. Upgrade first.")
            return Commit(generation, [Segment(folder, s) for s in contents.segments], manifest)
        except UNREADABLE as error:
            # A writer may have committed and swept the files away while we were opening them.
            if latest_generation(folder) == generation:
                raise damaged(folder, error) from error
    raise NoIndexError(
        f"There is no index in {folder.parent}. "
        "Crawl a site with `seospider crawl batch -a seeds=URL`, or, if it has been deleted, "
        "rebuild it with `seospider reindex`."
    )


def write_commit(folder: Path, commit: Commit, new_files: list[Path]) -> None:
    """Publish `commit` durably, then delete whatever it does not use.

    Whoosh never syncs, so the table of contents is staged under a name that readers ignore.
    """
    storage, schema = FileStorage(str(folder)), make_schema()
    schema.manifest = msgspec.json.encode(commit.manifest)
    segments = [segment.info for segment in commit.segments]
    for leftover in folder.glob("_STAGED_*"):
        leftover.unlink()
    TOC(schema, segments, commit.generation).write(storage, "STAGED")
    staged = folder / TOC._filename("STAGED", commit.generation)
    for path in (*new_files, staged, folder):
        sync(path)
    staged.replace(contents_path(folder, commit.generation))
    sync(folder)
    clean_files(storage, _NAME, commit.generation, segments)


def segment_files(folder: Path, segment: Segment) -> list[Path]:
    return list(folder.glob(f"{segment.info.segment_id()}.*"))


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
