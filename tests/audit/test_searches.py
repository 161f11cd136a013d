import json
import random
import sqlite3
import time
from contextlib import closing

import pytest
from parsel import Selector

from seospider import SearchEngine
from seospider.admin.dropping import drop
from seospider.core.folder import DataFolder
from seospider.search.log import LoggedSearches, back_up_searches
from seospider.store import searches
from seospider.store.searches import Asked, Interest, Searches
from seospider.web import create_app
from seospider.web.service import Service
from tests.audit.conftest import A, good

YEAR = 365 * 86400
FIRST_FORMAT = """
CREATE TABLE interest (url TEXT NOT NULL UNIQUE, level REAL, at REAL);
CREATE TABLE queries (query TEXT NOT NULL UNIQUE, searches INTEGER, hits INTEGER);
INSERT INTO interest VALUES ('http://a.cn/', 3.0, 1700000000.0);
INSERT INTO queries VALUES ('鳄鱼', 4, 2), ('恐龙 site:b.cn', 2, 0);
"""
DAMAGE = {
    "cut": lambda content: content[: len(content) // 2],
    "garbled": lambda content: content[:100] + random.Random(1).randbytes(len(content) - 100),
    "not a database": lambda content: b"<html>" * 100,
    "pages deep inside": lambda content: content[:24576] + bytes(len(content) - 24576),
    "column names": lambda content: content.replace(b"level", b"lever").replace(b"hits", b"hats"),
    "text": lambda content: content.replace(b"~", b"\xff"),
}


def search(folder, query, **options):
    with SearchEngine(folder.path) as engine:
        return engine.search(query, **options)


def add(folder, interests, queries=(), now=None):
    with closing(Searches(folder.searches)) as log:
        log.add(interests, queries, now or time.time())


def totals(queries):
    return {query.query: query.searches for query in queries}


@pytest.fixture
def two_sites(imported):
    imported(*({"url": f"http://{site}/", "text": "鳄鱼"} for site in ("a.cn", "www.b.cn")))


def test_a_sites_audit_holds_only_its_own_searches(two_sites, folder, inspector):
    search(folder, "鳄鱼", site="a.cn")
    search(folder, "鳄鱼", site="https://WWW.b.cn/")
    search(folder, "恐龙 site:a.cn", site="b.cn")
    shared = ["鳄鱼", "鳄鱼 site:cn", "鳄鱼 -site:a.cn", "鳄鱼 site:a.cn site:b.cn", "site:[ 鳄鱼"]
    for query in [*shared, "恐龙 site:a.cn/news"]:
        search(folder, query)
    ours, theirs, whole = (inspector.audit(site).overview for site in ("a.cn", "b.cn", None))
    assert totals(ours.top_queries) == {"鳄鱼": 1, "恐龙 site:a.cn/news": 1}
    assert totals(theirs.top_queries) == {"鳄鱼": 1, "恐龙 site:a.cn": 1}
    assert totals(theirs.fruitless_queries) == {"恐龙 site:a.cn": 1}
    assert whole.top_queries == inspector.queries()
    assert (totals(whole.top_queries)["鳄鱼"], len(whole.top_queries)) == (3, 7)


def test_in_a_folder_of_one_site_a_search_that_names_none_is_its_own(crawled, folder, inspector):
    crawled({"/": good("鳄鱼", links=["http://b.cn/"])})
    search(folder, "鳄鱼")
    assert totals(inspector.audit("a.cn").overview.top_queries) == {"鳄鱼": 1}


@pytest.mark.parametrize("site", ["a.cn", None])
def test_searches_that_named_a_dropped_site_stay_out_of_the_other_sites_audit(
    two_sites, folder, inspector, site
):
    search(folder, "鳄鱼", site="b.cn")
    for query in (
        "鳄鱼 site:b.cn",
        "鳄鱼 site:b.cn site:c.cn",
        "鳄鱼 -site:b.cn",
        "鳄鱼 site:a.cn",
    ):
        search(folder, query)
    drop(folder, "www.b.cn")
    assert totals(inspector.audit(site).overview.top_queries) == {"鳄鱼 site:a.cn": 1}


def test_the_first_format_is_read_untouched_and_migrated_whole_or_not_at_all(
    two_sites, folder, inspector, monkeypatch
):
    with closing(sqlite3.connect(folder.searches)) as log:
        log.executescript(FIRST_FORMAT)
    released = folder.searches.read_bytes()
    with monkeypatch.context() as patch, pytest.raises(sqlite3.OperationalError):
        patch.setattr(searches, "_ADD_QUERY", "fails after the old table is dropped")
        add(folder, {})
    assert totals(inspector.queries()) == {"鳄鱼": 4, "恐龙 site:b.cn": 2}
    assert totals(inspector.audit("b.cn").overview.top_queries) == {"恐龙 site:b.cn": 2}
    assert folder.searches.read_bytes() == released
    search(folder, "恐龙 site:b.cn")
    assert LoggedSearches(folder).queries() == [
        Asked("鳄鱼", "", 4, 2, 2, 0),
        Asked("恐龙 site:b.cn", "b.cn", 3, 0, 0, 3),
    ]
    assert LoggedSearches(folder).interest(f"{A}/") == Interest(3, 1700000000)


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_log_is_set_aside_and_stops_nothing(
    crawled, simulation, folder, inspector, capsys, tmp_path, damage
):
    crawled({"/": good("鳄鱼")})
    add(
        folder,
        {f"{A}/~{n}": 1 for n in range(900)},
        [Asked(f"~{n}", "", 1, 1, 1, 1) for n in range(900)],
    )
    damaged = DAMAGE[damage](folder.searches.read_bytes())
    uses = {
        "cron": simulation.incremental,
        "audit": inspector.audit,
        "backup": lambda: back_up_searches(folder, DataFolder.at(tmp_path)),
        "inspect": lambda: inspector.inspect(A),
        "search": lambda: search(folder, "鳄鱼"),
    }
    for name, use in uses.items():
        folder.searches.write_bytes(damaged)
        use()
        said = capsys.readouterr().err
        if (damage, name) != ("text", "inspect"):  # which reads one sound row
            assert f"{folder.searches} is damaged" in said, name
            assert (folder.path / "searches.sqlite.damaged").read_bytes() == damaged
    assert totals(inspector.queries()) == {"鳄鱼": 1}


def test_a_sound_log_is_never_set_aside(two_sites, folder, monkeypatch):
    search(folder, "鳄鱼")
    monkeypatch.setattr(searches, "_ADD_QUERY", "a bug")
    search(folder, "恐龙")
    assert LoggedSearches(folder).queries() == [Asked("鳄鱼", "", 1, 2, 2, 1)]


def test_interest_dated_in_the_future_neither_lasts_nor_hides_what_follows(two_sites, folder):
    log, now = LoggedSearches(folder), time.time()
    add(folder, {"early": 100}, now=now + YEAR)
    assert (log.interests(since=0), log.interest("early").at_time(now)) == ({}, 0)
    add(folder, {"later": 1})
    assert set(log.interests(since=now + YEAR)) == {"early", "later"}
    assert log.interest("early").at_time(now + YEAR) < 0.001


def test_the_frequent_searches_that_need_a_pin_are_pointed_out(two_sites, folder, run):
    client = create_app(folder.path).test_client()
    engine = Service.of(client.application).engine()
    for query in ["鳄鱼", "鳄鱼 门票", "鳄鱼 site:a.cn", "鳄鱼 site:b.cn", "恐龙"] * 3 + [
        "鳄鱼 牙"
    ]:
        client.get("/", query_string={"q": query})
    page = Selector(client.get("/?q=鳄鱼").text)
    engine.search("鳄鱼 site:a.cn")
    engine.record_click(f"{A}/")
    client.get(page.css(".hits h2 a::attr(href)").get())
    engine.close()
    lists = json.loads(run("queries", "--json").out)
    assert {name: [one["query"] for one in lists[name]] for name in [*lists][1:6]} == {
        "fruitless_queries": ["恐龙"],
        "partial_queries": ["鳄鱼 门票"],
        "unclicked_queries": ["鳄鱼 site:b.cn", "鳄鱼 门票"],
        "program_queries": ["鳄鱼 site:a.cn"],
        "assistant_queries": [],
    }
    assert "pins.txt" in run("queries").out
