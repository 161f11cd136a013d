"""What is planted for spiders is reported, and what a visitor can open is indexed."""

import pytest

from tests.audit.conftest import A, good, kinds_and_paths
from tests.sites import prose

LINK = '<a href="http://spam.example/">便宜机票</a>'
SCRIPT = '<script src="/site.js"></script>'
PLANTED = [
    f'<div style="display:none">{LINK}</div>',
    f'<div id="x1" style="position:absolute;left:-9999px">{LINK}</div>',
    '<a href="//spam.example/" style="display:none">便宜机票</a>',
    f'<style>.x{{display:none}}</style><div class="x">{LINK}</div>',
    f'<style>/* a */ #k, .y {{ height:0; overflow:hidden }}</style><p id="k">{LINK}</p>',
    f'<style>.friend-links a{{font-size:0}}</style><div class="friend-links">{LINK}</div>',
    f'<style>.w{{color:#fff;background:white}}</style><div class="w">{LINK}</div>',
    f'<style>@media screen{{.z{{text-indent:-9999px}}}}</style><div class="z">{LINK}</div>',
    f'<style>.i{{display:none!important}}</style><div class="i" style="display:block">{LINK}</div>',
    f'<div style="position:absolute;top:-985px;left:-978px">{LINK}</div>',
    f'<div style="width:2px;height:2px!important;overflow:hidden">{LINK}</div>',
    f'<div style="opacity:0.0">{LINK}</div>',
    f'<div style="position:absolute;left:-100em">{LINK}</div>',
    f'<style>.top .v{{display:block}}</style><div class=v style="display:none">{LINK}</div>',
    f'<style>@media print{{div{{display:block}}}}</style><div style="display:none">{LINK}</div>',
    f'<style><!-- @charset "x"; q{{content:"}}/*"}} .j{{display:none}}--></style><p class=j>{LINK}',
    f"<style>@keyframes k{{to{{}}}} b[c='1,2'],i+.e{{opacity:0}}</style><i></i><p class=e>{LINK}",
    f'<div style="overflow:auto;position:absolute;height:0pt;width:0pt">{LINK}</div>',
    f'<div style="position:absolute;left:expression(386-4635)">{LINK}</div>',
    f'<div><p>版权所有 青岚大学</p><div style="display:none">{LINK}</div></div>',
    f"<style>.s{{opacity:0.0}}</style><p class=s>{LINK}</p>",
    f"<style>.t{{position:absolute;clip:rect(0 0 0 0)}}</style><p class=t>{LINK}</p>",
    f"<style>.u{{position:absolute;right:9999px}}</style><p class=u>{LINK}</p>",
    '<p style="background:#fff"><a href=//spam.example/><font color=#FFFFFF>便宜机票</font></a>',
]
REPORTED_ONLY = [
    f'<p id=q>{LINK}</p><script>$("#q").hide()</script>',
    f"""<script>document.write("<div style='display:none'>")</script>{LINK}""",
    f'<p id=q>{LINK}</p><script><!--\n$("#q").hide()\n//--></script>',
    f'<p id=q>{LINK}</p><script>document.getElementById("q").style.visibility="hidden"</script>',
    f'<p id=q>{LINK}</p><script>var d=document.getElementById("q");d.style.display="none"</script>',
    f'<marquee height="1" width="4">{LINK}</marquee>',
    f'<p id=q>{LINK}</p><script>document.getElementById("q").style.display="no"+"ne"</script>',
]
PARTNER = '<a href="http://partner.example/">合作伙伴{}</a>'
TEXT = "奖学金在每年九月评定{}，结果在学院网站公示。"
WIDGETS = [
    '<style>.box{display:none}.box.on{display:block}</style><div class="box">LINK</div>',
    "<style>li ul{display:none}li:hover ul{display:block}</style><ul><li>更多<ul>LINK</ul></ul>",
    "<style>#p{position:absolute;left:-9999px}div:hover>#p{left:0}</style><div><p id=p>LINK</div>",
    '<style>.m{display:none}@media(max-width:600px){.m{display:block}}</style><p class="m">LINK',
    '<style>@media print{.n{display:none}}</style><div class="n">LINK</div>',
    '<style>.o{display:none}div.o{display:block}</style><div class="o">LINK</div>',
    '<style>.c{display:none}</style><div class="c">LINK</div><script>$(".c").show()</script>',
    '<style>.dropdown-list{display:none}</style><div class="dropdown-list">LINK</div>',
    '<style>.g{font-size:0}.g a{font-size:14px}</style><div class="g">LINK</div>',
    '<style>.f{color:#fff}footer{background:url(a.png)}</style><div class="f">LINK</div>',
    '<style>.b{position:absolute;left:50%;margin-left:-1000px}</style><div class="b">LINK</div>',
    '<div id="c1">第一页</div><div id="c2" style="display:none"><p>TEXT</p>LINK</div>',
    '<h3 onclick="flip(this)">何时评定？</h3><div style="display:none">TEXT</div>',
    '<dl><dt>何时评定？</dt><dd style="display:none">TEXT</dd></dl>',
    '<button aria-controls="more">展开</button><p id="more" hidden>TEXT</p>',
    "<style>.d ul{display:none}.d.on ul{display:block}</style><div class=d><ul>LINK</ul></div>",
    "<style>[data-in]{opacity:0;transition-property:opacity}</style><div data-in>LINK</div>",
    '<div style="width:3840px;margin-left:-1920px">LINK</div>',
    "<style>.menu{display:none}</style><p class=menu>LINK<a href=//b.cn>警惕网络博彩</a>",
    "<style>.a{opacity:0;animation:in 1s forwards}</style><div class=a>TEXT LINK</div>",
    "<style>.r{height:0;padding-bottom:56%;overflow:hidden}</style><div class=r>LINK</div>",
    "<style>.k{font-size:0}</style><link rel=stylesheet href=k.css><div class=k>LINK</div>",
    "<style>.l{font-size:0}.l a{font:14px/20px 宋体}</style><div class=l>LINK</div>",
    '<div style="flex:1;width:0;overflow:hidden">TEXT LINK</div>',
    "<style>.h{flex-grow:1;height:0;overflow-y:auto}</style><div class=h>LINK</div>",
    "<style>[v-cloak]{display:none}</style><div v-cloak>LINK</div>",
    "<style>.more{display:none}</style><div><h3>新闻媒体</h3><div class=more>LINK</div></div>",
]
HARMLESS = [
    f'<div><p>友情链接</p><hr><i></i><b></b><p style="display:none">{PARTNER}</p></div>',
    f'<div><span>友情链接</span><i class="arrow"></i><p style="display:none">{PARTNER}</p></div>',
    f'<div><p style="display:none">{PARTNER}</p><h4>友情链接</h4></div>',
    f'<table><tr><td>新闻媒体<tr><td><p style="display:none">{PARTNER}</p></table>',
    '<div style="font-size:0"><a href="//b.example/"><img src="b.png" alt="伙伴"></a></div>',
    '<div style="display:none"><a href="https://www.cnzz.com/">站长统计</a></div>',
    '<p style="position:absolute;left:-9999px">欢迎进入本站，盲人用户请按快捷键使用导盲模式。</p>',
    '<div style="display:none"><a href="http://www.moe.gov.cn/">教育部</a></div>',
    '<div style="display:none"><a href="http://lib.a.cn/">图书馆</a></div>',
    '<div style="display:none">来源：学校主页 时间：2019-10-09 阅读：23095</div>',
    '<p class="menu" style="display:none"><a href="//b.example/">隐私服务协议</a></p>',
    '<h2 style="text-indent:-9999px;background:url(l.png)"><a href="//b.example/">集团</a></h2>',
    "<style>.k{text-indent:-9999px;background:url(w)}</style><a class=k href=//w.cn>微博</a>",
]


