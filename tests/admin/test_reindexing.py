import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from seospider.admin.reindexing import Rereading, reindex
from seospider.core.configuration import DEFAULTS
from seospider.core.page import Origin, TextBlock
from seospider.indexer.opening import open_store
from seospider.store.pages import Snapshot
from tests.pipelines.extract.test_excel import xlsx
from tests.pipelines.extract.test_hidden_parts import FILES
from tests.sites import Reply, html, prose, tree

A = "http://a.cn"


def test_a_page_comes_out_as_the_crawl_stored_it(cli, serve, folder):
    pages = {
        "/header": Reply(html("值班安排"), headers={"X-Robots-Tag": "noarchive"}),
        "/meta": html("通知", head='<meta name="robots" content="nofollow">'),
        "/gbk": html("编码", head='<meta charset="gbk">').encode("gbk"),
        "/a.txt": Reply(prose(1), headers={"Content-Type": "text/plain"}),
    }
    cli.crawl(serve(pages | {"/": html("首页", links=pages)}).url)
    with open_store(folder) as store:
        crawled = {id_: store.pages.get(id_) for id_ in store.pages.with_snapshots()}
        for id_, page in crawled.items():
            store.pages.save(id_, replace(page, title="旧的读法", blocks=()))
        assert (len(crawled), reindex(folder)) == (5, [])
        assert {id_: store.pages.get(id_) for id_ in crawled} == crawled


def test_the_next_crawl_takes_hidden_text_out_of_stored_files(cli, serve, folder, found):
    all_hidden = xlsx('<row hidden="1"><c><v>1</v></c></row>')
    files = {"/a": Reply(FILES["xlsx"]), "/b": Reply(FILES["html.xls"]), "/c": Reply(FILES["ods"])}
    site = serve(files | {"/": html("首页", links=files)})
    cli.crawl(site.url)
    with open_store(folder) as store:  # as earlier readers left it
        a, b, c = (store.urls.get(site.origin + path).id for path in files)
        store.pages.save_snapshot(c, Snapshot("", all_hidden))
        for id_, overridden in (a, {"text"}), (b, ()), (c, ()):
            page = store.pages.get(id_)
            blocks, overridden = (*page.blocks, TextBlock("困难原因")), frozenset(overridden)
            store.pages.save(id_, replace(page, blocks=blocks, readers=0, overridden=overridden))
        store.drop_note("read by")
    cli.crawl(spider="incremental")
    assert (found('"困难原因"'), site.fetched.count("/a")) == ([], 1)
    assert found("文学院")
    with open_store(folder) as store:
        assert not Rereading(folder, store, DEFAULTS).is_due()


def test_the_next_crawl_reads_stored_html_again_once(cli, serve, folder, found):
    site = serve({"/": html("首页", links=["/a"]), "/a": html("停水", "明日全校停水。")})
    cli.crawl(site.url)
    with open_store(folder) as store:  # as earlier readers left it
        id_ = store.urls.get(f"{site.origin}/a").id
        store.pages.save(id_, replace(store.pages.get(id_), blocks=(), readers=0))
        store.drop_note("read by")
    cli.crawl(spider="incremental")
    assert (found('"全校停水"'), site.fetched.count("/a")) == ([f"{site.origin}/a"], 1)
    with open_store(folder) as store:
        assert not Rereading(folder, store, DEFAULTS).is_due()


@pytest.mark.parametrize(
    ("setting", "body", "cause"),
    [
        ("READ_TIMEOUT = 0.001", html().encode(), "took more than 0.001 seconds"),
        ("READ_MEMORY_MB = 200", b"<p>x</p>" * 2**22, "reading it"),
        ("", b"%PDF-1.4 cut short", "damaged"),
        ("", b'<meta http-equiv="refresh" content="0; url=/">', "now reads as redirect"),
    ],
    ids=["slow", "large", "damaged", "no page"],
)
def test_a_snapshot_that_fails_is_named_and_keeps_its_reading(
    cli, simulation, folder, found, setting, body, cause
):
    simulation.site(A, tree(2))
    simulation.crawl(A)
    url = f"{A}/p1.html"
    simulation.store.pages.save_snapshot(simulation.url(url).id, Snapshot("text/html", body))
    (folder.path / "settings.toml").write_text(setting)
    done = cli.run("reindex", status=1)
    assert f"{url} keeps its last reading" in done.stderr and cause in done.stderr
    assert (done.stdout, found('"第1页"')) == ("Rebuilt the index: 2 pages.\n", [url])


def test_a_snapshot_whose_bytes_are_corrupt_costs_no_other_page(simulation, folder, found):
    simulation.site(A, tree(2))
    simulation.crawl(A)
    with closing(sqlite3.connect(folder.store)) as db, db:
        db.execute("UPDATE snapshots SET body = x'00' WHERE id = ?", (simulation.url(f"{A}/").id,))
    [problem] = reindex(folder)
    assert problem.startswith(f"{A}/ keeps its last reading")
    assert len(found("site:a.cn")) == 2


def test_text_that_a_pipeline_wrote_is_cut_again_with_a_new_dictionary(simulation, folder):
    simulation.site(A, tree(1))
    simulation.crawl(A)
    pages, id_ = simulation.store.pages, simulation.url(f"{A}/").id
    blocks = (TextBlock("青岚湖大学城", words="青岚湖 大学城", origin=Origin.USER),)
    pages.save(id_, replace(pages.get(id_), blocks=blocks, overridden=frozenset({"text"})))
    (folder.path / "userdict.txt").write_text("青岚湖大学城", "utf-8")
    reindex(folder)
    assert pages.get(id_).cut_words == ["青岚湖大学城"]
