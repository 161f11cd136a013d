"""One site's side of a crawl: its pace, its gates, and what to ask it for next."""

from typing import NamedTuple

from seospider.frontier.admission import Admission
from seospider.frontier.gate import Gate
from seospider.frontier.pace import LONGEST_PAUSE, Pace
from seospider.frontier.policy import Policy
from seospider.pipelines.urls import origin_of
from seospider.pipelines.visit import Purpose, Visit
from seospider.store import Store
from seospider.store.states import Reason
from seospider.store.urls import Url

FEED_INTERVAL = 6 * 3600  # seconds between readings of a sitemap or a feed
NO_FEED_INTERVAL = 7 * 86400  # seconds between tries of an address that listed nothing


class Errand(NamedTuple):
    purpose: Purpose
    subject: str
    address: str


class Site:
    def __init__(self, name: str, store: Store, policy: Policy, admission: Admission) -> None:
        self.name = name
        self.pace = Pace(policy.delay, policy.concurrency, store.sites.clock(name))
        self.gates: dict[str, Gate] = {}
        self.out: dict[str, Purpose] = {}  # the subjects of the tasks that are out
        self.failed_feeds: set[str] = set()
        self._store, self._policy, self._admission = store, policy, admission
        self._feed_went_last = True

    def is_full(self) -> bool:
        return len(self.out) >= self.pace.slots()

    def next_errand(self, now: float) -> Errand | None:
        """Pages and feeds alternate, so that a thousand sitemaps do not keep the pages waiting."""
        choices = [self._next_feed, self._next_page]
        for choose in reversed(choices) if self._feed_went_last else choices:
            if errand := choose(now):
                self._feed_went_last = errand.purpose is not Purpose.PAGE
                return errand
        return None

    def next_at(self, now: float) -> float | None:
        """When there may be an errand, given that there is none now."""
        times = [gate.retry_at for gate in self.gates.values() if gate.retry_at > now]
        due = self._store.urls.next_due(self.name, self.out, self._shut(now))
        return min(times + ([due] if due is not None and due > now else []), default=None)

    def _shut(self, now: float) -> list[str]:
        return [o for o, gate in self.gates.items() if gate.retry_at > now or o in self.out]

    def _next_page(self, now: float) -> Errand | None:
        urls = self._store.urls
        room = self._admission.standings.of(self.name).room
        if 0 < room <= list(self.out.values()).count(Purpose.PAGE):
            return None
        while url := urls.next_waiting(self.name, now, self.out, self._shut(now)):
            gate = self.gate(origin_of(url.url))
            if gate.refusal:
                urls.set_state(url.id, Reason.PRIVATE_ADDRESS, gate.refusal)
            elif errand := self._open(gate, now):
                return errand
            elif rule := gate.robots.forbidding(url.url):
                self._forbid(url, rule)
            elif self._admission.is_trap(url):
                urls.set_state(url.id, Reason.TRAP)
            else:
                return Errand(Purpose.PAGE, url.url, url.address)
        return None

    def _next_feed(self, now: float) -> Errand | None:
        while url := self._store.feeds.next_due(self.name, 0, {*self.out, *self.failed_feeds}):
            gate = self.gate(origin_of(url))
            if gate.origin in self._shut(now):
                break
            if not gate.refusal and (errand := self._open(gate, now)):
                return errand
            if not gate.refusal and not gate.robots.forbidding(url):
                return Errand(Purpose.FEED, url, url)
            self._store.feeds.postpone(url, now + NO_FEED_INTERVAL)
        return None

    def _open(self, gate: Gate, now: float) -> Errand | None:
        if self._policy.obey_robots and gate.expires <= now:
            return Errand(Purpose.ROBOTS, gate.origin, gate.next_address())
        return None

    def _forbid(self, url: Url, rule: str) -> None:
        with self._store.transaction():
            self._store.urls.set_state(url.id, Reason.ROBOTS, rule)
            self._store.pages.purge(url.id)
            self._store.pages.revise([url.id])
            self._store.links.replace(url.id, [])

    def gate(self, origin: str) -> Gate:
        if origin not in self.gates:
            self.gates[origin] = gate = Gate(origin)
            if self._policy.obey_robots and (file := self._store.sites.robots(origin)):
                gate.load(file)
                self._respect_crawl_delay()
        return self.gates[origin]

    def hear_robots(self, visit: Visit, now: float) -> bool:
        """Take in an answer about robots.txt. True if that settles the file."""
        store, gate = self._store, self.gate(visit.task.subject)
        file = gate.hear(visit, now)
        if file is None:
            return False
        store.sites.save_robots(gate.origin, file)
        self._respect_crawl_delay()
        self.pace.next_at = max(self.pace.next_at, now + self.pace.delay)
        freed = [
            url._replace(reason=Reason.NEW)
            for url in store.urls.of_site(self.name, [Reason.ROBOTS])
            if origin_of(url.url) == gate.origin and not gate.robots.forbidding(url.url)
        ]
        self._admission.place(freed)
        store.pages.revise(url.id for url in freed)
        return True

    def _respect_crawl_delay(self) -> None:
        asked = max(gate.robots.crawl_delay for gate in self.gates.values())
        self.pace.delay = max(self._policy.delay, min(asked, LONGEST_PAUSE))

    def save_clock(self, now: float) -> None:
        if self.pace.next_at > now:
            self._store.sites.set_clock(self.name, self.pace.next_at)

    def trouble(self) -> str:
        """Why its robots.txt could not be fetched, if it could not."""
        return next((gate.trouble for gate in self.gates.values() if gate.trouble), "")
