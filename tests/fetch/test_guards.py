import gzip
import socket
import ssl
import struct
import time

import pytest
import trustme

from seospider.admin import reports
from tests.sites import Reply, html, redirect, tree


@pytest.mark.usefixtures("either_mode")
def test_a_page_cannot_steer_the_spider_to_another_local_port(cli, serve, folder):
    inner = serve(tree(1))
    by_name = inner.url.replace("127.0.0.1", "localhost")
    site = serve({"/": html(links=[inner.url]), "/go": redirect(by_name)})
    seeds = f"{site.url},{site.url}go"
    cli.crawl(seeds)
    assert inner.seen == []
    for url in (inner.url, by_name):
        report = reports.inspect(folder, url)
        assert (report["class"], report["reason"]) == ("dark", "private address")
        assert "ALLOWED_NETWORKS" in report["detail"]
    cli.crawl(seeds, settings={"ALLOWED_NETWORKS": "127.0.0.0/8"})
    assert inner.fetched == ["/", "/"]


def test_a_proxy_is_used_but_is_no_way_round_the_address_rule(cli, serve):
    inner, site = serve({}), serve({})
    proxy = serve({site.url: html("首页", links=[inner.url])}, host="127.0.0.2")
    cli.crawl(site.url, env={"http_proxy": proxy.origin})
    assert proxy.fetched == [site.url]
    assert not any(seen.path.startswith(inner.url) for seen in proxy.seen)


def test_certificates_are_verified_unless_the_host_is_excepted(cli, serve, tmp_path):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    site = serve(tree(2), tls=tls)
    assert "TLS_UNVERIFIED_HOSTS" in cli.crawl(site.url, status=1).stderr
    assert site.seen == []
    cli.crawl(site.url, max_pages=1, settings={"TLS_UNVERIFIED_HOSTS": "127.0.0.1"})
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    cli.crawl(site.url, env={"SSL_CERT_FILE": str(tmp_path / "ca.pem")})
    assert site.fetched == ["/", "/p1.html"]


@pytest.mark.usefixtures("either_mode")
def test_a_bad_page_is_recorded_and_the_crawl_goes_on(cli, serve, folder):
    bad = {
        "/big": Reply("x" * 200_000),
        "/bomb": Reply(gzip.compress(b"x" * 10**7), headers={"Content-Encoding": "gzip"}),
        "/not-gzip": Reply(b"plain", headers={"Content-Encoding": "gzip"}),
    }
    good = Reply(gzip.compress(html("好").encode()), headers={"Content-Encoding": "gzip"})
    site = serve({"/": html(links=[*bad, "/good"]), "/good": good, **bad})
    assert cli.crawl(site.url, settings={"DOWNLOAD_MAXSIZE": 100_000}).stderr == ""
    assert {reports.inspect(folder, site.origin + path)["reason"] for path in bad} == {"unreadable"}
    assert "DOWNLOAD_MAXSIZE" in reports.inspect(folder, f"{site.url}bomb")["detail"]
    assert reports.inspect(folder, f"{site.url}good")["title"] == "好"


def test_a_hostile_server_costs_bounded_time_and_only_its_own_pages(cli, serve, folder, found):
    def streaming(piece, pause):
        def send(connection):
            connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n")
            while True:
                connection.sendall(piece)
                time.sleep(pause)

        return Reply(send)

    def reset(connection):
        connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n<p>")
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        connection.close()

    pages = {
        "/drip": (streaming(b"x", 0.1), "failed"),
        "/endless": (streaming(b"x" * 2**20, 0), "unreadable"),
        "/reset": (Reply(reset), "failed"),
        "/loop": (redirect("/pool"), "redirect"),
        "/pool": (redirect("/loop"), "redirect"),
        "/deep": ("<div>" * 100_000 + "深处的鳄鱼", "indexed"),
        "/links": ("<a href=/>链</a>" * 1_000_000, "indexed"),
    }
    site = serve(
        {"/": html("首页", links=pages)} | {path: page for path, (page, _) in pages.items()}
    )
    cli.crawl(site.url, settings={"DOWNLOAD_TIMEOUT": 3, "READ_TIMEOUT": 100})
    for path, (_, reason) in pages.items():
        assert reports.inspect(folder, site.origin + path)["reason"] == reason
    assert found("鳄鱼") == [f"{site.url}deep"]
