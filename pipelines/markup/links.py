"""A page's links, each with its anchor text and the region that it stands in."""

from collections.abc import Container, Iterable, Iterator
from itertools import islice

from seospider.index.text import tidy
from seospider.pipelines.markup.layout import Anchor, Element
from seospider.pipelines.page import MAX_LABEL, Link, Region
from seospider.pipelines.urls import absolute, resolve

_FEW = 5  # feeds or forms read from one page
_FEED_TYPES = ("application/rss+xml", "application/atom+xml")
_NOT_VOUCHED_FOR = frozenset({"nofollow", "ugc", "sponsored"})


def base_of(root: Element, url: str, encoding: str) -> str:
    declared = root.find(".//base[@href]")
    return url if declared is None else absolute(declared.get("href", ""), url, encoding) or url


def read_feeds(root: Element, base: str, encoding: str) -> tuple[str, ...]:
    feeds = (link for link in root.iter("link") if link.get("type", "").lower() in _FEED_TYPES)
    return _resolved((link.get("href", "") for link in feeds), base, encoding)


def read_forms(root: Element, base: str, encoding: str) -> tuple[str, ...]:
    return _resolved((form.get("action", "") for form in root.iter("form")), base, encoding)


def _resolved(hrefs: Iterable[str], base: str, encoding: str) -> tuple[str, ...]:
    addresses = (resolve(href, base, encoding) for href in islice(filter(None, hrefs), _FEW))
    return tuple(dict.fromkeys(filter(None, addresses)))


def read_links(
    anchors: list[Anchor], main: Container[int], base: str, encoding: str
) -> Iterator[Link]:
    for anchor in anchors:
        element = anchor.element
        href = element.get("href") or element.get("src") or ""
        if not href or href.startswith("#") or not (target := resolve(href, base, encoding)):
            continue
        region = Region.CONTENT if anchor.line in main else Region.ASIDE
        yield Link(
            url=target,
            anchor=_anchor_text(element),
            region=Region.NAVIGATION if anchor.chrome else region,
            nofollow=not _NOT_VOUCHED_FOR.isdisjoint(element.get("rel", "").lower().split()),
        )


def _anchor_text(element: Element) -> str:
    text = tidy("".join(element.itertext()))
    if not text:
        labels = (node.get("alt") or node.get("title") for node in element.iter())
        text = tidy(next(filter(None, labels), ""))
    return text[:MAX_LABEL]
