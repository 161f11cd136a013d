"""One site's side of a crawl: its pace, its gates, and what to ask it for next."""

from collections import deque
from enum import Enum, auto
from typing import NamedTuple

from seospider.core.fetching import Answer, Failure, Purpose, Task, Visit
from seospider.core.urls import host_of, key, origin_of
from seospider.frontier.admission import Admission
from seospider.frontier.policy import Policy
from seospider.frontier.politeness import LONGEST_PAUSE, Pace
from seospider.frontier.robots_state import GIVE_UP, Gate
from seospider.ingest.sitemaps import NO_FEED_INTERVAL
from seospider.store import Store
from seospider.store.schedule import Watch
from seospider.store.states import READ, Reason
from seospider.store.urls import Url

PATIENCE = 60  # seconds; a longer pause is left for the next run
FEED_RETRY = 3600  # seconds, within one run


class Horizon(NamedTuple):
    """What was due by these times is fetched again. A batch only fetches what is new."""

    pages: float = -1
    feeds: float = 0


class _Https(Enum):
    """Whether https stands in for an http that does not answer."""

    UNTRIED = auto()
    WANTED = auto()
    UNAVAILABLE = auto()
    ONLY = auto()


class Site:
    def __init__(self, name: str, store: Store, policy: Policy, admission: Admission) -> None:
        self.name = name
        self.pace = Pace(policy.delay, policy.concurrency, store.sites.clock(name))
        self.gates: dict[str, Gate] = {}
        self.out: dict[str, Purpose] = {}  # the subjects of the tasks that are out
        self.failed_feeds: dict[str, float] = {}  # and when; they stay due, for the next run
        self.canaries: deque[str] = deque()  # addresses, which go before all else
        self.awaits_canaries = False  # its own, which may have been redirected to another site
        self.refetches: deque[str] = deque()  # the keys of pages in doubt
        self.paused_until = 0.0  # by an outage
        self._outage = ""
        self._https = _Https.UNTRIED
        self._store, self._policy, self._admission = store, policy, admission
        self._queues = deque(
            [self._next_page, self._next_feed, self._next_revisit, self._next_robots]
        )

    def is_full(self) -> bool:
        return len(self.out) >= self.pace.slots()

    def is_open(self, now: float) -> bool:
        in_scope = bool(self._admission.scope.rules_for(self.name))
        return in_scope and not self.awaits_canaries and now >= self.paused_until

    def pause(self, until: float, outage: str) -> None:
        """What it said of robots.txt meanwhile may be part of the outage, so that is read again."""
        self.paused_until, self._outage = until, outage
        self.refetches.clear()
        self.expire_robots()

    def expire_robots(self) -> None:
        self._store.sites.expire_robots(self.name)
        for gate in self.gates.values():
            gate.expires = 0

    def next_task(self, now: float, horizon: Horizon) -> Task | None:
        """New pages, feeds and revisits take turns, so that none keeps the others waiting."""
        if self._https is _Https.WANTED:
            gate = self.gate(f"https://{self.name}")
            return None if self.out else Task(Purpose.ROBOTS, gate.origin, gate.next_address())
        if self.canaries:
            return self._next_canary(now)
        if not self.is_open(now):
            return None
        if task := self._next_refetch(now):
            return task
        for _ in range(len(self._queues)):
            task = self._queues[0](now, horizon)
            if not task or task.purpose is not Purpose.ROBOTS:
                self._queues.rotate(-1)
            if task:
                return task
        return None

    def next_at(self, now: float) -> float | None:
        """When there may be a task, given that there is none now."""
        if self.paused_until > now and not self.canaries:
            return self.paused_until
        times = [gate.retry_at for gate in self.gates.values() if gate.retry_at > now]
        due = self._store.urls.next_due(self.name, self.out, self._shut(now))
        return min(times + ([due] if due is not None and due > now else []), default=None)

    def _shut(self, now: float) -> list[str]:
        return [o for o, gate in self.gates.items() if gate.retry_at > now or o in self.out]

    def _busy(self, now: float) -> list[str]:
        """The shut origins that may open soon. A page on any other fails without being sent."""
        return [origin for origin in self._shut(now) if not self.gates[origin].has_given_up(now)]

    def is_done(self, now: float) -> bool:
        """Whether nothing is left of its queue, or of what `refresh=all` made due."""
        store, shut = self._store, self._shut(now)
        return (
            self.is_open(now)
            and not (self.out or self.refetches or self.failed_feeds)
            and store.urls.next_due(self.name, (), shut) is None
            and store.schedule.next_due(self.name, 0, (), shut) is None
            and store.feeds.next_due(self.name, 0, ()) is None
        )

    def _next_canary(self, now: float) -> Task | None:
        address = self.canaries[0]
        gate = self.gate(origin_of(address))
        if key(address) in self.out or gate.origin in self._busy(now):
            return None
        return self._open(gate, now) or Task(Purpose.CANARY, key(address), self.canaries.popleft())

    def _next_refetch(self, now: float) -> Task | None:
        while self.refetches:
            url = self._store.urls.get(self.refetches[0])
            if url and (url.url in self.out or origin_of(url.url) in self._busy(now)):
                break
            task = self.task_for(url, now) if url and self._store.schedule.get(url.id) else None
            if not task or task.purpose is Purpose.PAGE:
                self.refetches.popleft()
            if task:
                return task
        return None

    def _next_robots(self, now: float, horizon: Horizon) -> Task | None:
        """A robots.txt that forbids some URL is read again even if nothing else is due."""
        for origin in (f"http://{self.name}", f"https://{self.name}") if horizon.pages > 0 else ():
            gate = self.gate(origin) if self._store.sites.robots(origin) else None
            askable = gate and gate.robots.rules and origin not in self._shut(now)
            if gate and askable and (task := self._open(gate, now)):
                return task
        return None

    def answer_locally(self, task: Task, now: float) -> Visit | None:
        """The outcome of a task that need not, or must not, be sent."""
        gate = self.gate(origin_of(task.subject + "/"))
        if self._https is _Https.ONLY and task.address.startswith(f"http://{self.name}/"):
            return Visit(task, Answer(308, location=task.address.replace("http:", "https:", 1)))
        if task.purpose is Purpose.ROBOTS:
            return None
        if gate.refusal:
            return Visit(task, failure=Failure.PRIVATE_ADDRESS, detail=gate.refusal)
        if gate.has_given_up(now):
            return Visit(task, failure=Failure.UNREACHABLE, detail=self.trouble(now))
        if task.purpose is Purpose.CANARY and (rule := gate.robots.forbidding(task.subject)):
            return Visit(task, failure=Failure.UNREADABLE, detail=f"robots.txt says {rule}")
        return None

    def _next_page(self, now: float, _: Horizon) -> Task | None:
        urls = self._store.urls
        room = self._admission.standings.of(self.name).room
        if 0 < room <= list(self.out.values()).count(Purpose.PAGE):
            return None
        while url := urls.next_waiting(self.name, now, self.out, self._shut(now)):
            if refusal := self.gate(origin_of(url.url)).refusal:
                urls.set_state(url.id, Reason.PRIVATE_ADDRESS, refusal)
            elif self._admission.is_trap(url):
                urls.set_state(url.id, Reason.TRAP)
            elif task := self.task_for(url, now):
                return task
        return None

    def _next_revisit(self, now: float, horizon: Horizon) -> Task | None:
        store = self._store
        while id_ := store.schedule.next_due(self.name, horizon.pages, self.out, self._busy(now)):
            if task := self.task_for(store.urls.by_id(id_), now):
                return task
        return None

    def task_for(self, url: Url, now: float) -> Task | None:
        """The page, or the robots.txt that must come first. None if that forbids the page."""
        gate = self.gate(origin_of(url.url))
        if task := self._open(gate, now):
            return task
        if rule := gate.robots.forbidding(url.url):
            self._store.reset(url, Reason.ROBOTS, rule)
            return None
        # Whether a page is on topic depends on more than the page, so a 304 would not settle it.
        conditional = self._store.pages.has(url.id) and not self._admission.scope.topic_for(
            self.name
        )
        watch = conditional and self._store.schedule.get(url.id)
        watch = watch or Watch()
        return Task(Purpose.PAGE, url.url, url.address, watch.etag, watch.last_modified)

    def _next_feed(self, now: float, horizon: Horizon) -> Task | None:
        feeds = self._store.feeds
        resting = [url for url, failed in self.failed_feeds.items() if now - failed < FEED_RETRY]
        while feed := feeds.next_due(self.name, horizon.feeds, {*self.out, *resting}):
            gate = self.gate(origin_of(feed.url))
            if gate.origin in self._shut(now):
                break
            if task := self._open(gate, now):
                return task
            if not gate.refusal and not gate.robots.forbidding(feed.url):
                return Task(Purpose.FEED, feed.url, feed.url, feed.etag, feed.last_modified)
            feeds.save(feed, now + NO_FEED_INTERVAL)
        return None

    def _open(self, gate: Gate, now: float) -> Task | None:
        askable = not gate.refusal and not gate.has_given_up(now)
        if self._policy.obey_robots and gate.expires <= now and askable:
            return Task(Purpose.ROBOTS, gate.origin, gate.next_address())
        return None

    def gate(self, origin: str) -> Gate:
        if origin not in self.gates:
            self.gates[origin] = gate = Gate(origin)
            if self._policy.obey_robots and (file := self._store.sites.robots(origin)):
                gate.load(file)
                self._respect_crawl_delay()
        return self.gates[origin]

    def hear_robots(self, visit: Visit, now: float) -> bool:
        """Take in an answer about robots.txt. True if that settles the file."""
        gate = self.gate(visit.task.subject)
        rules_before = gate.robots.rules
        file = gate.hear(visit, now)
        self._consider_https(gate, visit)
        if file is None:
            return False
        self._store.sites.save_robots(gate.origin, file)
        self._respect_crawl_delay()
        self.pace.next_at = max(self.pace.next_at, now + self.pace.delay)
        if gate.robots.rules != rules_before:
            self._apply_rules(gate)
        return True

    def _consider_https(self, gate: Gate, visit: Visit) -> None:
        """A site whose http does not answer may have gone over to https, or never had http."""
        if self._https is _Https.WANTED and gate.origin.startswith("https:"):
            self._https = _Https.UNAVAILABLE if visit.failure else _Https.ONLY
            if not visit.failure:
                self.gate(f"http://{self.name}").retry_at = 0
        elif self._https is _Https.UNTRIED and gate.origin == f"http://{host_of(self.name)}":
            persists = gate.file is None or gate.failures >= GIVE_UP
            if visit.failure is Failure.UNREACHABLE and persists:
                self._https = _Https.WANTED

    def _apply_rules(self, gate: Gate) -> None:
        """Purge what the rules now forbid, and queue what they no longer do."""
        for url in self._store.urls.of_site(self.name, [Reason.ROBOTS, *READ, Reason.UNREADABLE]):
            if origin_of(url.url) != gate.origin or url.is_history:
                continue
            rule = gate.robots.forbidding(url.url)
            if rule:
                self._store.reset(url, Reason.ROBOTS, rule)
            elif url.reason is Reason.ROBOTS:
                self._admission.place([url._replace(reason=Reason.NEW)])

    def _respect_crawl_delay(self) -> None:
        asked = max(gate.robots.crawl_delay for gate in self.gates.values())
        self.pace.delay = max(self._policy.delay, min(asked, LONGEST_PAUSE))

    def save_clock(self, now: float) -> None:
        if self.pace.next_at > now:
            self._store.sites.set_clock(self.name, self.pace.next_at)

    def is_unreachable(self, now: float) -> bool:
        """Whether it fails so that not even canaries can be sent."""
        gates = self.gates.values()
        shut = all(g.trouble for g in gates) and any(g.has_given_up(now) for g in gates)
        resting = self.pace.trouble and self.pace.ready_at() > now + PATIENCE + self.pace.delay
        return bool(shut or resting) and self._https is not _Https.WANTED

    def trouble(self, now: float) -> str:
        """Why it could not be crawled, if it could not."""
        robots = (
            f"robots.txt is unreachable: {g.trouble}" for g in self.gates.values() if g.trouble
        )
        return self._outage if self.paused_until > now else next(robots, self.pace.trouble)
