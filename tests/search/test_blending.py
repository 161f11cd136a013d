from datetime import datetime, timedelta

import pytest


def aged(days, title):
    return {"title": title, "published": datetime.now() - timedelta(days=days)}


@pytest.fixture
def engine(engine_of):
    return engine_of(
        home={"title": "青岚大学 - 首页", "page_type": "home"},
        guide={"title": "青岚大学招生简章"},
        file={"title": "招生简章", "filetype": "pdf"},
        software={"title": "软件下载"},
        old=aged(400, "运动会闭幕"),
        new=aged(30, "运动会开幕"),
        library={
            "title": "图书馆",
            "images": (("http://a.cn/1.jpg", "图书馆夜景"), ("http://a.cn/2.jpg", "食堂")),
        },
        secret={"title": "内部材料", "archivable": False},
        **{f"storm{n}": aged(n, f"台风预警第{n}号") for n in range(4)},
    )


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("招生简章 下载", {"documents": ["file"]}),
        ("最新 运动会", {"news": ["new", "old"]}),
        ("台风", {"news": ["storm0", "storm1", "storm2"]}),
        ("青岚大学", {"site": ["home"]}),
        ("青岚大学官网", {"site": ["home"]}),
        ("图书馆 照片", {"pictures": ["library"]}),
        *((query, {}) for query in ("运动会", "图书馆", "大学", "招生", "软件下载", "鳄鱼 图片")),
    ],
)
def test_only_a_query_that_calls_for_a_block_gets_one(engine, query, expected):
    blocks = engine.search(query).blocks
    assert {b.kind: [hit.url.rpartition("/")[2] for hit in b.hits] for b in blocks} == expected
    assert engine.search(query, page=2).blocks == []


def test_pictures_are_chosen_by_their_own_labels(engine):
    [block] = engine.search("图书馆图片").blocks
    assert [(picture.url, picture.label) for picture in block.pictures] == [
        ("http://a.cn/1.jpg", "图书馆夜景")
    ]


def test_facets_count_what_the_filters_find(engine):
    facets = engine.facets("招生")
    assert (facets.sites, facets.filetypes) == ({"a.cn": 2}, {"html": 1, "pdf": 1})
    assert engine.names("招生", site="a.cn", filetype="pdf") == ["file"]


def test_a_snapshot_is_kept_unless_the_page_says_noarchive(engine):
    assert engine.snapshot("http://a.cn/guide").title == "青岚大学招生简章"
    assert engine.snapshot("http://a.cn/secret") is engine.snapshot("http://b.cn/") is None
