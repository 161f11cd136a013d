"""Which bytes of a .doc are hidden text or tracked deletions, by the formatting of [MS-DOC]."""

import struct
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

_PAGE = 512  # bytes in a page of formatting
_DELETED, _HIDDEN, _CHARACTER_STYLE = 0x0800, 0x083C, 0x4A30  # properties
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, 0, 3)  # by a property's top three bits; 0 if a byte gives it
_PARAGRAPH_STYLE = 1  # a kind of style
_AS_IN_STYLE = 0x80  # with this bit, a switch says whether to reverse what the style has


def hidden_spans(
    document: bytes, stylesheet: bytes, runs: bytes, paragraphs: bytes
) -> Iterator[tuple[int, int]]:
    """The hidden ranges of `document`. `runs` and `paragraphs` list its formatting pages."""
    hiding = _hiding_styles(stylesheet)
    bounds, in_hiding_style = [0], [False]
    for start, _, data in sorted(_formatted(document, paragraphs, 13)) if hiding else ():
        style = data[2:4] if data[:1] == b"\0" else data[1:3]  # after a size of one or two bytes
        bounds.append(start)
        in_hiding_style.append(int.from_bytes(style, "little") in hiding)
    for start, end, data in _formatted(document, runs, 1):
        own = _properties(data[1 : 1 + data[0]]) if data else {}
        first, last = bisect_right(bounds, start), bisect_right(bounds, end - 1)
        for place, span in enumerate(pairwise([start, *bounds[first:last], end]), first - 1):
            styled = in_hiding_style[place] or own.get(_CHARACTER_STYLE) in hiding
            if own.get(_DELETED, 0) & 1 or _is_hidden(own, styled):
                yield span


def _is_hidden(properties: dict[int, int], inherited: bool) -> bool:
    switch = properties.get(_HIDDEN, _AS_IN_STYLE)
    return bool(switch & 1) != bool(inherited and switch & _AS_IN_STYLE)


def _formatted(document: bytes, pages: bytes, entry_size: int) -> Iterator[tuple[int, int, bytes]]:
    """Each run or paragraph: its start, its end, and its page from where its formatting begins."""
    for (number,) in struct.iter_unpack("<I", pages[len(pages) // 2 + 2 :]):
        page = document[number * _PAGE : (number + 1) * _PAGE]
        bounds = struct.unpack_from(f"<{page[-1] + 1}I", page)
        places = page[4 * len(bounds) :: entry_size]
        for (start, end), place in zip(pairwise(bounds), places, strict=False):
            yield start, end, page[2 * place :] if place else b""


@lru_cache(maxsize=1_000)  # a document repeats a few formats
def _properties(data: bytes) -> dict[int, int]:
    found, at = {}, 0
    while at + 2 < len(data):
        key = int.from_bytes(data[at : at + 2], "little")
        size = _OPERAND_SIZES[key >> 13] or 1 + data[at + 2]
        found[key] = int.from_bytes(data[at + 2 : at + 2 + size], "little")
        at += 2 + size
    return found


def _hiding_styles(stylesheet: bytes) -> set[int]:
    header, *definitions = _sized(stylesheet)
    (fixed_size,) = struct.unpack_from("<H", header, 2)
    styles = {}
    for number, style in enumerate(definitions):
        if len(style) > fixed_size:  # an unused number has an empty definition
            base, kind = divmod(int.from_bytes(style[2:4], "little"), 16)
            name_size = 4 + 2 * int.from_bytes(style[fixed_size : fixed_size + 2], "little")
            formats = [*_sized(style[fixed_size + name_size :]), b"", b""]
            styles[number] = base, _properties(formats[kind == _PARAGRAPH_STYLE])

    hiding: dict[int, bool] = {}

    def hides(number: int) -> bool:
        if number not in hiding:
            hiding[number] = False  # for a style that is missing, or based on itself
            if number in styles:
                base, properties = styles[number]
                hiding[number] = _is_hidden(properties, hides(base))
        return hiding[number]

    return {*filter(hides, styles)}


def _sized(data: bytes) -> Iterator[bytes]:
    """Items that each follow their size in two bytes, and are padded to an even length."""
    at = 0
    while at + 2 <= len(data):
        size = int.from_bytes(data[at : at + 2], "little")
        yield data[at + 2 : at + 2 + size]
        at += 2 + size + size % 2
