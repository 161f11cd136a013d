"""Which seeds a crawl starts from."""

from seospider.core.errors import InputError
from seospider.crawl.job import Job
from seospider.ingest.seeds import remember_seeds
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


def _awaits_a_crawl(store: Store, seed: Seed) -> bool:
    url = store.urls.get(seed.url) if seed.submitted else None
    return url is not None and url.reason.url_class is UrlClass.WAITING
