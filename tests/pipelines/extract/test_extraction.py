import pytest
from hypothesis import given
from hypothesis import strategies as st

from seospider import extract
from seospider.core.page import MAX_LINKS, Link, Region
from tests.sites import html, prose

URL = "http://a.cn/news/1.html"


def test_the_article_stays_and_the_noise_goes():
    page = extract(
        f"""<title>停水通知</title>
        <meta name="Keywords" content="停水,通知"><meta name="description" content="明天停水">
        <nav><a href="/">首页</a></nav><script>var tracker;</script>
        <div><h1>停水通知</h1><p>{prose(1)}</p><p>{prose(2)}<a href="2.html">详情</a></p></div>
        <footer>版权所有</footer>""",
        URL,
    )
    assert (page.title, page.keywords, page.description) == ("停水通知", "停水,通知", "明天停水")
    assert page.text == f"{prose(1)}\n{prose(2)}详情"
    assert [link[:3] for link in page.links] == [
        Link("http://a.cn/", "首页", Region.NAVIGATION)[:3],
        Link("http://a.cn/news/2.html", "详情", Region.CONTENT)[:3],
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_unlabelled_bytes_are_read_as_a_browser_reads_them(encoding):
    assert extract(html("标题", prose(1)).encode(encoding)).text == prose(1)


def test_an_xml_declaration_and_control_characters_are_no_obstacle():
    page = extract(
        '<?xml version="1.0" encoding="gbk"?><title>a\x1b[2Jb</title><p>正\x08文\x9b</p>'
    )
    assert (page.title, page.text) == ("a[2Jb", "正文")


def test_links_are_limited():
    assert len(extract(html(links=map(str, range(MAX_LINKS + 5))), URL).links) == MAX_LINKS


TAGS = "p div a table td h1 title body html head script pre img base br font frame meta".split()
SOUP = st.one_of(
    st.sampled_from([f"<{close}{tag}>" for tag in TAGS for close in ("", "/")]),
    st.sampled_from(['<a href="//[">', "<p hidden>", "<!--", "&#0;", "&#xD800;", "\ud800", "\0"]),
    st.text(max_size=8),
)


@given(st.lists(SOUP).map("".join) | st.binary(), st.sampled_from([URL, None, "not a url"]))
def test_any_input_gives_tidy_lines(markup, url):
    page = extract(markup, url)
    for line in (page.title, *page.text.split("\n")):
        assert line == line.strip()
        assert not any(ord(char) < 32 or 0x7F <= ord(char) < 0xA0 for char in line)


def test_breadcrumbs_in_a_heading_are_not_the_headline():
    headline = "关于图书馆寒假开放时间的通知"
    page = extract(
        f"<title>{headline}_某某大学</title><h1>首页 &gt; 通知 &gt; {headline}</h1>"
        f"<div>{headline}</div><p>{prose(1)}</p>"
    )
    assert page.title == headline


def test_the_walk_resumes_after_what_is_not_seen():
    page = extract(
        '<p>一<span hidden><b><a href="2.html">菜单</a></b>藏</span>二<svg><g><g/></g></svg>三'
        '<a href="3.html"><b>四</b><script>x</script> 五</a></p>',
        URL,
    )
    assert [block.text for block in page.blocks] == ["一二三四 五"]
    assert [link.anchor for link in page.links] == ["菜单", "四 五"]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<ruby>汉<rt>hàn</rt>字<rt>zì</rt></ruby>文化圈", "汉字文化圈"),
        ("Apache<sup>TM</sup> 于2019<sup>3</sup>年，1<sup>st</sup>", "Apache TM 于2019 3年，1st"),
        ("3×10<sup>8</sup>米，10<sup>-6</sup>，2010<sup>2</sup>年", "3×10^8米，10^-6，2010 2年"),
        ("原价<del>100</del>80元，限20<s>30</s>人", "原价 100 80元，限20 30 人"),
        ('正文。<span role="tabpanel" style="display:none">培养方案。</span>', "正文。培养方案。"),
        ('正文。<span style="color:transparent">光伏光伏</span>', "正文。"),
    ],
    ids=["ruby", "superscript", "power", "struck", "tab", "transparent"],
)
def test_text_is_read_as_a_visitor_reads_it(markup, text):
    assert extract(f"<p>{markup}</p>").text == text


def test_a_subtitle_after_a_break_is_part_of_a_headline_that_the_title_lacks():
    heading = "<div class=title>凝心聚力谋发展<br>——学校召开教职工代表大会</div>"
    html = f"<title>青岚学院</title>{heading}<div>发布时间：2024-05-06</div><p>{prose(1)}"
    assert extract(html, "http://a.cn/1.htm").title == "凝心聚力谋发展——学校召开教职工代表大会"
