"""The owner's selectors and names in `sites.toml`."""

import pytest

from seospider import Inspector, SearchEngine
from seospider.admin.reindexing import reindex
from tests.sites import html, prose

A = "http://jwc.a.cn"
PAGE = f"""<title>讲座</title><h1>讲座</h1><p>发布时间：2020-01-01</p><div><p>{prose(1)}</p></div>
    <table><tr><td class="tit">麒麟班遴选办法<span class="share">置顶</span></td>
    <td class="time">24/5 即 20240520</td><td class="wh">青大发〔2024〕7号</td></tr></table>
    <span id="zoom">报名即日开始。<a class="share" href="/">转给同学</a></span>"""
SITE = {"/": html("青岚大学", links=["/1.html"]), "/1.html": PAGE}
RULES = """name = "教务处"
title = "table > tbody > tr > td.tit"
date = ".time"
content = "#zoom"
drop = [".share"]
fields = { "文号" = "td.wh" }
"""
GUESSED = ("青岚大学", "讲座", "2020-01-01", {})
RULED = ("教务处", "麒麟班遴选办法", "2024-05-20", {"文号": "青大发〔2024〕7号"})


def write_rules(folder, origin, rules):
    folder.path.mkdir(exist_ok=True)
    (folder.path / "sites.toml").write_text(f'["{origin}"]\n{rules}', "utf-8")


def reading(folder):
    with SearchEngine(folder.path) as engine:
        [hit] = engine.search("inurl:1.html").hits
        return hit.site_name, hit.title, f"{hit.published:%Y-%m-%d}", hit.fields


def test_they_apply_in_a_crawl_also_on_workers(cli, either_mode, serve, folder, found):
    site = serve(SITE)
    write_rules(folder, site.origin, RULES)
    cli.crawl(site.url)
    assert reading(folder) == RULED
    assert SearchEngine(folder.path).snapshot(f"{site.url}1.html").text == "报名即日开始。"


def test_they_reach_stored_pages_at_the_next_run_and_are_undone_with_no_refetch(cli, serve, folder):
    site = serve(SITE)
    cli.crawl(site.url)
    assert reading(folder) == GUESSED
    for rules, expected in (RULES, RULED), ("", GUESSED):
        write_rules(folder, site.origin, rules)
        cli.crawl(spider="incremental")
        assert reading(folder) == expected
    assert site.fetched.count("/1.html") == 1


@pytest.fixture
def inspector(simulation, folder):
    def with_rules(rules, origin=A):
        simulation.site(A, SITE)
        simulation.crawl(A)
        write_rules(folder, origin, rules)
        assert reindex(folder) == []
        return Inspector(folder.path)

    return with_rules


def test_inspect_says_where_each_part_came_from(inspector, run):
    report = inspector('content = "#zoom"\ndate = ".none"').inspect(f"{A}/1.html")
    assert report["sources"]["text"] == "sites.toml"
    assert report["sources"]["published"].startswith("a line near")
    assert "date = .none: matches nothing on this page" in run("inspect", f"{A}/1.html").out


def test_only_a_selector_that_matches_no_page_of_its_site_is_a_warning(inspector, folder):
    [warning] = inspector('content = "#zoom"\ntitle = ".none"').status()["warnings"]
    assert warning["kind"] == "unused-rule" and 'title = ".none"' in warning["message"]
    assert reading(folder) == GUESSED


@pytest.mark.parametrize("key", ["jwc.a.cn:81", "a.cn/archive"])
def test_a_key_that_names_no_site_is_a_warning(inspector, key):
    [warning] = inspector("hide = true", key).status()["warnings"]
    assert warning["kind"] == "unused-rule" and key in warning["message"]
