"""`seospider audit` and `queries`."""

from argparse import Namespace
from dataclasses import asdict
from itertools import groupby

from seospider.audit.audit import Audit
from seospider.audit.findings import Language
from seospider.audit.inspector import Inspector
from seospider.audit.queries import Query
from seospider.audit.report import render_report
from seospider.audit.tables import write_csv
from seospider.cli.output import writing_to
from seospider.core.errors import InputError
from seospider.core.folder import DataFolder
from seospider.core.terminal import BOLD, DIM, counted, say, styled, to_json
from seospider.core.urls import readable
from seospider.search.pins import PINS

EXAMPLES, SITES_NAMED = 2, 5
_COLUMNS = ("kind", "severity", "url", "evidence", "related", "advice")


def run_audit(folder: DataFolder, options: Namespace) -> None:
    for suffix in ("csv", "html"):
        name = getattr(options, suffix)
        if name not in (None, "-") and not name.lower().endswith(f".{suffix}"):
            raise InputError(
                f"--{suffix} takes a .{suffix} file, not {name}. A site goes before it."
            )
    audit = Inspector(folder.path).audit(options.site, agent=options.agent)
    if options.json:
        print(to_json(audit.as_dict(options.lang), indent=2))
    if options.csv:
        with writing_to(options.csv) as file:
            write_csv(file, _COLUMNS, (finding.as_dict(options.lang) for finding in audit.findings))
    if options.html:
        with writing_to(options.html) as file:
            file.write(render_report(audit, options.lang))
    if not options.json and "-" not in (options.csv, options.html):
        _print_summary(audit, options.lang)


def _print_summary(audit: Audit, language: Language) -> None:
    pages = counted(sum(audit.overview.page_types.values()), "page")
    sites = (
        ", ".join(audit.sites) if len(audit.sites) <= SITES_NAMED else f"{len(audit.sites):,} sites"
    )
    say(f"{counted(len(audit.findings), 'finding')} in {pages} of {sites or 'no crawled site'}.")
    if audit.partial:
        say(
            f"The crawl is partial, with {counted(audit.unfetched, 'URL')} unfetched, "
            "so no orphans or deep pages are claimed on those sites."
        )
    for kind, group in groupby(audit.findings, key=lambda finding: finding.kind):
        findings = list(group)
        heading = styled(f"{len(findings):,} {kind}", BOLD)
        print(f"\n{heading} ({kind.severity})  {kind.wording(language).advice}")
        for finding in findings[:EXAMPLES]:
            print(
                f"  {styled(readable(finding.url))}  {styled(finding.evidence(language)[:90], DIM)}"
            )
    if audit.findings:
        print("\nFor all of them, add --html report.html, --csv findings.csv or --json.")


def run_queries(folder: DataFolder, options: Namespace) -> None:
    inspector = Inspector(folder.path)
    lists = {
        "top_queries": inspector.queries(),
        "fruitless_queries": inspector.queries(fruitless=True),
        "partial_queries": inspector.queries(partial=True),
        "unclicked_queries": inspector.queries(unclicked=True),
    }
    if options.json:
        print(to_json({name: [*map(asdict, queries)] for name, queries in lists.items()}, indent=2))
        return
    top, *failed = lists.values()
    if not top:
        say(f"No searches have been logged in {folder.path}.")
    headings = ("Top queries", "Found nothing", "Found no page with all the words", "Got no click")
    for heading, queries in zip(headings, lists.values(), strict=True):
        _print_queries(heading, queries)
    if any(failed):
        print()
        say(f"To put a page first for one, add `QUERY = URL` to {folder.path / PINS}.")


def _print_queries(heading: str, queries: list[Query]) -> None:
    if queries:
        print(styled(heading, BOLD))
    for query in queries:
        print(f"{query.searches:>8,}  {styled(query.query)}")
