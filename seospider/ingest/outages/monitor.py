"""Watching each site's health: sending canaries, and starting and ending an outage."""

from collections import defaultdict
from collections.abc import Callable, Collection
from functools import cache

from seospider.core.fetching import FetchResult
from seospider.core.page import Page
from seospider.core.urls import key, site_of
from seospider.frontier.admission import Admission
from seospider.frontier.politeness import OVERLOADED
from seospider.frontier.site import Site
from seospider.indexer.templates import without_template
from seospider.ingest.outages.canaries import Canary, Check, Diagnosis, choose_canaries
from seospider.ingest.outages.health import OUTAGE_LIMIT, Health
from seospider.ingest.outages.summary import summary_of
from seospider.ingest.verdict import RETRY_PAUSES, Reading, Verdict, judge_result
from seospider.store import Store
from seospider.store.sites import Outage
from seospider.store.states import BY_HAND, Reason
from seospider.store.urls import Url

OUTAGE_PAUSE = 600  # seconds before a crawl that is still running tries the site again


class Outages:
    """Call its methods inside a transaction."""

    def __init__(self, store: Store, admission: Admission, site: Callable[[str], Site]) -> None:
        self.health: defaultdict[str, Health] = defaultdict(Health)
        self._store, self._admission, self._site = store, admission, site
        self._began = 0.0
        self._checks: dict[str, Check] = {}
        self._down = set(store.sites.outages())
        self._template = cache(lambda name: store.templates.get(name)[0])

    def without_template(self, site: str, page: Page) -> Page:
        template = self._template(site)  # a site has none during its first crawl
        return without_template(page, template) if template.content or template.aside else page

    def read(self, site: str, result: FetchResult, verdict: Verdict) -> Reading:
        page = result.page and self.without_template(site, result.page)
        return Reading(verdict, page, summary_of(result, page, verdict.reason, verdict.detail))

    def links_of(self, url: Url) -> frozenset[str]:
        return frozenset(self._store.links.keys_from(url.id))

    def check_first(self, site: Site, now: float) -> None:
        """A site that was last seen in an outage gets canaries before anything else."""
        self._began = self._began or now
        if site.name in self._down and site.name not in self.health and now >= site.paused_until:
            self._start_check(site, now)

    def review(self, site: Site, now: float, *, idle: bool) -> bool:
        """Send canaries, or refetch pages with a pending change. True if that queues any task."""
        if site.name in self._checks or not (site.name in self.health or site.origins.lifted):
            return False
        health = self.health[site.name]
        needed = (
            site.origins.lifted
            or health.needs_canaries(idle=idle)
            # Try an article first, so that a few always-failing pages do not pause the site.
            or (
                site.politeness.is_about_to_rest()
                and any(canary.is_article for canary in self._canaries(site, now))
            )
        )
        if needed and self._start_check(site, now):
            return True
        site.refetches += health.take_credible(now, idle=idle)
        if idle and health.pending and not health.lists_read:
            health.lists_read = True
            site.refetches += self._lists_of(health.pending)
        return bool(site.refetches)

    def _lists_of(self, pending: Collection[str]) -> list[str]:
        """The pages that link to `pending`. Refetching shows whether a sweep may drop those."""
        urls = self._store.urls
        pages = (url for url in map(urls.get, pending) if url and url.reason is Reason.INDEXED)
        parents = {
            parent.url
            for page in pages
            if (parent := urls.parent_of(page)) and site_of(parent.url) == site_of(page.url)
            if (parent.fetched_at or 0) < self._began
        }
        return sorted(parents.difference(pending))

    def _canaries(self, site: Site, now: float) -> list[Canary]:
        health, scope = self.health[site.name], self._admission.remembered
        urls = choose_canaries(self._store, scope, site.name, health.latest_good(), now)
        return [canary for canary in map(self._canary, urls) if canary.is_telling(health)]

    def _start_check(self, site: Site, now: float) -> bool:
        health, canaries = self.health[site.name], self._canaries(site, now)
        if not canaries:
            health.note_working(articles_work=False)
            site.origins.accept_lifted()
            if self._store.sites.record(site.name).searchable:  # all its stored pages are notices
                self.end(site.name, now)
            return False
        self._checks[site.name] = check = Check(canaries, health, self._admission.remembered)
        site.awaits_canaries = True
        self._send(check)
        return True

    def _canary(self, url: Url) -> Canary:
        """Make a canary of the URL. A known redirect is expected to end at the same page."""
        is_seed, end = url.url in self._admission.remembered.seeds, self._store.urls.hops(url)[-1]
        page = self._store.pages.get(end.id)
        page = page and self.without_template(site_of(url.url), page)
        return Canary(url.address, page, self.links_of(end), is_seed)

    def _send(self, check: Check) -> None:
        address = check.current.address
        self._site(site_of(address)).canaries.append(address)
        self._admission.on_queued(site_of(address))

    def observe_canary(self, result: FetchResult, now: float) -> None:
        for name, check in self._checks.items():
            if key(check.current.address) == result.task.subject:
                verdict = judge_result(result, attempts=len(RETRY_PAUSES))
                diagnosis = check.observe(self.read(name, result, verdict))
                if diagnosis is None:
                    self._send(check)
                elif diagnosis is Diagnosis.OUTAGE:
                    self.begin(self._site(name), check.trouble, now)
                else:
                    self._pass(self._site(name), diagnosis, now)
                return

    def _pass(self, site: Site, diagnosis: Diagnosis, now: float) -> None:
        self._stop_check(site)
        self.health[site.name].note_working(articles_work=diagnosis is Diagnosis.WORKING)
        site.origins.accept_lifted()
        self.end(site.name, now)
        self._admission.on_queued(site.name)

    def _stop_check(self, site: Site) -> None:
        self._checks.pop(site.name, None)
        site.awaits_canaries = False

    def begin(self, site: Site, trouble: str, now: float) -> None:
        """Leave the site alone. Its queue waits, and its pages stay until `OUTAGE_LIMIT`."""
        store, name = self._store, site.name
        self._admission.budgets.settle()  # what is undone below must have been counted
        self._stop_check(site)
        site.pause(now + OUTAGE_PAUSE, trouble)
        undone = self.health.pop(name, Health()).first_fetches_to_undo()
        earlier = store.sites.outages().get(name)
        outage = Outage(earlier.since if earlier else now, trouble)
        self._down.add(name)
        store.sites.set_outage(name, outage)
        if now - outage.since >= OUTAGE_LIMIT:
            undone |= {url.url for url in store.urls.of_site(name, Reason) if url.fetched_at}
            store.drop_note("swept at")
        for url in filter(None, map(store.urls.get, sorted(undone))):
            self._undo(url, now)
        if undone:
            store.novelty.prune()
            self._admission.load_seeds()
        self._admission.on_queued(name)

    def _undo(self, url: Url, now: float) -> None:
        """Queue the URL again, and forget a block page that only its redirect has led to."""
        store = self._store
        target = store.urls.get(url.detail) if url.reason is Reason.REDIRECT else None
        if target and target.found_on == url.id and target.reason not in BY_HAND:
            store.reset(target, Reason.UNLINKED)
            store.urls.set_unlinked(target.id, now)
        if url.reason not in BY_HAND:
            store.reset(url, Reason.NEW)
            store.urls.send_to_back(url.id)  # in case the fault was its own

    def end(self, name: str, now: float) -> None:
        """If the site was in an outage, end it, and make its feeds and pending changes due."""
        store = self._store
        if name in self._checks or name not in self._down:
            return
        self._down.remove(name)
        store.sites.set_outage(name, None)
        store.feeds.make_due(name)
        for id_ in store.schedule.pending(name):
            recrawl = store.schedule.get(id_)
            # Skip a 429 or 503: a long Retry-After each time would hold up all the others.
            if recrawl and recrawl.history[-1].status not in OVERLOADED:
                store.schedule.save(
                    id_, recrawl._replace(pending_since=now).fixed_at(0, "its site is back")
                )
