"""A list whose rows are kept as data, for a script to show."""

import re
from collections.abc import Iterator

from seospider.core.page import Link, LinkKind, Page, PageType, Region, TextBlock
from seospider.core.urls import resolve
from seospider.pipelines.extract.html.links import anchor_text
from seospider.pipelines.extract.html.parsing import parse
from seospider.pipelines.extract.profiles import PROFILES

_ROOTS = "|".join(profile.root for profile in PROFILES.datastores)
_OPENING = re.compile(rb"\W*(?>(?:<[?!][^<]*)*)<(?:%b)>" % _ROOTS.encode())


def is_datastore(body: bytes) -> bool:
    return bool(_OPENING.match(body))


def read_datastore(xml: str, url: str, encoding: str) -> Page:
    """Read a further group of rows, which is served as a document of its own."""
    links = tuple(datastore_links(xml, url, encoding))
    rows = tuple(TextBlock(link.anchor) for link in links if link.anchor)
    return Page(blocks=rows, links=links, page_type=PageType.LIST)


def datastore_links(xml: str, base: str, encoding: str) -> Iterator[Link]:
    """The links in a datastore's rows, and then the link to its next group of rows."""
    for profile in PROFILES.datastores:
        # A group with no rows is past the end, though it may still name a next one.
        if rows := "".join(profile.fragments(xml, profile.row)):
            yield from _links(rows, base, encoding)
            for link in _links("".join(profile.fragments(xml, profile.next_group)), base, encoding):
                yield link._replace(region=Region.ASIDE, kind=LinkKind.GUESS)


def _links(html: str, base: str, encoding: str) -> Iterator[Link]:
    root = parse(html)
    for anchor in () if root is None else root.iter("a"):
        if (href := anchor.get("href")) and (url := resolve(href, base, encoding)):
            yield Link(url, anchor_text(anchor))
