"""A user's components: what they change is kept, and nothing that they do hangs a crawl."""

import json
import signal

import pytest

from seospider import Inspector
from tests.sites import Reply, html, prose, redirect, tree

PIPELINE = "ITEM_PIPELINES"
DOWNLOADER = "DOWNLOADER_MIDDLEWARES"
SPIDER = "SPIDER_MIDDLEWARES"


@pytest.fixture
def site(serve):
    return serve(tree(8, fan_out=2))


@pytest.fixture
def reason(folder, site):
    return lambda path: Inspector(folder.path).inspect(site.url + path)["reason"]


@pytest.fixture
def indexed(folder):
    return lambda: Inspector(folder.path).status()["reasons"].get("indexed", 0)


@pytest.mark.parametrize("order", [1, 500, 900])
def test_what_a_pipeline_changes_at_any_number_is_indexed(cli, mine, serve, found, order):
    site = serve(tree(30))
    source = """
        class Mine:
            def process_item(self, item):
                item["text"] += "\\n独角兽"
                item["title"] = "改题" + item["title"]
                return dict(item)
    """
    cli.crawl(site.url, settings=mine(source, ITEM_PIPELINES={"mine.Mine": order}))
    for _ in ("as crawled", "after reindex"):
        assert len(found("独角兽")) == len(found("intitle:改题")) == 30
        cli.run("reindex")


def test_changed_words_are_indexed_until_the_page_is_next_fetched(cli, mine, serve, found):
    site = serve({"/": Reply(html("首页", prose(1)), headers={"ETag": '"1"'})})
    source = """
        class Mine:
            def process_item(self, item):
                item["words"].append("麒麟")
                return item
    """
    cli.crawl(site.url, settings=mine(source, ITEM_PIPELINES={"mine.Mine": 500}))
    cli.run("reindex")
    assert found("麒麟") == [site.url]
    cli.crawl(spider="incremental", refresh="all", settings={"FORGET": "mine.Mine"})
    assert found("麒麟") == []


def test_a_pipeline_that_wants_text_sees_only_pages(cli, mine, site, indexed):
    site.pages |= {"/robots.txt": "User-agent: *\nDisallow: /x", "/p7.html": redirect("/p6.html")}
    source = """
        class Mine:
            def process_item(self, item, spider):
                if not item["text"]:
                    raise RuntimeError(item)
                return item
    """
    cli.crawl(site.url, settings=mine(source, ITEM_PIPELINES={"mine.Mine": 100}))
    assert indexed() == 7


FILTERS = {
    "DropItem": (
        PIPELINE,
        "def process_item(self, item):",
        "item['url']",
        "raise DropItem('no')",
        "item",
    ),
    "IgnoreRequest": (
        DOWNLOADER,
        "def process_request(self, request):",
        "request.url",
        "raise IgnoreRequest",
        "None",
    ),
}


def component(signature, url, statement, otherwise):
    return f"""
        class Mine:
            {signature}
                if {url}.endswith("/p2.html"):
                    {statement}
                return {otherwise}
    """


@pytest.mark.parametrize("kind", FILTERS)
def test_a_new_filter_takes_a_stored_page_out(cli, mine, site, found, reason, kind):
    cli.crawl(site.url)
    setting, *parts = FILTERS[kind]
    settings = mine(component(*parts), **{setting: {"mine.Mine": 900}})
    cli.crawl(spider="incremental", refresh="all", settings=settings)
    assert (reason("p2.html"), found("inurl:p2")) == ("filtered", [])
    cli.crawl(spider="incremental", refresh="all", settings={"FORGET": "mine.Mine"})
    assert found("inurl:p2") == [f"{site.url}p2.html"]


def test_a_spider_middleware_sees_read_items_and_may_filter_them(cli, mine, site, reason, indexed):
    source = """
        class Mine:
            async def process_spider_output(self, response, result):
                async for item in result:
                    if item["title"] != "第2页":
                        yield item
    """
    cli.crawl(site.url, settings=mine(source, SPIDER_MIDDLEWARES={"mine.Mine": 500}))
    assert (reason("p2.html"), indexed()) == ("filtered", 7)


