"""How URLs become known: as seeds, as links, or from a sitemap or a feed."""

import math
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import NamedTuple

from seospider.core.fetching import Entry
from seospider.core.page import Link
from seospider.core.text import fingerprint
from seospider.core.urls import key, origin_of, site_of
from seospider.frontier import order, traps
from seospider.frontier.admission import UNFETCHED, UNLINKED_TO, Admission
from seospider.frontier.topic import ANCHOR
from seospider.indexer.lenders import relink_repeated
from seospider.store import Store
from seospider.store.chunks import Chunk, cut
from seospider.store.links import Written
from seospider.store.mentions import Mention, MentionKind
from seospider.store.seeds import Seed
from seospider.store.states import BY_HAND, Reason
from seospider.store.urls import Url

CHUNKS_REMEMBERED = 50_000  # a few megabytes; one that is forgotten only costs a few lookups
# A seed in one of these states is not queued again. One in any other state is.
_FETCHED_WELL = BY_HAND | {
    Reason.INDEXED,
    Reason.REDIRECT,
    Reason.NOINDEX,
    Reason.IRRELEVANT,
    Reason.FILTERED,
    Reason.FEED,
}


class SourceState(NamedTuple):
    """What a fetched page passes on to its links, besides its OPIC cash."""

    no_new_content: bool = False
    off_topic_hops: int = 0  # off-topic pages in a row, this one included
    promises: Sequence[float] = ()  # each link's topic score: see `Topic.promises`


class _Outlink(NamedTuple):
    url: Url
    link: Link
    promise: float
    share: float  # of its page's cash


