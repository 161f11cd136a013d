"""One walk over the tree, which flattens it into lines of text and the boxes around them."""

import re
from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from seospider.core.page import MAX_LABEL, MAX_LINKS, Label
from seospider.core.text import tidy
from seospider.core.titles import letters
from seospider.core.vocabulary import pattern
from seospider.pipelines.extract.html.parsing import BOXES, Element, Tree
from seospider.pipelines.extract.html.parts import PART_TAGS, Part, names_a_body, part_named
from seospider.pipelines.extract.html.rules import Selection
from seospider.pipelines.extract.html.styles import (
    LONGEST_STYLE,
    hiding_of,
    inline_effects,
    style_of,
)

HEADINGS = frozenset("h1 h2 h3 h4 h5 h6".split())
# Western marks count only after a word. One set comes first, as a search skips quickly to a set.
SENTENCE = re.compile(r"[。，！？；、…।،.,!?;](?:(?<![.,!?;])|(?<=[^\W\d].)[\"”’')]?(?: |$))")
_UNSEEN = frozenset(
    "title script style noscript template svg select button textarea canvas video audio iframe "
    "noembed noframes datalist rp rt".split()
)
_EMPHASIS = frozenset("b strong i em big mark u".split())
_STRUCK = frozenset("del s strike".split())  # kept apart from the words that replace it
_STRUCTURE = frozenset("li tr td th pre".split())
_LINKS = frozenset("a area frame iframe".split())
_NOTABLE = frozenset("style hidden onclick".split())  # attributes, which few elements have
_FILE_NAME = re.compile(r".*\.(?:jpe?g|png|gif|webp|svg)|图片?|image|img", re.IGNORECASE)
_RUNS_ON = re.compile(r"[A-Za-z]{2}|\d\d")
_ONE_CLICK_AWAY = re.compile(r"\btab[-_]?(?:pane|con|item|body)|accordion", re.IGNORECASE)
_POWER_OF_TEN = re.compile(r"(?<![\d.])10\^[-−–]?\d")
_PATH_ARGUMENT = re.compile(r"""[(,]\s*["']([^"'/\n]*+/[^"'\n]*+)["']\s*(?=[,)])""")
_SPACING = re.compile(r"(\s+)")
_PLAIN = Part.PLAIN  # reading a member of an enum costs as much as a call
_HEADLINE_LINES = 3  # into which a headline may be broken
_SHORTEST_PART = 4  # letters in one of them
_NO_HEADLINE = re.compile(r"[。:：]|\d[-/.月]\d|^——")  # a sentence, a field, a date or a subtitle
_BETWEEN_CHINESE = re.compile(r"(?<=[^\0-\x7f])\n|\n(?=[^\0-\x7f])")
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
    id: str = ""
    place: str = ""  # see `TextBlock.place`


@dataclass(slots=True)
class Line:
    text: str
    size: int  # in UTF-8, where a Chinese character rightly weighs as much as three letters
    linked: int  # of its size, inside links
    prose: int  # of its size, outside links, if it is punctuated
    box: Box
    emphasis: tuple[str, ...] = ()
    is_link: bool = False  # more than half of it
    is_alt: bool = False  # the text of an image
    cells: tuple[str, ...] = ()  # of a row of data, the empty ones too
    verbatim: str = ""  # a preformatted line with its spaces, and the blank lines above it
    label: Label = Label.CONTENT  # what it seems to be, once `label_lines` has seen it
    is_certain: bool = False  # the structure of the page bears that label out


class Cell(NamedTuple):
    box: Box
    columns: int  # that it spans
    rows: int


class Row(NamedTuple):
    box: Box
    cells: list[Cell]


@dataclass(slots=True)
class Placed:
    """A link or an image."""

    element: Element
    line: int | None  # None if hidden
    box: Box
    href: str = ""
    text: str = ""  # that a visitor sees in the link


@dataclass(slots=True)
class Layout:
    lines: list[Line] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)  # parents before their children
    anchors: list[Placed] = field(default_factory=list)
    images: list[Placed] = field(default_factory=list)
    bodies: list[Box] = field(default_factory=list)  # that a rule or a CMS marks as the content
    hidden: list[Element] = field(default_factory=list)
    clickable: list[Element] = field(default_factory=list)  # with an onclick handler
    rows: dict[Box, list[Row]] = field(default_factory=dict)  # by table
    numbered: dict[Box, Element] = field(default_factory=dict)  # the items of every <ol>


