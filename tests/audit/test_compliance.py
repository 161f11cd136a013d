"""What a Chinese site is inspected for: personal data, watchwords, and neglected columns."""

from datetime import date, timedelta

import pytest

from tests.audit.conftest import A, good, kinds_and_paths, make_private, only
from tests.numbers import CARD, ID, LONG_CARD, in_groups
from tests.pipelines.extract.test_hidden_parts import FILES
from tests.sites import WORDS, Reply, prose

MOBILES = [f"1{prefix}0013{n}000" for n, prefix in enumerate((38, 39, 50, 86, 77))]


def test_personal_data_is_found_in_pages_and_files_and_is_masked(audited, folder, run, tmp_path):
    folder.settings_file.write_text(f'PUBLIC_NUMBERS = ["{LONG_CARD}"]')
    long_title = f"关于张三（{ID}）申请困难补助并且予以公示的通知"
    audit = audited(
        {
            "/id": good(long_title, head=f'<meta name="keywords" content="{ID}">'),
            "/card.txt": Reply(
                f"名单\n李四 卡号 {in_groups(CARD)}", headers={"Content-Type": "text/plain"}
            ),
            "/mobiles": good("通讯录", prose(1) + "，".join(MOBILES)),
            "/contacts": good("联系我们", prose(2) + "，".join(MOBILES[:2])),
            "/students": good(
                "名单",
                f"{prose(3)}学号：" + "，".join(f"1801010000{n}" for n in range(9)),
                footer="<p>手机版</p>",
            ),
            "/fees": good("缴费", f"{prose(4)}收费账户：{LONG_CARD}"),
        }
    )
    assert {one.url: one.evidence() for one in audit.findings if one.kind == "personal-data"} == {
        f"{A}/id": f"Resident ID numbers (1): 110*************{ID[-2:]}.",
        f"{A}/card.txt": f"Bank card numbers (1): 6222********{CARD[-4:]}.",
        f"{A}/mobiles": "Mobile numbers (5): 138****0000, 139****1000, 150****2000, ….",
    }
    outputs = [run("audit", *option).out for option in ([], ["--json"], ["--csv"], ["--html"])]
    assert [n for n in (ID, CARD, in_groups(CARD), *MOBILES) if n in "".join(outputs)] == []


def test_an_id_is_found_in_a_filled_in_form_and_where_it_is_poorly_hidden(audited):
    published = [
        f"<textarea readonly>我的身份证号是{ID}</textarea>",
        f'<input readonly value="{ID}">',
        f'<span title="{ID}">{ID[:6]}********</span>',
        f'<span style="display:none">{ID}</span>',
    ]
    pages = {f"/{n}": good(f"来信{n}", prose(n) + one) for n, one in enumerate(published)}
    program = good("表单", f'{prose(9)}<input value="{CARD}"><a data-id="{ID}">')
    assert kinds_and_paths(audited(pages | {"/form": program}), "personal-data") == [
        ("personal-data", path) for path in pages
    ]


@pytest.mark.parametrize("public", [False, True])
def test_a_private_page_is_inspected_if_visitors_may_search_it(
    crawled, simulation, folder, inspector, public
):
    crawled({"/": good("名单", prose(1) + ID)})
    make_private(simulation, "/")
    table = f'["a.cn"]\nheaders = {{ Cookie = "sid=1" }}\npublic = {str(public).lower()}'
    folder.sites_file.write_text(table)
    assert kinds_and_paths(inspector.audit(), "personal-data") == [("personal-data", "/")] * public


