"""What a fetch result does to its URL: one pure function, from the old state to the new.

`comparison.py` says how the result compares with the store, and what its site's health makes of it.
`recording.py` writes what comes out.

| The result is | The URL | Its next visit |
|---|---|---|
| FIRST, SAME or EDITED | Takes the verdict | As `recrawl/planning.py` says |
| One of those, with tries left | Waits in the queue | In a few seconds |
| NOT_MODIFIED | Stays indexed | As planned |
| DIFFERENT, and confirmed | Takes the verdict | Soon, if a page was lost or replaced |
| DIFFERENT | Keeps its page, with a pending change | In an hour, doubling up to a day |
| CUT_SHORT | Keeps its page | Likewise |
"""

from enum import Enum, auto
from typing import NamedTuple

from seospider.core.audience import Audience
from seospider.core.fetching import CUT_SHORT, Failure, FetchResult, HttpResponse, http_date
from seospider.core.page import PageType
from seospider.ingest.outages.health import OUTAGE_LIMIT
from seospider.ingest.outages.summary import Kind, Summary
from seospider.ingest.recrawl import planning
from seospider.ingest.recrawl.intervals import DAILY, Observation, ceiling_after
from seospider.ingest.recrawl.planning import DAY, retry_pause
from seospider.ingest.verdict import Verdict
from seospider.store.schedule import RecrawlState, Visit
from seospider.store.sites import SiteRecord
from seospider.store.states import Outcome, Reason
from seospider.store.urls import FAILING, Url

MAY_LACK_ITS_END = "its end may be missing, as the answer broke off"  # a `Url.detail`
_FOR_THE_REST = "to get the whole of it"
# What a result adds to its site's record, where that is not an answer and a page of its budget.
_COUNTS = {
    Reason.REDIRECT: SiteRecord(answers=1),
    Reason.REMOVED: SiteRecord(answers=1),
    Reason.RETRY: SiteRecord(failures=1),
    Reason.PRIVATE_ADDRESS: SiteRecord(failures=1),
    Reason.FAILED: SiteRecord(failures=1, spent=1),
}


class Match(Enum):
    """How a result compares with what the store holds."""

    FIRST = auto()  # there is no earlier answer to compare it with
    NOT_MODIFIED = auto()
    SAME = auto()
    EDITED = auto()
    DIFFERENT = auto()  # an error, a redirect or another text, in place of the last answer
    CUT_SHORT = auto()  # it may lack text that the store has


class Evidence(NamedTuple):
    """All that `transition` needs to know besides the URL's state and the result."""

    match: Match
    verdict: Verdict  # the state that the result gives, if it is believed
    summary: Summary | None = None  # of a DIFFERENT result
    confirmed: bool = False  # the site works, and has given this DIFFERENT result twice
    suspect: bool = False  # a FIRST page may be a notice about an outage
    new_rows: bool | None = None  # whether a list has gained articles; None if it is no list


class State(NamedTuple):
    url: Url
    recrawl: RecrawlState
    has_page: bool = False  # the store holds its text


class Transition(NamedTuple):
    state: State
    outcome: str  # for the crawl's summary: an `Outcome`, or else the URL's new reason
    counts: SiteRecord  # to add to its site's record
    replaces: bool = False  # the result's text and links take the place of the stored ones


def transition(
    before: State, result: FetchResult, evidence: Evidence, price: float | None, now: float
) -> Transition:
    """The URL's next state. `price` is its site's revisit price: see `recrawl/intervals`."""
    if address := evidence.verdict.address:
        before = before._replace(url=before.url._replace(address=address))
    if evidence.match is Match.NOT_MODIFIED:
        return _not_modified(before, result.response, price, now)
    if evidence.match is Match.CUT_SHORT:
        return _cut_short(before, result, now)
    if evidence.summary and not (evidence.confirmed or _needs_no_confirmation(result)):
        return _pending(before, result.response, evidence.summary, now)
    return _believed(before, result, evidence, price, now)


def _needs_no_confirmation(result: FetchResult) -> bool:
    """Whether the result can be trusted at once, since no outage would produce it."""
    dropped_unread = result.failure is Failure.FILTERED and not result.page
    awaits_ocr = bool(result.failure and result.page and result.page.scans)
    return result.response.status == 410 or dropped_unread or awaits_ocr


def _not_modified(
    before: State, response: HttpResponse, price: float | None, now: float
) -> Transition:
    url = _kept(before, "")._replace(
        status=before.url.status or 200,
        seconds=response.seconds,
        fetched_at=now,
        intranet=_intranet(before.url, response),
    )
    visit = Visit(now, response.status, changed=False)
    recrawl = _planned(before.url, url, before.recrawl._replace(cut_since=None), visit, price)
    counts = SiteRecord(answers=1, revisits=1)
    return Transition(State(url, recrawl, has_page=True), Outcome.UNCHANGED, counts)


def _cut_short(before: State, result: FetchResult, now: float) -> Transition:
    url = _kept(before, FAILING + (CUT_SHORT if result.response.truncated else result.detail))
    since = before.recrawl.cut_since or now
    recrawl = (
        before.recrawl._replace(cut_since=since, pending_since=None, delisted_at=None)
        .visited(Visit(now, result.response.status, None))
        .fixed_at(now + retry_pause(now - since), _FOR_THE_REST)
    )
    return Transition(State(url, recrawl, before.has_page), Outcome.PENDING, SiteRecord(failures=1))


