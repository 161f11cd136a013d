import csv
import io
import json
import re

import pytest

from seospider.admin.warnings import WarningKind
from seospider.audit.findings import FindingKind
from seospider.cli import main
from tests.audit.conftest import A, good, kinds_and_paths, only, site_of
from tests.frontier.test_traps import calendar
from tests.ingest.test_discovery import sitemap
from tests.sites import WORDS, Reply, html, prose, redirect

CANONICAL = '<link rel="canonical" href="{}">'
JSON_LD = '<script type="application/ld+json">{}</script>'
ALTERNATE = '<link rel="alternate" hreflang="{}" href="{}">'
LANGUAGES = ALTERNATE.format("zh-Hans-CN", "/zh") + ALTERNATE.format("en", "/en")
CLEAN = {
    "/about": good("简介", links=["/", "/index.html"]),
    "/app-link": redirect("weixin://open", 302),
    "/mail": good("邮件", links=["/cdn-cgi/l/email-protection#abc", "#top", "#none", "/places#节"]),
    "/places": good("锚点", footer='<a name="节"></a><a href="#tab2" onclick="tab(2)">二</a>'),
    "/pictures": good("图片", footer='<img src="a.png" alt=""><img src="n" width="1" height="1">'),
    "/variant?a=1": good(
        "变体", prose("俄文版"), title="俄文", head=CANONICAL.format("http://b.cn/")
    ),
    "/data": good(
        "数据", head=JSON_LD.format('{"@context": "https://schema.org", "@type": "Thing"}')
    ),
    "/zh": good("中文版", head=LANGUAGES),
    "/en": good("英文版", head=LANGUAGES),
    "/sociology": good(
        "社会学系",
        "".join(f"社会学研究{word}，{word}社会学是社会学的分支。" for word in WORDS[:8]),
    ),
    "/primary": good("小学", "、".join(f"青山县第{n}小学" for n in range(40)) + "。"),
    "/schools": good("院系", "、".join(f"{word}学院" for word in WORDS[:40]) + "。"),
    "/english": good(
        "An English title that is long but fits in sixty columns",
        " ".join(["word", "after", "other", "thing", "comes", "along", "again", "here"] * 8),
    ),
    "/russian": good("俄文", "Приёмная комиссия университета работает с девяти до пяти. " * 7),
    "/print": good(
        "打印", prose("简介"), head='<link rel="canonical" href="/about">', title="简介"
    ),
    "/mirror": good("镜像", head='<link rel="canonical" href="http://elsewhere.cn/">'),
    "/menu": good("菜单", footer='<ul style="display:none"><li><a href="/about">简介</a></ul>'),
}
FAULTS = {
    "/gone": None,
    "/soft": html("提示", "页面不存在"),
    "/chain": redirect("/moved"),
    "/loop": redirect("/loop2"),
    "/private": good("私有"),
    "/noindex": good("不收录", head='<meta name="robots" content="noindex">'),
    "/conflict": good("冲突", head='<link rel="canonical" href="/noindex">'),
    "/untitled": good("无题", title=""),
    "/twin1": good("甲", title="=同名"),
    "/twin2": good("乙", title="=同名"),
    "/long": good(prose("长", 2)[:31]),
    "/bare": good("无描述").replace('name="description"', 'name="x"'),
    "/moved": redirect("/about"),
    "/no-h1": good("无标题", headed=False),
    "/two-h1": good("两个标题", footer="<h1>页脚</h1>"),
    "/no-alt": good("无替代", footer='<img src="/a.png">'),
    "/desktop": good("桌面").replace('name="viewport"', 'name="x"'),
    "/alike1": good("相似", prose(7), title="相似一"),
    "/alike2": good("相似", prose(8), title="相似二"),
    "/bad-json": good("语法", head=JSON_LD.format("{'a': 1,}")),
    "/no-type": good("类型", head=JSON_LD.format('{"@context": "https://schema.org"}')),
    "/bad-code": good("代码", head=ALTERNATE.format("cn", "/bad-code")),
    "/one-way": good("单向", head=ALTERNATE.format("en-GB", "/en")),
    "/fragment": good("片段", links=["/about#nowhere"]),
    "/canonicals": good("多个", head=CANONICAL.format("/canonicals") + CANONICAL.format("/about")),
    "/queries": good("查询", "，".join(f"{w}机票，机票{w}" for w in WORDS[:20])),
    "/about-copy": good("副本", prose("简介"), title="简介"),
    "/thin": good("单薄", "只有一句话。"),
    "/d1": good("d1", links=["/d2"]),
    "/app": "<title>应用</title><div id=app></div><script src=a.js></script>",
    "/trap?m=0": calendar,
    "/slow": Reply(good("慢"), seconds=3),
    "/stuffed": good("堆砌", f"{prose(1)}<p>{'便宜机票，特价机票，' * 20}"),
    "/hidden": good("隐藏", f'{prose(2)}<p style="display:none">{"便宜机票 " * 9}</p>'),
}
UNLINKED = {
    "/robots.txt": "User-agent: *\nDisallow: /private\n\nUser-agent: Baiduspider\nDisallow: /long",
    "/sitemap.xml": sitemap(f"{A}/orphan"),
    "/orphan": good("孤儿"),
    "/loop2": redirect("/loop"),
    **{f"/d{n}": good(f"d{n}", links=[f"/d{n + 1}"] * (n < 5)) for n in range(2, 6)},
    "*": lambda request: calendar(request) if request.path.startswith("/trap") else None,
}


