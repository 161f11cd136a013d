"""One site's state in a crawl, and the choice of its next task."""

from collections import deque
from itertools import islice
from typing import NamedTuple

from seospider.core.fetching import Failure, FetchResult, HttpResponse, Purpose, Task
from seospider.core.page import Region
from seospider.core.text import fingerprint
from seospider.core.urls import key, origin_of
from seospider.frontier.admission import Admission
from seospider.frontier.origins import Https, Origins
from seospider.frontier.policy import Policy
from seospider.frontier.politeness import Politeness
from seospider.store import Store
from seospider.store.feeds import NO_FEED_INTERVAL
from seospider.store.schedule import RecrawlState
from seospider.store.states import Reason
from seospider.store.urls import Url

PATIENCE = 60  # seconds; a longer pause is left for the next run
NAME_SOUGHT = 20  # tasks after which we stop looking for the site's name on its home page
KNOWN_ROWS = 200  # known rows sent with a list's task: several pages' worth
FEED_RETRY = 3600  # seconds, within one run


class DueBy(NamedTuple):
    """What was due by these times is fetched again. A batch only fetches what is new."""

    pages: float = -1
    feeds: float = 0


class Site:
    def __init__(self, name: str, store: Store, policy: Policy, admission: Admission) -> None:
        self.name = name
        self.politeness = Politeness(policy.delay, policy.concurrency, store.sites.clock(name))
        self.origins = Origins(name, store, policy, admission, self.politeness)
        self.out: dict[str, Purpose] = {}  # the subjects of the tasks in flight
        self.failed_feeds: dict[str, float] = {}  # with the time; they stay due for the next run
        self.hops: deque[Task] = deque()  # the next steps through cookie gates
        self.canaries: deque[str] = deque()  # addresses, fetched before anything else
        self.awaits_canaries = False  # even if they were redirected to another site
        self.refetches: deque[str] = deque()  # the keys of pages with a pending change
        self.paused_until = 0.0  # by an outage
        self._outage = self._display_name = ""
        self._name_sought = 0
        self._store, self._admission = store, admission
        self._queues = deque(
            [self._next_page, self._next_feed, self._next_revisit, self._next_robots]
        )

    def display_name(self) -> str:
        """What the indexer has found the site to be called, or else what its home page says."""
        if not self._display_name and self._name_sought < NAME_SOUGHT:
            self._name_sought += 1
            store = self._store
            homes = (store.pages.get(home.id) for home in store.urls.homes(self.name))
            own = (page.site_name for page in homes if page)
            self._display_name = store.templates.get(self.name)[0].name or next(own, "")
        return self._display_name

    def is_full(self) -> bool:
        return len(self.out) >= self.politeness.slots()

    def is_open(self, now: float) -> bool:
        in_scope = bool(self._admission.scope.rules_for(self.name))
        return in_scope and not self.awaits_canaries and now >= self.paused_until

    def pause(self, until: float, outage: str) -> None:
        """Pause for an outage. Its robots.txt may have been affected, so that is read again."""
        self.paused_until, self._outage = until, outage
        self.refetches.clear()
        self.origins.expire()

    def next_task(self, now: float, due_by: DueBy) -> Task | None:
        """New pages, feeds and revisits take turns, so that none keeps the others waiting."""
        if self.origins.https is Https.WANTED:
            state = self.origins[f"https://{self.name}"]
            return None if self.out else state.next_task()
        if self.hops:
            return self.hops.popleft()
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
        return self._next_scan(now)

    def next_at(self, now: float) -> float | None:
        """When there may be a task, given that there is none now."""
        if self.paused_until > now and not self.canaries:
            return self.paused_until
        times = [state.retry_at for state in self.origins.states.values() if state.retry_at > now]
        due = self._store.urls.next_due(self.name, self.out, self._blocked_origins(now))
        return min(times + ([due] if due is not None and due > now else []), default=None)

    def _blocked_origins(self, now: float) -> list[str]:
        """The origins whose robots.txt is being fetched, or is to be tried again."""
        states = self.origins.states.values()
        return [s.origin for s in states if s.retry_at > now or s.origin in self.out]

    def _retrying_origins(self, now: float) -> list[str]:
        """The blocked origins that may clear soon. A page on any other fails without being sent."""
        return [
            origin
            for origin in self._blocked_origins(now)
            if not self.origins[origin].has_given_up(now)
        ]

    def is_done(self, now: float) -> bool:
        """Whether nothing is left of the site's queue, or of what `refresh=all` made due."""
        store, blocked = self._store, self._blocked_origins(now)
        return (
            self.is_open(now)
            and not (self.out or self.hops or self.refetches or self.failed_feeds)
            and store.urls.next_due(self.name, (), blocked) is None
            and store.schedule.next_due(self.name, 0, (), blocked) is None
            and store.feeds.next_due(self.name, 0, ()) is None
        )

    def _next_canary(self, now: float) -> Task | None:
        address = self.canaries[0]
        state = self.origins.of(address)
        if key(address) in self.out or state.origin in self._retrying_origins(now):
            return None
        return self.origins.robots_task(state, now) or Task(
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
            state = self.origins[origin] if self._store.sites.robots(origin) else None
            askable = state and state.robots.rules and origin not in self._blocked_origins(now)
            if state and askable and (task := self.origins.robots_task(state, now)):
                return task
        return None

    def result_without_request(self, task: Task, now: float) -> FetchResult | None:
        """The outcome of a task that need not, or must not, be sent."""
        state = self.origins.of(task.subject + "/")
        if self.origins.https is Https.ONLY and task.address.startswith(f"http://{self.name}/"):
            return FetchResult(
                task, HttpResponse(308, location=task.address.replace("http:", "https:", 1))
            )
        if task.purpose is Purpose.ROBOTS:
            return None
        if state.refusal:
            return FetchResult(task, failure=Failure.PRIVATE_ADDRESS, detail=state.refusal)
        if state.has_given_up(now):
            return FetchResult(task, failure=Failure.UNREACHABLE, detail=self.trouble(now))
        if task.purpose is Purpose.CANARY and (rule := state.robots.forbidding(task.subject)):
            return FetchResult(task, failure=Failure.UNREADABLE, detail=f"robots.txt says {rule}")
        return None

    def _next_page(self, now: float, _: DueBy) -> Task | None:
        urls = self._store.urls
        room = self._admission.budgets.of(self.name).room
        if 0 < room <= list(self.out.values()).count(Purpose.PAGE):
            return None
        while url := urls.next_waiting(self.name, now, self.out, self._blocked_origins(now)):
            if refusal := self.origins.of(url.url).refusal:
                urls.set_state(url.id, Reason.PRIVATE_ADDRESS, refusal)
            elif self._admission.is_trap(url):
                urls.set_state(url.id, Reason.TRAP)
            elif task := self.task_for(url, now):
                return task
        return None

    def _next_revisit(self, now: float, due_by: DueBy) -> Task | None:
        store = self._store
        while due_by.pages >= 0 and (
            id_ := store.schedule.next_due(
                self.name, due_by.pages, self.out, self._retrying_origins(now)
            )
        ):
            if task := self.task_for(store.urls.by_id(id_), now):
                return task
        return None

    def task_for(self, url: Url, now: float) -> Task | None:
        """The page, or the robots.txt that must come first. None if that forbids the page."""
        state = self.origins.of(url.url)
        if task := self.origins.robots_task(state, now):
            return task
        if rule := state.robots.forbidding(url.url):
            self._store.reset(url, Reason.ROBOTS, rule)
            return None
        # Whether a page is on topic also depends on the topic, so a 304 would not be enough.
        conditional = (
            url.fetched_at is not None
            and self._store.pages.has(url.id)
            and url.mode == self._admission.config_for(url.address).mode
            and not self._admission.scope.topic_for(self.name)
        )
        recrawl = conditional and self._store.schedule.get(url.id)
        recrawl = recrawl or RecrawlState()
        rows = self._known_rows(url) if conditional else frozenset()
        parent = self._store.urls.parent_of(url)
        return Task(
            Purpose.PAGE,
            url.url,
            url.address,
            recrawl.etag,
            recrawl.last_modified,
            known_rows=rows,
            referer=f"{origin_of(parent.url)}/" if parent else "",
        )

    def _known_rows(self, url: Url) -> frozenset[int]:
        """Fingerprints of a list's stored rows, so a revisit stops paging when none is new."""
        store = self._store
        paging = store.pages.paging(url.id)
        turned = (paging.pages_read > 1 or paging.partial) and not paging.scripted
        if not turned or self.name in store.sites.refreshing():
            return frozenset()
        rows = (link for link in store.links.on_page(url.id) if link.region is Region.CONTENT)
        return frozenset(fingerprint(link.url) for link in islice(rows, KNOWN_ROWS))

    def _next_feed(self, now: float, due_by: DueBy) -> Task | None:
        feeds = self._store.feeds
        resting = [url for url, failed in self.failed_feeds.items() if now - failed < FEED_RETRY]
        while feed := feeds.next_due(self.name, due_by.feeds, {*self.out, *resting}):
            state = self.origins.of(feed.url)
            if state.origin in self._blocked_origins(now):
                break
            if task := self.origins.robots_task(state, now):
                return task
            if not state.refusal and not state.robots.forbidding(feed.url):
                return Task(Purpose.FEED, feed.url, feed.url, feed.etag, feed.last_modified)
            feeds.save(feed, now + NO_FEED_INTERVAL)
        return None

    def _next_scan(self, now: float) -> Task | None:
        scans = self._store.scans
        wanted = self._admission.policy.ocr_seconds
        while wanted and (address := scans.next_due(self.name, now, self.out)):
            state = self.origins.of(address)
            if state.origin in self._blocked_origins(now):
                break
            if task := self.origins.robots_task(state, now):
                return task
            if not state.robots.forbidding(address):
                return Task(Purpose.SCAN, address, address, referer=f"{state.origin}/")
            scans.try_again(address, address, None, 0)
        return None

    def save_clock(self, now: float) -> None:
        if self.politeness.next_at > now:
            self._store.sites.set_clock(self.name, self.politeness.next_at)

    def is_unreachable(self, now: float) -> bool:
        """Whether the site fails so badly that not even canaries can be sent."""
        politeness, origins = self.politeness, self.origins
        resting = politeness.trouble and politeness.ready_at() > now + PATIENCE + politeness.delay
        return bool(origins.are_unreachable(now) or resting) and origins.https is not Https.WANTED

    def trouble(self, now: float) -> str:
        """Why the site could not be crawled, or "" if it could."""
        if self.paused_until > now:
            return self._outage
        return self.origins.trouble or self.politeness.trouble
