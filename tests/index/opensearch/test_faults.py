"""Nothing is lost or brought back when requests fail, repeat or arrive late."""

import random
import threading
from datetime import date
from itertools import count, pairwise

import pytest

from seospider import RemoteIndexError, SearchEngine
from seospider.core.errors import CostlyQueryError
from seospider.index.document import TermField
from seospider.index.opening import open_index
from seospider.index.opensearch import dictionary, matches
from seospider.indexer import sync
from tests.indexes import commit, documents_of
from tests.sites import WORDS, html, prose, tree
from tests.waiting import wait_for

pytestmark = pytest.mark.opensearch

BUSY = 429, {"error": {"type": "rejected_execution_exception", "reason": "the queue is full"}}


@pytest.fixture
def owner(owner_of, proxy):
    (owner := owner_of("data", url=proxy.url)).add("a.cn/1", "a.cn/2")
    return owner


def turning_away_the_last_page(proxy, request):
    *others, _, _ = request.body.splitlines(keepends=True)
    items = proxy.forward(request._replace(body=b"".join(others)))[1]["items"] if others else []
    return 200, {"errors": True, "items": [*items, {"index": {"status": 429} | BUSY[1]}]}


@pytest.mark.parametrize("whole", [True, False])
def test_what_is_turned_away_is_sent_again(owner, proxy, whole):
    tries = count()

    def meddle(request):
        if request.has_pages and next(tries) < 3:
            return BUSY if whole else turning_away_the_last_page(proxy, request)
        return None

    proxy.meddle = meddle
    owner.add("a.cn/3", "a.cn/4")
    assert owner.finds() == ["a.cn/1", "a.cn/2", "a.cn/3", "a.cn/4"]


def test_an_answer_that_acknowledges_nothing_is_not_believed(owner, proxy):
    proxy.meddle = lambda request: request.has_pages and (200, {})
    assert "did not acknowledge" in owner.add("a.cn/3", status=1)


def test_a_refusal_in_the_middle_of_a_crawl_does_not_end_it(cli, serve, owner, proxy):
    def refusing(request):
        wait_for(lambda: len(owner.finds("intitle:第")))
        refused, before = [], len(proxy.seen)
        wait_for(lambda: sum("_resolve" in one.path for one in proxy.seen[before:]) > 1)
        proxy.meddle = lambda request: refused.append(request) or (404, {})
        wait_for(lambda: len(refused) > 2)
        proxy.meddle = lambda _: None
        return html("第1页", links=["/last"])

    site = serve(tree(2) | {"/p1.html": refusing, "/last": html("第末页")})
    cli.crawl(site.url, settings={"INDEX_INTERVAL": 0.1})
    assert len(owner.finds("intitle:第")) == 3


def test_the_checkpoint_does_not_pass_a_page_that_was_never_taken(owner, proxy):
    proxy.meddle = lambda request: request.has_pages and turning_away_the_last_page(proxy, request)
    assert "the queue is full" in owner.add("a.cn/3", "a.cn/4", status=1)
    proxy.meddle = lambda _: None
    sync.catch_up(owner.folder)
    assert owner.finds() == ["a.cn/1", "a.cn/2", "a.cn/3", "a.cn/4"]


@pytest.mark.parametrize("command", ["remove", "reindex"])
def test_an_answer_lost_at_any_write_is_made_up_for(owner, proxy, node, alias, command):
    for lost_at in count():
        owner.add("a.cn/3")
        if lost_at and command == "remove":
            owner.run("remove", "--undo", "http://a.cn/3")
        writes = count()

        def meddle(request, writes=writes, lost_at=lost_at):
            is_write = (
                not request.path.endswith(("_msearch", "_primary")) and request.method != "GET"
            )
            if is_write and (place := next(writes)) >= lost_at:
                place > lost_at or proxy.forward(request)
                return 503, {"error": "gone"}
            return None

        proxy.meddle = meddle
        try:
            owner.run(command, *(["http://a.cn/3"] if command == "remove" else []), status=1)
        except AssertionError:  # there were not so many writes
            break
        proxy.meddle = lambda _: None
        assert owner.finds()[:2] == ["a.cn/1", "a.cn/2"]
        sync.sync_all(owner.folder)
        assert owner.finds()[2:] == ([] if command == "remove" else ["a.cn/3"])
    assert lost_at > 5
    proxy.meddle = lambda _: None
    owner.run("reindex")
    assert len(node.ask("GET", f"/{alias}*")) == 1


def test_old_requests_that_arrive_again_undo_nothing(owner, proxy, node, alias):
    owner.run("reindex")
    node.ask("PUT", f"/{alias}/_settings", {"index.gc_deletes": "0s"})
    owner.add("a.cn/1", text="鳄鱼")
    owner.run("remove", "http://a.cn/2")
    node.ask("POST", f"/{alias}/_forcemerge?max_num_segments=1")
    for request in reversed([request for request in proxy.seen if "/_bulk" in request.path]):
        proxy.forward(request)
    node.ask("POST", f"/{alias}/_refresh")
    assert owner.finds() == owner.finds("鳄鱼") == ["a.cn/1"]
    assert len(node.ask("GET", f"/{alias}*")) == 1


