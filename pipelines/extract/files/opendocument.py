"""Removing the hidden content of OpenDocument files, which anydoc would otherwise read."""

import re
from collections.abc import Iterator

from lxml import etree

from seospider.pipelines.extract.files.excel.sheets import Columns
from seospider.pipelines.extract.files.package import Package
from seospider.pipelines.extract.files.xml import Element, attribute, count_in, local_name, remove
from seospider.pipelines.extract.unreadable import encrypted

_CONTENT, _STYLES, _MANIFEST = "content.xml", "styles.xml", "META-INF/manifest.xml"
# The attributes, of an element or of its style, and the values of them that hide it.
_HIDING = {
    "display": re.compile("none|false"),
    "visibility": re.compile("hidden|collapse|filter"),
    "is-hidden": re.compile("true"),
    "column-width": re.compile("[0.]+[a-z]*"),
    "row-height": re.compile("[0.]+[a-z]*"),
}
# The elements that can be hidden, each with the family of its styles.
_FAMILIES = {
    **dict.fromkeys(["p", "h"], "paragraph"),
    **dict.fromkeys(["span", "hidden-text"], "text"),
    **dict.fromkeys(["frame", "custom-shape", "g"], "graphic"),
    **{name: name for name in ("section", "table", "table-row", "table-row-group")},
    "page": "drawing-page",
}
_SIGNATURES = ("{*}creator", "{*}creator-initials", "{*}sender-initials", "{*}date")  # of a comment


def shown(package: Package, body: bytes) -> bytes:
    if _MANIFEST in package and b"encryption-data" in package.read(_MANIFEST):
        raise encrypted()
    content = package.xml(_CONTENT)
    styles = _Styles(*([package.xml(_STYLES)] if _STYLES in package else []), content)
    cells = [
        cell for table in content.iter("{*}table") for cell in _in_hidden_columns(table, styles)
    ]
    cells += filter(_shows_nothing, content.iter("{*}table-cell"))
    others = [*filter(styles.hides, content.iter(*(f"{{*}}{name}" for name in _FAMILIES)))]
    others += (one for note in content.iter("{*}annotation") for one in note.iter(*_SIGNATURES))
    if not (cells or others):
        return body
    for cell in cells:
        repeats = {name: value for name, value in cell.items() if name.endswith("-repeated")}
        cell.clear()
        cell.attrib.update(repeats)
    for element in others:
        remove(element)
    return package.repacked({_CONTENT: etree.tostring(content)})


def _shows_nothing(cell: Element) -> bool:
    """A format such as ;;; leaves a cell's paragraph empty, and anydoc would read its value."""
    has_one_empty_child = len(cell) == 1 and not (cell[0].text or len(cell[0]))
    return has_one_empty_child and bool(attribute(cell, "value-type"))


class _Styles:
    def __init__(self, *roots: Element) -> None:
        self._definitions = {
            (attribute(style, "family"), attribute(style, "name")): style
            for root in roots
            for style in root.iterfind("*/{*}style")
        }
        self._hiding: dict[tuple[str, str], bool] = {}

    def hides(self, element: Element) -> bool:
        if not element.keys():  # as with the paragraph in nearly every cell
            return False
        name = local_name(element)
        family = _FAMILIES.get(name, name)
        return any(_verdicts(element)) or self._hides(family, attribute(element, "style-name"))

    def _hides(self, family: str, name: str) -> bool:
        key = family, name
        if key not in self._hiding:
            self._hiding[key] = False  # for a style that is missing, or based on itself
            if (style := self._definitions.get(key)) is not None:
                own = [verdict for properties in style for verdict in _verdicts(properties)]
                parent = attribute(style, "parent-style-name")
                self._hiding[key] = any(own) if own else self._hides(family, parent)
        return self._hiding[key]


def _verdicts(element: Element) -> Iterator[bool]:
    """For each visibility attribute that an element has, whether its value hides the element."""
    for name, value in element.items():
        if hiding := _HIDING.get(name.rpartition("}")[2]):
            yield bool(hiding.fullmatch(value))


def _in_hidden_columns(table: Element, styles: _Styles) -> Iterator[Element]:
    hidden, first = Columns(), 0
    for column in _own(table, "{*}table-column"):
        count = count_in(column, "number-columns-repeated")
        if any(map(styles.hides, [column, *column.iterancestors("{*}table-column-group")])):
            hidden.hide(first, count)
        first += count
    for row in _own(table, "{*}table-row") if hidden else ():
        first = 0
        for cell in row:
            count = count_in(cell, "number-columns-repeated")
            if hidden.cover(first, max(count, count_in(cell, "number-columns-spanned"))):
                yield cell
            first += count


def _own(table: Element, tag: str) -> Iterator[Element]:
    """A table's rows or columns, even in groups, but not those of a nested table."""
    return (one for one in table.iter(tag) if next(one.iterancestors("{*}table")) is table)
