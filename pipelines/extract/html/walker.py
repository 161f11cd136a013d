"""One walk over the tree, which flattens it into a `Layout`."""

import re
from collections.abc import Callable, Container, Iterator
from functools import lru_cache

from seospider.core.page import MAX_LABEL, MAX_LINKS
from seospider.core.site_config import DEFAULT_CONFIG
from seospider.core.text import tidy
from seospider.core.titles import letters
from seospider.pipelines.extract.html.joining import join_headline, join_row
from seospider.pipelines.extract.html.layout import (
    NEAR,
    SENTENCE,
    Box,
    Cell,
    Layout,
    Line,
    Menu,
    Placed,
    Row,
    alt_text,
    count_in,
    file_opened_by,
    table_of,
)
from seospider.pipelines.extract.html.parsing import BOXES, Element, Tree
from seospider.pipelines.extract.html.parts import PART_TAGS, Part, names_a_body, part_named
from seospider.pipelines.extract.html.rules import Selection
from seospider.pipelines.extract.html.styles import (
    LONGEST_STYLE,
    hiding_of,
    inline_effects,
    style_of,
)

_UNSEEN = frozenset(
    "title script style noscript template svg select button textarea canvas video audio iframe "
    "noembed noframes datalist rp rt".split()
)
_EMPHASIS = frozenset("b strong i em big mark u".split())
_STRUCK = frozenset("del s strike".split())  # kept apart from the words that replace it
_STRUCTURE = frozenset("li tr td th pre".split())
_LINKS = frozenset("a area frame iframe".split())
_NOTABLE = frozenset("style hidden onclick".split())  # attributes, which few elements have
_RUNS_ON = re.compile(r"[A-Za-z]{2}|\d\d")
_ONE_CLICK_AWAY = re.compile(r"\btab[-_]?(?:pane|con|item|body)|accordion", re.IGNORECASE)
_POWER_OF_TEN = re.compile(r"(?<![\d.])10\^[-−–]?\d")
_SPACING = re.compile(r"(\s+)")
_NO_CHILDREN: Iterator[Element] = iter(())
# Reading a member of an enum costs as much as a call.
_PLAIN, _NAVIGATION = Part.PLAIN, Part.NAVIGATION
_LINK = 600  # bytes: a longer link was left open, or wraps the article itself
_MOST_ANCHORS = 5 * MAX_LINKS  # leaves room for those that lead nowhere


