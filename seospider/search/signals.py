"""What the final ranking adds to the leading candidates. Each is a share of the best score."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from seospider.core.page import PageType
from seospider.core.text import fold
from seospider.core.titles import letters, unnumbered
from seospider.index.features import Features
from seospider.search.intent import Intent
from seospider.search.steering import Kind

# Each of these outweighs all that follow it.
PINNED, HOME = 10.0, 3.0
# Tuned on the campus benchmark, where the best of several nearby values differ by a query or two.
UNIT, TITLE, COLUMN, PART_OF_NAME = 1.2, 0.5, 0.8, 0.3
LATEST, LATEST_HALF_LIFE = 1.5, timedelta(90)
KIND, CLOSENESS = 0.2, 0.1
CLOSE = 8  # characters between two words that are still close: about one Chinese clause
STEEPNESS = 4  # a title with two characters for each of the query's gets a sixteenth of TITLE


class _Wording(NamedTuple):
    characters: frozenset[str]
    is_numbered: bool

    def agreement(self, page: Features) -> float:
        """0 unless the title has all its characters, and 1 if it has no others."""
        title = set(page.title_letters if self.is_numbered else page.bare_title)
        return (len(self.characters) / len(title)) ** STEEPNESS if self.characters <= title else 0


class Signals:
    """Those that depend on no other page, for a query that is worded in one of these ways."""

    def __init__(self, intent: Intent, wordings: Sequence[str]) -> None:
        self._intent, self._names = intent, wordings
        texts = {*wordings, letters(fold(intent.typed))} - {""}
        self._wordings = [_Wording(frozenset(one), unnumbered(one) != one) for one in texts]
        self._neighbours = [*pairwise(intent.words)]
        self._wants_files = Kind.DOCUMENTS in intent.asked
        self._wants_pictures = Kind.PICTURES in intent.asked

    def of(self, page: Features) -> dict[str, float]:
        intent, names, signals = self._intent, self._names, {}
        if page.url in intent.pins:
            signals["pinned"] = PINNED * (len(intent.pins) - intent.pins.index(page.url))
        if page.url == intent.home:
            signals["home page"] = HOME
        elif page.page_type == PageType.HOME and not intent.home:
            signals["home page"] = PART_OF_NAME * any(one in page.site_name for one in names)
        if page.page_type == PageType.LIST:
            signals["column"] = COLUMN * (
                page.title_letters in names or page.column_letters in names
            )
        agreement = max([wording.agreement(page) for wording in self._wordings], default=0)
        signals["whole title"] = TITLE * (agreement == 1 if intent.browsed else agreement)
        if self._neighbours:
            signals["closeness"] = CLOSENESS * self._closeness(page)
        is_a_wanted_file = self._wants_files and page.filetype != "html"
        if is_a_wanted_file or (self._wants_pictures and page.has_images):
            signals["kind"] = KIND
        return signals

    def _closeness(self, page: Features) -> float:
        """The share of the query's neighbouring words that the page has close together."""
        text = f"{page.title}{' ' * 2 * CLOSE}{page.opening}"
        return sum([_are_close(text, *pair) for pair in self._neighbours]) / len(self._neighbours)


def _are_close(text: str, first: str, second: str) -> bool:
    at = text.find(first) if second in text else -1
    while at >= 0:
        start, end = max(at - CLOSE - len(second), 0), at + len(first) + CLOSE + len(second)
        if text.find(second, start, end) >= 0:
            return True
        at = text.find(first, at + 1)
    return False


def recency(pages: Sequence[Features]) -> list[float]:
    """It is reckoned from the newest of them, since a site's latest may be from long ago."""
    days = [page.local_time for page in pages]
    newest = max((day for day in days if day <= datetime.now()), default=datetime.max)
    return [LATEST * 0.5 ** (abs(newest - day) / LATEST_HALF_LIFE) for day in days]
