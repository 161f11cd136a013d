"""Writing down one visit to a page: its state, snapshot, text and links."""

from datetime import date

from seospider.frontier.admission import Admission
from seospider.frontier.discovery import Discovery, Trail
from seospider.frontier.novelty import says_something_new
from seospider.frontier.scope import Scope
from seospider.frontier.topic import ON_TOPIC, Topic
from seospider.frontier.verdict import Verdict, judge_visit, try_again
from seospider.index.document import PageType
from seospider.pipelines.feeds import Entry
from seospider.pipelines.page import Link, Page
from seospider.pipelines.urls import key, resolve, site_of
from seospider.pipelines.visit import Visit
from seospider.store import Store
from seospider.store.pages import Snapshot
from seospider.store.sites import SiteRecord
from seospider.store.states import ADDRESS_ONLY, READ, Reason
from seospider.store.urls import Url

MAX_REDIRECTS = 10  # in a row; browsers give up at 20, search engines at 5 to 10
_NO_ANSWER = (Reason.RETRY, Reason.FAILED, Reason.PRIVATE_ADDRESS)


class Recording:
    """Call `record` inside a transaction."""

    def __init__(
        self, store: Store, scope: Scope, admission: Admission, discovery: Discovery
    ) -> None:
        self._store, self._scope = store, scope
        self._admission, self._discovery = admission, discovery

    def record(
        self, before: Url, visit: Visit, verdict: Verdict, now: float, *, again: bool
    ) -> None:
        store, answer = self._store, visit.answer
        retrying = verdict.reason is Reason.RETRY
        store.urls.set_fetched(before.id, answer.status, answer.seconds, now)
        store.urls.set_state(
            before.id,
            verdict.reason,
            verdict.detail,
            due=now + verdict.pause if retrying else 0,
            attempts=before.attempts + 1 if retrying else 0,
        )
        url = before._replace(reason=verdict.reason, detail=verdict.detail)
        if verdict.reason in _NO_ANSWER:
            more = SiteRecord(failures=1, spent=verdict.reason is Reason.FAILED)
            store.pages.purge(url.id)
        else:
            more = self._take_answer(url, visit, now, again)
        if before.reason in ADDRESS_ONLY or url.reason in ADDRESS_ONLY:
            store.pages.revise([url.id])
        if again:
            more = SiteRecord(answers=more.answers, failures=more.failures)
        self._admission.standings.count(site_of(url.url), more)

    def verdict(self, url: Url, visit: Visit) -> Verdict:
        verdict = judge_visit(visit, url.attempts)
        if verdict.reason is Reason.REDIRECT:
            return self._check_redirect(url, verdict.detail)
        words = self._scope.topic_for(site_of(url.url))
        astray = words and visit.page and Topic(words).relevance(visit.page) < ON_TOPIC
        # What an earlier crawl indexed is not thrown out by a later topic.
        if astray and verdict.reason is Reason.INDEXED and not self._store.pages.has(url.id):
            return Verdict(Reason.IRRELEVANT, " ".join(words))
        return verdict

    def _take_answer(self, url: Url, visit: Visit, now: float, again: bool) -> SiteRecord:
        store, page = self._store, visit.page
        if url.reason is Reason.INDEXED and page:
            store.pages.save_snapshot(
                url.id, Snapshot(visit.answer.content_type, visit.answer.body)
            )
            store.pages.save(url.id, page)
        else:
            store.pages.purge(url.id)
        if url.reason is Reason.REDIRECT:
            self._redirect(url, now)
            return SiteRecord(answers=1)
        if url.reason in READ and page:
            return self._take_page(url, page, now, again)
        store.links.replace(url.id, [])
        if url.reason is Reason.LOGIN:
            for source in store.urls.redirecting_to(url):
                store.urls.set_state(source.id, Reason.LOGIN, f"redirects to {url.url}")
        if visit.listing:
            self._discovery.take_listing(url.url, visit.listing.entries, now)
        return SiteRecord(answers=1, spent=1)

    def _take_page(self, url: Url, page: Page, now: float, again: bool) -> SiteRecord:
        links = list(page.links)
        if "nofollow" in page.robots:
            links = [link._replace(nofollow=True) for link in links]
        trail = Trail(barren=not (again and url.family is None) and self._is_barren(url, page, now))
        if words := self._scope.topic_for(site_of(url.url)):
            strayed = url.strayed + 1 if url.reason is Reason.IRRELEVANT and url.depth else 0
            trail = Trail(trail.barren, strayed, Topic(words).promises(page, links))
        self._discovery.follow(url, links, trail, now)
        if page.canonical and self._scope.judge(key(page.canonical), 0) is Reason.NEW:
            self._discovery.take_listing(url.url, [Entry(page.canonical)], now)
        self._discovery.list_forms(url, page.forms, now)
        # An article's own feed lists its comments.
        for feed in page.feeds if page.page_type is not PageType.CONTENT or not url.depth else ():
            self._discovery.add_feed(feed)
        wasted = trail.barren and url.family is not None
        return SiteRecord(answers=1, spent=1, pages=1, novel=not trail.barren, wasted=wasted)

    def _is_barren(self, url: Url, page: Page, now: float) -> bool:
        novelty = self._store.novelty
        barren = not says_something_new(novelty, url.url, url.depth, page, date.fromtimestamp(now))
        if url.family is not None:
            novelty.extend_streak(site_of(url.url), url.family, barren=barren)
        # A list of bare links says nothing itself, but earns its keep if they lead to news.
        if not barren and url.found_on and (parent := self._store.urls.by_id(url.found_on)).family:
            novelty.extend_streak(site_of(parent.url), parent.family, barren=False)
        return barren

    def _check_redirect(self, url: Url, location: str) -> Verdict:
        target = resolve(location, location)
        if target is None:
            return Verdict(Reason.FAILED, "redirects to an address that is too long")
        if key(target) == url.url:
            # The server insists on its own spelling, or on a session id.
            self._store.urls.set_address(url.id, location)
            return try_again("redirects to itself", url.attempts)._replace(pause=0)
        if self._redirects_before(url) >= MAX_REDIRECTS:
            return Verdict(Reason.FAILED, f"more than {MAX_REDIRECTS} redirects in a row")
        known = self._store.urls.get(target)
        if known and known.reason is Reason.LOGIN:
            return Verdict(Reason.LOGIN, f"redirects to {known.url}")
        return Verdict(Reason.REDIRECT, target)

    def _redirects_before(self, url: Url) -> int:
        hops = 0
        while url.found_on is not None and hops < MAX_REDIRECTS:
            url = self._store.urls.by_id(url.found_on)
            if url.reason is not Reason.REDIRECT:
                break
            hops += 1
        return hops

    def _redirect(self, url: Url, now: float) -> None:
        self._discovery.follow(url, [Link(url.detail)], Trail(strayed=url.strayed), now)
        if seed := self._scope.seeds.get(url.url):
            self._discovery.plant_redirect(seed, url.detail, now)
