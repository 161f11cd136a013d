"""Each fetched URL's next visit, from its history, type, weight and the searchers' interest."""

from itertools import pairwise, takewhile
from typing import NamedTuple

from seospider.core.page import PageType
from seospider.core.urls import site_of
from seospider.ingest.recrawl import intervals
from seospider.ingest.recrawl.intervals import Observation, Prospect
from seospider.store import Store
from seospider.store.schedule import RecrawlState
from seospider.store.searches import Interest
from seospider.store.states import READ, Reason
from seospider.store.urls import Url

DAY = 86400
SAMPLE = 200  # pages sampled for a site's price (see `intervals`), besides the most searched for
REPLAN_AT = 1.5  # a site is planned again when its price changes by this factor
# Days until a URL that has never given a page is tried again. A link often goes up before its page.
_FIRST_RETRY = {
    Reason.GONE: intervals.DAILY,
    Reason.FAILED: intervals.HOUR,
    Reason.CAPTCHA: intervals.HOUR,
}


class Plan(NamedTuple):
    days: float
    why: str


def retry_pause(elapsed: float) -> float:
    """Seconds until a page that has been missing for `elapsed` seconds is asked for again."""
    return min(max(elapsed, intervals.HOUR * DAY), intervals.DAILY * DAY)


def _unchanged_for(recrawl: RecrawlState) -> float:
    """The seconds for which the URL has given its current status."""
    latest = recrawl.history[-1]
    *_, first = takewhile(lambda visit: visit.status == latest.status, reversed(recrawl.history))
    return latest.at - first.at


def observations_of(recrawl: RecrawlState) -> tuple[Observation, ...]:
    conclusive = [visit for visit in recrawl.history if visit.changed is not None]
    return tuple(Observation((b.at - a.at) / DAY, bool(b.changed)) for a, b in pairwise(conclusive))


def _importance(url: Url, recrawl: RecrawlState, now: float) -> float:
    return float((url.rank or 1) ** 0.5 * (1 + recrawl.interest.at_time(now)))


def _longest(url: Url, recrawl: RecrawlState, now: float) -> float:
    """The longest interval allowed, with interest as at the last visit so it cannot drift."""
    at = min(now, max(url.fetched_at or 0, recrawl.interest.at))
    return intervals.longest_for(recrawl.interest.at_time(at), recrawl.ceiling)


def is_hub(url: Url, recrawl: RecrawlState) -> bool:
    if url.reason is Reason.FEED or url.depth == 0:
        return True
    if recrawl.page_type is PageType.TOPIC:
        return (url.fetched_at or 0) - recrawl.changed_at < intervals.ACTIVE * DAY
    return url.reason in READ and recrawl.page_type is not PageType.CONTENT


def plan(url: Url, recrawl: RecrawlState, price: float | None, now: float) -> Plan:
    if url.reason not in READ and not (recrawl.lost_at or is_hub(url, recrawl)):
        days = intervals.LONGEST
        if first := _FIRST_RETRY.get(url.reason):  # each wait is as long as all those before it
            days = min(max(_unchanged_for(recrawl) / DAY, first), days)
        return Plan(days, f"{url.reason}, and checked again in case that has changed")
    observations, importance = observations_of(recrawl), _importance(url, recrawl, now)
    signals = (
        f"changed on {sum(observation.changed for observation in observations)} of"
        f" its last {len(observations)} revisits; "
        f"weight {url.rank or 1:.2f}; searchers' interest {recrawl.interest.at_time(now):.1f}"
    )
    if recrawl.lost_at:
        days = retry_pause((url.fetched_at or now) - recrawl.lost_at) / DAY
        if not is_hub(url, recrawl) or days < intervals.hub_interval(observations, importance):
            return Plan(days, "in case the page that was here comes back")
    if is_hub(url, recrawl):
        kind = "seed" if url.depth == 0 else f"{recrawl.page_type} page"
        return Plan(
            intervals.hub_interval(observations, importance),
            f"a {kind}, hourly to daily; {signals}",
        )
    curve = intervals.gain_curve(recrawl.page_type, observations)
    days = intervals.content_interval(
        curve, importance, price or intervals.USUAL_PRICE, _longest(url, recrawl, now)
    )
    return Plan(days, f"a {recrawl.page_type} page, within the site's budget; {signals}")


def schedule(store: Store, url: Url, recrawl: RecrawlState, now: float) -> None:
    """Save `recrawl`, planning its next visit unless `fixed_because` is set."""
    if recrawl.fixed_because is None:
        days = plan(url, recrawl, store.sites.price(site_of(url.url)), now).days
        recrawl = recrawl._replace(next_visit=(url.fetched_at or now) + days * DAY)
    store.schedule.save(url.id, recrawl)


def take_interest(store: Store, interests: dict[str, Interest], now: float) -> None:
    for address, interest in interests.items():
        url = store.urls.get(address)
        if url and (recrawl := store.schedule.get(url.id)):
            schedule(store, url, recrawl._replace(interest=interest), now)


def plan_site(store: Store, site: str, visits_a_day: float | None, now: float) -> None:
    """Set the site's price. If that or its ranks have moved much, plan all its pages again."""
    wanted = store.schedule.most_wanted(site, SAMPLE)
    sample = set(store.pages.sample(site, SAMPLE)).difference(wanted)
    others = (store.sites.record(site).searchable - len(wanted)) / max(len(sample), 1)
    prospects = [
        Prospect(
            intervals.gain_curve(recrawl.page_type, observations_of(recrawl)),
            _importance(url, recrawl, now),
            _longest(url, recrawl, now),
            others if url.id in sample else 1,
        )
        for url in store.urls.among([*wanted, *sample])
        if (recrawl := store.schedule.get(url.id)) and not is_hub(url, recrawl)
    ]
    if visits_a_day is None:
        visits_a_day = sum(prospect.stands_for for prospect in prospects) / intervals.USUAL
    price = intervals.find_price(prospects, visits_a_day) if prospects else intervals.USUAL_PRICE
    ranked = store.note("ranked at") or 0
    planned_price, planned_ranks = store.sites.planned_with(site)
    store.sites.set_price(site, price)
    if ranked != planned_ranks or not planned_price / REPLAN_AT < price < planned_price * REPLAN_AT:
        for id_, recrawl in store.schedule.of_site(site):
            schedule(store, store.urls.by_id(id_), recrawl, now)
        store.sites.set_planned_with(site, price, ranked)
