"""Passages that stand alone: the answer above the hits, and those that an assistant is given."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from seospider.index.passages import Part, Passages
from seospider.search.clues import Clues
from seospider.search.marking import Span
from seospider.search.passages import Choice, Found
from seospider.search.signals import Ranked
from seospider.search.snippets import is_whole

LONGEST = 300  # characters of a passage
LONGEST_HEADER = 120  # characters of a table's header that goes with a row
SOURCES = 3  # of the first hits, from which the answer may come
CONFIDENT = 0.63  # the score from which a passage is shown as the answer
# A logistic model of whether a passage answers its query. It was fitted to the questions of the
# campus and the policies, and to as many for the city, some of which no page answers.
BIAS = -0.3
SHARE = 2.7  # of the query, that the passage has with its context and its title
LEAD, MOST_LEAD = 6.1, 0.3  # of its page over the best of the others, as a share of the best score
MISSING = -1.9  # the share of the keywords that its page lacks
NO_FACT = -0.7  # if its first two sentences give none of the kind that is asked for
LENGTH = -0.45  # of its page, as the logarithm of its sentences; in a long one words meet by chance


class Extract(NamedTuple):
    """A passage, by its places in the text of its page's `Passages`."""

    source: Ranked
    spans: list[Span]  # a table's header, if the passage needs it, and then the passage
    heading: Span | None
    score: float


def extracts(hits: Sequence[Ranked], clues: Clues, each: int) -> list[Extract]:
    """Up to `each` passages of every hit, the best first."""
    if not hits:
        return []
    found, chosen = Found([hit.page.passages for hit in hits], clues), []
    best, second = hits[0].score or 1, hits[1].score if hits[1:] else 0
    for hit, choices in zip(hits, found.several(LONGEST, each), strict=True):
        lead = (hit.score - (second if hit is hits[0] else best)) / best
        for choice in (choice for choice in choices if choice.part != Part.TITLE):
            score = _confidence(hit, choice, lead, clues.facts)
            spans = _extent(hit.page.passages, choice, clues.facts)
            chosen.append(Extract(hit, spans, _heading(hit.page.passages, choice), score))
    return sorted(chosen, key=lambda extract: -extract.score)


def _confidence(hit: Ranked, choice: Choice, lead: float, facts: int) -> float:
    page = hit.page.passages
    opening = range(choice.sentence, min(choice.sentence + 2, page.count))
    odds = BIAS + SHARE * choice.share + LENGTH * math.log(page.count)
    odds += LEAD * min(max(lead, -MOST_LEAD), MOST_LEAD)
    odds += MISSING * hit.met.count(False) / (len(hit.met) or 1)
    odds += NO_FACT * bool(facts and not any(page.sentence(n).facts & facts for n in opening))
    return 1 / (1 + math.exp(-odds))


def _extent(page: Passages, choice: Choice, facts: int) -> list[Span]:
    """Whole sentences, from the chosen one up to the next heading. With room to spare it starts
    earlier, though not with a line that gives such a fact of something else."""
    first = last = choice.sentence
    start = end = choice.start
    is_under_a_header = page.sentence(first - page.sentence(first).context).part == Part.ROW
    header = choice.context if is_under_a_header else None
    spans = [header] if header and header[1] - header[0] <= LONGEST_HEADER else []
    room = LONGEST - sum(stop - begin for begin, stop in spans)
    while not is_whole(page, start) and choice.start - start < room / 3:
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


def _heading(page: Passages, choice: Choice) -> Span | None:
    number = choice.sentence
    while (one := page.sentence(number)).part != Part.HEADING:
        if not one.context:
            return None
        number -= one.context
    return (start := page.start_of(number)), start + one.length
