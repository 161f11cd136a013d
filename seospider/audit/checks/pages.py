"""Running the checks that look at one page at a time."""

from collections.abc import Iterable, Iterator

from seospider.audit.checks import content, markup
from seospider.audit.checks.compliance import Watchwords, personal_data
from seospider.audit.findings import Fact, Finding, FindingKind
from seospider.audit.reading import Subject
from seospider.audit.survey import Survey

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
_Evidence = Iterator[tuple[FindingKind, Iterable[Fact]]]


class PageChecks:
    def __init__(self, survey: Survey, watchwords: Watchwords) -> None:
        self._survey, self._watchwords = survey, watchwords

    def findings(self, subject: Subject) -> Iterator[Finding]:
        for kind, evidence in (*self._harms(subject), *self._flaws(subject)):
            if facts := tuple(evidence):
                yield Finding(kind, subject.url.url, facts)

    def _harms(self, subject: Subject) -> _Evidence:
        """These are looked for in every copy of a page, and in files."""
        survey, url = self._survey, subject.url
        yield FindingKind.WATCHWORD, self._watchwords.check(subject.whole)
        yield FindingKind.HIDDEN_TEXT, content.hidden_text(survey, subject)
        if survey.is_public(url):
            yield FindingKind.PERSONAL_DATA, personal_data(subject.whole, subject.tags, survey.mask)
        if subject.tags:
            yield FindingKind.MIXED_CONTENT, markup.mixed_content(url.url, subject.tags)

    def _flaws(self, subject: Subject) -> _Evidence:
        """Those of a copy are reported for its original."""
        survey, (url, page, _, tags) = self._survey, subject
        if subject.is_html and survey.original_of(url) is url and not survey.is_in_a_trap(url):
            yield from ((kind, check(page)) for kind, check in _OF_THE_PAGE.items())
            yield from ((kind, check(tags)) for kind, check in _OF_ITS_TAGS.items() if tags)
