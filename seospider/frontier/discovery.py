"""How URLs enter the queue: as seeds, as links, or because the rules have changed."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace

from seospider.frontier.scope import Scope
from seospider.pipelines.page import Link
from seospider.pipelines.urls import key, site_of
from seospider.store import Store
from seospider.store.links import Edge
from seospider.store.seeds import Seed
from seospider.store.states import Reason, UrlClass
from seospider.store.urls import Url

# The states that follow from the rules alone, and so change when the rules do.
_BY_RULE = (Reason.NEW, Reason.OUT_OF_SCOPE, Reason.TOO_DEEP, Reason.PRIVATE_ADDRESS)
# A seed in one of these states has had its answer. Any other is tried again.
_ANSWERED = (Reason.INDEXED, Reason.REDIRECT, Reason.NOINDEX, Reason.IMPORTED, Reason.REMOVED)


class Discovery:
    """Call its methods inside a transaction. `on_queued` hears of each site that gains work."""

    def __init__(self, store: Store, scope: Scope, on_queued: Callable[[str], None]) -> None:
        self._store, self._scope, self._on_queued = store, scope, on_queued
        self._remembered = Scope(store.seeds.all())

    def plant(self, seed: Seed, now: float) -> None:
        """Make `seed` part of this crawl, with any address that it is known to redirect to."""
        store = self._store
        known = store.urls.get(seed.url)
        self._scope.add(seed)
        store.seeds.remember(seed)
        if known is None:
            store.urls.add(seed.url, Reason.NEW, now)
        else:
            if known.reason not in _ANSWERED:
                store.urls.set_state(known.id, Reason.NEW)
            store.urls.set_depth(known.id, 0, known.found_on if seed.redirected_from else None)
            if known.reason is Reason.REDIRECT:
                self.plant_redirect(seed, known.detail, now)
            self._relax(known._replace(depth=0))
        self._on_queued(site_of(seed.url))

    def plant_redirect(self, seed: Seed, target: str, now: float) -> None:
        if key(target) not in self._scope.seeds:
            typed = seed.redirected_from or seed.url
            self.plant(replace(seed, url=target, redirected_from=typed, scheme_guessed=False), now)
            self.reconsider(site_of(target))

    def reconsider(self, site: str) -> None:
        """Judge the site's unfetched URLs again, under this crawl's rules."""
        for url in self._store.urls.of_site(site, _BY_RULE):
            self._restate(url)

    def follow(self, source: Url, links: Sequence[Link], now: float) -> None:
        """Record `links` as all that `source` links to, and queue the targets that are new."""
        urls = self._store.urls
        keys = [key(link.url) for link in links]
        ids = urls.ids(set(keys))
        depth = _depth_below(source)
        for link, target in zip(links, keys, strict=True):
            if target not in ids:
                reason = self._judge(target, depth)
                if link.nofollow and reason is not Reason.NOT_A_PAGE:
                    reason = Reason.NOFOLLOW
                ids[target] = urls.add(link.url, reason, now, depth, source.id)
                if reason is Reason.NEW:
                    self._on_queued(site_of(target))
        edges = [
            Edge(ids[target], link.anchor, link.region, link.nofollow)
            for link, target in zip(links, keys, strict=True)
        ]
        self._store.links.replace(source.id, edges)
        self._relax(source)

    def _relax(self, start: Url) -> None:
        """Pass a shorter path down the links, so that depth does not depend on crawl order."""
        pending = deque([start])
        while pending:
            source = pending.popleft()
            depth = _depth_below(source)
            for url in self._store.urls.improvable_from(source.id, depth):
                self._store.urls.set_depth(url.id, depth, source.id)
                if url.reason in (Reason.TOO_DEEP, Reason.NOFOLLOW):
                    self._restate(url._replace(depth=depth))
                elif url.reason.url_class is UrlClass.CRAWLED:
                    pending.append(url._replace(depth=depth))

    def _restate(self, url: Url) -> None:
        reason = self._judge(url.url, url.depth)
        if reason is not url.reason:
            self._store.urls.set_state(url.id, reason)
        if reason is Reason.NEW:
            self._on_queued(site_of(url.url))

    def _judge(self, url: str, depth: int) -> Reason:
        """A link into another remembered site waits for that site's next crawl."""
        scope = self._scope if self._scope.rules_for(site_of(url)) else self._remembered
        return scope.judge(url, depth)


def _depth_below(source: Url) -> int:
    return source.depth + (source.reason is not Reason.REDIRECT)  # a redirect is no click
