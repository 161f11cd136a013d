"""The text in Office's XML: Word's paragraphs and tables, and shapes, SmartArt and charts.

Any element that is not named here is looked through. So content controls, smart tags, fields,
links, tracked insertions and whatever else wraps text need no rule, and cannot hide it.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from seospider.core.page import Form, Role, Shape, TextBlock
from seospider.core.text import tidy
from seospider.pipelines.extract.files.package import Package
from seospider.pipelines.extract.files.tables import row
from seospider.pipelines.extract.files.word.fields import shown_by
from seospider.pipelines.extract.files.word.numbering import Numbering
from seospider.pipelines.extract.files.word.styles import Style, Styles
from seospider.pipelines.extract.files.xml import Element, attribute, is_true, local_name, outermost
from seospider.pipelines.extract.unreadable import intact

_PARAGRAPHS = frozenset(["p", "text"])  # the second is a note on a cell
_SKIPPED = frozenset(
    [
        *("rt", "rPh"),  # pinyin over the text
        *("pPr", "tcPr", "trPr", "sectPr"),  # settings, with the headers of Word 2003
    ]
)
_RUN_CONTENT = frozenset(["t", "instrText", "drawing", "pict"])
_DELETIONS = ("del", "moveFrom")  # tracked deletions
# Where an element says that it is hidden: a table's row, a drawing in Word, and one in Excel.
_HIDING = {
    "tr": "{*}trPr/{*}hidden",
    **dict.fromkeys(["anchor", "inline"], "{*}docPr[@hidden]"),
    **dict.fromkeys(["sp", "grpSp"], "*/{*}cNvPr[@hidden]"),
}
_CHARACTERS = {
    **dict.fromkeys(["br", "cr", "tab", "ptab"], " "),
    "noBreakHyphen": "-",
    "den": "/",
    "sub": " ",
    "sup": " ",  # before these parts of a formula: ½ is not 12
}
_NOTES = ("footnotes", "endnotes", "comments")
_DRAWINGS = ("drawing", "diagramData", "chart", "chartUserShapes")


@dataclass(slots=True)
class _Paragraph:
    runs: list[tuple[str, bool]] = field(default_factory=list)  # text, and whether it is stressed
    instruction: str = ""  # the instruction of the open field
    floating: list[TextBlock] = field(default_factory=list)  # text boxes, which follow it


@dataclass(frozen=True, slots=True)
class Markup:
    styles: Styles = field(default_factory=Styles)
    numbering: Numbering = field(default_factory=Numbering)
    with_hidden: bool = False
    _tables: dict[Element | None, int] = field(default_factory=dict)  # numbered as they are met

    def part(self, package: Package, path: str) -> Iterator[TextBlock]:
        with package.open(path) as stream:
            names = (*_PARAGRAPHS, "tr", "sp", "grpSp", "strCache", "AlternateContent")
            for element in outermost(stream, *names):
                yield from self.blocks(element)

    def attached(self, package: Package, path: str) -> Iterator[TextBlock]:
        """The notes, drawings and charts of a part, which are kept in parts of their own."""
        return self._related(package, path, *_NOTES, *_DRAWINGS)

    def drawn(self, package: Package, path: str) -> Iterator[TextBlock]:
        return self._related(package, path, *_DRAWINGS)

    def _related(self, package: Package, path: str, *types: str) -> Iterator[TextBlock]:
        paths = [path]
        for each in paths:
            found = [other for other in package.related(each, *types) if other not in paths]
            paths += found
            for other in found:  # every series of a chart repeats its categories
                yield from dict.fromkeys(intact(self.part(package, other)))

    def blocks(self, element: Element) -> Iterator[TextBlock]:
        name = local_name(element)
        if self._hides(element, name):
            return
        if name in _PARAGRAPHS:
            yield from self._paragraph(element)
        elif name == "tr":
            table = next(element.iterancestors("{*}tbl"), None)
            yield from row(self._cells(element), self._tables.setdefault(table, len(self._tables)))
        elif name == "strCache":  # a chart's labels
            yield from _line(label.text or "" for label in element.iter("{*}v"))
        elif name not in _SKIPPED:
            for child in _shown(element, name):
                yield from self.blocks(child)

    def _hides(self, element: Element, name: str) -> bool:
        if self.with_hidden or name not in _HIDING:
            return not self.with_hidden and name in _DELETIONS
        mark = element.find(_HIDING[name])
        return mark is not None and is_true(attribute(mark, "val", mark.get("hidden", "1")))

    def _cells(self, row_: Element) -> Iterator[Iterable[TextBlock]]:
        yield from [()] * _columns(row_.find("{*}trPr/{*}gridBefore"))
        for cell in row_:
            if not local_name(cell).endswith(("Pr", "PrEx")):
                yield self.blocks(cell)
                yield from [()] * (_columns(cell.find("{*}tcPr/{*}gridSpan")) - 1)

    def _paragraph(self, element: Element) -> Iterator[TextBlock]:
        properties = next((child for child in element if local_name(child) == "pPr"), None)
        style, paragraph = self.styles.apply(Style(), properties), _Paragraph()
        label = self._label(style, properties)
        if style.heading:  # a heading's bold or italic type is not emphasis
            style = style._replace(bold=False, italic=False)
        self._gather(element, style, paragraph)
        if text := tidy(label + "".join(text for text, _ in paragraph.runs)):
            role = Role.HEADING if style.heading else Role.CONTENT
            form = None if style.heading else _item(style, label)
            yield TextBlock(text, role, _emphasis(paragraph.runs), form=form)
        yield from paragraph.floating

    def _label(self, style: Style, properties: Element | None) -> str:
        if style.list_id:
            return self.numbering.next_label(style.list_id, style.list_level)
        stored = None if properties is None else properties.find("{*}listPr/{*}t")  # Word 2003
        label = attribute(stored, "val")
        return f"{label} " if any(map(str.isalnum, label)) else ""

    def _gather(self, children: Iterable[Element], style: Style, paragraph: _Paragraph) -> None:
        for element in children:
            name = local_name(element)
            if name == "rPr":
                style = self.styles.apply(style, element)
            elif style.hidden and name in _RUN_CONTENT and not self.with_hidden:
                continue
            elif name in ("t", "delText"):
                if name == "t" or self.with_hidden:
                    paragraph.runs.append((element.text or "", style.bold or style.italic))
            elif name == "instrText":
                paragraph.instruction += element.text or ""
            elif name == "fldChar":
                paragraph.runs.append((shown_by(paragraph.instruction), False))
                paragraph.instruction = ""
            elif name in ("p", "tr"):
                paragraph.floating += self.blocks(element)
            elif name == "textpath":  # WordArt
                paragraph.floating += _line([element.get("string", "")])
            elif name not in _SKIPPED and not self._hides(element, name):
                if name in _CHARACTERS:
                    paragraph.runs.append((_CHARACTERS[name], False))
                self._gather(_shown(element, name), style, paragraph)


def _columns(setting: Element | None) -> int:
    count = attribute(setting, "val")[:2]
    return int(count) if count.isdecimal() else 0


def _item(style: Style, label: str) -> Form | None:
    """A paragraph's list item form. None for 第三条 or （一）, which read better as prose."""
    number = re.fullmatch(r"(\d{1,9})\. ?", label)
    if style.list_id in ("", "0") or (label and not number):
        return None
    level = int(style.list_level[:1]) if style.list_level.isdecimal() else 0
    return Form(Shape.ITEM, level + 1, int(number[1]) if number else None)


def _line(texts: Iterable[str]) -> list[TextBlock]:
    return [TextBlock(text)] if (text := tidy(" ".join(texts))) else []


def _shown(element: Element, name: str) -> Iterable[Element]:
    """An element's children. Those of AlternateContent are equivalent, so one is enough."""
    return element[:1] if name == "AlternateContent" else element


def _emphasis(runs: list[tuple[str, bool]]) -> tuple[str, ...]:
    stressed = (group for is_stressed, group in groupby(runs, lambda run: run[1]) if is_stressed)
    return tuple(filter(None, (tidy("".join(text for text, _ in group)) for group in stressed)))
