import json
import subprocess
import time

import pytest
from filelock import FileLock

from seospider.admin.index_state import index_state
from seospider.admin.submitting import submit
from seospider.core.folder import DataFolder
from tests.sites import Reply, html, tree
from tests.waiting import wait_for


@pytest.fixture
def folder(tmp_path):
    return DataFolder.at(tmp_path / "我的 100% 'data'")


def test_the_crontab_line_works_as_cron_runs_it(cli, serve, folder, found):
    site = serve(tree(3))
    cli.crawl(site.url, max_pages=1, deny="p2")
    (folder.path / "settings.toml").write_text("DOWNLOAD_DELAY = 0")
    command = cli.run("cron").stdout.split(maxsplit=5)[5]
    assert "%" not in command.replace("\\%", "")
    run = subprocess.run(
        ["/bin/sh", "-c", command.replace("\\%", "%")],
        env={"LANG": "C"},
        cwd="/",
        capture_output=True,
    )
    assert (run.returncode, run.stdout, run.stderr) == (0, b"", b"")
    assert site.fetched == ["/", "/p1.html"]
    assert "2 pages searchable" in (folder.path / "crawl.log").read_text("utf-8")
    status = json.loads(cli.run("status", "--json").stdout)
    assert [(run["spider"], run["fetched"]) for run in status["runs"]] == [
        ("incremental", 1),
        ("batch", 1),
    ]
    assert status["sites"][0]["overdue"] == 0
    assert "deny=p2" in cli.run("seeds").stdout


@pytest.mark.usefixtures("either_mode")
def test_validators_are_sent_and_a_dead_site_gets_one_line(cli, serve, folder):
    headers = {"ETag": '"v1"', "Last-Modified": "Tue, 05 Mar 2024 09:30:00 GMT"}
    site = serve({"/": Reply(html("首页"), headers=headers)})
    cli.crawl(site.url)
    cli.crawl(spider="incremental", refresh="all")
    sent = [seen.headers for seen in site.seen if seen.path == "/"][-1]
    assert (sent["If-None-Match"], sent["If-Modified-Since"]) == tuple(headers.values())
    site.close()
    [line] = cli.crawl(spider="incremental", refresh="all", status=1).stderr.splitlines()
    assert "connection refused" in line
    assert cli.crawl(spider="incremental", refresh="all", status=1).stderr == ""
    assert index_state(folder).pages == 1


def test_one_dead_site_and_a_misspelt_setting_are_each_told_once(cli, serve, folder):
    well, dead = serve(tree(2)), serve(tree(2), host="127.0.0.2")
    cli.crawl(f"{well.url},{dead.url}")
    dead.close()
    folder.settings_file.write_text('SITE_COLOUR = "#123"')
    typo, outage = cli.crawl(spider="incremental", refresh="all").stderr.splitlines()
    assert ("SITE_COLOR?" in typo, "has been down" in outage) == (True, True)
    assert cli.crawl(spider="incremental").stderr == ""


def test_forever_keeps_running_and_the_next_cron_run_steps_aside(cli, serve, folder):
    site = serve({"/": html("首页"), "/late": html("后来")})
    crawl = cli.start_crawl(site.url, "incremental", forever=1)
    wait_for(lambda: index_state(folder).pages)
    aside = cli.crawl(spider="incremental")
    assert aside.stdout == aside.stderr == ""
    submit(folder, [f"{site.url}late"])
    wait_for(lambda: index_state(folder).pages == 2)
    assert crawl.poll() is None


def test_a_run_that_has_been_kept_out_for_a_day_says_so(cli, simulation, folder):
    simulation.site("http://127.0.0.1:9", tree(1))
    simulation.crawl("http://127.0.0.1:9")
    simulation.store.runs.start("incremental", time.time() - 25 * 3600)
    with FileLock(folder.path / "crawl.lock"):
        assert "for 25 hours" in cli.crawl(spider="incremental", status=1).stderr
