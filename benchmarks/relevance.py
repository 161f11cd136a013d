"""nDCG@10 through the public API. Takes the folder of labelled data."""

import math
import sys
from pathlib import Path
from statistics import mean

from benchmarks.baseline import Baseline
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


def measure(data, name):
    queries = records(data / f"{name}.queries.jsonl.gz")
    pages = data / f"{name}.pages.jsonl.gz"
    with imported(pages) as folder, SearchEngine(folder.path) as engine:
        ours = ndcg(lambda query: [hit.url for hit in engine.search(query).hits], queries)
    return name, len(queries), ours, ndcg(Baseline(records(pages)).urls, queries)


if __name__ == "__main__":
    data = Path(sys.argv[1], "relevance")
    table(("set", "queries", "nDCG@10", "the baseline's"), (measure(data, name) for name in SETS))
