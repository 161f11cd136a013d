"""What was missed is said, and what a visitor could not reach either is not."""

import pytest

from seospider import Inspector
from seospider.admin import exports
from seospider.pipelines.extract import reading
from tests.sites import Reply, html

A = "http://a.cn"
ROWS = "".join(f'<li><a href="/art/{n}">关于第{n}批项目申报的通知</a></li>' for n in range(8))
NEXT = '<a href="list2.htm">下一页</a>'


def column(pager, rows=ROWS):
    return f"<title>通知公告</title><ul>{rows}</ul><div>{pager}</div>"


@pytest.fixture
def warnings(simulation, folder):
    def after_crawling(pages, **arguments):
        articles = {f"/art/{n}": html(f"第{n}批") for n in range(8)}
        simulation.site(A, {"/": html(links=["/list.htm"])} | articles | pages)
        simulation.crawl(A, **arguments)
        simulation.index()
        return Inspector(folder.path).status()["warnings"]

    return after_crawling


@pytest.mark.parametrize(
    ("pager", "words"),
    [
        ("共240条 1/30 <a href='javascript:turn(2)'>下页</a>", "30 pages, and we reached 1"),
        ("每页 8 记录 总共 240 记录", "240 items, and we found 8"),
        ("页次：1/30", "30 pages"),
        ("<script>var pageCount = 30; draw()</script>", "30 pages"),
        ("<a onclick='goPage(2)'>2</a>", "more pages than the 1"),
        (f"共30页 {NEXT}", "list2.htm was not read (robots: Disallow: /list2)"),
        ("<script>createPageHTML(3, 0, 'index', 'html')</script>", 'render = "always"'),
    ],
)
def test_a_list_that_says_it_has_more(warnings, pager, words):
    robots = "User-agent: *\nDisallow: /list2"
    [warning] = warnings({"/list.htm": column(pager), "/robots.txt": robots})
    assert (warning["kind"], warning["url"]) == ("incomplete-list", f"{A}/list.htm")
    assert words in warning["message"] and warning["url"] in warning["message"]


@pytest.mark.parametrize(
    ("pages", "arguments"),
    [
        ({"/list.htm": column("共8条 1/1 <a href='javascript:void(0)'>下页</a>")}, {}),
        ({"/list.htm": column(f"共2页 {NEXT}"), "/list2.htm": column("共2页", ROWS[:-9])}, {}),
        ({"/list.htm": column(f"共30页 {NEXT}")}, {}),
        ({"/list.htm": column(f"共30页 {NEXT}")}, {"deny": "list2"}),
        ({"/list.htm": column(f"共30页 {NEXT}")}, {"max_pages": 2}),
        ({"/list.htm": column("<a href='javascript:slide(1)'>2</a>")}, {}),
        ({"/list.htm": column("总共 0 记录<script src='a.js'></script>", "")}, {}),
        ({"/list.htm": column("附件：培养方案（共36页）")}, {}),
        ({"/list.htm": html("意见反馈", "本次共240条意见，全文共30页。")}, {}),
    ],
    ids=[
        "one page",
        "whole",
        "dead link",
        "denied",
        "waiting",
        "slides",
        "empty",
        "file",
        "article",
    ],
)
def test_no_warning_without_a_miss(warnings, pages, arguments):
    assert warnings(pages, **arguments) == []


@pytest.mark.parametrize(
    "filler",
    [
        "<ul id='newsList'></ul><script src='/site.js'></script>",
        "<ul class='list'></ul><script>$.ajax({url: '/rows'})</script>",
        "<table id='demo'></table><script>table.render({elem: '#demo', url: '/rows'})</script>",
        "<ul><li v-for='row in rows'>{{ row.title }}</li></ul><script src='/vue.js'></script>",
        "<script src='/cms_files/script/AuthorizedRead/unitbuild.js?v=4'></script>",
    ],
)
def test_a_column_that_a_script_fills(warnings, filler):
    menu = "".join(f"<a href='/art/{n}'>栏目{n}</a>" for n in range(8))
    [warning] = warnings({"/list.htm": f"<nav>{menu}</nav><h1>通知公告</h1>{filler}"})
    assert (warning["kind"], warning["url"]) == ("empty-column", f"{A}/list.htm")


@pytest.mark.parametrize(
    ("pages", "words"),
    [
        ({"/robots.txt": "User-agent: *\nDisallow: /"}, "allow `seospider` in robots.txt"),
        ({"/": Reply(status=401)}, "`headers` in sites.toml"),
        ({"/": Reply(status=403)}, "HTTP 403"),
        ({"/": "<title>安全验证</title>"}, "captcha"),
    ],
)
def test_a_site_that_keeps_us_out(warnings, folder, pages, words):
    [warning] = warnings(pages)
    assert warning["site"] == "a.cn" and words in warning["message"]
    assert Inspector(folder.path).audit().findings[0].kind == warning["kind"]


def test_many_alike_are_counted(warnings, folder):
    lists = {f"/{n}.htm": column(f"共{n}0页") for n in range(1, 9)}
    found = warnings(lists | {"/": html(links=lists)})
    assert len(found) == 5 and "3 more like it" in found[-1]["message"]
    assert Inspector(folder.path).audit().as_dict()["counts"]["incomplete-list"] == 8


def test_a_page_that_we_guessed_is_no_dead_link(warnings, simulation, folder):
    pager = "<script>createPageHTML(3, 0, 'list', 'htm')</script><a href='list_2.htm'>3</a>"
    warnings({"/list.htm": column(pager)})
    assert simulation.reason(f"{A}/list_1.htm") == "gone"
    dead = [f.url for f in Inspector(folder.path).audit().findings if f.kind == "dead-link"]
    assert dead == [f"{A}/list_2.htm"]
    assert [file.text for file in exports.dead_links(folder)] == [f"{A}/list_2.htm\n"]


def test_a_file_that_is_cut_is_reported(cli, serve, folder):
    rows = "\n".join(["0123456789" * 100] * (reading.MAX_TEXT // 1000))
    file = Reply(rows, headers={"Content-Type": "text/plain"})
    site = serve({"/": html(links=["/list.txt"]), "/list.txt": file})
    assert "list.txt was cut" in cli.crawl(site.url).stdout
    inspector = Inspector(folder.path)
    [warning] = inspector.status()["warnings"]
    assert (warning["kind"], "from line 1,999 on" in warning["message"]) == ("page-cut", True)
    assert "page-cut" in [finding.kind for finding in inspector.audit().findings]
