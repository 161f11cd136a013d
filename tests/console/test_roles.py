"""Every route, against each role."""

import io
from html import unescape

import pytest

from seospider import SearchEngine
from seospider.admin.card_editing import written_cards
from seospider.console.console import Console
from seospider.core import journal
from seospider.core.urls import site_of
from seospider.web import create_app
from seospider.web.service import Service
from tests.console.conftest import SECRET, Person
from tests.waiting import wait_for

CARD = {"queries": "选课", "title": "选课"}
# A request, and the status that a webmaster and an administrator get. A GET has no form.
ROUTES = [
    ("/", None, 200, 200),
    ("/progress", None, 200, 200),
    ("/password", None, 200, 200),
    ("/password", {"old": "wrong", "new": "12345678", "again": "12345678"}, 400, 400),
    ("/find?q=奖学金", None, 200, 200),
    ("/find?q=回显", None, 200, 200),
    ("/find?q=停水通知&site={ours}", None, 200, 200),
    ("/find?q=奖学金&site={theirs}", None, 403, 200),
    ("/page?url={ours}/notice.html&q=奖学金鳄", None, 200, 200),
    ("/page?url={ours}/water.html&q=停水", None, 200, 200),
    ("/page?url={ours}/moved.html", None, 200, 200),
    ("/page?url={ours}/oa/echo.html&q=回显", None, 200, 200),
    ("/page?url={theirs}/plan.html", None, 403, 200),
    ("/page?url=http://{ours}@{theirs}/", None, 400, 400),
    ("/takedowns", None, 200, 200),
    ("/takedowns", {"url": "http://{theirs}/dead.html"}, 403, 303),
    ("/takedowns/new", {"url": "{ours}/water.html"}, 200, 200),
    ("/takedowns/new", {"url": "{ours}/oa/echo.html"}, 200, 200),
    ("/takedowns/new", {"url": "{ours}/water.html\n{theirs}/plan.html"}, 403, 200),
    ("/takedowns/new", {"url": "{ours}/moved.html"}, 403, 200),
    ("/takedowns/new", {"url": "{theirs}", "section": "1"}, 403, 200),
    ("/lists/pins", None, 403, 200),
    ("/lists/synonyms", {"words": "饭卡", "target": "校园卡"}, 403, 303),
    ("/cards", None, 200, 200),
    ("/cards/edit?version={card}", None, 404, 200),
    ("/cards/edit", CARD, 403, 303),
    ("/cards/edit", CARD | {"site": "{theirs}"}, 403, 303),
    ("/cards/edit", CARD | {"site": "{ours}", "version": "{card}"}, 409, 303),
    ("/cards/edit", CARD | {"site": "{ours}"}, 303, 303),
    ("/sites", None, 200, 200),
    ("/sites", {"url": "{theirs}/new/"}, 403, 303),
    ("/sites/{ours}", None, 200, 200),
    ("/sites/{theirs}", None, 403, 200),
    ("/sites/{theirs}", {"action": "rename", "name": "鳄鱼"}, 403, 303),
    ("/sites/{ours}", {"action": "lift", "key": "{theirs}", "how": "hide"}, 403, 403),
    ("/sites/{ours}", {"action": "close", "path": "http://{theirs}/a", "how": "hide"}, 400, 400),
    ("/sites/{ours}", {"action": "open"}, 403, 303),
    ("/sites/{ours}", {"action": "close", "path": "staff", "how": "hide"}, 303, 303),
    ("/sites/{ours}", {"action": "drop", "sure": "a.cn"}, 403, 400),
    ("/fetch", None, 200, 200),
    ("/fetch", {"url": "{theirs}/plan.html"}, 403, 303),
    ("/fetch", {"url": "{ours}/notice.html"}, 303, 303),
    ("/records", None, 200, 200),
    ("/records", {"source": "a", "file": "url,title\nhttp://{theirs}/p,甲"}, 400, 200),
    ("/records", {"source": "b", "file": "url,title\nhttp://{ours}/p,乙"}, 200, 200),
    ("/records", {"source": "a", "replace": "1", "force": "1", "file": "url,title"}, 400, 200),
    ("/statistics", None, 200, 200),
    ("/statistics?site={theirs}", None, 403, 200),
    ("/statistics.csv", None, 200, 200),
    ("/statistics.csv?site={theirs}", None, 403, 200),
    ("/audits", None, 200, 200),
    ("/audits", {"site": "{theirs}"}, 403, 303),
    ("/audits/{ours}", None, 200, 200),
    ("/audits/{theirs}", None, 403, 200),
    ("/audits/{ours}/report.html", None, 200, 200),
    ("/audits/{ours}/report.csv", None, 200, 200),
    ("/audits/{theirs}/report.csv", None, 403, 404),
    ("/journal", None, 200, 200),
    ("/users", None, 403, 200),
    ("/users", {"action": "add", "name": "x", "password": "12345678", "site": "{ours}"}, 403, 303),
    ("/logout", {}, 303, 303),
]
OPEN = {"/login", "/theme.css", "/static/<path:filename>"}


@pytest.fixture
def send(group, folder, app, editor, run):
    """In a folder where the other site has a takedown, a card, a search and a click."""
    ours, theirs = site_of(group.ours.url), site_of(group.theirs.url)
    run("remove", f"{theirs}/dead.html", "--reason", "鳄鱼")
    editor.post("/cards/edit", queries="奖学金", title="鳄鱼", site=theirs)
    visitor = create_app(folder.path).test_client()
    visitor.get(f"/?q=鳄鱼&site={theirs}")
    visitor.get(f"/click?q=鳄鱼&url={group.theirs.url}plan.html")
    Service.of(visitor.application).close()
    (auditor := Console.of(app).auditor).start(ours)
    wait_for(lambda: not auditor.is_busy_with(ours))
    names = {"ours": ours, "theirs": theirs, "card": written_cards(folder)[0].version}

    def request(person, path, form):
        if form is None:
            return person.get(path.format(**names))
        filled = {name: value.format(**names) for name, value in form.items()}
        if "file" in filled:
            filled["file"] = (io.BytesIO(filled["file"].encode()), "名录.csv")
        return person.post(path.format(**names), **filled)

    return request


