"""Whether a body was cut short, and whether it may then take the place of the stored page.

It may not if that could lose text. A server that always ends its bodies early usually loses only
markup, though, and the index must follow its pages too. So once a page has been cut short for long
enough to rule out a passing fault, a copy is taken if it shows that its text is all there.
"""

from collections.abc import Callable
from dataclasses import replace

from seospider.core.endings import EndMark, end_mark, has_closed_its_body
from seospider.core.fetching import Failure, FetchResult
from seospider.core.page import Origin, Page
from seospider.ingest.outages.health import FAILURE_LIMIT, OUTAGE_LIMIT
from seospider.store.pages import Snapshot
from seospider.store.schedule import RecrawlState


def with_hidden_cut(
    result: FetchResult, old: Page | None, snapshot: Callable[[], Snapshot | None]
) -> FetchResult:
    """The result, marked as truncated if it lacks the end mark that the stored snapshot has.

    The framing may be regular all the same, as when a proxy passes on what a dying server gave it.
    A page that never had the mark is in no doubt. The snapshot is only read if it is needed.
    """
    response = result.response
    # A rendered page's snapshot was written by a browser, which closes every tag.
    if old is None or old.rendered or response.truncated or not 0 < response.status < 300:
        return result
    if end_mark(response.body) is not EndMark.MISSING or _is_another_page(old, result.page):
        return result
    if (stored := snapshot()) is None or end_mark(stored.body) is not EndMark.PRESENT:
        return result
    return replace(result, response=replace(response, truncated=True))


def _is_another_page(old: Page, new: Page | None) -> bool:
    """Whether `new` is a different page, such as a deletion notice with no closing tags."""
    if new is None or new.filetype != "html":
        return False
    return bool(new.redirect) or (new.html_title != old.html_title and not _stops_earlier(old, new))


def is_cut_short(result: FetchResult) -> bool:
    """Whether the body was cut short. That is ignored for an error, redirect or noindex."""
    if result.page and "noindex" in result.page.robots:
        return False
    response = result.response
    return result.failure is Failure.INTERRUPTED or (response.truncated and response.status < 300)


def may_replace(
    old: Page | None,
    recrawl: RecrawlState,
    result: FetchResult,
    now: float,
    *,
    is_well_framed: bool,
) -> bool:
    """Whether a truncated result may replace `old`, the stored page with its template.

    `old` is None if only links are stored. `is_well_framed` means that the HTTP framing was
    intact, and only the comparison with the snapshot suggests a cut.
    """
    new, waited = result.page, now - (recrawl.cut_since or now)
    if old is None:
        return recrawl.truncated or result.failure is not None or waited >= FAILURE_LIMIT
    if new is None or result.failure:
        return False
    if not recrawl.truncated and waited < OUTAGE_LIMIT:
        return False
    if _has_all_its_text(old, new, result.response.body):
        return True
    # A site's new template may have no closing tags, and another last line too.
    may_be_whole = is_well_framed and new.filetype == "html"
    return (recrawl.truncated or may_be_whole) and not _stops_earlier(old, new)


def _has_all_its_text(old: Page, new: Page, body: bytes) -> bool:
    before, after = _lines(old), _lines(new)
    if new.filetype != "html":  # a file's bytes need not be in the order of its text
        return set(before) <= set(after)
    if has_closed_its_body(body):
        return True
    return bool(before) and after.count(before[-1]) >= before.count(before[-1])


def _stops_earlier(old: Page, new: Page) -> bool:
    """Whether the last line of `new` is in `old`, which goes on from there."""
    before, after = "\n".join(_lines(old)), _lines(new)
    last = after[-1].rstrip("\ufffd") if after else ""  # the cut may have split a character
    return last in before and not (last and before.endswith(last))


def _lines(page: Page) -> list[str]:
    return [block.text for block in page.blocks if block.origin is Origin.SNAPSHOT]
