"""Groups of real sites that were saved to a file, crawled by the real loop with no network."""

import json
import lzma
import re
from contextlib import contextmanager
from urllib.parse import unquote

import lxml.html

from benchmarks.harness import scratch
from seospider.core.folder import DataFolder
from tests.simulation import Simulation

# Written apart from the extractor's own patterns, so that it can find what those miss.
NAVIGATION = re.compile(
    r"\W*(?:[您你]?(?:当前|现在|所在)?的?位置\W|(?:网站)?首页(?:\W|上页|$)|Home\W|每页|[上下]一[条篇页]|第一页"
    r"|页码|共\s*\d+\s*[条页])"
)
SHORTEST_BOX = 20  # characters
RUN = 4  # characters in a row, by which a text is compared with a box


def saved_records(group):
    """By host and path."""
    with lzma.open(group / "pages.jsonl.xz", "rt", encoding="utf-8", newline="\n") as lines:
        return {(row["host"], unquote(row["path"])): row for row in map(json.loads, lines)}


def saved_pages(group):
    return {key: record["html"] for key, record in saved_records(group).items()}


@contextmanager
def crawled(pages):
    with scratch() as path:
        folder = DataFolder.at(path)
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
        yield folder


def key_of(url):
    host, _, path = url.removeprefix("http://").partition("/")
    return host, unquote(f"/{path}")


def box_texts(html, xpath):
    """The text of each element that the XPath finds, without its white space."""
    root = lxml.html.fromstring(html.encode(), parser=lxml.html.HTMLParser(encoding="utf-8"))
    for unseen in root.xpath("//script|//style"):
        unseen.drop_tree()
    return ["".join(box.text_content().split()) for box in root.xpath(xpath)]


def share_kept(box, row):
    """Of the box's text, in an exported page's title and text."""
    read = "".join((row["title"] + row["text"]).split())
    held = {read[n : n + RUN] for n in range(len(read) - RUN + 1)}
    runs = [box[n : n + RUN] for n in range(len(box) - RUN + 1)]
    return sum(run in held for run in runs) / len(runs)


def reading(rows):
    """Checks that need no labels. Each is true of a page that was read well."""
    articles = [row for row in rows if row["page_type"] == "content"]
    return {
        "pages that start with no breadcrumb or pager": [
            not NAVIGATION.match(row["text"]) for row in rows
        ],
        "articles not titled with their site's name": [
            row["title"] != row["site_name"] for row in articles
        ],
        "articles with a date": [bool(row["published"]) for row in articles],
        "articles with a column": [bool(row["column"]) for row in articles],
        "pages with a site's name": [bool(row["site_name"]) for row in rows],
    }


def shares(checks):
    return {name: sum(each) / len(each) for name, each in checks.items()}
