import json
import signal
from datetime import date
from itertools import pairwise

import pytest
from filelock import FileLock

from tests.audit.conftest import good
from tests.sites import Reply, redirect
from tests.waiting import wait_for

PICTURE = Reply(b"\x89PNG", headers={"Content-Type": "image/png"})


def pictures(*paths):
    return "".join(f'<img src="{path}" alt="">' for path in paths)


def nofollow(*urls):
    return "".join(f'<a rel="nofollow" href="{url}">链接</a>' for url in urls)


@pytest.fixture
def start(serve, simulation, folder):
    """Serves a site on loopback, and has its pages crawled with no request to that server."""

    def site_with(footer, files, settings="DOWNLOAD_DELAY = 0", **arguments):
        folder.settings_file.write_text(settings)
        site = serve({"/": good("首页", footer=footer), **files})
        simulation.site(site.origin, site.pages)
        simulation.crawl(site.url, **arguments)
        simulation.index()
        return site

    return site_with


def dead(inspector, site):
    findings = (one for one in inspector.audit().findings if one.kind == "dead-link")
    dated = f" That was at the link check of {date.today()}."
    return {f.url.removeprefix(site.origin): f.evidence().removesuffix(dated) for f in findings}


def test_it_finds_what_no_crawl_asks_for_and_keeps_the_answers(start, inspector, run):
    footer = pictures(
        "/ok.png", "/gone.png", "/moved.png", "/soft.png", "/closed/a.png", "/no/a.png"
    )
    footer += '<script src="/gone.js"></script><link rel="stylesheet" href="/gone.css">'
    footer += '<a href="/gone.zip">附件</a><a href="/gone.mp4">视频</a>' + nofollow("/gone", "/403")
    files = {"/ok.png": PICTURE, "/moved.png": redirect("/ok.png"), "/soft.png": good("提示")}
    files |= {"/403": Reply("", 403), "/robots.txt": "User-agent: *\nDisallow: /closed/"}
    site = start(footer, files, deny="/no/")
    assert list(dead(inspector, site)) == ["/gone.zip"]
    assert "went unchecked: 10." in run("audit").out
    assert site.seen == []

    run("audit", "--check-links", site.url)
    expected = {
        "/gone.png",
        "/gone.js",
        "/gone.css",
        "/gone.zip",
        "/gone.mp4",
        "/gone",
        "/soft.png",
    }
    assert set(dead(inspector, site)) == expected
    assert dead(inspector, site)["/gone.png"] == "Gives HTTP 404. It is a picture."
    assert inspector.audit().links == (8, 2, 0, 0)
    assert not {"/closed/a.png", "/no/a.png"}.intersection(site.fetched)

    site.pages["/gone.png"] = PICTURE
    site.seen.clear()
    inspector.check_links()
    assert (set(dead(inspector, site)), "/ok.png" in site.fetched) == (
        expected - {"/gone.png"},
        False,
    )


@pytest.mark.parametrize("refusal", [Reply("", 405), Reply("", 404), Reply("", 501), None])
def test_a_server_that_refuses_head_is_asked_with_get(start, inspector, refusal):
    hang_up = Reply()
    hang_up.body = lambda connection: None
    large = Reply(b"x" * 2**20, headers={"Content-Type": "image/png"})
    files = {"*": lambda asked: (refusal or hang_up) if asked.method == "HEAD" else large}
    site = start(
        pictures("/1.png", "/2.png", "/3.png"), files | {"/robots.txt": "", "/sitemap.xml": None}
    )
    inspector.check_links()
    assert inspector.audit().links == (3, 0, 0, 0)
    assert {asked.path for asked in site.seen if asked.method == "HEAD"} == {"/1.png"}


def test_outside_links_need_all_and_keep_to_the_address_rule(start, serve, inspector, run):
    outside = serve(
        {"/ok": "ok", "/robots.txt": "User-agent: *\nDisallow: /closed"}, host="127.0.0.2"
    )
    forbidden, shut = serve({}, host="127.0.0.3"), serve({}, host="127.0.0.2")
    shut.close()
    outside.pages["/inward"] = redirect(forbidden.url)
    urls = [outside.url + path for path in ("ok", "gone", "closed", "inward")]
    links = "".join(f'<a href="{url}">链接</a>' for url in (*urls, forbidden.url, shut.url))
    settings = 'DOWNLOAD_DELAY = 0\nALLOWED_NETWORKS = ["127.0.0.2/32"]'
    site = start(links + pictures("/away.png"), {"/away.png": redirect(urls[0])}, settings)
    assert "Outside links that went unchecked: 6." in run("audit", "--check-links").out
    assert outside.seen == []
    run("audit", "--check-links=all")
    assert dead(inspector, site) == {
        urls[1]: "Gives HTTP 404.",
        shut.url: "Gives connection refused.",
    }
    assert (forbidden.seen, "/closed" in outside.fetched) == ([], False)
    assert inspector.audit().links == (4, 3, 0, 0)


def test_it_keeps_the_crawl_delay_and_stops_for_a_long_retry_after(start, inspector):
    files = {"/robots.txt": "User-agent: *\nCrawl-delay: 0.3", "/1.png": PICTURE, "/2.png": PICTURE}
    files["/3.png"] = Reply("", 429, {"Retry-After": "3600"})
    site = start(pictures("/1.png", "/2.png", "/3.png", "/4.png"), files)
    for _ in range(2):
        inspector.check_links()
    assert site.fetched == ["/1.png", "/2.png", "/3.png"]
    assert min(b.at - a.at for a, b in pairwise(site.seen)) >= 0.3
    assert inspector.audit().links == (2, 0, 2, 0)


