"""The frontier: hands out tasks, and takes back the visits that they led to.

Only the store remembers anything that matters. A URL stays `waiting` there while its task is
out, so a crawl that dies leaves nothing half done.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from seospider.frontier.discovery import Discovery
from seospider.frontier.gate import Gate
from seospider.frontier.pace import LONGEST_PAUSE, Pace
from seospider.frontier.recording import Recording
from seospider.frontier.scope import Scope
from seospider.frontier.turns import Turns
from seospider.pipelines.urls import origin_of, site_of
from seospider.pipelines.visit import Failure, Purpose, Task, Visit
from seospider.store import Store
from seospider.store.seeds import Seed
from seospider.store.states import Reason
from seospider.store.urls import Url

SITES_AT_ONCE = 4  # a domain's subdomains often share a server, so together they get 4 sites' pace


@dataclass(frozen=True, slots=True)
class Policy:
    delay: float = 0.0
    concurrency: int = 1
    obey_robots: bool = True
    allowed_networks: tuple[str, ...] = ()
    max_pages: int | None = None


@dataclass(slots=True)
class _Site:
    name: str
    pace: Pace
    gates: dict[str, Gate] = field(default_factory=dict)
    out: set[str] = field(default_factory=set)  # the subjects of its tasks


class Frontier:
    def __init__(self, store: Store, policy: Policy) -> None:
        self.scope = Scope()
        self.fetched: Counter[Reason] = Counter()
        self.tasks_out = 0
        self.answers = 0
        self._store, self._policy = store, policy
        self._pages_handed_out = 0
        self._sites: dict[str, _Site] = {}
        self._turns = Turns(policy.delay / SITES_AT_ONCE)
        self._queued: dict[str, None] = {}
        self._discovery = Discovery(store, self.scope, self._queued.setdefault)
        self._recording = Recording(store, self.scope, self._discovery)

    def plant(self, seeds: Sequence[Seed], now: float) -> None:
        """Add seeds to this crawl, and take up whatever is waiting within their scope."""
        store = self._store
        with store.transaction():
            for seed in seeds:
                self._discovery.plant(seed, now)
            for site in filter(self.scope.rules_for, store.sites.names()):
                rules = sorted(map(repr, self.scope.rules_for(site)))
                permits = [self.scope.permit(f"{scheme}://{site}/") for scheme in ("http", "https")]
                terms = repr((rules, permits, self._policy.allowed_networks))
                if store.sites.agree(site, terms):
                    self._discovery.reconsider(site)
                    if site in self._sites:
                        self._sites[site].gates.clear()
        self._queued.update(dict.fromkeys(store.urls.waiting_by_site()))
        self._wake_queued(now)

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
            if len(site.out) >= site.pace.slots():
                continue  # its next answer brings it back
            if site.pace.ready_at() > now:
                self._turns.offer(name, site.pace.ready_at())
            elif task := self._next_task(site, now):
                self._hand_out(site, task, now)
                return task
        return None

    def _next_task(self, site: _Site, now: float) -> Task | None:
        urls = self._store.urls
        pauses = {o: gate.retry_at for o, gate in site.gates.items() if gate.retry_at > now}
        closed = {*pauses, *(site.out & site.gates.keys())}
        while url := urls.next_waiting(site.name, now, site.out, closed):
            gate = self._gate(site, origin_of(url.url))
            if gate.refusal:
                urls.set_state(url.id, Reason.PRIVATE_ADDRESS, gate.refusal)
            elif self._policy.obey_robots and gate.expires <= now:
                return self._task(Purpose.ROBOTS, gate.origin, gate.next_address())
            elif rule := gate.robots.forbidding(url.url):
                self._forbid(url, rule)
            else:
                return self._task(Purpose.PAGE, url.url, url.address)
        due = urls.next_due(site.name, site.out, closed)
        for at in (*pauses.values(), *([] if due is None else [due])):
            self._turns.offer(site.name, at)
        return None

    def _task(self, purpose: Purpose, subject: str, address: str) -> Task:
        return Task(purpose, subject, address, self.scope.permit(address))

    def _forbid(self, url: Url, rule: str) -> None:
        with self._store.transaction():
            self._store.urls.set_state(url.id, Reason.ROBOTS, rule)
            self._store.pages.purge(url.id)

    def _hand_out(self, site: _Site, task: Task, now: float) -> None:
        site.out.add(task.subject)
        site.pace.start(now)
        self._save_clock(site, now)
        self.tasks_out += 1
        self._pages_handed_out += task.purpose is Purpose.PAGE
        self._turns.used(site.name, now)
        self._turns.offer(site.name, site.pace.ready_at())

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
            else:
                self.fetched[self._recording.record(visit, now)] += 1
            self._save_clock(site, now)
        site.out.remove(task.subject)
        self.tasks_out -= 1
        self.answers += 0 < visit.answer.status < 500
        self._queued[site.name] = None
        self._wake_queued(now)

    def _record_robots(self, site: _Site, visit: Visit, now: float) -> None:
        store, gate = self._store, self._gate(site, visit.task.subject)
        if file := gate.hear(visit, now):
            store.sites.save_robots(gate.origin, file)
            self._respect_crawl_delay(site, gate)
            site.pace.next_at = max(site.pace.next_at, now + site.pace.delay)
            for url in store.urls.of_site(site.name, [Reason.ROBOTS]):
                if origin_of(url.url) == gate.origin and not gate.robots.forbidding(url.url):
                    store.urls.set_state(url.id, self.scope.judge(url.url, url.depth))
        elif visit.failure is Failure.UNREACHABLE:
            self._try_https(gate.origin, now)

    def _try_https(self, origin: str, now: float) -> None:
        """A seed typed without a scheme may name a site that only speaks https."""
        for seed in self.scope.on_origin(origin):
            if seed.scheme_guessed and origin.startswith("http:"):
                secure = replace(seed, url=seed.url.replace("http:", "https:", 1))
                if secure.url not in self.scope.seeds:
                    self._discovery.plant(secure, now)

    def _gate(self, site: _Site, origin: str) -> Gate:
        if origin not in site.gates:
            site.gates[origin] = gate = Gate(origin)
            if self._policy.obey_robots and (file := self._store.sites.robots(origin)):
                gate.load(file)
                self._respect_crawl_delay(site, gate)
        return site.gates[origin]

    def _respect_crawl_delay(self, site: _Site, gate: Gate) -> None:
        site.pace.delay = max(site.pace.delay, min(gate.robots.crawl_delay, LONGEST_PAUSE))

    def _save_clock(self, site: _Site, now: float) -> None:
        if site.pace.next_at > now:
            self._store.sites.set_clock(site.name, site.pace.next_at)

    def _wake_queued(self, now: float) -> None:
        for name in filter(self.scope.rules_for, self._queued):
            if name not in self._sites:
                pace = Pace(self._policy.delay, self._policy.concurrency)
                pace.next_at = self._store.sites.clock(name)
                self._sites[name] = _Site(name, pace)
                self._turns.offer(name, pace.next_at)  # ahead of every site that has had a turn
            else:
                self._turns.offer(name, max(now, self._sites[name].pace.ready_at()))
        self._queued.clear()

    def waiting(self) -> dict[str, int]:
        """How many URLs each site of this crawl has in the queue."""
        counts = self._store.urls.waiting_by_site()
        return {site: count for site, count in counts.items() if self.scope.rules_for(site)}

    def trouble(self, site: str) -> str:
        """Why a site's robots.txt could not be fetched, if it could not."""
        gates = self._sites[site].gates.values() if site in self._sites else ()
        return next((gate.trouble for gate in gates if gate.trouble), "")
