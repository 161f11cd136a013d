"""Scrapy's commands, in a clone and in a user's own project."""

import json
import os
import subprocess
import sys

import pytest

from tests.conftest import ROOT
from tests.sites import html, prose, redirect

SPIDERS = """
import scrapy
from seospider.spiders.batch import BatchSpider

class Plain(scrapy.Spider):
    name = "plain"
    async def start(self):
        yield scrapy.Request(self.url)
    def parse(self, response):
        yield {"title": response.css("title::text").get()}
        yield from response.follow_all(css="a")

class Mine(BatchSpider):
    name = "mine"
    start_urls = ["SEED"]
    mark = "无"
    async def parse_page(self, response, item):
        item["title"] = self.mark + response.css("title::text").get()
"""


@pytest.fixture
def site(serve):
    home = html("首页", prose(1), links=["/old"])
    return serve({"/": home, "/old": redirect("/new"), "/new": html("新页", prose(2))})


@pytest.fixture
def scrapy(folder):
    def run(*arguments, cwd=ROOT):
        done = subprocess.run(
            [sys.executable, "-m", "scrapy", *arguments, "-s", "DOWNLOAD_DELAY=0"],
            env={**os.environ, "SEOSPIDER_DATA": str(folder.path), "PYTHONPATH": str(ROOT)},
            cwd=cwd,
            capture_output=True,
            text=True,
            timeout=100,
            check=False,
        )
        assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
        return done.stdout

    return run


@pytest.fixture(params=["from seospider.settings import *", ""], ids=["our settings", "its own"])
def project(tmp_path, site, request):
    (tmp_path / "scrapy.cfg").write_text("[settings]\ndefault = config\n")
    (tmp_path / "config.py").write_text(f"{request.param}\nSPIDER_MODULES = ['crawlers']\n")
    (tmp_path / "crawlers.py").write_text(SPIDERS.replace("SEED", site.url))
    return tmp_path


@pytest.mark.parametrize("spider", [(), ("--spider", "batch")], ids=["any", "batch"])
def test_fetch_shell_and_parse_show_a_page_and_store_nothing(scrapy, site, folder, spider):
    url = f"{site.url}old"
    assert "<title>新页</title>" in scrapy("fetch", url, *spider)
    assert scrapy("shell", url, *spider, "-c", "response.css('title::text').get()") == "新页\n"
    assert "'title': '新页'" in scrapy("parse", url, *spider)
    assert not folder.path.exists()


def test_a_plain_spider_runs_as_in_any_project(scrapy, project, site, folder):
    scrapy("crawl", "plain", "-a", f"url={site.url}", "-o", "items.json", cwd=project)
    items = json.loads((project / "items.json").read_text())
    assert (items, folder.path.exists()) == ([{"title": "首页"}, {"title": "新页"}], False)


def test_a_subclass_takes_start_urls_and_arguments_of_its_own(scrapy, project, site, found):
    scrapy("crawl", "mine", "-a", "mark=校内", cwd=project)
    assert sorted(found("intitle:校内")) == [site.url, f"{site.url}new"]
