import random

import pytest

from seospider.core.errors import InputError
from tests.indexes import write

PAGES = {
    "wall": {"title": "防火墙入门", "text": "Set up firewall policies. 修改配置文件之后重启。"},
    "king": {"title": "乾隆皇帝", "text": "著名的历史人物。"},
    "bone": {"text": "骨折手术以后的护理。牛奶价格。", "filetype": "pdf"},
    "unread": {"title": "机密档案", "anchors": "秘密计划", "address_only": True},
}


@pytest.fixture
def engine(engine_of):
    return engine_of(**PAGES)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("防火强", "防火墙"),
        ("配值文件", "配置文件"),
        ("配子文件", "配置文件"),  # z for zh
        ("fanghuoqiang", "防火墙"),
        ("fang huo qiang", "防火墙"),
        ("fhq", "防火墙"),
        ("防火qiang", "防火墙"),
        ("firewal", "firewall"),
        ("polcies", "policies"),  # not its stem
        ("qianlong", "乾隆"),  # not as it is folded
        ("zhuming", "著名"),
        ('防火强  -配值 "重启"\u3000site:a.cn', '防火墙  -配值 "重启"\u3000site:a.cn'),
        ("… ＦＨＱ Set", "… 防火墙 Set"),
    ],
)
def test_a_typo_is_corrected_from_a_single_mention(engine, typed, meant):
    assert engine.search(typed).suggestion == meant


@pytest.fixture
def campus(engine_of):
    """Most words have a rival that could be spelt with the same letters."""
    words = (
        "了解，了解，料结，长期，长期，唱起，厦门，霞满，霞满，银行，银行，银行，银杏，重庆，重置，"
        "绿色，策略，女生，律师，路试，山西，陕西，西安，先，先，宿舍楼，招生，我们，行业，行为，行为，"
        "防火墙，配置，将会，将会，强调，图书馆，开放，核酸，不忘初心 牢记使命"
    )
    return engine_of(words=words, english="Mr Fang, Ms Huo and Dr Qiang. He said: linux man pages.")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("liaojie", "了解"),
        ("changqi", "长期"),
        ("xiamen", "厦门"),
        ("yinhang", "银行"),
        ("yinxing", "银杏"),
        ("chongzhi", "重置"),  # which the table of words lacks
        ("yh", "银行"),
        ("银航", "银行"),
        ("虫庆", "重庆"),
        *(
            (typed, "绿色")
            for typed in ("lüse", "lvse", "luse", "LǛSÈ", "lu\u0308se\u0300", "lv4se4")
        ),
        *((typed, "策略") for typed in ("celüe", "celue", "celve")),
        ("nüsheng", "女生"),
        ("lüshi", "律师"),
        ("shānxī", "山西"),
        ("shǎnxī", "陕西"),
        ("shan1 xi1", "山西"),
        ("shan3xi1", "陕西"),
        ("wo3men", "我们"),
        ("2024zhaosheng", "2024招生"),
        *((typed, "西安") for typed in ("xi'an", "Xi’an", "xi an", "xian")),
        ("tu-shu-guan", "图书馆"),
        ("tusuguan", "图书馆"),
        ("fanghuoqiangpeizhi", "防火墙配置"),
        ("fang huo qiang pei zhi", "防火墙 配置"),
        ("fang huo qiang", "防火墙"),  # though a page has each syllable
        ("linux fang\u2006huo\u2006qiang", "linux 防火墙"),
        ("防火 qiang", "防火墙"),
        ("tu 书馆", "图书馆"),
        ("图书馆 kaifang", "图书馆 开放"),
        ("buwangchuxinlaojishiming", "不忘初心牢记使命"),
    ],
)
def test_pinyin_is_read_by_words_however_it_is_typed(campus, typed, meant):
    assert campus.search(typed).suggestion == meant


@pytest.mark.parametrize(
    "typed", ["he said", "man he", "Dr Qiang", "招生 he", "sushelou2", "fanghuoqiangeyu"]
)
def test_english_codes_and_absent_words_are_not_converted(campus, typed):
    assert campus.search(typed).suggestion is None


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("fang huo qiang", "防火墙"),
        ("fang\u2006huo\u2006q", "防火墙"),
        ("fang'huo", "防火墙"),
        ("f h q", "防火墙"),
        ("FANG2 HUO3 q", "防火墙"),
        ("防火 qiang", "防火墙"),
        ("linux fang huo q", "linux 防火墙"),
        ("fang huo qiang pei zh", "防火墙配置"),
        ("fanghuoqiangpeizh", "防火墙配置"),
        ("图书馆 kaif", "图书馆 开放"),
        ("man pa", "man pages"),
        ("linux sai", "linux said"),
        ("lǜsè", "绿色"),
        ("xi'a", "西安"),
        ("hang", "行业"),
    ],
)
def test_pinyin_is_completed_across_its_spaces(campus, typed, first):
    assert campus.complete(typed)[0] == first


