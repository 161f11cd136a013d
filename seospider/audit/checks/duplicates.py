"""Pages that repeat one another, or that name the wrong one as canonical."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from operator import attrgetter

from seospider.audit.findings import MOST_RELATED, Fact, Finding, FindingKind, Verdict, Well, fact
from seospider.audit.reading import Outline
from seospider.audit.survey import Survey
from seospider.core.urls import bare, origin_of, site_of
from seospider.indexer.digests import overlap, place_of
from seospider.indexer.duplicates import defers
from seospider.store.states import Reason
from seospider.store.urls import Url

SAME_CONTENT = 0.6  # overlap with its canonical page, which may have been fetched an edit later
NOT_INDEXABLE = (Reason.GONE, Reason.FAILED, Reason.REDIRECT, Reason.NOINDEX, Reason.ROBOTS)
_COPIES = (FindingKind.DUPLICATE_CONTENT, FindingKind.TWIN)
_LABELS = {
    FindingKind.DUPLICATE_TITLE: attrgetter("html_title"),
    FindingKind.DUPLICATE_DESCRIPTION: attrgetter("description"),
}


def copies(survey: Survey, outlines: Sequence[Outline]) -> Iterator[Verdict]:
    """A page that names another as canonical has said what it is."""
    originals = {one.url: survey.original_of(one.url) for one in outlines if not one.defers}
    same_body = defaultdict(list)
    for one in outlines:
        if one.body and originals.get(one.url) == one.url:
            same_body[site_of(one.url.url), one.body].append(one.url)
    for urls in same_body.values():
        originals |= dict.fromkeys(urls, survey.original_among(urls)) if urls[1:] else {}
    first_at: dict[tuple[int, str], Url] = {}
    for url, original in sorted(originals.items(), key=lambda pair: pair[0] != pair[1]):
        twin = first_at.setdefault((original.id, bare(url.url)), url)
        if twin != url:
            evidence = fact("origin", origin_of(url.url), origin_of(twin.url))
            yield Finding(FindingKind.TWIN, url.url, (evidence,), (twin.url,))
        elif place_of(url.url) != place_of(original.url):
            evidence = fact("copy", original.url)
            yield Finding(FindingKind.DUPLICATE_CONTENT, url.url, (evidence,), (original.url,))

    def may_be_paired_still(old: Finding) -> bool:
        """The other page may be out of sight, or be the copy now."""
        ours = (url := survey.get(old.url)) and originals.get(url)
        theirs = (originals.get(other) for other in map(survey.get, old.related) if other)
        return bool(ours) and (ours in theirs or not all(map(survey.read_at, old.related)))

    for url in (*(one.url for one in outlines), *survey.having(Reason.REDIRECT)):
        if originals.get(url, url) == url:
            yield from (Well(kind, url.url, may_be_paired_still) for kind in _COPIES)


def repeated_labels(survey: Survey, outlines: Sequence[Outline]) -> Iterator[Verdict]:
    pages = [one for one in outlines if one.page_type]
    for kind, label_of in _LABELS.items():
        alike, labels = defaultdict(list), {one.url.url: label_of(one) for one in pages}
        for one in pages:
            if label_of(one) and not one.defers and survey.original_of(one.url) == one.url:
                alike[site_of(one.url.url), label_of(one)].append(one.url.url)
        for (_, label), urls in alike.items():
            for url in urls if urls[1:] else ():
                others = [other for other in urls[: MOST_RELATED + 1] if other != url]
                evidence = fact("same", len(urls), label)
                yield Finding(kind, url, (evidence,), tuple(others[:MOST_RELATED]))
        doubts = partial(_may_share_still, survey, labels)
        yield from (Well(kind, urls[0], doubts) for urls in alike.values() if not urls[1:])
        yield from (Well(kind, one.url.url) for one in pages if one.defers)


def _may_share_still(survey: Survey, labels: Mapping[str, str], old: Finding) -> bool:
    """The others may be out of sight, or only be counted as its copies now."""
    if survey.mask.over(labels.get(old.url, "")) not in (one[-1] for one in old.facts):
        return False
    return any(not survey.read_at(url) or labels.get(url) == labels[old.url] for url in old.related)


def canonical_conflicts(survey: Survey, outlines: Sequence[Outline]) -> Iterator[Verdict]:
    kind = FindingKind.CANONICAL_CONFLICT
    for url, named in ((one.url, one.tags.canonicals) for one in outlines if one.tags):
        facts = [fact("several", len(named))] if named[1:] else []
        if facts := facts or [one for target in named for one in _unfit(survey, url, target)]:
            yield Finding(kind, url.url, tuple(facts), tuple(named[:MOST_RELATED]))
        elif all(map(survey.read_at, named)):
            yield Well(kind, url.url)


def _unfit(survey: Survey, url: Url, canonical: str) -> Iterator[Fact]:
    target = survey.get(canonical)
    if target is None or target == url:
        return
    ours, theirs = survey.pages.get(url), survey.pages.get(target)
    if target.reason in NOT_INDEXABLE:
        yield fact("closed", target.url, target.reason)
    elif theirs and defers(target, theirs):
        yield fact("chained", target.url)
    elif ours and theirs and overlap(ours, theirs) < SAME_CONTENT:
        yield fact("different", target.url)
