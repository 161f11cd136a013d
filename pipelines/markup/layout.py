"""One walk over the tree, which flattens it into lines of text and the boxes around them."""

import re
from collections.abc import Container
from dataclasses import dataclass, field
from typing import NamedTuple

from lxml import etree

from seospider.index.text import tidy
from seospider.pipelines.markup.parsing import BOXES, Element
from seospider.pipelines.markup.styles import hides, is_emphatic, style_of
from seospider.pipelines.markup.vocabulary import PART_TAGS, SENTENCE, Part, part_named
from seospider.pipelines.page import MAX_LABEL, MAX_LINKS

HEADINGS = frozenset("h1 h2 h3 h4 h5 h6".split())
_UNSEEN = frozenset(
    "title script style noscript template svg select button textarea canvas video audio iframe "
    "noembed noframes datalist rp".split()
)
_EMPHASIS = frozenset("b strong i em big mark u".split())
_LINKS = frozenset("a area frame iframe".split())
_FILE_NAME = re.compile(r".*\.(?:jpe?g|png|gif|webp|svg)|图片?|image|img", re.IGNORECASE)
_CELL = 1_000  # bytes: a longer cell is a column of the page, not part of a row of data
_LINK = 600  # bytes: a longer link was left open, or wraps the article itself
_MOST_ANCHORS = 5 * MAX_LINKS  # leaves room for those that lead nowhere


@dataclass(slots=True, eq=False)
class Box:
    """A block-level element, and the lines that it spans."""

    tag: str
    classes: str
    part: Part
    parent: "Box | None"
    start: int
    stop: int = 0
    in_contents: bool = False  # within a document's table of contents


@dataclass(slots=True)
class Line:
    text: str
    size: int  # in UTF-8, where a Chinese character rightly weighs as much as three letters
    linked: int  # of its size, inside links
    prose: int  # of its size, outside links, if it is punctuated
    box: Box
    emphasis: tuple[str, ...] = ()
    is_alt: bool = False  # the text of an image

    @property
    def is_link(self) -> bool:
        return self.linked * 2 > self.size


class Placed(NamedTuple):
    """A link or an image."""

    element: Element
    line: int | None  # None if hidden
    box: Box


@dataclass(slots=True)
class Layout:
    lines: list[Line] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)  # parents before their children
    anchors: list[Placed] = field(default_factory=list)
    images: list[Placed] = field(default_factory=list)
    hidden: list[Element] = field(default_factory=list)
    clickable: list[Element] = field(default_factory=list)  # with an onclick handler


