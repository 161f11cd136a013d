"""What the crawl has missed, and what the owner can do about it.

It all follows from the store as it stands, so a warning goes as soon as its cause does.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum

from seospider.core.errors import InputError
from seospider.core.folder import DataFolder
from seospider.core.page import LinkKind, Paging, Scripted
from seospider.core.site_config import SiteConfigs, sections_of, sites_under
from seospider.core.terminal import counted
from seospider.core.urls import bare, readable, site_of
from seospider.frontier.scope import Scope
from seospider.ingest.outages.health import OUTAGE_LIMIT
from seospider.store import Store
from seospider.store.seeds import Seed
from seospider.store.sites import Outage
from seospider.store.states import BY_HAND, READ, Reason, UrlClass
from seospider.store.urls import Url

ENOUGH = 0.8  # share of a list's stated size; its figures lag, and count rows with no link
MANY_REFUSALS = 10  # from this many on, refusing as many pages as it gives counts as blocking
MOST_ALIKE = 5  # warnings of one kind for one site

_WITH_HEADERS = "If the site is yours, give it `headers` in sites.toml."
_REFUSALS = {
    Reason.LOGIN: _WITH_HEADERS,
    Reason.CAPTCHA: "Raise DOWNLOAD_DELAY, or have its firewall let this machine in.",
    Reason.FAILED: f"If it opens in a browser, raise DOWNLOAD_DELAY. {_WITH_HEADERS}",
}
_FAILURES = (*_REFUSALS, Reason.GONE, Reason.PRIVATE_ADDRESS)
_ADVICE = _REFUSALS | {
    Reason.ROBOTS: "Have its owner allow `seospider` in robots.txt.",
    Reason.PRIVATE_ADDRESS: "",  # its detail says what to do
    Reason.TRAP: "Give the site a sitemap, or `submit` that page.",
    Reason.NOFOLLOW: "Give the site a sitemap, or `submit` that page.",
}
_RENDER_IT = 'Give the site a sitemap, or try render = "always" in sites.toml.'
# The states of a list's page that the owner has chosen, or that the next run will change.
_EXCUSES = BY_HAND | {
    Reason.NEW,
    Reason.RETRY,
    Reason.OUT_OF_SCOPE,
    Reason.TOO_DEEP,
    Reason.OVER_BUDGET,
    Reason.OFF_TOPIC,
    Reason.DROPPED,
}


class WarningKind(StrEnum):
    INDEX_UNAVAILABLE = "index-unavailable"
    DISK_NEARLY_FULL = "disk-nearly-full"
    INDEX_BEHIND = "index-behind"
    NO_RECENT_CRAWL = "no-recent-crawl"
    FILE_MISTAKE = "file-mistake"
    SITE_CONTESTED = "site-contested"
    INDEX_LEFT_BEHIND = "index-left-behind"
    PAGES_SHORTENED = "pages-shortened"
    SITE_DOWN = "site-down"
    SITE_BLOCKED = "site-blocked"
    SEED_UNREADABLE = "seed-unreadable"
    PAGES_FELL = "pages-fell"
    INCOMPLETE_LIST = "incomplete-list"
    EMPTY_COLUMN = "empty-column"
    NEEDS_JAVASCRIPT = "needs-javascript"
    PAGE_CUT = "page-cut"
    UNUSED_RULE = "unused-rule"


OF_ONE_PAGE = (
    WarningKind.INCOMPLETE_LIST,
    WarningKind.EMPTY_COLUMN,
    WarningKind.NEEDS_JAVASCRIPT,
    WarningKind.PAGE_CUT,
)
_OF_ONE_RULE = (WarningKind.UNUSED_RULE, WarningKind.FILE_MISTAKE)


@dataclass(frozen=True, slots=True)
class CrawlWarning:
    kind: WarningKind
    url: str
    evidence: str  # in few words, or in figures
    message: str  # with what to try

    @property
    def site(self) -> str:
        return self.url and site_of(self.url)

    @property
    def name(self) -> str:
        """An identifier that is stable while the trouble lasts, even if its example changes."""
        rule = self.evidence if self.kind in _OF_ONE_RULE else ""
        return f"{self.kind} {self.url if self.kind in OF_ONE_PAGE else self.site} {rule}"

    def as_dict(self) -> dict[str, str]:
        return {"kind": self.kind, "site": self.site, "url": self.url, "message": self.message}


def find_warnings(
    folder: DataFolder, store: Store, sites: Iterable[str] | None = None
) -> list[CrawlWarning]:
    """The crawl's warnings, the gravest first. A site that is only linked to gets none."""
    typed, outages = store.seeds.typed(), store.sites.outages()
    scope = Scope([*store.seeds.with_redirects(typed)])
    seeds = {site_of(url): url for url in reversed(scope.seeds)}
    warnings, starts = list(_unused_keys(folder, store, scope)), _starting_pages(typed)
    for site in sorted(store.sites.names() if sites is None else sites):
        kept = store.sites.record(site).searchable
        if site in outages and (kept or site in seeds):
            warnings.append(_down(seeds.get(site, f"http://{site}/"), outages[site], kept))
        elif scope.own_rules(site) and site not in outages:
            warnings += [*_blocked(store, site, kept)] or _unreadable(store, starts[site], outages)
        if kept or site in seeds:
            warnings += (
                *_lists(store, site),
                *_shells(store, site),
                *_cut(store, site),
                *_unused_selectors(store, site),
            )
    return sorted(warnings, key=lambda warning: list(WarningKind).index(warning.kind))


