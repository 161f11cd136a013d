"""`seospider queries`."""

from argparse import Namespace
from dataclasses import asdict
from typing import Any

from seospider.audit.inspector import Inspector
from seospider.audit.queries import MOST_QUERIES, Query
from seospider.audit.statistics import Statistics, selection, write_statistics
from seospider.cli.output import writing_to
from seospider.core.folder import DataFolder
from seospider.core.terminal import BOLD, say, styled, to_json
from seospider.search.pins import PINS

DAYS_SHOWN = 31  # the latest; --json and --csv have them all
# By each list's name in JSON: its heading, and the options of `Inspector.queries`.
_LISTS: dict[str, tuple[str, dict[str, Any]]] = {
    "top_queries": ("Top queries", {}),
    "fruitless_queries": ("Found nothing", {"fruitless": True}),
    "partial_queries": ("Found no page with all the words", {"partial": True}),
    "unclicked_queries": ("Got no click", {"unclicked": True}),
    "program_queries": ("Asked by programs", {"asker": "program"}),
    "assistant_queries": ("Asked by assistants", {"asker": "assistant"}),
}


def run_queries(folder: DataFolder, options: Namespace) -> None:
    narrowed = {name: getattr(options, name) for name in ("since", "until", "site")}
    chosen = selection(folder, **narrowed)
    if options.csv:
        with writing_to(options.csv) as file:
            write_statistics(file, folder, chosen)
        return
    inspector, visitors = Inspector(folder.path), Statistics.read(folder, chosen)
    lists = {name: inspector.queries(**narrowed, **how) for name, (_, how) in _LISTS.items()}
    if options.json:
        report = {name: [*map(asdict, queries)] for name, queries in lists.items()}
        report["clicked_pages"] = [page._asdict() for page in visitors.pages[:MOST_QUERIES]]
        report["days"] = [day._asdict() | {"day": str(day.day)} for day in visitors.days]
        print(to_json(report, indent=2))
        return
    if visitors.days:
        print(styled("Visitors    searches  found nothing    clicks", BOLD))
    elif not any(lists.values()):
        say(f"No {'such ' * any(narrowed.values())}searches have been logged in {folder.path}.")
    for day, searches, fruitless, clicks in visitors.days[-DAYS_SHOWN:]:
        print(f"{day}{searches:>10,}{fruitless:>15,}{clicks:>10,}")
    for name, queries in lists.items():
        _print_queries(_LISTS[name][0], queries)
    if any(lists[f"{kind}_queries"] for kind in ("fruitless", "partial", "unclicked")):
        print()
        say(f"To put a page first for one, add `QUERY = URL` to {folder.path / PINS}.")


def _print_queries(heading: str, queries: list[Query]) -> None:
    if queries:
        print(styled(heading, BOLD))
    for query in queries:
        print(f"{query.searches:>8,}  {styled(query.query)}")