ITEM = ("def process_item(self, item):", "item['url']")
REQUEST = ("def process_request(self, request):", "request.url")
FAILURES = {
    "raises": (PIPELINE, *ITEM, "1 / 0", "item"),
    "returns nothing": (PIPELINE, *ITEM, "return None", "item"),
    "sets a bad value": (PIPELINE, *ITEM, "item['title'] = ['a list']", "item"),
    "blocks": (PIPELINE, *ITEM, "time.sleep(1000)", "item"),
    "waits": (PIPELINE, f"async {ITEM[0]}", ITEM[1], "await asyncio.sleep(1000)", "item"),
    "is cancelled": (
        PIPELINE,
        f"async {ITEM[0]}",
        ITEM[1],
        "(future := asyncio.Future()).cancel(); await future",
        "item",
    ),
    "leaves a thread stuck": (
        PIPELINE,
        f"async {ITEM[0]}",
        ITEM[1],
        "await asyncio.to_thread(time.sleep, 1000)",
        "item",
    ),
    "loses the url": (PIPELINE, *ITEM, "return {'text': item['text']}", "item"),
    "middleware raises": (DOWNLOADER, *REQUEST, "1 / 0", "None"),
    "middleware waits": (
        DOWNLOADER,
        f"async {REQUEST[0]}",
        REQUEST[1],
        "await asyncio.Future()",
        "None",
    ),
    "middleware retries for ever": (DOWNLOADER, *REQUEST, "return request.copy()", "None"),
    "middleware loses it": (DOWNLOADER, *REQUEST, "return scrapy.Request(request.url)", "None"),
    "spider middleware raises": (
        SPIDER,
        "def process_spider_input(self, response):",
        "response.url",
        "1 / 0",
        "None",
    ),
}


@pytest.mark.parametrize("kind", FAILURES)
def test_a_failing_component_costs_one_url_until_it_is_mended(
    cli, mine, site, reason, indexed, kind
):
    setting, *parts = FAILURES[kind]
    settings = mine(component(*parts), **{setting: {"mine.Mine": 500}}, COMPONENT_TIMEOUT=0.5)
    process = cli.start_crawl(site.url, settings=settings)
    _, errors = process.communicate(timeout=100)
    assert (process.returncode, reason("p2.html")) == (1, "component error")
    assert "Your own code failed on 1 URL" in errors
    assert indexed() == (7 if setting == PIPELINE else 5)  # with the page, or without its links
    mine("class Mine: pass")
    cli.crawl(site.url)
    assert indexed() == 8


def test_a_pipeline_that_fails_on_every_revisit_loses_no_page(cli, mine, site, indexed):
    cli.crawl(site.url)
    source = "class Mine:\n def process_item(self, item): 1 / 0"
    settings = mine(source, ITEM_PIPELINES={"mine.Mine": 500})
    process = cli.start_crawl(spider="incremental", refresh="all", settings=settings)
    process.communicate(timeout=100)
    assert (process.returncode, indexed()) == (1, 8)


def test_a_slow_pipeline_with_a_queue_is_not_taken_for_a_stuck_one(cli, mine, serve, indexed):
    site = serve(tree(9, fan_out=8))
    source = """
        class Mine:
            turn = asyncio.Lock()
            async def process_item(self, item):
                async with self.turn:
                    await asyncio.sleep(0.4)
                return item
    """
    cli.crawl(
        site.url, settings=mine(source, ITEM_PIPELINES={"mine.Mine": 500}, COMPONENT_TIMEOUT=2)
    )
    assert indexed() == 9


@pytest.mark.parametrize(
    ("signal_name", "statement"),
    [
        ("item_scraped", "return asyncio.Future()"),
        ("spider_closed", "return asyncio.Future()"),
        ("response_received", "time.sleep(1000)"),
        ("spider_idle", "raise DontCloseSpider"),
    ],
)
def test_an_extension_cannot_hang_a_crawl(cli, mine, serve, indexed, signal_name, statement):
    site = serve(tree(2))
    source = f"""
        class Mine:
            @classmethod
            def from_crawler(cls, crawler):
                crawler.signals.connect((mine := cls()).handle, scrapy.signals.{signal_name})
                return mine
            def handle(self):
                {statement}
    """
    settings = mine(source, EXTENSIONS={"mine.Mine": 0}, COMPONENT_TIMEOUT=0.3)
    cli.start_crawl(site.url, settings=settings).communicate(timeout=100)
    assert indexed() == 2


