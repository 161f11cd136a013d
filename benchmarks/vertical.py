"""The share of fetches that are on topic. Takes pairs of a folder of HTML pages and a topic.

A page counts as on topic if its text names the topic three times, or its title once. That is
not the spider's own rule. The budget is twice the number of such pages.
"""

import sys
from pathlib import Path
from urllib.parse import unquote

from benchmarks.harness import scratch, table
from seospider import extract
from seospider.core.folder import DataFolder
from seospider.frontier.policy import Policy
from tests.simulation import Simulation

SITE = "http://site.example"


def share(pages, wanted, policy, **topic):
    with scratch() as path:
        simulation = Simulation(DataFolder.at(path))
        simulation.site(SITE, {"*": lambda request: pages.get(unquote(request.path))})
        fetched = simulation.crawl(f"{SITE}/index.html", policy, max_pages=2 * len(wanted), **topic)
    return sum(url.removeprefix(SITE) in wanted for url in fetched) / len(fetched)


def measure(folder, topic):
    pages = {f"/{path.relative_to(folder)}": path.read_bytes() for path in folder.rglob("*.html")}
    read = {path: extract(body) for path, body in pages.items()}
    wanted = {
        path
        for path, page in read.items()
        if sum(3 * (word in page.title) + page.text.count(word) for word in topic.split()) >= 3
    }
    plain = share(pages, wanted, Policy(depth_bias=0))
    vertical = share(pages, wanted, Policy(), topic=topic)
    return topic, len(pages), len(wanted), plain, vertical


if __name__ == "__main__":
    rows = (measure(Path(f), t) for f, t in zip(sys.argv[1::2], sys.argv[2::2], strict=True))
    table(("topic", "pages", "on topic", "breadth-first", "vertical"), rows)
