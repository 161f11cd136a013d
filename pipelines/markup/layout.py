"""One walk over the tree, which flattens it into lines of text and the boxes around them."""

import re
from dataclasses import dataclass, field

from lxml import etree

from seospider.index.text import tidy

Element = etree._Element

_UNSEEN = frozenset(
    "head script style noscript template svg select button textarea object canvas".split()
)
_BOXES = frozenset(
    "address article aside blockquote body caption center dd details div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header html li main menu nav ol p pre "
    "section summary table tbody tr ul".split()
)
_HEADINGS = frozenset("h1 h2 h3 h4 h5 h6".split())
_EMPHASIS = frozenset("b strong i em big mark u".split())
_EMPHATIC_STYLE = re.compile(
    r"(?<![\w-])color\s*:\s*(?!black|#0{3,6}\b|#3{3,6}\b)\S|font-weight\s*:\s*(?:bold|[6-9])"
    r"|font-style\s*:\s*italic|font-size\s*:\s*(?:x*-?large|(?:1[89]|[2-9]\d)p|1[.][2-9]\d*r?em)",
    re.IGNORECASE,
)
_HIDING_STYLE = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|(?:font-size|opacity)\s*:\s*0(?![.\d])"
    r"|(?:text-indent|left|top)\s*:\s*-\d{4}",
    re.IGNORECASE,
)
_CHROME_TAGS = frozenset("nav footer header aside menu".split())
_CHROME_NAME = re.compile(r"nav|menu|foot|banner|sidebar|breadcrumb|copyright|share", re.IGNORECASE)


@dataclass(slots=True)
class Line:
    text: str
    linked: int  # characters inside links
    tag: str  # of the box that holds it
    chrome: bool  # inside something that calls itself a menu, a footer or the like
    emphasis: tuple[str, ...]


@dataclass(slots=True)
class Anchor:
    element: Element
    line: int
    chrome: bool


@dataclass(slots=True)
class Layout:
    lines: list[Line] = field(default_factory=list)
    boxes: list[range] = field(default_factory=list)  # the lines that each box spans
    anchors: list[Anchor] = field(default_factory=list)


@dataclass(slots=True)
class _Context:
    tag: str = "html"
    chrome: bool = False
    link: bool = False
    emphatic: bool = False
    first_line: int = 0


class _Walker:
    def __init__(self) -> None:
        self.layout = Layout()
        self._stack = [_Context()]
        self._pieces: list[str] = []
        self._emphasis: list[str] = []
        self._linked = 0

    def enter(self, element: Element, tag: str) -> None:
        outer = self._stack[-1]
        if tag in _BOXES or tag in ("br", "hr"):
            self._end_line()
        elif tag in ("td", "th"):
            self._pieces.append(" ")
        names = f"{element.get('class', '')} {element.get('id', '')}"
        named = tag not in ("html", "body") and _CHROME_NAME.search(names)
        styled = tag not in _BOXES and _EMPHATIC_STYLE.search(element.get("style", ""))
        inner = _Context(
            tag=tag if tag in _BOXES else outer.tag,
            chrome=outer.chrome or tag in _CHROME_TAGS or bool(named),
            link=outer.link or (tag == "a" and "href" in element.attrib),
            emphatic=outer.emphatic or tag in _EMPHASIS or tag == "font" or bool(styled),
            first_line=len(self.layout.lines),
        )
        self._stack.append(inner)
        if tag in ("a", "area", "frame", "iframe"):
            self.layout.anchors.append(Anchor(element, inner.first_line, inner.chrome))
        self._add(element.text)

    def leave(self, element: Element, tag: str) -> None:
        if tag in _BOXES:
            self._end_line()
            self.layout.boxes.append(range(self._stack[-1].first_line, len(self.layout.lines)))
        self._stack.pop()
        self._add(element.tail)

    def skip(self, element: Element) -> None:
        self._add(element.tail)

    def _add(self, text: str | None) -> None:
        if text:
            self._pieces.append(text)
            if self._stack[-1].link:
                self._linked += len(text.strip())
            elif self._stack[-1].emphatic and not text.isspace():
                self._emphasis.append(tidy(text))

    def _end_line(self) -> None:
        if text := tidy("".join(self._pieces)):
            box = self._stack[-1]
            line = Line(text, self._linked, box.tag, box.chrome, tuple(self._emphasis))
            self.layout.lines.append(line)
        self._pieces, self._emphasis, self._linked = [], [], 0


def is_heading(line: Line) -> bool:
    return line.tag in _HEADINGS


def lay_out(root: Element) -> Layout:
    walker = _Walker()
    events = etree.iterwalk(root, events=("start", "end"))
    skipped = None
    for event, element in events:
        tag = str(element.tag)
        if element is skipped:
            walker.skip(element)
        elif event == "end":
            walker.leave(element, tag)
        elif tag in _UNSEEN or _is_hidden(element):
            events.skip_subtree()
            skipped = element
            line = len(walker.layout.lines)
            walker.layout.anchors += (Anchor(a, line, chrome=True) for a in element.iter("a"))
        else:
            walker.enter(element, tag)
    return walker.layout


def _is_hidden(element: Element) -> bool:
    return "hidden" in element.attrib or bool(_HIDING_STYLE.search(element.get("style", "")))
