"""How search was used over some days: what `seospider queries` and the console report."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any, TextIO

from seospider.admin.dates import parse_date
from seospider.admin.lookup import choose_sites
from seospider.audit.queries import Query
from seospider.core.errors import InputError
from seospider.core.folder import DataFolder
from seospider.core.spreadsheets import write_csv
from seospider.core.urls import bare, host_of
from seospider.index.query.request import Moment
from seospider.indexer.opening import ensure_current, open_store
from seospider.search.log import LoggedSearches
from seospider.store.daily import Asker, Daily, Day, PageCount, QueryCount, Selection, SiteCount

MOST_ROWS = 1_000  # of each list in a CSV file
_COLUMNS = ("kind", "name", "searches", "fruitless", "clicks")


@dataclass(frozen=True, slots=True)
class Statistics:
    """Of one kind of asker. Each list but `days` has the commonest first."""

    days: list[Day]  # those on which anything happened
    sites: list[SiteCount]
    queries: list[QueryCount]  # a query with no searches led here from a search of other sites
    pages: list[PageCount]

    @classmethod
    def read(cls, folder: DataFolder, chosen: Selection) -> "Statistics":
        def read(log: Daily) -> "Statistics":
            return cls(log.days(chosen), log.sites(chosen), log.queries(chosen), log.pages(chosen))

        return LoggedSearches(folder).daily(read) or cls([], [], [], [])

    def total(self, name: str) -> int:
        return sum(getattr(day, name) for day in self.days)

    @property
    def fruitless(self) -> list[QueryCount]:
        return sorted((q for q in self.queries if q.fruitless), key=lambda q: -q.fruitless)

    def as_queries(self) -> list[Query]:
        return [
            Query(q.query, q.searches, q.hits, q.full_matches, max(q.searches - q.clicks, 0))
            for q in self.queries
            if q.searches
        ]


def selection(
    folder: DataFolder, since: Moment = None, until: Moment = None, site: str | None = None
) -> Selection:
    """From days and a site as a person gives them."""
    ensure_current(folder)
    first, last = _day(since or date.min), _day(until or date.max)
    if first > last:
        raise InputError(f"The period ends on {last}, before it starts on {first}.")
    if site is None:
        return Selection(first, last)
    with open_store(folder) as store:
        sites = choose_sites(store, site)
        return Selection(first, last, logged_names(sites, store.sites.crawled()))


def _day(given: str | date) -> date:
    moment = parse_date(given) if isinstance(given, str) else given
    return date(moment.year, moment.month, moment.day)


def logged_names(sites: Iterable[str], crawled: Collection[str]) -> set[str]:
    """What the log calls these sites. If the folder has no others, every search is theirs."""

    def names(sites: Iterable[str]) -> set[str]:
        return {bare(name) for site in sites for name in (site, host_of(site))}

    ours = set(sites)
    others = set(crawled) - ours
    return (names(ours) - names(others)) | ({""} if ours and not others else set())


def write_statistics(
    file: TextIO, folder: DataFolder, chosen: Selection, named: Callable[[str], str] = str
) -> None:
    """`named` translates the headings and the kinds of row."""
    columns = [*map(named, _COLUMNS)]
    rows = (
        (named(kind), named(str(name)) if kind == "total" else name, *counts)
        for kind, name, *counts in _rows(folder, chosen)
    )
    write_csv(file, columns, (dict(zip(columns, row, strict=True)) for row in rows))


def _rows(folder: DataFolder, chosen: Selection) -> Iterator[tuple[Any, ...]]:
    by_asker = {asker: Statistics.read(folder, chosen._replace(asker=asker)) for asker in Asker}
    for asker, counts in by_asker.items():
        yield "total", f"{asker}s", *map(counts.total, _COLUMNS[2:])
    visitors = by_asker[Asker.VISITOR]
    yield from (("day", *day) for day in visitors.days)
    yield from (("site", *site) for site in visitors.sites)
    queries = dict.fromkeys(visitors.queries[:MOST_ROWS] + visitors.fruitless[:MOST_ROWS])
    yield from (("query", *query[:4]) for query in queries)
    yield from (("page", url, "", "", clicks) for url, clicks in visitors.pages[:MOST_ROWS])
