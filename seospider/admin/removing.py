"""Taking pages down. It goes through the store, so it works during a crawl."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date

from seospider.admin.lookup import twins_of
from seospider.core.errors import InputError
from seospider.core.folder import DataFolder
from seospider.core.page import LinkKind, PageType
from seospider.core.urls import bare, key, readable, site_of
from seospider.frontier.admission import UNLINKED_TO
from seospider.index.opening import open_index
from seospider.index.query.filters import on_host
from seospider.index.query.syntax import MAX_QUERY_LENGTH
from seospider.indexer import sync
from seospider.indexer.context import title_from_links
from seospider.indexer.likeness import digest_of
from seospider.indexer.opening import open_store
from seospider.ingest.seeds import parse_seed
from seospider.ingest.takedowns import identity_of, take_down
from seospider.ingest.transcripts import retranscribe
from seospider.search.engine import SearchEngine
from seospider.store import Store
from seospider.store.removals import is_under
from seospider.store.seeds import Rules
from seospider.store.states import ADDRESS_ONLY, Reason
from seospider.store.urls import Url

MOST_QUOTING = 10  # pages named for each title
# A URL in one of these states is judged again before it can become a page.
_LEFT_ALONE = UNLINKED_TO | {Reason.REDIRECT}


@dataclass(slots=True)
class Removal:
    pages: int = 0  # that were searchable until now
    addresses: int = 0  # the URLs of those pages
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    duplicates: list[str] = field(default_factory=list)  # on other sites, and still in the index
    # By the title of each removed page, the other pages that quote it.
    quoting: dict[str, list[str]] = field(default_factory=dict)


def remove(folder: DataFolder, typed: Sequence[str], *, prefix: bool = False) -> Removal:
    """Take pages, or whole sections, out of the index until they are submitted or imported."""
    removal, sites = Removal(), set[str]()
    with open_store(folder) as store:
        sync.revise_dependents(store, folder)
        sync.group_duplicates(store, folder)  # so that those of newly fetched pages are known
        with store.transaction():
            for entry in typed:
                try:
                    address = key(parse_seed(entry, Rules()).url)
                    sites.add(bare(site_of(address)))
                    (_remove_section if prefix else _remove_page)(store, address, removal)
                except InputError as error:
                    removal.problems.append(str(error))
            for site in sites:
                store.sites.forget_peak(site)
        sync.sync_change(folder)
        duplicates = filter(None, map(store.urls.get, dict.fromkeys(removal.duplicates)))
        removal.duplicates = [url.url for url in duplicates if _is_hit(store, url)]
    for site in _indexed_by_others(folder, sites):
        removal.notes = [note for note in removal.notes if site not in note]
        removal.problems.append(
            f"The pages of {site} in the index come from another data folder. "
            "Run `seospider remove` there."
        )
    with SearchEngine(folder.path, log=False) as engine:
        removal.quoting = {
            title: urls
            for title in removal.quoting
            if (urls := [url for url in _quoting(engine, title) if url not in removal.duplicates])
        }
    return removal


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


def _remove_page(store: Store, address: str, removal: Removal) -> None:
    twins = twins_of(store, address)
    if readers := store.scans.forget(address):
        for id_ in readers:
            retranscribe(store, id_)
        removal.notes.append(f"The text in the picture {readable(address)} is out of the index.")
        if not twins:
            store.removals.add(address, address)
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
    hits = [url for url in found.values() if _is_hit(store, url)]
    bodies = [file for url in hits for file in _shown_only_in(store, url, found)]
    removal.notes += (f"{readable(file.url)}, which it shows, went with it." for file in bodies)
    if hits:
        removal.pages, removal.addresses = removal.pages + 1, removal.addresses + len(hits)
        page = store.pages.get(hits[0].id)
        title = page.title if page else ""
        removal.quoting[
            title or title_from_links(hits[0].url, store.links.anchors(hits[0].id))
        ] = []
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
    _take_down(store, [*found.values(), *bodies], address, removal)
    store.removals.add(address, address)


def _shown_only_in(store: Store, notice: Url, removed: Container[int]) -> Iterator[Url]:
    """The files that are its body, unless another page shows them or links to them."""
    embedded = {
        edge.target for edge in store.links.out_of(notice.id) if edge.kind is LinkKind.EMBEDDED
    }
    for file in (store.urls.hops(url)[-1] for url in store.urls.among(embedded)):
        page = store.pages.get(file.id)
        is_file = page.filetype != "html" if page else file.reason is Reason.UNREADABLE
        others = (id_ for id_, _ in store.links.holders(file.id) if id_ not in removed)
        if is_file and not any(map(store.pages.has, others)):
            yield file


def _aliases(store: Store, url: Url) -> Iterator[Url]:
    """The other addresses of its site that give the same page."""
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


def _remove_section(store: Store, prefix: str, removal: Removal) -> None:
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
    if not hits:
        removal.notes.append(
            f"Nothing under {readable(prefix)} was in the index. It will be kept out."
        )
    store.removals.add_prefix(prefix)
    removal.duplicates += _duplicates_of(store, urls)
    for url in urls:
        if url.reason not in _LEFT_ALONE:
            take_down(store, url)


def _take_down(store: Store, urls: list[Url], request: str, removal: Removal) -> None:
    removal.duplicates += _duplicates_of(store, urls)
    for url in urls:
        page = store.pages.get(url.id)
        store.removals.add(url.url, request, identity_of(url, page) if page else None)
        if url.reason is not Reason.REDIRECT:
            take_down(store, url)


def _duplicates_of(store: Store, urls: list[Url]) -> list[str]:
    return [other.url for other in store.urls.among(store.duplicates.of(*(u.id for u in urls)))]


def _quoting(engine: SearchEngine, title: str) -> list[str]:
    phrase = max(re.split('["＂“”]', title), key=len)[: MAX_QUERY_LENGTH - 2]
    results = engine.search(f'"{phrase}"', per_page=MOST_QUOTING)
    return (
        []
        if results.corrected
        else [url for hit in results.hits for url in (hit.url, *hit.duplicates)]
    )
