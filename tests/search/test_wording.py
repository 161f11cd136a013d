"""A page is found however its visitor and its author put the same thing."""

from pathlib import Path

import pytest

from seospider.core.text import fold
from seospider.index import analysis


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("138 0013 8000", "13800138000"),
        ("13800138000", "138-0013-8000"),
        ("2350 8219", "022-23508219"),
        ("03月08日", "3月8日"),
        ("2024-03-08", "2024年3月8日"),
        ("葛\U000e0100优", "葛优"),
        ("刘\ue863", "刘䶮"),
        ("寒假", "放寒假"),
        ("寒假", "什么时候放寒假"),
        ("膳食服务", "食堂"),
        ("住房公积金提取", "公积金怎么取出来"),
    ],
)
def test_it_is_a_full_match(engine_of, written, typed):
    results = engine_of(wanted=f"详见 {written} 。", other="什么时候都可以。").search(typed)
    assert (results.hits[0].url, results.full_matches) == ("http://a.cn/wanted", 1)


def test_the_word_as_typed_comes_before_what_the_vocabulary_adds(engine_of):
    assert engine_of(official="餐厅今天停业。", plain="食堂今天停业。").names("食堂") == [
        "plain",
        "official",
    ]


def test_the_vocabulary_is_folded_as_queries_are():
    lists = Path(analysis.__file__).with_name("everyday").glob("*.txt")
    lines = [line for path in lists for line in path.read_text("utf-8").splitlines()]
    entries = [line for line in lines if line and not line.startswith("#")]
    assert len(entries) > 1_000
    assert [line for line in entries if fold(line) != line or line.count(" = ") != 1] == []


def test_an_arrow_makes_a_synonym_work_one_way(engine_of, folder):
    engine = engine_of(slang="小蓝车来了。", official="班车来了。")
    (folder.path / "synonyms.txt").write_text("小蓝车 => 班车", "utf-8")
    assert (engine.names("小蓝车"), engine.names("班车")) == (["slang", "official"], ["official"])


def test_a_pages_address_finds_it_first(engine_of):
    engine = engine_of(wanted="通知", other="见 http://a.cn/wanted 和 http://a.cn/wanted 。")
    assert engine.names("http://a.cn/wanted")[0] == "wanted"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("tu shu guan", "图书馆"), ("图书guan", "图书馆"), ("zhaopin", "招聘"), ("讲学金", "奖学金")],
)
def test_pinyin_and_clear_typos_are_searched_as_meant_despite_stray_hits(engine_of, typed, meant):
    engine = engine_of(
        **{f"p{n}": f"图书馆第{n}次招聘助理，有奖学金。" for n in range(12)},
        stray="Ms Tu 姓金。图书见 zhaopin.a.cn 。",
    )
    results = engine.search(typed)
    assert (results.suggestion, results.corrected) == (meant, True)
    assert results.hits == engine.search(meant).hits
    assert not engine.search(f'"{typed}"').corrected


def test_nonsense_is_not_searched_as_something_else(engine_of):
    results = engine_of(page="图书个个都好。图书馆开门。").search("tushugan")
    assert not results.corrected or results.suggestion == "图书馆"


@pytest.mark.parametrize("typed", ["范伟", "余学军", "期终考试"])
def test_a_name_or_a_real_word_is_not_replaced(engine_of, typed):
    engine = engine_of(**{f"p{n}": f"于学军谈第{n}次期中考试的范围。" for n in range(12)})
    assert not engine.search(typed).corrected


def test_parts_of_two_names_are_not_a_third(engine_of):
    assert engine_of(names="许志强、张志雄").search("张志强").full_matches == 0
