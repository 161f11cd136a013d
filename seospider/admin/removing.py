"""Taking pages down. It goes through the store, so it works during a crawl."""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date

from seospider.admin.columns import articles_on
from seospider.admin.lookup import address_meant, twins_of
from seospider.core import journal
from seospider.core.audience import Audience, Ruling
from seospider.core.errors import InputError
from seospider.core.folder import DataFolder
from seospider.core.journal import Action
from seospider.core.page import PageType
from seospider.core.text import tidy
from seospider.core.urls import bare, key, readable, site_of
from seospider.index.opening import left_behind, open_index
from seospider.index.query.filters import on_host
from seospider.index.query.syntax import MAX_QUERY_LENGTH
from seospider.indexer import sync
from seospider.indexer.audiences import Audiences, is_file
from seospider.indexer.context import Context
from seospider.indexer.digests import digest_of
from seospider.indexer.duplicates import update_duplicates
from seospider.indexer.opening import open_store
from seospider.indexer.takedowns import changing_takedowns, forget_picture, identity_of, take_down
from seospider.indexer.templates import OwnPages
from seospider.search.engine import SearchEngine
from seospider.store import Store
from seospider.store.removals import Takedown, is_under
from seospider.store.states import ADDRESS_ONLY, Reason
from seospider.store.urls import Url

MOST_QUOTING = 10  # pages named for each title


@dataclass(slots=True)
class Removal:
    asked: list[str] = field(default_factory=list)  # the addresses that were meant
    pages: int = 0  # pages that were searchable until now
    addresses: int = 0  # the URLs of those pages
    urls: dict[str, bool] = field(default_factory=dict)  # all that go, and whether each was a hit
    files: dict[str, Ruling] = field(default_factory=dict)  # their attachments, as they now stand
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    duplicates: list[str] = field(default_factory=list)  # duplicates that are still in the index
    listed: list[str] = field(default_factory=list)  # articles of a section that lie outside it
    # By the title of each removed page, the other pages that quote it.
    quoting: dict[str, list[str]] = field(default_factory=dict)

    @property
    def files_gone(self) -> list[str]:
        return [url for url, ruling in self.files.items() if ruling.audience is Audience.NOBODY]


class _PreviewError(Exception):
    """Rolls a transaction back."""


def remove(
    folder: DataFolder,
    typed: Sequence[str],
    *,
    prefix: bool = False,
    also: Sequence[str] = (),
    reason: str = "",
    preview: bool = False,
) -> Removal:
    """Take pages, or whole sections, out of the index, with the files that only they link to.

    The pages in `also` go in the same step. A `preview` tells what would happen,
    and changes nothing.
    """
    removal, reason = Removal(), tidy(reason)
    form = Takedown("", prefix, at=time.time(), user=journal.actor().name, reason=reason)
    with open_store(folder) as store:
        sync.revise_dependents(store, folder)
        update_duplicates(store)  # so that those of newly fetched pages are known
        with suppress(_PreviewError):
            with changing_takedowns(store, folder):
                done = [url + "*" * prefix for url in _remove_each(store, typed, form, removal)]
                done += _remove_each(store, also, form._replace(is_prefix=False), removal)
                if preview:
                    raise _PreviewError
            if done:
                journal.record(folder, Action.REMOVE, done, reason, map(site_of, done))
            sync.sync_change(folder)
    sites = {bare(site_of(address)) for address in removal.asked}
    for site in _indexed_by_others(folder, sites):
        removal.notes = [note for note in removal.notes if site not in note]
        removal.problems.append(
            f"The pages of {site} in the index come from another data folder. "
            "Run `seospider remove` there."
        )
    removal.problems += left_behind(folder)
    # The removal stands even if a mistake in the owner's files keeps us from searching.
    titles, removal.quoting = removal.quoting, {}
    named = {*removal.duplicates, *removal.urls, *removal.files_gone}
    with suppress(InputError), SearchEngine(folder.path, log=False) as engine:
        for title in filter(None, titles):
            if urls := [url for url in _quoting(engine, title) if url not in named]:
                removal.quoting[title] = urls
    return removal


def _remove_each(store: Store, typed: Sequence[str], form: Takedown, removal: Removal) -> list[str]:
    """Returns the addresses that met no problem."""
    done = []
    for entry in typed:
        try:
            removal.asked.append(address := key(address_meant(store, entry)))
            asked = form._replace(url=address, request=address)
            (_remove_section if form.is_prefix else _remove_page)(store, asked, removal)
            store.sites.forget_peak(bare(site_of(address)))
            done.append(address)
        except InputError as error:
            removal.problems.append(str(error))
    duplicates = filter(None, map(store.urls.get, dict.fromkeys(removal.duplicates)))
    removal.duplicates = [url.url for url in duplicates if _is_hit(store, url)]
    removal.listed = [url for url in removal.listed if url not in removal.urls]
    return done


def _indexed_by_others(folder: DataFolder, sites: set[str]) -> Iterator[str]:
    index = open_index(folder)
    for site in () if index.is_embedded else sorted(sites):
        pages = on_host(site)
        if not index.count_own(pages) and index.reader(date.today()).count(pages):
            yield site


def _is_hit(store: Store, url: Url) -> bool:
    return url.reason in ADDRESS_ONLY or store.pages.has(url.id)


def _is_on_site(url: Url, address: str) -> bool:
    return bare(site_of(url.url)) == bare(site_of(address))


