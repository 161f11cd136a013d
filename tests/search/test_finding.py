import random
import re
from datetime import date, datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from seospider import InputError
from tests.sites import prose


def test_a_quoted_run_finds_exactly_the_pages_that_a_scan_finds(engine_of):
    chance = random.Random(7)
    pieces = [*"的士目地得了中国银行，。（）", " to ", " be ", " not ", " 12 ", " 123 "]
    texts = {f"p{n}": chance.choices(pieces, k=chance.randint(1, 80)) for n in range(120)}
    engine = engine_of(**{name: "".join(text) for name, text in texts.items()})
    for _ in range(400):
        text = chance.choice(list(texts.values()))
        start = chance.randrange(len(text))
        run = "".join(text[start : start + chance.randint(1, 7)])
        scanned = {name for name, other in texts.items() if run in "".join(other)}
        assert set(engine.names(f'"{run}"', per_page=1000)) == scanned


@pytest.fixture
def engine(engine_of):
    return engine_of(
        bank="中国农业发展银行发布年度报告",
        taxi="乘坐的士前往目的地\n换行之后",
        hamlet="To be, or not to be. To be or not to be",
        cpp="用 C++ 编写 firewalls",
        c="用 C 编写，get an apt answer",
        python="安装Python3：apt-get install",
        decree="依据国发〔2024〕12号文件",
        other_decree="依据国发〔2012〕24号文件，2024年执行，共12条",
        shell="运行 dpkg -i 安装 Windows™ 软件包，约3.14兆。京、天气温 -5℃",
        other_shell="dpkg 的 i 选项见第3章第14节，我的猫很好",
        stray="鱼和毛，马克笔，引人深思",
        marx={"title": "马克思传", "text": "一部传记", "published": datetime(2024, 3, 5, 9, 30)},
        film={
            "text": "电影里的马克思",
            "published": datetime(2025, 1, 1),
            "url": "http://news.b.cn:81/影评/film",
        },
        pdf={"text": "马克思研究", "filetype": "pdf"},
    )


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("农业", "bank"),
        ('"的士"', "taxi"),
        ("“目的地 换行”", "taxi"),
        ("to be or not to be", "hamlet"),
        ("请问农业银行的鳄鱼项目在哪里", "bank"),
        ("鳄鱼睫毛膏", ""),
        ("鱼", "stray"),
        ("C++", "cpp"),
        ("firewall", "cpp"),
        ('"firewall"', ""),
        ("python 3", "python"),
        ('"国发[2024]12号"', "decree"),
        ("马克思", "marx film pdf"),
        ("马克思 -电影", "marx pdf"),
        ('马克思　－"传记" -filetype:PDF', "film"),
        ("农业 | 的士", "bank taxi"),
        ('"农业"｜"的士" 银行', "bank"),
        ("马克思 site:B.cn", "film"),
        ("site：https://news.b.cn:81/影评/", "film"),
        ("马克思 site:b.cn site:a.cn", "marx film pdf"),
        ("马克思 site:s.b.cn", ""),
        ("inurl:影评", "film"),
        ("intitle:马克思", "marx"),
        ("马克思 filetype:pdf", "pdf"),
        ("windows", "shell"),
        ("dpkg -i", "shell"),
        ("dpkg -选项", "shell"),
        ("-5℃", "shell"),
        ("3.14", "shell"),
        ("京、天", "shell"),
        ("猫粮", ""),
        ("猫和狗", "other_shell"),
        ("马克思site:(b.cn)，", "film"),
        ("马克思 -（电影）", "marx pdf"),
        ("http cn", ""),
        ("-农业", ""),
        ("", ""),
    ],
)
def test_what_a_query_finds(engine, query, expected):
    assert sorted(engine.names(query)) == sorted(expected.split())


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("apt-get", "python"),
        *((f"国发{a}2024{b}12号", "decree") for a, b in ("[]", "（）", "【】")),
    ],
)
def test_mixed_text_puts_the_exact_page_first(engine, query, best):
    assert engine.names(query)[0] == best


