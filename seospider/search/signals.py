"""What the final ranking adds to the leading candidates. Each is a share of the best score."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from itertools import pairwise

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
OPENING = 5_000  # characters of a page in which words are looked for side by side
STEEPNESS = 4  # a title with two characters for each of the query's gets a sixteenth of TITLE
_HOME_PAGE, _LIST = PageType.HOME.value, PageType.LIST.value


class Signals:
    """Those that depend on no other page, for a query that is worded in one of these ways."""

    def __init__(self, intent: Intent, wordings: Sequence[str], best: float) -> None:
        self._intent, self._names, self._best = intent, wordings, best
        texts = {*wordings, letters(fold(intent.typed))} - {""}
        self._wordings = [(frozenset(one), unnumbered(one) != one) for one in texts]
        self._neighbours = [*pairwise(intent.words)]
        self._wants_files = Kind.DOCUMENTS in intent.asked
        self._wants_pictures = Kind.PICTURES in intent.asked

    def add_to(self, page: Features, add: Callable[[str, float], None]) -> None:
        intent, names, best = self._intent, self._names, self._best
        if page.url in intent.pins:
            add("pinned", best * PINNED * (len(intent.pins) - intent.pins.index(page.url)))
        if page.url == intent.home:
            add("home page", best * HOME)
        elif page.page_type == _HOME_PAGE and not intent.home:
            add(
                "home page", best * PART_OF_NAME * any(one in fold(page.site_name) for one in names)
            )
        if page.page_type == _LIST and (
            page.title_letters in names or page.column_letters in names
        ):
            add("column", best * COLUMN)
        if agreement := self._agreement(page):
            add("whole title", best * TITLE * (agreement == 1 if intent.browsed else agreement))
        if self._neighbours:
            add("closeness", best * CLOSENESS * self._closeness(page))
        is_a_wanted_file = self._wants_files and page.filetype != "html"
        if is_a_wanted_file or (self._wants_pictures and page.has_images):
            add("kind", best * KIND)

    def _agreement(self, page: Features) -> float:
        """0 unless the title has all of a wording's characters, and 1 if it has no others."""
        most = 0.0
        for characters, is_numbered in self._wordings:
            title = page.title_letters if is_numbered else page.bare_title
            if all(map(title.__contains__, characters)):
                most = max(most, (len(characters) / len(set(title))) ** STEEPNESS)
        return most

    def _closeness(self, page: Features) -> float:
        """The share of the query's neighbouring words that the page has close together."""
        title, text, close = page.folded_title, None, 0
        for first, second in self._neighbours:
            if not _are_close(title, first, second):
                if text is None:
                    start, end = page.passages.text_start, page.passages.text_end
                    text = page.passages.folded(start, min(end, start + OPENING))
                if not _are_close(text, first, second):
                    continue
            close += 1
        return close / len(self._neighbours)


def _are_close(text: str, first: str, second: str) -> bool:
    """Each search starts near the last find of the other word, so a common word costs little."""
    at = text.find(first)
    while at >= 0:
        if (other := text.find(second, max(at - CLOSE - len(second), 0))) < 0:
            return False
        if other <= at + len(first) + CLOSE:
            return True
        at = text.find(first, other - CLOSE - len(first))
    return False


def recency(pages: Sequence[Features]) -> list[float]:
    """It is reckoned from the newest of them, since a site's latest may be from long ago."""
    days = [page.local_time for page in pages]
    newest = max((day for day in days if day <= datetime.now()), default=datetime.max)
    return [LATEST * 0.5 ** (abs(newest - day) / LATEST_HALF_LIFE) for day in days]
