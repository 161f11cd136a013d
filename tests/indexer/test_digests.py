from dataclasses import replace

import pytest

from seospider.core.page import Image, Page, Role, TextBlock
from seospider.indexer.digests import digest_of, words_digest
from tests.sites import prose

A, B = "http://a.cn", "http://b.cn"
FIRST, SECOND = prose(1, 20), prose(2, 20)
PLACES = {
    "top": f"{{}}\n{FIRST}\n{SECOND}",
    "middle": f"{FIRST}\n{{}}\n{SECOND}",
    "bottom": f"{FIRST}\n{SECOND}\n{{}}",
}
anywhere = pytest.mark.parametrize("place", PLACES.values(), ids=PLACES)


def page(text, title="通知"):
    return Page(title, tuple(map(TextBlock, text.split("\n"))))


def digest(text, title="通知", url=f"{A}/1"):
    return words_digest(url, page(text, title))


def compared(one, other):
    """Whether two pages are the same between sites, and whether they are within one."""
    return words_digest(f"{A}/", one) == words_digest(f"{B}/", other), digest_of(one) == digest_of(
        other
    )


def with_and_without(place, line):
    return compared(page(PLACES[place].format(line)), page(PLACES[place].format("")))


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    "line",
    [
        "【责任编辑：张三、李四】",
        "时间：2024-03-05 09:30 作者：党委宣传部 浏览次数：1,024",
        "发布者：admin | 发布日期：2024年3月5日 | 点击：[12] | 字号：[大 中 小]",
        "作者： 来源： 点击数：",
        "当前位置：首页 通知公告 正文",
        "网站首页 > 新闻 > 正文",
        "上一篇：关于停水的通知",
        "【打印本页】【关闭窗口】",
        "分享到：微信 新浪微博 QQ空间",
        "扫一扫在手机打开当前页",
    ],
)
def test_unmistakable_boilerplate_is_no_difference_anywhere(place, line):
    assert with_and_without(place, line) == (True, True)


@pytest.mark.parametrize(
    "line",
    [
        "来源：青岚日报",
        "（來源：青嵐日報）",
        "来源： 办公网发稿时间：2018-12-31 10:10",
        "来源： 澎湃 发布时间： 2024-03-05",
        "发布时间：2024年7月5日",
        "来源：《光明日报》（2024年03月05日 08版）",
        "来源：“青岚大学”微信公众号",
        "来源：http://a.cn/1.html",
        "出处：青岚大学 作者：佚名",
        "《 人民日报 》（ 2024年03月05日 12 版）",
        "原标题：青岚大学举办活动",
        "（原标题：青岚大学举办活动）",
        "原文链接：https://a.cn/info/5.htm",
        "来源 | 青岚大学\n编辑丨王芳\n审核丨李强",
        "编辑：王芳 审核：宣传部 李强 签发：赵敏",
        "（文：王芳 图：李强）",
        "（记者 张三 摄影 李四）",
        "（教务处 供稿）",
        "免责声明：本文转载自青岚日报，版权归原作者所有。如有侵权，请联系我们删除。",
        "本站转载此文，只为传递信息。",
    ],
)
def test_a_credit_is_no_difference_at_the_head_or_the_foot(line):
    assert with_and_without("top", line) == with_and_without("bottom", line) == (True, True)
    assert with_and_without("middle", line) == (False, False)


@pytest.mark.parametrize(
    ("place", "line"),
    [
        ("top", "录入时间：2024年7月5日"),
        ("top", "首页→个人中心→缴费"),
        ("top", "Source: Qinglan Daily"),
        ("bottom", "来源：财政拨款"),
        ("bottom", "作者：张三"),
    ],
)
def test_a_line_that_may_be_content_is_a_difference_within_a_site(place, line):
    assert with_and_without(place, line) == (True, False)
    assert with_and_without("middle", line) == (False, False)


def test_a_credit_amid_the_text_counts_though_the_extractor_set_it_aside():
    def funded_by(source):
        row = TextBlock(f"项目：修路 来源：{source}", Role.ASIDE)
        return Page("通知", (TextBlock(FIRST), row, TextBlock(SECOND)))

    assert compared(funded_by("财政"), funded_by("自筹")) == (False, False)


@pytest.mark.parametrize(
    "unit", ["来源：", "编辑丨王芳 ", "（", "1", "供稿", "首页>", "浏览 1 ", " "]
)
def test_a_hostile_text_is_digested(unit):
    """A pattern that backtracks would never finish."""
    lines = [f"{unit * (198 // len(unit))}?", f"{unit * 20_000}?"]
    assert compared(page("\n".join(lines)), page("\n".join(reversed(lines)) + "甲")) == (
        False,
        False,
    )


@pytest.mark.parametrize(
    "reprint",
    [
        f"通知\n2024-03-06 09:30\n作者：张三\n{FIRST}\n审核：李四 校对：王五",
        f"青岚新闻网讯（通讯员 张三）{FIRST}（来源：青岚日报）",
        f"来源：青岚日报 {FIRST}责任编辑：某",
        f"{FIRST}\n（完）",
        FIRST.replace("，", ", ").replace("。", ".\n").replace("学", "學"),
    ],
    ids=["byline", "dateline", "one line", "end mark", "typography"],
)
def test_a_reprint_says_the_same(reprint):
    assert digest(reprint, url=f"{B}/2") == digest(FIRST)


