import json
import time
from datetime import UTC, datetime, timedelta, timezone

import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from seospider import Inspector, extract
from seospider.core.markdown import to_markdown
from seospider.core.page import Form, Page, Shape, TextBlock
from seospider.core.text import tidy
from tests.pipelines.extract.samples import office_parts, read, sample, zipped
from tests.sites import html, prose

A = "http://a.cn"
RENDER = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render
NOTICE = f"""<title>通知</title><h1>通知</h1><div id="vsb_content"><p>{prose(1, 2)}
<h3>一、材料</h3><ol><li>申请表<ul><li><p>一式两份</p><li>加盖公章</ul><li>成绩单</ol>
<table><thead><tr><th>学院<th>姓名<th>备注</thead>
<tr><td rowspan=2>化学<td>张三<td><p>第一行<p>第二行
<tr><td>李四<td>A|B
<tr><td colspan=2>合计<td>2
<tr><td><td>王五<td></table><pre>make run\nmake test</pre></div>"""


def test_markdown_keeps_headings_lists_and_tables():
    assert to_markdown(extract(NOTICE, f"{A}/1")).split("\n\n")[1:] == [
        "### 一、材料",
        "1. 申请表\n    - 一式两份\n    - 加盖公章\n2. 成绩单",
        "| 学院 | 姓名 | 备注 |\n| --- | --- | --- |\n| 化学 | 张三 | 第一行 第二行 |\n"
        "|  | 李四 | A\\|B |\n| 合计 |  | 2 |\n|  | 王五 |  |",
        "```\nmake run\nmake test\n```",
    ]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (
            "<ol start=4><li>登录<br>见首页<li>提交</ol><ol><li>1. 另起</ol>",
            "4. 登录\n\n    见首页\n5. 提交\n1) 另起",
        ),
        ("<ol><li>甲<li value=7>乙<li>丙</ol>", "1. 甲\n7) 乙\n8) 丙"),
        ("<ol type=A start=2><li>甲<li>C. 乙</ol>", "- B. 甲\n- C. 乙"),
        (
            "<ol style='list-style-type: cjk-ideographic;'><li>甲<li type=i>乙</ol>",
            "- 一、甲\n- ii. 乙",
        ),
        ("<ol style='list-style:none'><li>（三）甲<li>（四）乙</ol>", "- （三）甲\n- （四）乙"),
        (
            "<ol><li><h4>报名</h4>三月<li><h4>面试</h4></ol>",
            "#### 1\\. 报名\n\n三月\n\n#### 2\\. 面试",
        ),
        (
            "<pre><b>if</b> ok:\n    <i>run</i>()\n<i>\t</i>end\n&nbsp; done</pre>",
            "```\nif ok:\n    run()\n\tend\n  done\n```",
        ),
        (
            "<pre class='brush:bash;toolbar:false'>\nls\n\necho 'a   b'\n</pre><pre>\n\npwd</pre>",
            "```\nls\n\necho 'a   b'\n```\n\n```\npwd\n```",
        ),
        (
            "<table><thead><tr><th>项<th>数</thead><tfoot><tr><td>合计<td>1</tfoot><tr><td>甲<td>1</table>",
            "| 项 | 数 |\n| --- | --- |\n| 甲 | 1 |\n| 合计 | 1 |",
        ),
        ("<ol reversed><li>亚军<li>冠军</ol>", "2. 亚军\n1) 冠军"),
        ("<ul><li>甲<ol start=3><li>乙<li>丙</ol></ul>", "- 甲\n\n    3. 乙\n    4. 丙"),
        ("<ul><li>甲</li><ul><li>乙</li></ul><li>丙</ul>", "- 甲\n    - 乙\n- 丙"),
        (
            "<table><tr><td>甲<td>乙<tr><td colspan=2>备注<tr><td>丙<td>"
            "<table><tr><td>内<td>外</table></table><p>&nbsp;<table><tr><td>丁<td>戊</table>",
            "| 甲 | 乙 |\n| --- | --- |\n| 备注 |  |\n| 丙 | 内 外 |\n\n| 丁 | 戊 |\n| --- | --- |",
        ),
    ],
)
def test_lists_keep_their_labels_code_its_indentation_and_cells_their_columns(markup, expected):
    page = extract(f'<h1>通知</h1><div id="vsb_content"><p>{prose(1)}</p>{markup}</div>', f"{A}/1")
    assert to_markdown(page).partition("\n\n")[2] == expected


@pytest.mark.parametrize("name", ["notice.docx", "notice.odt", "table.xlsx", "table.xls"])
def test_a_files_tables_are_kept(name):
    assert "| 青山水库 | 1200 |" in to_markdown(read(sample(name)))


