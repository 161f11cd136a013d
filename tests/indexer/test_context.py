"""What a page takes from those around it."""

import pytest

from seospider.admin import exports
from seospider.indexer.context import title_from_links
from tests.ingest.test_embedded_documents import PDF
from tests.sites import html, prose

A, B = "http://a.cn", "http://b.cn"
TITLES = [f"关于第{n}批仪器开放预约的通知" for n in range(6)]
ROWS = "".join(f'<li><a href="/{n}.html">{title}</a></li>' for n, title in enumerate(TITLES))


@pytest.fixture
def exported(simulation, folder):
    def after_crawling(sites):
        for origin, pages in sites.items():
            simulation.site(origin, pages)
        simulation.crawl(",".join(sites))
        simulation.index()
        return {row["url"]: row for row in exports.pages(folder)}

    return after_crawling


@pytest.mark.parametrize(
    ("title", "head", "called", "name"),
    [
        ("化学学院", "", "链接", "化学学院"),
        ("欢迎访问化学学院网站！", "", "链接", "化学学院"),
        ("首页 - 化学学院 - 青岚大学", "", "链接", "化学学院"),
        ("青岚大学化学学院", "", "化学学院", "化学学院"),
        ("青岚大学", "", "化学学院", "化学学院"),
        ("首页", "", "化学学院", "化学学院"),
        ("化学学院", "", "青岚大学", "化学学院"),
        ("index", '<meta name="SiteName" content="化学学院">', "链接", "化学学院"),
        ("首页", "", "更多", ""),
    ],
)
def test_every_page_bears_its_sites_name(exported, title, head, called, name):
    rows = exported(
        {
            A: {"/": html(title, head=head, links=["/1.html"]), "/1.html": html("讲座通知")},
            B: {"/": html("图书馆", links=[(f"{A}/", called)])},
        }
    )
    assert [rows[url]["site_name"] for url in (f"{A}/", f"{A}/1.html")] == [name, name]


@pytest.mark.parametrize("headline", ["<h2>{}</h2>", '<div class="x">{}</div>', ""])
@pytest.mark.parametrize("name", ["仪器共享平台", "欢迎光临仪器共享平台！"])
def test_a_title_that_is_only_the_sites_name_gives_way(exported, headline, name):
    pages = {
        f"/{n}.html": f"<title>{name}</title>{headline.format(title)}<p>{prose(n)}</p>"
        for n, title in enumerate(TITLES)
    }
    rows = exported({A: pages | {"/": f"<title>{name}</title><ul>{ROWS}</ul>"}})
    assert [rows[f"{A}{path}"]["title"] for path in pages] == TITLES
    assert rows[f"{A}/"]["title"] == name


def test_the_list_gives_a_column_and_the_notice_hands_it_on_with_its_date(
    exported, found, simulation
):
    pages = {f"/{n}.html": html(title) for n, title in enumerate(TITLES)}
    pages["/0.html"] = html(
        TITLES[0], links=[("/f.pdf", "附件")], head='<meta name="PubDate" content="2024-05-20">'
    )
    pages["/"] = html("化学学院", links=["/list.htm", "/about.html"])
    pages["/list.htm"] = f"<title>通知公告-化学学院</title><ul>{ROWS}</ul>"
    rows = exported({A: pages | {"/f.pdf": PDF, "/about.html": html("学院简介")}})
    columns = {url.removeprefix(A): row["column"] for url, row in rows.items()}
    assert columns == dict.fromkeys([*pages, "/f.pdf"], "通知公告") | {"/": "", "/about.html": ""}
    assert found("防汛", column="通知公告", since="2024-05-20", until="2024-05-20") == [
        f"{A}/f.pdf"
    ]

    renamed = pages["/list.htm"].replace("通知公告", "教学动态")
    simulation.site(
        A, pages | {"/list.htm": renamed, "/f.pdf": PDF, "/about.html": html("学院简介")}
    )
    simulation.incremental(refresh=True)
    assert f"{A}/f.pdf" in found("防汛", column="教学动态")


def test_a_whole_link_text_beats_one_that_is_cut_short():
    assert title_from_links(A, ["转专业学生名...", "转专业学生名单公示"]) == "转专业学生名单公示"


def test_lists_that_all_bear_another_name_of_their_site_are_titled_by_their_columns(exported):
    head = '<meta name="SiteName" content="数据管理中心"><title>青岚大学信息化办公室</title>'
    columns = ["VPN", "邮箱", "一卡通", "网络报修"]
    pages = {
        f"/{n}.htm": f'{head}<div>当前位置：<a href="/">首页</a> &gt; {column}</div><ul>'
        + ROWS.replace("仪器", column)
        for n, column in enumerate(columns)
    }
    rows = exported({A: pages | {"/": html("青岚大学信息化办公室", links=[*pages])}})
    assert [rows[f"{A}{path}"]["title"] for path in pages] == columns
