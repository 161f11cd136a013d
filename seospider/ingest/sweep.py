"""Mark and sweep: dropping the pages and URLs that a fresh crawl would not have.

A page that the rules refuse goes at once. A page that nothing links to any more may only have moved
to a list page that we have yet to fetch again, so it goes when its whole site has been recrawled:
at the end of `refresh=all`, or after `GRACE`. Unlinked URLs that are not in the index are no longer
fetched or counted, but are kept for `GRACE` so that they can be inspected and exported as dead
links.
"""

from collections.abc import Collection

from seospider.core.page import PageType
from seospider.core.text import fingerprint
from seospider.core.urls import path_of, site_of
from seospider.frontier.admission import UNFETCHED, Admission
from seospider.ingest.outages.health import FAILURE_LIMIT
from seospider.ingest.reachability import Path, Reachability
from seospider.ingest.recrawl.delisting import Delisting
from seospider.ingest.recrawl.intervals import DAILY, LONGEST
from seospider.ingest.recrawl.planning import DAY
from seospider.store import Store
from seospider.store.states import BY_HAND, HITS, Reason
from seospider.store.urls import NO_PATH, Url

GRACE = LONGEST * DAY  # seconds in which every page is visited at least once


def _rules(store: Store) -> int:
    return fingerprint(*sorted({repr((site_of(s.url), s.rules)) for s in store.seeds.all()}))


def rules_have_changed(store: Store) -> bool:
    """Whether the seeds' rules or redirect targets have changed since the last sweep."""
    return bool(_rules(store) != store.note("swept under"))


def is_sweep_due(store: Store, now: float) -> bool:
    return bool(now - (store.note("swept at") or 0) >= DAILY * DAY)


def sweep(
    store: Store, admission: Admission, delisting: Delisting, refreshed: Collection[str], now: float
) -> int:
    """Returns how many pages left the index. Call it inside a transaction."""
    before = store.pages.count()
    delisting.ask_for(_Sweep(store, admission, set(refreshed), now).run(), now)
    for site in refreshed:
        store.sites.set_refreshing(site, refreshing=False)
    store.write_note("swept at", now)
    store.write_note("swept under", _rules(store))
    gone = before - store.pages.count()
    if refreshed or gone:
        store.drop_note("ranked at")
    return gone


