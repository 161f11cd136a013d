"""The index on one OpenSearch node, started from $OPENSEARCH_HOME, beside the embedded index.

quality DATA                  the relevance and campus measures, with the same store under each
speed EXPORT QUERIES PAGES    indexing, searching and disk, at 100,000 made pages and at PAGES
"""

import sys
import time
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks import campus, relevance, search_speed
from benchmarks.harness import imported, records, scratch, table, timed
from benchmarks.saved_sites import crawled, saved_pages
from seospider import SearchEngine
from seospider.core.folder import DataFolder
from seospider.index.opening import open_index
from seospider.indexer.sync import sync_all
from tests.opensearch_nodes import Nodes, configure

HEAP = "-Xms4g -Xmx4g"
BATCH = 5_000  # pages; about what the indexer commits at once
WARMING = 200  # queries, since Java compiles its code as it runs


def on_both(node, folder, name, measure):
    def measured():
        with SearchEngine(folder.path, log=False) as engine:
            return measure(lambda query: [hit.url for hit in engine.search(query).hits])

    embedded = measured()
    sync_all(configure(folder, node.url, name, OPENSEARCH_SHARDS=2))
    return embedded, measured()


def quality(node, data):
    for name in relevance.SETS:
        queries = records(data / f"relevance/{name}.queries.jsonl.gz")
        with imported(data / f"relevance/{name}.pages.jsonl.gz") as folder:
            yield (
                name,
                *on_both(node, folder, name, lambda urls, q=queries: relevance.ndcg(urls, q)),
            )
    queries = search_speed.rows(data / "campus/queries.jsonl")

    def shares(urls):
        found = campus.wanted_pages("campus", queries, [urls(one["query"]) for one in queries])
        return {name: float(np.mean(each)) for name, each in found.items()}

    with crawled(saved_pages(data / "campus")) as folder:
        embedded, remote = on_both(node, folder, "campus", shares)
    yield from ((name, share, remote[name]) for name, share in embedded.items())


def add(folder, pages):
    with open_index(folder).writer() as writer:
        writer.upsert(pages)
        writer.commit(writer.checkpoint.revision + 1)


def disk(node, folder):
    if open_index(folder).is_embedded:
        return sum(file.stat().st_size for file in folder.index.iterdir())
    node.ask("POST", "/speed/_flush")
    return node.ask("GET", "/speed/_stats/store")["_all"]["primaries"]["store"]["size_in_bytes"]


def search_times(folders, given, drawn):
    """In milliseconds. The engines take turns on each query, and have not seen it before."""
    engines = [SearchEngine(folder.path, log=False) for folder in folders]

    def times(query):
        return [timed(lambda one=one: one.search(query, facets=True)) * 1000 for one in engines]

    for query in drawn[:WARMING]:
        times(query)
    return np.percentile([*map(times, given)], [50, 95], axis=0).T


def speed(node, export, queries, largest):
    real, given = search_speed.load(export), [row["query"] for row in search_speed.rows(queries)]
    drawn = [query for query in search_speed.make_queries(real, given) if query not in given]
    pages, done = search_speed.mixed(real), 0
    with scratch() as first, scratch() as second:
        remote = configure(DataFolder.at(second), node.url, "speed", OPENSEARCH_TIMEOUT=60)
        folders, seconds = {"embedded": DataFolder.at(first), "OpenSearch": remote}, np.zeros(2)
        for size in (search_speed.LARGE, largest):
            while batch := [*islice(pages, min(BATCH, size - done))]:
                seconds += [timed(add, folder, batch) for folder in folders.values()]
                done += len(batch)
            while node.ask("GET", "/speed/_stats/merge")["_all"]["total"]["merges"]["current"]:
                time.sleep(1)
            times = search_times(folders.values(), given, drawn)
            for (name, folder), took, (p50, p95) in zip(
                folders.items(), seconds, times, strict=True
            ):
                yield name, size, size / took, p50, p95, disk(node, folder) / size / 1000


if __name__ == "__main__":
    command, *arguments = sys.argv[1:]
    with Nodes(java_options=HEAP) as started:
        if command == "quality":
            table(("measure", "embedded", "OpenSearch"), quality(started, Path(*arguments)))
        else:
            header = ("index", "pages", "indexed a second", "p50 ms", "p95 ms", "KB a page")
            table(header, speed(started, *arguments[:2], int(arguments[2])))