def test_requests_shrink_to_the_limit_and_a_page_beyond_it_is_shortened(owner_of):
    owner = owner_of("data")
    owner.add(*(f"a.cn/{n}" for n in range(600)))
    printed = owner.add("a.cn/long", text=f"鳄鱼。{prose(0, 12_000)}")
    assert "Only the start of 1 very long page" in printed
    assert "2 very long" in owner.add("a.cn/form", fields={n: prose(n, 40) for n in range(450)})
    assert (len(owner.finds()), owner.finds("鳄鱼")) == (602, ["a.cn/long"])


def test_the_next_write_clears_away_a_rebuild_that_failed(owner, node, alias):
    def catch_up(new):
        commit(new, documents_of(new="甲"))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        open_index(owner.folder).rebuild(catch_up)
    assert len(node.ask("GET", f"/{alias}*")) == 2
    owner.add("a.cn/3")
    assert len(node.ask("GET", f"/{alias}*")) == 1


def test_a_partition_that_was_deleted_is_filled_again(owner, node, alias):
    node.ask("DELETE", f"/{alias}.partition.*")
    owner.add("a.cn/3")
    assert owner.finds() == ["a.cn/1", "a.cn/2", "a.cn/3"]


def test_searches_see_every_page_all_through_rebuilds(owner_of):
    (owner := owner_of("data")).add(*(f"a.cn/{n}" for n in range(30)))
    totals, done = [], threading.Event()

    def search():
        with SearchEngine(owner.folder.path, log=False) as engine:
            while not done.is_set():
                totals.append(None)
                totals[-1] = engine.search("通知", facets=True).total

    (searching := threading.Thread(target=search)).start()
    for _ in range(4):
        sync.rebuild(owner.folder)
    done.set()
    searching.join()
    assert set(totals) == {30}


def test_a_page_that_goes_in_the_middle_of_a_search_is_left_out(owner, owner_of, proxy):
    def meddle(request):
        if b'"stored_fields":"_source"' in request.body:
            proxy.meddle = lambda _: None
            owner.run("remove", "http://a.cn/2")

    with SearchEngine(owner.folder.path) as engine:
        proxy.meddle = meddle
        assert [hit.url for hit in engine.search("通知").hits] == ["http://a.cn/1"]


def test_one_slow_query_does_not_fail_the_next(owner, owner_of, proxy):
    answered = threading.Event()
    with SearchEngine(owner_of("data", url=proxy.url, OPENSEARCH_TIMEOUT=3).folder.path) as engine:
        proxy.meddle = lambda request: "鳄".encode() in request.body and not answered.wait()
        with pytest.raises(RemoteIndexError, match="did not answer"):
            engine.search("鳄鱼")
        answered.set()
        assert engine.search("通知").total == 2


def test_a_missing_shard_fails_the_search(owner, owner_of, node, alias):
    nowhere = {"settings": {"routing.allocation.require._name": "none"}}
    nowhere["aliases"] = {alias: {}, f"{alias}.all": {}}
    node.ask("PUT", f"/{alias}.partition.{'0' * 16}.{'0' * 8}?wait_for_active_shards=0", nowhere)
    with pytest.raises(RemoteIndexError, match="cannot answer now"):
        owner.finds()


def test_an_answer_from_only_some_shards_is_refused(owner, proxy):
    def meddle(request):
        status, answer = proxy.forward(request)
        for response in answer.get("responses", ()) if b"script_score" in request.body else ():
            response["_shards"]["total"] += 1
        return status, answer

    proxy.meddle = meddle
    with pytest.raises(RemoteIndexError, match="some shards did not"):
        owner.finds()


def test_the_longest_queries_stay_within_the_clusters_limit(owner_of):
    chance = random.Random(0)
    characters = [chr(code) for code in chance.sample(range(0x4E00, 0x9000), 500)]
    texts = {"rare": "".join(characters), "prose": prose(5, 30)[:500]}
    owner = owner_of("data")
    (owner.folder.path / "synonyms.txt").write_text("\n".join(map(" = ".join, pairwise(WORDS[:9]))))
    for name, text in texts.items():
        owner.add(f"a.cn/{name}", text=text)
    for name, text in texts.items():
        for query in (text, f'"{text[:498]}"', "|".join(text[:250]), " ".join(text[:250])):
            assert f"a.cn/{name}" in owner.finds(query)


def test_paging_past_the_clusters_limit_is_refused(owner_of, monkeypatch):
    monkeypatch.setattr(matches, "DEEPEST", 140)
    (owner := owner_of("data")).add(*(f"a.cn/{n}" for n in range(150)))
    with SearchEngine(owner.folder.path) as engine:
        assert len(engine.search("通知", page=14).hits) == 10
        with pytest.raises(CostlyQueryError, match="first 140 hits"):
            engine.search("通知", page=15)


def test_the_dictionary_counts_each_text_once_and_stays_in_few_pieces(owner_of, monkeypatch):
    monkeypatch.setattr(dictionary, "PIECE_BYTES", 500)
    owner = owner_of("data")
    for n in range(8):
        owner.add("a.cn/edited", text=f"鳄鱼保护区\n{prose(n)}")
    index = open_index(owner.folder)
    reader = index.reader(date.today())
    [manifest] = reader.manifests.values()
    assert len(manifest.dictionaries) <= 3
    assert reader.terms_starting(TermField.WORDS, "鳄", 9) == {"鳄鱼": 1}
