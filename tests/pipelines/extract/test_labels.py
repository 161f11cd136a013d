"""What each line is taken for, and what follows from that for a page's text, type and date."""

import pytest

from seospider import extract
from seospider.core.labels import labelled
from seospider.core.page import Label, Page, TextBlock
from tests.pipelines.extract.test_short_pages import HEADLINE, URL, framed, notice
from tests.sites import prose

TEASER = """<div><div><h5><a href="/v/1.html">校园之声第十二期节目</a></h5>
    <p>本期节目走进实验室，听几位青年教师讲述他们的科研故事...</p></div></div>"""
PAGER = '<div>页次2/9 <a href="index.html">上一页</a> <a href="index_3.html">下一页</a></div>'


def labels_of(page):
    return {block.text: block.label for block in page.blocks}


def test_each_line_of_a_page_has_its_label():
    body = f"""<p>{prose(1)}</p><h3>开放时间</h3>
        <table><tr><td>总馆<td>八点<tr><td>分馆<td>九点</table>
        <p>{prose(2)}</p><p>浏览次数：12</p>"""
    expected = {
        "首页 概况 通知公告": Label.MENU,
        "当前位置：首页 >> 通知公告 >> 正文": Label.BREADCRUMB,
        "发布时间：2024-03-05": Label.BYLINE,
        prose(1): Label.CONTENT,
        "开放时间": Label.HEADING,
        "总馆 八点": Label.ROW,
        "浏览次数：12": Label.COUNTER,
        "上一条：关于做好期末考试安排工作的通知": Label.NEIGHBOUR,
        "版权所有 青岚大学": Label.LEGAL,
    }
    assert expected.items() <= labels_of(extract(notice(body), URL)).items()


@pytest.mark.parametrize(
    "credit", ["供稿：教务处", "來源：青嵐日報", "摄影：张三", "（文：王芳 图：李强）"]
)
def test_a_credit_has_one_label_with_or_without_markup(credit):
    marked_up = extract(notice(f"<p>{prose(1)}</p><p>{credit}</p>"), URL)
    plain = labelled(Page(HEADLINE, (TextBlock(prose(1)), TextBlock(credit))))
    assert labels_of(marked_up)[credit] == labels_of(plain)[credit] != Label.CONTENT
    assert marked_up.text == prose(1)


def test_a_source_ends_where_the_next_field_begins():
    byline = "<p>来源：青岚新闻网发稿时间：2024-03-05</p>"
    assert (
        extract(framed(f"<h2>{HEADLINE}</h2>{byline}<p>{prose(1)}</p>"), URL).source == "青岚新闻网"
    )


def test_a_credit_between_paragraphs_is_text():
    lines = [prose(1), "作者：张三", prose(2)]
    assert extract(notice("".join(f"<p>{one}</p>" for one in lines)), URL).text.split() == lines


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        ("<p>馆长：张三</p><p>副馆长：李四</p>", ["馆长：张三", "副馆长：李四"]),
        ('<p>点击下载附件：<a href="/f/1.pdf">预算</a></p>', ["点击下载附件：预算"]),
        ('<img src="1.jpg">', []),
    ],
)
@pytest.mark.parametrize("teaser", [TEASER, TEASER.replace("...", "。")], ids=["cut", "whole"])
def test_the_teaser_of_another_page_does_not_displace_a_short_text(body, lines, teaser):
    assert extract(notice(body) + teaser, URL).text.split() == lines


@pytest.mark.parametrize(
    "byline",
    [
        "[青岚市教育局科学技术处-青岚市教育服务公共平台网站] 发布时间：2024-03-05 10:25 "
        "来源:青岚市教育局科学技术处-青岚市教育服务公共平台网站 分享：",
        "时间：2024-03-05<br>用微信扫描二维码 分享至好友和朋友圈<br>【打印页面】【关闭页面】",
        "发布日期：2024-03-05<br>浏览次数：<br>12",
        "<div><p>请使用微信扫描二维码</p></div>发布时间：2024-03-05",
        '<a href="/">[青岚市教育局]</a><br>发布时间：2024-03-05<br><a href="#">打印本页</a>',
    ],
)
def test_a_byline_is_never_the_text_of_a_picture_notice(byline):
    page = extract(framed(f'<h1>{HEADLINE}</h1><div>{byline}</div><img src="1.jpg">'), URL)
    assert (page.text, page.page_type, f"{page.published:%F}") == ("", "content", "2024-03-05")


@pytest.mark.parametrize("count", [2, 3, 8])
@pytest.mark.parametrize("ending", ["", '... [<a href="1.html">详情</a>]'])
def test_rows_with_summaries_are_a_list(count, ending):
    rows = "".join(
        f'<li><a href="{n}.html">关于第{n}批项目申报的通知</a>'
        f"<p>{prose(n, 5)[:90]}。{ending}</p></li>"
        for n in range(count)
    )
    page = extract(
        framed(f"<ul>{rows}</ul>{PAGER}", title="通知公告"), "http://a.cn/t/index_2.html"
    )
    assert page.page_type == "list"
    assert "关于第1批项目申报的通知" in page.text