@anywhere
@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("考生可以携带计算器。", "考生不可以携带计算器。"),
        ("活动如期举行。", "活动因故取消。"),
        ("", "逾期不候。"),
        ("不，可以参加。", "不可以参加。"),
        ("气温5度", "气温-5度"),
        ("收费1.5元", "收费15元"),
        ("收费1.500元", "收费1,500元"),
        ("1 23", "12 3"),
        ("年龄<35", "年龄>35"),
        ("甲=乙", "甲≠乙"),
        ("评级A+", "评级A-"),
        ("涨幅5%", "涨幅5‰"),
        ("报名时间：2024-03-05", "报名时间：2024-03-06"),
        ("时间：2024-03-05 14:00", "时间：2024-03-05 15:00"),
        ("成绩发布时间：2024-03-05", "成绩发布时间：2024-03-06"),
        ("2024年3月5日", "2024年3月6日"),
        ("资金来源：自筹", "资金来源：财政"),
        ("2. 来源：自筹", "2. 来源：财政"),
        ("来源：教务处 报名时间：3月5日", "来源：教务处 报名时间：3月6日"),
        ("联系人：张三", "联系人：李四"),
        ("审核：通过", "审核：未通过"),
        ("访问人数：20", "访问人数：35"),
        ("听力：20 阅读：30", "听力：20 阅读：35"),
        ("当前位置：东门", "当前位置：西门"),
        ("声明：本次活动取消。", "声明：本次活动延期。"),
        ("版权归学校所有，奖金五百元。", "版权归学校所有，奖金八百元。"),
        ("即将公布。发布时间：2024年7月5日", "即将公布。发布时间：2024年7月15日"),
        ("项目：道路改造 来源：财政拨款", "项目：道路改造 来源：企业自筹"),
        ("来源：经查本次污染来自甲厂排放", "来源：经查本次污染来自乙厂排放"),
        ("关闭东门", "关闭西门"),
    ],
)
def test_whatever_says_something_is_a_difference(place, one, other):
    assert digest(place.format(one)) != digest(place.format(other))


@pytest.mark.parametrize(
    ("place", "one", "other"),
    [("bottom", "2024-03-05", "2024-03-06"), ("middle", "作者：张三", "作者：李四")],
    ids=["date of signature", "author in a list"],
)
def test_a_bylines_field_says_something_elsewhere(place, one, other):
    assert digest(PLACES[place].format(one)) != digest(PLACES[place].format(other))


@pytest.mark.parametrize(
    ("title", "same"),
    [
        *(
            (title, True)
            for title in (
                "转载：通知",
                "【转】通知",
                "青岚日报：通知",
                "【光明日报】通知",
                "通知_青岚新闻网",
            )
        ),
        *((title, False) for title in ("通知（更正）", "更正：通知", "通知-更正", "通知2")),
    ],
)
def test_titles_agree_but_for_credits_and_the_sites_name(title, same):
    assert (digest(FIRST, title) == digest(FIRST)) is same


def test_a_network_named_before_a_title_is_a_difference_within_a_site():
    assert compared(page(FIRST, "校园网：暂停服务"), page(FIRST, "教务网：暂停服务")) == (
        True,
        False,
    )
    assert compared(page(FIRST, "新华网：开学了"), page(FIRST, "今晚报：开学了")) == (True, True)


def test_a_correction_counts_even_if_the_headline_does_not_mention_it():
    notice = replace(page(FIRST), html_title="通知 - 青岚大学")
    assert digest_of(notice) == digest_of(replace(notice, html_title="通知 - 公告 - 青岚大学"))
    assert digest_of(notice) != digest_of(replace(notice, html_title="通知（更正） - 青岚大学"))


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("/news/", "/news/index.html", True),
        ("/info/5.htm", "/info/5.htm?wbtreeid=1003", True),
        ("/view.jsp?id=5", "/view.jsp?wbtreeid=1003&id=5", True),
        ("/view.html?id=5", "/view.html?id=6", False),
        ("/info/5.htm", "/info/6.htm", False),
    ],
)
def test_a_short_text_is_a_duplicate_only_at_another_address_of_its_page(one, other, same):
    assert (digest("暂无内容", url=A + one) == digest("暂无内容", url=A + other)) is same


def test_one_page_has_one_digest_whatever_stands_around_it():
    one = page("当前位置：首页 > 通知\n浏览次数：12\n明日停水。")
    other = page("当前位置：首页 > 后勤\n浏览次数：13\n明日停水。")
    other = replace(other, blocks=(TextBlock("菜单", Role.ASIDE), *other.blocks))
    assert digest_of(one) == digest_of(other)
    assert digest_of(one) != digest_of(replace(one, title="更正"))
    assert digest_of(one) != digest_of(replace(one, images=(Image(f"{A}/1.jpg", ""),)))
