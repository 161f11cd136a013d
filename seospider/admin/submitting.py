"""Queueing entry points by hand. It goes through the store, so it works during a crawl."""

import time
from collections.abc import Sequence

from seospider.admin.outcome import Outcome
from seospider.core.errors import InputError
from seospider.core.folder import DataFolder
from seospider.core.urls import site_of
from seospider.frontier.scope import Scope
from seospider.indexer.opening import open_store
from seospider.ingest.seeds import parse_seed, remember_seeds
from seospider.store import Store
from seospider.store.seeds import Rules, Seed
from seospider.store.states import Reason


def submit(folder: DataFolder, typed: Sequence[str]) -> Outcome:
    """Queue URLs as seeds, undoing any `remove`. One on a known site takes that site's rules."""
    addresses, problems = [], []
    for entry in typed:
        try:
            addresses.append(parse_seed(entry, Rules()).url)
        except InputError as error:
            problems.append(str(error))
    if addresses:
        with open_store(folder, create=True) as store, store.transaction():
            scope, known = Scope(store.seeds.all()), {s.url: s for s in store.seeds.typed()}
            for address in addresses:
                rules = next(iter(scope.own_rules(site_of(address))), Rules())
                remember_seeds(store, [known.get(address, Seed(address, rules, submitted=True))])
                _queue(store, address)
    return Outcome(len(addresses), problems)


def _queue(store: Store, address: str) -> None:
    if store.removals.lift(address):
        for url in store.urls.with_reason(Reason.REMOVED):
            if not store.removals.covers(url.url) and url.unlinked_since is None:
                store.urls.set_state(url.id, Reason.NEW)
    known = store.urls.get(address)
    if known and known.reason is Reason.REDIRECT and not known.is_history:
        store.schedule.make_due([known.id], "it was submitted")
    else:
        store.urls.put(address, Reason.NEW, time.time())
