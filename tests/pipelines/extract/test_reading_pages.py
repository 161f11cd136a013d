"""Whole pages, in the shapes that sites give them."""

from datetime import datetime

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seospider import extract
from seospider.core.page import Image, Obstacle, Page, Region, Role
from seospider.core.urls import resolve
from seospider.pipelines.extract.html.links import Resolver
from tests.sites import html, prose

URL = "http://a.cn/news/1.html"
HEADLINE = "关于图书馆寒假开放时间的通知"
NOTICE = "寒假期间，图书馆每周二、周五上午开放，请读者相互转告。"
BODY = "".join(f"<p>{prose(n)}</p>" for n in range(3))


def entries(count):
    rows = (
        f'<li><a href="{n}.html">学校召开第{n}次教学工作会议</a> 2024-03-05</li>'
        for n in range(count)
    )
    return f"<ul>{''.join(rows)}</ul>"


def site(main, title=f"{HEADLINE}-通知公告-青岚大学", head=""):
    return f"""<title>{title}</title>{head}
    <div class="top">今天是2026年1月1日 星期四</div>
    <ul class="nav"><li><a href="/">首页</a></li><li><a href="/about">学校概况</a></li></ul>
    <div>{main}</div>
    <div class="bottom">版权所有：青岚大学，地址：青岚市学府路一号，邮编：100000。</div>"""


def article(body=BODY, byline="", **options):
    return site(f"<h2>{HEADLINE}</h2><div>{byline}</div><div>{body}</div>", **options)


def test_a_short_notice_wins_over_the_footer_and_the_news_beside_it():
    body = f"<p>{NOTICE}</p><p>责任编辑：王芳</p><p>分享到：</p><h3>相关新闻</h3>{entries(6)}"
    page = extract(article(body, "发布时间：2024-03-05 来源：图书馆"), URL)
    assert (page.title, page.text, page.page_type) == (HEADLINE, NOTICE, "content")
    assert {"首页", "学校概况", "责任编辑：王芳"} < {
        b.text for b in page.blocks if b.role is Role.ASIDE
    }
    assert Region.CONTENT not in {link.region for link in page.links}


def test_documentation_keeps_its_sections_notes_tables_and_code():
    page = extract(
        f"""<title>防火墙</title><div id="banner"><a href="/get">Download the ebook</a></div>
        <div class="section"><h1>防火墙</h1><div class="para">简介，很短。</div>
        <div class="sidebar"><p>基础知识：防火墙用来过滤数据包。</p></div>
        <div class="section" id="menus"><h2>规则</h2>{BODY * 4}<pre>nft list\nnft flush</pre>
        <table><tr><td><p>端口</p></td><td>22</td></tr></table></div></div>""",
        URL,
    )
    lines = page.text.split("\n")
    assert lines[:3] == ["简介，很短。", "基础知识：防火墙用来过滤数据包。", "规则"]
    assert lines[-3:] == ["nft list", "nft flush", "端口 22"]


def test_a_table_that_lays_out_the_page_is_not_a_row_of_data():
    page = extract(
        f"<table><tr><td>{entries(5)}</td><td>{prose(1)}<br>{prose(2)}</td></tr></table>"
    )
    assert page.text == f"{prose(1)}\n{prose(2)}"


def test_a_thread_is_its_posts():
    post = (
        '<div><div>网友{0}</div><div>2024-03-05 10:0{0}</div><div class="message">{1}</div></div>'
    )
    page = extract(
        site(f"<h1>{HEADLINE}</h1>" + "".join(post.format(n, prose(n)) for n in range(3)))
    )
    assert page.text.split("\n") == [prose(n) for n in range(3)]


@pytest.mark.parametrize("text", ["你好", "明天停水。", NOTICE])
@pytest.mark.parametrize("links", [0, 2, 30])
def test_a_tiny_page_keeps_its_text(text, links):
    page = extract(html("标题", text, map(str, range(links))), URL)
    assert (page.text.split("\n")[0], page.page_type, page.obstacle) == (text, "content", None)
    assert all(link.region is Region.CONTENT for link in page.links)


