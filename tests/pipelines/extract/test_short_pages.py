"""Pages with little or no prose, on a home-made site whose markup names nothing."""

import pytest

from seospider import extract
from tests.sites import prose

URL = "http://a.cn/news/1.html"
HEADLINE = "关于图书馆寒假开放时间的通知"
TRAILS = [
    '当前位置：<a href="/">首页</a> &gt;&gt; <a href="/tz/">通知公告</a> &gt;&gt; 正文',
    '您现在的位置: <a href="/">网站首页</a> → <a href="/tz/">通知公告</a>',
    '<a href="/">首页</a> / <a href="/xw/">新闻中心</a> / <a href="/tz/">通知公告</a>',
    '<ol class="breadcrumb"><li><a href="/">首页</a><li><a href="/tz/">通知公告</a></ol>',
    f'<a href="/">首頁</a> › <a href="/tz/">通知公告</a> › {HEADLINE[:10]}...',
]
NEIGHBOURS = """<p>上一条：<a href="0.html">关于做好期末考试安排工作的通知</a></p>
    <p>下一条：</p><p><a href="2.html">关于开展实验室安全检查的通知</a></p>"""


def framed(main, trail=TRAILS[0], title=HEADLINE, name="a4"):
    return f"""<title>{title}-青岚大学</title>
    <div class="a1"><a href="/">首页</a> <a href="/gk/">概况</a> <a href="/tz/">通知公告</a></div>
    <table><tr><td class="a2"><div>通知公告</div>
      <ul><li><a href="/xw/">学院新闻</a><li><a href="/tz/">通知公告</a></ul></td>
    <td><div class="a3">{trail}</div><div class="{name}">{main}</div></td></tr></table>
    <div class="a5"><p>地址：青岚市学府路一号</p><p>版权所有 青岚大学</p></div>"""


def notice(body, **options):
    main = f"<h2>{HEADLINE}</h2><p>发布时间：2024-03-05</p><div>{body}</div>{NEIGHBOURS}"
    return framed(main, **options)


@pytest.mark.parametrize("trail", TRAILS)
@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("", ""),
        ('<img src="1.jpg">', ""),
        ('<a href="/f/1.doc">寒假值班表.doc</a>', "寒假值班表.doc"),
        ("<p>每周二开放</p>", "每周二开放"),
    ],
)
def test_boilerplate_never_becomes_the_text(trail, body, text):
    page = extract(notice(body, trail=trail), URL)
    assert (page.title, page.text, page.column) == (HEADLINE, text, "通知公告")
    assert page.page_type == "content"


@pytest.mark.parametrize("count", [0, 1, 2])
@pytest.mark.parametrize(
    "pager",
    [
        "每页 14 记录 总共 {} 记录 <a>第一页</a> <a>下一页</a> 页码 1/1 跳转到",
        "共{}条 1/1 首页 上页 下页 尾页",
    ],
)
def test_a_short_list_is_a_list_of_its_items(pager, count):
    titles = [f"关于第{n}批项目申报的通知" for n in range(count)]
    rows = "".join(f'<li><a href="{n}.html">{title}</a></li>' for n, title in enumerate(titles))
    main = f"<ul>{rows}</ul><div>{pager.format(count)}</div>"
    page = extract(framed(main, TRAILS[1], "通知公告"), "http://a.cn/tz/list.htm")
    assert (page.page_type, page.text.split(), page.column) == ("list", titles, "通知公告")


def test_content_is_kept_whatever_its_box_is_called():
    assert extract(notice(f"<p>{prose(1, 2)}</p>", name="nav_right"), URL).text == prose(1, 2)


def test_attachment_names_under_a_notice_are_content():
    files = '<ul><li>附件【<a href="/f/1.pdf">养老服务条例.pdf</a>】</li></ul>'
    main = f"<h2>{HEADLINE}</h2><div><p>{prose(1)}</p><p>{prose(2)}</p></div>{files}{NEIGHBOURS}"
    assert extract(framed(main), URL).text.split() == [
        prose(1),
        prose(2),
        "附件【养老服务条例.pdf】",
    ]


@pytest.mark.parametrize("box", ['id="vsb_content"', 'class="wp_articlecontent"'])
def test_a_known_content_box_is_the_text_even_if_it_is_only_links(box):
    links = '<p><a href="/a">选课系统</a></p><p><a href="/b">评教系统</a></p>'
    page = extract(notice(f"<div {box}>{links}</div>"), URL)
    assert page.text.split() == ["选课系统", "评教系统"]


def test_ruby_keeps_every_base_character():
    ruby = "<ruby><rb>洛<rt>luò<rb>阳<rt>yáng</ruby>"
    assert extract(notice(f"<p>欢迎来到{ruby}参观。</p>"), URL).text == "欢迎来到洛阳参观。"


@pytest.mark.parametrize(
    "line",
    [
        "上一条规定不适用于留学生。",
        "下一篇论文须于五月提交。",
        "获奖作品版权所有者为作者本人。",
        "ICP备案须在五月前完成。",
        "所在位置：图书馆三楼",
    ],
)
def test_a_line_that_only_opens_like_boilerplate_is_text(line):
    assert line in extract(notice(f"<p>考试定于周五。</p><p>{line}</p>"), URL).text


@pytest.mark.parametrize("href", ["down.php?id=3", "/attachment.do?id=3"])
def test_a_file_is_known_without_an_extension(href):
    page = extract(notice(f'<p>考试定于周五。</p><p><a href="{href}">缓考申请表</a></p>'), URL)
    assert page.text.split() == ["考试定于周五。", "缓考申请表"]


@pytest.mark.parametrize("title", ["青岚大学教务处", "无标题文档", "Untitled Document"])
@pytest.mark.parametrize("footer", ["版权所有 青岚大学教务处", "主办：青岚大学教务处"])
def test_a_title_that_says_nothing_gives_way_to_the_headline_and_not_the_footer(title, footer):
    html = f"""<title>{title}</title><div>{HEADLINE}</div><div>发布时间：2024-03-05</div>
        <div><p>{prose(1, 2)}</p></div><div>{footer}</div>"""
    page = extract(html, URL)
    assert (page.title, f"{page.published:%F}", page.html_title) == (HEADLINE, "2024-03-05", title)


def test_a_date_under_the_headline_is_not_the_text():
    page = extract(framed(f'<h2>{HEADLINE}</h2><p>2024年3月5日</p><img src="1.jpg">'), URL)
    assert (page.text, f"{page.published:%F}") == ("", "2024-03-05")


def test_a_pager_is_no_text_in_a_known_content_box_either():
    box = '<div id="vsb_content"><p>每周二开放</p><p>共1条 1/1 首页 上页 下页 尾页</p></div>'
    assert extract(notice(box), URL).text == "每周二开放"
