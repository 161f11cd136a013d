"""The real frontier, store and page reader, with a pretend clock and network."""

import time
from dataclasses import replace

from seospider.core.fetching import Failure, FetchResult, HttpResponse, Purpose
from seospider.core.urls import origin_of, path_of
from seospider.crawl.job import Job, parse_job
from seospider.crawl.seeds import first_seeds
from seospider.crawl.upkeep import find_due
from seospider.frontier.frontier import Frontier
from seospider.frontier.policy import Policy
from seospider.frontier.site import PATIENCE
from seospider.indexer import sync
from seospider.indexer.opening import open_store
from seospider.pipelines.strip import strip_noise
from tests.sites import Pages, Seen


class Simulation:
    def __init__(self, folder):
        self.folder = folder
        self.store = open_store(folder, create=True)
        self.sites = {}
        self.indexes = True  # after each incremental crawl
        self.now = time.time()

    def site(self, origin, pages):
        self.sites[origin] = Pages(pages)
        return self.sites[origin]

    def crawl(self, seeds, policy=None, **arguments):
        """Returns the addresses of the pages asked for, in order."""
        job = parse_job({"seeds": seeds, **arguments}, ("seeds", *arguments))
        self.frontier = Frontier(self.store, replace(policy or Policy(), max_pages=job.max_pages))
        self.frontier.inject(first_seeds(self.store, job), self.now)
        return self._run()

    def incremental(self, *, after=1, refresh=False, budget=None):
        self.now += after
        self.frontier = Frontier(self.store, Policy())
        self.frontier.inject(first_seeds(self.store, Job()), self.now)
        if refresh:
            self.frontier.refresh()
        find_due(self.folder, self.store, self.frontier, Job(), budget, self.now)
        fetched = self._run()
        if self.indexes:
            self.index()
        return fetched

    def _run(self):
        fetched = []
        while self._has_work() or self.frontier.sweep(self.now) or self._has_work():
            self.now = max(self.now, self.frontier.next_at())
            if task := self.frontier.lease(self.now):
                fetched += [task.address] * (task.purpose in (Purpose.PAGE, Purpose.CANARY))
                self.frontier.record(self.fetch(task), self.now)
        return fetched

    def _has_work(self):
        at = self.frontier.next_at()
        return at is not None and at <= self.now + PATIENCE

    def fetch(self, task):
        site = self.sites.get(origin_of(task.address))
        if site is None:
            return FetchResult(task, failure=Failure.UNREACHABLE, detail="connection refused")
        reply = site.reply(Seen(path_of(task.address), self.now, {"If-None-Match": task.etag}))
        self.now += reply.seconds or 0.001
        header = reply.headers.get
        response = HttpResponse(
            status=reply.status,
            body=reply.body,
            content_type=header("Content-Type"),
            location=header("Location", ""),
            robots_tags=tuple(filter(None, [header("X-Robots-Tag")])),
            retry_after=header("Retry-After", ""),
            etag=header("ETag", ""),
            seconds=reply.seconds,
        )
        return strip_noise(FetchResult(task, response))

    def url(self, address):
        return self.store.urls.get(address)

    def reason(self, address):
        return self.url(address).reason

    def index(self):
        sync.sync_all(self.folder)
