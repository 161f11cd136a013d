"""PageRank, with each link weighed by how deliberate it is.

A link in an article is a recommendation. A link in a menu, or on most pages of a site, is
boilerplate. What a page does not pass on is shared among all pages, as at a dead end.
"""

import numpy as np
from numpy.typing import NDArray

from seospider.core.arrays import run_starts
from seospider.core.page import Region

DAMPING = 0.85  # Brin and Page's
ITERATIONS = 40  # leaves an error of 0.85 ** 40, under 0.2%
REGION_WEIGHTS = {Region.CONTENT: 1.0, Region.ASIDE: 0.6, Region.NAVIGATION: 0.2}
SITE_WIDE_SHARE, SITE_WIDE_PAGES = 0.5, 5  # on over half of a site's pages, and at least five
SITE_WIDE_WEIGHT = 0.05

Numbers = NDArray[np.int32]


def pagerank(
    sites: Numbers, sources: Numbers, targets: Numbers, regions: Numbers
) -> NDArray[np.float64]:
    """The rank of each page, where the mean is 1. Pages are numbered by their place in `sites`."""
    count = len(sites)
    # Of several links between two pages, only the best placed counts.
    links = (sources.astype(np.int64) * count + targets) * len(Region) + regions
    links = np.sort(links[sources != targets])
    pairs, places = np.divmod(links[run_starts(links // len(Region))], len(Region))
    starts, ends = np.divmod(pairs, max(count, 1))

    weights = np.array([REGION_WEIGHTS[region] for region in Region])[places]
    from_site = sites[starts]
    _, group, sizes = np.unique(
        from_site.astype(np.int64) * count + ends, return_inverse=True, return_counts=True
    )
    widespread = np.maximum(SITE_WIDE_SHARE * np.bincount(sites), SITE_WIDE_PAGES - 1)
    weights[sizes[group] > widespread[from_site]] *= SITE_WIDE_WEIGHT
    weights /= np.maximum(np.bincount(starts, weights, count), 1)[starts]

    ranks = np.ones(count)
    for _ in range(ITERATIONS if count else 0):
        passed = DAMPING * np.bincount(ends, ranks[starts] * weights, count)
        ranks = passed + 1 - passed.mean()
    return ranks


def authority(rank: float) -> float:
    """A rank on the scale from 0 to 1, on which the average page has one half."""
    return rank / (rank + 1)
