"""Acting on a sitemap or a feed: what is new in it, and what it says has changed."""

from collections.abc import Sequence

from seospider.core.fetching import Entry, FetchResult
from seospider.core.text import fingerprint
from seospider.core.urls import key, resolve, site_of
from seospider.ingest.discovery import Discovery
from seospider.ingest.recrawl.delisting import Delisting
from seospider.store import Store
from seospider.store.feeds import NO_FEED_INTERVAL, Feed
from seospider.store.mentions import MentionKind

# A site's first few feeds are read on every run. Each further one adds a minute between readings.
FREE_FEEDS, FEED_COST = 10, 60
# If this many dates, and half of a listing's, move at once, it is only printing the current time.
ALWAYS_NOW = 20


def record_feed(
    store: Store, discovery: Discovery, delisting: Delisting, result: FetchResult, now: float
) -> None:
    url, response = result.task.subject, result.response
    before = store.feeds.get(url)
    if before is None:  # its site has been dropped meanwhile
        return
    listed = result.listing.entries if result.listing else ()
    moved = response.location and resolve(response.location, url)
    entries = (Entry(moved, is_feed=True),) if moved else listed
    if response.truncated:  # what it no longer lists may be in the part that is missing
        listed = entries = (*listed, *_listed_only_before(store, url, listed))
    if response.status == 304:
        after = before
    else:
        after = Feed(url, response.etag, response.last_modified, fingerprint(repr(entries)))
    if after.digest != before.digest:
        listed_before = _pages_in(store, url)
        discovery.take_listing(url, entries, now)
        if result.listing is not None:  # a feed that fails or moves says nothing of its pages
            delisting.compare_entries(listed_before, _pages_in(store, url), now)
        _make_modified_due(store, entries)
    rest = max(store.feeds.count(site_of(url)) - FREE_FEEDS, 0) * FEED_COST
    store.feeds.save(after, now + (rest if listed or response.status == 304 else NO_FEED_INTERVAL))


def _pages_in(store: Store, feed: str) -> set[str]:
    return {target for target, kind in store.mentions.of(feed) if kind is MentionKind.ENTRY}


def _listed_only_before(store: Store, feed: str, listed: Sequence[Entry]) -> list[Entry]:
    still = {key(entry.url) for entry in listed}
    return [
        Entry(target, is_feed=kind is MentionKind.FEED)
        for target, kind in store.mentions.of(feed)
        if key(target) not in still
    ]


def _make_modified_due(store: Store, entries: Sequence[Entry]) -> None:
    dates = {key(entry.url): entry.modified for entry in entries if entry.modified}
    modified = []
    for address, date in dates.items():
        url = store.urls.get(address)
        if url and date != url.modified:
            # A changed date counts even if it is before the last fetch, as it may lack a time.
            if url.fetched_at and (url.modified is not None or date > url.fetched_at):
                modified.append(url.id)
            store.urls.set_modified(url.id, date)
    if len(modified) < max(ALWAYS_NOW, len(dates) / 2):
        store.schedule.make_due(modified, "a sitemap or a feed says that it has changed")
