"""Reading sitemaps (XML, index, gzip or text), RSS and Atom, which list addresses."""

import re
import zlib
from collections.abc import Container, Iterator
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from functools import partial
from html import escape
from html.entities import html5
from io import BytesIO
from itertools import islice

from lxml import etree

from seospider.core.decoding import decode
from seospider.core.fetching import Entry, Listing
from seospider.core.urls import absolute, resolve

# The limits of the sitemap protocol.
MAX_ENTRIES = 50_000
MAX_BYTES = 50 * 2**20
_ROOTS = ("urlset", "sitemapindex", "rss", "feed", "RDF")
_FEED_ROOT = re.compile(
    rb"\W*(?:<[?!][^<]*)*+<(?:\w+:)?(?:%b)[\s>]" % "|".join(_ROOTS).encode(), re.ASCII
)
_UNESCAPED = re.compile(
    r"(?P<sound><!\[CDATA\[.*?(?:]]>|\Z)|&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[\da-fA-F]{1,6});)"
    r"|&(?P<name>\w{1,32};)?|<(?![^\W\d]|[/!?])",
    re.DOTALL,
)
# Control characters, as themselves or by number.
_NOT_IN_XML = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#0{0,6}(?:[0-8]|1[124-9]|2\d|3[01]);"
    r"|&#x0{0,6}(?:[0-8bcefBCEF]|1[\da-fA-F]);"
)
_DATES = ("lastmod", "updated", "pubDate", "published", "date")


def is_feed(body: bytes) -> bool:
    return bool(_FEED_ROOT.match(_unpacked(body, 4096)))


def read_feed(body: bytes, url: str, content_type: str) -> Listing:
    body = _unpacked(body, MAX_BYTES)
    _, text = decode(body, content_type, url)
    if (text := text.lstrip()).startswith("<"):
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


def _repaired(declared: Container[str], flaw: re.Match[str]) -> str:
    """lxml's own recovery drops a stray & or <, and then the sound entities that follow."""
    if flaw["sound"] or flaw[0][1:-1] in declared:
        return flaw[0]
    character = html5.get(flaw["name"] or "")
    return escape(character) if character else escape(flaw[0])


def _xml_entries(text: str, base: str) -> Iterator[Entry]:
    declared = set(re.findall(r"<!ENTITY\s+(\w+)", text))  # which are never expanded
    text = _UNESCAPED.sub(partial(_repaired, declared), _NOT_IN_XML.sub("", text))
    elements = etree.iterparse(
        BytesIO(text.encode()),
        tag=("{*}url", "{*}sitemap", "{*}item", "{*}entry"),
        encoding="utf-8",
        resolve_entities=False,
        recover=True,
    )
    with suppress(etree.XMLSyntaxError):  # what was read before the damage still counts
        for _, element in elements:
            if address := _address(element, base):
                yield Entry(address, _modified(element), str(element.tag).endswith("sitemap"))
            element.clear()


def _address(element: etree._Element, base: str) -> str | None:
    for child in element.iterchildren("{*}loc", "{*}link"):
        href = (child.get("href") or child.text or "").strip()
        if href and child.get("rel", "alternate") == "alternate" and not len(child):
            return resolve(href, _base_of(child, base))
    # An RSS item's guid is its address unless it says otherwise, but many are only ids.
    guid = element.find("{*}guid")
    href = "" if guid is None or guid.get("isPermaLink") == "false" else (guid.text or "").strip()
    return resolve(href, base) if href.startswith(("http://", "https://", "/")) else None


def _base_of(element: etree._Element, base: str) -> str:
    """`base`, as changed by the `xml:base` of the element and of those around it."""
    for each in reversed([element, *element.iterancestors()]):
        if declared := each.get("{http://www.w3.org/XML/1998/namespace}base"):
            base = absolute(declared, base) or base
    return base


def _modified(element: etree._Element) -> float | None:
    text = next(filter(None, (element.findtext(f"{{*}}{name}") for name in _DATES)), "").strip()
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            return parse(text).timestamp()
    return None
