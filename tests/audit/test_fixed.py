"""No outage, and no edit that leaves the fault, gives Fixed. Mending it does."""

import json
import random

import pytest

from tests.audit.conftest import A, good, site_of
from tests.audit.test_compliance import column, rows
from tests.numbers import ID
from tests.sites import Reply, prose, redirect

SPAM = '<a href="http://spam.example/">澳门博彩</a>'
HIDDEN = f'<p style="display:none">{SPAM}</p>'
ERRORS = [Reply("", status) for status in (403, 500, 502, 503)]
WALLS = ["<title>安全验证</title>请输入验证码", Reply("", 401)]
MENU = '<a href="/0">学院概况</a>'
NOTICES = [
    "<title>系统维护</title><h1>系统维护中</h1><p>网站正在升级维护，请稍后访问。</p>",
    "<title>提示</title><p>重要保障期间，本网站仅限校内访问。</p>",
    "<b>Warning</b>: mysql_connect(): Too many connections",
    good("提示", "数据库连接失败", footer=MENU),
    Reply(""),
    redirect("/notice", 302),
    redirect("/", 302),
]
FILLER = {f"/{n}": good(f"文章{n}") for n in range(8)}


def noindex(page):
    return Reply(page, headers={"X-Robots-Tag": "noindex"})


def with_menu(page):
    return page.replace("</body>", f"<nav>{MENU}</nav></body>") if isinstance(page, str) else page


# A kind, the pages that have it at /x, those that mend it, and edits that only put it out of sight.
CASES = {
    "personal-data": (
        {"/x": good("名单", f"{prose(1)}{ID}")},
        {"/x": good("名单", prose(1))},
        [
            {"/x": good("名单", prose(1), footer=f"<!-- {ID} -->")},
            {"/x": good("名单", prose(1), footer=f"<script>var id = '{ID}'</script>")},
            {"/x": redirect("/y"), "/y": good("名单", f"{prose(1)}{ID}")},
        ],
    ),
    "hidden-text": (
        {"/x": good("页", footer=HIDDEN)},
        {"/x": good("页")},
        [
            {"/x": good("页", footer=f"{HIDDEN}<script src=/a.js></script>")},
            {"/x": good("页", head="<link rel=stylesheet href=/a.css>", footer=f"<p id=a>{SPAM}")},
            {"/x": good("页", footer=f"<script>document.write('{HIDDEN}')</script>")},
        ],
    ),
    "missing-title": (
        {"/x": good("页", title=""), "/y": good("别的")},
        {"/x": good("页")},
        [{"/y": good("页", title=""), "/7": good("文章7", links=["/y"])}],
    ),
    "dead-link": (
        {"/x": None},
        {"/x": good("修好")},
        [{"/x": redirect("/y")}, {"/x": redirect("/x")}, {"/x": redirect("http://b.cn/")}],
    ),
    "stale-column": (
        {"/x": column("通知公告", rows("通知", 800))},
        {"/x": column("通知公告", rows("通知", 1))},
        [{"/x": column("通知公告", rows("通知", 800, spelling))} for spelling in (" ", "%m-%d")],
    ),
    "duplicate-content": (
        {"/x": good("原文", prose(2, 12)), "/y": good("原文", prose(2, 12))}
        | {"/7": good("文章7", links=["/y"])},
        {"/x": redirect("/y")},
        [
            {"/x": good("换个标题", prose(2, 12))},
            {"/7": good("文章7", links=["/x"])},
            {"/y": Reply("", 401)},
        ],
    ),
    "duplicate-title": (
        {"/x": good("甲", title="同名"), "/y": good("乙", title="同名")},
        {"/y": good("乙")},
        [{"/y": Reply("", 401)}, {"/y": good("甲", title="同名")}],
    ),
}


@pytest.fixture
def history(crawled, simulation, run, tmp_path):
    """Gives the change of the finding at /x, after each edit and a crawl."""

    def begin(kind):
        pages = site_of(FILLER | CASES[kind][0], {"/notice": NOTICES[0]})
        site, file = crawled(pages), tmp_path / "last.json"
        file.write_text(run("audit", "--json").out)
        first = dict(site.pages)

        def after(edit):
            site.pages = edit if "*" in edit else first | edit
            simulation.incremental(refresh=True)
            simulation.index()
            file.write_text(text := run("audit", "--json", "--compare", file).out)
            listed = json.loads(text)["findings"] + json.loads(text)["unchecked"]
            return [
                one["change"] for one in listed if (one["kind"], one["url"]) == (kind, f"{A}/x")
            ]

        assert after({}) == ["same"]
        return after

    return begin


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", CASES)
def test_a_fault_is_fixed_only_once_it_is_mended(history, kind, seed):
    faulty, mended, disguises = CASES[kind]
    chance, after = random.Random(f"{kind}{seed}"), history(kind)
    outages = [{path: chance.choice(ERRORS)} for path in ("/x", "/", "*")]
    outages += [{"/x": chance.choice(WALLS)}, {"/robots.txt": "User-agent: *\nDisallow: /x"}]
    outages += [{"/x": noindex(faulty["/x"])}] * bool(faulty["/x"])
    events = [*disguises, *chance.sample(outages, 3), {"/x": chance.choice(NOTICES)}]
    for event in chance.sample(events, len(events)):
        assert after(event) in (["same"], ["unchecked"]), event
    mended = {path: with_menu(page) for path, page in (faulty | mended).items()}
    assert ["fixed"] in (after(mended) for _ in range(3))  # an outage takes a visit or two to end


@pytest.mark.parametrize("kind", ["personal-data", "dead-link"])
def test_no_notice_in_place_of_a_page_fixes_it(history, kind):
    after = history(kind)
    for notice in NOTICES:
        assert after({"/x": notice}) in (["same"], ["unchecked"]), notice


@pytest.mark.parametrize("kind", ["personal-data", "duplicate-content"])
def test_a_page_that_is_deleted_with_the_links_to_it_takes_its_faults_along(history, kind):
    others = {path: page for path, page in CASES[kind][0].items() if path != "/x"}
    assert history(kind)(site_of(FILLER | others) | {"/x": None}) == ["fixed"]


def test_pages_that_are_down_are_listed_as_not_looked_at(crawled, simulation, inspector, tmp_path):
    inner = {f"/{n}": good(f"文章{n}", headed=False) for n in range(12)}
    site = crawled(site_of(inner))
    (file := tmp_path / "last.json").write_text(json.dumps(inspector.audit().as_dict()))
    site.pages |= dict.fromkeys(inner, NOTICES[0])
    simulation.incremental(refresh=True)
    audit = inspector.audit(compare=file)
    assert audit.unseen_pages == sorted(A + path for path in inner)
    assert audit.comparison.undecided == len(inner)


def test_what_has_not_been_fetched_again_is_not_fixed(crawled, run, folder, tmp_path):
    crawled(site_of({"/x": good("页")}))
    audit = json.loads(run("audit", "--json").out)
    audit["findings"] = [{"kind": "missing-h1", "url": f"{A}/x"}]
    audit["audited_at"] = "2999-01-01T00:00:00+08:00"
    (file := tmp_path / "last.json").write_text(json.dumps(audit))
    assert f"[unchecked] {A}/x" in run("audit", "--compare", file).out
