"""What the audited pages link to or load, and no crawl asks for."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from seospider.audit.reading import Outline
from seospider.audit.survey import Survey
from seospider.audit.tags import Use
from seospider.core.domains import domain_of
from seospider.core.urls import host_of, is_ip_address, path_of, site_of
from seospider.fetch.failures import NO_SUCH_HOST
from seospider.store.checks import Check, Result
from seospider.store.states import Reason

_NEVER_QUEUED = (Reason.NOT_A_PAGE, Reason.NOFOLLOW, Reason.OUT_OF_SCOPE, Reason.DROPPED)
# Scripts put addresses in the place of these: a template's {{item.url}}, and Cloudflare's for mail.
_STAND_IN = re.compile(
    r"(?:\{|%7B){2}|\$(?:\{|%7B)|%3C%(?!\w\w)|%3C%25|^/cdn-cgi/l/email-protection"
)


class Unfetched(NamedTuple):
    use: Use | None  # None if it is only linked to
    is_own: bool
    loaded_by: list[str]


class LinkCounts(NamedTuple):
    """Of the addresses that no crawl asks for."""

    checked: int = 0
    inconclusive: int = 0  # robots.txt, the address rule or the server turned the check away
    unchecked_own: int = 0
    unchecked_outside: int = 0


def is_a_link(address: str) -> bool:
    return not _STAND_IN.search(path_of(address))


def find_unfetched(survey: Survey, outlines: Iterable[Outline]) -> dict[str, Unfetched]:
    found, store = dict[str, Unfetched](), survey.store
    for outline in outlines:
        for address, use in outline.tags.resources.items() if outline.tags else ():
            if address not in found:
                is_own = survey.is_ours(address) or _share_a_domain(address, outline.url.url)
                found[address] = Unfetched(None if use is Use.FRAME else use, is_own, [])
            found[address].loaded_by.append(outline.url.url)
    for url in survey.current:
        if url.id in survey.linked and url.url not in found and not store.links.is_guess(url.id):
            found[url.url] = Unfetched(None, survey.is_ours(url.url), [])
    return {address: one for address, one in found.items() if _is_left_to_us(survey, address)}


def _share_a_domain(one: str, other: str) -> bool:
    """As the pictures on img.example.cn do with the pages on www.example.cn."""
    site = site_of(one)
    return not is_ip_address(host_of(site)) and domain_of(site) == domain_of(site_of(other))


def _is_left_to_us(survey: Survey, address: str) -> bool:
    """What the owner has kept out of the crawl is not asked for either."""
    url = survey.get(address)
    is_fetched = url and url.reason not in _NEVER_QUEUED
    return is_a_link(address) and not (is_fetched or survey.is_kept_out(address))


def believable(checks: Mapping[str, Check], unfetched: Mapping[str, Unfetched]) -> dict[str, Check]:
    """If no outside site answered, their names may have failed only on this machine."""
    checks = {address: check for address, check in checks.items() if address in unfetched}
    is_online = any(
        not unfetched[address].is_own and (check.result is Result.ALIVE or "HTTP" in check.trouble)
        for address, check in checks.items()
    )
    return {
        address: check._replace(result=Result.UNKNOWN)
        if check.trouble == NO_SUCH_HOST and not is_online
        else check
        for address, check in checks.items()
    }


def count_links(checks: Mapping[str, Check], unfetched: Mapping[str, Unfetched]) -> LinkCounts:
    inconclusive = sum(check.result is Result.UNKNOWN for check in checks.values())
    left = Counter(one.is_own for address, one in unfetched.items() if address not in checks)
    return LinkCounts(len(checks) - inconclusive, inconclusive, left[True], left[False])
