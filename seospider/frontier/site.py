"""One site's side of a crawl: its pace, its gates, and what to ask it for next."""

from collections import deque
from typing import NamedTuple

from seospider.freshness.intervals import LONGEST
from seospider.freshness.planning import DAY
from seospider.frontier.admission import Admission
from seospider.frontier.gate import Gate
from seospider.frontier.listings import NO_FEED_INTERVAL
from seospider.frontier.pace import LONGEST_PAUSE, Pace
from seospider.frontier.policy import Policy
from seospider.pipelines.urls import origin_of
from seospider.pipelines.visit import Purpose, Task, Visit
from seospider.store import Store
from seospider.store.schedule import Watch
from seospider.store.states import Reason
from seospider.store.urls import Url

FEED_RETRY = 3600  # seconds, within one run


class Horizon(NamedTuple):
    """What was due by these times is fetched again. A batch only fetches what is new."""

    pages: float = -1
    feeds: float = 0


class Site:
    def __init__(self, name: str, store: Store, policy: Policy, admission: Admission) -> None:
        self.name = name
        self.pace = Pace(policy.delay, policy.concurrency, store.sites.clock(name))
        self.gates: dict[str, Gate] = {}
        self.out: dict[str, Purpose] = {}  # the subjects of the tasks that are out
        self.failed_feeds: dict[str, float] = {}  # and when; they stay due, for the next run
        self._store, self._policy, self._admission = store, policy, admission
        self._queues = deque([self._next_page, self._next_feed, self._next_revisit])

    def is_full(self) -> bool:
        return len(self.out) >= self.pace.slots()

    def next_task(self, now: float, horizon: Horizon) -> Task | None:
        """New pages, feeds and revisits take turns, so that none keeps the others waiting."""
        for _ in range(len(self._queues)):
            task = self._queues[0](now, horizon)
            if not task or task.purpose is not Purpose.ROBOTS:
                self._queues.rotate(-1)
            if task:
                return task
        return None

    def next_at(self, now: float) -> float | None:
        """When there may be a task, given that there is none now."""
        times = [gate.retry_at for gate in self.gates.values() if gate.retry_at > now]
        due = self._store.urls.next_due(self.name, self.out, self._shut(now))
        return min(times + ([due] if due is not None and due > now else []), default=None)

    def _shut(self, now: float) -> list[str]:
        return [o for o, gate in self.gates.items() if gate.retry_at > now or o in self.out]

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
        while id_ := store.schedule.next_due(self.name, horizon.pages, self.out, self._shut(now)):
            url = store.urls.by_id(id_)
            outside = self._admission.scope_for(self.name).judge(url.url, 0) is Reason.OUT_OF_SCOPE
            if refusal := self.gate(origin_of(url.url)).refusal or (outside and "out of scope"):
                watch = store.schedule.get(id_) or Watch()
                store.schedule.save(
                    id_, watch.pin(now + (LONGEST if outside else 1) * DAY, refusal)
                )
            elif task := self.task_for(url, now):
                return task
        return None

    def task_for(self, url: Url, now: float) -> Task | None:
        """The page, or the robots.txt that must come first. None if that forbids the page."""
        gate = self.gate(origin_of(url.url))
        if task := self._open(gate, now):
            return task
        if rule := gate.robots.forbidding(url.url):
            self._forbid(url, rule)
            return None
        watch = self._store.pages.has(url.id) and self._store.schedule.get(url.id)
        watch = watch or Watch()
        return Task(Purpose.PAGE, url.url, url.address, watch.etag, watch.last_modified)

    def _next_feed(self, now: float, horizon: Horizon) -> Task | None:
        feeds = self._store.feeds
        resting = [url for url, failed in self.failed_feeds.items() if now - failed < FEED_RETRY]
        while feed := feeds.next_due(self.name, horizon.feeds, {*self.out, *resting}):
            gate = self.gate(origin_of(feed.url))
            if gate.origin in self._shut(now):
                break
            if not gate.refusal and (task := self._open(gate, now)):
                return task
            if not gate.refusal and not gate.robots.forbidding(feed.url):
                return Task(Purpose.FEED, feed.url, feed.url, feed.etag, feed.last_modified)
            feeds.save(feed, now + NO_FEED_INTERVAL)
        return None

    def _open(self, gate: Gate, now: float) -> Task | None:
        if self._policy.obey_robots and gate.expires <= now:
            return Task(Purpose.ROBOTS, gate.origin, gate.next_address())
        return None

    def _forbid(self, url: Url, rule: str) -> None:
        self._store.withdraw(url.id, Reason.ROBOTS, rule)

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
        if file is None:
            return False
        self._store.sites.save_robots(gate.origin, file)
        self._respect_crawl_delay()
        self.pace.next_at = max(self.pace.next_at, now + self.pace.delay)
        if gate.robots.rules != rules_before:
            self._apply_rules(gate)
        return True

    def _apply_rules(self, gate: Gate) -> None:
        """Purge what the rules now forbid, and queue what they no longer do."""
        for url in self._store.urls.of_site(self.name, [Reason.ROBOTS, Reason.INDEXED]):
            if origin_of(url.url) != gate.origin:
                continue
            rule = gate.robots.forbidding(url.url)
            if rule and url.reason is Reason.INDEXED:
                self._forbid(url, rule)
            elif not rule and url.reason is Reason.ROBOTS:
                self._admission.place([url._replace(reason=Reason.NEW)])
                self._store.pages.revise([url.id])

    def _respect_crawl_delay(self) -> None:
        asked = max(gate.robots.crawl_delay for gate in self.gates.values())
        self.pace.delay = max(self._policy.delay, min(asked, LONGEST_PAUSE))

    def save_clock(self, now: float) -> None:
        if self.pace.next_at > now:
            self._store.sites.set_clock(self.name, self.pace.next_at)

    def trouble(self) -> str:
        """Why it could not be crawled, if it could not."""
        robots = (
            f"robots.txt is unreachable: {g.trouble}" for g in self.gates.values() if g.trouble
        )
        return next(robots, self.pace.trouble)
