"""The advice does no harm, and each site gets only its own."""

import json

import pytest

from tests.audit.conftest import A, good, kinds_and_paths, only, site_of
from tests.audit.test_compliance import column, rows
from tests.audit.test_fixed import HIDDEN, noindex
from tests.numbers import ID
from tests.sites import prose

B = "http://b.cn"


def test_the_original_is_the_page_that_the_site_links_to(audited):
    body = prose(1, 12)
    linking = {f"/{n}": good(f"文章{n}", links=["/long/address.html"]) for n in range(3)}
    audit = audited({"/a": good("甲", body), "/long/address.html": good("乙", body), **linking})
    finding = only(audit, "duplicate-content")
    assert (finding.url, finding.related) == (f"{A}/a", (f"{A}/long/address.html",))


@pytest.mark.parametrize("order", [(A, B), (B, A)])
def test_the_original_among_two_sites_does_not_depend_on_which_came_first(
    simulation, inspector, order
):
    copy = {"/x": good("原文", prose(1, 12))}
    simulation.site(A, site_of(copy))
    simulation.site(B, {"/": good("乙", links=["/x", "/1"]), "/1": good("丙", links=["/x"])} | copy)
    for origin in order:
        simulation.crawl(origin)
        simulation.index()
    finding = only(inspector.audit(), "duplicate-content")
    assert (finding.url, finding.related) == (f"{A}/x", (f"{B}/x",))


def test_a_damaged_report_is_named_with_what_to_do(crawled, run, tmp_path):
    crawled(site_of({}))
    (tmp_path / "a.cn.json").write_text('{"sites": [')
    error = run("audit", "--per-site", tmp_path, status=1).err
    assert "a.cn.json" in error and "delete" in error


def test_a_page_that_says_the_address_is_wrong_is_dead_and_a_placeholder_is_no_link(audited):
    wrong = "<title>提示信息</title><p>提示：访问地址无效，错误的栏目参数！</p>"
    audit = audited({"/x": wrong, "/1": good("甲", links=["{{item.url}}", "/a?id=${id}"])})
    assert kinds_and_paths(audit) == [("dead-link", "/x")]


def test_a_gallery_is_not_empty_and_an_archive_is_not_stale(audited):
    script = '<script>gallery([{original: "/_upload/1.jpg"}])</script>'
    pages = {
        "/gallery/list.htm": column("馆舍风貌", [], f"共0条 0/0{script}"),
        "/empty/list.htm": column("规章制度", [], "共0条 0/0"),
        "/old": column("通知公告", rows("通知", 800)),
        "/archive": column("往年通知（已归档）", rows("往年", 900)),
    }
    audit = audited(pages)
    assert kinds_and_paths(audit, "empty-column", "stale-column") == [
        ("empty-column", "/empty/list.htm"),
        ("stale-column", "/old"),
    ]


def test_a_page_that_is_not_for_search_is_still_looked_at(crawled, simulation, inspector, found):
    site = crawled(site_of({"/x": noindex(good("名单", f"{prose(1)}{ID}", footer=HIDDEN))}))
    kinds = {one.kind for one in inspector.audit().findings}
    assert (kinds, found("名单")) == ({"noindex", "personal-data", "hidden-text"}, [])
    site.pages["/x"] = None
    simulation.incremental(refresh=True)
    assert simulation.store.pages.snapshot(simulation.url(f"{A}/x").id) is None


def test_an_account_to_pay_into_is_less_grave_than_a_persons_card(audited):
    card = "银行账号：6222021234567894"
    pages = {"/fee": good("缴费", f"户名：青岚大学 {card}"), "/pay": good("补助", f"张三 {card}")}
    found = (one for one in audited(pages).findings if one.kind == "personal-data")
    assert {one.url: one.severity for one in found} == {f"{A}/fee": "medium", f"{A}/pay": "high"}


def test_each_site_gets_what_it_can_edit(simulation, inspector, run, tmp_path):
    simulation.site(A, site_of({"/ours": None, "/both": None}, {"/quiet": good("无人链接")}))
    theirs = [f"{A}/{path}" for path in ("both", "theirs", "quiet")]
    simulation.site(B, {"/": good("乙", links=theirs)})
    simulation.crawl(f"{A},{B}")
    audit = inspector.audit("a.cn")
    assert {one.url: one.pages for one in audit.findings} == {
        f"{A}/{path}": (f"{A}/",) for path in ("ours", "both")
    }
    assert {one.url: one.pages for one in audit.incoming} == dict.fromkeys(theirs[:2], (f"{B}/",))
    for _ in range(2):
        run("audit", "--per-site", tmp_path / "reports", "--lang", "zh")
    assert "其他站点上的错误链接" in (tmp_path / "reports/a.cn.html").read_text()
    saved = json.loads((tmp_path / "reports/b.cn.json").read_text())["findings"]
    assert {one["url"]: one["change"] for one in saved} == dict.fromkeys(theirs[:2], "same")
