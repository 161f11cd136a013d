"""Comparing a fetch result with the stored page, and with the other responses of its site."""

from datetime import date

from seospider.core.directives import directives
from seospider.core.fetching import Failure, FetchResult
from seospider.core.page import Page, PageType, Region
from seospider.core.urls import key, resolve, site_of
from seospider.frontier.admission import Admission
from seospider.frontier.topic import ON_TOPIC, Topic
from seospider.indexer.takedowns import is_taken_down
from seospider.ingest import truncation
from seospider.ingest.outages.monitor import Outages
from seospider.ingest.outages.summary import summary_of_page
from seospider.ingest.recrawl import changes
from seospider.ingest.sessions import Sessions
from seospider.ingest.transitions import Evidence, Match, State
from seospider.ingest.verdict import RETRY_PAUSES, Reading, Verdict, judge_result, try_again
from seospider.store import Store
from seospider.store.seeds import MAX_REDIRECTS
from seospider.store.states import LEADS_ON, READ, Reason, UrlClass
from seospider.store.urls import TO_A_WALL, Url


class Comparison:
    """Compares results and reports to each site's `Health`. Call it inside a transaction."""

    def __init__(
        self, store: Store, admission: Admission, outages: Outages, sessions: Sessions
    ) -> None:
        self._store, self._admission, self._outages = store, admission, outages
        self._sessions = sessions

    def of(
        self, state: State, old: Page | None, result: FetchResult, now: float
    ) -> tuple[FetchResult, Evidence]:
        """Compare with `old`, the stored page. Marks the result truncated if `old` shows it is."""
        url = state.url
        if old is None and url.reason.url_class in (UrlClass.WAITING, UrlClass.CRAWLABLE):
            evidence = self._first(url, result, now)
        else:
            is_well_framed, pages = not result.response.truncated, self._store.pages
            result = truncation.with_hidden_cut(result, old, lambda: pages.snapshot(url.id))
            is_cut = url.reason in LEADS_ON and truncation.is_cut_short(result)
            if is_cut and not truncation.may_replace(
                old, state.recrawl, result, now, is_well_framed=is_well_framed
            ):
                return result, self._cut_short(url, result, now)
            old = old and self._outages.without_template(site_of(url.url), old)
            evidence = self._again(state, old, result, now)
        if state.recrawl.history and result.page and evidence.verdict.reason in LEADS_ON:
            evidence = evidence._replace(new_rows=self._has_new_rows(url, result.page))
        return result, evidence

    def note_pending(self, state: State, evidence: Evidence, now: float) -> None:
        """Tell the site's `Health` of an unconfirmed change. `state` is from before the fetch."""
        url, recrawl, has_page = state
        if evidence.summary:
            self._outages.health[site_of(url.url)].add_pending(
                url.url,
                evidence.summary,
                recrawl.pending_since or now,
                at_stake=url.reason in LEADS_ON or has_page or url.depth == 0,
                delisted=recrawl.delisted_at is not None,
            )

    def _first(self, url: Url, result: FetchResult, now: float) -> Evidence:
        site, outages = site_of(url.url), self._outages
        verdict, _, summary = outages.read(site, result, self.verdict(url, result))
        alike = outages.health[site].note_new(url.url, summary).urls
        if 0 < result.response.status < 500 and not summary.sounds_like_outage:
            outages.end(site, now)
        like_a_seed = bool((self._admission.scope.seeds.keys() & alike) - {url.url})
        return Evidence(Match.FIRST, verdict, suspect=summary.sounds_like_outage or like_a_seed)

    def _cut_short(self, url: Url, result: FetchResult, now: float) -> Evidence:
        if result.failure is Failure.INTERRUPTED:
            # It may be the start of an outage. It is never confirmed, since it never grows old.
            health = self._outages.health[site_of(url.url)]
            health.add_pending(url.url, self._read_again(url, result).summary, now, at_stake=True)
        return Evidence(Match.CUT_SHORT, Verdict(url.reason))

    def _again(self, state: State, old: Page | None, result: FetchResult, now: float) -> Evidence:
        url, health = state.url, self._outages.health[site_of(state.url.url)]
        if old and result.response.status == 304:
            if "noindex" in directives(result.response.robots_tags):
                return Evidence(Match.SAME, Verdict(Reason.NOINDEX))
            summary = summary_of_page(url.address, old)
            health.note_good(url.url, summary, is_article=_is_article(url, old))
            return Evidence(Match.NOT_MODIFIED, Verdict(Reason.INDEXED))
        reading = verdict, page, summary = self._read_again(url, result)
        if not self._agrees(url, old, result, reading):
            return Evidence(Match.DIFFERENT, verdict, summary, health.confirms(url.url, summary))
        if not (old and page):
            health.pending.pop(url.url, None)
            return Evidence(Match.SAME, verdict)
        health.note_good(url.url, summary, is_article=_is_article(url, old))
        edited = changes.differs(old, page, *map(date.fromtimestamp, (state.recrawl.saved_at, now)))
        return Evidence(Match.EDITED if edited else Match.SAME, verdict)

    def _read_again(self, url: Url, result: FetchResult) -> Reading:
        return self._outages.read(site_of(url.url), result, self.verdict(url, result, final=True))

    def _agrees(self, url: Url, old: Page | None, result: FetchResult, reading: Reading) -> bool:
        """Whether the response is what the store would expect, edits aside."""
        reason = reading.verdict.reason
        if old:
            if reading.page is None or reason not in (*READ, Reason.REMOVED):
                return False
            links = self._outages.links_of(url) if old.page_type is not PageType.CONTENT else ()
            return not changes.is_replaced(url.url, old, reading.page, links)
        if reason is Reason.REDIRECT:
            return url.reason is reason and key(reading.verdict.detail) == key(url.detail)
        return reason is url.reason and (result.response.status or None) == url.status

    def _has_new_rows(self, url: Url, page: Page) -> bool | None:
        if page.page_type is PageType.CONTENT:
            return None
        rows = {key(link.url) for link in page.links if link.region is Region.CONTENT}
        return not rows <= self._outages.links_of(url) if rows or page.paging.partial else None

    def verdict(self, url: Url, result: FetchResult, *, final: bool = False) -> Verdict:
        """The state that the result calls for. With `final`, a failure gets no retry this run."""
        verdict = judge_result(result, len(RETRY_PAUSES) if final else url.attempts)
        if verdict.reason is Reason.REDIRECT:
            return self._check_redirect(url, verdict.detail)
        if verdict.reason is not Reason.INDEXED or result.page is None:
            return verdict
        store, admission, site = self._store, self._admission, site_of(url.url)
        if url.url not in admission.scope.seeds and is_taken_down(store, url.url, result.page):
            return Verdict(Reason.REMOVED)
        words, remembered = admission.scope.topic_for(site), admission.remembered.topic_for(site)
        # A stored page is not dropped as off topic if another remembered seed wants it regardless.
        if words != remembered and store.pages.has(url.id):
            words = remembered
        if words and Topic(words).relevance(result.page) < ON_TOPIC:
            return Verdict(Reason.IRRELEVANT, " ".join(words))
        return verdict

    def _check_redirect(self, url: Url, location: str) -> Verdict:
        target = resolve(location, location)
        if target is None:
            return Verdict(Reason.FAILED, "redirects to an address that is too long")
        if key(target := self._sessions.cleaned(target)) == url.url:
            # The server insists on its own spelling, or on a session id.
            return try_again("redirects to itself", url.attempts)._replace(
                pause=0, address=location
            )
        if self._redirects_before(url) >= MAX_REDIRECTS:
            return Verdict(Reason.FAILED, f"more than {MAX_REDIRECTS} redirects in a row")
        known = self._store.urls.get(target)
        if known and known.is_a_wall:
            return Verdict(Reason.LOGIN, TO_A_WALL + known.url)
        return Verdict(Reason.REDIRECT, target)

    def _redirects_before(self, url: Url) -> int:
        hops, parent = 0, self._store.urls.parent_of(url)
        while parent and parent.reason is Reason.REDIRECT and hops < MAX_REDIRECTS:
            hops, parent = hops + 1, self._store.urls.parent_of(parent)
        return hops


def _is_article(url: Url, page: Page) -> bool:
    """Whether the page is an article. Other pages are often static and survive an outage."""
    return url.depth > 0 and page.page_type is PageType.CONTENT and page.filetype == "html"
