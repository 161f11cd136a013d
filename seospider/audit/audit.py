"""A whole audit: the findings in order of urgency, and the figures that put them in context."""

import time
from collections import Counter
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from seospider.admin.reports import iso
from seospider.audit.checks import duplicates, emptiness, links, references, sites, upkeep
from seospider.audit.checks.compliance import Watchwords
from seospider.audit.checks.pages import PageChecks
from seospider.audit.comparison import Comparison, Earlier, compare
from seospider.audit.findings import Change, Finding, FindingKind
from seospider.audit.overview import Overview, overview_of
from seospider.audit.reading import Outline, outline_of, subjects
from seospider.audit.recheck import Recheck
from seospider.audit.rows import Row, in_rows
from seospider.audit.survey import Survey
from seospider.audit.unfetched import LinkCounts, believable, count_links, find_unfetched
from seospider.audit.wording import Language
from seospider.core.folder import DataFolder
from seospider.core.page import PageType
from seospider.core.urls import site_of
from seospider.indexer.opening import open_store
from seospider.store.states import Reason


@dataclass(frozen=True, slots=True)
class Audit:
    sites: list[str]
    agent: str | None  # whose robots.txt rules were applied, if not ours
    unfetched: int  # URLs that the crawl left; if any, orphans and deep pages are not claimed
    rows: list[Row]
    overview: Overview
    audited_at: str | None = None
    fetched: tuple[str | None, str | None] = (None, None)  # the oldest page and the newest
    links: LinkCounts = field(default_factory=LinkCounts)
    unread_snapshots: int = 0  # pages whose tags could not be checked
    comparison: Comparison | None = None

    @property
    def partial(self) -> bool:
        return self.unfetched > 0

    @property
    def findings(self) -> list[Finding]:
        """The most urgent first. After a comparison, those that have been fixed come last."""
        return [finding for row in self.rows for finding in row.findings]

    @property
    def counts(self) -> Counter[FindingKind]:
        return Counter(one.kind for one in self.findings if one.change is not Change.FIXED)

    @property
    def changes(self) -> dict[Change, int]:
        found = Counter(one.change for one in self.findings)
        return {change: found[change] for change in Change}

    def as_dict(self, language: Language = "en") -> dict[str, Any]:
        return {
            "sites": self.sites,
            "agent": self.agent,
            "audited_at": self.audited_at,
            "fetched_from": self.fetched[0],
            "fetched_until": self.fetched[1],
            "partial": self.partial,
            "unfetched": self.unfetched,
            "links": self.links._asdict(),
            "unread_snapshots": self.unread_snapshots,
            "comparison": self.comparison and asdict(self.comparison) | self.changes,
            "counts": self.counts,
            "findings": [finding.as_dict(language) for finding in self.findings],
            **asdict(self.overview),
        }


def run_audit(
    folder: DataFolder,
    site: str | None = None,
    agent: str | None = None,
    earlier: Earlier | None = None,
) -> Audit:
    with open_store(folder) as store, store.transaction(writing=False):
        survey = Survey(folder, store, site)
        watchwords = Watchwords(folder.watchwords, survey.mask)
        findings, outlines = _check_pages(survey, PageChecks(survey, watchwords))
        unfetched = find_unfetched(survey, outlines)
        checks = believable(survey.checks, unfetched)
        findings += sites.missed(survey)
        unreadable = {site_of(one.url) for one in findings if one.kind in sites.UNREADABLE_SITE}
        findings += (
            *sites.closed_pages(survey),
            *sites.blocked_pages(survey, agent),
            *sites.spider_traps(survey),
            *sites.hard_to_reach(survey),
            *links.dead_links(survey, {*unreadable, *store.sites.outages()}),
            *links.dead_when_checked(survey, unfetched, checks),
            *links.redirects(survey),
        )
        # Where two checks find one thing, as with a list that is both empty and scripted.
        findings, comparison = [*{(one.kind, one.url): one for one in findings}.values()], None
        if earlier:
            read = {one.url.url: one for one in outlines}
            recheck = Recheck(
                survey, read, unreadable, unfetched, checks, watchwords, agent, earlier
            )
            findings, comparison = compare(findings, earlier, recheck.can_tell)
        visits = [url.fetched_at for url in survey.urls if url.fetched_at]
        return Audit(
            survey.sites,
            agent,
            survey.unfetched.total(),
            in_rows(_finished(survey, finding) for finding in findings),
            overview_of(survey, outlines, of_one_site=site is not None),
            iso(time.time()),
            (iso(min(visits, default=None)), iso(max(visits, default=None))),
            count_links(checks, unfetched),
            sum(
                bool(o.page_type and not o.tags) for o in outlines if o.url.reason is Reason.INDEXED
            ),
            comparison,
        )


def _check_pages(survey: Survey, page_checks: PageChecks) -> tuple[list[Finding], list[Outline]]:
    findings, outlines, rows = list[Finding](), list[Outline](), dict[int, upkeep.Rows]()
    comparable, sparse = list[Outline](), list[Finding]()
    for subject in subjects(survey):
        findings += page_checks.findings(subject)
        outlines.append(outline_of(subject))
        if subject.url.reason is Reason.INDEXED and not survey.is_in_a_trap(subject.url):
            comparable.append(outlines[-1])
            sparse += emptiness.lack_of_text(survey, subject)
            if subject.is_html and subject.page.page_type is not PageType.CONTENT:
                rows[subject.url.id] = upkeep.rows_of(subject)
    findings += (
        *emptiness.with_nothing_to_show(sparse, outlines),
        *duplicates.copies(survey, comparable),
        *duplicates.repeated_labels(survey, comparable),
        *duplicates.canonical_conflicts(survey, comparable),
        *references.bad_references(survey, comparable),
        *upkeep.stale_pages(survey, comparable, rows),
    )
    return findings, outlines


def _finished(survey: Survey, finding: Finding) -> Finding:
    """A report is passed around, so no evidence may repeat the personal data in a title."""
    facts = tuple(tuple(map(survey.mask.over, one)) for one in finding.facts)
    return replace(finding, facts=facts, importance=survey.importance_of(finding.pages))
