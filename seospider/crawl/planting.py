"""Which seeds a crawl starts from."""

from seospider.crawl.job import Job
from seospider.index.errors import InputError
from seospider.store import Store
from seospider.store.seeds import Seed
from seospider.store.states import UrlClass


def first_seeds(store: Store, job: Job) -> list[Seed]:
    """A batch with seeds takes those, and any still waiting from `submit`. Other jobs take all."""
    remembered = store.seeds.all()
    if job.seeds and not job.revisits:
        return [*(seed for seed in remembered if _awaits_a_crawl(store, seed)), *job.seeds]
    if not remembered and not job.seeds:
        raise InputError("The data folder has no seeds yet. Give some with -a seeds=URL.")
    known = {seed.url: seed for seed in remembered if seed.redirected_from is None}
    given = {seed.url: seed for seed in job.seeds}
    # Naming a remembered seed again, with no rules, leaves it the rules that it has.
    return list((known | given if job.rules_given else given | known).values())


def _awaits_a_crawl(store: Store, seed: Seed) -> bool:
    url = store.urls.get(seed.url) if seed.submitted else None
    return url is not None and url.reason.url_class is UrlClass.WAITING
