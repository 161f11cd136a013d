"""A commit: the segments that make up the index at one instant, published atomically."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from whoosh.filedb.filestore import FileStorage
from whoosh.index import TOC, clean_files

from seospider.core.errors import DamagedIndexError, NoIndexError
from seospider.core.files import fsync, version_of
from seospider.index.backend import Checkpoint
from seospider.index.whoosh.contents import Contents, read_contents, write_contents
from seospider.index.whoosh.segment import Segment, SegmentInfo

_NAME, _STAGED = "MAIN", "STAGED"
_T = TypeVar("_T")


@dataclass(frozen=True, slots=True)
class Commit:
    generation: int = -1
    segments: list[Segment] = field(default_factory=list)
    checkpoint: Checkpoint = field(default_factory=Checkpoint)
    file_version: object = None  # of its table of contents, when it was read


def contents_path(folder: Path, generation: int) -> Path:
    return folder / str(TOC._filename(_NAME, generation))


def latest_generation(folder: Path) -> int:
    return int(TOC._latest_generation(FileStorage(str(folder)), _NAME)) if folder.is_dir() else -1


def read_commit(folder: Path, opened: Iterable[Segment] = ()) -> Commit:
    """The latest commit. Segments that are among `opened` are reused, not opened again."""
    known = {segment.info.id: segment for segment in opened if segment.is_on_disk()}

    def segment_of(info: SegmentInfo) -> Segment:
        return known[info.id].as_of(info) if info.id in known else Segment(folder, info)

    def read(generation: int) -> Commit:
        path = contents_path(folder, generation)
        version = version_of(path)
        checkpoint, segments = read_contents(path)
        return Commit(generation, [*map(segment_of, segments)], checkpoint, version)

    return _read_latest(folder, read)


def read_checkpoint(folder: Path) -> Checkpoint:
    return _read_latest(folder, lambda latest: read_contents(contents_path(folder, latest)))[0]


def _read_latest(folder: Path, read: Callable[[int], _T]) -> _T:
    while (generation := latest_generation(folder)) >= 0:
        try:
            return read(generation)
        except DamagedIndexError:
            # A writer may have committed and deleted these files while we were opening them.
            if latest_generation(folder) == generation:
                raise
    raise NoIndexError(
        f"There is no index in {folder.parent}. "
        "Crawl a site with `seospider crawl batch -a seeds=URL`, or, if it has been deleted, "
        "rebuild it with `seospider reindex`."
    )


def write_commit(folder: Path, commit: Commit, new_files: list[Path]) -> None:
    """Publish `commit` durably, then delete whatever it does not use.

    Whoosh never calls fsync, so the table of contents is written under a name that readers
    ignore, flushed with the new segments, and then renamed.
    """
    segments = [segment.info for segment in commit.segments]
    for leftover in folder.glob(f"_{_STAGED}_*"):
        leftover.unlink()
    staged = write_contents(
        folder, _STAGED, commit.generation, Contents(commit.checkpoint, segments)
    )
    for path in (*new_files, staged, folder):
        fsync(path)
    staged.replace(contents_path(folder, commit.generation))
    fsync(folder)
    in_use = [info.to_whoosh() for info in segments]
    clean_files(FileStorage(str(folder)), _NAME, commit.generation, in_use)
