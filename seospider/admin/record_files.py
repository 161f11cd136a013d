"""The rows of a file of records, which is JSON Lines, one JSON array, CSV or .xlsx."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, zip_longest
from typing import NamedTuple

from seospider.admin.records import (
    URL_COLUMNS,
    decides_a_records_fate,
    is_a_title_column,
    is_a_url_column,
)
from seospider.core.errors import InputError
from seospider.core.page import MAX_TEXT
from seospider.core.text_files import lines_of

TITLE_ROWS = 10  # the most rows that may stand above a table's header
_ZIP, _OLE = b"PK\3\4", b"\xd0\xcf\x11\xe0"
_NO_HEADER = f"no row names the columns, of which one must be {' or '.join(URL_COLUMNS[:3])}"
_NULLS = ("NULL", "\\N")  # as databases dump an empty value
_ROUNDED = re.compile(r"\d(?:\.\d+)?E\+\d\d")
_AS_TEXT = re.compile(r'="([^"]*)"')  # how programs keep a spreadsheet from dropping a leading 0


class Row(NamedTuple):
    place: str  # such as "line 3"
    value: object  # an `InputError` if it cannot be read


def rows_of(content: bytes, name: str, note: Callable[[str], None]) -> Iterator[Row]:
    """The file's rows, in whichever format. `note` is called for each part left out."""
    if content.startswith(_OLE):
        raise InputError(f"{name} is an .xls file, or has a password. Save it as a plain .xlsx.")
    if content.startswith(_ZIP):
        return _of_workbook(content, name, note)
    lines = lines_of(content)
    opening = [*islice(filter(None, map(str.strip, lines)), TITLE_ROWS + 1)]
    if not opening or opening[0].startswith(("{", "[")):
        return _of_json(lines, opening, name)
    for delimiter in ",\t;|":
        if any(map(_is_a_header, csv.reader(opening, delimiter=delimiter))):
            return _of_csv(lines, delimiter, name)
    if any(line.startswith("{") for line in opening):
        return _of_json(lines, opening, name)
    raise InputError(f"{name} is not JSON, and {_NO_HEADER}.")


def _of_json(lines: list[str], opening: list[str], name: str) -> Iterator[Row]:
    first, second, *_ = *opening, "", ""
    goes_on = not second or first.endswith(("[", "{", ",")) or second.startswith((",", "]", '"'))
    if first == "{" or (first.startswith("[") and goes_on):
        try:
            whole = json.loads("\n".join(lines), strict=False)
        except (ValueError, RecursionError) as error:
            message = f"{name} is neither one JSON array nor one object a line ({error})."
            raise InputError(message) from None
        for number, value in enumerate(whole if isinstance(whole, list) else [whole], start=1):
            yield Row(f"item {number}", value)
        return
    for number, line in enumerate(lines, start=1):
        if line := line.strip().lstrip("\ufeff"):
            try:
                value = json.loads(line, strict=False)
            except (ValueError, RecursionError) as error:
                value = InputError(f"not one JSON object on one line ({error})")
            yield Row(f"line {number}", value)


def _of_csv(lines: list[str], delimiter: str, name: str) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_TEXT))
    ended = (f"{line}\n" for line in lines)
    reader, start = csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=True), 1

    def placed() -> Iterator[tuple[str, list[str]]]:
        nonlocal start
        for cells in reader:
            yield f"line {start}", cells
            start = reader.line_num + 1

    try:
        yield from _of_table(placed())
    except csv.Error as error:
        raise InputError(f"{name}, line {start}: a quotation mark is amiss ({error}).") from None


def _of_workbook(content: bytes, name: str, note: Callable[[str], None]) -> Iterator[Row]:
    from seospider.pipelines.extract.files.excel import xlsx
    from seospider.pipelines.extract.files.package import Package
    from seospider.pipelines.extract.unreadable import UnreadableError, damaged_on_error

    try:
        with damaged_on_error():
            sheets = [*xlsx.tables(Package(content), is_a_url_column, decides_a_records_fate)]
    except UnreadableError as error:
        raise InputError(f"{name} cannot be read as .xlsx, since it is {error}.") from None
    listed = [one for one in sheets if any(map(_is_a_header, one.rows.values()))]
    if not listed:
        raise InputError(f"In {name}, {_NO_HEADER}.")
    for sheet in sheets:
        if not any(sheet is one for one in listed):
            opening = islice(sheet.rows.values(), 0 if sheet.is_hidden else 2)
            if any(row[1:] and any(map(is_a_title_column, row)) for row in opening):
                raise InputError(
                    f"In {name}, the sheet {sheet.name} has no column of addresses. Name one 网址."
                )
            if not sheet.is_hidden:
                note(f"The sheet {sheet.name} is left out, since {_NO_HEADER}.")
        elif sheet.is_hidden:
            raise InputError(
                f"In {name}, the sheet {sheet.name} is hidden. Show it to import it, or delete it."
            )
        elif sheet.hidden_rows:
            raise InputError(
                f"In {name}, row {min(sheet.hidden_rows)} of {sheet.name} is hidden, perhaps by a "
                "filter. Show the hidden rows to import them, or delete them."
            )
        elif sheet.has_hidden_columns:
            note(f"The hidden columns of {sheet.name} are left out.")
    for sheet in listed:
        yield from _of_table((f"{sheet.name} row {n}", cells) for n, cells in sheet.rows.items())


def _is_a_header(cells: Sequence[str]) -> bool:
    return any(map(is_a_url_column, cells)) and len({*filter(None, cells)}) > 1


def _of_table(rows: Iterable[tuple[str, Sequence[str]]]) -> Iterator[Row]:
    """The rows under the header, less repeats of it. Columns with one name make a list."""
    header: list[str] = []
    for place, raw in rows:
        cells = ["" if cell in _NULLS else cell.strip() for cell in raw]
        if not header and _is_a_header(cells):
            header = cells
        elif header and any(cells) and cells != header:
            try:
                yield Row(place, _named(header, cells))
            except InputError as error:
                yield Row(place, error)


def _named(header: list[str], cells: list[str]) -> dict[str, object]:
    values: dict[str, list[str]] = {}
    for name, cell in zip_longest(header, cells, fillvalue=""):
        if cell and not name:
            raise InputError(f"{cell[:30]!r} stands in a column that has no name")
        if _ROUNDED.fullmatch(cell):
            raise InputError(f"a spreadsheet has rounded {name} to {cell}. Format it as text")
        if name:
            values.setdefault(name, []).append(
                _AS_TEXT.sub(r"\1", cell) if cell[:1] == "=" else cell
            )
    return {name: each if each[1:] else _structured(each[0]) for name, each in values.items()}


def _structured(cell: str) -> object:
    """A cell holds a list, or an export's `fields`, as JSON."""
    try:
        return json.loads(cell) if cell.startswith(('["', '{"', "[]", "{}")) else cell
    except (ValueError, RecursionError):
        return cell