def abridged(warnings: Iterable[CrawlWarning]) -> list[CrawlWarning]:
    """A few of each kind for each site, the last of which counts the rest."""
    groups = defaultdict(list)
    for warning in warnings:
        groups[warning.kind, warning.site].append(warning)
    for group in groups.values():
        if (rest := len(group[MOST_ALIKE:])) and group[0].site:
            last = group[MOST_ALIKE - 1]
            more = f" The site has {rest:,} more like it, which `seospider audit` lists."
            group[MOST_ALIKE - 1 :] = [replace(last, message=last.message + more)]
    return [warning for group in groups.values() for warning in group]


def state_of(url: Url) -> str:
    return url.detail if url.reason is Reason.FAILED else f"{url.reason}: {url.detail}".strip(": ")


def _nearest_first(urls: Iterable[Url]) -> list[Url]:
    return sorted((url for url in urls if not url.is_history), key=lambda u: (u.depth, u.url))


def _down(url: str, outage: Outage, kept: int) -> CrawlWarning:
    since = datetime.fromtimestamp(outage.since)
    message = f"{site_of(url)} has been down since {since:%Y-%m-%d %H:%M}: {outage.trouble}."
    if kept:
        until = datetime.fromtimestamp(outage.since + OUTAGE_LIMIT)
        message += f" It keeps its {counted(kept, 'page')} until {until:%Y-%m-%d}."
    message += (
        f" Every run tries it again. If {readable(url)} opens in a browser, raise DOWNLOAD_DELAY,"
        " or check the site's `headers` in sites.toml."
    )
    return CrawlWarning(WarningKind.SITE_DOWN, url, outage.trouble, message)


def _blocked(store: Store, site: str, kept: int) -> Iterator[CrawlWarning]:
    """Warn if a site gives few pages or none. A working site may refuse some, too."""
    reasons = _REFUSALS if kept else (*_REFUSALS, Reason.ROBOTS, Reason.PRIVATE_ADDRESS)
    closed = _nearest_first(store.urls.of_site(site, reasons))
    if not closed or (kept and len(closed) < max(MANY_REFUSALS, kept)):
        return
    [(commonest, _)] = Counter(url.reason for url in closed).most_common(1)
    url = next(url for url in closed if url.reason is commonest)
    message = (
        f"{site} has given {counted(kept, 'page')}, and {counted(len(closed), 'URL')} could not be "
        f"read, such as {readable(url.url)} ({state_of(url)}). {_ADVICE[commonest]}"
    )
    yield CrawlWarning(WarningKind.SITE_BLOCKED, url.url, state_of(url), message.strip())


