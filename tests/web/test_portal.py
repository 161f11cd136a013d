"""Tabs, cards, fields, a site's own page and the advanced form."""

import re
from urllib.parse import urlencode

import pytest
from parsel import Selector

from seospider.web import create_app
from tests.indexes import documents_of, write

PAGES = {
    "guide": {"title": "奖学金申请指南", "text": "向学院申请。", "genre": "service"},
    "form": {"title": "奖学金申请表", "genre": "service", "filetype": "pdf"},
    "person": {
        "title": "张三",
        "genre": "person",
        "fields": (("负责", "奖学金"), ("电话", "<8001>")),
    },
    "library": {"url": "http://lib.b.cn/1", "title": "奖学金与借书", "site_name": "图书馆"},
    **{
        f"n{n}": {
            "url": f"http://c.cn/{n}",
            "text": f"奖学金{n}",
            "genre": "news",
            "column": f"栏{n}",
        }
        for n in range(25)
    },
}


@pytest.fixture
def client(folder):
    write(folder, documents_of(**PAGES))
    return create_app(folder.path).test_client()


@pytest.fixture
def visit(client):
    def page(path):
        response = client.get(f"/{path.lstrip('/')}", follow_redirects=True)
        assert response.status_code == 200
        return Selector(response.text)

    return page


def texts(page, css):
    return page.css(css).xpath("normalize-space()").getall()


def total(page):
    return int(re.search(r"\d+", texts(page, ".total")[0])[0])


def test_each_tab_has_hits_and_gives_its_count(visit):
    names = ["全部 29", "办事 2", "新闻 25", "人员 1", "文件 1"]
    for link, name in zip(visit("?q=奖学金").css(".tabs a"), names, strict=True):
        page = visit(link.attrib["href"])
        assert (texts(page, ".tabs a"), texts(page, ".tabs [aria-current]")) == (names, [name])
        assert total(page) == int(name.split()[1])


def test_a_filter_alone_browses_and_a_hit_shows_its_fields_once(visit):
    page = visit("?category=person")
    assert texts(page, ".hits h2") == ["张三"]
    assert (texts(page, ".hits dd"), texts(page, ".hits p")) == (["奖学金", "<8001>"], [])


def test_every_column_can_be_reached(visit):
    page = visit(visit("?q=奖学金").css("#column a")[-1].attrib["href"])
    assert [total(visit(href)) for href in page.css(".every a::attr(href)").getall()] == [1] * 25


def test_several_sites_can_be_chosen(visit, client):
    page = visit("?q=奖学金&site=a.cn&site=lib.b.cn")
    assert (total(page), len(page.css("#site [type=checkbox][checked]"))) == (4, 2)
    assert total(visit(page.css(".tabs a")[1].attrib["href"])) == 2
    assert client.get("/api/search?q=奖学金&site=a.cn&site=lib.b.cn").json["total"] == 4


def test_a_sites_own_search_has_its_name_its_logo_and_a_way_to_the_group(visit, client, folder):
    (folder.path / "lib.svg").write_text("<svg>图书馆</svg>", "utf-8")
    folder.sites_file.write_text('["lib.b.cn"]\nlogo = "lib.svg"')
    page = visit("?q=奖学金&site=lib.b.cn")
    assert texts(page, ".brand") == ["图书馆"]
    with client.get(page.css(".brand img").attrib["src"]) as logo:
        assert "图书馆" in logo.text
    assert total(visit(page.css(".widen").attrib["href"])) == 29
    assert "奖学金申请表" not in client.get("/api/complete?q=奖&site=lib.b.cn").text


def test_a_card_stays_text_and_stands_in_for_hits(visit, folder):
    card = '[[card]]\nqueries = "报修"\ntitle = "<b>报修</b>"\nlinks = { "<i>去" = "b.cn/x" }'
    (folder.path / "cards.toml").write_text(card, "utf-8")
    page = visit("?q=报修")
    assert texts(page, ".card h2, .card a, .notice") == ["<b>报修</b>", "<i>去"]
    assert page.css(".card a").attrib["href"] == "http://b.cn/x"


@pytest.mark.parametrize(
    ("boxes", "count"),
    [
        ({"all": "奖学金申请"}, 2),
        ({"all": "奖学金", "none": "申请，借书"}, 26),
        ({"phrase": "学院申请"}, 1),
        ({"any": "借书 指南"}, 2),
        ({"all": "奖学金", "where": "title", "category": "service", "filetype": "pdf"}, 1),
        ({"all": "奖学金", "none": '"-site:c.cn'}, 29),
        ({"site": "c.cn"}, 25),
    ],
)
def test_the_advanced_form_needs_no_operators(visit, boxes, count):
    form = visit("advanced").css("form.advanced")
    empty = dict.fromkeys(form.css("[name]::attr(name)").getall(), "")
    assert total(visit(f"{form.attrib['action']}?{urlencode(empty | boxes)}")) == count


def test_the_snapshot_marks_the_query(visit):
    link = visit("?q=申请指南").xpath("//a[.='快照']")[0]
    assert texts(visit(link.attrib["href"]), ".snapshot mark") == ["申请指南", "申请"]


def test_the_facets_of_a_corrected_query_can_be_chosen(client):
    facets = client.get("/api/search?q=jiangxuejin").json["facets"]
    assert (
        client.get("/api/search?q=jiangxuejin&site=c.cn").json["total"] == facets["sites"]["c.cn"]
    )
