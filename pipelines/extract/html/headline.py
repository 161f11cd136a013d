"""The headline: the line on the page that the <title> repeats, without the site's name."""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from seospider.core.page import MAX_LABEL, Source
from seospider.core.titles import (
    SEPARATOR,
    SITE_ENDING,
    SITE_NAME,
    is_name_of_a_body,
    letters,
    looks_like_a_site,
)
from seospider.pipelines.extract.html.byline import is_byline
from seospider.pipelines.extract.html.dates import date_in
from seospider.pipelines.extract.html.layout import HEADINGS, Layout, Line
from seospider.pipelines.extract.html.parsing import first
from seospider.pipelines.extract.html.parts import Part

_TRAIL = re.compile(r"\s[>〉›»→＞]")
_LONGEST = 80  # characters of a headline that is known only by its place
_RANK = {"h1": 2.0, **dict.fromkeys(HEADINGS - {"h1"}, 1.5)}


class Headline(NamedTuple):
    text: str
    line: int | None  # where it stands, if it is on the page
    source: Source = Source.HEADLINE


def without_site(title: str, site: str = "") -> str:
    """The longest part of a <title> that does not look like a site's name, and all before it."""
    pieces = SEPARATOR.split(title)
    parts = [n for n in range(0, len(pieces), 2) if pieces[n].strip()]
    if len(parts) < 2:
        return title

    def is_site(n: int) -> bool:
        part = pieces[n].strip()
        return part == site or looks_like_a_site(part)

    opening, ending = (len(pieces[n]) for n in (parts[0], parts[-1]))
    dwarfed = len(parts) == 2 and ending > 2 * max(opening, SITE_NAME / 2) and not title.isascii()
    leads = (is_site(parts[0]) or dwarfed) and not SITE_ENDING.search(pieces[parts[-1]])
    rest = parts[1:] if leads else parts[:-1]
    longest = max(rest, key=lambda n: (not is_site(n), len(pieces[n])))
    return "".join(pieces[rest[0] : longest + 1]).strip()


def _opening(title: str) -> str:
    """The first part of a title, where keywords or a long column name follow the headline."""
    part = SEPARATOR.split(title, maxsplit=1)[0]
    return part if len(part) > SITE_NAME / 2 and not SITE_ENDING.search(part) else title


def given_headline(layout: Layout, title: str, source: Source) -> Headline:
    """Locate a title that is already known, at the most prominent line that repeats it."""
    wanted, longest = letters(title), len(title) + SITE_NAME
    places = (
        (_prominence(line) - line.is_link, -number)
        for number, line in enumerate(layout.lines)
        if len(wanted) <= len(line.text) <= longest and letters(line.text) == wanted
    )
    best = max(places, default=None)
    return Headline(title, best and -best[1], source)


def find_headline(layout: Layout, html_title: str, meta: dict[str, list[str]]) -> Headline:
    site = first(meta, "og:site_name", "sitename")
    declared = without_site(first(meta, "og:title"), site)
    plain = without_site(html_title, site)
    titles = {letters(title) for title in (declared, plain, _opening(plain))} - {""}
    whole = letters(html_title)
    longest = max(len(html_title), len(declared)) + SITE_NAME
    shortest = min(map(len, titles), default=0) * 0.4
    # A line that repeats more than half of a title has the letter in its middle.
    middles = {title[len(title) // 2] for title in titles}
    is_only_a_name = len(plain) <= SITE_NAME and is_name_of_a_body(plain) and not declared
    best, found = 0.0, None
    for number, line in enumerate(layout.lines):
        if not shortest <= len(line.text) <= longest or line.is_alt:
            continue
        if line.linked and line.box.tag not in HEADINGS:
            continue
        if not any(map(line.text.lower().__contains__, middles)):
            continue
        if line.text.endswith("。") and line.text not in html_title:
            continue
        if looks_like_a_site(line.text) and (
            line.linked or line.box.part or line.box.tag not in HEADINGS
        ):
            continue
        if len(_TRAIL.findall(line.text)) > 1 and line.text not in html_title:
            continue  # breadcrumbs, which end with the headline
        said = letters(line.text)
        adds_words = line.box.tag not in HEADINGS and said not in whole + letters(declared)
        if adds_words and (line.prose or is_only_a_name):
            continue  # a sentence about the title, or 版权所有 and the site's name
        match = max((_similarity(said, title, whole) for title in titles), default=0)
        if match > 0.5 and (score := match * _prominence(line)) > best:
            best, found = score, number
    if found is not None and layout.lines[found].text != html_title:
        return Headline(layout.lines[found].text[:MAX_LABEL], found)
    if found is not None and (best >= _RANK["h2"] or plain == html_title):
        return Headline(html_title, found)
    return Headline(declared or plain, None, Source.META if declared else Source.TITLE_TAG)


def _similarity(said: str, title: str, whole: str) -> float:
    if said in title:
        return len(said) / len(title)
    if title in said:
        return 1 if said in whole else len(title) / len(said)
    return 0


def _prominence(line: Line) -> float:
    if line.box.part is Part.NAVIGATION:
        return 0.5
    styled = line.emphasis or "tit" in line.box.classes.lower()
    return _RANK.get(line.box.tag, 1.3 if styled else 1.0)


def headings_over(layout: Layout, start: int, html_title: str) -> Iterator[Headline]:
    """The headings just above the content, nearest first, in case <title> is no headline."""
    # A heading under the first paragraph is a section's.
    opens_with_prose = layout.lines[start].text.endswith("。")
    last = start if opens_with_prose else min(start + 1, len(layout.lines) - 1)
    for number in range(last, max(start - 8, -1), -1):
        line = layout.lines[number]
        if line.is_link or line.label or line.box.part or line.is_alt or line.text in html_title:
            continue
        bold = line.emphasis == (line.text,) and number < start
        titled = bold or line.box.tag in HEADINGS or "tit" in line.box.classes.lower()
        if titled and (len(line.text) > 5 or not html_title) and not is_byline(line):
            yield Headline(line.text[:MAX_LABEL], number)


def heading_with_byline(layout: Layout, lines: range, frame: Container[int]) -> Headline | None:
    """The line over the one dated byline among `lines`, if it opens the text."""
    shown = [(n, line) for n in lines if not (line := layout.lines[n]).is_alt]
    dated = [
        place for place, (_, line) in enumerate(shown) if is_byline(line) and date_in(line.text)
    ]
    if not dated or not dated[0] or dated[-1] - dated[0] > 1:  # several dates are a list's
        return None
    *earlier, (number, line) = shown[: dated[0]]
    if any(other.prose and n not in frame and not other.box.part for n, other in earlier):
        return None
    is_text = line.text.endswith("。") or is_byline(line) or not 4 <= len(line.text) <= _LONGEST
    if is_text or line.is_link or line.box.part or number in frame:
        return None
    return Headline(line.text, number)
