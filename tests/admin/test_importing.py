import json
from datetime import datetime

import pytest

from seospider import InputError, Inspector
from seospider.admin.dates import parse_date
from seospider.admin.importing import import_records
from tests.sites import html, prose

A = "http://a.cn"
PAGES = [{"url": f"{A}/{n}", "title": f"第{n}篇", "text": "共同的正文"} for n in (1, 2)]


@pytest.fixture
def load(folder, tmp_path):
    def load(text):
        (tmp_path / "pages.json").write_text(text, "utf-8")
        outcome = import_records(tmp_path / "pages.json", folder.path)
        done = outcome.added + outcome.changed + outcome.unchanged
        return done, [problem.partition(", ")[2] for problem in outcome.problems]

    return load


def lines(*records):
    return "\n".join(map(json.dumps, records))


@pytest.mark.parametrize("text", [{}, {"text": None}, {"text": ""}, {"text": " \n"}])
def test_a_record_without_text_erases_none(simulation, load, found, text):
    simulation.site(A, {"/": html("首页", f"抓取的正文{prose(1)}")})
    simulation.crawl(A)
    bare = [{"url": url, "title": "只有标题"} | text for url in ("a.cn", f"{A}/1", f"{A}/new")]
    assert load(lines(PAGES[0], *bare)) == (3, [])
    assert [sorted(found(f'"{words}"')) for words in ("抓取的正文", "共同的正文", "只有标题")] == [
        [f"{A}/"],
        [f"{A}/1"],
        [f"{A}/", f"{A}/1", f"{A}/new"],
    ]


def test_an_export_imports_back_though_a_page_has_only_the_sites_template(simulation, load, folder):
    notice = prose("everywhere")
    pages = {f"/{n}": html(f"第{n}篇", f"{prose(n)}</p><p>{notice}") for n in range(20)}
    simulation.site(
        A, pages | {"/": html("首页", links=[*pages, "/0x"]), "/0x": html("空", notice)}
    )
    simulation.crawl(A)
    simulation.index()
    exported = list(Inspector(folder.path).pages())
    assert load(lines(*exported)) == (22, [])
    assert [p["text"] for p in Inspector(folder.path).pages()] == [p["text"] for p in exported]


@pytest.mark.parametrize("indent", [None, 2])
def test_a_file_may_be_one_array(load, found, indent):
    done, [problem] = load("\n" + json.dumps([PAGES[0], 7, PAGES[1]], indent=indent))
    assert (done, problem[:6], len(found("intitle:篇"))) == (2, "item 2", 2)


@pytest.mark.parametrize("first", ["[1]", "[]", "[INFO] exported", lines(PAGES)])
def test_a_first_line_in_brackets_is_one_bad_line(load, first):
    done, [problem] = load(f"{first}\n{lines(*PAGES)}")
    assert (done, problem[:6]) == (2, "line 1")


def test_a_broken_array_is_located_and_imports_nothing(load, folder):
    with pytest.raises(InputError, match="line 11"):
        load(json.dumps(PAGES, indent=2)[:-2])
    assert not folder.path.exists()


@pytest.mark.parametrize(
    ("meant", "spellings"),
    {
        "2024-03-05": "2024/3/5|2024.3.5|2024-3-5|2024年3月5日|2024 年 03 月 05 号|２０２４／３／５"
        "|20240305|2024年3月5日 星期二|March 5, 2024|5-Mar-2024",
        "2024-03-05T09:00": "2024年3月5日9时|2024年3月5日 上午9点|2024/3/5 9 am",
        "2024-03-05T00:30": "2024/3/5 12:30 AM|2024/3/5 上午12:30",
        "2024-03-05T15:30": "2024/3/5 15:30|2024.3.5 3:30 PM|2024年3月5日（周二）下午3点30分"
        "|2024年3月5日15：30|20240305T1530",
        "2024-03-05T15:30:07": "2024/3/5 15:30:07|2024年3月5日 15时30分07秒|2024-03-05T15:30:07Z"
        "|2024-03-05T15:30:07.120+08:00|Tue, 05 Mar 2024 15:30:07 +0800",
    }.items(),
)
def test_dates_are_read_as_people_write_them(meant, spellings):
    assert {*map(parse_date, spellings.split("|"))} == {datetime.fromisoformat(meant)}


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("03/05/2024", "its day or its month may come first"),
        ("24/3/5", "only two digits"),
        ("2024年3月", "names no day"),
        (45356, "may count days, seconds or milliseconds"),
        ("1701011200000", "may count days, seconds or milliseconds"),
        ("2024/2/30", "day is out of range"),
        ("2024/3/512:30", "not a date"),
        ("昨天", "not a date"),
    ],
)
def test_an_ambiguous_date_is_refused_with_its_cause(load, typed, cause):
    done, [problem] = load(lines(PAGES[0] | {"published": typed}))
    assert done == 0 and problem.startswith(f"line 1: \"published\": '{typed}'")
    assert cause in problem
