import os

import pytest
from axe_playwright_python.sync_playwright import Axe

from seospider.pipelines.render import HOW_TO_INSTALL, find_browser, has_extra
from tests.conftest import Cli
from tests.sites import Reply
from tests.waiting import wait_for


@pytest.fixture(scope="module")
def browser():
    if not (has_extra() and (executable := find_browser({"RENDER_BROWSER": None}))):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(HOW_TO_INSTALL)
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=executable,
            args=["--no-proxy-server"],
            ignore_default_args=["--disable-back-forward-cache"],
        )


@pytest.fixture(scope="module")
def address(crawled):
    cli = Cli(crawled)
    yield cli.start("serve", "--port", 0).stdout.readline().split()[1]
    cli.stop_all()


@pytest.fixture
def visit(browser, address):
    def open_page(path="", **options):
        page = browser.new_page(**{"locale": "zh-CN"} | options)
        page.set_default_timeout(10_000)
        page.goto(address + path)
        return page

    yield open_page
    for context in browser.contexts:
        context.close()


def test_from_the_box_to_a_hit_by_keyboard(visit, site):
    page = visit()
    page.wait_for_selector("[name=q]:focus")
    page.keyboard.type("保护校园")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    for key in ["Tab", "Enter", *["Tab"] * 5]:  # the skip link, four menus, the first hit
        page.keyboard.press(key)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert page.url == f"{site.url}firewall.html"


def test_shortcuts(visit):
    page = visit("?q=防火墙")
    page.press("#sort summary", "Enter")
    assert page.is_visible("#sort .menu")
    page.keyboard.press("Escape")
    assert not page.is_visible("#sort .menu")
    page.keyboard.press("/")
    page.keyboard.type("a/b")
    assert page.input_value(".box [name=q]") == "a/b"


def test_completion_by_keyboard_and_mouse(visit):
    page = visit()
    box, option = page.get_by_role("combobox"), page.get_by_role("option").first
    box.fill("防火")
    completion = option.inner_text()
    assert completion.startswith("防火墙")
    box.dispatch_event("keydown", {"key": "ArrowDown", "isComposing": True})
    assert box.input_value() == "防火"
    box.press("ArrowDown")
    assert (box.input_value(), option.get_attribute("aria-selected")) == (completion, "true")
    box.press("Escape")
    assert (box.input_value(), option.is_visible()) == ("防火", False)
    box.fill("fanghuo")
    completion = option.inner_text()
    with page.expect_navigation():
        option.click()
    assert page.title().startswith(completion)


def test_searching_and_filtering_without_javascript(visit):
    page = visit(java_script_enabled=False)
    page.fill("[name=q]", "防火墙")
    page.click(".box button")
    page.click("#period summary")
    page.fill("[type=date][name=since]", "2024-01-01")
    with page.expect_navigation():
        page.click("#period button")
    assert page.locator(".hits h2").all_inner_texts() == ["防火墙配置"]


def test_back_restores_the_query_with_its_results(visit):
    page = visit("?q=防火墙")
    page.evaluate("addEventListener('pageshow', (event) => (window.cached = event.persisted))")
    page.fill(".box [name=q]", "讲座")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    # Playwright loses track of a page that comes out of the cache, so the browser is asked itself.
    session = page.context.new_cdp_session(page)
    session.send("Runtime.evaluate", {"expression": "history.back()"})

    def restored():
        expression = "window.cached && document.querySelector('.box [name=q]').value"
        return session.send("Runtime.evaluate", {"expression": expression})["result"].get("value")

    wait_for(restored)
    assert restored() == "防火墙"


def test_pinyin_is_completed_while_an_input_method_shows_it_with_spaces(visit):
    page = visit()
    page.wait_for_selector("[name=q]:focus")
    session, composed = page.context.new_cdp_session(page), "fang huo qiang"
    caret = {"selectionStart": len(composed), "selectionEnd": len(composed)}
    session.send("Input.imeSetComposition", {"text": composed, **caret})
    option = page.get_by_role("option").first
    assert option.inner_text() == "防火墙"
    with page.expect_navigation():
        option.click()
    assert page.input_value(".box [name=q]") == "防火墙"


def test_a_reversed_period_is_mended_in_place(visit):
    page = visit("?q=防火墙&filetype=html&since=2024-01-01&until=2023-01-01")
    assert page.get_by_role("alert").inner_text() == "结束日期不能早于开始日期。"
    page.fill("[type=date][name=until]", "2025-01-01")
    with page.expect_navigation():
        page.click("#period button")
    assert page.locator(".hits h2").all_inner_texts() == ["防火墙配置"]
    assert page.inner_text("#filetype summary") == "网页"


def test_the_policy_allows_the_page_and_nothing_added_to_it(visit, site):
    page, messages = visit("?q=转义"), []
    page.on("console", lambda message: messages.append(message.text))
    page.reload()
    assert messages == []
    added = f'<img src="{site.url}added.png" onerror="document.title = 1">'
    with page.expect_console_message(lambda message: "inline event handler" in message.text):
        page.evaluate("html => document.body.insertAdjacentHTML('beforeend', html)", added)
    assert page.title().startswith("转义")
    assert "/added.png" not in site.fetched


