"""Hidden prose: an article that waits for a script, a closed tab, or text meant for spiders."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

from seospider.core.labels import wording_of
from seospider.core.page import MAX_LABEL
from seospider.core.text import tidy
from seospider.pipelines.extract.html.layout import SENTENCE, Layout
from seospider.pipelines.extract.html.parsing import BOXES, Element, Tree
from seospider.pipelines.extract.html.parts import part_named
from seospider.pipelines.extract.html.styles import Hiding, hiding_of, style_of
from seospider.pipelines.extract.html.widgets import Widgets, is_named_as_a_widget

_PASSAGE = 24  # bytes: shorter hidden text is a label or a tooltip
_ARTICLE = 200  # bytes: a couple of sentences
_DWARFS = 4  # times the visible prose, for hidden prose to be the page's article
_NOT_PROSE = frozenset({"a", "script", "style", "noscript", "template", "select"})
_FOR_SCREEN_READERS = re.compile("盲人|读屏|无障碍|screen reader")
_FORM = ("input", "select", "textarea")


class HiddenProse(NamedTuple):
    article: Element | None  # all that the page has to say, once a script has shown it
    one_click_away: list[str]  # the lines in tabs and the like


def _passages(layout: Layout) -> Iterator[tuple[Element, str]]:
    for element in layout.hidden:
        names = " ".join(element.get(key, "") for key in ("class", "id", "role"))[:MAX_LABEL]
        if element.tag == "dialog" or part_named(names):
            continue
        is_phrase = element.tag == "span" and element.get("id")  # that a script switches on
        text = "\n".join(_lines(element))
        if len(text.encode()) >= (_ARTICLE if is_phrase else _PASSAGE):
            yield element, text


def _lines(root: Element, passed_over: frozenset[str] = _NOT_PROSE) -> Iterator[str]:
    pieces: list[str | None] = []
    events = etree.iterwalk(root, events=("start", "end"))
    for event, element in events:
        if element.tag in BOXES or element.tag == "br":
            pieces.append(" " if element.tag in ("td", "th") else "\0")
        if event == "end":
            pieces.append(None if element is root else element.tail)
        elif element.tag in passed_over:
            events.skip_subtree()
        else:
            pieces.append(element.text)
    return filter(None, map(tidy, "".join(filter(None, pieces)).split("\0")))


def _is_concealed(element: Element) -> bool:
    return hiding_of(element, style_of(element), has_sheets=False) is Hiding.CONCEALED


def read_hidden(tree: Tree, layout: Layout, visible: int) -> HiddenProse:
    """There is a hidden article only if the `visible` bytes of prose are few."""
    if not (passages := dict(_passages(layout))):
        return HiddenProse(None, [])
    widgets = Widgets(tree)
    plain = (box for box in passages if not is_named_as_a_widget(box))
    article = max(plain, key=lambda box: len(passages[box]), default=None)
    if article is not None and not (
        len(passages[article].encode()) > max(_ARTICLE, _DWARFS * visible)
        and visible < _ARTICLE
        and SENTENCE.search(passages[article])
        and (not visible or widgets.has_scripts)
    ):
        article = None
    tabs = (
        box
        for box in passages
        if box is not article
        and widgets.has_scripts
        and not _is_concealed(box)
        and next(box.iter(*_FORM), None) is None
        and widgets.can_open(box)
    )
    return HiddenProse(article, [line for box in tabs for line in _lines(box, _NOT_PROSE - {"a"})])


def unseen_prose(layout: Layout) -> Iterator[tuple[str, bool]]:
    """Each hidden passage, and whether it is off the screen or unreadable, rather than closed."""
    for box, text in _passages(layout):
        is_short = len(text.encode()) < _ARTICLE
        is_a_byline = is_short and any(wording_of(one).label for one in text.split("\n"))
        if not (is_a_byline or _FOR_SCREEN_READERS.search(text)):
            yield text, _is_concealed(box)
