"""What every check needs to know of the sites being audited. Others are read only as needed."""

import time
from collections import Counter
from collections.abc import Iterable
from contextlib import closing, suppress
from functools import cache

from zstandard import ZstdError

from seospider.admin.lookup import choose_sites
from seospider.audit.findings import MOST_RELATED
from seospider.audit.graph import Graph
from seospider.core.audience import Audience
from seospider.core.configuration import DEFAULTS, check_values
from seospider.core.decoding import decode
from seospider.core.folder import DataFolder
from seospider.core.page import Link, Region
from seospider.core.personal_data import Mask, NumberKind
from seospider.core.urls import bare, key, path_of, site_of
from seospider.frontier import traps
from seospider.frontier.scope import Scope
from seospider.indexer.audiences import Audiences, last_good_rules
from seospider.indexer.duplicates import defers
from seospider.indexer.templates import OwnPages
from seospider.ingest.outages.summary import summary_of_page
from seospider.store import Store
from seospider.store.checks import Checks
from seospider.store.schedule import HISTORY
from seospider.store.states import LEADS_ON, READ, Reason
from seospider.store.urls import Url

# A site with URLs in these states has pages whose links nobody has seen, and not by choice.
_UNFINISHED = (Reason.NEW, Reason.RETRY, Reason.OVER_BUDGET, Reason.TOO_DEEP, Reason.OFF_TOPIC)
_ANSWERED = (*LEADS_ON, Reason.GONE, Reason.REDIRECT, Reason.UNREADABLE, Reason.NOT_A_DOCUMENT)
_MOVED_FOR_GOOD = (301, 308)
SHORT = 100  # characters: a heading and a sentence or two


