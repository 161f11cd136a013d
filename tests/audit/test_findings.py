import csv
import io
import json

from seospider.admin.warnings import WarningKind
from seospider.audit.findings import FindingKind
from seospider.cli import main
from tests.audit.conftest import A, good
from tests.frontier.test_traps import calendar
from tests.ingest.test_discovery import sitemap
from tests.sites import WORDS, Reply, html, prose, redirect

CLEAN = {
    "/about": good("简介", links=["/", "/index.html"]),
    "/moved": redirect("/about"),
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
    "/bare": html("无描述"),
    "/about-copy": good("副本", prose("简介"), title="简介"),
    "/thin": good("单薄", "只有一句话。"),
    "/d1": good("d1", links=["/d2"]),
    "/app": "<title>应用</title><div id=app></div><script src=a.js></script>",
    "/trap?m=0": calendar,
    "/slow": Reply(good("慢"), seconds=3),
    "/stuffed": good("堆砌", f"{prose(1)}<p>{'便宜机票，特价机票，' * 20}"),
    "/hidden": good("隐藏", f'{prose(2)}<p style="display:none">{prose(3, 2)}</p>'),
}
UNLINKED = {
    "/robots.txt": "User-agent: *\nDisallow: /private\n\nUser-agent: Baiduspider\nDisallow: /long",
    "/sitemap.xml": sitemap(f"{A}/orphan"),
    "/orphan": good("孤儿"),
    "/loop2": redirect("/loop"),
    **{f"/d{n}": good(f"d{n}", links=[f"/d{n + 1}"] * (n < 5)) for n in range(2, 6)},
    "*": lambda request: calendar(request) if request.path.startswith("/trap") else None,
}


def site_of(pages, unlinked=None):
    return (
        dict.fromkeys(
            ("/", "/index.html"), good("首页", links=list(zip(pages, WORDS, strict=False)))
        )
        | pages
        | (unlinked or {})
    )


def found(audit):
    return sorted((str(f.kind), f.url.removeprefix(A).partition("=")[0]) for f in audit.findings)


def test_a_clean_site_has_no_findings(crawled, inspector):
    crawled(site_of(CLEAN))
    audit = inspector.audit()
    assert (found(audit), audit.partial) == ([], False)


def test_each_planted_fault_is_found_once_at_the_page_at_fault(crawled, inspector):
    crawled(site_of(CLEAN | FAULTS, UNLINKED))
    audit = inspector.audit("www.a.cn")
    expected = {
        "blocked": "/private",
        "canonical-conflict": "/conflict",
        "dead-link": "/gone /soft",
        "deep-page": "/d5",
        "duplicate-content": "/about-copy",
        "duplicate-title": "/twin1 /twin2",
        "hidden-text": "/hidden",
        "javascript-only": "/app",
        "keyword-stuffing": "/stuffed",
        "long-title": "/long",
        "missing-description": "/bare",
        "missing-title": "/untitled",
        "noindex": "/noindex",
        "orphan": "/orphan",
        "redirect-chain": "/chain /loop",
        "slow-page": "/slow",
        "thin-content": "/thin",
        "trap": "/trap?m",
    }
    assert set(expected) == set(FindingKind) - set(WarningKind)  # which have tests of their own
    assert found(audit) == [
        (kind, path) for kind, paths in expected.items() for path in paths.split()
    ]
    assert audit.findings[0].related == (f"{A}/", f"{A}/index.html")
    assert all(
        f.evidence(lang) and f.kind.wording(lang).advice
        for f in audit.findings
        for lang in ("en", "zh")
    )
    blocked = [f.url for f in inspector.audit(agent="Baiduspider").findings if f.kind == "blocked"]
    assert blocked == [f"{A}/long"]


def test_a_partial_crawl_says_so_and_claims_no_orphans(crawled, folder, capsys):
    crawled(site_of(CLEAN, UNLINKED), deny="menu")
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
    assert [(r["kind"], r["url"], r["evidence"]) for r in rows] == [
        (f["kind"], f["url"], f["evidence"]) for f in findings
    ]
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
