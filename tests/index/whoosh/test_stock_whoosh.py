"""The folder as someone with only Whoosh sees it."""

import re
import subprocess
import sys

import pytest
from whoosh.index import create_in, open_dir
from whoosh.qparser import QueryParser

from seospider.index.document import Document
from seospider.indexer import sync
from tests.conftest import ROOT
from tests.indexes import documents_of, write

A = "http://a.cn"


def test_the_manuals_example_runs_without_seospider(imported, folder):
    imported(
        {"url": f"{A}/1", "title": "奖学金申请", "text": "九月截止。"},
        {"url": f"{A}/2", "title": "网络", "text": "奖学金网站的防火墙配置。"},
    )
    [example] = re.findall(
        r"(?ms)^```python\n(from whoosh.*?)^```", (ROOT / "docs/index.md").read_text("utf-8")
    )
    program = f"import sys; sys.modules['seospider'] = None\n{example}"
    command = [sys.executable, "-X", "utf8", "-c", program]
    printed = subprocess.check_output(command, cwd=folder.path.parent, encoding="utf-8")
    assert printed.splitlines() == [f"{A}/1 奖学金申请", f"{A}/2 网络"]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("防火墙", "king wall"),
        ("title:防火墙", "wall"),
        ('title:"Linux 防火墙"', "wall"),
        ("title:LINUX NOT 乾隆", "wall"),
        ("title:《乾隆传》", "king"),
        ("著名，防火墙", "king"),
        ("title:墙火防", "backwards"),
        ("words:著名 OR words:配置", "wall"),
    ],
)
def test_what_whooshs_own_parser_and_searcher_find(folder, typed, expected):
    pages = documents_of(
        wall={"title": "Linux 防火墙", "text": "配置"},
        king={"title": "《乾隆传》", "text": "很著名，防火墙也是。"},
        gone={"title": "防火墙"},
        untitled="别的内容。" * 50,
    )
    write(folder, pages)
    write(folder, [Document(9, f"{A}/backwards", "墙火防")], deleted=[2])
    index = open_dir(folder.index)
    with index.searcher() as searcher:
        hits = searcher.search(QueryParser("chars", index.schema).parse(typed))
        assert sorted(hit["url"] for hit in hits) == [f"{A}/{name}" for name in expected.split()]


def add(path):
    with open_dir(path).writer() as writer:
        writer.add_document(url=f"{A}/foreign", title="防火墙")


def delete(path):
    open_dir(path).delete_by_term("title", "墙")


def optimize(path):
    open_dir(path).optimize()


def overwrite(path):
    create_in(path, open_dir(path).schema.copy())


@pytest.mark.parametrize("mend", ["crawl", "reindex"])
@pytest.mark.parametrize("change", [add, delete, optimize, overwrite])
def test_a_change_from_outside_is_named_and_mended(imported, folder, run, found, change, mend):
    for n in range(2):
        imported({"url": f"{A}/{n}", "title": f"防火墙{n}"})
    change(folder.index)
    assert "changed by another program" in run("search", "防火墙", status=1).err
    if mend == "crawl":
        sync.sync_all(folder)
    else:
        run("reindex")
    assert sorted(found("防火墙")) == [f"{A}/0", f"{A}/1"]
    assert not list(folder.index.glob("*.seg"))
