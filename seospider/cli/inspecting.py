"""`seospider inspect`."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from typing import Any

from seospider.admin.reports import Report
from seospider.audit.inspector import Inspector
from seospider.core.errors import InputError
from seospider.core.folder import DataFolder
from seospider.core.terminal import DIM, styled, to_json
from seospider.core.urls import readable

MOST_LINES, LONGEST_LINE = 8, 160  # of one entry; --json has the rest


def run_inspect(folder: DataFolder, options: Namespace) -> None:
    inspector = Inspector(folder.path)
    if options.live and options.query is not None:
        raise InputError("--query ranks the indexed page, so it does not go with --live.")
    if options.live:
        report = inspector.inspect_live(options.url, agent=options.agent)
    else:
        report = inspector.inspect(options.url, query=options.query, agent=options.agent)
    if options.json:
        print(to_json(report, indent=2))
        return
    for name, value in report.items():
        if value is False or value in (None, "", [], {}):
            continue
        lines = list(_FORMS.get(name, _plain)(value))
        if len(lines) > MOST_LINES and name != "ranking":
            lines[MOST_LINES - 1 :] = [f"… and {len(lines) - MOST_LINES + 1:,} more"]
        for number, line in enumerate(lines):
            label = "" if number else name.replace("_", " ")
            shown = readable(line)
            cut = shown if len(shown) <= LONGEST_LINE else f"{shown[:LONGEST_LINE]}…"
            print(f"{styled(label, DIM)}{' ' * (16 - len(label))}{styled(cut)}")


def _plain(value: object) -> list[str]:
    return value if isinstance(value, list) else str(value).split("\n")


def _links(links: list[Report]) -> Iterator[str]:
    for link in links:
        where = link["region"] + ", nofollow" * link["nofollow"]
        yield f"{link['anchor'] or '(no text)'} ← {link['url']} ({where})"


def _selectors(matches: list[Report]) -> Iterator[str]:
    for match in matches:
        outcome = "matches" if match["found"] else "matches nothing on this page"
        yield f"{match['setting']} = {match['selector']}: {outcome}"


def _visits(visits: list[Report]) -> Iterator[str]:
    outcomes = {True: ", changed", False: "", None: ", pending"}
    return (f"{v['at']} HTTP {v['status']}{outcomes[v['changed']]}" for v in reversed(visits))


def _robots(verdict: Report) -> list[str]:
    wordings = {True: "allowed", False: f"forbidden by {verdict['rule']}", None: "not known"}
    return [f"{verdict['agent']}: {wordings[verdict['allowed']]}"]


def _ranking(ranking: Report) -> Iterator[str]:
    place = f"number {ranking['rank']}" if ranking["rank"] else "not among the best"
    yield f"{place} of {ranking['total']:,} for {ranking['query']}"
    for rival in ranking["above"]:
        yield f"{rival['rank']}. {rival['title']} {rival['url']}"
        leads = [f"{name} +{lead:.2f}" for name, lead in rival["more"].items()]
        yield f"has more: {', '.join(leads[:4]) or 'nothing, it is a tie'}"


_FORMS: dict[str, Callable[[Any], Iterator[str] | list[str]]] = {
    "anchors": lambda anchors: [" | ".join(anchors)],
    "fields": lambda fields: [f"{name}: {value}" for name, value in fields.items()],
    "sources": lambda sources: [f"{name}: from {source}" for name, source in sources.items()],
    "selectors": _selectors,
    "links": _links,
    "ranking": _ranking,
    "robots": _robots,
    "top_terms": lambda terms: [" ".join(terms)],
    "visits": _visits,
}
