"""Ordinary trouble on a site, each kind by itself."""

from itertools import count

import pytest

from seospider import Inspector
from seospider.store.states import Reason
from tests.ingest.convergence.views import everything, hits
from tests.ingest.convergence.world import CAPTCHA, LOGIN, OUTAGES, EditableSite
from tests.sites import Reply, html, prose, redirect, tree

A, B = "http://a.cn", "http://b.cn"
HOUR, DAY = 3600, 86400
PRIVATE = "User-agent: *\nDisallow: /private/"


@pytest.fixture
def site(simulation):
    site = EditableSite(A, 20)
    site.server = simulation.site(A, {"*": site})
    simulation.crawl(A)
    simulation.index()
    return site


def articles(folder):
    return len(hits(folder, "intitle:号"))


@pytest.mark.parametrize("outage", OUTAGES)
def test_an_outage_of_any_shape_changes_nothing_and_is_reported(simulation, site, folder, outage):
    before = everything(folder)
    site.outage, site.server.seen = outage, []
    simulation.site("http://notice.cn", {"*": html("公告", "请稍候再来。")})
    if site.is_down():
        del simulation.sites[A]
    for _ in range(2):
        simulation.incremental(after=7 * DAY, refresh=True)
        assert everything(folder)["pages"] == before["pages"]
    assert len(site.server.seen) < 2 * 20
    if outage != "home":  # where the home page works, and the other changes stay pending
        [warning] = Inspector(folder.path).status()["warnings"]
        assert (warning["kind"], warning["site"]) == ("site-down", "a.cn")
    site.outage, simulation.sites[A] = "", site.server
    simulation.incremental(after=DAY)
    assert everything(folder) == before


@pytest.mark.parametrize("block", ["403", "404", "412", "500", "holiday", "captcha", "302", "echo"])
def test_a_block_in_a_first_crawl_leaves_the_queue_waiting(simulation, folder, block):
    site = EditableSite(A, 100)
    site.outage, site.allowance = block, 10
    server = simulation.site(A, {"*": site})
    simulation.crawl(A)
    assert len(server.seen) < (40 if block == "404" else 25)
    site.outage = ""
    simulation.crawl(A)
    simulation.index()
    assert articles(folder) == 100
    assert Inspector(folder.path).status()["reasons"] == {"indexed": 104, "behind a form": 1}


@pytest.mark.parametrize("outage", ["links", "302", "holiday", "500"])
def test_a_site_that_was_first_met_during_an_outage_is_crawled_when_it_is_over(
    simulation, folder, outage
):
    site = EditableSite(A, 6)
    site.outage = outage
    simulation.site(A, {"*": site})
    simulation.crawl(A)
    site.outage = ""
    simulation.incremental(after=DAY)
    assert (articles(folder), hits(folder, "维护 假期")) == (6, [])
    assert Inspector(folder.path).status()["warnings"] == []


def test_a_site_that_never_had_a_page_gains_none_from_an_outage(simulation, folder):
    site = simulation.site(A, {"/": LOGIN})
    simulation.crawl(A)
    simulation.index()
    before, pages = everything(folder), site.pages
    for notice in (OUTAGES["links"](None, None), Reply(status=500), redirect("/closed", 302)):
        site.pages = {"*": notice, "/closed": OUTAGES["links"](None, None)}
        simulation.incremental(after=HOUR, refresh=True)
    site.pages = pages
    simulation.incremental(after=HOUR, refresh=True)
    assert everything(folder) == before


def test_a_list_that_is_missing_once_keeps_its_articles_and_is_asked_again(
    simulation, site, folder
):
    for _ in range(5):
        simulation.incremental(refresh=True)
    site.glitch, site.glitching = "404", {"/c0/"}
    simulation.incremental(refresh=True)
    assert (simulation.reason(f"{A}/c0/"), articles(folder)) == (Reason.GONE, 20)
    site.glitching = set()
    assert f"{A}/c0/" in simulation.incremental(after=HOUR + 60)
    assert simulation.reason(f"{A}/c0/") is Reason.INDEXED


@pytest.mark.parametrize("glitch", ["holiday", "404", "302", "elsewhere"])
def test_a_broken_home_page_costs_no_other_page(simulation, site, folder, glitch):
    site.glitch, site.glitching = glitch, {"/"}
    for _ in range(3):
        simulation.incremental(after=DAY, refresh=True)
    assert articles(folder) == 20


def test_an_article_that_no_list_shows_any_more_goes_after_thirty_days(simulation, site, folder):
    site.articles["/c0/0.html"].column = None
    for days, left in ((2, 20), (25, 20), (6, 19)):
        simulation.incremental(after=days * DAY)
        assert articles(folder) == left
    assert Inspector(folder.path).inspect(f"{A}/c0/0.html")["reason"] == "unlinked"
    site.articles["/c0/0.html"].column = 1
    simulation.incremental(after=DAY)
    assert articles(folder) == 20


