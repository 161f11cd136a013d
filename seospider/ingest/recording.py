"""Storing a page's fetch result: its URL's new state and next visit, its text and its links."""

from datetime import date
from itertools import islice

from seospider.core.fetching import FetchResult
from seospider.core.page import MAX_LINKS, Link, Page, PageType, Region
from seospider.core.urls import key, site_of, without_route
from seospider.frontier.admission import Admission
from seospider.frontier.topic import Topic
from seospider.indexer.takedowns import take_down
from seospider.ingest.comparison import Comparison
from seospider.ingest.discovery import Discovery, SourceState
from seospider.ingest.novelty import says_something_new
from seospider.ingest.outages.monitor import Outages
from seospider.ingest.recrawl import changes, planning
from seospider.ingest.recrawl.delisting import Delisting
from seospider.ingest.sessions import Sessions
from seospider.ingest.transcripts import Transcripts
from seospider.ingest.transitions import Match, State, transition
from seospider.store import Store
from seospider.store.links import Edge
from seospider.store.mentions import Mention, MentionKind
from seospider.store.pages import Snapshot
from seospider.store.schedule import RecrawlState
from seospider.store.sites import NOTHING, SiteRecord
from seospider.store.states import LEADS_ON, RULED_OUT, Outcome, Reason
from seospider.store.urls import TO_A_WALL, Url


