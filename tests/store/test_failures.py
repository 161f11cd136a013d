"""When the disk or SQLite fails, the message names the true cause."""

import sqlite3
from pathlib import Path

import pytest
from filelock import FileLock

from seospider import Inspector, SeospiderError
from seospider.admin import reports
from seospider.admin.backup import STAGING, back_up
from seospider.crawl.logfile import logger, logging_to
from seospider.indexer.opening import open_store
from seospider.store.failures import explaining_failures
from tests.folders import kill_after, write_and_die


@pytest.fixture(autouse=True)
def one_page(imported, found):
    imported({"url": "http://a.cn/", "title": "学校"})
    found("学校")


def message_of(folder, action):
    with pytest.raises(SeospiderError) as raised, explaining_failures(folder):
        action()
    return str(raised.value)


def executing(folder, *statements):
    def action():
        with open_store(folder) as store:
            for statement in statements:
                store._db.execute(statement)

    return action


@pytest.mark.parametrize("kept", [0, 4096])
def test_a_damaged_store_is_named(folder, tmp_path, kept):
    path = folder.store
    path.write_bytes(path.read_bytes()[:kept].ljust(path.stat().st_size, b"x"))
    assert f"{path} is damaged" in message_of(folder, lambda: back_up(folder, tmp_path / "copy"))


def test_damage_inside_a_stored_page_is_named(folder):
    write_and_die(folder.store, "UPDATE pages SET page = x'0102'")
    message = message_of(folder, lambda: list(Inspector(folder.path).pages()))
    assert f"{folder.store} is damaged" in message


@pytest.mark.parametrize("sql", ["SELEKT 1", "SELECT ?", "INSERT INTO notes VALUES ('x', NULL)"])
def test_bad_sql_is_not_blamed_on_the_disk(folder, sql):
    message = message_of(folder, executing(folder, sql))
    assert "bug" in message
    assert "space" not in message


def test_a_full_database_is_blamed_on_the_disk(folder):
    fill = ("PRAGMA max_page_count = 1", "INSERT INTO notes VALUES ('x', zeroblob(1000000))")
    assert "free space" in message_of(folder, executing(folder, *fill))


def test_an_old_sqlite_is_told_the_version_needed(folder, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 25, 3))
    assert "SQLite 3.26 or later" in message_of(folder, lambda: reports.status(folder))


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_crawl_log_on_a_full_disk_prints_nothing(folder, capsys):
    (folder.path / "crawl.log").symlink_to("/dev/full")
    with logging_to(folder):
        logger.info("Fetched 1 page.")
    assert capsys.readouterr().err == ""


def test_a_backup_deletes_what_a_killed_one_left_and_spares_a_running_one(folder, tmp_path):
    backups = tmp_path / "backups"
    kill_after("seospider.store.opening.copy_database", folder, "backup", backups / "monday")
    assert [path.name.startswith(STAGING) for path in backups.iterdir()] == [True]
    with FileLock(backups / f"{STAGING}running/lock"):
        back_up(folder, backups / "tuesday")
    assert {path.name for path in backups.iterdir()} == {f"{STAGING}running", "tuesday"}
