"""Asking for what no crawl fetches: pictures, scripts, style sheets, nofollow and outside links.

Each answer is kept as it comes. A round that is stopped is taken up where it was.
"""

import asyncio
import re
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, suppress

from filelock import FileLock, Timeout

from seospider.audit.client import Client
from seospider.audit.guest import DomainClock, Guest, RestingError
from seospider.audit.reading import outline_of, sandbox_for, subjects
from seospider.audit.survey import Survey
from seospider.audit.tags import Use
from seospider.audit.unfetched import Unfetched, find_unfetched
from seospider.core.cookies import CookieJar
from seospider.core.decoding import decode
from seospider.core.domains import domain_of
from seospider.core.errors import DataFolderError
from seospider.core.fetching import Failure, FetchResult, Purpose, Task
from seospider.core.folder import DataFolder
from seospider.core.terminal import Progress
from seospider.core.urls import absolute, origin_of, site_of
from seospider.fetch.failures import NO_SUCH_HOST
from seospider.frontier.politeness import OVERLOADED
from seospider.indexer.opening import open_store
from seospider.pipelines.extract.html.sheets import LONGEST_SHEET
from seospider.store.checks import Check, Checks, Result
from seospider.store.seeds import MAX_REDIRECTS

GOOD_FOR = 7 * 86400  # seconds for which a link that worked is not asked for again
TRIES = 3  # for an answer that may be different next time
ENOUGH_BYTES = 2**16  # of a body: to tell an error page from a picture
_NOBODY_THERE = (NO_SUCH_HOST, "connection refused")
_BROKEN = (404, 410, 500, 502, 504)  # other errors may be meant for spiders alone
_A_PAGE = re.compile(
    rb"(?:\xef\xbb\xbf)?(?>(?:\s|<!--.*?-->)*)<(?:!doctype html|html|head|body|meta|title|script)",
    re.IGNORECASE | re.DOTALL,
)


def check_links(folder: DataFolder, site: str | None, *, outside: bool) -> None:
    with ExitStack() as held:
        store = held.enter_context(open_store(folder))
        try:
            held.enter_context(FileLock(folder.crawl_lock, blocking=False))
        except Timeout:
            raise DataFolderError(
                f"A crawl or another link check is using {folder.path}, and two at once would ask "
                "too much of its sites. Check the links when it has ended."
            ) from None
        with store.transaction(writing=False):
            survey = Survey(folder, store, site)
            with sandbox_for(survey) as sandbox:
                unfetched = find_unfetched(survey, map(outline_of, subjects(survey, sandbox)))
        checks = held.enter_context(closing(Checks(folder.checks, writing=True)))
        if site is None:
            checks.forget([*survey.checks.keys() - unfetched.keys()])
        began = checks.begin_round(time.time(), resuming_from=time.time() - GOOD_FOR)
        due = {
            address: link
            for address, link in unfetched.items()
            if (outside or link.is_own) and _is_due(survey.checks.get(address), link, began)
        }
        asyncio.run(_Checker(survey, checks, outside=outside).check_all(due))
        checks.end_round()


def _is_due(check: Check | None, link: Unfetched, round_began: float) -> bool:
    """A link that failed may have been mended, and a style sheet may have been changed."""
    if check is None or check.at > time.time():
        return True
    is_settled = check.result is Result.ALIVE and link.use is not Use.SHEET
    return check.at < (time.time() - GOOD_FOR if is_settled else round_began)


