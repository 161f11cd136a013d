import sqlite3
from datetime import date
from itertools import count

import pytest

from seospider import SearchEngine
from seospider.admin import reports
from seospider.admin.dropping import drop
from seospider.admin.removing import remove
from seospider.core.page import Page, TextBlock
from seospider.ingest.recrawl.changes import differs
from seospider.store import searches
from tests.ingest.test_discovery import sitemap
from tests.sites import Reply, html, prose, tree

A = "http://a.cn"
HOUR, DAY = 3600, 86400


@pytest.fixture
def site(simulation):
    site = simulation.site(A, tree(9, fan_out=8))
    simulation.crawl(A)
    simulation.index()
    return site


def next_visit(folder, path):
    return reports.inspect(folder, A + path)["next_visit"]


def test_the_home_page_is_due_within_a_day_and_articles_within_a_month(simulation, site):
    assert simulation.incremental() == []
    assert simulation.incremental(after=DAY) == [f"{A}/"]
    assert len(simulation.incremental(after=30 * DAY)) == 9


@pytest.mark.parametrize(("budget", "a_week"), [(None, 8), (4, 28), (0, 2)])
def test_the_budget_sets_how_often_articles_are_revisited(simulation, site, budget, a_week):
    fetched = [
        url for _ in range(124) for url in simulation.incremental(after=DAY / 2, budget=budget)
    ]
    assert sum(url != f"{A}/" for url in fetched) * 7 / 62 == pytest.approx(a_week, rel=0.25)


def test_an_edit_is_indexed_counted_and_brings_the_next_visit_forward(
    simulation, site, folder, found
):
    site.pages["/p1.html"] = html("第1页", prose("第1页") + "会议改到3月6日14:00。")
    simulation.incremental(refresh=True)
    assert found('"会议改到"') == [f"{A}/p1.html"]
    assert [reports.inspect(folder, f"{A}/p{n}.html")["changes"] for n in (1, 2)] == [1, 0]
    assert next_visit(folder, "/p1.html") < next_visit(folder, "/p2.html")


def test_adverts_counters_and_clocks_are_indexed_but_are_no_change(simulation, folder, found):
    ticks = count(10)

    def page(request):
        n = next(ticks)
        text = f"{prose(1)}<p>浏览次数：{n} 当前时间：2024-03-05 10:00:{n}"
        return html("文章", text, footer=f'<a href="http://ads.cn/{n}">{prose(n, 1)}</a>')

    simulation.site(A, {"/": html("首页", links=["/p"]), "/p": page})
    simulation.crawl(A)
    simulation.index()
    before = simulation.store.urls.count_by_reason()
    for _ in range(3):
        assert len(simulation.incremental(refresh=True)) == 2
    assert reports.inspect(folder, f"{A}/p")["changes"] == 0
    assert simulation.store.urls.count_by_reason() == before
    assert found('"浏览次数：13"') == [f"{A}/p"]


def test_being_shown_and_then_clicked_each_bring_a_visit_forward(simulation, site, folder):
    dates = [next_visit(folder, "/p3.html")]
    with SearchEngine(folder.path) as engine:
        [hit] = engine.search('intitle:"第3页"').hits
    dates.append(next_visit(folder, "/p3.html"))
    with SearchEngine(folder.path) as engine:
        engine.record_click(hit.url)
    dates.append(next_visit(folder, "/p3.html"))
    assert dates[0] > dates[1] > dates[2]
    assert simulation.incremental(after=4 * DAY) == [f"{A}/", hit.url]


@pytest.mark.parametrize("budget", [None, 0])
def test_a_page_that_is_shown_comes_first_though_another_uses_up_the_budget(
    simulation, folder, budget
):
    edits = count()
    restless = {"/p1.html": lambda _: html("第1页", prose("第1页") + prose(next(edits), 1))}
    simulation.site(A, tree(6, fan_out=5) | restless)
    simulation.crawl(A)
    simulation.indexes = False
    for _ in range(12):
        simulation.incremental(refresh=True, budget=budget)
    simulation.index()
    with SearchEngine(folder.path) as engine:
        for _ in range(30):
            engine.search('intitle:"第3页"')
    simulation.incremental(budget=budget)
    fetched = simulation.incremental(after=20 * DAY, budget=budget)
    assert (f"{A}/p3.html" in fetched, f"{A}/p4.html" in fetched) == (True, False)