@pytest.mark.parametrize(
    ("url", "kind"),
    [(URL, "list"), ("http://a.cn/zt/2024/", "topic"), ("http://a.cn/index.htm", "home")],
)
def test_a_list_page_is_its_main_list(url, kind):
    page = extract(site(entries(12), "通知公告-青岚大学"), url)
    assert (page.page_type, page.published, len(page.text.split("\n"))) == (kind, None, 12)
    assert sum(link.region is Region.CONTENT for link in page.links) == 12
    assert page.title == ("通知公告-青岚大学" if kind == "home" else "通知公告")


@pytest.mark.parametrize(
    ("title", "headline"),
    [
        ("停水通知_青岚大学后勤保障中心", "停水通知"),
        ("青岚大学 | 停水通知", "停水通知"),
        ("2023-2024学年校历-教务处", "2023-2024学年校历"),
        ("COVID-19 advice - Example", "COVID-19 advice"),
    ],
)
def test_the_headline_leaves_out_the_site(title, headline):
    page = extract(html(title))
    assert (page.title, page.html_title) == (headline, title)


def test_the_heading_serves_where_the_title_only_names_the_site():
    assert extract(article(title="青岚大学")).title == HEADLINE


@pytest.mark.parametrize("title", ["", "青岚大学"])
def test_the_first_sections_heading_is_not_the_headline(title):
    text = f"<p>{prose(1, 2)}</p><h3>一、报名条件及要求</h3><p>{prose(2, 3)}</p>"
    assert extract(f"<title>{title}</title><h1>{HEADLINE}</h1><div>{text}</div>").title == HEADLINE


@pytest.mark.parametrize(
    ("markup", "url", "expected"),
    [
        (article(byline="2024年3月5日 09:30"), URL, datetime(2024, 3, 5, 9, 30)),
        (article(byline="时间：2024-3-5"), URL, datetime(2024, 3, 5)),
        (article(byline="March 5, 2024"), URL, datetime(2024, 3, 5)),
        (
            article(head='<meta name="PubDate" content="2024-03-05T23:00:00+08:00">'),
            URL,
            datetime(2024, 3, 5, 23),
        ),
        (
            article(
                head='<script type="application/ld+json">{"datePublished": "2024-03-05"}</script>'
            ),
            URL,
            datetime(2024, 3, 5),
        ),
        (article(), "http://a.cn/202403/t20240305_1.html", datetime(2024, 3, 5)),
        (article(byline="2024-13-45"), URL, None),
        (article(), URL, None),
    ],
    ids=range(8),
)
def test_the_date_is_the_articles_and_never_the_clock(markup, url, expected):
    assert extract(markup, url).published == expected


def test_credit_canonical_images_and_emphasis_survive_json():
    body = f"""{BODY}<p>请<b>按时</b>到<font color="red">东门</font>集合。</p>
    <img src="a.jpg" alt="东门外景">
    <figure><img src="b.jpg"><figcaption>阅览室</figcaption></figure>
    <img src="c.jpg" alt="c.jpg">"""
    head = '<link rel="canonical" href="/1">'
    page = extract(article(body, "2024-03-05 来源：新华社作者：王芳", head=head), URL)
    assert (page.source, page.canonical) == ("新华社", "http://a.cn/1")
    assert page.images == (
        Image("http://a.cn/news/a.jpg", "东门外景"),
        Image("http://a.cn/news/b.jpg", "阅览室"),
        Image("http://a.cn/news/c.jpg", ""),
    )
    assert page.text.endswith("东门外景\n阅览室")
    assert ("按时", "东门") in [block.emphasis for block in page.blocks]
    assert msgspec.json.decode(msgspec.json.encode(page), type=Page) == page


@pytest.mark.parametrize(
    "attribute",
    [
        "hidden",
        'style="display: none"',
        'style="color:#FFF"',
        'style="font-size:0"',
        'style="color:red;background:#f00"',
    ],
)
def test_hidden_text_is_not_read(attribute):
    stuffing = "最便宜的机票 最便宜的酒店 最便宜的门票"
    menu = '<div class="menu" hidden>展开之后才能看到的菜单说明文字</div>'
    page = extract(article(f"{BODY}<p {attribute}>{stuffing}</p>{menu}"), URL)
    assert not any("机票" in block.text for block in page.blocks)


def test_white_text_is_read_where_a_style_sheet_may_paint_behind_it():
    body = f'{BODY}<p class="band" style="color:white">{NOTICE}</p>'
    assert NOTICE in extract(article(body, head='<link rel="stylesheet" href="a.css">')).text


