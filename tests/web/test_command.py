import json
import os
import signal
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import urlopen

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.waiting import wait_for
from tests.web.test_deployment import free_port


def test_it_serves_on_loopback_logs_no_visitor_and_keeps_clicks(cli, folder, imported):
    server = cli.start("serve", "--port", 0)
    address = urlsplit(server.stdout.readline().split()[1])
    assert address.hostname == "127.0.0.1"
    imported({"url": "https://example.cn/1", "title": "firewall", "text": "防火墙"})

    def get(path, **headers):
        with closing(HTTPConnection(address.netloc)) as connection:
            connection.request("GET", path, headers=headers)
            response = connection.getresponse()
            return response.headers, response.read().decode()

    assert json.loads(get("/api/search?q=missing")[1])["total"] == 0
    proxied = {"X-Forwarded-Proto": "https", "X-Forwarded-Host": "so.example.cn"}
    assert "https://so.example.cn/?q=" in get("/opensearch.xml", **proxied)[1]
    assert get("/click?url=https://example.cn/1")[0]["Location"] == "https://example.cn/1"
    server.terminate()
    ended = cli.finish(server)
    (complaint,) = ended.stderr.splitlines()
    assert ("There is no index" in complaint, ended.stdout) == (True, "")
    with closing(sqlite3.connect(folder.searches)) as log:
        assert "https://example.cn/1" in "".join(log.iterdump())


def test_a_port_in_use_is_one_line(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        (line,) = cli.run("serve", "--port", taken.getsockname()[1], status=1).stderr.splitlines()
    assert "already in use" in line


@pytest.mark.parametrize("option", ["--port=70000", "--host="])
def test_a_bad_option_is_named(cli, option):
    assert option.partition("=")[0] in cli.run("serve", option, status=1).stderr


def test_serving_needs_no_scrapy():
    code = "import sys, seospider.cli.serving; sys.exit('scrapy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def serving_processes(server):
    children = Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text().split()
    return [
        int(pid) for pid in children if b"spawn_main" in Path(f"/proc/{pid}/cmdline").read_bytes()
    ]


@pytest.mark.parametrize("processes", [1, 2])
def test_sigterm_lets_a_request_that_is_under_way_finish(cli, imported, processes):
    imported({"url": "https://example.cn/1", "title": "firewall"})
    server = cli.start("serve", "--port", 0, "--processes", processes)
    address = urlsplit(server.stdout.readline().split()[1])
    with closing(HTTPConnection(address.netloc)) as connection:
        connection.request("GET", "/healthz")
        assert connection.getresponse().read() == b"ok\n"
        connection.sock.sendall(b"GET /api/search?q=firewall HTTP/1.1\r\n")
        server.terminate()
        wait_for(lambda: socket.socket().connect_ex((address.hostname, address.port)))
        connection.sock.sendall(b"Host: a\r\n\r\n")
        assert b"example.cn/1" in connection.sock.makefile("rb").read()
    assert cli.finish(server).stderr == ""


def test_metrics_add_up_over_processes_and_a_dead_one_is_replaced(cli, folder, imported):
    imported({"url": "https://example.cn/1", "title": "firewall"})
    folder.settings_file.write_text(f"METRICS_ADDRESS = {(port := free_port())}")
    server = cli.start("serve", "--port", 0, "--processes", 2)
    url = server.stdout.readline().split()[1]
    urlopen(f"{url}api/search?q=firewall").close()
    wait_for(lambda: len(serving_processes(server)) == 2)
    for pid in serving_processes(server):
        os.kill(pid, signal.SIGKILL)
    for query in ("firewall", "secret"):
        urlopen(f"{url}api/search?q={query}").close()
    text = urlopen(f"http://127.0.0.1:{port}/metrics").read().decode()
    samples = (one for family in text_string_to_metric_families(text) for one in family.samples)
    values = {(one.name, *one.labels.values()): one.value for one in samples}
    assert [values["seospider_searches_total", outcome] for outcome in ("hits", "nothing")] == [
        2,
        1,
    ]
    assert (values["seospider_site_pages", "example.cn"], "secret" in text) == (1, False)
    assert values["seospider_warnings", "site-down"] == 0

    server.kill()
    wait_for(lambda: socket.socket().connect_ex(("127.0.0.1", urlsplit(url).port)))
