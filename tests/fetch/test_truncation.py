"""A body that is cut short never replaces a whole one."""

import gzip
import socket
import struct
import zlib
from dataclasses import replace

import pytest

from seospider.admin import reports
from seospider.core.fetching import Failure, FetchResult, HttpResponse, Purpose
from seospider.frontier.robots_state import RobotsState
from seospider.indexer.opening import open_store
from tests.conftest import ROOT
from tests.fetch.answers import LAST, PAGE, chunk, chunked, encoded, length, message, raw
from tests.pipelines.extract.samples import sample
from tests.sites import Reply, html, prose

VALIDATORS = (b'ETag: "1"', b"Last-Modified: Mon, 01 Jan 2024 00:00:00 GMT")
DAY = 86400


def cut(text, missing=3):
    body = text.encode()
    return raw(message(*VALIDATORS, length(body), body=body[:-missing]))


def miscounted(text, wrong_by):
    return raw(message(*VALIDATORS, length(text.encode(), wrong_by), body=text.encode()))


def article(word):
    return html("通知", prose("通知") + word)


def refresh(cli, **options):
    return cli.crawl(spider="incremental", refresh="all", **options)


def reset_after(answer):
    def send(connection):
        connection.sendall(answer)
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        connection.close()

    return Reply(send)


@pytest.mark.parametrize(
    ("reply", "truncated"),
    [
        (cut(PAGE.decode()), True),
        (miscounted(PAGE.decode(), +3), False),
        (miscounted(PAGE.decode(), -30), False),
        (miscounted("text with no closing tag", -3), True),
        (raw(chunked(chunk(PAGE), *VALIDATORS)), False),
        (raw(chunked(chunk(b"<html>" + PAGE), *VALIDATORS)), True),
        (
            raw(chunked(chunk(gzip.compress(b"text")), b"Content-Encoding: gzip", *VALIDATORS)),
            False,
        ),
    ],
)
def test_a_body_that_ends_irregularly_has_no_validators(client, serve, reply, truncated):
    response = client().get(serve({"/": reply}).url).response
    assert (response.status, response.truncated) == (200, truncated)
    assert response.etag == response.last_modified == ""


@pytest.mark.parametrize(
    "reply",
    [
        reset_after(message(body=PAGE[:100])),
        raw(message(b"Content-Encoding: gzip", body=gzip.compress(prose(1, 99).encode())[:-200])),
    ],
)
def test_a_cut_is_noticed_without_a_length(client, serve, reply):
    assert client().get(serve({"/": reply}).url).failure is Failure.INTERRUPTED


@pytest.mark.usefixtures("either_mode")
def test_a_new_page_is_indexed_a_little_short_but_a_whole_one_is_kept(cli, serve, found):
    site = serve({"/": html("首页", links=["/a", "/b", "/c"]), "/b": html("乙"), "/c": html("丙")})
    site.pages["/a"], url = cut(article("鳄鱼")), f"{site.url}a"
    cli.crawl(site.url)
    assert found("鳄鱼") == [url]
    with open_store(cli.folder) as store:
        recrawl = store.schedule.get(store.urls.get(url).id)
    assert recrawl.next_visit <= recrawl.saved_at + DAY

    site.pages["/a"], site.seen = article("骆驼"), []
    refresh(cli)
    assert found("骆驼") == [url]
    assert not {"If-None-Match", "If-Modified-Since"} & {h for s in site.seen for h in s.headers}

    site.pages["/a"] = cut(article("熊猫"))
    refresh(cli)
    assert (found("骆驼"), found("熊猫")) == ([url], [])
    assert "broke off" in reports.inspect(cli.folder, url)["detail"]

    site.pages["/a"] = article("熊猫")
    refresh(cli)
    assert found("熊猫") == [url]


def test_the_pages_of_a_server_that_always_miscounts_are_updated(cli, serve, found):
    def pages(word):
        return {
            "/long": miscounted(article(word), +3),
            "/short": miscounted(html("乙", prose("乙") + word), -3),
            "/open": miscounted(f"<title>丙</title><p>{prose('丙')}{word}", +3),
            "/cut": cut(html("丁", prose("丁") + word)),
        }

    site = serve({"/": html("首页", links=pages("")), **pages("鳄鱼")})
    site.pages["/long"] = article("鳄鱼")  # it has only just begun to miscount
    cli.crawl(site.url)
    site.pages |= pages("骆驼")
    refresh(cli)
    assert sorted(found("骆驼")) == sorted(site.origin + path for path in pages(""))