def test_the_search_log_is_bounded_can_be_off_and_never_blocks(site, folder, monkeypatch):
    (folder.path / "settings.toml").write_text("SEARCH_LOG = false")
    with SearchEngine(folder.path) as engine:
        engine.search("学校")
    assert not folder.searches.exists()
    (folder.path / "settings.toml").unlink()
    monkeypatch.setattr(searches, "MOST_ROWS", 3)
    with SearchEngine(folder.path) as engine:
        for n in range(9):
            engine.search(f"第{n}页")
    log = sqlite3.connect(folder.searches)
    assert log.execute("SELECT query FROM queries").fetchall() == [(f"第{n}页",) for n in (6, 7, 8)]
    log.execute("BEGIN EXCLUSIVE")
    with SearchEngine(folder.path) as engine:
        assert engine.search("学校").hits
    log.close()


def test_a_conditional_request_keeps_the_page(simulation, found):
    def page(request):
        unchanged = request.headers["If-None-Match"] == '"1"'
        return Reply(status=304) if unchanged else Reply(html("鳄鱼"), headers={"ETag": '"1"'})

    site = simulation.site(A, {"/": page})
    simulation.crawl(A)
    simulation.incremental(refresh=True)
    assert [seen.headers["If-None-Match"] for seen in site.seen if seen.path == "/"] == ["", '"1"']
    assert found("鳄鱼") == [f"{A}/"]


def test_a_sitemap_brings_new_and_modified_pages_before_they_are_due(simulation):
    def listing(date, *more):
        return sitemap(f"{A}/p1.html", f"{A}/p2.html", *more).replace(
            "</loc>", f"</loc><lastmod>{date}</lastmod>", 1
        )

    site = simulation.site(A, tree(3) | {"/sitemap.xml": listing("2020-01-01")})
    simulation.crawl(A)
    assert simulation.incremental() == []
    site.pages["/sitemap.xml"] = listing("2020-01-02", f"{A}/new")
    assert sorted(simulation.incremental()) == [f"{A}/new", f"{A}/p1.html"]


@pytest.mark.parametrize("pager", ["next", "numbers"])
def test_a_list_is_walked_until_a_page_brings_nothing_new(simulation, pager):
    articles = list(range(100))

    def page(request):
        name, _, number = request.path.rpartition("/")
        if name == "/a":
            return html(f"文章{number}")
        n = int(number)
        pages = (
            [(f"/list/{n + 1}", "下一页")]
            if pager == "next"
            else [(f"/list/{p}", p + 1) for p in range(max(n - 2, 0), n + 3)]
        )
        shown = [(f"/a/{a}", prose(a, 1)) for a in articles[n * 10 : n * 10 + 10]]
        return html("新闻", "", shown + pages) if shown else None

    simulation.site(A, {"/robots.txt": "", "/sitemap.xml": "", "*": page})
    simulation.crawl(f"{A}/list/0")
    articles[:0] = range(100, 160)
    simulation.store.schedule.make_due([simulation.url(f"{A}/list/0").id], "due")
    fetched = simulation.incremental()
    assert {url for url in fetched if "/a/" in url} == {f"{A}/a/{n}" for n in range(100, 160)}
    assert [url for url in fetched if "/list/" in url] == [f"{A}/list/{n}" for n in range(7)]


def test_what_was_removed_or_dropped_does_not_come_back_by_itself(simulation, site, folder, found):
    remove(folder, [f"{A}/p1.html"])
    assert f"{A}/p1.html" not in simulation.incremental(refresh=True)
    simulation.site("http://b.cn", {"/": html("乙", links=[f"{A}/p2.html", f"{A}/other"])})
    assert drop(folder, "www.a.cn").pages == 8
    assert simulation.crawl("http://b.cn", scope="web") == ["http://b.cn/"]
    assert found("site:a.cn") == []
    assert [seed["url"] for seed in reports.seeds(folder)] == ["http://b.cn/"]
    simulation.crawl(A)
    simulation.index()
    assert len(found("site:a.cn")) == 8


@pytest.mark.parametrize(
    ("line", "is_change"),
    [
        ("截止时间：2024-03-{} 09:30:00", True),
        ("北京时间2024年3月{}日 9:30开幕", True),
        ("开考{}天前报名", True),
        ("今日{}.50元", True),
        ("出国访问{}个月", True),
        ("您是本站第{}位读者", False),
        ("本文已被阅读 {} 次。", False),
        ("广告：满{}减五", False),
        (f"{date.today()} 10:00:{{}}", False),
    ],
    ids=range(9),
)
def test_a_changed_date_or_amount_is_a_change_but_what_ticks_is_not(line, is_change):
    old, new = (Page(blocks=(TextBlock(prose(1)), TextBlock(line.format(n)))) for n in (11, 12))
    assert differs(old, new, date.today(), date.today()) is is_change
