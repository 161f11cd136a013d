import resource
import signal

import pytest

from seospider.admin import reports
from seospider.admin.index_state import index_state
from tests.sites import tree
from tests.waiting import wait_for

PAGES = 400


def assert_whole(site, folder, found):
    status = reports.status(folder)
    assert (status["crawled"], status["waiting"], status["indexed"]) == (PAGES, 0, PAGES)
    assert sorted(found("intitle:第")) == sorted(site.origin + path for path in site.pages)


@pytest.mark.usefixtures("either_mode")
def test_a_crawl_killed_again_and_again_loses_nothing(cli, serve, folder, found):
    site = serve(tree(PAGES))
    for reached in (1, 80, 170, 260, 350):
        crawl = cli.start_crawl(site.url, settings={"INDEX_INTERVAL": 0.05})
        wait_for(lambda: len(set(site.fetched)) >= reached)  # noqa: B023
        crawl.kill()
        crawl.wait()
    cli.crawl(site.url)
    assert_whole(site, folder, found)
    assert len(site.fetched) <= PAGES + 5 * 8  # only what was in flight is fetched again


def test_ctrl_c_indexes_what_was_fetched_and_the_same_command_finishes(cli, serve, folder, found):
    site = serve(tree(PAGES))
    crawl = cli.start_crawl(site.url, settings={"DOWNLOAD_DELAY": 0.02})
    wait_for(lambda: len(site.fetched) > 20)
    crawl.send_signal(signal.SIGINT)
    assert "Interrupted" in cli.finish(crawl, status=130).stdout
    assert index_state(folder).pages == len(site.fetched)
    cli.crawl(site.url)
    assert_whole(site, folder, found)
    assert len(site.fetched) == PAGES


def test_a_full_disk_stops_the_crawl_with_a_message_and_loses_nothing(cli, serve, folder, found):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, 2_000_000))

    site = serve(tree(PAGES))
    failed = cli.run(*cli.crawl_command(site.url), preexec_fn=limit_file_size, status=1)
    assert "free space" in failed.stderr
    assert 0 < reports.status(folder)["crawled"] < PAGES
    cli.crawl(site.url)
    assert_whole(site, folder, found)


def test_a_crawl_whose_index_cannot_be_written_fails(cli, serve, folder):
    folder.path.mkdir()
    folder.index.write_text("in the way")
    assert str(folder.index) in cli.crawl(serve(tree(2)).url, status=1).stderr
