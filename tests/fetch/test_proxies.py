import socket
import ssl
import threading
from contextlib import suppress
from select import select
from socketserver import StreamRequestHandler, ThreadingTCPServer

import pytest
import trustme

from seospider.core.fetching import Failure
from tests.fetch.answers import OPENED, PAGE, raw
from tests.redis_server import RedisServer, free_port
from tests.sites import Reply, html, tree


def relay(one, other):
    with suppress(OSError):
        while data := (source := select([one, other], [], [])[0][0]).recv(65536):
            (other if source is one else one).sendall(data)


class _Socks(StreamRequestHandler):
    """RFC 1928 and 1929. Whatever host it is asked for, it connects to 127.0.0.1."""

    def handle(self):
        read, write = self.rfile.read, self.wfile.write
        read(read(2)[1])
        write(b"\5\2" if self.server.login else b"\5\0")
        if self.server.login:
            login = read(read(2)[1]), read(read(1)[0])
            write(b"\1\0" if login == self.server.login else b"\1\1")
            if login != self.server.login:
                return
        kind = read(4)[3]
        if kind == 3:
            host = read(read(1)[0]).decode()
        else:
            host = (
                socket.inet_ntoa(read(4))
                if kind == 1
                else socket.inet_ntop(socket.AF_INET6, read(16))
            )
        port = int.from_bytes(read(2))
        self.server.asked.append((host, port))
        with socket.create_connection(("127.0.0.1", port)) as site:
            write(b"\5\0\0\1" + bytes(6))
            relay(self.connection, site)


@pytest.fixture
def socks():
    with ThreadingTCPServer(("127.0.0.2", 0), _Socks) as server:
        server.daemon_threads, server.login, server.asked = True, None, []
        server.endpoint = f"127.0.0.2:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def tls(tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    return tls


@pytest.mark.parametrize("variable", ["http_proxy", "ALL_PROXY"])
def test_a_crawl_goes_through_socks_under_the_address_rule(cli, serve, socks, variable):
    inner = serve({})
    site = serve(tree(2) | {"/p1.html": html(links=[inner.url])})
    socks.login = b"spider", b"p@ss"
    cli.crawl(site.url, env={variable: f"socks5://spider:p%40ss@{socks.endpoint}"})
    assert site.fetched == ["/", "/p1.html"]
    assert {f"http://{host}:{port}" for host, port in socks.asked} == {site.origin}
    assert not any("Proxy-Authorization" in seen.headers for seen in site.seen)


@pytest.mark.parametrize("scheme", ["socks5", "socks5h"])
def test_only_socks5h_leaves_names_to_the_proxy(client, serve, socks, monkeypatch, scheme):
    monkeypatch.setenv("all_proxy", f"{scheme}://{socks.endpoint}")
    url = serve({"/": raw(OPENED["no colon"])}).url.replace("127.0.0.1", "localhost")
    assert client().get(url, local=False).failure is Failure.PRIVATE_ADDRESS
    assert socks.asked == []
    assert client().get(url).response.body == PAGE
    assert (socks.asked[0][0] == "localhost") == (scheme == "socks5h")


def test_https_through_socks_is_verified_and_kept_alive(client, serve, socks, tls, monkeypatch):
    monkeypatch.setenv("https_proxy", f"socks5h://{socks.endpoint}")
    site, one = serve({"/": "页"}, tls=tls), client()
    assert [one.get(site.url).response.status for _ in range(3)] == [200] * 3
    assert len(socks.asked) == 1
    assert "bad TLS certificate" in one.get(site.url.replace("127.0.0.1", "localhost")).detail


def test_https_through_an_http_proxy_keeps_the_login_from_the_site(client, serve, tls, monkeypatch):
    site, heard = serve({"/": "页"}, tls=tls), []

    def tunnel():
        with listener.accept()[0] as connection:
            heard.append(connection.recv(65536))
            with socket.create_connection(("127.0.0.1", int(site.origin.split(":")[2]))) as onward:
                connection.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n")
                relay(connection, onward)

    with socket.create_server(("127.0.0.2", 0)) as listener:
        threading.Thread(target=tunnel, daemon=True).start()
        monkeypatch.setenv("all_proxy", f"http://a:b@127.0.0.2:{listener.getsockname()[1]}")
        assert client().get(site.url).response.status == 200
    assert b"Proxy-Authorization: Basic YTpi" in heard[0]
    assert "Proxy-Authorization" not in site.seen[0].headers


def test_no_proxy_and_the_scheme_s_own_proxy_come_before_all_proxy(
    client, serve, socks, monkeypatch
):
    site = serve({"/": "direct"})
    monkeypatch.setenv("all_proxy", f"socks5://{socks.endpoint}")
    assert client(HTTPPROXY_ENABLED=False).get(site.url).response.body == b"direct"
    monkeypatch.setenv("no_proxy", "example.cn,127.0.0.1")
    assert client().get(site.url).response.body == b"direct"
    monkeypatch.delenv("no_proxy")
    monkeypatch.setenv("http_proxy", serve({"*": Reply("by proxy")}).origin)
    assert client().get(site.url).response.body == b"by proxy"
    assert socks.asked == []


def test_a_proxy_s_failures_are_explained(client, serve, socks, monkeypatch):
    site, socks.login = serve({}), (b"spider", b"right")
    with socket.socket() as unused:
        unused.bind(("127.0.0.2", 0))
        closed = f"127.0.0.2:{unused.getsockname()[1]}"
        for proxy, explanation in {
            f"socks5://{closed}": "the proxy cannot be reached: connection refused",
            f"http://{closed}": "the proxy cannot be reached: connection refused",
            f"socks5://spider:wrong@{socks.endpoint}": "authentication failure",
        }.items():
            monkeypatch.setenv("http_proxy", proxy)
            result = client().get(site.url)
            assert result.failure is Failure.UNREACHABLE
            assert explanation in result.detail


def test_an_unknown_proxy_scheme_stops_the_crawl(cli, serve):
    site = serve(tree(1))
    error = cli.crawl(site.url, env={"http_proxy": "ss://a:secret@127.0.0.2:1"}, status=1).stderr
    assert "http_proxy names a ss:// proxy" in error
    assert "secret" not in error
    assert site.seen == []


@pytest.mark.parametrize("spider", ["batch", "worker"])
def test_a_redis_cluster_is_refused(cli, serve, tmp_path, spider):
    bus = ("--cluster-port", free_port())
    server = RedisServer(tmp_path, "--cluster-enabled", "yes", *bus)
    try:
        seeds = serve(tree(1)).url if spider == "batch" else None
        error = cli.crawl(seeds, spider, {"REDIS_URL": server.url}, status=1).stderr
    finally:
        server.stop()
    assert "REDIS_URL names a node of a Redis Cluster" in error
