"""How costs grow over a tenfold step. Takes `pages`, `frontier` or `menus`, and optionally sizes.

Pages are made up: about 1,000 characters drawn by Zipf's law from jieba's dictionary, with a few
new names each, and 30 links. They go through the real stages, frontier, store and index, with no
network. Each size runs in a process of its own, so that the frontier's peak memory is its own.
"""

import random
import resource
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import accumulate

import jieba

from benchmarks.harness import latencies, scratch, table, timed
from seospider import SearchEngine
from seospider.core.fetching import FetchResult, HttpResponse, Purpose
from seospider.core.folder import DataFolder
from seospider.core.page import Link, Page, Region, TextBlock
from seospider.crawl.loop import CrawlLoop
from seospider.frontier.policy import Policy
from seospider.indexer import sync
from seospider.indexer.opening import open_store
from seospider.indexer.ranks import update_ranks
from seospider.store.seeds import Seed
from tests.simulation import Simulation
from tests.sites import html

SITE, HOSTS, BATCH = "http://site.example", 10_000, 3_000


class Writer:
    def __init__(self):
        rows = sorted(
            (line.split() for line in jieba.dt.get_dict_file().read().decode().splitlines()),
            key=lambda row: -int(row[1]),
        )
        self.words = [row[0] for row in rows[:100_000]]
        self.weights = list(accumulate(1 / rank for rank in range(1, len(self.words) + 1)))

    def text(self, chance, count):
        return "".join(chance.choices(self.words, cum_weights=self.weights, k=count))

    def page(self, number, size, edition=0):
        chance = random.Random(f"{number} {edition}")
        paragraphs = (
            f"{self.text(chance, 40)}，{self.text(chance, 40)} x{chance.getrandbits(40):x}。"
            for _ in range(8)
        )
        targets = [n for n in (*range(10 * number + 1, 10 * number + 11), *range(10)) if n < size]
        targets += random.Random(number).choices(range(size), k=30 - len(targets))
        links = [(f"/{n}", self.text(random.Random(n), 3)) for n in targets]
        return html(self.text(random.Random(number), 6), "<p>".join(paragraphs), links)


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def pages(size):
    writer, edited, making = Writer(), set(), [0.0]

    def serve(request):
        started, name = time.process_time(), request.path[1:]
        body = writer.page(int(name), size, int(name) in edited) if name.isdigit() else None
        making[0] += time.process_time() - started
        return body

    def crawl():
        while simulation.crawl(f"{SITE}/0", max_pages=BATCH):
            sync.catch_up(simulation.folder)
        simulation.index()

    with scratch() as path:
        simulation = Simulation(DataFolder.at(path))
        simulation.site(SITE, {"*": serve})
        each = (timed(crawl, clock=time.process_time) - making[0]) / size
        simulation.incremental()  # the first one plans every page
        edited.update(range(size // 2, size // 2 + 10))
        with simulation.store.transaction():
            simulation.store.schedule.make_due(
                (simulation.url(f"{SITE}/{n}").id for n in edited), "edited"
            )
        small_run = timed(simulation.incremental)
        simulation.store.close()
        disk = sum(file.stat().st_size for file in path.rglob("*") if file.is_file())
        chance = random.Random(0)
        queries = [
            " ".join(chance.sample(writer.words[100:20_000], chance.randint(1, 3)))
            for _ in range(300)
        ]
        command = [sys.executable, "-m", "seospider", "--data", path, "search", queries[0]]
        one_off = min(
            timed(lambda: subprocess.run(command, capture_output=True, check=True))
            for _ in range(3)
        )
        with SearchEngine(path) as engine:
            return (
                size,
                1000 * each,
                small_run,
                one_off,
                *latencies(engine.search, queries),
                disk // size,
            )


def frontier(size):
    """The time to lease a URL and record its result, which finds one new URL and ten known ones."""
    each, now = size // HOSTS, 0.0

    with scratch() as path, open_store(DataFolder.at(path), create=True) as store:
        queue = CrawlLoop(store, Policy(delay=1, obey_robots=False))
        queue.inject([Seed(f"http://host{n}.example/") for n in range(HOSTS)], now)

        def fetch_one(targets):
            nonlocal now
            while True:
                now = max(now, queue.frontier.next_at())
                if not (task := queue.lease(now)):
                    continue
                if task.purpose is not Purpose.PAGE:
                    queue.record(FetchResult(task, HttpResponse(404)), now)
                    continue
                site = task.address.rpartition("/")[0]
                links = tuple(Link(f"{site}/{target}", str(target)) for target in targets)
                page = Page(writer.text(chance, 8), links=links)
                return queue.record(FetchResult(task, HttpResponse(200), page), now)

        writer, chance = Writer(), random.Random(0)
        for _ in range(HOSTS):
            fetch_one(range(each))
        for _ in range(HOSTS // 10):  # past the tries of /sitemap.xml
            fetch_one(())
        steps = [[*chance.sample(range(each), 10), f"new{n}"] for n in range(5_000)]
        seconds = timed(lambda: [fetch_one(targets) for targets in steps], clock=time.process_time)
        return sum(queue.frontier.waiting().values()), 1000 * seconds / len(steps), peak_megabytes()


def menus(size):
    """One site whose pages each have a menu of 300 links and 12 of their own, from the frontier to
    PageRank. Pages are neither read nor indexed. The last is held back, as a new article."""
    menu = tuple(Link(f"{SITE}/{n}", f"栏目{n}", Region.NAVIGATION) for n in range(300))

    def page(number):
        chance = random.Random(number)
        targets = [n for n in range(10 * number + 1, 10 * number + 11) if n < size]
        targets += chance.choices(range(size), k=12 - len(targets))
        title = "".join(chr(chance.randrange(0x4E00, 0x9000)) for _ in range(60))
        own = (Link(f"{SITE}/{n}", f"文章{n}") for n in targets)
        return Page(title[:8], (TextBlock(title),), links=(*menu, *own))

    def crawl(count):
        nonlocal now
        while count:
            now = max(now, queue.frontier.next_at())
            if not (task := queue.lease(now)):
                continue
            if task.purpose is Purpose.PAGE:
                count -= 1
                number = int(task.address.rpartition("/")[2])
                queue.record(FetchResult(task, HttpResponse(200), page(number)), now)
            else:
                queue.record(FetchResult(task, HttpResponse(404)), now)

    def revisions():
        before = store.pages.latest_revision()
        sync.revise_dependents(store, folder)
        return store.pages.count_revisions(before)

    with scratch() as path, open_store(folder := DataFolder.at(path), create=True) as store:
        queue, now = CrawlLoop(store, Policy(delay=1, obey_robots=False)), 0.0
        queue.inject([Seed(f"{SITE}/0")], now)
        each = timed(lambda: crawl(size - 1), clock=time.process_time) / size
        ranking = timed(lambda: update_ranks(store), clock=time.process_time)
        revisions()
        crawl(1)
        disk = folder.store.stat().st_size
        return size, 1000 * each, ranking, revisions(), disk // size, peak_megabytes()


if __name__ == "__main__":
    measure, sizes, header = {
        "pages": (
            pages,
            (10_000, 100_000),
            (
                "pages",
                "CPU ms a page",
                "10 changes, s",
                "one-off search, s",
                "p50 ms",
                "p95 ms",
                "bytes a page",
            ),
        ),
        "frontier": (
            frontier,
            (100_000, 1_000_000),
            ("waiting URLs", "CPU ms an operation", "peak MB"),
        ),
        "menus": (
            menus,
            (20_000, 200_000),
            ("pages", "CPU ms a page", "PageRank, CPU s", "revisions", "bytes a page", "peak MB"),
        ),
    }[sys.argv[1]]
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        table(header, pool.map(measure, [*map(int, sys.argv[2:])] or sizes))
