"""The headers in `sites.toml`: where they go, and who sees what they fetched."""

import json

import pytest

from seospider import SearchEngine
from seospider.admin import exports
from seospider.frontier.policy import Policy
from seospider.web import create_app
from tests.sites import Reply, html, prose, redirect

SECRET = "sid=s3cret"


def configure(folder, key, more=""):
    folder.path.mkdir(exist_ok=True)
    folder.sites_file.write_text(f'["{key}"]\nheaders = {{ Cookie = "{SECRET}" }}\n{more}')
    return Policy(site_configs=folder.site_configs())


def members_only(page):
    return lambda seen: page if seen.headers.get("Cookie") == SECRET else Reply(status=401)


def with_cookie(site):
    return {seen.path for seen in site.seen if seen.headers.get("Cookie")}


@pytest.mark.usefixtures("either_mode")
def test_headers_reach_their_site_and_nothing_else(cli, serve, folder, found):
    other = serve({"*": html("邻站")})
    site = serve(
        {
            "/": members_only(html("内网", links=["/away", f"{other.url}linked"])),
            "/away": redirect(f"{other.url}redirected"),
        }
    )
    configure(folder, site.origin.removeprefix("http://"))
    said = [
        cli.crawl(f"{site.url},{other.url}", settings={"LOG_LEVEL": "DEBUG"}),
        cli.run("inspect", site.url, "--json"),
        cli.run("inspect", site.url, "--live"),
        cli.run("export"),
        cli.run("status", "--json"),
    ]
    assert found("内网") == [site.url] and "内网" in said[2].stdout
    assert {"/linked", "/redirected"} <= {*other.fetched} and with_cookie(other) == set()
    assert not any("s3cret" in done.stdout + done.stderr for done in said)
    holding = [
        p.name for p in folder.path.rglob("*") if p.is_file() and b"s3cret" in p.read_bytes()
    ]
    assert holding == ["sites.toml"]


@pytest.mark.parametrize("seed", ["https://oa.a.cn/", "http://oa.a.cn/", "http://a.cn/"])
def test_headers_never_follow_a_link_from_https_to_http(simulation, folder, seed):
    simulation.site("http://a.cn", {"/": html(links=["https://oa.a.cn/"])})
    secure = simulation.site("https://oa.a.cn", {"/": html(links=["http://oa.a.cn/plain"])})
    plain = simulation.site("http://oa.a.cn", {"/": redirect("https://oa.a.cn/"), "*": html()})
    simulation.crawl(seed, configure(folder, "oa.a.cn"), scope="domain")
    assert "/" in with_cookie(secure)
    assert "/plain" in plain.fetched and "/plain" not in with_cookie(plain)


def test_new_headers_open_what_was_closed(simulation, folder, found):
    def home(seen):
        links = ["/closed", *["/shown-to-members"] * bool(seen.headers.get("Cookie"))]
        return Reply(html("首页", links=links))

    simulation.site("http://a.cn", {"/": home, "/robots.txt": "", "*": members_only(html("麒麟"))})
    simulation.crawl("http://a.cn/")
    assert simulation.reason("http://a.cn/closed") == "login"
    policy = configure(folder, "a.cn")
    assert len(simulation.crawl("http://a.cn/", policy)) == 3
    assert simulation.crawl("http://a.cn/", policy) == []
    assert simulation.reason("http://a.cn/shown-to-members") == "indexed"


def test_the_search_page_shows_no_trace_of_private_pages_until_they_are_public(simulation, folder):
    salary = html(
        "年终绩效方案", "年终绩效按照工作量核发。" * 3 + prose(1), [("/form.txt", "绩效名册")]
    )
    pages = {
        "/": html("首页", links=["/oa/salary", "/oa/copy", "/water"]),
        "/oa/salary": members_only(salary),
        "/oa/copy": html("停水通知"),
        "/water": html("停水通知"),
        "/form.txt": Reply(prose(2), headers={"Content-Type": "text/plain"}),
    }
    simulation.site("http://a.cn", pages)
    simulation.crawl("http://a.cn/", configure(folder, "a.cn/oa/"))
    simulation.index()
    client = create_app(folder.path).test_client()

    def visible():
        asked = [
            "/api/search?q=年终",
            "/api/search?q=年中绩效",
            "/api/search?q=nianzhong",
            "/api/complete?q=年",
        ]
        asked += ["/snapshot?url=http://a.cn/oa/salary", "/api/search?q=名册"]
        return [path for path in asked if "绩效方案" in client.get(path).text]

    assert visible() == []
    assert json.loads(client.get("/api/search?q=名册").text)["total"] == 0
    assert "/oa/" not in client.get("/api/search?q=停水").text
    assert client.get("/click?url=http://a.cn/oa/salary").status_code == 404
    assert not any("/oa/" in file.text for file in exports.sitemaps(folder))
    with SearchEngine(folder.path) as owners:
        assert owners.search("年终绩效").hits[0].url == "http://a.cn/oa/salary"

    configure(folder, "a.cn/oa/", "public = true")
    assert len(visible()) == 6
    configure(folder, "a.cn/oa/", 'public = true\n["a.cn/oa/salary"]\npublic = false')
    assert visible() == [] and "/oa/copy" in client.get("/api/search?q=停水").text
    folder.sites_file.write_text("[[")
    assert visible() == [] and client.get("/api/search?q=停水").status_code == 200
    folder.sites_file.unlink()
    assert visible() == []


def test_one_sites_public_does_not_publish_another(simulation, folder):
    for host in ("a.cn", "oa.a.cn"):
        simulation.site(f"http://{host}", {"/": html(f"麒麟{host}")})
    intranet = 'public = true\n["oa.a.cn"]\nheaders = { Cookie = "b" }'
    simulation.crawl("http://a.cn/,http://oa.a.cn/", configure(folder, "a.cn", intranet))
    simulation.index()
    for more in (intranet, "public = true"):
        configure(folder, "a.cn", more)
        with SearchEngine(folder.path, private=False) as engine:
            assert [hit.url for hit in engine.search("麒麟").hits] == ["http://a.cn/"]
