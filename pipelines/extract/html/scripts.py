"""What a page's scripts would do, where that can be told without running them."""

import re
from collections.abc import Iterator
from itertools import chain

from lxml import etree

from seospider.core.page import Link, Page, Region
from seospider.core.urls import resolve
from seospider.pipelines.extract.html.datastores import datastore_links
from seospider.pipelines.extract.html.layout import Layout
from seospider.pipelines.extract.html.links import anchor_text
from seospider.pipelines.extract.html.parsing import Element, Tree
from seospider.pipelines.extract.profiles import PROFILES

SHELL = 40  # characters: "Loading…", or a request to turn JavaScript on

_QUOTED = r"""\s*(?:"([^"\n]*)"|'([^'\n]*)')\s*"""
# A whole literal only: `location = "/p" + id` names no page.
_GOES_TO = re.compile(
    rf"(?:\blocation(?:\.href)?\s*=|\blocation\.(?:replace|assign)\s*\(|\bopen\s*\(){_QUOTED}(?![\s+])"
)
_WRITTEN_LINK = re.compile(r"""<a\s[^<>]{0,200}?href=\\?["']([^"'\\<>\s+]+)\\?["'](?!\s*\+)""")
_JUMPS = re.compile(r"location|open\s*\(|jump|go_?(?:to|url)", re.IGNORECASE)
_ADDRESS = re.compile(r"https?://|\.{0,2}/|[\w/-]+\.(?:s?html?|jsp|aspx?|php|psp)\b")
_COMMENT = re.compile(r"(?m)^[ \t]*//.*")
_MOUNT_POINT = etree.XPath("//div[@id='app' or @id='root'][not(*) and not(normalize-space())]")
_WAITING = re.compile(
    r"(?:[启啟]用|[开開][启啟]|打开|支持|需要|enable|requires?|without).{0,12}javascript|javascript.{0,12}(?:禁用|disabled)"
    r"|^\W*loading\W*$|正在[加载載]{2}|[加载載入]{2}中|请稍[候后等]\W*$",
    re.IGNORECASE | re.MULTILINE,
)
_DATA_TYPES = ("json", "template")


def _scripts(tree: Tree) -> list[Element]:
    return [s for s in tree.all("script") if not any(t in s.get("type", "") for t in _DATA_TYPES)]


def _code(tree: Tree) -> str:
    return _COMMENT.sub("", "\n".join(script.text or "" for script in _scripts(tree)))


def _destination(code: str, base: str, encoding: str) -> str | None:
    found = _GOES_TO.search(code) if "location" in code or "open" in code else None
    href = found and (found[1] or found[2])
    return resolve(href.replace(r"\/", "/"), base, encoding) if href else None


def scripted_links(tree: Tree, layout: Layout, base: str, encoding: str) -> Iterator[Link]:
    """Those that scripts hold, write or number, and the places that a click or a menu leads to."""
    scripts = [script.text or "" for script in tree.all("script")]
    for script in scripts:
        yield from datastore_links(script, base, encoding)
    for href in dict.fromkeys(_written_hrefs(scripts)):
        if url := resolve(href, base, encoding):
            yield Link(url, region=Region.ASIDE)
    yield from _jump_menu_links(tree, base, encoding)
    handlers = ((element, element.get("onclick", "")) for element in layout.clickable)
    hrefs = (
        (one.element, one.href) for one in layout.anchors if one.href.startswith("javascript:")
    )
    for element, code in chain(handlers, hrefs):
        if url := _destination(code, base, encoding):
            yield Link(url, anchor_text(element), Region.ASIDE)


def _written_hrefs(scripts: list[str]) -> Iterator[str]:
    writing = (script for script in scripts if "Page" in script or "document.write" in script)
    code = _COMMENT.sub("", "\n".join(writing))
    for pager in PROFILES.pagers if code else ():
        yield from pager.pages(code)
    if "document.write" in code:
        yield from (href for href in _WRITTEN_LINK.findall(code) if href[0] != "#")


def _jump_menu_links(tree: Tree, base: str, encoding: str) -> Iterator[Link]:
    menus = (menu for menu in tree.all("select") if _JUMPS.search(menu.get("onchange", "")))
    for option in chain.from_iterable(menu.iter("option") for menu in menus):
        href = option.get("value", "").strip()
        if _ADDRESS.match(href) and (url := resolve(href, base, encoding)):
            yield Link(url, anchor_text(option), Region.NAVIGATION)


def script_redirect(tree: Tree, base: str, encoding: str) -> str | None:
    """Where the page sends a browser. Only meaningful if it has no content of its own."""
    body = tree.root.find("body")
    code = f"{_code(tree)};{'' if body is None else body.get('onload', '')}"
    return _destination(code.replace("open", ""), base, encoding)  # a pop-up leaves the page


def is_shell(tree: Tree, page: Page) -> bool:
    """Whether the page is empty until its scripts have run."""
    ways_on = any(link.region is not Region.NAVIGATION for link in page.links) or page.links[3:]
    if sum(len(block.text) for block in page.blocks[:SHELL]) > 3 * SHELL or not _scripts(tree):
        return False
    if not page.blocks:
        return not page.links
    unfilled = len(page.text) <= SHELL and _MOUNT_POINT(tree.root)
    return not ways_on and bool(unfilled or (not page.links and _WAITING.search(page.text)))
