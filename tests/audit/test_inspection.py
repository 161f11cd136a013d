import csv
import io

import pytest
from lxml import etree

from seospider import SearchEngine
from seospider.admin import exports
from seospider.cli import main
from tests.audit.conftest import A, good
from tests.sites import prose, redirect, tree


@pytest.fixture
def run(folder, capsys):
    def command(*arguments, status=0):
        assert main(["--data", str(folder.path), *map(str, arguments)]) == status
        return capsys.readouterr().out

    return command


def test_the_story_of_a_page(crawled, inspector, run):
    footer = "<p>版权所有"
    crawled(
        {
            "/": good("首页", links=["/list", "/rival"], footer=footer),
            "/list": good("栏目", links=[("/page", "鳄鱼来了")], footer=footer),
            "/page": good("动物", f"{prose(1)}鳄鱼在湖里。", footer=f"{footer}<p>读者留言"),
            "/rival": good("鳄鱼", f"{prose(2)}鳄鱼在河里。", footer=footer),
            "/robots.txt": "User-agent: Baiduspider\nDisallow: /page",
        }
    )
    story = inspector.inspect("a.cn/page", query="鳄鱼", agent="Baiduspider")
    assert story["path"] == [f"{A}/", f"{A}/list", f"{A}/page"]
    assert [(link["url"], link["anchor"]) for link in story["links"]] == [(f"{A}/list", "鳄鱼来了")]
    assert (story["noise"], story["template"]) == (["读者留言"], ["版权所有"])
    assert story["text"].endswith("鳄鱼在湖里。")
    assert "湖里" in story["top_terms"]
    assert story["robots"] == {"agent": "Baiduspider", "allowed": False, "rule": "Disallow: /page"}
    [rival] = story["ranking"]["above"]
    assert (story["ranking"]["rank"], rival["url"]) == (2, f"{A}/rival")
    assert "title" in rival["more"]
    assert inspector.queries() == []
    assert "number 2 of 3" in run("inspect", "a.cn/page", "--query", "鳄鱼")


def test_live_fetches_under_our_own_name_and_rules_and_stores_nothing(serve, inspector, folder):
    inner = serve(tree(1))
    robots = "User-agent: Baiduspider\nDisallow: /\n\nUser-agent: *\nDisallow: /closed"
    site = serve(
        {
            "/": redirect("/new"),
            "/new": good("新页"),
            "/out": redirect(inner.url),
            "/robots.txt": robots,
        }
    )
    live = inspector.inspect_live(site.url, agent="Baiduspider")
    assert (live["redirects"], live["title"], live["robots"]["allowed"]) == (
        [f"{site.url}new"],
        "新页",
        False,
    )
    assert inspector.inspect_live(f"{site.url}closed")["reason"] == "robots"
    assert inspector.inspect_live(f"{site.url}out")["reason"] == "private address"
    assert (site.fetched, inner.seen) == (["/", "/new", "/out"], [])
    assert all(seen.headers["User-Agent"].startswith("seospider/") for seen in site.seen)
    assert not folder.path.exists()


def test_the_search_log_gives_the_top_and_the_fruitless_queries(crawled, folder, inspector, run):
    crawled({"/": good("鳄鱼")})
    with SearchEngine(folder.path) as engine:
        for query in ("鳄鱼", "恐龙\x1b[2J", "鳄鱼"):
            engine.search(query)
    assert [(q.query, q.searches) for q in inspector.queries()] == [("鳄鱼", 2), ("恐龙[2J", 1)]
    assert "Found nothing\n       1  恐龙[2J\n" in run("queries")


@pytest.mark.parametrize("anchor", ["=1+1", "+1", "-1", "@SUM(A1)", "＝1"])
def test_no_exported_cell_can_run(crawled, run, anchor):
    crawled({"/": good("首页", links=[("/p", anchor)], title=anchor)})
    for what, column in (("links", "anchor"), ("pages", "title")):
        [row] = csv.DictReader(io.StringIO(run("export", what, "--csv").removeprefix("\ufeff")))
        assert row[column] == f"'{anchor}"


def test_sitemaps_and_dead_links_keep_to_baidus_limits(crawled, run, tmp_path, monkeypatch):
    pages = {f"/p?a={n}&b=1": good(f"文章{n}") for n in range(4)}
    crawled(
        {
            "/": good("首页", links=[*pages, "/gone", "/index.html"]),
            "/index.html": good("首页"),
            **pages,
        }
    )
    assert run("export", "dead-links") == f"{A}/gone\n"
    for limit, value in (("MOST_URLS", 2), ("MOST_BYTES", 220)):
        with monkeypatch.context() as patch:
            patch.setattr(exports, limit, value)
            run("export", "sitemap", status=1)
            run("export", "sitemap", "--output", tmp_path / limit)
        files = sorted((tmp_path / limit).iterdir())
        listed = [[loc.text for loc in etree.parse(file).iter("{*}loc")] for file in files]
        assert [url for urls in listed for url in urls] == [f"{A}/", *(A + path for path in pages)]
        assert max(map(len, listed)) == 2
