"""The filter menus. Every filter that is in force has one, so that it can be seen and lifted."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from seospider.search.engine import SearchEngine
from seospider.search.results import Facets
from seospider.web.form import SearchForm
from seospider.web.navigation import link
from seospider.web.phrases import say
from seospider.web.service import Service

PERIODS = {"week": 7, "month": 31, "year": 365}  # days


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


def menus(service: Service, form: SearchForm, facets: Facets | None = None) -> list[Menu]:
    facets = facets or Facets({}, {}, {}, {}, {})
    names = _site_names(service.view(), [*facets.sites, form.site])
    listed = [name for name in service.filter_fields() if name in facets.fields]
    return [
        _of_values(form, "site", facets.sites, names.__getitem__),
        *([_of_values(form, "site_name", facets.site_names)] if form.site_name else []),
        *([_of_values(form, "column", facets.columns)] if facets.columns or form.column else []),
        *(
            [_of_values(form, "category", facets.categories, _category_name)]
            if facets.categories or form.category
            else []
        ),
        *_of_fields(form, [*listed, *dict(form.fields)], facets),
        _of_values(form, "filetype", facets.filetypes, _type_name),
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
    others = [_choice(form, label(value), n, **{name: value}) for value, n in counts.items()]
    return _menu(name, [default, *others], label(getattr(form, name)))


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


def _site_names(engine: SearchEngine, sites: list[str]) -> dict[str, str]:
    """A site goes by its address if it has no name, and by both if another has the same."""
    names = engine.site_names(sites)
    counts = Counter(names.values())
    labels = {
        site: name if name and counts[name] == 1 else f"{name} {site}".strip()
        for site, name in names.items()
    }
    domains = {site.partition(".")[2] for site in sites} & labels.keys() - {""}
    return labels | {domain: say("with_subsites", name=labels[domain]) for domain in domains}


def _type_name(filetype: str) -> str:
    return say("html") if filetype == "html" else filetype.upper()


def _category_name(category: str) -> str:
    return say(f"category_{category}") if category else ""