class _Checker:
    def __init__(self, survey: Survey, checks: Checks, *, outside: bool) -> None:
        self._survey, self._checks, self._outside = survey, checks, outside
        self._client = Client(survey.folder, survey.scope)
        self._guests: dict[str, Guest] = {}
        self._domains = defaultdict[str, DomainClock](DomainClock)

    async def check_all(self, due: Mapping[str, Unfetched]) -> None:
        by_site = defaultdict[str, dict[str, Unfetched]](dict)
        for address, link in sorted(due.items(), key=lambda pair: pair[1].use is not Use.SHEET):
            by_site[site_of(address)][address] = link
        sites = iter(sorted(by_site.values(), key=len, reverse=True))
        at_once = self._client.settings.getint("CONCURRENT_REQUESTS")
        try:
            with Progress("Checking links", len(due)) as progress:
                await asyncio.gather(*(self._work_through(sites, progress) for _ in range(at_once)))
        finally:
            for guest in self._guests.values():
                guest.leave()
            await self._client.close()

    async def _work_through(
        self, sites: Iterator[dict[str, Unfetched]], progress: Progress
    ) -> None:
        for links in sites:
            for address, link in links.items():
                with suppress(RestingError):
                    check, sheet = await self._check(address, link)
                    self._checks.save(address, check._replace(at=time.time()), sheet)
                progress.advance()

    def _guest(self, address: str) -> Guest:
        if (site := site_of(address)) not in self._guests:
            self._guests[site] = Guest(
                self._client, self._survey.store, site, self._domains[domain_of(site)]
            )
        return self._guests[site]

    async def _check(self, address: str, link: Unfetched) -> tuple[Check, str | None]:
        """With the text of a style sheet."""
        url, cookies = self._survey.get(address), CookieJar()
        target, home = url.address if url else address, site_of(address)
        referer = f"{origin_of(link.loaded_by[0])}/" if link.loaded_by else ""
        for _ in range(MAX_REDIRECTS + 1):
            if not (self._outside or site_of(target) == home or self._survey.is_ours(target)):
                return Check(Result.UNKNOWN, f"a redirect to {target}"), None
            if refusal := await self._refusal(target):
                return refusal, None
            task = Task(
                Purpose.CHECK, address, target, referer=referer, cookies=cookies.header_for(target)
            )
            result = await self._ask(task, link)
            response = result.response
            if not (300 <= response.status < 400 and response.location):
                css = _css_in(result, target) if link.use is Use.SHEET else None
                return _judge(result, link), css
            cookies.take(target, response.set_cookies)
            if not (onward := absolute(response.location, target)):  # to an app, such as weixin://
                return Check(Result.ALIVE), None
            target = onward
        return Check(Result.DEAD, f"more than {MAX_REDIRECTS} redirects in a row"), None

    async def _refusal(self, address: str) -> Check | None:
        if self._survey.is_kept_out(address):
            return Check(Result.UNKNOWN, "the crawl's rules keep it out")
        state = await self._guest(address).robots_for(address)
        if state.trouble and self._survey.store.sites.robots(state.origin):
            raise RestingError  # it has answered a crawl, so it is only down
        if state.trouble in _NOBODY_THERE:
            return Check(Result.DEAD, state.trouble)
        trouble = state.refusal or state.trouble or state.robots.forbidding(address)
        return Check(Result.UNKNOWN, trouble) if trouble else None

    async def _ask(self, task: Task, link: Unfetched) -> FetchResult:
        """HEAD is believed only when all is well, since many servers refuse it or get it wrong.

        A link goes without the owner's cookie, with which it might log out or delete something.
        """
        guest, anonymous = self._guest(task.address), link.use is None
        head = None
        if link.use is not Use.SHEET and not guest.refuses_head:
            head = await guest.fetch(task, "HEAD", anonymous=anonymous)
            may_be_a_page = link.use and "html" in head.response.content_type
            if 200 <= head.response.status < 300 and not may_be_a_page:
                return head
        most = LONGEST_SHEET if link.use is Use.SHEET else ENOUGH_BYTES
        for _ in range(TRIES):
            result = await guest.fetch(task, "GET", most, anonymous=anonymous)
            status = result.response.status
            if not (status >= 500 or status in OVERLOADED or result.failure is Failure.UNREACHABLE):
                break
        status = 200 if result.failure is Failure.TOO_LARGE else status
        if head and head.response.status not in (status, *OVERLOADED, 200):
            guest.refuses_head = True
        return result


def _css_in(result: FetchResult, address: str) -> str | None:
    """Empty if the sheet is gone, and None if it may come back."""
    response = result.response
    if response.status == 200 and not _A_PAGE.match(response.body):
        return decode(response.body, response.content_type, address)[1]
    return "" if response.status in (404, 410) else None


def _judge(result: FetchResult, link: Unfetched) -> Check:
    status = result.response.status
    if result.failure is Failure.TOO_LARGE:
        return Check(Result.ALIVE)
    if 200 <= status < 300:
        if link.use and _A_PAGE.match(result.response.body):
            return Check(Result.DEAD, "a page in place of the file")
        return Check(Result.ALIVE)
    is_dead = status in _BROKEN or (result.detail in _NOBODY_THERE and not link.is_own)
    return Check(Result.DEAD if is_dead else Result.UNKNOWN, result.detail or f"HTTP {status}")
