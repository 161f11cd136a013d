"""Passages that stand alone: the answer above the hits, and those that an assistant is given."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from seospider.core.page import PageType
from seospider.index.passages import SENTENCE, Part, Passages
from seospider.search.clues import Clues
from seospider.search.intent import Intent
from seospider.search.marking import Span
from seospider.search.passages import Choice, Found
from seospider.search.signals import Ranked
from seospider.search.snippets import is_whole

LONGEST = 300  # characters of a passage
LONGEST_HEADER = 120  # characters of a table's header that goes with a row
SOURCES = 3  # of the first hits, from which the answer may come
CONFIDENT = 0.73  # the score from which a passage is shown as the answer
# A logistic model of whether a passage answers its query. It was fitted to 650 questions about
# the campus, the city and the policies, of which no page answers a fifth.
BIAS = -3.5
SHARE = 2.4  # of the query, that the passage has with its context and its title
TOGETHER = 1.35  # if every keyword is in its first sentence, its heading or its title
KEYWORDS, MOST_KEYWORDS = 1.3, 10  # as a logarithm; the more there are, the less is left to chance
LEAD, MOST_LEAD = 5.1, 0.3  # of its page over the best of the others, as a share of the best score
HEADLINES = -2.05  # if its page is a list or a home page, which only names the answer
MISSING = -0.25  # the share of the keywords that its page lacks
NO_FACT = -0.35  # if its first two sentences lack the kind of fact that is asked for
LENGTH = -0.25  # of its page, as the logarithm of its sentences; in a long one words meet by chance
LATER = -0.5  # for each better passage that its page has


class Extract(NamedTuple):
    """A passage, by its places in the text of its page's `Passages`."""

    source: Ranked
    spans: list[Span]  # a table's header, if the passage needs it, and then the passage
    heading: Span | None
    score: float

    @property
    def has_rows(self) -> bool:
        page, (start, end) = self.source.page.passages, self.spans[-1]
        sentences = np.frombuffer(page.sentences, SENTENCE)
        ends = sentences["length"].cumsum()
        return Part.ROW in sentences["part"][(ends > start) & (ends <= end)]


def extracts(hits: Sequence[Ranked], intent: Intent, clues: Clues, each: int) -> list[Extract]:
    """Up to `each` passages of every hit, none of which overlap, the best first."""
    if not hits:
        return []
    found, chosen = Found([hit.page.passages for hit in hits], clues), []
    best, second = hits[0].score or 1, hits[1].score if hits[1:] else 0
    for hit, choices in zip(hits, found.several(LONGEST, each), strict=True):
        page, taken = hit.page.passages, list[Span]()
        lead = (hit.score - (second if hit is hits[0] else best)) / best
        for choice in (choice for choice in choices if choice.part != Part.TITLE):
            spans, heading = _extent(page, choice, clues.facts), _heading(page, choice)
            start, end = spans[-1]
            if spans[-1] != heading and all(end <= left or right <= start for left, right in taken):
                odds = _odds(hit, choice, heading, intent) + LATER * len(taken)
                odds += LEAD * min(max(lead, -MOST_LEAD), MOST_LEAD)
                chosen.append(Extract(hit, spans, heading, 1 / (1 + math.exp(-odds))))
                taken.append(spans[-1])
    return sorted(chosen, key=lambda extract: -extract.score)


def _odds(hit: Ranked, choice: Choice, heading: Span | None, intent: Intent) -> float:
    page, facts = hit.page.passages, intent.facts
    opening = [*map(page.sentence, range(choice.sentence, min(choice.sentence + 2, page.count)))]
    near = (
        (0, page.text_start),
        heading or (0, 0),
        (choice.start, choice.start + opening[0].length),
    )
    said = "".join("".join(page.folded(*span) for span in near).split())
    return (
        BIAS
        + SHARE * choice.share
        + TOGETHER * all(any(map(said.__contains__, forms)) for forms in intent.forms)
        + KEYWORDS * math.log(min(len(intent.forms), MOST_KEYWORDS) or 1)
        + HEADLINES * (hit.page.page_type != PageType.CONTENT)
        + MISSING * hit.met.count(False) / (len(hit.met) or 1)
        + NO_FACT * bool(facts and not any(one.facts & facts for one in opening))
        + LENGTH * math.log(page.count)
    )


def _extent(page: Passages, choice: Choice, facts: int) -> list[Span]:
    """Whole sentences, from the chosen one up to the next heading. With room to spare the passage
    starts earlier, but not on another line that states the kind of fact asked for."""
    first = last = choice.sentence
    start = end = choice.start
    is_under_a_header = page.sentence(first - page.sentence(first).context).part == Part.ROW
    header = choice.context if is_under_a_header else None
    spans = [header] if header and header[1] - header[0] <= LONGEST_HEADER else []
    room = LONGEST - sum(stop - begin for begin, stop in spans)
    while not _starts_well(page, first, start) and choice.start - start < room / 2:
        first -= 1
        start -= page.sentence(first).length
    while last < page.count and end + (one := page.sentence(last)).length - start <= room:
        is_new = one.part == Part.HEADING and page.sentence(last - 1).part != Part.HEADING
        if end >= choice.end and (is_new or Part.SIDE in (one.part, choice.part)):
            break
        end, last = end + one.length, last + 1
    while choice.part == Part.PROSE and (one := page.sentence(first - 1)).part == Part.PROSE:
        is_another_line = page.folded(start - 1, start) == "\n"
        if end - start + one.length > room or (is_another_line and one.facts & facts):
            break
        start, first = start - one.length, first - 1
    return [*spans, (start, max(end, start + 1))]


def _starts_well(page: Passages, number: int, start: int) -> bool:
    """Whether a passage may start here: not within a sentence, nor within a row."""
    before = page.sentence(number - 1)
    return is_whole(page, start) and not (before.part == Part.ROW and before.reach > before.length)


def _heading(page: Passages, choice: Choice) -> Span | None:
    number = choice.sentence
    while (one := page.sentence(number)).part != Part.HEADING:
        if not one.context:
            return None
        number -= one.context
    return (start := page.start_of(number)), start + one.length
