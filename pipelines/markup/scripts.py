"""What a page's scripts would do, where that can be told without running them."""

import re
from collections.abc import Iterator
from itertools import chain

from lxml import etree

from seospider.pipelines.markup.layout import Layout
from seospider.pipelines.markup.links import anchor_text
from seospider.pipelines.markup.parsing import Element, Tree
from seospider.pipelines.page import Link, Page, Region
from seospider.pipelines.urls import resolve

MOST_LIST_PAGES = 2_000  # that one pager may stand for
SHELL = 40  # characters: "Loading…", or a request to turn JavaScript on

_QUOTED = r"""\s*(?:"([^"\n]*)"|'([^'\n]*)')\s*"""
# A whole literal only: `location = "/p" + id` names no page.
_GOES_TO = re.compile(
    rf"(?:\blocation(?:\.href)?\s*=|\blocation\.(?:replace|assign)\s*\(|\bopen\s*\(){_QUOTED}(?![\s+])"
)
# The pager of the TRS content system: (pages, this page, name, extension). Some sites put the
# id of an element first, or quote the numbers.
_PAGER = re.compile(
    r"""createPageHTML\s*\(\s*(?:["'][a-z_][\w-]*["']\s*,\s*)?["']?(\d{1,9})["']?\s*,\s*["']?\d+["']?\s*,"""
    r"""\s*["']([\w./-]+)["']\s*,\s*["']\.?(\w+)["']""",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"(?m)^[ \t]*//.*")
_MOUNT_POINT = etree.XPath("//div[@id='app' or @id='root'][not(*) and not(normalize-space())]")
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
    """The pages of a list that a script numbers, and the places that a click handler leads to."""
    scripts = (script.text or "" for script in tree.all("script"))
    calls = "\n".join(_COMMENT.sub("", code) for code in scripts if "createP" in code)
    for count, name, extension in dict.fromkeys(_PAGER.findall(calls)):
        for number in range(1, min(int(count), MOST_LIST_PAGES)):
            if url := resolve(f"{name}_{number}.{extension}", base, encoding):
                yield Link(url, region=Region.ASIDE)
    handlers = ((element, element.get("onclick", "")) for element in layout.clickable)
    hrefs = (
        (one.element, one.href) for one in layout.anchors if one.href.startswith("javascript:")
    )
    for element, code in chain(handlers, hrefs):
        if url := _destination(code, base, encoding):
            yield Link(url, anchor_text(element), Region.ASIDE)


def script_redirect(tree: Tree, base: str, encoding: str) -> str | None:
    """Where the page sends a browser. Only meaningful if it has no content of its own."""
    body = tree.root.find("body")
    return _destination(
        f"{_code(tree)};{'' if body is None else body.get('onload', '')}", base, encoding
    )


def is_shell(tree: Tree, page: Page) -> bool:
    """Whether the page is empty until its scripts have run."""
    shown = " ".join(block.text for block in page.blocks)
    if len(shown) > 3 * SHELL or page.links or not _scripts(tree):
        return False
    waiting = re.search(r"javascript|loading|[加载載]{2}|稍[候后等]", shown, re.IGNORECASE)
    return not shown or bool(waiting) or (len(shown) <= SHELL and bool(_MOUNT_POINT(tree.root)))
