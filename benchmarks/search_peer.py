"""Whole searches over HTTP, beside stock OpenSearch, which is started from $OPENSEARCH_HOME.

Takes a data folder and a JSON Lines file of queries. Given a number as well, it searches that many
made pages in place of the folder's. OpenSearch has the `cjk` analyzer, highlights and three
aggregations. Both are warmed with other queries, then take turns on each query, and see it once.
"""

import json
import shutil
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from itertools import islice
from urllib.parse import quote, urlsplit

import numpy as np

from benchmarks import search_speed
from benchmarks.harness import scratch, table, timed
from benchmarks.opensearch import BATCH, HEAP, add
from benchmarks.serving import command
from seospider.core.batches import batched
from seospider.core.folder import DataFolder
from seospider.indexer.sync import sync_all
from tests.opensearch_nodes import Nodes, configure

WARMING_ROUNDS = 5  # Java compiles its code as it runs
FACETS = ("site", "column", "filetype")
MAPPINGS = {
    "properties": {name: {"type": "text", "analyzer": "cjk"} for name in ("title", "text")}
    | {name: {"type": "keyword"} for name in ("url", *FACETS)}
}


def index_stock(node, documents):
    node.ask("PUT", "/stock", {"mappings": MAPPINGS, "settings": {"number_of_replicas": 0}})
    for batch in batched(documents, BATCH):
        pages = ({name: getattr(one, name) for name in MAPPINGS["properties"]} for one in batch)
        lines = "".join(f'{{"index": {{}}}}\n{json.dumps(page)}\n' for page in pages)
        assert not node.ask("POST", "/stock/_bulk", lines.encode())["errors"]
    node.ask("POST", "/stock/_forcemerge?max_num_segments=1")
    node.ask("POST", "/stock/_refresh")


def stock_search(query):
    return {
        "query": {"multi_match": {"query": query, "fields": ["title^2", "text"]}},
        "_source": ["url", "title"],
        "track_total_hits": True,
        "highlight": {"fields": {"title": {}, "text": {"number_of_fragments": 1}}},
        "aggs": {name: {"terms": {"field": name, "size": 20}} for name in FACETS},
    }


@contextmanager
def served(data):
    with subprocess.Popen(command(data, "serve", "--port=0"), stdout=subprocess.PIPE) as server:
        try:
            yield server.stdout.readline().split()[1].decode()
        finally:
            server.kill()


def ask(connection, path, body=None):
    headers = {"Content-Type": "application/json"} if body else {}
    connection.request("POST" if body else "GET", path, body and json.dumps(body), headers)
    response = connection.getresponse()
    assert response.read() and response.status == 200, response.status


def compare(node, data, remote, given, drawn):
    with ExitStack() as stack:
        # The page has a server of its own, or it would find the query's terms already read.
        urls = (node.url, *(stack.enter_context(served(one)) for one in (data, data, remote)))
        stock, api, page, clustered = (
            stack.enter_context(closing(HTTPConnection(urlsplit(url).netloc))) for url in urls
        )
        runs = {
            "stock OpenSearch": lambda query: ask(stock, "/stock/_search", stock_search(query)),
            "`/api/search`": lambda query: ask(api, f"/api/search?q={quote(query)}"),
            "the results page": lambda query: ask(page, f"/?q={quote(query)}"),
            "a completion": lambda query: ask(page, f"/api/complete?q={quote(query[:2])}"),
        }
        for query in drawn * (WARMING_ROUNDS - 1):
            runs["stock OpenSearch"](query)
        take_turns(runs, given, drawn)
        # Apart, since its work in the node would go on beside the others.
        runs = {
            "stock OpenSearch": lambda query: ask(stock, "/stock/_search", stock_search(query)),
            "`/api/search` on that node": lambda query: ask(
                clustered, f"/api/search?q={quote(query)}"
            ),
        }
        take_turns(runs, given, drawn)


def take_turns(runs, given, drawn):
    times = [[timed(run, query) * 1000 for run in runs.values()] for query in (*drawn, *given)]
    middle, high = np.percentile(times[len(drawn) :], [50, 95], axis=0)
    header = (f"{len(given)} queries", "p50 ms", "p95 ms", "times OpenSearch's p50")
    table(header, zip(runs, middle, high, middle / middle[0], strict=True))


def main(data, queries, size=None):
    with scratch() as path, Nodes(java_options=HEAP) as node:
        subprocess.run(command(data, "export", "--output", path / "pages.jsonl"), check=True)
        pages = search_speed.load(path / "pages.jsonl")
        given = [row["query"] for row in search_speed.rows(queries)]
        drawn = [query for query in search_speed.make_queries(pages, given) if query not in given]
        remote = DataFolder.at(path / "remote")
        if size:
            pages, data = [*islice(search_speed.mixed(pages), int(size))], path
            search_speed.Ours(data).index(pages)
            configure(remote, node.url, "ours", OPENSEARCH_TIMEOUT=60)
            for batch in batched(pages, BATCH):
                add(remote, batch)
        else:
            shutil.copytree(data, remote.path)
            sync_all(configure(remote, node.url, "ours"))
        index_stock(node, pages)
        compare(node, data, remote.path, given, drawn)


if __name__ == "__main__":
    main(*sys.argv[1:])
