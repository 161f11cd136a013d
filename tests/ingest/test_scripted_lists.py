"""Lists that a visitor sees only because a script runs. Every article on them is reached."""

import pytest

from seospider.pipelines.extract.profiles import PROFILES
from tests.sites import Reply, html

A = "http://a.cn"
ARTICLES = {f"/art/{n}.html": html(f"第{n}号通知") for n in range(45)}
PATHS = list(ARTICLES)


def unreached_and_invented(simulation, lists):
    simulation.site(A, ARTICLES | lists)
    asked = {address.removeprefix(A) for address in simulation.crawl(f"{A}/col/")}
    return ARTICLES.keys() - asked, asked - {*ARTICLES, *lists}


@pytest.mark.parametrize(
    ("script", "later_pages"),
    [
        ('createPageHTML(3, {n}, "index", "html");', ("index_1.html", "index_2.html")),
        ('createPageHTML(3, {m}, "index", "html");', ("index_2.html", "index_3.html")),
        ("createPageHTML('page_div',3, {n},'list','shtml',45);", ("list_2.shtml", "list_3.shtml")),
        (
            "var currentPage = {n};//所在页从0开始\nvar countPage = 3//共多少页\n"
            r'document.write("<a href=\"index"+"_" + nextPage + "."+"html\">下一页</a>");',
            ("index_1.html", "index_2.html"),
        ),
        (
            r"""document.write("<a href='p2.htm'>2</a><a class=\"p\" href=\"p3.htm\">3</a>");"""
            r"""document.write('<a href="p' + n + '.htm">尾页</a>');""",
            ("p2.htm", "p3.htm"),
        ),
    ],
    ids=["from 0", "the same from 1", "from 1", "countPage", "written"],
)
def test_a_pager_that_a_script_writes(simulation, script, later_pages):
    lists = {
        f"/col/{name}": html(
            "通知公告", "", PATHS[n::3], footer=f"<script>{script.format(n=n, m=n + 1)}</script>"
        )
        for n, name in enumerate(("", *later_pages))
    }
    assert unreached_and_invented(simulation, lists) == (set(), set())


def test_a_jump_menu_but_no_other_select(simulation):
    options = "".join(f'<option value="{path}">往期</option>' for path in PATHS)
    menus = (
        f'<select onchange="window.open(this.value)"><option value="0">请选择{options}</select>'
        '<select name="year"><option value="/2024">2024</select>'
    )
    assert unreached_and_invented(simulation, {"/col/": html(footer=menus)}) == (set(), set())


def test_a_list_in_xml_with_its_later_groups(simulation):
    proxy = "/module/web/jpage/dataproxy.jsp?page={}&columnid=7"

    def group(number):
        rows = PATHS[15 * number - 15 : 15 * number]
        return (
            f'<datastore><nextgroup><![CDATA[<a href="{proxy.format(number + 1)}"></a>]]>'
            "</nextgroup><recordset>"
            + "".join(f"<record><![CDATA[<li><a href='{p}'>通知</a></li>]]></record>" for p in rows)
            + "</recordset></datastore>"
        )

    lists = {proxy.format(n): Reply(group(n)) for n in range(2, 9)}
    lists["/col/"] = html("通知公告", "", footer=f'<script type="text/xml">{group(1)}</script>')
    assert unreached_and_invented(simulation, lists) == (set(), set())
    asked = [seen.path for seen in simulation.sites[A].seen if "dataproxy" in seen.path]
    assert asked == [proxy.format(n) for n in (2, 3, 4)]
    simulation.incremental(after=86400, refresh=True)
    assert simulation.store.pages.count() == 1 + len(ARTICLES)
    assert simulation.anchors(A + PATHS[-1]) == ["通知"]


@pytest.mark.parametrize("pager", PROFILES.pagers, ids=lambda pager: pager.example[:20])
def test_each_pagers_example_matches_that_pager_alone(pager):
    assert [other for other in PROFILES.pagers if any(other.pages(pager.example))] == [pager]
