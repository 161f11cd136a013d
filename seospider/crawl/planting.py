"""Which seeds a crawl starts from."""

from collections.abc import Sequence
from dataclasses import replace

from seospider.crawl.job import Job
from seospider.frontier.scope import Scope
from seospider.index.errors import InputError
from seospider.pipelines.urls import site_of
from seospider.store import Store
from seospider.store.seeds import Seed
from seospider.store.states import UrlClass


def first_seeds(store: Store, job: Job) -> list[Seed]:
    """A batch with seeds takes those, and any still waiting from `submit`. Other jobs take all."""
    # Naming a remembered seed to an incremental crawl, with no rules, leaves it those that it has.
    kept = store.seeds.typed() if job.revisits and not job.rules_given else []
    known = {seed.url: seed for seed in kept}
    remember_seeds(store, [known.get(seed.url, seed) for seed in job.seeds])
    remembered, given = store.seeds.typed(), {seed.url for seed in job.seeds}
    if not remembered:
        raise InputError("The data folder has no seeds yet. Give some with -a seeds=URL.")
    if job.seeds and not job.revisits:
        return [seed for seed in remembered if seed.url in given or _awaits_a_crawl(store, seed)]
    return remembered


def remember_seeds(store: Store, seeds: Sequence[Seed]) -> None:
    """Their rules also become those of the pages that were submitted within their scope."""
    for seed in seeds:
        store.seeds.remember(seed)
        url = store.urls.get(seed.url)
        for address in [hop.url for hop in store.urls.hops(url)] if url else [seed.url]:
            if store.sites.is_dropped(site_of(address)):
                store.sites.set_dropped(site_of(address), dropped=False)
    scope = Scope(store.seeds.with_redirects(seed for seed in seeds if not seed.submitted))
    for seed in store.seeds.typed() if scope.seeds else ():
        if seed.submitted and (rules := scope.own_rules(site_of(seed.url))):
            store.seeds.amend(replace(seed, rules=rules[0]))


def _awaits_a_crawl(store: Store, seed: Seed) -> bool:
    url = store.urls.get(seed.url) if seed.submitted else None
    return url is not None and url.reason.url_class is UrlClass.WAITING
