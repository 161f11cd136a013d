"""Pages behind a redirect that sets a cookie, and pages that a cookie must not change."""

import itertools
from urllib.parse import quote, unquote

import pytest

from seospider.audit.live import fetch_live
from seospider.core.cookies import CookieJar
from seospider.frontier.policy import Policy
from seospider.store.states import Outcome, Reason
from tests.sites import Reply, html, prose, redirect

A, DAY = "http://a.cn", 86400
SECRET = "k7Qz9secret"
PASS = f"pass={SECRET}"


def setting(target, cookie=PASS, status=302):
    return Reply(status=status, headers={"Location": target, "Set-Cookie": f"{cookie}; Path=/"})


def has(seen, cookie=PASS):
    return cookie in seen.headers.get("Cookie", "").split("; ")


def behind(page, otherwise):
    """`otherwise` makes the reply to a request without the cookie."""
    return lambda seen: page if has(seen) else otherwise(seen)


def by_itself(pages):
    return {path: behind(page, lambda seen: setting(seen.path)) for path, page in pages.items()}


def by_meta_refresh(pages):
    def reload(seen):
        refresh = f'<meta http-equiv="refresh" content="0;url={seen.path}">'
        return Reply(refresh, headers={"Set-Cookie": PASS})

    return {path: behind(page, reload) for path, page in pages.items()}


def by_a_gate(pages):
    """Its address is never the same twice."""
    numbers = itertools.count()

    def to_gate(seen):
        return redirect(f"/gate?n={next(numbers)}&to={quote(seen.path)}", 302)

    def gate(seen):
        return setting(unquote(seen.path.partition("&to=")[2])) if "&to=" in seen.path else None

    return {path: behind(page, to_gate) for path, page in pages.items()} | {"*": gate}


def by_a_gate_to_the_home_page(pages):
    gated = {path: behind(page, lambda _: redirect("/gate", 302)) for path, page in pages.items()}
    return gated | {"/gate": setting("/")}


def by_a_check(pages):
    """The page sets the cookie, and another address looks whether it was kept."""

    def check(seen):
        if seen.path.startswith("/check?"):
            return redirect(seen.path.removeprefix("/check?"), 302) if has(seen) else Reply("", 403)
        return None

    gated = {p: behind(page, lambda s: setting(f"/check?{s.path}")) for p, page in pages.items()}
    return gated | {"*": check}


GATES = [by_itself, by_meta_refresh, by_a_gate, by_a_gate_to_the_home_page, by_a_check]
REFUSALS = {
    "403": Reply("", 403),
    "404": Reply("", 404),
    "back": redirect("/enter", 302),
    "notice": "<p>请在浏览器中启用 Cookie",
}


def campus(word=""):
    paths = [f"/{number}.html" for number in range(6)]
    pages = {path: html(path, prose(path) + word) for path in paths}
    return pages | {"/": html("首页", prose("首页") + word, links=paths)}


def assert_settled(simulation):
    assert simulation.loop.fetched[Outcome.PENDING] == 0
    assert simulation.loop.frontier.troubles(simulation.now) == {}


@pytest.mark.parametrize("gate", GATES)
def test_pages_behind_a_gate_are_indexed_and_updated(simulation, found, gate):
    site, urls = simulation.site(A, gate(campus("鳄鱼"))), {A + path for path in campus()}
    simulation.crawl(A)
    simulation.index()
    assert set(found("鳄鱼")) == urls
    for word, refresh in (("骆驼", True), ("熊猫", False)):
        site.pages = gate(campus(word))
        simulation.incremental(after=400 * DAY, refresh=refresh)
        assert_settled(simulation)
        assert set(found(word)) == urls


@pytest.mark.parametrize("gate", GATES)
def test_a_site_that_puts_up_a_gate_loses_nothing(simulation, found, gate):
    site = simulation.site(A, campus())
    simulation.crawl(A)
    site.pages = gate(campus("骆驼"))
    simulation.incremental(refresh=True)
    assert_settled(simulation)
    assert len(found("骆驼")) == len(campus())


def test_pages_behind_a_gate_are_deleted_and_moved_as_any_others(simulation):
    site = simulation.site(A, by_a_gate(campus()))
    simulation.crawl(A)
    site.pages |= by_a_gate({"/0.html": Reply("", 404), "/1.html": redirect("/2.html")})
    simulation.incremental(refresh=True)
    assert simulation.reason(f"{A}/0.html") is Reason.GONE
    assert simulation.url(f"{A}/1.html").detail == f"{A}/2.html"


