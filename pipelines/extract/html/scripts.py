"""What a page's scripts would do, where that can be told without running them."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from lxml import etree

from seospider.core.page import Link, LinkKind, Page, Region, label
from seospider.core.urls import resolve
from seospider.core.vocabulary import pattern
from seospider.pipelines.extract.html.datastores import datastore_links
from seospider.pipelines.extract.html.layout import Layout, file_opened_by
from seospider.pipelines.extract.html.links import anchor_text, kind_by_anchor
from seospider.pipelines.extract.html.parsing import Element, Tree
from seospider.pipelines.extract.profiles import PROFILES

SHELL = 40  # characters: "Loading…", or a request to turn JavaScript on

_QUOTED = r"""\s*(?:"([^"\n]*)"|'([^'\n]*)')\s*"""
# A whole literal only: `location = "/p" + id` names no page.
_GOES_TO = re.compile(
    rf"(?:\blocation(?:\.href)?\s*=|\blocation\.(?:replace|assign)\s*\(|\bopen\s*\(){_QUOTED}(?![\s+])"
)
_WRITTEN_LINK = re.compile(
    r"""<a\s[^<>]{0,200}?href=\\?["']([^"'\\<>\s+]+)\\?["'](?!\s*\+)"""
    r"""(?:[^<>]{0,200}>([^<>"']{0,200})<)?"""
)
_JUMPS = re.compile(r"location|open\s*\(|jump|go_?(?:to|url)", re.IGNORECASE)
_ADDRESS = re.compile(r"https?://|\.{0,2}/|[\w/-]+\.(?:s?html?|jsp|aspx?|php|psp)\b")
_COMMENT = re.compile(r"\n[ \t]*+//.*")
_MOUNT_POINT = etree.XPath("//div[@id='app' or @id='root'][not(*) and not(normalize-space())]")
WAITING = pattern("waiting", re.IGNORECASE | re.MULTILINE)
_DATA_TYPES = ("json", "template")


def scripts_of(tree: Tree) -> list[Element]:
    return [s for s in tree.all("script") if not any(t in s.get("type", "") for t in _DATA_TYPES)]


def code_of(tree: Tree) -> str:
    return _without_comments(script.text or "" for script in scripts_of(tree))


def _without_comments(scripts: Iterable[str]) -> str:
    return _COMMENT.sub("\n", "".join(f"\n{script}" for script in scripts))


def _destination(code: str, base: str, encoding: str) -> str | None:
    found = _GOES_TO.search(code) if "location" in code or "open" in code else None
    href = found and (found[1] or found[2])
    return resolve(href.replace(r"\/", "/"), base, encoding) if href else None


def scripted_links(
    tree: Tree, layout: Layout, url: str, base: str, encoding: str
) -> Iterator[Link]:
    """The links that scripts hold, write or imply, and those of click handlers and jump menus."""
    scripts = [script.text or "" for script in tree.all("script")]
    for script in scripts:
        yield from datastore_links(script, base, encoding)
    writing = (script for script in scripts if "Page" in script or "document.write" in script)
    if code := _without_comments(writing):
        yield from _guessed_pages(code, url, base, encoding)
        yield from _written_links(code, base, encoding)
    yield from _jump_menu_links(tree, base, encoding)
    for element, code in click_handlers(layout):
        file = element.tag != "a" and file_opened_by(code)  # in an <a>, it is already a link
        if target := resolve(file, base, encoding) if file else _destination(code, base, encoding):
            yield _link(target, anchor_text(element), Region.ASIDE)


def click_handlers(layout: Layout) -> Iterator[tuple[Element, str]]:
    """The elements whose markup holds code to run on a click, with that code."""
    yield from ((element, element.get("onclick", "")) for element in layout.clickable)
    yield from ((a.element, a.href) for a in layout.anchors if a.href.startswith("javascript:"))


def _link(url: str, anchor: str, region: Region) -> Link:
    return Link(url, anchor, region, kind=kind_by_anchor(anchor))


def _guessed_pages(code: str, url: str, base: str, encoding: str) -> Iterator[Link]:
    hrefs = dict.fromkeys(href for pager in PROFILES.pagers for href in pager.pages(code, url))
    pages = filter(None, (resolve(href, base, encoding) for href in hrefs))
    return (Link(page, region=Region.ASIDE, kind=LinkKind.GUESS) for page in pages)


def _written_links(code: str, base: str, encoding: str) -> Iterator[Link]:
    for href, text in dict(_WRITTEN_LINK.findall(code) if "document.write" in code else ()).items():
        if href[0] != "#" and (url := resolve(href, base, encoding)):
            yield _link(url, label(text), Region.ASIDE)


def _jump_menu_links(tree: Tree, base: str, encoding: str) -> Iterator[Link]:
    menus = (menu for menu in tree.all("select") if _JUMPS.search(menu.get("onchange", "")))
    for option in chain.from_iterable(menu.iter("option") for menu in menus):
        href = option.get("value", "").strip()
        if _ADDRESS.match(href) and (url := resolve(href, base, encoding)):
            yield _link(url, anchor_text(option), Region.NAVIGATION)


def script_redirect(tree: Tree, base: str, encoding: str) -> str | None:
    """The URL that a script redirects to. Only meaningful if the page has no content."""
    body = tree.root.find("body")
    code = f"{code_of(tree)};{'' if body is None else body.get('onload', '')}"
    return _destination(code.replace("open", ""), base, encoding)  # a pop-up leaves the page


def is_shell(tree: Tree, page: Page) -> bool:
    """Whether the page is empty until its scripts have run."""
    ways_on = any(link.region is not Region.NAVIGATION for link in page.links) or page.links[3:]
    if sum(len(block.text) for block in page.blocks[:SHELL]) > 3 * SHELL or not scripts_of(tree):
        return False
    if not page.blocks:
        return not page.links
    unfilled = len(page.text) <= SHELL and _MOUNT_POINT(tree.root)
    return not ways_on and bool(unfilled or (not page.links and WAITING.search(page.text)))
