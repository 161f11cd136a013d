import pickle
import signal
import time
from itertools import pairwise

import pytest
import trustme

from seospider.admin import exports, reports
from seospider.admin.index_state import index_state
from seospider.cluster.messages import Announcement
from seospider.cluster.transport import Registry
from seospider.core.folder import DataFolder
from tests.redis_server import PASSWORD, RedisServer, free_port
from tests.sites import Reply, html, tree
from tests.waiting import wait_for

QUICK = {"WORKER_TIMEOUT": 3}


def workers(folder):
    return reports.status(folder)["workers"] if folder.store.exists() else []


def test_workers_divide_the_hosts_keep_the_delay_and_give_the_same_index(
    cli, serve, folder, redis_server, tmp_path
):
    sites = [serve(tree(25), host=f"127.0.0.{n}") for n in (1, 2)]
    seeds = ",".join(site.url for site in sites)
    crawl = cli.start_crawl(
        seeds,
        settings={
            "DOWNLOAD_DELAY": 0.2,
            "USER_AGENT": "campus",
            "LOG_LEVEL": "INFO",
            "LOG_FILE": tmp_path / "log",
        },
    )
    assert "waiting for workers" in crawl.stderr.readline()
    assert sites[0].seen == []
    started = [cli.start_worker() for _ in sites]
    wait_for(lambda: [len(worker["hosts"]) for worker in workers(folder)] == [1, 1])
    assert "pages/s; 127.0.0." in cli.run("status").stdout
    cli.finish(crawl)
    for site in sites:
        assert sorted(site.fetched) == sorted(site.pages)
        assert min(later.at - earlier.at for earlier, later in pairwise(site.seen)) >= 0.2
        assert {seen.headers["User-Agent"] for seen in site.seen} == {"campus"}
    assert PASSWORD not in (tmp_path / "log").read_text()
    assert not any(list(path.iterdir()) for path in tmp_path.glob("worker*"))
    started[0].send_signal(signal.SIGINT)
    cli.finish(started[0])

    alone = DataFolder.at(tmp_path / "alone")
    cli.crawl(seeds, settings={"REDIS_URL": None, "DATA_DIR": alone.path})
    assert sorted(map(str, exports.pages(alone))) == sorted(map(str, exports.pages(folder)))


def test_no_fault_loses_a_page(cli, serve, folder, redis_server):
    sites = [
        serve(
            {path: Reply(body, seconds=0.05) for path, body in tree(250).items()},
            host=f"127.0.0.{n}",
        )
        for n in (1, 2)
    ]
    seeds, settings = (
        ",".join(site.url for site in sites),
        QUICK | {"CONCURRENT_REQUESTS_PER_DOMAIN": 1},
    )

    def progress():
        before = [len(site.fetched) for site in sites]
        wait_for(
            lambda: all(len(site.fetched) > n + 5 for site, n in zip(sites, before, strict=True))
        )

    crawl, killed, frozen = (
        cli.start_crawl(seeds, settings=settings),
        cli.start_worker(),
        cli.start_worker(),
    )
    wait_for(lambda: len(workers(folder)) == 2)
    killed.kill()
    progress()
    frozen.send_signal(signal.SIGSTOP)
    cli.start_worker()
    progress()
    frozen.send_signal(signal.SIGCONT)
    redis_server.stop()
    time.sleep(1)
    redis_server.start()
    progress()
    crawl.kill()
    crawl.wait()
    assert reports.status(folder)["waiting"]
    cli.crawl(seeds, settings=settings | {"CONCURRENT_REQUESTS_PER_DOMAIN": 8})
    status = reports.status(folder)
    assert (status["indexed"], status["crawled"], status["waiting"]) == (500, 500, 0)


def test_a_page_that_keeps_killing_workers_is_set_aside(cli, serve, folder, redis_server):
    def poison(request):
        worker.kill()
        return Reply(seconds=1)

    site = serve(
        {"/": html("首页", links=["/poison", "/fine"]), "/poison": poison, "/fine": html("好")}
    )
    crawl = cli.start_crawl(site.url, settings=QUICK)
    while crawl.poll() is None:
        worker = cli.start_worker()
        wait_for(lambda: crawl.poll() is not None or worker.poll() is not None)  # noqa: B023
    assert "set aside" in reports.inspect(folder, f"{site.url}poison")["detail"]
    assert index_state(folder).pages == 2


def test_two_crawls_share_a_redis_and_malformed_messages_are_skipped(
    cli, serve, folder, redis_server, tmp_path
):
    sites = serve(tree(3)), serve(tree(5))
    folders = folder, DataFolder.at(tmp_path / "second")
    crawls = [
        cli.start_crawl(site.url, settings={"DATA_DIR": f.path})
        for site, f in zip(sites, folders, strict=True)
    ]
    wait_for(lambda: len(Registry(redis_server.client).announcements()) == 2)
    for name in Registry(redis_server.client).announcements():
        redis_server.client.lpush(
            f"seospider:{name}:mail:coordinator", pickle.dumps({}), b'{"type": "Result"}'
        )
    cli.start_worker()
    assert [cli.finish(crawl).stderr.count("Skipped") for crawl in crawls] == [2, 2]
    assert [index_state(one).pages for one in folders] == [3, 5]


def test_another_version_is_refused(cli, redis_server):
    board = Registry(redis_server.client)
    worker = cli.start_worker()
    wait_for(
        lambda: board.announce("old", Announcement("0.0.1"), b"{}") or worker.poll() is not None
    )
    assert "0.0.1" in cli.finish(worker, status=1).stderr


@pytest.mark.parametrize("wrong", [f"{PASSWORD}x", f"{PASSWORD}/x"])
def test_a_wrong_password_is_refused_and_never_shown(cli, serve, redis_server, wrong):
    url = redis_server.url.replace(PASSWORD, wrong)
    refusal = cli.crawl(serve({}).url, settings={"REDIS_URL": url, "LOG_LEVEL": "DEBUG"}, status=1)
    assert "REDIS_URL" in refusal.stderr
    assert PASSWORD not in refusal.stderr


def test_redis_over_tls(cli, serve, folder, tmp_path):
    authority, port = trustme.CA(), free_port()
    ca, pem = tmp_path / "ca.pem", tmp_path / "server.pem"
    authority.cert_pem.write_to_path(ca)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    tls = (
        "--tls-port",
        port,
        "--tls-cert-file",
        pem,
        "--tls-key-file",
        pem,
        "--tls-auth-clients",
        "no",
    )
    server = RedisServer(tmp_path, *tls)
    try:
        cli.settings["REDIS_URL"] = f"rediss://:{PASSWORD}@127.0.0.1:{port}/0?ssl_ca_certs={ca}"
        cli.start_worker()
        cli.crawl(serve(tree(2)).url)
    finally:
        server.stop()
    assert index_state(folder).pages == 2
