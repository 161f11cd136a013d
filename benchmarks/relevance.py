"""nDCG@10 through the public API. Takes the folder of labelled data."""

import math
import sys
from pathlib import Path
from statistics import mean

from benchmarks.harness import imported, records, table
from seospider import SearchEngine


def gain(grades):
    return sum(grade / math.log2(rank + 2) for rank, grade in enumerate(grades[:10]))


def ndcg(engine, queries):
    scores = []
    for record in queries:
        grades = record["grades"]
        found = [grades.get(hit.url, 0) for hit in engine.search(record["query"]).hits]
        if ideal := gain(sorted(grades.values(), reverse=True)):
            scores.append(gain(found) / ideal)
    return mean(scores)


def measure(data, name):
    queries = records(data / f"{name}.queries.jsonl.gz")
    with imported(data / f"{name}.pages.jsonl.gz") as folder, SearchEngine(folder.path) as engine:
        return name, len(queries), ndcg(engine, queries)


if __name__ == "__main__":
    data = Path(sys.argv[1], "relevance")
    names = ("qbqtc", "dureader", "drcd")
    table(("set", "queries", "nDCG@10"), (measure(data, name) for name in names))
