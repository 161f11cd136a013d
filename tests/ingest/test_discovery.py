import gzip

import pytest

from seospider.admin import reports
from seospider.pipelines.extract.feeds import MAX_ENTRIES, read_feed
from seospider.store.states import Reason
from tests.sites import html, prose, redirect

A = "http://a.cn"


def sitemap(*urls, kind=("urlset", "url")):
    entries = "".join(f"<{kind[1]}><loc> {url} </loc></{kind[1]}>" for url in urls)
    namespace = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'
    return f'<?xml version="1.0"?><{kind[0]} {namespace}>{entries}</{kind[0]}>'


ALTERNATE = '<link rel="alternate" type="application/rss+xml" href="/feed">'
WAYS = {
    "sitemap": {"/sitemap.xml": sitemap(f"{A}/hidden", "file:///etc/passwd", "http://b.cn/")},
    "text": {"/robots.txt": f"Sitemap: {A}/s.txt", "/s.txt": f"\ufeff{A}/hidden\r\n"},
    "index": {
        "/sitemap.xml": sitemap(
            f"{A}/1.xml.gz", f"{A}/sitemap.xml", kind=("sitemapindex", "sitemap")
        ),
        "/1.xml.gz": gzip.compress(sitemap(f"{A}/hidden").encode()),
    },
    "rss": {
        "/": html(head=ALTERNATE),
        "/feed": f"<rss><channel><item><link>{A}/hidden</link></item></channel></rss>",
    },
    "atom": {
        "/": html(links=["/feed"]),
        "/feed": '<feed xmlns="urn:atom"><entry><link href="/hidden"/></entry></feed>',
    },
    "frame": {"/": '<frameset><frame src="hidden"></frameset>'},
    "iframe": {"/": html(footer='<iframe src="hidden"></iframe>')},
    "area": {"/": '<map><area href="hidden" alt="区"></map>'},
    "base": {"/": html(head='<base href="/x/y/">', links=["../../hidden"])},
    "script": {"/": "<script>window.location.href = '/hidden';</script>"},
    "onclick": {"/": html(footer="<div onclick=\"window.open('hidden', '_blank')\">更多</div>")},
    "refresh": {"/": "<meta http-equiv=Refresh content=\"0; URL='hidden'\">正在跳转"},
}


@pytest.mark.parametrize("way", WAYS)
def test_a_page_is_discovered(simulation, way):
    simulation.site(A, {"/": html("首页"), "/hidden": html("藏"), **WAYS[way]})
    assert all(url.startswith(A) for url in simulation.crawl(A))
    assert simulation.reason(f"{A}/hidden") is Reason.INDEXED


def test_inspect_names_the_sitemap_that_listed_a_page(simulation, folder):
    simulation.site(A, {"/": html("首页"), **WAYS["sitemap"]})
    simulation.crawl(A)
    report = reports.inspect(folder, f"{A}/hidden")
    assert (report["listed_in"], report["depth"]) == (f"{A}/sitemap.xml", None)


def test_a_refresh_on_a_page_with_content_is_no_redirect(simulation):
    refresh = '<noscript><meta http-equiv="refresh" content="0;url=/plain"></noscript>'
    simulation.site(A, {"/": html("正文", prose(1), head=refresh)})
    assert simulation.crawl(A) == [f"{A}/"]
    assert simulation.reason(f"{A}/") is Reason.INDEXED


def test_a_sitemap_expands_no_entities_and_is_bounded(tmp_path):
    (tmp_path / "secret").write_text("leak")
    entities = f'<!ENTITY a "boom"><!ENTITY b SYSTEM "file://{tmp_path}/secret">'
    body = f"<!DOCTYPE u [{entities}]>" + sitemap("/&a;&b;", "/p?x=1&y=2").partition("?>")[2]
    assert [entry.url for entry in read_feed(body.encode(), A, "").entries] == [f"{A}/p?x=1&y=2"]
    endless = gzip.compress(f"{A}/p\n".encode() * (MAX_ENTRIES + 9))
    assert len(read_feed(endless, A, "").entries) == MAX_ENTRIES


def test_a_pager_written_by_script_stands_for_all_its_pages(simulation):
    pager = '<script>createPageHTML(120, 0, "index", "html");</script>'
    simulation.site(A, {"/news/": html("新闻", footer=pager)})
    assert set(simulation.crawl(f"{A}/news/")) - {f"{A}/news/"} == {
        f"{A}/news/index_{n}.html" for n in range(1, 120)
    }


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (html("正文", head="<script>if (mobile) location = '/m';</script>"), Reason.INDEXED),
        ("<p>今日闭馆</p><script src=stats.js></script>", Reason.INDEXED),
        ("<div id=app></div><script>location.href = '/m' + id</script>", Reason.JAVASCRIPT),
    ],
    ids=range(3),
)
def test_scripts_matter_only_on_a_page_with_no_content(simulation, body, reason):
    simulation.site(A, {"/": body})
    assert simulation.crawl(A) == [f"{A}/"]
    assert simulation.reason(f"{A}/") is reason


def test_a_route_is_carried_through_a_redirect(simulation):
    simulation.site("http://a.cn", {"*": redirect("/app/")})
    simulation.crawl("http://a.cn/#/job/3", max_pages=1)
    assert simulation.url("http://a.cn/#/job/3").detail == "http://a.cn/app/#/job/3"
