"""Reading sitemaps (XML, index, gzip or text), RSS and Atom, which list addresses.

The XML of real feeds is often broken, and after an error a parser drops entries or the entities in
later addresses. So no parser is used: each entry is found by its tag, and read by itself.
"""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from html import escape, unescape
from itertools import islice

from seospider.core.decoding import decode
from seospider.core.fetching import Entry, Listing
from seospider.core.urls import absolute, path_of, resolve

# The limits of the sitemap protocol.
MAX_ENTRIES = 50_000
MAX_BYTES = 50 * 2**20
_FEED_ROOT = re.compile(
    rb"\W*(?>(?:<[?!][^<]*)*)<(?:\w+:)?(?:urlset|sitemapindex|rss|feed|RDF)[\s>]"
)
_VERBATIM = re.compile(r"<!--.*?(?:-->|\Z)|<!\[CDATA\[(.*?)(?:]]>|\Z)", re.DOTALL)
_ATTRIBUTES = r"(?P<attributes>(?:[\s/][^<>]*+)?)>"
_ENTRY = re.compile(rf"<(?P<prefix>\w+:)?(?P<name>url|sitemap|item|entry){_ATTRIBUTES}")
_ELEMENT = re.compile(rf"<(?P<prefix>\w+:)?(?P<name>\w+){_ATTRIBUTES}(?P<text>[^<]*+(?=</))?")
_ATTRIBUTE = re.compile(r"""(?<![\w:])([\w:]++)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_ENTITY = re.compile(r"&(?:\w{1,32}|#\d{1,7}|#[xX][\da-fA-F]{1,6});")  # not the &copy of &copy=1
_OWN_ENTITY = re.compile(r"[^?]*&\w+;")  # an entity that the feed declares; never expanded
_QUOTING = ("description", "content", "encoded", "summary", "source")  # these may hold other links
_DATES = ("lastmod", "updated", "pubDate", "published", "date")


def is_feed(body: bytes) -> bool:
    return bool(_FEED_ROOT.match(_unpacked(body, 4096)))


def read_feed(body: bytes, url: str, content_type: str) -> Listing:
    _, text = decode(_unpacked(body, MAX_BYTES), content_type, url)
    if text.lstrip().startswith("<") or _ENTRY.search(text):
        entries = _xml_entries(_VERBATIM.sub(lambda found: escape(found[1] or ""), text), url)
    else:
        lines = re.finditer(r"(?i)(?<![^\r\n]) *https?://\S+", text)
        entries = map(Entry, filter(None, (resolve(line[0], url) for line in lines)))
    return Listing(tuple(islice(entries, MAX_ENTRIES)))


def _unpacked(body: bytes, limit: int) -> bytes:
    if body.startswith(b"\x1f\x8b"):
        with suppress(zlib.error):
            return zlib.decompressobj(wbits=31).decompress(body, limit)
    return body[:limit]


def _xml_entries(xml: str, url: str) -> Iterator[Entry]:
    if (first := _ENTRY.search(xml)) is None:
        return
    root = next(
        (tag for tag in _ELEMENT.finditer(xml, 0, first.start()) if "xml:base" in tag[0]), None
    )
    base = _rebased(url, root) if root else url
    # The <url> of a feed's logo or of an item's picture is no entry.
    has_items = re.search(r"<(?:\w+:)?(?:item|entry)[\s>]", xml)
    names = ("item", "entry") if has_items else ("url", "sitemap")
    openings = list(
        islice((tag for tag in _ENTRY.finditer(xml) if tag["name"] in names), 2 * MAX_ENTRIES)
    )
    for opening, following in zip(openings, [*openings[1:], None], strict=False):
        body = xml[opening.end() : following and following.start()]
        body = body.partition(f"</{opening['prefix'] or ''}{opening['name']}>")[0]
        children = list(_children(body))
        address = _address(children, opening["prefix"], _rebased(base, opening))
        if address and not _OWN_ENTITY.match(path_of(address)):
            yield Entry(address, _modified(children), opening["name"] == "sitemap")


def _children(body: str) -> Iterator[re.Match[str]]:
    at, unclosed = 0, set[str]()
    while element := _ELEMENT.search(body, at):
        yield element
        at, closing = element.end(), f"</{element['prefix'] or ''}{element['name']}>"
        if element["name"] in _QUOTING and closing not in unclosed:
            end = body.find(closing, at)
            unclosed.update([closing] * (end < 0))
            at = max(at, end)


def _unescaped(text: str | None) -> str:
    return _ENTITY.sub(lambda entity: unescape(entity[0]), text or "").strip()


def _attributes(element: re.Match[str]) -> dict[str, str]:
    return {name: _unescaped(a or b) for name, a, b in _ATTRIBUTE.findall(element["attributes"])}


def _rebased(base: str, element: re.Match[str]) -> str:
    declared = element["attributes"] and _attributes(element).get("xml:base")
    return (declared and absolute(declared, base)) or base


def _address(children: list[re.Match[str]], prefix: str | None, base: str) -> str | None:
    """An entry's URL. A sitemap's `image:loc` (a picture) and `xhtml:link` are passed over."""
    for child in children:
        if child["name"] in ("loc", "link") and child["prefix"] in (prefix, "atom:"):
            attributes = _attributes(child)
            href = attributes.get("href") or _unescaped(child["text"])
            if href and attributes.get("rel", "alternate") == "alternate":
                return resolve(href, _rebased(base, child))
    # An RSS item's guid is its address unless it says otherwise, but many are only ids.
    for guid in (child for child in children if child["name"] == "guid"):
        href = _unescaped(guid["text"]) * (_attributes(guid).get("isPermaLink") != "false")
        return resolve(href, base) if href.startswith(("http://", "https://", "/")) else None
    return None


def _modified(children: list[re.Match[str]]) -> float | None:
    texts = {child["name"]: child["text"] for child in reversed(children)}
    text = next(filter(None, map(texts.get, _DATES)), "").strip()
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            return parse(text).timestamp()
    return None