def _starting_pages(seeds: list[Seed]) -> defaultdict[str, list[str]]:
    """The seeds by site, less the pages that were only submitted."""
    starts = defaultdict(list)
    for seed in seeds:
        if not seed.submitted:
            starts[site_of(seed.url)].append(seed.url)
    return starts


def failure_of(url: Url) -> str:
    """The error that the URL gives in place of a page, or ""."""
    return url.failure or (state_of(url) if url.reason in _FAILURES else "")


def _unreadable(store: Store, seeds: list[str], down: Container[str]) -> Iterator[CrawlWarning]:
    for url in filter(None, map(store.urls.get, seeds)):
        end = store.urls.hops(url)[-1]
        if (failure := failure_of(end)) and site_of(end.url) not in down:
            message = (
                f"The seed {readable(url.url)} cannot be read ({failure}). It leads to no new "
                "pages, and those that nothing else leads to will go. If it has moved, crawl from "
                "its new address and `remove` this one."
            )
            yield CrawlWarning(WarningKind.SEED_UNREADABLE, url.url, failure, message)


def _unused_keys(folder: DataFolder, store: Store, scope: Scope) -> Iterator[CrawlWarning]:
    try:
        configs = folder.site_configs()
    except InputError as error:
        yield CrawlWarning(WarningKind.FILE_MISTAKE, "", folder.sites_file.name, str(error))
        return
    if configs.is_missing and store.access.rules():
        message = (
            f"{folder.sites_file} is missing, so its last rules on who sees what stay in force. "
            "Put it back, or make an empty one to lift them."
        )
        yield CrawlWarning(WarningKind.FILE_MISTAKE, "", folder.sites_file.name, message)
    yield from _idle_restrictions(store, configs)
    for key in configs.naming_none_of(filter(scope.rules_for, store.sites.names())):
        message = (
            f"In sites.toml, {key} names no site that is crawled. Check its spelling and its port."
        )
        yield CrawlWarning(
            WarningKind.UNUSED_RULE, f"http://{key.partition('/')[0]}/", key, message
        )


def _idle_restrictions(store: Store, configs: SiteConfigs) -> Iterator[CrawlWarning]:
    """Warn of restricting keys that match no URL, since a typo leaves pages in view."""
    rules = configs.access_rules.items()
    keys = {key for key, rule in rules if "/" in key and (rule.hide or rule.internal)}
    for site in sites_under(keys, store.sites.names()):
        keys.difference_update(*(sections_of(url.url) for url in store.urls.of_site(site, Reason)))
    crawled = set(map(bare, store.sites.with_pages()))
    for key in sorted(key for key in keys if key.partition("/")[0] in crawled):
        message = (
            f"In sites.toml, {readable(key)} covers no URL that is known, so it restricts nothing "
            "yet. Check its spelling and its capitals."
        )
        yield CrawlWarning(
            WarningKind.UNUSED_RULE, f"http://{key.partition('/')[0]}/", key, message
        )


def _unused_selectors(store: Store, site: str) -> Iterator[CrawlWarning]:
    for setting, selector, url in store.pages.unmatched(site):
        message = (
            f'In sites.toml, {setting} = "{selector}" matches nothing on {site}. '
            f"Try another with `seospider inspect --live {readable(url)}`."
        )
        yield CrawlWarning(WarningKind.UNUSED_RULE, url, selector, message)


def _shells(store: Store, site: str) -> Iterator[CrawlWarning]:
    for url in _nearest_first(store.urls.of_site(site, [Reason.JAVASCRIPT])):
        message = f"{readable(url.url)} is empty until its scripts have run. {_why(url.detail)}"
        yield CrawlWarning(WarningKind.NEEDS_JAVASCRIPT, url.url, url.detail, message)