def test_a_middleware_may_retry_and_fetch_for_itself_within_the_guard(
    cli, mine, site, serve, indexed
):
    outsider = serve(tree(1))
    source = f"""
        class Mine:
            @classmethod
            def from_crawler(cls, crawler):
                cls.crawler = crawler
                return cls()
            async def process_response(self, request, response):
                if not request.url.endswith("/p2.html") or "again" in request.meta:
                    return response
                assert response.css("title::text").get() == "第2页"
                await self.crawler.engine.download_async(scrapy.Request("{site.url}login"))
                try:
                    await self.crawler.engine.download_async(scrapy.Request("{outsider.url}"))
                except Exception:
                    return request.replace(meta=request.meta | {{"again": True}})
    """
    cli.crawl(site.url, settings=mine(source, DOWNLOADER_MIDDLEWARES={"mine.Mine": 500}))
    assert (site.fetched.count("/p2.html"), "/login" in site.fetched) == (2, True)
    assert (indexed(), outsider.seen) == (8, [])


def test_scrapys_redirect_and_retry_middlewares_can_come_back(cli, site, reason):
    site.pages |= {"/p6.html": redirect("/p2.html"), "/p7.html": Reply(status=404)}
    middlewares = {
        "scrapy.downloadermiddlewares.redirect.RedirectMiddleware": 600,
        "scrapy.downloadermiddlewares.retry.RetryMiddleware": 550,
    }
    settings = {DOWNLOADER: json.dumps(middlewares), "RETRY_HTTP_CODES": 404}
    errors = cli.crawl(site.url, settings=settings).stderr
    assert "no effect" not in errors
    assert (reason("p6.html"), reason("p7.html")) == ("redirect", "gone")
    assert site.fetched.count("/p7.html") == 3


def test_stats_and_signals_are_populated(cli, mine, site):
    source = """
        import collections, json
        class Mine:
            @classmethod
            def from_crawler(cls, crawler):
                mine = cls()
                mine.stats, mine.heard = crawler.stats, collections.Counter()
                for name in ("request_scheduled", "response_received", "item_scraped"):
                    crawler.signals.connect(mine.hear, getattr(scrapy.signals, name))
                crawler.signals.connect(mine.stop, scrapy.signals.engine_stopped)
                return mine
            def hear(self, signal):
                self.heard[signal] += 1
            def stop(self):
                counts = sorted(self.heard.values())
                print(json.dumps([counts, self.stats.get_stats()], default=str))
    """
    output = cli.crawl(site.url, settings=mine(source, EXTENSIONS={"mine.Mine": 0})).stdout
    heard, stats = json.loads(output.splitlines()[0])
    requests = len(site.seen)
    assert heard == [8, requests, requests]
    assert stats["item_scraped_count"] == stats["seospider/indexed"] == 8
    assert stats["downloader/request_count"] == stats["scheduler/dequeued"] == requests


def test_a_setting_works_or_is_named(cli, site):
    settings = {"JOBDIR": "", "DEPTH_LIMIT": 1, "DOWNLOAD_TLS_MIN_VERSION": "TLSv1.3", "MINE": 1}
    errors = cli.crawl(site.url, settings=settings).stderr
    named = [line.split()[1] for line in errors.splitlines()]
    assert named == ["DEPTH_LIMIT", "DOWNLOAD_TLS_MIN_VERSION", "JOBDIR"]


def test_requests_leave_from_the_bind_address(cli, site):
    cli.crawl(site.url, settings={"DOWNLOAD_BIND_ADDRESS": "127.0.0.9"})
    assert {seen.client for seen in site.seen} == {"127.0.0.9"}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({PIPELINE: '{"nowhere.Mine": 300}'}, "nowhere.Mine, which cannot be imported"),
        ({PIPELINE: '{"mine.Mine": "first"}'}, "must give each class a number"),
        ({"SPIDER_MODULES": "nowhere"}, "nowhere, which cannot be imported"),
        ({"ROBOTSTXT_OBEY": "no"}, "must be true or false"),
        ({"READ_PROCESSES": "inf"}, "must be a whole number"),
    ],
)
def test_a_wrong_setting_is_refused_before_any_request(cli, site, settings, message):
    assert message in cli.crawl(site.url, settings=settings, status=1).stderr
    assert site.seen == []


@pytest.mark.usefixtures("redis_server")
def test_a_worker_without_the_users_module_exits_and_reads_nothing(cli, site, tmp_path):
    (tmp_path / "elsewhere.py").write_text(
        "class Mine:\n def process_item(self, item): return item"
    )
    worker = cli.start_worker()
    command = cli.crawl_command(site.url, settings={PIPELINE: '{"elsewhere.Mine": 300}'})
    coordinator = cli.start(*command, env={"PYTHONPATH": str(tmp_path)})
    assert "elsewhere.Mine, which cannot be imported" in cli.finish(worker, status=1).stderr
    coordinator.send_signal(signal.SIGINT)
    assert site.seen == []


