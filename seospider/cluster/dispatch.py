"""Which worker gets which task, and what happens to a task whose result never arrives.

A site's tasks go to one worker at a time. The frontier has already applied the politeness delays,
so they hold across the cluster. A task is handed out again if its worker falls silent, or if the
heartbeat for a ping that was sent after the task does not list it: both queues keep their order, so
the task or its result must have been lost on the way.
"""

import uuid
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import count, islice

from seospider.cluster.messages import Completion, Heartbeat, Lease, Order, Ping
from seospider.core.fetching import Failure, FetchResult, Task
from seospider.core.urls import site_of

# A task is given up after this many of its workers have died, or of its messages were lost.
MOST_DEATHS, MOST_LOSSES = 3, 10
OVERBOOKING = 1.5  # leases for each download slot, to cover reading and the trip through Redis
BACKLOG = 3  # times the cluster's capacity that is leased ahead, at most
RATE_WINDOW = 10  # seconds


@dataclass(slots=True)
class _Assignment:
    task: Task
    deaths: int = 0
    losses: int = 0
    pings_before: int = 0


@dataclass(slots=True)
class Worker:
    name: str
    capacity: int
    heard_at: float
    leases: dict[str, _Assignment] = field(default_factory=dict)
    sites: Counter[str] = field(default_factory=Counter)
    completed_at: deque[float] = field(default_factory=deque)

    def load(self) -> float:
        return len(self.leases) / (self.capacity * OVERBOOKING)

    def can_take(self, assignment: _Assignment) -> bool:
        """A worker holds at most one task whose last worker died, to single out a fatal task."""
        suspects = assignment.deaths and any(other.deaths for other in self.leases.values())
        return self.load() < 1 and not suspects

    def rate(self, now: float) -> float:
        while self.completed_at and self.completed_at[0] < now - RATE_WINDOW:
            self.completed_at.popleft()
        return len(self.completed_at) / RATE_WINDOW


class Dispatcher:
    def __init__(
        self, lease: Callable[[], Task | None], record: Callable[[FetchResult], None]
    ) -> None:
        self.workers: dict[str, Worker] = {}
        self.backlog: dict[str, deque[_Assignment]] = {}  # by site
        self._lease, self._record = lease, record
        self._last_worker: dict[str, str] = {}
        self._run = uuid.uuid4().hex[:8]  # so that nothing meant for an earlier run fits this one
        self._numbers = count()
        self._pings = 0

    def handle(self, reply: Completion | Heartbeat, now: float) -> None:
        if isinstance(reply, Completion):
            self._take_completion(reply, now)
            return
        worker = self.workers.setdefault(reply.worker, Worker(reply.worker, reply.capacity, now))
        worker.heard_at = now
        run, _, number = reply.ping.partition(":")
        heard = int(number) if run == self._run and number.isdecimal() else 0
        for lease, assignment in list(worker.leases.items()):
            if reply.leaving or (assignment.pings_before < heard and lease not in reply.holding):
                assignment.losses += not reply.leaving
                self._put_back(self._release(worker, lease))
        if reply.leaving:
            del self.workers[worker.name]

    def _take_completion(self, completion: Completion, now: float) -> None:
        """A result for a lease that has been taken back is dropped."""
        for worker in self.workers.values():
            if assignment := worker.leases.get(completion.lease):
                self._record(replace(completion.result, task=assignment.task))
                self._release(worker, completion.lease)
                worker.heard_at = now
                worker.completed_at.append(now)

    def remove_dead(self, silent_since: float) -> list[str]:
        """Take back the tasks of the workers that have said nothing since then."""
        dead = [worker for worker in self.workers.values() if worker.heard_at < silent_since]
        for worker in dead:
            del self.workers[worker.name]
            for assignment in worker.leases.values():
                assignment.deaths += 1
                self._put_back(assignment)
        return [worker.name for worker in dead]

    def _release(self, worker: Worker, lease: str) -> _Assignment:
        assignment = worker.leases.pop(lease)
        worker.sites -= Counter([site_of(assignment.task.subject)])
        return assignment

    def _put_back(self, assignment: _Assignment) -> None:
        if assignment.deaths >= MOST_DEATHS or assignment.losses >= MOST_LOSSES:
            detail = "set aside: it keeps killing workers, or they never answer"
            self._record(FetchResult(assignment.task, failure=Failure.UNREADABLE, detail=detail))
        else:
            self.backlog.setdefault(site_of(assignment.task.subject), deque()).append(assignment)

    def sites_of(self, worker: Worker) -> list[str]:
        """Up to 100 of the sites whose latest task went to this worker."""
        return [
            *islice((site for site, name in self._last_worker.items() if name == worker.name), 100)
        ]

    def ping(self) -> dict[str, list[Order]]:
        self._pings += 1
        return {name: [Ping(f"{self._run}:{self._pings}")] for name in self.workers}

    def dispatch(self) -> dict[str, list[Order]]:
        """New leases, by worker."""
        orders: dict[str, list[Order]] = {}
        for site in list(self.backlog):
            self._send(site, orders)
        room = 1 + BACKLOG * sum(worker.capacity for worker in self.workers.values())
        room -= sum(map(len, self.backlog.values()))
        while room > 0 and self.has_room() and (task := self._lease()):
            self._put_back(_Assignment(task))
            room -= not self._send(site_of(task.subject), orders)
        return orders

    def has_room(self) -> bool:
        """With no workers, one task is still taken, to learn whether there is anything to do."""
        return any(w.load() < 1 for w in self.workers.values()) or not (
            self.workers or self.backlog
        )

    def _send(self, site: str, orders: dict[str, list[Order]]) -> bool:
        """Lease out the site's backlog. Returns True if all of it went out."""
        queue = self.backlog[site]
        while queue:
            worker = self._worker_for(site, queue[0])
            if worker is None:
                return False
            assignment, lease = queue.popleft(), f"{self._run}:{next(self._numbers)}"
            assignment.pings_before = self._pings
            worker.leases[lease] = assignment
            worker.sites[site] += 1
            self._last_worker[site] = worker.name
            orders.setdefault(worker.name, []).append(Lease(lease, assignment.task))
        del self.backlog[site]
        return True

    def _worker_for(self, site: str, assignment: _Assignment) -> Worker | None:
        able = [worker for worker in self.workers.values() if worker.can_take(assignment)]
        last = self.workers.get(self._last_worker.get(site, ""))
        fewest = min(able, key=lambda worker: (len(worker.sites), worker.load()), default=None)
        if last is None or fewest is None:
            return fewest
        # A site stays where its connections are, unless another worker has fewer sites to see to.
        staying = last.can_take(assignment) and len(last.sites) - (site in last.sites) <= len(
            fewest.sites
        )
        if staying:
            return last
        return None if site in last.sites else fewest  # it moves once its tasks there are done
