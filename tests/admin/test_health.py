import json
import shutil
import time

import pytest
from filelock import FileLock

from seospider.admin.health import find_troubles
from seospider.admin.index_state import index_state
from seospider.crawl.configuration import settings_of
from seospider.crawl.news import news
from tests.sites import Reply, html, redirect

A, DAY = "http://a.cn", 86400
PAGES = {f"/{n}": html(f"文章{n}") for n in range(12)}


@pytest.fixture
def site(backend, simulation):
    site = simulation.site(A, {"/": html("首页", links=PAGES), **PAGES})
    simulation.crawl(A)
    simulation.index()
    simulation.store.runs.start("batch", time.time())
    simulation.store.runs.end(1, 13, "finished")
    simulation.store.sites.note_peaks(time.time())
    return site


@pytest.fixture
def kinds(folder, simulation):
    def troubles(days_later=0):
        now = time.time() + days_later * DAY
        return [
            one.kind for one in find_troubles(folder, simulation.store, index_state(folder), now)
        ]

    return troubles


def test_a_well_folder_passes_in_silence_and_a_site_that_is_down_does_not(site, simulation, run):
    assert tuple(run("status", "--check")) == ("", "")
    site.pages = {"*": Reply("", 503)}
    simulation.incremental(refresh=True)
    [line] = run("status", "--check", status=1).out.splitlines()
    assert line.startswith("a.cn has been down since")
    [warning] = json.loads(run("status", "--check", "--json", status=1).out)["warnings"]
    assert (warning["kind"], warning["site"]) == ("site-down", "a.cn")


def test_a_fall_in_pages_is_told_for_a_week_unless_the_owner_made_it(site, simulation, kinds, run):
    run("remove", *(f"{A}/{n}" for n in range(5)))
    assert kinds() == []
    site.pages |= {f"/{n}": Reply("", 410) for n in range(5, 11)}
    simulation.incremental(refresh=True)
    assert "a.cn has fallen from 8 to 2 pages" in run("status", "--check", status=1).out
    for days, expected in ((6, ["pages-fell"]), (8, [])):
        simulation.store.sites.note_peaks(time.time() + days * DAY)
        assert kinds() == expected


def test_a_day_without_a_finished_crawl(site, simulation, kinds):
    runs = simulation.store.runs
    assert (kinds(0.9), kinds(1.1)) == ([], ["no-recent-crawl"])
    for ending, expected in (("interrupted", ["no-recent-crawl"]), ("max_time", [])):
        runs.start("incremental", time.time() + DAY)
        runs.end(1, 0, ending)
        assert kinds(1.1) == expected


def test_the_index_is_behind_only_while_no_crawl_runs(site, simulation, kinds, folder):
    site.pages["/1"], simulation.indexes = html("文章1", "新的一段话。" * 9), False
    simulation.incremental(refresh=True)
    assert kinds() == ["index-behind"]
    with FileLock(folder.path / "crawl.lock"):
        assert kinds() == []
    simulation.index()
    assert kinds() == []


@pytest.mark.parametrize(
    ("total", "free", "is_full"),
    [(1e12, 1e10, False), (1e12, 1e9, True), (1e9, 5e8, False), (1e9, 5e7, True)],
)
def test_a_disk_is_nearly_full_by_its_share_and_by_what_is_needed(
    site, kinds, monkeypatch, total, free, is_full
):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: (total, total - free, free))
    assert kinds() == ["disk-nearly-full"] * is_full


@pytest.mark.parametrize("ignored", ["site-down", "a.cn", "https://www.a.cn"])
def test_the_owner_can_ignore_a_warning(site, simulation, kinds, folder, ignored):
    site.pages = {"*": Reply("", 503)}
    simulation.incremental(refresh=True)
    with folder.settings_file.open("a") as file:
        file.write(f'\nIGNORED_WARNINGS = ["{ignored}"]')
    assert kinds() == []


def test_ignoring_a_home_pages_warning_leaves_its_sites_outages_told(simulation, kinds, folder):
    pager = '<p>共60条 1/10页 <a href="javascript:next()">下一页</a></p>'
    site = simulation.site(A, {"/": html("首页", links=PAGES, footer=pager), **PAGES})
    simulation.crawl(A)
    simulation.index()
    assert kinds() == ["incomplete-list"]
    folder.settings_file.write_text(f'IGNORED_WARNINGS = ["{A}/"]')
    site.pages = {"*": Reply("", 503)}
    simulation.incremental(refresh=True)
    assert kinds() == ["site-down"]