class _Sweep:
    def __init__(self, store: Store, admission: Admission, refreshed: set[str], now: float) -> None:
        self._store, self._admission, self._refreshed, self._now = store, admission, refreshed, now
        self._outages = store.sites.outages()
        self._reach = Reachability(store, admission)
        self._leads_nowhere: dict[int, bool] = {}

    def run(self) -> list[Url]:
        """Returns the pages that stay for now, though what linked to them has just gone."""
        store, reach, admission = self._store, self._reach, self._admission
        seeds = map(store.urls.get, {*admission.remembered.seeds, *admission.scope.seeds})
        reach.walk(sorted((seed.id, Path(0)) for seed in seeds if seed))
        unreached = [url for url in store.urls.all() if url.id not in reach.paths]
        spared = [url for url in unreached if self._is_spared(url)]
        # A page that stays keeps the URLs that it links to.
        reach.walk((url.id, Path(max(url.depth, 1), url.found_on)) for url in spared)
        for url in spared:
            store.urls.set_unlinked(url.id, url.unlinked_since or self._now)
        self._update_reached({url.id for url in spared})
        unreached = [url for url in unreached if url.id not in reach.paths]
        below = {id_ for url in unreached for id_ in store.links.targets(url.id, nofollow=False)}
        for url in unreached:
            store.unlink(url)
        for url in store.urls.among(url.id for url in unreached):
            self._let_go(url)
        for feed in set(store.feeds.addresses()) - reach.feeds:
            store.feeds.drop(feed)
        sites = {site_of(origin) for origin in reach.origins}
        for site in self._outages.keys() - sites:
            store.sites.set_outage(site, None)
        store.sites.keep_endorsements(reach.endorsements)
        store.novelty.prune()
        admission.budgets.forget()
        self._judge_unfetched()
        return [url for url in spared if url.id in below]

    def _is_spared(self, url: Url) -> bool:
        """Whether a page that nothing leads to stays for now."""
        site = site_of(url.url)
        if url.reason not in HITS or self._admission.refusal(url.url, url.depth):
            return False
        if site in self._outages:
            return True
        if self._now - (url.unlinked_since or self._now) >= GRACE:
            return False
        recrawl = self._store.schedule.get(url.id)
        if recrawl and (since := recrawl.pending_since):
            # One bad day can empty a list and then break its articles, so these get time to heal.
            list_went_first = recrawl.delisted_at is not None and recrawl.delisted_at <= since
            is_recent = self._now - since < FAILURE_LIMIT
            return list_went_first and is_recent and site not in self._refreshed
        return site not in self._refreshed or self._is_cut_off(url)

    def _is_cut_off(self, url: Url) -> bool:
        """Whether the URL was found through a home or list page that is linked, but broken."""
        above: Url | None = url
        seen = set()
        while above and above.id not in self._reach.paths and above.id not in seen:
            seen.add(above.id)
            above = self._store.urls.parent_of(above)
        if above is None or above.id in seen:
            return False
        if above.id not in self._leads_nowhere:
            self._leads_nowhere[above.id] = self._is_broken_hub(above)
        return self._leads_nowhere[above.id]

    def _is_broken_hub(self, url: Url) -> bool:
        store, recrawl = self._store, self._store.schedule.get(url.id)
        if not (recrawl and recrawl.lost_at) or (
            url.depth and recrawl.page_type is PageType.CONTENT
        ):
            return False
        end = store.urls.hops(url)[-1]
        if path_of(end.url) == "/" != path_of(url.url):
            return True
        onward = store.urls.among(store.links.targets(end.id, nofollow=False))
        return not any(
            other.reason is Reason.INDEXED and site_of(other.url) == site_of(url.url)
            for other in onward
            if other.id != end.id and path_of(other.url) != "/"
        )

    def _update_reached(self, spared: set[int]) -> None:
        store, paths = self._store, self._reach.paths
        moved, refused = [], []
        for url in store.urls.all():
            if (path := paths.get(url.id)) is None or url.id in spared:
                continue
            if (url.depth, url.found_on, url.unlinked_since) != (*path, None):
                moved.append((url, path))
            if url.reason not in BY_HAND and (url.fetched_at or url.reason not in UNFETCHED):
                reason = self._admission.refusal(url.url, path.depth)
                if reason or url.is_history:
                    refused.append((url, reason or Reason.NEW))
        for url, path in moved:
            store.urls.set_path(url.id, *path)
        for url, reason in refused:
            store.reset(url, reason)

    def _let_go(self, url: Url) -> None:
        store, named = self._store, self._reach.named.get(url.id)
        if url.reason in BY_HAND:
            store.urls.set_unlinked(url.id, None if named else url.unlinked_since or self._now)
            return
        recrawl = store.schedule.get(url.id)
        store.purge(url)
        refusal = self._admission.refusal(url.url, url.depth)
        expired = url.is_history and self._now - (url.unlinked_since or 0) >= GRACE
        if named:
            store.urls.set_unfetched(url.id, named)
            store.urls.set_path(url.id, NO_PATH, url.found_on)
        elif expired or not (url.fetched_at or url.is_history):
            store.urls.delete(url.id)
        elif not url.is_history:
            status = recrawl.history[-1].status if recrawl and recrawl.history else 0
            if status in (404, 410):
                store.urls.set_state(url.id, Reason.GONE, f"HTTP {status}")
                store.urls.set_fetched(url.id, status, url.seconds or 0, url.fetched_at or 0)
            elif url.reason not in (Reason.GONE, Reason.REDIRECT):
                store.urls.set_unfetched(url.id, Reason.UNLINKED, refusal or "")
            store.urls.set_unlinked(url.id, self._now)

    def _judge_unfetched(self) -> None:
        reached = (url for url in self._store.urls.all() if url.id in self._reach.paths)
        unfetched = (url for url in reached if url.reason in UNFETCHED)
        self._admission.place(
            [
                url._replace(reason=Reason.NEW)
                for url in unfetched
                if self._admission.judge(url) is not url.reason
            ]
        )
