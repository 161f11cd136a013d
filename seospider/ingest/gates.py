"""Cookie gates: pages that are only served to a client that keeps the cookies of a redirect.

Every page is first asked for with no cookies, so that none depends on which came before it. If it
turns us away, and a cookie may be why, a *walk* follows the redirects as a new browser would. Each
hop is a task of the frontier. The page's last answer counts as its result, and the cookies are
forgotten.

A walk costs requests, so an ordinary redirect starts none. `Gates._suspects_gate` lists the signs.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from seospider.core.cookies import CookieJar
from seospider.core.fetching import Failure, FetchResult, Purpose, Task
from seospider.core.page import Page
from seospider.core.urls import key, origin_of, resolve
from seospider.frontier.admission import Admission
from seospider.frontier.site import Site
from seospider.ingest.verdict import RETRY_PAUSES, judge_result
from seospider.store import Store
from seospider.store.states import BY_HAND, Reason, UrlClass
from seospider.store.urls import Url

MOST_HOPS = 9  # responses in one walk: a gate of two steps, and then a redirect with its own
MOST_SOURCES = 20  # redirects to one page that are searched for one that sets a cookie
NOTICE = 100  # characters; a page this short that mentions cookies is asking for them
_PERMANENT = (301, 308)  # a browser remembers these, so a gate has no use for them
_BUSY = (408, 429, 502, 503, 504)
_REFUSALS = (Reason.LOGIN, Reason.CAPTCHA, Reason.GONE, Reason.FAILED)


def _target_of(result: FetchResult) -> str | None:
    verdict = judge_result(result, attempts=0)
    return verdict.detail if verdict.reason is Reason.REDIRECT else None


def _is_unanswered(result: FetchResult) -> bool:
    lost = result.failure in (Failure.UNREACHABLE, Failure.INTERRUPTED)
    return lost or result.response.status in _BUSY


def _is_refusal(result: FetchResult) -> bool:
    if _is_unanswered(result):
        return False
    if judge_result(result, attempts=len(RETRY_PAUSES)).reason in _REFUSALS:
        return True
    return _asks_for_cookies(result.page)


def _asks_for_cookies(page: Page | None) -> bool:
    if page is None or page.redirect or len(page.blocks) > NOTICE:
        return False
    return len(page.text) <= NOTICE and "cookie" in page.text.lower()


def _key_of(address: str) -> str:
    """The address's key, without any session id."""
    return key(resolve(address, address) or address)


class Walk:
    """The chain of requests for one task's subject, with a cookie jar of its own."""

    def __init__(
        self, first: FetchResult, entrance: str | None, may_fetch: Callable[[str], bool]
    ) -> None:
        """`entrance` is another address, whose redirect sets a cookie and leads to the subject."""
        self.outcome, self.first_target = first, _target_of(first)
        self.opened: set[str] = set()  # the keys of the addresses that gave their content
        self._task, self._entrance, self._may_fetch = first.task, entrance, may_fetch
        self._jar = CookieJar()
        self._asked: set[tuple[str, str]] = set()  # addresses, each with the cookies sent to it

    @property
    def passed_a_gate(self) -> bool:
        """Whether cookies have changed the subject's answer."""
        outcome = self.outcome
        return bool(outcome.task.cookies) and _target_of(outcome) != self.first_target

    def observe(self, result: FetchResult) -> Task | None:
        """Take in a result, starting with the first. Returns the next hop, if there is one."""
        task, target, refused = result.task, _target_of(result), _is_refusal(result)
        self._asked.add((task.address, task.cookies))
        self._jar.take(task.address, result.response.set_cookies)
        if _is_unanswered(result):  # this says nothing about the subject, so it is retried
            self.outcome = replace(result, task=self._task)
            return None
        if task.purpose is not Purpose.HOP:
            self.outcome = result
        if not (target or refused):
            self.opened.add(_key_of(task.address))
        if len(self._asked) >= MOST_HOPS or _key_of(self._task.address) in self.opened:
            return None
        if target and (hop := self._hop_to(target)):
            return hop
        # A gate may send everyone to the home page. Its cookie then opens the subject too.
        if not self.outcome.task.cookies and (hop := self._hop_to(self._task.address)):
            return hop
        # Only at a dead end: the entrance may be a switch of language, and not a gate.
        loops = target is not None and any(address == target for address, _ in self._asked)
        if self._entrance and (refused or loops):
            entrance, self._entrance = self._entrance, None
            return self._hop_to(entrance)
        return None

    def _hop_to(self, address: str) -> Task | None:
        cookies, page = self._jar.header_for(address), _key_of(address)
        if (address, cookies) in self._asked or page in self.opened:
            return None
        if origin_of(address) != origin_of(self._task.address) or not self._may_fetch(address):
            return None
        if page == _key_of(self._task.address):
            return replace(self._task, address=address, cookies=cookies)
        return Task(Purpose.HOP, self._task.subject, address, cookies=cookies)


