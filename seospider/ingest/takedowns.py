"""Keeping out a page that the owner has removed, at whatever address it turns up."""

from seospider.core.page import Page
from seospider.core.text import fingerprint
from seospider.core.urls import bare, site_of
from seospider.indexer.likeness import SHORT, digest_of, short_place
from seospider.store import Store
from seospider.store.states import Reason
from seospider.store.urls import Url


def identity_of(url: Url, page: Page) -> int:
    """A fingerprint that is the same for one page at all its addresses on one site.

    Short texts can agree by chance, so their fingerprint includes the normalised URL.
    """
    if len(page.text) >= SHORT:
        return fingerprint(bare(site_of(url.url)), str(digest_of(page)))
    return fingerprint(short_place(url.url), str(digest_of(page)))


def is_taken_down(store: Store, url: Url, page: Page) -> bool:
    """Whether the page was removed. If it turns up at a new address, that is removed too."""
    removals = store.removals
    if removals.has_digests() and (request := removals.request_for(identity_of(url, page))):
        removals.add(url.url, request)
    return removals.covers(url.url)


def take_down(store: Store, url: Url) -> None:
    """Its links stay, without their text, so that the pages behind it can still be reached."""
    store.purge(url)
    store.urls.set_unfetched(url.id, Reason.REMOVED)
    store.links.replace(url.id, [edge._replace(anchor="") for edge in store.links.out_of(url.id)])
