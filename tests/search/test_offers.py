"""Cards, other searches, and what is never suggested."""

from datetime import date, timedelta

import pytest

CARD = """[[card]]
queries = ["选课", "校园卡 挂失", "公积金"]
title = "网上选课"
links = { "在线办理" = "https://ehall.b.cn/#/xk" }
"""
PAGES = {
    "guide": {"title": "选课指南", "text": "选课分两轮。", "genre": "service"},
    "first": {"title": "关于选课平台的通知"},
    "second": {"title": "选课平台：维护公告"},
    "library": {"url": "http://lib.a.cn/1", "title": "选书活动", "text": "选书"},
}


@pytest.fixture
def engine(engine_of):
    return engine_of(**PAGES)


def write(folder, name, text, encoding="utf-8"):
    (folder.path / name).write_text(text, encoding)


def titles(engine, query, **options):
    return [card.title for card in engine.search(query, **options).cards]


def test_a_card_is_for_queries_that_have_its_words_whole(engine, folder):
    write(folder, "cards.toml", CARD, "gbk")
    wanted = ["选课", "網上選課時間", '"选课"', "xuanke", "挂失我的校园卡", "住房公积金"]
    others = ["候选课程", "系统 -选课", "校园卡", ""]
    assert [query for query in wanted + others if titles(engine, query)] == wanted
    assert engine.search("选课").cards[0].links == {"在线办理": "https://ehall.b.cn/#/xk"}
    assert titles(engine, "选课", page=2) == []


@pytest.mark.parametrize(("days", "shown"), [(0, ["网上选课"]), (-1, [])])
def test_a_card_is_shown_until_its_last_day(engine, folder, days, shown):
    write(folder, "cards.toml", f"{CARD}until = {date.today() + timedelta(days)}")
    assert titles(engine, "选课") == shown


def test_a_sites_card_is_only_for_searches_within_it(engine, folder):
    write(folder, "cards.toml", f'{CARD}site = "www.lib.a.cn"')
    sites = ("lib.a.cn", ["b.cn", "http://lib.a.cn/"], None, "a.cn")
    assert [len(titles(engine, "选课", site=site)) for site in sites] == [1, 1, 0, 0]


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (CARD.replace("https://ehall.b.cn/", "javascript:alert(1)"), "http or https"),
        (CARD.replace('"网上选课"', "“网上选课”"), "quotes"),
        (CARD.replace("links", "link"), "link is none of"),
        (f'{CARD}until = "九月"', "2027-09-30"),
    ],
)
def test_a_mistake_costs_only_its_card_and_is_named(engine, folder, caplog, mistake, cause):
    write(folder, "cards.toml", f"{CARD}\n{mistake}")
    assert titles(engine, "选课") == ["网上选课"]
    assert "the card at line 6" in caplog.text and cause in caplog.text


def test_a_pin_ignores_particles_but_not_parts_of_words(engine, folder):
    write(folder, "pins.txt", "图书借阅, 目标 = http://a.cn/guide")
    assert [engine.names(query) for query in ("图书的借阅", "目的标")] == [["guide"], []]


def test_related_searches_come_from_titles_and_have_hits(engine):
    related = engine.search("选课", related=True).related
    assert {*related} >= {"选课指南", "选课平台"}
    assert all(engine.search(query).full_matches for query in related)


def test_with_no_hits_there_is_something_to_try(engine):
    assert engine.search('"选课维护"', related=True).related == ["选课维护", "选课指南"]
    assert engine.search('"鳄鱼门票"', related=True).related == ["选课指南"]


def test_the_owners_hot_searches_are_those_that_lead_somewhere(engine, folder):
    write(folder, "cards.toml", CARD)
    write(folder, "hot.txt", "鳄鱼\n选书，公积金\n维护\n")
    assert engine.hot_searches() == ["选书", "公积金", "维护"]
    assert engine.hot_searches("lib.a.cn") == ["选书", "公积金"]


def test_a_blocked_word_is_never_offered_but_is_still_found(engine, folder):
    def offered():
        related, typo = engine.search("平台", related=True), engine.search("xuanke")
        return [related.related, typo.suggestion, engine.complete("选"), engine.hot_searches()]

    assert all("选课" in str(each) for each in offered())
    write(folder, "blocked.txt", "選 課")
    assert "选课" not in str(offered()) and "选书" in engine.complete("选")
    assert engine.search("选课").total == 3


def test_completions_keep_to_the_chosen_sites(engine):
    assert engine.complete("选", site="lib.a.cn") == ["选书", "选书活动"]
    assert engine.complete("xuanke", site=["lib.a.cn", "b.cn"]) == []


def test_blocked_words_may_share_a_line_and_are_not_named_as_synonyms(engine, folder):
    write(folder, "synonyms.txt", "抢课 = 选课")
    assert engine.search("抢课").synonyms == ("选课",)
    write(folder, "blocked.txt", "选书 选课")
    assert (engine.search("抢课").synonyms, engine.complete("选")) == ((), [])


def test_a_site_with_no_guides_still_has_something_to_try(engine):
    assert engine.search("鳄鱼", site="lib.a.cn", related=True).related == ["选书活动"]