def _pending(before: State, response: HttpResponse, summary: Summary, now: float) -> Transition:
    kept = FAILING if summary.is_error else "kept, though it now gives "
    since = before.recrawl.pending_since or now
    recrawl = (
        before.recrawl._replace(pending_since=since)
        .visited(Visit(now, response.status, None))
        .fixed_at(now + retry_pause(now - since), "to confirm what it answered last time")
    )
    after = State(_kept(before, kept + summary.description), recrawl, before.has_page)
    return Transition(after, Outcome.PENDING, SiteRecord(failures=summary.kind is Kind.FAILED))


def _kept(before: State, detail: str) -> Url:
    if not before.has_page:
        return before.url
    return before.url._replace(reason=Reason.INDEXED, detail=detail, due=0, attempts=0)


def _believed(
    before: State, result: FetchResult, evidence: Evidence, price: float | None, now: float
) -> Transition:
    recrawl, response, reason = before.recrawl, result.response, evidence.verdict.reason
    again, indexed = bool(recrawl.history), reason is Reason.INDEXED
    held = again and before.has_page
    # A cut copy that follows a whole one is believed only because it has all its text.
    cut_since = recrawl.cut_since if response.truncated and held else None
    truncated = response.truncated and (recrawl.truncated or not cut_since)
    detail = MAY_LACK_ITS_END if truncated and indexed else evidence.verdict.detail
    url = _fetched(before.url, result, evidence.verdict, detail, now)
    counts = _COUNTS.get(Reason.REDIRECT if url.redirect else reason)
    counts = counts or SiteRecord(answers=1, spent=1)
    if again:
        counts = counts._replace(spent=0)
    if reason in (Reason.RETRY, Reason.REMOVED):
        return Transition(State(url, recrawl), reason, counts, replaces=True)

    changed = evidence.match in (Match.EDITED, Match.DIFFERENT)
    if evidence.new_rows is not None:
        changed = evidence.new_rows
    if again and result.page:
        counts = counts._replace(revisits=1, changes=changed)
    # A Last-Modified from the last 2 seconds could hide a second change in the same second.
    is_settled = response.last_modified and (http_date(response.last_modified) or now) < now - 2
    recrawl = recrawl._replace(
        page_type=result.page.page_type if result.page and indexed else recrawl.page_type,
        etag=response.etag,
        last_modified=response.last_modified if is_settled else "",
        saved_at=now,
        changes=recrawl.changes + changed,
        changed_at=now if changed else recrawl.changed_at,
        lost_at=_lost_at(before, evidence, now),
        truncated=truncated,
        cut_since=cut_since,
        sets_cookie=bool(response.set_cookies) and not indexed,
    )
    recrawl = _planned(before.url, url, recrawl, Visit(now, response.status, changed), price)
    if indexed and not held and (again or truncated):
        why = _FOR_THE_REST if truncated else "to see that it has come to stay"
        recrawl = recrawl.fixed_at(min(recrawl.next_visit, now + DAILY * DAY), why)
    revisited = Outcome.CHANGED if changed else Outcome.UNCHANGED
    outcome = revisited if held and indexed else reason
    return Transition(State(url, recrawl, indexed), outcome, counts, replaces=True)


def _fetched(url: Url, result: FetchResult, verdict: Verdict, detail: str, now: float) -> Url:
    retrying = verdict.reason is Reason.RETRY
    return url._replace(
        reason=verdict.reason,
        detail=detail,
        due=now + verdict.pause if retrying else 0,
        attempts=url.attempts + 1 if retrying else 0,
        status=result.response.status or None,
        seconds=result.response.seconds,
        fetched_at=now,
        mode=result.task.config.mode,
        intranet=_intranet(url, result.response),
        ceiling=url.ceiling if retrying else _ceiling(result, verdict.reason),
    )


def _intranet(url: Url, response: HttpResponse) -> int | None:
    return url.intranet if response.intranet is None else response.intranet


def _ceiling(result: FetchResult, reason: Reason) -> Audience:
    """The URL's new `Url.ceiling`, which also limits who may see its attachments.

    An article that the owner's code drops hides its attachments. A dropped list does not, since
    lists are often dropped only for having little text.
    """
    is_article = result.page is None or result.page.page_type is PageType.CONTENT
    is_dropped = reason in (Reason.FILTERED, Reason.COMPONENT_ERROR)
    return Audience.NOBODY if is_dropped and is_article else Audience.PUBLIC


def _lost_at(before: State, evidence: Evidence, now: float) -> float | None:
    """Since when the URL has lacked its proper page, which may yet come back."""
    indexed = evidence.verdict.reason is Reason.INDEXED
    if before.recrawl.history and before.has_page != indexed:
        return now if before.has_page else None
    if evidence.match is Match.DIFFERENT and before.has_page and indexed:
        return before.recrawl.lost_at or now
    return now if evidence.suspect else before.recrawl.lost_at


def _planned(
    old: Url, url: Url, recrawl: RecrawlState, visit: Visit, price: float | None
) -> RecrawlState:
    """`recrawl` with a conclusive visit added, and the next one planned."""
    ceiling, lost_at = None, recrawl.lost_at
    if visit.changed and (earlier := [v for v in recrawl.history if v.changed is not None]):
        observation = Observation((visit.at - earlier[-1].at) / DAY, changed=True)
        ceiling = ceiling_after(observation, planning.plan(old, recrawl, price, visit.at).days)
    if lost_at and visit.at - lost_at > OUTAGE_LIMIT and visit.status < 400:
        lost_at = None  # the redirect or the new text has lasted, so stop the frequent retries
    recrawl = recrawl.visited(visit)._replace(
        fixed_because=None, pending_since=None, delisted_at=None, lost_at=lost_at, ceiling=ceiling
    )
    days = planning.plan(url, recrawl, price, visit.at).days
    return recrawl._replace(next_visit=visit.at + days * DAY)
