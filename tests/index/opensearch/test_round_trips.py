"""A search asks the cluster few times, and yet never answers from before the last commit."""

import pytest

from seospider import SearchEngine

pytestmark = pytest.mark.opensearch


@pytest.fixture
def owner(owner_of, proxy):
    owner = owner_of("data", url=proxy.url)
    owner.add("a.cn/1", "a.cn/2", "b.cn/1", title="奖学金申请通知", column="通知公告")
    owner.add("a.cn/3", "b.cn/3", title="校园卡补办", text="校园卡丢失后，请到服务大厅补办。" * 9)
    return owner


@pytest.mark.parametrize(
    ("query", "options"),
    [
        ("奖学金 申请", {}),
        ("饭卡补办", {}),
        ("怎么申请奖学金", {"site": "a.cn"}),
        ('"服务大厅" -奖学金', {"sort": "date"}),
        ("奖学金", {"page": 2, "per_page": 2}),
    ],
)
def test_a_search_takes_three_at_most(owner, proxy, query, options):
    with SearchEngine(owner.folder.path) as engine:
        engine.search("预热")
        proxy.seen.clear()
        results = engine.search(query, facets=True, **options)
    assert results.hits
    assert len(proxy.seen) <= 3


def test_what_an_engine_remembers_does_not_outlive_a_removal(owner):
    with SearchEngine(owner.folder.path) as engine:
        assert engine.snapshot("http://a.cn/1")
        owner.run("remove", "http://a.cn/1")
        assert engine.snapshot("http://a.cn/1") is None
