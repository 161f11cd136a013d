"""Learning a vertical crawl's topic from example pages, which are fetched first."""

from dataclasses import replace

from seospider.crawl.job import Job
from seospider.frontier.scope import Scope
from seospider.frontier.topic import words_of_examples
from seospider.index.errors import InputError
from seospider.store import Store


class Examples:
    def __init__(self, store: Store, job: Job) -> None:
        self._store, self._job = store, job
        self._seeds_before = {seed.url: seed for seed in store.seeds.all()}

    def learn(self, fetched: Scope) -> Job:
        """The job with its topic spelt out. The examples stop being seeds."""
        store = self._store
        with store.transaction():
            for seed in fetched.seeds.values():
                store.seeds.forget(seed.url)
                if seed.url in self._seeds_before:
                    store.seeds.remember(self._seeds_before[seed.url])
        urls = filter(None, map(store.urls.get, fetched.seeds))
        words = words_of_examples(filter(None, (store.pages.get(url.id) for url in urls)))
        if not words:
            raise InputError("No example page could be read. `seospider inspect URL` says why.")
        seeds = [
            replace(seed, rules=replace(seed.rules, topic=(*seed.rules.topic, *words)))
            for seed in self._job.seeds
        ]
        return replace(self._job, seeds=seeds, examples=[])
