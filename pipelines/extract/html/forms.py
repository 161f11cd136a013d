"""Which lines of the content are headings, items of lists, code or rows of tables."""

from collections.abc import Iterator
from itertools import islice

from seospider.core.page import MAX_COLUMNS, Form, Shape
from seospider.pipelines.extract.html.layout import HEADINGS, Box, Layout, Line, table_of

_DEEPEST = 8  # boxes around a line that are looked at
_TALLEST_ROW = 30  # lines; a taller row lays out the page


def forms_of(layout: Layout, numbers: list[int], span: range) -> dict[int, Form]:
    """By line. `span` is that of the box around the content, whose own ancestors do not count."""
    forms, tables = dict[int, Form](), dict[Box, None]()
    for number in numbers:
        line = layout.lines[number]
        box = line.box
        if line.cells:
            tables[table_of(box)] = None
        elif box.tag in HEADINGS:
            forms[number] = Form(Shape.HEADING, int(box.tag[1]))
        elif box.tag == "pre":
            forms[number] = Form(Shape.CODE)
        elif items := [one for one in islice(_around(box), _DEEPEST) if _is_an_item(one, span)]:
            shape = Shape.ITEM if items[0].start == number else Shape.MORE_OF_ITEM
            lists = sum(_is_a_list(one, span) for one in islice(_around(box), _DEEPEST))
            forms[number] = Form(shape, max(len(items), lists), layout.numbers.get(items[0]))
    # A table inside another is only text in that one's cell.
    for table in sorted(tables, key=lambda box: box.stop - box.start):
        forms |= _rows(layout, table, span)
    return forms


def _around(box: Box | None) -> Iterator[Box]:
    while box:
        yield box
        box = box.parent


def _is_an_item(box: Box, span: range) -> bool:
    return box.tag == "li" and box.stop - box.start < len(span)


def _is_a_list(box: Box, span: range) -> bool:
    """Editors indent an item by putting its list straight into another."""
    return box.tag in ("ul", "ol") and box.stop - box.start < len(span)


def _rows(layout: Layout, table: Box, span: range) -> dict[int, Form]:
    forms: dict[int, Form] = {}
    covered: dict[int, int] = {}  # by column, the rows that a cell above still spans
    for row in layout.rows.get(table, ()):
        columns, column = list[int](), 0
        for cell in row.cells:
            while covered.get(column):
                column += 1
            columns.append(column)
            across = range(column, min(column + cell.columns, MAX_COLUMNS))
            covered |= dict.fromkeys(across, cell.rows)
            column += cell.columns
        covered = {column: rows - 1 for column, rows in covered.items() if rows > 1}
        lines = layout.lines[row.box.start : row.box.stop]
        is_a_caption = not (forms or row.cells[1:])
        is_inside = span.start <= row.box.start and row.box.stop <= span.stop
        if 0 < len(lines) <= _TALLEST_ROW and is_inside and not is_a_caption:
            filled = [
                (at, c.box)
                for at, c in zip(columns, row.cells, strict=True)
                if c.box.stop > c.box.start
            ]
            forms |= _row(row.box, lines, filled, table.start)
    return forms


def _row(row: Box, lines: list[Line], cells: list[tuple[int, Box]], table: int) -> dict[int, Form]:
    """A row whose cells have one line each has been made one line."""
    if lines[0].box is row and lines[0].cells:
        texts = dict(zip((at for at, _ in cells), filter(None, lines[0].cells), strict=False))
        return {row.start: Form.row(texts, table)}
    return {
        number: Form.row({at: lines[number - row.start].text}, table, continued=number > row.start)
        for at, cell in cells
        for number in range(cell.start, min(cell.stop, row.stop))
    }
