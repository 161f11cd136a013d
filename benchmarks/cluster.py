"""Pages a second with 1, 2 and 4 workers against slow hosts, and the coordinator's CPU a page."""

import os
import time
from pathlib import Path

from benchmarks.harness import scratch, table
from seospider.admin import reports
from seospider.core.folder import DataFolder
from tests.conftest import Cli
from tests.redis_server import RedisServer
from tests.sites import Reply, Site, html, prose
from tests.waiting import wait_for

HOSTS, LATENCY, CONCURRENCY = 32, 0.4, 8
SECONDS = 15
LINKS = 50  # on each page, of which three are new


def page(request):
    number = int(request.path[1:]) if request.path[1:].isdigit() else 0
    links = [*range(3 * number + 1, 3 * number + 4), *range(LINKS - 3)]
    name = request.headers["Host"] + request.path
    return Reply(html(name, prose(name, 50), map(str, links)), seconds=LATENCY)


def cpu_seconds(pid):
    """Of a process and its children, from Linux's /proc."""
    times = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    children = (
        n for path in Path(f"/proc/{pid}/task").glob("*/children") for n in path.read_text().split()
    )
    own = sum(map(int, times)) / os.sysconf("SC_CLK_TCK")
    return own, sum(cpu_seconds(child)[0] for child in children)


def measure(workers):
    sites = [
        Site({"/robots.txt": "", "/sitemap.xml": "", "*": page}, f"127.0.1.{n + 1}")
        for n in range(HOSTS)
    ]

    def fetched():
        return sum(len(site.fetched) for site in sites)

    with scratch() as path:
        server, cli = RedisServer(path), Cli(DataFolder.at(path / "data"))
        try:
            cli.settings["REDIS_URL"] = server.url
            crawl = cli.start_crawl(",".join(site.url for site in sites))
            for _ in range(workers):
                cli.start_worker(CONCURRENT_REQUESTS=CONCURRENCY)
            wait_for(
                lambda: fetched() > 100 and len(reports.status(cli.folder)["workers"]) == workers
            )
            before = fetched(), *cpu_seconds(crawl.pid)
            time.sleep(SECONDS)
            after = fetched(), *cpu_seconds(crawl.pid)
        finally:
            cli.stop_all()
            server.stop()
    for site in sites:
        site.close()
    pages, coordinator, indexer = (b - a for a, b in zip(before, after, strict=True))
    return workers, pages / SECONDS, 1000 * coordinator / pages, 1000 * indexer / pages


if __name__ == "__main__":
    rows = [measure(workers) for workers in (1, 2, 4)]
    header = (
        "workers",
        "pages/s",
        "coordinator ms/page",
        "its indexer ms/page",
        "times one worker",
    )
    table(header, [(*row, row[1] / rows[0][1]) for row in rows])
