"""A visitor's search, read from the address and held to what a public server can afford."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from datetime import date
from typing import Self

from werkzeug.datastructures import MultiDict

from seospider.index.query.request import MAX_SITES, TABS, Sort
from seospider.index.query.syntax import MAX_QUERY_LENGTH
from seospider.search.engine import Options

MOST_PER_PAGE = 100  # each hit costs a snippet
COSTLY_LENGTH, COSTLY_PER_PAGE = 40, 30  # few visitors ask for more
MOST_FIELDS = 10  # filters on fields in one search
_FIELD = "fields."  # followed by the field's name
DEEPEST_HIT = 1_000  # where the large engines also stop


class FormError(Exception):
    """A parameter cannot be used. `phrase` says why, in either language."""

    def __init__(self, phrase: str, **values: object) -> None:
        super().__init__(phrase)
        self.phrase, self.values = phrase, values


@dataclass(frozen=True, slots=True)
class SearchForm:
    q: str = ""
    page: int = 1
    per_page: int = 10
    site: tuple[str, ...] = ()
    filetype: str = ""
    site_name: str = ""
    column: str = ""
    category: str = ""
    fields: tuple[tuple[str, str], ...] = ()
    since: date | None = None
    until: date | None = None
    sort: Sort = "relevance"
    forbidden: int = 0

    @classmethod
    def read(cls, given: MultiDict[str, str]) -> Self:
        per_page = number(given, "per_page", 10, range(1, MOST_PER_PAGE + 1))
        since, until = _day(given, "since"), _day(given, "until")
        if (sort := given.get("sort") or "relevance") not in ("relevance", "date"):
            raise FormError("bad_sort")
        if (category := given.get("category", "")) not in (*TABS, ""):
            raise FormError("bad_category", choices=", ".join(TABS))
        return cls(
            q=text(given, "q").strip(),
            page=number(given, "page", 1, range(1, DEEPEST_HIT // per_page + 1)),
            per_page=per_page,
            site=sites(given),
            filetype=text(given, "filetype").strip(),
            site_name=text(given, "site_name").strip(),
            column=text(given, "column").strip(),
            category=category,
            fields=_fields(given),
            since=since,
            until=until,
            sort="date" if sort == "date" else "relevance",
            forbidden=number(given, "forbidden", 0, range(2)),
        )

    @property
    def is_costly(self) -> bool:
        return len(self.q) + len(self.site) > COSTLY_LENGTH or self.per_page > COSTLY_PER_PAGE

    @property
    def has_reversed_period(self) -> bool:
        return bool(self.since and self.until and self.since > self.until)

    @property
    def is_narrowed(self) -> bool:
        return self != self.widened()

    def widened(self) -> Self:
        """The same search without its filters."""
        return type(self)(
            self.q, self.page, self.per_page, sort=self.sort, forbidden=self.forbidden
        )

    def options(self) -> Options:
        return Options(
            site=self.site,
            filetype=self.filetype,
            site_name=self.site_name,
            column=self.column,
            category=self.category,
            fields=dict(self.fields),
            since=self.since,
            until=self.until,
            sort=self.sort,
            forbidden=bool(self.forbidden),
            facets=True,
        )

    def parameters(self) -> list[tuple[str, str]]:
        """The fewest parameters that `read` turns back into this form."""
        plain = [
            (name, str(value))
            for name, default in _DEFAULTS.items()
            if (value := getattr(self, name)) != default and not isinstance(value, tuple)
        ]
        of_fields = [(_FIELD + name, value) for name, value in self.fields]
        return [*plain, *[("site", site) for site in self.site], *of_fields]


_DEFAULTS = {field.name: field.default for field in fields(SearchForm)}


def text(given: Mapping[str, str], name: str) -> str:
    if len(typed := given.get(name, "")) > MAX_QUERY_LENGTH:
        raise FormError("too_long", most=MAX_QUERY_LENGTH)
    return typed


def sites(given: MultiDict[str, str]) -> tuple[str, ...]:
    chosen = tuple({site: None for typed in given.getlist("site") if (site := typed.strip())})
    if len(chosen) > MAX_SITES or max(map(len, chosen), default=0) > MAX_QUERY_LENGTH:
        raise FormError("bad_request")
    return chosen


def number(given: Mapping[str, str], name: str, default: int, allowed: range) -> int:
    try:
        if (value := int(given.get(name) or default)) in allowed:
            return value
    except ValueError:
        pass
    raise FormError("bad_number", name=name, least=allowed[0], most=allowed[-1])


def _fields(given: Mapping[str, str]) -> tuple[tuple[str, str], ...]:
    names = [name for name in given if name.startswith(_FIELD) and given[name]]
    if len(names) > MOST_FIELDS:
        raise FormError("bad_request")
    return tuple((name.removeprefix(_FIELD), text(given, name)) for name in sorted(names))


def _day(given: Mapping[str, str], name: str) -> date | None:
    try:
        return date.fromisoformat(given[name]) if given.get(name) else None
    except ValueError:
        raise FormError("bad_date", name=name) from None