def test_a_clean_site_has_no_findings(crawled, inspector):
    crawled(site_of(CLEAN))
    audit = inspector.audit()
    assert (kinds_and_paths(audit), audit.partial) == ([], False)


def test_each_planted_fault_is_found_once_at_the_page_at_fault(crawled, inspector):
    crawled(site_of(CLEAN | FAULTS, UNLINKED))
    audit = inspector.audit("www.a.cn")
    expected = {
        "blocked": "/private",
        "canonical-conflict": "/canonicals /conflict",
        "dead-fragment": "/fragment",
        "dead-link": "/gone /soft",
        "deep-page": "/d5",
        "duplicate-content": "/about-copy",
        "duplicate-description": "/alike1 /alike2",
        "duplicate-title": "/twin1 /twin2",
        "hidden-text": "/hidden",
        "hreflang": "/bad-code /one-way",
        "javascript-only": "/app",
        "keyword-stuffing": "/queries /stuffed",
        "long-title": "/long",
        "missing-alt": "/no-alt",
        "missing-description": "/bare",
        "missing-h1": "/no-h1 /two-h1",
        "missing-title": "/untitled",
        "missing-viewport": "/desktop",
        "noindex": "/noindex",
        "orphan": "/orphan",
        "redirect-chain": "/chain /loop",
        "redirected-link": "/moved",
        "slow-page": "/slow",
        "structured-data": "/bad-json /no-type",
        "thin-content": "/thin",
        "trap": "/trap?m",
    }
    tested_elsewhere = "personal-data watchword stale-home stale-column mixed-content twin".split()
    assert set(FindingKind) - set(expected) - set(WarningKind) == set(tested_elsewhere)
    assert kinds_and_paths(audit) == [
        (kind, path) for kind, paths in expected.items() for path in paths.split()
    ]
    assert [one.kind for one in audit.findings[:2]] == ["hidden-text", "dead-link"]
    assert audit.findings[1].related == (f"{A}/", f"{A}/index.html")
    assert all(
        f.evidence(lang) and f.kind.wording(lang).advice
        for f in audit.findings
        for lang in ("en", "zh")
    )
    blocked = [f.url for f in inspector.audit(agent="Baiduspider").findings if f.kind == "blocked"]
    assert blocked == [f"{A}/long"]


def test_a_partial_crawl_says_so_and_claims_no_orphans(crawled, folder, capsys):
    crawled(site_of(CLEAN, UNLINKED), max_pages=5)
    assert main(["--data", str(folder.path), "audit"]) == 0
    printed = capsys.readouterr().out
    assert "partial" in printed
    assert "/orphan" not in printed


def test_json_and_csv_hold_every_finding(crawled, folder, capsys, tmp_path):
    crawled(site_of({path: FAULTS[path] for path in ("/gone", "/twin1", "/twin2")}))
    assert (
        main(
            [
                "--data",
                str(folder.path),
                "audit",
                "--json",
                "--csv",
                str(tmp_path / "a.csv"),
                "--lang",
                "zh",
            ]
        )
        == 0
    )
    findings = json.loads(capsys.readouterr().out)["findings"]
    content = (tmp_path / "a.csv").read_bytes()
    assert content.startswith(b"\xef\xbb\xbf")
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    assert [(r["网址"], r["依据"]) for r in rows] == [(f["url"], f["evidence"]) for f in findings]
    assert len(rows) == 3


def test_the_overview_adds_up(crawled, inspector):
    pages = {
        f"/{column}/{n}": good(f"{column}{n}", links=["/news/0"])
        for column in ("news", "jobs")
        for n in range(3)
    }
    crawled({"/": good("首页", links=pages), **pages})
    overview = inspector.audit().overview
    assert (overview.classes["crawled"], overview.clicks) == ({"indexed": 7}, {0: 1, 1: 6})
    assert [(section.name, section.pages) for section in overview.sections] == [
        ("/news/", 3),
        ("/jobs/", 3),
        ("/", 1),
    ]
    assert list(overview.sections[1].flows) == ["/news/"]
    assert (
        round(sum(overview.site_weights["a.cn"].values()), 3) == inspector.inspect(A)["site_weight"]
    )


def test_a_finished_crawl_with_a_deny_is_whole(audited):
    audit = audited(CLEAN, UNLINKED, deny="menu")
    assert (audit.partial, kinds_and_paths(audit)) == (False, [("orphan", "/orphan")])


