"""Pages that repeat one another, or that name the wrong one as canonical."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter

from seospider.audit.findings import MOST_RELATED, Fact, Finding, FindingKind, fact
from seospider.audit.reading import Outline
from seospider.audit.survey import Survey
from seospider.core.urls import bare, origin_of, site_of
from seospider.indexer.digests import overlap, place_of
from seospider.indexer.duplicates import defers
from seospider.store.states import Reason
from seospider.store.urls import Url

SAME_CONTENT = 0.6  # overlap with its canonical page, which may have been fetched an edit later
NOT_INDEXABLE = (Reason.GONE, Reason.FAILED, Reason.REDIRECT, Reason.NOINDEX, Reason.ROBOTS)
_LABELS = {
    FindingKind.DUPLICATE_TITLE: attrgetter("html_title"),
    FindingKind.DUPLICATE_DESCRIPTION: attrgetter("description"),
}


def copies(survey: Survey, outlines: Sequence[Outline]) -> Iterator[Finding]:
    """A page that names another as canonical has said what it is."""
    first_at: dict[tuple[int, str], Url] = {}
    pairs = [(one.url, survey.original_of(one.url)) for one in outlines if not one.defers]
    for url, original in sorted(pairs, key=lambda pair: pair[0] is not pair[1]):
        twin = first_at.setdefault((original.id, bare(url.url)), url)
        if twin is not url:
            evidence = fact("origin", origin_of(url.url), origin_of(twin.url))
            yield Finding(FindingKind.TWIN, url.url, (evidence,), (twin.url,))
        elif place_of(url.url) != place_of(original.url):
            evidence = fact("copy", original.url)
            yield Finding(FindingKind.DUPLICATE_CONTENT, url.url, (evidence,), (original.url,))


def repeated_labels(survey: Survey, outlines: Sequence[Outline]) -> Iterator[Finding]:
    originals = [
        one
        for one in outlines
        if one.page_type and not one.defers and survey.original_of(one.url) is one.url
    ]
    for kind, label_of in _LABELS.items():
        alike = defaultdict(list)
        for outline in filter(label_of, originals):
            alike[site_of(outline.url.url), label_of(outline)].append(outline.url.url)
        for (_, label), urls in alike.items():
            for url in urls if urls[1:] else ():
                others = [other for other in urls[: MOST_RELATED + 1] if other != url]
                evidence = fact("same", len(urls), label)
                yield Finding(kind, url, (evidence,), tuple(others[:MOST_RELATED]))


def canonical_conflicts(survey: Survey, outlines: Sequence[Outline]) -> Iterator[Finding]:
    for url, named in ((one.url, one.tags.canonicals) for one in outlines if one.tags):
        facts = [fact("several", len(named))] if named[1:] else []
        if facts := facts or [one for target in named for one in _unfit(survey, url, target)]:
            related = tuple(named[:MOST_RELATED])
            yield Finding(FindingKind.CANONICAL_CONFLICT, url.url, tuple(facts), related)


def _unfit(survey: Survey, url: Url, canonical: str) -> Iterator[Fact]:
    target = survey.get(canonical)
    if target is None or target is url:
        return
    ours, theirs = survey.pages.get(url), survey.pages.get(target)
    if target.reason in NOT_INDEXABLE:
        yield fact("closed", target.url, target.reason)
    elif theirs and defers(target, theirs):
        yield fact("chained", target.url)
    elif ours and theirs and overlap(ours, theirs) < SAME_CONTENT:
        yield fact("different", target.url)
