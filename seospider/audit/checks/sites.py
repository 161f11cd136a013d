"""What keeps a spider from a site, or from a part of one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from seospider.admin.warnings import WarningKind, failure_of, find_warnings, pages_of_list, state_of
from seospider.audit.findings import (
    Fact,
    Finding,
    FindingKind,
    Severity,
    Verdict,
    Well,
    fact,
    verdict,
)
from seospider.audit.graph import UNREACHED
from seospider.audit.survey import Survey, trap_of
from seospider.core.urls import origin_of, site_of
from seospider.frontier.robots import Robots, parse_robots
from seospider.store.states import READ, Reason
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
            # What a script loads may well be there for visitors, so it is only out of our sight.
            is_a_guess = kind is FindingKind.EMPTY_COLUMN or warning.evidence.endswith("/?")
            grade = Severity.MEDIUM if is_a_guess else None
            yield Finding(kind, warning.url, (fact("warning", *values),), grade=grade)
    for seed in survey.store.seeds.typed():
        site = site_of(seed.url)
        if survey.covers(seed.url) and site not in troubled and not seed.submitted:
            yield from _unreadable_seed(survey, seed.url)


def reached(survey: Survey) -> Iterator[Well]:
    """What the crawl has got to. Where it has warnings too, those are findings still."""

    def has_unread_pages(old: Finding) -> bool:
        url = survey.get(old.url)
        pages, linked = pages_of_list(survey.store, url) if url else ([], set())
        return any(page.reason not in READ or page.failure for page in pages if page.id in linked)

    for url in survey.having(*READ, Reason.REDIRECT):
        if survey.store.urls.hops(url)[-1].reason in READ:
            yield from (Well(kind, url.url) for kind in UNREADABLE_SITE)
        if url.reason is Reason.INDEXED:
            yield from (Well(kind, url.url) for kind in (FindingKind.NOINDEX, FindingKind.PAGE_CUT))
            yield Well(FindingKind.INCOMPLETE_LIST, url.url, has_unread_pages)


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


def blocked_pages(survey: Survey, agent: str | None) -> Iterator[Verdict]:
    """By the robots.txt that we hold, read as `agent` would read it."""
    files: dict[str, Robots] = {}
    for url in survey.urls:
        origin = origin_of(url.url)
        if agent and origin not in files:
            file = survey.store.sites.robots(origin)
            files[origin] = parse_robots(file.body if file else b"", origin, agent)
        ours = url.detail if url.reason is Reason.ROBOTS else ""
        if rule := files[origin].forbidding(url.url) if agent else ours:
            yield _about(survey, FindingKind.BLOCKED, url, fact("rule", rule))
        else:
            yield Well(FindingKind.BLOCKED, url.url)


def spider_traps(survey: Survey, earlier: Iterable[Finding]) -> Iterator[Verdict]:
    families = defaultdict(list)
    for url in survey.having(Reason.TRAP):
        families[trap_of(url)].append(url)
    for family in families.values():
        yield _about(survey, FindingKind.TRAP, family[0], fact("endless", len(family)))
    for old in (old for old in earlier if old.kind is FindingKind.TRAP):
        example = survey.get(old.url)
        is_left = (example and trap_of(example) in families) or survey.is_kept_out(old.url)
        if survey.is_complete(old.url) and not is_left:
            yield Well(
                old.kind, old.url, at=next(filter(None, map(survey.read_at, old.related)), None)
            )


def hard_to_reach(survey: Survey) -> Iterator[Verdict]:
    """Only a whole crawl can tell that there is no path, or no shorter one."""
    for url in survey.having(Reason.INDEXED):
        if survey.is_in_a_trap(url):
            continue
        slow = [fact("seconds", f"{url.seconds:.1f}")] if url.seconds and url.seconds > SLOW else []
        yield verdict(FindingKind.SLOW_PAGE, url.url, slow)
        if (clicks := int(survey.clicks[url.id])) != UNREACHED:
            yield Well(FindingKind.ORPHAN, url.url)
        if 0 <= clicks <= DEEP:
            yield Well(FindingKind.DEEP_PAGE, url.url)
        elif survey.is_complete(url.url) and clicks == UNREACHED:
            yield _about(survey, FindingKind.ORPHAN, url, fact("unreached"))
        elif survey.is_complete(url.url):
            yield _about(survey, FindingKind.DEEP_PAGE, url, fact("clicks", clicks))
