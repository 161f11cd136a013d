"""What the final ranking adds to the leading candidates. Each is a share of the best score."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import pairwise

from seospider.core.page import PageType
from seospider.core.text import fold
from seospider.core.titles import letters, unnumbered
from seospider.index.document import Document
from seospider.search.intent import Intent
from seospider.search.steering import Kind

# Each of these outweighs all that follow it.
PINNED, HOME = 10.0, 3.0
# Tuned on the campus benchmark, where the best of several nearby values differ by a query or two.
UNIT, TITLE, COLUMN, PART_OF_NAME = 1.2, 0.5, 0.8, 0.3
LATEST, LATEST_HALF_LIFE = 1.5, timedelta(90)
KIND, CLOSENESS = 0.2, 0.1
CLOSE = 8  # characters between two words that are still close: about one Chinese clause
SCANNED = 5_000  # characters of a page, in which they are looked for
STEEPNESS = 4  # a title with two characters for each of the query's gets a sixteenth of TITLE


def signals_of(page: Document, intent: Intent, *, is_in_unit: bool) -> dict[str, float]:
    """Those that depend on no other page."""
    wordings = [intent.subject_in_unit] if is_in_unit else intent.wordings
    pins = intent.pins[intent.pins.index(page.url) :] if page.url in intent.pins else ()
    title = fold(page.title)
    is_column = page.page_type == PageType.LIST and any(
        letters(name) in wordings for name in (title, fold(page.column))
    )
    is_home = page.page_type == PageType.HOME and not intent.home
    is_asked_for = {Kind.DOCUMENTS: page.filetype != "html", Kind.PICTURES: page.has_images}
    agreement = max(_agreement(title, one) for one in (*wordings, letters(fold(intent.typed))))
    return {
        "pinned": PINNED * len(pins),
        "home page": HOME * (page.url == intent.home)
        or PART_OF_NAME * (is_home and any(one in fold(page.site_name) for one in wordings)),
        "column": COLUMN * is_column,
        "whole title": TITLE * (agreement == 1 if intent.browsed else agreement),
        "closeness": CLOSENESS * _closeness(page, intent.words),
        "kind": KIND * any(map(is_asked_for.get, intent.asked)),
    }


def _closeness(page: Document, words: Sequence[str]) -> float:
    """The share of the query's neighbouring words that the page has close together."""
    if len(words) < 2:
        return 0
    text = fold(f"{page.title}{' ' * 2 * CLOSE}{page.text[:SCANNED]}")
    return sum(_are_close(text, *pair) for pair in pairwise(words)) / (len(words) - 1)


def _are_close(text: str, first: str, second: str) -> bool:
    at = text.find(first) if second in text else -1
    while at >= 0:
        start, end = max(at - CLOSE - len(second), 0), at + len(first) + CLOSE + len(second)
        if text.find(second, start, end) >= 0:
            return True
        at = text.find(first, at + 1)
    return False


def _agreement(title: str, wording: str) -> float:
    """0 unless the title has all the query's characters, and 1 if it has no others."""
    if not wording or not set(wording) <= set(title):
        return 0
    is_numbered = unnumbered(wording) != wording
    ours, theirs = set(wording), set(letters(title) if is_numbered else unnumbered(title))
    return (len(ours) / len(theirs)) ** STEEPNESS if ours <= theirs else 0


def recency(pages: Sequence[Document]) -> list[float]:
    """It is reckoned from the newest of them, since a site's latest may be from long ago."""
    days = [page.local_time for page in pages]
    newest = max((day for day in days if day <= datetime.now()), default=datetime.max)
    return [LATEST * 0.5 ** (abs(newest - day) / LATEST_HALF_LIFE) for day in days]
