"""Taking a page out of the store, keeping it out at any address, and putting it back.

The takedowns are also written to a file beside the store. Backups leave that file out, so it is
still there when an older store takes this one's place, and that store then follows it.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import msgspec

from seospider.core.audience import Audience
from seospider.core.files import write_whole
from seospider.core.folder import DataFolder
from seospider.core.page import Page
from seospider.core.text import fingerprint
from seospider.core.urls import bare, key, site_of
from seospider.indexer.digests import SHORT, digest_of, short_place
from seospider.indexer.transcribed import retranscribe
from seospider.store import Store
from seospider.store.links import Edge
from seospider.store.removals import RemovedPage, Takedown
from seospider.store.sites import SiteRecord
from seospider.store.states import READ, Reason
from seospider.store.urls import Url

# A URL in one of these states is judged again before it can become a page.
_LEFT_ALONE = (Reason.NOFOLLOW, Reason.BEHIND_A_FORM, Reason.REDIRECT, Reason.REMOVED)


def identity_of(url: str, page: Page) -> int:
    """A fingerprint that is the same for one page at all its addresses on one site.

    Short texts can agree by chance, so their fingerprint includes the normalised URL.
    """
    if len(page.text) >= SHORT:
        return fingerprint(bare(site_of(url)), str(digest_of(page)))
    return fingerprint(short_place(url), str(digest_of(page)))


def is_taken_down(store: Store, url: str, page: Page) -> bool:
    """Whether the page was removed. If it turns up at a new address, that is removed too."""
    removals = store.removals
    if removals.has_digests() and (takedown := removals.with_digest(identity_of(url, page))):
        removals.add(takedown._replace(url=url, digest=None))
    return removals.covers(url)


def take_down(store: Store, url: Url) -> None:
    """Remove a page. Its links stay, without their text, so the pages behind it are reachable."""
    pages, edges = store.pages, store.links.out_of(url.id)
    if url.reason in _LEFT_ALONE and not pages.has(url.id):
        return
    if url.fetched_at or url.reason in (Reason.IMPORTED, Reason.ROBOTS):
        held = pages.get(url.id), pages.snapshot(url.id), store.links.on_page(url.id)
        store.removals.keep(RemovedPage(url, *held, store.schedule.get(url.id)))
        store.pages.revise([url.id])
    store.purge(url)
    store.urls.set_unfetched(url.id, Reason.REMOVED)
    store.links.replace(url.id, [edge._replace(anchor="") for edge in edges])
    store.links.relink([edge.target for edge in edges])


def put_back(store: Store, url: Url) -> None:
    """Restore a page as it was when taken down, due for a visit. If nothing was kept, queue it."""
    if (removed := store.removals.take_kept(url.id)) is None:
        store.urls.set_state(url.id, Reason.NOFOLLOW if url.unlinked_since else Reason.NEW)
        return
    store.urls.revive(removed.url)
    ids = store.urls.ids_of((link.url for link in removed.links), time.time(), url.id)
    store.links.replace(url.id, [Edge(ids[key(link.url)], *link[1:]) for link in removed.links])
    if removed.page:
        store.pages.save(url.id, removed.page)
    if removed.snapshot:
        store.pages.save_snapshot(url.id, removed.snapshot)
    if removed.recrawl:
        due = removed.recrawl._replace(etag="", last_modified="")  # so its pictures are read again
        store.schedule.save(url.id, due.fixed_at(0, "its removal was undone"))
        was_read = removed.url.reason in READ
        store.sites.count(site_of(url.url), SiteRecord(spent=1, pages=was_read, novel=was_read))


def withdraw(store: Store, url: Url, *, is_attachment: bool = False) -> None:
    """Forget a page's content. It and its files are shown again only once it is fetched anew."""
    awaits_a_link = is_attachment or url.unlinked_since is not None
    store.reset(url, Reason.NOFOLLOW if awaits_a_link else Reason.NEW)
    store.urls.set_ceiling(url.id, Audience.NOBODY)
    store.drop_note("swept under")  # so that the redirects that it led through start anew too


def forget_picture(store: Store, address: str) -> bool:
    """Remove a picture's OCR text from the pages that show it. False if none does."""
    readers = store.scans.forget(address)
    for id_ in readers:
        retranscribe(store, id_)
    return bool(readers)


def follow_takedowns(store: Store, folder: DataFolder) -> None:
    """Carry out the takedowns that only the file has, and add to the file those that it lacks."""
    if set(read_takedowns(folder)) != set(store.removals.all()):
        with changing_takedowns(store, folder):
            pass


@contextmanager
def changing_takedowns(store: Store, folder: DataFolder) -> Iterator[None]:
    """A transaction that begins with the file's takedowns, and writes the file as it ends."""
    with store.transaction():
        carry_out(store, read_takedowns(folder))
        yield
        if (takedowns := store.removals.all()) or folder.takedowns.exists():
            lines = msgspec.json.Encoder().encode_lines(one._asdict() for one in takedowns)
            write_whole(folder.takedowns, lines)


def read_takedowns(folder: DataFolder) -> list[Takedown]:
    """A damaged line is skipped. The store has it too, and the file is written again from there."""
    takedowns = []
    for line in folder.takedowns.read_bytes().splitlines() if folder.takedowns.exists() else ():
        with suppress(msgspec.DecodeError, TypeError):
            takedowns.append(msgspec.convert(Takedown(**msgspec.json.decode(line)), Takedown))
    return takedowns


def carry_out(store: Store, takedowns: Sequence[Takedown]) -> None:
    """Apply the takedowns of another store to this one."""
    new = [takedown for takedown in takedowns if store.removals.add(takedown)]
    for takedown in (one for one in new if not one.lifted):
        forget_picture(store, takedown.url)
    sites = {bare(site_of(takedown.url)) for takedown in new}
    for site in (site for site in store.sites.names() if bare(site) in sites):
        for url in store.urls.of_site(site, Reason):
            page = store.pages.get(url.id)
            if is_taken_down(store, url.url, page) if page else store.removals.covers(url.url):
                take_down(store, url)
            elif page or url.reason is Reason.REMOVED:
                held_since = url.fetched_at or url.first_seen
                for one in store.removals.about(url.url):
                    if one.lifted and one.lifted > held_since:
                        withdraw(store, url, is_attachment=bool(one.went_with))
        store.sites.forget_peak(site)
