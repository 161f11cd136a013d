"""How much of a chapter a vertical crawl finds from its title. Takes folders of DocBook manuals.

The manual's authors supply the labels: a page belongs to the chapters and sections that its
`<link rel="up">` leads through, which the spider does not use to judge a topic. Each of those that
is of a fair size is tried, with the words of its title as the topic and twice its pages as budget.
"""

import re
import sys
from collections import defaultdict
from pathlib import Path
from urllib.parse import unquote

import lxml.html
import numpy as np

from benchmarks.harness import scratch, table
from seospider.core.folder import DataFolder
from seospider.core.text import fold
from seospider.frontier.policy import Policy
from seospider.index.analysis.words import cut, without_stop_words
from seospider.store.states import Reason
from tests.simulation import Simulation

SITE = "http://site.example"
FEWEST, LARGEST_SHARE = 6, 1 / 8  # a chapter's pages, and their share of the manual
NUMBERING = re.compile(r"^(?:第\s\d+\s章|\S*\s?[\dA-Z]+\.)\s+")


def chapters(pages):
    """Each one's topic, and the addresses of its pages."""
    trees = {url: lxml.html.fromstring(body) for url, body in pages.items()}
    members = defaultdict(set)
    for url in trees:
        ancestor = url
        while ancestor in trees:
            members[ancestor].add(url)
            ancestor = f"{SITE}/" + trees[ancestor].xpath("string(//link[@rel='up']/@href)")
    for first, urls in sorted(members.items()):
        if FEWEST <= len(urls) <= LARGEST_SHARE * len(pages):
            title = NUMBERING.sub("", trees[first].findtext(".//title"))
            yield " ".join(filter(str.isalnum, without_stop_words(cut(fold(title))))), urls


def crawl(pages, budget, policy, **topic):
    """The pages that it fetches, and those of them that it indexes."""
    with scratch() as path:
        simulation = Simulation(DataFolder.at(path))
        simulation.site(SITE, {"*": lambda request: pages.get(SITE + unquote(request.path))})
        fetched = set(simulation.crawl(f"{SITE}/index.html", policy, max_pages=budget, **topic))
        return fetched, {url for url in fetched if simulation.reason(url) is Reason.INDEXED}


def scores(pages, topic, wanted):
    plain, _ = crawl(pages, 2 * len(wanted), Policy(depth_bias=0))
    fetched, indexed = crawl(pages, 2 * len(wanted), Policy(), topic=topic)
    recalls = (len(urls & wanted) / len(wanted) for urls in (plain, fetched, indexed))
    return *recalls, len(indexed & wanted) / max(len(indexed), 1)


def measure(folder):
    pages = {f"{SITE}/{path.name}": path.read_bytes() for path in folder.glob("*.html")}
    rows = [(topic, len(urls), *scores(pages, topic, urls)) for topic, urls in chapters(pages)]
    return [*rows, (f"mean of {len(rows)}", *np.mean([row[1:] for row in rows], axis=0))]


if __name__ == "__main__":
    header = ("topic", "pages", "breadth-first fetches", "vertical fetches", "indexes", "precision")
    for folder in sys.argv[1:]:
        table(header, measure(Path(folder)))
