"""PageRank, with each link weighed by how deliberate it is.

A link in an article is a recommendation. A link in a menu, or on most pages of a site, is
boilerplate. What a page does not pass on is shared among all pages, as at a dead end.

The graph has two layers: pages have chunks of links (see `store/chunks.py`), and chunks have
targets. Rank flows through a chunk once for all the pages that share it. That gives the same ranks
as a link from each page, in memory that follows the distinct links.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from seospider.core.page import Region

DAMPING = 0.85  # the value in Brin and Page's paper
ITERATIONS = 40  # leaves an error of 0.85 ** 40, under 0.2%
REGION_WEIGHTS = {Region.CONTENT: 1.0, Region.ASIDE: 0.6, Region.NAVIGATION: 0.2}
SITE_WIDE_SHARE, SITE_WIDE_PAGES = 0.5, 5  # on over half of a site's pages, and at least five
SITE_WIDE_WEIGHT = 0.05

Numbers = NDArray[np.int32]


class Graph(NamedTuple):
    """Pages are numbered by their place in `sites`. A chunk is on the pages of one site only, and
    a page's chunks lead to each other page at most once."""

    sites: Numbers
    # Each page, with each of its chunks.
    pages: Numbers
    page_chunks: Numbers
    # The links in the chunks.
    link_chunks: Numbers
    targets: Numbers
    regions: Numbers


def pagerank(graph: Graph) -> NDArray[np.float64]:
    """The rank of each page, where the mean is 1."""
    sites, pages, page_chunks, link_chunks, targets, _ = graph
    count, chunks = len(sites), max(page_chunks.max(initial=0), link_chunks.max(initial=0)) + 1
    weights = _weights(graph, chunks)
    chunk_weights = np.bincount(link_chunks, weights, chunks)
    totals = np.maximum(np.bincount(pages, chunk_weights[page_chunks], count), 1)

    ranks = np.ones(count)
    for _round in range(ITERATIONS if count else 0):
        into_chunks = np.bincount(page_chunks, (ranks / totals)[pages], chunks)
        passed = DAMPING * np.bincount(targets, into_chunks[link_chunks] * weights, count)
        ranks = passed + 1 - passed.mean()
    return ranks


def _weights(graph: Graph, chunks: int) -> NDArray[np.float64]:
    sites, pages, page_chunks, link_chunks, targets, regions = graph
    sharers, site_of = np.bincount(page_chunks, minlength=chunks), np.zeros(chunks, np.int64)
    site_of[page_chunks] = sites[pages]
    widespread = np.maximum(SITE_WIDE_SHARE * np.bincount(sites, minlength=1), SITE_WIDE_PAGES - 1)
    # Grouping links by site takes much memory, so it is kept for targets with enough links in all.
    inlinks = np.bincount(targets, sharers[link_chunks], len(sites))
    many = np.flatnonzero(inlinks[targets] > widespread[site_of][link_chunks])
    from_site = site_of[link_chunks[many]]
    _, group = np.unique(from_site * len(sites) + targets[many], return_inverse=True)
    sizes = np.bincount(group, sharers[link_chunks[many]])
    weights: NDArray[np.float64] = np.array([REGION_WEIGHTS[region] for region in Region])[regions]
    weights[many[sizes[group] > widespread[from_site]]] *= SITE_WIDE_WEIGHT
    return weights


def authority(rank: float) -> float:
    """A rank on the scale from 0 to 1, on which the average page has one half."""
    return rank / (rank + 1)
