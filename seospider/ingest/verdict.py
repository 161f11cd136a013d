"""The state that a fetch result puts its URL in."""

from typing import NamedTuple

from seospider.core.fetching import CUT_SHORT, Failure, FetchResult
from seospider.core.page import Page
from seospider.core.urls import absolute
from seospider.ingest.outages.summary import Summary
from seospider.store.states import Reason

RETRY_PAUSES = (2, 8)  # seconds before the second and third tries; then it has failed
_PASSING = (408, 425, 429)  # with the 5xx, the statuses that may be different next time
NOT_HTTP = "redirects to something that is not http or https"
_FINAL_FAILURES = {
    Failure.PRIVATE_ADDRESS: Reason.PRIVATE_ADDRESS,
    Failure.NOT_A_DOCUMENT: Reason.NOT_A_DOCUMENT,
    Failure.TOO_LARGE: Reason.UNREADABLE,
    Failure.UNREADABLE: Reason.UNREADABLE,
    Failure.FILTERED: Reason.FILTERED,
    Failure.COMPONENT_ERROR: Reason.COMPONENT_ERROR,
}


class Verdict(NamedTuple):
    reason: Reason
    detail: str = ""  # for a redirect, where it leads
    pause: float = 0.0  # for a retry, how long to wait
    address: str = ""  # what to request from now on, if the server insists on another spelling


def judge_result(result: FetchResult, attempts: int) -> Verdict:
    """`attempts` counts the tries that have already failed."""
    status = result.response.status
    detail = result.detail or f"HTTP {status}"
    if result.response.truncated and result.failure is Failure.UNREADABLE:
        return try_again(CUT_SHORT, attempts)  # the missing end may be all that is wrong with it
    if result.failure in _FINAL_FAILURES:
        return Verdict(_FINAL_FAILURES[result.failure], detail)
    if result.failure or status >= 500 or status in _PASSING:
        return try_again(detail, attempts)
    if result.listing is not None:
        return Verdict(Reason.FEED)
    if result.page is not None:
        return _judge_page(result.page, result.detail)
    if 300 <= status < 400 and result.response.location:
        target = absolute(result.response.location, result.task.address)
        if target is None:
            return Verdict(Reason.FAILED, NOT_HTTP)
        _, mark, route = result.task.address.partition("#")  # which a browser carries along
        return Verdict(Reason.REDIRECT, target if "#" in target else target + mark + route)
    if status in (404, 410):
        return Verdict(Reason.GONE, detail)
    return Verdict(Reason.LOGIN if status == 401 else Reason.FAILED, detail)


def is_to_be_indexed(result: FetchResult) -> bool:
    """Whether the result alone allows indexing. A removal or a topic may still prevent it."""
    return judge_result(result, attempts=0).reason is Reason.INDEXED


def _judge_page(page: Page, detail: str) -> Verdict:
    if page.redirect:
        return Verdict(Reason.REDIRECT, page.redirect)
    if page.obstacle:
        return Verdict(Reason(page.obstacle), detail)
    return Verdict(Reason.NOINDEX if "noindex" in page.robots else Reason.INDEXED)


def try_again(detail: str, attempts: int) -> Verdict:
    if attempts < len(RETRY_PAUSES):
        return Verdict(Reason.RETRY, detail, RETRY_PAUSES[attempts])
    return Verdict(Reason.FAILED, detail)


class Reading(NamedTuple):
    """A fetch result, prepared for comparison with the stored page and with other results."""

    verdict: Verdict
    page: Page | None  # without its site's template
    summary: Summary
