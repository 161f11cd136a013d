"""What `seospider deploy` writes, given to the real systemd-analyze and a real nginx."""

import os
import re
import shlex
import shutil
import socket
import ssl
import subprocess
from contextlib import closing
from http.client import HTTPConnection, HTTPSConnection

import lxml.html
import pytest
import trustme

from seospider.core.folder import DataFolder
from tests.waiting import wait_for


@pytest.fixture
def folder(tmp_path):
    return DataFolder.at(tmp_path / "站群 100% data")


def program(name):
    if not (path := shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {name}")
    return path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def test_systemd_takes_the_units_and_finds_them_hardened(run, tmp_path):
    run("deploy", "--output", tmp_path / "out")
    analyze, units = program("systemd-analyze"), sorted((tmp_path / "out").glob("*-*"))
    verified = subprocess.run([analyze, "verify", *units], capture_output=True, text=True)
    assert (len(units), verified.returncode, verified.stderr) == (3, 0, "")
    for unit in (tmp_path / "out").glob("*.service"):
        assert "User=root" not in unit.read_text()
        scoring = [analyze, "security", "--offline=true", "--threshold=35", unit]
        assert subprocess.run(scoring, capture_output=True).returncode == 0
    assert (tmp_path / "out/seospider.conf").read_text() in run("deploy").out


@pytest.mark.parametrize("option", ["--domain=a.cn;}", "--user=a b", "--key=/a$b", "--port=80"])
def test_what_would_be_read_as_syntax_is_refused(run, option):
    assert run("deploy", option, status=1).out == ""


@pytest.mark.parametrize("path", ["", "/so/search"])
def test_the_site_works_through_nginx(run, cli, imported, tmp_path, request, path):
    imported({"url": "http://a.cn/1", "title": "firewall", "text": "rules"})
    authority, pem, (port, plain, secure) = (
        trustme.CA(),
        tmp_path / "a b.pem",
        [free_port() for _ in range(3)],
    )
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    options = ["--domain=127.0.0.1", f"--path={path}", f"--port={port}", "--output", tmp_path]
    run("deploy", *options, "--certificate", pem, "--key", pem)

    unit = (tmp_path / "seospider-serve.service").read_text()
    command = shlex.split(re.search("ExecStart=(.*)", unit)[1].replace("%%", "%"))
    cli.start(*command[command.index("--data") :]).stdout.readline()
    site = re.sub(r" *listen \[.*\n", "", (tmp_path / "seospider.conf").read_text())
    site = site.replace("listen 80", f"listen 127.0.0.1:{plain}")
    site = site.replace("listen 443", f"listen 127.0.0.1:{secure}")
    places = "".join(
        f"{kind}_temp_path .;" for kind in "client_body proxy fastcgi uwsgi scgi".split()
    )
    (tmp_path / "nginx.conf").write_text(
        "daemon off; master_process off; pid pid; events {}"
        f"http {{ access_log off; {places}\n{site}}}"
    )
    nginx = subprocess.Popen([program("nginx"), "-p", tmp_path, "-c", "nginx.conf", "-e", "errors"])
    request.addfinalizer(lambda: (nginx.terminate(), nginx.wait()))
    wait_for(lambda: (tmp_path / "pid").exists() or nginx.poll())
    authority.configure_trust(trust := ssl.create_default_context())

    with closing(HTTPSConnection("127.0.0.1", secure, context=trust)) as connection:

        def get(address):
            connection.request("GET", address, headers={"X-Forwarded-Host": "forged.example"})
            response = connection.getresponse()
            return response.status, response.read().decode()

        addresses = lxml.html.fromstring(get(f"{path}/?q=firewall")[1]).xpath("//@href | //@src")
        statuses = {get(one)[0] for one in addresses if one.startswith("/")}
        assert (statuses, get(f"{path}/healthz")) == ({200, 302}, (200, "ok\n"))
        assert f"https://127.0.0.1:{secure}{path}/?q=" in get(f"{path}/opensearch.xml")[1]
        if path:
            assert get(path)[0] == 301

    with closing(HTTPConnection("127.0.0.1", plain)) as connection:
        connection.request("GET", f"{path}/?q=a")
        assert connection.getresponse().headers["Location"] == f"https://127.0.0.1{path}/?q=a"

    burst = f"GET {path}/healthz HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\n\r\n".encode()
    clients = [socket.create_connection(("127.0.0.1", secure)) for _ in range(150)]
    clients = [trust.wrap_socket(one, server_hostname="127.0.0.1") for one in clients]
    for client in clients:
        client.sendall(burst)
    assert {client.recv(12) for client in clients} == {b"HTTP/1.1 200", b"HTTP/1.1 429"}
    for client in clients:
        client.close()
