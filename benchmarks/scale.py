"""How costs grow over a tenfold step. Takes `pages`, `frontier` or `menus`, and optionally sizes.

Pages are made up: about 1,000 characters drawn by Zipf's law from jieba's dictionary, with a few
new names each, and 30 links. They go through the real stages, frontier, store and index. Only
`menus` uses a network. Each size runs in a process of its own, so that its peak memory is its own.
"""

import random
import resource
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from itertools import accumulate

import jieba

from benchmarks.harness import latencies, scratch, table, timed
from benchmarks.throughput import crawl
from seospider import SearchEngine
from seospider.core.fetching import FetchResult, HttpResponse, Purpose
from seospider.core.folder import DataFolder
from seospider.core.page import Link, Page
from seospider.crawl.loop import CrawlLoop
from seospider.frontier.policy import Policy
from seospider.indexer import sync
from seospider.indexer.opening import open_store
from seospider.store.seeds import Seed
from tests.simulation import Simulation
from tests.sites import Site, html

SITE, HOSTS, BATCH, MENU_SITES = "http://site.example", 10_000, 3_000, 10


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

    def crawl_all():
        while simulation.crawl(f"{SITE}/0", max_pages=BATCH):
            sync.catch_up(simulation.folder)
        simulation.index()

    with scratch() as path:
        simulation = Simulation(DataFolder.at(path))
        simulation.site(SITE, {"*": serve})
        each = (timed(crawl_all, clock=time.process_time) - making[0]) / size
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
    """`seospider crawl` over loopback sites whose pages each have a menu of 300 links."""
    writer, each = Writer(), size // MENU_SITES
    names = (writer.text(random.Random(n), 3) for n in range(300))
    items = "".join(f'<li><a href="/{n}">{name}</a>' for n, name in enumerate(names))
    menu = f"<body><ul class=nav>{items}</ul>"

    def serve(site, request):
        name = request.path[1:]
        if name.isdigit():
            return writer.page(int(name), each, edition=site).replace("<body>", menu)
        return None

    with scratch() as path, ExitStack() as servers:
        sites = [
            servers.enter_context(closing(Site({"*": partial(serve, n)}, f"127.0.2.{n + 1}")))
            for n in range(MENU_SITES)
        ]
        cost = crawl([f"{site.url}0" for site in sites], path)
        disk = sum(file.stat().st_size for file in path.rglob("*") if file.is_file())
        with open_store(DataFolder.at(path)) as store:
            count = store.pages.count()
    return count, cost.wall, 1000 * cost.cpu / count, cost.peak_megabytes, disk // count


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
            ("pages", "wall s", "CPU ms a page", "peak PSS MB", "bytes a page"),
        ),
    }[sys.argv[1]]
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        table(header, pool.map(measure, [*map(int, sys.argv[2:])] or sizes))
