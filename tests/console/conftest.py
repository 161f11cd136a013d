import shutil
from types import SimpleNamespace

import pytest
from parsel import Selector

from seospider.admin.accounts import Accounts
from seospider.console import create_console
from seospider.console.console import Console
from seospider.core.folder import DataFolder
from seospider.core.urls import site_of
from tests.audit.test_compliance import column
from tests.conftest import Cli
from tests.sites import Reply, Site, html, prose, redirect

PASSWORD, SECRET = "correct horse", "sid=opensesame"
MARKUP = "&lt;img src=x onerror=alert(1)&gt;"


@pytest.fixture(scope="session")
def group(tmp_path_factory):
    """One crawl of two sites, of which `ours` has a webmaster."""
    theirs = Site({}, host="127.0.0.2")
    theirs.pages |= {
        "/": html("理学院", links=["/plan.html", "/reprint.html", "/dead.html"]),
        "/plan.html": html("奖学金鳄鱼计划", f"奖学金{prose(1)}"),
        "/reprint.html": html("停水通知", prose(4, 12)),
    }
    pages = {
        "/notice.html": html("奖学金公示", f"王小明获得奖学金。{prose(2)}", links=["/list.txt"]),
        "/water.html": html("停水通知", prose(4, 12)),
        "/staff/duty.html": html("值班安排"),
        "/staff/index.html": column(
            "内部通知",
            [(f"/2024/{n}.html", f"关于第{n}次内部会议的通知", "2024-03-05") for n in range(6)],
        ),
        "/markup.html": html(f"转义{MARKUP}", f"转义{MARKUP}{prose(5)}"),
        "/moved.html": redirect(f"{theirs.url}plan.html"),
        "/oa/echo.html": html(f"回显{SECRET}", f"回显{SECRET}{prose(6)}"),
    }
    ours = Site(
        pages
        | {f"/2024/{n}.html": html(f"第{n}次内部会议") for n in range(6)}
        | {
            "/": html("文学院", links=pages),
            "/list.txt": Reply(f"获奖名单\n{prose(3)}", headers={"Content-Type": "text/plain"}),
        }
    )
    folder = DataFolder.at(tmp_path_factory.mktemp("group"))
    folder.sites_file.write_text(
        f'# 办公网\n["{site_of(ours.url)}/oa/"]\nheaders = {{ Cookie = "{SECRET}" }}  # 勿外传\n'
    )
    folder.settings_file.write_text("DOWNLOAD_DELAY = 0\nRENDER = false\n")
    Cli(folder).crawl(f"{ours.url},{theirs.url}", env={"no_proxy": "*"})
    with Accounts(folder) as accounts:
        accounts.add("editor", PASSWORD)
        accounts.add("webmaster", PASSWORD, [ours.url])
    yield SimpleNamespace(folder=folder, ours=ours, theirs=theirs)
    ours.close()
    theirs.close()


@pytest.fixture
def folder(group, tmp_path):
    return DataFolder.at(shutil.copytree(group.folder.path, tmp_path / "data"))


@pytest.fixture
def app(folder):
    app = create_console(folder.path)
    yield app
    Console.of(app).close()


class Person:
    """Sends forms as a browser would."""

    def __init__(self, app, name=None, password=PASSWORD):
        self.client = app.test_client()
        self.get = self.client.get
        if name:
            self.answer = self.post("/login", name=name, password=password)

    def post(self, path, /, **fields):
        token = Selector(self.get("/login").text).css("[name=csrf_token]::attr(value)").get()
        return self.client.post(path, data={"csrf_token": token, **fields})

    def take_down(self, *urls, **fields):
        preview = self.post("/takedowns/new", url=[*urls], **fields)
        shown = Selector(preview.text).css("[name=previewed]::attr(value)").get()
        return self.post("/takedowns/new", url=[*urls], previewed=shown, reason="测试", **fields)


@pytest.fixture
def editor(app):
    return Person(app, "editor")


@pytest.fixture
def webmaster(app):
    return Person(app, "webmaster")
