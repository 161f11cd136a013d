"""A page's links, each with its anchor text and the region that it stands in."""

from collections.abc import Container, Iterator

from seospider.index.text import tidy
from seospider.pipelines.markup.layout import Anchor, Element
from seospider.pipelines.page import MAX_LABEL, Link, Region
from seospider.pipelines.urls import absolute, resolve

_NOT_VOUCHED_FOR = frozenset({"nofollow", "ugc", "sponsored"})


def read_links(
    root: Element, anchors: list[Anchor], main: Container[int], url: str, encoding: str
) -> Iterator[Link]:
    declared = root.find(".//base[@href]")
    base = url if declared is None else absolute(declared.get("href", ""), url, encoding) or url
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
