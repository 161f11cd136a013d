"""A current folder can be read by a user who cannot write to it."""

import os

import pytest

from seospider import SeospiderError
from seospider.indexer.opening import open_store
from tests.folders import contents, run_read_only, write_and_die


@pytest.fixture(autouse=True)
def one_page(imported):
    imported({"url": "http://a.cn/", "title": "学校", "text": "鳄鱼"})


@pytest.mark.parametrize("command", ["status", "audit", "export"])
def test_a_command_that_only_reads_works_and_leaves_no_trace(folder, command):
    before = contents(folder)
    ran = run_read_only(folder, command)
    assert (ran.returncode, ran.stderr) == (0, "") and ran.stdout
    assert contents(folder) == before


def test_what_is_still_in_the_write_ahead_log_is_read(folder):
    write_and_die(folder.store, "UPDATE urls SET url = 'http://a.cn/moved'")
    assert "a.cn/moved" in run_read_only(folder, "export").stdout


def test_a_command_that_writes_blames_the_permissions(folder):
    ran = run_read_only(folder, "remove", "http://a.cn/")
    assert ran.returncode == 1 and "permissions" in ran.stderr


def test_a_reader_without_locks_is_told_if_the_owner_wrote_meanwhile(folder, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(SeospiderError, match="changed while it was read"), open_store(folder):
        write_and_die(folder.store, "DELETE FROM notes; PRAGMA wal_checkpoint")
