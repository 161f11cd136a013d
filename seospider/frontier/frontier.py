"""The frontier: hands out tasks, and takes back the visits that they led to.

Only the store remembers anything that matters. A URL stays `waiting` there while its task is
out, so a crawl that dies leaves nothing half done.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from seospider.frontier.admission import Admission
from seospider.frontier.discovery import Discovery
from seospider.frontier.listings import record_feed
from seospider.frontier.policy import Policy
from seospider.frontier.recording import Recording
from seospider.frontier.revisiting import Revisiting
from seospider.frontier.scope import Scope
from seospider.frontier.site import Horizon, Site
from seospider.frontier.turns import Turns
from seospider.pipelines.urls import origin_of, resolve, site_of
from seospider.pipelines.visit import Failure, Purpose, Task, Visit
from seospider.store import Store
from seospider.store.seeds import Seed
from seospider.store.states import Outcome

SITES_AT_ONCE = 4  # a domain's subdomains often share a server, so together they get 4 sites' pace


class Frontier:
    def __init__(self, store: Store, policy: Policy) -> None:
        self.scope = Scope()
        self.fetched: Counter[str] = Counter()
        self.tasks_out = 0
        self.answers = 0
        self._store, self._policy = store, policy
        self._pages_handed_out = 0
        self._sites: dict[str, Site] = {}
        self._turns = Turns(policy.delay / SITES_AT_ONCE, policy.concurrency * SITES_AT_ONCE)
        self._queued: dict[str, None] = {}
        self._admission = Admission(store, policy, self.scope, self._queued.setdefault)
        self._discovery = Discovery(store, self.scope, self._admission)
        recording = Recording(store, self.scope, self._admission, self._discovery)
        self._revisiting = Revisiting(store, self._admission, recording)
        self._horizon = Horizon()

    def plant(self, seeds: Sequence[Seed], now: float) -> None:
        """Add seeds to this crawl, and take up whatever is waiting within their scope."""
        store = self._store
        with store.transaction():
            for seed in seeds:
                self._discovery.plant(seed, now)
            for site in filter(self.scope.rules_for, store.sites.names()):
                if self._admission.review(site) and site in self._sites:
                    self._sites[site].gates.clear()
            for origin in {origin_of(url) for url in self.scope.seeds}:
                self._add_sitemaps(self._site(site_of(origin)), origin)
            with_work = [*store.urls.waiting_by_site(), *store.feeds.sites_due(0)]
            self._queued.update(dict.fromkeys(with_work))
            self._wake_queued(now)

    def revisit(self, horizon: Horizon, now: float) -> None:
        """Also fetch again whatever is due by `horizon`."""
        store, self._horizon = self._store, horizon
        if (not self.tasks_out and self.next_at() is None) or not self._revisiting.round_began:
            self._revisiting.round_began = now
        due = [*store.schedule.sites_due(horizon.pages), *store.feeds.sites_due(horizon.feeds)]
        with store.transaction():
            self._queued.update(dict.fromkeys(due))
            self._wake_queued(now)

    def forget_robots(self, site: str) -> None:
        self._store.sites.expire_robots(site)
        if site in self._sites:
            self._sites[site].gates.clear()

    @property
    def spent(self) -> bool:
        limit = self._policy.max_pages
        return limit is not None and self._pages_handed_out >= limit

    def next_at(self) -> float | None:
        """When `lease` may next have a task, unless a visit comes back first."""
        return None if self.spent else self._turns.next_at()

    def lease(self, now: float) -> Task | None:
        while not self.spent and (name := self._turns.take(now)):
            site = self._sites[name]
            if site.is_full():
                continue  # its next answer brings it back
            if site.pace.ready_at() > now:
                self._turns.offer(name, site.pace.ready_at())
            elif task := site.next_task(now, self._horizon) or self._resolve_doubts(site, now):
                return self._hand_out(site, task, now)
            elif (at := site.next_at(now)) is not None:
                self._turns.offer(name, at)
        return None

    def _resolve_doubts(self, site: Site, now: float) -> Task | None:
        """Once a site has nothing else to fetch, its held answers can be judged."""
        if site.out or not self._revisiting.holds(site.name):
            return None
        witness = self._revisiting.call_witness(site.name)
        if witness and (task := site.task_for(witness, now)):
            return task
        self.settle(now, site.name)
        return None

    def settle(self, now: float, site: str | None = None) -> None:
        """Act on the answers that are held in doubt, as far as they can be believed."""
        with self._store.transaction():
            outcomes = self._revisiting.settle(site, now)
            self._wake_queued(now)
        self.fetched.update(outcomes)
        self.fetched -= Counter({Outcome.IN_DOUBT: len(outcomes)})

    def _hand_out(self, site: Site, task: Task, now: float) -> Task:
        site.out[task.subject] = task.purpose
        site.pace.start(now)
        site.save_clock(now)
        self.tasks_out += 1
        self._pages_handed_out += task.purpose is Purpose.PAGE
        self._turns.started(site.name, now)
        self._turns.offer(site.name, site.pace.ready_at())
        return replace(task, permit=self.scope.permit(task.address), delay=site.pace.delay)

    def record(self, visit: Visit, now: float) -> None:
        """Commit all that a visit changes, or none of it. A second report of it is ignored."""
        task = visit.task
        site = self._sites[site_of(task.subject)]
        if task.subject not in site.out:
            return
        with self._store.transaction():
            site.pace.hear(visit, now)
            if task.purpose is Purpose.ROBOTS:
                self._record_robots(site, visit, now)
            elif task.purpose is Purpose.FEED:
                self._record_feed(site, visit, now)
            else:
                self.fetched[self._revisiting.record(visit, now)] += 1
            site.save_clock(now)
            self._queued[site.name] = None
            self._wake_queued(now)
        del site.out[task.subject]
        self._turns.ended(site.name)
        self.tasks_out -= 1
        self.answers += 0 < visit.answer.status < 500

    def _record_robots(self, site: Site, visit: Visit, now: float) -> None:
        origin = visit.task.subject
        if site.hear_robots(visit, now):
            self._add_sitemaps(site, origin)
        elif visit.failure is Failure.UNREACHABLE and origin.startswith("http:"):
            # A seed typed without a scheme may name a site that only speaks https.
            for seed in self.scope.on_origin(origin):
                secure = replace(seed, url=seed.url.replace("http:", "https:", 1))
                if seed.scheme_guessed and secure.url not in self.scope.seeds:
                    self._discovery.plant(secure, now)

    def _add_sitemaps(self, site: Site, origin: str) -> None:
        for listed in (*site.gate(origin).robots.sitemaps, "/sitemap.xml"):
            if address := resolve(listed, origin):
                self._discovery.add_feed(address)

    def _record_feed(self, site: Site, visit: Visit, now: float) -> None:
        no_answer = visit.failure in (Failure.UNREACHABLE, Failure.INTERRUPTED)
        if no_answer or visit.answer.status >= 429:
            site.failed_feeds[visit.task.subject] = now
        else:
            record_feed(self._store, self._discovery, visit, now)

    def _site(self, name: str) -> Site:
        if name not in self._sites:
            self._sites[name] = Site(name, self._store, self._policy, self._admission)
        return self._sites[name]

    def _wake_queued(self, now: float) -> None:
        for name in filter(self.scope.rules_for, list(self._queued)):
            pace = self._site(name).pace
            # A site that has never had a turn goes before all that have, the heaviest first.
            untried = -self._admission.standings.of(name).weight
            self._turns.offer(name, max(now, pace.ready_at()) if pace.ready_at() else untried)
        self._queued.clear()

    def waiting(self) -> dict[str, int]:
        """How many URLs each site of this crawl has in the queue."""
        counts = self._store.urls.waiting_by_site()
        return {site: count for site, count in counts.items() if self.scope.rules_for(site)}

    def sites(self) -> list[str]:
        return list(self._sites)

    def troubles(self) -> dict[str, str]:
        """The sites that could not be crawled, each with why."""
        return {name: why for name, site in self._sites.items() if (why := site.trouble())}