class _Walker:
    def __init__(
        self, has_sheets: bool, shown: Container[Element], selection: Selection, title: str
    ) -> None:
        self._title = letters(title)
        self._broken: Box | None = None  # the box of the last <br>
        self._has_sheets, self._shown = has_sheets, shown
        self._dropped, self._selected = selection.dropped, selection.content
        self._box = Box("", "", Part.PLAIN, None, 0)
        self._layout = Layout(boxes=[self._box])
        self._pieces: list[str] = []
        self._alts: list[str] = []
        self._emphasis: list[str] = []
        self._link_pieces: list[str] = []
        self._linked = self._link_size = 0
        # The outermost open element of each kind.
        self._link: Placed | None = None
        self._emphatic: Element | None = None
        self._pre: Box | None = None
        self._emphatic_from = 0
        self._blanks = 0  # preformatted lines since the last with text
        self._rows: list[tuple[int, int, int]] = []

    def walk(self, root: Element) -> Layout:
        # Not recursive, as pages nest more deeply than Python does.
        path: list[tuple[Element, str, int]] = []  # each with the number of its children to come
        pieces, elements = self._pieces, root.iter()
        for element in elements:
            if self._enter(element, tag := str(element.tag)):
                text, children = element.text, len(element)
            else:
                self._pass_over(element, elements)
                tag, text, children = "", None, 0
            while True:  # take in text and leave elements, until one has a child to come
                if text and (self._link or self._pre):
                    self._add(text)
                elif text and (pieces or not text.isspace()):
                    pieces.append(text)
                if children:
                    path.append((element, tag, children - 1))
                    break
                if element is self._emphatic:
                    self._end_emphasis()
                    self._emphatic = None
                if tag in BOXES:
                    self._close()
                elif self._link and element is self._link.element:
                    self._link.text, self._link = "".join(self._link_pieces), None
                elif tag in _STRUCK:
                    pieces.append(" ")
                if not path:
                    break
                text = element.tail
                element, tag, children = path.pop()
        self._end_line()
        self._box.stop = len(self._layout.lines)
        return self._layout

    def _enter(self, element: Element, tag: str) -> bool:
        """Whether a visitor sees it."""
        if tag in _UNSEEN or (self._dropped and element in self._dropped):
            return False
        keys, emphatic = element.keys(), tag in _EMPHASIS
        if keys and (tag == "font" or not _NOTABLE.isdisjoint(keys)):
            style = element.get("style", "")
            is_plain = tag != "font" and len(style) <= LONGEST_STYLE
            may_hide, stands_out = inline_effects(style if is_plain else style_of(element))
            if (may_hide or "hidden" in keys) and self._is_hidden(element, style_of(element), keys):
                self._layout.hidden.append(element)
                return False
            if "onclick" in keys:
                self._layout.clickable.append(element)
            emphatic = emphatic or stands_out
        if tag in BOXES:
            self._open(element, tag, keys)
        elif tag in _LINKS:
            self._open_link(element, tag, keys)
        elif tag == "img":
            self._image(element)
        elif tag == "br" or tag == "hr":
            self._end_line()
            self._broken = self._box
        elif tag in _STRUCK:
            self._pieces.append(" ")
        elif tag == "sup" and self._pieces:
            self._open_superscript(element.text or "")
        if emphatic and self._emphatic is None:
            self._emphatic, self._emphatic_from = element, len(self._pieces)
        return True

    def _open_superscript(self, superscript: str) -> None:
        base = self._pieces[-1][-3:]
        if _POWER_OF_TEN.search(f"{base}^{superscript[:2]}"):
            self._pieces.append("^")
        elif _RUNS_ON.match(base[-1:] + superscript):
            self._pieces.append(" ")  # a footnote mark is no part of the word or the number

    def _is_hidden(self, element: Element, style: str, keys: Container[object]) -> bool:
        hidden = "hidden" in keys or (style and hiding_of(element, style, self._has_sheets))
        if (
            not hidden
            or element.tag in ("html", "body")
            or element in self._shown
            or element in self._selected
        ):
            return False
        return not _ONE_CLICK_AWAY.search(f"{element.get('role', '')} {element.get('class', '')}")

    def _pass_over(self, element: Element, following: Iterator[Element]) -> None:
        """Skip an element. Text that is not seen may still hold links, as a collapsed menu does."""
        nodes = list(element.iter()) if len(element) else [element]
        for _ in nodes[1:]:
            next(following)
        for node in nodes[:1] if element.tag == "svg" else nodes:
            if node.tag in _LINKS:
                self._place(node, None)
            if "onclick" in node.keys():  # noqa: SIM118 (an element is no dict)
                self._layout.clickable.append(node)

    def _place(self, link: Element, line: int | None) -> Placed:
        href = link.get("href") or link.get("src") or ""
        if href in ("", "#") or href.startswith("javascript:"):
            href = file_opened_by(f"{link.get('onclick', '')} {href}") or href
        anchor = Placed(link, line, self._box, href)
        if len(self._layout.anchors) < _MOST_ANCHORS:
            self._layout.anchors.append(anchor)
        return anchor

    def _open_link(self, element: Element, tag: str, keys: Container[object]) -> None:
        anchor = self._place(element, len(self._layout.lines))
        if self._link is None and tag == "a" and ("href" in keys or anchor.href):
            self._link, self._link_size, self._link_pieces = anchor, 0, []

    def _image(self, element: Element) -> None:
        self._layout.images.append(Placed(element, len(self._layout.lines), self._box))
        if self._link is None and (alt := alt_text(element)):
            self._alts.append(alt)

    def _open(self, element: Element, tag: str, keys: Container[object]) -> None:
        if self._pieces or self._alts:
            self._end_line()
        layout, parent = self._layout, self._box
        classes, id_, part, is_a_body = "", "", _PLAIN, False
        if keys:
            classes = element.get("class", "")[:MAX_LABEL] if "class" in keys else ""
            id_ = element.get("id", "")[:MAX_LABEL] if "id" in keys else ""
            role = element.get("role", "")[:MAX_LABEL] if "role" in keys else ""
            part, is_a_body = _named(classes, id_, role)
        if tag in PART_TAGS:
            part = PART_TAGS[tag]
        place = classes or id_ or parent.place
        self._box = box = Box(tag, classes, part, parent, len(layout.lines), 0, id_, place)
        layout.boxes.append(box)
        if element in self._selected if self._selected else is_a_body:
            layout.bodies.append(box)
        if tag in _STRUCTURE:
            self._note_structure(element, box, parent)

    def _note_structure(self, element: Element, box: Box, parent: Box) -> None:
        layout, tag = self._layout, box.tag
        if tag == "li":
            if parent.tag == "ol":
                layout.numbered[box] = element
        elif tag == "tr":
            self._rows.append((len(layout.boxes), len(layout.anchors), len(layout.images)))
            layout.rows.setdefault(table_of(box), []).append(Row(box, []))
        elif tag == "pre":
            self._pre = self._pre or box
        elif parent.tag == "tr":
            cell = Cell(box, count_in(element, "colspan"), count_in(element, "rowspan"))
            layout.rows[table_of(parent)][-1].cells.append(cell)

    def _close(self) -> None:
        if self._pieces or self._alts:
            self._end_line()
        box = self._box
        if box.tag == "tr":
            self._join_row(*self._rows.pop())
        elif box is self._pre:
            self._pre = None
        elif box is self._broken and box is self._layout.boxes[-1]:
            self._join_headline()
        box.stop = len(self._layout.lines)
        self._box = box.parent or box

    def _join_headline(self) -> None:
        layout, box = self._layout, self._box
        if not _is_one_headline(lines := layout.lines[box.start :], self._title):
            return
        text = _BETWEEN_CHINESE.sub("", "\n".join(line.text for line in lines)).replace("\n", " ")
        runs = (text,) if all(line.emphasis for line in lines) else ()
        prose = sum(line.prose for line in lines)
        layout.lines[box.start :] = [Line(text, len(text.encode()), 0, prose, box, runs)]
        for each in (layout.anchors, layout.images):
            for placed in takewhile(lambda placed: placed.box is box, reversed(each)):
                placed.line = placed.line and box.start

    def _join_row(self, boxes: int, anchors: int, images: int) -> None:
        """Make one line of a row of data. A row that lays out the page stays as it is."""
        layout, row = self._layout, self._box
        if len(layout.lines) - row.start < 2:
            return
        for number in range(boxes, len(layout.boxes)):
            box = layout.boxes[number]
            if box.stop - box.start > 1 or box.tag == "tr" or box in layout.bodies[-1:]:
                return
        cells = layout.lines[row.start :]
        if any(cell.size > _CELL for cell in cells):
            return
        size, linked = sum(cell.size for cell in cells), sum(cell.linked for cell in cells)
        # Each empty cell leaves an extra space, so that a value's column can still be told.
        empty = Counter(
            box.start for box in layout.boxes[boxes:] if box.tag == "td" and box.start == box.stop
        )
        texts = (" " * empty[n] + cell.text for n, cell in enumerate(cells, row.start))
        line = Line(
            " ".join(texts).lstrip(),
            size,
            linked,
            sum(cell.prose for cell in cells),
            row,
            tuple(run for cell in cells for run in cell.emphasis),
            is_link=linked * 2 > size,
            cells=tuple(
                text
                for n, cell in enumerate(cells, row.start)
                for text in (*[""] * empty[n], cell.text)
            ),
        )
        layout.lines[row.start :] = [line]
        del layout.boxes[boxes:]
        for placed in (*layout.anchors[anchors:], *layout.images[images:]):
            placed.line, placed.box = placed.line and row.start, row

    def _add(self, text: str) -> None:
        """Text in a link, or in preformatted lines."""
        if self._link:
            self._link_pieces.append(text)
        if self._pre:
            *whole, text = text.split("\n")
            for piece in whole:
                self._pieces.append(piece)
                self._end_line()
        elif not self._pieces and text.isspace():
            return
        self._pieces.append(text)
        if self._link:
            size = len(text.strip().encode())
            self._link_size += size
            self._linked += size if self._link_size < _LINK else 0

    def _end_emphasis(self) -> None:
        if run := tidy("".join(self._pieces[self._emphatic_from :])):
            self._emphasis.append(run)
        self._emphatic_from = 0

    def _end_line(self) -> None:
        if pieces := self._pieces:
            if self._emphatic is not None:
                self._end_emphasis()
            if text := tidy(written := "".join(pieces)):
                size = len(text.encode())
                own = size - self._linked if size > self._linked else 0
                prose = own if own and (self._pre or SENTENCE.search(text)) else 0
                runs = tuple(self._emphasis) if self._emphasis else ()
                line = Line(text, size, size - own, prose, self._box, runs, own * 2 < size)
                if self._pre:
                    line.verbatim, self._blanks = "\n" * self._blanks + _spaced(written), 0
                self._layout.lines.append(line)
            elif self._pre:
                self._blanks += 1
            pieces.clear()
            self._emphasis.clear()
            self._linked = 0
        if self._alts:
            text = " ".join(self._alts)
            self._layout.lines.append(Line(text, len(text.encode()), 0, 0, self._box, is_alt=True))
            self._alts.clear()


