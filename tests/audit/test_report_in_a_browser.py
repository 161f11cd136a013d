from dataclasses import replace
from urllib.parse import quote

import pypdfium2
import pytest

from seospider.audit.comparison import Comparison
from seospider.audit.findings import Change, Finding, FindingKind
from seospider.audit.report import render_report
from seospider.pipelines.render import find_browser
from tests.audit.conftest import A
from tests.audit.reports import MARKUP, audit_of, dead_links

ODD = Finding(FindingKind.LONG_TITLE, f"{A}/{quote('新闻')}", (("cut", MARKUP),), ("javascript:0",))
SOURCES = tuple(f"{A}/from{n}" for n in range(120))
# The least contrast between a visible text and the nearest background behind it.
LEAST_CONTRAST = """() => {
  const light = colour => colour.match(/[\\d.]+/g).slice(0, 3).reduce(
    (sum, c, n) => sum + [.2126, .7152, .0722][n] * ((c / 255 + .055) / 1.055) ** 2.4, .05);
  const ground = e => (c => c.endsWith(", 0)") ? ground(e.parentElement) : c)(
    getComputedStyle(e).backgroundColor);
  return Math.min(...[...document.querySelectorAll("body *:not(svg *)")]
    .filter(e => e.checkVisibility() && e.firstChild?.nodeValue?.trim())
    .map(e => [light(getComputedStyle(e).color), light(ground(e))])
    .map(pair => Math.max(...pair) / Math.min(...pair)));
}"""


@pytest.fixture
def opened(browser, tmp_path):
    from playwright.sync_api import sync_playwright

    file, complaints, requests = tmp_path / "report.html", [], set()

    def open_report(audit, **options):
        file.write_text(render_report(audit), "utf-8")
        page = chromium.new_page(**options)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("request", lambda request: requests.add(request.url.partition("#")[0]))
        page.route(f"{A}/**", lambda route: route.fulfill(body="a page of the site"))
        page.goto(file.as_uri())
        return page

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=find_browser({"RENDER_BROWSER": None})
        )
        yield open_report
    assert (complaints, {url for url in requests if A not in url}) == ([], {file.as_uri()})


def listed(page):
    return page.locator("td > a").all_inner_texts()


def test_it_pages_filters_and_sorts_on_a_phone(opened):
    audit = audit_of([*dead_links(95, SOURCES), ODD], [f"s{n}.cn" for n in range(30)])
    page = opened(audit, viewport={"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    page.click("#findings button:text('Next')")
    assert listed(page)[0] == f"{A}/25"
    page.fill("[name=page]", "99")
    page.keyboard.press("Enter")
    assert page.inner_text("#findings output") == "Rows 76–96 of 96"
    for expected in (f"{A}/0", f"{A}/新闻"):
        page.click("th[data-sort=pages]")
        assert listed(page)[0] == expected

    page.fill("[name=q]", ODD.url)
    assert listed(page) == [f"{A}/新闻"]
    assert page.inner_text("td p").endswith(MARKUP)
    page.click("summary")
    assert page.get_attribute("details a", "href") is None
    page.click(".priorities h3 a")
    page.wait_for_selector("#findings output:text('of 95')")
    page.click("summary")
    page.click("button:text('Show all 120')")
    assert page.locator("details a").all_inner_texts() == list(SOURCES)

    page.fill("[name=sites]", "s16")
    assert page.inner_text(".weights").split() == ["s16.cn", "0.30"]


def test_what_is_chosen_lasts_through_back_and_reload(opened):
    changes = (Change.NEW, Change.FIXED)
    findings = [replace(one, change=changes[n % 2]) for n, one in enumerate(dead_links(300))]
    page = opened(replace(audit_of(findings), comparison=Comparison(None, 0)))
    page.select_option("[name=change]", "fixed")
    page.fill("[name=q]", "a.cn/1")
    page.click("#findings button:text('Next')")

    def view():
        return listed(page), [
            page.input_value(f"[name={name}]") for name in ("q", "change", "page")
        ]

    before = view()
    assert (before[0][0], before[1]) == (f"{A}/139", ["a.cn/1", "fixed", "2"])
    page.click("td > a")
    page.go_back()
    assert view() == before
    page.reload()
    assert view() == before
    page.go_back()
    page.wait_for_selector("#findings output:text('Rows 1–25')")


@pytest.mark.parametrize(
    ("count", "note", "last"),
    [(60, "All 61 findings are printed", 59), (250, "201 of 251 findings are printed", 199)],
)
def test_print_has_every_finding_or_says_what_it_leaves_out(opened, count, note, last):
    page = opened(audit_of([*dead_links(count), ODD]))
    sheets = pypdfium2.PdfDocument(page.pdf())
    printed = " ".join(sheet.get_textpage().get_text_range() for sheet in sheets)
    assert note in printed
    assert (f"{A}/{last}" in printed, f"{A}/{last + 1}" in printed) == (True, False)
    assert len(listed(page)) == 25


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_text_is_readable(opened, scheme):
    findings = [Finding(kind, f"{A}/", change=Change.NEW) for kind in FindingKind][::3]
    audit = replace(audit_of([*findings, replace(ODD, change=Change.FIXED)]), unfetched=1)
    page = opened(audit, color_scheme=scheme)
    is_light = page.evaluate("getComputedStyle(document.body).backgroundColor").startswith("rgb(24")
    assert is_light == (scheme == "light")
    assert page.evaluate(LEAST_CONTRAST) >= 4.5  # WCAG's level AA


def test_a_filtered_report_prints_only_that_and_says_so(opened):
    pages = (*(f"http://s1.cn/{n}" for n in range(9)), "http://s2.cn/")
    page = opened(audit_of(dead_links(30, pages), ["s1.cn", "s2.cn"]))
    page.click("#findings button:text('Next')")
    assert page.evaluate("document.querySelector('#findings').getBoundingClientRect().top") > -1
    page.select_option("[name=site]", "s1.cn")
    page.type("[name=q]", "a.cn/29")
    sheets = pypdfium2.PdfDocument(page.pdf())
    printed = " ".join(sheet.get_textpage().get_text_range() for sheet in sheets)
    assert "Filtered by: a.cn/29 · s1.cn" in printed and "1 of 30 findings" in printed
    assert ("http://s1.cn/8" in printed, "s2.cn" in printed) == (True, False)
    page.go_back()
    assert [page.input_value(f"[name={name}]") for name in ("q", "site")] == ["", "s1.cn"]
