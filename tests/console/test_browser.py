"""An editor's jobs, on a phone."""

import os

import pytest
from axe_playwright_python.sync_playwright import Axe

from seospider import SearchEngine
from seospider.core.urls import site_of
from seospider.pipelines.render import HOW_TO_INSTALL, find_browser, has_extra
from tests.console.conftest import PASSWORD
from tests.sites import html
from tests.waiting import wait_for

WCAG = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]}


@pytest.fixture(scope="module")
def browser():
    if not (has_extra() and (executable := find_browser({"RENDER_BROWSER": None}))):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(HOW_TO_INSTALL)
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=["--no-proxy-server"])


class Screen:
    def __init__(self, page):
        self.page = page

    def open(self, name):
        self.press(name, "link", "nav")

    def press(self, name, role="button", within="main"):
        with self.page.expect_navigation():
            self.page.locator(within).get_by_role(role, name=name, exact=True).first.click()
        assert Axe().run(self.page, options=WCAG).response["violations"] == []
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    def send(self, button, **labelled):
        for label, text in labelled.items():
            self.page.get_by_label(label).first.fill(text)
        self.press(button)

    @property
    def text(self):
        return self.page.inner_text("main")


@pytest.fixture
def screen(browser, cli):
    server = cli.start("console", "--port", 0)
    page = browser.new_page(locale="zh-CN", viewport={"width": 360, "height": 740})
    page.set_default_timeout(60_000)
    alerts = []
    page.on("dialog", lambda box: (alerts.extend([box.type] * (box.type == "alert")), box.accept()))
    page.goto(server.stdout.readline().split()[1])
    (screen := Screen(page)).send("登录", 用户名="editor", 密码=PASSWORD)
    yield screen
    page.context.close()
    server.terminate()
    cli.finish(server)
    assert alerts == []


def search(folder, query):
    with SearchEngine(folder.path) as engine:
        return engine.shown_to("internal", asker="visitor").search(query)


def test_taking_down_the_pages_with_a_name_and_undoing_it(screen, found):
    screen.open("撤下网页")
    screen.send("查找", 含有这些字="王小明")
    screen.press("撤下所选网页…")
    assert "奖学金公示" in screen.text and "list.txt" in screen.text
    screen.send("确认撤下", 撤下的原因="本人申请")
    assert found("王小明") == found("获奖名单") == []
    screen.press("恢复")
    assert found("王小明") and found("获奖名单")
    screen.open("操作日志")
    assert "本人申请" in screen.text


def test_a_copy_can_be_ticked_to_go_too(screen, group, found):
    screen.open("撤下网页")
    screen.send("预览…", 每行一个=f"{group.ours.url}water.html")
    screen.page.get_by_label("一并撤下").check()
    screen.send("确认撤下", 撤下的原因="过期")
    screen.press("确认撤下")
    assert found("停水通知") == []


def test_from_a_search_that_found_nothing_to_a_synonym_a_pin_and_a_card(screen, folder, group):
    for query in ("鸵鸟", "鸵鸟", "<img src=x onerror=alert(1)>"):
        search(folder, query)
    for link, fields in {
        "加同义词": {"网页上的写法": "鳄鱼"},
        "加置顶": {"置顶网页的网址": f"{group.ours.url}markup.html"},
    }.items():
        screen.open("统计月报")
        screen.press(link, "link")
        screen.send("添加", **fields)
    screen.press("试一试", "link")
    assert "已置顶" in screen.text and "鳄鱼计划" in screen.text
    screen.press("加卡片", "link")
    screen.send("保存", 标题="动物园", **{"按钮 1 的文字": "购票", "按钮 1 的网址": "zoo.a.cn"})
    screen.press("试一试", "link")
    assert screen.page.get_by_role("link", name="购票").get_attribute("href") == "http://zoo.a.cn/"
    screen.open("统计月报")
    with screen.page.expect_download() as download:
        screen.page.get_by_text("导出 CSV").click()
    assert '"搜索词","鸵鸟","2","2","0"' in download.value.path().read_text()
    screen.page.emulate_media(media="print")
    assert screen.page.is_visible(".chart") and not screen.page.is_visible("nav")


def test_hot_searches_and_blocked_words(screen):
    screen.open("热门搜索")
    screen.send("添加", 搜索词="奖学金")
    assert "目前没有显示" not in screen.text
    screen.open("屏蔽词")
    screen.send("添加", 词语="奖学金")
    screen.open("热门搜索")
    assert "目前没有显示" in screen.text


def test_why_a_page_is_missing_and_fetching_it_now(screen, group, found, monkeypatch):
    address = f"{group.ours.url}new.html"
    monkeypatch.setitem(group.ours.pages, "/new.html", html("放假通知"))
    screen.open("查找网页")
    screen.send("查找", 网址或关键词=address)
    assert "还没有发现这个网址" in screen.text
    screen.press("立即抓取")
    wait_for(lambda: address in found("放假通知"), 60)
    screen.page.reload()
    screen.send("查看排名", 搜索词="放假")
    assert "排在第 1 位" in screen.text


def test_a_sites_name_paths_and_records(screen, group, folder, tmp_path):
    screen.open("站点")
    screen.page.click(f'a[href$="{site_of(group.ours.url)}"]')
    screen.send("保存名称", 显示的名称="中文系")
    screen.page.get_by_label("可见范围").select_option("hide")
    screen.send("添加", 路径="/staff/")
    assert search(folder, "值班安排").hits == []
    (tmp_path / "名录.csv").write_text(f"网址,姓名,电话\n{group.ours.url}p1,欧阳锋,8001", "gbk")
    screen.open("上传名录")
    screen.page.get_by_label("文件（").set_input_files(tmp_path / "名录.csv")
    screen.send("上传", 名录的名称="教师")
    [hit] = search(folder, "欧阳锋").hits
    assert (hit.fields, hit.site_name) == ({"电话": "8001"}, "中文系")


def test_an_audit_shows_what_is_new(screen, group, cli, monkeypatch):
    def audit():
        screen.page.get_by_role("button", name="开始诊断").click()
        screen.page.wait_for_selector("main:has([role=status]), main:has(.tiles)")
        screen.page.wait_for_selector("main:has(.tiles):not(:has(#live))")

    screen.open("网站诊断")
    screen.page.click(f'a[href$="{site_of(group.theirs.url)}"]')
    audit()
    monkeypatch.setitem(group.theirs.pages, "/plan.html", html("计划", links=["/lost.html"]))
    cli.crawl(spider="incremental", refresh="all")
    audit()
    screen.page.wait_for_selector("section:has-text('新增的问题'):has-text('lost.html')")
    screen.page.get_by_role("link", name="完整报告").click()
    screen.page.wait_for_selector("#findings:visible")


def test_an_editor_adds_a_webmaster(screen, group, run):
    screen.open("用户")
    screen.page.check(f'[value="{site_of(group.theirs.url)}"]')
    form = screen.page.locator("form:has([name=role])")
    form.get_by_label("新密码").fill("12345678")
    screen.send("添加用户", 用户名="理学院")
    assert f"理学院, webmaster of {site_of(group.theirs.url)}" in run("user", "list").out