def test_dates_filter_and_sort(engine):
    assert engine.names("马克思", sort="date") == ["film", "marx", "pdf"]
    assert engine.names("马克思", until=date(2024, 3, 5)) == ["marx"]
    assert engine.names("马克思", since="2024-03-06") == ["film"]


@pytest.mark.parametrize(
    "options",
    [
        {"page": 0},
        {"per_page": 0},
        {"sort": "size"},
        {"since": "昨天"},
        {"since": "2025-01-01", "until": "2024-01-01"},
    ],
)
def test_a_bad_argument_is_refused(engine, options):
    with pytest.raises(InputError):
        engine.search("马克思", **options)


@pytest.mark.parametrize(
    ("method", "arguments"),
    [
        *(("search", {"query": wrong}) for wrong in (None, 2024, b"x", ["学校"])),
        *(
            ("search", {"query": "学校", name: wrong})
            for name in ("page", "per_page")
            for wrong in ("1", 1.0, None)
        ),
        *(
            (method, {"query": "学校", name: wrong})
            for method in ("search", "facets")
            for name in ("since", "until", "site", "filetype", "sort", "address_only", "forbidden")
            for wrong in (2024.0, [1])
        ),
        ("search", {"query": "学校", "since": 2024}),
        ("complete", {"prefix": None}),
        ("complete", {"prefix": "学", "limit": "8"}),
        ("snapshot", {"url": b"http://a.cn/"}),
        ("record_click", {"url": None}),
    ],
)
def test_an_argument_of_the_wrong_type_is_named(engine_of, method, arguments):
    with pytest.raises(InputError, match=f"^{[*arguments][-1]} must be"):
        getattr(engine_of(page="学校"), method)(**arguments)


def test_total_is_what_can_be_paged_through(engine_of):
    engine = engine_of(**{f"p{n}": prose(n % 20, 2) for n in range(60)})
    total = engine.search("学校 发展").total
    paged = [name for page in range(1, 12) for name in engine.names("学校 发展", page, 7)]
    assert 7 < total == len(paged) == len(set(paged))


SYNTAX = [
    *'"“”|-:（*\\ \n\0\ud800…😀\u0301',
    "site:",
    "inurl:",
    "intitle:",
    "filetype:",
    "马克思",
    "的",
    "c++",
    "y",
]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=400)
@given(st.lists(st.sampled_from(SYNTAX) | st.text(max_size=3), max_size=12).map("".join))
def test_no_query_raises(engine, query):
    results = engine.search(query)
    assert len(results.hits) == min(results.total, 10)


@pytest.mark.parametrize(
    ("text", "query", "marked"),
    [
        ("获奖学生领取奖学金", "奖学金", ["奖学金"]),
        ("……讀《馬克思傳》", "马克思", ["馬克思"]),
        ("依据国发〔2024〕12号文件", "国发[2024]12号", ["国发〔2024〕12号"]),
        ("Two Libraries, one ＳＳＨ key, no sshd", "library ssh", ["Libraries", "ＳＳＨ"]),
        ("To be or\nnot to be", '"or not to"', ["or not to"]),
        (
            f"防火墙。{prose(1, 20)}这里讲防火墙的配置。{prose(2, 20)}",
            "防火墙 配置",
            ["防火墙", "配置"],
        ),
    ],
    ids=range(6),
)
def test_the_best_passage_has_whole_matches_marked_in_its_own_characters(
    engine_of, text, query, marked
):
    [hit] = engine_of(page=text).search(query).hits
    assert [hit.snippet[start:end] for start, end in hit.highlights] == marked
    assert re.findall("<mark>(.*?)</mark>", hit.snippet_html) == marked


def test_html_snippets_are_escaped(engine_of):
    [hit] = engine_of(page={"title": "<b>标题", "text": "<script>脚本&"}).search("脚本").hits
    assert (hit.title_html, hit.snippet_html) == (
        "&lt;b&gt;标题",
        "&lt;script&gt;<mark>脚本</mark>&amp;",
    )
