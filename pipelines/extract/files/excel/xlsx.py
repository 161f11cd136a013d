"""An .xlsx, read a row at a time, so that neither its size nor its empty cells cost memory."""

import re
from collections.abc import Callable, Container, Iterator
from functools import lru_cache
from itertools import chain, islice
from string import digits
from typing import NamedTuple

from seospider.core.page import TextBlock
from seospider.pipelines.extract.files.excel.number_formats import BUILT_IN, GENERAL, hides, shown
from seospider.pipelines.extract.files.excel.sheets import LAST_COLUMN, Columns, is_zero, sheet
from seospider.pipelines.extract.files.markup import Markup
from seospider.pipelines.extract.files.package import Package
from seospider.pipelines.extract.files.xml import (
    Element,
    attribute,
    count_in,
    is_true,
    local_name,
    outermost,
)
from seospider.pipelines.extract.unreadable import intact, skipped_on_error

_RANGES = ("mergeCell", "hyperlink")
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")  # stands for a character that XML cannot hold


class Table(NamedTuple):
    """A sheet as data."""

    name: str
    rows: dict[int, list[str]]  # by number
    hidden_rows: set[int]  # only those that are not empty
    has_hidden_columns: bool
    is_hidden: bool


def blocks(package: Package, *, with_hidden: bool) -> Iterator[TextBlock]:
    markup = Markup(with_hidden=with_hidden)
    for number, name, path, grid in _sheets(package, with_hidden):
        if with_hidden or not grid.is_hidden:
            floating = chain(grid.notes(package, path, markup), markup.drawn(package, path))
            rows = (row for _, row in grid.rows(package, path, grid.hidden_columns))
            yield from sheet(number, name, rows, floating)


def tables(
    package: Package, is_a_link: Callable[[str], bool], is_needed: Callable[[str], bool]
) -> Iterator[Table]:
    """The sheets as data. A merged cell's text is repeated in each of its rows.

    In a column whose header `is_a_link`, a cell gives the address that it links to. A hidden
    column is left out unless its header `is_needed`.
    """
    for _, name, path, grid in _sheets(package, with_hidden=False):
        rows = {n: {c: text for c, text in row if text} for n, row in grid.rows(package, path, ())}
        names = [pair for row in islice(rows.values(), 20) for pair in row.items()]
        left_out = grid.hidden_columns - {column for column, text in names if is_needed(text)}
        linking = {column for column, text in names if is_a_link(text)}
        targets = package.outside_links(path)
        for kind, reference, link, place in grid.ranges:
            (top, column), (bottom, _) = (_place(reference.split(":")[end]) for end in (0, -1))
            if kind == "mergeCell":
                text = rows.get(top, {}).get(column)
            else:
                text = targets.get(link) if column in linking else None
            for number in range(top, min(bottom, top + len(rows)) + 1) if text else ():
                rows.get(number, {})[column] = f"{text}#{place}" if place else str(text)
        cells = {
            number: ["" if c in left_out else row.get(c, "") for c in range(max(row) + 1)]
            for number, row in rows.items()
            if row
        }
        yield Table(name, cells, grid.hidden_data, bool(left_out), grid.is_hidden)


def _sheets(package: Package, with_hidden: bool) -> Iterator[tuple[int, str, str, "_Grid"]]:
    """The number, name, path and grid of each sheet."""
    root = package.xml(main := package.main_part())
    from_1904 = is_true(attribute(root.find("{*}workbookPr"), "date1904"))
    cells = _Cells(package, main, from_1904, with_hidden)
    paths = {link.id: link.target for link in package.relationships(main)}
    for number, entry in enumerate(root.iterfind("{*}sheets/{*}sheet")):
        if path := paths.get(attribute(entry, "id")):
            is_hidden = entry.get("state", "visible") != "visible"
            yield number, entry.get("name", ""), path, _Grid(cells, with_hidden, is_hidden)


