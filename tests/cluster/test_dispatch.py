from collections import deque

import pytest

from seospider.cluster.dispatch import MOST_DEATHS, Dispatcher
from seospider.cluster.messages import Completion, Heartbeat
from seospider.core.fetching import FetchResult, Purpose, Task


class Cluster:
    def __init__(self):
        self.tasks, self.recorded = deque(), []
        self.dispatcher = Dispatcher(
            lambda: self.tasks.popleft() if self.tasks else None, self.recorded.append
        )

    def queue(self, *urls):
        self.tasks += (Task(Purpose.PAGE, f"http://{url}", f"http://{url}") for url in urls)

    def report(self, worker, ping="", holding=(), leaving=False):
        self.dispatcher.handle(Heartbeat(worker, 4, ping, frozenset(holding), leaving), 0)

    def complete(self, lease):
        self.dispatcher.handle(Completion(lease.id, FetchResult(lease.task)), 0)

    def sent(self):
        return {
            worker: [lease.task.subject[7:] for lease in leases]
            for worker, leases in self.dispatcher.dispatch().items()
        }


@pytest.fixture
def cluster():
    return Cluster()


def test_a_site_moves_to_a_new_worker_only_once_its_tasks_are_completed(cluster):
    cluster.report("old")
    cluster.queue("a/1", "b/1")
    _, b1 = cluster.dispatcher.dispatch()["old"]
    cluster.report("new")
    cluster.queue("b/2")
    assert cluster.sent() == {}
    cluster.complete(b1)
    assert cluster.sent() == {"new": ["b/2"]}


def test_no_more_is_leased_than_the_workers_can_take(cluster):
    cluster.report("only")
    cluster.queue(*(f"site{n}/" for n in range(100)))
    assert len(cluster.sent()["only"]) == 6
    assert (cluster.sent(), len(cluster.tasks)) == ({}, 94)


def test_a_lease_that_misses_a_later_ping_goes_out_again_and_its_late_result_is_dropped(
    cluster,
):
    cluster.report("w")
    [earlier] = cluster.dispatcher.ping()["w"]
    cluster.queue("a/1", "a/2")
    lost, held = cluster.dispatcher.dispatch()["w"]
    cluster.report("w", earlier.id)
    assert cluster.sent() == {}
    [later] = cluster.dispatcher.ping()["w"]
    cluster.report("w", later.id, holding=[held.id])
    assert cluster.sent() == {"w": ["a/1"]}
    cluster.complete(lost)
    assert cluster.recorded == []


def test_only_the_page_that_kills_workers_is_set_aside(cluster):
    cluster.queue("a/1", "a/poison", "a/2")
    for life in range(MOST_DEATHS):
        cluster.report(f"w{life}")
        while leases := cluster.dispatcher.dispatch().get(f"w{life}"):
            if any("poison" in lease.task.subject for lease in leases):
                break
            for lease in leases:
                cluster.complete(lease)
        cluster.dispatcher.remove_dead(silent_since=1)
    outcomes = {result.task.subject[7:]: result.detail[:9] for result in cluster.recorded}
    assert outcomes == {"a/1": "", "a/2": "", "a/poison": "set aside"}
