"""Excel 2003 XML, which web applications export under the name .xls."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta

from seospider.core.page import TextBlock
from seospider.pipelines.extract.files.excel.number_formats import (
    BUILT_IN,
    GENERAL,
    LONG_DATE,
    shown,
)
from seospider.pipelines.extract.files.excel.sheets import sheet
from seospider.pipelines.extract.files.xml import Element, attribute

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


def blocks(root: Element) -> Iterator[TextBlock]:
    formats: dict[str, str] = {}
    for style in root.iterfind("{*}Styles/{*}Style"):
        inherited = formats.get(attribute(style, "Parent"), GENERAL)
        code = attribute(style.find("{*}NumberFormat"), "Format", inherited)
        formats[attribute(style, "ID")] = _NAMED_FORMATS.get(code, code)
    for number, worksheet in enumerate(root.iterfind("{*}Worksheet")):
        if "Hidden" not in (worksheet.findtext("{*}WorksheetOptions/{*}Visible") or ""):
            rows = (_row(row, formats) for row in worksheet.iterfind("{*}Table/{*}Row"))
            yield from sheet(number, attribute(worksheet, "Name"), rows)


def _row(row: Element, formats: dict[str, str]) -> Iterator[tuple[int, str]]:
    """A cell that does not give its column follows the one before."""
    for cell in row:
        code = formats.get(attribute(cell, "StyleID") or attribute(row, "StyleID"), GENERAL)
        index, parts = attribute(cell, "Index")[:5], cell.iter("{*}Data")  # its value, and its note
        texts = (_text("".join(data.itertext()), attribute(data, "Type"), code) for data in parts)
        yield int(index) - 1 if index.isdecimal() else 0, " ".join(texts)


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
