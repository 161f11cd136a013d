"""Classifying a page as home, list, topic or content, and finding a list page's main list."""

import re
from collections.abc import Set
from itertools import accumulate

from seospider.core.page import Label, PageType
from seospider.core.urls import path_of
from seospider.pipelines.extract.html.boilerplate import ENTRY, byline_under
from seospider.pipelines.extract.html.content import ATTACHMENT, Content
from seospider.pipelines.extract.html.layout import HEADINGS, Layout, Line

_ROOT = re.compile(r"/(?:(?:index|default|main|home)\.\w{2,5})?", re.IGNORECASE)
_TOPIC_PATH = re.compile(r"[/.](?:zt\w{0,4}|zhuanti|specials?|topics?)[/._]", re.IGNORECASE)
_TOPIC_TITLE = re.compile(r"[专專][题題](?:网站?|页|专栏|报道)?(?:$|[\s_|:：】-])")
_DAY = re.compile(r"\d\d[-/.月]\d\d\W*$|^\W*\d{4}[-/.年]\d\d?[-/.月]\d")
_FEWEST_ENTRIES = 4
_ARTICLE = 300  # bytes of prose: two or three sentences
_SUMMARY = 700  # bytes of prose that a list may give to each entry


def is_home(url: str | None) -> bool:
    return bool(url and _ROOT.fullmatch(path_of(url)))


def is_entry(line: Line) -> bool:
    return line.linked >= ENTRY and line.linked * 3 > line.size


def main_list(
    layout: Layout, content: Content, headline: int | None, frame: Set[int]
) -> list[int] | None:
    """The lines of the list that the page exists to show, if it is such a page."""
    rows = _long_list(layout, content, headline, frame) or _short_list(
        layout, content, headline, frame
    )
    return rows and [n for n in rows if n not in frame]


def _short_list(
    layout: Layout, content: Content, headline: int | None, frame: Set[int]
) -> list[int] | None:
    """The rows of a list with few or none, which is recognised by its pager or its dates."""
    lines = layout.lines
    prose = sum(lines[n].prose for n in content.lines)
    pagers = [n for n in frame if lines[n].label is Label.PAGER]
    has_neighbours = any(lines[n].label is Label.NEIGHBOUR for n in frame)
    if prose > _ARTICLE or has_neighbours or _has_byline(lines, headline):
        return None
    end = max(pagers, default=len(lines))
    heads_it = headline is not None and headline < end and not content.parts[lines[headline].box]
    start = (headline or 0) + 1 if heads_it else 0
    rows = [n for n in range(start, end) if n not in frame and not content.parts[lines[n].box]]
    if pagers:
        return rows if not prose or any(lines[n].linked for n in rows) else None
    dated = [
        n
        for n in rows
        if is_entry(lines[n]) and any(_DAY.search(line.text) for line in lines[n : n + 2])
    ]
    is_files = any(ATTACHMENT.search(lines[n].text) for n in dated)
    return list(range(dated[0], dated[-1] + 1)) if dated and not (prose or is_files) else None


def _long_list(
    layout: Layout, content: Content, headline: int | None, frame: Set[int]
) -> list[int]:
    lines, parts = layout.lines, content.parts
    entries = [
        is_entry(line) and not (parts[line.box] or n in frame) for n, line in enumerate(lines)
    ]
    prose = sum(lines[n].prose for n in content.lines if not entries[n])
    within = sum(entries[content.span.start : content.span.stop])
    is_paged = _is_paged(lines, content.span, headline)
    if is_paged and sum(lines[n].label is Label.TEASER for n in content.span) > 1:
        return list(content.span)
    if prose > _ARTICLE:
        fewest = 2 if is_paged else _FEWEST_ENTRIES + 1
        return list(content.span) if _are_summaries(lines, entries, content, prose, fewest) else []
    opens = headline is not None and any(
        lines[n].prose > _ARTICLE / 5 and not entries[n]
        for n in content.lines
        if 0 < n - headline < 8
    )
    if (opens and within < 3 * _FEWEST_ENTRIES) or _has_byline(lines, headline):
        return []
    worths = (
        line.linked if entry else -line.linked - (line.size if parts[line.box] else 0)
        for line, entry in zip(lines, entries, strict=True)
    )
    totals = [0, *accumulate(worths)]
    box = max(reversed(layout.boxes), key=lambda box: totals[box.stop] - totals[box.start])
    if (
        sum(entries[box.start : box.stop]) < _FEWEST_ENTRIES
        or totals[box.stop] - totals[box.start] < 2 * prose
    ):
        return content.lines if _only_links(layout, content) else []
    return [n for n in range(box.start, box.stop) if not parts[lines[n].box] and n != headline]


def _is_paged(lines: list[Line], span: range, headline: int | None) -> bool:
    """Whether a pager ends these lines, and no byline makes it the pager of a long article."""
    around = lines[max(span.stop - 2, 0) : span.stop + 2]
    return any(line.label is Label.PAGER for line in around) and not _has_byline(lines, headline)


def _has_byline(lines: list[Line], headline: int | None) -> bool:
    """Whether a byline follows the headline, as in a notice that is only a picture or a file."""
    if headline is None or lines[headline].size < ENTRY:
        return False
    return byline_under(lines, headline) is not None


def _only_links(layout: Layout, content: Content) -> bool:
    """Whether the content is only links, too short to be told from a menu's."""
    numbers = set(content.lines)
    lines = [layout.lines[n] for n in numbers]
    return (
        sum(anchor.line in numbers for anchor in layout.anchors) > _FEWEST_ENTRIES
        and all(line.is_link or line.box.tag in HEADINGS for line in lines)
        and not any(ATTACHMENT.search(line.text) for line in lines)
    )


def _are_summaries(
    lines: list[Line], entries: list[bool], content: Content, prose: int, fewest: int
) -> bool:
    """Whether the prose comes in short pieces, each under a link to the rest of it."""
    pieces = [0]
    for number in content.span:
        if entries[number] and not lines[number].prose:
            pieces.append(0)
        elif not content.parts[lines[number].box]:
            pieces[-1] += lines[number].prose
    summaries = [piece for piece in pieces[1:] if 0 < piece < _SUMMARY]
    return len(summaries) >= fewest and sum(summaries) > 0.85 * prose and max(pieces) < _SUMMARY


def page_type(url: str | None, html_title: str, is_list: bool) -> PageType:
    if is_home(url):
        return PageType.HOME
    if not is_list:
        return PageType.CONTENT
    topical = _TOPIC_TITLE.search(html_title) or (url and _TOPIC_PATH.search(url))
    return PageType.TOPIC if topical else PageType.LIST
