"""What a page says of other pages: the places in them, and their languages."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from seospider.audit.checks.duplicates import NOT_INDEXABLE
from seospider.audit.findings import Fact, Finding, FindingKind, Verdict, Well, fact
from seospider.audit.reading import Outline
from seospider.audit.survey import Survey
from seospider.audit.tags import Tags, has_place
from seospider.audit.wording import table

MOST_NAMED = 5
_LANGUAGE_TAG = re.compile(r"([a-z]{2})(?:-[a-z]{4})?(?:-([a-z]{2}))?")


def bad_references(survey: Survey, outlines: Sequence[Outline]) -> Iterator[Verdict]:
    tags = {one.url.url: one.tags for one in outlines if one.tags}
    checks = {FindingKind.DEAD_FRAGMENT: dead_fragments, FindingKind.HREFLANG: bad_hreflang}
    for url in tags:
        for kind, check in checks.items():
            if facts := tuple(dict.fromkeys(check(survey, url, tags)))[:MOST_NAMED]:
                yield Finding(kind, url, facts)
            else:
                yield Well(kind, url, partial(_names_unread_pages, survey, tags, url))


def _names_unread_pages(survey: Survey, tags: Mapping[str, Tags], url: str, old: Finding) -> bool:
    named = dict(tags[url].fragments if old.kind is FindingKind.DEAD_FRAGMENT else ())
    named |= {page: code for code, page in tags[url].alternates}
    ends = (survey.store.urls.hops(known)[-1].url for known in map(survey.get, named) if known)
    return any(survey.is_ours(end) and end not in tags for end in ends)


def dead_fragments(survey: Survey, url: str, tags: Mapping[str, Tags]) -> Iterator[Fact]:
    dead = []
    for page, place in tags[url].fragments:
        known = survey.get(page)
        target = tags.get(survey.store.urls.hops(known)[-1].url) if known else None
        if target and not has_place(target, place):
            dead.append(f"{'' if page == url else page}#{place}")
    if dead:
        yield fact("first", dead[0])
    if others := dead[1:]:
        yield fact("others", len(others), " ".join(others[:MOST_NAMED]))


def bad_hreflang(survey: Survey, url: str, tags: Mapping[str, Tags]) -> Iterator[Fact]:
    pages = defaultdict(set)
    for code, page in tags[url].alternates:
        pages[code.lower()].add(page)
        target = survey.get(page)
        if not _is_a_language(code.lower()):
            yield fact("code", code)
        elif len(pages[code.lower()]) > 1:
            yield fact("twice", code)
        elif target and target.reason in NOT_INDEXABLE:
            yield fact("closed", page, target.reason)
        elif page in tags and not _names(tags[page], {url, *tags[url].canonicals}, tags[url]):
            yield fact("unreturned", page)


def _names(other: Tags, addresses: set[str], ours: Tags) -> bool:
    """A page that is reached at two addresses has the same annotations at both."""
    return other.alternates == ours.alternates or any(
        page in addresses for _, page in other.alternates
    )


def _is_a_language(code: str) -> bool:
    if not (parts := _LANGUAGE_TAG.fullmatch(code)):
        return code == "x-default"
    codes = table("languages")
    return parts[1] in codes["languages"].split() and parts[2] in (None, *codes["regions"].split())
