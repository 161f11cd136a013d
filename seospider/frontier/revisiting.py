"""Writing down a visit to a page that has been fetched before, and planning the next."""

from collections import defaultdict
from datetime import date
from itertools import islice

from seospider.corpus.templates import without_template
from seospider.freshness import changes, planning
from seospider.freshness.doubts import CONFIRMED_AFTER, Doubts, Loss, move, replacement
from seospider.freshness.intervals import Look, ceiling_after
from seospider.freshness.planning import DAY
from seospider.frontier.admission import Admission
from seospider.frontier.recording import Recording
from seospider.frontier.verdict import Verdict
from seospider.index.document import PageType
from seospider.pipelines.directives import directives
from seospider.pipelines.page import Page, Region
from seospider.pipelines.urls import key, site_of
from seospider.pipelines.visit import Answer, Visit, http_date
from seospider.store import Store
from seospider.store.schedule import Visited, Watch
from seospider.store.sites import SiteRecord
from seospider.store.states import BY_HAND, Outcome, Reason
from seospider.store.urls import Url

SOON = 3600  # seconds until a page that failed for the first time is asked again
_FAILURES = (Reason.RETRY, Reason.FAILED, Reason.PRIVATE_ADDRESS, Reason.CAPTCHA, Reason.JAVASCRIPT)
_TEMPORARY = (302, 303, 307)


