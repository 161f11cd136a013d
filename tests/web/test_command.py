import json
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest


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
