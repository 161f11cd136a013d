"""What `seospider deploy` writes, given to the real systemd-analyze and a real nginx."""

import os
import re
import shlex
import shutil
import socket
import ssl
import subprocess
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPSConnection
from urllib.parse import quote

import lxml.html
import pytest
import trustme

from seospider.admin.accounts import Accounts
from seospider.core.folder import DataFolder
from tests.waiting import wait_for
from tests.web.test_visitors import FOR, PAGES

# Every client is on loopback, of which the server trusts only 127.0.0.1 to name a visitor.
INSIDER, OUTSIDER, WAF, UNLISTED = "127.0.1.1", "127.0.2.1", "127.0.1.5", "127.0.1.9"
NETWORKS = 'INTERNAL_NETWORKS = ["127.0.1.0/24", "10.0.0.0/8"]\n'
WITH_A_WAF = f'{NETWORKS}TRUSTED_PROXIES = ["{WAF}"]'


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
    run("deploy", "--console", "--output", tmp_path / "out")
    analyze, units = program("systemd-analyze"), sorted((tmp_path / "out").glob("*-*"))
    verified = subprocess.run([analyze, "verify", *units], capture_output=True, text=True)
    assert (len(units), verified.returncode, verified.stderr) == (4, 0, "")
    for unit in (tmp_path / "out").glob("*.service"):
        assert "User=root" not in unit.read_text()
        scoring = [analyze, "security", "--offline=true", "--threshold=35", unit]
        assert subprocess.run(scoring, capture_output=True).returncode == 0
    assert (tmp_path / "out/seospider.conf").read_text() in run("deploy", "--console").out
    assert "console" not in run("deploy").out.replace(str(tmp_path), "")


@pytest.mark.parametrize(
    "option", ["--domain=a.cn;}", "--user=a b", "--key=/a$b", "--port=80", "--console=443"]
)
def test_what_would_be_read_as_syntax_is_refused(run, option):
    assert run("deploy", option, status=1).out == ""


@dataclass
class Nginx:
    plain: int
    secure: int
    trust: ssl.SSLContext

    def connect(self, source="127.0.0.1"):
        options = {"context": self.trust, "source_address": (source, 0), "timeout": 120}
        return closing(HTTPSConnection("127.0.0.1", self.secure, **options))

    def is_insider(self, source, headers=None):
        with self.connect(source) as connection:
            status, text = get(connection, "/api/search?q=crocodile", headers)
        assert status == 200
        return "nw.example.cn" in text


def get(connection, address, headers=None):
    connection.request("GET", address, headers=headers or {})
    response = connection.getresponse()
    return response.status, response.read().decode()


def addresses_in(page):
    return [one for one in lxml.html.fromstring(page).xpath("//@href | //@src") if one[0] == "/"]


@pytest.fixture
def deployed(run, cli, folder, imported, tmp_path, request):
    """Starts the command in the unit that `deploy` writes, and nginx with its site."""

    def start(settings=NETWORKS, path="", edit=str, console=False):
        imported({"url": "http://a.cn/1", "title": "firewall", "text": "rules"}, *PAGES)
        folder.sites_file.write_text('["nw.example.cn"]\ninternal = true')
        folder.settings_file.write_text(settings)
        authority, pem = trustme.CA(), tmp_path / "a b.pem"
        port, plain, secure = (free_port() for _ in range(3))
        port -= console  # which listens on the next
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
        options = ["--domain=127.0.0.1", f"--path={path}", f"--port={port}", "--output", tmp_path]
        options += [f"--console={(inner := free_port())}"] * console
        run("deploy", *options, "--certificate", pem, "--key", pem)

        unit = (tmp_path / f"seospider-{'console' if console else 'serve'}.service").read_text()
        command = shlex.split(re.search("ExecStart=(.*)", unit)[1].replace("%%", "%"))
        cli.start(*command[command.index("--data") :]).stdout.readline()
        site = re.sub(r" *listen \[.*\n", "", edit((tmp_path / "seospider.conf").read_text()))
        ports = {"80": plain, "443": secure, str(inner): inner}
        site = re.sub(r"listen (\d+)", lambda given: f"listen 127.0.0.1:{ports[given[1]]}", site)
        places = "".join(
            f"{kind}_temp_path .;" for kind in "client_body proxy fastcgi uwsgi scgi".split()
        )
        (tmp_path / "nginx.conf").write_text(
            "daemon off; master_process off; pid pid; events { worker_connections 768; }"
            f"http {{ access_log off; {places}\n{site}}}"
        )
        command = [program("nginx"), "-p", tmp_path, "-c", "nginx.conf", "-e", "errors"]
        nginx = subprocess.Popen(command)
        request.addfinalizer(lambda: (nginx.terminate(), nginx.wait()))
        wait_for(lambda: (tmp_path / "pid").exists() or nginx.poll())
        authority.configure_trust(trust := ssl.create_default_context())
        return Nginx(plain, inner if console else secure, trust)

    return start


@pytest.mark.parametrize("path", ["", "/so/search"])
def test_the_site_works_through_nginx(deployed, path):
    nginx, forged = deployed(path=path), {"X-Forwarded-Host": "forged.example"}
    with nginx.connect() as connection:
        addresses = addresses_in(get(connection, f"{path}/?q=firewall")[1])
        assert {get(connection, one)[0] for one in addresses} == {200, 302}
        assert get(connection, f"{path}/healthz") == (200, "ok\n")
        description = get(connection, f"{path}/opensearch.xml", forged)[1]
        assert f"https://127.0.0.1:{nginx.secure}{path}/?q=" in description
        if path:
            assert get(connection, path)[0] == 301

    with closing(HTTPConnection("127.0.0.1", nginx.plain)) as connection:
        connection.request("GET", f"{path}/?q=a")
        assert connection.getresponse().headers["Location"] == f"https://127.0.0.1{path}/?q=a"


