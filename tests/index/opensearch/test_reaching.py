"""Settings, and clusters that cannot be reached. These need no Java."""

import base64
import logging
import socket
import ssl

import pytest
import trustme

from seospider import InputError, NoIndexError, RemoteIndexError, SearchEngine
from seospider.index.opensearch.settings import Settings
from seospider.web import create_app
from tests.index.opensearch.proxy import Proxy
from tests.opensearch_nodes import configure
from tests.redis_server import free_port
from tests.sites import tree

SECRET = "s3cr3t密码"


@pytest.fixture
def away():
    return f"http://admin:{SECRET}@127.0.0.1:{free_port()}"


@pytest.mark.parametrize(
    ("given", "nodes"),
    [
        (" https://a.cn/ ", [("https://a.cn", None)]),
        ("http://[::1]:9200/search", [("http://[::1]:9200/search", None)]),
        ("https://me:p@ss/#?:,x@a.cn:9200", [("https://a.cn:9200", ("me", "p@ss/#?:,x"))]),
        ("https://me:p%40ss@a.cn", [("https://a.cn", ("me", "p@ss"))]),
        ("https://me:密码%ab@a.cn", [("https://a.cn", ("me", "密码%ab"))]),
        ("http://u:p@a:1, http://b:2", [("http://a:1", ("u", "p")), ("http://b:2", ("u", "p"))]),
        (["http://a:1", "http://b:2"], [("http://a:1", None), ("http://b:2", None)]),
    ],
)
def test_the_ways_of_writing_the_url(folder, given, nodes):
    assert list(Settings.of(configure(folder, given, "x")).nodes) == nodes


@pytest.mark.parametrize(
    "given",
    [
        "me:{}@a.cn:9200",
        "https://me:{}",
        "https://me:{}@a.cn:99999",
        "ftp://me:{}@a",
        "http://{}@a",
    ],
)
def test_a_bad_url_is_refused_without_being_quoted(folder, given):
    with pytest.raises(InputError, match="OPENSEARCH_URL must look like") as raised:
        SearchEngine(configure(folder, given.format(SECRET), "x").path)
    assert SECRET not in str(raised.value)


@pytest.mark.parametrize(
    ("name", "value"),
    [("INDEX", "a*"), ("INDEX", "a,b"), ("INDEX", "A"), ("SHARDS", 0), ("CA_FILE", "none.pem")],
)
def test_a_bad_setting_is_named(folder, away, name, value):
    alias, more = (value, {}) if name == "INDEX" else ("x", {f"OPENSEARCH_{name}": value})
    with pytest.raises(InputError, match=f"OPENSEARCH_{name}"):
        SearchEngine(configure(folder, away, alias, **more).path)


def test_a_password_in_a_setting_of_its_own_is_not_ignored(folder):
    with pytest.raises(InputError, match="OPENSEARCH_PASSWORD is not a setting"):
        SearchEngine(configure(folder, "http://127.0.0.1:1", "x", OPENSEARCH_PASSWORD=SECRET).path)


def test_the_url_cannot_be_given_to_one_crawl_alone(cli, serve, away):
    printed = cli.crawl(serve(tree(1)).url, settings={"OPENSEARCH_URL": away}, status=1).stderr
    assert "belongs in" in printed
    assert SECRET not in printed


def test_without_the_cluster_a_crawl_fills_the_store_and_other_commands_say_so(cli, serve, away):
    configure(cli.folder, away, "x")
    site = serve(tree(5))
    crawled = cli.crawl(site.url, settings={"LOG_LEVEL": "DEBUG"})
    assert "the next crawl will index them" in crawled.stderr
    runs = [
        crawled,
        removed := cli.run("remove", f"{site.url}p1.html", status=1),
        searched := cli.run("search", "学校", status=1),
        status := cli.run("status"),
        cli.run("backup", cli.folder.path.parent / "copy"),
        exported := cli.run("export"),
    ]
    assert "searches may not show it" in removed.stderr
    assert "Removed" not in removed.stdout
    assert "cannot be reached: connection refused" in searched.stderr
    assert "cannot be reached" in status.stdout
    assert len(exported.stdout.splitlines()) == 4
    logs = [path.read_text() for path in cli.folder.path.rglob("*.log")]
    assert logs
    assert SECRET not in "".join([*logs, *(run.stdout + run.stderr for run in runs)])


def test_a_visitor_learns_only_that_search_is_unavailable(folder, away):
    response = create_app(configure(folder, away, "x").path).test_client().get("/api/search?q=a")
    assert (response.status_code, response.json["error"]) == (503, "unavailable")
    assert "127.0.0.1" not in response.text


def test_a_node_that_never_answers_is_given_up_on(folder):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(RemoteIndexError, match=r"did not answer in 0\.2 seconds"):
            SearchEngine(configure(folder, url, "x", OPENSEARCH_TIMEOUT=0.2).path)


@pytest.mark.parametrize("pages", [{}, {"*": "<p>Welcome</p>"}])
def test_a_web_server_is_not_taken_for_an_empty_cluster(folder, serve, pages):
    with pytest.raises(RemoteIndexError, match="does not answer as OpenSearch"):
        SearchEngine(configure(folder, serve(pages).url, "x").path)


def test_tls_is_verified_before_the_password_is_sent(folder, caplog):
    caplog.set_level(logging.DEBUG)
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    proxy = Proxy(None, tls=context)
    proxy.meddle = lambda _: (401, {"error": "Unauthorized"})
    url = proxy.url.replace("//", f"//admin:{SECRET}@")

    with pytest.raises(RemoteIndexError, match=r"not trusted.*OPENSEARCH_CA_FILE"):
        SearchEngine(configure(folder, url, "x").path)
    authority.cert_pem.write_to_path(folder.path / "ca.pem")
    with pytest.raises(RemoteIndexError, match="use the name that is on it"):
        other_name = url.replace("127.0.0.1", "localhost")
        SearchEngine(configure(folder, other_name, "x", OPENSEARCH_CA_FILE="ca.pem").path)
    assert proxy.seen == []

    with pytest.raises(RemoteIndexError, match="denies access") as raised:
        SearchEngine(configure(folder, url, "x", OPENSEARCH_CA_FILE="ca.pem").path)
    sent = base64.b64encode(f"admin:{SECRET}".encode()).decode()
    assert [request.authorization for request in proxy.seen] == [f"Basic {sent}"]
    assert not any(secret in caplog.text + str(raised.value) for secret in (SECRET, sent))
    proxy.close()


def test_an_empty_url_means_the_embedded_index(folder):
    with pytest.raises(NoIndexError):
        SearchEngine(configure(folder, "", "x").path)
