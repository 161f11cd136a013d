"""`restore` brings pages back, and shows nobody more than the folder did."""

import shutil

import pytest
from filelock import FileLock

from seospider import SearchEngine
from seospider.core.folder import DataFolder
from tests.folders import kill_after, write_and_die

A1, A2, B1, LATER = "http://a.cn/1", "http://a.cn/nb/2", "http://b.cn/1", "http://c.cn/1"


def record(url):
    return {"url": url, "title": "通知", "text": f"这是{url}的正文。"}


@pytest.fixture
def backup(backend, imported, run, tmp_path):
    """Since it was made, a page has been removed, a site dropped and a page added."""
    imported(*map(record, (A1, A2, B1)))
    run("backup", tmp_path / "backup")
    run("remove", A1)
    run("drop", "b.cn")
    imported(record(LATER))
    return tmp_path / "backup"


def urls(engine):
    return {hit.url for hit in engine.search("通知").hits}


@pytest.fixture
def shown(found):
    return lambda: set(found("通知"))


def test_an_open_engine_gets_the_pages_back_less_the_later_takedowns(backup, folder, run, shown):
    with SearchEngine(folder.path) as engine:
        assert urls(engine) == {A2, LATER}
        assert "Restored 2 pages" in run("restore", backup).out
        assert urls(engine) == {A2, B1}
    run("status", "--check")
    run("remove", "--undo", A1)
    assert shown() == {A1, A2, B1}


def test_the_folder_that_was_replaced_can_be_restored_in_its_turn(backup, run, shown, tmp_path):
    said = run("restore", backup).out
    [kept] = tmp_path.glob("data.replaced-*")
    assert str(kept) in said
    run("restore", kept)
    assert shown() == {A2, LATER}


@pytest.mark.parametrize("then", ["kept", "deleted", "mistaken"])
def test_later_rules_stay(backup, folder, run, then):
    (backup / "sites.toml").write_text("")
    folder.sites_file.write_text('["a.cn/nb/"]\nhide = true\n["b.cn"]\ninternal = true')
    with SearchEngine(folder.path) as engine:
        if then != "kept":
            folder.sites_file.unlink() if then == "deleted" else folder.sites_file.write_text("[")
        run("restore", backup)
        assert (urls(engine), urls(engine.shown_to("public"))) == ({B1}, set())


@pytest.mark.parametrize("rest", ["", '["b.cn"]\nname = "乙"', "[b.cn]\nboost = 2"])
def test_what_the_backup_hid_is_not_shown_because_its_key_has_gone(
    backup, folder, run, shown, rest
):
    (backup / "sites.toml").write_text('["b.cn"]\nhide = true')
    folder.sites_file.write_text(f"# 没有规则\n{rest}")
    assert "b.cn" in run("restore", backup).out
    assert shown() == {A2}
    assert folder.sites_file.read_text().startswith("# 没有规则")


@pytest.mark.parametrize("harm", ["overwritten", "deleted", "left with a log"])
def test_takedowns_outlast_the_loss_of_the_store(backup, folder, run, shown, harm):
    if harm == "left with a log":
        write_and_die(folder.store, "DELETE FROM pages")
    elif harm == "deleted":
        folder.store.unlink()
    else:
        folder.store.write_bytes(b"not a database" * 1000)
    run("restore", backup)
    assert shown() == {A2, B1}


@pytest.mark.parametrize("harm", ["missing", "empty", "cut short", "a page altered"])
def test_a_bad_backup_is_refused_and_changes_nothing(backup, run, shown, tmp_path, harm):
    store = backup / "store.sqlite"
    if harm == "a page altered":
        write_and_die(store, "UPDATE pages SET page = x'00'")
    elif harm == "missing":
        store.unlink()
    else:
        store.write_bytes(store.read_bytes()[: 0 if harm == "empty" else 20_000])
    assert str(backup) in run("restore", backup, status=1).err
    assert shown() == {A2, LATER}
    assert not list(tmp_path.glob("data.replaced-*"))


def test_it_waits_for_no_crawl(backup, folder, run):
    with FileLock(folder.path / "crawl.lock"):
        assert "A crawl is running" in run("restore", backup, status=1).err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("step", "pages"),
    [
        ("seospider.admin.restoring._copy_and_check", {A2, LATER}),
        ("seospider.admin.restoring._bring_up_to_date", {A2, LATER}),
        ("seospider.admin.restoring._swap", {A2, B1}),
        ("seospider.indexer.sync._index_batch", {A2, B1}),
        ("seospider.indexer.sync.index_pages", {A2, B1}),
    ],
)
def test_a_kill_leaves_the_old_pages_or_the_new(backup, folder, run, shown, step, pages):
    kill_after(step, folder, "restore", backup)
    assert shown() == pages
    run("restore", backup)
    assert shown() == {A2, B1}
    assert not list(folder.path.glob(".backup-*"))


@pytest.mark.parametrize("backend", ["whoosh"], indirect=True)
class TestTheEmbeddedIndex:
    def test_one_that_is_not_of_its_store_is_noticed_and_rebuilt(self, backup, folder, shown):
        shutil.copytree(backup, folder.path, dirs_exist_ok=True)
        assert shown() == {A2, B1}

    def test_a_new_folder_gets_the_backups_own_files(self, backup, run, tmp_path):
        (backup / "sites.toml").write_text('["b.cn"]\nhide = true')
        new = DataFolder.at(tmp_path / "elsewhere" / "data")
        run("restore", backup, "--data", new.path)
        with SearchEngine(new.path) as engine:
            assert urls(engine) == {A1, A2}
