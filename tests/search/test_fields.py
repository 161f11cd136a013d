"""A page's site name, column and fields, and the words that a user's pipeline gives it."""

import json
from collections import Counter
from urllib.parse import quote

import pytest
from parsel import Selector

from seospider import InputError, SearchEngine
from seospider.indexer import sync
from seospider.search.facets import HITS_DRAWN_FROM
from seospider.web import create_app
from tests.indexer.stored import article, save
from tests.sites import prose

A = "http://a.cn"
NUMBER = "青大发〔2024〕7号"
RULES = {"site_name": "学工部", "column": "规章", "fields": (("文号", NUMBER), ("效力", "有效"))}


@pytest.fixture
def engine(folder):
    save(
        folder,
        {
            f"{A}/rules": article("奖学金每年评定一次。", **RULES, overridden=frozenset(RULES)),
            f"{A}/old": article("奖学金的旧办法。", column="规章", fields=(("效力", "失效"),)),
            f"{A}/plain": article("奖学金名单。"),
        },
    )
    return SearchEngine(folder.path)


def test_they_reach_python_the_command_and_the_api(engine, folder, run):
    expected = RULES | {"fields": dict(RULES["fields"])}
    [hit] = engine.search("评定").hits
    [printed] = json.loads(run("search", "--json", "评定").out)["hits"]
    [served] = create_app(folder.path).test_client().get("/api/search?q=评定").json["hits"]
    assert {name: getattr(hit, name) for name in expected} == expected
    assert expected.items() <= printed.items()
    assert expected.items() <= served.items()


@pytest.mark.parametrize("query", [NUMBER, '"青大发[2024]7号"'])
def test_a_value_is_found_and_shown(engine, query):
    [hit] = engine.search(query).hits
    assert f"文号：<mark>{NUMBER}</mark>" in hit.snippet_html
    assert hit.parts["fields"] > 0


def test_a_value_can_be_excluded_and_a_name_is_not_searched(engine, found):
    assert f"{A}/old" not in found("奖学金 -失效")
    assert found('"效力"') == []


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"column": "规章"}, "old rules"),
        ({"column": "规"}, ""),
        ({"site_name": "学工部"}, "rules"),
        ({"column": "规章", "fields": {"效力": "失效"}}, "old"),
        ({"fields": {"效力": "有效", "文号": NUMBER}}, "rules"),
        ({"fields": {"效力": "失效", "文号": NUMBER}}, ""),
        ({"fields": {"文号": "青大发"}}, ""),
        ({"column": "", "site_name": None, "fields": {}}, "old plain rules"),
    ],
)
def test_filters_match_exactly(engine, found, filters, expected):
    assert sorted(found("奖学金", **filters)) == [f"{A}/{name}" for name in expected.split()]
    assert sum(engine.facets("奖学金", **filters).sites.values()) == len(expected.split())
    is_filtered = any(filters.values())
    assert sorted(found("", **filters)) == sorted(found("奖学金", **filters)) * is_filtered


@pytest.mark.parametrize(
    ("name", "wrong"),
    [
        *((name, wrong) for name in ("column", "site_name") for wrong in (0, ["规章"])),
        *(("fields", wrong) for wrong in ("", [("a", "b")], {"a": 7}, {7: "a"}, {"a": None})),
    ],
)
def test_a_filter_of_the_wrong_type_is_named(engine, name, wrong):
    with pytest.raises(InputError, match=f"^{name} must be"):
        engine.search("奖学金", **{name: wrong})


def test_changing_only_a_field_reaches_the_index(engine, folder, found):
    save(folder, {f"{A}/plain": article("奖学金名单。", column="公示")})
    assert found("奖学金", column="公示") == [f"{A}/plain"]


@pytest.mark.parametrize("word", ["饭卡", "青岚湖校区一卡通", "ecards", "campus card", "卡"])
def test_a_given_word_that_the_text_lacks_is_found_also_after_a_rebuild(folder, found, word):
    save(folder, {f"{A}/own": article("挂失办法", words=("挂失", word))})
    assert found(word) == [f"{A}/own"]
    sync.rebuild(folder)
    assert found(word) == found('"挂失办法"') == [f"{A}/own"]


def test_they_are_counted(engine):
    facets = engine.facets("奖学金")
    assert (facets.site_names, facets.columns) == ({"学工部": 1}, {"规章": 2})
    assert facets.fields == {"效力": {"有效": 1, "失效": 1}, "文号": {NUMBER: 1}}


def test_a_value_is_counted_among_all_hits_however_many(folder):
    states = ["有效"] * (HITS_DRAWN_FROM + 20) + ["失效"] * 30
    pages = (article(f"奖学金{prose(n, 2)}", fields=(("效力", s),)) for n, s in enumerate(states))
    save(folder, {f"{A}/{n}": page for n, page in enumerate(pages)})
    assert SearchEngine(folder.path).facets("奖学金").fields == {"效力": Counter(states)}


@pytest.mark.parametrize("parameter", ["site_name=学工部", "column=规章&fields.效力=有效"])
def test_the_search_page_shows_them_and_filters_by_them(engine, folder, parameter):
    client = create_app(folder.path).test_client()
    page = Selector(client.get(f"/?q=奖学金&{parameter}").text)
    assert page.css("cite::text").getall() == ["学工部 › 规章"]
    assert page.css("a.clear::attr(href)").get() == f"/?q={quote('奖学金')}"
    assert client.get(f"/api/search?q=奖学金&{parameter}").json["facets"]["columns"] == {"规章": 1}


def test_a_record_is_found_by_the_names_and_values_of_its_fields(engine_of):
    fields = (("部门", "物理学院"), ("职称", "教授"), ("电话", "<8001>"))
    news = {"title": "学术报告", "text": "物理学院请来一位教授。" + "报告很精彩。" * 20}
    engine = engine_of(person={"title": "张三", "text": "", "fields": fields}, news=news)
    hit = engine.search("张三电话 8001").hits[0]
    assert (hit.missing, hit.fields_html["电话"]) == ((), "&lt;<mark>8001</mark>&gt;")
    assert engine.search("物理学院教授").hits[0].title == "张三"
