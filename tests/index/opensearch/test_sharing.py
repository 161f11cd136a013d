"""Several folders and search servers on one index, and moving an index there and back."""

import json
import random
import shutil
from collections import Counter

import pytest

from seospider import NoIndexError, RemoteIndexError, SearchEngine
from seospider.core.errors import OutdatedIndexError
from seospider.index.document import Document
from seospider.index.opensearch import claims, schema
from seospider.store import Store
from seospider.store.migrations import UPGRADING
from seospider.store.states import Reason
from seospider.web import create_app
from tests.indexes import write
from tests.opensearch_nodes import configure

pytestmark = pytest.mark.opensearch


@pytest.fixture
def east(owner_of):
    (east := owner_of("east")).add("a.cn/1", "a.cn/2", "c.cn/1")
    return east


@pytest.fixture
def west(owner_of, east):
    (west := owner_of("west", OPENSEARCH_SHARDS=2)).add("b.cn/1", "b.cn/2")
    return west


def partitions(node, alias):
    return node.ask("GET", f"/{alias}*/_settings?flat_settings")


def test_a_folder_with_only_settings_serves_all_the_folders_and_writes_nothing(
    owner_of, east, west
):
    east.add("a.cn/3", title="奖学金评定办法", text="奖学金评定办法。" * 5)
    server = owner_of("server")
    client = create_app(server.folder.path).test_client()
    found = client.get("/api/search?q=通知&facets=1").json
    assert (found["total"], found["facets"]["sites"]) == (5, {"a.cn": 2, "b.cn": 2, "c.cn": 1})
    assert client.get("/api/search?q=奖学金平定办法").json["suggestion"] == "奖学金评定办法"
    assert "奖学金" in client.get("/api/complete?q=jiangxue").get_data(as_text=True)
    west.run("remove", "http://b.cn/1")
    assert client.get("/api/search?q=通知").json["total"] == 4
    assert "通知" in server.run("search", "通知")
    assert [path.name for path in server.folder.path.iterdir()] == ["settings.toml"]


def test_each_folder_counts_and_changes_only_its_own_pages(node, alias, east, west):
    assert (east.status()["indexed"], west.status()["indexed"]) == (3, 2)
    assert "3 pages" in east.run("reindex")
    east.run("drop", "a.cn")
    assert west.finds() == ["b.cn/1", "b.cn/2", "c.cn/1"]
    assert node.ask("GET", f"/{alias}/_count")["count"] == 3
    shards = [one["settings"]["index.number_of_shards"] for one in partitions(node, alias).values()]
    assert sorted(shards) == ["1", "2"]


def test_duplicates_fold_within_a_folder_alone(east, west):
    text = "鳄鱼保护区今天开放，欢迎前来参观。" * 5
    east.add("a.cn/x", "c.cn/x", text=text)
    west.add("b.cn/x", "d.cn/x", text=text)
    with SearchEngine(east.folder.path) as engine:
        groups = [sorted([hit.url, *hit.duplicates]) for hit in engine.search("鳄鱼").hits]
    assert sorted(groups) == [
        ["http://a.cn/x", "http://c.cn/x"],
        ["http://b.cn/x", "http://d.cn/x"],
    ]


def test_inspect_explains_a_rank(east, west):
    report = json.loads(east.run("inspect", "http://a.cn/1", "--query", "通知", "--json"))
    ranking = next(
        value for value in report.values() if isinstance(value, dict) and "rank" in value
    )
    assert ranking["total"] == 5
    assert sum(ranking["parts"].values()) == pytest.approx(ranking["score"])


@pytest.mark.parametrize("copy", ["backup", "cp"])
def test_a_restored_folder_replaces_its_own_pages_however_far_it_has_got(
    owner_of, node, alias, east, west, tmp_path, copy
):
    saved = tmp_path / "saved"
    east.run("backup", saved) if copy == "backup" else shutil.copytree(east.folder.path, saved)
    east.add("a.cn/later")
    shutil.rmtree(east.folder.path)
    saved.rename(east.folder.path)
    # With the cluster away, the store's revisions pass those that the index has.
    owner_of("east", url="http://127.0.0.1:1").add("a.cn/3", "a.cn/4", "a.cn/5", status=1)
    owner_of("east").run("remove", "http://a.cn/2")
    assert west.finds() == ["a.cn/1", "a.cn/3", "a.cn/4", "a.cn/5", "b.cn/1", "b.cn/2", "c.cn/1"]
    assert len(partitions(node, alias)) == 2


