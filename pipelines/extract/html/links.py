"""A page's links, each with its anchor text and the region that it stands in."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice

from seospider.core.page import MAX_LABEL, Link, LinkKind, Region, label
from seospider.core.text import tidy
from seospider.core.urls import MAX_URL_LENGTH, absolute, resolve, without_route
from seospider.core.vocabulary import pattern
from seospider.pipelines.extract.html.content import Content
from seospider.pipelines.extract.html.layout import Placed
from seospider.pipelines.extract.html.parsing import Element, Tree
from seospider.pipelines.extract.html.parts import Part

_FEW = 5  # feeds or forms read from one page
_ANCHOR_NODES = 40  # nodes read for a link's text, as an unclosed link holds the rest of the page
_LONGEST_CONTROL = 16  # characters: "« Previous page"
# A host, the root or some steps up, and then a path that no parser would change.
_PLAIN = re.compile(
    r"((?:https?:)?//[a-zA-Z0-9.:-]++/|/|(?>(?:\.\.?/)*))"
    r"((?>(?:(?![./]|%2[eE])[a-zA-Z0-9_.~%-]++/?+)*))(?:#(?!!?/).*)?"
)
_FEED_TYPES = ("application/rss+xml", "application/atom+xml")
_NOT_VOUCHED_FOR = frozenset({"nofollow", "ugc", "sponsored"})


def base_of(tree: Tree, url: str, encoding: str) -> str:
    declared = next((tag.get("href") for tag in tree.all("base") if "href" in tag.attrib), None)
    return without_route((declared and absolute(declared, url, encoding)) or url)


def read_feeds(tree: Tree, base: str, encoding: str) -> tuple[str, ...]:
    feeds = (link for link in tree.all("link") if link.get("type", "").lower() in _FEED_TYPES)
    return _resolved((link.get("href", "") for link in feeds), base, encoding)


def read_forms(tree: Tree, base: str, encoding: str) -> tuple[str, ...]:
    return _resolved((form.get("action", "") for form in tree.all("form")), base, encoding)


def _resolved(hrefs: Iterable[str], base: str, encoding: str) -> tuple[str, ...]:
    addresses = (resolve(href, base, encoding) for href in islice(filter(None, hrefs), _FEW))
    return tuple(dict.fromkeys(filter(None, addresses)))


def read_canonical(tree: Tree, base: str, encoding: str) -> str | None:
    links = (
        link for link in tree.all("link") if "canonical" in link.get("rel", "").lower().split()
    )
    return next(iter(_resolved((link.get("href", "") for link in links), base, encoding)), None)


# A site repeats its menus on every page, and a whole address needs no base.
_ANY_BASE = "http://localhost/"
_remembered = lru_cache(maxsize=5_000)(resolve)


@lru_cache(maxsize=5_000)
def _plain_parts(href: str) -> tuple[str, str] | None:
    plain = _PLAIN.fullmatch(href) if href and href[0] != "#" else None
    return (plain[1] or "./", plain[2]) if plain else None


class Resolver:
    """`resolve` for the links of one page, most of which are plain enough to need no URL parser."""

    def __init__(self, base: str, encoding: str) -> None:
        self._base, self._encoding = base, encoding
        self._folder = base[: base.partition("?")[0].rfind("/") + 1]
        self._resolved: dict[str, str | None] = {}

    def resolve(self, href: str) -> str | None:
        plain = _plain_parts(href) if len(href) < MAX_URL_LENGTH else None
        start, rest = plain or (href, "")
        if start not in self._resolved:
            base = self._folder if plain else self._base
            base = _ANY_BASE if start.startswith(("http://", "https://")) else base
            lookup = _remembered if len(start) < MAX_URL_LENGTH else resolve
            self._resolved[start] = lookup(start, base, self._encoding)
        address = self._resolved[start]
        return address + rest if address and len(address) + len(rest) <= MAX_URL_LENGTH else None


def read_links(anchors: list[Placed], content: Content, base: str, encoding: str) -> Iterator[Link]:
    main = {*content.lines, *content.links}
    resolver = Resolver(base, encoding)
    # Reading a member of an enum costs as much as a call.
    navigation, inside, aside = Region.NAVIGATION, Region.CONTENT, Region.ASIDE
    menu = Part.NAVIGATION
    for anchor in anchors:
        href, line = anchor.href, anchor.line
        if not href or href.startswith("javascript:") or (href[0] == "#" and "/" not in href[:3]):
            continue
        if not (target := resolver.resolve(href)):
            continue
        if anchor.link and anchor.link.url == target:
            yield anchor.link
            continue
        if line is None or (part := content.parts[anchor.box]) is menu:
            region = navigation
        else:
            region = inside if line in main and not part else aside
        rel = anchor.element.get("rel")
        nofollow = rel is not None and not _NOT_VOUCHED_FOR.isdisjoint(rel.lower().split())
        text = label(anchor.text) or anchor_text(anchor.element)
        if text.endswith(("..", "…")):  # a list cuts long headlines short
            text = max(text, label(anchor.element.get("title", "")), key=len)
        is_frame = not anchor.text and anchor.element.tag not in ("a", "area")
        kind = LinkKind.EMBEDDED if is_frame else kind_by_anchor(text)
        anchor.link = Link(target, text, region, nofollow, kind)
        yield anchor.link


@lru_cache(maxsize=5_000)
def kind_by_anchor(text: str) -> LinkKind:
    is_pager = len(text) <= _LONGEST_CONTROL and pattern("page_link", re.IGNORECASE).fullmatch(text)
    return LinkKind.PAGER if is_pager else LinkKind.PLAIN


def anchor_text(element: Element) -> str:
    if not len(element):
        return label(element.text or element.get("alt") or element.get("title") or "")
    child = element[0]
    if not len(child) and child.getnext() is None:  # the usual case, without walking the tree
        text = tidy(f"{element.text or ''}{child.text or ''}{child.tail or ''}")
        return (text or tidy(element.get("title") or child.get("alt") or ""))[:MAX_LABEL]
    nodes = islice(element.iter(), _ANCHOR_NODES)
    pieces = (piece[: 4 * MAX_LABEL] for piece in islice(element.itertext(), _ANCHOR_NODES))
    labels = (node.get("alt") or node.get("title") for node in nodes)
    return (tidy("".join(pieces)) or tidy(next(filter(None, labels), "")))[:MAX_LABEL]
