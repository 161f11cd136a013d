"""HTML that stands for a workbook or a Word document, and that a reader opens in Office.

Office hides more than a browser does, such as the cells under a hidden <col>. It also runs no
script, so nothing that is hidden is one click away, as it may be on a page.
"""

import re
from collections.abc import Iterator

from lxml import etree

from seospider.core.page import TextBlock
from seospider.core.text import tidy
from seospider.pipelines.extract.files.excel.sheets import Columns
from seospider.pipelines.extract.files.xml import Element, count_in, remove
from seospider.pipelines.extract.html.parsing import BOXES, parse

_HEAD = 2048  # bytes in which Office names itself
_SIGNATURE = re.compile(
    rb"<html[^>]*office:excel|<meta[^>]*(?:Excel\.Sheet|Word\.Document)", re.IGNORECASE
)
_LABEL = re.compile("excel|ms-?word|officedocument|octet-stream|download", re.IGNORECASE)
_NAME = re.compile(r"\.(xlsx?|et|docx?|wps)(?:$|[?&#])", re.IGNORECASE)
_TYPES_BY_LABEL = {
    "ms-excel": "xls",
    "spreadsheetml": "xlsx",
    "msword": "doc",
    "ms-word": "doc",
    "wordprocessingml": "docx",
}
_TYPES_BY_NAME = {"et": "xls", "wps": "doc"}  # the others are their own types
_HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|mso-hide\s*:\s*all")
_NO_SIZE = {
    tag: re.compile(rf"(?<![\w-]){size}\s*:\s*[0.]+[a-z]*\s*(?:;|$)")
    for tag, size in (("col", "width"), ("tr", "height"))
}
_SELECTOR = re.compile(r"(?:^|,)\s*(\w*\.[\w-]+)\s*(?=,|$)")  # a class selector, as in Office


def is_office_html(body: bytes, content_type: str, name: str) -> bool:
    """Whether some HTML is meant to open in Office. `name` is its URL, or its name in a zip."""
    return bool(
        _LABEL.search(content_type) or _NAME.search(name) or _SIGNATURE.search(body[:_HEAD])
    )


def filetype(body: bytes, content_type: str, name: str) -> str:
    """The file type that the HTML is served as. A page merely written in Office is "html"."""
    if named := _NAME.search(name):
        return _TYPES_BY_NAME.get(named[1].lower(), named[1].lower())
    for label, kind in _TYPES_BY_LABEL.items():
        if label in content_type.lower():
            return kind
    if _LABEL.search(content_type) and (signature := _SIGNATURE.search(body[:_HEAD])):
        return "xls" if b"excel" in signature[0].lower() else "doc"
    return "html"


def shown(html: str) -> str:
    if (root := parse(html)) is None:
        return html
    classes = {*_hiding_classes(root)}
    hidden = {one for one in root.iter() if _is_hidden(one, classes)}
    cells = [cell for table in root.iter("table") for cell in _in_hidden_columns(table, hidden)]
    # Emptying a cell keeps the others in their columns.
    for cell in cells:
        cell.text, cell[:] = None, []
    for element in hidden:
        remove(element)
    return etree.tostring(root, method="html", encoding="unicode") if hidden else html


def all_blocks(html: str) -> Iterator[TextBlock]:
    """All the text of the HTML, hidden or not."""
    if (root := parse(html)) is None:
        return
    etree.strip_elements(root, "style", "script", with_tail=False)
    for element in root.iter():
        element.text = tidy(element.text or "")
        is_in_a_row = next(element.iterancestors("tr"), None) is not None
        gap = (" " if is_in_a_row else "\n") if element.tag in BOXES else ""
        element.tail = gap + tidy(element.tail or "")
    lines = "".join(map(str, root.itertext())).split("\n")
    yield from map(TextBlock, filter(None, map(tidy, lines)))


def _hiding_classes(root: Element) -> Iterator[str]:
    for sheet in root.iter("style"):
        for rule in re.sub("<!--|-->", "", sheet.text or "").split("}"):
            selectors, _, declarations = rule.rpartition("{")
            if _HIDING.search(declarations.lower()):
                yield from _SELECTOR.findall(selectors)


def _is_hidden(element: Element, classes: set[str]) -> bool:
    tag = str(element.tag)
    if tag == "xml":  # Office puts the author's name there
        return True
    if tag in ("html", "body") or not element.keys():
        return False
    style = element.get("style", "").lower()
    if tag in _NO_SIZE:
        sizes = (f"{name}:{element.get(name)}" for name in ("width", "height"))
        if _NO_SIZE[tag].search(";".join([style, *sizes])):
            return True
    names = element.get("class", "").split() if classes else ()
    is_of_a_class = any(f".{name}" in classes or f"{tag}.{name}" in classes for name in names)
    return is_of_a_class or "hidden" in element.attrib or bool(_HIDING.search(style))


def _in_hidden_columns(table: Element, hidden: set[Element]) -> Iterator[Element]:
    columns, first = Columns(), 0
    for column in table.iter("col", "colgroup"):
        if next(column.iterancestors("table")) is table and column.find("col") is None:
            if column in hidden or column.getparent() in hidden:
                columns.hide(first, count_in(column, "span"))
            first += count_in(column, "span")
    rows = (row for row in table.iter("tr") if next(row.iterancestors("table")) is table)
    taken: dict[int, tuple[int, int]] = {}  # by column: the last row and the width of a tall cell
    for number, row in enumerate(rows if columns else ()):
        first = 0
        for cell in row.iterchildren("td", "th"):
            while (above := taken.get(first)) and above[0] >= number:
                first += above[1]
            width = count_in(cell, "colspan")
            taken[first] = number + count_in(cell, "rowspan") - 1, width
            if columns.cover(first, width):
                yield cell
            first += width
