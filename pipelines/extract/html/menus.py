"""Reading a menu once, however many pages repeat it.

A menu is an element that calls itself navigation and holds nothing but links. It can never be a
page's headline, breadcrumbs or text, so it is laid out and labelled by itself, and its page has a
few empty lines in its place. What it gives depends on its markup alone, so a page reads the same
whether or not its menus have been seen before.
"""

from contextlib import suppress
from copy import deepcopy

from cachetools import LRUCache
from lxml import etree

from seospider.core.labels import wording_of
from seospider.core.page import Label, Role, TextBlock
from seospider.pipelines.extract.html.breadcrumbs import find_trail
from seospider.pipelines.extract.html.layout import HEADINGS, Line, Menu
from seospider.pipelines.extract.html.parsing import Element
from seospider.pipelines.extract.html.walker import lay_out_alone

FEWEST_LINES = 3  # fewer may be breadcrumbs, and save no time
# Bytes of markup. REMEMBERED bounds the cache of menus, whose trees take several times that
# size. PER_PAGE bounds the work on one page, whose nested boxes may all call themselves menus.
REMEMBERED = PER_PAGE = 2**20

# A single character may be a separator.
_HAS_WORDS_OF_ITS_OWN = etree.XPath(
    "boolean(.//text()[string-length(normalize-space()) > 1]"
    "[not(ancestor::a or parent::script or parent::style)])"
)
_ITEMS = (Label.CONTENT, Label.MENU, Label.CONTROL)
_seen = LRUCache[bytes, tuple[Menu | None, int]](REMEMBERED, getsizeof=lambda entry: entry[1])


class Menus:
    """Finds the menus of one page, through a cache that all pages share."""

    def __init__(self) -> None:
        self._room = PER_PAGE

    def __call__(self, element: Element) -> Menu | None:
        if self._room <= 0:
            return None
        markup = etree.tostring(element, encoding="utf-8", with_tail=False)
        self._room -= len(markup)
        if known := _seen.get(markup):
            return known[0]
        menu = _read(element)
        with suppress(ValueError):  # it is larger than the whole cache
            _seen[markup] = menu, len(markup)
        return menu


def _read(element: Element) -> Menu | None:
    if _HAS_WORDS_OF_ITS_OWN(element):
        return None
    layout = lay_out_alone(deepcopy(element))  # a copy, which does not keep its page in memory
    lines = layout.lines
    if len(lines) < FEWEST_LINES or layout.bodies or find_trail(layout, "").lines:
        return None
    labels = [*map(_label_of, lines)]
    if not all(map(_is_an_item, lines, labels)):
        return None
    for anchor in layout.anchors:
        anchor.line = None
    blocks = (
        TextBlock(one.text, Role.ASIDE, one.emphasis, place=one.box.place, label=kind or Label.MENU)
        for one, kind in zip(lines, labels, strict=True)
    )
    return Menu((*blocks,), sum(line.size for line in lines), layout.anchors, layout.clickable)


def _label_of(line: Line) -> Label:
    wording = wording_of(line.text)
    return wording.label if wording.weighs else Label.CONTENT


def _is_an_item(line: Line, label: Label) -> bool:
    return line.is_link and not line.prose and label in _ITEMS and line.box.tag not in HEADINGS