def test_the_table_has_every_route(app):
    adapter = app.url_map.bind("localhost")
    tried = {
        (adapter.match(path.partition("?")[0], method, return_rule=True)[0].rule, method)
        for path, form, *_ in ROUTES
        for method in ["GET" if form is None else "POST"]
    }
    rules = (rule for rule in app.url_map.iter_rules() if rule.rule not in OPEN)
    assert tried == {(rule.rule, one) for rule in rules for one in rule.methods & {"GET", "POST"}}


def test_a_stranger_is_only_asked_to_sign_in(app, send, folder):
    before, stranger = [*journal.entries(folder)], Person(app)
    assert {send(stranger, path, form).location for path, form, *_ in ROUTES} == {"/login"}
    assert [*journal.entries(folder)] == before


def test_a_webmaster_sees_and_changes_only_their_site(group, webmaster, editor, send, folder):
    theirs = site_of(group.theirs.url)
    for path, form, status, _ in ROUTES:
        if form and form.get("replace"):
            send(editor, path, {"source": "a", "file": "url,title\nhttp://{theirs}/p,甲"})
        answer = send(webmaster, path, form)
        assert answer.status_code == status, (path, form)
        assert "鳄鱼" not in answer.text and "opensesame" not in answer.text, path
        if "{theirs}" not in f"{path}{form}" and "report." not in path:
            assert theirs not in unescape(answer.text), path
    changed = (one.sites for one in journal.entries(folder) if one.user == "webmaster")
    assert {site for sites in changed for site in sites} == {site_of(group.ours.url)}


@pytest.mark.parametrize("language", ["zh", "en"])
def test_an_administrator_may_do_everything_but_read_a_header(editor, send, language):
    editor.get(f"/?lang={language}")
    for path, form, _, status in ROUTES:
        if "/audits/{theirs}/" not in path:
            answer = send(editor, path, form)
            assert (answer.status_code, SECRET in answer.text) == (status, False), (path, form)


def test_no_form_works_without_its_token(editor, send):
    editor.post = lambda path, /, **form: editor.client.post(path, data=form)
    forms = ((path, form) for path, form, *_ in ROUTES if form is not None)
    assert {send(editor, *request).status_code for request in forms} == {400}


def test_the_public_server_has_none_of_it(folder):
    public = create_app(folder.path).test_client()
    paths = {path.partition("?")[0] for path, *_ in ROUTES if "{" not in path} - {"/"}
    assert {public.get(path).status_code for path in [*paths, "/login"]} == {404}


def test_a_webmaster_cannot_undo_what_an_administrator_took_down(group, editor, webmaster, found):
    notice, water = (f"{group.ours.url}{name}.html" for name in ("notice", "water"))
    editor.take_down(notice)
    webmaster.take_down(water)
    assert [webmaster.post("/takedowns", url=url).status_code for url in (notice, water)] == [
        403,
        303,
    ]
    assert webmaster.post("/fetch", url=notice).status_code == 400
    assert found("王小明") == []


def test_a_webmaster_of_a_host_leads_the_crawl_to_no_other_port(app, run, serve, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("12345678\n"))
    run("user", "add", "host", "--site", "127.0.0.1", "--password-stdin")
    other, person = serve({"/": "服务"}), Person(app, "host", "12345678")
    records = (io.BytesIO(f"url,title\n{other.url}a,甲".encode()), "a.csv")
    assert person.post("/records", source="a", file=records).status_code == 200
    assert person.post("/fetch", url=other.url).status_code == 400
    assert other.url not in run("seeds").out


def test_a_rule_that_would_reach_a_subdomain_is_an_administrators(app, imported, run, monkeypatch):
    imported(*({"url": f"http://{site}/1", "title": "页"} for site in ("a.cn", "lib.a.cn")))
    monkeypatch.setattr("sys.stdin", io.StringIO("12345678\n"))
    run("user", "add", "a", "--site", "www.a.cn", "--password-stdin")
    person = Person(app, "a", "12345678")
    closing = {"action": "close", "how": "hide"}
    assert person.post("/sites/a.cn", path="/", **closing).status_code == 400
    assert person.post("/sites/a.cn", path="/1", **closing).status_code == 303
    assert "lib.a.cn" not in person.get("/find?q=页").text


def test_a_webmaster_lifts_only_a_webmasters_rule(group, editor, webmaster):
    path = f"/sites/{(site := site_of(group.ours.url))}"
    editor.post(path, action="close", path="/staff", how="hide")
    webmaster.post(path, action="close", path="/staff", how="hide")
    webmaster.post(path, action="close", path="/staff", how="internal")
    lifted = (
        webmaster.post(path, action="lift", key=f"{site}/staff", how=how)
        for how in ("hide", "internal")
    )
    assert [answer.status_code for answer in lifted] == [403, 303]


def test_a_record_is_no_more_public_than_its_site(group, editor, webmaster, folder):
    file = (io.BytesIO(f"网址,姓名,可见范围\n{group.ours.url}p,欧阳锋,公开".encode()), "a.csv")
    webmaster.post("/records", source="教师", file=file)
    with SearchEngine(folder.path, private=False) as engine:
        assert engine.search("欧阳锋").total == 0
        editor.post(f"/sites/{site_of(group.ours.url)}", action="open")
        assert engine.search("欧阳锋").total == 1