def pages_with(footers):
    return {f"/{n}": good(f"文章{n}", footer=one + SCRIPT) for n, one in enumerate(footers)}


def grades(audited, footers):
    found = (one for one in audited(pages_with(footers)).findings if one.kind == "hidden-text")
    return sorted({(one.url.removeprefix(A), str(one.severity)) for one in found})


def hidden(*links, path="/"):
    anchors = "".join(f'<a href="http://{host}{path}">{text}</a>' for host, text in links)
    return f'<div class="footer-nav" style="display:none">{anchors}</div>'


def test_planted_links_are_reported_and_not_indexed(audited, found):
    pages = pages_with([*PLANTED, *REPORTED_ONLY])
    audit = audited(pages)
    assert kinds_and_paths(audit) == sorted(("hidden-text", path) for path in pages)
    assert {(one.severity, one.subject) for one in audit.findings} == {("high", "spam.example")}
    assert len(audit.rows) == 1
    hits = found("便宜机票")
    assert not {f"{A}/{n}" for n in range(len(PLANTED))}.intersection(hits)


def test_tabs_and_menus_are_indexed_and_not_accused(audited, found):
    marks = [prose(n, 1)[:8] for n in range(len(WIDGETS))]
    filled = [
        one.replace("LINK", PARTNER.format(mark)).replace("TEXT", TEXT.format(mark))
        for one, mark in zip(WIDGETS, marks, strict=True)
    ]
    assert [path for path, grade in grades(audited, [*filled, *HARMLESS]) if grade == "high"] == []
    assert [n for n, mark in enumerate(marks) if f"{A}/{n}" not in found(f'"{mark}"')] == []


