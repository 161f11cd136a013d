"""The pictures in the content that say what they show."""

from collections.abc import Iterator

from seospider.pipelines.markup.content import Content
from seospider.pipelines.markup.layout import Layout, alt_text
from seospider.pipelines.page import MAX_LABEL, Image
from seospider.pipelines.urls import resolve

_SOURCES = ("data-src", "data-original", "src")  # a lazy image's `src` is only a placeholder
_ICON = 50  # pixels


def read_images(layout: Layout, content: Content, base: str, encoding: str) -> Iterator[Image]:
    for image in layout.images:
        element, number, box = image.element, image.line, image.box
        if number is None or content.parts[box]:
            continue
        if not content.span.start <= number <= content.span.stop - (box.stop > content.span.stop):
            continue
        width = element.get("width", "")[:9]
        if width.isdecimal() and int(width) < _ICON:
            continue
        label = alt_text(element) or _caption(layout, number)
        href = next(filter(None, map(element.get, _SOURCES)), None)
        if label and href and (url := resolve(href, base, encoding)):
            yield Image(url, label[:MAX_LABEL])


def _caption(layout: Layout, number: int) -> str:
    for line in layout.lines[number : number + 1]:
        boxes = filter(None, (line.box, line.box.parent))
        named = any(box.tag == "figcaption" or "caption" in box.classes for box in boxes)
        if named or line.text.startswith(("图为", "图：", "▲", "△", "资料图")):
            return line.text
    return ""