def test_a_word_is_preferred_even_if_folding_changes_it(engine_of):
    engine = engine_of(page="著名，著名，注明")
    assert engine.search("zhuming").suggestion == "著名"


def test_a_completion_is_read_as_it_was_typed(campus):
    assert "行为" not in campus.complete("hang")
    assert "将会" not in campus.complete("qiang")
    assert "重庆" in campus.complete("cq")
    assert campus.complete("fang huo qiang") == ["防火墙"]


def test_a_word_that_could_start_the_pinyin_may_also_stand_alone(campus):
    assert {"核酸", "He said"} <= set(campus.complete("he s"))
    assert {"防火墙", "防火 强调"} <= set(campus.complete("防火 qiang"))


def test_a_look_alike_is_corrected_once_the_text_is_common(engine_of):
    engine = engine_of(**{f"p{n}": f"第{n}位历史人物" for n in range(20)})
    assert engine.search("历史人吻").suggestion == "历史人物"


@pytest.mark.parametrize("typed", ["防火墙", "firewalls", "乾隆", "鳄鱼睫毛膏", '"防火强"', ""])
def test_right_absent_and_quoted_text_is_left_alone(engine, typed):
    results = engine.search(typed)
    assert (results.suggestion, results.corrected) == (None, False)


def test_pinyin_is_searched_as_what_it_means_unless_the_visitor_insists(engine_of):
    engine = engine_of(**PAGES, other="文件")
    results = engine.search("fanghuoqiang")
    assert (results.query, results.corrected) == ("fanghuoqiang", True)
    assert results.hits == engine.search("防火墙").hits != []
    results = engine.search("文件 lishi")
    assert (results.suggestion, results.corrected) == ("文件 历史", True)
    assert results.hits == engine.search("文件 历史").hits


def test_a_suggestion_has_hits_under_the_filters(engine):
    assert engine.search("niunai", filetype="pdf").suggestion == "牛奶"
    assert engine.search("niunai", filetype="html").suggestion is None
    assert engine.search("niunai", since="2020-01-01").suggestion is None
    assert engine.search("niunai site:b.cn").suggestion is None
    assert engine.search('niunai "没有这句"').suggestion is None


@pytest.mark.parametrize("prefix", ["防火", "fangh", "fh", "防火q"])
def test_words_and_titles_complete_chinese_and_pinyin(engine, prefix):
    assert {"防火墙", "防火墙入门"} <= set(engine.complete(prefix))


def test_completions_are_real_words_after_what_was_typed(engine):
    assert engine.complete("site:a.cn pol") == ["site:a.cn policies"]
    assert "乾隆皇帝" in engine.complete("qianl")
    assert engine.complete("防火", limit=1) == ["防火墙"]
    assert engine.complete(" ") == engine.complete("-防火") == []
    with pytest.raises(InputError, match="limit"):
        engine.complete("防火", limit=0)


def test_unread_pages_and_queries_are_never_offered(engine):
    engine.search("机密文书")
    assert [engine.complete(prefix) for prefix in ("机密", "秘密", "jimi")] == [[], [], []]
    assert engine.search("jimidangan").suggestion is None


def test_a_removed_page_is_forgotten_while_its_segment_remains(engine_of, folder):
    engine = engine_of(**PAGES, padding="别的内容。" * 200)
    tables = list(folder.index.glob("*.ngrams"))
    assert engine.complete("fire") == ["firewall"]
    write(folder, deleted=[0])
    assert list(folder.index.glob("*.ngrams")) == tables
    assert not any(engine.complete(prefix) for prefix in ("防火", "fangh", "fire"))
    assert not any(engine.search(typed).suggestion for typed in ("防火强", "fhq", "firewal"))


def test_whatever_is_suggested_finds_something(engine):
    chance = random.Random(1)
    pieces = [*"防火强墙配值… \"-|'㈱é\u200b\ud800", "fhq", "qiang", "firewal", "site:", "文件"]
    pieces += ["fang", "huo3", "peizhi", "lǜ", "2", "\u0301"]
    suggested = 0
    for _ in range(300):
        typed = "".join(chance.choices(pieces, k=chance.randint(1, 6)))
        if suggestion := engine.search(typed).suggestion:
            suggested += 1
            assert engine.search(suggestion).total
        assert len(engine.complete(typed, 3)) <= 3
    assert suggested > 20
