import random
import re

import pytest
from whoosh.index import open_dir

from seospider import SearchEngine
from seospider.admin.reindexing import reindex
from seospider.index.analysis.words import Segmenter, UserWord, use_library
from seospider.indexer import sync
from tests.conftest import ROOT
from tests.sites import html

A = "http://a.cn"


def words(folder):
    with open_dir(folder.index).reader() as reader:
        return set(reader.field_terms("words"))


def test_the_index_notices_a_new_user_dictionary_and_is_rebuilt(imported, folder):
    imported({"url": A, "text": "欢迎来到青岚湖大学城参观"})
    engine = SearchEngine(folder.path)
    before = engine.search("青岚湖大学城").hits
    (folder.path / "userdict.txt").write_bytes(
        "# 地名\r\n青嵐湖大學城 5 ns\r\n".encode("utf-8-sig")
    )
    assert engine.needs_reindex
    assert engine.search("青岚湖大学城").hits == before
    sync.sync_all(folder)
    assert not engine.needs_reindex
    assert "青岚湖大学城" in words(folder)
    assert engine.search("青岚湖大学城").hits[0].parts["words"] > 0


@pytest.mark.usefixtures("either_mode")
def test_a_crawl_cuts_with_the_user_dictionary_and_reindex_without(cli, serve, folder):
    folder.path.mkdir()
    (folder.path / "userdict.txt").write_text("青岚湖大学城")
    cli.crawl(serve({"/": html("首页", "欢迎来到青岚湖大学城参观")}).url)
    assert "青岚湖大学城" in words(folder)
    (folder.path / "userdict.txt").unlink()
    reindex(folder)
    assert "青岚湖大学城" not in words(folder)


@pytest.mark.parametrize("user_words", [0, 200])
def test_rjieba_cuts_as_jieba_does(user_words):
    text = "\n".join(path.read_text("utf-8") for path in ROOT.glob("index/analysis/**/*.txt"))
    runs, draw = sorted(set(re.findall("[一-鿕]{4,}", text))), random.Random(1)
    listed = sorted({run[: draw.randint(2, 4)] for run in draw.sample(runs, user_words)})
    # A frequency of 0 forbids a word. Both then break it up, but a long one not always alike.
    added = tuple(UserWord(w, draw.choice([None, 5, 20000, *[0] * (len(w) == 2)])) for w in listed)
    segmenter, cuts = Segmenter(added), []
    for library in ("jieba", "rjieba"):
        use_library(library)
        cuts.append([(segmenter.cut(run), segmenter.dictionary_words(run)) for run in runs])
    assert len(runs) > 500
    assert cuts[0] == cuts[1]


def test_with_jieba_as_the_segmenter_rjieba_is_never_used(cli, serve, folder, tmp_path):
    (tmp_path / "rjieba.py").write_text("raise SystemExit('rjieba was imported')")
    env = {"PYTHONPATH": str(tmp_path)}
    folder.path.mkdir()
    (folder.path / "settings.toml").write_text('SEGMENTER = "jieba"')
    cli.crawl(serve({"/": html("首页", "欢迎来到大学城参观")}).url, env=env)
    cli.run("reindex", env=env)
    assert "首页" in cli.run("search", "参观大学城", env=env).stdout
    (folder.path / "settings.toml").write_text('SEGMENTER = "jeiba"')
    assert "SEGMENTER must be" in cli.run("search", "参观", status=1).stderr


@pytest.mark.parametrize(
    "line", ["北大 = 北京大学", "北京大学，北大，Peking University", "北大　北京大學"]
)
def test_synonyms_apply_at_once_both_ways_and_to_whole_words(imported, folder, line):
    texts = {"short": "北大招生", "long": "北京大学招生", "other": "鳄鱼保护"}
    imported(*({"url": f"{A}/{name}", "text": text} for name, text in texts.items()))
    engine = SearchEngine(folder.path)
    assert engine.search("北京大学").total == 1
    (folder.path / "synonyms.txt").write_text(line)
    exact, synonym = engine.search("北大").hits
    assert (exact.url, synonym.snippet_html) == (f"{A}/short", "<mark>北京大学</mark>招生")
    assert sum(synonym.parts.values()) == pytest.approx(synonym.score)
    assert [hit.url for hit in engine.search("北京大学").hits] == [f"{A}/long", f"{A}/short"]
    assert (engine.search('"北大"').total, engine.search("北大 | 鳄鱼").total) == (1, 3)
    assert f"{A}/long" not in [hit.url for hit in engine.search("东北大米").hits]


def test_a_bad_synonym_line_is_named_and_the_others_apply(imported, folder, found, caplog):
    imported({"url": f"{A}/1", "text": "班车"})
    (folder.path / "synonyms.txt").write_text("清华 =\n鳄鱼 = 班车")
    assert found("鳄鱼") == [f"{A}/1"]
    assert "synonyms.txt, line 1" in caplog.text


def test_stop_words_apply_at_once_but_not_inside_quotes(imported, folder, found):
    imported({"url": f"{A}/1", "text": "关于停水"}, {"url": f"{A}/2", "text": "关于放假"})
    assert len(found("关于 停水")) == 2
    (folder.path / "stopwords.txt").write_text("有关、关于")
    assert (found("关于 停水"), len(found('"关于"'))) == ([f"{A}/1"], 2)
