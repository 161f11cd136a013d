"""Findings that follow from the states of URLs and the links between them."""

from collections import defaultdict
from collections.abc import Iterator

from seospider.admin.warnings import WarningKind, find_warnings
from seospider.audit.findings import Finding, FindingKind
from seospider.audit.graph import UNREACHED
from seospider.audit.survey import Survey, trap_of
from seospider.core.folder import DataFolder
from seospider.core.urls import origin_of
from seospider.frontier.robots import Robots, parse_robots
from seospider.store.states import Reason
from seospider.store.urls import Url

DEEP = 4  # clicks; spiders visit what lies deeper less often
SLOW = 1.5  # seconds to the first byte; Baidu asks for the whole first screen in that time


def _linked(survey: Survey, kind: FindingKind, url: Url, value: str = "") -> Finding:
    return Finding(kind, url.url, value, survey.linking(url), survey.store.links.count_into(url.id))


def missed(folder: DataFolder, survey: Survey) -> Iterator[Finding]:
    """The crawl's warnings about the site. `closed_pages` has those that need JavaScript."""
    for warning in find_warnings(folder, survey.store, survey.sites):
        if warning.kind not in (WarningKind.NEEDS_JAVASCRIPT, WarningKind.UNUSED_RULE):
            yield Finding(FindingKind(warning.kind), warning.url, warning.evidence)


def dead_links(survey: Survey) -> Iterator[Finding]:
    for url in survey.having(Reason.GONE, Reason.FAILED):
        if not _redirects(url):
            finding = _linked(
                survey, FindingKind.DEAD_LINK, url, url.detail or f"HTTP {url.status}, soft 404"
            )
            if finding.related:
                yield finding


def _redirects(url: Url) -> bool:
    return url.reason is Reason.REDIRECT or (
        url.reason is Reason.FAILED and url.status in range(300, 400)
    )


def redirect_chains(survey: Survey) -> Iterator[Finding]:
    redirects = [url for url in survey.urls if _redirects(url)]
    onward = {url.id: survey.get(url.detail) for url in redirects if url.reason is Reason.REDIRECT}
    continued = {url.id for url in onward.values() if url}
    told: set[int] = set()
    # The starts of chains come first. What is left after them are closed loops.
    for start in sorted(redirects, key=lambda url: url.id in continued):
        if start.id in told:
            continue
        hops, url = [start], onward.get(start.id)
        while url and url not in hops:
            hops.append(url)
            url = onward.get(url.id)
        told.update(hop.id for hop in hops)
        endless = url is not None or (hops[-1].reason is Reason.FAILED and _redirects(hops[-1]))
        if endless or len(hops) > 2:
            value = "∞" if endless else str(len(hops) - 1)
            yield Finding(
                FindingKind.REDIRECT_CHAIN,
                start.url,
                value,
                tuple(hop.url for hop in hops[1:]),
                endless,
            )


def closed_pages(survey: Survey) -> Iterator[Finding]:
    for url in survey.having(Reason.NOINDEX):
        yield _linked(survey, FindingKind.NOINDEX, url)
    for url in survey.having(Reason.JAVASCRIPT):
        yield _linked(survey, FindingKind.JAVASCRIPT_ONLY, url)


def blocked_pages(survey: Survey, agent: str | None) -> Iterator[Finding]:
    """By the robots.txt that we hold, read as `agent` would read it."""
    files: dict[str, Robots] = {}
    for url in survey.urls if agent else survey.having(Reason.ROBOTS):
        origin = origin_of(url.url)
        if agent and origin not in files:
            file = survey.store.sites.robots(origin)
            files[origin] = parse_robots(file.body if file else b"", origin, agent)
        if rule := files[origin].forbidding(url.url) if agent else url.detail:
            yield _linked(survey, FindingKind.BLOCKED, url, rule)


def spider_traps(survey: Survey) -> Iterator[Finding]:
    families = defaultdict(list)
    for url in survey.having(Reason.TRAP):
        families[trap_of(url)].append(url)
    for first, *others in families.values():
        yield Finding(
            FindingKind.TRAP, first.url, str(1 + len(others)), survey.linking(first), len(others)
        )


def hard_to_reach(survey: Survey) -> Iterator[Finding]:
    """Only a whole crawl can tell that there is no path, or no shorter one."""
    for url in survey.having(Reason.INDEXED):
        if survey.is_in_a_trap(url):
            continue
        if url.seconds and url.seconds > SLOW:
            yield Finding(FindingKind.SLOW_PAGE, url.url, f"{url.seconds:.1f}", (), url.seconds)
        clicks = int(survey.clicks[url.id])
        if survey.is_complete(url) and clicks == UNREACHED:
            yield _linked(survey, FindingKind.ORPHAN, url)
        elif survey.is_complete(url) and clicks > DEEP:
            yield Finding(FindingKind.DEEP_PAGE, url.url, str(clicks), survey.linking(url), clicks)
