"""Excel 2003 XML, which web applications export under the name .xls."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta

from seospider.core.page import TextBlock
from seospider.pipelines.extract.files.excel.number_formats import (
    BUILT_IN,
    GENERAL,
    LONG_DATE,
    hides,
    shown,
)
from seospider.pipelines.extract.files.excel.sheets import Columns, is_zero, sheet
from seospider.pipelines.extract.files.xml import Element, attribute, count_in, is_true

_DAY_ZERO = datetime(1899, 12, 30)
_NAMED_FORMATS = {
    **dict.fromkeys(["General Number", "Yes/No", "True/False", "On/Off"], GENERAL),
    "Fixed": BUILT_IN[2],
    "Standard": BUILT_IN[4],
    "Currency": BUILT_IN[7],
    "Euro Currency": '"€"#,##0.00',
    "Percent": BUILT_IN[10],
    "Scientific": BUILT_IN[11],
    "Short Date": BUILT_IN[14],
    "Medium Date": BUILT_IN[15],
    "Long Date": LONG_DATE,
    "Short Time": BUILT_IN[20],
    "Medium Time": BUILT_IN[18],
    "Long Time": BUILT_IN[21],
    "General Date": BUILT_IN[22],
}


def blocks(root: Element, *, with_hidden: bool) -> Iterator[TextBlock]:
    formats: dict[str, str] = {}
    for style in root.iterfind("{*}Styles/{*}Style"):
        inherited = formats.get(attribute(style, "Parent"), GENERAL)
        code = attribute(style.find("{*}NumberFormat"), "Format", inherited)
        formats[attribute(style, "ID")] = _NAMED_FORMATS.get(code, code)
    for number, worksheet in enumerate(root.iterfind("{*}Worksheet")):
        if with_hidden or "Hidden" not in worksheet.findtext("{*}WorksheetOptions/{*}Visible", ""):
            hidden = Columns() if with_hidden else _hidden_columns(worksheet)
            rows = (
                _row(row, formats, hidden, with_hidden)
                for row in worksheet.iterfind("{*}Table/{*}Row")
                if with_hidden or not _is_hidden(row, "Height")
            )
            yield from sheet(number, attribute(worksheet, "Name"), rows)


def _is_hidden(element: Element, size: str) -> bool:
    return is_true(attribute(element, "Hidden")) or is_zero(attribute(element, size))


def _placed(elements: Iterable[Element], further: str) -> Iterator[tuple[Element, int, int]]:
    """Each column or cell, with where it starts and how many columns it takes.

    One that does not give its place follows the one before.
    """
    first = 0
    for element in elements:
        first = max(count_in(element, "Index") - 1, first)
        count = 1 + count_in(element, further, 0)
        yield element, first, count
        first += count


def _hidden_columns(worksheet: Element) -> Columns:
    hidden = Columns()
    for column, first, count in _placed(worksheet.iterfind("{*}Table/{*}Column"), "Span"):
        if _is_hidden(column, "Width"):
            hidden.hide(first, count)
    return hidden


def _row(
    row: Element, formats: dict[str, str], hidden: Columns, with_hidden: bool
) -> Iterator[tuple[int, str]]:
    for cell, first, count in _placed(row, "MergeAcross"):
        if hidden and hidden.cover(first, count):
            continue
        code = formats.get(attribute(cell, "StyleID") or attribute(row, "StyleID"), GENERAL)
        texts = []
        for data in cell.iter("{*}Data"):  # its value, and its note
            kind, value = attribute(data, "Type"), "".join(data.itertext())
            if not hides(code, is_text=kind == "String"):
                texts.append(_text(value, kind, code))
            elif with_hidden:
                texts.append(value)
        yield first, " ".join(texts)


def _text(value: str, kind: str, code: str) -> str:
    with suppress(ValueError):
        if kind == "Number":
            return shown(float(value), code)
        if kind == "DateTime":
            days = (datetime.fromisoformat(value).replace(tzinfo=None) - _DAY_ZERO) / timedelta(1)
            return shown(days, BUILT_IN[14] if code == GENERAL else code)
    if kind == "Boolean":
        return "FALSE" if value == "0" else "TRUE"
    return "" if kind == "Error" else value