class _Walker:
    def __init__(self, has_sheets: bool, shown: Container[Element]) -> None:
        self._has_sheets, self._shown = has_sheets, shown
        self._box = Box("", "", Part.PLAIN, None, 0)
        self._layout = Layout(boxes=[self._box])
        self._pieces: list[str] = []
        self._alts: list[str] = []
        self._emphasis: list[str] = []
        self._linked = self._link_size = 0
        # The outermost open element of each kind.
        self._link: Element | None = None
        self._emphatic: Element | None = None
        self._pre: Element | None = None
        self._emphatic_from = 0
        self._open_boxes: list[Element | None] = [None]
        self._rows: list[tuple[int, int, int]] = []

    def walk(self, root: Element) -> Layout:
        events = etree.iterwalk(root, events=("start", "end"))
        for event, element in events:
            if event == "end":
                if (
                    element is self._open_boxes[-1]
                    or element is self._link
                    or element is self._emphatic
                ):
                    self._leave(element)
                text = element.tail
            elif self._enter(element):
                text = element.text
            else:
                events.skip_subtree()
                continue
            if text and (self._pieces or not text.isspace()):
                self._add(text)
        self._end_line()
        self._box.stop = len(self._layout.lines)
        return self._layout

    def _enter(self, element: Element) -> bool:
        tag = element.tag
        if tag in _UNSEEN:
            self._pass_over(element)
            return False
        keys = element.keys()
        if "onclick" in keys:
            self._layout.clickable.append(element)
        style = style_of(element) if "style" in keys or tag == "font" else ""
        if (style or "hidden" in keys) and self._is_hidden(element, style):
            self._layout.hidden.append(element)
            self._pass_over(element)
            return False
        if tag in BOXES:
            self._open(element, tag, keys)
        elif tag == "br" or tag == "hr":
            self._end_line()
        elif tag == "img":
            self._image(element)
        elif tag in _LINKS:
            self._anchor(element, len(self._layout.lines))
            if tag == "a" and self._link is None and "href" in keys:
                self._link, self._link_size = element, 0
        if self._emphatic is None and (tag in _EMPHASIS or (style and is_emphatic(style))):
            self._emphatic, self._emphatic_from = element, len(self._pieces)
        return True

    def _is_hidden(self, element: Element, style: str) -> bool:
        if element.tag in ("html", "body") or element in self._shown:
            return False
        return "hidden" in element.attrib or hides(element, style, self._has_sheets)

    def _pass_over(self, element: Element) -> None:
        """Text that is not seen may still hold links, as a folded menu does."""
        for node in element.iter() if len(element) and element.tag != "svg" else (element,):
            if node.tag in _LINKS:
                self._anchor(node, None)
            if node.get("onclick") and (node is not element or node.tag in _UNSEEN):
                self._layout.clickable.append(node)

    def _anchor(self, element: Element, line: int | None) -> None:
        if len(self._layout.anchors) < _MOST_ANCHORS:
            self._layout.anchors.append(Placed(element, line, self._box))

    def _image(self, element: Element) -> None:
        self._layout.images.append(Placed(element, len(self._layout.lines), self._box))
        if self._link is None and (alt := alt_text(element)):
            self._alts.append(alt)

    def _open(self, element: Element, tag: str, keys: Container[object]) -> None:
        self._end_line()
        layout = self._layout
        classes = element.get("class", "")[:MAX_LABEL] if "class" in keys else ""
        part = PART_TAGS.get(tag) or part_named(classes)
        if not part and "id" in keys:
            part = part_named(element.get("id", "")[:MAX_LABEL])
        if not part and "role" in keys:
            part = part_named(element.get("role", "")[:MAX_LABEL])
        listed = self._box.in_contents or classes == "toc"
        self._box = Box(tag, classes, part, self._box, len(layout.lines), 0, listed)
        layout.boxes.append(self._box)
        self._open_boxes.append(element)
        if tag == "tr":
            self._rows.append((len(layout.boxes), len(layout.anchors), len(layout.images)))
        elif tag == "pre" and self._pre is None:
            self._pre = element

    def _leave(self, element: Element) -> None:
        if element is self._emphatic:
            self._end_emphasis()
            self._emphatic = None
        if element is self._link:
            self._link = None
        elif element is self._open_boxes[-1]:
            self._open_boxes.pop()
            self._end_line()
            box = self._box
            if box.tag == "tr":
                self._join_row(*self._rows.pop())
            elif element is self._pre:
                self._pre = None
            box.stop = len(self._layout.lines)
            self._box = box.parent or box

    def _join_row(self, boxes: int, anchors: int, images: int) -> None:
        """Make one line of a row of data. A row that lays out the page stays as it is."""
        layout, row = self._layout, self._box
        if len(layout.lines) - row.start < 2:
            return
        for number in range(boxes, len(layout.boxes)):
            box = layout.boxes[number]
            if box.stop - box.start > 1 or box.tag == "tr":
                return
        cells = layout.lines[row.start :]
        if any(cell.size > _CELL for cell in cells):
            return
        line = Line(
            " ".join(cell.text for cell in cells),
            sum(cell.size for cell in cells),
            sum(cell.linked for cell in cells),
            sum(cell.prose for cell in cells),
            row,
            tuple(run for cell in cells for run in cell.emphasis),
        )
        layout.lines[row.start :] = [line]
        del layout.boxes[boxes:]
        for placed, start in ((layout.anchors, anchors), (layout.images, images)):
            placed[start:] = [
                Placed(one.element, one.line and row.start, row) for one in placed[start:]
            ]

    def _add(self, text: str) -> None:
        if self._pre is not None:
            *whole, text = text.split("\n")
            for piece in whole:
                self._pieces.append(piece)
                self._end_line()
        self._pieces.append(text)
        if self._link is not None:
            size = len(text.strip().encode())
            self._link_size += size
            self._linked += size if self._link_size < _LINK else 0

    def _end_emphasis(self) -> None:
        if run := tidy("".join(self._pieces[self._emphatic_from :])):
            self._emphasis.append(run)
        self._emphatic_from = 0

    def _end_line(self) -> None:
        if not (self._pieces or self._alts):
            return
        lines = self._layout.lines
        if self._pieces:
            if self._emphatic is not None:
                self._end_emphasis()
            if text := tidy("".join(self._pieces)):
                size = len(text.encode())
                own = size - self._linked if size > self._linked else 0
                prose = own if own and (self._pre is not None or SENTENCE.search(text)) else 0
                lines.append(Line(text, size, size - own, prose, self._box, tuple(self._emphasis)))
            self._pieces, self._emphasis, self._linked = [], [], 0
        if self._alts:
            text = " ".join(self._alts)
            lines.append(Line(text, len(text.encode()), 0, 0, self._box, is_alt=True))
            self._alts = []


def alt_text(image: Element) -> str:
    alt = tidy(image.get("alt", ""))
    return "" if _FILE_NAME.fullmatch(alt) else alt


def lay_out(root: Element, shown: Container[Element] = ()) -> Layout:
    """The page as a visitor sees it, with the hidden elements in `shown` made visible."""
    sheets = (
        tag.tag == "style" or "stylesheet" in tag.get("rel", "").lower()
        for tag in root.iter("style", "link")
    )
    return _Walker(any(sheets), shown).walk(root)
