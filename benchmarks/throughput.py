"""Seed to searchable with no delay, beside other stacks. Takes the seeds of sites on loopback.

Rendering and OCR are off, since no rival does either. Memory is read from Linux's /proc.
"""

import argparse
import resource
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import scratch, table
from seospider.core.folder import DataFolder
from seospider.indexer.opening import open_store

RIVALS = ("usual", "tuned", "fetching")
SETTINGS = ("DOWNLOAD_DELAY=0", "RENDER=0", "OCR_SECONDS=0")
SAMPLE_EVERY = 0.5  # seconds; a sample costs a few milliseconds for each process


class Cost(NamedTuple):
    wall: float
    cpu: float
    peak_megabytes: float


def megabytes(pid):
    """The PSS of a process and all its descendants, in which a shared page counts once."""
    process, total = Path(f"/proc/{pid}"), 0.0
    with suppress(OSError):  # it has just ended
        lines = (process / "smaps_rollup").read_text().splitlines()
        total += sum(int(line.split()[1]) for line in lines if line.startswith("Pss:")) / 1024
        for children in process.glob("task/*/children"):
            total += sum(map(megabytes, children.read_text().split()))
    return total


def children_cpu():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def run(*arguments, stdin=subprocess.DEVNULL):
    """The output and the cost of `python -m`."""
    started, used, peak, output = time.perf_counter(), children_cpu(), 0.0, None
    command = [sys.executable, "-m", *arguments]
    with subprocess.Popen(command, stdin=stdin, stdout=subprocess.PIPE, text=True) as process:
        while output is None:
            peak = max(peak, megabytes(process.pid))
            with suppress(subprocess.TimeoutExpired):
                output, _ = process.communicate(timeout=SAMPLE_EVERY)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return output, Cost(time.perf_counter() - started, children_cpu() - used, peak)


def crawl(seeds, path):
    options = (f"-aseeds={','.join(seeds)}", *(f"-s{setting}" for setting in SETTINGS))
    return run("seospider", "crawl", "batch", *options, "--data", path)[1]


def run_ours(seeds):
    """The addresses that it fetched, and the cost."""
    with scratch() as path:
        cost = crawl(seeds, path)
        with open_store(DataFolder.at(path)) as store:
            return [url.address for url in store.urls.all() if url.fetched_at], cost


def run_rival(name, seeds, fetched):
    """The number of its requests, and the cost."""
    with scratch() as path, scratch() as inputs:
        (inputs / "urls").write_text("\n".join(fetched) if name == "fetching" else "")
        with (inputs / "urls").open() as urls:
            count, cost = run("benchmarks.rivals", name, path, *seeds, stdin=urls)
    return int(count), cost


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", nargs="+", metavar="SEED")
    parser.add_argument(
        "--rivals", default=",".join(RIVALS), help="those to run, or '' (default: %(default)s)"
    )
    options = parser.parse_args()
    rivals = options.rivals.replace(",", " ").split()
    if unknown := set(rivals).difference(RIVALS):
        parser.error(f"there is no rival named {unknown.pop()}")
    fetched, ours = run_ours(options.seeds)
    results = {"seospider": (len(fetched), ours)}
    results |= {name: run_rival(name, options.seeds, fetched) for name in rivals}
    table(
        ("stack", "requests", "wall s", "CPU s", "peak PSS MB", "times seospider's wall"),
        [(name, count, *cost, cost.wall / ours.wall) for name, (count, cost) in results.items()],
    )


if __name__ == "__main__":
    main()
