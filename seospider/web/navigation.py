"""The links around a page of results: the filter menus and the page numbers."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any

from flask import url_for

from seospider.search.engine import SearchEngine
from seospider.web.form import DEEPEST_HIT, Form
from seospider.web.phrases import say

PERIODS = {"week": 7, "month": 31, "year": 365}  # days
PAGE_LINKS = 5  # with "previous" and "next", what fits across a phone


@dataclass(frozen=True, slots=True)
class Choice:
    label: str
    href: str
    chosen: bool
    count: int | None = None


@dataclass(frozen=True, slots=True)
class Menu:
    name: str
    label: str
    choices: list[Choice]  # the first is the default


def link(form: Form, **changes: Any) -> str:
    """The address of this search with `changes`, from its first page unless they say otherwise."""
    changes.setdefault("page", 1)
    parameters: dict[str, Any] = replace(form, **changes).parameters()
    return url_for("pages.search", **parameters)


def menus(engine: SearchEngine, form: Form) -> list[Menu]:
    # Each menu counts as if its own filter were off, so that it offers the other values too.
    any_site, any_type = replace(form, site=""), replace(form, filetype="")
    any_column = replace(form, column="")
    facets = {
        one: engine.facets(one.q, **one.options()) for one in {any_site, any_type, any_column}
    }
    sites, filetypes = facets[any_site].sites, facets[any_type].filetypes
    columns = facets[any_column].columns

    def choice(label: str, count: int | None = None, **changes: Any) -> Choice:
        chosen = all(getattr(form, name) == value for name, value in changes.items())
        return Choice(label, link(form, **changes), chosen, count)

    def menu(name: str, default: Choice, others: Iterable[Choice], unlisted: str = "") -> Menu:
        choices = [default, *others]
        return Menu(name, next((one.label for one in choices if one.chosen), unlisted), choices)

    starts = {name: date.today() - timedelta(days) for name, days in PERIODS.items()}
    return [
        menu(
            "site",
            choice(say("any_site"), site=""),
            (choice(name, sites[site], site=site) for site, name in _names(engine, sites).items()),
            form.site,
        ),
        *[
            menu(
                "column",
                choice(say("any_column"), column=""),
                (choice(column, count, column=column) for column, count in columns.items()),
                form.column,
            )
        ]
        * bool(columns or form.column),
        menu(
            "filetype",
            choice(say("any_filetype"), filetype=""),
            (choice(_type_name(kind), count, filetype=kind) for kind, count in filetypes.items()),
            _type_name(form.filetype),
        ),
        menu(
            "period",
            choice(say("any_time"), since=None, until=None),
            (choice(say(name), since=start, until=None) for name, start in starts.items()),
            f"{form.since or '…'} – {form.until or '…'}",
        ),
        menu(
            "sort", choice(say("relevance"), sort="relevance"), [choice(say("date"), sort="date")]
        ),
    ]


def _names(engine: SearchEngine, sites: Iterable[str]) -> dict[str, str]:
    """A site goes by its address if it has no name, and by both if another has the same."""
    names = {site: engine.site_name(site) for site in sites}
    counts = Counter(names.values())
    return {
        site: name if name and counts[name] == 1 else f"{name} {site}".strip()
        for site, name in names.items()
    }


def _type_name(filetype: str) -> str:
    return say("html") if filetype == "html" else filetype.upper()


def page_numbers(form: Form, total: int) -> range:
    last = min(math.ceil(total / form.per_page), DEEPEST_HIT // form.per_page)
    first = max(1, min(form.page - PAGE_LINKS // 2, last - PAGE_LINKS + 1))
    return range(first, min(first + PAGE_LINKS, last + 1))