def test_a_deleted_and_unlinked_page_is_not_counted_but_is_a_dead_link_to_submit(
    simulation, site, folder
):
    del site.articles["/c0/0.html"]
    simulation.incremental(refresh=True)
    inspector = Inspector(folder.path)
    assert Reason.GONE not in inspector.status()["reasons"]
    assert [file.text for file in inspector.dead_links()] == [f"{A}/c0/0.html\n"]
    simulation.incremental(after=31 * DAY)
    assert simulation.url(f"{A}/c0/0.html") is None


@pytest.mark.parametrize(
    "response",
    [Reply(status=403), Reply(status=412), CAPTCHA, "系统维护中", redirect("/c", 302)],
    ids=["403", "412", "captcha", "notice", "redirect"],
)
def test_the_last_good_robots_file_holds_through_a_response_that_is_not_one(simulation, response):
    pages = {"/": html("首页", links=["/private/1"]), "/private/1": html("密"), "/c": CAPTCHA}
    site = simulation.site(A, pages | {"/robots.txt": PRIVATE})
    simulation.crawl(A)
    site.pages["/robots.txt"] = response
    simulation.incremental(after=DAY, refresh=True)
    assert "/private/1" not in site.fetched
    simulation.incremental(after=31 * DAY)
    assert "/private/1" in site.fetched


def test_pages_that_robots_txt_forbade_for_a_while_are_back_within_a_day(simulation, site, folder):
    site.forbidden = {"/"}
    simulation.incremental(refresh=True)
    assert articles(folder) == 0
    site.forbidden = set()
    simulation.incremental(after=DAY - HOUR)
    assert articles(folder) == 20


@pytest.mark.parametrize("status", [301, 302])
def test_a_site_that_the_home_page_redirected_to_leaves_with_the_redirect(
    simulation, site, folder, status
):
    before = everything(folder)
    simulation.site(B, tree(31))
    site.home_redirect = redirect(f"{B}/", status)
    for _ in range(7):
        simulation.incremental(after=DAY)
    assert len(hits(folder, "site:b.cn")) == 31
    site.home_redirect = None
    simulation.incremental(after=DAY)
    assert everything(folder) == before
    assert [seed.url for seed in simulation.store.seeds.all()] == [f"{A}/"]


def test_a_seed_that_redirects_keeps_its_target_through_its_own_outage(simulation, folder):
    old = simulation.site(A, {"*": redirect(f"{B}/")})
    simulation.site(B, tree(5))
    simulation.crawl(A)
    for outage in (Reply(status=500), Reply(status=404), html("公告", "系统维护中。")):
        old.pages = {"/robots.txt": "", "*": outage}
        simulation.incremental(after=DAY, refresh=True)
        assert len(hits(folder)) == 5


def test_a_site_that_moves_page_by_page_is_followed(simulation, site, folder):
    site.server.pages = {"*": lambda request: redirect(B + request.path)}
    simulation.site(B, {"*": site})
    simulation.incremental(refresh=True)
    assert (len(hits(folder, "site:b.cn")), hits(folder, "site:a.cn")) == (24, [])


def test_a_site_that_closes_port_80_is_moved_to_https(simulation, site, folder):
    simulation.sites["https://a.cn"] = simulation.sites.pop(A)
    simulation.incremental(refresh=True)
    assert [url[:5] for [url] in hits(folder)] == ["https"] * 24
    assert Inspector(folder.path).status()["warnings"] == []


def test_a_site_that_is_built_anew_replaces_the_old_one(simulation, site, folder):
    site.server.pages = tree(9)
    simulation.incremental(refresh=True)
    assert (articles(folder), len(hits(folder))) == (0, 9)


@pytest.mark.parametrize("days", [365, 3])
def test_a_run_with_the_clock_ahead_does_not_stop_later_ones(simulation, site, folder, days):
    simulation.incremental(after=days * DAY)
    site.publish()
    simulation.incremental(after=HOUR - days * DAY)
    assert articles(folder) == 21


@pytest.mark.parametrize(
    ("part", "line"),
    [
        ("text", "考试开始 {}天前"),
        ("text", "访问人数：{}"),
        ("footer", "咨询电话 2350{}"),
        ("title", "文号{}"),
    ],
)
def test_what_a_page_says_now_is_found_whether_or_not_it_counts_as_a_change(
    simulation, site, found, part, line
):
    article = site.articles["/c0/0.html"]
    start = getattr(article, part)
    for number in (20, 35):
        setattr(article, part, start + line.format(number))
        simulation.incremental(refresh=True)
    assert f"{A}/c0/0.html" in found(f'"{line.format(35)}"')
    assert found(f'"{line.format(20)}"') == []


