"""Which lines of the content are headings, items of lists, code or rows of tables."""

import re
from collections.abc import Iterator
from itertools import islice

from seospider.core.page import MAX_COLUMNS, Form, Shape
from seospider.pipelines.extract.html.layout import HEADINGS, Box, Layout, Line, count_in, table_of
from seospider.pipelines.extract.html.parsing import Element
from seospider.pipelines.extract.html.styles import style_of
from seospider.pipelines.extract.list_items import list_item

_DEEPEST = 8  # boxes around a line that are looked at
_TALLEST_ROW = 30  # lines; a taller row lays out the page
_LIST_STYLE = re.compile(r"list-style(?:-type)?\s*:\s*(?:(?:in|out)side\s+)?([\w-]+)")
_LIST_TYPES = {"a": "lower-alpha", "A": "upper-alpha", "i": "lower-roman", "I": "upper-roman"}


def forms_of(layout: Layout, numbers: list[int], span: range) -> dict[int, Form]:
    """The form of each line, by number. Boxes that enclose the whole `span` do not count."""
    forms, tables = dict[int, Form](), dict[Box, None]()
    ordinals = dict(_ordinals(layout))
    for number in numbers:
        line = layout.lines[number]
        box = line.box
        if line.cells:
            tables[table_of(box)] = None
        elif box.tag in HEADINGS:
            label = _label(_item(box, number, span, ordinals))
            forms[number] = Form(Shape.HEADING, int(box.tag[1]), lead=label)
        elif box.tag == "pre":
            verbatim = "" if line.verbatim == line.text else line.verbatim
            forms[number] = Form(Shape.CODE, number=box.start, verbatim=verbatim)
        elif item := _item(box, number, span, ordinals):
            forms[number] = item
    # A table inside another is only text in that one's cell.
    for table in sorted(tables, key=lambda box: box.stop - box.start):
        forms |= _rows(layout, table, span)
    return forms


def _ordinals(layout: Layout) -> Iterator[tuple[Box, tuple[int, str]]]:
    """The number of each item of an `<ol>`, and the style in which it is shown."""
    following: dict[Element, int] = {}
    for box, item in layout.numbered.items():
        listing = next(item.iterancestors("ol"))
        step = -1 if "reversed" in listing.attrib else 1
        if listing not in following:
            first = 1 if step > 0 else len(listing.findall("li"))
            following[listing] = count_in(listing, "start", first)
        number = count_in(item, "value", max(following[listing], 0))
        following[listing] = number + step
        yield box, (number, _list_style(item) or _list_style(listing))


def _list_style(element: Element) -> str:
    declared = _LIST_STYLE.search(style_of(element))
    return declared[1] if declared else _LIST_TYPES.get(element.get("type", ""), "")


def _item(box: Box, line: int, span: range, ordinals: dict[Box, tuple[int, str]]) -> Form | None:
    around = [*islice(_around(box), _DEEPEST)]
    if not (items := [one for one in around if _is_an_item(one, span)]):
        return None
    level = max(len(items), sum(_is_a_list(one, span) for one in around))
    form = list_item(level, *ordinals.get(items[0], (1, "disc")))
    return form if items[0].start == line else form._replace(shape=Shape.MORE_OF_ITEM)


def _label(item: Form | None) -> str:
    if item is None or item.shape is not Shape.ITEM:
        return ""
    return item.lead if item.number is None else f"{item.number}. "


def _around(box: Box | None) -> Iterator[Box]:
    while box:
        yield box
        box = box.parent


def _is_an_item(box: Box, span: range) -> bool:
    return box.tag == "li" and box.stop - box.start < len(span)


def _is_a_list(box: Box, span: range) -> bool:
    """Whether a box is a list. Editors indent an item by nesting one list directly in another."""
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
    """The forms of a row's lines. `join_row` has already merged a row of one-line cells."""
    if lines[0].box is row and lines[0].cells:
        texts = dict(zip((at for at, _ in cells), filter(None, lines[0].cells), strict=False))
        return {row.start: Form.row(texts, table)}
    return {
        number: Form.row({at: lines[number - row.start].text}, table, continued=number > row.start)
        for at, cell in cells
        for number in range(cell.start, min(cell.stop, row.stop))
    }
