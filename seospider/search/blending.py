"""Blended results (整合搜索): the few queries whose first page gains a block of one kind of hit."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta

from seospider.index.backend import Candidate, Matches
from seospider.index.query.conditions import Between, Equals, Not
from seospider.search.intent import Intent
from seospider.search.steering import Kind

BLOCK_HITS = 3
STRONG = 0.5  # a hit with this share of the best score is really about the query
# A subject is in the news if this many of its strong hits, and this share of the dated ones,
# are from the last few days.
BURST_HITS, BURST_SHARE, BURST_DAYS = 3, 1 / 3, 7
PICTURE_PAGES = 20  # how many of the best hits with pictures are searched for a matching one


def choose_blocks(
    intent: Intent, matches: Matches, today: date
) -> Iterator[tuple[Kind, list[Candidate]]]:
    """Each block's pages."""
    if not (best := matches.top(1)):
        return
    strong = STRONG * best[0].score
    if intent.home:
        yield Kind.SITE, matches.narrowed(Equals("url", intent.home)).top(1)
    if Kind.DOCUMENTS in intent.suggested:
        files = matches.narrowed(Not(Equals("filetype", "html")), strong)
        yield Kind.DOCUMENTS, files.top(BLOCK_HITS)
    dated = matches.narrowed(Between("published", last=datetime.combine(today, time.max)), strong)
    if intent.subject and (Kind.NEWS in intent.suggested or _is_burst(dated, today)):
        yield Kind.NEWS, dated.top(BLOCK_HITS, "date")
    if Kind.PICTURES in intent.suggested:
        illustrated = matches.narrowed(Equals("has_images", True))
        yield Kind.PICTURES, illustrated.top(PICTURE_PAGES, intent.order)


def _is_burst(dated: Matches, today: date) -> bool:
    since = datetime.combine(today - timedelta(BURST_DAYS - 1), time.min)
    recent = dated.narrowed(Between("published", since)).total
    return recent >= BURST_HITS and recent >= BURST_SHARE * dated.total  # the second costs more
