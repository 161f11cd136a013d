"""Which segments to rewrite, so that there are few of them and each has few deleted pages.

Segments fall into tiers by size, each tier `MERGE_FACTOR` times the last. A tier that fills up
is rewritten as one, so a page is rewritten only a logarithmic number of times.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from seospider.index.whoosh.columns import MOST_PAGES

SEGMENT_SIZE = 3_000_000  # characters; inverting this many takes about 130 MB
MERGE_FACTOR = 10
SMALLEST_TIER = 20_000  # characters; below this a rewrite costs less than a commit's fsyncs
MOST_DELETED = 0.25  # the share of a segment that deleted pages may take up


class Sizes(NamedTuple):
    live: int
    total: int
    pages: int  # that are live


def choose_merges(segments: Sequence[Sizes], *, more_to_come: bool = False) -> list[list[int]]:
    """Groups of segments to rewrite as one, by their indices.

    While more changes are to come, a segment's remaining pages are likely to be among them, and
    are left where they are.
    """
    wasteful = set()
    tiers = defaultdict(list)
    for place, (live, total, _) in enumerate(segments):
        if live < total * (1 - MOST_DELETED) and not more_to_come:
            wasteful.add(place)
        elif live < SEGMENT_SIZE / 2:
            tiers[int(math.log(max(live / SMALLEST_TIER, 1), MERGE_FACTOR))].append(place)
    groups: list[list[int]] = []
    size = pages = 0
    for place in sorted(wasteful.union(*(t for t in tiers.values() if len(t) >= MERGE_FACTOR))):
        one = segments[place]
        size, pages = size + one.live, pages + one.pages
        if not groups or size > SEGMENT_SIZE or pages > MOST_PAGES:
            groups.append([])
            size, pages = one.live, one.pages
        groups[-1].append(place)
    return [group for group in groups if len(group) > 1 or group[0] in wasteful]
