"""The real frontier, store and page reader, with a pretend clock and network."""

import time
from dataclasses import replace

from seospider import indexing
from seospider.crawl.job import Job, parse_job
from seospider.crawl.run import PATIENCE
from seospider.crawl.upkeep import find_due, refresh_all
from seospider.frontier.frontier import Frontier
from seospider.frontier.policy import Policy
from seospider.pipelines.strip import strip_noise
from seospider.pipelines.urls import origin_of, path_of
from seospider.pipelines.visit import Answer, Failure, Purpose, Visit
from tests.web import Pages, Seen


class Simulation:
    def __init__(self, folder):
        self.folder = folder
        self.store = folder.open_store(create=True)
        self.sites = {}
        self.now = time.time()

    def site(self, origin, pages):
        self.sites[origin] = Pages(pages)
        return self.sites[origin]

    def crawl(self, seeds, policy=None, **arguments):
        """Returns the addresses of the pages asked for, in order."""
        job = parse_job({"seeds": seeds, **arguments}, ("seeds", *arguments))
        self.frontier = Frontier(self.store, replace(policy or Policy(), max_pages=job.max_pages))
        self.frontier.plant(job.seeds, self.now)
        return self._run()

    def incremental(self, *, after=1, refresh=False, budget=None):
        self.now += after
        self.frontier = Frontier(self.store, Policy())
        self.frontier.plant([s for s in self.store.seeds.all() if not s.redirected_from], self.now)
        if refresh:
            refresh_all(self.store, self.frontier)
        find_due(self.folder, self.store, self.frontier, Job(), budget, self.now)
        fetched = self._run()
        self.index()
        return fetched

    def _run(self):
        fetched = []
        while (at := self.frontier.next_at()) is not None and at <= self.now + PATIENCE:
            self.now = max(self.now, at)
            if task := self.frontier.lease(self.now):
                fetched += [task.address] * (task.purpose is Purpose.PAGE)
                self.frontier.record(self.fetch(task), self.now)
        self.frontier.settle(self.now)
        return fetched

    def fetch(self, task):
        site = self.sites.get(origin_of(task.address))
        if site is None:
            return Visit(task, failure=Failure.UNREACHABLE, detail="connection refused")
        reply = site.reply(Seen(path_of(task.address), self.now, {"If-None-Match": task.etag}))
        self.now += reply.seconds or 0.001
        header = reply.headers.get
        answer = Answer(
            status=reply.status,
            body=reply.body,
            content_type=header("Content-Type"),
            location=header("Location", ""),
            robots_tags=tuple(filter(None, [header("X-Robots-Tag")])),
            retry_after=header("Retry-After", ""),
            etag=header("ETag", ""),
            seconds=reply.seconds,
        )
        return strip_noise(Visit(task, answer))

    def url(self, address):
        return self.store.urls.get(address)

    def reason(self, address):
        return self.url(address).reason

    def index(self):
        indexing.settle(self.folder)
