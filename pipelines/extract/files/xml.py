"""XML by its local names. Namespaces and prefixes vary between versions and between writers."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element


def parse(xml: bytes | str) -> Element:
    """Parse XML. A `str` is taken as already decoded, whatever encoding it declares."""
    parser = etree.XMLParser(
        encoding="utf-8" if isinstance(xml, str) else None,
        resolve_entities=False,
        huge_tree=True,  # a picture may be one text node
        remove_comments=True,
        remove_pis=True,
    )
    with _memory_errors():
        return etree.fromstring(xml.encode() if isinstance(xml, str) else xml, parser)


def outermost(stream: IO[bytes], *names: str) -> Iterator[Element]:
    """The elements with these names, one at a time. Each is freed when the next is taken."""
    tags = [f"{{*}}{name}" for name in names]
    ends = etree.iterparse(
        stream, tag=tags, resolve_entities=False, remove_comments=True, remove_pis=True
    )
    with _memory_errors():
        for _, element in ends:
            if next(element.iterancestors(tags), None) is None:
                yield element
                element.clear()
                parent = element.getparent()
                while parent is not None and element.getprevious() is not None:
                    del parent[0]


def local_name(element: Element) -> str:
    tag = element.tag  # not a string for an entity reference
    return tag[tag.find("}") + 1 :] if isinstance(tag, str) else ""


def attribute(element: Element | None, name: str, default: str = "") -> str:
    if element is not None:
        for key, value in element.items():
            if key.rpartition("}")[2] == name:
                return value
    return default


def is_true(value: str | None) -> bool:
    return value in ("1", "true")


def count_in(element: Element, name: str, default: int = 1) -> int:
    """An attribute that is a positive number, such as how many columns a cell spans."""
    given = attribute(element, name)[:9]
    return (int(given) if given.isdecimal() else 0) or default


def remove(element: Element) -> None:
    """Remove an element from its tree, but keep the text that follows it."""
    parent, before = element.getparent(), element.getprevious()
    if parent is None:
        return
    if element.tail and before is None:
        parent.text = (parent.text or "") + element.tail
    elif element.tail and before is not None:
        before.tail = (before.tail or "") + element.tail
    parent.remove(element)


@contextmanager
def _memory_errors() -> Iterator[None]:
    """lxml reports a lack of memory as bad syntax, which would make a large file a damaged one."""
    try:
        yield
    except etree.XMLSyntaxError as error:
        if error.code == etree.ErrorTypes.ERR_NO_MEMORY:
            raise MemoryError from error
        raise
