"""Which reader a file goes to."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from io import BytesIO
from typing import NamedTuple
from zipfile import ZipFile

from seospider.core.page import TextBlock
from seospider.pipelines.extract.files.titles import office_title, useful
from seospider.pipelines.extract.filetype import ZIP, Format
from seospider.pipelines.extract.unreadable import UnreadableError

MAX_UNPACKED = 512 * 2**20  # bytes: sheets pack about tenfold, and a download is 32 MB at most


class File(NamedTuple):
    title: str
    blocks: Iterator[TextBlock]


@contextmanager
def open_file(body: bytes, kind: Format) -> Iterator[File]:
    """A PDF or an Office file, whose blocks can be read until the context ends."""
    if kind is Format.PDF:
        from seospider.pipelines.extract.files import pdf

        with closing(pdf.load(body)) as document:
            yield File(useful(pdf.title(document)), pdf.blocks(document))
        return
    if body.startswith(ZIP):
        _refuse_bomb(body)
    if kind in (Format.XLS, Format.XLSX):
        from seospider.pipelines.extract.files import sheets

        blocks = sheets.blocks(body)
    else:
        from seospider.pipelines.extract.files import office

        blocks = office.blocks(body, kind)
    yield File(useful(office_title(body)), blocks)


def _refuse_bomb(body: bytes) -> None:
    unpacked = sum(entry.file_size for entry in ZipFile(BytesIO(body)).infolist())
    if unpacked > MAX_UNPACKED:
        raise UnreadableError(f"oversized: it unpacks to {unpacked // 2**20} MB")
