import random
from urllib.parse import parse_qs

import pytest

from seospider.admin import exports
from seospider.admin.dropping import drop
from seospider.admin.removing import remove
from tests.sites import Reply, html, prose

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
def test_a_parameter_that_is_new_at_each_visit_makes_no_new_pages(simulation, prefix):
    chance = random.Random(0)
    site = start(simulation, news(lambda path: f"{path}?{prefix}xid_7c1={token(chance)}"))
    simulation.crawl(A, max_pages=1000)
    pages = stored(simulation)
    assert sorted(title for title in pages.values() if title in ARTICLES) == sorted(ARTICLES)
    assert not any("xid" in url for url in pages)
    assert len(site.fetched) < 2 * len(ARTICLES)

    simulation.incremental(refresh=True)
    assert stored(simulation) == pages


@pytest.mark.parametrize("refusal", [Reply("", 403), html("提示", "会话已过期。")])
def test_a_server_that_needs_its_token_is_always_given_one(simulation, refusal):
    chance = random.Random(0)
    page = news(lambda path: f"{path}?sx={token(chance)}")
    start(simulation, lambda seen: page(seen) if seen.path == "/" or "sx" in seen.path else refusal)
    simulation.crawl(A, max_pages=1000)
    titles = sorted(stored(simulation).values())
    assert titles == sorted([*ARTICLES, "首页", *(f"栏目{n}" for n in range(LISTS))])


def test_pages_that_were_stored_with_a_token_keep_their_text_when_it_is_learnt(simulation):
    tokens = [token(random.Random(0))]
    site = start(simulation, news(lambda path: f"{path}?sid_x={tokens[-1]}"))
    simulation.crawl(A)
    before = stored(simulation)
    assert sum("sid_x" in url for url in before) > len(ARTICLES)

    tokens.append(token(random.Random(1)))
    site.seen.clear()
    simulation.now += 30 * 86400
    simulation.incremental(budget=1)
    after = stored(simulation)
    assert not any("sid_x" in url for url in after)
    assert set(after.values()) == set(before.values())
    assert not remove(simulation.folder, [f"{A}/show/7?sid_x={token(random.Random(2))}"]).problems
    assert set(stored(simulation).values()) == set(before.values()) - {"通知7"}


def test_a_columns_id_stays_though_its_articles_ignore_it(simulation):
    columns = [token(random.Random(n)) for n in range(4)]
    menu = [(f"/list?column={id_}", f"栏目{n}") for n, id_ in enumerate(columns)]

    def page(request):
        path, _, column = request.path.partition("?column=")
        if path == "/list" and column in columns:
            numbers = range(first := 10 * columns.index(column), first + 20)
            rows = [(f"/show/{n}?column={column}", f"通知{n}") for n in numbers]
            return html(f"栏目{first}", prose(column), menu + rows)
        if path.startswith("/show/"):
            return html(f"通知{path[6:]}", prose(path), menu)
        return html("首页", links=menu) if path == "/" else None

    start(simulation, page)
    simulation.crawl(A)
    simulation.incremental(refresh=True)
    assert set(stored(simulation).values()) >= {f"通知{n}" for n in range(50)}
    assert not simulation.store.sites.session_parameters()


def test_ids_that_are_encrypted_afresh_for_each_visit_still_lead_to_every_article(simulation):
    chance = random.Random(0)

    def link(path, number=0):
        return f"{path}?id={number}x{token(chance)}"

    def page(request):
        path, _, number = request.path.partition("x")[0].partition("?id=")
        if path == "/show":
            return html(f"通知{number}", prose(number))
        links = [(link(f"/{name}"), f"栏目{name}") for name in "abc"]
        links += [(link("/show", n), f"通知{n}") for n in range(20 * (path == "/a"))]
        return html(path, prose(path), links)

    start(simulation, page)
    simulation.crawl(A, max_pages=200)
    assert set(stored(simulation).values()) >= {f"通知{n}" for n in range(20)}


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
