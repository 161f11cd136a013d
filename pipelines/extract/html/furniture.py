"""The lines that only help a visitor get around, whatever their markup calls them.

On a page with an article they lose to its prose anyway. On a page with little or none, they would
be taken for the text.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from seospider.core.titles import HOME, letters, parts_of
from seospider.pipelines.extract.html.breadcrumbs import Trail
from seospider.pipelines.extract.html.layout import HEADINGS, Layout, Line
from seospider.pipelines.extract.html.vocabulary import LEGAL

MENU_ITEM = 48  # bytes of link text, at most
MENU_LINE = 3  # links, from which one line is a menu
LONGEST = 450  # bytes of a pager, or of two headlines with their labels
HEADER = 400  # bytes of prose above the trail: a motto, the date and the weather
FOOTER_LINES = 12  # from the end, where its legal notice is looked for

_PAGER = re.compile(
    r"(?:[首上下尾末前后後每本此]一?[页頁]|第一[页頁]|最[后後]一[页頁]|[页頁][码碼次]|当前|跳?[转轉][到至]?|[总總]?共有?|[总總][数數计計]"
    r"|[记記][录錄]|显示|确定|[第到分条條篇项項个页頁]|first|prev(?:ious)?|next|last|pages?|total|records?|of|go|per|number|jump|to"
    r"|[\W\d_])++",
    re.IGNORECASE,
)
_PAGER_SIGN = re.compile(
    r"[上下尾末每]一?[页頁]|[页頁][码碼次]|共\W?\d+ ?[条條页頁]|next|prev|per page|page ?number",
    re.I,
)
_NEIGHBOUR = re.compile(
    r"\W{0,3}(?:[上下前后後]一[篇条條則则](?!\w.*。)|(?:previous|next)(?: \w+)? ?[:：])", re.I
)
_OUTWARD = re.compile(r"\W*(?:友情[链鏈連][接結]|(?:查看)?更多\W*$)")
_CONTACT = re.compile(
    r"地址|[邮郵][编編箱]|[电電][话話]|[传傳]真|技术支持|[主承][办辦]|访问|address|tel|e-?mail|fax|copyright",
    re.IGNORECASE,
)


class Furniture:
    def __init__(self, layout: Layout, trail: Trail, html_title: str) -> None:
        lines = layout.lines
        short = [
            (n, line)
            for n, line in enumerate(lines)
            if line.size < LONGEST and line.box.tag != "pre"
        ]
        signs = [(n, sign) for n, line in short if (sign := _sign_of(line.text))]
        self.pager = {n for n, sign in signs if sign is _PAGER}
        self.neighbours = [n for n, sign in signs if sign is _NEIGHBOUR]
        self.lines = {
            *trail.lines,
            *self.pager,
            *_with_titles(lines, self.neighbours),
            *_footer(lines, trail),
        }
        if trail.lines and sum(line.prose for line in lines[: trail.lines.start]) < HEADER:
            self.lines.update(range(trail.lines.start))
        self.lines.update(n for n, sign in signs if sign is _OUTWARD and not lines[n].prose)
        names = {letters(name) for name in (*trail.steps, *parts_of(html_title))}
        self.lines.update(_menus(layout, names))
        self.lines.update(_column_headings(lines, trail))


@lru_cache(maxsize=5_000)  # a site repeats its menus on every page
def _sign_of(text: str) -> re.Pattern[str] | None:
    """The kind of furniture that the text reads as."""
    if _PAGER.fullmatch(text) and _PAGER_SIGN.search(text):
        return _PAGER
    return _NEIGHBOUR if _NEIGHBOUR.match(text) else _OUTWARD if _OUTWARD.match(text) else None


def _with_titles(lines: list[Line], labels: list[int]) -> Iterator[int]:
    """上一篇 may have the other page's title on a line of its own."""
    for number in labels:
        yield number
        if not lines[number].linked and any(
            line.is_link for line in lines[number + 1 : number + 2]
        ):
            yield number + 1


def _footer(lines: list[Line], trail: Trail) -> range:
    """The largest box around the last legal notice that has only notices, contacts and links."""
    last = (line for line in lines[: -FOOTER_LINES - 1 : -1] if line.size < LONGEST)
    box = next(
        (line.box for line in last if LEGAL.search(line.text) or "copyright" in line.text.lower()),
        None,
    )
    footer = range(0)
    while (
        box
        and box.start > trail.lines.stop
        and all(map(_suits_a_footer, lines[box.start : box.stop]))
    ):
        footer, box = range(box.start, box.stop), box.parent
    return footer


def _suits_a_footer(line: Line) -> bool:
    if line.size > LONGEST or line.box.tag in HEADINGS:
        return False
    return (
        line.is_alt or bool(_CONTACT.search(line.text) or LEGAL.search(line.text)) or _is_item(line)
    )


def _is_item(line: Line) -> bool:
    return line.is_link and line.linked <= MENU_ITEM and not line.prose


def _menus(layout: Layout, names: set[str]) -> Iterator[int]:
    """Runs of short links, among which is the home page, this page or a column that it is in."""
    lines, counts, telling = layout.lines, Counter[int](), set()
    for anchor in layout.anchors:
        if anchor.line is not None and len(anchor.text) <= MENU_ITEM:
            counts[anchor.line] += 1
            if (name := _name_of(anchor.text)) is None or name in names:
                telling.add(anchor.line)

    def run_of(n: int) -> object:
        if not (0 <= n < len(lines) and lines[n].is_link):
            return None
        return _list_of(lines[n]) if _is_item(lines[n]) or counts[n] >= MENU_LINE else None

    stop = 0
    for number in sorted(telling):
        if number >= stop and (box := run_of(number)):
            start, stop = number, number + 1
            while run_of(start - 1) is box:
                start -= 1
            while run_of(stop) is box:
                stop += 1
            yield from range(start, stop)


@lru_cache(maxsize=5_000)
def _name_of(text: str) -> str | None:
    """None for a link to the home page."""
    return None if HOME.fullmatch(text) else letters(text)


def _list_of(line: Line) -> object:
    """The nearest box that holds other lines too."""
    box = line.box
    while box.parent and box.stop - box.start < 2:
        box = box.parent
    return box


def _column_headings(lines: list[Line], trail: Trail) -> Iterator[int]:
    """The names of its columns, where they are repeated over a side menu or over the text."""
    names = {None, *map(letters, trail.steps)}
    for number in range(trail.lines.stop, len(lines)) if trail.steps else ():
        if lines[number].prose:
            return
        text = lines[number].text
        if len(text) <= MENU_ITEM and _name_of(text) in names:
            yield number