def test_a_killed_check_is_taken_up_where_it_was(start, cli, inspector):
    paths = [f"/{n}.png" for n in range(8)]
    site = start(pictures(*paths), {}, "DOWNLOAD_DELAY = 0.1")
    checking = cli.start("audit", "--check-links")
    wait_for(lambda: paths[3] in site.fetched)
    checking.send_signal(signal.SIGKILL)
    checking.wait()
    site.seen.clear()
    inspector.check_links()
    assert (set(dead(inspector, site)), set(paths[:3]) & set(site.fetched)) == (set(paths), set())


def test_the_owners_cookie_goes_with_a_picture_but_not_with_a_link(start, inspector, folder):
    site = start(pictures("/a.png") + nofollow("/logout"), {"/a.png": PICTURE, "/logout": "bye"})
    folder.sites_file.write_text(f'["{site.origin[7:]}"]\nheaders = {{ Cookie = "sid=1" }}')
    inspector.check_links()
    assert {one.path for one in site.seen if "Cookie" in one.headers} == {"/a.png"}


def test_a_checked_sheet_shows_a_hidden_link_and_leaves_the_index_alone(
    start, inspector, found, run
):
    footer = '<link rel="stylesheet" href="/a.css"><p class="x"><a href="//c.example/">博彩</a></p>'
    site = start(
        footer, {"/a.css": Reply(".x{display:none}", headers={"Content-Type": "text/css"})}
    )
    assert inspector.audit().findings == []
    inspector.check_links()
    assert [one.kind for one in inspector.audit().findings] == ["hidden-text"]
    run("reindex")
    assert found("博彩") == [site.url]

    for reply, is_hidden in ((Reply("", 500), True), (good("拦截"), True), (Reply("", 404), False)):
        site.pages["/a.css"] = reply
        inspector.check_links()
        assert ("hidden-text" in [one.kind for one in inspector.audit().findings]) == is_hidden


@pytest.mark.parametrize("gone", [Reply("", 404), Reply("<!DOCTYPE html><p>页面不存在")])
def test_white_links_that_lost_their_sheet_are_no_break_in(start, inspector, gone):
    link = '<p class="dark"><a href="//jobs.example/" style="color:#fff">就业信息</a></p>'
    site = start(f'<link rel="stylesheet" href="/a.css">{link}', {"/a.css": gone})
    inspector.check_links()
    assert [(one.kind, one.url) for one in inspector.audit().findings] == [
        ("dead-link", f"{site.origin}/a.css")
    ]


def test_a_link_whose_sheet_cannot_be_read_now_is_not_called_fixed(start, folder, run, tmp_path):
    footer = '<link rel="stylesheet" href="/a.css"><p class="x"><a href="//c.example/">博彩</a></p>'
    sheet = Reply(".x{display:none}", headers={"Content-Type": "text/css"})
    site = start(footer, {"/a.css": sheet})
    (file := tmp_path / "earlier.json").write_text(run("audit", "--check-links", "--json").out)
    folder.checks.unlink()
    site.pages["/a.css"] = Reply("", 403)
    comparison = json.loads(run("audit", "--check-links", "--json", "--compare", file).out)[
        "comparison"
    ]
    assert (comparison["fixed"], comparison["undecided"]) == (0, 1)


@pytest.mark.parametrize("page", ["<script>location='/'</script>", "<!-- 404 -->\n<!DOCTYPE html>"])
def test_a_page_in_place_of_a_file_is_a_dead_link(start, inspector, page):
    footer = pictures("/a.png") + '<script src="/a.js"></script><video src="/a.mp4"></video>'
    files = dict.fromkeys(["/a.png", "/a.js", "/a.mp4"], page)
    site = start(f'{footer}<script src="/ok.jsp"></script>', files | {"/ok.jsp": "<!--\nvar a"})
    inspector.check_links()
    assert set(dead(inspector, site)) == set(files)


def test_it_waits_for_no_crawl_and_names_a_damaged_file(start, folder, run):
    site = start(pictures("/a.png"), {})
    with FileLock(folder.path / "crawl.lock"):
        assert "when it has ended" in run("audit", "--check-links", status=1).err
    folder.checks.write_bytes(b"not a database" * 100)
    assert f"{folder.checks} is damaged" in run("audit", status=1).err
    assert site.seen == []


def test_the_sites_of_one_domain_share_a_delay(start, serve, inspector):
    others = [serve({"*": PICTURE}, host="127.0.0.2") for _ in range(8)]
    settings = 'DOWNLOAD_DELAY = 0.4\nROBOTSTXT_OBEY = false\nALLOWED_NETWORKS = ["127.0.0.2/32"]'
    start(pictures(*(f"{one.url}a.png" for one in others)), {}, settings)
    inspector.check_links(outside=True)
    times = [one.seen[0].at for one in others]
    assert max(times) - min(times) > 0.3  # seven turns of a quarter of the delay, less any lag


def test_an_earlier_checks_answer_has_its_date_and_only_a_new_one_can_fix_it(start, run, tmp_path):
    site = start(pictures("/a.png"), {})
    (file := tmp_path / "last.json").write_text(run("audit", "--check-links", "--json").out)
    assert "link check of" not in file.read_text()
    site.pages["/a.png"] = Reply(b"\x89PNG", headers={"Content-Type": "image/png"})
    assert f"link check of {date.today()}" in run("audit", "--compare", file).out
    assert f"[fixed] {site.url}a.png" in run("audit", "--check-links", "--compare", file).out