class Gates:
    """Call `pass_through` inside a transaction."""

    def __init__(self, store: Store, admission: Admission) -> None:
        self._store, self._admission = store, admission
        self._walks: dict[str, Walk] = {}  # by subject
        self._gated: set[str] = set()  # the origins on which a gate has been seen in this run
        self._no_gates: set[str] = set()  # targets of walks that found no gate, less any query
        self._requeued: set[str] = set()

    def pass_through(self, site: Site, url: Url | None, result: FetchResult) -> FetchResult | None:
        """The result to record for the task's subject, or None if a hop has been queued first."""
        if result.task.purpose is Purpose.ROBOTS:  # `RobotsState` follows its redirects itself
            return result
        subject = result.task.subject
        walk = self._walks.pop(subject, None) or self._begin(site, url, result)
        if walk is None:
            return result
        if hop := walk.observe(result):
            self._walks[subject] = walk
            site.hops.append(hop)
            return None
        self._learn_from(walk, had_cookies=bool(result.task.cookies))
        return walk.outcome

    def _begin(self, site: Site, url: Url | None, result: FetchResult) -> Walk | None:
        target = _target_of(result)
        if not (target or _is_refusal(result)):
            return None
        entrance = url and self._entrance_to(url)
        if self._suspects_gate(result, url, target, entrance) if target else entrance:
            return Walk(result, entrance, partial(self._may_fetch, site, result.task.subject))
        return None

    def _suspects_gate(
        self, result: FetchResult, url: Url | None, target: str, entrance: str | None
    ) -> bool:
        """Whether this redirect may be a gate's, or may open one."""
        task, sets_cookie = result.task, bool(result.response.set_cookies)
        known = self._store.urls.get(_key_of(target))
        onward = self._store.urls.hops(known) if known else []
        if _key_of(task.address) in (_key_of(target), *(hop.url for hop in onward)):
            return sets_cookie or entrance is not None  # it leads back to where it began
        if sets_cookie and onward and self._has_refused(onward[-1]):
            return True
        if url and url.reason is Reason.REDIRECT and key(url.detail) == _key_of(target):
            return False
        if origin_of(task.address) in self._gated:
            return True
        permanent = result.response.status in _PERMANENT and not sets_cookie
        if permanent or target.partition("?")[0] in self._no_gates:
            return False
        # A new page's redirect is followed in any case, and a gate then shows as a loop. Nothing
        # else would follow the redirect of a feed, or of a page that gave something else before.
        return url is None or url.reason.url_class is not UrlClass.WAITING

    def _has_refused(self, url: Url) -> bool:
        return url.reason in _REFUSALS or _asks_for_cookies(self._store.pages.get(url.id))

    def _entrance_to(self, url: Url) -> str | None:
        """The address of the nearest redirect that sets a cookie and leads to `url`."""
        sources = [url]
        for target in sources:
            for source in self._store.urls.redirecting_to(target):
                if source in sources or origin_of(source.url) != origin_of(url.url):
                    continue
                if (recrawl := self._store.schedule.get(source.id)) and recrawl.sets_cookie:
                    return source.address
                if len(sources) < MOST_SOURCES:
                    sources.append(source)
        return None

    def _may_fetch(self, site: Site, subject: str, address: str) -> bool:
        """Whether a walk may request `address`. A seed's redirects are always in scope."""
        page = _key_of(address)
        known = self._store.urls.get(page)
        if site.origins.of(address).robots.forbidding(key(address)):
            return False
        is_seed = subject in self._admission.remembered.seeds
        in_scope = is_seed or page == key(subject) or self._admission.admits(page)
        return in_scope and not (known and known.reason in BY_HAND)

    def _learn_from(self, walk: Walk, *, had_cookies: bool) -> None:
        """Record whether the walk found a gate, and requeue refused pages that it opened."""
        task = walk.outcome.task
        others = walk.opened - {task.subject} - self._requeued if had_cookies else ()
        known = filter(None, map(self._store.urls.get, others))
        shut = [url for url in known if url.reason is Reason.REDIRECT or self._has_refused(url)]
        for url in shut:
            self._requeued.add(url.url)
            self._store.reset(url, Reason.NEW)
        if shut or walk.passed_a_gate:
            self._gated.add(origin_of(task.address))
        elif walk.first_target and not _is_unanswered(walk.outcome):
            self._no_gates.add(walk.first_target.partition("?")[0])