@pytest.mark.parametrize("script", ["", SCRIPT])
def test_hidden_prose_is_reported_where_no_script_can_be_meant_to_show_it(audited, script):
    styles = {"/closed": "display:none", "/away": "text-indent:-9999px", "/white": "color:white"}
    footers = {path: f'<p style="{style}">{prose(style, 2)}</p>' for path, style in styles.items()}
    footers["/stuffed"] = f"<div hidden>{'便宜机票 特价机票 ' * 8}</div>"
    audit = audited({path: good(path, footer=one + script) for path, one in footers.items()})
    assert {path for _, path in kinds_and_paths(audit)} == set(footers) - {
        "/closed" if script else None
    }


def test_labels_that_a_template_has_switched_off_are_no_prose(audited):
    labels = '<div style="display:none">发布机构：青岚县人民政府办公室 主题分类：综合政务</div>'
    assert kinds_and_paths(audited({"/1": good("通知", footer=labels)})) == []


def test_a_gamblers_link_is_reported_even_where_a_menu_might_be(audited):
    link = '<a href="http://casino.example/">澳门博彩</a>'
    footers = [
        f'<ul><li>首页<li style="display:none">{link}</ul>',
        f'<div class="footer-nav"><div style="display:none">{prose(1, 9)}{link}</div></div>',
    ]
    assert kinds_and_paths(audited(pages_with(footers))) == [
        ("hidden-text", f"/{n}") for n in (0, 1)
    ]


def test_a_links_severity_follows_from_where_it_leads_and_what_stands_with_it(audited):
    headline = "我校团队在量子计算领域取得重要进展"
    cases = [
        (hidden(*((f"site{n}.example", f"某某信息网{n}") for n in range(20))), "high"),
        (hidden(("loan.example", "小额贷款")), "high"),
        (hidden(("unknown.example", "合作单位")), "medium"),
        (hidden(*((f"paper{n}.example", headline) for n in range(20)), path="/1.html"), "low"),
        (hidden(("paper.example", "警方捣毁一处藏在居民楼里的地下赌场"), path="/1.html"), "medium"),
        (hidden(*((f"www.x{n}.gov.cn", "澳门赌场") for n in range(10)), path="/bjl/"), "high"),
        (hidden(("jrj.x.gov.cn", "小额贷款"), path="/xd/"), "medium"),
        (hidden(("www.chsi.com.cn", "学信网"), ("www.hanweb.com", "Produced By 大汉")), "low"),
        (hidden(("www.seen.example", "合作单位")), "low"),
    ]
    footers = [*(footer for footer, _ in cases), '<a href="http://seen.example/">合作单位</a>']
    assert grades(audited, footers) == [(f"/{n}", grade) for n, (_, grade) in enumerate(cases)]


