import io
import json
import time

import pytest

from seospider.admin import accounts
from seospider.core.folder import DataFolder
from tests.console.conftest import PASSWORD, Person


@pytest.fixture
def typing(monkeypatch):
    return lambda password: monkeypatch.setattr("sys.stdin", io.StringIO(f"{password}\r\n"))


def is_signed_in(person):
    return person.get("/password").status_code == 200


def test_users_are_added_listed_and_removed(app, run, typing, folder):
    typing("口令 with spaces")
    run("user", "add", "李四", "--site=https://WWW.a.cn/", "--site=b.cn:8080", "--password-stdin")
    assert {"name": "李四", "sites": ["a.cn", "b.cn:8080"]} in json.loads(
        run("user", "list", "--json").out
    )
    person = Person(app, "李四", "口令 with spaces")
    assert is_signed_in(person)
    run("user", "remove", "李四")
    typing("口令 with spaces")
    run("user", "add", "李四", "--password-stdin")
    assert not is_signed_in(person)
    assert folder.users.stat().st_mode & 0o077 == 0
    assert not any(b"with spaces" in path.read_bytes() for path in folder.path.glob("*.*"))


@pytest.mark.parametrize(
    "command", ["add EDITOR", "add a/b", "add x --site=a.cn/news", "add x --site=", "password x"]
)
def test_a_mistake_makes_no_user(run, typing, command):
    typing("12345678")
    before = run("user", "list").out
    run("user", *command.split(), "--password-stdin", status=1)
    assert run("user", "list").out == before


def test_a_new_password_ends_the_other_sessions(app, editor, run, typing):
    other = Person(app, "editor")
    editor.post("/password", old=PASSWORD, new="12345678", again="12345678")
    assert (is_signed_in(editor), is_signed_in(other)) == (True, False)
    typing("short")
    run("user", "password", "editor", "--password-stdin", status=1)
    typing("long enough")
    run("user", "password", "editor", "--password-stdin")
    assert (is_signed_in(editor), is_signed_in(Person(app, "editor", "long enough"))) == (
        False,
        True,
    )


def test_a_copied_cookie_dies_with_its_session(app, editor):
    name, thief = app.config["SESSION_COOKIE_NAME"], Person(app)
    thief.client.set_cookie(name, editor.client.get_cookie(name).value)
    assert is_signed_in(thief)
    editor.post("/logout")
    assert not is_signed_in(thief)


def test_an_idle_session_ends(editor, monkeypatch):
    later = time.time() + accounts.IDLE_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert not is_signed_in(editor)


def test_guessing_is_stopped_for_a_while(app, monkeypatch):
    def status(name, password, address):
        person = Person(app)
        person.client.environ_base["REMOTE_ADDR"] = address
        return person.post("/login", name=name, password=password).status_code

    assert [status("editor", f"guess{n}", "10.0.0.1") for n in range(6)] == [401] * 5 + [429]
    assert status("Editor", PASSWORD, "10.0.0.1") == 429
    assert (
        status("editor", PASSWORD, "10.0.0.2") == status("webmaster", PASSWORD, "10.0.0.1") == 303
    )
    assert [status("editor", "guess", f"10.0.1.{n}") for n in range(16)][-2:] == [401, 429]
    later = time.time() + accounts.FAILURES_COUNT_FOR + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert status("editor", PASSWORD, "10.0.0.1") == 303


@pytest.mark.parametrize(
    "outside",
    [
        {"environ_base": {"REMOTE_ADDR": "202.113.16.1"}},
        {"headers": {"X-Forwarded-For": "202.113.16.1"}},
        {"headers": {"X-Forwarded-For": "202.113.16.1, 10.0.0.5"}},
    ],
)
def test_an_outsider_cannot_even_sign_in(app, outside):
    assert app.test_client().get("/login", **outside).status_code == 403


def test_commands_are_journalled_and_a_restore_keeps_that(group, run, folder, tmp_path, editor):
    page, copy = f"{group.ours.url}water.html", DataFolder.at(tmp_path / "copy")
    run("backup", copy.path)
    assert copy.users.stat().st_mode & 0o077 == 0
    run("remove", page, "--reason", "过期")
    with folder.journal.open("a") as file:
        file.write('{"at": "20')
    (tmp_path / "a.csv").write_text("url,title\nhttp://a.cn/1,甲")
    for command in (f"remove --undo {page}", f"submit {page}", "drop a.cn", "user remove editor"):
        run("import", tmp_path / "a.csv")
        run(*command.split())
    run("restore", copy.path)
    entries = json.loads(run("journal", "--json").out)
    assert [one["action"] for one in entries] == [
        *("seed", "add user", "add user", "sign in", "remove", "import", "undo", "submit"),
        *("drop", "import", "remove user", "restore"),
    ]
    assert (entries[4]["subjects"], entries[4]["detail"]) == ([page], "过期")
    assert "editor in the console at 127.0.0.1: sign in" in run("journal").out
    assert "editor" not in run("user", "list").out
