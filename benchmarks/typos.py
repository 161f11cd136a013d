"""Corrections: how right they are, and what they add to a search.

Takes the folder of labelled data. The constants were tuned on the even-numbered queries.
"""

import sys
import time
import unicodedata
from pathlib import Path

import numpy as np

from benchmarks.harness import imported, records, table, timed
from seospider import SearchEngine
from seospider.index.query.request import Request
from seospider.search.live import LiveSearcher

SETS = ("mcsc", "qspell")


def plain(query):
    return "".join(unicodedata.normalize("NFKC", query).lower().split())


def score(queries, suggestions):
    """Precision, recall, F1, and the share of the correct queries that were changed."""
    right = changed = mistyped = spoiled = 0
    for record, suggestion in zip(queries, suggestions, strict=True):
        typed, meant = plain(record["typed"]), plain(record["meant"])
        result = plain(suggestion or typed)
        mistyped += typed != meant
        changed += result != typed
        right += typed != meant == result
        spoiled += typed == meant != result
    f1 = 2 * right / (changed + mistyped)
    return right / changed, right / mistyped, f1, spoiled / (len(queries) - mistyped)


def compare(folder, queries):
    """Each query's suggestion, and the p95 in CPU ms without and with correction."""
    # A searcher each, so that neither finds its terms in the other's cache.
    bare, full = (LiveSearcher(folder).use(lambda one: one) for _ in range(2))
    suggestions, times = [], []
    searches = (
        lambda asked: bare.as_typed(asked).results(()),
        lambda asked: suggestions.append(full.search(asked).suggestion),
    )
    for request in map(Request, queries):
        times.append([timed(search, request, clock=time.process_time) for search in searches])
    return suggestions, np.percentile(times, 95, axis=0) * 1000


def measure(data, name):
    queries = records(data / f"{name}.queries.jsonl.gz")
    with imported(data / f"{name}.pages.jsonl.gz") as folder:
        suggestions, (without, with_) = compare(folder, [q["typed"] for q in queries])
    halves = enumerate(("tuned on", "held out"))
    table(
        (name, "precision", "recall", "F1", "correct queries changed"),
        ((half, *score(queries[start::2], suggestions[start::2])) for start, half in halves),
    )
    table(("p95 ms as typed", "with correction", "ratio"), [(without, with_, with_ / without)])


def figures(data):
    """On the queries that were held out."""
    scores = {}
    for name in SETS:
        queries = records(data / f"typos/{name}.queries.jsonl.gz")[1::2]
        pages = data / f"typos/{name}.pages.jsonl.gz"
        with imported(pages) as folder, SearchEngine(folder.path, log=False) as engine:
            suggestions = [engine.search(query["typed"]).suggestion for query in queries]
        *_, f1, spoiled = score(queries, suggestions)
        scores |= {f"{name}, F1": f1, f"{name}, correct queries left alone": 1 - spoiled}
    return scores


if __name__ == "__main__":
    for name in SETS:
        measure(Path(sys.argv[1], "typos"), name)