class _Grid:
    """One sheet. Which of its rows and columns are hidden is learnt as its rows are read."""

    def __init__(self, cells: "_Cells", with_hidden: bool, is_hidden: bool) -> None:
        self._cells, self._with_hidden, self.is_hidden = cells, with_hidden, is_hidden
        self._hidden_rows, self.hidden_columns = set[int](), Columns()
        self.hidden_data = set[int]()  # the hidden rows that are not empty
        self.ranges: list[tuple[str, ...]] = []  # the ranges of merged and linked cells

    def rows(
        self,
        package: Package,
        path: str,
        left_out: Container[int],
    ) -> Iterator[tuple[int, Iterator[tuple[int, str]]]]:
        number = 0
        settings = () if self._with_hidden else ("sheetFormatPr", "col")
        for element in outermost(package.open(path), "row", *_RANGES, *settings):
            name = local_name(element)
            if name == "row":
                number = count_in(element, "r", number + 1)
                if not self._with_hidden and _is_hidden(element, "ht"):
                    self._hidden_rows.add(number)
                    self.hidden_data.update([number] * any(map(len, element)))
                else:
                    yield number, self._row(element, left_out)
            elif name in _RANGES:
                said = (attribute(element, one) for one in ("ref", "id", "location"))
                self.ranges.append((name, *said))
            elif name == "col":
                first = count_in(element, "min") - 1
                last = min(count_in(element, "max", first + 1), LAST_COLUMN)
                if _is_hidden(element, "width"):
                    self.hidden_columns.hide(first, last - first)
                else:
                    self.hidden_columns.difference_update(range(first, last))
            elif is_zero(element.get("defaultColWidth")):
                self.hidden_columns.hide(0, LAST_COLUMN)

    def _row(self, row: Element, left_out: Container[int]) -> Iterator[tuple[int, str]]:
        column = -1
        for cell in row:
            column = max(_column(cell.get("r", "").rstrip(digits)), column + 1)
            if column not in left_out:
                yield column, self._cells.text(cell)

    def notes(self, package: Package, path: str, markup: Markup) -> Iterator[TextBlock]:
        """The notes on the cells that can be seen."""
        for part in package.related(path, "comments"):
            with skipped_on_error():
                for note in outermost(package.open(part), "comment"):
                    if not self._hides(note.get("ref", "")):
                        yield from markup.blocks(note)

    def _hides(self, reference: str) -> bool:
        row, column = _place(reference)
        return row in self._hidden_rows or column in self.hidden_columns


def _place(reference: str) -> tuple[int, int]:
    """The row and the column of a cell such as B7."""
    letters = reference.rstrip(digits)
    return int(reference.removeprefix(letters) or 0), _column(letters)


def _is_hidden(element: Element, size: str) -> bool:
    """Whether a row or column is hidden. Filters and collapsed groups set `hidden` too."""
    return is_true(element.get("hidden")) or is_zero(element.get(size))


@lru_cache(maxsize=1_000)
def _column(letters: str) -> int:
    """A column's index, from 0 for A. A cell with no letters (-1) follows the one before."""
    return sum((ord(char) - 64) * 26**place for place, char in enumerate(letters[2::-1])) - 1


class _Cells:
    def __init__(self, package: Package, main: str, from_1904: bool, with_hidden: bool) -> None:
        self._from_1904 = from_1904
        self._formats = dict(intact(_formats(package, main)))
        self._blank: dict[bool, set[str]] = {  # the styles that hide a number, and a text
            is_text: {key for key, code in self._formats.items() if hides(code, is_text=is_text)}
            for is_text in (False, True)
        }
        if with_hidden:
            self._formats |= dict.fromkeys(self._blank[False], GENERAL)
        if with_hidden or not any(self._blank.values()):
            self._blank.clear()
        self._strings: list[str] = []  # the shared strings, as far as a cell has needed them
        self._unread = (
            _string(item)
            for path in package.related(main, "sharedStrings")
            for item in outermost(package.open(path), "si")
        )

    def text(self, cell: Element) -> str:
        if self._blank and cell.get("s", "0") in self._blank[cell.get("t", "n") != "n"]:
            return ""
        for child in cell:
            name = local_name(child)
            if name == "is":
                return _string(child)
            if name == "v" and (value := child.text):
                return self._value(value, cell)
        return ""

    def _value(self, value: str, cell: Element) -> str:
        match cell.get("t", "n"):
            case "s":
                return self._shared(int(value))
            case "n":
                try:
                    code = self._formats.get(cell.get("s", "0"), GENERAL)
                    return shown(float(value), code, self._from_1904)
                except ValueError:  # some programs give text no type
                    return value
            case "b":
                return "FALSE" if value == "0" else "TRUE"
            case "e":  # #N/A and the like
                return ""
        return value

    def _shared(self, index: int) -> str:
        while index >= len(self._strings):
            if (string := next(self._unread, None)) is None:
                return ""
            self._strings.append(string)
        return self._strings[index]


def _formats(package: Package, main: str) -> Iterator[tuple[str, str]]:
    """The number format of each style."""
    for styles in map(package.xml, package.related(main, "styles")):
        codes = BUILT_IN | {
            int(custom.get("numFmtId", 0)): custom.get("formatCode") or GENERAL
            for custom in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
            yield str(index), codes.get(int(style.get("numFmtId", 0)), GENERAL)


def _string(item: Element) -> str:
    """The text of a string item, plain or in runs, without the pinyin over it."""
    text = ""
    for child in item:
        name = local_name(child)
        if name == "t":
            text += child.text or ""
        elif name == "r":
            text += child.findtext("{*}t") or ""
    return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text) if "_x" in text else text
