"""What people searched for, and which searches failed them."""

from collections import Counter
from collections.abc import Callable, Container
from dataclasses import dataclass
from itertools import chain

from seospider.index.query.syntax import AtomKind, parse
from seospider.store.searches import Asked

MOST_QUERIES = 20
FREQUENT = 2  # searches; one person's slip is not worth a pin


@dataclass(frozen=True, slots=True)
class Query:
    query: str
    searches: int
    hits: int  # the last time
    full_matches: int  # those of the hits that had all its words
    unclicked: int  # the searches since one of its hits was last chosen

    @property
    def is_fruitless(self) -> bool:
        """A log from before format 4 has no hits for a corrected query, but may have clicks."""
        return not self.hits and self.unclicked > 0

    @property
    def is_partial(self) -> bool:
        return self.searches >= FREQUENT and self.hits > 0 and not self.full_matches

    @property
    def is_unclicked(self) -> bool:
        """Most of its searches came after its last click, if it ever had one."""
        return self.hits > 0 and self.unclicked >= FREQUENT and 2 * self.unclicked > self.searches


def totals(asked: list[Asked]) -> list[Query]:
    """Of each query, whichever sites it was for."""
    searches, unclicked, latest = Counter[str](), Counter[str](), {one.query: one for one in asked}
    for search in asked:
        searches[search.query] += search.searches
        unclicked[search.query] += search.unclicked
    return [
        Query(query, searches[query], last.hits, last.full_matches, unclicked[query])
        for query, last in latest.items()
    ]


def on_sites(asked: list[Asked], names: Container[str]) -> list[Asked]:
    """With "" among the names, also the searches that name no site in any way."""
    named = (one for one in asked if one.site in names)
    return [one for one in named if one.site or not _names_a_site(one.query)]


def _names_a_site(query: str) -> bool:
    parsed = parse(query)
    return any(atom.kind is AtomKind.SITE for atom in chain(*parsed.required, parsed.excluded))


def commonest(
    queries: list[Query], limit: int = MOST_QUERIES, wanted: Callable[[Query], bool] = bool
) -> list[Query]:
    return sorted(filter(wanted, queries), key=lambda one: (-one.searches, one.query))[:limit]
