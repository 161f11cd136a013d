import random
from urllib.parse import parse_qs

import pytest

from seospider.admin import exports
from seospider.admin.dropping import drop
from tests.sites import Reply, html, prose, redirect

A = "http://a.cn"
LISTS, ROWS = 6, 20
ARTICLES = {f"通知{n}" for n in range(LISTS * ROWS)}


def news(link):
    """A site of lists and articles. `link` makes the href for a path."""

    def page(request):
        kind, _, number = request.path.partition("?")[0].strip("/").partition("/")
        menu = [("/", "首页"), *((f"/list/{n}", f"栏目{n}") for n in range(LISTS))]
        title, text, rows = "首页", prose("home"), []
        if kind == "list":
            numbers = range(int(number) * ROWS, (int(number) + 1) * ROWS)
            title, text = f"栏目{number}", prose(f"list {number}")
            rows = [(f"/show/{n}", f"通知{n}") for n in numbers]
        elif kind == "show":
            title, text = f"通知{number}", prose(number)
        return html(title, text, [(link(path), label) for path, label in menu + rows])

    return page


def token(chance):
    return f"{chance.getrandbits(128):032x}"


def start(simulation, page):
    return simulation.site(A, {"/robots.txt": "", "/sitemap.xml": "", "*": page})


def stored(simulation):
    simulation.index()
    return {page["url"]: page["title"] for page in exports.pages(simulation.folder)}


@pytest.mark.parametrize("prefix", ["", "lang=zh&"])
def test_a_parameter_that_changes_no_page_is_left_out_from_then_on(simulation, prefix):
    chance = random.Random(0)
    site = start(simulation, news(lambda path: f"{path}?{prefix}xid_7c1={token(chance)}"))
    simulation.crawl(A, max_pages=1000)
    pages = stored(simulation)
    assert sorted(title for title in pages.values() if title in ARTICLES) == sorted(ARTICLES)
    assert not any("xid" in url for url in pages)
    assert len(site.fetched) < 2 * len(ARTICLES)

    before = len(site.fetched)
    simulation.incremental(refresh=True)
    assert not any("xid" in path for path in site.fetched[before:])
    assert stored(simulation) == pages


def test_a_server_that_insists_on_a_session_id_is_given_one(simulation):
    chance = random.Random(0)
    page, insists = news(lambda path: f"{path}?sx={token(chance)}"), []

    def serve(request):
        if insists and "sx=" not in request.path:
            return redirect(f"{request.path}?sx={token(chance)}")
        return page(request)

    start(simulation, serve)
    simulation.crawl(A, max_pages=90)
    insists.append(True)
    simulation.crawl(A, max_pages=1000)
    pages = stored(simulation)
    assert set(pages.values()) >= ARTICLES
    assert not any("sx=" in url for url in pages)


def test_a_signature_that_the_server_checks_stays(simulation):
    chance = random.Random(0)
    page = news(lambda path: f"{path}?sign={token(chance)}")
    is_let_in = lambda request: request.path == "/" or "sign=" in request.path  # noqa: E731
    start(simulation, lambda request: page(request) if is_let_in(request) else Reply("", 403))
    simulation.crawl(A, max_pages=400)
    assert not simulation.store.sites.session_parameters()
    assert set(stored(simulation).values()) & ARTICLES


def test_a_long_id_stays_though_missing_articles_all_give_one_page(simulation):
    chance = random.Random(0)
    ids = {token(chance): n for n in range(150)}

    def page(request):
        script, _, query = request.path.partition("?")
        if script == "/":
            links = [(f"/{'abcd'[n % 4]}.jsp?id={id_}", f"通知{n}") for id_, n in ids.items()]
            return html("首页", links=links)
        number = ids.get(parse_qs(query).get("id", [""])[0], 0)
        exists = number % 3
        return html(f"通知{number}", prose(number)) if exists else html(script, prose(script))

    start(simulation, page)
    simulation.crawl(A)
    assert set(stored(simulation).values()) >= {f"通知{n}" for n in range(150) if n % 3}


def test_a_dropped_site_starts_without_what_was_learnt(simulation):
    chance = random.Random(0)
    start(simulation, news(lambda path: f"{path}?xid={token(chance)}"))
    simulation.crawl(A, max_pages=1000)
    assert simulation.store.sites.session_parameters() == {"a.cn": ["xid"]}
    drop(simulation.folder, A)
    assert not simulation.store.sites.session_parameters()
