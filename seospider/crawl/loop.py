"""The crawl's loop, with no network and no clock of its own: a task goes out, a result comes in."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from seospider.core.fetching import Failure, FetchResult, Purpose, Task
from seospider.core.urls import key, readable
from seospider.frontier.frontier import Frontier
from seospider.frontier.policy import Policy
from seospider.frontier.site import DueBy, Site
from seospider.ingest.ingest import Ingest
from seospider.store import Store
from seospider.store.clock import STEP
from seospider.store.seeds import Seed
from seospider.store.states import Outcome


class CrawlLoop:
    def __init__(self, store: Store, policy: Policy, fetched: Counter[str] | None = None) -> None:
        self.frontier = Frontier(store, policy)
        self.ingest = Ingest(store, self.frontier)
        self.responses = 0  # how many have come, not counting 5xx
        self.component_errors: list[str] = []
        self._store = store
        self._outcomes = Counter(fetched)
        self._pending: set[str] = set()
        self._swept_after, self._swept_at = -1, 0.0
        self._in_group, self._clock_set = False, 0.0

    @property
    def fetched(self) -> Counter[str]:
        """What came of the pages fetched so far."""
        return self._outcomes + Counter({Outcome.PENDING: len(self._pending)})

    @contextmanager
    def group(self) -> Iterator[None]:
        """One transaction for all the results that are recorded within it."""
        if self._in_group:
            yield
            return
        self._in_group = True
        try:
            with self._store.transaction(), self.frontier.admission.budgets.counting():
                yield
        finally:
            self._in_group = False

    def _set_clock(self, now: float) -> None:
        """Once a second is often enough to notice a wrong clock."""
        if abs(now - self._clock_set) >= 1:
            self._clock_set = now
            self._store.clock.set(now)

    def inject(self, seeds: Sequence[Seed], now: float) -> None:
        with self.group():
            self._set_clock(now)
            self.ingest.inject(seeds, now)

    def prepare(self, now: float, *, refresh: bool, in_full: bool = False) -> None:
        """Call once a run, after the first seeds. What it makes due stays so after a stop."""
        with self.group():
            self._set_clock(now)
            self.ingest.retry_component_errors(now)
            if refresh:
                self.ingest.refresh(in_full=in_full)

    def revisit(self, due_by: DueBy, now: float) -> None:
        frontier, delisting = self.frontier, self.ingest.delisting
        if (not frontier.tasks_out and frontier.next_at() is None) or not delisting.round_began:
            delisting.round_began = now
        with self._store.transaction():
            frontier.revisit(due_by, now)

    def lease(self, now: float) -> Task | None:
        frontier = self.frontier
        while site := frontier.next_site(now):
            if site.politeness.ready_at() > now:
                frontier.defer(site, site.politeness.ready_at(), now)
                self._fail_canaries(site, now)
            elif not (task := self._next_task(site, now)):
                frontier.defer(site, site.next_at(now), now)
            elif result := site.result_without_request(task, now):
                self._commit(site, result, now)
            else:
                return frontier.lease(site, task, now)
        return None

    def _next_task(self, site: Site, now: float) -> Task | None:
        frontier, outages = self.frontier, self.ingest.outages
        outages.check_first(site, now)
        task = site.next_task(now, frontier.due_by)
        idle = not task and not site.out and site.is_open(now)
        if idle and outages.review(site, now, idle=True):
            task = site.next_task(now, frontier.due_by)
        frontier.wake(now)
        return task

    def _fail_canaries(self, site: Site, now: float) -> None:
        """Another site's check must not wait for this one's long rest."""
        while site.canaries and site.is_unreachable(now):
            address = site.canaries.popleft()
            task = Task(Purpose.CANARY, key(address), address)
            failed = FetchResult(task, failure=Failure.UNREACHABLE, detail=site.trouble(now))
            self._commit(site, failed, now)

    def record(self, result: FetchResult, now: float) -> None:
        """Commit all that a result changes, or none of it. A second report of it is ignored."""
        if site := self.frontier.site_awaiting(result.task):
            site.politeness.observe(result, now)
            self._commit(site, result, now)
            self.frontier.release(site, result.task, now)
            self.responses += 0 < result.response.status < 500
            if result.failure is Failure.COMPONENT_ERROR:
                self.component_errors.append(f"{readable(result.task.address)} ({result.detail})")

    def _commit(self, site: Site, result: FetchResult, now: float) -> None:
        with self.group():
            self._set_clock(now)
            outcome = self.ingest.record(site, result, now)
            site.save_clock(now)
            self.frontier.wake(now, [site.name])
        if outcome is Outcome.PENDING:
            self._pending.add(result.task.subject)
        elif outcome:
            self._pending.discard(result.task.subject)
            self._outcomes[outcome] += 1

    def sweep(self, now: float) -> None:
        """Consider a sweep, unless no response has come and little time has passed."""
        if self._swept_after != self.responses or now >= self._swept_at + STEP:
            self._swept_after, self._swept_at = self.responses, now
            with self._store.transaction():
                self.ingest.sweep(now)