@pytest.mark.parametrize("links", [["/enter"], ["/enter", "/b"], ["/b", "/list"]])
@pytest.mark.parametrize("refusal", REFUSALS)
def test_a_page_that_needs_the_cookie_of_a_redirect_to_it(simulation, found, refusal, links):
    pages = {"/": html("首页", links=links), "/list": html("栏目", links=["/enter"])}
    site = simulation.site(A, pages | {"/enter": setting("/b")})
    for run, word in enumerate(("鳄鱼", "骆驼", "熊猫")):
        site.pages["/b"] = behind(html("乙", prose("乙") + word), lambda _: REFUSALS[refusal])
        if run == 0:
            simulation.crawl(A)
            simulation.index()
        else:
            simulation.incremental(after=400 * DAY, refresh=run == 1)
        assert_settled(simulation)
        assert found(word) == [f"{A}/b"]


def test_the_cookie_may_come_from_an_earlier_redirect_of_a_chain(simulation, found):
    page = behind(html("乙", prose("乙") + "鳄鱼"), lambda _: REFUSALS["403"])
    chain = {"/enter": setting("/on"), "/on": redirect("/b", 302), "/b": page}
    simulation.site(A, chain | {"/": html("首页", links=["/enter"])})
    simulation.crawl(A)
    simulation.index()
    assert found("鳄鱼") == [f"{A}/b"]


@pytest.mark.parametrize("gate", [dict, by_itself, by_a_gate])
@pytest.mark.parametrize("home", ["a page", "a redirect"])
def test_a_switch_of_language_changes_no_page(simulation, found, gate, home):
    def in_language(page):
        return lambda seen: html("English", "crocodile") if has(seen, "lang=en") else page

    pages = campus("鳄鱼") | {"/zh": html("首页", links=["/lang?set=en", *campus()])}
    pages["/"] = pages["/zh"] if home == "a page" else redirect("/zh", 302)
    gated = gate(pages | {"/lang?set=en": setting("/", "lang=en")})
    site = simulation.site(A, gated)
    for path in pages:
        site.pages[path] = lambda seen, page=gated[path]: in_language(
            page(seen) if callable(page) else page
        )(seen)
    simulation.crawl(A)
    simulation.incremental(refresh=True)
    assert "/lang?set=en" in site.fetched
    assert_settled(simulation)
    assert (found("crocodile"), len(found("鳄鱼"))) == ([], 6)


def test_ordinary_redirects_cost_no_extra_request(simulation):
    pages = {"/a": setting("/b"), "/b": setting("/c"), "/c": html("丙"), "/d": redirect("/c", 302)}
    site = simulation.site(A, pages | {"/": html("首页", links=["/a", "/d"])})
    for crawl in (lambda: simulation.crawl(A), lambda: simulation.incremental(refresh=True)):
        site.seen.clear()
        crawl()
        assert sorted(site.fetched) == ["/", "/a", "/b", "/c", "/d"]


def test_a_gate_that_never_opens_costs_a_bounded_number_of_requests(simulation):
    numbers = itertools.count()
    site = simulation.site(A, {"/": html("首页", links=["/a"])})
    site.pages["/a"] = lambda _: setting("/a", f"n={next(numbers)}")
    simulation.crawl(A)
    assert simulation.url(f"{A}/a").detail == "redirects to itself"
    assert len(site.fetched) < 30


@pytest.mark.parametrize("rule", [{"robots": "User-agent: *\nDisallow: /gate"}, {"deny": "/gate"}])
def test_robots_txt_and_the_scope_apply_to_every_hop(simulation, rule):
    site = simulation.site(A, campus() | {"/robots.txt": rule.get("robots", "")})
    simulation.crawl(A, **({"deny": rule["deny"]} if "deny" in rule else {}))
    site.pages |= by_a_gate({"/1.html": html("一")})
    simulation.incremental(refresh=True)
    assert not any(path.startswith("/gate") for path in site.fetched)


def test_a_seed_s_gate_is_in_scope_as_any_of_its_redirects_is(simulation, found):
    site = simulation.site(A, by_a_gate({"/news/": html("新闻")}))
    simulation.crawl(f"{A}/news/", allow="/news/")
    site.pages = by_a_gate({"/news/": html("新闻", prose("新闻") + "骆驼")})
    simulation.incremental(refresh=True)
    assert found("骆驼") == [f"{A}/news/"]


def test_every_hop_waits_for_its_site_s_delay_and_a_page_counts_once(simulation):
    site = simulation.site(A, by_itself(campus()))
    simulation.crawl(A, Policy(delay=5), max_pages=2)
    assert simulation.store.pages.count() == 2
    assert min(b.at - a.at for a, b in itertools.pairwise(site.seen)) >= 5


