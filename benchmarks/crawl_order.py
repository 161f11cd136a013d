"""The PageRank that the first tenth of a crawl collects. Takes the folder of labelled data."""

import sys
from pathlib import Path

import numpy as np

from benchmarks.harness import records, scratch, table
from seospider.core.folder import DataFolder
from seospider.frontier.policy import Policy
from tests.simulation import Simulation
from tests.sites import html

SITE = "http://graph.example"


def reachable(graph, start):
    pages = {start: 0}
    queue = [start]
    for page in queue:
        for target in graph.get(page, ()):
            if target not in pages:
                pages[target] = len(queue)
                queue.append(target)
    return [[pages[t] for t in dict.fromkeys(graph.get(page, ())) if t != page] for page in queue]


def plain_pagerank(links):
    sources = np.repeat(np.arange(len(links)), [len(targets) for targets in links])
    targets, ranks = np.concatenate(links).astype(int), np.ones(len(links))
    for _ in range(100):
        passed = 0.85 * np.bincount(
            targets, ranks[sources] / np.bincount(sources)[sources], len(links)
        )
        ranks = passed + 1 - passed.mean()
    return ranks


def collected(links, policy):
    def page(request):
        name = request.path.removeprefix("/page/")
        return html(name, links=map(str, links[int(name)])) if name.isdigit() else None

    budget, ranks = len(links) // 10, plain_pagerank(links)
    with scratch() as path:
        simulation = Simulation(DataFolder.at(path))
        simulation.site(SITE, {"*": page})
        fetched = simulation.crawl(f"{SITE}/page/0", policy, max_pages=budget)
    return (
        sum(ranks[int(url.rpartition("/")[2])] for url in fetched) / np.sort(ranks)[-budget:].sum()
    )


def measure(data, name, start):
    graph = {row["page"]: row["links"] for row in records(data / f"graphs/{name}.jsonl.gz")}
    links = reachable(graph, start)
    return name, collected(links, Policy(depth_bias=0)), collected(links, Policy())


if __name__ == "__main__":
    starts = {"wikispeedia": "China", "hollins": "2"}
    rows = (measure(Path(sys.argv[1]), *pair) for pair in starts.items())
    table(("graph", "breadth-first", "default"), rows)
