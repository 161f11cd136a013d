"""Whether a page says anything that its site has not said already.

New words always count. So do new pictures, as in a gallery, and new figures in familiar words, as
in a daily report. But where the page looks like a calendar, or the trail has grown very long, a
date or a number that only repeats the address does not: a script can make those for ever.
"""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import chain, islice
from urllib.parse import unquote

from seospider.core.page import Image, Page
from seospider.core.text import fingerprint
from seospider.core.urls import path_of, site_of
from seospider.core.volatile import without_dates, without_ticking, without_tokens
from seospider.frontier.order import levels
from seospider.store.novelty import Novelty
from seospider.store.urls import Url

MOST_PIECES = 1_000  # remembered from one page
OPENING = 8  # phrases; nearly every page is new within these, so the rest are left until needed
LONG_TRAIL = 25  # clicks

_WORD = re.compile("[A-Za-z0-9]+")
_PHRASE = re.compile(r"[A-Za-z]+(?: [A-Za-z]+){0,3}|[^\W\d_]+")
_CALENDAR = re.compile(
    r"cal(?:endar|\b)|rili|(?:date|day|week|month|year)[=/]"
    r"|(?<!id)=(?:19|2\d)\d\d(?:[-/&]|$|\d\d$)|/(?:19|2\d)\d\d[-/]\d\d?(?:[-/]\d\d?)?(?:/|\.\w+)?$",
    re.IGNORECASE,
)
_CALENDAR_TITLE = re.compile("日[历曆程]|月[历曆]|calendar", re.IGNORECASE)
_BARE_NUMBER = re.compile(r"(?<![A-Za-z\d])-?\d+(?![A-Za-z\d])")
_NUMBER = re.compile(r"-?\d+")


def says_something_new(novelty: Novelty, url: Url, page: Page, today: date) -> bool:
    """Whether the page has new content. It stops at the first new piece, usually early."""

    def any_new(fingerprints: Iterable[int]) -> bool:
        unseen = novelty.unseen(fingerprints)
        novelty.see(dict.fromkeys(sorted(unseen)[:MOST_PIECES], url.id))
        return bool(unseen)

    site, path = site_of(url.url), unquote(path_of(url.url))
    echoes = frozenset(word for word in _WORD.findall(path) if word.isalpha())

    def phrases(lines: Iterable[str]) -> Iterator[int]:
        return chain.from_iterable(_phrases(site, echoes, line) for line in lines)

    content = [page.title, *(block.text for block in page.content)]
    is_calendar = bool(_CALENDAR.search(path) or _CALENDAR_TITLE.search(page.title))
    pictures = [fingerprint(site, _picture_name(image)) for image in page.images]
    new_picture = bool(pictures) and not is_calendar and any_new(pictures)
    if not any_new([fingerprint(site, "\n".join(content))]):
        return new_picture or any_new(phrases(page.aside.split("\n")))
    if (
        new_picture
        or any_new(islice(phrases(content), OPENING))
        or any_new(phrases([*content, *page.aside.split("\n")]))
    ):
        return True
    endless = is_calendar or levels(url.depth) > LONG_TRAIL
    # New figures count only in a line whose wording the site has used before. Otherwise a list of
    # old products would be new each time that it is sorted differently.
    figures = [*_figures(path, content, today, endless=endless)]
    known = [line for line in figures if not any_new([fingerprint(site, _NUMBER.sub("0", line))])]
    return any_new(fingerprint(site, line) for line in known)


def _picture_name(image: Image) -> str:
    """The image's URL, less any timestamp or token that makes a counter new each time."""
    path, _, query = image.url.partition("?")
    return path + (query and re.sub(r"\d{9,}", "", without_tokens(query)))


def _phrases(site: str, echoes: frozenset[str], line: str) -> Iterator[int]:
    """Fingerprints of the line's phrases, leaving out `echoes`, the words of the address."""
    line = without_tokens(line)
    if any(word in line for word in echoes):
        line = _WORD.sub(lambda word: " " if word[0] in echoes else word[0], line)
    return (fingerprint(site, phrase) for phrase in _PHRASE.findall(line))


def _figures(path: str, lines: Iterable[str], today: date, *, endless: bool) -> Iterator[str]:
    echoes = _NUMBER.findall(path)
    masked = set(echoes) if endless or len(_NUMBER.findall(path.partition("?")[2])) > 2 else set()
    for line in filter(_NUMBER.search, lines):
        line = re.sub(r"\S*=\S*", " ", without_tokens(without_ticking(line, today)), flags=re.ASCII)
        if endless:
            line = re.sub(
                r"(?<!\d)(?:[12]?\d|3[01])(?: \d\d?){6,}", " ", without_dates(line)
            )  # a month's grid
        yield _BARE_NUMBER.sub(lambda number: " " if number[0] in masked else number[0], line)
