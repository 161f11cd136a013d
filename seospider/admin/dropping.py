"""Forgetting a whole site. It goes through the store, so it works during a crawl."""

from dataclasses import dataclass

from seospider.core import journal
from seospider.core.errors import InputError
from seospider.core.folder import DataFolder
from seospider.core.journal import Action
from seospider.core.urls import bare, path_of, site_of
from seospider.frontier.scope import Scope
from seospider.indexer import sync
from seospider.indexer.opening import open_store
from seospider.ingest.seeds import parse_seed
from seospider.store import Store
from seospider.store.seeds import Rules
from seospider.store.states import Reason
from seospider.store.urls import NO_PATH


@dataclass(frozen=True, slots=True)
class Dropped:
    pages: int
    stranded: list[str]  # other sites with pages, which only its seeds had in their scope


def drop(folder: DataFolder, typed: str) -> Dropped:
    """Forget a site's seeds and pages, until it is given as a seed again."""
    address = parse_seed(typed, Rules()).url
    if path_of(address) != "/":
        raise InputError(
            f"`drop` takes a whole site, such as {site_of(address)}. To take out a section, use "
            f"`seospider remove --prefix {address}`, and for one page, `seospider remove`."
        )
    wanted = bare(site_of(address))
    with open_store(folder) as store, store.transaction():
        sites = [site for site in store.sites.names() if bare(site) == wanted]
        if not sites:
            raise InputError(f"{wanted} is not a known site. `seospider status` lists them.")
        pages = sum(store.sites.record(site).searchable for site in sites)
        before = Scope(store.seeds.all())
        _forget(store, sites)
        after = Scope(store.seeds.all())
        stranded = [
            s for s in store.sites.with_pages() if before.rules_for(s) and not after.rules_for(s)
        ]
    journal.record(folder, Action.DROP, [wanted], sites=sites)
    sync.sync_change(folder)
    return Dropped(pages, stranded)


def _forget(store: Store, sites: list[str]) -> None:
    for seed in store.seeds.typed():
        if site_of(seed.url) in sites:
            store.seeds.forget(seed.url)
    for feed in store.feeds.addresses():
        if site_of(feed) in sites:
            store.feeds.drop(feed)
    for site in sites:
        store.sites.set_dropped(site, dropped=True)
        for url in store.urls.of_site(site, Reason):
            store.reset(url, Reason.DROPPED)
            store.urls.set_path(url.id, NO_PATH, None)
        store.sites.clear_record(site)
        store.sites.forget_peak(site)
        store.sites.set_outage(site, None)
        store.sites.expire_robots(site)
    for site in sites:  # what other sites link to stays known
        store.urls.delete_unlinked(url.id for url in store.urls.of_site(site, Reason))
    store.novelty.prune()
    store.drop_note("swept under")
