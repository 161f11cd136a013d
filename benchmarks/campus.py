"""How a group of real sites is read and searched. Takes the folder with its pages and queries.

The real crawl loop fetches the saved pages from memory, with no network.
"""

import json
import lzma
import re
import sys
from pathlib import Path
from urllib.parse import unquote

import lxml.html

from benchmarks.baseline import Baseline
from benchmarks.harness import scratch, table
from seospider import SearchEngine
from seospider.admin import exports
from seospider.core.folder import DataFolder
from tests.simulation import Simulation

# Written apart from the extractor's own patterns, so that it can find what those miss.
FURNITURE = re.compile(
    r"\W*(?:[您你]?(?:当前|现在|所在)?的?位置\W|(?:网站)?首页(?:\W|上页|$)|Home\W|每页|[上下]一[条篇页]|第一页"
    r"|页码|共\s*\d+\s*[条页])"
)
CONTENT_BOX = '//*[contains(@class, "wp_articlecontent") or starts-with(@id, "vsb_content")]'
CMS_NAMES = re.compile("wp_articlecontent|vsb_content|v_news_content")
SHORTEST_BOX = 20  # characters


def saved_pages(campus):
    with lzma.open(campus / "pages.jsonl.xz", "rt", encoding="utf-8", newline="\n") as lines:
        rows = map(json.loads, lines)
        return {(row["host"], unquote(row["path"])): row["html"] for row in rows}


def crawl(pages, folder):
    simulation, hosts = Simulation(folder), sorted({host for host, _ in pages})
    for host in hosts:

        def answer(request, host=host):
            path = unquote(request.path)
            html = pages.get((host, path)) or pages.get((host, f"{path}index.html"))
            return html and html.replace("https://", "http://")

        simulation.site(f"http://{host}", {"*": answer})
    simulation.crawl(",".join(f"http://{host}/" for host in hosts))
    simulation.index()
    simulation.store.close()


def box_text(html):
    root = lxml.html.fromstring(html.encode(), parser=lxml.html.HTMLParser(encoding="utf-8"))
    for unseen in root.xpath("//script|//style"):
        unseen.drop_tree()
    return "".join(next((box.text_content() for box in root.xpath(CONTENT_BOX)), "").split())


def loses_half(box, row):
    read = "".join((row["title"] + row["text"]).split())
    runs = [box[n : n + 4] for n in range(len(box) - 3)]
    return sum(run in read for run in runs) < len(runs) / 2


def measure(pages, served, queries):
    with scratch() as path:
        crawl(served, folder := DataFolder.at(path))
        rows = list(exports.pages(folder))
        with SearchEngine(path, log=False) as engine:
            results = [engine.search(query["query"]).hits for query in queries]
    hits = [hit for each in results for hit in each]
    found = [[hit.url for hit in each] for each in results]
    baseline = map(Baseline(rows).urls, (query["query"] for query in queries))
    htmls = ((row, pages.get(key_of(row["url"]), "")) for row in rows)
    boxes = [(box_text(html), row) for row, html in htmls if CMS_NAMES.search(html)]
    articles = [row for row in rows if row["page_type"] == "content"]
    return {
        "start with furniture": [bool(FURNITURE.match(row["text"])) for row in rows],
        "lose half of their CMS's box": [
            loses_half(*b) for b in boxes if len(b[0]) >= SHORTEST_BOX
        ],
        "articles titled with their site's name": [r["title"] == r["site_name"] for r in articles],
        "hits with a site's name": [bool(hit.site_name) for hit in hits],
        "hits with a column": [bool(hit.column) for hit in hits],
        **wanted_pages("queries", queries, found),
        **wanted_pages("the baseline's queries", queries, baseline),
    }


def wanted_pages(name, queries, results):
    graded = [
        [query["grades"].get("".join(key_of(url))) for url in urls]
        for query, urls in zip(queries, results, strict=True)
        if 2 in query["grades"].values()
    ]
    return {
        f"{name} with the wanted page first": [2 in grades[:1] for grades in graded],
        f"{name} with it in the top three": [2 in grades[:3] for grades in graded],
    }


def key_of(url):
    host, _, path = url.removeprefix("http://").partition("/")
    return host, unquote(f"/{path}")


if __name__ == "__main__":
    campus = Path(sys.argv[1])
    pages = saved_pages(campus)
    lines = (campus / "queries.jsonl").read_text("utf-8").splitlines()
    queries = list(map(json.loads, lines))
    # With the names of the content boxes changed, only the general rules can find the text.
    disguised = {key: CMS_NAMES.sub("box", html) for key, html in pages.items()}
    as_saved, general = (measure(pages, served, queries) for served in (pages, disguised))
    table(
        ("measure", "of", "as saved", "with no CMS known"),
        ((name, len(each), sum(each), sum(general[name])) for name, each in as_saved.items()),
    )
