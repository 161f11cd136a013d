from collections import deque

import pytest

from seospider.core.urls import origin_of
from seospider.crawl.job import parse_job
from seospider.crawl.loop import CrawlLoop
from seospider.crawl.seeds import first_seeds
from seospider.frontier.page_limit import RESERVED_FOR
from seospider.frontier.policy import Policy
from tests.sites import tree

SITES = [f"http://site{n}.cn" for n in range(20)]


def crawl(simulation, sites, max_pages, silent=()):
    """With many requests at once. Gives each site's pages, and the seconds spent waiting."""
    for origin, size in sites.items():
        simulation.site(origin, tree(size, fan_out=20))
    loop = CrawlLoop(simulation.store, Policy(concurrency=8, max_pages=max_pages))
    job = parse_job({"seeds": ",".join([*silent, *sites])}, ("seeds",))
    loop.inject(first_seeds(simulation.store, job), simulation.now)
    out, waited = deque(), 0
    while True:
        while task := loop.lease(simulation.now):
            if origin_of(task.address) not in silent:
                out.append(task)
        if out:
            loop.record(simulation.fetch(out.popleft()), simulation.now)
        elif at := loop.frontier.next_at():
            waited, simulation.now = waited + at - simulation.now, at
        else:
            return {origin: len(simulation.sites[origin].fetched) for origin in sites}, waited


@pytest.mark.parametrize("max_pages", [20, 50, 100, 300])
@pytest.mark.parametrize("origins", [SITES, [f"http://s{n}.one.cn" for n in range(20)]])
def test_equal_sites_get_equal_shares(simulation, origins, max_pages):
    pages, waited = crawl(simulation, dict.fromkeys(origins, 40), max_pages)
    assert (sum(pages.values()), waited) == (max_pages, 0)
    assert max(pages.values()) - min(pages.values()) <= 1


def test_a_domains_sites_have_one_share_between_them(simulation):
    farm = {f"http://s{n}.farm.cn": 40 for n in range(5)}
    pages, waited = crawl(simulation, farm | {SITES[0]: 40}, 30)
    assert (pages[SITES[0]], sum(pages.values()), waited) == (15, 30, 0)


def test_what_a_small_site_leaves_goes_to_the_others_at_once(simulation):
    pages, waited = crawl(simulation, dict(zip(SITES, (40, 2, 40), strict=False)), 20)
    assert (list(pages.values()), waited) == ([9, 2, 9], 0)


@pytest.mark.parametrize(("max_pages", "wait"), [(20, RESERVED_FOR), (200, 0), (None, 0)])
def test_sites_that_never_respond_cost_one_wait_at_the_limit(simulation, max_pages, wait):
    pages, waited = crawl(simulation, dict.fromkeys(SITES[:2], 40), max_pages, silent=SITES[2:5])
    assert list(pages.values()) == [10 if wait else 40] * 2
    assert waited == pytest.approx(wait)
