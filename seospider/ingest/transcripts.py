"""Giving pages the text that OCR has found in their pictures.

It is added to every fetch result before that is compared with the store, so a revisit finds an
unchanged scan unchanged.
"""

from collections.abc import Callable
from dataclasses import replace

from seospider.core.fetching import Failure, FetchResult, Purpose, Task
from seospider.core.page import Page
from seospider.core.urls import resolve, site_of
from seospider.frontier.admission import Admission
from seospider.indexer.takedowns import take_down
from seospider.indexer.transcribed import retranscribe, takes_text, with_text
from seospider.ingest.verdict import Verdict
from seospider.store import Store
from seospider.store.scans import digest_of
from seospider.store.states import HITS, Reason
from seospider.store.urls import Url

MOST_TRIES = 5  # failures and redirects of one picture
RETRY = 3600  # seconds after a failure, so that it is left for a later run


class Transcripts:
    """Call its methods inside a transaction. `judge` gives a page's state, as after a fetch."""

    def __init__(
        self, store: Store, admission: Admission, judge: Callable[[Url, FetchResult], Verdict]
    ) -> None:
        self._store, self._admission, self._judge = store, admission, judge

    def added_to(self, result: FetchResult) -> FetchResult:
        page, scans = result.page, self._store.scans
        if page is None or not page.scans or result.failure not in (None, Failure.UNREADABLE):
            return result
        if page.filetype == "html":
            return replace(result, page=with_text(page, map(scans.text_at, page.scans)))
        page = with_text(page, [scans.text(digest_of(result.response.body))])
        return replace(result, page=page, failure=None, detail="") if page.blocks else result

    def note_scans(self, url: Url, result: FetchResult, now: float, *, changed: bool) -> None:
        """Queue what OCR is to read of a page that has just been stored."""
        store, page = self._store, result.page
        if not (page and page.scans and url.reason in HITS and takes_text(page)):
            store.scans.replace(url.id)
            return
        wanted = [address for address in page.scans if self._may_fetch(address, result.task)]
        store.scans.replace(url.id, wanted, page.filetype)
        if changed or page.filetype != "html":
            store.scans.make_due(url.id)
        if self._admission.policy.ocr_seconds:
            if page.filetype != "html":
                store.scans.fetched(result.task.address, result.response.body, now)
            for address in wanted:
                self._admission.on_queued(site_of(address))

    def _may_fetch(self, address: str, task: Task) -> bool:
        """Whether a picture may be fetched: it is in scope, and no more private than its page."""
        admission = self._admission
        in_scope = admission.refusal(address, 0) in (None, Reason.NOT_A_PAGE)
        is_secret = admission.config_for(address).headers and not task.config.headers
        return in_scope and not is_secret and not self._store.removals.covers(address)

    def record(self, result: FetchResult, now: float) -> None:
        """Take in what a request for a scan gave."""
        scans, response, target = self._store.scans, result.response, result.task.subject
        moved = resolve(response.location, target) if response.location else None
        is_page = response.body.lstrip()[:1] in (b"", b"<", b"{")  # a captcha, or an error
        if response.status == 200 and not (result.failure or response.truncated or is_page):
            self.publish(scans.fetched(target, response.body, now))
        elif response.status in (404, 410) and (pages := scans.forget(target)):
            for id_ in pages:
                retranscribe(self._store, id_)
        elif moved and self._may_fetch(moved, result.task):
            scans.try_again(target, moved, now, MOST_TRIES)
            self._admission.on_queued(site_of(moved))
        else:
            scans.try_again(target, target, now + RETRY, MOST_TRIES)

    def publish(self, digest: bytes) -> None:
        """Bring the pages that have this file up to date with its transcript."""
        store = self._store
        for id_, filetype in store.scans.pages_with(digest):
            if not retranscribe(store, id_):
                url = store.urls.by_id(id_)
                page = Page(filetype=filetype, scans=(url.address,))
                if (page := with_text(page, [store.scans.text(digest)])).blocks:
                    self._admit(url, page)

    def _admit(self, url: Url, page: Page) -> None:
        """Judge and store a file that had no text until OCR read it."""
        verdict = self._judge(url, FetchResult(Task(Purpose.PAGE, url.url, url.address), page=page))
        if verdict.reason is Reason.REMOVED:
            take_down(self._store, url)
            return
        self._store.urls.set_state(url.id, verdict.reason, verdict.detail)
        if verdict.reason is Reason.INDEXED:
            self._store.pages.save(url.id, page)