@pytest.mark.parametrize(
    "box", ['<div style="visibility:hidden">{}</div>', "<span hidden id=a>{}</span>"]
)
def test_an_article_that_waits_for_a_script_is_read(box):
    page = extract(article(f"{box.format(BODY)}<script>show()</script>"))
    assert page.text.split("\n") == [prose(n) for n in range(3)]


@pytest.mark.parametrize(
    "box",
    [
        '<div class="wp_articlecontent"><div id="wp_content_w6_0"></div></div>',
        '<aside><div id="Contents"></div></aside><p>重复上一个命令。</p>',
    ],
)
def test_an_empty_box_of_the_cms_or_beside_the_text_does_not_wait_for_a_script(box):
    assert not extract(f"<h1>栏目</h1>{box}<script src=a.js></script>", URL).paging.scripted


@pytest.mark.parametrize("notice", ["页面不存在", "抱歉，该内容已删除。", "404 Not Found"])
def test_a_page_that_only_says_it_is_gone_is_gone(notice):
    shapes = (
        html(notice, ""),
        html("提示", notice),
        site(f"<p>{notice}</p>", "青岚大学"),
        site(
            f"<h2>{notice}</h2><p>请检查网址，或返回首页。</p><div>{entries(8)}</div>", "青岚大学"
        ),
    )
    assert [extract(markup, URL).obstacle for markup in shapes] == [Obstacle.GONE] * len(shapes)


@pytest.mark.parametrize(
    "markup",
    [
        html("404 Not Found", f"页面不存在。</p>{BODY * 2}<p>"),
        html("如何处理404错误", "页面不存在时，服务器返回404。"),
        html("会议通知", "会议在404室举行。"),
        html("更正说明", "原通知中有误的内容已删除，其余安排不变，请各单位按时参加。"),
    ],
    ids=range(4),
)
def test_a_page_that_speaks_of_errors_is_not_gone(markup):
    assert extract(markup, URL).obstacle is None


def test_a_refresh_for_browsers_without_scripts_is_no_redirect():
    head = '<noscript><meta http-equiv="refresh" content="0; URL=plain.html"></noscript>'
    assert extract(html("运行", "运行宏。", head=head), URL).redirect is None


SIMPLIFIED = "朱镕基在会议上指出，各地要认真做好今年的经济工作，保障人民群众的生活。"
TRADITIONAL = "行政院今天召開會議，討論明年的經濟發展計畫，並說明相關的社會福利政策。"


@pytest.mark.parametrize(
    ("text", "encoding", "label"),
    [
        (SIMPLIFIED, "gbk", "gb2312"),
        (SIMPLIFIED, "gbk", None),
        (SIMPLIFIED + "𠮷", "gb18030", "gbk"),
        (SIMPLIFIED + "𠮷", "gb18030", None),
        (TRADITIONAL, "big5", "big5"),
        (TRADITIONAL, "big5", None),
    ],
)
def test_chinese_encodings_are_read_labelled_or_not(text, encoding, label):
    markup = html("", text, head=f'<meta charset="{label}">' if label else "")
    url = "http://a.tw/1" if encoding == "big5" else URL  # as in a browser, the domain is a hint
    assert extract(markup.encode(encoding), url).text == text


@pytest.mark.parametrize("tag", ["div", "b", "table><tr><td"])
def test_text_inside_and_after_very_deep_nesting_is_kept(tag):
    page = extract(f'<p>之前。</p>{f"<{tag}>" * 100_000}<p>里面。</p><a href="/x">之后</a>', URL)
    assert [block.text for block in page.blocks] == ["之前。", "里面。", "之后"]
    assert page.links[0].url == "http://a.cn/x"


def test_text_after_the_end_of_the_document_is_kept():
    assert NOTICE in extract(f"<html><body></body></html><p>{NOTICE}</p>").text


@given(
    st.lists(
        st.sampled_from("http: // / . .. a B.cn :80 ~ ? ; # % %2e 中 0x7f".split()), min_size=1
    ).map("".join)
)
def test_the_quick_way_to_resolve_a_link_agrees_with_the_parser(href):
    base = "https://a.cn/b/c.html?d=1"
    assert Resolver(base, "gbk").resolve(href) == resolve(href, base, "gbk")
