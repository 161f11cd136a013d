"""Charts of searches, and the monthly report."""

import io
import re
from calendar import monthrange
from collections import Counter
from datetime import date, timedelta
from typing import NamedTuple

from flask import Blueprint, Response, abort

from seospider.audit.statistics import Statistics, logged_names, write_statistics
from seospider.console.access import own_site, user
from seospider.console.console import Console
from seospider.console.pages import page, typed
from seospider.console.wording import say
from seospider.core.urls import bare
from seospider.search.log import LoggedSearches
from seospider.store.daily import Asker, Day, Selection

MOST_ROWS = 20  # of each list; the CSV has more
MONTHS_CHARTED = 12

blueprint = Blueprint("statistics", __name__)


class Bar(NamedTuple):
    label: str
    searches: int
    fruitless: int
    clicks: int


def selected(since: date, until: date, site: str = "") -> Selection:
    """One site's searches, or all that the user may see."""
    if user().is_administrator and not site:
        return Selection(since, until)
    sites = Console.of().all_sites()
    ours = [own_site(site)] if site else filter(user().owns, sites)
    return Selection(since, until, logged_names(ours, sites))


def _month() -> Selection:
    given = typed("month") or f"{date.today():%Y-%m}"
    if not (found := re.fullmatch(r"(2\d{3})-(0[1-9]|1[0-2])", given)):
        abort(400)
    year, month = map(int, found.groups())
    last = date(year, month, monthrange(year, month)[1])
    return selected(last.replace(day=1), last, typed("site"))


def _months_until(last: date, count: int) -> list[str]:
    number = last.year * 12 + last.month - 1
    return [f"{n // 12}-{n % 12 + 1:02}" for n in range(number - count + 1, number + 1)]


@blueprint.get("/statistics")
def report() -> Response:
    console, chosen = Console.of(), _month()
    counted = {
        asker: Statistics.read(console.folder, chosen._replace(asker=asker)) for asker in Asker
    }
    visitors, sites = counted[Asker.VISITOR], console.sites_of(user())
    ever = chosen._replace(since=date.min, until=date.max)
    days = LoggedSearches(console.folder).daily(lambda log: log.days(ever)) or []
    by_day, months = {day.day: day for day in days}, _by_month(days)
    dates = (chosen.since + timedelta(n) for n in range(chosen.until.day))
    pages = visitors.pages[:MOST_ROWS]
    return page(
        "statistics.html",
        month=f"{chosen.since:%Y-%m}",
        months=sorted({*months, f"{chosen.since:%Y-%m}", *_months_until(date.today(), 2)})[::-1],
        sites=sites,
        names={bare(site): name for site, name in sites.items()},
        counted=counted,
        daily=[Bar(str(one.day), *by_day.get(one, Day(one))[1:]) for one in dates],
        monthly=[
            months.get(m, Bar(m, 0, 0, 0)) for m in _months_until(chosen.since, MONTHS_CHARTED)
        ],
        queries=[one for one in visitors.queries if one.searches][:MOST_ROWS],
        fruitless=visitors.fruitless[:MOST_ROWS],
        leading=sorted((q for q in visitors.queries if q.clicks), key=lambda q: -q.clicks)[
            :MOST_ROWS
        ],
        pages=[(one, console.view().title_of(one.url)) for one in pages],
        today=date.today(),
    )


def _by_month(days: list[Day]) -> dict[str, Bar]:
    sums = Counter[tuple[str, int]]()
    for day, *counts in days:
        sums.update({(f"{day:%Y-%m}", n): count for n, count in enumerate(counts)})
    return {month: Bar(month, *(sums[month, n] for n in range(3))) for month, _ in sums}


@blueprint.get("/statistics.csv")
def table() -> Response:
    chosen, text = _month(), io.StringIO()
    write_statistics(text, Console.of().folder, chosen, lambda name: say(f"csv.{name}"))
    response = Response(text.getvalue(), mimetype="text/csv")
    name = f"searches-{chosen.since:%Y-%m}.csv"
    response.headers.set("Content-Disposition", "attachment", filename=name)
    return response
