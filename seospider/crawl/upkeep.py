"""What an incremental crawl does before it fetches: work out what is due."""

from seospider.crawl.job import Job
from seospider.folder import DataFolder
from seospider.freshness import planning
from seospider.frontier.frontier import Frontier
from seospider.frontier.site import Horizon
from seospider.searchlog import read_searches
from seospider.store import Store

FEED_REST = 900  # seconds between readings of a feed, for a crawl that runs for ever
PRICE_LIFETIME = 6 * 3600  # seconds


def refresh_all(store: Store, frontier: Frontier) -> None:
    """Make everything due now. It stays due if this run is stopped."""
    with store.transaction():
        for site in filter(frontier.scope.rules_for, store.sites.names()):
            store.schedule.hasten(dict(store.schedule.of_site(site)), "refresh=all")
            store.feeds.hasten(site)
            frontier.forget_robots(site)


def find_due(
    folder: DataFolder, store: Store, frontier: Frontier, job: Job, budget: float | None, now: float
) -> None:
    with read_searches(folder) as searches:
        interests = searches.interests(since=store.note("interest at") or 0) if searches else {}
    with store.transaction():
        planning.take_interest(store, interests, now)
        if interests:
            store.write_note("interest at", max(interest.at for interest in interests.values()))
        terms, period = repr((budget, store.note("ranked at"))), now // PRICE_LIFETIME
        if terms != store.note("priced under"):
            sites = store.sites.with_pages()
        else:  # prices drift, but only matter where there is something to revisit
            sites = store.schedule.sites_due(now) if period != store.note("priced in") else []
        for site in sites:
            planning.plan_site(store, site, budget, now)
        if sites:
            store.write_note("priced under", terms)
            store.write_note("priced in", period)
    frontier.revisit(Horizon(now, now - FEED_REST * job.forever), now)