@pytest.mark.parametrize("path", ["/", "/1.html"])
def test_long_keywords_are_no_headlines(audited, path):
    words = ["不锈钢管_不锈钢管厂家_304不锈钢管价格", "replica rolex watches"]
    footers = [hidden(*((f"s{n}.example", one) for n in range(9)), path=path) for one in words]
    footers += [hidden(("b.example", "澳门威尼斯人赌场官方网站-百家乐在线投注平台"), path=path)]
    assert grades(audited, footers) == [(f"/{n}", "high") for n in range(3)]


def test_a_crowd_is_no_sign_in_a_menu_that_the_pages_own_rule_opens(audited):
    links = "".join(f'<a href="http://db{n}.example/">数据库{n}</a>' for n in range(12))
    menu = "<style>li p{{display:none}}{}</style><ul><li>资源<p>{}</p></ul>"
    opens = "li:hover p{display:block}"
    footers = [menu.format(opens, links), menu.format("", links), menu.format(opens, LINK)]
    assert grades(audited, footers) == [("/0", "medium"), ("/1", "high"), ("/2", "high")]


def test_links_that_no_style_of_their_own_hides_are_found(audited):
    footers = [
        f"<noscript>{LINK}</noscript>",
        f"<noframes>{LINK}</noframes>",
        f"<script>document.write('<div style=\\'display:none\\'>{LINK}<\\/div>');</script>",
        f"<script>document.write('<d'+'iv st' + 'yle=\"text-indent:-9999px\">')</script>{LINK}",
        '<a href="http://spam.example/" title="便宜机票"></a>',
        f'<div style="position:fixed;bottom:-500px">{LINK}</div>',
    ]
    in_view = [
        '<a class="icon" href="http://seen.example/" title="伙伴"></a>',
        f"<script>document.write('{PARTNER}')</script>",
        f'<div style="position:fixed;bottom:-5px">{PARTNER}</div>',
    ]
    assert grades(audited, footers + in_view) == [(f"/{n}", "high") for n in range(len(footers))]


def test_a_link_without_words_is_not_quoted(audited):
    [finding] = audited(pages_with([hidden(("b.example", '<img src="b.png" alt="">'))])).findings
    assert finding.evidence() == "Visitors cannot see a link with no text to http://b.example/"


def test_a_domain_that_another_site_shows_or_the_owner_knows_is_no_suspect(
    crawled, simulation, inspector, folder
):
    crawled({"/": good("首页", footer=hidden(("seen.example", "伙伴"), ("own.example", "伙伴")))})
    simulation.site("http://b.cn", {"/": good("乙", links=["http://seen.example/a"])})
    simulation.crawl("http://b.cn")
    folder.settings_file.write_text('KNOWN_DOMAINS = ["https://www.own.example/"]')
    [finding] = inspector.audit("a.cn").findings
    assert (finding.subject, finding.severity) == ("seen.example", "low")


def test_a_link_that_has_appeared_since_the_last_crawl_is_graver(crawled, simulation, inspector):
    site = crawled({"/": good("首页", footer=hidden(("old.example", "")))})
    links = [("old.example", ""), ("new.example", ""), ("faq.example", "学堂在线")]
    site.pages["/"] = good("首页", footer=hidden(*links))
    simulation.incremental(refresh=True)
    found = {one.subject: one.severity for one in inspector.audit().findings}
    assert found == {"old.example": "low", "new.example": "medium", "faq.example": "medium"}