class Discovery:
    """Call its methods inside a transaction."""

    def __init__(self, store: Store, admission: Admission) -> None:
        self._store, self._scope, self._admission = store, admission.scope, admission
        self._endorsed: set[tuple[int, float]] = set()  # a chunk, and its site's weight then

    def inject(self, seed: Seed, now: float) -> None:
        """Queue a seed of this crawl, unless it has already been fetched successfully."""
        [url] = self._store.urls.know([seed.url], now).values()
        fetched = (url.reason in _FETCHED_WELL or bool(url.redirect)) and not _is_unfetched(url)
        url = url._replace(
            reason=url.reason if fetched else Reason.NEW,
            depth=0,
            found_on=url.found_on if seed.redirected_from else None,
            cash=max(url.cash, order.SEED_CASH),
            off_topic_hops=0,
            family=None,
            unlinked_since=None,
        )
        self._admission.place([url])
        self._relax([url])

    def follow_seed_redirect(self, before: Url, after: Url, now: float) -> None:
        """The site that a seed redirects to is in scope for as long as it does."""
        admission, known = self._admission, set(self._scope.seeds)
        if before.reason in (Reason.REDIRECT, Reason.LOGIN):
            admission.load_seeds()
        for seed in self._store.seeds.with_redirects([self._scope.seeds[after.url]]):
            if key(seed.url) not in known:
                admission.adopt(seed)
                self.inject(seed, now)
                admission.reconsider(site_of(seed.url))

    def follow(
        self, source: Url, links: Sequence[Link], source_state: SourceState, now: float
    ) -> None:
        """Record `links` as all that `source` links to.

        A page gives cash to a URL once, and so does a site's menu, however many pages repeat it.
        """
        store, chunks, depth = self._store, cut(source.url, links), depth_below(source)
        if (written := store.links.write(source.id, chunks, now)) is None:
            return
        store.links.relink({source.id, *(edge.target for edge in (*written.own, *written.lost))})
        gained = {edge.target for edge in written.own if not edge.nofollow}
        if written.repeated:
            relink_repeated(store, source.id, [*written.repeated])
            vouches = not source_state.no_new_content
            gained.update(
                store.links.improvable(written.repeated, depth, UNLINKED_TO, suspect=vouches)
            )
        gained -= {source.id, *(edge.target for edge in written.before if not edge.nofollow)}
        changing = store.urls.changed_by_link(gained, UNFETCHED, depth) if gained else {}
        if chunks:
            self._note_linked_sites(self._origins_to_endorse(source, chunks, written), source, now)
        if changing:
            outlinks = _outlinks(changing.values(), chunks, source_state.promises)
            self._distribute_cash(source, outlinks, source_state)
        if written.lost:
            store.urls.delete_unlinked({edge.target for edge in written.lost})

    def _origins_to_endorse(self, source: Url, chunks: list[Chunk], written: Written) -> set[str]:
        """The origins that the page endorses. A menu counts again if its site's weight changed."""
        weight = round(self._admission.budgets.of(site_of(source.url)).weight, 1)
        repeated = {(chunk.fingerprint, weight) for chunk in written.repeated.values()}
        done = repeated & self._endorsed
        if len(self._endorsed) > CHUNKS_REMEMBERED:
            self._endorsed.clear()
        self._endorsed |= repeated
        return {
            origin_of(target)
            for chunk in chunks
            if (chunk.fingerprint, weight) not in done
            for target in compress(chunk.keys, chunk.votes)
        }

    def _distribute_cash(
        self, source: Url, outlinks: list[_Outlink], source_state: SourceState
    ) -> None:
        unfetched = [outlink for outlink in outlinks if _is_unfetched(outlink.url)]
        families = self._families(source, source_state, unfetched)
        raised = []
        for url, _, promise, share in unfetched:
            cash = order.cash_to_give(source.cash) * share * math.exp(promise)
            cash *= self._trust(source, url)
            off_topic_hops = 0 if promise >= ANCHOR else source_state.off_topic_hops
            raised.append(_linked(url, source, cash, off_topic_hops, families[url.url]))
        depth = depth_below(source)
        nearer = [
            url._replace(depth=depth, found_on=source.id)
            for url, *_ in outlinks
            if not _is_unfetched(url) and url.depth > depth
        ]
        self._admission.place([*raised, *nearer])
        self._relax(nearer)

    def _trust(self, source: Url, target: Url) -> float:
        """The factor on a link's cash: 1 within a site, and the source site's weight otherwise."""
        site = site_of(source.url)
        return 1.0 if site == site_of(target.url) else self._admission.budgets.of(site).weight

    def _families(
        self, source: Url, source_state: SourceState, outlinks: list[_Outlink]
    ) -> dict[str, str | None]:
        """Each link's trap family, or None if it is not suspect. See `frontier/traps.py`."""
        anchors = {outlink.url.url: outlink.link.anchor for outlink in outlinks}
        if source.reason is Reason.REDIRECT:
            return dict.fromkeys(anchors, source.family)
        if source_state.no_new_content:
            return {url: traps.outline(url) for url in anchors}
        shapes = {url: traps.shape(url) for url in anchors}
        prints = {url: fingerprint(site_of(url), shapes[url], anchors[url]) for url in anchors}
        unseen = self._store.novelty.unseen(prints.values())
        self._store.novelty.see(
            {prints[u.url]: u.id for u, *_ in outlinks if prints[u.url] in unseen}
        )
        return {url: None if prints[url] in unseen else shapes[url] for url in anchors}

    def _note_linked_sites(self, origins: set[str], source: Url, now: float) -> None:
        """Count the endorsement of each site linked to, and start a new one at its home page."""
        for origin in sorted(origins - {origin_of(source.url)}):
            site = site_of(origin)
            self._admission.budgets.endorse(site, site_of(source.url))
            scope = self._admission.scope_for(site)
            discovered = scope.rules_for(site) and not scope.own_rules(site)
            if discovered and not self._store.sites.record(site).spent:
                [home] = self._store.urls.know([f"{origin}/"], now, source.id).values()
                if home.reason in UNLINKED_TO:
                    home = _linked(home, source, order.LISTED_CASH, source.off_topic_hops, None)
                    self._admission.place([home])

    def take_listing(self, source: str, entries: Sequence[Entry], now: float) -> None:
        kinds = {True: MentionKind.FEED, False: MentionKind.ENTRY}
        self.mention(source, [Mention(entry.url, kinds[entry.is_feed]) for entry in entries], now)

    def mention(
        self, source: str, mentions: Sequence[Mention], now: float, page: int | None = None
    ) -> None:
        """Record `mentions` as all the addresses that `source` names other than by links."""
        store, named = self._store, defaultdict[MentionKind, list[str]](list)
        store.mentions.replace(
            source,
            (Mention(t if kind is MentionKind.FEED else key(t), kind) for t, kind in mentions),
        )
        for target, kind in mentions:
            named[kind].append(target)
        if forms := named[MentionKind.FORM]:
            store.urls.know(forms, now, page, Reason.BEHIND_A_FORM)
        for feed in named[MentionKind.FEED]:
            self._add_feed(feed)
        canonical = (
            url for url in named[MentionKind.CANONICAL] if self._admission.admits(key(url))
        )
        if listed := [*named[MentionKind.ENTRY], *canonical]:
            self._admission.place(
                url._replace(
                    reason=Reason.NEW,
                    depth=min(url.depth, order.UNLINKED),
                    cash=max(url.cash, order.LISTED_CASH),
                    off_topic_hops=0,
                    family=None,
                    unlinked_since=None,
                )
                for url in store.urls.know(listed, now).values()
                if url.reason in (*UNLINKED_TO, Reason.TRAP)
                or (url.is_history and _is_unfetched(url))
            )

    def _add_feed(self, url: str) -> None:
        site = site_of(url)
        if self._admission.reads_feeds(site) and self._admission.budgets.of(site).room > 1:
            self._store.feeds.add(url)
            self._admission.on_queued(site)

    def _relax(self, nearer: Iterable[Url]) -> None:
        """Pass a shorter path down the links, so that depth does not depend on crawl order."""
        pending = deque(nearer)
        while pending:
            source = pending.popleft()
            depth = depth_below(source)
            deeper = self._store.urls.linked_from(source.id, deeper_than=depth)
            moved = [url._replace(depth=depth, found_on=source.id) for url in deeper]
            self._admission.place(moved)
            pending += (url for url in moved if url.reason not in UNFETCHED)


