"""Reading sitemaps (XML, index, gzip or text), RSS and Atom, which all just list addresses."""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from io import BytesIO
from itertools import islice

from lxml import etree
from w3lib.encoding import html_to_unicode

from seospider.core.fetching import Entry, Listing
from seospider.core.urls import resolve

# The limits of the sitemap protocol.
MAX_ENTRIES = 50_000
MAX_BYTES = 50 * 2**20
_FEED_ROOT = re.compile(
    rb"\W*(?:<[?!][^<]*)*+<(?:\w+:)?(?:urlset|sitemapindex|rss|feed|RDF)[\s>]", re.ASCII
)
_DATES = ("lastmod", "updated", "pubDate", "published", "date")


def is_feed(body: bytes) -> bool:
    return bool(_FEED_ROOT.match(_unpacked(body, 4096)))


def read_feed(body: bytes, url: str, content_type: str) -> Listing:
    body = _unpacked(body, MAX_BYTES)
    text = html_to_unicode(content_type, body, url=url)[1].lstrip()
    if text.startswith("<"):
        entries = _xml_entries(text, url)
    else:
        addresses = (resolve(line[0], url) for line in re.finditer(r"(?im)^ *https?://\S+", text))
        entries = map(Entry, filter(None, addresses))
    return Listing(tuple(islice(entries, MAX_ENTRIES)))


def _unpacked(body: bytes, limit: int) -> bytes:
    if body.startswith(b"\x1f\x8b"):
        with suppress(zlib.error):
            return zlib.decompressobj(wbits=31).decompress(body, limit)
    return body[:limit]


def _xml_entries(text: str, base: str) -> Iterator[Entry]:
    # Hand-made sitemaps leave the ampersands of a query unescaped.
    text = re.sub(r"&(?=\w+=)", "&amp;", text) if "CDATA" not in text else text
    elements = etree.iterparse(
        BytesIO(text.encode()),
        tag=("{*}url", "{*}sitemap", "{*}item", "{*}entry"),
        encoding="utf-8",
        resolve_entities=False,
        recover=True,
    )
    with suppress(etree.XMLSyntaxError):  # what was read before the damage still counts
        for _, element in elements:
            if (href := _address(element)) and (address := resolve(href, base)):
                yield Entry(address, _modified(element), str(element.tag).endswith("sitemap"))
            element.clear()


def _address(element: etree._Element) -> str | None:
    for child in element.iterchildren("{*}loc", "{*}link"):
        if child.get("rel", "alternate") == "alternate" and not len(child):
            return child.get("href") or child.text
    return None


def _modified(element: etree._Element) -> float | None:
    text = next(filter(None, (element.findtext(f"{{*}}{name}") for name in _DATES)), "").strip()
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            return parse(text).timestamp()
    return None
