"""The filter menus, and what the page says about its results."""

from urllib.parse import quote

import pytest
from parsel import Selector

from seospider.index.whoosh.reader import WhooshReader
from seospider.web import create_app
from tests.indexes import documents_of, write

SITES = {f"s{n}.a.cn": f"第{n}学院" for n in range(12)} | {"a.cn": "青岚大学"}
PAGES = {
    host: {
        "url": f"http://{host}/1",
        "title": "奖学金通知",
        "text": "班车",
        "site_name": name,
        "fields": (("效力", "有效" if len(host) < 8 else "失效"), ("文号", host)),
    }
    for host, name in SITES.items()
}


@pytest.fixture
def visit(folder):
    write(folder, documents_of(**PAGES))

    def page(path, status=200):
        response = create_app(folder.path).test_client().get(path)
        assert response.status_code == status
        return Selector(response.text)

    return page


def texts(page, css):
    return [one.strip() for one in page.css(css).xpath("normalize-space()").getall()]


def test_every_site_can_be_chosen_by_name_and_gives_its_count(visit):
    links = visit("/?q=奖学金").css("#site a")[1:]
    assert {link.css("::text").get().strip() for link in links} == {
        *SITES.values(),
        "青岚大学（含子站）",
    } - {"青岚大学"}
    for link in links:
        count = link.css("small::text").get()
        assert texts(visit(link.attrib["href"]), ".total") == [f"找到 {count} 条结果"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("sites.toml", '["a.cn"]\nfields = { "效力" = "td" }'),
        ("settings.toml", 'FILTER_FIELDS = ["效力"]'),
    ],
)
def test_only_the_fields_that_the_owner_lists_get_a_menu(visit, folder, name, text):
    assert texts(visit("/?q=奖学金"), "[id^=field] a") == []
    (folder.path / name).write_text(text, "utf-8")
    page = visit("/?q=奖学金")
    assert texts(page, "[id^=field] a") == ["效力不限", "有效 11", "失效 2"]
    page = visit(page.css("[id^=field] a")[2].attrib["href"])
    assert texts(page, "[id^=field] a") == ["效力不限", "有效 11", "失效 2"]
    assert texts(page, ".total") == ["找到 2 条结果"]


def test_a_filter_in_force_is_shown_even_with_an_empty_box(visit):
    page = visit("/?q=&site=s1.a.cn&site_name=第1学院&fields.效力=有效")
    assert texts(page, ".filters .set summary") == ["第1学院", "第1学院", "有效"]
    assert page.css("a.clear::attr(href)").get() == "/"


def test_a_filter_that_leaves_nothing_is_blamed_and_can_be_lifted(visit):
    page = visit("/?q=奖学金&filetype=pdf")
    assert texts(page, ".notice *")[0] == "当前筛选条件下没有结果"
    assert texts(visit(page.css(".notice a").attrib["href"]), ".total") == ["找到 13 条结果"]


def test_synonyms_and_partial_matches_are_told_above_the_results(visit):
    assert texts(visit("/?q=奖学金"), ".remark, .missing") == []
    page = visit("/?q=校车 时刻表&per_page=1")
    assert texts(page, ".remark, .missing") == [
        "同时搜索了：班车",
        "没有网页包含您输入的全部词语，以下是部分匹配的结果。",
        "缺少：时刻表",
    ]


def test_the_last_page_tells_the_limit(visit, folder):
    write(folder, documents_of(**{f"p{n}": "讲座" for n in range(1_020)}))
    assert texts(visit("/?q=讲座&page=99"), ".remark") == []
    assert "前 1,000 条" in texts(visit("/?q=讲座&page=100"), ".remark")[0]
    assert "前 990 条" in texts(visit("/?q=讲座&page=33&per_page=30"), ".remark")[0]


@pytest.mark.parametrize(
    ("query", "encoding"),
    [
        *((query, "gbk") for query in ("奖学金", "通知", "学校 2024", "GPA计算")),
        *((query, "utf-8") for query in ("通知", "café", "škoda", "да", "a+b&c", "30°", "¥100")),
    ],
)
def test_a_form_may_send_gbk(visit, query, encoding):
    page = visit(f"/?q={quote(query, safe='', encoding=encoding)}")
    assert page.css(".box [name=q]").attrib["value"] == query


def test_a_page_ranks_its_query_once(visit, monkeypatch):
    plans, match = [], WhooshReader.match
    monkeypatch.setattr(WhooshReader, "match", lambda *args: plans.append(args) or match(*args))
    assert texts(visit("/?q=奖学金下载&site=a.cn&filetype=html"), ".total") == ["找到 13 条结果"]
    assert len(plans) == 1
