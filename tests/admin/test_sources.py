"""Keeping a source of records equal to its file."""

import json

import pytest

from seospider import InputError, Inspector, SearchEngine, import_records
from tests.sites import html, prose

A = "http://a.cn"
STAFF = [{"url": f"{A}/p/{n}", "title": f"教师{n}", "电话": f"555501{n:02}"} for n in range(6)]


@pytest.fixture
def replace(folder):
    def load(rows, source="staff", **options):
        done = import_records(rows, folder.path, source=source, replace=True, **options)
        return done.added, done.changed, done.unchanged, done.deleted

    return load


def pages(folder):
    return {page["url"]: page for page in Inspector(folder.path).pages()}


def test_a_source_becomes_equal_to_its_rows_and_nothing_else_is_touched(replace, imported, found):
    imported({"url": f"{A}/plain", "title": "教师节"})
    replace([{"url": f"{A}/s/1", "title": "教师资格认定"}], "services")
    assert replace(STAFF) == (6, 0, 0, 0)
    assert replace(STAFF) == (0, 0, 6, 0)
    rows = [STAFF[0] | {"电话": "66660000"}, *STAFF[1:4], {"url": f"{A}/p/9", "title": "教师9"}]
    assert replace(rows) == (1, 1, 3, 2)
    assert {*found("教师")} == {f"{A}/plain", f"{A}/s/1", *(row["url"] for row in rows)}
    assert (found("66660000"), found("55550100")) == ([f"{A}/p/0"], [])


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([*STAFF[1:], {"title": "没有网址"}], 'record 6: it needs a "url"'),
        ([*STAFF[1:], {"url": "暂无", "title": "某人"}], "not a web address"),
        ([*STAFF, STAFF[2] | {"title": "同一网址"}], "record 7: it has the address of record 3"),
        ([STAFF[2] | {"title": "同一网址"}, *STAFF], "record 4: it has the address of record 1"),
        ([*STAFF, {"url": f"{A}/s/1", "title": "别处的"}], "of the source services"),
        ([STAFF[0] | {"title": "改名"}, STAFF[1]], "4 of the 6 records of staff would go"),
        ([], "6 of the 6"),
    ],
)
def test_a_doubtful_replacement_changes_nothing_and_says_why(replace, folder, rows, cause):
    replace([{"url": f"{A}/s/1", "title": "服务"}], "services")
    replace(STAFF)
    before = pages(folder)
    with pytest.raises(InputError, match=cause):
        replace(rows)
    assert pages(folder) == before


def test_force_empties_a_source(replace, found):
    replace(STAFF)
    assert (replace([], force=True), found("教师")) == ((0, 0, 0, 6), [])


def test_a_takedown_outlasts_a_replacement_until_it_is_undone(replace, run, found):
    replace(STAFF)
    run("remove", f"{A}/p/0", f"{A}/p/1")
    replace([STAFF[0] | {"title": "教师改名"}, *STAFF[2:]])
    assert len(found("教师")) == 4
    run("remove", "--undo", f"{A}/p/0", f"{A}/p/1")
    replace([STAFF[0] | {"title": "教师改名"}, *STAFF[2:]])
    assert (found('"教师改名"'), found("55550101")) == ([f"{A}/p/0"], [])


def test_a_dropped_site_comes_back_with_the_same_file(replace, run, found):
    replace(STAFF)
    run("drop", "a.cn")
    assert (replace(STAFF), len(found("教师"))) == ((6, 0, 0, 0), 6)


def test_other_columns_are_fields_and_lists_stay_lists(folder):
    row = {"url": f"{A}/1", "姓名": "张三", "dept": "物理学院", "课程": ["力学"], "status": "在职"}
    row |= {"分机": 8001, "方向": ["光学", "声学"], "简介": "长" * 400, "备注": None}
    import_records([row], folder.path)
    with SearchEngine(folder.path) as engine:
        (hit,) = engine.search("", fields={"方向": "声学"}).hits
    expected = {name: row[name] for name in ("dept", "课程", "status", "方向", "简介")}
    assert (hit.title, hit.category, hit.fields) == ("张三", "person", expected | {"分机": "8001"})


def test_deleted_deletes_a_record_but_no_crawled_page(simulation, folder, found):
    simulation.site(A, {"/": html("首页", f"教师{prose(1)}")})
    simulation.crawl(A)
    import_records(STAFF[:2], folder.path)
    gone = [{"url": f"{A}{path}", "deleted": True} for path in ("/p/0", "/unknown", "/")]
    done = import_records(gone, folder.path)
    assert (done.deleted, [problem[:8] for problem in done.problems]) == (1, ["record 3"])
    assert sorted(found("教师")) == [f"{A}/", f"{A}/p/1"]


def test_a_record_without_text_adds_to_a_page_that_goes_on_being_crawled(
    simulation, replace, found
):
    pages = {"/": html("首页", links=["/p/0"]), "/p/0": html("主页", f"研究光学。{prose(1)}")}
    simulation.site(A, pages)
    simulation.crawl(A)
    replace(STAFF)
    simulation.site(A, pages | {"/p/0": html("主页", f"研究声学。{prose(2)}")})
    simulation.incremental(after=86_400, refresh=True)
    simulation.index()
    assert found('"研究声学" "55550100"') == [f"{A}/p/0"]
    replace(STAFF[1:])
    assert (found('"研究声学"'), found("55550100")) == ([f"{A}/p/0"], [])


def test_a_page_that_a_record_stood_in_for_is_crawled_again(simulation, replace, found):
    simulation.site(A, {"/": html("首页", links=["/p/0"]), "/p/0": html("主页", f"光学{prose(1)}")})
    simulation.crawl(A)
    replace([STAFF[0] | {"text": "声学"}, *STAFF[1:]])
    assert found('"光学"') == []
    replace(STAFF[1:5])
    simulation.crawl(A)
    simulation.index()
    assert (found('"光学"'), len(found("intitle:教师"))) == ([f"{A}/p/0"], 4)


def test_an_internal_record_never_shows_on_a_public_page(simulation, folder, replace):
    simulation.site(A, {"/": html("首页", links=["/p/0"]), "/p/0": html("主页")})
    simulation.crawl(A)
    rows = [STAFF[0] | {"audience": "内部"}]
    with pytest.raises(InputError, match="internal, but the crawled page there is public"):
        replace(rows)
    folder.sites_file.write_text('["a.cn/p/"]\ninternal = true')
    replace(rows)
    folder.sites_file.write_text("")
    with SearchEngine(folder.path, private=False) as engine:
        assert (engine.search("主页").total, engine.search("55550100").total) == (1, 0)


@pytest.mark.parametrize("name", ["export.jsonl", "export.csv"])
def test_an_export_imports_as_it_was(folder, run, tmp_path, name):
    more = {"text": "=1+1", "课程": ["力学"], "audience": "internal", "category": "办事"}
    import_records([STAFF[0] | more, STAFF[1] | {"published": "2024-03-05"}], folder.path)
    run("export", "--output", tmp_path / name)
    assert import_records(tmp_path / name, tmp_path / "copy").problems == []
    assert [*Inspector(tmp_path / "copy").pages()] == [*pages(folder).values()]


def test_the_command_reads_standard_input_and_says_what_it_did(cli, tmp_path):
    (file := tmp_path / "rows").write_text("\n".join(map(json.dumps, STAFF)))
    with file.open() as rows:
        said = cli.run("import", "-", "--source", "staff", "--replace", stdin=rows).stdout
    assert "6 added" in said and "电话" in said
