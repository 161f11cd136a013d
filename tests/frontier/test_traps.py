import random
import re

import pytest

from seospider.store.states import Reason
from tests.sites import html, prose, tree

A = "http://a.cn"
chance = random.Random(1)


def number(request):
    return int(re.search(r"-?\d+", request.path)[0])


def calendar(request):
    n = number(request)
    days = " ".join(map(str, range(1, 29 + n % 4)))
    links = [
        (f"/trap?m={n + step}", f"{2000 + (n + step) // 12}年{(n + step) % 12 + 1}月")
        for step in (-1, 1)
    ]
    return html(
        f"{2000 + n // 12}年{n % 12 + 1}月",
        f"{days} 本月没有活动。浏览次数：{chance.randrange(9999)}",
        links,
    )


def counter(request):
    return html("活动", f"活动 {number(request)}：暂无安排", [f"/trap/{number(request) + 1}"])


def filters(request):
    options = [
        f"{name}={value}"
        for name in ("c", "size", "by", "brand", "at")
        for value in ("red", "big", "3")
    ]
    links = ["/trap?" + "&".join(chance.sample(options, chance.randint(1, 6))) for _ in range(8)]
    goods = "<p>".join(prose(n, 1) for n in chance.sample(range(12), 5))
    return html("商品", f"筛选 {request.path}<p>{goods}", links)


def sessions(request):
    token, section = f"{chance.getrandbits(64):x}", request.path.rpartition("/")[0]
    return html(
        section,
        prose(section),
        [(f"/trap{chr(97 + n)}/{token}", f"栏目{chr(97 + n)}") for n in range(20)],
    )


def loops(request):
    return html("目录", f"当前位置 {request.path}", ["news/", "about/", "more/"])


@pytest.mark.parametrize("trap", [calendar, counter, filters, sessions, loops])
def test_a_trap_ends_and_the_real_pages_beside_it_are_all_fetched(simulation, trap):
    real = tree(150, fan_out=2)
    entrance = {"/": html("首页", links=["/p1.html", "/p2.html", "/trap/1/"])}
    site = simulation.site(A, real | entrance | {"/robots.txt": "", "/sitemap.xml": "", "*": trap})
    simulation.crawl(A, max_pages=1000)
    assert set(real) <= set(site.fetched)
    assert sum(path.startswith("/trap") for path in site.fetched) <= 200
    assert simulation.store.urls.count_by_reason()[Reason.TRAP]


def test_five_thousand_articles_under_one_script_are_no_trap(simulation):
    def page(request):
        n = number(request)
        if request.path.startswith("/show"):
            return html(f"通知{n}", f"{prose(n, 1)}", [(f"/print.php?id={n}", "打印")] * (n < 100))
        if request.path.startswith("/print"):
            return html(f"通知{n}", prose(n, 1))
        articles = [(f"/show.php?id={i}", "详情") for i in range(n * 50, n * 50 + 50)]
        return html("列表", "", articles + [(f"/list.php?p={n + 1}", "下一页")] * (n < 99))

    site = simulation.site(A, {"/robots.txt": "", "/sitemap.xml": "", "*": page})
    simulation.crawl(f"{A}/list.php?p=0")
    assert sum(path.startswith("/show") for path in site.fetched) == 5000


def moods(request):
    text = f"{number(request)} 没有安排。本年第{number(request) % 366}天"
    links = [f"/trap?n={number(request) + step}" for step in (-1, 1, 7, 30)]
    return html("日程", text, links, footer=f"请求 {chance.getrandbits(64):016x}")


def test_request_ids_and_long_strides_do_not_keep_a_calendar_alive(simulation):
    simulation.site(A, {"/robots.txt": "", "/sitemap.xml": "", "*": moods})
    assert len(simulation.crawl(f"{A}/trap?n=0", max_pages=400)) <= 200


@pytest.mark.parametrize(
    "says",
    [lambda n: f"空气质量指数{n * 7 % 190}，湿度{n % 61}。", "第{}号公告".format, "Page {}".format],
    ids=["figures", "number", "page"],
)
def test_pages_that_differ_only_in_their_figures_are_no_trap(simulation, says):
    def page(request):
        n = number(request)
        if "show" in request.path:
            return html("日报", says(n))
        articles = [
            (f"/index.php?m=content&a=show&id={i}", "查看") for i in range(n * 20, n * 20 + 20)
        ]
        return html("列表", "", articles + [(f"/list/{n + 1}", "下一页")] * (n < 11))

    site = simulation.site(A, {"/robots.txt": "", "/sitemap.xml": "", "*": page})
    simulation.crawl(f"{A}/list/0")
    assert len(set(site.fetched)) == 252