@pytest.mark.parametrize("copy", ["backup", "cp"])
def test_a_copy_takes_over_from_a_living_folder_only_when_told_to(owner_at, east, copy):
    saved = owner_at("saved")
    path = saved.folder.path
    east.run("backup", path) if copy == "backup" else shutil.copytree(east.folder.path, path)
    assert "is a copy of" in saved.add("a.cn/3", status=1)
    assert east.finds() == ["a.cn/1", "a.cn/2", "c.cn/1"]
    saved.run("reindex")
    assert "is a copy of" in east.add("a.cn/4", status=1)
    assert east.finds() == ["a.cn/1", "a.cn/2", "a.cn/3", "c.cn/1"]


def test_a_new_store_replaces_the_pages_of_the_last_one_in_its_folder_alone(owner_at, east):
    shutil.copytree(east.folder.path, (template := owner_at("template")).folder.path)
    template.folder.store.unlink()
    template.add("t.cn/1")
    east.folder.store.unlink()
    assert len(east.finds()) == 4
    east.add("a.cn/9")
    assert east.finds() == ["a.cn/9", "t.cn/1"]


def test_two_that_claim_one_site_are_told_and_the_second_gets_it_when_the_first_gives_up(
    east, west
):
    assert "a.cn belongs to " in west.add("www.a.cn/3", "b.cn/3")
    assert west.finds("通知 site:a.cn") == ["a.cn/1", "a.cn/2"]
    for one, other in ((east, west), (west, east)):
        [warning] = one.status()["warnings"]
        assert (warning["kind"], warning["site"]) == ("site-contested", "a.cn")
        assert str(other.folder.path) in warning["message"]
    west.add("a.cn/1")
    assert "another data folder" in west.run("remove", "http://a.cn/1", status=1)

    east.run("drop", "a.cn")
    west.add("b.cn/4")
    assert west.finds("通知 site:a.cn") == ["www.a.cn/3"]
    assert east.status()["warnings"] == west.status()["warnings"] == []


def test_a_removal_in_a_folder_that_only_links_to_the_page_does_not_pass_for_done(east, west):
    with Store(west.folder.store) as store, store.transaction():
        store.urls.put("http://a.cn/1", Reason.OUT_OF_SCOPE, 0)
    for typed in (["http://a.cn/1"], ["--prefix", "http://a.cn/"]):
        printed = west.run("remove", *typed, status=1)
        assert "another data folder" in printed
        assert "kept out" not in printed


def test_the_warnings_end_when_the_second_gives_up(east, west):
    west.add("a.cn/3")
    west.run("drop", "a.cn")
    assert east.status()["warnings"] == west.status()["warnings"] == []
    assert east.finds("通知 site:a.cn") == ["a.cn/1", "a.cn/2"]


def test_of_two_that_begin_a_site_at_once_only_one_keeps_it(east, west, monkeypatch):
    held_by_others = claims.Claims.held_by_others

    def overtaken(self, sites, *more):
        held = held_by_others(self, sites, *more)
        if "new.cn" in sites:
            monkeypatch.undo()
            east.add("new.cn/east")
        return held

    monkeypatch.setattr(claims.Claims, "held_by_others", overtaken)
    west.add("new.cn/west")
    assert west.finds("通知 site:new.cn") == ["new.cn/east"]


@pytest.mark.parametrize("as_alias", [False, True])
def test_an_index_that_we_did_not_make_is_left_alone(owner_of, node, alias, as_alias):
    name = f"{alias}-logs" if as_alias else alias
    node.ask("PUT", f"/{name}", {"aliases": {alias: {}}} if as_alias else {})
    node.ask("PUT", f"/{name}/_doc/1?refresh", {"theirs": True})
    owner = owner_of("east")
    assert "did not make" in owner.add("a.cn/1", status=1)
    assert "did not make" in owner.run("reindex", status=1)
    with pytest.raises(RemoteIndexError, match="did not make"):
        owner.finds()
    assert [*partitions(node, alias)] == [name]
    assert node.ask("GET", f"/{name}/_count")["count"] == 1


def test_setting_the_url_moves_the_index_and_unsetting_it_moves_it_back(owner_at, node, alias):
    (owner := owner_at("data")).add("a.cn/1", "a.cn/2", "a.cn/3")
    with SearchEngine(owner.folder.path) as running:
        configure(owner.folder, node.url, alias)
        with pytest.raises(NoIndexError, match="reindex"):
            owner.finds()
        assert running.search("通知").total == 3
        owner.run("remove", "http://a.cn/1")
        assert not owner.folder.index.exists()
        assert running.search("通知").total == node.ask("GET", f"/{alias}/_count")["count"] == 2

        owner.folder.settings_file.unlink()
        assert owner.finds() == ["a.cn/2", "a.cn/3"]
        owner.run("remove", "http://a.cn/2", status=1)  # the cluster may still show it
        assert running.search("通知").total == 1
    configure(owner.folder, node.url, alias)
    owner.add("a.cn/4")
    assert owner.finds() == ["a.cn/3", "a.cn/4"]


