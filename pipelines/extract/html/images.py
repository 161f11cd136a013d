"""The images in a page's content, and the scans of a notice that has no other content."""

import re
from collections.abc import Iterator
from heapq import nsmallest

from seospider.core.page import MAX_IMAGES, MAX_LABEL, Image
from seospider.core.urls import resolve
from seospider.pipelines.extract.html.content import Content
from seospider.pipelines.extract.html.layout import Layout, alt_text
from seospider.pipelines.extract.html.parsing import Element

_SOURCES = ("data-src", "data-original", "src")  # a lazy image's `src` is only a placeholder
_ICON = 50  # pixels
_SHEET = 300  # pixels: the least width or height of a picture that may be a page of text
_CAPTION = 240  # bytes of prose: a sentence that introduces the pictures, and a credit
_PICTURE = re.compile(r"\.(?:jpe?g|png|gif|webp|bmp)\b", re.IGNORECASE)
_ORNAMENT = re.compile(
    r"/(?:tpl|templates?\w*|themes?|skins?)/|(?<![a-z])(?:icons?|logo|banner|qrcode|erweima|ewm)(?![a-z])",
    re.IGNORECASE,
)
_SIZE = re.compile(r"(?<![\w-])(?:width|height)\W+(\d{1,9}+)(?>(?:\.\d+)?)(?>(?:px)?)(?![%a-z])")


def read_images(layout: Layout, content: Content, base: str, encoding: str) -> tuple[Image, ...]:
    """The first few images in the content, those with alt text or a caption first."""
    sources = nsmallest(MAX_IMAGES, _sources(layout, content), key=lambda source: not source[1])
    return tuple(
        Image(url, label[:MAX_LABEL])
        for href, label in sources
        if (url := resolve(href, base, encoding))
    )


def read_scans(
    layout: Layout, content: Content, headline: int | None, base: str, encoding: str
) -> tuple[str, ...]:
    """The pictures of a notice that says next to nothing else."""
    first = content.span.start if headline is None else headline
    if sum(layout.lines[n].prose for n in content.lines) > _CAPTION:
        return ()
    below = (
        i
        for i in layout.images
        if i.line is not None and i.line >= first and not content.parts[i.box]
    )
    hrefs = (_sheet_source(image.element) for image in below)
    urls = (resolve(href, base, encoding) for href in hrefs if href and not _ORNAMENT.search(href))
    return tuple(dict.fromkeys(filter(None, urls)))


def _sheet_source(image: Element) -> str | None:
    """The URL of a possible scan. None for an icon, or a picture that links to another page."""
    link = next(image.iterancestors("a"), None)
    href = "" if link is None else link.get("href", "")
    if href and not href.startswith(("#", "javascript:")):
        return href if _PICTURE.search(href) else None  # a link to the full-size picture
    sizes = _SIZE.findall(
        " ".join(f"{name} {image.get(name)}" for name in ("width", "height", "style"))
    )
    if any(int(size) < _SHEET for size in sizes):
        return None
    return next(filter(None, map(image.get, _SOURCES)), None)


def _sources(layout: Layout, content: Content) -> Iterator[tuple[str, str]]:
    for image in layout.images:
        element, number, box = image.element, image.line, image.box
        if number is None or content.parts[box]:
            continue
        if not content.span.start <= number <= content.span.stop - (box.stop > content.span.stop):
            continue
        width = element.get("width", "")[:9]
        if width.isdecimal() and int(width) < _ICON:
            continue
        href = next(filter(None, map(element.get, _SOURCES)), None)
        if href and not href.startswith("data:"):
            yield href, alt_text(element) or _caption(layout, number)


def _caption(layout: Layout, number: int) -> str:
    for line in layout.lines[number : number + 1]:
        boxes = filter(None, (line.box, line.box.parent))
        named = any(box.tag == "figcaption" or "caption" in box.classes for box in boxes)
        if named or line.text.startswith(("图为", "图：", "▲", "△", "资料图")):
            return line.text
    return ""
