"""`seospider status` and `seeds`."""

from argparse import Namespace

from seospider.admin import reports
from seospider.core import lists
from seospider.core.errors import SeospiderError
from seospider.core.folder import DataFolder
from seospider.core.setup import CLASS_LISTS, SETUP_FILE, read_setup
from seospider.core.terminal import DIM, RED, counted, say, styled, to_json
from seospider.core.urls import readable
from seospider.store.states import UrlClass

SITES_SHOWN = 20  # the largest; --json has them all


def run_status(folder: DataFolder, options: Namespace) -> int:
    if options.check:
        _check_settings(folder)
    status = reports.status(folder)
    status["setup"] = _setup(folder)
    if options.json:
        print(to_json(status, indent=2))
    elif options.check:
        for warning in status["warnings"]:
            say(warning["message"])
    else:
        _print_status(status)
    return 1 if options.check and status["warnings"] else 0


def _setup(folder: DataFolder) -> dict[str, str]:
    try:
        return read_setup(folder).described()
    except SeospiderError as error:  # which must not hide the rest of the status
        return {SETUP_FILE: str(error)}


def _check_settings(folder: DataFolder) -> None:
    """A mistake would otherwise wait for the next crawl or restart. These are slow to import."""
    from seospider.crawl.configuration import settings_of
    from seospider.spiders.components import users_components
    from seospider.web.service import Service

    list(users_components(settings_of(folder), *CLASS_LISTS))
    lists.logger.disabled = True  # their mistakes are among the warnings
    try:
        Service(folder)
    finally:
        lists.logger.disabled = False


def _print_status(status: reports.Report) -> None:
    for url_class in UrlClass:
        reasons = (f"{n:,} {r}" for r, n in status["reasons"].items() if r.url_class is url_class)
        print(
            f"{url_class:<10}{status[url_class]:>10,}  {styled(', '.join(reasons), DIM)}".rstrip()
        )
    indexed = "unknown" if status["indexed"] is None else f"{status['indexed']:,}"
    print(f"{'indexed':<10}{indexed:>10}")
    if status["warnings"]:
        print("\nWarnings")
    for warning in status["warnings"]:
        print(f"  {styled(warning['message'], RED)}")
    if status["sites"]:
        print("\nSites")
    for site in status["sites"][:SITES_SHOWN]:
        print(
            f"  {styled(site['site'])}: {counted(site['pages'], 'page')}, "
            f"{site['overdue']:,} overdue, {site['in_doubt']:,} pending; "
            f"the oldest visit was on {site['oldest_visit'][:10]}"
        )
    if status["workers"]:
        print("\nWorkers")
    for worker in status["workers"]:
        hosts = ", ".join(worker["hosts"][:SITES_SHOWN]) or "idle"
        print("  " + styled(f"{worker['name']}: {worker['pages_per_second']:.1f} pages/s; {hosts}"))
    if status["setup"]:
        print("\nRemembered for every crawl")
    for name, value in status["setup"].items():
        print("  " + styled(f"{name}: {value}"))
    if status["runs"]:
        print("\nLast runs")
    for run in status["runs"]:
        result = (
            run["ending"]
            and f"{run['fetched']:,} fetched in {run['seconds']:.0f} s, {run['ending']}"
        )
        print(f"  {run['started']}  {run['spider']:<12}{styled(result or 'running, or killed')}")


def run_seeds(folder: DataFolder, options: Namespace) -> None:
    seeds = reports.seeds(folder)
    if options.json:
        print(to_json(seeds, indent=2))
        return
    for seed in seeds:
        url = readable(seed.pop("url"))
        seed["topic"] = " ".join(seed["topic"])
        rules = (f"{name}={value}" for name, value in seed.items() if value not in (None, ""))
        say(" ".join([url, *rules]))
