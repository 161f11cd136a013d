"""Links that are dead, or that go a long way round. Each finding names the pages that have them."""

import math
from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from datetime import date
from functools import partial

from seospider.audit.findings import MOST_RELATED, Fact, Finding, FindingKind, Verdict, Well, fact
from seospider.audit.survey import Survey
from seospider.audit.unfetched import Unfetched, is_a_link
from seospider.core.urls import site_of
from seospider.ingest.verdict import NOT_HTTP
from seospider.store.checks import Check, Result
from seospider.store.states import LEADS_ON, READ, Reason
from seospider.store.urls import TO_A_WALL, Url

_WORKING = (*LEADS_ON, Reason.UNREADABLE, Reason.NOT_A_DOCUMENT)
_TURNED_AWAY = (Reason.CAPTCHA, Reason.LOGIN, TO_A_WALL, "HTTP 401")  # where a visitor gets through


def _is_a_loop(url: Url) -> bool:
    """As far as one URL shows: it leads to itself, or comes after too many redirects."""
    return url.reason is Reason.FAILED and "redirects" in url.detail and url.detail != NOT_HTTP


def _pages_leading_to(survey: Survey, url: Url) -> tuple[list[str], str | None]:
    """The pages and sitemaps that name it or a redirect to it, and one such redirect."""
    pages, through, targets = dict[str, None](), None, [url]
    for target in targets:
        sources = survey.sources(target)
        named = [source.url for source in sources if source.reason is not Reason.REDIRECT]
        named += filter(None, [survey.store.mentions.listing(target.url)])
        pages |= dict.fromkeys(named)
        through = through or (target.url if named and target is not url else None)
        targets += (one for one in sources if one.reason is Reason.REDIRECT and one not in targets)
    return [*pages], through


def _at_fault(
    kind: FindingKind, url: str, pages: Iterable[str], *facts: Fact, at: float | None = None
) -> Iterator[Finding]:
    if linking := tuple(pages):
        yield Finding(kind, url, facts, linking[:MOST_RELATED], linking, checked_at=at)


def _failure_of(url: Url) -> list[Fact]:
    if url.failure.startswith(_TURNED_AWAY):
        return []
    if url.failure:
        return [fact("gives", url.failure), fact("kept")]
    if url.reason not in (Reason.GONE, Reason.FAILED) or _is_a_loop(url) or url.detail == NOT_HTTP:
        return []
    return [fact("gives", url.detail or f"HTTP {url.status}, soft 404")]


def dead_links(survey: Survey, unreadable_sites: Collection[str]) -> Iterator[Finding]:
    """On a site that is down or turns the spider away, an error says nothing about the link."""
    for url in survey.current:
        excused = url.reason is not Reason.GONE and site_of(url.url) in unreadable_sites
        if (facts := _failure_of(url)) and is_a_link(url.url) and not excused:
            pages, through = _pages_leading_to(survey, url)
            facts += [fact("through", through)] if through else []
            yield from _at_fault(FindingKind.DEAD_LINK, url.url, pages, *facts)


def dead_when_checked(
    survey: Survey, unfetched: Mapping[str, Unfetched], checks: Mapping[str, Check], since: float
) -> Iterator[Verdict]:
    """An answer from before `since` is given with its date."""
    for address, (use, _, loaded_by) in unfetched.items():
        if (check := checks.get(address)) and check.result is Result.ALIVE:
            yield Well(FindingKind.DEAD_LINK, address, at=check.at)
        elif check and check.result is Result.DEAD:
            url = survey.get(address)
            linking, through = _pages_leading_to(survey, url) if url else ([], None)
            facts = [fact("gives", check.trouble), *([fact(use)] if use else [])]
            facts += [fact("through", through)] if through else []
            facts += [fact("dated", date.fromtimestamp(check.at))] * (check.at < since)
            pages = dict.fromkeys([*loaded_by, *linking])
            yield from _at_fault(FindingKind.DEAD_LINK, address, pages, *facts, at=check.at)


def redirects(survey: Survey) -> Iterator[Finding]:
    starts = [url for url in survey.current if url.reason is Reason.REDIRECT or _is_a_loop(url)]
    continued = {survey.get(url.detail) for url in starts if url.reason is Reason.REDIRECT}
    told: set[Url] = set()
    # The starts of chains come first. What is left after them are closed loops.
    for start in sorted(starts, key=continued.__contains__):
        _, *hops = survey.store.urls.hops(start)
        end = hops[-1] if hops else start
        is_endless = _is_a_loop(end) or (end.reason is Reason.REDIRECT and survey.get(end.detail))
        if (is_endless or hops[1:]) and start not in told and survey.covers(start.url):
            told.update(hops)
            evidence = fact("loop") if is_endless else fact("hops", len(hops))
            pages = tuple(_pages_leading_to(survey, start)[0])
            related = tuple(hop.url for hop in hops[:MOST_RELATED])
            yield Finding(FindingKind.REDIRECT_CHAIN, start.url, (evidence,), related, pages)
        elif end.reason in READ and not end.failure:
            linking = (
                one.url for one in survey.sources(start) if one.reason is not Reason.REDIRECT
            )
            evidence = fact("target", end.url)
            yield from _at_fault(FindingKind.REDIRECTED_LINK, start.url, linking, evidence)


def working(survey: Survey) -> Iterator[Well]:
    """The addresses that lead to a page."""
    for url in (url for url in survey.current if url.reason in (*_WORKING, Reason.REDIRECT)):
        *hops, end = survey.store.urls.hops(url)
        if end.reason in _WORKING and not end.failure:
            yield Well(FindingKind.DEAD_LINK, url.url, partial(_may_be_a_notice, survey, end))
            kinds = (FindingKind.REDIRECT_CHAIN, FindingKind.REDIRECTED_LINK)
            yield from (Well(kind, url.url) for kind in kinds[: max(2 - len(hops), 0)])


def _may_be_a_notice(survey: Survey, end: Url, _: Finding) -> bool:
    """The crawler has no earlier page at a dead address, and so doubts nothing that it gives."""
    return survey.says_little(end)


def unlinked(
    survey: Survey, earlier: Iterable[Finding], unfetched: Container[str], read: Container[str]
) -> Iterator[Well]:
    """The links that have been taken off all the pages that had them, given the pages `read`."""

    def has_lost_it(page: str) -> bool:
        if (url := survey.get(page)) is None:  # a sitemap, or a page that the site has dropped
            return survey.is_complete(page) and not survey.is_kept_out(page)
        return bool(survey.read_at(page)) and (page in read or url.reason not in READ)

    for old in earlier:
        url = survey.get(old.url)
        is_named = url and any(map(survey.covers, _pages_leading_to(survey, url)[0]))
        is_hidden_from_us = old.url in unfetched or survey.is_kept_out(old.url)
        if old.linked_from and not (is_named or is_hidden_from_us):
            yield Well(
                old.kind, old.url, lambda old: not all(map(has_lost_it, old.pages)), math.inf
            )
