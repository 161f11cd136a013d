"""Folders in the earlier formats. `make_fixture.py` says what is in them."""

import json
import re
import sqlite3
import tarfile
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from filelock import FileLock

from seospider import DATA_FORMAT, Inspector, SearchEngine, SeospiderError
from seospider.admin import reports
from seospider.admin.backup import back_up
from seospider.cli import main
from seospider.core.folder import DataFolder
from seospider.indexer.opening import ensure_current, needs_upgrade, open_store
from seospider.store.opening import State, state_of
from tests.folders import contents, kill_after, run_read_only, write_and_die
from tests.sites import tree

every_format = pytest.mark.parametrize("answers", range(1, DATA_FORMAT), indirect=True)


@pytest.fixture(autouse=True)
def answers(tmp_path, request):
    """Unpacks `folder`, and returns what that release said about it."""
    with tarfile.open(
        Path(__file__).with_name(f"format-{getattr(request, 'param', 1)}.tar.xz")
    ) as archive:
        archive.extractall(tmp_path, filter="data")
    return json.loads((tmp_path / "answers.json").read_text())


def assert_whole(folder, answers):
    with SearchEngine(folder.path, log=False) as engine:
        for query, hits in answers["hits"].items():
            then = {hit["url"]: hit["duplicates"] for hit in hits}
            now = engine.search(query).hits  # which also has what later synonyms find
            as_typed = (hit for hit in now if hit.url in then or "synonyms" not in hit.parts)
            assert {hit.url: list(hit.duplicates) for hit in as_typed} == then
    inspector = Inspector(folder.path)
    exported = list(inspector.pages())
    changes = inspector.pages(changed_since="2000-01-01")
    assert sum(not change["deleted"] for change in changes) == len(exported)
    assert exported[0]["site_name"] == "青岚大学"
    assert [{name: page[name] for name in answers["export"][0]} for page in exported] == answers[
        "export"
    ]
    seeds = json.loads(json.dumps(reports.seeds(folder)))
    assert all(old.items() <= new.items() for old, new in zip(answers["seeds"], seeds, strict=True))
    assert inspector.inspect(answers["removed"])["reason"] == "removed"
    assert {query.query for query in inspector.queries()} >= set(answers["hits"])
    assert not needs_upgrade(folder)
    assert not (folder.path / "index.new").exists()


def schema_of(folder):
    """Every table, index and trigger, whatever its comments and the order of its columns."""
    with closing(sqlite3.connect(folder.store)) as db:

        def describe(kind, name, sql):
            sql = re.sub(r'--.*|[\s"]', "", sql).lower()
            if kind != "table":
                return sql
            columns = db.execute(
                'SELECT name, type, "notnull", dflt_value, pk FROM pragma_table_xinfo(?)', (name,)
            )
            unique = db.execute(
                "SELECT group_concat(c.name) FROM pragma_index_list(?) i,"
                " pragma_index_info(i.name) c WHERE i.origin = 'u' GROUP BY i.name",
                (name,),
            )
            return set(columns), set(unique), "withoutrowid" in sql, "autoincrement" in sql

        rows = db.execute("SELECT type, name, sql FROM sqlite_schema WHERE sql NOT NULL").fetchall()
        return {(kind, name): describe(kind, name, sql) for kind, name, sql in rows}


@every_format
def test_a_migrated_store_has_the_schema_of_a_new_one(folder, tmp_path, answers):
    fresh = DataFolder.at(tmp_path / "fresh")
    for one in (folder, fresh):
        open_store(one, create=True).close()
    assert schema_of(folder) == schema_of(fresh)


@every_format
def test_the_first_engine_upgrades_it_whole_and_says_so_once(folder, answers, caplog):
    assert any(hit["duplicates"] for hits in answers["hits"].values() for hit in hits)
    SearchEngine(folder.path).close()
    assert not needs_upgrade(folder)
    assert_whole(folder, answers)
    [notice] = caplog.messages
    assert f"Upgrading {folder.path}" in notice


