"""The first page: whether all is well, each site's state, and a running crawl's progress."""

from collections import defaultdict
from datetime import date, timedelta

from flask import Blueprint, Response

from seospider.admin import reports
from seospider.admin.outsiders import nothing_for_outsiders
from seospider.admin.reports import Report
from seospider.audit.statistics import Statistics
from seospider.console.access import user
from seospider.console.console import Console
from seospider.console.pages import page
from seospider.console.statistics import selected
from seospider.store.runs import Ending

blueprint = Blueprint("overview", __name__)


@blueprint.get("/")
def overview() -> Response:
    console = Console.of()
    if not console.folder.store.exists():
        return page("empty.html")
    status, sites = reports.status(console.folder), console.sites_of(user())
    troubles = defaultdict[str, list[Report]](list)
    for warning in status["warnings"]:
        if user().owns(warning["site"]):  # only an administrator owns what is on no site
            troubles[warning["kind"]].append(warning)
    if user().is_administrator and (notice := nothing_for_outsiders(console.folder)):
        troubles["closed"].append({"site": "", "message": notice})
    ended = next((run for run in status["runs"] if run["ending"]), None)
    if ended and ended["ending"] not in set(Ending) and user().is_administrator:
        troubles["crawl-failed"].append({"site": "", "message": ended["ending"]})
    week = selected(date.today() - timedelta(6), date.today())
    return page(
        "overview.html",
        troubles=troubles,
        sites=sites,
        states={one["site"]: one for one in status["sites"] if one["site"] in sites},
        ended=ended,
        progress=_progress(),
        week=Statistics.read(console.folder, week),
    )


@blueprint.get("/progress")
def progress() -> Response:
    return page("progress.html", progress=_progress())


def _progress() -> Report | None:
    if (crawl := reports.running_crawl(Console.of().folder)) is None:
        return None
    ours = [counts for site, counts in crawl["sites"].items() if user().owns(site)]
    return {
        "started": crawl["started"],
        "fetched": sum(fetched for fetched, _ in ours),
        "waiting": sum(waiting for _, waiting in ours),
    }
