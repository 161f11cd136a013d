"""Requests a second from `seospider serve`, at rest and while a crawl writes to its folder.

python -m benchmarks.serving
"""

import json
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from urllib.parse import quote, urlsplit

import numpy as np

from benchmarks.harness import scratch, table
from seospider.index.whoosh.commit import latest_generation
from tests.sites import WORDS, Site, prose, tree

PAGES, VISITORS, SECONDS = 5_000, 4, 6
PATHS = ("/", "/api/search", "/api/complete")


def command(data, *arguments):
    return [sys.executable, "-m", "seospider", "--data", data, *arguments]


def cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / 100


def visitor(host, path, seed):
    """The seconds that each request took, and whether its status was 200."""
    chance, outcomes, deadline = random.Random(seed), [], time.monotonic() + SECONDS
    with closing(HTTPConnection(host, timeout=30)) as connection:
        while (started := time.monotonic()) < deadline:
            query = "".join(chance.sample(WORDS, 2))
            query = query[:1] if path == "/api/complete" else query
            try:
                connection.request("GET", f"{path}?q={quote(query)}")
                response = connection.getresponse()
                good = bool(response.read()) and response.status == 200
            except (OSError, HTTPException):
                connection.close()
                good = False
            outcomes.append((time.monotonic() - started, good))
    return outcomes


def measure(server, host, path, data):
    generation, cpu = latest_generation(data / "index"), cpu_seconds(server)
    with ThreadPoolExecutor(VISITORS) as pool:
        visits = pool.map(lambda seed: visitor(host, path, seed), range(VISITORS))
        seconds, good = np.concatenate(list(visits)).T
    return [
        f"`{path}`",
        len(good) / SECONDS,
        *np.percentile(seconds * 1000, [50, 95]),
        (cpu_seconds(server) - cpu) * 1000 / len(good),
        latest_generation(data / "index") - generation,
        int(len(good) - good.sum()),
    ]


def main():
    with scratch() as data, closing(Site(tree(20_000))) as site:
        pages = (
            {"url": f"https://example.cn/{n}", "title": prose(-n, 1)[:10], "text": prose(n, 20)}
            for n in range(PAGES)
        )
        (data / "pages.jsonl").write_text("\n".join(map(json.dumps, pages)))
        subprocess.run(command(data, "import", data / "pages.jsonl"), check=True)
        started = [subprocess.Popen(command(data, "serve", "--port=0"), stdout=subprocess.PIPE)]
        try:
            server = started[0]
            host = urlsplit(server.stdout.readline().split()[1].decode()).netloc
            rows = [["at rest", *measure(server, host, path, data)] for path in PATHS]
            crawl = command(data, "crawl", "batch", f"-aseeds={site.url}", "-sDOWNLOAD_DELAY=0")
            generation = latest_generation(data / "index")
            started.append(crawler := subprocess.Popen(crawl))
            while latest_generation(data / "index") == generation and crawler.poll() is None:
                time.sleep(0.1)
            rows += [["crawling", *measure(server, host, path, data)] for path in PATHS]
            if crawler.poll() is not None:
                sys.exit("The crawl ended before the measurement did.")
        finally:
            for process in started:
                process.kill()
                process.wait()
    header = ["Index", "Path", "Requests/s", "p50 ms", "p95 ms", "CPU ms", "Commits", "Errors"]
    table(header, rows)


if __name__ == "__main__":
    main()