@pytest.mark.parametrize(
    "home",
    [
        Reply("", 403),
        Reply("", 404),
        Reply("", 500),
        html("安全验证", '请输入验证码<input name="captcha">'),
        redirect("/"),
        None,
    ],
)
def test_a_site_that_cannot_be_read_is_the_top_finding(simulation, inspector, home):
    simulation.site("http://b.cn", site_of({"/gone": None}))
    if home:
        simulation.site(A, {"/": home})
    simulation.crawl(f"{A},http://b.cn")
    simulation.index()
    for audit in (inspector.audit(), inspector.audit("a.cn")):
        top = audit.findings[0]
        assert (top.kind in ("site-down", "site-blocked"), top.url) == (True, f"{A}/")
        assert not re.search("[a-z]{4}", top.evidence("zh").replace("robots.txt", ""))


def test_pages_that_begin_to_fail_are_reported_while_they_are_kept(crawled, simulation, inspector):
    site = crawled(site_of({f"/{n}": good(f"文章{n}") for n in range(12)}))
    site.pages["/3"] = Reply("", 500)
    simulation.incremental(refresh=True)
    finding = only(inspector.audit(), "dead-link")
    assert (finding.url, finding.pages) == (f"{A}/3", (f"{A}/",))
    assert finding.evidence().startswith("Gives HTTP 500. Its earlier version stays")


@pytest.mark.parametrize(
    "wall", [html("安全验证", '请输入验证码<input name="captcha">'), Reply("", 401)]
)
def test_a_page_that_begins_to_ask_who_is_there_is_not_dead(crawled, simulation, inspector, wall):
    site = crawled(site_of({f"/{n}": good(f"文章{n}") for n in range(12)}))
    site.pages["/3"] = wall
    simulation.incremental(refresh=True)
    assert kinds_and_paths(inspector.audit(), "dead-link") == []


def test_a_dead_link_names_every_page_to_edit_and_the_widest_comes_first(audited):
    pages = {f"/{n}": good(f"文章{n}", links=["/old" if n else "/gone"]) for n in range(30)}
    audit = audited(pages | {"/a-rare": None}, {"/old": redirect("/gone")})
    first, second = audit.findings
    assert (first.url, second.url) == (f"{A}/gone", f"{A}/a-rare")
    assert set(first.pages) == {A + path for path in pages}
    assert (first.as_dict()["page_count"], len(first.related)) == (30, 10)
    assert f"linked as {A}/old" in first.evidence()


def test_a_link_to_another_crawled_site_is_in_the_audit_of_the_site_that_has_it(
    simulation, inspector
):
    simulation.site(A, site_of({"/1": good("甲", links=["http://b.cn/gone"])}))
    simulation.site("http://b.cn", site_of({"/also-gone": None}))
    simulation.crawl(f"{A},http://b.cn")
    simulation.index()
    assert kinds_and_paths(inspector.audit("a.cn")) == [("dead-link", "http://b.cn/gone")]


def test_a_templates_fault_is_one_row_with_a_count(audited, run):
    logo = '<img src="/logo.png">'
    audit = audited({f"/{n}": good(f"文章{n}", footer=logo * (1 + n % 2)) for n in range(40)})
    [row] = audit.rows
    assert (len(row.pages), len(audit.findings)) == (40, 40)
    printed = run("audit").out
    assert (printed.count("/logo.png"), "40 pages: " in printed) == (1, True)


def test_twins_and_mixed_content(simulation, inspector):
    insecure = '<script src="http://cdn.cn/a.js"></script><a href="http://b.cn/">链接</a>'
    origins = ("https://a.cn", "http://a.cn", "https://www.a.cn")
    for origin in origins:
        simulation.site(origin, {"/": good("首页", footer=insecure)})
    simulation.crawl(",".join(origins))
    simulation.index()
    kinds = [one.kind for one in inspector.audit().findings]
    assert sorted(kinds) == ["mixed-content", "mixed-content", "twin", "twin"]


def test_the_totals_are_those_of_status(audited, inspector):
    audit = audited(CLEAN | FAULTS | {"http://b.cn/": None}, UNLINKED)
    status, overview = inspector.status(), audit.overview
    assert {r: n for each in overview.classes.values() for r, n in each.items()} == status[
        "reasons"
    ]
    assert sum(overview.page_types.values()) == status["indexed"]
    assert inspector.audit("a.cn").overview.urls_elsewhere == 1


@pytest.mark.parametrize(
    ("agent", "paths"),
    [
        ("Sogou web spider", ["/sogou"]),
        ("Sogou inst spider", ["/others"]),
        ("Baiduspider-render", ["/baidu"]),
        ("Baiduspider-image", ["/image"]),
        ("Mozilla/5.0 (compatible; Baiduspider/2.0)", ["/baidu"]),
    ],
)
def test_robots_txt_is_read_as_the_named_spider_would(crawled, inspector, agent, paths):
    groups = {"Sogou web spider": "/sogou", "Baiduspider": "/baidu", "baiduspider-image": "/image"}
    groups["*"] = "/others"
    robots = "".join(f"User-agent: {name}\nDisallow: {path}\n" for name, path in groups.items())
    crawled(site_of({path: good(path) for path in groups.values()}, {"/robots.txt": robots}))
    assert kinds_and_paths(inspector.audit(agent=agent)) == [("blocked", path) for path in paths]
