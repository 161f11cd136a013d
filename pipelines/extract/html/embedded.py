"""Documents that are shown inside a page, as when a notice's whole body is a PDF."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from urllib.parse import unquote

from seospider.core.page import Link
from seospider.core.urls import resolve
from seospider.core.vocabulary import expanded
from seospider.pipelines.extract.html.parsing import Tree
from seospider.pipelines.extract.profiles import PROFILES

_PLAYERS = PROFILES.players
_SOURCES = (("embed", "src"), ("object", "data"), ("iframe", "src"), ("iframe", "data-src"))
_MEDIA = re.compile(r"video|audio|flash|image/|play|autostart|\bloop|classid|\.swf", re.IGNORECASE)
_DOCUMENT = re.compile(expanded(r"\.$document(?:$|[?&#])"), re.IGNORECASE)
_CALL = re.compile(rf"""\b(?:{"|".join(_PLAYERS.calls)})\s*\(\s*["']([^"'\n]+)["']""")
_VIEWERS = [re.compile(pattern) for pattern in _PLAYERS.viewers]


def embedded_documents(tree: Tree, html: str, base: str, encoding: str) -> Iterator[str]:
    """The URLs of embedded documents. A frame that may hold a page is left to be a link."""
    hrefs = dict.fromkeys(_played(tree, html), True)  # and whether it can only be a document
    for tag, name in _SOURCES:
        for element in tree.all(tag):
            inner = (param.get("value", "") for param in element.iterfind("param"))
            hrefs |= {href: False for href in inner if _DOCUMENT.search(href)}
            is_document = tag != "iframe" and not _MEDIA.search(" ".join(chain(*element.items())))
            hrefs.setdefault(element.get(name, ""), is_document)
    for href, known in hrefs.items():
        if href and (url := resolve(href, base, encoding)):
            document = _past_viewer(url)
            if known or document != url or _DOCUMENT.search(url):
                yield document


def _played(tree: Tree, html: str) -> Iterator[str]:
    for name in (name for name in _PLAYERS.attributes if name in html):
        yield from (each.get(name, "") for each in tree.root.iterfind(f".//*[@{name}]"))
    code = "\n".join(script.text or "" for script in tree.all("script"))
    if any(call in code for call in _PLAYERS.calls):
        yield from _CALL.findall(code)


def past_viewers(links: Iterable[Link]) -> Iterator[Link]:
    """The links, with each one to a document viewer pointed at the document that it shows."""
    return (
        link._replace(url=_past_viewer(link.url)) if "?" in link.url else link for link in links
    )


def _past_viewer(url: str) -> str:
    found = next(filter(None, (viewer.search(url) for viewer in _VIEWERS)), None)
    return (found and resolve(unquote(found[1]), url)) or url
