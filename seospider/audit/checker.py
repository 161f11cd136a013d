"""Running the checks, keeping their findings, and telling the comparer what they found well."""

from collections.abc import Iterable
from itertools import chain

from seospider.audit.checks import duplicates, emptiness, references, sites, upkeep
from seospider.audit.checks.compliance import Watchwords
from seospider.audit.checks.hidden_links import HiddenLinks
from seospider.audit.checks.pages import PageChecks
from seospider.audit.comparison import Comparer, Earlier
from seospider.audit.findings import Finding, FindingKind, Verdict
from seospider.audit.reading import Outline, outline_of, sandbox_for, subjects
from seospider.audit.survey import Survey
from seospider.core.configuration import DEFAULTS
from seospider.core.page import PageType
from seospider.core.text import fingerprint
from seospider.core.urls import site_of
from seospider.store.states import Reason

_SETTINGS = {  # on which a kind's findings depend
    FindingKind.PERSONAL_DATA: "PUBLIC_NUMBERS",
    FindingKind.STALE_HOME: "STALE_HOME_DAYS",
    FindingKind.STALE_COLUMN: "STALE_COLUMN_DAYS",
}


class Checker:
    def __init__(self, survey: Survey, agent: str | None, earlier: Earlier | None) -> None:
        self._survey, self._agent = survey, agent
        self._watchwords = Watchwords(survey.folder.watchwords, survey.mask)
        words = self._watchwords.listed
        self.terms = {kind: _unless_usual(survey, name) for kind, name in _SETTINGS.items()} | {
            FindingKind.BLOCKED: agent or "",
            FindingKind.WATCHWORD: str(fingerprint(*sorted(words))) if words else "",
        }
        self.comparer = Comparer(survey, earlier or Earlier([], []), self.terms)
        self.found: dict[object, Finding] = {}  # once, where two checks find one thing

    def take(self, *checks: Iterable[Verdict]) -> None:
        for one in chain(*checks):
            if isinstance(one, Finding):
                self.found[one.identity] = one
            else:
                self.comparer.note(one)

    def check_pages(self) -> list[Outline]:
        survey, outlines, rows = self._survey, list[Outline](), dict[int, upkeep.Rows]()
        comparable, sparse = list[Outline](), list[Verdict]()
        with sandbox_for(survey) as sandbox:
            hidden_links = HiddenLinks(survey, sandbox)
            self.comparer.leave_out(hidden_links.known)
            page_checks = PageChecks(survey, self._watchwords, hidden_links)
            for subject in subjects(survey, sandbox):
                self.take(page_checks.verdicts(subject))
                outlines.append(outline_of(subject))
                if subject.url.reason is Reason.INDEXED and not survey.is_in_a_trap(subject.url):
                    comparable.append(outlines[-1])
                    sparse += emptiness.lack_of_text(survey, subject)
                    if subject.is_html and subject.page.page_type is not PageType.CONTENT:
                        rows[subject.url.id] = upkeep.rows_of(subject)
        self.take(
            emptiness.with_nothing_to_show(sparse, outlines),
            duplicates.copies(survey, comparable),
            duplicates.repeated_labels(survey, comparable),
            duplicates.canonical_conflicts(survey, comparable),
            references.bad_references(survey, comparable),
            upkeep.stale_pages(survey, comparable, rows),
        )
        return outlines

    def check_sites(self) -> set[str]:
        """Returns those that cannot be read."""
        survey = self._survey
        self.take(
            sites.missed(survey),
            sites.reached(survey),
            sites.closed_pages(survey),
            sites.blocked_pages(survey, self._agent),
            sites.spider_traps(survey, self.comparer.before),
            sites.hard_to_reach(survey),
        )
        closed = (one.url for one in self.found.values() if one.kind in sites.UNREADABLE_SITE)
        return {*map(site_of, closed), *survey.store.sites.outages()}


def _unless_usual(survey: Survey, name: str) -> str:
    given = survey.settings[name]
    return "" if given == DEFAULTS[name] else str(fingerprint(repr(given)))
