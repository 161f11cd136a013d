"""RHEL 8 has SQLite 3.26. `OLD_SQLITE` names a copy of that library."""

import os
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from tests.conftest import ROOT
from tests.sites import tree


@pytest.fixture
def old(tmp_path):
    """An environment in which Python uses it."""
    if not (library := os.environ.get("OLD_SQLITE")):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("needs OLD_SQLITE")
    # Under another name it leaves the system's library loaded too, for the newer functions that
    # this Python was linked against and that seospider does not call.
    renamed = Path(library).read_bytes().replace(b"libsqlite3.so.0\0", b"libsqlite3.so.9\0")
    (tmp_path / "old.so").write_bytes(renamed)
    env = {"LD_PRELOAD": str(tmp_path / "old.so")}
    asking = [sys.executable, "-c", "import sqlite3; print(sqlite3.sqlite_version)"]
    assert subprocess.check_output(asking, env=os.environ | env, text=True) == "3.26.0\n"
    return env


def test_an_owners_commands_work(old, cli, serve, tmp_path):
    site = serve(tree(6))
    (tmp_path / "a.csv").write_text("url,title\nhttp://a.cn/1,张三")
    cli.crawl(site.url, env=old)
    page = cli.run("search", "第2页", "--json", env=old).stdout.split('"url": "')[1].split('"')[0]
    for command in (
        f"import {tmp_path}/a.csv --source staff --replace",
        f"backup {tmp_path}/copy",
        f"remove {page}",
        f"remove --undo {page}",
        f"restore {tmp_path}/copy",
        "audit",
        "queries --since 2020-01-01",
        "user list",
        "export --changed-since 2020-01-01",
        "drop a.cn",
    ):
        cli.run(*command.split(), env=old)
    cli.crawl(spider="incremental", refresh="all", env=old)
    assert page in cli.run("search", "第2页", env=old).stdout


def test_the_first_format_is_upgraded(old, cli, tmp_path):
    with tarfile.open(ROOT / "tests/indexer/upgrade/format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    assert "scholarship.html" in cli.run("search", "奖学金", env=old).stdout