def test_commands_that_arrive_together_all_work_and_one_says_so(cli, folder, answers):
    commands = (["status", "--json"], ["search", "--json", "奖学金"], ["seeds", "--json"])
    results = [cli.finish(process) for process in [cli.start(*command) for command in commands]]
    assert all(json.loads(result.stdout) for result in results)
    [notice] = "".join(result.stderr for result in results).splitlines()
    assert "Upgrading" in notice
    assert_whole(folder, answers)


def test_a_crawl_upgrades_it_and_says_so(cli, serve, found):
    assert "Upgrading" in cli.crawl(serve(tree(2)).url).stderr
    assert found('"第1页"')
    assert found('"校车时刻"')


@pytest.mark.parametrize(
    "step",
    [
        "seospider.store.database.Database.run_script",
        "seospider.store.opening.migrate",
        "seospider.index.whoosh.writer.WhooshWriter.commit",
        "pathlib.Path.rename",
        "seospider.index.whoosh.writer.WhooshWriter.adopt",
        "seospider.indexer.sync.update_duplicates",
    ],
)
def test_the_next_use_finishes_an_upgrade_that_was_killed(folder, answers, step):
    kill_after(step, folder, "status")
    assert needs_upgrade(folder)
    assert_whole(folder, answers)


@contextmanager
def writing_to_the_store(path):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")
        yield


@pytest.mark.parametrize(
    ("hold", "name"),
    [
        (FileLock, "crawl.lock"),
        (FileLock, "index/write.lock"),
        (writing_to_the_store, "store.sqlite"),
    ],
)
def test_a_busy_folder_is_left_untouched(folder, answers, hold, name):
    before = contents(folder)
    with hold(folder.path / name), pytest.raises(SeospiderError, match="Stop that or let it end"):
        SearchEngine(folder.path)
    assert contents(folder) == before
    assert_whole(folder, answers)


def test_cron_does_not_keep_quiet_about_an_old_crawl(cli, folder):
    with FileLock(folder.path / "crawl.lock"):
        assert "needs an upgrade" in cli.crawl(spider="incremental", status=1).stderr


def test_a_read_only_folder_is_left_untouched_and_its_backup_works(folder, answers, tmp_path):
    before = contents(folder)
    refused = run_read_only(folder, "search", "奖学金")
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "read-only" in refused.stderr
    assert run_read_only(folder, "backup", tmp_path / "copy").returncode == 0
    assert contents(folder) == before
    assert_whole(DataFolder.at(tmp_path / "copy"), answers)


def test_once_upgraded_it_can_be_searched_read_only(folder):
    ensure_current(folder)
    assert "奖学金申请办法" in run_read_only(folder, "search", "奖学金").stdout


@pytest.mark.parametrize("killed", [False, True])
def test_backup_copies_it_as_it_is(folder, tmp_path, capsys, killed):
    if killed:
        write_and_die(folder.store, "INSERT INTO notes VALUES ('last words', 1)")
    before, copy = contents(folder), DataFolder.at(tmp_path / "copy")
    assert main(["--data", str(folder.path), "backup", str(copy.path)]) == 0
    assert "as it is" in capsys.readouterr().out
    assert contents(folder) == before
    assert state_of(copy.store) is State.OLD
    with open_store(copy) as store:
        assert bool(store.note("last words")) == killed


def test_the_backup_of_an_unfinished_upgrade_finishes_it_too(folder, answers, tmp_path):
    kill_after("seospider.index.whoosh.writer.WhooshWriter.adopt", folder, "status")
    back_up(folder, tmp_path / "copy")
    assert_whole(DataFolder.at(tmp_path / "copy"), answers)


def test_a_newer_format_is_seen_while_it_is_still_in_the_log(folder):
    write_and_die(folder.store, "PRAGMA user_version = 99")
    before = contents(folder)
    with pytest.raises(SeospiderError, match="newer"):
        SearchEngine(folder.path)
    assert contents(folder) == before
