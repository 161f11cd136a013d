"""What keeps a spider from a site, or from a part of one."""

from collections import defaultdict
from collections.abc import Iterator

from seospider.admin.warnings import WarningKind, failure_of, find_warnings, state_of
from seospider.audit.findings import Fact, Finding, FindingKind, fact
from seospider.audit.graph import UNREACHED
from seospider.audit.survey import Survey, trap_of
from seospider.core.urls import origin_of, site_of
from seospider.frontier.robots import Robots, parse_robots
from seospider.store.states import Reason
from seospider.store.urls import Url

DEEP = 4  # clicks; spiders visit what lies deeper less often
SLOW = 1.5  # seconds to the first byte; Baidu asks for the whole first screen in that time
UNREADABLE_SITE = (FindingKind.SITE_DOWN, FindingKind.SITE_BLOCKED)
_NOT_TAKEN_OVER = (
    WarningKind.NEEDS_JAVASCRIPT,  # see `closed_pages`
    WarningKind.SEED_UNREADABLE,  # see `_unreadable_seed`, which asks for more
    WarningKind.UNUSED_RULE,
    WarningKind.FILE_MISTAKE,
)
_NO_TEXT = (Reason.JAVASCRIPT, Reason.UNREADABLE, Reason.NOT_A_DOCUMENT, Reason.RETRY)


def _about(survey: Survey, kind: FindingKind, url: Url, evidence: Fact) -> Finding:
    return Finding(kind, url.url, (evidence,), survey.linking(url))


def missed(survey: Survey) -> Iterator[Finding]:
    """The crawl's warnings."""
    troubled = set()
    for warning in find_warnings(survey.folder, survey.store, survey.sites):
        if warning.kind not in _NOT_TAKEN_OVER:
            kind = FindingKind(warning.kind)
            troubled.update([warning.site] * (kind in UNREADABLE_SITE))
            values = [warning.evidence] * (kind is not FindingKind.EMPTY_COLUMN)
            yield Finding(kind, warning.url, (fact("warning", *values),))
    for seed in survey.store.seeds.typed():
        site = site_of(seed.url)
        if survey.covers(seed.url) and site not in troubled and not seed.submitted:
            yield from _unreadable_seed(survey, seed.url)


def _unreadable_seed(survey: Survey, address: str) -> Iterator[Finding]:
    if url := survey.get(address):
        end = survey.store.urls.hops(url)[-1]
        is_bare = not survey.store.sites.record(site_of(end.url)).searchable
        leads_nowhere = end.reason in (Reason.REDIRECT, *_NO_TEXT * is_bare)
        if trouble := failure_of(end) or (state_of(end) if leads_nowhere else ""):
            yield Finding(FindingKind.SITE_BLOCKED, url.url, (fact("entry", trouble),))


def closed_pages(survey: Survey) -> Iterator[Finding]:
    for url in survey.having(Reason.NOINDEX):
        yield _about(survey, FindingKind.NOINDEX, url, fact("marked"))
    for url in survey.having(Reason.JAVASCRIPT):
        yield _about(survey, FindingKind.JAVASCRIPT_ONLY, url, fact("empty"))


def blocked_pages(survey: Survey, agent: str | None) -> Iterator[Finding]:
    """By the robots.txt that we hold, read as `agent` would read it."""
    files: dict[str, Robots] = {}
    for url in survey.urls if agent else survey.having(Reason.ROBOTS):
        origin = origin_of(url.url)
        if agent and origin not in files:
            file = survey.store.sites.robots(origin)
            files[origin] = parse_robots(file.body if file else b"", origin, agent)
        if rule := files[origin].forbidding(url.url) if agent else url.detail:
            yield _about(survey, FindingKind.BLOCKED, url, fact("rule", rule))


def spider_traps(survey: Survey) -> Iterator[Finding]:
    families = defaultdict(list)
    for url in survey.having(Reason.TRAP):
        families[trap_of(url)].append(url)
    for family in families.values():
        yield _about(survey, FindingKind.TRAP, family[0], fact("endless", len(family)))


def hard_to_reach(survey: Survey) -> Iterator[Finding]:
    """Only a whole crawl can tell that there is no path, or no shorter one."""
    for url in survey.having(Reason.INDEXED):
        if survey.is_in_a_trap(url):
            continue
        if url.seconds and url.seconds > SLOW:
            yield Finding(FindingKind.SLOW_PAGE, url.url, (fact("seconds", f"{url.seconds:.1f}"),))
        clicks = int(survey.clicks[url.id])
        if survey.is_complete(url.url) and clicks == UNREACHED:
            yield _about(survey, FindingKind.ORPHAN, url, fact("unreached"))
        elif survey.is_complete(url.url) and clicks > DEEP:
            yield _about(survey, FindingKind.DEEP_PAGE, url, fact("clicks", clicks))
