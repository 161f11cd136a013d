import csv
import json
import time
from contextlib import closing
from datetime import date, datetime

import pytest

from seospider.audit.statistics import Statistics
from seospider.store import daily
from seospider.store.daily import Asker, Event, Selection
from seospider.store.searches import Searches
from seospider.web import create_app
from seospider.web.service import Service

DAY = 86400


@pytest.fixture
def client(imported, folder):
    imported(
        {"url": "http://a.cn/1", "title": "奖学金申请", "text": "奖学金申请办法。" * 9},
        {"url": "http://www.b.cn/1", "title": "图书馆", "text": "图书馆开放时间"},
    )
    return create_app(folder.path).test_client()


@pytest.fixture
def report(client, run):
    def read(*options):
        Service.of(client.application).close()
        return json.loads(run("queries", "--json", *options).out)

    return read


def log(folder, when, *events):
    with closing(Searches(folder.searches)) as searches:
        searches.add({}, events, datetime.fromisoformat(when).timestamp())


def counts(report):
    return [(day["searches"], day["fruitless"], day["clicks"]) for day in report["days"]]


def named(report, name):
    return [one["query"] for one in report[f"{name}_queries"]]


def test_a_day_is_counted_for_the_site_that_was_searched_or_clicked(client, report):
    for address in ("/?q=奖学金", "/?q=奖学金&page=2", "/?q=恐龙&site=b.cn", "/?q=恐龙 site:x.cn"):
        client.get(address)
    client.get("/click?url=http://a.cn/1&q=奖学金")
    assert report()["days"] == [
        {"day": str(date.today()), "searches": 3, "fruitless": 2, "clicks": 1}
    ]
    assert report()["clicked_pages"] == [{"url": "http://a.cn/1", "clicks": 1}]
    assert counts(report("--site", "a.cn")) == [(0, 0, 1)]
    assert counts(report("--site", "www.b.cn")) == [(1, 1, 0)]
    assert named(report("--site", "b.cn"), "top") == ["恐龙"]


def test_a_correction_or_a_card_is_no_fruitless_search(client, report, folder):
    (folder.path / "cards.toml").write_text('[[card]]\nqueries = "vpn"\ntitle = "远程访问"')
    assert "奖学金申请" in client.get("/?q=jiangxuejin").text
    client.get("/?q=vpn")
    assert (counts(report()), named(report(), "fruitless")) == ([(2, 0, 0)], [])


def test_programs_and_assistants_are_counted_apart(client, report):
    client.get("/?q=人")
    client.get("/api/search?q=脚本", headers={"Origin": "http://a.cn"})
    client.get("/api/search?q=监控")
    client.get("/?q=蜘蛛", headers={"User-Agent": "Mozilla/5.0 (compatible; Baiduspider/2.0)"})
    client.get("/api/passages?q=助手")
    today = report("--since", date.today())
    assert [set(named(today, name)) for name in ("top", "program", "assistant")] == [
        {"人", "脚本"},
        {"监控", "蜘蛛"},
        {"助手"},
    ]
    assert today["days"][0]["searches"] == 2


def test_a_period_has_both_its_ends(folder, report, run):
    for when in ("2026-02-28 23:59", "2026-03-01", "2026-03-31 23:59", "2026-04-01"):
        log(folder, when, Event(Asker.VISITOR, "", when[:10]))
    march = report("--since", "2026年3月1日", "--until", "2026/3/31")
    assert [day["day"] for day in march["days"]] == ["2026-03-01", "2026-03-31"]
    assert named(march, "fruitless") == ["2026-03-01", "2026-03-31"]
    for wrong in ("--since=3月", "--site=c.cn", "--since=2026-04-01 --until=2026-03-01"):
        assert run("queries", *wrong.split(), status=1).out == ""


def test_in_the_csv_a_query_stays_text(folder, client, run):
    log(folder, "2026-03-01", Event(Asker.VISITOR, "a.cn", "=1+1"), Event(Asker.PROGRAM, "", "x"))
    rows = [*csv.reader(run("queries", "--csv").out.removeprefix("\ufeff").splitlines())]
    assert rows[1:] == [
        ["total", "visitors", "1", "1", "0"],
        ["total", "programs", "1", "1", "0"],
        ["total", "assistants", "0", "0", "0"],
        ["day", "2026-03-01", "1", "1", "0"],
        ["site", "a.cn", "1", "1", "0"],
        ["query", "'=1+1", "1", "1", "0"],
    ]


def test_a_flood_costs_only_the_rare_queries_of_its_own_day(folder, monkeypatch):
    folder.path.mkdir()
    monkeypatch.setattr(daily, "MOST_A_DAY", 20)
    log(folder, "2026-03-01", Event(Asker.VISITOR, "", "昨天"))
    log(folder, "2026-03-02", *[Event(Asker.VISITOR, "", "常见")] * 2)
    log(folder, "2026-03-02", *(Event(Asker.VISITOR, "", f"{n}" * 500) for n in range(200)))
    counted = Statistics.read(folder, Selection())
    queries = [one.query for one in counted.queries]
    assert counted.total("searches") == 203
    assert {"昨天", "常见"} < set(queries) and len(queries) <= 21
    assert max(map(len, queries)) <= daily.LONGEST_QUERY


def test_old_days_go_but_not_for_one_leap_of_the_clock(folder):
    folder.path.mkdir()
    for days in (0, 9_000, 500, 501):
        when = datetime.fromtimestamp(time.time() + days * DAY).isoformat()
        log(folder, when, Event(Asker.VISITOR, "", str(days)))
        counted = Statistics.read(folder, Selection())
        assert ("0" in [one.query for one in counted.queries]) == (days != 501)
    assert len(counted.days) == 4
