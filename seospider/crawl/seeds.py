"""Which seeds a crawl starts from."""

from collections.abc import Iterable
from dataclasses import replace

from seospider.core import journal
from seospider.core.errors import InputError
from seospider.core.folder import DataFolder
from seospider.core.journal import Action
from seospider.core.urls import site_of
from seospider.crawl.job import Job
from seospider.frontier.scope import Scope
from seospider.ingest.seeds import remember_seeds
from seospider.store import Store
from seospider.store.seeds import Seed
from seospider.store.states import UrlClass


def first_seeds(store: Store, job: Job) -> list[Seed]:
    """A batch with seeds takes those, and any still waiting from `submit`. Other jobs take all."""
    remember_seeds(store, _with_their_rules(store, job))
    remembered, given = store.seeds.typed(), {seed.url for seed in job.seeds}
    if not remembered:
        raise InputError("The data folder has no seeds yet. Give some with -a seeds=URL.")
    if job.seeds and not job.revisits:
        return [seed for seed in remembered if seed.url in given or _awaits_a_crawl(store, seed)]
    return remembered


def record_seeds(folder: DataFolder, before: Iterable[Seed], after: Iterable[Seed]) -> None:
    """Journal the seeds that are new or have new rules."""
    rules = {seed.url: seed.rules for seed in before}
    if urls := [seed.url for seed in after if rules.get(seed.url) != seed.rules]:
        journal.record(folder, Action.SEED, urls, sites=map(site_of, urls))


def _with_their_rules(store: Store, job: Job) -> list[Seed]:
    """The job's seeds. A rule that it does not give stays as the seed, or else its site, has it."""
    known = {seed.url: seed for seed in store.seeds.typed()}
    scope = Scope(store.seeds.all() if any(seed.url not in known for seed in job.seeds) else ())
    highest = max((seed.precedence for seed in known.values()), default=0)
    seeds = []
    for seed in job.seeds:
        before = known.get(seed.url) or Seed(seed.url, scope.rules_to_inherit(site_of(seed.url)))
        given = {name: getattr(seed.rules, name) for name in job.rules_given}
        precedence = highest + 1 if "deny" in given else before.precedence
        seeds.append(Seed(seed.url, replace(before.rules, **given), precedence=precedence))
    topics = [seed.rules.topic for seed in seeds or known.values()]
    if job.needs_topic and not (topics and all(topics)):
        raise InputError('A vertical crawl needs -a topic="words, or addresses of example pages".')
    return seeds


def _awaits_a_crawl(store: Store, seed: Seed) -> bool:
    url = store.urls.get(seed.url) if seed.submitted else None
    return url is not None and url.reason.url_class is UrlClass.WAITING
