"""What the final ranking adds to the leading candidates.

Some signals are a share of the best candidate's score. The others decide between pages when the
query is vague: a query of one word, which a hundred pages have, wants the evergreen guide among
them, while a long one that a news item matches closely wants that item. So they are a share of that
score only up to `VAGUE`, and count for less and less beyond it.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from string import digits

from msgspec import Struct

from seospider.core.genre import Genre
from seospider.core.page import PageType
from seospider.core.text import fold
from seospider.core.titles import letters, unnumbered
from seospider.index.backend import Key
from seospider.index.features import Features
from seospider.search.intent import Intent
from seospider.search.passages import Choice
from seospider.search.steering import Kind

UNIT, TITLE, COLUMN, PART_OF_NAME, KIND = 1.3, 0.7, 0.8, 0.8, 0.2
LATEST, LATEST_HALF_LIFE = 1.5, timedelta(90)
STEEPNESS = 4  # a title with two characters for each of the query's gets a sixteenth of TITLE
# The rest were fitted together, to the questions of the campus benchmark and as many for the city.
VAGUE = 20.0  # about the best score for a query of two common words
IN_TITLE, WORDED_ALIKE, PASSAGE, OWN_PASSAGE = 0.2, 0.6, 0.35, 0.12
COVERAGE, IN_COLUMN, ANSWER, CURRENT, OLD = 0.45, 0.12, 0.75, 0.3, timedelta(3650)
GENRES: dict[str, float] = dict.fromkeys(Genre, 0.55) | {
    Genre.SERVICE: 0.9,
    Genre.NOTICE: 0.7,
    Genre.NEWS: 0.1,
    Genre.TENDER: 0.0,
}
STANDING, NAME = 0.4, 8  # for a title of up to so many letters, which is a name and no headline

_HOME_PAGE, _LIST = PageType.HOME.value, PageType.LIST.value


class Ranked(Struct, gc=False):
    key: Key
    page: Features
    met: list[bool]  # for each of the query's keywords
    score: float
    signals: dict[str, float]  # what `score` has beyond the back end's
    passage: Choice | None = None  # its best passage, if that has been looked for

    def add(self, name: str, part: float) -> None:
        if part > 0:
            self.score += part
            self.signals[name] = part

    def multiply(self, factor: float) -> None:
        self.score *= factor
        self.signals = {name: part * factor for name, part in self.signals.items()}


class Signals:
    """The signals of one query. `shares` has each keyword's share, and `best` the top score."""

    def __init__(self, intent: Intent, shares: Sequence[float], best: float) -> None:
        self._intent, self._shares, self._best = intent, shares, best
        self._open = min(best, VAGUE)
        typed = letters(fold(intent.typed))
        self._typed = frozenset(typed).difference(digits)  # which say nothing out of their order
        self._idle = self._typed.difference(fold(intent.subject)) if intent.is_question else ()
        self._wordings = {
            names: [(frozenset(one), unnumbered(one) != one) for one in {*names, typed} if one]
            for names in (intent.wordings, (intent.subject_in_unit,))
        }
        self._wants_files = Kind.DOCUMENTS in intent.asked
        self._wants_pictures = Kind.PICTURES in intent.asked

    def add_names(self, one: Ranked, *, is_in_unit: bool) -> None:
        """Add the bonuses for a page that the query names: by site, column, title or kind."""
        intent, best, page = self._intent, self._best, one.page
        names = (intent.subject_in_unit,) if is_in_unit else intent.wordings
        if page.page_type == _HOME_PAGE and not (intent.home or intent.unit):
            own = letters(fold(page.site_name))
            is_called = any(
                name in own or (name.endswith(own) and 2 * len(own) > len(name)) for name in names
            )
            one.add("home page", best * PART_OF_NAME * is_called)
        if page.page_type == _LIST and (
            page.title_letters in names or page.column_letters in names
        ):
            one.add("column", best * COLUMN)
        most = 0.0
        for characters, is_numbered in self._wordings[names]:
            title = page.title_letters if is_numbered else page.bare_title
            if all(map(title.__contains__, characters)):
                most = max(most, (len(characters) / len(set(title))) ** STEEPNESS)
        one.add("whole title", best * TITLE * (most == 1 if intent.browsed else most))
        is_a_wanted_file = self._wants_files and page.filetype != "html"
        if is_a_wanted_file or (self._wants_pictures and page.has_images):
            one.add("kind", best * KIND)

    def add_words(self, one: Ranked) -> None:
        """Add the bonuses for how much of the query the page, its title and its column have."""
        title, column = one.page.title_letters, one.page.column_letters
        covered = in_column = 0.0
        for share, is_met in zip(self._shares, one.met, strict=True):
            covered += share * is_met
        for share, forms in zip(self._shares, self._intent.forms if column else (), strict=False):
            in_column += share * any(map(column.__contains__, forms))
        one.add("coverage", self._open * (COVERAGE * covered + IN_COLUMN * in_column))
        if shared := sum(map(title.__contains__, self._typed)):
            # A title may ask the very question, as in a list of common ones.
            alike = sum(map(title.__contains__, self._idle)) / len(self._typed)
            one.add(
                "wording",
                self._best * (IN_TITLE + WORDED_ALIKE * alike) * shared / len(self._typed),
            )

    def add_standing(self, pages: Sequence[Ranked]) -> None:
        """Add the bonuses for being a guide rather than a mention, and for being recent."""
        intent, now = self._intent, datetime.now()
        days = [one.page.local_time for one in pages if one.page.local_time <= now]
        newest, weight = max(days, default=now), self._open**2 / self._best
        for one in pages:
            page = one.page
            is_named = len(page.title_letters) <= NAME and page.page_type != _HOME_PAGE
            genre = Genre.SERVICE if page.genre in intent.genres else page.genre
            one.add("category", weight * (GENRES[genre] + STANDING * is_named))
            if not intent.year:
                age = (newest - page.local_time) / OLD if page.iso_published else 0
                one.add("current", self._open * CURRENT * min(1 - age, 1))

    def add_passage(self, one: Ranked, passage: Choice) -> None:
        one.passage = passage
        one.add(
            "closeness", self._best * (PASSAGE * passage.share + OWN_PASSAGE * passage.own_share)
        )
        one.add("answer", self._open * ANSWER * passage.share * passage.has_fact)


def put_named_first(pages: Sequence[Ranked], intent: Intent) -> None:
    """The owner's pins in their order, then the page at the address that the query is, then the
    home page of the unit that it names."""
    named = dict.fromkeys(intent.pins, "pinned")
    for url in intent.addressed:
        named.setdefault(url, "address")
    named.setdefault(intent.home, "home page")
    best = max(one.score for one in pages) or 1
    for one in pages:
        if name := named.get(one.page.url):
            one.add(name, best * (1 + len(named) - [*named].index(one.page.url)) - one.score)


def recency(pages: Sequence[Features]) -> list[float]:
    """Each page's bonus, reckoned from the newest page, since a site's latest may be old."""
    days = [page.local_time for page in pages]
    newest = max((day for day in days if day <= datetime.now()), default=datetime.max)
    return [LATEST * 0.5 ** (abs(newest - day) / LATEST_HALF_LIFE) for day in days]