def test_a_box_named_gg_may_hold_an_announcement():
    table = "<table><tr><td>一等奖<td>五名<tr><td>二等奖<td>九名</table>"
    page = extract(framed(f"<h2>{HEADLINE}</h2>{table}", name="tzGg"), URL)
    assert (page.page_type, page.text) == ("content", "一等奖 五名\n二等奖 九名")


def test_an_editors_box_in_the_footer_is_not_the_content():
    rows = "".join(f'<li><a href="{n}.html">关于第{n}批项目申报的通知</a></li>' for n in range(6))
    footer = '<div class="TRS_Editor"><p>版权所有 青岚市林业局</p></div>'
    assert extract(f"<title>公告</title><ul>{rows}</ul>{footer}", URL).page_type == "list"


@pytest.mark.parametrize("title", [HEADLINE, "青岚大学"])
@pytest.mark.parametrize("box", ["h1", 'div class="title"'])
@pytest.mark.parametrize(
    "broken", ["关于图书馆寒假<br>开放时间的通知", "关于图书<br>馆寒假开放<br/>时间的通知"]
)
def test_a_headline_broken_over_lines_is_whole(title, box, broken):
    html = f"""<title>{title}</title><{box}>{broken}</{box.split()[0]}>
        <div>发布时间：2024-03-05</div><div><p>{prose(1)}</p></div>"""
    page = extract(html, URL)
    assert (page.title, page.text) == (HEADLINE, prose(1))


def test_a_title_that_names_a_kind_of_page_gives_way_to_the_headline():
    html = f"""<title>企业主页|青岚学院|就业中心</title>
        <div class="title">青岚精密仪器制造有限公司招聘简章</div><div><p>{prose(1)}</p></div>"""
    assert extract(html, URL).title == "青岚精密仪器制造有限公司招聘简章"


@pytest.mark.parametrize(
    "main",
    [
        f"<p>时间：2024年11月15日</p><p>地点：报告厅</p><p>{prose(1)}</p><p>发布时间：2024-10-30</p>",
        f"<p>时间：2024年11月15日</p><p>发布时间：2024-10-30</p><p>{prose(1)}</p>",
        f"<p>讲座时间：2024年11月15日</p><div>{prose(1)}<p>{prose(2)}</div><p>发布时间：2024-10-30",
        f"<p>发布时间：２０２４－１０－３０</p><p>{prose(1)}</p>",
        f"<p>２０２４／１０／３０ ０９：３０</p><p>{prose(1)}</p>",
    ],
)
def test_the_date_is_that_of_publication(main):
    page = extract(framed(f"<h2>{HEADLINE}</h2><div>{main}</div>"), URL)
    assert f"{page.published:%F}" == "2024-10-30"


@pytest.mark.parametrize(
    "link",
    [
        """<a href="javascript:;" onclick="downloadFile('/up/f.docx')">申请表</a>""",
        """<a href="javascript:save(7, '/up/f.docx', '表.docx')">申请表</a>""",
        """<a onclick='get("../up/f.docx");return false'>申请表</a>""",
        """<span onclick="fetchIt('/up/f.docx')">申请表</span>""",
    ],
)
def test_a_file_that_a_click_passes_to_a_function_is_a_link(link):
    links = extract(notice(f"<p>{prose(1)}</p><p>{link}</p>"), URL).links
    assert [(one.url, one.anchor) for one in links if "docx" in one.url] == [
        ("http://a.cn/up/f.docx", "申请表")
    ]


@pytest.mark.parametrize("byline", ["<p>发布时间：2024-03-05</p>", ""])
def test_a_captcha_for_comments_does_not_make_a_picture_notice_an_obstacle(byline):
    form = '<form><textarea></textarea><p>请输入验证码</p><input name="code"></form>'
    page = extract(framed(f'<h2>{HEADLINE}</h2>{byline}<img src="1.jpg">{form}'), URL)
    assert (page.obstacle, page.scans) == (None, ("http://a.cn/news/1.jpg",))


def test_a_captcha_page_is_one_whatever_dates_it_and_its_address_have():
    html = """<title>提示</title><p>2024-03-05 10:00:00</p><p>请输入验证码</p>
        <img src="code.jpg"><input name="code"><textarea name="g-recaptcha-response"></textarea>"""
    assert extract(html, "http://a.cn/2024/0305/1.html").obstacle == "captcha"


def test_entries_with_bylines_of_their_own_are_a_list():
    rows = "".join(
        f'<li><a href="{n}.html">关于第{n}批项目申报的通知</a><p>发布时间：2024-03-05</p></li>'
        for n in range(6)
    )
    column = "人才招聘与引进工作信息"
    page = extract(framed(f"<h2>{column}</h2><ul>{rows}</ul>", title=column), URL)
    assert (page.page_type, page.text.count("项目申报")) == ("list", 6)
