import json
import re
from dataclasses import replace
from datetime import date
from itertools import starmap
from string import Formatter

import lxml.html
import pytest

from seospider.audit.audit import Audit
from seospider.audit.findings import Finding, FindingKind
from seospider.audit.overview import Overview
from seospider.audit.report import charts, render_report
from seospider.audit.unfetched import LinkCounts
from seospider.cli import main
from seospider.core.errors import InputError
from tests.audit.conftest import A, good
from tests.audit.reports import MARKUP, SECTIONS, audit_of, dead_links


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
    assert page.xpath("//ol//a/@href") == ["#kind=dead-link", f"{A}/gone"]
    assert f"诊断日期：{date.today()}" in page.text_content()


def test_an_empty_audit_does_not_claim_a_clean_site():
    empty = Audit([], None, 0, [], Overview({}, {}, {}, [], {}, [], []))
    assert "Nothing to show" in shown(parsed(empty))
    assert "No faults" in shown(parsed(audit_of()))


def test_a_partial_crawl_says_so():
    assert "partial" not in shown(parsed(audit_of()))
    assert "not yet fetched: 1,200" in shown(parsed(replace(audit_of(), unfetched=1200)))


TROUBLES = [
    "broken answer (ServerDisconnectedError)",
    "gone",
    "login: HTTP 401",
    "robots.txt is unreachable: connection refused",
    "an empty page in place of its pages",
    "something that no version has said yet",
]


@pytest.mark.parametrize("trouble", TROUBLES)
def test_the_chinese_report_has_no_english(trouble):
    def fact(name, phrase):
        fields = [
            spec for _, field, spec, _ in Formatter().parse(phrase["zh"]) if field is not None
        ]
        return name, *(trouble if spec == "trouble" else "1" for spec in fields)

    findings = [
        Finding(kind, A + "/", tuple(starmap(fact, kind.phrases.items()))) for kind in FindingKind
    ]
    audit = replace(
        audit_of(findings), unfetched=1, links=LinkCounts(1, 1, 1, 1), unread_snapshots=1
    )
    page = parsed(audit, "zh")
    data = json.loads(page.get_element_by_id("data").text)
    text = " ".join([*page.find(".//main").itertext(), *data["texts"], *data["words"].values()])
    names_in_markup = "alt http https www meta viewport title noindex robots txt JSON PageRank HTTP"
    assert set(re.findall("[A-Za-z]{3,}", text)) - set(names_in_markup.split()) == set()


def test_an_unknown_language_is_refused():
    with pytest.raises(InputError, match="en or zh"):
        render_report(audit_of(), "fr")


def test_text_from_pages_and_queries_stays_text():
    finding = Finding(
        FindingKind.LONG_TITLE, f"{A}/{MARKUP}", (("cut", MARKUP),), ("javascript:0",)
    )
    page = parsed(replace(audit_of([finding], [MARKUP], MARKUP), agent=MARKUP))
    assert not page.xpath("//img | //comment() | //a[starts-with(@href, 'javascript')]")
    assert page.xpath("//bdi/text()").count(MARKUP) == 4  # a section, the site and two queries
    assert finding.url in json.loads(page.get_element_by_id("data").text)["texts"]


def test_more_findings_add_no_elements():
    few, many = (parsed(audit_of(dead_links(count))) for count in (10, 5000))
    assert len(few.xpath("//*")) == len(many.xpath("//*"))


def test_depths_keep_their_gaps_and_merge_their_tail():
    columns = charts.depth_columns({-1: 4, 0: 1, 2: 5, 8: 1, 500: 2})
    assert list(columns) == [*range(9), -1]
    assert list(columns.values()) == [1, 0, 5, 0, 0, 0, 0, 0, 3, 4]


def test_ribbons_run_from_the_linking_section_to_the_linked():
    chart = charts.flow_chart(SECTIONS)
    assert [(r.source, r.target, r.share) for r in chart.ribbons] == [(0, 0, 0.25), (0, 1, 0.5)]
    assert [share for _, share in chart.sent + chart.received] == [0.75, 0, 0.25, 0.5]
