import uuid

import pytest

from seospider.store.states import Reason
from tests.sites import Reply, html, prose, redirect, tree

A = "http://a.cn"
P1, DAY = f"{A}/p1.html", 86400


@pytest.fixture
def site(simulation):
    site = simulation.site(A, tree(12, fan_out=11) | {"/robots.txt": ""})
    simulation.crawl(A)
    simulation.index()
    return site


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"/p1.html": None}, Reason.GONE),
        ({"/p1.html": Reply(status=410)}, Reason.GONE),
        (
            {"/p1.html": html("第1页", head='<meta name="robots" content="noindex">')},
            Reason.NOINDEX,
        ),
        ({"/robots.txt": "User-agent: *\nDisallow: /p1."}, Reason.ROBOTS),
    ],
    ids=["404", "410", "noindex", "robots"],
)
def test_a_page_that_has_gone_is_purged_at_once(simulation, site, found, change, reason):
    site.pages |= change
    simulation.incremental(refresh=True)
    assert (simulation.reason(P1), found(f'"{prose("第1页", 1)}"')) == (reason, [])
    is_kept = simulation.store.pages.snapshot(simulation.url(P1).id) is not None
    assert is_kept == (reason is Reason.NOINDEX)  # still on the site, so the audit reads it


def test_a_lone_404_is_confirmed_once_another_page_works(simulation, site):
    del site.pages["/p1.html"]
    simulation.store.schedule.make_due([simulation.url(P1).id], "due")
    first, canary, second = simulation.incremental()
    assert first == second == P1 != canary
    assert simulation.reason(P1) is Reason.GONE


def test_a_permanent_redirect_moves_the_page_with_its_anchor_text(simulation, site, found):
    site.pages |= {"/p1.html": redirect("/moved"), "/moved": site.pages["/p1.html"]}
    simulation.incremental(refresh=True)
    assert found('intitle:"第1页"') == [f"{A}/moved"]
    assert simulation.anchors(f"{A}/moved") == ["链接"]


def test_a_page_that_is_wholly_rewritten_is_updated(simulation, site, found):
    site.pages["/p1.html"] = html("新标题", "鳄鱼")
    simulation.incremental(refresh=True)
    assert found("鳄鱼") == [P1]


OUTAGES = {
    "404": Reply(status=404),
    "500": Reply(status=500),
    "503": Reply(status=503),
    "notice": html("公告", "假期期间本站休息。"),
    "error": lambda request: html("出错了", f"{request.path} 查询失败，编号 {uuid.uuid4().hex}"),
    "script": lambda request: f"<script>location.href = '/closed?from={request.path}'</script>",
    "redirect": redirect("/closed", 302),
    "moved": redirect("/closed", 301),
}


@pytest.mark.parametrize("outage", OUTAGES)
def test_an_outage_removes_nothing(simulation, site, found, outage):
    pages, site.pages = site.pages, {"/robots.txt": "", "*": OUTAGES[outage]}
    for _ in range(2):
        simulation.incremental(after=DAY, refresh=True)
        assert len(found("intitle:第")) == 12
    site.pages = pages
    simulation.incremental(after=DAY, refresh=True)
    assert (len(found("intitle:第")), found("假期")) == (12, [])
    assert simulation.store.schedule.get(simulation.url(P1).id).changes == 0


@pytest.mark.parametrize("outage", OUTAGES)
def test_after_thirty_days_of_outage_the_pages_go_and_then_return_with_the_site(
    simulation, site, found, outage
):
    pages, site.pages = site.pages, {"/robots.txt": "", "*": OUTAGES[outage]}
    simulation.incremental(refresh=True)
    simulation.incremental(after=29 * DAY)
    assert len(found("intitle:第")) == 12
    simulation.incremental(after=2 * DAY)
    assert found("intitle:第") == []
    simulation.incremental(after=9 * DAY)
    site.pages = pages
    simulation.incremental(after=DAY)
    assert (len(found("intitle:第")), found("假期")) == (12, [])


def test_one_notice_in_place_of_the_articles_stays_pending_though_the_home_page_works(
    simulation, site, found
):
    site.pages |= {f"/p{n}.html": html("公告", "系统维护中。") for n in range(1, 4)}
    simulation.incremental(refresh=True)
    assert len(found("intitle:第")) == 12


def test_many_pages_deleted_along_with_their_links_are_purged(simulation, site, found):
    site.pages = {"/": html("第0页", links=["/new"]), "/new": html("新"), "/robots.txt": ""}
    simulation.store.schedule.make_due(
        [simulation.url(f"{A}/p{n}.html").id for n in range(1, 12)], "due"
    )
    simulation.incremental()
    assert found("intitle:第") == [f"{A}/"]


def test_a_page_that_was_linked_before_it_was_published_is_soon_tried_again(simulation):
    site = simulation.site(A, {"/": html("首页", links=["/p1.html"])})
    simulation.crawl(A)
    site.pages["/p1.html"] = html("迟到")
    simulation.incremental(after=DAY + 1)
    assert simulation.reason(P1) is Reason.INDEXED


def test_noindex_on_a_304_counts(simulation, site):
    site.pages["/p1.html"] = Reply(status=304, headers={"X-Robots-Tag": "noindex"})
    simulation.incremental(refresh=True)
    assert simulation.reason(P1) is Reason.NOINDEX
