"""Tuning Python's collector of reference cycles, for a process that handles thousands of pages."""

import gc

# Python collects after 700 new objects. One page makes thousands, nearly all of which are freed as
# soon as it is done with, so at that rate most of the collector's work is for nothing.
ALLOCATIONS = 50_000


def collect_less_often() -> None:
    gc.set_threshold(ALLOCATIONS)