@pytest.mark.parametrize("locale", ["zh-CN", "en-US"])
def test_nothing_is_wider_than_a_small_phone(visit, locale):
    for path in ("", "?q=讲座&page=2", f"?q={'w' * 200}&site={'w' * 200}"):
        page = visit(path, locale=locale, viewport={"width": 320, "height": 600})
        if path:
            page.click("#period summary")
        assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_one_script_tag_gives_a_gbk_page_a_box_with_completion(browser, address, site):
    tag = f'<script src="{address}box.js" data-site="127.0.0.1" async></script>'
    markup = f"<style>input,ul{{display:none}}</style><form style='height:50px;overflow:clip'>{tag}"
    site.pages["/cms"] = Reply(
        markup.encode("gbk"), headers={"Content-Type": "text/html;charset=gbk"}
    )
    page = browser.new_page()
    page.goto(f"{site.url}cms")
    page.get_by_role("combobox").press_sequentially("fanghuo")
    page.get_by_role("option", name="防火墙", exact=True).click()
    page.wait_for_url(f"{address}?q=%E9%98%B2%E7%81%AB%E5%A2%99&site=127.0.0.1")
    page.close()


WCAG = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]}
ZOOMED = {"width": 640, "height": 360}  # a laptop's window at 200%
# Whether the middle of what has the focus is in the window, with nothing over it.
IS_SEEN = """element => {
  const [{ left, top, width, height }] = element.getClientRects();
  const above = element.getRootNode().elementFromPoint(left + width / 2, top + height / 2);
  return element.contains(above);
}"""


@pytest.mark.parametrize(
    ("options", "display"),
    [({}, ""), ({"color_scheme": "dark", "viewport": ZOOMED}, ""), ({"locale": "en"}, "&large=1")],
)
def test_axe_finds_no_violation_on_any_kind_of_page(visit, site, options, display):
    queries = [
        "",
        "q=防火墙",
        "q=讲座&page=2",
        "q=停水",
        "q=青岚湖 图片",
        "q=鳄鱼",
        "q=fanghuoqiang",
    ]
    queries += [f"site={site.url}", "q=防火墙&more=column", "q=a&since=2024-01-01&until=2020-01-01"]
    paths = [f"?{query}" for query in queries] + ["advanced?", "missing?"]
    for path in [*paths, f"snapshot?q=防火墙&url={site.url}firewall.html"]:
        page = visit(path + display, **options)
        violations = Axe().run(page, options=WCAG).response["violations"]
        assert [(path, one["id"], one["nodes"][0]["html"]) for one in violations] == []
        page.close()


@pytest.mark.parametrize("has_scripts", [True, False])
def test_the_focus_is_seen_past_an_open_menu(visit, has_scripts):
    page = visit("?q=讲座", viewport=ZOOMED, java_script_enabled=has_scripts)
    page.press("#period summary", "Enter")
    for _ in range(25):
        page.keyboard.press("Tab")
        if page.locator("[type=date]:focus-within").count() == 0:
            assert page.locator(":focus").evaluate(IS_SEEN)


def test_the_chosen_completion_is_seen(visit):
    page = visit(viewport=ZOOMED)
    page.get_by_role("combobox").fill("讲座")
    page.get_by_role("option").nth(7).wait_for(state="attached")
    for _ in range(8):
        page.keyboard.press("ArrowDown")
        assert page.locator("[aria-selected=true]").evaluate(IS_SEEN)


def test_a_box_at_the_foot_of_a_page_opens_its_list_upwards(browser, address, site):
    site.pages["/foot"] = (
        f'<!DOCTYPE html><p style="height:900px"><p><script src="{address}box.js"></script>'
    )
    page = browser.new_page(viewport=ZOOMED)
    page.goto(f"{site.url}foot")
    page.get_by_role("combobox").press_sequentially("讲座")
    assert page.get_by_role("option").nth(3).evaluate(IS_SEEN)
    page.close()


def test_large_type_is_remembered_without_javascript(visit, address):
    page = visit("?q=防火墙", java_script_enabled=False)

    def height():
        return page.locator(".box").bounding_box()["height"]

    usual = height()
    page.click("text=适老模式")
    page.goto(f"{address}?q=讲座")
    assert height() > 1.3 * usual
    page.click("text=退出适老模式")
    page.goto(f"{address}?q=讲座")
    assert height() == usual


def test_only_the_owners_sites_may_read_completions(client, site):
    def allowed(path, origin):
        return client.get(path, headers={"Origin": origin}).access_control_allow_origin

    assert allowed("/api/complete?q=f", site.origin) == site.origin
    assert allowed("/api/search?q=f", site.origin) is None
    assert [allowed("/api/complete?q=f", one) for one in ("http://b.cn", "null")] == [None, None]
