"""The page that the visitor wanted comes first."""

from datetime import datetime

import pytest

from seospider import SearchEngine
from seospider.core.page import PageType
from tests.indexer.stored import article, save
from tests.sites import prose

NEWS = "http://news.a.cn"
UNITS = {"hj": "环境科学与工程学院", "hx": "化学学院", "jw": "教务部", "yy": "青岚大学校医院"}
PAGES = {
    **{
        f"http://{host}.a.cn/": article("欢迎", title=name, page_type=PageType.HOME)
        for host, name in UNITS.items()
    },
    **{
        f"{NEWS}/{n}": article(
            f"化学学院和校医院开通电话。{prose(n)}化学学院", title=f"化学学院与校医院{prose(n)[:6]}"
        )
        for n in range(45)
    },
    **{
        f"{NEWS}/zs{year}": article(text, title=f"{year}年招生简章", published=datetime(year, 5, 1))
        for year, text in {2023: "招生简章如下。", 2024: prose(24), 2025: prose(25, 9)}.items()
    },
    "http://yy.a.cn/lx": article("急诊电话：12345678", title="联系我们"),
    f"{NEWS}/sx": article(prose(50), title="数学"),
    f"{NEWS}/js": article("数学竞赛", title="数学竞赛获奖名单"),
    f"{NEWS}/db": article("申请条件如下。", title="最低生活保障"),
    f"{NEWS}/gs": article("请到服务大厅办理。", title="一卡通挂失"),
    f"{NEWS}/301": article("配有钢琴。", title="301教室", published=datetime(2020, 1, 1)),
    f"{NEWS}/502": article("禁止饮食。", title="502教室", published=datetime(2024, 1, 1)),
    f"{NEWS}/gg": article(prose(51), title="最新电话"),
    f"{NEWS}/zmb": article("怎么办，怎么办。", title="下雨了怎么办"),
}


@pytest.fixture
def engine(folder):
    save(folder, PAGES)
    with SearchEngine(folder.path) as engine:
        yield engine


def urls(engine, query, **options):
    return [hit.url for hit in engine.search(query, **options).hits]


@pytest.mark.parametrize(
    ("query", "url", "part"),
    [
        ("化学学院", "http://hx.a.cn/", "home page"),
        ("化學學院官網", "http://hx.a.cn/", "home page"),
        ("环科院", "http://hj.a.cn/", "home page"),
        ("教务处", "http://jw.a.cn/", "home page"),
        ("校医院", "http://yy.a.cn/", "home page"),
        ("校医院电话", "http://yy.a.cn/lx", "unit"),
        ("数学", f"{NEWS}/sx", "whole title"),
        ("招生简章", f"{NEWS}/zs2025", "edition"),
        ("2024招生简章", f"{NEWS}/zs2024", "title"),
        ("24年招生简章", f"{NEWS}/zs2024", "synonyms"),
        ("2023届招生简章", f"{NEWS}/zs2023", "title"),
        ("电话 校医院", "http://yy.a.cn/lx", "unit"),
        ("钢琴 教室", f"{NEWS}/301", "words"),
        ("最新电话", f"{NEWS}/gg", "whole title"),
        ("怎么办理签证", f"{NEWS}/gs", "words"),
        ("低保", f"{NEWS}/db", "synonyms"),
        ("饭卡丢了怎么办", f"{NEWS}/gs", "synonyms"),
    ],
)
def test_the_first_hit_and_why(engine, query, url, part):
    first = engine.search(query).hits[0]
    assert (first.url, part in first.parts) == (url, True)
    assert sum(first.parts.values()) == pytest.approx(first.score)


@pytest.mark.parametrize("query", ["学院", "科学", "化学竞赛", "青岚大学", "教部"])
def test_an_ordinary_word_names_no_unit(engine, query):
    assert not any({"home page", "unit"} & hit.parts.keys() for hit in engine.search(query).hits)


@pytest.mark.parametrize("query", ["化学学院", "校医院电话"])
def test_the_pages_of_results_divide_one_order(engine, query):
    whole = engine.search(query, per_page=100)
    paged = [url for page in range(1, 9) for url in urls(engine, query, page=page, per_page=7)]
    assert paged == [hit.url for hit in whole.hits] and len(set(paged)) == whole.total > 40
    scores = [hit.score for hit in whole.hits]
    assert scores == sorted(scores, reverse=True)