class Recording:
    """Every page's fetch result comes through `record`. Call it inside a transaction."""

    def __init__(
        self,
        store: Store,
        admission: Admission,
        discovery: Discovery,
        outages: Outages,
        delisting: Delisting,
        sessions: Sessions,
    ) -> None:
        self._store, self._scope, self._admission = store, admission.scope, admission
        self._discovery, self._delisting = discovery, delisting
        self._sessions = sessions
        self._comparison = Comparison(store, admission, outages, self._sessions)
        self.transcripts = Transcripts(store, admission, self._comparison.verdict)

    def record(self, url: Url, result: FetchResult, now: float) -> str | None:
        """Returns the outcome to count in the crawl's summary."""
        if url.reason in RULED_OUT:  # while its request was in flight
            return None
        store, site, served = self._store, site_of(url.url), result
        if url.fetched_at and served.page and self._sessions.learn(url, served.page.links, now):
            kept = [one for one in store.urls.among([url.id]) if one.fetched_at]
            return self.record(kept[0], served, now) if kept else None
        old, recrawl = store.pages.get(url.id), url.fetched_at and store.schedule.get(url.id)
        before = State(url, recrawl or RecrawlState(changed_at=now), has_page=old is not None)
        result = self._sessions.with_clean_links(self.transcripts.added_to(result))
        result, evidence = self._comparison.of(before, old, result, now)
        price = store.sites.price(site) if old or result.page or recrawl else None
        after, outcome, counts, replaces = transition(before, result, evidence, price, now)

        if replaces and after.url.reason is Reason.REMOVED:
            take_down(store, url)
            self._admission.budgets.count(site, counts)
            return outcome
        store.urls.save_fetch(url, after.url)
        if replaces:
            edited = evidence.match in (Match.EDITED, Match.DIFFERENT)
            counts = counts.plus(self._replace(before, after.url, result, now, edited=edited))
        elif evidence.match is Match.CUT_SHORT:
            self._add_links(url, result.page, now)
        elif outcome is Outcome.PENDING:
            self._comparison.note_pending(before, evidence, now)
        if outcome is not Reason.RETRY:
            store.schedule.save(url.id, after.recrawl)
        self._admission.budgets.count(site, counts)
        self._sessions.note_addresses(served)
        if result.page and after.has_page and not url.fetched_at:
            self._sessions.test(url, result.page.links)
        return outcome

    def _replace(
        self, before: State, url: Url, result: FetchResult, now: float, *, edited: bool
    ) -> SiteRecord:
        """Store the result's text and links. Returns what a new page adds to its site's record."""
        store, page, again = self._store, result.page, bool(before.recrawl.history)
        old_links = store.links.out_of(url.id) if again else []
        counts = NOTHING
        if edited:
            store.novelty.forget(url.id)
        if url.reason is Reason.INDEXED and page:
            store.save_page(url.id, page)
        elif before.has_page or before.url.reason is Reason.NOINDEX:
            store.pages.purge(url.id)
        # A page that is not for search is still public, so the audit has to look at it.
        is_audited = url.reason is Reason.NOINDEX and not url.is_private
        if page and (url.reason is Reason.INDEXED or is_audited):
            snapshot = Snapshot(result.response.content_type, result.response.body)
            store.pages.save_snapshot(url.id, snapshot, result.compressed_body)
        if page and (url.reason in LEADS_ON or url.reason is Reason.COMPONENT_ERROR):
            counts = self._take_page(url, page, now, judging=edited or not again)
        else:
            self._take_other_links(url, result, now)
        if before.url.fetched_at or (page and page.scans):
            self.transcripts.note_scans(url, result, now, changed=edited)
        is_seed = url.url in self._scope.seeds
        if is_seed or Reason.LOGIN in (before.url.reason, url.reason):
            self._update_redirects_to(url)
        if is_seed and before.url.detail != url.detail:
            self._discovery.follow_seed_redirect(before.url, url, now)
        if again and url.reason is not Reason.RETRY:
            self._compare_links(before, old_links, page, now)
        return NOTHING if again else counts

    def _take_other_links(self, url: Url, result: FetchResult, now: float) -> None:
        """Store the links of a result that is not a page: a redirect, a feed or an error."""
        discovery = self._discovery
        if target := url.redirect:
            state = SourceState(off_topic_hops=url.off_topic_hops)
            discovery.follow(url, [Link(target)], state, now)
            discovery.mention(url.url, [], now)
        elif result.response.status != 304:  # a 304 with noindex leaves the links as they were
            application = [Link(without_route(url.address))] if "#" in url.url else []
            discovery.follow(url, application, SourceState(), now)
            if result.listing or self._store.mentions.of(url.url):
                discovery.take_listing(
                    url.url, result.listing.entries if result.listing else (), now
                )

    def _add_links(self, url: Url, page: Page | None, now: float) -> None:
        """Add a truncated page's new links to its old ones, so its new articles are found."""
        if page is None or "nofollow" in page.robots:
            return
        known = self._store.links.on_page(url.id)
        keys = {link.url for link in known}
        if added := [link for link in page.links if key(link.url) not in keys]:
            state = SourceState(off_topic_hops=url.off_topic_hops)
            self._discovery.follow(url, [*added, *known][:MAX_LINKS], state, now)

    def _compare_links(
        self, before: State, old_links: list[Edge], page: Page | None, now: float
    ) -> None:
        url, store = before.url, self._store
        known = {edge.target for edge in old_links}
        added = {edge.target for edge in store.links.out_of(url.id)} - known
        # New articles push older ones on to a list's next page, so that is due too.
        if page and any(new.first_seen > (url.fetched_at or 0) for new in store.urls.among(added)):
            pager = (store.urls.get(link.url) for link in changes.pagination(url.url, page.links))
            began = self._delisting.round_began
            stale = (p.id for p in pager if p and 0 < (p.fetched_at or 0) < began)
            store.schedule.make_due(islice(stale, 1), "the page before it in a list has new links")
        if old_links:
            was_hub = planning.is_hub(url, before.recrawl)
            self._delisting.compare_links(url, was_hub, old_links, page, now)

    def _update_redirects_to(self, url: Url) -> None:
        """Mark the URLs that redirect here as login walls if this is one, or else unmark them."""
        state = (
            (Reason.LOGIN, TO_A_WALL + url.url) if url.is_a_wall else (Reason.REDIRECT, url.address)
        )
        for source in self._store.urls.redirecting_to(url):
            self._store.urls.set_state(source.id, *state)

    def _take_page(self, url: Url, page: Page, now: float, *, judging: bool) -> SiteRecord:
        links = list(page.links)
        if page.paging.partial:
            links = self._with_earlier_rows(url, links)
        if "nofollow" in page.robots:
            links = [link._replace(nofollow=True) for link in links]
        no_new_content = (judging or url.family is not None) and not says_something_new(
            self._store.novelty, url, page, date.fromtimestamp(now)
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
        return SiteRecord(pages=1, novel=not no_new_content, wasted=wasted)

    def _with_earlier_rows(self, url: Url, links: list[Link]) -> list[Link]:
        """Add the stored rows to those of a list that was not paged through to its end."""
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


def _mentions_on(url: Url, page: Page) -> list[Mention]:
    mentions = [Mention(action, MentionKind.FORM) for action in page.forms]
    if page.canonical and key(page.canonical) != url.url:
        mentions.append(Mention(page.canonical, MentionKind.CANONICAL))
    if page.page_type is not PageType.CONTENT or not url.depth:  # an article's feed lists comments
        mentions += (Mention(feed, MentionKind.FEED) for feed in page.feeds)
    return mentions
