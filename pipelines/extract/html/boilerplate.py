"""Labelling each line of a page by its wording and by the structure around it.

On a page with an article, boilerplate loses to its prose anyway. On a page with little or none,
it would be taken for the text.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from seospider.core.labels import Position, wording_of
from seospider.core.page import Label
from seospider.core.titles import HOME, letters, parts_of
from seospider.core.vocabulary import pattern
from seospider.pipelines.extract.html.breadcrumbs import Trail
from seospider.pipelines.extract.html.layout import HEADINGS, Box, Layout, Line

MENU_ITEM = 48  # bytes of link text, at most
MENU_LINE = 3  # links, from which one line is a menu
LONGEST = 450  # bytes of a line in a footer
HEADER = 400  # bytes of prose above the breadcrumbs: a motto, the date and the weather
FOOTER_LINES = 12  # lines at the end of a page that are searched for a legal notice
ENTRY = 18  # bytes of link text in a list: six Chinese characters, more than a menu's item
BYLINE_GAP = 3  # lines from a headline to its byline, at most
ITEM_LINES = 5  # lines in a list entry: a picture, a headline, a teaser, a date and a link
_CONTACT, _CUT_SHORT = (pattern(name, re.IGNORECASE) for name in ("contact", "cut_short"))
CREDITS = (Label.CREDIT, Label.BYLINE, Label.COUNTER)
_NAVIGATION = (Label.PAGER, Label.NEIGHBOUR, Label.MENU)


def label_lines(layout: Layout, trail: Trail, html_title: str) -> set[int]:
    """Give each line its `label`. Returns the page's frame: the lines that only surround it."""
    lines, frame = layout.lines, set[int]()
    above = lines[0] if lines else None
    for number, line in enumerate(lines):
        if line.menu is not None:
            line.label = Label.MENU
            frame.add(number)
        elif (wording := wording_of(line.text)).weighs and line.box.tag != "pre":
            line.label = wording.label
            if line.label in _NAVIGATION:
                frame.add(number)
        elif above and not line.is_link:
            line.label = _label_under(above, line)
        above = line
    names = {letters(name) for name in (*trail.steps, *parts_of(html_title))}
    by_structure = {
        Label.MENU: (*_menus(layout, names), *_column_headings(lines, trail)),
        Label.LEGAL: _footer(lines, trail),
        Label.BREADCRUMB: trail.lines,
    }
    for label, numbers in by_structure.items():
        frame.update(numbers)
        for number in numbers:
            lines[number].label = lines[number].label or label
            lines[number].is_certain = True
    for number in trail.lines:
        lines[number].label = Label.BREADCRUMB
    if trail.lines and sum(line.prose for line in lines[: trail.lines.start]) < HEADER:
        frame.update(range(trail.lines.start))
    return frame


def _label_under(above: Line, line: Line) -> Label:
    """The label of a line whose own wording gives it none, judged by the line above."""
    if above.is_link and _CUT_SHORT.search(line.text[-12:]) and is_under_a_link(line, above):
        return Label.TEASER
    is_a_count = above.label and line.text.isdecimal() and above.label is Label.COUNTER
    return above.label if is_a_count else line.label


def byline_under(lines: list[Line], headline: int | None) -> int | None:
    """The line with the date or the credits of an article, close below its headline."""
    if headline is None:
        return None
    below = range(headline + 1, min(headline + 4 * ITEM_LINES, len(lines)))
    signed = [n for n in below if lines[n].label in CREDITS and not lines[n].is_link]
    # Where several follow links, they belong to the entries of a list.
    places = [
        (lines[n].box.tag, lines[n].box.place)
        for n in signed
        if any(one.linked >= ENTRY for one in lines[max(n - 2, headline + 1) : n])
    ]
    is_a_list = len(places) == len(signed) > 2 and len(set(places)) == 1
    return signed[0] if signed and signed[0] - headline <= BYLINE_GAP and not is_a_list else None


def is_doubtful(line: Line) -> bool:
    """Whether a line's wording makes it boilerplate at the head of a text but not amid it."""
    wording = wording_of(line.text)
    return bool(wording.at(Position.HEAD)) and not wording.at(Position.MIDDLE)


def is_under_a_link(line: Line, above: Line) -> bool:
    """Whether a line shares a small box with a link above it that is another page's headline."""
    if line.is_link or above.linked < ENTRY:
        return False
    item = _list_of(line)
    return item is _list_of(above) and item.stop - item.start <= ITEM_LINES


def _footer(lines: list[Line], trail: Trail) -> range:
    """The largest box around the last legal notice that has only notices, contacts and links."""
    last = (line for line in lines[: -FOOTER_LINES - 1 : -1] if line.size < LONGEST)
    box = next((line.box for line in last if line.label is Label.LEGAL), None)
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
        return bool(line.menu)
    is_notice = line.label is Label.LEGAL
    return is_notice or line.is_alt or _is_item(line) or bool(_CONTACT.search(line.text))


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
    """A link's text, normalised for comparison, or None for a link to the home page."""
    return None if HOME.fullmatch(text) else letters(text)


def _list_of(line: Line) -> Box:
    """The nearest box that holds other lines too."""
    box = line.box
    while box.parent and box.stop - box.start < 2:
        box = box.parent
    return box


def _column_headings(lines: list[Line], trail: Trail) -> Iterator[int]:
    """The lines that repeat a breadcrumb's column name over a side menu or over the text."""
    names = {None, *map(letters, trail.steps)}
    for number in range(trail.lines.stop, len(lines)) if trail.steps else ():
        if lines[number].prose:
            return
        text = lines[number].text
        if len(text) <= MENU_ITEM and _name_of(text) in names:
            yield number
