"""`seospider audit`."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from seospider.admin.lookup import choose_sites
from seospider.audit.audit import Audit
from seospider.audit.comparison import read_earlier
from seospider.audit.findings import Change
from seospider.audit.inspector import Inspector
from seospider.audit.notices import notices
from seospider.audit.report import render_report
from seospider.audit.rows import EXAMPLES, Row, count_in, open_rows
from seospider.audit.tables import write_findings
from seospider.audit.wording import Language, words
from seospider.cli.output import writing_to
from seospider.core.errors import InputError
from seospider.core.folder import DataFolder
from seospider.core.terminal import BOLD, DIM, say, styled, to_json
from seospider.core.urls import bare, readable
from seospider.indexer.opening import open_store

SITES_NAMED, LONGEST_EVIDENCE = 5, 110


def run_audit(folder: DataFolder, options: Namespace) -> None:
    for suffix in ("csv", "html"):
        name = getattr(options, suffix)
        if name not in (None, "-") and not name.lower().endswith(f".{suffix}"):
            raise InputError(
                f"--{suffix} takes a .{suffix} file, not {name}. A site goes before it."
            )
    if options.per_site and (options.json or options.csv or options.html):
        raise InputError("--per-site writes every format, so leave out --json, --csv and --html.")
    inspector = Inspector(folder.path)
    if options.check_links:
        if options.compare:  # a mistake in it should not wait for a long check
            read_earlier(options.compare)
        inspector.check_links(options.site, outside=options.check_links == "all")
    if options.per_site:
        _write_each_site(folder, inspector, options)
        return
    audit = inspector.audit(options.site, agent=options.agent, compare=options.compare)
    if options.json:
        print(to_json(audit.as_dict(options.lang), indent=2))
    if options.csv:
        with writing_to(options.csv) as file:
            write_findings(file, audit, options.lang)
    if options.html:
        with writing_to(options.html) as file:
            file.write(render_report(audit, options.lang))
    if not options.json and "-" not in (options.csv, options.html):
        print(*_summary(audit, options.lang), sep="\n")


def _write_each_site(folder: DataFolder, inspector: Inspector, options: Namespace) -> None:
    """Each is compared with the one that it replaces, unless `--compare` names another."""
    with open_store(folder) as store:
        sites = {bare(site): site for site in choose_sites(store, options.site)}
    for name, site in sites.items():
        stem = Path(options.per_site, name.replace(":", "_"))
        earlier = options.compare or (last if (last := Path(f"{stem}.json")).exists() else None)
        audit = inspector.audit(site, agent=options.agent, compare=earlier)
        with writing_to(f"{stem}.html") as file:
            file.write(render_report(audit, options.lang))
        with writing_to(f"{stem}.csv") as file:
            write_findings(file, audit, options.lang)
        with writing_to(f"{stem}.json") as file:
            file.write(to_json(audit.as_dict(options.lang), indent=2))
        say(f"{stem}.html: {_counted(audit.counts.total(), 'finding', options.lang)}")


def _counted(number: int, noun: str, language: Language) -> str:
    return words(language)["summary"][noun + "s" * (number != 1)].format(f"{number:,}")


def _summary(audit: Audit, language: Language) -> Iterator[str]:
    wording, counts = words(language), audit.counts
    many = audit.sites[SITES_NAMED:] and wording["page"]["sites"].format(f"{len(audit.sites):,}")
    yield styled(
        wording["summary"]["heading"].format(
            _counted(counts.total(), "finding", language),
            _counted(sum(audit.overview.page_types.values()), "page", language),
            many or ", ".join(audit.sites) or wording["page"]["no_site"].lower(),
        )
    )
    yield from map(styled, notices(audit, language))
    for group, rows in open_rows(audit.rows).items():
        name, advice = group.wording(language)
        heading = styled(f"{count_in(rows):,} {group.kind if language == 'en' else name}", BOLD)
        yield f"\n{heading} ({wording['severity'][group.severity].lower()})  {advice}"
        yield from (_line(row, language) for row in rows[:EXAMPLES])
    for change in (Change.FIXED, Change.UNCHECKED):
        if rows := [row for row in audit.rows if row.first.change is change]:
            yield "\n" + styled(f"{count_in(rows):,} {wording['change'][change].lower()}", BOLD)
            yield from (_line(row, language) for row in rows[:EXAMPLES])
    if audit.incoming:
        yield "\n" + wording["summary"]["incoming"].format(f"{len(audit.incoming):,}")
    if audit.rows:
        yield "\n" + wording["summary"]["rest"]


def _line(row: Row, language: Language) -> str:
    first, pages = row.first, row.pages
    subject = readable(row.subject)
    change = f"[{words(language)['change'][first.change].lower()}] " if first.change else ""
    line = f"  {change}{styled(subject)}  {styled(row.evidence(language)[:LONGEST_EVIDENCE], DIM)}"
    if pages == (row.subject,):
        return line
    example = readable(pages[0]) + " …" * bool(pages[1:])
    return f"{line}\n    {_counted(len(pages), 'page', language)}: {styled(example)}"
