"""Cutting a page's links into chunks, so that those which a site repeats can be stored once.

This is content-defined chunking, as in backup programs. A chunk ends where the region changes, and
after any link whose address has a certain hash. Where it ends thus depends on the links nearby and
not on their positions, so a menu gives the same chunks whatever stands before it.
"""

from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

import msgspec

from seospider.core.page import Link, Region
from seospider.core.text import fingerprint
from seospider.core.urls import key, site_of

# Links in a chunk, on average. Longer chunks cost a page fewer rows, but more of a menu is stored
# again where it adjoins the page's own links. From 8 to 32, real sites need about as many rows.
MEAN_LENGTH = 16


class Chunk(NamedTuple):
    start: int  # the position of its first link on the page
    fingerprint: int  # of the chunk's stored fields and the page's site
    links: Sequence[Link]
    keys: Sequence[str]
    votes: Sequence[bool]

    @property
    def region(self) -> Region:
        return self.links[0].region


def cut(source: str, links: Sequence[Link]) -> list[Chunk]:
    """`source` is the key of the page that has the links."""
    site, keys = site_of(source), [key(link.url) for link in links]
    votes = _votes(source, links, keys)
    chunks, start = [], 0
    for end, target in enumerate(keys, 1):
        if (
            end == len(links)
            or links[end].region != links[start].region
            or not crc32(target.encode()) % MEAN_LENGTH
        ):
            span = slice(start, end)
            print_ = fingerprint(site, msgspec.json.encode((links[span], votes[span])).decode())
            chunks.append(Chunk(start, print_, links[span], keys[span], votes[span]))
            start = end
    return chunks


def _votes(source: str, links: Sequence[Link], keys: Sequence[str]) -> list[bool]:
    """Whether each link carries cash and rank.

    A page votes once for each other URL, by the best placed of its links that may be followed.
    Deciding that here means that a chunk's votes are the same on every page that has it.
    """
    best: dict[str, int] = {}
    for position, link in enumerate(links):
        if not link.nofollow:
            first = best.setdefault(keys[position], position)
            if first != position and link.region < links[first].region:
                best[keys[position]] = position
    best.pop(source, None)
    votes = [False] * len(links)
    for position in best.values():
        votes[position] = True
    return votes
