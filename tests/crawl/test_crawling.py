import json
import os
import pty
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest

from seospider import SearchEngine
from seospider.admin import exports, reports
from seospider.admin.backup import back_up
from seospider.admin.index_state import index_state
from seospider.admin.reindexing import reindex
from seospider.admin.removing import remove
from seospider.admin.submitting import submit
from seospider.core.folder import DataFolder
from tests.conftest import ROOT
from tests.sites import Reply, html, tree
from tests.waiting import wait_for


@pytest.mark.usefixtures("either_mode")
def test_a_site_is_crawled_searched_and_then_left_alone(cli, serve, folder):
    site = serve(tree(30) | {"/p7.html": html("防火墙配置", "如何配置數據庫前面的防火墙。")})
    crawled = cli.crawl(f"{site.url},ftp://bad")
    assert "30 pages searchable" in crawled.stdout
    [complaint] = crawled.stderr.splitlines()
    assert "ftp://bad" in complaint
    assert sorted(site.fetched) == sorted(site.pages)
    [hit] = json.loads(cli.run("search", "数据库", "--json").stdout)["hits"]
    assert (hit["url"], hit["snippet"]) == (f"{site.url}p7.html", "如何配置數據庫前面的防火墙。")
    assert "seospider crawl incremental" in cli.crawl(site.url).stdout
    assert len(site.fetched) == 30


def test_scrapy_crawl_is_polite_and_honest_by_default(serve, folder):
    site = serve(tree(3) | {"/robots.txt": "User-agent: *\nDisallow: /p1"})
    command = ["crawl", "batch", "-a", f"seeds={site.url}", "-s", f"DATA_DIR={folder.path}"]
    subprocess.run([sys.executable, "-m", "scrapy", *command], cwd=ROOT, check=True)
    assert site.fetched == ["/", "/p2.html"]
    assert all(later.at - earlier.at >= 1 for earlier, later in pairwise(site.seen))
    assert site.seen[0].headers["User-Agent"].startswith("seospider/")
    assert reports.inspect(folder, f"{site.url}p1.html")["class"] == "dark"


def test_a_running_crawl_can_be_searched_and_edited_but_not_doubled(
    cli, serve, folder, found, imported
):
    site, other = serve(tree(3000)), serve(tree(1), host="127.0.0.2")
    crawl = cli.start_crawl(site.url, settings={"DOWNLOAD_DELAY": 0.1, "INDEX_INTERVAL": 0.2})
    wait_for(lambda: index_state(folder).pages)
    assert "already running" in cli.crawl(site.url, status=1).stderr
    remove(folder, [site.url])
    assert site.url not in found('"第0页"')
    imported({"url": "http://intranet.cn/1", "title": "内部通告"})
    assert found("内部通告") == ["http://intranet.cn/1"]
    submit(folder, [other.url])
    reindex(folder)
    copy = DataFolder.at(folder.path.with_name("copy"))
    back_up(folder, copy.path)
    assert index_state(copy).pages == len(list(exports.pages(copy))) > 0
    assert SearchEngine(copy.path).search("内部通告").total == 1
    wait_for(lambda: found('"第0页"') == [other.url])
    sockets = {
        link.readlink().name for link in Path(f"/proc/{crawl.pid}/fd").iterdir() if link.exists()
    }
    rows = [
        row.split()
        for kind in ("tcp", "tcp6")
        for path in Path("/proc/net").glob(kind)
        for row in path.read_text().splitlines()
    ]
    assert not sockets & {f"socket:[{row[9]}]" for row in rows if row[3] == "0A"}  # listening
    assert crawl.poll() is None


def test_a_terminal_shows_progress(cli, serve):
    site = serve({"/": Reply(html("慢"), seconds=1)})
    screen, device = pty.openpty()
    cli.run(*cli.crawl_command(site.url), stderr=device)
    assert "Crawling" in os.read(screen, 10_000).decode()


@pytest.mark.parametrize(
    ("pages", "why"),
    [
        ({}, "HTTP 404"),
        ({"/robots.txt": "User-agent: *\nDisallow: /"}, "Disallow: /"),
        (None, "refused"),
    ],
)
def test_a_crawl_that_reaches_no_seed_fails_and_says_why(cli, serve, pages, why):
    site = serve(pages or {})
    if pages is None:
        site.close()
    assert why in cli.crawl(site.url, status=1).stderr


@pytest.mark.parametrize(
    ("mistake", "named"),
    [({"max_page": 3}, "max_pages"), ({"settings": {"DOWNLOAD_DELAY": "slow"}}, "DOWNLOAD_DELAY")],
)
def test_a_mistake_is_named_and_creates_nothing(cli, serve, folder, mistake, named):
    assert named in cli.crawl(serve({}).url, status=1, **mistake).stderr
    assert not folder.path.exists()


def test_settings_come_from_the_data_folder_and_then_from_the_command_line(cli, serve, folder):
    site = serve(tree(1))
    folder.path.mkdir()
    settings = '\ufeffUSER_AGENT = "campus"\r\nDOWNLOAD_DELAY = 500\r\n'
    (folder.path / "settings.toml").write_text(settings)
    cli.crawl(site.url)
    assert site.fetched == ["/"]
    assert site.seen[0].headers["User-Agent"] == "campus"


@pytest.mark.usefixtures("either_mode")
def test_scrapys_own_limits_stop_a_crawl_cleanly(cli, serve):
    site = serve(tree(200))
    output = cli.crawl(site.url, settings={"CLOSESPIDER_ITEMCOUNT": 20}).stdout
    assert "Stopped at a CLOSESPIDER limit" in output
    cli.crawl(site.url)
    assert set(site.fetched) == set(site.pages)


@pytest.mark.usefixtures("either_mode")
def test_max_pages_is_exact_and_max_time_can_be_resumed(cli, serve):
    site = serve(tree(120))
    assert "Stopped at max_pages" in cli.crawl(site.url, max_pages=17).stdout
    assert len(site.fetched) == 17
    assert (
        "Stopped at max_time"
        in cli.crawl(site.url, max_time="1s", settings={"DOWNLOAD_DELAY": 0.2}).stdout
    )
    cli.crawl(site.url)
    assert sorted(site.fetched) == sorted(site.pages)


def test_max_time_gives_up_on_a_slow_page_and_leaves_it_waiting(cli, serve, folder):
    site = serve({"/": html("首页", links=["/slow"]), "/slow": Reply(html("慢"), seconds=50)})
    cli.crawl(site.url, max_time="4s")
    assert reports.inspect(folder, f"{site.url}slow")["reason"] == "new"
