"""The table of a URL's transitions. It needs no store."""

from dataclasses import replace

import pytest

from seospider.core.audience import Audience
from seospider.core.fetching import Failure, FetchResult, HttpResponse, Purpose, Task
from seospider.core.page import Page, PageType, TextBlock
from seospider.ingest.outages.summary import summary_of
from seospider.ingest.transitions import Evidence, Match, State, transition
from seospider.ingest.verdict import RETRY_PAUSES, judge_result
from seospider.store.schedule import RecrawlState
from seospider.store.states import Reason
from seospider.store.urls import Url

HOUR, DAY = 3600, 86400
ADDRESS = "http://a.cn/1"
TASK = Task(Purpose.PAGE, ADDRESS, ADDRESS)
ARTICLE = Page(title="通知", blocks=(TextBlock("正文"),))
FIELDS = {"id": 1, "url": ADDRESS, "address": ADDRESS, "reason": Reason.NEW, "detail": ""}
FIELDS |= {"depth": 2, "attempts": 0, "due": 0, "mode": 0, "ceiling": Audience.PUBLIC}
NEW = State(Url(**dict.fromkeys(Url._fields) | FIELDS), RecrawlState())


def answer(status, page=None, failure=None, **response):
    return FetchResult(TASK, HttpResponse(status, **response), page, failure=failure)


RESULTS = {
    "page": answer(200, ARTICLE),
    "list": answer(200, replace(ARTICLE, page_type=PageType.LIST)),
    "noindex": answer(200, replace(ARTICLE, robots=frozenset(["noindex"]))),
    "half": answer(200, ARTICLE, truncated=True),
    "dropped": answer(200, failure=Failure.FILTERED),
    "302": answer(302, location="/2"),
} | {str(status): answer(status) for status in (304, 401, 403, 404, 410, 500)}


def after(history):
    """A step is a result, how it compares with the store, and any hours since the last step."""
    state, now = NEW, 1e9
    for step in history.split(", "):
        name, match, *hours = step.split()
        result, now = RESULTS[name], now + HOUR * float(hours[0] if hours else 0)
        verdict = judge_result(
            result, state.url.attempts if match == "first" else len(RETRY_PAUSES)
        )
        if match in ("different", "confirmed"):
            summary = summary_of(result, result.page, verdict.reason, verdict.detail)
            evidence = Evidence(Match.DIFFERENT, verdict, summary, confirmed=match == "confirmed")
        else:
            evidence = Evidence(Match[match.upper()], verdict)
        state = transition(state, result, evidence, None, now).state
    return state, now


@pytest.mark.parametrize(
    ("history", "reason", "is_pending", "due_in"),
    [
        ("page first", "indexed", False, 7 * DAY),
        ("list first", "indexed", False, 6 * HOUR),
        ("half first", "indexed", False, 20 * HOUR),
        ("noindex first", "noindex", False, 7 * DAY),
        ("302 first", "redirect", False, 30 * DAY),
        ("401 first", "login", False, 30 * DAY),
        ("403 first", "failed", False, HOUR),
        ("404 first", "gone", False, 20 * HOUR),
        ("404 first, 404 same 48", "gone", False, 48 * HOUR),
        ("404 first, page different 20", "gone", True, HOUR),
        ("404 first, page different 20, page confirmed", "indexed", False, 20 * HOUR),
        ("500 first", "retry", False, 2),
        ("500 first, 500 first", "retry", False, 8),
        ("500 first, 500 first, 500 first", "failed", False, HOUR),
        ("500 first, page first", "indexed", False, 7 * DAY),
        ("list first, list same 6", "indexed", False, 9 * HOUR),
        ("list first, 304 not_modified 6", "indexed", False, 9 * HOUR),
        ("list first, list edited 6", "indexed", False, 3 * HOUR),
        ("list first, 500 different 6, list same 1", "indexed", False, 9 * HOUR),
        ("page first, 404 different", "indexed", True, HOUR),
        ("page first, 302 different", "indexed", True, HOUR),
        ("page first, 500 different, 500 different 4", "indexed", True, 4 * HOUR),
        ("page first, 500 different, 500 different 99", "indexed", True, 20 * HOUR),
        ("page first, 404 different, 404 confirmed", "gone", False, HOUR),
        ("page first, 404 different, 404 confirmed, 404 same 999", "gone", False, 20 * HOUR),
        ("page first, 302 different, 302 confirmed, 302 same 999", "redirect", False, 30 * DAY),
        ("page first, page different, page confirmed", "indexed", False, HOUR),
        ("page first, 410 different", "gone", False, HOUR),
        ("page first, dropped different", "filtered", False, HOUR),
        ("page first, noindex same", "noindex", False, HOUR),
        ("page first, half cut_short", "indexed", False, HOUR),
        ("page first, half cut_short, half cut_short 999", "indexed", False, 20 * HOUR),
    ],
)
def test_each_history_gives_a_state_and_a_next_visit(history, reason, is_pending, due_in):
    (url, recrawl, has_page), now = after(history)
    assert (url.reason, recrawl.pending_since is not None) == (reason, is_pending)
    assert has_page is (reason == "indexed")
    assert (url.due or recrawl.next_visit) - now == pytest.approx(due_in, rel=0.01)


@pytest.mark.parametrize(
    ("history", "failure"),
    [
        ("page first, 404 different", "HTTP 404"),
        ("page first, 302 different", ""),
        ("page first, 404 different, page same", ""),
        ("page first, 404 different, 304 not_modified", ""),
    ],
)
def test_a_page_that_is_kept_says_what_it_fails_with(history, failure):
    assert after(history)[0].url.failure == failure


@pytest.mark.parametrize(
    ("history", "ceiling"),
    [
        ("dropped first", Audience.NOBODY),
        ("dropped first, 500 first", Audience.NOBODY),
        ("dropped first, page different", Audience.NOBODY),
        ("dropped first, page different, page confirmed", Audience.PUBLIC),
    ],
)
def test_only_an_answer_that_is_believed_widens_an_audience(history, ceiling):
    assert after(history)[0].url.ceiling == ceiling