class _Walker:
    def __init__(
        self,
        has_sheets: bool,
        selection: Selection,
        title: str = "",
        shown: Container[Element] = (),
        menus: Callable[[Element], Menu | None] | None = None,
    ) -> None:
        self._title = letters(title)
        self._broken: Box | None = None  # the box of the last <br>
        self._has_sheets, self._shown = has_sheets, shown
        self._dropped, self._selected = selection.dropped, selection.content
        self._menus = None if self._dropped or self._selected else menus  # a rule may reach inside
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
        self._body: Box | None = None
        self._emphatic_from = 0
        self._blanks = 0  # preformatted lines since the last with text
        self._rows: list[tuple[int, int, int]] = []

    def walk(self, root: Element) -> Layout:
        # Not recursive, as pages nest more deeply than Python does.
        path: list[tuple[Element, str, Iterator[Element]]] = []  # each with its children to come
        pieces, element = self._pieces, root
        while True:
            if self._enter(element, tag := str(element.tag)):
                text, children = element.text, iter(element) if len(element) else _NO_CHILDREN
            else:
                tag, text, children = "", None, _NO_CHILDREN
            while True:  # take in text and leave elements, until one has a child to come
                if text and (self._link or self._pre):
                    self._add(text)
                elif text and (pieces or not text.isspace()):
                    pieces.append(text)
                if (child := next(children, None)) is not None:
                    path.append((element, tag, children))
                    element = child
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
                    self._end_line()
                    self._box.stop = len(self._layout.lines)
                    return self._layout
                text = element.tail
                element, tag, children = path.pop()

    def _enter(self, element: Element, tag: str) -> bool:
        """Start an element. Return whether to descend: true if it is visible and not a menu."""
        if tag in _UNSEEN or (self._dropped and element in self._dropped):
            self._pass_over(element)
            return False
        keys, emphatic = element.keys(), tag in _EMPHASIS
        if keys and (tag == "font" or not _NOTABLE.isdisjoint(keys)):
            style = element.get("style", "")
            is_plain = tag != "font" and len(style) <= LONGEST_STYLE
            may_hide, stands_out = inline_effects(style if is_plain else style_of(element))
            if (may_hide or "hidden" in keys) and self._is_hidden(element, style_of(element), keys):
                self._layout.hidden.append(element)
                self._pass_over(element)
                return False
            if "onclick" in keys:
                self._layout.clickable.append(element)
            emphatic = emphatic or stands_out
        if tag in BOXES:
            self._open(element, tag, keys)
            if self._box.part is _NAVIGATION and self._take_menu(element):
                return False
        elif tag in _LINKS:
            self._open_link(element, tag, keys)
        elif tag == "img":
            self._image(element)
        elif tag == "br" or tag == "hr":
            self._end_line()
            self._broken = self._box
        elif (tag == "sup" or tag in _STRUCK) and self._pieces:
            self._pieces.append(_separator(self._pieces[-1], tag, element.text or ""))
        if emphatic and self._emphatic is None:
            self._emphatic, self._emphatic_from = element, len(self._pieces)
        return True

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

    def _take_menu(self, element: Element) -> bool:
        """Close the box just opened if it is a menu. Empty lines preserve line distances."""
        layout, box = self._layout, self._box
        if self._link or self._pre or self._body or box.tag in _STRUCTURE or not self._menus:
            return False
        if not (len(element) and (menu := self._menus(element))):
            return False
        layout.lines.append(Line("", menu.size, 0, 0, box, is_link=True, menu=menu.items))
        layout.lines += [Line("", 0, 0, 0, box, is_link=True, menu=())] * len(menu.items[1:NEAR])
        layout.anchors += menu.anchors[: max(_MOST_ANCHORS - len(layout.anchors), 0)]
        layout.clickable += menu.clickable
        self._close()
        return True

    def _pass_over(self, element: Element) -> None:
        """Collect the links of an element whose text is skipped, such as a collapsed menu."""
        for node in element.iter() if len(element) and element.tag != "svg" else (element,):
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
            self._body = self._body or box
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
            join_row(self._layout, box, *self._rows.pop())
        elif box is self._pre:
            self._pre = None
        elif box is self._broken and box is self._layout.boxes[-1]:
            join_headline(self._layout, box, self._title)
        if box is self._body:
            self._body = None
        box.stop = len(self._layout.lines)
        self._box = box.parent or box

    def _add(self, text: str) -> None:
        """Add text that is inside a link or a <pre>."""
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


def _separator(before: str, tag: str, text: str) -> str:
    """What keeps a superscript, or words that are struck out, apart from the text before."""
    if tag == "sup" and _POWER_OF_TEN.search(f"{before[-3:]}^{text[:2]}"):
        return "^"
    # A footnote mark is no part of the word or the number.
    return " " if tag != "sup" or _RUNS_ON.match(before[-1:] + text) else ""


def _spaced(line: str) -> str:
    """The line as `tidy` would clean it, but with its spaces and tabs kept."""
    pieces = _SPACING.split(line.rstrip())
    return "".join(re.sub(r"[^\t]", " ", one) if one.isspace() else tidy(one) for one in pieces)


def lay_out(
    tree: Tree,
    selection: Selection,
    title: str = "",
    shown: Container[Element] = (),
    menus: Callable[[Element], Menu | None] | None = None,
) -> Layout:
    """The page as a visitor sees it, with the hidden elements in `shown` made visible."""
    sheets = ("stylesheet" in link.get("rel", "").lower() for link in tree.all("link"))
    has_sheets = next(tree.all("style"), None) is not None or any(sheets)
    return _Walker(has_sheets, selection, title, shown, menus).walk(tree.root)


def lay_out_alone(element: Element) -> Layout:
    """Lay out an element apart from its page, assuming that unknown style sheets apply."""
    return _Walker(True, Selection(element, DEFAULT_CONFIG)).walk(element)
