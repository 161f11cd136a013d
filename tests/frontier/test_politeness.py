from email.utils import formatdate
from itertools import pairwise

import pytest

from seospider import SearchEngine
from seospider.frontier.policy import Policy
from seospider.store.states import Reason
from tests.sites import Reply, html, prose, redirect, tree

A = "http://a.cn"
NO_P1 = "User-agent: *\nDisallow: /p1"


def gaps(site):
    return [later.at - earlier.at for earlier, later in pairwise(site.seen)]


def first_then(first, then):
    replies = [first]
    return lambda request: replies.pop() if replies else then


def test_an_unreachable_robots_file_postpones_the_site(simulation):
    site = simulation.site(A, tree(3) | {"/robots.txt": Reply(status=500)})
    assert simulation.crawl(A) == []
    assert simulation.reason(f"{A}/") is Reason.NEW
    del site.pages["/robots.txt"]
    assert len(simulation.crawl(A)) == 3


@pytest.mark.parametrize(
    ("reply", "pages"),
    [(Reply(NO_P1, 404), 3), (redirect("/rules"), 2), (redirect("/robots.txt"), 3)],
)
def test_only_a_real_file_holds_rules(simulation, reply, pages):
    simulation.site(A, tree(3) | {"/robots.txt": reply, "/rules": NO_P1})
    assert len(simulation.crawl(A)) == pages


def test_robots_rules_expire(simulation):
    site = simulation.site(A, tree(3) | {"/robots.txt": NO_P1})
    simulation.crawl(A, max_pages=1)
    del site.pages["/robots.txt"]
    simulation.now += 86400
    assert f"{A}/p1.html" in simulation.crawl(A)


def test_a_forbidden_page_is_found_by_its_links_and_marked(simulation, folder):
    simulation.site(
        A, {"/": html("首页", links=[("/p1/report", "年度审计")]), "/robots.txt": NO_P1}
    )
    assert simulation.crawl(A) == [f"{A}/"]
    simulation.index()
    engine = SearchEngine(folder.path)
    for query in ("年度审计", "report"):
        assert (f"{A}/p1/report", True) in [
            (h.url, h.address_only) for h in engine.search(query).hits
        ]
    assert engine.search("report", address_only=False).hits == []


def test_crawl_delay_holds_across_runs(simulation):
    site = simulation.site(A, tree(4) | {"/robots.txt": "User-agent: *\nCrawl-delay: 7"})
    simulation.crawl(A, Policy(concurrency=8), max_pages=2)
    simulation.crawl(A, Policy(concurrency=8))
    assert len(site.fetched) == 4
    assert min(gaps(site)) >= 7


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize("as_date", [False, True])
def test_a_short_pause_is_waited_out(simulation, status, as_date):
    until = formatdate(simulation.now + 31, usegmt=True) if as_date else "30"
    busy = Reply(status=status, headers={"Retry-After": until})
    site = simulation.site(A, {"/": first_then(busy, html("好"))})
    simulation.crawl(A)
    assert simulation.reason(f"{A}/") is Reason.INDEXED
    assert 30 <= gaps(site)[1] < 32


def test_a_long_pause_is_left_for_a_later_run(simulation):
    busy = Reply(status=429, headers={"Retry-After": "600"})
    simulation.site(A, {"/": first_then(busy, html("好"))})
    assert (len(simulation.crawl(A)), len(simulation.crawl(A))) == (1, 0)
    simulation.now += 600
    assert simulation.crawl(A) == [f"{A}/"]


def test_a_site_that_goes_down_is_left_alone_with_its_queue_intact(simulation):
    site = simulation.site(
        A, {"/": html(links=[f"/{n}" for n in range(100)]), "*": Reply(status=502)}
    )
    site.pages["/robots.txt"] = ""
    assert len(simulation.crawl(A)) < 12
    assert simulation.loop.frontier.waiting()["a.cn"] > 95


def test_slowing_responses_earn_a_rest(simulation):
    pages = tree(12)
    site = simulation.site(
        A, {"*": lambda r: Reply(pages.get(r.path, ""), seconds=0.05 if len(site.seen) < 6 else 2)}
    )
    simulation.crawl(A)
    assert gaps(site)[2] < 0.1
    assert gaps(site)[-1] > 3


def test_the_rest_ends_when_a_site_answers_quickly_even_with_errors(simulation):
    links = [f"/p{n}" for n in range(30)]
    pages = {path: Reply(html(path), seconds=0.05) for path in links[:5]}
    pages |= {"/": html("首页", links=links), "/p5": Reply(html("慢"), seconds=5)}
    site = simulation.site(A, pages)
    simulation.crawl(A, Policy(delay=0, concurrency=1, depth_bias=0))
    assert max(gaps(site)) > 5.5 and gaps(site)[-1] < 0.1


def test_pages_slower_than_robots_txt_are_no_sign_of_strain(simulation):
    pages = {path: Reply(body, seconds=0.4) for path, body in tree(12).items()}
    site = simulation.site(A, {"/robots.txt": Reply("", seconds=0.01), **pages})
    simulation.crawl(A)
    assert max(gaps(site)) < 0.5


LOGIN = (
    "<title>用户登录</title><form action='/do'>账号<input name=u>密码<input type=password></form>"
)


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (LOGIN, Reason.LOGIN),
        (redirect("/login?next=p", 302), Reason.LOGIN),
        (
            "<title>提示</title><p>请输入验证码</p><form><img src=c><input name=code></form>",
            Reason.CAPTCHA,
        ),
        (html("新闻", footer="<form>登录<input type=password></form>"), Reason.INDEXED),
        (html("验证码的历史", f"验证码{prose(1, 12)}"), Reason.INDEXED),
    ],
    ids=range(5),
)
def test_walls_are_dark_but_pages_that_only_mention_them_are_not(simulation, body, reason):
    simulation.site(A, {"/": html(links=["/p"]), "/p": body, "/login?next=p": LOGIN})
    simulation.crawl(A)
    assert simulation.reason(f"{A}/p") is reason


def test_a_form_is_never_submitted(simulation):
    simulation.site(A, {"/": html(footer="<form action='/search'><input name=q></form>")})
    assert simulation.crawl(A) == [f"{A}/"]
    assert simulation.reason(f"{A}/search") is Reason.BEHIND_A_FORM


PASSWORD_BOX, STATISTICS = "<form><input type=password></form>", "<script src=stats.js></script>"


@pytest.mark.parametrize(
    "body",
    [
        html("放假", "元旦放假一天。", footer=PASSWORD_BOX),
        html("工程教育认证通过", "请同学们登录教务系统查看结果。", footer=PASSWORD_BOX),
        html("提醒", "请勿向他人透露短信验证码。", footer="<form><input name=q></form>"),
        html("考试", "具体考场稍后公布。", footer=STATISTICS),
        html("课程", "本学期开设JavaScript程序设计课。", footer=STATISTICS),
        html(
            "停水", "明天上午全校停水。", footer="<script>if (mobile) location.href = '/m'</script>"
        ),
        html(
            "停电",
            "明天上午全校停电。",
            head='<meta http-equiv=refresh content="300;url=/timeout">',
        ),
        html("旧办法", "本文件已失效。请参照新办法执行。"),
        html("404", "这是第404篇文章的正文。"),
    ],
    ids=range(9),
)
def test_a_short_notice_is_not_taken_for_an_obstacle(simulation, body):
    simulation.site(A, {"/p": body})
    simulation.crawl(f"{A}/p")
    assert simulation.reason(f"{A}/p") is Reason.INDEXED