def _outlinks(
    urls: Iterable[Url], chunks: Sequence[Chunk], promises: Sequence[float]
) -> list[_Outlink]:
    """The page's link to each of these URLs that has the best topic score, or else its first."""
    wanted = {url.url: url for url in urls}
    total = sum(order.REGION_SHARES[chunk.region] * sum(chunk.votes) for chunk in chunks)
    found, shares = [], {}
    for chunk in chunks:
        for place, target in enumerate(chunk.keys):
            if target in wanted and not (link := chunk.links[place]).nofollow:
                found.append((target, link, promises[chunk.start + place] if promises else 0.0))
                if chunk.votes[place]:
                    shares[target] = order.REGION_SHARES[link.region] / max(total, 1)
    return [
        _Outlink(url, link, promise, shares[target])
        for target, link, promise in sorted(found, key=lambda each: -each[2])
        if (url := wanted.pop(target, None))
    ]


def _is_unfetched(url: Url) -> bool:
    """A URL that had lost all its inlinks also counts as unfetched, so that it starts anew."""
    return url.reason in UNFETCHED or (url.is_history and url.reason not in BY_HAND)


def depth_below(source: Url) -> int:
    return source.depth + (
        source.reason not in (Reason.REDIRECT, Reason.LOGIN)
    )  # a redirect is no click


def _linked(url: Url, source: Url, cash: float, off_topic_hops: int, family: str | None) -> Url:
    """An unfetched URL after one more page links to it. It keeps the best values of its links."""
    first = url.reason in UNLINKED_TO or url.is_history
    nearer = first or depth_below(source) < url.depth
    return url._replace(
        reason=Reason.NEW,
        cash=url.cash + cash,
        depth=depth_below(source) if nearer else url.depth,
        found_on=source.id if nearer else url.found_on,
        off_topic_hops=off_topic_hops if first else min(url.off_topic_hops, off_topic_hops),
        family=family if first or family is None else url.family,
        unlinked_since=None,
    )
