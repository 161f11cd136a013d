"""Documents that are shown inside a page, as when a notice's whole body is a PDF."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from seospider.core.page import Link
from seospider.core.urls import resolve
from seospider.pipelines.extract.html.parsing import Tree
from seospider.pipelines.extract.profiles import PROFILES

_PLAYERS = PROFILES.players
_SOURCES = {"embed": "src", "object": "data", "iframe": "src"}
_DOCUMENT = re.compile(r"\.(?:pdf|ofd|docx?|wps|xlsx?|pptx?)(?:$|[?&#])", re.IGNORECASE)
_CALL = re.compile(rf"""\b(?:{"|".join(_PLAYERS.calls)})\s*\(\s*["']([^"'\n]+)["']""")
_VIEWERS = [re.compile(pattern) for pattern in _PLAYERS.viewers]


def embedded_documents(tree: Tree, html: str, base: str, encoding: str) -> Iterator[str]:
    """Their addresses. A player of sound or video gives none."""
    hrefs = [each.get(name, "") for tag, name in _SOURCES.items() for each in tree.all(tag)]
    for name in (name for name in _PLAYERS.attributes if name in html):
        hrefs += (each.get(name, "") for each in tree.root.iterfind(f".//*[@{name}]"))
    if any(call in html for call in _PLAYERS.calls):
        hrefs += (
            href for script in tree.all("script") for href in _CALL.findall(script.text or "")
        )
    urls = filter(None, (resolve(href, base, encoding) for href in hrefs if href))
    yield from filter(_DOCUMENT.search, dict.fromkeys(map(_past_viewer, urls)))


def past_viewers(links: Iterable[Link]) -> Iterator[Link]:
    """A link to a viewer leads to the document that it shows. The viewer says nothing itself."""
    return (
        link._replace(url=_past_viewer(link.url)) if "?" in link.url else link for link in links
    )


def _past_viewer(url: str) -> str:
    found = next(filter(None, (viewer.search(url) for viewer in _VIEWERS)), None)
    return (found and resolve(unquote(found[1]), url)) or url