class Revisiting:
    """Every visit to a page comes through `record`. Call its methods inside a transaction."""

    def __init__(self, store: Store, admission: Admission, recording: Recording) -> None:
        self._store, self._admission, self._recording = store, admission, recording
        self.round_began = 0.0  # a page fetched since then has been seen as it is now
        self._doubts: defaultdict[str, Doubts] = defaultdict(Doubts)

    def record(self, visit: Visit, now: float) -> str:
        url = self._store.urls.get(visit.task.subject)
        assert url
        if url.reason in BY_HAND or url.reason is Reason.ROBOTS:  # since the request went out
            return url.reason
        watch = self._store.schedule.get(url.id) or Watch(changed_at=now)
        old = self._store.pages.get(url.id)
        if old and visit.answer.status == 304:
            if "noindex" not in directives(visit.answer.robots_tags):
                return self._unchanged(url, watch, visit, now)
            return self._accept(url, watch, visit, Verdict(Reason.NOINDEX), now)
        verdict = self._recording.verdict(url, visit)
        if old is None:
            return self._accept(url, watch, visit, verdict, now)
        if visit.page and verdict.reason in (Reason.INDEXED, Reason.NOINDEX):
            template = self._store.sites.template(site_of(url.url))[0]
            old, new = without_template(old, template), without_template(visit.page, template)
            edited = changes.differs(old, new, *map(date.fromtimestamp, (watch.saved_at, now)))
            if not edited and not self._has_new_links(url, new):
                return self._unchanged(url, watch, visit, now)
            if not edited or not changes.is_replaced(old, new):
                self._doubts[site_of(url.url)].note_good(url.id)
                return self._accept(url, watch, visit, verdict, now, edited=edited)
        if watch.doubted_since is None or now - watch.doubted_since < CONFIRMED_AFTER:
            return self._doubt(url, watch, visit, verdict, now)
        if verdict.reason is Reason.RETRY:
            verdict = verdict._replace(reason=Reason.FAILED)
        return self._accept(url, watch, visit, verdict, now, edited=True)

    def _has_new_links(self, url: Url, page: Page) -> bool:
        """Links that matter: in its main list, or to pages that we could fetch and do not know."""
        urls = self._store.urls
        before = {
            known.url for known in urls.among(e.target for e in self._store.links.out_of(url.id))
        }
        listing = page.page_type is not PageType.CONTENT
        for link in page.links:
            if (target := key(link.url)) in before or link.nofollow:
                continue
            if listing and link.region is Region.CONTENT:
                return True
            wanted = self._admission.scope_for(site_of(target)).judge(target, url.depth + 1)
            if wanted is Reason.NEW and urls.get(target) is None:
                return True
        return False

    def _unchanged(self, url: Url, watch: Watch, visit: Visit, now: float) -> str:
        store, answer = self._store, visit.answer
        store.urls.set_fetched(url.id, url.status or 200, answer.seconds, now)
        store.urls.set_state(url.id, Reason.INDEXED)
        self._doubts[site_of(url.url)].note_good(url.id)
        self._admission.standings.count(site_of(url.url), SiteRecord(answers=1, revisits=1))
        if answer.status != 304:
            watch = _with_validators(watch, answer, now)
        self._plan(url, watch, Visited(now, answer.status, changed=False))
        return Outcome.UNCHANGED

    def _accept(
        self,
        url: Url,
        watch: Watch,
        visit: Visit,
        verdict: Verdict,
        now: float,
        *,
        edited: bool = False,
    ) -> str:
        store, page = self._store, visit.page
        before = {edge.target for edge in store.links.out_of(url.id)} if watch.history else set()
        self._recording.record(url, visit, verdict, now, again=bool(watch.history))
        if verdict.reason is Reason.RETRY:
            return verdict.reason
        changed = edited
        if page and watch.history:
            edges = store.links.out_of(url.id)
            listed = {edge.target for edge in edges if edge.region is Region.CONTENT}
            if listed and page.page_type is not PageType.CONTENT:
                changed = bool(listed - before)
            self._walk_on(url, page, {edge.target for edge in edges} - before)
            store.sites.count(site_of(url.url), SiteRecord(revisits=1, changes=changed))
        watch = _with_validators(watch, visit.answer, now)._replace(
            page_type=page.page_type if page else watch.page_type,
            saved_at=now,
            changes=watch.changes + changed,
            changed_at=now if changed else watch.changed_at,
        )
        self._plan(url, watch, Visited(now, visit.answer.status, changed))
        return Outcome.CHANGED if changed and verdict.reason is Reason.INDEXED else verdict.reason

    def _walk_on(self, url: Url, page: Page, added: set[int]) -> None:
        """If a list has gained articles, it may have pushed others on to its next page."""
        last_seen, urls = url.fetched_at or 0, self._store.urls
        if any(new.first_seen > last_seen for new in urls.among(added)):
            further = filter(
                None, (urls.get(link.url) for link in changes.pagination(url.url, page.links))
            )
            stale = (p.id for p in further if 0 < (p.fetched_at or 0) < self.round_began)
            self._store.schedule.hasten(
                islice(stale, 1), "the page before it in a list has new links"
            )

    def _plan(self, url: Url, watch: Watch, visited: Visited) -> None:
        ceiling = None
        if visited.changed and watch.history:
            price = self._store.sites.price(site_of(url.url))
            look = Look((visited.at - watch.history[-1].at) / DAY, changed=True)
            ceiling = ceiling_after(look, planning.plan(url, watch, price, visited.at).days)
        watch = watch.visited(visited)._replace(pinned=None, doubted_since=None, ceiling=ceiling)
        planning.schedule(self._store, self._store.urls.by_id(url.id), watch, visited.at)

    def _doubt(self, url: Url, watch: Watch, visit: Visit, verdict: Verdict, now: float) -> str:
        """Keep the page as it was, for now."""
        site, status = site_of(url.url), visit.answer.status
        if verdict.reason in _FAILURES or status in _TEMPORARY:
            self._admission.standings.count(site, SiteRecord(failures=1))
        elif verdict.reason in (Reason.INDEXED, Reason.NOINDEX):
            self._doubts[site].hold(replacement(visit, date.fromtimestamp(now)))
        else:
            moved = verdict.reason is Reason.REDIRECT
            self._doubts[site].hold(move(visit, verdict.detail) if moved else Loss(visit))
        what = verdict.detail or (
            verdict.reason if verdict.reason is not Reason.INDEXED else "another text"
        )
        doubted = watch._replace(doubted_since=watch.doubted_since or now).visited(
            Visited(now, status, None)
        )
        later = now + (DAY if watch.doubted_since else SOON)
        self._store.urls.set_state(url.id, Reason.INDEXED, f"kept, though it now gives: {what}")
        self._store.schedule.save(url.id, doubted.pin(later, "to confirm that it has gone"))
        return Outcome.IN_DOUBT

    def call_witness(self, site: str) -> Url | None:
        """A page whose answer would show whether the site works, if the held ones turn on that."""
        doubts = self._doubts.get(site)
        if not doubts or not doubts.needs_witness():
            return None
        doubts.witness_called = True
        witness = doubts.witness or self._store.schedule.undoubted(site)
        return self._store.urls.by_id(witness) if witness else None

    def settle(self, site: str | None, now: float) -> list[str]:
        """Act on the held answers that can be believed: one site's, or all."""
        outcomes = []
        for name in list(self._doubts) if site is None else [site]:
            for visit in self._doubts[name].settle(self._is_linked):
                url = self._store.urls.get(visit.task.subject)
                watch = url and self._store.schedule.get(url.id)
                if url and watch and watch.doubted_since is not None:
                    watch = watch._replace(history=watch.history[:-1])
                    verdict = self._recording.verdict(url, visit)
                    outcomes.append(self._accept(url, watch, visit, verdict, now, edited=True))
                    self._admission.on_queued(name)
        return outcomes

    def _is_linked(self, visit: Visit) -> bool:
        url = self._store.urls.get(visit.task.subject)
        return url is not None and self._store.schedule.is_linked_from_working_page(url.id)

    def holds(self, site: str) -> bool:
        return site in self._doubts and bool(self._doubts[site].held)


def _with_validators(watch: Watch, answer: Answer, now: float) -> Watch:
    """Last-Modified counts whole seconds, so it would hide a second change within this one."""
    settled = (http_date(answer.last_modified) or now) < now - 2
    return watch._replace(etag=answer.etag, last_modified=answer.last_modified if settled else "")
