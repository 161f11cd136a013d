"""The answer is on the screen: in the snippet, above the hits, or in an assistant's passages."""

import pytest

from seospider import InputError, SearchEngine, extract
from tests.indexer.stored import save
from tests.sites import prose

HOSPITAL = f"""<p>{prose(1)}</p><h2>就诊须知</h2>
<p>看病请带校园卡。如有疑问可打电话咨询。{prose(2)}</p>
<h2>联系方式</h2><p>急诊：85358311</p>"""
VISITORS = "".join(f"<tr><td>第{n}类读者</td><td>{n}册</td><td>{n}天</td></tr>" for n in range(40))
LOANS = f"""<p>{prose(3)}</p><h2>外借册数</h2><table>
<tr><th>读者类型</th><th>可借册数</th><th>借期</th></tr>
{VISITORS}
<tr><td>本科生</td><td>45册</td><td>60 天</td></tr></table>"""
QUESTIONS = f"""<p>问：宿舍可以养宠物吗？</p><p>答：不可以。{prose(4)}</p>
<p>问：校园卡丢了怎么补办？</p><p>答：带上学生证到服务大厅，工本费20元。</p>
<p>问：什么时候供暖？</p><p>答：十一月中旬。{prose(5)}</p>"""
RULES = "".join(f"<p>第{n}条 {prose(n, 3)}</p>" for n in ("四", "十四", "四十", "四十四", "四十五"))
LEADERS = f"<p>{prose(6, 9)}</p><p>副院长：王\u3000芳</p><p>{prose(7, 9)}</p>"
DEANS = """<table><tr><td>党委书记</td><td>邵刚</td></tr><tr><td>院长</td><td>丁云</td></tr>
<tr><td>副院长</td><td>史堂</td></tr></table>"""
PHONES = """<table><tr><th>部门</th><th>电话</th></tr><tr><td><p>采访部</p></td>
<td><p>23508574（图书）</p><p>23508425（赠书）</p></td></tr></table>"""
BODIES = {
    "数学学院领导": DEANS,
    "图书馆部门": PHONES,
    "校医院": HOSPITAL,
    "借阅权限": LOANS,
    "常见问题": QUESTIONS,
    "学籍规定": RULES,
    "学院概况": LEADERS,
    **{f"简讯{n}": f"<p>{prose(n)}</p>" for n in range(20, 30)},
}


@pytest.fixture
def engine(folder, backend):
    pages = {
        (url := f"http://a.cn/{n}.html"): extract(
            f"<title>{title}</title><article>{body}</article>", url
        )
        for n, (title, body) in enumerate(BODIES.items())
    }
    save(folder, pages)
    with SearchEngine(folder.path) as engine:
        yield engine


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("校医院电话", ["85358311"]),
        ("本科生可借册数", ["读者类型 可借册数 借期", "本科生 45册"]),
        ("校园卡丢了怎么补办", ["校园卡丢了怎么补办", "工本费20元"]),
        ("补办校园卡多少钱", ["工本费20元"]),
        ("学籍规定第四十四条", ["第四十四条"]),
        ("王芳", ["副院长"]),
    ],
)
def test_the_snippet_is_the_passage_that_answers(engine, query, said):
    snippet = engine.search(query).hits[0].snippet
    assert [words for words in said if words not in snippet] == []


def test_the_answer_is_the_pages_own_words_with_their_source(engine):
    answer = engine.search("校医院电话是多少").answer
    assert "85358311" in answer.text and len(answer.text) <= 300
    assert answer.text in engine.snapshot(answer.url).text
    assert (answer.title, answer.heading) == ("校医院", "联系方式")


@pytest.mark.parametrize("query", ["校医院", "游泳馆几点关门", "校医院的鳄鱼睫毛膏多少钱", ""])
def test_there_is_no_answer_to_what_is_not_asked_or_not_said(engine, query):
    assert engine.search(query).answer is None


@pytest.mark.parametrize("options", [{"page": 2}, {"sort": "date"}, {"site": "b.cn"}])
def test_the_answer_goes_only_with_the_best_hits(engine, options):
    assert engine.search("校医院电话是多少", **options).answer is None


def test_a_tables_row_is_markdown_under_its_header(engine):
    lines = engine.passages("本科生可借册数")[0].text.splitlines()
    assert lines[:2] == ["| 读者类型 | 可借册数 | 借期 |", "| --- | --- | --- |"]
    assert "| 本科生 | 45册 | 60 天 |" in lines


def test_one_threshold_parts_answers_from_mentions(engine):
    answered, unanswered = (
        [engine.passages(query)[0].score for query in queries]
        for queries in (
            ("校医院电话", "本科生可借册数", "校园卡丢了怎么补办"),
            ("校医院的鳄鱼睫毛膏多少钱", "本科生攀岩比赛冠军"),
        )
    )
    assert 1 > min(answered) > max(unanswered) > 0


def test_passages_are_distinct_in_order_limited_and_filtered(engine):
    passages = engine.passages("校园卡", limit=2)
    assert len({one.text for one in passages}) == 2
    assert passages[0].score >= passages[1].score
    assert engine.passages("校园卡", site="b.cn") == []
    with pytest.raises(InputError, match="limit"):
        engine.passages("校园卡", limit=0)


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("数学学院院长是谁", ["|  |  |", "| --- | --- |", "| 院长 | 丁云 |"]),
        (
            "赠书电话",
            ["| 部门 | 电话 |", "| --- | --- |", "| 采访部 | 23508574（图书） 23508425（赠书） |"],
        ),
    ],
)
def test_a_row_is_whole_and_a_row_of_data_is_no_header(engine, query, rows):
    assert engine.passages(query)[0].text.splitlines()[:3] == rows


def test_a_list_of_headlines_is_no_answer(engine_of):
    headlines = {"title": "助学贷款", "text": "助学贷款签约通告 2020-02-23", "page_type": "list"}
    assert engine_of(headlines=headlines).search("怎么申请助学贷款").answer is None