def test_pages_that_showed_one_placeholder_come_apart(simulation, folder):
    site = simulation.site(A, tree(4) | {f"/p{n}.html": html("筹备", prose(9)) for n in (1, 2, 3)})
    simulation.crawl(A)
    simulation.index()
    assert len(hits(folder)) == 2
    site.pages = tree(4)
    simulation.incremental(refresh=True)
    assert len(hits(folder)) == 4


def test_a_gallery_is_no_trap_but_a_counter_in_a_picture_keeps_none_alive(simulation):
    ticks = count(1_700_000_000)

    def page(request):
        _, kind, number = request.path.split("/")
        source = f"/img/{number}.jpg" if kind == "photo" else f"/counter.png?t={next(ticks)}"
        onward = [(f"/{kind}/{int(number) + 1}", "下一张")] * (kind == "trap" or int(number) < 199)
        return html("校园风光", f'<img src="{source}">', onward)

    site = simulation.site(A, {"/robots.txt": "", "/sitemap.xml": "", "*": page})
    simulation.crawl(f"{A}/photo/0,{A}/trap/0", max_pages=600)
    assert sum(path.startswith("/photo") for path in set(site.fetched)) == 200
    assert sum(path.startswith("/trap") for path in site.fetched) < 100


def test_a_series_that_was_closed_as_a_trap_opens_when_it_gains_content(simulation, folder):
    def page(request, says=lambda number: "筹备中"):
        number = int(request.path[1:])
        return html("期刊", says(number), [(f"/{number + 1}", "下一期")] * (number < 99))

    site = simulation.site(A, {"/robots.txt": "", "/sitemap.xml": "", "*": page})
    simulation.crawl(f"{A}/0")
    assert Reason.TRAP in simulation.store.urls.count_by_reason()
    site.pages["*"] = lambda request: page(request, prose)
    simulation.incremental(refresh=True)
    assert simulation.store.urls.count_by_reason() == {Reason.INDEXED: 100}


CALM = html("提示", "重保期间本站仅限校内访问。", links=["/", "/c0/", "/c1/"])


@pytest.mark.parametrize("allowance", [5, 8, 12])
@pytest.mark.parametrize("block_page", [CALM, CAPTCHA], ids=["calm", "captcha"])
def test_a_redirect_to_a_block_page_in_a_first_crawl_loses_nothing(
    simulation, folder, allowance, block_page
):
    site, requests = EditableSite(A, 30), count()
    simulation.site(
        A,
        {
            "/waf/block.html": block_page,
            "*": lambda seen: (
                site(seen) if next(requests) < allowance else redirect("/waf/block.html", 302)
            ),
        },
    )
    simulation.crawl(A)
    simulation.site(A, {"/waf/block.html": block_page, "*": site})
    simulation.crawl(A)
    simulation.index()
    assert (articles(folder), hits(folder, "重保")) == (30, [])


def test_a_site_first_met_with_a_notice_in_any_words_is_right_within_a_day(simulation, folder):
    simulation.site(A, {"*": CALM})
    simulation.crawl(A)
    simulation.site(A, {"*": EditableSite(A, 20)})
    simulation.incremental(after=DAY)
    assert (articles(folder), hits(folder, "重保")) == (20, [])


def pages_of(simulation, count=30):
    paths = [f"/info/{n}.html" for n in range(count)]
    pages = {path: html(f"第{n}号通知", prose(n)) for n, path in enumerate(paths)}
    lists = {f"/list{n}/": html(f"栏目{n}", links=paths[n::6]) for n in range(6)}
    site = simulation.site(A, pages | lists | {"/": html("首页", links=list(lists))})
    simulation.crawl(A)
    simulation.index()
    return site, paths


@pytest.mark.parametrize(
    "broken",
    [lambda n: Reply(status=403), lambda n: Reply(status=404), lambda n: html(f"第{n}号通知", "")],
    ids=["403", "404", "title alone"],
)
def test_articles_that_all_fail_alike_are_kept_while_the_lists_link_to_them(
    simulation, folder, broken
):
    site, paths = pages_of(simulation)
    before = everything(folder)["pages"]
    site.pages |= {path: broken(n) for n, path in enumerate(paths)}
    simulation.incremental(after=DAY, refresh=True)
    assert everything(folder)["pages"] == before


def test_a_few_articles_withdrawn_with_one_notice_go_at_once(simulation, folder):
    site, paths = pages_of(simulation)
    site.pages |= dict.fromkeys(paths[:2], html("提示", "公示期已结束，本页面已关闭。"))
    simulation.incremental(after=DAY, refresh=True)
    assert articles(folder) == 28


