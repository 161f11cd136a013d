"""A whole audit: the findings in order of urgency, and the figures that put them in context."""

import math
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from seospider.admin.reports import iso
from seospider.audit.checker import Checker
from seospider.audit.checks import links
from seospider.audit.comparison import Comparison, Earlier
from seospider.audit.findings import MOST_RELATED, Change, Finding, FindingKind
from seospider.audit.overview import Overview, overview_of
from seospider.audit.rows import Row, in_rows
from seospider.audit.survey import Survey
from seospider.audit.unfetched import LinkCounts, believable, count_links, find_unfetched
from seospider.audit.wording import Language
from seospider.core.audience import Audience
from seospider.core.folder import DataFolder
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
    incoming: list[Finding] = field(default_factory=list)  # the links that other sites should mend
    terms: dict[FindingKind, str] = field(default_factory=dict)  # see `Comparer`
    unseen_pages: list[str] = field(default_factory=list)  # not served at the last visit

    @property
    def partial(self) -> bool:
        return self.unfetched > 0

    @property
    def findings(self) -> list[Finding]:
        """The most urgent first. After a comparison, those that have been fixed come last."""
        return [one for one in self.listed if one.change is not Change.UNCHECKED]

    @property
    def listed(self) -> list[Finding]:
        """With the earlier findings that could not be looked for."""
        return [finding for row in self.rows for finding in row.findings]

    @property
    def counts(self) -> Counter[FindingKind]:
        return Counter(one.kind for one in self.findings if one.is_open)

    @property
    def changes(self) -> dict[Change, int]:
        found = Counter(one.change for one in self.findings)
        return {change: found[change] for change in (Change.NEW, Change.SAME, Change.FIXED)}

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
            "unseen_pages": self.unseen_pages,
            "comparison": self.comparison and asdict(self.comparison) | self.changes,
            "counts": self.counts,
            "findings": [finding.as_dict(language) for finding in self.findings],
            "unchecked": [f.as_dict(language) for f in self.listed if f.change is Change.UNCHECKED],
            "links_from_other_sites": [finding.as_dict(language) for finding in self.incoming],
            "terms": self.terms,
            **asdict(self.overview),
        }


def run_audit(
    folder: DataFolder,
    site: str | None = None,
    agent: str | None = None,
    earlier: Earlier | None = None,
    *,
    links_checked_since: float = math.inf,
) -> Audit:
    with open_store(folder) as store, store.transaction(writing=False):
        survey = Survey(folder, store, site)
        checker = Checker(survey, agent, earlier)
        outlines = checker.check_pages()
        unfetched = find_unfetched(survey, outlines)
        checks = believable(survey.checks, unfetched)
        down = checker.check_sites()
        read = {one.url.url for one in outlines if one.tags or not one.page_type}
        checker.take(
            links.dead_links(survey, down),
            links.dead_when_checked(survey, unfetched, checks, links_checked_since),
            links.redirects(survey),
            links.working(survey),
            links.unlinked(survey, checker.comparer.before, unfetched, read),
        )
        findings, incoming = _by_who_can_mend(survey, checker.found.values())
        compared, comparison = checker.comparer.compare(findings, down)
        visits = [url.fetched_at for url in survey.urls if url.fetched_at]
        indexed = [one for one in outlines if one.url.reason is not Reason.NOINDEX]
        return Audit(
            survey.sites,
            agent,
            survey.unfetched.total(),
            in_rows(_finished(survey, one) for one in (compared if earlier else findings)),
            overview_of(survey, indexed, of_one_site=site is not None),
            iso(time.time()),
            (iso(min(visits, default=None)), iso(max(visits, default=None))),
            count_links(checks, unfetched),
            sum(url.url not in read for url in survey.having(Reason.INDEXED)),
            comparison if earlier else None,
            incoming,
            {kind: one for kind, one in checker.terms.items() if one},
            sorted(survey.outdated),
        )


def _by_who_can_mend(
    survey: Survey, findings: Iterable[Finding]
) -> tuple[list[Finding], list[Finding]]:
    """What the audited sites can edit, and the links to them that other sites have got wrong."""

    def on(finding: Finding, pages: Iterable[str]) -> list[Finding]:
        kept = tuple(pages)
        is_of_links = finding.related == finding.linked_from[:MOST_RELATED]
        related = kept[:MOST_RELATED] if is_of_links else finding.related
        return [replace(finding, linked_from=kept, related=related)] * bool(kept)

    def is_public_elsewhere(page: str) -> bool:
        url = None if survey.covers(page) else survey.get(page)
        return bool(url and survey.audiences.own(url).audience > Audience.OWNER)

    ours, theirs = list[Finding](), list[Finding]()
    for one in findings:
        if all(map(survey.covers, one.linked_from)):
            ours.append(one)
            continue
        ours += on(one, filter(survey.covers, one.linked_from))
        theirs += on(one, filter(is_public_elsewhere, one.linked_from)) * survey.covers(one.url)
    return ours, theirs


def _finished(survey: Survey, finding: Finding) -> Finding:
    """A report is passed around, so no evidence may repeat the personal data in a title."""
    url = None if finding.checked_at else survey.get(finding.url)
    return replace(
        finding,
        facts=tuple(tuple(map(survey.mask.over, one)) for one in finding.facts),
        importance=survey.importance_of(finding.pages),
        checked_at=finding.checked_at or (url and (url.fetched_at or url.first_seen)) or None,
    )
