"""What users change by hand. It all goes through the store, so it works during a crawl."""

import time
from collections.abc import Sequence
from dataclasses import replace

from seospider import indexing
from seospider.admin.outcome import Outcome
from seospider.folder import DataFolder
from seospider.frontier.scope import Scope
from seospider.frontier.seeds import parse_seed
from seospider.index.errors import InputError
from seospider.pipelines.urls import site_of
from seospider.store import Store
from seospider.store.seeds import Rules
from seospider.store.states import Reason
from seospider.store.urls import Url


def find_url(store: Store, typed: str) -> Url:
    """The known URL that a person means, who may have left out its scheme."""
    seed = parse_seed(typed, Rules())
    url = store.urls.get(seed.url)
    if url is None and seed.scheme_guessed:
        url = store.urls.get(seed.url.replace("http:", "https:", 1))
    if url is None:
        raise InputError(f"{seed.url} is not known. To have it fetched, use `seospider submit`.")
    return url


def submit(folder: DataFolder, typed: Sequence[str]) -> Outcome:
    """Queue entry points. One on a known site keeps that site's rules."""
    seeds, problems = [], []
    for entry in typed:
        try:
            seeds.append(parse_seed(entry, Rules()))
        except InputError as error:
            problems.append(str(error))
    if seeds:
        with folder.open_store(create=True) as store, store.transaction():
            scope = Scope(store.seeds.all())
            for seed in seeds:
                rules = min(scope.own_rules(site_of(seed.url)), key=repr, default=Rules())
                store.seeds.remember(replace(seed, rules=rules, submitted=True))
                store.urls.put(seed.url, Reason.NEW, time.time())
    return Outcome(len(seeds), problems)


def remove(folder: DataFolder, typed: Sequence[str]) -> Outcome:
    """Take pages out of the index for good, or until they are submitted or imported."""
    problems = []
    with folder.open_store() as store, store.transaction():
        for entry in typed:
            try:
                url = find_url(store, entry)
            except InputError as error:
                problems.append(str(error))
                continue
            store.withdraw(url.id, Reason.REMOVED)
    indexing.settle(folder)
    return Outcome(len(typed) - len(problems), problems)


def drop(folder: DataFolder, typed: str) -> int:
    """Forget a site's seeds and pages, until it is given as a seed again. Returns the pages."""
    wanted = site_of(parse_seed(typed, Rules()).url).removeprefix("www.")
    with folder.open_store() as store, store.transaction():
        sites = [site for site in store.sites.names() if site.removeprefix("www.") == wanted]
        if not sites:
            raise InputError(f"{wanted} is not a known site. `seospider status` lists them.")
        pages = sum(store.sites.record(site).searchable for site in sites)
        for seed in store.seeds.all():
            if site_of(seed.url) in sites or site_of(seed.redirected_from or seed.url) in sites:
                store.seeds.forget(seed.url)
        for site in sites:
            store.sites.set_dropped(site, dropped=True)
            store.feeds.drop(site)
            for url in store.urls.of_site(site, set(Reason) - {Reason.REMOVED}):
                store.withdraw(url.id, Reason.DROPPED)
    indexing.settle(folder)
    return pages
