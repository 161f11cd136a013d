"""An .xlsx, read a row at a time, so that neither its size nor its empty cells cost memory."""

import re
from collections.abc import Iterator
from functools import lru_cache
from string import digits

from seospider.core.page import TextBlock
from seospider.pipelines.extract.files.excel.number_formats import BUILT_IN, GENERAL, shown
from seospider.pipelines.extract.files.excel.sheets import sheet
from seospider.pipelines.extract.files.markup import Markup
from seospider.pipelines.extract.files.package import Package
from seospider.pipelines.extract.files.xml import Element, attribute, local_name, outermost
from seospider.pipelines.extract.unreadable import intact

_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")  # of a character that XML cannot hold


def blocks(package: Package) -> Iterator[TextBlock]:
    main = package.main_part()
    root, markup = package.xml(main), Markup()
    from_1904 = attribute(root.find("{*}workbookPr"), "date1904") in ("1", "true")
    cells = _Cells(package, main, from_1904)
    paths = {link.id: link.target for link in package.relationships(main)}
    for number, entry in enumerate(root.iterfind("{*}sheets/{*}sheet")):
        if entry.get("state", "visible") == "visible" and (
            path := paths.get(attribute(entry, "id"))
        ):
            rows = (
                ((_column(cell.get("r", "").rstrip(digits)), cells.text(cell)) for cell in row)
                for row in outermost(package.open(path), "row")
            )
            yield from sheet(number, entry.get("name", ""), rows, markup.attached(package, path))


@lru_cache(maxsize=1_000)
def _column(letters: str) -> int:
    """From 0 for A. A cell may leave it out, and then follows the one before."""
    return sum((ord(char) - 64) * 26**place for place, char in enumerate(letters[2::-1])) - 1


class _Cells:
    def __init__(self, package: Package, main: str, from_1904: bool) -> None:
        self._from_1904 = from_1904
        self._formats = dict(intact(_formats(package, main)))
        self._strings: list[str] = []  # the shared strings, as far as a cell has needed them
        self._unread = (
            _string(item)
            for path in package.related(main, "sharedStrings")
            for item in outermost(package.open(path), "si")
        )

    def text(self, cell: Element) -> str:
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
    """Plain text or runs, without the pinyin over them."""
    text = ""
    for child in item:
        name = local_name(child)
        if name == "t":
            text += child.text or ""
        elif name == "r":
            text += child.findtext("{*}t") or ""
    return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text) if "_x" in text else text
