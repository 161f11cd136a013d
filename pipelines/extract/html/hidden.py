"""Hidden prose: either an article that waits for a script, or text meant only for spiders."""

import re
from collections.abc import Iterator
from itertools import islice

from lxml import etree

from seospider.core.page import MAX_LABEL, label
from seospider.core.text import tidy
from seospider.core.urls import resolve, site_of
from seospider.pipelines.extract.html.layout import Layout
from seospider.pipelines.extract.html.parsing import Element
from seospider.pipelines.extract.html.vocabulary import SENTENCE, part_named

_PASSAGE = 24  # bytes: shorter hidden text is a label or a tooltip
_ARTICLE = 200  # bytes: a couple of sentences
_DWARFS = 4  # times the visible prose, for hidden prose to be the page's article
_MOST_OUTLINKS = 20  # links read from one hidden element
_WIDGET = re.compile(r"tab|tip|pop|drop|alert|error|slide|layer|mask|toast", re.IGNORECASE)
_INTERACTIVE = ("input", "button", "select", "textarea", "nav")
_NOT_PROSE = frozenset({"a", "script", "style", "noscript", "template"})


def _passages(layout: Layout) -> Iterator[tuple[Element, str]]:
    for element in layout.hidden:
        names = " ".join(element.get(key, "") for key in ("class", "id", "role"))[:MAX_LABEL]
        if element.tag == "dialog" or part_named(names) or _WIDGET.search(names):
            continue
        if element.tag == "span" and element.get("id"):  # a phrase that a script switches on
            continue
        if len((text := _unlinked_text(element)).encode()) >= _PASSAGE:
            yield element, text


def _unlinked_text(root: Element) -> str:
    pieces = []
    events = etree.iterwalk(root, events=("start", "end"))
    for event, element in events:
        if event == "end":
            pieces.append(None if element is root else element.tail)
        elif element.tag in _NOT_PROSE:
            events.skip_subtree()
        else:
            pieces.append(element.text)
    return tidy(" ".join(filter(None, pieces)))


def read_hidden(root: Element, layout: Layout, visible: int) -> tuple[Element | None, str]:
    """The hidden article, if the `visible` bytes of prose are few, and any other hidden prose."""
    passages = dict(_passages(layout))
    article = max(passages, key=lambda element: len(passages[element]), default=None)
    if (
        article is not None
        and len(passages[article].encode()) > max(_ARTICLE, _DWARFS * visible)
        and visible < _ARTICLE
        and SENTENCE.search(passages[article])
        and (not visible or root.find(".//script") is not None)
    ):
        del passages[article]
    else:
        article = None
    texts = (text for box, text in passages.items() if next(box.iter(*_INTERACTIVE), None) is None)
    return article, " ".join(texts)[:MAX_LABEL].strip()


def hidden_outlinks(layout: Layout, url: str) -> str:
    """The text of hidden links to other sites (暗链), the usual trace of a break-in.

    A collapsed menu or a list of partners also hides such links, but has a name that says so.
    """
    texts: list[str] = []
    for element in layout.hidden:
        links = list(islice(element.iter("a"), _MOST_OUTLINKS))
        targets = [resolve(link.get("href", ""), url) for link in links]
        foreign = all(target and site_of(target) != site_of(url) for target in targets)
        if foreign and not (
            element.get("class") or element.get("id") or element.tag in ("ul", "a")
        ):
            texts += ("".join(link.itertext()) for link in links)
    return label(" ".join(texts)).strip()
