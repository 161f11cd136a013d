"""One site's side of a crawl: its pace, its gates, and what to ask it for next."""

from collections import deque
from enum import Enum, auto
from typing import NamedTuple

from seospider.core.fetching import Failure, FetchResult, HttpResponse, Purpose, Task
from seospider.core.urls import host_of, key, origin_of
from seospider.frontier.admission import Admission
from seospider.frontier.policy import Policy
from seospider.frontier.politeness import LONGEST_PAUSE, Politeness
from seospider.frontier.robots_state import GIVE_UP, RobotsState
from seospider.ingest.sitemaps import NO_FEED_INTERVAL
from seospider.store import Store
from seospider.store.schedule import RecrawlState
from seospider.store.sites import RobotsFile
from seospider.store.states import READ, Reason
from seospider.store.urls import Url

PATIENCE = 60  # seconds; a longer pause is left for the next run
FEED_RETRY = 3600  # seconds, within one run


class DueBy(NamedTuple):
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
        self.politeness = Politeness(policy.delay, policy.concurrency, store.sites.clock(name))
        self.robots_states: dict[str, RobotsState] = {}
        self.out: dict[str, Purpose] = {}  # the subjects of the tasks that are out
        self.failed_feeds: dict[str, float] = {}  # and when; they stay due, for the next run
        self.canaries: deque[str] = deque()  # addresses, which go before all else
        self.awaits_canaries = False  # its own, which may have been redirected to another site
        self.refetches: deque[str] = deque()  # the keys of pages in doubt
        # Files that end all of an origin's rules, as a broken server's 404 does. They wait, by
        # origin, until canaries have shown that the site works.
        self.lifted_robots: dict[str, RobotsFile] = {}
        self.paused_until = 0.0  # by an outage
        self._outage = ""
        self._https = _Https.UNTRIED
        self._store, self._policy, self._admission = store, policy, admission
        self._queues = deque(
            [self._next_page, self._next_feed, self._next_revisit, self._next_robots]
        )

    def is_full(self) -> bool:
        return len(self.out) >= self.politeness.slots()

    def is_open(self, now: float) -> bool:
        in_scope = bool(self._admission.scope.rules_for(self.name))
        return in_scope and not self.awaits_canaries and now >= self.paused_until

    def pause(self, until: float, outage: str) -> None:
        """What it said of robots.txt meanwhile may be part of the outage, so that is read again."""
        self.paused_until, self._outage = until, outage
        self.refetches.clear()
        self.lifted_robots.clear()
        self.expire_robots()

    def expire_robots(self) -> None:
        self._store.sites.expire_robots(self.name)
        for robots_state in self.robots_states.values():
            robots_state.expires = 0

    def next_task(self, now: float, due_by: DueBy) -> Task | None:
        """New pages, feeds and revisits take turns, so that none keeps the others waiting."""
        if self._https is _Https.WANTED:
            robots_state = self.robots_state(f"https://{self.name}")
            return (
                None
                if self.out
                else Task(Purpose.ROBOTS, robots_state.origin, robots_state.next_address())
            )
        if self.canaries:
            return self._next_canary(now)
        if not self.is_open(now):
            return None
        if task := self._next_refetch(now):
            return task
        for _ in range(len(self._queues)):
            task = self._queues[0](now, due_by)
            if not task or task.purpose is not Purpose.ROBOTS:
                self._queues.rotate(-1)
            if task:
                return task
        return None

    def next_at(self, now: float) -> float | None:
        """When there may be a task, given that there is none now."""
        if self.paused_until > now and not self.canaries:
            return self.paused_until
        times = [
            robots_state.retry_at
            for robots_state in self.robots_states.values()
            if robots_state.retry_at > now
        ]
        due = self._store.urls.next_due(self.name, self.out, self._blocked_origins(now))
        return min(times + ([due] if due is not None and due > now else []), default=None)

    def _blocked_origins(self, now: float) -> list[str]:
        return [
            o
            for o, robots_state in self.robots_states.items()
            if robots_state.retry_at > now or o in self.out
        ]

    def _retrying_origins(self, now: float) -> list[str]:
        """The shut origins that may open soon. A page on any other fails without being sent."""
        return [
            origin
            for origin in self._blocked_origins(now)
            if not self.robots_states[origin].has_given_up(now)
        ]

    def is_done(self, now: float) -> bool:
        """Whether nothing is left of its queue, or of what `refresh=all` made due."""
        store, blocked = self._store, self._blocked_origins(now)
        return (
            self.is_open(now)
            and not (self.out or self.refetches or self.failed_feeds)
            and store.urls.next_due(self.name, (), blocked) is None
            and store.schedule.next_due(self.name, 0, (), blocked) is None
            and store.feeds.next_due(self.name, 0, ()) is None
        )

    def _next_canary(self, now: float) -> Task | None:
        address = self.canaries[0]
        robots_state = self.robots_state(origin_of(address))
        if key(address) in self.out or robots_state.origin in self._retrying_origins(now):
            return None
        return self._robots_task(robots_state, now) or Task(
            Purpose.CANARY, key(address), self.canaries.popleft()
        )

    def _next_refetch(self, now: float) -> Task | None:
        while self.refetches:
            url = self._store.urls.get(self.refetches[0])
            if url and (url.url in self.out or origin_of(url.url) in self._retrying_origins(now)):
                break
            task = self.task_for(url, now) if url and self._store.schedule.get(url.id) else None
            if not task or task.purpose is Purpose.PAGE:
                self.refetches.popleft()
            if task:
                return task
        return None

    def _next_robots(self, now: float, due_by: DueBy) -> Task | None:
        """A robots.txt that forbids some URL is read again even if nothing else is due."""
        for origin in (f"http://{self.name}", f"https://{self.name}") if due_by.pages > 0 else ():
            robots_state = self.robots_state(origin) if self._store.sites.robots(origin) else None
            askable = (
                robots_state
                and robots_state.robots.rules
                and origin not in self._blocked_origins(now)
            )
            if robots_state and askable and (task := self._robots_task(robots_state, now)):
                return task
        return None

    def result_without_request(self, task: Task, now: float) -> FetchResult | None:
        """The outcome of a task that need not, or must not, be sent."""
        robots_state = self.robots_state(origin_of(task.subject + "/"))
        if self._https is _Https.ONLY and task.address.startswith(f"http://{self.name}/"):
            return FetchResult(
                task, HttpResponse(308, location=task.address.replace("http:", "https:", 1))
            )
        if task.purpose is Purpose.ROBOTS:
            return None
        if robots_state.refusal:
            return FetchResult(task, failure=Failure.PRIVATE_ADDRESS, detail=robots_state.refusal)
        if robots_state.has_given_up(now):
            return FetchResult(task, failure=Failure.UNREACHABLE, detail=self.trouble(now))
        if task.purpose is Purpose.CANARY and (
            rule := robots_state.robots.forbidding(task.subject)
        ):
            return FetchResult(task, failure=Failure.UNREADABLE, detail=f"robots.txt says {rule}")
        return None

    def _next_page(self, now: float, _: DueBy) -> Task | None:
        urls = self._store.urls
        room = self._admission.budgets.of(self.name).room
        if 0 < room <= list(self.out.values()).count(Purpose.PAGE):
            return None
        while url := urls.next_waiting(self.name, now, self.out, self._blocked_origins(now)):
            if refusal := self.robots_state(origin_of(url.url)).refusal:
                urls.set_state(url.id, Reason.PRIVATE_ADDRESS, refusal)
            elif self._admission.is_trap(url):
                urls.set_state(url.id, Reason.TRAP)
            elif task := self.task_for(url, now):
                return task
        return None

    def _next_revisit(self, now: float, due_by: DueBy) -> Task | None:
        store = self._store
        while id_ := store.schedule.next_due(
            self.name, due_by.pages, self.out, self._retrying_origins(now)
        ):
            if task := self.task_for(store.urls.by_id(id_), now):
                return task
        return None

    def task_for(self, url: Url, now: float) -> Task | None:
        """The page, or the robots.txt that must come first. None if that forbids the page."""
        robots_state = self.robots_state(origin_of(url.url))
        if task := self._robots_task(robots_state, now):
            return task
        if rule := robots_state.robots.forbidding(url.url):
            self._store.reset(url, Reason.ROBOTS, rule)
            return None
        # Whether a page is on topic depends on more than the page, so a 304 would not settle it.
        conditional = self._store.pages.has(url.id) and not self._admission.scope.topic_for(
            self.name
        )
        recrawl = conditional and self._store.schedule.get(url.id)
        recrawl = recrawl or RecrawlState()
        return Task(Purpose.PAGE, url.url, url.address, recrawl.etag, recrawl.last_modified)

    def _next_feed(self, now: float, due_by: DueBy) -> Task | None:
        feeds = self._store.feeds
        resting = [url for url, failed in self.failed_feeds.items() if now - failed < FEED_RETRY]
        while feed := feeds.next_due(self.name, due_by.feeds, {*self.out, *resting}):
            robots_state = self.robots_state(origin_of(feed.url))
            if robots_state.origin in self._blocked_origins(now):
                break
            if task := self._robots_task(robots_state, now):
                return task
            if not robots_state.refusal and not robots_state.robots.forbidding(feed.url):
                return Task(Purpose.FEED, feed.url, feed.url, feed.etag, feed.last_modified)
            feeds.save(feed, now + NO_FEED_INTERVAL)
        return None

    def _robots_task(self, robots_state: RobotsState, now: float) -> Task | None:
        askable = not robots_state.refusal and not robots_state.has_given_up(now)
        if self._policy.obey_robots and robots_state.expires <= now and askable:
            return Task(Purpose.ROBOTS, robots_state.origin, robots_state.next_address())
        return None

    def robots_state(self, origin: str) -> RobotsState:
        if origin not in self.robots_states:
            self.robots_states[origin] = robots_state = RobotsState(origin)
            if self._policy.obey_robots and (file := self._store.sites.robots(origin)):
                robots_state.load(file)
                self._respect_crawl_delay()
        return self.robots_states[origin]

    def observe_robots(self, result: FetchResult, now: float) -> bool:
        """Take in an answer about robots.txt. True if that settles the file."""
        robots_state = self.robots_state(result.task.subject)
        rules_before, last_good = robots_state.robots.rules, robots_state.last_good(now)
        file = robots_state.observe(result, now)
        self._consider_https(robots_state, result)
        if file is None:
            return False
        if rules_before and not robots_state.robots.rules:
            self.lifted_robots[robots_state.origin] = file
            robots_state.load(file := last_good)
        self._store.sites.save_robots(robots_state.origin, file)
        self._respect_crawl_delay()
        self.politeness.next_at = max(self.politeness.next_at, now + self.politeness.delay)
        if robots_state.robots.rules != rules_before:
            self._apply_rules(robots_state)
        return True

    def accept_lifted_robots(self) -> None:
        while self.lifted_robots:
            origin, file = self.lifted_robots.popitem()
            self.robots_state(origin).load(file)
            self._store.sites.save_robots(origin, file)
            self._respect_crawl_delay()
            self._apply_rules(self.robots_state(origin))

    def _consider_https(self, robots_state: RobotsState, result: FetchResult) -> None:
        """A site whose http does not answer may have gone over to https, or never had http."""
        if self._https is _Https.WANTED and robots_state.origin.startswith("https:"):
            self._https = _Https.UNAVAILABLE if result.failure else _Https.ONLY
            if not result.failure:
                self.robots_state(f"http://{self.name}").retry_at = 0
        elif (
            self._https is _Https.UNTRIED and robots_state.origin == f"http://{host_of(self.name)}"
        ):
            persists = robots_state.file is None or robots_state.failures >= GIVE_UP
            if result.failure is Failure.UNREACHABLE and persists:
                self._https = _Https.WANTED

    def _apply_rules(self, robots_state: RobotsState) -> None:
        """Purge what the rules now forbid, and queue what they no longer do."""
        for url in self._store.urls.of_site(self.name, [Reason.ROBOTS, *READ, Reason.UNREADABLE]):
            if origin_of(url.url) != robots_state.origin or url.is_history:
                continue
            rule = robots_state.robots.forbidding(url.url)
            if rule:
                self._store.reset(url, Reason.ROBOTS, rule)
            elif url.reason is Reason.ROBOTS:
                self._admission.place([url._replace(reason=Reason.NEW)])

    def _respect_crawl_delay(self) -> None:
        asked = max(robots_state.robots.crawl_delay for robots_state in self.robots_states.values())
        self.politeness.delay = max(self._policy.delay, min(asked, LONGEST_PAUSE))

    def save_clock(self, now: float) -> None:
        if self.politeness.next_at > now:
            self._store.sites.set_clock(self.name, self.politeness.next_at)

    def is_unreachable(self, now: float) -> bool:
        """Whether it fails so that not even canaries can be sent."""
        robots_states = self.robots_states.values()
        blocked = all(g.trouble for g in robots_states) and any(
            g.has_given_up(now) for g in robots_states
        )
        resting = (
            self.politeness.trouble
            and self.politeness.ready_at() > now + PATIENCE + self.politeness.delay
        )
        return bool(blocked or resting) and self._https is not _Https.WANTED

    def trouble(self, now: float) -> str:
        """Why it could not be crawled, if it could not."""
        robots = (
            f"robots.txt is unreachable: {g.trouble}"
            for g in self.robots_states.values()
            if g.trouble
        )
        return self._outage if self.paused_until > now else next(robots, self.politeness.trouble)
