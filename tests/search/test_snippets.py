import random
from dataclasses import asdict

import pytest

from seospider import SearchEngine
from tests.indexes import engine_of
from tests.sites import html, prose

A = "http://a.cn"
TRAIL = "<div class=crumb>当前位置：<a href=/>首页</a> &gt; 后勤保障 &gt; 联系方式</div>"
MENU = "<ul class=nav><li><a href=/a>鳄鱼馆</a><li><a href=/b>食堂</a><li><a href=/c>宿舍</a></ul>"
TEXT = f"急诊：2350 1120。{prose(1)}"


@pytest.fixture
def engine(simulation, folder):
    page = (
        f"<title>联系方式</title>{MENU}{TRAIL}<h1>联系方式</h1><div class=text><p>{TEXT}</div>"
        "<footer>监督热线：2350 8888</footer>"
    )
    simulation.site(A, {"/": html("首页", links=["/1"]), "/1": page})
    simulation.crawl(A)
    simulation.index()
    with SearchEngine(folder.path) as engine:
        yield engine


@pytest.mark.parametrize("query", ["联系方式", "后勤保障", '"鳄鱼馆"'])
def test_a_snippet_is_never_a_trail_or_a_menu(engine, query):
    [hit] = [hit for hit in engine.search(query).hits if hit.url == f"{A}/1"]
    assert hit.snippet.startswith("急诊：2350 1120。")


def test_other_side_text_is_shown_where_only_it_has_the_words(engine):
    [hit] = engine.search("监督热线").hits
    assert "<mark>监督热线</mark>：2350 8888" in hit.snippet_html


def test_leaving_out_the_parts_changes_nothing_else(engine):
    [whole], [bare] = (engine.search("急诊", parts=parts).hits for parts in (True, False))
    assert sum(whole.parts.values()) == pytest.approx(whole.score)
    assert asdict(bare) == asdict(whole) | {"parts": {}}


def test_a_snippet_is_the_pages_own_characters_however_they_fold(folder):
    chance, odd = random.Random(0), "…㎡①™ﬁＡ𠮷學，。 \u00ad"
    pages = {}
    for n in range(40):
        before, after = ("".join(chance.choices(odd + prose(n, 1), k=k)) for k in (n * 9, 200))
        pages[f"p{n}"] = " ".join(f"{before}，鱷魚𠮷館，{after}".split())
    for query in ("鳄鱼𠮷馆", '"鳄鱼𠮷馆"'):
        hits = engine_of(folder, **pages).search(query, per_page=40).hits
        assert len(hits) == 40
        for hit in hits:
            assert hit.snippet.strip("…") in pages[hit.url.rpartition("/")[2]]
            assert "鱷魚𠮷館" in [hit.snippet[start:end] for start, end in hit.highlights]
