"""Whether an earlier finding that is not found now has been fixed, or could not be looked for."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from seospider.audit.checks.compliance import Watchwords
from seospider.audit.comparison import Earlier
from seospider.audit.findings import Finding, FindingKind
from seospider.audit.reading import Outline
from seospider.audit.survey import Survey
from seospider.audit.tags import Tags, Use
from seospider.audit.unfetched import Unfetched
from seospider.core.urls import site_of
from seospider.store.checks import Check, Result
from seospider.store.states import READ, Reason, UrlClass
from seospider.store.urls import Url

# These follow from the state of a URL, whatever that is, and not from reading its page.
_OF_A_STATE = (
    *(FindingKind.SITE_DOWN, FindingKind.SITE_BLOCKED, FindingKind.TRAP),
    *(FindingKind.NOINDEX, FindingKind.BLOCKED),
)
_SERVES_NOTHING = (Reason.GONE, Reason.REDIRECT, Reason.LOGIN)


def _gave_no_answer(url: Url) -> bool:
    """It was not asked for, or the spider was turned away."""
    is_unread = bool(url.failure) or url.reason.url_class is not UrlClass.CRAWLED
    return is_unread and not url.is_history


@dataclass(frozen=True, slots=True)
class Recheck:
    survey: Survey
    outlines: Mapping[str, Outline]
    unreadable_sites: Collection[str]
    unfetched: Mapping[str, Unfetched]
    checks: Mapping[str, Check]
    watchwords: Watchwords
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
        needs = _NEEDS.get(kind)
        return (needs is None or needs(self, finding)) and self._was_seen(url)

    def _crawl_is_whole(self, finding: Finding) -> bool:
        return self.survey.is_complete(finding.url)

    def _is_public(self, finding: Finding) -> bool:
        url = self.survey.get(finding.url)
        return not url or self.survey.is_public(url)

    def _has_its_words(self, finding: Finding) -> bool:
        words = [one[1] for one in finding.facts if one[0] == "word"]
        return bool(words) and all(word in self.watchwords for word in words)

    def _targets_were_seen(self, finding: Finding) -> bool:
        tags = self._tags_of(finding.url)
        targets = (page for page, _ in tags.fragments if self.survey.get(page)) if tags else ()
        return all(map(self._was_seen, targets))

    def _tags_of(self, address: str) -> Tags | None:
        return self.outlines[address].tags if address in self.outlines else None

    def _works(self, address: str) -> bool:
        url, check = self.survey.get(address), self.checks.get(address)
        if check:
            return check.result is Result.ALIVE
        return bool(url and url.reason in READ and not url.failure)

    def _was_seen(self, address: str) -> bool:
        """A page that is now noindex, forbidden or removed may still have all that it had."""
        url = self.survey.get(address)
        return address in self.outlines or bool(url and url.reason in _SERVES_NOTHING)

    def _lost_their_links(self, finding: Finding) -> bool:
        survey, url = self.survey, self.survey.get(finding.url)
        if survey.is_kept_out(finding.url):
            return False
        if url and _gave_no_answer(url) and survey.linking(url):
            return False
        return all(map(self._names_no_more, finding.pages))

    def _names_no_more(self, address: str) -> bool:
        """A whole crawl has no URL for a sitemap, nor for a page that the site has dropped."""
        if self.survey.get(address):
            return self._was_seen(address)
        return self.survey.is_complete(address) and not self.survey.is_kept_out(address)

    def _has_its_sheets(self, finding: Finding) -> bool:
        """All those that the earlier audit may have had."""
        tags = self._tags_of(finding.url)
        if not (tags and self.earlier.links.get("checked")):
            return True
        sheets = (one for one, use in tags.resources.items() if use is Use.SHEET)
        own = (one for one in sheets if one in self.unfetched and self.unfetched[one].is_own)
        return all(self._works(one) or one in self.earlier.dead_links for one in own)


# What a kind's check needs, besides its page.
_NEEDS: dict[FindingKind, Callable[[Recheck, Finding], bool]] = {
    FindingKind.ORPHAN: Recheck._crawl_is_whole,
    FindingKind.DEEP_PAGE: Recheck._crawl_is_whole,
    FindingKind.PERSONAL_DATA: Recheck._is_public,
    FindingKind.WATCHWORD: Recheck._has_its_words,
    FindingKind.HIDDEN_TEXT: Recheck._has_its_sheets,
    FindingKind.DEAD_FRAGMENT: Recheck._targets_were_seen,
}