def test_replicas_follow_the_setting(owner_of, node, alias, east):
    owner_of("east", OPENSEARCH_REPLICAS=2).add("a.cn/3")
    [partition] = partitions(node, alias).values()
    assert partition["settings"]["index.number_of_replicas"] == "2"


def test_each_folder_rebuilds_its_own_partition_for_a_new_version(
    owner_of, east, west, monkeypatch
):
    monkeypatch.setattr(schema, "FORMAT", schema.FORMAT + 1)
    with pytest.raises(OutdatedIndexError, match=str(west.folder.path)):
        east.finds()
    assert len(west.finds()) == len(owner_of("server").finds()) == 5


@pytest.mark.parametrize("copy", ["backup", "cp"])
def test_upgrading_a_copy_leaves_the_originals_pages(owner_at, east, copy):
    saved = owner_at("saved")
    path = saved.folder.path
    east.run("backup", path) if copy == "backup" else shutil.copytree(east.folder.path, path)
    east.run("remove", "http://a.cn/1")
    with Store(saved.folder.store) as store:
        store.write_note(UPGRADING, True)
    saved.run("status")
    assert east.finds() == ["a.cn/2", "c.cn/1"]


def test_a_folder_that_was_moved_carries_on(node, alias, owner_at, east):
    before, moved = [*partitions(node, alias)], owner_at("moved")
    east.folder.path.rename(moved.folder.path)
    east.folder.path.mkdir()
    moved.add("a.cn/3")
    assert (len(moved.finds()), [*partitions(node, alias)]) == (4, before)


def test_a_folder_begun_anew_is_told_what_to_delete(node, alias, owner_of, east):
    [old] = partitions(node, alias)
    shutil.rmtree(east.folder.path)
    assert f"delete the OpenSearch index {old}," in owner_of("east").add("a.cn/9")
    node.ask("DELETE", f"/{old}")
    east.add("c.cn/9")
    assert east.finds() == ["a.cn/9", "c.cn/9"]


def test_no_site_is_taken_while_a_partition_is_closed(node, alias, owner_of, east):
    [closed] = partitions(node, alias)
    node.ask("POST", f"/{closed}/_close")
    assert f"{closed}: closed" in (west := owner_of("west")).add("a.cn/1", status=1)
    node.ask("POST", f"/{closed}/_open")
    assert "belongs to" in west.add("b.cn/1")


def test_a_running_search_moves_to_a_shared_index_once_its_pages_are_there(
    owner_at, node, alias, east
):
    (owner := owner_at("data")).add("b.cn/1")
    with SearchEngine(owner.folder.path) as running:
        configure(owner.folder, node.url, alias)
        assert running.search("通知").total == 1
        owner.run("reindex")
        assert running.search("通知").total == 4


def test_a_facet_counts_a_value_that_is_rare_on_one_shard(owner_of):
    folder = owner_of("data", OPENSEARCH_SHARDS=3).folder
    chance = random.Random(0)
    columns = [f"栏目{chance.randrange(150)}" for _ in range(600)]
    write(
        folder, [Document(n, f"http://a.cn/{n}", "通知", column=c) for n, c in enumerate(columns)]
    )
    with SearchEngine(folder.path) as engine:
        counted = engine.facets("通知").columns
    assert counted == Counter(columns)


def test_the_rules_of_the_folder_that_crawls_hold_on_every_server(owner_of, east, west):
    server = owner_of("server")
    east.folder.sites_file.write_text('["a.cn/1"]\nhide = true\n["c.cn"]\ninternal = true')
    east.status()
    assert server.finds() == west.finds() == ["a.cn/2", "b.cn/1", "b.cn/2", "c.cn/1"]
    with SearchEngine(server.folder.path, private=False) as engine:
        assert engine.search("通知").total == 3


def test_a_folders_own_rules_narrow_what_it_shows_of_the_others(east, west):
    west.folder.sites_file.write_text('["a.cn"]\nhide = true\n["a.cn/2"]\nhide = false')
    assert west.finds() == ["a.cn/2", "b.cn/1", "b.cn/2", "c.cn/1"]
    assert len(east.finds()) == 5


def test_remove_does_not_claim_to_reach_a_cluster_that_the_folder_has_left(owner_of, east):
    server, settings = owner_of("server"), east.folder.settings_file.read_text()
    east.folder.settings_file.write_text("")
    assert "still finds" in east.run("remove", "a.cn/1", status=1)
    assert "a.cn/1" in server.finds()
    east.folder.settings_file.write_text(settings)
    east.run("reindex")
    assert "a.cn/1" not in server.finds()
    east.run("remove", "a.cn/2")
