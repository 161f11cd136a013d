"""Listing the takedowns, and lifting them."""

from collections import defaultdict
from collections.abc import Sequence

from seospider.admin.lookup import address_meant
from seospider.admin.outcome import Outcome
from seospider.admin.reports import Report, iso
from seospider.core import journal
from seospider.core.audience import Audience
from seospider.core.errors import InputError
from seospider.core.folder import DataFolder
from seospider.core.journal import Action
from seospider.core.urls import bare, key, readable, site_of
from seospider.indexer import sync
from seospider.indexer.audiences import Audiences
from seospider.indexer.opening import open_store
from seospider.indexer.takedowns import changing_takedowns, put_back
from seospider.store import Store
from seospider.store.removals import Takedown, is_under
from seospider.store.states import Reason
from seospider.store.urls import Url


def removals(folder: DataFolder) -> list[Report]:
    """A report for each page or section that was taken down, the earliest first."""
    with open_store(folder) as store:
        takedowns = [one for one in store.removals.all() if not one.lifted]
        lifted = (one.url for one in store.removals.all() if one.lifted and not one.is_prefix)
        excused = [url for url in lifted if not store.removals.covers(url)]
    requests = {one.request for one in takedowns if not one.went_with}
    groups = defaultdict[str, list[Takedown]](list)
    for one in takedowns:
        groups[one.went_with if one.went_with in requests else one.request].append(one)
    return [
        {
            "url": request,
            "prefix": any(one.is_prefix for one in group),
            "at": iso(group[0].at),
            "by": group[0].user,
            "reason": group[0].reason,
            "addresses": [
                one.url
                for one in group
                if one.request == request and bare(one.url) != bare(request)
            ],
            "files": [one.url for one in group if one.request != request],
            "except": [
                url for one in group if one.is_prefix for url in excused if is_under(url, one.url)
            ],
        }
        for request, group in groups.items()
    ]


def undo(folder: DataFolder, typed: Sequence[str]) -> Outcome:
    """Put pages or sections back as they were, with their files."""
    problems, notes, undone, back = list[str](), list[str](), list[str](), list[Url]()
    with open_store(folder) as store:
        with changing_takedowns(store, folder):
            for entry in typed:
                try:
                    back += _undo(store, address := key(address_meant(store, entry)))
                    undone.append(address)
                except InputError as error:
                    problems.append(str(error))
        if undone:
            journal.record(folder, Action.UNDO, undone, sites=map(site_of, undone))
        sync.sync_change(folder)
        audiences, pages = Audiences(store), 0
        for url in store.urls.among(url.id for url in back):
            if page := store.pages.get(url.id):
                audience, why, _ = audiences.of(url, page)
                pages += 1
                if audience is Audience.NOBODY:
                    notes.append(f"No search finds {readable(url.url)}, since {why}.")
        if any(url.reason is Reason.NEW for url in store.urls.among(url.id for url in back)):
            notes.append("The next crawl fetches what the store had not kept.")
    return Outcome(pages, problems, notes)


def _undo(store: Store, address: str) -> list[Url]:
    if not store.removals.at(address):
        section = store.removals.covering(address)
        raise InputError(
            f"{readable(address)} went with the section {readable(section)}. Undo that."
            if section
            else f"{readable(address)} has not been removed. `seospider removals` lists what has."
        )
    pages = lift(store, address)
    for url in pages:
        put_back(store, url)
    files = lift_files(store, pages)
    for url in files:
        put_back(store, url)
    store.links.relink(store.led_to_by([url.id for url in pages]))
    if section := store.removals.covering(address):
        raise InputError(f"{readable(address)} stays out with the section {readable(section)}.")
    return [*pages, *files]


def lift(store: Store, address: str, at: float | None = None) -> list[Url]:
    """End the takedown of a page, at all its addresses, or of the section of this name, with that
    of the files that went with it. Returns the URLs that nothing keeps out any more.

    `at` is as for `Removals.lift`.
    """
    if not (requests := {one.request for one in store.removals.at(address)}):
        return []
    files = (one.request for one in store.removals.all() if one.went_with in requests)
    store.removals.lift([*requests, *files], at)
    return _freed(store)


def lift_files(store: Store, pages: list[Url], at: float | None = None) -> list[Url]:
    """Lift the takedowns of these pages' files. A shared file returns with its first page."""
    linked = store.urls.among(store.links.targets_of(url.id for url in pages))
    takedowns = (one for url in linked for one in store.removals.at(store.urls.hops(url)[-1].url))
    store.removals.lift([one.request for one in takedowns if one.went_with], at)
    return [url for url in _freed(store) if url not in pages]


def _freed(store: Store) -> list[Url]:
    removed = store.urls.with_reason(Reason.REMOVED)
    return [url for url in removed if not store.removals.covers(url.url)]
