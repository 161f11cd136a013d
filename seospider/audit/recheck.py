"""Whether an earlier finding that is not found now has been fixed, or could not be looked for."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from seospider.audit.comparison import Earlier
from seospider.audit.findings import Finding, FindingKind
from seospider.audit.reading import Outline
from seospider.audit.survey import Survey
from seospider.audit.tags import Tags, Use
from seospider.audit.unfetched import Unfetched
from seospider.core.urls import site_of
from seospider.store.checks import Check, Result
from seospider.store.states import READ, Reason

_NEED_A_WHOLE_CRAWL = (FindingKind.ORPHAN, FindingKind.DEEP_PAGE)
# These follow from the state of a URL, whatever that is, and not from reading its page.
_OF_A_STATE = (
    *(FindingKind.SITE_DOWN, FindingKind.SITE_BLOCKED, FindingKind.TRAP),
    *(FindingKind.NOINDEX, FindingKind.BLOCKED),
)
_SERVES_NOTHING = (Reason.GONE, Reason.REDIRECT, Reason.LOGIN)


@dataclass(frozen=True, slots=True)
class Recheck:
    survey: Survey
    outlines: Mapping[str, Outline]
    unreadable_sites: Collection[str]
    unfetched: Mapping[str, Unfetched]
    checks: Mapping[str, Check]
    agent: str | None
    earlier: Earlier

    def can_tell(self, finding: Finding) -> bool:
        """Whether this audit would have made the finding, were the fault still there."""
        kind, url, survey = finding.kind, finding.url, self.survey
        audited = [page for page in (url, *finding.pages) if survey.covers(page)]
        if not audited or any(site_of(page) in self.unreadable_sites for page in (url, *audited)):
            return False
        if kind in _OF_A_STATE:
            return kind is not FindingKind.BLOCKED or self.agent == self.earlier.agent
        if finding.linked_from:
            return self._works(url) or (
                url not in self.unfetched and self._lost_their_links(finding)
            )
        if kind in _NEED_A_WHOLE_CRAWL and not survey.is_complete(url):
            return False
        if kind is FindingKind.HIDDEN_TEXT and self._lacks_a_sheet(url):
            return False
        if kind is FindingKind.DEAD_FRAGMENT and not self._targets_were_seen(url):
            return False
        return self._was_seen(url)

    def _targets_were_seen(self, address: str) -> bool:
        tags = self._tags_of(address)
        targets = (page for page, _ in tags.fragments if self.survey.get(page)) if tags else ()
        return all(map(self._was_seen, targets))

    def _tags_of(self, address: str) -> Tags | None:
        return self.outlines[address].tags if address in self.outlines else None

    def _works(self, address: str) -> bool:
        url, check = self.survey.get(address), self.checks.get(address)
        return check.result is Result.ALIVE if check else bool(url and url.reason in READ)

    def _was_seen(self, address: str) -> bool:
        """A page that is now noindex, forbidden or removed may still have all that it had."""
        url = self.survey.get(address)
        return address in self.outlines or bool(url and url.reason in _SERVES_NOTHING)

    def _lost_their_links(self, finding: Finding) -> bool:
        """A sitemap, which may have listed it, is not among the survey's URLs."""
        url = self.survey.get(finding.url)
        if url and url.reason in (Reason.NEW, Reason.RETRY) and not url.is_history:
            return False
        return all(map(self._was_seen, filter(self.survey.get, finding.pages)))

    def _lacks_a_sheet(self, address: str) -> bool:
        """One that the earlier audit may have had."""
        tags = self._tags_of(address)
        sheets = (one for one, use in tags.resources.items() if use is Use.SHEET) if tags else ()
        unchecked = any(
            self.unfetched[one].is_own
            for one in sheets
            if one in self.unfetched and one not in self.checks
        )
        return bool(self.earlier.links.get("checked")) and unchecked
