"""`seospider audit`."""

from argparse import Namespace
from collections.abc import Iterator

from seospider.audit.audit import Audit
from seospider.audit.comparison import read_earlier
from seospider.audit.findings import Change
from seospider.audit.inspector import Inspector
from seospider.audit.notices import notices
from seospider.audit.report import render_report
from seospider.audit.rows import EXAMPLES, Row, open_rows
from seospider.audit.tables import write_findings
from seospider.audit.wording import Language, words
from seospider.cli.output import writing_to
from seospider.core.errors import InputError
from seospider.core.folder import DataFolder
from seospider.core.terminal import BOLD, DIM, styled, to_json
from seospider.core.urls import readable, site_of

SITES_NAMED, LONGEST_EVIDENCE = 5, 110


def run_audit(folder: DataFolder, options: Namespace) -> None:
    for suffix in ("csv", "html"):
        name = getattr(options, suffix)
        if name not in (None, "-") and not name.lower().endswith(f".{suffix}"):
            raise InputError(
                f"--{suffix} takes a .{suffix} file, not {name}. A site goes before it."
            )
    inspector = Inspector(folder.path)
    if options.check_links:
        if options.compare:  # a mistake in it should not wait for a long check
            read_earlier(options.compare)
        inspector.check_links(options.site, outside=options.check_links == "all")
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
    for kind, rows in open_rows(audit.rows).items():
        name, advice = kind.wording(language)
        heading = styled(f"{counts[kind]:,} {kind if language == 'en' else name}", BOLD)
        yield f"\n{heading} ({wording['severity'][kind.severity].lower()})  {advice}"
        yield from (_line(row, language) for row in rows[:EXAMPLES])
    if fixed := [row for row in audit.rows if row.first.change is Change.FIXED]:
        yield "\n" + styled(
            f"{audit.changes[Change.FIXED]:,} {wording['change']['fixed'].lower()}", BOLD
        )
        yield from (_line(row, language) for row in fixed[:EXAMPLES])
    if audit.rows:
        yield "\n" + wording["summary"]["rest"]


def _line(row: Row, language: Language) -> str:
    first, pages = row.first, row.pages
    subject = site_of(first.url) if row.is_shared else readable(first.url)
    change = f"[{words(language)['change'][first.change].lower()}] " if first.change else ""
    line = f"  {change}{styled(subject)}  {styled(row.evidence(language)[:LONGEST_EVIDENCE], DIM)}"
    if pages == (first.url,):
        return line
    example = readable(pages[0]) + " …" * bool(pages[1:])
    return f"{line}\n    {_counted(len(pages), 'page', language)}: {styled(example)}"
