import json
import os
import shutil
import sqlite3
import subprocess
import sys

import pytest

from seospider import SearchEngine
from tests.sites import html, tree

A = "http://a.cn"


@pytest.mark.parametrize(
    "command", ["search 词", "status", "inspect a.cn", "export", "reindex", "remove a.cn"]
)
def test_a_folder_with_no_crawl_is_named_and_not_created(run, folder, command):
    assert str(folder.path) in run(*command.split(), status=1).err
    assert not folder.path.exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_import_names_bad_lines_and_keeps_the_good_ones(run, tmp_path, found, encoding):
    lines = [
        '{"url": "a.cn/1", "title": "旧的标题", "text": "第一次导入的内容"}',
        "",
        '{"url": "a.cn/2", "title": ',
        '{"url": "ftp://a.cn/3", "title": "x"}',
        '{"url": "a.cn/4", "text": {"a": 4}}',
        '{"url": "http://A.cn/1#x", "title": "新的标题", "text": "替换\\ud800之后"}',
    ]
    (tmp_path / "pages.jsonl").write_bytes("\r\n".join(lines).encode(encoding))
    complaints = run("import", tmp_path / "pages.jsonl", status=1).err.splitlines()
    assert [line.split(", ")[1][:6] for line in complaints] == ["line 3", "line 4", "line 5"]
    assert (found("替换之后"), found("第一次导入")) == ([f"{A}/1"], [])


def test_what_is_exported_can_be_imported(run, imported, tmp_path):
    imported({"url": f"{A}/1", "title": "题", "text": "甲\n乙", "published": "2024-03-05"})
    exported = run("export").out
    (tmp_path / "out.jsonl").write_text(exported)
    run("import", tmp_path / "out.jsonl")
    assert run("export").out == exported
    assert json.loads(exported)["text"] == "甲\n乙"


def test_a_removed_page_stays_out_until_it_is_submitted(run, simulation, found):
    simulation.site(A, tree(2))
    simulation.crawl(A)
    simulation.index()
    run("remove", "a.cn")
    assert found('"第0页"') == simulation.crawl(A) == []
    run("submit", "a.cn")
    assert simulation.crawl(A) == [f"{A}/"]


def test_an_imported_page_is_never_fetched(simulation, imported):
    imported({"url": f"{A}/p1.html", "title": "导入"})
    simulation.site(A, tree(2))
    assert simulation.crawl(A) == [f"{A}/"]


def test_status_and_inspect_explain_the_crawl(run, simulation):
    robots = "User-agent: *\nDisallow: /admin"
    simulation.site(
        A, {"/": html("首页", links=["/admin", "/p", "/q", "http://b.cn/"]), "/robots.txt": robots}
    )
    simulation.crawl(A, max_pages=2)
    simulation.index()
    status = json.loads(run("status", "--json").out)
    assert [status[name] for name in ("crawled", "waiting", "crawlable", "dark", "indexed")] == [
        2,
        1,
        1,
        1,
        1,
    ]
    report = json.loads(run("inspect", "a.cn/admin", "--json").out)
    assert (report["class"], report["reason"], report["found_on"]) == ("dark", "robots", f"{A}/")
    assert "Disallow: /admin" in run("inspect", "a.cn/admin").out
    assert "1 robots" in run("status").out


def test_reindex_rebuilds_from_snapshots_under_an_open_engine(run, simulation, folder):
    simulation.site(A, tree(5))
    simulation.crawl(A)
    simulation.index()
    with SearchEngine(folder.path) as engine:
        before = engine.search("intitle:第").hits
        shutil.rmtree(folder.index)
        run("reindex")
        assert engine.search("intitle:第").hits == before
        assert len(before) == 5


@pytest.mark.parametrize(
    "damage", [lambda content: content[:9], lambda content: content[::-1]], ids=["cut", "garbled"]
)
@pytest.mark.parametrize("files", ["*.toc", "*.trm", "*.pst", "*._stored.col", "*.doc_values.col"])
def test_a_damaged_index_is_named_and_the_next_run_rebuilds_it(
    run, simulation, folder, found, files, damage
):
    simulation.site(A, tree(5))
    simulation.crawl(A)
    simulation.index()
    for path in folder.index.glob(files):
        path.write_bytes(damage(path.read_bytes()))
    assert "seospider reindex" in run("search", "第", status=1).err
    simulation.incremental()
    assert len(found("intitle:第")) == 5


def test_a_backup_overwrites_nothing(run, imported, tmp_path):
    imported({"url": A, "title": "题"})
    assert "1 page" in run("backup", tmp_path / "copy").out
    assert "in use" in run("backup", tmp_path / "copy", status=1).err


def test_control_characters_never_reach_the_terminal(run, imported):
    imported({"url": f"{A}/%1B%5B2J", "title": "标题\x1b]0;x\x07", "text": "正文\x9b2J\u202e\r"})
    for command in (
        ["search", "正文"],
        ["search", "--json", "正文\x9b"],
        ["export"],
        ["inspect", f"{A}/%1B%5B2J"],
    ):
        printed = run(*command).out
        assert "标题" in printed
        assert not set(printed) & set("\x1b\x07\x9b\u202e\r")


def test_search_takes_exclusions_as_separate_arguments(run, imported):
    imported(*({"url": f"{A}/{word}", "title": f"防火墙 {word}"} for word in ("html", "pdf")))
    assert [
        hit["url"] for hit in json.loads(run("search", "防火墙", "-html", "--json").out)["hits"]
    ] == [f"{A}/pdf"]
    assert "limit" in run("search", "长" * 501, status=1).err


def test_a_folder_from_a_newer_version_is_refused_untouched(run, imported, folder):
    imported({"url": A, "title": "题"})
    connection = sqlite3.connect(folder.store)
    connection.execute("PRAGMA user_version = 99")
    connection.close()
    before = folder.store.read_bytes()
    for command in (
        ["reindex"],
        ["search", "题"],
        ["submit", A],
        ["backup", folder.path.with_name("copy")],
    ):
        assert "newer" in run(*command, status=1).err
    assert folder.store.read_bytes() == before


def test_searching_imports_no_scrapy(imported, folder):
    imported({"url": A, "title": "防火墙"})
    program = (
        "import sys, seospider; seospider.extract('<p>x');"
        f"assert seospider.SearchEngine({str(folder.path)!r}).search('防火墙').total == 1;"
        "assert not {'scrapy', 'twisted'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_import_refuses_to_lose_a_section_to_its_neighbour(run, tmp_path, found):
    (tmp_path / "p.jsonl").write_text(
        "\n".join(f'{{"url": "a.cn/doc#{n}", "text": "第{n}节"}}' for n in (1, 2))
    )
    assert "line 2: it would replace line 1" in run("import", tmp_path / "p.jsonl", status=1).err
    assert found('"第1节"') == [f"{A}/doc"]
    assert "is a folder" in run("export", "--output", tmp_path, status=1).err


def test_long_commands_show_progress_on_a_terminal_alone(cli, tmp_path):
    (file := tmp_path / "pages.jsonl").write_text('{"url": "http://a.cn/", "title": "a"}')
    screen, terminal = os.openpty()
    cli.run("import", file, stderr=terminal)
    shown = os.read(screen, 10_000).decode()
    assert ("Importing records: 1" in shown, "Indexing pages: 1 of 1" in shown) == (True, True)
    assert cli.run("reindex").stderr == ""
