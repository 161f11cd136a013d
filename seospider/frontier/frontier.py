"""The frontier: hands out tasks, and takes back the visits that they led to.

Only the store remembers anything that matters. A URL stays `waiting` there while its task is
out, so a crawl that dies leaves nothing half done.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from seospider.core.fetching import Entry, Failure, FetchResult, Purpose, Task
from seospider.core.urls import key, origin_of, resolve, site_of
from seospider.frontier.admission import Admission
from seospider.frontier.host_queue import HostQueue
from seospider.frontier.policy import Policy
from seospider.frontier.site import DueBy, Site
from seospider.ingest.discovery import Discovery
from seospider.ingest.outages.monitor import Outages
from seospider.ingest.recording import Recording
from seospider.ingest.revisiting import Revisiting
from seospider.ingest.sitemaps import record_feed
from seospider.ingest.sweep import is_sweep_due, rules_have_changed, sweep
from seospider.store import Store
from seospider.store.clock import STEP
from seospider.store.seeds import Seed
from seospider.store.states import Outcome, Reason

SITES_AT_ONCE = 4  # a domain's subdomains often share a server, so together they get 4 sites' pace


class Frontier:
    def __init__(self, store: Store, policy: Policy, fetched: Counter[str] | None = None) -> None:
        self.tasks_out = 0
        self.answers = 0
        self.evicted = 0  # pages that have left the index because of the rules or the links
        self._store, self._policy = store, policy
        self._outcomes = Counter(fetched)
        self._pending: set[str] = set()
        self._pages_leased = 0
        self._sites: dict[str, Site] = {}
        self._hosts = HostQueue(policy.delay / SITES_AT_ONCE, policy.concurrency * SITES_AT_ONCE)
        self._queued: dict[str, None] = {}
        self._admission = admission = Admission(store, policy, self._queued.setdefault)
        self.scope = admission.scope
        self._discovery = Discovery(store, admission)
        self._outages = Outages(store, admission, self._site)
        recording = Recording(store, admission, self._discovery)
        self._revisiting = Revisiting(store, admission, recording, self._outages)
        self._due_by = DueBy()
        self._swept = False
        self._looked_at_answers, self._looked_at = -1, 0.0

    @property
    def fetched(self) -> Counter[str]:
        """What came of the pages fetched so far."""
        return self._outcomes + Counter({Outcome.PENDING: len(self._pending)})

    def inject(self, seeds: Sequence[Seed], now: float) -> None:
        """Add seeds to this crawl, and take up whatever is waiting within their scope."""
        store = self._store
        with store.transaction():
            store.clock.set(now)
            self._admission.load_seeds(seeds)
            for seed in store.seeds.with_redirects(seeds):
                self._discovery.inject(seed, now)
            if rules_have_changed(store):
                self.evicted += sweep(store, self._admission, (), now)
            for site in filter(self.scope.rules_for, store.sites.names()):
                if self._admission.review(site) and site in self._sites:
                    self._sites[site].robots_states.clear()
            for origin in {origin_of(url) for url in self.scope.seeds}:
                self._add_sitemaps(self._site(site_of(origin)), origin, now)
            with_work = [*store.urls.waiting_by_site(), *store.feeds.sites_due(0)]
            self._queued.update(dict.fromkeys([*with_work, *store.sites.outages()]))
            self._wake_queued(now)

    def refresh(self) -> None:
        """Make everything due now. It stays due if this run is stopped."""
        store = self._store
        with store.transaction():
            for site in filter(self.scope.rules_for, store.sites.names()):
                store.schedule.make_due(dict(store.schedule.of_site(site)), "refresh=all")
                store.feeds.make_due(site)
                store.sites.set_refreshing(site, refreshing=True)
                self._site(site).expire_robots()
                self._admission.place(
                    url._replace(reason=Reason.NEW)
                    for url in store.urls.of_site(site, [Reason.PRIVATE_ADDRESS])
                )

    def revisit(self, due_by: DueBy, now: float) -> None:
        """Also fetch again whatever is due by `due_by`."""
        store, self._due_by = self._store, due_by
        if (not self.tasks_out and self.next_at() is None) or not self._revisiting.round_began:
            self._revisiting.round_began = now
        due = [*store.schedule.sites_due(due_by.pages), *store.feeds.sites_due(due_by.feeds)]
        due += store.sites.with_expired_robots(now)
        with store.transaction():
            self._queued.update(dict.fromkeys(due))
            self._wake_queued(now)

    @property
    def spent(self) -> bool:
        limit = self._policy.max_pages
        return limit is not None and self._pages_leased >= limit

    def next_at(self) -> float | None:
        """When `lease` may next have a task, unless a visit comes back first."""
        return None if self.spent else self._hosts.next_at()

    def lease(self, now: float) -> Task | None:
        while not self.spent and (name := self._hosts.take(now)):
            site = self._sites[name]
            if site.is_full():
                continue  # its next answer brings it back
            if site.politeness.ready_at() > now:
                self._hosts.offer(name, site.politeness.ready_at())
                self._fail_canaries(site, now)
            elif task := self._next_task(site, now):
                if result := site.result_without_request(task, now):
                    self._commit(site, result, now, sent=False)
                else:
                    return self._lease_task(site, task, now)
            elif (at := site.next_at(now)) is not None:
                self._hosts.offer(name, at)
        return None

    def _next_task(self, site: Site, now: float) -> Task | None:
        self._outages.check_first(site, now)
        task = site.next_task(now, self._due_by)
        idle = not task and not site.out and site.is_open(now)
        if idle and self._outages.review(site, now, idle=True):
            task = site.next_task(now, self._due_by)
        self._wake_queued(now)
        return task

    def _fail_canaries(self, site: Site, now: float) -> None:
        """Another site's check must not wait for this one's long rest."""
        while site.canaries and site.is_unreachable(now):
            address = site.canaries.popleft()
            task = Task(Purpose.CANARY, key(address), address)
            result = FetchResult(task, failure=Failure.UNREACHABLE, detail=site.trouble(now))
            self._commit(site, result, now, sent=False)

    def sweep(self, now: float) -> None:
        """If it is time to, let go of what the seeds no longer lead to. That may queue URLs."""
        store = self._store
        if self._looked_at_answers == self.answers and now < self._looked_at + STEP:
            return
        self._looked_at_answers, self._looked_at = self.answers, now
        with store.transaction():
            refreshed = [
                name
                for name in store.sites.refreshing()
                if not self._admission.remembered.rules_for(name) or self._site(name).is_done(now)
            ]
            # Pages that stay in doubt on a working site may have been deleted with their links.
            held = any(health.pending for health in self._outages.health.values())
            routine = self._due_by.pages > 0 and is_sweep_due(store, now)
            if refreshed or routine or rules_have_changed(store) or (held and not self._swept):
                self._swept = True
                self.evicted += sweep(store, self._admission, refreshed, now)
                self._wake_queued(now)

    def _lease_task(self, site: Site, task: Task, now: float) -> Task:
        site.out[task.subject] = task.purpose
        site.politeness.start(now)
        site.save_clock(now)
        self.tasks_out += 1
        self._pages_leased += task.purpose in (Purpose.PAGE, Purpose.CANARY)
        self._hosts.started(site.name, now)
        self._hosts.offer(site.name, site.politeness.ready_at())
        return replace(task, permit=self.scope.permit(task.address), delay=site.politeness.delay)

    def record(self, result: FetchResult, now: float) -> None:
        """Commit all that a visit changes, or none of it. A second report of it is ignored."""
        task = result.task
        site = self._sites[site_of(task.subject)]
        if task.subject not in site.out:
            return
        self._commit(site, result, now, sent=True)
        del site.out[task.subject]
        self._hosts.ended(site.name)
        self.tasks_out -= 1
        self.answers += 0 < result.response.status < 500

    def _commit(self, site: Site, result: FetchResult, now: float, *, sent: bool) -> None:
        with self._store.transaction():
            self._store.clock.set(now)
            if sent:
                site.politeness.observe(result, now)
            if result.task.purpose is Purpose.ROBOTS:
                if site.observe_robots(result, now):
                    self._add_sitemaps(site, result.task.subject, now)
                    self._outages.review(site, now, idle=False)
            elif result.task.purpose is Purpose.CANARY:
                self._outages.observe_canary(result, now)
            elif now < site.paused_until:
                pass  # it was on its way when the outage was noticed, and stays due
            elif result.task.purpose is Purpose.FEED:
                self._record_feed(site, result, now)
            else:
                self._record_page(site, result, now)
            if (
                now >= site.paused_until
                and self.scope.rules_for(site.name)
                and site.is_unreachable(now)
            ):
                self._outages.begin(site, site.trouble(now), now)
            site.save_clock(now)
            self._queued[site.name] = None
            self._wake_queued(now)

    def _record_page(self, site: Site, result: FetchResult, now: float) -> None:
        outcome = self._revisiting.record(result, now)
        self._pending.discard(result.task.subject)
        if outcome is Outcome.PENDING:
            self._pending.add(result.task.subject)
        elif outcome:
            self._outcomes[outcome] += 1
        self._outages.review(site, now, idle=False)

    def _add_sitemaps(self, site: Site, origin: str, now: float) -> None:
        listed = (*site.robots_state(origin).robots.sitemaps, "/sitemap.xml")
        addresses = filter(None, (resolve(address, origin) for address in listed))
        self._discovery.take_listing(origin, [Entry(url, is_feed=True) for url in addresses], now)

    def _record_feed(self, site: Site, result: FetchResult, now: float) -> None:
        no_answer = result.failure in (Failure.UNREACHABLE, Failure.INTERRUPTED)
        if no_answer or result.response.status >= 429:
            site.failed_feeds[result.task.subject] = now
        else:
            record_feed(self._store, self._discovery, result, now)

    def _site(self, name: str) -> Site:
        if name not in self._sites:
            self._sites[name] = Site(name, self._store, self._policy, self._admission)
        return self._sites[name]

    def _wake_queued(self, now: float) -> None:
        for name in list(self._queued):
            if not self.scope.rules_for(name) and not (
                name in self._sites and self._sites[name].canaries
            ):
                continue
            politeness = self._site(name).politeness
            # A site that has never had a turn goes before all that have, the heaviest first.
            untried = -self._admission.budgets.of(name).weight
            self._hosts.offer(
                name, max(now, politeness.ready_at()) if politeness.ready_at() else untried
            )
        self._queued.clear()

    def waiting(self) -> dict[str, int]:
        """How many URLs each site of this crawl has in the queue."""
        counts = self._store.urls.waiting_by_site()
        return {site: count for site, count in counts.items() if self.scope.rules_for(site)}

    def sites(self) -> list[str]:
        return list(self._sites)

    def troubles(self, now: float) -> dict[str, str]:
        """The sites that could not be crawled, each with why."""
        return {name: why for name, site in self._sites.items() if (why := site.trouble(now))}
