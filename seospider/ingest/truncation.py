"""Whether a body that was cut short may take the place of the stored page.

It never may if that could lose text. A server that always ends its bodies early usually loses only
markup, though, and the index must follow its pages too. So once a page has been cut short for long
enough to rule out a passing fault, a copy is taken if it shows that its text is all there.
"""

from seospider.core.fetching import Failure, FetchResult
from seospider.core.page import Origin, Page
from seospider.ingest.outages.health import FAILURE_LIMIT, OUTAGE_LIMIT
from seospider.store.schedule import RecrawlState

MAY_LACK_ITS_END = "its end may be missing, as the answer broke off"  # a `Url.detail`


def is_cut_short(result: FetchResult) -> bool:
    """An error, a redirect or a noindex means the same however its body ends."""
    if result.page and "noindex" in result.page.robots:
        return False
    response = result.response
    return result.failure is Failure.INTERRUPTED or (response.truncated and response.status < 300)


def may_replace(old: Page | None, recrawl: RecrawlState, result: FetchResult, now: float) -> bool:
    """`old` is the stored page, with its template. It is None if only links are stored."""
    new, waited = result.page, now - (recrawl.cut_since or now)
    if old is None:
        return recrawl.truncated or result.failure is not None or waited >= FAILURE_LIMIT
    if new is None or result.failure:
        return False
    if recrawl.truncated:
        return _has_all_its_text(old, new, result.response.body) or not _stops_earlier(old, new)
    return waited >= OUTAGE_LIMIT and _has_all_its_text(old, new, result.response.body)


def _has_all_its_text(old: Page, new: Page, body: bytes) -> bool:
    before, after = _lines(old), _lines(new)
    if new.filetype != "html":  # a file's bytes need not be in the order of its text
        return set(before) <= set(after)
    body = body.lower()
    if 0 < body.count(b"<body") <= body.count(b"</body"):
        return True
    return bool(before) and after.count(before[-1]) >= before.count(before[-1])


def _stops_earlier(old: Page, new: Page) -> bool:
    """Whether its last line is in the stored page, which goes on from there."""
    before, after = "\n".join(_lines(old)), _lines(new)
    last = after[-1].rstrip("\ufffd") if after else ""  # the cut may have split a character
    return last in before and not (last and before.endswith(last))


def _lines(page: Page) -> list[str]:
    return [block.text for block in page.blocks if block.origin is Origin.SNAPSHOT]
