"""`hide` and `boost` in `sites.toml`, which take effect at once."""

import pytest

from seospider import SearchEngine
from seospider.web import create_app
from tests.indexer.stored import article, save
from tests.sites import prose

NEW, OLD, OTHER = "http://jwc.a.cn/1", "http://jwc.a.cn/archive/1", "http://lib.a.cn/1"


@pytest.fixture
def engine(folder):
    save(
        folder,
        {
            NEW: article(f"奖学金{prose(1)}"),
            OLD: article(f"奖学金{prose(2)}", title="麒麟班旧办法", column="旧规章"),
            OTHER: article(f"奖学金{prose(3)}"),
        },
    )
    with SearchEngine(folder.path) as engine:
        yield engine


def scores(engine):
    return {hit.url: hit.score for hit in engine.search("奖学金").hits}


@pytest.mark.parametrize(
    ("rules", "shown"),
    [
        ('["jwc.a.cn/archive/"]\nhide = true', {NEW, OTHER}),
        ('["jwc.a.cn"]\nhide = true', {OTHER}),
        ('["a.cn"]\nhide = true\n["jwc.a.cn/archive/"]\nhide = false', {OLD}),
        ('["jwc.a.cn/arch"]\nhide = true', {NEW, OLD, OTHER}),
    ],
)
def test_hide_acts_on_an_open_engine(engine, folder, rules, shown):
    assert len(scores(engine)) == 3
    (folder.path / "sites.toml").write_text(rules)
    assert set(scores(engine)) == shown


def test_a_hidden_page_shows_nowhere(engine, folder):
    client = create_app(folder.path).test_client()

    def traces():
        return [
            engine.search("麒麟班").total,
            engine.facets("奖学金").columns,
            engine.complete("麒麟"),
            engine.snapshot(OLD),
            "旧规章" in client.get("/?q=奖学金").text,
        ]

    assert all(traces())
    (folder.path / "sites.toml").write_text('["jwc.a.cn/archive/"]\nhide = true')
    assert not any(traces())


def test_the_boost_of_the_longest_key_multiplies_the_score_and_is_explained(engine, folder):
    before = scores(engine)
    rules = '["jwc.a.cn/archive/"]\nboost = 0.1\n["jwc.a.cn"]\nboost = 3'
    (folder.path / "sites.toml").write_text(rules)
    factors = {url: score / before[url] for url, score in scores(engine).items()}
    assert list(factors) == [NEW, OTHER, OLD]
    assert factors == pytest.approx({NEW: 3, OTHER: 1, OLD: 0.1})
    for hit in engine.search("奖学金").hits:
        assert sum(hit.parts.values()) == pytest.approx(hit.score)