@pytest.mark.parametrize("settings", [NETWORKS, WITH_A_WAF], ids=["alone", "with a WAF"])
def test_only_a_listed_proxy_can_name_an_insider_through_nginx(deployed, settings):
    nginx, named = deployed(settings), {FOR: "10.1.2.3", "X-Forwarded-Proto": "https"}
    assert nginx.is_insider(INSIDER)
    assert not nginx.is_insider(OUTSIDER)
    assert not nginx.is_insider(OUTSIDER, {FOR: "10.1.2.3"})
    for sign in (FOR, "X-Real-IP", "Via", "X-Forwarded-Host"):
        assert not nginx.is_insider(UNLISTED, {sign: "10.1.2.3"})
    assert nginx.is_insider(WAF, named) == (settings == WITH_A_WAF)
    assert not nginx.is_insider(WAF, {FOR: "10.1.2.3, 8.8.8.8"})
    if settings == WITH_A_WAF:
        assert not nginx.is_insider(WAF)


EARLIER_SITE = (
    "X-Forwarded-For $remote_addr",
    "X-Forwarded-Proto $scheme",
    "X-Forwarded-Host $http_host",
)


@pytest.mark.parametrize(
    ("headers", "knows_insiders"),
    [(EARLIER_SITE, False), ((), False), (("X-Forwarded-For $proxy_add_x_forwarded_for",), True)],
)
def test_an_nginx_that_may_hide_a_waf_makes_no_insiders(deployed, headers, knows_insiders):
    def edit(site):
        lines = "".join(f"proxy_set_header {header};" for header in headers)
        return re.sub(r"(?s)proxy_http_version.*proxy_set_header[^;]*;", lines, site)

    nginx = deployed(edit=edit)
    assert not nginx.is_insider(UNLISTED, {FOR: "8.8.8.8"})
    assert nginx.is_insider(INSIDER) == knows_insiders


def test_200_visitors_behind_one_address_are_not_refused(deployed):
    nginx, together = deployed(path="/so"), threading.Barrier(200, timeout=120)
    with nginx.connect() as connection:
        links = addresses_in(get(connection, "/so/?q=firewall")[1])
    files = {one for one in links if "?" not in one} | {"/so/static/completion.js", "/so/theme.css"}
    typed = "firewall rules"
    keystrokes = [f"/so/api/complete?q={quote(typed[:n])}" for n in range(1, len(typed) + 1)]
    steps = [files, keystrokes, ["/so/?q=firewall"], [next(one for one in links if "click" in one)]]

    def visit(_):
        statuses = []
        with nginx.connect(OUTSIDER) as connection:
            for step in steps:
                together.wait()
                statuses += [get(connection, address)[0] for address in step]
        return statuses

    with ThreadPoolExecutor(200) as pool:
        statuses = Counter(status for one in pool.map(visit, range(200)) for status in one)
    assert statuses == {200: 200 * (len(files) + len(keystrokes) + 1), 302: 200}


@pytest.mark.parametrize(("source", "other"), [(OUTSIDER, INSIDER), (WAF, WAF)])
def test_a_flood_is_refused_whatever_it_forges_and_others_are_answered(deployed, source, other):
    # Slower refills let a slow machine, too, use up the burst within a bounded number of requests.
    nginx = deployed(WITH_A_WAF, edit=lambda site: re.sub(r"rate=\d+r/s", "rate=1r/m", site))
    with nginx.connect(source) as flood, nginx.connect(other) as visitor:

        def ask(n, address="/api/search?q=firewall"):
            return get(flood, address, {FOR: f"10.1.{n // 256}.{n % 256}, 8.8.8.8"})[0]

        assert any(ask(n) == 429 for n in range(1000))
        assert [ask(0, one) for one in ("/?q=a", "//?q=a", "/api//%73earch?q=a")] == [429] * 3
        assert ask(0, "/api/complete?q=f") == ask(0, "/static/search.css") == 200
        assert get(visitor, "/?q=firewall", {FOR: "9.9.9.9"})[0] == 200


def test_the_console_is_behind_tls_and_only_for_insiders(deployed, folder):
    nginx = deployed(console=True)
    with Accounts(folder) as accounts:
        accounts.add("editor", "12345678")
    for source, headers in ((OUTSIDER, {}), (UNLISTED, {FOR: "202.113.16.1"})):
        with nginx.connect(source) as connection:
            assert get(connection, "/login", headers)[0] == 403
    with nginx.connect(INSIDER) as connection:
        connection.request("GET", "/login")
        cookie = (answer := connection.getresponse()).getheader("Set-Cookie")
        [token] = lxml.html.fromstring(answer.read()).xpath("//*[@name='csrf_token']/@value")
        headers = {
            "Cookie": cookie.partition(";")[0],
            "Referer": f"https://127.0.0.1:{nginx.secure}/login",
            "Content-Type": "application/x-www-form-urlencoded",
        }
        form = f"csrf_token={token}&name=editor&password=12345678"
        connection.request("POST", "/login", form, headers)
        assert (connection.getresponse().status, "Secure" in cookie) == (303, True)
