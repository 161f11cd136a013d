"""Which URLs a crawl from the seeds would come to know, going by the stored links."""

import math
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from seospider.core.domains import domain_of
from seospider.core.urls import origin_of, site_of
from seospider.frontier.admission import Admission
from seospider.frontier.order import UNLINKED
from seospider.ingest.discovery import depth_below
from seospider.store import Store
from seospider.store.mentions import MentionKind
from seospider.store.states import Reason
from seospider.store.urls import Url


class Path(NamedTuple):
    depth: int
    found_on: int | None = None


class Reachability:
    """A breadth-first walk. It stops at the URLs that the rules refuse."""

    def __init__(self, store: Store, admission: Admission) -> None:
        self.paths: dict[int, Path] = {}  # the shortest to each URL
        # URLs named only by a nofollow link or a form, each with the state that this gives it.
        self.named: dict[int, Reason] = {}
        self.feeds: set[str] = set()
        self.origins: set[str] = set()  # where robots.txt would be read
        self.endorsements: set[tuple[str, str]] = set()  # a site, and a domain that links to it
        self._store, self._admission = store, admission
        self._sites = store.urls.sites_by_id()
        self._listed: list[int] = []  # named by a feed or as canonical; walked after all links
        self._walked: dict[int, int] = {}  # the depth that each chunk has given its targets
        self._queue: deque[int] = deque()

    def walk(self, starts: Iterable[tuple[int, Path]]) -> None:
        for id_, path in starts:
            self._reach(id_, path)
        while self._queue:
            self._expand(self._store.urls.by_id(self._queue.popleft()))
            while not self._queue and self._listed:
                listed, self._listed = self._listed, []
                for id_ in listed:
                    self._reach(id_, Path(UNLINKED))

    def _reach(self, id_: int, path: Path) -> None:
        if id_ not in self.paths or path.depth < self.paths[id_].depth:
            self.paths[id_] = path
            self._queue.append(id_)

    def _expand(self, url: Url) -> None:
        url = url._replace(depth=self.paths[url.id].depth)
        onward = Path(depth_below(url), url.id)
        if self._admission.refusal(url.url, url.depth):
            return
        if (origin := origin_of(url.url)) not in self.origins:
            self.origins.add(origin)
            self._enter(origin, self.paths[url.id])
        if url.fetched_at or url.reason in (Reason.REMOVED, Reason.IMPORTED):
            self._follow_links(url, onward)
            self._follow_mentions(url.url)

    def _follow_links(self, url: Url, onward: Path) -> None:
        """A chunk that many pages share is walked again only from a page that is nearer."""
        links, site, walked = self._store.links, site_of(url.url), self._walked
        chunks = [c for c in links.chunks_of(url.id) if onward.depth < walked.get(c, math.inf)]
        walked |= dict.fromkeys(chunks, onward.depth)
        sites = set()
        for id_, nofollow in links.in_chunks(chunks):
            if nofollow:
                self.named[id_] = Reason.NOFOLLOW
            else:
                self._reach(id_, onward)
                sites.add(self._sites[id_])
        self.endorsements.update((other, domain_of(site)) for other in sites - {site})

    def _enter(self, origin: str, path: Path) -> None:
        """A site that no seed names is started at its home page."""
        site = site_of(origin)
        discovered = not self._admission.scope_for(site).own_rules(site)
        if discovered and (home := self._store.urls.get(f"{origin}/")):
            self._reach(home.id, path)
        self._follow_mentions(origin)

    def _follow_mentions(self, source: str) -> None:
        sources = [source]
        while sources:
            for target, kind in self._store.mentions.of(sources.pop()):
                if kind is MentionKind.FEED:
                    if target not in self.feeds and self._admission.reads_feeds(site_of(target)):
                        self.feeds.add(target)
                        sources.append(target)
                elif (url := self._store.urls.get(target)) is None:
                    continue
                elif kind is MentionKind.FORM:
                    self.named.setdefault(url.id, Reason.BEHIND_A_FORM)
                elif kind is MentionKind.ENTRY or self._admission.admits(target):
                    self._listed.append(url.id)
