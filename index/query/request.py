"""The arguments of a search, validated."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from numbers import Integral
from types import UnionType
from typing import Any, Literal, Self

from seospider.core.errors import InputError
from seospider.core.genre import CATEGORIES
from seospider.index.document import FILTERS, Field, Pairs

MAX_PER_PAGE, MAX_SITES = 1_000, 100
FILES = "file"  # a `category` that selects the files of every category
TABS = (*CATEGORIES, FILES)
Sites = str | Sequence[str] | None
Sort = Literal["relevance", "date"]
Moment = date | str | None


def check_type(name: str, value: object, kind: type | UnionType, expected: str) -> None:
    if not isinstance(value, kind):
        raise InputError(f"{name} must be {expected}, not {value!r}.")


def sites_in(given: Sites) -> tuple[str, ...]:
    sites = given if isinstance(given, list | tuple) else [] if given is None else [given]
    for site in sites:
        check_type("site", site, str, "a string, or a list of them")
    if len(sites) > MAX_SITES:
        raise InputError(f"At most {MAX_SITES} sites can be chosen.")
    return tuple({str(site): None for site in sites if site})


@dataclass(frozen=True, slots=True)
class Request:
    query: str
    page: int = 1
    per_page: int = 10
    sites: tuple[str, ...] = ()  # a hit is on any of them
    filetype: str | None = None
    since: Moment = None
    until: Moment = None
    sort: Sort = "relevance"
    address_only: bool = True  # whether unread pages may be hits
    forbidden: bool = True  # whether those that robots.txt forbids may be
    facets: bool = False  # whether to count how the hits divide
    related: bool = False  # whether to offer other searches
    parts: bool = True  # whether to split each hit's score
    exact: Pairs = ()  # fields, and the value that a hit must have in each

    @classmethod
    def of(cls, query: str, **options: Any) -> Self:
        """Takes the arguments of `SearchEngine.search`, where a `FILTER` field goes by name."""
        given = [(field, options.pop(name, None)) for name, field in FILTERS.items()]
        exact = tuple(pair for field, value in given for pair in _exact_values(field, value))
        return cls(query, sites=sites_in(options.pop("site", None)), exact=exact, **options)

    def __post_init__(self) -> None:
        check_type("query", self.query, str, "a string")
        check_type("sort", self.sort, str, "'relevance' or 'date'")
        for names, kind, expected in (
            (("page", "per_page"), Integral, "a whole number"),
            (("filetype",), str | None, "a string"),
            (("since", "until"), Moment, "a date, or a string like '2024-03-05'"),
            (
                ("address_only", "forbidden", "facets", "related", "parts"),
                Integral,
                "True or False",
            ),
        ):
            for name in names:
                check_type(name, getattr(self, name), kind, expected)
        if (category := dict(self.exact).get("category")) not in (*TABS, None):
            raise InputError(f"category must be one of {', '.join(TABS)}, not {category!r}.")
        if self.page < 1:
            raise InputError(f"Pages are numbered from 1, so there is no page {self.page}.")
        if not 1 <= self.per_page <= MAX_PER_PAGE:
            raise InputError(f"per_page must be from 1 to {MAX_PER_PAGE}, not {self.per_page}.")
        if self.sort not in ("relevance", "date"):
            raise InputError(f"sort must be 'relevance' or 'date', not {self.sort!r}.")

    @property
    def window(self) -> tuple[int, int]:
        """The offset of the first hit requested, and the offset after the last."""
        return (self.page - 1) * self.per_page, self.page * self.per_page

    @property
    def is_filtered(self) -> bool:
        return bool(self.sites or self.filetype or self.since or self.until or self.exact)

    @property
    def browses(self) -> bool:
        """Whether the query is blank, so that all the pages that pass the filters are hits."""
        return self.is_filtered and not self.query.strip()

    def unfiltered(self) -> Self:
        return replace(self, sites=(), filetype=None, since=None, until=None, exact=())

    def period(self) -> tuple[datetime, datetime] | None:
        """The first and the last moment that a hit may be dated. Both days are included."""
        if not self.since and not self.until:
            return None
        first = _moment(self.since or date.min, time.min)
        last = _moment(self.until or date.max, time.max)
        if first > last:
            raise InputError(f"The period ends ({self.until}) before it starts ({self.since}).")
        return first, last


def _exact_values(field: Field, given: Any) -> Iterator[tuple[str, str]]:
    if given is None:
        return
    if field.type != Pairs:
        check_type(field.name, given, str, "a string")
        yield from [(field.name, given)] if given else []
    elif isinstance(given, Mapping) and all(isinstance(s, str) for s in (*given, *given.values())):
        yield from ((field.member(name), value) for name, value in given.items())
    else:
        raise InputError(f"{field.name} must be a dict of strings to strings, not {given!r}.")


def _moment(given: date | str, time_of_day: time) -> datetime:
    if isinstance(given, str):
        try:
            given = (date if len(given) <= len("2024-03-05") else datetime).fromisoformat(given)
        except ValueError:
            raise InputError(f"A date must look like 2024-03-05, not {given!r}.") from None
    if isinstance(given, datetime):
        return given.replace(tzinfo=None)
    return datetime.combine(given, time_of_day)
