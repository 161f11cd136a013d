"""Canaries: known pages, fetched to learn whether their site works. They are not stored."""

from collections import deque
from dataclasses import dataclass, replace
from enum import Enum, auto

from seospider.core.page import Page, PageType
from seospider.core.text import fingerprint
from seospider.core.urls import key, site_of
from seospider.frontier.scope import Scope
from seospider.ingest.outages.health import MASS_COUNT, Group, Health
from seospider.ingest.outages.summary import Kind, Summary, summary_of_page
from seospider.ingest.recrawl.changes import is_replaced
from seospider.ingest.verdict import Reading
from seospider.store import Store
from seospider.store.states import Reason
from seospider.store.urls import Url

ENOUGH = 4  # failed canaries that end a check, when not even the home page works
LINKS_TRIED = 3  # links followed from a seed page whose text has been replaced
MOST_HOPS = 5  # redirects followed


class Diagnosis(Enum):
    WORKING = auto()
    ARTICLES_FAILING = auto()  # only the site's home page or lists respond as before
    OUTAGE = auto()


@dataclass(frozen=True, slots=True)
class Canary:
    address: str
    page: Page | None = None  # the stored page, without the site's template
    links: frozenset[str] = frozenset()  # the keys that the stored page links to
    is_seed: bool = False
    redirects: tuple[Group, ...] = ()  # the responses that led to `address`
    began_at: str = ""  # the address before those redirects

    @property
    def is_article(self) -> bool:
        return (
            not self.is_seed and self.page is not None and self.page.page_type is PageType.CONTENT
        )

    def is_telling(self, health: Health) -> bool:
        """Whether this canary's response could show anything about the site."""
        if self.page is None:
            return True
        summary = summary_of_page(self.address, self.page)
        # A stored notice helps only if it is the seed's, and other URLs give it too.
        if summary.sounds_like_outage:
            return self.is_seed and health.is_suspect(summary)
        return self.is_seed or not (
            health.is_suspect(summary) or health.is_suspect_target(self.address)
        )


class Check:
    """One round of canaries for one site."""

    def __init__(self, canaries: list[Canary], health: Health, scope: Scope) -> None:
        self._health, self._scope = health, scope
        self._queue = deque(canaries)
        self._holds_one_page = len({canary.page and canary.page.text for canary in canaries}) == 1
        self._links: dict[str, None] = {}  # of the pages that were replaced
        self._asked: set[str] = set()
        self._moved_to: set[str] = set()  # the sites that the seed redirects to
        self._failed: list[Group] = []  # the responses of the canaries that we had a page for
        self._others: list[Group] = []
        self._article_works = self._hub_works = False
        self.current = self._queue.popleft()

    def observe(self, reading: Reading) -> Diagnosis | None:
        """Take in the response to `current`. None means that there is a new `current` to fetch."""
        canary, summary, page = self.current, reading.summary, reading.page
        self._asked.add(key(canary.address))
        if reading.verdict.reason is Reason.REDIRECT and self._follow(
            reading.verdict.detail, summary
        ):
            return None
        read = page if summary.kind is Kind.PAGE else None
        if not (read and canary.page) or is_replaced(
            canary.address, canary.page, read, canary.links
        ):
            self._note_failure(canary, summary, read)
        elif not self._health.is_suspect(
            summary
        ):  # the home page is suspect if every URL serves it
            self._health.note_good(key(canary.address), summary, is_article=False)
            self._hub_works, self._article_works = True, canary.is_article
            for group in canary.redirects if canary.is_article else ():
                group.is_move = True
        elif summary.sounds_like_outage:  # the stored page is itself an outage notice
            self._note_failure(canary, summary, None)
        return self._advance()

    def _follow(self, target: str, summary: Summary) -> bool:
        canary, site = self.current, site_of(target)
        if canary.is_seed:
            self._moved_to.add(site)
        allowed = site in self._moved_to or self._scope.judge(key(target), 0) is Reason.NEW
        loops = any(hop.summary.is_like(summary) for hop in canary.redirects)
        if not allowed or loops or len(canary.redirects) >= MOST_HOPS:
            return False
        group = self._health.group(key(canary.address), summary)
        self.current = replace(
            canary,
            address=target,
            redirects=(*canary.redirects, group),
            began_at=canary.began_at or canary.address,
        )
        return True

    def _note_failure(self, canary: Canary, summary: Summary, page: Page | None) -> None:
        # A page that several canaries are redirected to is one response at several addresses.
        group = self._health.group(key(canary.began_at or canary.address), summary)
        (self._failed if canary.page or canary.is_seed else self._others).append(group)
        if page and canary.is_seed:
            site = site_of(canary.address)
            own = (link.url for link in page.links if site_of(link.url) == site)
            self._links |= {
                url: None for url in own if self._scope.judge(key(url), 0) is Reason.NEW
            }

    def _advance(self) -> Diagnosis | None:
        if self._article_works:
            return Diagnosis.WORKING
        links = (url for url in self._links if key(url) not in self._asked)
        if self._queue and (self._hub_works or len(self._failed) < ENOUGH):
            self.current = self._queue.popleft()
        elif not self._hub_works and len(self._others) < LINKS_TRIED and (url := next(links, None)):
            self.current = Canary(url)
        else:
            return self._conclude()
        return None

    def _conclude(self) -> Diagnosis:
        groups = {*self._failed, *self._others, *(c.group for c in self._health.pending.values())}
        distinct_pages = sum(
            group.summary.kind is Kind.PAGE
            and len(group.urls) == 1
            and not group.summary.sounds_like_outage
            for group in groups
        )
        # A rebuilt site has none of its old pages either, but its new ones are all different.
        if distinct_pages >= (1 if self._holds_one_page else 2) or not self._failed:
            return Diagnosis.WORKING
        blocked = all(map(self._health.blocks_new_pages, self._failed))
        return Diagnosis.ARTICLES_FAILING if self._hub_works and not blocked else Diagnosis.OUTAGE

    @property
    def trouble(self) -> str:
        summary = self._failed[-1].summary
        return (
            summary.description
            if summary.is_error
            else f"{summary.description} in place of its pages"
        )


def choose_canaries(
    store: Store, scope: Scope, site: str, latest_good: str | None, now: float
) -> list[Url]:
    """Choose an article, a seed, a list, then more articles, preferring those that worked."""
    drawn = store.schedule.draw(site, fingerprint(str(now // 3600)), 3 * MASS_COUNT)
    drawn.sort(key=lambda row: any((row[1].pending_since, row[1].lost_at, row[1].delisted_at)))
    latest = store.urls.get(latest_good) if latest_good else None
    articles, lists = [latest] if latest else [], list[Url]()
    for id_, recrawl in drawn:
        (articles if recrawl.page_type is PageType.CONTENT else lists).append(store.urls.by_id(id_))
    seeds = filter(None, (store.urls.get(url) for url in scope.seeds if site_of(url) == site))
    known = [url for url in seeds if url.reason in (Reason.INDEXED, Reason.REDIRECT)]
    home = sorted(known, key=lambda url: len(url.url))[:1]
    articles, lists = (
        [url for url in urls if url.reason is Reason.INDEXED and url not in home]
        for urls in (articles, lists)
    )
    return [
        *dict.fromkeys([*articles[:1], *home, *lists[:1], *articles[1:MASS_COUNT], *lists[1:3]])
    ]
