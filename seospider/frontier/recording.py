"""Writing down one visit to a page: its state, snapshot, text and links."""

from seospider.frontier.discovery import Discovery
from seospider.frontier.scope import Scope
from seospider.frontier.verdict import Verdict, judge_visit, try_again
from seospider.pipelines.page import Link, Page
from seospider.pipelines.urls import key, resolve
from seospider.pipelines.visit import Visit
from seospider.store import Store
from seospider.store.pages import Snapshot
from seospider.store.states import BY_HAND, Reason
from seospider.store.urls import Url

MAX_REDIRECTS = 10  # in a row; browsers give up at 20, search engines at 5 to 10
_WITHOUT_TEXT = (Reason.NOINDEX, Reason.GONE, Reason.REDIRECT, Reason.UNREADABLE, Reason.LOGIN)


class Recording:
    """Call `record` inside a transaction."""

    def __init__(self, store: Store, scope: Scope, discovery: Discovery) -> None:
        self._store, self._scope, self._discovery = store, scope, discovery

    def record(self, visit: Visit, now: float) -> Reason:
        store, answer = self._store, visit.answer
        url = store.urls.get(visit.task.subject)
        assert url
        if url.reason in BY_HAND:  # since the request went out
            return url.reason
        verdict = judge_visit(visit, url.attempts)
        if verdict.reason is Reason.REDIRECT:
            verdict = self._check_redirect(url, verdict.detail)
        retrying = verdict.reason is Reason.RETRY
        store.urls.set_fetched(url.id, answer.status, answer.seconds, now)
        store.urls.set_state(
            url.id,
            verdict.reason,
            verdict.detail,
            due=now + verdict.pause if retrying else 0,
            attempts=url.attempts + 1 if retrying else 0,
        )
        url = url._replace(reason=verdict.reason)
        if verdict.reason is Reason.INDEXED and visit.page:
            store.pages.save_snapshot(url.id, Snapshot(answer.content_type, answer.body))
            store.pages.save(url.id, visit.page)
        elif verdict.reason in _WITHOUT_TEXT:
            store.pages.purge(url.id)
        else:
            return verdict.reason
        if verdict.reason is Reason.REDIRECT:
            self._redirect(url, verdict.detail, now)
        else:
            self._discovery.follow(url, _links_of(visit.page), now)
        return verdict.reason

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
        return Verdict(Reason.REDIRECT, target)

    def _redirects_before(self, url: Url) -> int:
        hops = 0
        while url.found_on is not None and hops < MAX_REDIRECTS:
            url = self._store.urls.by_id(url.found_on)
            if url.reason is not Reason.REDIRECT:
                break
            hops += 1
        return hops

    def _redirect(self, url: Url, target: str, now: float) -> None:
        self._discovery.follow(url, [Link(target)], now)
        if seed := self._scope.seeds.get(url.url):
            self._discovery.plant_redirect(seed, target, now)


def _links_of(page: Page | None) -> list[Link]:
    if page is None:
        return []
    if "nofollow" in page.robots:
        return [link._replace(nofollow=True) for link in page.links]
    return list(page.links)
