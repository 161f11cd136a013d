"""Comparing a fetch result with the stored page, then storing it and planning the next visit."""

from datetime import date
from itertools import islice

from seospider.core.directives import directives
from seospider.core.fetching import CUT_SHORT, Failure, FetchResult, HttpResponse, http_date
from seospider.core.page import MAX_LINKS, Page, PageType, Region
from seospider.core.urls import key, site_of
from seospider.frontier.admission import Admission
from seospider.ingest import truncation
from seospider.ingest.discovery import Discovery, SourceState
from seospider.ingest.outages.gist import Form, gist_of_page
from seospider.ingest.outages.health import OUTAGE_LIMIT
from seospider.ingest.outages.monitor import Outages
from seospider.ingest.recording import Recording
from seospider.ingest.recrawl import changes, planning
from seospider.ingest.recrawl.delisting import Delisting
from seospider.ingest.recrawl.intervals import DAILY, Observation, ceiling_after
from seospider.ingest.recrawl.planning import DAY, retry_pause
from seospider.ingest.verdict import Reading, Verdict
from seospider.store import Store
from seospider.store.schedule import RecrawlState, Visit
from seospider.store.sites import SiteRecord
from seospider.store.states import BY_HAND, READ, Outcome, Reason, UrlClass
from seospider.store.urls import FAILING, Url

# A URL in one of these states was excluded while its request was in flight.
_RULED_OUT = BY_HAND | {Reason.ROBOTS, Reason.DROPPED, Reason.OUT_OF_SCOPE, Reason.UNLINKED}
_LEADS_ON = READ | {Reason.FEED}
_FOR_THE_REST = "to get the whole of it"


