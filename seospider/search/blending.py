"""Blended results (整合搜索): the few queries whose first page gains a block of one kind of hit."""

import math
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta

from seospider.index.backend import Candidate, Matches
from seospider.index.document import seconds_of
from seospider.index.query.conditions import NOTHING, Equals
from seospider.index.query.filters import IS_A_FILE
from seospider.search.intent import Intent
from seospider.search.ranking import Leaders
from seospider.search.steering import Kind

BLOCK_HITS = 3
STRONG = 0.5  # a hit with this share of the best score is really about the query
# A subject is in the news if this many of its strong hits, and this share of the dated ones,
# are from the last few days.
BURST_HITS, BURST_SHARE, BURST = 3, 1 / 3, timedelta(7)
PICTURE_PAGES = 20  # how many of the best hits with pictures are searched for a matching one

_EARLIEST = seconds_of(datetime.min)
_ILLUSTRATED = Equals("has_images", True)


class Blocks:
    def __init__(self, matches: Matches, intent: Intent, leaders: Leaders, today: date) -> None:
        self._intent, self._leaders = intent, leaders
        self._now = seconds_of(datetime.combine(today, time.max))
        wants_files, wants_pictures = (
            k in intent.suggested for k in (Kind.DOCUMENTS, Kind.PICTURES)
        )
        self._home = matches.top(1, among=Equals("url", intent.home) if intent.home else NOTHING)
        self._files = matches.top(BLOCK_HITS, among=IS_A_FILE if wants_files else NOTHING)
        self._illustrated = matches.top(
            PICTURE_PAGES, intent.order, _ILLUSTRATED if wants_pictures else NOTHING
        )

    def chosen(self) -> Iterator[tuple[Kind, list[Candidate]]]:
        """Each block's pages, of which there may be none."""
        if best := self._leaders.best():
            yield Kind.SITE, self._home()
            yield (
                Kind.DOCUMENTS,
                [one for one in self._files() if one.score >= STRONG * best[0].score],
            )
            yield Kind.NEWS, self._news() if self._intent.subject else []
            yield Kind.PICTURES, self._illustrated()

    def _news(self) -> list[Candidate]:
        dated = [
            one for one in self._leaders.strong(STRONG) if _EARLIEST <= one.published <= self._now
        ]
        needed = max(BURST_HITS, math.ceil(BURST_SHARE * len(dated)))
        is_burst = (
            len(dated) >= needed and dated[needed - 1].published > self._now - BURST.total_seconds()
        )
        return dated[:BLOCK_HITS] if is_burst or Kind.NEWS in self._intent.suggested else []