@lru_cache(maxsize=20_000)
def _named(classes: str, id_: str, role: str) -> tuple[Part, bool]:
    """The part of the page that a box says it is, and whether a CMS puts its articles there."""
    part = part_named(classes) or part_named(id_) or part_named(role)
    return part, names_a_body(classes) or names_a_body(id_)


def _is_one_headline(lines: list[Line], title: str) -> bool:
    """Whether the lines of one box are a headline that <br> has broken. `title` is in letters."""
    if not 1 < len(lines) <= _HEADLINE_LINES:
        return False
    box = lines[0].box
    if any(line.linked or line.is_alt for line in lines):
        return False
    parts = [letters(line.text) for line in lines]
    if all(parts) and "".join(parts) in title:
        return True
    # Otherwise a line that the title has is the whole headline, and the other is its subtitle.
    return (box.tag in ("h1", "h2") or "tit" in box.classes.lower()) and not any(
        part in title
        or part.isascii()
        or len(part) < _SHORTEST_PART
        or _NO_HEADLINE.search(line.text)
        for part, line in zip(parts, lines, strict=True)
    )


def _spaced(line: str) -> str:
    """Tidy, but for its spaces and tabs."""
    pieces = _SPACING.split(line.rstrip())
    return "".join(re.sub(r"[^\t]", " ", one) if one.isspace() else tidy(one) for one in pieces)


def file_opened_by(code: str) -> str | None:
    """The path of a document that a click's code passes to a function, whatever that is called."""
    paths = _PATH_ARGUMENT.findall(code) if "/" in code else ()
    return next(filter(pattern("file_type", re.IGNORECASE).search, paths), None)


def table_of(row: Box) -> Box:
    parent = row.parent or row
    return parent.parent if parent.tag == "tbody" and parent.parent else parent


def count_in(element: Element, attribute: str, default: int = 1) -> int:
    given = element.get(attribute)
    return max(int(given[:4]), 1) if given and given.isdecimal() else default


def alt_text(image: Element) -> str:
    alt = tidy(image.get("alt", ""))
    return "" if _FILE_NAME.fullmatch(alt) else alt


def lay_out(
    tree: Tree, selection: Selection, title: str = "", shown: Container[Element] = ()
) -> Layout:
    """The page as a visitor sees it, with the hidden elements in `shown` made visible."""
    sheets = ("stylesheet" in link.get("rel", "").lower() for link in tree.all("link"))
    has_sheets = next(tree.all("style"), None) is not None or any(sheets)
    return _Walker(has_sheets, shown, selection, title).walk(tree.root)