def test_a_row_that_starts_further_in_keeps_its_columns():
    cell = "<tc><p><r><t>{}</t></r></p></tc>".format
    rows = (
        f"<tr>{cell('甲')}{cell('乙')}</tr><tr><trPr><gridBefore val='1'/></trPr>{cell('丙')}</tr>"
    )
    parts = office_parts(
        "word/document.xml", f"<document><body><tbl>{rows}</tbl></body></document>"
    )
    assert to_markdown(read(zipped(parts))).endswith("|  | 丙 |")


def test_tables_with_nothing_between_them_stay_apart():
    table = "<tbl><tr><tc><p><r><t>{}</t></r></p></tc></tr></tbl><p/>".format
    word = f"<document><body>{table('甲')}{table('乙')}</body></document>"
    sheet = "<worksheet><row><c t='inlineStr'><is><t>{}</t></is></c></row></worksheet>".format
    sheets = "<sheet name='Sheet1' r:id='worksheet'/><sheet name='Sheet2' r:id='second'/>"
    book = f"<workbook xmlns:r='r'><sheets>{sheets}</sheets></workbook>"
    for parts in (
        office_parts("word/document.xml", word),
        office_parts("xl/workbook.xml", book, worksheet=sheet("甲"), second=sheet("乙")),
    ):
        assert to_markdown(read(zipped(parts))) == "| 甲 |\n| --- |\n\n| 乙 |\n| --- |"


@given(
    st.text("a中1. *_`[]()<>!#+-=|~&;\\:", max_size=12).map(tidy).filter(bool),
    st.sampled_from(Shape),
)
def test_text_stays_text_in_markdown(text, shape):
    markdown = to_markdown(Page(blocks=(TextBlock(text, form=Form(shape, 1, None, (text,))),)))
    rendered = lxml.html.fromstring(f"<div>{RENDER(markdown)}</div>")
    assert rendered.text_content().strip() == text
    assert not rendered.xpath("//a | //img | //em | //strong | //s | //blockquote | //hr")


def test_changed_since_gives_what_changed_or_went_and_nothing_else(simulation, folder, run):
    pages = {f"/{n}": html(f"文章{n}", footer="旧的侧栏") for n in range(8)}
    site = simulation.site(A, {"/": html("首页", links=pages), **pages})
    simulation.crawl(A)
    simulation.index()
    since = datetime.now(timezone(timedelta(hours=-11))).isoformat()
    site.pages |= {"/1": html("文章1", prose("文章1") + "补充一句。"), "/2": None}
    site.pages["/3"] = html("文章3", footer="新的侧栏")
    simulation.incremental(refresh=True)
    run("remove", f"{A}/4")
    run("reindex")
    rows = [
        *map(json.loads, run("export", "--markdown", "--changed-since", since).out.splitlines())
    ]
    assert {row["url"]: (row["deleted"], row["status"], row["depth"]) for row in rows} == {
        f"{A}/1": (False, 200, 1),
        f"{A}/2": (True, 404, 1),
        f"{A}/4": (True, None, 1),
    }
    since = datetime.fromtimestamp(time.time(), UTC)
    run("drop", "a.cn")
    gone = list(Inspector(folder.path).pages("a.cn", changed_since=since))
    assert [row["deleted"] for row in gone] == [True] * 7


def test_a_restored_backup_refuses_a_time_that_only_the_original_saw(
    imported, run, tmp_path, monkeypatch
):
    def changed(since, status=0):
        options = ("--data", tmp_path / "copy", "--changed-since", since.isoformat())
        return run("export", *options, status=status)

    imported({"url": A, "title": "首页"})
    before, missed, after = (datetime.now(UTC) + timedelta(hours=n) for n in (-1, 1, 2))
    run("backup", tmp_path / "copy")
    assert "comes from a backup" in changed(missed, status=1).err

    monkeypatch.setattr(time, "time", after.timestamp)
    run("remove", A, "--data", tmp_path / "copy")
    latest = datetime.fromisoformat(json.loads(changed(before).out)["changed_at"])
    assert json.loads(changed(latest).out)["deleted"]
    assert changed(missed, status=1).out == ""


def test_no_change_is_missed_after_the_clock_is_set_back(imported, run, monkeypatch):
    with monkeypatch.context() as patched:
        ahead = time.time() + 3 * 86400
        patched.setattr(time, "time", lambda: ahead)
        imported({"url": A, "title": "首页"})
    latest = json.loads(run("export", "--changed-since", "2000-01-01").out)["changed_at"]
    run("remove", A)
    assert json.loads(run("export", "--changed-since", latest).out)["deleted"]


@pytest.mark.parametrize("options", [["--changed-since", "03/05/2024"], ["links", "--markdown"]])
def test_a_bad_option_is_refused(imported, run, options):
    imported({"url": A, "title": "首页"})
    assert run("export", *options, status=1).out == ""