def test_a_built_in_synonym_can_be_cancelled(engine, folder):
    (folder.path / "synonyms.txt").write_text("-低保", "utf-8")
    assert urls(engine, "低保") == []


def test_pins_act_at_once_in_their_order_and_are_counted(engine, folder):
    before = engine.search("招生简章").total
    lines = f"# 招生\n报考，招生 简章＝{NEWS}/sx\n招生简章 = https://news.a.cn/zs2023  # 旧的\n"
    (folder.path / "pins.txt").write_bytes(lines.encode("gbk"))
    results = engine.search("招生简章")
    assert [(hit.url[-4:], hit.pinned) for hit in results.hits[:3]] == [
        ("n/sx", True),
        ("2023", True),
        ("2025", False),
    ]
    assert results.total == before + 1 == sum(engine.facets("招生简章").sites.values())
    assert urls(engine, "报考") == [f"{NEWS}/sx"]


def test_a_pin_keeps_to_filters_and_to_hide(engine, folder):
    (folder.path / "pins.txt").write_text(f"报考 = {NEWS}/sx", "utf-8")
    assert urls(engine, "报考", site="hx.a.cn") == urls(engine, "报考 -数学") == []
    (folder.path / "sites.toml").write_text('["news.a.cn"]\nhide = true')
    assert urls(engine, "报考") == []


@pytest.mark.parametrize(
    "line",
    ["报考", "= a.cn", "报考 = ftp://a.cn/", "报考 = 招生网", "报考 = a.cn, b.cn", '"报考" = a.cn'],
)
def test_a_mistake_in_the_pins_costs_its_line_and_is_logged_once(engine, folder, caplog, line):
    (folder.path / "pins.txt").write_text(f"\n{line}\n鳄鱼 = {NEWS}/db", "utf-8")
    assert urls(engine, "鳄鱼") == urls(SearchEngine(folder.path), "鳄鱼") == [f"{NEWS}/db"]
    [message] = caplog.messages
    assert "pins.txt, line 2" in message


@pytest.mark.parametrize(
    ("query", "path"),
    [
        ("市住建局", "zj.a.cn/"),
        ("税务局", "sw.a.cn/"),
        ("环保局", "hb.a.cn/"),
        ("市税务局电话", "sw.a.cn/lx"),
        ("电话 住建局", "zj.a.cn/lx"),
    ],
)
def test_an_imported_bureau_is_found_as_people_call_it(imported, found, folder, query, path):
    names = {
        "zj": "青岚市住房和城乡建设局",
        "sw": "国家税务总局青岚市税务局",
        "hb": "青岚市生态环境局",
    }
    imported(
        *(
            {"url": f"http://{host}.a.cn/", "title": name, "text": "欢迎"}
            for host, name in names.items()
        ),
        *(
            {"url": f"http://{host}.a.cn/lx", "title": "联系我们", "text": f"电话{host}"}
            for host in names
        ),
        {"url": f"{NEWS}/1", "title": "市住建局、市税务局、环保局接听电话", "text": "住建局电话"},
    )
    assert found(query)[0] == f"http://{path}"


def test_a_guessed_name_can_be_cancelled(engine, folder):
    (folder.path / "synonyms.txt").write_text("-环科院", "utf-8")
    assert "http://hj.a.cn/" not in urls(engine, "环科院")


@pytest.mark.parametrize("query", ["如何落户", "落户！", "最新"])
def test_a_pin_holds_however_the_question_is_put(engine, folder, query):
    (folder.path / "pins.txt").write_text(f"怎么落户, 最新 = {NEWS}/sx", "utf-8")
    assert urls(engine, query)[0] == f"{NEWS}/sx"


def test_a_pin_to_a_page_that_is_not_indexed_is_named_once(engine, folder, caplog):
    (folder.path / "pins.txt").write_text(f"报考 = {NEWS}/sx\n报名 = {NEWS}/xs", "utf-8")
    assert urls(engine, "报名") == urls(engine, "报名") == []
    assert caplog.messages == [f"pins.txt, line 2: {NEWS}/xs is not indexed, so it is not shown."]
