"""Running the checks that look at one page at a time."""

from collections.abc import Iterator

from seospider.audit.checks import content, markup
from seospider.audit.checks.compliance import Watchwords, is_a_bodys_account, personal_data
from seospider.audit.checks.hidden_links import HiddenLinks
from seospider.audit.findings import Finding, FindingKind, Severity, Verdict, Well, verdict
from seospider.audit.reading import Subject
from seospider.audit.survey import Survey
from seospider.store.states import Reason

_OF_THE_PAGE = {
    FindingKind.MISSING_TITLE: markup.missing_title,
    FindingKind.LONG_TITLE: markup.long_title,
    FindingKind.MISSING_DESCRIPTION: markup.missing_description,
    FindingKind.JAVASCRIPT_ONLY: markup.javascript_only,
    FindingKind.KEYWORD_STUFFING: content.keyword_stuffing,
}
_OF_ITS_TAGS = {
    FindingKind.MISSING_H1: markup.missing_h1,
    FindingKind.MISSING_VIEWPORT: markup.missing_viewport,
    FindingKind.MISSING_ALT: markup.missing_alt,
    FindingKind.STRUCTURED_DATA: markup.structured_data,
}


class PageChecks:
    def __init__(self, survey: Survey, watchwords: Watchwords, hidden_links: HiddenLinks) -> None:
        self._survey, self._watchwords, self._hidden_links = survey, watchwords, hidden_links

    def verdicts(self, subject: Subject) -> Iterator[Verdict]:
        """A page that was not read in full may have faults, but is never called well."""
        is_indexed = subject.url.reason is not Reason.NOINDEX
        for one in (*self._harms(subject), *(self._flaws(subject) if is_indexed else ())):
            if subject.is_whole or isinstance(one, Finding):
                yield one

    def _harms(self, subject: Subject) -> Iterator[Verdict]:
        """These are looked for in every copy of a page, in files, and whatever robots are told."""
        survey, (url, _, whole, tags, _) = self._survey, subject

        def source() -> str:
            return survey.source_of(url) if tags else ""

        if words := tuple(self._watchwords.check(whole)):
            yield Finding(FindingKind.WATCHWORD, url.url, words)
        elif self._watchwords.listed:
            yield Well(
                FindingKind.WATCHWORD,
                url.url,
                lambda old: any(one[0] == "word" and one[1] in source() for one in old.facts),
            )
        if survey.is_public(url):
            if numbers := tuple(personal_data(whole, tags, survey.mask)):
                grade = Severity.MEDIUM if is_a_bodys_account(whole, numbers) else None
                yield Finding(FindingKind.PERSONAL_DATA, url.url, numbers, grade=grade)
            yield Well(
                FindingKind.PERSONAL_DATA,
                url.url,
                lambda old: (
                    numbers
                    or any(one.masked in str(old.facts) for one in survey.mask.numbers_in(source()))
                ),
            )
        if tags:
            yield from self._hidden_links.check(subject)
            yield from content.hidden_prose(survey, subject, tags)

    def _flaws(self, subject: Subject) -> Iterator[Verdict]:
        """Those of a copy are reported for its original."""
        survey, (url, page, _, tags, _) = self._survey, subject
        if tags:
            yield verdict(FindingKind.MIXED_CONTENT, url.url, markup.mixed_content(url.url, tags))
        if subject.is_html and survey.original_of(url) == url and not survey.is_in_a_trap(url):
            yield from (verdict(kind, url.url, check(page)) for kind, check in _OF_THE_PAGE.items())
            for kind, check_tags in _OF_ITS_TAGS.items():
                yield from [verdict(kind, url.url, check_tags(tags))] if tags else ()
