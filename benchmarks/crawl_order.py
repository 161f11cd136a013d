"""The PageRank that the first tenth of a crawl collects. Takes the folder of labelled data.

Crawls start from pages drawn at random: from all, and from the twentieth with the most inlinks,
which are more like the seeds that people give.
"""

import random
import sys
from collections import Counter
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.harness import records, scratch, table
from seospider.core.folder import DataFolder
from seospider.frontier.policy import Policy
from tests.simulation import Simulation
from tests.sites import html

SITE = "http://graph.example"
STARTS = 6  # of each kind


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


def crawls(graph, candidates):
    """The graph as seen from some of these pages. A start must lead to most of it."""
    shuffled = random.Random(1).sample(candidates, len(candidates))
    reached = (reachable(graph, start) for start in shuffled)
    return list(islice((links for links in reached if len(links) > len(graph) / 2), STARTS))


def measure(data, name):
    graph = {row["page"]: row["links"] for row in records(data / f"graphs/{name}.jsonl.gz")}
    inlinks = Counter(target for targets in graph.values() for target in targets)
    popular = [page for page, _ in inlinks.most_common(len(graph) // 20)]
    for kind, candidates in (("any", sorted(graph)), ("popular", popular)):
        starts = crawls(graph, candidates)
        plain = [collected(links, Policy(depth_bias=0)) for links in starts]
        ours = [collected(links, Policy()) for links in starts]
        yield name, kind, np.mean(plain), np.mean(ours), min(ours), max(ours)


if __name__ == "__main__":
    rows = (row for name in ("wikispeedia", "hollins") for row in measure(Path(sys.argv[1]), name))
    table(("graph", "starts", "breadth-first", "default", "its worst", "its best"), rows)
