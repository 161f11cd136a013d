"""nDCG@10 through the public API. Takes the folder of labelled data."""

import math
import sys
from pathlib import Path
from statistics import mean

from benchmarks.harness import imported, records, table
from seospider import SearchEngine

SETS = ("qbqtc", "dureader", "drcd")


def gain(grades):
    return sum(grade / math.log2(rank + 2) for rank, grade in enumerate(grades[:10]))


def ndcg(urls, queries):
    scores = []
    for record in queries:
        grades = record["grades"]
        found = [grades.get(url, 0) for url in urls(record["query"])]
        if ideal := gain(sorted(grades.values(), reverse=True)):
            scores.append(gain(found) / ideal)
    return mean(scores)


def figures(data):
    scores = {}
    for name in SETS:
        queries = records(data / f"relevance/{name}.queries.jsonl.gz")
        pages = data / f"relevance/{name}.pages.jsonl.gz"
        with imported(pages) as folder, SearchEngine(folder.path, log=False) as engine:
            scores[name] = ndcg(lambda q: [hit.url for hit in engine.search(q).hits], queries)
    return scores


def main(data):
    from benchmarks.baseline import Baseline  # it needs the bench extra

    rows = []
    for name, ours in figures(data).items():
        pages, queries = (
            records(data / f"relevance/{name}.{kind}.jsonl.gz") for kind in ("pages", "queries")
        )
        rows.append((name, len(queries), ours, ndcg(Baseline(pages).urls, queries)))
    table(("set", "queries", "nDCG@10", "the baseline's"), rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
