"""The index follows the text analysis that is installed."""

import json
import os
import shutil
from pathlib import Path

import msgspec
import opencc
import pytest

from seospider import SearchEngine, SeospiderError
from seospider.index.opening import open_index
from seospider.index.whoosh import contents as table_of_contents
from seospider.indexer.opening import open_store
from tests.conftest import ROOT
from tests.folders import contents, run_read_only
from tests.sites import html

A = "http://a.cn"


def restamp(folder, **changes):
    """Commit as another version of seospider would."""
    version = msgspec.structs.replace(table_of_contents.current_version(), **changes)
    with open_index(folder).writer() as writer, pytest.MonkeyPatch.context() as patch:
        patch.setattr(table_of_contents, "current_version", lambda: version)
        writer.commit(writer.checkpoint.revision)


@pytest.fixture
def other_opencc(tmp_path):
    """The environment for an OpenCC whose `t2s` has other tables: it leaves 電 as it is."""
    package = tmp_path / "packages/opencc"
    ignored = shutil.ignore_patterns("bin", "include", "lib*")
    shutil.copytree(Path(opencc.__file__).parent, package, ignore=ignored)
    tables = package / "clib/share/opencc"
    shutil.copy(tables / "HKVariants.ocd2", tables / "TSCharacters.ocd2")
    return {"PYTHONPATH": os.pathsep.join([str(package.parent), str(ROOT)])}


def test_other_tables_rebuild_the_index_and_cut_its_words_again(cli, serve, other_opencc):
    def search(**options):
        result = cli.run("search", "--json", "電子資源", **options)
        return json.loads(result.stdout)["hits"], result.stderr

    cli.crawl(serve({"/": html("图书馆", "本馆的電子資源可以在校外访问。")}).url)
    [before], _ = search()
    [hit], notice = search(env=other_opencc)
    assert "Rebuilding the index" in notice
    assert hit["parts"]["words"] > 0
    assert search(env=other_opencc) == ([hit], "")
    assert search()[0] == [before]


@pytest.mark.parametrize("change", [{"format": 1}, {"analysis": 0}, {"fields": 0}])
def test_an_outdated_index_is_rebuilt_but_not_in_a_read_only_folder(
    imported, folder, found, change
):
    imported({"url": A, "title": "防火墙"})
    restamp(folder, **change)
    before = contents(folder)
    assert "Run `seospider status`" in run_read_only(folder, "search", "防火墙").stderr
    assert contents(folder) == before
    assert found("防火墙") == [f"{A}/"]


def test_an_open_engine_does_not_search_an_index_of_another_analysis(imported, folder):
    imported({"url": A, "title": "防火墙"})
    with SearchEngine(folder.path) as engine:
        restamp(folder, analysis=0)
        with pytest.raises(SeospiderError, match="start this program again"):
            engine.search("防火墙")


def test_a_newer_index_is_refused_untouched(imported, folder):
    imported({"url": A, "title": "防火墙"})
    restamp(folder, format=99)
    before = contents(folder)
    with pytest.raises(SeospiderError, match="newer"):
        open_store(folder)
    assert contents(folder) == before
