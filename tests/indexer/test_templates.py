import pytest

from seospider import SearchEngine
from seospider.admin import exports
from seospider.admin.removing import remove
from seospider.core.page import Page, Role, TextBlock
from seospider.frontier.policy import Policy
from seospider.indexer import sync, templates
from seospider.indexer.opening import open_store
from seospider.store.templates import Template
from tests.indexer.stored import article, delete_url, save
from tests.sites import html, prose

A = "http://a.cn"
DISCLAIMER = "本文所载数据仅供参考，读者据此操作，风险自担，本站不承担任何法律责任。"
NOTICE = "因管道检修，明日上午全校停水，请各位师生提前储水，不便之处敬请谅解。"


def page(name, text):
    return html(name, f"{text}<p>{DISCLAIMER}", footer=f"<p>联系电话八八六六<p>{name}的旁注")


PAGES = {f"/{n}": page(f"文章{n}", prose(n)) for n in range(9)}
PAGES |= {f"/{column}/notice": page("停水通知", NOTICE) for column in "abc"}


@pytest.mark.parametrize(
    "order", [list(PAGES), list(reversed(PAGES))], ids=["forwards", "backwards"]
)
def test_what_repeats_across_a_site_is_dropped_in_any_order(simulation, folder, found, order):
    simulation.site(A, {"/": html("首页", links=order), **PAGES})
    while simulation.crawl(A, Policy(depth_bias=0), max_pages=3):
        simulation.index()
    texts = {page["url"]: page["text"] for page in exports.pages(folder)}
    assert [texts[f"{A}/{n}"] for n in range(9)] == [prose(n) for n in range(9)]
    assert len(found('"风险自担"')) == len(found('"八八六六"')) == 1
    assert found('"提前储水"')


def test_text_around_the_content_is_found_but_ranks_below_content(simulation, found):
    aside = html("甲", footer="读者留言：鳄鱼很可爱")
    simulation.site(
        A, {"/": html("首页", links=["/a", "/b"]), "/a": aside, "/b": html("乙", prose(2) + "鳄鱼")}
    )
    simulation.crawl(A)
    simulation.index()
    assert found("鳄鱼") == found('"鳄鱼"') == [f"{A}/b", f"{A}/a"]


@pytest.mark.parametrize("sample", [200, 6], ids=["small site", "large site"])
def test_a_footer_is_found_on_the_home_page(simulation, folder, found, monkeypatch, sample):
    monkeypatch.setattr(templates, "SAMPLE", sample)
    footer = "<p>咨询热线：88886666<p>地址：鳄鱼路一号"
    pages = {f"/{n}": html(f"文章{n}", footer=footer) for n in range(30)}
    simulation.site(A, {"/": html("首页", links=pages, footer=footer), **pages})
    simulation.crawl(A)
    simulation.index()
    assert found("88886666") == found("鳄鱼路") == found('"88886666 地址"') == [f"{A}/"]
    [hit] = SearchEngine(folder.path).search("88886666").hits
    assert "<mark>88886666</mark>" in hit.snippet_html


@pytest.mark.parametrize("role", [Role.ASIDE, Role.CONTENT])
@pytest.mark.parametrize("ticking", ["您是第{}位访客", "本页访问量：{}", "当前时间：10:{}:07"])
def test_a_line_that_differs_only_in_what_ticks_is_found_once(folder, found, role, ticking):
    def with_hotline(n):
        hotline = TextBlock(f"咨询热线：0571-88886666 {ticking.format(n)}", role)
        return Page("新闻", (TextBlock(prose(n)), hotline))

    save(folder, {f"{A}/{n}": with_hotline(n) for n in range(10, 22)})
    assert len(found('"0571-88886666"')) == 1


def test_a_pages_own_figure_is_found_though_every_page_has_one(folder, found):
    save(folder, {f"{A}/{n}": article(f"{prose(n)}\n今日访问人数：{n}") for n in range(30, 42)})
    assert all(found(f'"访问人数：{n}"') == [f"{A}/{n}"] for n in range(30, 42))


def with_notice(count, total):
    return {f"{A}/{n}": article(prose(n) + f"\n{NOTICE}" * (n < count)) for n in range(total)}


def test_a_repeated_paragraph_stays_found_while_its_pages_change_or_go(folder, found):
    save(folder, with_notice(11, 14))
    [first] = found('"提前储水"')
    assert found(f'"{prose(first.rpartition("/")[2])[-5:]}{NOTICE[:5]}"') == [first]
    save(folder, {first: article(prose("edited"))})
    [second] = found("提前储水")
    remove(folder, [second])
    [third] = found("提前储水")
    assert len({first, second, third}) == 3
    save(folder, with_notice(3, 14))
    assert len(found("提前储水")) == 3


def test_the_template_is_still_found_if_it_is_kept_on_a_duplicate(folder, found):
    pages = with_notice(8, 8)
    save(folder, pages)
    [holder] = found("提前储水")
    save(folder, {"http://b.cn/": article(pages[holder].blocks[0].text)})
    assert found(f'"{pages[holder].blocks[0].text}"') == ["http://b.cn/"]
    assert found("提前储水") == [holder]


def test_the_template_is_kept_on_a_page_that_says_nothing_else(folder, found):
    save(folder, with_notice(8, 14) | {f"{A}/notice": article(NOTICE)})
    assert found("提前储水") == [f"{A}/notice"]