@pytest.fixture
def cutting(simulation, monkeypatch):
    """A site that says which of its bodies were cut short, by the `Failure` or None for each."""

    def fetch(task):
        result, path = whole(task), task.address.removeprefix("http://a.cn")
        if failure := site.cuts.get(path):
            return FetchResult(task, failure=failure, detail="the answer broke off")
        return replace(result, response=replace(result.response, truncated=path in site.cuts))

    pages = {"/": html("首页", links=["/a", "/b"]), "/b": html("乙")}
    site, whole = simulation.site("http://a.cn", pages), simulation.fetch
    site.cuts = {}
    monkeypatch.setattr(simulation, "fetch", fetch)
    return site


def notice(word, *, up_to=None):
    """If it is cut, it ends just before `up_to`."""
    page = html("通知", f"{prose('通知')}{word}<p>{prose(2)}", footer="麒麟")
    return page[: page.index(up_to)] if up_to else page


def as_pdf(body):
    return Reply(body, headers={"Content-Type": "application/pdf"})


@pytest.mark.parametrize(
    ("whole", "part", "failure", "word"),
    [
        (notice("鳄鱼"), notice("骆驼", up_to="麒麟"), None, "麒麟"),
        (notice("鳄鱼"), "", Failure.INTERRUPTED, "麒麟"),
        (as_pdf(sample("notice.pdf")), as_pdf(sample("notice.pdf")[:300]), None, "防汛"),
    ],
    ids=["truncated", "interrupted", "attachment"],
)
def test_a_page_that_stays_cut_short_keeps_its_whole_version(
    simulation, cutting, folder, found, whole, part, failure, word
):
    cutting.pages["/a"] = whole
    simulation.crawl("http://a.cn/")
    cutting.pages["/a"], cutting.cuts["/a"] = part, failure
    for days in (1, 6, 31, 31):
        simulation.incremental(after=days * DAY, refresh=True)
        assert found(word) == ["http://a.cn/a"]
        assert "broke off" in reports.inspect(folder, "http://a.cn/a")["detail"]


def test_a_server_that_comes_to_cut_only_markup_is_followed_after_a_month(
    simulation, cutting, found
):
    cutting.pages["/a"] = notice("鳄鱼")
    simulation.crawl("http://a.cn/")
    cutting.cuts["/a"] = None
    for days, page, word in (
        (1, notice("骆驼", up_to="</body>"), "鳄鱼"),
        (7, notice("骆驼", up_to="</body>"), "鳄鱼"),
        (24, notice("骆驼", up_to="</body>"), "骆驼"),
        (1, notice("熊猫", up_to="</html>").replace("麒麟", "麒麟阁"), "熊猫"),
        (1, notice("孔雀", up_to="麒麟"), "熊猫"),
    ):
        cutting.pages["/a"] = page
        simulation.incremental(after=days * DAY, refresh=True)
        assert found(word) == found("麒麟") == ["http://a.cn/a"]


def test_a_page_that_was_never_whole_is_not_cut_shorter(simulation, cutting, folder, found):
    cutting.pages["/a"], cutting.cuts["/a"] = notice("鳄鱼", up_to="</body>"), None
    simulation.crawl("http://a.cn/")
    assert "may be missing" in reports.inspect(folder, "http://a.cn/a")["detail"]
    cutting.pages["/a"] = notice("鳄鱼", up_to="麒麟")
    simulation.incremental(refresh=True)
    assert found("麒麟") == ["http://a.cn/a"]


def test_a_list_that_is_cut_short_adds_links_and_drops_none(simulation, cutting):
    cutting.pages |= {"/a": html("甲"), "/c": html("丙")}
    simulation.crawl("http://a.cn/")
    cutting.pages["/"], cutting.cuts["/"] = html("首页", links=["/c", "/a"])[:-40], None
    simulation.incremental(refresh=True)
    assert {simulation.reason(f"http://a.cn/{name}") for name in "abc"} == {"indexed"}


def test_a_404_counts_though_its_body_is_cut_short(simulation, cutting):
    cutting.pages["/a"] = html("甲")
    simulation.crawl("http://a.cn/")
    cutting.pages["/a"] = cutting.cuts["/a"] = None
    simulation.incremental(refresh=True)
    assert simulation.reason("http://a.cn/a") == "gone"