@pytest.mark.parametrize(
    "everywhere",
    [Reply(status=404), "", "Blocked\nUser-Agent: seospider\n"],
    ids=["404", "blank", "echo"],
)
def test_an_outage_does_not_lift_the_robots_rules(simulation, everywhere):
    pages = {"/": html("首页", links=["/private/1", "/1"]), "/1": html("一", prose(1))}
    site = simulation.site(A, pages | {"/robots.txt": PRIVATE})
    simulation.crawl(A)
    site.pages = {"*": everywhere, "/robots.txt": everywhere}
    simulation.incremental(after=DAY, refresh=True)
    site.pages = pages | {"/robots.txt": Reply(status=403)}
    simulation.incremental(after=DAY, refresh=True)
    assert "/private/1" not in site.fetched
    del site.pages["/robots.txt"]
    simulation.incremental(after=DAY, refresh=True)
    assert "/private/1" in site.fetched


def test_a_site_of_one_page_comes_back_from_a_redirect_to_a_notice(simulation, folder):
    well = {"/": html("实验室", prose(1))}
    site = simulation.site(A, well)
    simulation.crawl(A)
    for site.pages in ({"/": redirect("/wh.html", 302), "/wh.html": CALM}, well):
        simulation.incremental(after=DAY, refresh=True)
    assert (hits(folder, "实验室"), hits(folder, "重保")) == ([[f"{A}/"]], [])
    assert Inspector(folder.path).status()["warnings"] == []


def test_pages_that_always_give_503_do_not_stop_the_rest_of_their_site(simulation, folder):
    paths = [f"/info/{n}.html" for n in range(26)]
    pages = {path: html(f"第{n}号通知", prose(n)) for n, path in enumerate(paths)}
    pages |= dict.fromkeys(paths[:20], Reply(status=503))
    simulation.site(A, pages | {"/": html("首页", prose("首页"), links=paths)})
    simulation.crawl(A)
    for _ in range(12):
        simulation.incremental(after=HOUR)
    assert articles(folder) == 6
    assert "site-down" not in str(Inspector(folder.path).status()["warnings"])


def test_a_clock_a_year_ahead_does_not_make_an_outage_old(simulation, site, folder):
    site.outage = "500"
    for days in (1, 365):
        simulation.incremental(after=days * DAY, refresh=True)
    assert articles(folder) == 20


def test_articles_that_all_move_to_one_script_are_followed_at_once(simulation, folder):
    site = simulation.site(A, tree(31, fan_out=30))
    simulation.crawl(A)
    for n, path in enumerate(f"/p{n}.html" for n in range(1, 31)):
        site.pages |= {f"/show?id={n}": site.pages[path], path: redirect(f"/show?id={n}")}
    simulation.incremental(after=DAY, refresh=True)
    assert (len(hits(folder, "inurl:show")), len(hits(folder))) == (30, 31)


def test_a_site_of_one_page_may_rewrite_it(simulation, folder):
    site = simulation.site(A, {"/": html("实验室", prose(1))})
    simulation.crawl(A)
    site.pages = {"/": html("研究中心", prose(2))}
    simulation.incremental(after=DAY, refresh=True)
    assert hits(folder, "intitle:研究中心") == [[f"{A}/"]]


def test_a_block_that_spares_the_home_page_leaves_the_queue_waiting(simulation, folder):
    paths = [f"/info/{n}.html" for n in range(30)]
    pages = {path: html(f"第{n}号通知", prose(n)) for n, path in enumerate(paths)}
    pages["/"], requests = html("首页", links=paths), count()
    site = simulation.site(A, dict(pages))
    site.pages |= {p: lambda seen: pages[seen.path] if next(requests) < 5 else CALM for p in paths}
    simulation.crawl(A)
    site.pages = pages
    simulation.crawl(A)
    simulation.index()
    assert (articles(folder), hits(folder, "重保")) == (30, [])


def test_a_page_that_always_asks_for_a_long_pause_does_not_hold_up_the_others(simulation, folder):
    site = simulation.site(A, tree(8, fan_out=7))
    simulation.crawl(A)
    site.pages |= {f"/p{n}.html": html(f"第{n}页", prose(f"第{n}页") + "鳄鱼") for n in range(2, 8)}
    site.pages["/p1.html"] = Reply(status=429, headers={"Retry-After": "600"})
    simulation.indexes = False
    for run in range(4):
        simulation.incremental(after=HOUR / 4, refresh=run == 0)
    simulation.index()
    assert len(hits(folder, "鳄鱼")) == 6


def test_lists_that_have_lost_all_their_articles_are_believed(simulation, folder):
    site, _ = pages_of(simulation, count=6)
    site.pages = {"/": site.pages["/"]} | {f"/list{n}/": html(f"栏目{n}", "") for n in range(6)}
    simulation.incremental(after=DAY, refresh=True)
    assert [site["in_doubt"] for site in Inspector(folder.path).status()["sites"]] == [0]