def test_a_cookie_goes_back_only_to_its_own_site_and_path():
    jar = CookieJar()
    jar.take("http://www.a.cn/x/", ["all=1; Domain=a.cn; Path=/", "x=2", "tls=3; Secure", "bad=\1"])
    assert jar.header_for("http://www.a.cn/x/y") == "x=2; all=1"
    assert jar.header_for("http://www.a.cn/y") == "all=1"
    assert jar.header_for("http://mail.a.cn/x/") == jar.header_for("http://www.a.cn:81/x/") == ""


def test_a_request_s_own_cookies_are_kept(client, serve):
    site = serve({"/": ""})
    client().get(site.url, cookies="a=theirs; b=中", headers={"Cookie": "a=mine; c=3"})
    assert site.seen[0].headers["Cookie"].encode("latin-1").decode() == "a=mine; c=3; b=中"


@pytest.mark.usefixtures("either_mode")
def test_a_whole_site_behind_a_gate(cli, serve, found, folder):
    def pages(word):
        listing = f"<urlset><url><loc>{site.url}listed</loc></url></urlset>"
        more = {"/listed": html("地图", prose(0) + word), "/away": setting(other.url)}
        more |= {"/robots.txt": "User-agent: *\nDisallow: /5", "/sitemap.xml": listing}
        return by_a_gate(campus(word) | more)

    site, other = serve({}), serve({"/": html("别处")})
    seeds, expected = f"{site.url},{site.url}away,{other.url}", len(campus())
    site.pages = pages("鳄鱼")
    log = cli.crawl(seeds, settings={"LOG_LEVEL": "DEBUG"}).stderr
    assert len(found("鳄鱼")) == expected
    site.pages = pages("骆驼")
    assert "pending" not in cli.crawl(spider="incremental", refresh="all").stdout
    assert len(found("骆驼")) == expected
    assert "/5.html" not in site.fetched
    assert not any("Cookie" in seen.headers for seen in other.seen)
    assert SECRET not in log
    files = (path for path in folder.path.rglob("*") if path.is_file())
    assert [path for path in files if SECRET.encode() in path.read_bytes()] == []


def test_the_browser_s_requests_pass_gates_too(cli, serve, found, chromium_path):
    def application(path):
        code = f"fetch('{path}').then(r => r.text()).then(text => app.innerText = text)"
        return f'<title>应用</title><body><div id="app"></div><script>{code}</script>'

    pages = {"/": html("首页", links=["/one", "/enter"]), "/enter": setting("/two")}
    pages |= {"/one": application("/gated"), **by_a_gate({"/gated": prose(1) + "鳄鱼"})}
    for path, page in {"/two": application("/members"), "/members": prose(2) + "骆驼"}.items():
        pages[path] = behind(page, lambda _: Reply("", 403))
    site = serve(pages)
    cli.crawl(site.url)
    assert (found("鳄鱼"), found("骆驼")) == ([f"{site.url}one"], [f"{site.url}two"])


def test_scrapy_s_own_cookies_last_for_the_crawl_if_they_are_turned_on(cli, serve, found):
    site = serve(by_itself(campus("鳄鱼")))
    cli.crawl(site.url, settings={"COOKIES_ENABLED": True})
    assert len(found("鳄鱼")) == len(campus())
    assert sorted(site.fetched) == sorted(["/", *campus()])
    assert {seen.headers.get("Cookie") for seen in site.seen} == {None, PASS}


def test_a_live_inspection_passes_a_gate(serve, folder):
    assert fetch_live(folder, serve(by_a_gate(campus())).url)["reason"] is Reason.INDEXED


@pytest.mark.parametrize("attribute", ['Path="/"', "domain=;", "Max-Age=3600.0", "\tPath=/"])
def test_a_cookie_with_a_sloppy_attribute_is_kept(attribute):
    jar = CookieJar()
    jar.take("http://a.cn/page", [f"{PASS};{attribute}"])
    assert jar.header_for("http://a.cn/page") == PASS


def test_a_refresh_without_an_address_is_a_gate_too(simulation, found):
    gate = Reply('<meta http-equiv="refresh" content="0">', headers={"Set-Cookie": PASS})
    simulation.site(
        "http://a.cn", {"/": lambda r: html("麒麟") if r.headers.get("Cookie") else gate}
    )
    simulation.crawl("http://a.cn/")
    simulation.index()
    assert found("麒麟") == ["http://a.cn/"]
