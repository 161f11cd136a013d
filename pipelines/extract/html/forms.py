"""Which lines of the content are headings, items of lists, code or rows of tables."""

from collections.abc import Iterator
from itertools import islice

from seospider.core.page import MAX_COLUMNS, Form, Shape
from seospider.pipelines.extract.html.layout import HEADINGS, Box, Layout, Line, table_of

_DEEPEST = 12  # boxes around a line that are looked at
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
        elif box.tag == "li" or (box.parent and box.parent.tag == "li"):
            forms |= _item(box, number, span)
    for table in tables:
        forms |= _rows(layout, table)
    return forms


def _around(box: Box | None) -> Iterator[Box]:
    while box:
        yield box
        box = box.parent


def _item(box: Box, number: int, span: range) -> dict[int, Form]:
    inside = (one for one in islice(_around(box), _DEEPEST) if one.stop - one.start < len(span))
    items = [one for one in inside if one.tag == "li"]
    if not items or items[0].start != number:
        return {}
    is_ordered = items[0].parent is not None and items[0].parent.tag == "ol"
    return {number: Form(Shape.NUMBERED_ITEM if is_ordered else Shape.ITEM, len(items))}


def _rows(layout: Layout, table: Box) -> dict[int, Form]:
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
        if lines and len(lines) <= _TALLEST_ROW and row.cells[1:]:
            filled = [
                (at, c.box)
                for at, c in zip(columns, row.cells, strict=True)
                if c.box.stop > c.box.start
            ]
            forms |= _row(row.box, lines, filled)
    return forms


def _row(row: Box, lines: list[Line], cells: list[tuple[int, Box]]) -> dict[int, Form]:
    """A row whose cells have one line each has been made one line."""
    if lines[0].box is row and lines[0].cells:
        texts = dict(zip((at for at, _ in cells), filter(None, lines[0].cells), strict=False))
        return {row.start: Form.row(texts)}
    return {
        number: Form.row({at: lines[number - row.start].text}, continued=number > row.start)
        for at, cell in cells
        for number in range(cell.start, min(cell.stop, row.stop))
    }
