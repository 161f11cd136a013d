"""Excel 97 and older. xlrd reads the cells. Text boxes come from the records of [MS-XLS]."""

import struct
from collections.abc import Iterator
from io import BytesIO, StringIO

import xlrd
from olefile import OleFileIO

from seospider.core.page import TextBlock
from seospider.core.text import tidy
from seospider.pipelines.extract.files import office
from seospider.pipelines.extract.files.excel.number_formats import BUILT_IN, GENERAL, shown
from seospider.pipelines.extract.files.excel.sheets import sheet
from seospider.pipelines.extract.unreadable import encrypted, intact, skipped_on_error

_HEADER = struct.Struct("<HH")  # a record's type and size
_BEGIN, _END, _PASSWORD, _SHEET, _TEXT_OBJECT, _CONTINUE = 0x809, 0x0A, 0x2F, 0x85, 0x1B6, 0x3C


def blocks(body: bytes) -> Iterator[TextBlock]:
    with OleFileIO(BytesIO(body)) as storage:
        stream = storage.openstream("Workbook" if storage.exists("Workbook") else "Book").read()
    starts = []  # of the worksheets
    for kind, data in _records(stream, 0):
        if kind == _PASSWORD:
            raise encrypted()
        if kind == _SHEET and data[5] == 0:  # not a chart or a macro
            starts.append(int.from_bytes(data[:4], "little"))
    if (book := _open(stream)) is None:
        yield from office.blocks(body, "xls")  # it forgives more, but shows no date as Excel does
        return
    for number, start in enumerate(starts):
        cells = book.sheet_by_index(number)
        if not cells.visibility:  # 0 is visible
            rows = map(enumerate, _rows(book, cells))
            yield from sheet(number, cells.name, rows, intact(_text_boxes(stream, start)))
        book.unload_sheet(number)


def _open(stream: bytes) -> xlrd.Book | None:
    """xlrd refuses a workbook over a flaw in a record that we do not need, such as its author."""
    with skipped_on_error():
        return xlrd.open_workbook(
            file_contents=stream,
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            logfile=StringIO(),
        )
    return None


def _rows(book: xlrd.Book, cells: xlrd.sheet.Sheet) -> Iterator[list[str]]:
    # For the built-in formats, xlrd has the American codes.
    own = {key: each.format_str for key, each in book.format_map.items() if each.format_str}
    codes = own | BUILT_IN
    formats = dict(enumerate(codes.get(style.format_key, GENERAL) for style in book.xf_list))

    def text(kind: int, value: str | float, row: int, column: int) -> str:
        if isinstance(value, str):
            return value
        if kind == xlrd.XL_CELL_BOOLEAN:
            return "TRUE" if value else "FALSE"
        if kind == xlrd.XL_CELL_ERROR:
            return ""
        code = formats.get(cells.cell_xf_index(row, column), GENERAL)
        return shown(value, code, bool(book.datemode))

    for row in range(cells.nrows):
        pairs = enumerate(zip(cells.row_types(row), cells.row_values(row), strict=True))
        yield [text(kind, value, row, column) for column, (kind, value) in pairs]


def _records(stream: bytes, position: int) -> Iterator[tuple[int, bytes]]:
    """Those of the workbook or the sheet that begins at `position`, with any charts in it."""
    depth = 0
    while position + _HEADER.size <= len(stream):
        kind, size = _HEADER.unpack_from(stream, position)
        position += _HEADER.size + size
        depth += (kind == _BEGIN) - (kind == _END)
        if depth <= 0:
            return
        yield kind, stream[position - size : position]


def _text_boxes(stream: bytes, start: int) -> Iterator[TextBlock]:
    """Notes too. The text follows in records whose first byte says if they are in UTF-16."""
    text, missing = b"", 0
    for kind, data in _records(stream, start):
        if kind == _TEXT_OBJECT:
            text, missing = b"", 2 * int.from_bytes(data[10:12], "little")
        elif kind == _CONTINUE and missing > 0:
            piece = data[1:] if data[0] & 1 else data[1:].decode("latin-1").encode("utf-16-le")
            text, missing = text + piece, missing - len(piece)
            if missing <= 0:
                lines = map(tidy, text.decode("utf-16-le", "replace").splitlines())
                yield from map(TextBlock, filter(None, lines))
