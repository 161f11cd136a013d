import asyncio
import sqlite3
import time
from contextlib import closing

import pytest

from seospider.core.fetching import Failure, FetchResult, HttpResponse, Purpose, Task
from seospider.crawl.grouping import LARGEST, Arrival, CommitGroup
from seospider.crawl.job import parse_job
from seospider.crawl.run import Run
from seospider.frontier.policy import Policy
from seospider.store import Store
from seospider.store.states import Reason

TASK = Task(Purpose.PAGE, "http://a.cn/", "http://a.cn/")
GONE = FetchResult(TASK, HttpResponse(404))


def sizes_of_groups(results, in_flight):
    """Of those that are committed without any wait."""

    async def scenario():
        sizes = []
        group = CommitGroup(lambda arrivals: sizes.append(len(arrivals)))
        for result in results:
            group.add(result, in_flight)
        return sizes

    return asyncio.run(scenario())


@pytest.mark.parametrize(("in_flight", "size"), [(1, 1), (8, 4), (1000, LARGEST)])
def test_a_group_takes_half_of_the_tasks_in_flight_up_to_a_limit(in_flight, size):
    assert sizes_of_groups([GONE] * 2 * size, in_flight) == [size, size]


@pytest.mark.parametrize(
    "trouble",
    [FetchResult(TASK, HttpResponse(429)), FetchResult(TASK, failure=Failure.UNREACHABLE)],
)
def test_a_sign_of_trouble_is_committed_at_once(trouble):
    assert sizes_of_groups([GONE, trouble], in_flight=64) == [2]


def test_a_group_that_does_not_fill_is_committed_all_the_same():
    async def scenario():
        committed = asyncio.get_running_loop().create_future()
        CommitGroup(committed.set_result).add(GONE, in_flight=64)
        return await committed

    assert [arrival.result for arrival in asyncio.run(scenario())] == [GONE]


@pytest.fixture
def crawl(folder):
    """A run whose only site has no robots.txt and no sitemap, and its three page tasks."""
    job = parse_job({"seeds": "http://a.cn/1,http://a.cn/2,http://a.cn/3"})
    run, pages = Run("batch", folder, job, Policy(delay=0, concurrency=8)), []
    while task := run.lease():
        if task.purpose is Purpose.PAGE:
            pages.append(task)
        else:
            run.record([Arrival(FetchResult(task, HttpResponse(404)), time.time())])
    yield run, pages
    asyncio.run(run.finish("shutdown"))


def test_a_group_that_fails_leaves_all_its_urls_waiting(crawl, folder):
    run, tasks = crawl
    with closing(sqlite3.connect(folder.store)) as db:
        db.execute(
            "CREATE TRIGGER refusal BEFORE UPDATE OF status ON urls"
            f" WHEN new.url = '{tasks[-1].subject}' BEGIN SELECT raise(ABORT, 'no'); END"
        )
    run.record([Arrival(FetchResult(task, HttpResponse(404)), time.time()) for task in tasks])
    assert run.error and run.lease() is None
    assert [run.store.urls.get(task.subject).reason for task in tasks] == [Reason.NEW] * 3
    run.loop.frontier.admission.budgets.refresh("a.cn")
    assert run.store.sites.record("a.cn").answers == 0


def test_a_group_commits_its_site_s_counts_with_its_results(crawl, folder):
    run, tasks = crawl
    run.record([Arrival(FetchResult(task, HttpResponse(404)), time.time()) for task in tasks])
    with Store(folder.store) as store:
        assert store.urls.count(Reason.GONE, ["a.cn"]) == store.sites.record("a.cn").answers == 3


def test_a_retry_after_counts_from_its_arrival_and_is_stored(crawl):
    run, tasks = crawl
    arrived = time.time() - 5
    run.record([Arrival(FetchResult(tasks[0], HttpResponse(429, retry_after="900")), arrived)])
    assert run.store.sites.clock("a.cn") == arrived + 900
