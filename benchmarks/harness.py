"""What the benchmarks share: labelled data, scratch folders, clocks and tables."""

import gzip
import json
import re
import time
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from seospider.admin.importing import import_records
from seospider.core.folder import DataFolder


def records(path):
    with gzip.open(path, "rt", encoding="utf-8", newline="\n") as lines:
        return [json.loads(line) for line in lines]


@contextmanager
def scratch():
    with TemporaryDirectory() as path:
        yield Path(path)


@contextmanager
def imported(pages):
    with scratch() as path:
        folder = DataFolder.at(path)
        import_records(pages, folder.path)
        yield folder


def timed(function, *arguments, clock=time.perf_counter):
    started = clock()
    function(*arguments)
    return clock() - started


def latencies(function, inputs):
    """The median and the 95th percentile, in milliseconds."""
    return np.percentile([timed(function, one) * 1000 for one in inputs], [50, 95])


def table(header, rows):
    def cell(value):
        if isinstance(value, float):
            return f"{value:.3f}" if value < 1 else f"{value:,.{2 if value < 10 else 0}f}"
        return str(value)

    for row in chain([header, ["---"] * len(header)], rows):
        print("|", " | ".join(map(cell, row)), "|", flush=True)
    print()


def letters(text):
    return re.sub(r"[\W_]", "", text)