def test_a_method_that_is_inherited_and_swallows_its_timeout_ends_the_crawl(
    cli, mine, site, folder
):
    settings = mine("import base\nclass Mine(base.Base): pass", ITEM_PIPELINES={"mine.Mine": 1})
    (folder.path / "base.py").write_text(
        "import contextlib, time\n"
        "class Base:\n"
        " def process_item(self, item):\n"
        "  while True:\n"
        "   with contextlib.suppress(Exception): time.sleep(1000)\n"
    )
    process = cli.start_crawl(site.url, settings=settings | {"COMPONENT_TIMEOUT": 0.3})
    _, errors = process.communicate(timeout=100)
    assert (process.returncode, "Base.process_item" in errors) == (1, True)


def test_redacted_words_are_found_nowhere(cli, mine, serve, found):
    text = f'{prose(1)} <a href="/1">电话13912345678</a> <img src="/a.png" alt="13912345678">'
    site = serve({"/": html("首页", text), "/1": html("联系", prose(2))})
    source = """
        class Mine:
            def process_item(self, item):
                item = item.copy()
                item.update(url="elsewhere", aside="", words=[*item["words"], "麒麟"])
                item["text"] = item["text"].replace("13912345678", "保密")
                return item
    """
    cli.crawl(site.url, settings=mine(source, ITEM_PIPELINES={"mine.Mine": 500}))
    assert (found("13912345678"), found("保密"), len(found("麒麟"))) == ([], [site.url], 2)


def test_components_from_every_source_add_up(cli, mine, site, folder, found):
    source = """
        from seospider.spiders.batch import BatchSpider
        def tagging(tag):
            def process_item(self, item):
                item["title"] += tag
                return item
            return type(tag, (), {"process_item": process_item})
        A, B, C, D = map(tagging, "甲乙丙丁")
        class Spider(BatchSpider):
            name = "mine"
            custom_settings = {"ITEM_PIPELINES": {A: 1}}
        class Addon:
            def update_settings(self, settings):
                settings["ITEM_PIPELINES"][D] = 4
                settings.set("ROBOTSTXT_OBEY", False, "spider")
    """
    settings = mine(source, ITEM_PIPELINES={"mine.C": 3}, ADDONS={"mine.Addon": 0})
    (folder.path / "settings.toml").write_text('SPIDER_MODULES=["mine"]\nITEM_PIPELINES={mine.B=2}')
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /"
    cli.crawl(site.url, "mine", settings=settings | {"COMPONENT_TIMEOUT": 0.2})
    assert len(found('"甲乙丙丁"')) == 8


def test_a_subclass_cannot_take_one_of_our_names_unawares(cli, mine, site):
    mine("""
        from seospider.spiders.batch import BatchSpider
        class Mine(BatchSpider):
            name = "mine"
            def record(self, row): pass
    """)
    done = cli.crawl(site.url, "mine", settings={"SPIDER_MODULES": "mine"}, status=1)
    assert ("Mine defines record" in done.stderr, site.seen) == (True, [])


def test_a_response_that_a_middleware_makes_keeps_its_encoding(cli, mine, site, found):
    source = """
        class Mine:
            def process_request(self, request):
                if request.url.endswith("/"):
                    page = '<meta charset="gbk"><title>浏览器</title><p>正文'
                    return scrapy.http.HtmlResponse(request.url, body=page, encoding="utf-8")
    """
    cli.crawl(site.url, settings=mine(source, DOWNLOADER_MIDDLEWARES={"mine.Mine": 500}))
    assert found("浏览器") == [site.url]


def test_a_subclass_of_the_incremental_spider_keeps_its_pages_through_an_outage(
    cli, mine, site, found
):
    mine("""
        from seospider.spiders.incremental import IncrementalSpider
        class Mine(IncrementalSpider):
            name = "mine"
            def parse_page(self, response, item):
                if "维护" in item["text"]:
                    raise DropItem("a notice")
                item["title"] += "独角兽"
    """)
    settings = {"SPIDER_MODULES": "mine"}
    assert cli.crawl(site.url, "mine", settings=settings).stdout == ""
    site.pages = {"*": html("公告", "系统维护中。")}
    cli.start_crawl(spider="mine", refresh="all", settings=settings).communicate(timeout=100)
    assert len(found("intitle:独角兽")) == 8
