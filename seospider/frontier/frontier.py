"""The frontier: which site's turn it is, and which tasks are in flight.

All lasting state is in the store. A URL stays `waiting` there while its task is in flight, so a
crawl that dies leaves nothing half done.
"""

from collections.abc import Iterable
from dataclasses import replace

from seospider.core.fetching import Task
from seospider.core.urls import site_of
from seospider.frontier.admission import Admission
from seospider.frontier.host_queue import HostQueue
from seospider.frontier.page_limit import PageLimit
from seospider.frontier.policy import Policy
from seospider.frontier.site import DueBy, Site
from seospider.store import Store

SITES_AT_ONCE = 4  # a domain's subdomains often share a server, so together they count as 4 sites


class Frontier:
    def __init__(self, store: Store, policy: Policy) -> None:
        self.tasks_out = 0
        self.due_by = DueBy()
        self.sites: dict[str, Site] = {}  # those that this crawl has looked at
        self._store, self._policy = store, policy
        self._limit = PageLimit(policy.max_pages)
        self._ahead: list[str] = []  # sites that wait for others to have their share of the limit
        self._hosts = HostQueue(policy.delay / SITES_AT_ONCE, policy.concurrency * SITES_AT_ONCE)
        self._with_new_work: dict[str, None] = {}
        self.admission = Admission(store, policy, self._with_new_work.setdefault)
        self.scope = self.admission.scope

    def site(self, name: str) -> Site:
        if name not in self.sites:
            self.sites[name] = Site(name, self._store, self._policy, self.admission)
        return self.sites[name]

    @property
    def spent(self) -> bool:
        """Whether `max_pages` tasks have been handed out."""
        return self._limit.left <= 0

    def revisit(self, due_by: DueBy, now: float) -> None:
        """Start handing out revisits that are due by `due_by`, as well as new URLs."""
        store, self.due_by = self._store, due_by
        due = [*store.schedule.sites_due(due_by.pages), *store.feeds.sites_due(due_by.feeds)]
        due += store.scans.sites_due(now) if self._policy.ocr_seconds else ()
        self.wake(now, [*due, *store.sites.with_expired_robots(now)])

    def wake(self, now: float, names: Iterable[str] = ()) -> None:
        """Give a turn to these sites, and to any that URLs have been queued for."""
        self._with_new_work.update(dict.fromkeys(names))
        for name in list(self._with_new_work):
            if self.scope.rules_for(name) or (name in self.sites and self.sites[name].canaries):
                ready_at = self.site(name).politeness.ready_at()
                # A site that has never had a turn goes before all that have, the heaviest first.
                untried = -self.admission.budgets.of(name).weight
                self._hosts.offer(name, max(now, ready_at) if ready_at else untried)
        self._with_new_work.clear()

    def next_at(self) -> float | None:
        """When a site next has a turn, unless a result comes back first."""
        return None if self.spent else self._hosts.next_at()

    def next_site(self, now: float) -> Site | None:
        """A site whose turn it is. `lease`, `defer` or `wake` puts it back in the host queue."""
        while not self.spent and (name := self._hosts.take(now)):
            site = self.sites[name]
            if site.is_full():
                continue  # its next result brings it back
            if not (until := self._limit.reserved_until(site, now)):
                return site
            self._ahead.append(name)
            self._hosts.offer(name, until)
        return None

    def defer(self, site: Site, until: float | None, now: float) -> None:
        """Handle a site that had no task for its turn: queue it for `until`, if given."""
        if until is not None:
            self._hosts.offer(site.name, until)
        if not site.out:
            self._limit.withdraw(site)
            self._recall_those_ahead(now)

    def _recall_those_ahead(self, now: float) -> None:
        for name in self._ahead:
            self._hosts.offer(name, now)
        self._ahead.clear()

    def lease(self, site: Site, task: Task, now: float) -> Task:
        site.out[task.subject] = task.purpose
        site.politeness.start(now)
        site.save_clock(now)
        self.tasks_out += 1
        self._limit.charge(site, task, now)
        self._hosts.started(site.name, now)
        self._hosts.offer(site.name, site.politeness.ready_at())
        return replace(
            task,
            permit=self.scope.permit(task.address),
            delay=site.politeness.delay,
            site_name=site.display_name(),
            config=self.admission.config_for(task.address),
        )

    def refund(self, task: Task) -> None:
        """Uncount a task from `max_pages`, since the follow-up request for its page will count."""
        self._limit.refund(self.sites[site_of(task.subject)], task)

    def site_awaiting(self, task: Task) -> Site | None:
        site = self.sites[site_of(task.subject)]
        return site if task.subject in site.out else None

    def release(self, site: Site, task: Task, now: float) -> None:
        del site.out[task.subject]
        self._hosts.ended(site.name)
        self.tasks_out -= 1
        self._limit.renew(now)
        self._recall_those_ahead(now)

    def waiting(self) -> dict[str, int]:
        """How many URLs each site of this crawl has in the queue."""
        counts = self._store.urls.waiting_by_site()
        return {site: count for site, count in counts.items() if self.scope.rules_for(site)}

    def troubles(self, now: float) -> dict[str, str]:
        """The sites that could not be crawled, each with why."""
        return {name: why for name, site in self.sites.items() if (why := site.trouble(now))}
