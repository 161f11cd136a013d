"""Which segments to rewrite, so that there are few of them and each has few deleted pages.

Segments fall into tiers by size, each tier `MERGE_FACTOR` times the last. A tier that fills up
is rewritten as one, so a page is rewritten only a logarithmic number of times.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

SEGMENT_SIZE = 3_000_000  # characters; inverting this many takes about 300 MB
MERGE_FACTOR = 10
SMALLEST_TIER = 20_000  # characters; below this a rewrite costs less than a commit's fsyncs
MOST_DELETED = 0.25  # the share of a segment that deleted pages may take up


class Sizes(NamedTuple):
    live: int
    total: int


def choose_merge(segments: Sequence[Sizes], *, more_to_come: bool = False) -> set[int]:
    """The indices of the segments to rewrite together. While more changes are to come, a segment's
    remaining pages are likely to be among them, and are left where they are."""
    chosen = set()
    tiers = defaultdict(list)
    for place, (live, total) in enumerate(segments):
        if not live or (live < total * (1 - MOST_DELETED) and not more_to_come):
            chosen.add(place)
        elif live < SEGMENT_SIZE / 2:
            tiers[int(math.log(max(live / SMALLEST_TIER, 1), MERGE_FACTOR))].append(place)
    return chosen.union(*(tier for tier in tiers.values() if len(tier) >= MERGE_FACTOR))
