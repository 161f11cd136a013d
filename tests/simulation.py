"""The real crawl loop, store and page reader, with a pretend clock and network."""

import time
from dataclasses import replace

from seospider import Inspector
from seospider.core.fetching import Failure, FetchResult, HttpResponse, Purpose
from seospider.core.urls import origin_of, path_of
from seospider.crawl.job import Job, parse_job
from seospider.crawl.loop import CrawlLoop
from seospider.crawl.seeds import first_seeds
from seospider.crawl.upkeep import find_due
from seospider.frontier.policy import Policy
from seospider.frontier.site import PATIENCE
from seospider.indexer import sync
from seospider.indexer.opening import open_store
from seospider.pipelines.extract.response import strip_noise
from tests.sites import Pages, Seen


class Simulation:
    def __init__(self, folder):
        self.folder = folder
        self.store = open_store(folder, create=True)
        self.sites = {}
        self.intranet = set()  # the origins that have private addresses
        self.indexes = True  # after each incremental crawl
        self.now = time.time()

    def site(self, origin, pages):
        self.sites[origin] = Pages(pages)
        return self.sites[origin]

    def crawl(self, seeds, policy=None, **arguments):
        """Returns the addresses of the pages asked for, in order."""
        job = parse_job({"seeds": seeds, **arguments}, ("seeds", *arguments))
        self.loop = CrawlLoop(self.store, replace(policy or Policy(), max_pages=job.max_pages))
        self.loop.inject(first_seeds(self.store, job), self.now)
        return self._run()

    def incremental(self, *, after=1, refresh=False, budget=None, policy=None):
        self.now += after
        self.loop = CrawlLoop(self.store, policy or Policy())
        self.loop.inject(first_seeds(self.store, Job()), self.now)
        self.loop.prepare(self.now, refresh=refresh)
        find_due(self.folder, self.store, self.loop, Job(), budget, self.now)
        fetched = self._run()
        if self.indexes:
            self.index()
        return fetched

    def _run(self):
        fetched = []
        while self._has_work() or self.loop.sweep(self.now) or self._has_work():
            self.now = max(self.now, self.loop.frontier.next_at())
            if task := self.loop.lease(self.now):
                fetched += [task.address] * (task.purpose in (Purpose.PAGE, Purpose.CANARY))
                self.loop.record(self.fetch(task), self.now)
        return fetched

    def _has_work(self):
        at = self.loop.frontier.next_at()
        return at is not None and at <= self.now + PATIENCE

    def fetch(self, task):
        site = self.sites.get(origin_of(task.address))
        if site is None:
            return FetchResult(task, failure=Failure.UNREACHABLE, detail="connection refused")
        headers = {"If-None-Match": task.etag, **dict(task.config.headers)}
        headers |= {"Cookie": task.cookies} if task.cookies else {}
        reply = site.reply(Seen(path_of(task.address), self.now, headers))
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
            set_cookies=tuple(filter(None, [header("Set-Cookie")])),
            intranet=origin_of(task.address) in self.intranet,
        )
        return strip_noise(FetchResult(task, response))

    def anchors(self, address):
        return Inspector(self.folder.path).inspect(address)["anchors"]

    def url(self, address):
        return self.store.urls.get(address)

    def reason(self, address):
        return self.url(address).reason

    def index(self):
        sync.sync_all(self.folder)
