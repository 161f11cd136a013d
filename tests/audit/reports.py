"""Audits made up for the tests of the report."""

from seospider.audit.audit import Audit
from seospider.audit.findings import Finding, FindingKind
from seospider.audit.overview import Overview, Section
from seospider.audit.queries import Query
from seospider.audit.rows import in_rows
from seospider.store.states import Reason, UrlClass
from tests.audit.conftest import A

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
    return Audit(list(sites), None, 0, in_rows(findings), overview, "2025-03-05T10:00:00+08:00")


def dead_links(count, pages=(f"{A}/",)):
    facts = (("gives", "HTTP 404"),)
    return [
        Finding(FindingKind.DEAD_LINK, f"{A}/{n}", facts, pages[:10], pages, count - n)
        for n in range(count)
    ]
