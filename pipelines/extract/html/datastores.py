"""The links of a list whose rows are kept as data, for a script to show."""

from collections.abc import Iterator

from seospider.core.page import Link, Region
from seospider.core.urls import resolve
from seospider.pipelines.extract.html.links import anchor_text
from seospider.pipelines.extract.html.parsing import parse
from seospider.pipelines.extract.profiles import PROFILES


def datastore_links(xml: str, base: str, encoding: str) -> Iterator[Link]:
    """Those of its rows, as content, and then the one to its next group of rows, as an aside."""
    for profile in PROFILES.datastores:
        # A group with no rows is past the end, though it may still name a next one.
        if rows := "".join(profile.fragments(xml, profile.row)):
            yield from _links(rows, Region.CONTENT, base, encoding)
            onward = "".join(profile.fragments(xml, profile.next_group))
            yield from _links(onward, Region.ASIDE, base, encoding)


def _links(html: str, region: Region, base: str, encoding: str) -> Iterator[Link]:
    root = parse(html)
    for anchor in () if root is None else root.iter("a"):
        if (href := anchor.get("href")) and (url := resolve(href, base, encoding)):
            yield Link(url, anchor_text(anchor), region)
