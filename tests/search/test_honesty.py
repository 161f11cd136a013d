"""Totals, counts and partial hits mean what they say."""

import random
from datetime import datetime

import pytest

from seospider import SearchEngine
from tests.indexer.stored import article, save
from tests.sites import WORDS, prose


def notices(count, title, year):
    page = {"published": datetime(year, 1, 1)}
    return {f"{year}-{n}": page | {"title": f"{title}{n}"} for n in range(count)}


def test_with_plenty_of_full_matches_a_common_word_makes_no_hit(engine_of):
    engine = engine_of(**notices(10, "奖学金评选通知", 2020), **notices(30, "放假通知", 2024))
    results = engine.search("奖学金 通知", sort="date", per_page=50)
    assert {hit.title[:3] for hit in results.hits} == {"奖学金"}
    assert (results.total, results.full_matches) == (10, 10)


def test_without_any_the_partial_ones_are_hits_and_name_what_they_lack(engine_of):
    engine = engine_of(both="图书馆的规定", one="宠物")
    results = engine.search("圖書館的 Cats 规定")
    assert [hit.missing for hit in results.hits] == [("Cats",)]
    assert (results.total, results.full_matches) == (1, 0)
    assert {hit.missing for hit in engine.search("圖書館 宠物").hits} == {("圖書館",), ("宠物",)}


def test_a_plural_a_synonym_and_a_pin_lack_nothing(engine_of, folder):
    engine = engine_of(bus="班车 timetables", pinned="其他")
    (folder.path / "pins.txt").write_text("校车 timetable = http://a.cn/pinned", "utf-8")
    assert [hit.missing for hit in engine.search("校车 timetable").hits] == [(), ()]


def test_a_filter_that_leaves_nothing_is_told_apart_and_not_corrected(engine_of):
    engine = engine_of(page="防火强度", file={"text": "防火墙。" * 9, "filetype": "pdf"})
    results = engine.search("防火强", filetype="doc")
    assert (results.total, results.corrected) == (0, False)
    assert results.unfiltered == engine.search("防火强").total > 0


@pytest.mark.parametrize("seed", range(3))
def test_every_count_is_the_total_that_choosing_it_gives(folder, seed):
    chance = random.Random(seed)
    hosts = ["a.cn", "lib.a.cn", "a.cn:81", *(f"s{n}.b.cn" for n in range(11))]
    pages = {
        f"http://{chance.choice(hosts)}/{n}": article(
            prose(n % 50, 8),  # so that most are reprinted
            title=prose(n % 50)[:6],
            filetype=chance.choice(["html", "doc", "docx"]),
            column=chance.choice(["新闻", "通知"]),
            fields=(("效力", chance.choice(["有效", "失效"])),) * (n % 4 == 0),
        )
        for n in range(120)
    }
    save(folder, pages)
    engine, query = SearchEngine(folder.path, log=False), " ".join(chance.sample(WORDS, 2))
    assert any(hit.duplicates for hit in engine.search(query).hits)
    assert len(engine.facets(query).sites) > 10
    for given in ({}, {"column": "新闻"}, {"site": "a.cn", "fields": {"效力": "有效"}}):
        facets = engine.search(query, facets=True, **given).facets
        counts = {"site": facets.sites, "filetype": facets.filetypes, "column": facets.columns}
        choices = [({name: value}, n) for name in counts for value, n in counts[name].items()]
        choices += [({"fields": {"效力": v}}, n) for v, n in facets.fields.get("效力", {}).items()]
        for choice, count in choices:
            assert engine.search(query, **given | choice).total == count, (given, choice)


def test_a_title_with_the_main_word_stays_a_hit(engine_of):
    briefs = {f"n{n}": "居住证办理流程更快了" for n in range(12)}
    engine = engine_of(guide={"title": "居住证申领指南"}, other={"title": "办理须知"}, **briefs)
    assert {*engine.names("居住证办理流程", per_page=20)} == {"guide", *briefs}


def test_alternatives_find_no_more_than_each_does(engine_of):
    engine = engine_of(**notices(10, "推荐免试", 2020), **notices(9, "好书推荐", 2024), aid="低保")
    assert engine.search("保研 | 低保").total == engine.search("保研").total + 1 == 11


def test_a_filter_is_blamed_when_it_leaves_a_correction_no_hit(engine_of):
    results = engine_of(page="公安局地址").search("gonganju", filetype="pdf")
    assert (results.total, results.suggestion, results.unfiltered) == (0, None, 1)
