"""What a style does to text: hide it, or make it stand out."""

import re
from collections.abc import Callable
from enum import Enum, auto
from functools import lru_cache
from itertools import chain, islice

from seospider.pipelines.extract.html.parsing import Element

_CLOSED = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_CLEAR = re.compile(r"(?<![\w-])opacity\s*:\s*0?\.?0+(?![.\d])")
_OFF_SCREEN = re.compile(
    r"(?:text-indent|left|top)\s*:\s*-(?:\d{4}|999|(?:99|\d{3})r?em)|(?:left|top)\s*:\s*expression\(\d+-\d{4}"
    r"|(?<![\w-])(?:left|right)\s*:\s*9\d{3}|clip\s*:\s*rect\((?:[\s,]*[01](?:px)?){4}\s*\)"
)
_FAR_OUT = re.compile(r"(?<![\w-])(?:left|top)\s*:\s*-[5-9]\d\dpx")  # for a box that is absolute
_FIXED = re.compile(r"position\s*:\s*fixed")
_PAST_AN_EDGE = re.compile(r"(?<![\w-])(?:left|right|top|bottom)\s*:\s*-(?:[5-9]|\d\d)\d\d+px")
# A centred banner is pulled back by half of its width, and a row of slides by some of them.
_STILL_IN_VIEW = re.compile(r"left\s*:\s*50%|(?<![\w-])width\s*:\s*[2-9]\d{3}")
_FADES_IN = re.compile(r"animation|transition[^;]*opacity")
_NO_ROOM = re.compile(
    r"(?<![\w-])(?:max-)?(?:height|width)\s*:\s*(?:[0-2](?:p[xt])?|0r?em)\s*(?:[;!]|$)"
)
_CLIPS = re.compile(r"overflow(?:-[xy])?\s*:\s*(?:hidden|auto|scroll|clip)")
# A size of 0 is also how a box is given a fixed ratio, or all the room that its row has left.
_HAS_ROOM_ANYWAY = re.compile(
    r"padding-(?:top|bottom)\s*:\s*[\d.]+%|(?<![\w-])flex(?:-grow)?\s*:\s*(?:[1-9]|auto)"
)
_NO_TYPE = re.compile(r"font-size\s*:\s*(?:0(?![.\d])|1px)")
_SETS_TYPE = re.compile("font|color|background")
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
LONGEST_STYLE = 2_000  # characters of a style that are read; more is an embedded picture
_EMBEDDED = re.compile(r"url\([^)]*+\)?", re.IGNORECASE)
_ANCESTORS = 30  # searched for a background; bounds the work on deep pages


class Hiding(Enum):
    CLOSED = auto()  # in the way that a tab or a menu is
    CONCEALED = auto()  # off the screen, too small to read, or in the colour of its background


def style_of(element: Element) -> str:
    """An element's inline style, with a <font> tag's attributes added as CSS."""
    style = element.get("style", "")
    if element.tag == "font":
        if colour := element.get("color"):
            style += f";color:{colour}"
        if element.get("size") in _LARGE_FONT:
            style += ";font-size:large"
    return tidied(style)


def tidied(style: str) -> str:
    return (
        style if len(style) <= LONGEST_STYLE else _EMBEDDED.sub("url()", style)[-LONGEST_STYLE:]
    ).lower()


@lru_cache(maxsize=1_000)
def is_emphatic(style: str) -> bool:
    colour = _COLOUR.search(style)
    return bool((colour and not _GREY.fullmatch(_colour(colour[1]))) or _EMPHATIC.search(style))


@lru_cache(maxsize=1_000)
def _effects(style: str) -> tuple[Hiding | None, bool, str]:
    """How a style hides its element, whether its type is too small to see, and its colour."""
    hiding = None
    is_squeezed = (
        _NO_ROOM.search(style) and _CLIPS.search(style) and not _HAS_ROOM_ANYWAY.search(style)
    )
    is_clear = _CLEAR.search(style) and not _FADES_IN.search(style)
    if _CLOSED.search(style) or is_squeezed or is_clear:
        hiding = Hiding.CLOSED
    elif _OFF_SCREEN.search(style) or ("absolute" in style and _FAR_OUT.search(style)):
        hiding = None if _STILL_IN_VIEW.search(style) else Hiding.CONCEALED
    elif _FIXED.search(style) and _PAST_AN_EDGE.search(style):  # as a drawer waits to slide in
        hiding = Hiding.CLOSED
    colour = _COLOUR.search(style)
    return hiding, bool(_NO_TYPE.search(style)), _colour(colour[1]) if colour else ""


@lru_cache(maxsize=5_000)
def may_hide(style: str) -> bool:
    """Whether a style may hide text, alone or with other rules, such as a white background."""
    hiding, is_tiny, colour = _effects(style)
    background = _BACKGROUND.search(style)
    lost = ("transparent", _NAMED["white"], background and _colour(background[1]))
    return bool(
        hiding or is_tiny or colour in lost or _NO_ROOM.search(style) or _FAR_OUT.search(style)
    )


@lru_cache(maxsize=5_000)
def inline_effects(attribute: str) -> tuple[bool, bool]:
    """Whether a `style` attribute is worth a look by `hiding_of`, and whether it is emphatic."""
    style = tidied(attribute)
    hiding, is_tiny, colour = _effects(style)
    return bool(hiding or is_tiny or colour), is_emphatic(style)


def hiding_of(
    element: Element, style: str, has_sheets: bool, styled: Callable[[Element], str] = style_of
) -> Hiding | None:
    """How `style` hides the element, if it does.

    `styled` gives the styles of other elements, to which unread sheets may add.
    """
    hiding, is_tiny, colour = _effects(style)
    if hiding or not (is_tiny or colour):
        return hiding
    unreadable = is_tiny or colour in ("transparent", _background(element, has_sheets, styled))
    # A child can set its own size and colour, as editors' markup often does.
    is_inherited = (
        unreadable
        and any(map(str.strip, element.itertext()))
        and not any(
            _SETS_TYPE.search(styled(child)) or (has_sheets and child.get("class"))
            for child in islice(element.iterdescendants(), _ANCESTORS)
        )
    )
    return Hiding.CONCEALED if is_inherited else None


def undoes(other: str, style: str) -> bool:
    """Whether an element that `style` hides would be seen with `other` laid over that."""
    pairs = (piece.partition(":") for piece in f"{style};{other}".split(";"))
    merged = ";".join(f"{name}:{value}" for name, value in {n: v for n, _, v in pairs}.items())
    return any(_effects(style)[:2]) and not any(_effects(merged)[:2])


def _background(element: Element, has_sheets: bool, styled: Callable[[Element], str]) -> str | None:
    """The colour behind an element, or None if a picture or a style sheet may decide it."""
    for node in islice(chain([element], element.iterancestors()), _ANCESTORS):
        if declared := _BACKGROUND.search(styled(node)):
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
