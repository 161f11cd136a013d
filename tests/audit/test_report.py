import json
import os
from dataclasses import replace
from urllib.parse import quote

import lxml.html
import pytest

from seospider.audit.audit import Audit, Overview, Query, Section
from seospider.audit.findings import Finding, FindingKind
from seospider.audit.report import charts, render_report
from seospider.audit.report.listings import PAGE_SIZE
from seospider.audit.report.page import words
from seospider.cli import main
from seospider.core.errors import InputError
from seospider.pipelines.render import HOW_TO_INSTALL, find_browser, has_extra
from seospider.store.states import Reason, UrlClass
from tests.audit.conftest import A, good

MARKUP = "</script><!--<img src=x>\"'&amp;{0}"
SECTIONS = [Section("/a/", 3, 0.75, {"/a/": 0.25, "/b/": 0.5}), Section("/b/", 1, 0.25, {})]


def audit_of(findings=(), sites=("a.cn",), text="新闻"):
    overview = Overview(
        classes={c.value: {r.value: 1 for r in Reason if r.url_class is c} for c in UrlClass},
        clicks={-1: 1, 0: 1, 500: 2},
        page_types={"content": 3, "file": 1},
        sections=[*SECTIONS, Section(text, 1, 0, {"/a/": 0.01})],
        site_weights={site: {"links": 0.25, "size": 1 / (4 + n)} for n, site in enumerate(sites)},
        top_queries=[Query(text, 2, 1, 1, 0)],
        fruitless_queries=[Query(text, 1, 0, 0, 1)],
    )
    return Audit(list(sites), None, 0, list(findings), overview)


def dead_links(count):
    return [
        Finding(FindingKind.DEAD_LINK, f"{A}/{n}", "HTTP 404", (f"{A}/",)) for n in range(count)
    ]


def parsed(audit, language="en"):
    return lxml.html.document_fromstring(render_report(audit, language))


def shown(page):
    return page.find(".//main").text_content()


def test_the_command_writes_what_python_returns(crawled, inspector, folder, tmp_path, capsys):
    crawled({"/": good("首页", links=["/gone"])})
    command, file = ["audit", "--data", str(folder.path), "--lang", "zh"], tmp_path / "a.html"
    report = inspector.audit_report(language="zh")
    main([*command, "--html"])
    assert capsys.readouterr().out == report
    main([*command, "--html", str(file)])
    assert file.read_text("utf-8") == report
    page = lxml.html.document_fromstring(report)
    assert page.xpath("//*[@id='dead-link']//a/@href") == [f"{A}/gone", f"{A}/"]


def test_an_empty_audit_does_not_claim_a_clean_site():
    empty = Audit([], None, 0, [], Overview({}, {}, {}, [], {}, [], []))
    assert "Nothing to show" in shown(parsed(empty))
    assert "No faults" in shown(parsed(audit_of()))


def test_a_partial_crawl_says_so():
    assert "partial" not in shown(parsed(audit_of()))
    assert "not yet fetched: 1,200" in shown(parsed(replace(audit_of(), unfetched=1200)))


def test_the_chinese_report_has_none_of_the_english_words():
    findings = [Finding(kind, A) for kind in FindingKind]
    findings.append(Finding(FindingKind.CANONICAL_CONFLICT, A, "different content"))
    text = shown(parsed(audit_of(findings), "zh"))
    english = [word for group in words("en").values() for word in group.values()]
    assert [word for word in english if word in text and word not in "PageRank"] == []


def test_an_unknown_language_is_refused():
    with pytest.raises(InputError, match="en or zh"):
        render_report(audit_of(), "fr")


def test_text_from_pages_and_queries_stays_text():
    finding = Finding(FindingKind.LONG_TITLE, f"{A}/{MARKUP}", MARKUP, ("javascript:void(0)",))
    page = parsed(replace(audit_of([finding], [MARKUP], MARKUP), agent=MARKUP))
    assert not page.xpath("//img | //comment() | //a[starts-with(@href, 'javascript')]")
    assert page.xpath("//bdi/text()").count(MARKUP) == 4  # a section, the site and two queries
    assert finding.url in json.loads(page.get_element_by_id("data").text)["texts"]


def test_more_findings_add_no_elements():
    few, many = (parsed(audit_of(dead_links(count))) for count in (PAGE_SIZE, 5000))
    assert len(few.xpath("//*")) == len(many.xpath("//*"))


def test_depths_keep_their_gaps_and_merge_their_tail():
    columns = charts.depth_columns({-1: 4, 0: 1, 2: 5, 8: 1, 500: 2})
    assert list(columns) == [*range(9), -1]
    assert list(columns.values()) == [1, 0, 5, 0, 0, 0, 0, 0, 3, 4]


def test_ribbons_run_from_the_linking_section_to_the_linked():
    chart = charts.flow_chart(SECTIONS)
    assert [(r.source, r.target, r.share) for r in chart.ribbons] == [(0, 0, 0.25), (0, 1, 0.5)]
    assert [share for _, share in chart.sent + chart.received] == [0.75, 0, 0.25, 0.5]


def test_a_browser_pages_and_filters_under_the_policy(tmp_path):
    if not (has_extra() and (executable := find_browser({"RENDER_BROWSER": None}))):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(HOW_TO_INSTALL)
    from playwright.sync_api import sync_playwright

    odd = Finding(FindingKind.LONG_TITLE, f"{A}/{quote('新闻')}", MARKUP, ("javascript:void(0)",))
    audit = audit_of([*dead_links(95), odd], [f"s{n}.cn" for n in range(30)])
    file, complaints, requests = tmp_path / "report.html", [], []
    file.write_text(render_report(audit), "utf-8")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=executable).new_page(
            viewport={"width": 360, "height": 700}
        )
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(file.as_uri())
        urls, box = page.locator(".findings li > a"), page.locator("#findings > input")
        assert page.evaluate("document.documentElement.scrollWidth") == 360

        page.click("#dead-link button:text('Next')")
        assert urls.first.inner_text() == f"{A}/10"
        page.fill("#dead-link .pager input", "99")
        page.keyboard.press("Enter")
        assert page.inner_text("#dead-link output") == "91–95 of 95"

        box.fill(odd.url)
        assert urls.all_inner_texts() == [f"{A}/新闻"]
        assert page.inner_text("#long-title li p").endswith(MARKUP)
        assert page.get_attribute("#long-title details a", "href") is None
        box.fill("no such thing")
        assert page.is_visible("#findings .no-match")
        page.click(".priorities a")
        assert page.is_visible("#dead-link")

        page.fill("#sites > input", "s16")
        assert page.inner_text(".weights").split() == ["s16.cn", "0.30"]
    assert (complaints, requests) == ([], [file.as_uri()])
