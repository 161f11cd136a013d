"""The links around a page of results: the filter menus and the page numbers."""

import math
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
    facets = {one: engine.facets(one.q, **one.options()) for one in {any_site, any_type}}
    sites, filetypes = facets[any_site].sites, facets[any_type].filetypes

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
            (choice(site, count, site=site) for site, count in sites.items()),
            form.site,
        ),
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


def _type_name(filetype: str) -> str:
    return say("html") if filetype == "html" else filetype.upper()


def page_numbers(form: Form, total: int) -> range:
    last = min(math.ceil(total / form.per_page), DEEPEST_HIT // form.per_page)
    first = max(1, min(form.page - PAGE_LINKS // 2, last - PAGE_LINKS + 1))
    return range(first, min(first + PAGE_LINKS, last + 1))
