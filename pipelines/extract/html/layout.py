"""A page as lines of text, and the boxes around them. `walker.py` makes it from a tree."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec import Struct

from seospider.core.page import Label, Link, TextBlock
from seospider.core.text import tidy
from seospider.core.vocabulary import pattern
from seospider.pipelines.extract.html.parsing import Element
from seospider.pipelines.extract.html.parts import Part

NEAR = 12  # lines between a headline, its byline and its text; what is further apart is unrelated
HEADINGS = frozenset("h1 h2 h3 h4 h5 h6".split())
# Western marks count only after a word. One set comes first, as a search skips quickly to a set.
SENTENCE = re.compile(r"[。，！？；、…।،.,!?;](?:(?<![.,!?;])|(?<=[^\W\d].)[\"”’')]?(?: |$))")
_FILE_NAME = re.compile(r".*\.(?:jpe?g|png|gif|webp|svg)|图片?|image|img", re.IGNORECASE)
_PATH_ARGUMENT = re.compile(r"""[(,]\s*["']([^"'/\n]*+/[^"'\n]*+)["']\s*(?=[,)])""")


class Box(Struct, eq=False, gc=False):
    """A block-level element, and the lines that it spans."""

    tag: str
    classes: str
    part: Part
    parent: "Box | None"
    start: int
    stop: int = 0
    id: str = ""
    place: str = ""  # see `TextBlock.place`


class Line(Struct, gc=False):
    text: str
    size: int  # in UTF-8, where a Chinese character rightly weighs as much as three letters
    linked: int  # the bytes inside links
    prose: int  # the bytes outside links, or 0 if the line is not punctuated
    box: Box
    emphasis: tuple[str, ...] = ()
    is_link: bool = False  # more than half of the line is link text
    is_alt: bool = False  # the text of an image
    cells: tuple[str, ...] = ()  # of a row of data, the empty ones too
    verbatim: str = ""  # a preformatted line with its spaces, and the blank lines above it
    label: Label = Label.CONTENT  # what it seems to be, once `label_lines` has seen it
    is_certain: bool = False  # the structure of the page bears that label out
    menu: tuple[TextBlock, ...] | None = None  # set on the empty lines that stand in for a `Menu`


class Cell(NamedTuple):
    box: Box
    columns: int  # colspan
    rows: int


class Row(NamedTuple):
    box: Box
    cells: list[Cell]


class Placed(Struct, gc=False):
    """A link or an image."""

    element: Element
    line: int | None  # None if it is hidden, or in a `Menu`
    box: Box
    href: str = ""
    text: str = ""  # the visible text of the link
    link: Link | None = None  # cached, since a menu's link is most likely the same on the next page


class Menu(NamedTuple):
    """A navigation element that is parsed once, and shared by the pages that repeat it."""

    items: tuple[TextBlock, ...]
    size: int
    anchors: list[Placed]
    clickable: list[Element]


@dataclass(slots=True)
class Layout:
    lines: list[Line] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)  # parents before their children
    anchors: list[Placed] = field(default_factory=list)
    images: list[Placed] = field(default_factory=list)
    bodies: list[Box] = field(default_factory=list)  # marked as content by a rule or a CMS
    hidden: list[Element] = field(default_factory=list)
    clickable: list[Element] = field(default_factory=list)  # with an onclick handler
    rows: dict[Box, list[Row]] = field(default_factory=dict)  # by table
    numbered: dict[Box, Element] = field(default_factory=dict)  # the items of every <ol>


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
