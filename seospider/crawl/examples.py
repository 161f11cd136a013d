"""Learning a vertical crawl's topic from example pages, which are fetched first."""

from dataclasses import replace

from seospider.core.errors import InputError
from seospider.crawl.job import Job
from seospider.frontier.scope import Scope
from seospider.frontier.topic import words_of_examples
from seospider.store import Store


def learn_topic(store: Store, job: Job, examples: Scope) -> Job:
    """The job with its topic spelt out."""
    urls = filter(None, map(store.urls.get, examples.seeds))
    words = words_of_examples(filter(None, (store.pages.get(url.id) for url in urls)))
    if not words:
        raise InputError("No example page could be read. `seospider inspect URL` says why.")
    seeds = [
        replace(seed, rules=replace(seed.rules, topic=(*seed.rules.topic, *words)))
        for seed in job.seeds
    ]
    return replace(job, seeds=seeds, examples=[])
