"""The indexer works beside a crawl, and beside a second process of its own."""

import sqlite3
from contextlib import closing

import pytest

from seospider import SearchEngine
from seospider import store as store_module
from seospider.core.page import Region
from seospider.index.whoosh.writer import WhooshWriter
from seospider.indexer import sync
from seospider.indexer.opening import open_store
from seospider.store.links import Edge
from seospider.store.pages import Pages
from seospider.store.states import Reason
from tests.indexer.stored import article, save
from tests.sites import html, prose, redirect

A, B = "http://a.cn", "http://b.cn"
TEXT = f"{prose(1)}鳄鱼保护区今天开放。"


def groups(folder):
    with SearchEngine(folder.path) as engine:
        return [{hit.url, *hit.duplicates} for hit in engine.search("鳄鱼").hits]


@pytest.mark.parametrize("method", ["upsert", "commit", "set_signals"])
def test_the_store_is_not_locked_while_the_index_is_written(folder, monkeypatch, method):
    write = getattr(WhooshWriter, method)

    def write_beside_a_crawl(*arguments, **options):
        with closing(sqlite3.connect(folder.store, timeout=0)) as db:
            db.execute("BEGIN IMMEDIATE")
        write(*arguments, **options)

    monkeypatch.setattr(WhooshWriter, method, write_beside_a_crawl)
    save(folder, {f"{A}/1": article(TEXT), f"{B}/1": article(TEXT)})
    assert groups(folder) == [{f"{A}/1", f"{B}/1"}]


def test_groups_that_were_not_published_before_a_crash_are_published_next_time(folder, monkeypatch):
    save(folder, {f"{A}/1": article(TEXT)})
    with monkeypatch.context() as patch:
        patch.setattr(WhooshWriter, "set_signals", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            save(folder, {f"{B}/1": article(TEXT)})
    sync.sync_all(folder)
    assert groups(folder) == [{f"{A}/1", f"{B}/1"}]


def test_link_text_reaches_every_page_when_it_is_taken_in_turns(
    simulation, folder, found, monkeypatch
):
    monkeypatch.setattr(store_module, "ROWS_AT_ONCE", 1)
    pages = {"/": html("首页", links=["/1", "/old"]), "/old": redirect("/2")}
    simulation.site(A, pages | {"/1": html("甲"), "/2": html("乙")})
    simulation.crawl(A)
    simulation.index()
    home, *targets = (simulation.url(A + path).id for path in ("/", "/1", "/old"))
    edges = [Edge(target, "鳄鱼", Region.CONTENT, nofollow=False) for target in targets]
    simulation.store.links.replace(home, edges)
    simulation.index()
    assert sorted(found("鳄鱼")) == [f"{A}/1", f"{A}/2"]


def test_a_busy_crawl_indexes_its_finished_sites_first_and_loses_no_page(
    simulation, folder, found, monkeypatch
):
    monkeypatch.setattr(sync, "WORTH_POSTPONING", 5)
    pages = {f"/{n}": html(f"文章{n}", f"鳄鱼{prose(n)}") for n in range(20)}
    simulation.site(A, {"/": html("首页", links=pages), **pages})
    simulation.site(B, {"/": html("鳄鱼馆")})
    simulation.crawl(B)
    simulation.crawl(A, max_pages=10)
    assert sync.catch_up(folder, may_postpone=True)
    assert found("鳄鱼") == [f"{B}/"]
    assert not sync.catch_up(folder)
    assert len(found("鳄鱼")) == 10


def test_a_site_is_revised_in_turns_and_in_full_even_after_a_crash(folder, monkeypatch):
    notices = {f"{A}/{n}": article(f"{prose(n)}\n鳄鱼保护区版权所有") for n in range(8)}
    save(folder, dict(list(notices.items())[:4]))
    with open_store(folder) as store:
        for address in list(notices)[4:]:  # enough for the last line to become template
            store.pages.save(store.urls.put(address, Reason.INDEXED, 0), notices[address])
    revise, turns = Pages.revise, []

    def die_in_the_second_turn(pages, ids):
        turns.append(len(ids))
        if len(turns) == 2:
            raise ZeroDivisionError
        revise(pages, ids)

    with monkeypatch.context() as patch:
        patch.setattr(store_module, "ROWS_AT_ONCE", 2)
        patch.setattr(Pages, "revise", die_in_the_second_turn)
        with pytest.raises(ZeroDivisionError):
            sync.sync_all(folder)
    assert turns == [2, 2]
    sync.sync_all(folder)
    assert len(groups(folder)) == 1
