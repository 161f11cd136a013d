"""The examples in docs/extending.md, run as they are printed."""

import csv
import json
import re
import shlex

import pytest
from lxml import etree

from seospider import Inspector, SearchEngine
from tests.conftest import ROOT
from tests.sites import Reply, html, prose, redirect

MANUAL = (ROOT / "docs/extending.md").read_text()
NOTICE = f"{prose(1)} 校发〔2024〕12号 联系电话13912345678。"
PAGES = {
    "/": html("首页", prose(0), links=["/notice", "/internal", "/old", "/missing", "/hidden"]),
    "/notice": html("=通知", NOTICE, footer='<b class="author">王老师</b><i data-url="/more"></i>'),
    "/internal": html("名单", f"{prose(2)} 内部资料", links=["/below"]),
    "/below": html("下级", prose(3)),
    "/old": redirect("/notice"),
    "/hidden": html("不收", head='<meta name="robots" content="noindex">'),
    "/more": html("更多", prose(4)),
    "/robots.txt": Reply(
        "User-agent: *\nDisallow: /private", headers={"Content-Type": "text/plain"}
    ),
}


@pytest.fixture
def site(serve):
    return serve(PAGES)


@pytest.fixture
def follow(cli, folder, site):
    """Saves the files of one section, and runs its command or else a plain crawl."""

    def run(heading):
        section = MANUAL.partition(f"## {heading}\n")[2].partition("\n## ")[0]
        folder.path.mkdir(exist_ok=True)
        for name, text in re.findall(r"```\w+\n# data/(\S+)\n(.*?)```", section, re.DOTALL):
            (folder.path / name).write_text(text)
        commands = re.findall(r"```sh\nseospider (.*)\n", section)
        command = next(iter(commands), "crawl batch -a seeds=https://example.cn")
        command = command.replace("https://example.cn", site.url)
        command = command.replace("-o ", f"-o {folder.path}/")
        settings = (f"-s{name}={value}" for name, value in cli.settings.items())
        return cli.run(*shlex.split(command), *settings)

    return run


def hit_for(folder, query):
    with SearchEngine(folder.path) as engine:
        [hit] = engine.search(query).hits
    return hit


@pytest.mark.usefixtures("either_mode")
def test_a_feed(follow, folder, site):
    assert follow("A feed").stderr == ""
    items = [json.loads(line) for line in (folder.path / "pages.jsonl").read_text().splitlines()]
    by_path = {item["url"].removeprefix(site.url): item for item in items}
    assert (len(items), sorted(by_path)) == (4, ["", "below", "internal", "notice"])
    section = MANUAL.partition("## A pipeline")[0]
    documented = re.findall(r"`(\w+)`", " ".join(re.findall(r"(?m)^\| `.*?\|", section)))
    assert set(by_path["notice"]) == set(documented) - {"words"}
    assert (by_path["notice"]["title"], by_path["notice"]["text"]) == ("=通知", NOTICE)


@pytest.mark.usefixtures("either_mode")
def test_a_pipeline(follow, cli, folder, site, found):
    follow("A pipeline")
    for _ in ("as crawled", "after reindex"):
        assert hit_for(folder, '"手机号略"').fields == {"文号": "校发〔2024〕12号"}
        assert found("13912345678") == found("内部资料") == found("inurl:internal") == []
        assert found("下级") == [f"{site.url}below"]
        cli.run("reindex")
    story = Inspector(folder.path).inspect(f"{site.url}internal")
    assert (story["reason"], story["detail"]) == ("filtered", "internal")


@pytest.mark.usefixtures("either_mode")
def test_a_middleware(follow, folder, site):
    assert follow("A middleware").stderr == ""
    assert {seen.headers["X-Token"] for seen in site.seen} == {"letmein"}
    assert Inspector(folder.path).inspect(f"{site.url}old")["reason"] == "redirect"


@pytest.mark.usefixtures("either_mode")
def test_a_subclass(follow, folder, site, found):
    assert follow("A subclass").stderr == ""
    assert hit_for(folder, "13912345678").fields == {"作者": "王老师"}
    assert found("intitle:更多") == [f"{site.url}more"]


def test_every_feed_format_takes_the_item_and_text_stays_text(cli, mine, site, tmp_path):
    source = """
        class Tag:
            def process_item(self, item):
                item["fields"]["发文 <机关>"] = "教务处"
                item["published"] = "2024-03-05"
                return item
    """
    formats = ("json", "jsonl", "csv", "xml", "marshal", "pickle")
    feeds = {str(tmp_path / f"pages.{kind}"): {"format": kind} for kind in formats}
    settings = mine(source, ITEM_PIPELINES={"mine.Tag": 900}, FEEDS=feeds)
    assert cli.crawl(site.url, settings=settings).stderr == ""
    assert all((tmp_path / f"pages.{kind}").stat().st_size > 1000 for kind in formats)
    with (tmp_path / "pages.csv").open() as file:
        [row] = (row for row in csv.DictReader(file) if row["url"].endswith("notice"))
    assert (row["title"], row["published"]) == ("'=通知", "2024-03-05T00:00:00")
    assert json.loads(row["fields"]) == {"发文 <机关>": "教务处"}
    assert etree.parse(tmp_path / "pages.xml").findtext("item/fields/value/name") == "发文 <机关>"


def test_a_backup_holds_the_users_modules(follow, run, tmp_path):
    follow("A pipeline")
    run("backup", tmp_path / "copy")
    assert "class TagNotices" in (tmp_path / "copy/notices.py").read_text()


def test_a_feed_has_standard_output_to_itself_and_one_that_fails_fails_the_command(cli, site):
    lines = cli.run(*cli.crawl_command(site.url), "-o", "-:jsonl").stdout.splitlines()
    assert len([json.loads(line) for line in lines]) == 4
    process = cli.start(
        *cli.crawl_command(spider="incremental", refresh="all"), "-o", f"{__file__}/x.csv"
    )
    _, errors = process.communicate(timeout=100)
    assert (process.returncode, "A feed or a component failed" in errors) == (1, True)


def test_fields_survive_an_export_and_an_import(follow, run, folder, tmp_path):
    follow("A pipeline")
    (tmp_path / "pages.jsonl").write_text(run("export").out)
    run("import", tmp_path / "pages.jsonl")
    assert hit_for(folder, '"手机号略"').fields == {"文号": "校发〔2024〕12号"}
