"""Excel 97 and older. xlrd reads the cells. Text boxes come from the records of [MS-XLS]."""

import struct
from collections.abc import Iterator
from io import BytesIO, StringIO
from typing import NamedTuple

import xlrd
from olefile import OleFileIO

from seospider.core.page import TextBlock
from seospider.core.text import tidy
from seospider.pipelines.extract.files import office
from seospider.pipelines.extract.files.excel.number_formats import BUILT_IN, GENERAL, hides, shown
from seospider.pipelines.extract.files.excel.sheets import sheet
from seospider.pipelines.extract.unreadable import encrypted, skipped_on_error

_HEADER = struct.Struct("<HH")  # a record's type and size
_BEGIN, _END, _PASSWORD, _SHEET, _TEXT_OBJECT, _CONTINUE = 0x809, 0x0A, 0x2F, 0x85, 0x1B6, 0x3C
_OBJECT, _NOTE = 0x5D, 0x1C


class _Hidden(NamedTuple):
    rows: set[int]
    columns: set[int]


def blocks(body: bytes, *, with_hidden: bool) -> Iterator[TextBlock]:
    with OleFileIO(BytesIO(body)) as storage:
        stream = storage.openstream("Workbook" if storage.exists("Workbook") else "Book").read()
    starts = []  # the offsets of the worksheets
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
        if with_hidden or not cells.visibility:  # 0 is visible
            hidden = _Hidden(set(), set()) if with_hidden else _hidden_in(cells)
            rows = _rows(book, cells, hidden, with_hidden)
            yield from sheet(number, cells.name, rows, _floating(stream, start, hidden))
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


def _hidden_in(cells: xlrd.sheet.Sheet) -> _Hidden:
    """The hidden rows and columns, including those hidden by a filter or a collapsed group."""
    rows = {n for n, row in cells.rowinfo_map.items() if row.hidden or not row.height}
    if cells.default_row_hidden:
        rows |= set(range(cells.nrows)) - cells.rowinfo_map.keys()
    columns = {n for n, column in cells.colinfo_map.items() if column.hidden or not column.width}
    return _Hidden(rows, columns)


def _rows(
    book: xlrd.Book, cells: xlrd.sheet.Sheet, hidden: _Hidden, with_hidden: bool
) -> Iterator[list[tuple[int, str]]]:
    # For the built-in formats, xlrd has the American codes.
    own = {key: each.format_str for key, each in book.format_map.items() if each.format_str}
    codes = own | BUILT_IN
    formats = dict(enumerate(codes.get(style.format_key, GENERAL) for style in book.xf_list))

    def text(kind: int, value: str | float, row: int, column: int) -> str:
        code = formats.get(cells.cell_xf_index(row, column), GENERAL)
        if ";" in code and hides(code, is_text=isinstance(value, str)):
            if not with_hidden:
                return ""
            code = GENERAL
        if isinstance(value, str):
            return value
        if kind == xlrd.XL_CELL_BOOLEAN:
            return "TRUE" if value else "FALSE"
        if kind == xlrd.XL_CELL_ERROR:
            return ""
        return shown(value, code, bool(book.datemode))

    for row in range(cells.nrows):
        if row not in hidden.rows:
            pairs = enumerate(zip(cells.row_types(row), cells.row_values(row), strict=True))
            yield [
                (column, text(kind, value, row, column))
                for column, (kind, value) in pairs
                if column not in hidden.columns
            ]


def _records(stream: bytes, position: int) -> Iterator[tuple[int, bytes]]:
    """The records of the workbook or sheet that begins at `position`, including its charts."""
    depth = 0
    while position + _HEADER.size <= len(stream):
        kind, size = _HEADER.unpack_from(stream, position)
        position += _HEADER.size + size
        depth += (kind == _BEGIN) - (kind == _END)
        if depth <= 0:
            return
        yield kind, stream[position - size : position]


def _floating(stream: bytes, start: int, hidden: _Hidden) -> Iterator[TextBlock]:
    """Text boxes, and the notes on cells that can be seen.

    The text of an object follows it, in records whose first byte says if they are in UTF-16.
    """
    texts: list[tuple[bytes, bytes]] = []  # each with the id of its object
    unseen, id_, text, missing = set[bytes](), b"", b"", 0
    with skipped_on_error():
        for kind, data in _records(stream, start):
            if kind == _OBJECT:
                id_ = data[6:8]
            elif kind == _NOTE:
                row, column = struct.unpack_from("<HH", data)
                if row in hidden.rows or column in hidden.columns:
                    unseen.add(data[6:8])
            elif kind == _TEXT_OBJECT:
                text, missing = b"", 2 * int.from_bytes(data[10:12], "little")
            elif kind == _CONTINUE and missing > 0:
                piece = data[1:] if data[0] & 1 else data[1:].decode("latin-1").encode("utf-16-le")
                text, missing = text + piece, missing - len(piece)
                if missing <= 0:
                    texts.append((id_, text))
    for id_, text in texts:
        if id_ not in unseen:
            lines = map(tidy, text.decode("utf-16-le", "replace").splitlines())
            yield from map(TextBlock, filter(None, lines))
