"""What inline styles do to text: hide it, or make it stand out. Style sheets are not read."""

import re
from functools import lru_cache
from itertools import chain, islice

from seospider.pipelines.extract.html.parsing import Element

_HIDING = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|(?<![\w-])opacity\s*:\s*0(?![.\d])"
    r"|(?:text-indent|left|top)\s*:\s*-(?:\d{4}|999)"
)
_NO_ROOM = re.compile(r"(?<![\w-])(?:max-)?(?:height|width)\s*:\s*[01](?:px)?\s*(?:;|$)")
_NO_TYPE = re.compile(r"font-size\s*:\s*(?:0(?![.\d])|1px)")
_COLOUR = re.compile(r"color(?<![\w-]color)\s*:([^;!]+)")
_BACKGROUND = re.compile(r"background(?:-color|-image)?\s*:([^;!]+)")
_RGB = re.compile(r"rgb\((\d{1,3}),(\d{1,3}),(\d{1,3})\)")
_NAMED = {"white": "ffffff", "black": "000000", "red": "ff0000", "blue": "0000ff"}
_GREY = re.compile(r"(..)\1\1|gr[ae]y|inherit|initial|windowtext")
_EMPHATIC = re.compile(
    r"font-weight\s*:\s*(?:bold|[6-9])|font-style\s*:\s*italic"
    r"|font-size\s*:\s*(?:x*-?large|(?:1[89]|[2-9]\d)(?:\.\d+)?p|(?:1\.[2-9]\d*|[2-9][.\d]*)r?em"
    r"|(?:1[2-9]|[2-9]\d)\d%)"
)
_LARGE_FONT = frozenset("4 5 6 7 +1 +2 +3 +4".split())
_LONGEST = 2_000  # characters of a style that are read; more is an embedded picture
_ANCESTORS = 30  # searched for a background; bounds the work on deep pages


def style_of(element: Element) -> str:
    """Its inline style, with what a `font` tag says in the same terms."""
    style = element.get("style", "")
    if element.tag == "font":
        if colour := element.get("color"):
            style += f";color:{colour}"
        if element.get("size") in _LARGE_FONT:
            style += ";font-size:large"
    return style[-_LONGEST:].lower()


@lru_cache(maxsize=1_000)
def is_emphatic(style: str) -> bool:
    colour = _COLOUR.search(style)
    return bool((colour and not _GREY.fullmatch(_colour(colour[1]))) or _EMPHATIC.search(style))


@lru_cache(maxsize=1_000)
def _effects(style: str) -> tuple[bool, bool, str]:
    """Whether it is off the screen, whether its type is too small to see, and its colour."""
    off_screen = _HIDING.search(style) or ("hidden" in style and _NO_ROOM.search(style))
    colour = _COLOUR.search(style)
    return bool(off_screen), bool(_NO_TYPE.search(style)), _colour(colour[1]) if colour else ""


def hides(element: Element, style: str, has_sheets: bool) -> bool:
    is_off_screen, is_tiny, colour = _effects(style)
    if is_off_screen:
        return True
    # A child can set its own size and colour, as editors' markup often does.
    unreadable = is_tiny or (colour and colour in ("transparent", _background(element, has_sheets)))
    return bool(unreadable) and not any(
        style_of(child) or (has_sheets and child.get("class"))
        for child in islice(element.iterdescendants(), _ANCESTORS)
    )


def _background(element: Element, has_sheets: bool) -> str | None:
    """The colour behind an element, or None if a picture or a style sheet may decide it."""
    for node in islice(chain([element], element.iterancestors()), _ANCESTORS):
        if declared := _BACKGROUND.search(node.get("style", "").lower()):
            return _colour(declared[1])
        if node.get("background") or (has_sheets and (node.get("class") or node.get("id"))):
            return None
        if colour := node.get("bgcolor"):
            return _colour(colour.lower())
    return None if has_sheets else _NAMED["white"]


def _colour(value: str) -> str:
    value = value.replace(" ", "").removeprefix("#")
    if rgb := _RGB.fullmatch(value):
        return "".join(f"{int(part):02x}" for part in rgb.groups())
    return _NAMED.get(value) or ("".join(c * 2 for c in value) if len(value) == 3 else value)
