from collections import Counter

import pytest

from seospider.core.urls import origin_of
from seospider.frontier.policy import Policy
from seospider.store.states import Reason
from tests.sites import html, prose, tree

A, B, C = "http://a.cn", "http://b.cn", "http://c.cn"


def paths(fetched):
    return [url.removeprefix(A) for url in fetched]


@pytest.mark.parametrize(("bias", "expected"), [(0, [1, 2, 3, 4, 5, 6]), (1, [1, 3, 4, 2, 5, 6])])
def test_one_setting_goes_from_breadth_first_to_depth_first(simulation, bias, expected):
    simulation.site(A, tree(7, fan_out=2))
    fetched = simulation.crawl(A, Policy(depth_bias=bias))
    assert paths(fetched[1:]) == [f"/p{n}.html" for n in expected]


def test_content_goes_before_the_footer_and_plain_addresses_before_tools(simulation):
    text = f'{prose(1)}<a href="/print?a=1&b=2&c=3">打印</a><a href="/article">文章</a>'
    simulation.site(A, {"/": html(text=text, footer='<a href="/legal">声明</a>')})
    assert paths(simulation.crawl(A)[1:]) == ["/article", "/legal", "/print?a=1&b=2&c=3"]


def test_value_rises_as_links_are_found(simulation):
    simulation.site(A, {"/": html(links=["/1", "/2", "/3", "/4"]), "/1": html("一", links=["/4"])})
    assert paths(simulation.crawl(A)) == ["/", "/1", "/4", "/2", "/3"]


@pytest.mark.parametrize(("weight", "deep_comes_first"), [(0, False), (1, True)])
def test_a_heavy_site_is_followed_deeper_sooner_but_all_are_finished(
    simulation, weight, deep_comes_first
):
    pages = {"/": html(links=[f"/{n}" for n in range(20)]), "/0": html("零", links=["/deep"])}
    simulation.site(A, pages)
    fetched = paths(simulation.crawl(A, Policy(site_weights={"a.cn": weight})))
    assert len(set(fetched)) == 22
    assert fetched.index("/deep") == (2 if deep_comes_first else 21)


def test_depth_is_the_shortest_path_whatever_the_order(simulation):
    links = {"/": ["/1", "/short"], "/1": ["/2"], "/2": ["/3"], "/short": ["/3"], "/3": ["/4"]}
    simulation.site(A, {path: html(path, links=to) for path, to in links.items()})
    assert f"{A}/4" in simulation.crawl(A, Policy(depth_bias=1), max_depth=3)


def test_many_subdomains_share_one_turn(simulation):
    farm = [f"http://s{n}.farm.cn" for n in range(50)]
    for origin in farm:
        simulation.site(origin, tree(5))
    simulation.site(B, tree(50))
    fetched = simulation.crawl(",".join([*farm, B]), max_pages=40)
    assert Counter(map(origin_of, fetched))[B] >= 20


def test_a_dead_site_holds_up_no_other(simulation):
    site, started = simulation.site(B, tree(20)), simulation.now
    assert len(simulation.crawl(f"{A},{B}")) == 20
    assert site.seen[-1].at - started < 1


def test_a_discovered_site_gets_its_home_page_and_earns_more(simulation):
    simulation.site(A, {"/": html("甲", links=[f"{C}/p3.html"])})
    simulation.site(B, {"/": html("乙", links=[f"{C}/"])})
    discovered = simulation.site(C, tree(300))
    simulation.crawl(A, scope="web")
    assert discovered.fetched == ["/"]
    assert simulation.reason(f"{C}/p3.html") is Reason.OVER_BUDGET
    simulation.crawl(B, scope="web")
    assert 3 < len(discovered.fetched) < 300


def test_links_from_heavy_sites_go_first(simulation):
    simulation.site(A, {"/": html("甲", links=["http://light.cn/"])})
    simulation.site(B, {"/": html("乙", links=["http://heavy.cn/"])})
    light, heavy = (simulation.site(f"http://{name}.cn", tree(1)) for name in ("light", "heavy"))
    policy = Policy(site_weights={"a.cn": 0.1, "b.cn": 0.9})
    simulation.crawl(f"{A},{B}", policy)
    simulation.crawl(f"{A},{B}", policy, scope="web")
    assert heavy.seen[0].at < light.seen[0].at


def test_a_seeds_own_domain_has_no_budget_unless_the_user_sets_one(simulation):
    simulation.site("http://www.pku.edu.cn", {"/": html(links=["http://math.pku.edu.cn/"])})
    department = simulation.site("http://math.pku.edu.cn", tree(60))
    simulation.crawl("www.pku.edu.cn", Policy(site_budgets={"pku.edu.cn": 7}), scope="web")
    assert len(department.fetched) == 7
    simulation.crawl("www.pku.edu.cn", scope="web")
    assert len(department.fetched) == 60


def test_near_a_seed_links_count_for_more_than_depth(simulation):
    pages = {
        f"/{n}": html(f"第{n}页", links=["/known", *(f"/{n}/{m}" for m in range(4))])
        for n in range(5)
    }
    simulation.site(A, pages | {"/": html(links=pages)})
    fetched = paths(simulation.crawl(A, Policy(site_weights={"a.cn": 0.7})))
    assert fetched[:4] == ["/", "/0", "/1", "/known"]
