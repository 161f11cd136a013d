"""What an incremental crawl does before it fetches: work out what is due."""

from seospider.core.folder import DataFolder
from seospider.crawl.job import Job
from seospider.crawl.loop import CrawlLoop
from seospider.frontier.site import DueBy
from seospider.ingest.recrawl import planning
from seospider.search.log import LoggedSearches
from seospider.store import Store

FEED_REST = 900  # seconds between readings of a feed, for a crawl that runs for ever
PRICE_LIFETIME = 6 * 3600  # seconds


def find_due(
    folder: DataFolder, store: Store, loop: CrawlLoop, job: Job, budget: float | None, now: float
) -> None:
    interests = LoggedSearches(folder).interests(since=store.note("interest at") or 0)
    with store.transaction():
        planning.take_interest(store, interests, now)
        if interests:
            store.write_note("interest at", max(i.at for i in interests.values()))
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
    loop.revisit(DueBy(now, now - FEED_REST * job.forever), now)
