"""Storing one fetch result: the page's state, snapshot, text and links."""

from datetime import date

from seospider.core.audience import Audience
from seospider.core.fetching import FetchResult, Fingerprints, HttpResponse
from seospider.core.page import MAX_LINKS, Link, Page, PageType, Region
from seospider.core.urls import key, resolve, site_of, without_route
from seospider.frontier.admission import Admission
from seospider.frontier.topic import ON_TOPIC, Topic
from seospider.indexer.takedowns import is_taken_down, take_down
from seospider.ingest.discovery import Discovery, SourceState
from seospider.ingest.novelty import says_something_new
from seospider.ingest.transcripts import Transcripts
from seospider.ingest.verdict import (
    RETRY_PAUSES,
    TO_A_WALL,
    Verdict,
    judge_result,
    leads_to_a_wall,
    try_again,
)
from seospider.store import Store
from seospider.store.mentions import Mention, MentionKind
from seospider.store.pages import Snapshot
from seospider.store.seeds import MAX_REDIRECTS
from seospider.store.sites import SiteRecord
from seospider.store.states import READ, Reason
from seospider.store.urls import Url

_NO_RESPONSE = (Reason.RETRY, Reason.FAILED, Reason.PRIVATE_ADDRESS)


class Recording:
    """Call `record` inside a transaction."""

    def __init__(self, store: Store, admission: Admission, discovery: Discovery) -> None:
        self._store, self._scope = store, admission.scope
        self._admission, self._discovery = admission, discovery
        self.transcripts = Transcripts(store, admission, self.verdict)

    def record(
        self,
        before: Url,
        result: FetchResult,
        verdict: Verdict,
        now: float,
        *,
        again: bool,
        edited: bool,
    ) -> None:
        store, response = self._store, result.response
        if verdict.reason is Reason.REMOVED:
            take_down(store, before)
            self._admission.budgets.count(site_of(before.url), SiteRecord(answers=1))
            return
        retrying = verdict.reason is Reason.RETRY
        store.urls.set_fetched(before.id, response.status, response.seconds, now)
        if result.task.config.mode != before.mode:
            store.urls.set_mode(before.id, result.task.config.mode)
        if not retrying and (ceiling := _ceiling(result, verdict)) != before.ceiling:
            store.urls.set_ceiling(before.id, ceiling)
        self.note_address(before, response)
        store.urls.set_state(
            before.id,
            verdict.reason,
            verdict.detail,
            due=now + verdict.pause if retrying else 0,
            attempts=before.attempts + 1 if retrying else 0,
        )
        url = before._replace(reason=verdict.reason, detail=verdict.detail)
        if edited:
            store.novelty.forget(url.id)
        more = self._record_response(url, result, now, judging=edited or not again)
        self.transcripts.note_scans(url, result, now, changed=edited)
        if again:
            more = SiteRecord(answers=more.answers, failures=more.failures)
        if Reason.LOGIN in (before.reason, url.reason) or url.url in self._scope.seeds:
            self._update_redirects_to(url)
        if url.url in self._scope.seeds and before.detail != url.detail:
            self._discovery.follow_seed_redirect(before, url, now)
        self._admission.budgets.count(site_of(url.url), more)

    def note_address(self, url: Url, response: HttpResponse) -> None:
        """Whether the response came from a private address, which makes its page internal."""
        if response.intranet is not None and response.intranet != url.intranet:
            self._store.urls.set_intranet(url, intranet=response.intranet)

    def verdict(self, url: Url, result: FetchResult, *, final: bool = False) -> Verdict:
        """With `final`, a failure is not to be retried in this run."""
        verdict = judge_result(result, len(RETRY_PAUSES) if final else url.attempts)
        if verdict.reason is Reason.REDIRECT:
            return self._check_redirect(url, verdict.detail)
        if verdict.reason is not Reason.INDEXED or result.page is None:
            return verdict
        if url.url not in self._scope.seeds and is_taken_down(self._store, url.url, result.page):
            return Verdict(Reason.REMOVED)
        # A stored page is not dropped as off topic if another remembered seed wants it regardless.
        scope = self._admission.remembered if self._store.pages.has(url.id) else self._scope
        words = scope.topic_for(site_of(url.url))
        if words and Topic(words).relevance(result.page) < ON_TOPIC:
            return Verdict(Reason.IRRELEVANT, " ".join(words))
        return verdict

    def _record_response(
        self, url: Url, result: FetchResult, now: float, *, judging: bool
    ) -> SiteRecord:
        store, page = self._store, result.page
        if url.reason is Reason.INDEXED and page:
            snapshot = Snapshot(result.response.content_type, result.response.body)
            store.pages.save_snapshot(url.id, snapshot, result.compressed_body)
            store.save_page(url.id, page)
        else:
            store.pages.purge(url.id)
        if page and url.reason in (*READ, Reason.COMPONENT_ERROR, Reason.FEED):
            return self._take_page(url, page, result.fingerprints, now, judging=judging)
        if url.reason is Reason.REDIRECT or leads_to_a_wall(url):
            target = Link(url.detail.removeprefix(TO_A_WALL))
            self._discovery.follow(
                url, [target], SourceState(off_topic_hops=url.off_topic_hops), now
            )
            self._discovery.mention(url.url, [], now)
            return SiteRecord(answers=1)
        if result.response.status != 304:  # a 304 with noindex leaves the links as they were
            application = [Link(without_route(url.address))] if "#" in url.url else []
            self._discovery.follow(url, application, SourceState(), now)
            self._discovery.take_listing(
                url.url, result.listing.entries if result.listing else (), now
            )
        if url.reason in _NO_RESPONSE:
            return SiteRecord(failures=1, spent=url.reason is Reason.FAILED)
        return SiteRecord(answers=1, spent=1)

    def _update_redirects_to(self, url: Url) -> None:
        """Mark the URLs that redirect here as login walls if this is one, or else unmark them."""
        is_wall = url.reason is Reason.LOGIN and not leads_to_a_wall(url)
        state = (Reason.LOGIN, TO_A_WALL + url.url) if is_wall else (Reason.REDIRECT, url.address)
        for source in self._store.urls.redirecting_to(url):
            self._store.urls.set_state(source.id, *state)

    def _take_page(
        self, url: Url, page: Page, prints: Fingerprints | None, now: float, *, judging: bool
    ) -> SiteRecord:
        links = list(page.links)
        if page.paging.partial:
            links = self._with_earlier_rows(url, links)
        if "nofollow" in page.robots:
            links = [link._replace(nofollow=True) for link in links]
        no_new_content = (judging or url.family is not None) and not says_something_new(
            self._store.novelty, url, page, prints, date.fromtimestamp(now)
        )
        if judging:
            self._count_in_family(url, no_new_content=no_new_content)
        source_state = SourceState(no_new_content)
        if words := self._scope.topic_for(site_of(url.url)):
            off_topic_hops = (
                url.off_topic_hops + 1 if url.reason is Reason.IRRELEVANT and url.depth else 0
            )
            source_state = SourceState(
                no_new_content, off_topic_hops, Topic(words).promises(page, links)
            )
        self._discovery.follow(url, links, source_state, now)
        self._discovery.mention(url.url, _mentions_on(url, page), now, url.id)
        wasted = no_new_content and url.family is not None
        return SiteRecord(answers=1, spent=1, pages=1, novel=not no_new_content, wasted=wasted)

    def _with_earlier_rows(self, url: Url, links: list[Link]) -> list[Link]:
        """For a list that was not turned to its end: its later pages still hold what they did."""
        seen = {key(link.url) for link in links}
        earlier = (link for link in self._store.links.on_page(url.id) if link.url not in seen)
        return [*links, *(link for link in earlier if link.region is Region.CONTENT)][:MAX_LINKS]

    def _count_in_family(self, url: Url, *, no_new_content: bool) -> None:
        # A page of bare links has no new content itself, so its family is also credited when it
        # leads to a page that has some.
        for member in (url, None if no_new_content else self._store.urls.parent_of(url)):
            if member and member.family is not None:
                was_closed = self._admission.is_trap(member)
                site = site_of(member.url)
                self._store.novelty.extend_streak(
                    site, member.family, no_new_content=no_new_content
                )
                if was_closed and not no_new_content:
                    self._admission.place(self._store.urls.of_site(site, [Reason.TRAP]))

    def _check_redirect(self, url: Url, location: str) -> Verdict:
        target = resolve(location, location)
        if target is None:
            return Verdict(Reason.FAILED, "redirects to an address that is too long")
        if key(target) == url.url:
            # The server insists on its own spelling, or on a session id.
            self._store.urls.set_address(url.id, location)
            return try_again("redirects to itself", url.attempts)._replace(pause=0)
        if self._redirects_before(url) >= MAX_REDIRECTS:
            return Verdict(Reason.FAILED, f"more than {MAX_REDIRECTS} redirects in a row")
        known = self._store.urls.get(target)
        if known and known.reason is Reason.LOGIN and not leads_to_a_wall(known):
            return Verdict(Reason.LOGIN, TO_A_WALL + known.url)
        return Verdict(Reason.REDIRECT, target)

    def _redirects_before(self, url: Url) -> int:
        hops, parent = 0, self._store.urls.parent_of(url)
        while parent and parent.reason is Reason.REDIRECT and hops < MAX_REDIRECTS:
            hops, parent = hops + 1, self._store.urls.parent_of(parent)
        return hops


def _ceiling(result: FetchResult, verdict: Verdict) -> Audience:
    """An article that the owner's code drops takes its attachments with it. A dropped list does
    not, since lists are often dropped only for being dull."""
    is_article = result.page is None or result.page.page_type is PageType.CONTENT
    is_dropped = verdict.reason in (Reason.FILTERED, Reason.COMPONENT_ERROR)
    return Audience.NOBODY if is_dropped and is_article else Audience.PUBLIC


def _mentions_on(url: Url, page: Page) -> list[Mention]:
    mentions = [Mention(action, MentionKind.FORM) for action in page.forms]
    if page.canonical and key(page.canonical) != url.url:
        mentions.append(Mention(page.canonical, MentionKind.CANONICAL))
    if page.page_type is not PageType.CONTENT or not url.depth:  # an article's feed lists comments
        mentions += (Mention(feed, MentionKind.FEED) for feed in page.feeds)
    return mentions
