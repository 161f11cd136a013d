"""Writing a crawl's seeds and fetch results to the store. Call it inside a transaction."""

from collections.abc import Sequence

from seospider.core.fetching import Entry, Failure, FetchResult, Purpose
from seospider.core.urls import origin_of, resolve, site_of
from seospider.frontier.frontier import Frontier
from seospider.frontier.site import Site
from seospider.ingest.discovery import Discovery
from seospider.ingest.gates import Gates
from seospider.ingest.outages.monitor import Outages
from seospider.ingest.recording import Recording
from seospider.ingest.recrawl.delisting import Delisting
from seospider.ingest.sessions import Sessions
from seospider.ingest.sitemaps import record_feed
from seospider.ingest.sweep import is_sweep_due, rules_have_changed, sweep
from seospider.store import Store
from seospider.store.seeds import Seed
from seospider.store.states import Reason


class Ingest:
    def __init__(self, store: Store, frontier: Frontier) -> None:
        self.evicted = 0  # pages that have left the index because of the rules or the links
        self._store, self._frontier = store, frontier
        self._admission = admission = frontier.admission
        self._discovery = Discovery(store, admission)
        self.outages = Outages(store, admission, frontier.site)
        self.delisting = Delisting(store, admission)
        sessions = Sessions(store, frontier, self._discovery)
        self._recording = Recording(
            store, admission, self._discovery, self.outages, self.delisting, sessions
        )
        self.transcripts = self._recording.transcripts
        self._gates = Gates(store, admission)
        self._has_swept = False

    def inject(self, seeds: Sequence[Seed], now: float) -> None:
        """Add seeds to this crawl, and take up whatever is waiting within their scope."""
        store, frontier = self._store, self._frontier
        self._admission.load_seeds(seeds)
        for seed in store.seeds.with_redirects(seeds):
            self._discovery.inject(seed, now)
        if rules_have_changed(store):
            self.evicted += sweep(store, self._admission, self.delisting, (), now)
        for site in self._sites_in_scope():
            if self._admission.review(site) and site in frontier.sites:
                frontier.sites[site].origins.forget()
        for origin in {origin_of(url) for url in frontier.scope.seeds}:
            self._add_sitemaps(frontier.site(site_of(origin)), origin, now)
        with_work = [*store.urls.waiting_by_site(), *store.feeds.sites_due(0)]
        with_work += store.scans.sites_due(now) if self._admission.policy.ocr_seconds else ()
        frontier.wake(now, [*with_work, *store.sites.outages()])

    def retry_component_errors(self, now: float) -> None:
        """Queue again the URLs that a user's component failed on: it may have been fixed since."""
        for site in self._sites_in_scope():
            for url in self._store.urls.of_site(site, [Reason.COMPONENT_ERROR]):
                self._store.reset(url, Reason.NEW)
                self._frontier.wake(now, [site])

    def refresh(self, *, in_full: bool) -> None:
        """Make everything due. `in_full` also fetches the pages that would give a 304."""
        store = self._store
        for site in self._sites_in_scope():
            for id_, recrawl in store.schedule.of_site(site):
                due = recrawl.fixed_at(0, "refresh=all")
                conditional = recrawl.etag or recrawl.last_modified
                if conditional and (
                    in_full or ((page := store.pages.get(id_)) and page.overridden)
                ):
                    due = due._replace(etag="", last_modified="")
                store.schedule.save(id_, due)
            store.feeds.make_due(site)
            store.scans.refresh(site)
            store.sites.set_refreshing(site, refreshing=True)
            self._frontier.site(site).origins.expire()
            refused = store.urls.of_site(site, [Reason.PRIVATE_ADDRESS])
            self._admission.place(url._replace(reason=Reason.NEW) for url in refused)

    def record(self, site: Site, result: FetchResult, now: float) -> str | None:
        """Store a fetch result. For a page, returns the outcome to count in the crawl's summary."""
        url = self._store.urls.get(result.task.subject)
        if (passed := self._gates.pass_through(site, url, result)) is None:
            self._frontier.refund(result.task)
            return None
        if result.task.cookies:  # passing a gate resets other URLs, and may delete this one
            url = self._store.urls.get(result.task.subject)
        result, task, outcome = passed, passed.task, None
        if task.purpose is Purpose.ROBOTS:
            self._admission.budgets.settle()  # new rules may take pages out of the site's record
            if site.origins.observe_robots(result, now):
                self._add_sitemaps(site, task.subject, now)
                self.outages.review(site, now, idle=False)
        elif task.purpose is Purpose.CANARY:
            self.outages.observe_canary(self.transcripts.added_to(result), now)
        elif now < site.paused_until:
            pass  # it was in flight when the outage began: ignore it, and the URL stays due
        elif task.purpose is Purpose.FEED:
            self._record_feed(site, result, now)
        elif task.purpose is Purpose.SCAN:
            self.transcripts.record(result, now)
        elif url:
            outcome = self._recording.record(url, result, now)
            self.outages.review(site, now, idle=False)
        crawling = now >= site.paused_until and self._frontier.scope.rules_for(site.name)
        if crawling and site.is_unreachable(now):
            self.outages.begin(site, site.trouble(now), now)
        return outcome

    def sweep(self, now: float) -> None:
        """If a sweep is due, drop what the seeds no longer lead to. It may also queue URLs."""
        store, frontier = self._store, self._frontier
        refreshed = [
            name
            for name in store.sites.refreshing()
            if not self._admission.remembered.rules_for(name) or frontier.site(name).is_done(now)
        ]
        # A page whose change stays pending on a working site may have been deleted along with the
        # links to it, which a sweep would show.
        pending = any(health.pending for health in self.outages.health.values())
        routine = frontier.due_by.pages > 0 and is_sweep_due(store, now)
        if refreshed or routine or rules_have_changed(store) or (pending and not self._has_swept):
            self._has_swept = True
            self.evicted += sweep(store, self._admission, self.delisting, refreshed, now)
            frontier.wake(now)

    def _sites_in_scope(self) -> list[str]:
        return list(filter(self._frontier.scope.rules_for, self._store.sites.names()))

    def _add_sitemaps(self, site: Site, origin: str, now: float) -> None:
        listed = (*site.origins[origin].robots.sitemaps, "/sitemap.xml")
        addresses = filter(None, (resolve(address, origin) for address in listed))
        self._discovery.take_listing(origin, [Entry(url, is_feed=True) for url in addresses], now)

    def _record_feed(self, site: Site, result: FetchResult, now: float) -> None:
        unheard = (Failure.UNREACHABLE, Failure.INTERRUPTED, Failure.COMPONENT_ERROR)
        if result.failure in unheard or result.response.status >= 429:
            site.failed_feeds[result.task.subject] = now
        else:
            record_feed(self._store, self._discovery, self.delisting, result, now)
