from datetime import datetime, timedelta

import numpy as np
import pytest

from seospider import SearchEngine
from seospider.core.page import Region
from seospider.indexer.pagerank import Graph, pagerank
from tests.sites import html, prose

A = "http://a.cn"
TEXT = f"{prose(1, 3)}这里提到光伏电站。{prose(2, 3)}"


@pytest.mark.parametrize(
    ("part", "advantage"),
    [
        *(
            (zone, {zone: "光伏电站"})
            for zone in ("title", "headings", "emphasis", "keywords", "anchors")
        ),
        ("keywords", {"description": "光伏电站"}),
        ("freshness", {"published": datetime.now() - timedelta(days=3)}),
    ],
)
def test_each_signal_lifts_a_page_and_shows_in_its_parts(engine_of, part, advantage):
    better, plain = (
        engine_of(plain=TEXT, better={"text": TEXT, **advantage}).search("光伏电站").hits
    )
    assert better.url.endswith("better")
    assert better.parts[part] > 0 == plain.parts.get(part, 0)
    assert sum(better.parts.values()) == pytest.approx(better.score)


def test_a_whole_word_beats_the_same_characters_inside_another(engine_of):
    assert engine_of(inside="他们和服务员聊天", whole="她们穿和服去聊天").names("和服") == [
        "whole",
        "inside",
    ]


def test_close_words_beat_distant_ones(engine_of):
    engine = engine_of(far=f"光伏，{prose(1)}补贴。", near=f"{prose(1)}补贴，光伏。")
    assert engine.names("光伏 补贴") == ["near", "far"]


@pytest.mark.parametrize(
    "stuffing",
    [
        "光伏电站 " * 60,
        "光伏电站价格，最好的光伏电站，" * 20,
        "光伏电站哪家好请马上联系我们的客服。" * 40,
    ],
    ids=range(3),
)
def test_stuffing_does_not_pay(engine_of, stuffing):
    stuffed = {"title": "光伏电站 " * 8, "keywords": "光伏电站," * 40, "text": stuffing + prose(3)}
    honest = {"title": "光伏电站简介", "text": f"光伏电站把阳光变成电。{TEXT}"}
    assert engine_of(stuffed=stuffed, honest=honest).names("光伏电站") == ["honest", "stuffed"]


@pytest.mark.parametrize("style", ["display:none", "font-size:0", "text-indent:-9999px"])
def test_hidden_text_does_not_pay(simulation, found, style):
    hidden = f'{prose(1)}<span style="{style}">光伏电站</span>'
    simulation.site(A, {"/": html("甲", hidden, ["/honest"]), "/honest": html("乙", TEXT)})
    simulation.crawl(A)
    simulation.index()
    assert found("光伏电站") == [f"{A}/honest"]


def test_anchor_text_that_arrives_later_finds_its_target(simulation, found):
    simulation.site(
        A, {"/": html("首页", links=["/p"]), "/p": html("乙", links=[("/", "光伏门户")])}
    )
    for _ in range(2):
        simulation.crawl(A, max_pages=1)
        simulation.index()
    assert f"{A}/" in found("光伏门户")


def test_authority_breaks_ties_but_lifts_no_weak_match(simulation, folder):
    fans = {f"/fan{n}": html(f"友{n}", links=["/popular", "/weak"]) for n in range(4)}
    paid = {
        f"/ad{n}": html(f"告{n}", footer='<a rel=nofollow href="/lonely">链接</a>')
        for n in range(6)
    }
    pages = {
        "/lonely": html("甲", f"{prose(5)}光伏电站。"),
        "/popular": html("乙", f"{prose(6)}光伏电站。"),
        "/weak": html("丙", f"{prose(7)}一座电站。"),
        **fans,
        **paid,
    }
    simulation.site(A, {"/": html("首页", links=pages), **pages})
    simulation.crawl(A)
    simulation.index()
    hits = SearchEngine(folder.path).search("光伏电站").hits
    assert [hit.url.removeprefix(A) for hit in hits] == ["/popular", "/lonely", "/weak"]
    assert hits[0].parts["authority"] > hits[1].parts["authority"]


def test_a_link_on_every_page_counts_for_less_than_a_few_chosen_ones():
    everywhere = [(page, 0) for page in range(2, 40)]
    chosen = [(page, 1) for page in range(2, 6)]
    links = [(0, 0, Region.ASIDE), (1, 1, Region.CONTENT)]  # chunk, target and region
    columns = (*np.array(everywhere + chosen, np.int32).T, *np.array(links, np.int32).T)
    ranks = pagerank(Graph(np.zeros(40, np.int32), *columns))
    assert ranks[1] > ranks[0] > ranks[2]
    assert ranks.mean() == pytest.approx(1)