class Survey:
    def __init__(self, folder: DataFolder, store: Store, site: str | None) -> None:
        self.folder, self.store, self.sites = folder, store, choose_sites(store, site)
        self.settings = DEFAULTS | folder.settings()
        check_values(self.settings)
        self.mask = Mask.configured_by(self.settings, tuple(NumberKind))
        with closing(Checks(folder.checks)) as checks:
            self.checks = checks.all()
        self.pages, self.scope = OwnPages(store), Scope(store.seeds.all())
        self.crawled, self._audited = frozenset(choose_sites(store, None)), frozenset(self.sites)
        self.audiences = Audiences(store, last_good_rules(folder, store))
        own = [url for name in self.sites for url in store.urls.of_site(name, Reason)]
        self.urls = sorted((url for url in own if not url.is_history), key=lambda url: url.url)
        self.linked = set(store.links.targets_of(url.id for url in self.urls))
        outside = store.urls.among(self.linked - {url.id for url in own})
        known = (*own, *(hop for url in outside for hop in store.urls.hops(url)))
        self._by_key = {url.url: url for url in known}
        # The sites' own URLs, and those that they lead to.
        self.current = [url for _, url in sorted(self._by_key.items()) if not url.is_history]
        self.by_id, self.original_of = cache(store.urls.by_id), cache(self._original_of)
        # The pages whose last answer the crawler has yet to believe, so that our copy is older.
        pending = (id_ for name in self.sites for id_ in store.schedule.pending(name))
        self.outdated = {url.url for url in store.urls.among(pending) if url.reason in READ}
        self.unfetched = Counter(site_of(url.url) for url in self.urls if url.reason in _UNFINISHED)
        self.graph = Graph(store, self.sites, own)
        starts = {url.id: 0 for url in map(self.get, self._ways_in()) if url}
        self.clicks = self.graph.clicks(store.links.entrances(self.sites) | starts)
        self._traps = {trap_of(url) for url in self.having(Reason.TRAP)}
        self._trap_shapes = {(site_of(u.url), traps.shape(u.url)) for u in self.having(Reason.TRAP)}

    def _ways_in(self) -> set[str]:
        """A submitted page is no way in for a visitor, unless its site has no other."""
        seeds = [seed for seed in self.store.seeds.all() if self.covers(seed.url)]
        entered = {site_of(seed.url) for seed in seeds if not seed.submitted}
        starts = (s.url for s in seeds if not s.submitted or site_of(s.url) not in entered)
        homes = (f"{scheme}://{site}/" for site in self.sites for scheme in ("http", "https"))
        return {*starts, *homes}

    def covers(self, address: str) -> bool:
        return site_of(address) in self._audited

    def is_ours(self, address: str) -> bool:
        """Whether it is on a site of this data folder, audited or not."""
        return site_of(address) in self.crawled or bool(self.scope.own_rules(site_of(address)))

    def is_kept_out(self, address: str) -> bool:
        """By a seed's `deny`, or by `seospider remove`."""
        return self.scope.denies(address) or self.store.removals.covers(key(address))

    def is_public(self, url: Url) -> bool:
        """It needs no cookie, or the owner lets visitors search it."""
        return not url.is_private or self.audiences.own(url).audience > Audience.OWNER

    def get(self, address: str) -> Url | None:
        return self._by_key.get(key(address)) or self.store.urls.get(address)

    def having(self, *reasons: Reason) -> list[Url]:
        return [url for url in self.urls if url.reason in reasons]

    def read_at(self, address: str) -> float | None:
        """When the copy that we hold was fetched, unless it is no whole and present one."""
        url = self.get(address)
        if url and url.reason is Reason.IMPORTED:
            return time.time()
        if url and url.is_history and url.reason is Reason.GONE:  # its visits are no longer kept
            return url.unlinked_since
        visits = url and url.reason in _ANSWERED and self.store.schedule.get(url.id)
        if not url or not visits or visits.truncated or url.failure:
            return None
        return None if any(map(self._is_in_doubt, self.store.urls.hops(url))) else url.fetched_at

    def _is_in_doubt(self, url: Url) -> bool:
        """Whether what it gives now may be an outage in place of its page.

        The crawler doubts any new text for a month, which is too long to wait after a repair. So a
        notice is known by two of three signs: it has replaced the page, it says little, and it
        lacks the site's menus.
        """
        visits = self.store.schedule.get(url.id)
        if not visits or visits.pending_since is not None:
            return bool(visits)
        is_replaced = visits.lost_at is not None
        if url.reason is Reason.REDIRECT:
            leads_home = path_of(url.detail) == "/" != path_of(url.url)
            return url.status not in _MOVED_FOR_GOOD and (is_replaced or leads_home)
        if (page := self.pages.get(url)) is None:
            return is_replaced and url.reason is not Reason.GONE
        signs = (
            is_replaced,
            self.says_little(url),
            not _leads_on(url, self.store.links.on_page(url.id)),
        )
        return page.filetype == "html" and sum(signs) >= 2

    def is_watched_since(self, url: Url, moment: float) -> bool:
        """Whether the crawler has held a page there all along, so as to notice it replaced."""
        history = visits.history if (visits := self.store.schedule.get(url.id)) else ()
        goes_back = len(history) == HISTORY or any(visit.at <= moment for visit in history)
        return goes_back and all(one.status in (200, 304) for one in history if one.at > moment)

    def says_little(self, url: Url) -> bool:
        """No more than a notice about an outage would."""
        if (page := self.pages.get(url)) is None or page.filetype != "html":
            return False
        items = (link for link in self.store.links.on_page(url.id) if link.region is Region.CONTENT)
        is_short = len(page.text) < SHORT or summary_of_page(url.address, page).sounds_like_outage
        return is_short and not _leads_on(url, items)

    def source_of(self, url: Url) -> str:
        """All of a page's markup, with its comments and its scripts."""
        with suppress(ZstdError):
            if snapshot := self.store.pages.snapshot(url.id):
                return decode(snapshot.body, snapshot.content_type, url.address)[1]
        return ""

    def sources(self, url: Url) -> list[Url]:
        """All that links or redirects to it, the nearest a seed first."""
        sources = (self.by_id(link.source) for link in self.store.links.into(url.id))
        return [source for source in sources if not source.is_history]

    def linking(self, url: Url) -> tuple[str, ...]:
        """A few of the pages and sitemaps that name it."""
        links = self.store.links.into(url.id, MOST_RELATED)
        sources = (self.by_id(link.source).url for link in links)
        return (*sources, *filter(None, [self.store.mentions.listing(url.url)]))[:MOST_RELATED]

    def importance_of(self, pages: Iterable[str]) -> float:
        return sum(1 + ((url.rank or 0) if url else 0) for url in map(self._by_key.get, pages))

    def is_complete(self, address: str) -> bool:
        return not self.unfetched[site_of(address)]

    def is_in_a_trap(self, url: Url) -> bool:
        suspect = url.family is not None and trap_of(url) in self._traps
        return suspect or bool(
            self._traps and (site_of(url.url), traps.shape(url.url)) in self._trap_shapes
        )

    def _original_of(self, url: Url) -> Url:
        if (head := self.store.duplicates.head_of(url.id)) != url.id:
            return self.original_of(self.by_id(head))
        copies = self.store.urls.among(self.store.duplicates.of(head))
        return self.original_among([url, *copies]) if copies else url

    def original_among(self, copies: list[Url]) -> Url:
        """The one to keep: a seed, or else the one with the most links, or else the shortest."""

        def place(url: Url) -> tuple[bool, bool, int, int, str, bool, str]:
            page, seed = self.store.pages.get(url.id), self.scope.seeds.get(url.url)
            return (
                bool(page and defers(url, page)),
                not ((seed and not seed.submitted) or path_of(url.url) == "/"),
                -self.store.links.count_into(url.id),
                len(bare(url.url)),
                bare(url.url),
                url.url.startswith("http:"),
                url.url,
            )

        return min(copies, key=place)


def _leads_on(url: Url, links: Iterable[Link]) -> bool:
    """To another page of its site. Even a notice may link to the home page."""
    own = (key(link.url) for link in links if site_of(link.url) == site_of(url.url))
    return any(target != url.url and path_of(target) != "/" for target in own)


def trap_of(url: Url) -> tuple[str, str]:
    return site_of(url.url), traps.outline(url.url).split("/")[1].rstrip("…")