def test_blocks_that_often_stand_together_are_found_together(folder, found):
    texts = [f"{prose(n)}\n{NOTICE}\n{DISCLAIMER}" for n in range(8)]
    save(folder, {f"{A}/{n}": article(text) for n, text in enumerate(texts)})
    save(folder, {f"{A}/": article(f"欢迎\n{NOTICE}")})
    assert len(found(f'"{NOTICE[-5:]}{DISCLAIMER[:5]}"')) == 1


def test_reprints_on_one_site_are_no_template(folder):
    save(folder, {f"{A}/{n}": article(f"点击数：{n}\n{prose(1)}") for n in range(6)})
    [hit] = SearchEngine(folder.path).search(f'"{prose(1)}"').hits
    assert len(hit.duplicates) == 5


def test_a_sentence_that_is_template_still_tells_two_pages_apart(folder, found):
    save(folder, with_notice(8, 8) | {f"{A}/without": article(prose(0))})
    assert len(found(f'"{prose(0)}"')) == 2


def test_a_new_template_regroups_duplicates(folder, found):
    save(folder, with_notice(1, 1) | {"http://b.cn/": article(prose(0))})
    assert len(found(f'"{prose(0)}"')) == 2
    save(folder, with_notice(8, 8))
    assert len(found(f'"{prose(0)}"')) == 1


def test_keeping_the_template_on_another_page_revises_no_third(folder, found):
    save(folder, with_notice(30, 30))
    with open_store(folder) as store:
        before = store.pages.latest_revision()
        remove(folder, found("提前储水"))
        assert len(store.pages.revisions(before, 100)) == 2


def test_a_template_goes_with_its_pages_even_if_their_urls_are_deleted(folder):
    save(folder, with_notice(8, 8))
    with open_store(folder) as store:
        for url in list(store.urls.all()):
            delete_url(folder, url.id)
        templates.update_templates(store, templates.Stage.FINAL)
        assert (store.templates.get("a.cn"), store.templates.pages("a.cn")) == ((Template(), 0), {})


def test_what_a_page_says_is_not_template_for_being_in_the_menu_too(simulation, folder):
    menu = "<ul class=menu><li><a href=/>逸夫馆</a><li><a href=/>八里台校区：</a></ul>"
    hours = (
        "<p>八里台校区：<table><tr><td>中心馆<td>8:00<tr><td><p>逸夫馆<p>（新馆）<td>9:00</table>"
    )

    def with_menu(title, text):
        return f"<title>{title}</title>{menu}<div class=text><p>{text}</div>"

    pages = {f"/{n}": with_menu(f"文章{n}", prose(n)) for n in range(9)}
    pages["/hours"] = with_menu("开放时间", prose(9) + hours + prose(10))
    simulation.site(A, {"/": html("首页", links=pages), **pages})
    simulation.crawl(A)
    simulation.index()
    texts = {page["url"]: page["text"] for page in exports.pages(folder)}
    assert {"逸夫馆", "八里台校区："} <= set(texts[f"{A}/hours"].split())


def test_a_heading_and_a_tables_header_stay_with_the_pages_own_text(simulation, folder):
    def profile(n):
        table = f"<table><tr><td>年份<td>课程<tr><td>200{n}<td>第{n}门课</table>"
        return html(
            f"教师{n}", f"<h3>个人简介</h3><p>{prose(n)}{table}<h3>声明</h3><p>{DISCLAIMER}"
        )

    pages = {f"/{n}": profile(n) for n in range(9)}
    simulation.site(A, {"/": html("首页", links=pages), **pages})
    simulation.crawl(A)
    simulation.index()
    texts = {page["url"]: page["text"] for page in exports.pages(folder)}
    assert texts[f"{A}/3"].splitlines() == ["个人简介", prose(3), "年份 课程", "2003 第3门课"]


def test_a_changed_footer_revises_only_the_pages_that_have_it(folder, found):
    def with_footer(n, year):
        return Page("新闻", (TextBlock(prose(n)), TextBlock(f"{year}年版权所有", Role.ASIDE)))

    save(folder, {f"{A}/{n}": with_footer(n, 2024) for n in range(40)})
    with open_store(folder) as store:
        before = store.pages.latest_revision()
        save(folder, {f"{A}/{n}": with_footer(n, 2025) for n in range(8)})
        assert len(store.pages.revisions(before, 100)) <= 9  # and a new page to find the old one on
    assert len(found('"2025年版权所有"')) == len(found('"2024年版权所有"')) == 1


def test_a_growing_site_keeps_its_template_until_the_last_pass(
    simulation, folder, found, monkeypatch
):
    monkeypatch.setattr(templates, "SAMPLE", 6)
    pages = {f"/{n}": html(f"文章{n}") for n in range(8)}
    pages |= {f"/late/{n}": html(f"新闻{n}", footer="<p>地址：鳄鱼路一号") for n in range(60)}
    simulation.site(A, {"/": html("首页", links=pages), **pages})
    for count in (8, 50):
        simulation.crawl(A, Policy(depth_bias=0), max_pages=count)
        sync.sync_all(folder, templates.Stage.MIDWAY)
    assert len(found('"鳄鱼路"')) > 1
    sync.sync_all(folder)
    assert len(found('"鳄鱼路"')) == 1


def test_a_page_whose_links_stay_the_same_is_read_for_the_index_once(
    simulation, folder, monkeypatch
):
    pages = {f"/{n}": html(f"文章{n}") for n in range(5)}
    simulation.site(A, {"/": html("首页", links=pages), **pages})
    simulation.crawl(A)
    sync.catch_up(folder)
    monkeypatch.delattr(sync, "document_for")
    sync.sync_all(folder)