@pytest.mark.parametrize("status", [403, 404, 500])
def test_a_seed_that_fails_is_told_while_the_rest_of_its_site_works(
    site, simulation, kinds, status
):
    home, site.pages["/"] = site.pages["/"], Reply("", status)
    for _ in range(2):
        simulation.incremental(after=DAY / 4, refresh=True)
        assert kinds() == ["seed-unreadable"]
    site.pages["/"] = home
    simulation.incremental(after=DAY / 4, refresh=True)
    assert kinds() == []


def test_a_site_that_has_moved_has_not_fallen(site, simulation, kinds):
    simulation.site("http://b.cn", site.pages)
    site.pages = {path: redirect(f"http://b.cn{path}") for path in ("/", *PAGES)}
    for _ in range(3):
        simulation.incremental(after=DAY / 4, refresh=True)
    assert (simulation.store.sites.record("a.cn").searchable, kinds()) == (0, [])


def test_a_trouble_is_news_once_and_again_if_it_comes_back(site, simulation, folder):
    well, told = site.pages, []
    for pages in ({"*": Reply("", 503)}, {"*": Reply("", 502)}, well, {"*": Reply("", 503)}):
        site.pages = pages
        simulation.incremental(after=3600, refresh=True)
        told.append(len(news(folder, None)))
    assert told == [1, 0, 0, 1]


@pytest.mark.parametrize("is_ignored", [False, True])
def test_a_known_outage_is_no_news_when_it_fails_a_run(site, simulation, folder, is_ignored):
    with folder.settings_file.open("a") as file:
        file.write('\nIGNORED_WARNINGS = ["a.cn"]' * is_ignored)
    site.pages, failure = {"*": Reply("", 503)}, "No site answered. a.cn: HTTP 503."
    simulation.incremental(refresh=True)
    told = [news(folder, one, silent_sites=["a.cn"]) for one in (failure, None, failure)]
    assert told == [[] if is_ignored else [failure], [], []]


@pytest.mark.parametrize(
    "line",
    [
        'METRICS_ADDRESS = "any"',
        'DOWNLOAD_DELAY = "slow"',
        'SITE_WEIGHTS = {"a.cn" = 2}',
        'LOG_LEVEL = "loud"',
        'LOG_FILE = "/no/such/folder/log"',
        'ITEM_PIPELINES = {"mine.Gone" = 300}',
        'IGNORED_WARNINGS = ["*.a.cn"]',
        'IGNORED_WARNINGS = "a.cn"',
    ],
)
def test_the_check_fails_on_a_setting_that_would_stop_a_service(imported, folder, run, line):
    imported({"url": A, "title": "首页"})
    folder.settings_file.write_text(line)
    assert line.split()[0] in run("status", "--check", status=1).err


def test_the_check_fails_on_a_component_with_a_mistake_in_it(imported, folder, run):
    imported({"url": A, "title": "首页"})
    (folder.path / "half_written.py").write_text("class Pipe(")
    folder.settings_file.write_text('ITEM_PIPELINES = {"half_written.Pipe" = 300}')
    assert "half_written.py" in run("status", "--check", status=1).err


def test_a_log_level_may_be_in_lower_case(imported, folder):
    imported({"url": A, "title": "首页"})
    folder.settings_file.write_text('LOG_LEVEL = "info"')
    assert settings_of(folder)["LOG_LEVEL"] == "INFO"


def test_a_mistake_in_a_list_fails_the_check_and_nothing_else(imported, folder, run):
    imported({"url": f"{A}1", "title": "名单"}, {"url": f"{A}2", "title": "招生"})
    (folder.path / "pins.txt").write_text("# 置顶\n报考")
    (folder.path / "synonyms.txt").write_text("清华 =")
    pins, synonyms = run("status", "--check", status=1).out.splitlines()
    assert ("pins.txt, line 2" in pins, "synonyms.txt, line 1" in synonyms) == (True, True)
    run("remove", f"{A}1")
    assert f"{A}2" in run("search", "招生").out
