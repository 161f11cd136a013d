"""Seed to searchable with no delay, beside other stacks. Takes the seeds of sites on loopback."""

import resource
import subprocess
import sys
import time

from benchmarks.harness import scratch, table
from seospider.core.folder import DataFolder
from seospider.indexer.opening import open_store


def run(*command, given=""):
    """Its output, and its wall and CPU seconds."""

    def cpu():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    started, used = time.perf_counter(), cpu()
    done = subprocess.run(
        [sys.executable, "-m", *command], input=given, capture_output=True, text=True, check=True
    )
    return done.stdout, time.perf_counter() - started, cpu() - used


def main(seeds):
    with scratch() as path:
        arguments = ("-a", f"seeds={','.join(seeds)}", "-s", "DOWNLOAD_DELAY=0", "--data", path)
        _, *times = run("seospider", "crawl", "batch", *arguments)
        with open_store(DataFolder.at(path)) as store:
            fetched = [url.address for url in store.urls.all() if url.fetched_at]
    rows = [("seospider", len(fetched), *times)]
    for name in ("usual", "tuned", "fetching"):
        with scratch() as path:
            given = "\n".join(fetched) if name == "fetching" else ""
            count, *times = run("benchmarks.rivals", name, path, *seeds, given=given)
        rows.append((name, int(count), *times))
    header = ("stack", "requests", "wall s", "CPU s", "times seospider's wall")
    table(header, [(*row, row[2] / rows[0][2]) for row in rows])


if __name__ == "__main__":
    main(sys.argv[1:])