def test_a_file_that_is_unreadable_for_lack_of_its_end_is_tried_again(cli, serve):
    pdf = (ROOT / "tests/pipelines/extract/files/notice.pdf").read_bytes()
    answers = [Reply(pdf), raw(message(length(pdf), body=pdf[: -len(pdf) // 21]))]
    site = serve({"/": html(links=["/a.pdf"]), "/a.pdf": lambda _: answers.pop()})
    cli.crawl(site.url)
    assert answers == []
    assert reports.inspect(cli.folder, f"{site.url}a.pdf")["reason"] == "indexed"


def test_a_truncated_sitemap_adds_urls_and_drops_none(cli, serve, folder):
    def sitemap(*paths):
        entries = "".join(f"<url><loc>{site.origin}{path}</loc></url>" for path in paths)
        return f"<urlset>{entries}</urlset>"

    def listed():
        with open_store(folder) as store:
            return {m.target.removeprefix(site.origin) for m in store.mentions.of(feed)}

    site = serve({path: html(path) for path in ("/", "/a", "/b", "/c")})
    feed = f"{site.url}sitemap.xml"
    site.pages["/sitemap.xml"] = sitemap("/a", "/b")
    cli.crawl(site.url)
    site.pages["/sitemap.xml"] = raw(chunked(chunk(sitemap("/c", "/a")[:-9].encode())))
    refresh(cli)
    assert listed() == {"/a", "/b", "/c"}
    site.pages["/sitemap.xml"] = sitemap("/c", "/a")
    refresh(cli)
    assert listed() == {"/a", "/c"}


RULES = "User-agent: *\n" + "# a comment\n" * 40 + "Disallow: /a\nDisallow: /b\n"


def test_a_robots_txt_that_may_lack_a_whole_rule_is_interrupted(client, serve):
    site = serve({"/": cut(RULES, len("Disallow: /b\n"))})
    assert client().get(site.url).response.truncated
    assert client().get(site.url, purpose=Purpose.ROBOTS).failure is Failure.INTERRUPTED


def test_a_truncated_robots_txt_drops_no_rules(cli, serve):
    site = serve({"/": html(links=["/a", "/b", "/c"]), "/c": html("丙")})
    part = raw(chunked(chunk(RULES.removesuffix("Disallow: /b\n").encode())))
    answers = [Reply(RULES), part]
    site.pages["/robots.txt"] = lambda _: answers.pop() if answers else part
    cli.crawl(site.url)
    refresh(cli)
    assert set(site.fetched) == {"/", "/c"}


def test_the_robots_txt_of_a_server_that_always_miscounts_is_obeyed_as_it_changes(cli, serve):
    site = serve({"/": html(links=["/a", "/b"]), "/a": html("甲")})
    site.pages["/robots.txt"] = miscounted(RULES, +3)
    cli.crawl(site.url)
    assert site.fetched == ["/"]
    site.pages["/robots.txt"] = miscounted(RULES.replace("/a", "/z"), +3)
    refresh(cli)
    assert set(site.fetched) == {"/", "/a"}


def test_a_robots_txt_that_breaks_off_somewhere_else_each_time_is_unreachable():
    state = RobotsState("http://a.cn")
    for missing in range(1, 7):
        response = HttpResponse(200, RULES[:-missing].encode(), truncated=True)
        assert state.observe(FetchResult(state.next_task(), response), now=0) is None
    assert "broke off" in state.trouble


def test_a_cut_replaces_nothing_where_only_closing_ends_a_body(cli, serve, found):
    def closing(body):
        return Reply(lambda connection: connection.sendall(b"HTTP/1.0 200 OK\r\n\r\n" + body))

    bodies = {
        "/": html("首页", links=["/a.pdf"], footer="麒麟").encode(),
        "/a.pdf": sample("notice.pdf"),
    }
    site = serve({path: closing(body) for path, body in bodies.items()})
    cli.crawl(site.url)
    site.pages |= {path: closing(body[:-40]) for path, body in bodies.items()}
    site.pages["/a.pdf"] = closing(bodies["/a.pdf"][:300])
    cli.crawl(spider="incremental", refresh="all")
    assert (found("麒麟"), found("防汛")) == ([site.url], [f"{site.url}a.pdf"])


def most_of(body):
    return body[: len(body) * 7 // 10]


def as_file(body):
    return Reply(body, headers={"Content-Type": "application/octet-stream"})


def unclosed(page):
    return page.removesuffix("</body></html>")


def recrawl_of(folder, url):
    with open_store(folder) as store:
        return store.schedule.get(store.urls.get(url).id)


@pytest.mark.usefixtures("either_mode")
def test_a_cut_replaces_nothing_though_its_framing_is_regular(cli, serve):
    def long(name):
        return html(name, prose(name, 60), footer="麒麟").encode()

    tagless = unclosed(long("丙").decode()).encode()
    pdf, docx = sample("notice.pdf") + bytes(2000), sample("notice.docx")
    whole_and_cut = {
        "/length": (Reply(long("甲")), Reply(most_of(long("甲")))),
        "/chunks": (Reply(long("乙")), raw(chunked(chunk(most_of(long("乙"))) + LAST))),
        "/gzip": (Reply(tagless), raw(encoded(b"gzip", most_of(gzip.compress(tagless))))),
        "/packed": (Reply(long("丁")), raw(encoded(b"gzip", gzip.compress(most_of(long("丁")))))),
        "/a.docx": (as_file(docx), as_file(most_of(docx))),
        "/a.pdf": (as_file(pdf), as_file(most_of(pdf))),
    }

    def snapshots():
        with open_store(cli.folder) as store:
            ids = [store.urls.get(site.origin + path).id for path in whole_and_cut]
            return [store.pages.snapshot(id_).body for id_ in ids]

    site = serve({path: whole for path, (whole, _) in whole_and_cut.items()})
    site.pages["/"] = html("首页", links=whole_and_cut)
    cli.crawl(site.url)
    before = snapshots()
    site.pages |= {path: part for path, (_, part) in whole_and_cut.items()}
    refresh(cli)
    assert snapshots() == before
    for path in whole_and_cut:
        assert "broke off" in reports.inspect(cli.folder, site.origin + path)["detail"]


def test_whole_bodies_that_end_oddly_are_updated_with_no_extra_visits(cli, serve, found):
    def pages(word, padding):
        return {
            "/open": unclosed(html("甲", prose("甲") + word)),
            "/more": html("乙", prose("乙") + word) + padding,
            "/php": raw(
                encoded(b"gzip", gzip.compress(unclosed(article(word)).encode())[:-8]),
            ),
            "/a.pdf": as_file(sample("notice.pdf") + padding.encode()),
        }

    site = serve({"/": html("首页", links=pages("", "")), **pages("鳄鱼", "")})
    cli.crawl(site.url)
    site.pages |= pages("骆驼", "<div></div>" * 500)
    refresh(cli)
    assert len(found("骆驼")) == 3
    for path in pages("", ""):
        recrawl = recrawl_of(cli.folder, site.origin + path)
        assert (site.fetched.count(path), recrawl.cut_since, recrawl.truncated) == (2, None, False)


def test_a_notice_without_closing_tags_takes_the_place_of_a_deleted_article(cli, serve, found):
    site = serve({"/": html("首页", links=["/a"]), "/a": article("鳄鱼")})
    cli.crawl(site.url)
    site.pages["/a"] = unclosed(html("提示", "该文章已被作者撤回"))
    refresh(cli)
    assert found("鳄鱼") == []


def test_a_gzip_stream_that_is_flushed_but_never_ended_is_truncated(client, serve):
    packer = zlib.compressobj(wbits=31)
    body = packer.compress(b"text") + packer.flush(zlib.Z_SYNC_FLUSH)
    response = client().get(serve({"/": raw(encoded(b"gzip", body))}).url).response
    assert (response.body, response.truncated) == (b"text", True)


@pytest.mark.parametrize(
    ("later", "word"),
    [
        (unclosed(notice("骆驼").replace("麒麟", "新的页脚")), "骆驼"),
        (notice("骆驼", up_to="麒麟"), "鳄鱼"),
    ],
    ids=["new template", "cut"],
)
def test_a_page_that_loses_its_closing_tags_is_followed_after_a_month_unless_it_stops_earlier(
    simulation, cutting, found, later, word
):
    cutting.pages["/a"] = notice("鳄鱼")
    simulation.crawl("http://a.cn/")
    cutting.pages["/a"] = later
    for days, expected in ((1, "鳄鱼"), (31, word)):
        simulation.incremental(after=days * DAY, refresh=True)
        assert found(expected) == ["http://a.cn/a"]
