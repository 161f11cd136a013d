import pytest

from seospider.audit import exports
from seospider.frontier.policy import Policy
from tests.web import html, prose

A = "http://a.cn"
DISCLAIMER = "本文所载数据仅供参考，读者据此操作，风险自担，本站不承担任何法律责任。"
NOTICE = "因管道检修，明日上午全校停水，请各位师生提前储水，不便之处敬请谅解。"


def page(name, text):
    return html(name, f"{text}<p>{DISCLAIMER}", footer=f"<p>联系电话八八六六<p>{name}的旁注")


PAGES = {f"/{n}": page(f"文章{n}", prose(n)) for n in range(9)}
PAGES |= {f"/{column}/notice": page("停水通知", NOTICE) for column in "abc"}


@pytest.mark.parametrize(
    "order", [list(PAGES), list(reversed(PAGES))], ids=["forwards", "backwards"]
)
def test_what_repeats_across_a_site_is_dropped_in_any_order(simulation, folder, found, order):
    simulation.site(A, {"/": html("首页", links=order), **PAGES})
    while simulation.crawl(A, Policy(depth_bias=0), max_pages=3):
        simulation.index()
    texts = {page["url"]: page["text"] for page in exports.pages(folder)}
    assert [texts[f"{A}/{n}"] for n in range(9)] == [prose(n) for n in range(9)]
    assert found('"风险自担"') == found('"八八六六"') == []
    assert found('"提前储水"')


def test_text_around_the_content_is_found_but_ranks_below_content(simulation, found):
    aside = html("甲", footer="读者留言：鳄鱼很可爱")
    simulation.site(
        A, {"/": html("首页", links=["/a", "/b"]), "/a": aside, "/b": html("乙", prose(2) + "鳄鱼")}
    )
    simulation.crawl(A)
    simulation.index()
    assert found("鳄鱼") == found('"鳄鱼"') == [f"{A}/b", f"{A}/a"]
