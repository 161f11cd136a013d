"""Queueing entry points by hand. It goes through the store, so it works during a crawl."""

import time
from collections.abc import Sequence

from seospider.admin.outcome import Outcome
from seospider.admin.undoing import lift, lift_files
from seospider.core import journal
from seospider.core.errors import InputError
from seospider.core.folder import DataFolder
from seospider.core.journal import Action
from seospider.core.urls import key, readable, site_of
from seospider.frontier.scope import Scope
from seospider.indexer.opening import open_store
from seospider.indexer.takedowns import changing_takedowns, withdraw
from seospider.ingest.seeds import parse_seed, remember_seeds
from seospider.store import Store
from seospider.store.removals import Takedown
from seospider.store.seeds import Rules, Seed
from seospider.store.states import Reason


def submit(folder: DataFolder, typed: Sequence[str], *, as_starts: bool = False) -> Outcome:
    """Queue URLs as seeds, undoing any `remove`. One on a known site takes that site's rules.

    `as_starts` stores them as ordinary seeds, as `-a seeds` does, and not as submitted pages.
    """
    addresses, problems = [], []
    for entry in typed:
        try:
            addresses.append(parse_seed(entry, Rules()).url)
        except InputError as error:
            problems.append(str(error))
    if addresses:
        with open_store(folder, create=True) as store, changing_takedowns(store, folder):
            scope, known = Scope(store.seeds.all()), {s.url: s for s in store.seeds.typed()}
            for address in addresses:
                rules = next(iter(scope.own_rules(site_of(address))), Rules())
                seed = known.get(address, Seed(address, rules, submitted=not as_starts))
                remember_seeds(store, [seed])
                _queue(store, address)
        action = Action.SEED if as_starts else Action.SUBMIT
        journal.record(folder, action, addresses, sites=map(site_of, addresses))
    return Outcome(len(addresses), problems)


def check_not_removed(folder: DataFolder, address: str) -> None:
    """Raises if submitting the address would end a takedown."""
    with open_store(folder, create=True) as store:
        if store.removals.covers(key(address)):
            raise InputError(f"{readable(address)} has been taken down. Undo that first.")


def check_within_the_crawl(folder: DataFolder, address: str) -> None:
    """Raises if submitting the address would open a site or a path that the crawl avoids."""
    with open_store(folder) as store:
        scope, site = Scope(store.seeds.all()), site_of(address)
        is_seeded = site in map(site_of, scope.seeds)
        if not (scope.own_rules(site) and (is_seeded or store.sites.record(site).answers)):
            raise InputError(f"{site} is not a site that is crawled.")
        if (known := store.urls.get(address)) and known.reason is Reason.IMPORTED:
            raise InputError(f"{readable(address)} is an imported record. Upload it to change it.")
        if scope.judge(key(address), 0) is not Reason.NEW:
            raise InputError(f"The crawl's rules leave out {readable(address)}.")


def _queue(store: Store, address: str) -> None:
    _lift(store, key(address))
    known = store.urls.get(address)
    if known and known.reason is Reason.REDIRECT and not known.is_history:
        store.schedule.make_due([known.id], "it was submitted")
    else:
        store.urls.put(address, Reason.NEW, time.time())


def _lift(store: Store, address: str) -> None:
    """End a takedown without restoring the old text or files, which may have been mended."""
    now = time.time()
    files = {one.url for one in store.removals.all() if one.went_with and not one.lifted}
    freed = lift(store, address, now)
    if store.removals.covers(address):  # by its section, which stays out
        store.removals.add(Takedown(address, request=address, at=now, lifted=now))
        freed += filter(None, [store.urls.get(address)])
    for url in (*freed, *lift_files(store, freed, now)):
        withdraw(store, url, is_attachment=url.url in files)