def _remove_page(store: Store, asked: Takedown, removal: Removal) -> None:
    address = asked.url
    twins = twins_of(store, address)
    if forget_picture(store, address):
        removal.notes.append(f"The text in the picture {readable(address)} is out of the index.")
        if not twins:
            store.removals.add(asked)
            return
    if not twins and not store.removals.covers(address):
        raise InputError(f"{readable(address)} is not known, so nothing was removed.")
    ends, hubs = list[Url](), list[Url]()
    for twin in twins:
        end = store.urls.hops(twin)[-1]
        page = store.pages.get(end.id)
        # Deleted articles are often sent to the home page or to their list.
        is_hub = page and page.page_type is not PageType.CONTENT and bare(end.url) != bare(address)
        (hubs if is_hub else ends).append(end)
    found = {url.id: url for end in ends for url in (end, *_aliases(store, end))}
    if hits := [url for url in found.values() if _is_hit(store, url)]:
        removal.pages, removal.addresses = removal.pages + 1, removal.addresses + len(hits)
        shown = Context(store, OwnPages(store)).of(hits[0], store.pages.get(hits[0].id))
        removal.quoting[shown.page.title] = []
    elif hubs:
        removal.notes.append(
            f"{readable(address)} only redirects to {readable(hubs[0].url)}, which is a home or a "
            "list page and was left. To remove that, name it."
        )
    else:
        already = store.removals.covers(address)
        state = (
            "had been removed already" if already else "was not in the index, and will be kept out"
        )
        removal.notes.append(f"{readable(address)} {state}.")
    for url in found.values():
        page = store.pages.get(url.id)
        digest = identity_of(url.url, page) if page else None
        store.removals.add(asked._replace(url=url.url, digest=digest))
    store.removals.add(asked)
    _take_down(store, [*{*found.values(), *twins}], asked, removal)


def _aliases(store: Store, url: Url) -> Iterator[Url]:
    """The other addresses on the URL's site that give the same page."""
    yield from (twin for twin in twins_of(store, url.url) if twin.reason is not Reason.REDIRECT)
    if (page := store.pages.get(url.id)) is None:
        return
    yield from (
        other
        for other in store.urls.among(store.duplicates.of(url.id))
        if _is_on_site(other, url.url)
    )
    original = key(page.canonical or url.url)
    related = map(store.urls.get, [original, *store.mentions.naming_as_canonical(original)])
    for other in filter(None, related):
        theirs = store.pages.get(other.id)
        if theirs and _is_on_site(other, url.url) and digest_of(theirs) == digest_of(page):
            yield other


def _remove_section(store: Store, asked: Takedown, removal: Removal) -> None:
    prefix = asked.url
    sites = [site for site in store.sites.names() if bare(site) == bare(site_of(prefix))]
    if not sites:
        raise InputError(f"{site_of(prefix)} is not a known site. `seospider status` lists them.")
    urls = [
        url
        for site in sites
        for url in store.urls.of_site(site, Reason)
        if is_under(url.url, prefix)
    ]
    hits = [url for url in urls if _is_hit(store, url)]
    removal.pages += len({store.duplicates.head_of(url.id) for url in hits})
    removal.addresses += len(hits)
    removal.listed += (url.url for url in articles_on(store, hits))
    if not hits:
        removal.notes.append(
            f"Nothing under {readable(prefix)} was in the index. It will be kept out."
        )
    store.removals.add(asked)
    _take_down(store, urls, asked, removal)


def _take_down(store: Store, urls: list[Url], asked: Takedown, removal: Removal) -> None:
    """Take down the URLs, and the files that only removed pages link to.

    Any other file gets its audience from the pages that still link to it.
    """
    for url in urls:
        removal.urls.setdefault(url.url, _is_hit(store, url))
        take_down(store, url)
    audiences, gone = Audiences(store), [url.id for url in urls]
    for file, is_attached in _files_of(store, gone).items():
        ruling = audiences.of(file, store.pages.get(file.id))
        linkers = (linker for linker, _ in audiences.linkers(file))
        if ruling.audience is Audience.NOBODY and all(u.reason is Reason.REMOVED for u in linkers):
            store.removals.add(
                asked._replace(
                    url=file.url, is_prefix=False, request=file.url, went_with=asked.request
                )
            )
            take_down(store, file)
        if ruling.audience is Audience.NOBODY:
            gone.append(file.id)
            store.pages.revise([file.id])
        if is_attached or ruling.audience is Audience.NOBODY:
            removal.files[file.url] = ruling
    for frame in store.urls.among(store.links.framed_by(gone)):
        if store.pages.has(frame.id) and frame.url not in removal.files:
            removal.notes.append(f"{readable(frame.url)} was shown in a frame there, and stays.")
    removal.duplicates += (other.url for other in store.urls.among(store.duplicates.of(*gone)))


def _files_of(store: Store, pages: Sequence[int]) -> dict[Url, bool]:
    """The files that the pages link to or once did, each with whether it is in their text."""
    held = set(store.links.targets_of(pages, holding=True))
    files: dict[Url, bool] = {}
    for linked in store.urls.among(store.led_to_by(pages)):
        url = store.urls.hops(linked)[-1]
        page = store.pages.get(url.id)
        if (page or url.reason is Reason.UNREADABLE) and is_file(store, url, page):
            files[url] = files.get(url, False) or linked.id in held
    return files


def _quoting(engine: SearchEngine, title: str) -> list[str]:
    phrase = max(re.split('["＂“”]', title), key=len)[: MAX_QUERY_LENGTH - 2]
    results = engine.search(f'"{phrase}"', per_page=MOST_QUOTING)
    return (
        []
        if results.corrected
        else [url for hit in results.hits for url in (hit.url, *hit.duplicates)]
    )