class Revisiting:
    """Every page's fetch result comes through `record`. Call it inside a transaction."""

    def __init__(
        self,
        store: Store,
        admission: Admission,
        discovery: Discovery,
        recording: Recording,
        outages: Outages,
        delisting: Delisting,
    ) -> None:
        self._store, self._admission = store, admission
        self._recording, self._outages = recording, outages
        self._discovery, self._delisting = discovery, delisting

    def record(self, result: FetchResult, now: float) -> str | None:
        """Returns the outcome to count in the crawl's summary."""
        url = self._store.urls.get(result.task.subject)
        if url is None or url.reason in _RULED_OUT:
            return None
        site, old = site_of(url.url), self._store.pages.get(url.id)
        recrawl = self._store.schedule.get(url.id) or RecrawlState(changed_at=now)
        health = self._outages.health[site]
        if old is None and url.reason.url_class in (UrlClass.WAITING, UrlClass.CRAWLABLE):
            reading = self._outages.read(site, result, self._recording.verdict(url, result))
            alike = health.note_new(url.url, reading.gist).urls - {url.url}
            if 0 < result.response.status < 500 and not reading.gist.sounds_like_outage:
                self._outages.end(site, now)
            like_a_seed = not alike.isdisjoint(self._admission.scope.seeds)
            # It may be an outage notice, so revisit it soon.
            if reading.gist.sounds_like_outage or like_a_seed:
                recrawl = recrawl._replace(lost_at=now)
            return self._accept(url, recrawl, result, reading.verdict, now)

        is_well_framed = not result.response.truncated
        result = truncation.with_hidden_cut(result, old, lambda: self._store.pages.snapshot(url.id))
        is_cut = url.reason in _LEADS_ON and truncation.is_cut_short(result)
        if is_cut and not truncation.may_replace(
            old, recrawl, result, now, is_well_framed=is_well_framed
        ):
            return self._cut_short(url, recrawl, result, now)
        old = old and self._outages.without_template(site, old)
        if old and result.response.status == 304:
            return self._not_modified(url, recrawl, result, old, now)
        reading = self._read_again(url, result)
        if self._agrees(url, old, result, reading):
            if old and reading.page:
                health.note_good(url.url, reading.gist, is_article=_is_article(url, old))
                days = map(date.fromtimestamp, (recrawl.saved_at, now))
                edited = changes.differs(old, reading.page, *days)
                return self._accept(url, recrawl, result, reading.verdict, now, edited=edited)
            health.pending.pop(url.url, None)
            return self._accept(url, recrawl, result, reading.verdict, now)
        unwanted = result.failure is Failure.FILTERED and not result.page  # dropped unread
        new_scan = result.failure and result.page and result.page.scans  # OCR has yet to read it
        if (
            result.response.status == 410
            or unwanted
            or new_scan
            or health.confirms(url.url, reading.gist)
        ):
            if old and reading.verdict.reason is Reason.INDEXED:
                recrawl = recrawl._replace(lost_at=recrawl.lost_at or now)
            return self._accept(url, recrawl, result, reading.verdict, now, edited=True)
        at_stake = url.reason in _LEADS_ON or old is not None or url.depth == 0
        health.add_pending(
            url.url,
            reading.gist,
            recrawl.pending_since or now,
            at_stake=at_stake,
            delisted=recrawl.delisted_at is not None,
        )
        return self._keep_pending(url, recrawl, result, reading, now)

    def _read_again(self, url: Url, result: FetchResult) -> Reading:
        verdict = self._recording.verdict(url, result, final=True)
        return self._outages.read(site_of(url.url), result, verdict)

    def _cut_short(self, url: Url, recrawl: RecrawlState, result: FetchResult, now: float) -> str:
        """Keep the stored page, say why, and ask again soon."""
        store, site, since = self._store, site_of(url.url), recrawl.cut_since or now
        if result.failure is Failure.INTERRUPTED:
            # It may be the start of an outage. It is never confirmed, since it never grows old.
            gist = self._read_again(url, result).gist
            self._outages.health[site].add_pending(url.url, gist, now, at_stake=True)
        self._admission.budgets.count(site, SiteRecord(failures=1))
        if store.pages.has(url.id):
            trouble = CUT_SHORT if result.response.truncated else result.detail
            store.urls.set_state(url.id, Reason.INDEXED, FAILING + trouble)
        if result.page and "nofollow" not in result.page.robots:
            self._add_links(url, result.page, now)
        recrawl = recrawl._replace(cut_since=since, pending_since=None, delisted_at=None)
        recrawl = recrawl.visited(Visit(now, result.response.status, None))
        store.schedule.save(url.id, recrawl.fixed_at(now + retry_pause(now - since), _FOR_THE_REST))
        return Outcome.PENDING

    def _add_links(self, url: Url, page: Page, now: float) -> None:
        """A list that is cut short still leads to its new articles."""
        known = self._store.links.on_page(url.id)
        keys = {link.url for link in known}
        if added := [link for link in page.links if key(link.url) not in keys]:
            state = SourceState(off_topic_hops=url.off_topic_hops)
            self._discovery.follow(url, [*added, *known][:MAX_LINKS], state, now)

    def _agrees(self, url: Url, old: Page | None, result: FetchResult, reading: Reading) -> bool:
        """Whether the response is what the store would expect, edits aside."""
        reason, detail, _ = reading.verdict
        if old:
            if reading.page is None or reason not in (*READ, Reason.REMOVED):
                return False
            links = self._outages.links_of(url) if old.page_type is not PageType.CONTENT else ()
            return not changes.is_replaced(url.url, old, reading.page, links)
        if reason is Reason.REDIRECT:
            return url.reason is reason and key(detail) == key(url.detail)
        return reason is url.reason and (result.response.status or None) == url.status

    def _not_modified(
        self, url: Url, recrawl: RecrawlState, result: FetchResult, old: Page, now: float
    ) -> str:
        store, response, site = self._store, result.response, site_of(url.url)
        if "noindex" in directives(response.robots_tags):
            return self._accept(url, recrawl, result, Verdict(Reason.NOINDEX), now)
        gist = gist_of_page(url.address, old)
        self._outages.health[site].note_good(url.url, gist, is_article=_is_article(url, old))
        store.urls.set_fetched(url.id, url.status or 200, response.seconds, now)
        store.urls.set_state(url.id, Reason.INDEXED)
        self._recording.note_address(url, response)
        self._admission.budgets.count(site, SiteRecord(answers=1, revisits=1))
        self._plan(
            url, recrawl._replace(cut_since=None), Visit(now, response.status, changed=False)
        )
        return Outcome.UNCHANGED

    def _accept(
        self,
        url: Url,
        recrawl: RecrawlState,
        result: FetchResult,
        verdict: Verdict,
        now: float,
        *,
        edited: bool = False,
    ) -> str:
        """Store what the page says now. `edited` only decides how soon to come back."""
        store, page, again = self._store, result.page, bool(recrawl.history)
        held = again and store.pages.has(url.id)
        before = store.links.out_of(url.id) if again else []
        # A cut copy that follows a whole one is here only because it has all its text.
        cut_since = recrawl.cut_since if result.response.truncated and held else None
        truncated = result.response.truncated and (recrawl.truncated or not cut_since)
        if truncated and verdict.reason is Reason.INDEXED:
            verdict = verdict._replace(detail=truncation.MAY_LACK_ITS_END)
        self._recording.record(url, result, verdict, now, again=again, edited=edited)
        if verdict.reason in (Reason.RETRY, Reason.REMOVED):
            return verdict.reason
        changed, indexed = edited, verdict.reason is Reason.INDEXED
        if page and again:
            edges, known = store.links.out_of(url.id), {edge.target for edge in before}
            listed = {edge.target for edge in edges if edge.region is Region.CONTENT}
            if listed and page.page_type is not PageType.CONTENT:
                changed = bool(listed - known)
            self._walk_on(url, page, {edge.target for edge in edges} - known)
            store.sites.count(site_of(url.url), SiteRecord(revisits=1, changes=changed))
        if before:
            self._delisting.compare_links(url, planning.is_hub(url, recrawl), before, page, now)
        if again and held != indexed:
            recrawl = recrawl._replace(lost_at=now if held else None)
        recrawl = _with_validators(recrawl, result.response, now)._replace(
            page_type=page.page_type if page and indexed else recrawl.page_type,
            saved_at=now,
            changes=recrawl.changes + changed,
            changed_at=now if changed else recrawl.changed_at,
            truncated=truncated,
            cut_since=cut_since,
            sets_cookie=bool(result.response.set_cookies) and not indexed,
        )
        self._plan(url, recrawl, Visit(now, result.response.status, changed))
        in_doubt = indexed and not held and (again or recrawl.truncated)
        if in_doubt and (planned := store.schedule.get(url.id)):
            soon = min(planned.next_visit, now + DAILY * DAY)
            why = _FOR_THE_REST if recrawl.truncated else "to see that it has come to stay"
            store.schedule.save(url.id, planned.fixed_at(soon, why))
        if held and indexed:
            return Outcome.CHANGED if changed else Outcome.UNCHANGED
        return verdict.reason

    def _walk_on(self, url: Url, page: Page, added: set[int]) -> None:
        """Make a list's next page due if it has gained articles, which push others on to there."""
        last_seen, urls = url.fetched_at or 0, self._store.urls
        if any(new.first_seen > last_seen for new in urls.among(added)):
            further = filter(
                None, (urls.get(link.url) for link in changes.pagination(url.url, page.links))
            )
            stale = (p.id for p in further if 0 < (p.fetched_at or 0) < self._delisting.round_began)
            self._store.schedule.make_due(
                islice(stale, 1), "the page before it in a list has new links"
            )

    def _plan(self, url: Url, recrawl: RecrawlState, visited: Visit) -> None:
        ceiling = None
        if visited.changed and (earlier := [v for v in recrawl.history if v.changed is not None]):
            price = self._store.sites.price(site_of(url.url))
            observation = Observation((visited.at - earlier[-1].at) / DAY, changed=True)
            ceiling = ceiling_after(
                observation, planning.plan(url, recrawl, price, visited.at).days
            )
        lost_at = recrawl.lost_at
        if lost_at and visited.at - lost_at > OUTAGE_LIMIT and visited.status < 400:
            lost_at = None  # the redirect or the new text has lasted, so stop the frequent retries
        recrawl = recrawl.visited(visited)._replace(
            fixed_because=None,
            pending_since=None,
            delisted_at=None,
            lost_at=lost_at,
            ceiling=ceiling,
        )
        planning.schedule(self._store, self._store.urls.by_id(url.id), recrawl, visited.at)

    def _keep_pending(
        self, url: Url, recrawl: RecrawlState, result: FetchResult, reading: Reading, now: float
    ) -> str:
        """Keep the stored page while the change is pending, and schedule a fetch to confirm it."""
        store, since = self._store, recrawl.pending_since or now
        if reading.gist.form is Form.FAILED:
            self._admission.budgets.count(site_of(url.url), SiteRecord(failures=1))
        if store.pages.has(url.id):
            kept = FAILING if reading.gist.is_error else "kept, though it now gives "
            store.urls.set_state(url.id, Reason.INDEXED, kept + reading.gist.summary)
        recrawl = recrawl._replace(pending_since=since).visited(
            Visit(now, result.response.status, None)
        )
        why = "to confirm what it answered last time"
        store.schedule.save(url.id, recrawl.fixed_at(now + retry_pause(now - since), why))
        return Outcome.PENDING


def _is_article(url: Url, page: Page) -> bool:
    """Only articles prove that a site works: home pages, lists and files are often static."""
    return url.depth > 0 and page.page_type is PageType.CONTENT and page.filetype == "html"


def _with_validators(recrawl: RecrawlState, response: HttpResponse, now: float) -> RecrawlState:
    """A Last-Modified from the last 2 seconds is not kept: it could hide a second change."""
    old_enough = (http_date(response.last_modified) or now) < now - 2
    return recrawl._replace(
        etag=response.etag, last_modified=response.last_modified if old_enough else ""
    )
