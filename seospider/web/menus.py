"""The tabs and the menus. Every filter that is in force has one, so that it can be lifted."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import islice
from typing import Any

from flask import request

from seospider.index.query.request import FILES, TABS
from seospider.search.engine import SearchEngine
from seospider.search.results import Facets
from seospider.web.form import SearchForm
from seospider.web.navigation import here_with, link, quoted
from seospider.web.phrases import say
from seospider.web.service import Service

PERIODS = {"week": 7, "month": 31, "year": 365}  # days
FIRST_CHOICES = 20


@dataclass(frozen=True, slots=True)
class Choice:
    label: str
    href: str
    chosen: bool
    count: int | None = None
    value: str = ""  # the checkbox's value, if it can be chosen together with others


@dataclass(frozen=True, slots=True)
class Menu:
    name: str
    label: str
    choices: list[Choice]  # the first is the default
    every: Sequence[Choice] = ()  # the full list, if it is too long and was asked for


def tabs(form: SearchForm, facets: Facets) -> list[Choice]:
    """The category tabs that have hits, and the one that is chosen."""
    counts = facets.categories | {FILES: facets.files}
    shown = (one for one in TABS if one == form.category or (one != "other" and counts.get(one)))
    # With no query and no other filter, the first leads back to the empty page.
    is_a_search = form.q or replace(form, category="").is_narrowed
    return [
        _choice(
            form, say("category_any"), facets.any_category if is_a_search else None, category=""
        ),
        *(_choice(form, say(f"category_{one}"), counts.get(one, 0), category=one) for one in shown),
    ]


def menus(service: Service, form: SearchForm, facets: Facets | None = None) -> list[Menu]:
    facets = facets or Facets({}, {}, {}, {}, {})
    listed = [name for name in service.filter_fields() if name in facets.fields]
    return [
        _of_sites(form, facets.sites, site_labels(service.view(), [*facets.sites, *form.site])),
        *([_of_values(form, "site_name", facets.site_names)] if form.site_name else []),
        *([_of_values(form, "column", facets.columns)] if facets.columns or form.column else []),
        *_of_fields(form, [*listed, *dict(form.fields)], facets),
        _of_values(form, "filetype", facets.filetypes, type_name),
        _of_periods(form),
        _menu("sort", [_choice(form, say(sort), sort=sort) for sort in ("relevance", "date")]),
    ]


def _choice(form: SearchForm, label: str, count: int | None = None, **changes: Any) -> Choice:
    chosen = all(getattr(form, name) == value for name, value in changes.items())
    return Choice(label, link(form, **changes), chosen, count)


def _menu(name: str, choices: list[Choice], unlisted: str = "") -> Menu:
    return Menu(name, next((one.label for one in choices if one.chosen), unlisted), choices)


def _of_values(
    form: SearchForm, name: str, counts: Mapping[str, int], label: Callable[[str], str] = str
) -> Menu:
    default = _choice(form, say(f"any_{name}"), None, **{name: ""})
    each = (_choice(form, label(value), n, **{name: value}) for value, n in counts.items())
    first = [*islice(each, FIRST_CHOICES)]
    menu = _menu(name, [default, *first], label(getattr(form, name)))
    if len(counts) > FIRST_CHOICES:
        menu.choices.append(Choice(say("more", count=len(counts)), here_with(more=name), False))
    return replace(menu, every=[*first, *each]) if request.args.get("more") == name else menu


def _of_sites(form: SearchForm, counts: Mapping[str, int], labels: Mapping[str, str]) -> Menu:
    anywhere = link(form, site=())
    before = f"{anywhere}{'&' if '?' in anywhere else '?'}site="
    choices = [
        Choice(labels[site], before + quoted(site), site in form.site, counts.get(site), site)
        for site in {**counts, **dict.fromkeys(form.site)}
    ]
    label = say("comma").join(map(labels.__getitem__, form.site)) or say("any_site")
    return Menu("site", label, [Choice(say("any_site"), anywhere, not form.site), *choices])


def _of_fields(form: SearchForm, names: Iterable[str], facets: Facets) -> Iterator[Menu]:
    for number, name in enumerate(dict.fromkeys(names)):
        others = tuple(pair for pair in form.fields if pair[0] != name)
        choices = [_choice(form, say("any_value", name=name), fields=others)]
        for value, count in facets.fields.get(name, {}).items():
            fields = tuple(sorted([*others, (name, value)]))
            choices.append(_choice(form, value, count, fields=fields))
        yield _menu(f"field-{number}", choices, dict(form.fields).get(name, ""))


def _of_periods(form: SearchForm) -> Menu:
    starts = {name: date.today() - timedelta(days) for name, days in PERIODS.items()}
    choices = [
        _choice(form, say(name), since=start, until=None)
        for name, start in ({"any_time": None} | starts).items()
    ]
    return _menu("period", choices, f"{form.since or '…'} – {form.until or '…'}")


def site_labels(engine: SearchEngine, sites: list[str]) -> dict[str, str]:
    """A site goes by its address if it has no name, and by both if another has the same."""
    names = engine.site_names(sites)
    counts = Counter(names.values())
    labels = {
        site: name if name and counts[name] == 1 else f"{name} {site}".strip()
        for site, name in names.items()
    }
    domains = {site.partition(".")[2] for site in sites} & labels.keys() - {""}
    return labels | {domain: say("with_subsites", name=labels[domain]) for domain in domains}


def type_name(filetype: str) -> str:
    return say("html") if filetype == "html" else filetype.upper()
