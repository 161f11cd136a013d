"""`remove`, `drop` and changed rules do what they say, and no more."""

import pytest

from seospider.core.errors import InputError
from seospider.store.states import Reason
from tests.ingest.convergence.views import hits
from tests.sites import html, prose, redirect, tree

A, B = "http://a.cn", "http://b.cn"
TITLE, PAGE = "鳄鱼饲养员名单公示", "/info/1011/5.htm"
ARTICLE = html(TITLE, f"{prose(1)}张某某已被录用。")


@pytest.fixture
def site(simulation):
    others = [
        "/info/1011/6.htm",
        "/info/10110/7.htm",
        "/short",
        "/deleted",
        f"{PAGE}?wbtreeid=1003",
    ]
    pages = {
        "/": html("首页", links=["/list", *others]),
        "/list": html("通知", links=[(PAGE, TITLE), "/deep"]),
        "/short": redirect(PAGE),
        "/deleted": redirect("/", 302),
        "/robots.txt": "",
        "/sitemap.xml": "",
        "*": lambda request: ARTICLE if request.path.startswith(PAGE) else html(request.path),
    }
    site = simulation.site(A, pages)
    simulation.site(B, {"/": html("乙", links=["/copy"]), "/copy": ARTICLE})
    simulation.crawl(f"{A},{B}")
    simulation.index()
    return site


@pytest.mark.parametrize("typed", [PAGE, "/short", f"{PAGE}?wbtreeid=1003"])
@pytest.mark.parametrize("origin", [A, "https://www.a.cn"])
def test_a_page_is_removed_at_all_its_addresses_and_what_is_left_is_named(
    run, site, folder, origin, typed
):
    assert run("remove", origin + typed).out.splitlines() == [
        "Removed 1 page, at 2 addresses.",
        "Copies that are still in the index:",
        f"  {B}/copy",
        f"Pages that still quote “{TITLE}”:",
        f"  {A}/list",
    ]
    assert hits(folder, "张某某") == [[f"{B}/copy"]]
    again = run("remove", origin + typed).out
    assert "Removed 0 pages" in again
    assert "removed already" in again


def test_a_removed_page_stays_out_at_a_new_address_until_it_is_submitted(
    run, simulation, site, folder
):
    run("remove", A + PAGE)
    site.pages["/list"] = html("通知", links=[PAGE, f"{PAGE}?wbtreeid=2000", "/deep"])
    simulation.incremental(refresh=True)
    assert hits(folder, "张某某 site:a.cn") == []
    run("submit", A + PAGE)
    simulation.incremental()
    [duplicates] = hits(folder, "张某某 site:a.cn")
    assert len(duplicates) == 4


def test_a_redirect_is_not_followed_to_the_home_page(run, site, folder):
    before = hits(folder)
    said = run("remove", f"{A}/deleted").out
    assert "Removed 0 pages" in said
    assert "only redirects" in said
    assert hits(folder) == before


def test_removing_a_list_leaves_the_pages_behind_it(run, simulation, site):
    run("remove", f"{A}/list")
    simulation.incremental(refresh=True)
    assert simulation.reason(f"{A}/deep") is Reason.INDEXED


@pytest.mark.parametrize("prefix", ["/info/1011/", "/info/1011"])
def test_a_section_is_removed_and_kept_out_until_it_is_submitted(
    run, simulation, site, folder, prefix
):
    assert "Removed 2 pages, at 3 addresses." in run("remove", "--prefix", A + prefix).out
    site.pages["/list"] = html("通知", links=["/info/1011/8.htm", "/deep"])
    simulation.incremental(refresh=True)
    assert hits(folder, "inurl:info") == [[f"{A}/info/10110/7.htm"]]
    assert "/info/1011/8.htm" not in site.fetched
    run("submit", A + prefix)
    simulation.incremental()
    assert simulation.reason(f"{A}/info/1011/8.htm") is Reason.INDEXED


def test_drop_refuses_a_path_and_names_the_way_to_remove_a_section(run, site, folder):
    before = hits(folder)
    assert "remove --prefix" in run("drop", f"{A}/info/1011/", status=1).err
    assert hits(folder) == before


def test_a_dropped_site_is_crawled_whole_when_it_is_seeded_again(run, simulation, folder):
    simulation.site(A, tree(400))
    simulation.crawl(A)
    assert "400 pages" in run("drop", "a.cn").out
    assert simulation.store.urls.count_by_reason() == {}
    simulation.crawl(A)
    assert simulation.store.urls.count_by_reason() == {Reason.INDEXED: 400}


def test_drop_names_the_sites_that_only_its_seeds_covered(run, simulation):
    simulation.site(A, {"/": html("首页", links=["http://lib.a.cn/"])})
    simulation.site("http://lib.a.cn", tree(2))
    simulation.crawl(A, scope="domain")
    assert run("drop", "a.cn").out.splitlines()[-1] == "  lib.a.cn"


@pytest.mark.parametrize("seed", [A, "https://www.a.cn", f"{A}/list"])
def test_a_new_deny_takes_out_what_is_indexed_whichever_seed_of_the_site_has_it(
    run, simulation, site, folder, seed
):
    run("submit", f"{A}/deep")
    simulation.crawl(seed, deny="info/1011/")
    simulation.index()
    assert hits(folder, "inurl:info") == [[f"{A}/info/10110/7.htm"]]
    simulation.crawl(A, deny="")
    assert simulation.reason(A + PAGE) is Reason.INDEXED


@pytest.mark.parametrize("deny", [r"/(\w+/?)+\.pdf$", r"/(?:[a-z]|[a-z0-9])+/(a|aa)+\.pdf$"])
def test_a_pattern_that_backtracks_ends_or_is_refused(simulation, deny):
    path = f"/{'a' * 60}/{'a' * 90}.html"
    simulation.site(A, {"/": html("首页", links=[path]), path: html("长")})
    try:
        assert simulation.crawl(A, deny=deny) == [f"{A}/", A + path]
    except InputError as error:
        assert "takes too long" in str(error)
