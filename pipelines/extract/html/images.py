"""The pictures in the content."""

from collections.abc import Iterator
from heapq import nsmallest

from seospider.core.page import MAX_IMAGES, MAX_LABEL, Image
from seospider.core.urls import resolve
from seospider.pipelines.extract.html.content import Content
from seospider.pipelines.extract.html.layout import Layout, alt_text

_SOURCES = ("data-src", "data-original", "src")  # a lazy image's `src` is only a placeholder
_ICON = 50  # pixels


def read_images(layout: Layout, content: Content, base: str, encoding: str) -> tuple[Image, ...]:
    """The first few, those that say what they show before the others."""
    sources = nsmallest(MAX_IMAGES, _sources(layout, content), key=lambda source: not source[1])
    return tuple(
        Image(url, label[:MAX_LABEL])
        for href, label in sources
        if (url := resolve(href, base, encoding))
    )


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