def test_a_mistake_in_sites_toml_does_not_stop_an_audit_of_public_pages(crawled, folder, inspector):
    crawled({"/": good("名单", prose(1) + ID)})
    folder.sites_file.write_text("broken [")
    assert kinds_and_paths(inspector.audit(), "personal-data") == [("personal-data", "/")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_watchwords_are_the_owners_and_are_found_in_any_script(audited, folder, encoding):
    folder.watchwords.write_bytes("# 禁用词\r\n赌博\r\n\r\n ＶＰＮ \r\nass\r\n".encode(encoding))
    pages = {"/1": "严禁参与网络賭博活动。", "/2": "请先连接vpn再访问。", "/3": "A class assembly."}
    audit = audited({path: good(f"文章{path}", text + prose(path)) for path, text in pages.items()})
    assert kinds_and_paths(audit) == [("watchword", "/1"), ("watchword", "/2")]
    assert "“赌博” in “严禁参与网络賭博活动。" in "".join(one.evidence() for one in audit.findings)


def column(name, rows, more=""):
    menu = '<nav><a href="/">首页</a> <a href="/about.htm">学院简介</a></nav>'
    items = "".join(
        f'<li><a href="{href}">{title}</a><span>{day}</span>' for href, title, day in rows
    )
    trail = f'<div>当前位置：<a href="/">首页</a> > <a href="#">{name}</a></div>'
    return good(name, "", headed=False).replace(
        "<article>", f"{menu}{trail}<h1>{name}</h1><ul>{items}</ul>{more}<article>"
    )


def rows(name, days_ago, spelling="%Y-%m-%d"):
    return [
        (
            f"http://b.cn/{name}{n}",
            f"关于{WORDS[n]}{name}工作安排的通知",
            f"{date.today() - timedelta(days_ago + 9 * n):{spelling}}",
        )
        for n in range(6)
    ]


def test_empty_and_stale_columns(audited):
    pager = '<a href="/news/2.htm">下一页</a>'
    audit = audited(
        {
            "/news/list.htm": column("新闻动态", rows("新闻", 10), pager),
            "/old/list.htm": column("通知公告", rows("通知", 800)),
            "/other/list.htm": column("通知公告", rows("别的", 5)),
            "/yearless/list.htm": column("讲座", [*rows("讲座", 3, "%m-%d"), *rows("旧", 900)]),
            "/empty/list.htm": column("下载中心", [], "每页 14 记录 总共 0 记录"),
            "/soon/list.htm": column("校友之家", [], "<p>暂无内容</p><p>共0条 0/0</p>"),
            "/today/list.htm": column("简报", [*rows("简报", 0)[:1], *rows("往期", 900)]),
            "/contact/list.htm": column("联系", [], "<table><tr><td>行政楼<td>2350</table>共0条"),
            "/bare/list.htm": column("招标", [], "<table><tr><th>标题<th>发布日期</table>共0条"),
            "/map/list.htm": column("校园地图", [], '<img src="/map.png" alt="">共0条 0/0'),
        },
        {
            "/news/2.htm": column("新闻动态", rows("旧闻", 900)),
            "/about.htm": column("学院简介", []),
        },
    )
    assert kinds_and_paths(audit, "empty-column", "stale-column", "stale-home") == [
        ("empty-column", "/about.htm"),
        ("empty-column", "/bare/list.htm"),
        ("empty-column", "/empty/list.htm"),
        ("empty-column", "/soon/list.htm"),
        ("stale-column", "/old/list.htm"),
    ]
    assert "“通知公告”" in only(audit, "stale-column").evidence()
    assert "新闻动态" in [section.name for section in audit.overview.sections]


@pytest.mark.parametrize(
    ("days", "limit", "is_stale"), [(10, 90, False), (200, 90, True), (20, 14, True)]
)
def test_a_home_page_is_stale_whatever_its_clock_says(
    crawled, inspector, folder, days, limit, is_stale
):
    folder.settings_file.write_text(f"STALE_HOME_DAYS = {limit}")
    crawled({"/": column("首页", rows("新闻", days), f"<p>今天是 {date.today()}</p>")})
    assert kinds_and_paths(inspector.audit(), "stale-home") == [("stale-home", "/")] * is_stale


@pytest.mark.parametrize("name", ["xlsx", "doc", "pptx", "html.xls"])
def test_personal_data_is_found_in_a_hidden_part_of_a_file(audited, name):
    finding = only(audited({"/list": Reply(FILES[name])}), "personal-data")
    assert finding.evidence() == (
        "Resident ID numbers in a hidden part of the file (1): 110*************2x."
    )
