"""A site's repeated links are stored, ranked and given cash once, and nothing else shows it."""

import random
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from seospider.core.page import Link, Region
from seospider.indexer import pagerank
from seospider.store.chunks import cut
from tests.sites import html

A = "http://a.cn"
MENU = [(f"/column{n}", f"栏目{n}") for n in range(60)]


def anchors(links):
    return " ".join(f'<a href="{href}">{text}</a>' for href, text in links)


def site_with_a_menu(simulation, articles=10, menu=MENU):
    paths = [f"/a{n}" for n in range(articles)]
    pages = {path: html(f"页面{path}", footer=anchors(menu)) for path in paths}
    pages |= {path: html(text) for path, text in MENU}
    return simulation.site(A, pages | {"/": html("首页", links=paths)})


def rows_in(folder, table):
    with closing(sqlite3.connect(folder.store)) as db:
        return db.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def test_a_menu_gives_the_same_chunks_whatever_stands_before_it():
    menu = [Link(f"{A}/{n}", str(n), Region.NAVIGATION) for n in range(300)]
    crumb = Link(f"{A}/crumb", "", Region.NAVIGATION)
    plain, shifted = (
        {c.fingerprint for c in cut(f"{A}/", each)} for each in (menu, [crumb, *menu])
    )
    assert len(plain) > 5
    assert len(plain - shifted) <= 1


def test_a_menu_is_stored_once_and_every_page_still_has_it(simulation, folder):
    site_with_a_menu(simulation)
    simulation.crawl(A)
    links = simulation.store.links
    assert rows_in(folder, "chunk_links") == len(MENU) + 10
    for n in range(10):
        on_page = links.on_page(simulation.url(f"{A}/a{n}").id)
        assert [(link.url.removeprefix(A), link.anchor) for link in on_page] == MENU
    assert links.count_into(simulation.url(f"{A}/column7").id) == 10


def test_a_menu_is_forgotten_with_the_last_page_that_has_it(simulation, folder):
    site_with_a_menu(simulation)
    simulation.crawl(A)
    site_with_a_menu(simulation, menu=[])
    simulation.incremental(refresh=True)
    assert rows_in(folder, "chunk_links") == 10
    assert rows_in(folder, "chunks") == rows_in(folder, "page_chunks")


def test_a_menu_gives_cash_once(simulation):
    site_with_a_menu(simulation, menu=[*MENU, ("http://b.cn/x", "友站")])
    simulation.crawl(A, max_pages=2)
    cash = simulation.url("http://b.cn/x").cash
    simulation.crawl(A)
    assert simulation.url("http://b.cn/x").cash == cash > 0


def test_a_known_menu_on_a_nearer_page_brings_its_targets_nearer(simulation):
    site_with_a_menu(simulation)
    simulation.sites[A].pages["/near"] = html("近处", footer=anchors(MENU))
    simulation.crawl(A)
    assert simulation.url(f"{A}/column7").depth == 2
    simulation.crawl(f"{A}/near")
    assert simulation.url(f"{A}/column7").depth == 1


def test_a_page_regains_a_link_whose_target_was_deleted(simulation):
    site_with_a_menu(simulation)
    simulation.crawl(A)
    store, page = simulation.store, simulation.url(f"{A}/a0")
    links, target = store.links.on_page(page.id), simulation.url(f"{A}/column7")
    store.purge(target)
    store.urls.delete(target.id)
    assert len(store.links.on_page(page.id)) == len(links) - 1
    store.links.write(page.id, cut(page.url, links), simulation.now)
    assert store.links.on_page(page.id) == links


def test_a_new_article_does_not_revise_the_pages_in_its_menu(simulation):
    site_with_a_menu(simulation)
    simulation.crawl(A)
    simulation.index()
    before = simulation.store.pages.latest_revision()
    site_with_a_menu(simulation, articles=11)
    simulation.incremental(refresh=True)
    assert simulation.anchors(f"{A}/column7") == ["栏目7"]
    assert simulation.url(f"{A}/a10").fetched_at
    assert simulation.store.pages.count_revisions(before) < len(MENU) / 4


def test_a_menu_lends_its_words_to_the_public_from_its_first_public_page(simulation, folder):
    (folder.path / "sites.toml").write_text('["a.cn/in/"]\ninternal = true\n')
    inside = {f"/in/{n}": html(f"内部{n}", footer=anchors([("/x", "鳄鱼")])) for n in range(10)}
    site = simulation.site(A, inside | {"/": html("首页", links=[*inside, "/x"]), "/x": html("甲")})
    simulation.crawl(A)
    simulation.index()
    assert "鳄鱼" not in simulation.anchors(f"{A}/x")
    before = simulation.store.pages.latest_revision()
    site.pages["/open"] = html("公开", footer=anchors([("/x", "鳄鱼")]))
    simulation.crawl(f"{A}/open")
    simulation.index()
    revised = {id_ for _, id_ in simulation.store.pages.revisions(before, 100)}
    assert simulation.url(f"{A}/x").id in revised
    assert "鳄鱼" in simulation.anchors(f"{A}/x")


def test_ranks_are_those_of_a_link_from_each_page(simulation):
    chance, paths = random.Random(0), ["/", *(f"/p{n}" for n in range(30))]
    menu = anchors((path, "菜单") for path in [*paths[:12], *paths[:3]])
    pages = {
        path: html(f"页面{n}", links=[*chance.sample(paths, 3), *paths[n + 1 : n + 2]], footer=menu)
        for n, path in enumerate(paths)
    }
    simulation.site(A, pages)
    simulation.crawl(A)
    simulation.index()

    ids, weights = [simulation.url(A + path).id for path in paths], Counter()
    for source, target, _, _, region, _ in simulation.store.links.all():
        if source != target:
            weights[source, target] = max(weights[source, target], pagerank.REGION_WEIGHTS[region])
    inlinks, totals = Counter(target for _, target in weights), Counter()
    for source, target in weights:
        if inlinks[target] > pagerank.SITE_WIDE_SHARE * len(ids):
            weights[source, target] *= pagerank.SITE_WIDE_WEIGHT
        totals[source] += weights[source, target]
    ranks = dict.fromkeys(ids, 1.0)
    for _ in range(pagerank.ITERATIONS):
        passed = dict.fromkeys(ids, 0.0)
        for (source, target), weight in weights.items():
            passed[target] += pagerank.DAMPING * ranks[source] * weight / max(totals[source], 1)
        ranks = {id_: rank + 1 - sum(passed.values()) / len(ids) for id_, rank in passed.items()}
    assert dict(simulation.store.urls.ranks()) == pytest.approx(ranks, abs=1e-5)