def _cut(store: Store, site: str) -> Iterator[CrawlWarning]:
    cuts = store.pages.cut(site)
    for url in _nearest_first(store.urls.among(cuts)):
        message = (
            f"{readable(url.url)} was cut, so a search cannot find all that it holds. "
            f"Left out: {cuts[url.id]}. Publish it in smaller parts."
        )
        yield CrawlWarning(WarningKind.PAGE_CUT, url.url, cuts[url.id], message)


def _why(trouble: str) -> str:
    if trouble.startswith("rendered"):
        return f"It was {trouble}. `submit` it to try again, or give the site a sitemap."
    return f"It was {trouble}." if trouble else "See docs/rendering.md."


def _lists(store: Store, site: str) -> Iterator[CrawlWarning]:
    lists, seen = store.pages.lists(site), set[int]()
    telling = (id_ for id_, paging in lists.items() if paging.pages != 1 or paging.scripted)
    for first in _nearest_first(store.urls.among(telling)):
        paging = lists[first.id]
        if first.id in seen or first.reason.url_class is UrlClass.WAITING:
            continue
        if paging.scripted is Scripted.CONTENT:
            message = (
                f"{readable(first.url)} leads nowhere without its scripts. {_why(paging.trouble)}"
            )
            yield CrawlWarning(WarningKind.EMPTY_COLUMN, first.url, paging.trouble, message)
        elif paging.scripted is not Scripted.PERHAPS:
            pages, linked = pages_of_list(store, first)
            seen.update(page.id for page in pages)
            if not any(
                p.reason in _EXCUSES or (p.reason is Reason.GONE and p.id in linked) for p in pages
            ):
                yield from _shortfall(store, pages, lists)


def pages_of_list(store: Store, first: Url) -> tuple[list[Url], set[int]]:
    """All the pages that a list's pager leads to, and the ids of those not merely guessed."""
    pages, linked, known = [first], set[int](), {first.id}
    for page in pages:
        onward = store.links.pager_of(page.id)
        if page.reason is Reason.REDIRECT:
            kind = LinkKind.PAGER if page.id in linked else LinkKind.GUESS
            onward = [(edge.target, kind) for edge in store.links.out_of(page.id)]
        linked.update(id_ for id_, kind in onward if kind is LinkKind.PAGER)
        if new := {id_ for id_, _ in onward} - known:
            known |= new
            pages += sorted(store.urls.among(new), key=lambda url: (len(url.url), url.url))
    return pages, linked


def _shortfall(store: Store, pages: list[Url], lists: dict[int, Paging]) -> Iterator[CrawlWarning]:
    first, said = pages[0], lists[pages[0].id]
    read = [page.id for page in pages if page.reason in (*READ, Reason.FEED)]
    reached = sum(lists[id_].pages_read if id_ in lists else 1 for id_ in read)
    turned_to_end = said.partial and not said.scripted
    if turned_to_end or (said.pages and reached >= ENOUGH * said.pages):
        return
    rows = store.links.count_rows(read)
    if said.items and rows >= ENOUGH * said.items:
        return
    if said.pages:
        evidence = f"{reached}/{said.pages}"
        finding = f"says that it has {counted(said.pages, 'page')}, and we reached {reached:,}"
    elif said.items:
        evidence = f"{rows}/{said.items}"
        finding = f"says that it has {counted(said.items, 'item')}, and we found {rows:,} at most"
    elif said.scripted:
        evidence, finding = f"{reached}/?", f"has more pages than the {reached:,} that we reached"
    else:
        return
    if said.scripted:
        advice = f"Its pager needs JavaScript. {_why(said.trouble)}"
    elif closed := next((page for page in pages if page.reason in _ADVICE), None):
        advice = (
            f"{readable(closed.url)} was not read ({state_of(closed)}). {_ADVICE[closed.reason]}"
        )
    else:
        advice = _RENDER_IT
    message = f"The list at {readable(first.url)} {finding}. {advice}".strip()
    yield CrawlWarning(WarningKind.INCOMPLETE_LIST, first.url, evidence, message)
