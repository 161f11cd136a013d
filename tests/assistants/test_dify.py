import json

import pytest

from seospider.web import create_app
from tests.assistants.conftest import GRANTS, KEY, LOANS, SECRET
from tests.numbers import ID


@pytest.fixture
def client(folder, pages):
    return create_app(folder.path).test_client()


def ask(client, query="本科生", authorization=f"Bearer {KEY}", **more):
    body = {"knowledge_id": "all", "query": query, "retrieval_setting": {"top_k": 9}} | more
    return client.post("/retrieval", json=body, headers={"Authorization": authorization})


def urls(response):
    return {record["metadata"]["url"] for record in response.json["records"]}


def test_a_record_has_the_passage_its_score_and_its_source(client):
    setting = {"top_k": 1, "score_threshold": 0.2}
    (record,) = ask(client, "本科生能借几本书", retrieval_setting=setting).json["records"]
    assert (record["content"], record["title"]) == ("本科生最多可借45册。", "借阅须知")
    assert 0.2 <= record["score"] <= 1
    assert record["metadata"].items() >= {"url": LOANS, "published": "2024-03-05"}.items()
    assert urls(ask(client, retrieval_setting={"score_threshold": 1})) == set()


def test_the_knowledge_id_is_a_site(client):
    assert urls(ask(client, knowledge_id="lib.a.cn")) == {LOANS}


def test_it_sees_what_the_public_sees_until_the_owner_says_otherwise(client, folder):
    response = ask(client)  # from loopback, where a visitor would be an insider
    assert urls(response) == {LOANS, GRANTS}
    assert ID not in response.text and urls(ask(client, ID)) == set()
    folder.settings_file.write_text(f'API_KEYS = ["{KEY}"]\nASSISTANT_AUDIENCE = "internal"')
    assert urls(ask(client)) == {LOANS, GRANTS, SECRET}
    assert ID not in ask(client).text


def test_it_says_when_the_public_sees_nothing(client, folder):
    folder.sites_file.write_text('["a.cn"]\ninternal = true')
    assert "internal = false" in ask(client).json["error_msg"]


@pytest.mark.parametrize("settings", ["", 'API_KEYS = "a slip in changing the key"'])
def test_it_is_off_without_keys(client, folder, settings):
    folder.settings_file.write_text(settings)
    assert (ask(client).status_code, ask(client, authorization="Bearer ").status_code) == (404, 404)


@pytest.mark.parametrize(
    ("change", "status", "code"),
    [
        ({"authorization": KEY}, 403, 1001),
        ({"authorization": "Bearer other"}, 403, 1002),
        ({"knowledge_id": "b.cn"}, 404, 2001),
        ({"knowledge_id": "oa.a.cn"}, 404, 2001),
        ({"query": None}, 400, 3001),
        ({"query": "长" * 501}, 400, 3001),
        ({"retrieval_setting": {"top_k": 0}}, 400, 3001),
    ],
)
def test_errors_have_difys_codes(client, change, status, code):
    response = ask(client, **change)
    assert (response.status_code, response.json["error_code"]) == (status, code)


@pytest.mark.parametrize(
    ("joined", "conditions", "found"),
    [
        ("and", [("category", "is", "service")], {LOANS}),
        ("and", [(["title", "heading"], "contains", "补助")], {GRANTS}),
        ("and", [("published", "after", "2023-01-01")], {LOANS}),
        ("and", [("published", "before", 1672531200)], {GRANTS}),
        ("and", [("批次", "≥", 3)], {GRANTS}),
        ("and", [("批次", "empty", None)], {LOANS}),
        ("and", [("site", "is", "lib.a.cn"), ("批次", "is", "3")], set()),
        ("or", [("site", "is", "lib.a.cn"), ("批次", "is", "3")], {LOANS, GRANTS}),
    ],
)
def test_metadata_conditions_choose_the_records(client, joined, conditions, found):
    listed = [
        dict(zip(("name", "comparison_operator", "value"), c, strict=True)) for c in conditions
    ]
    condition = {"logical_operator": joined, "conditions": listed}
    assert urls(ask(client, metadata_condition=condition)) == found


def test_the_api_gives_a_visitor_the_passages_and_the_answer_masked(client):
    outsider = {"environ_base": {"REMOTE_ADDR": "203.0.113.9"}}
    passages = client.get("/api/passages?q=本科生&limit=9", **outsider)
    assert {one["url"] for one in passages.json["passages"]} == {LOANS, GRANTS}
    page = client.get("/?q=张三补助多少钱", **outsider).text
    assert 'class="answer"' in page and ID not in page + passages.text


def test_assistants_are_logged_apart_from_visitors(folder, pages, run):
    app = create_app(folder.path)
    ask(app.test_client(), "借阅")
    app.test_client().get("/api/search?q=补助")
    app.extensions["seospider"].close()
    lists = json.loads(run("queries", "--json").out)
    assert [
        [one["query"] for one in lists[name]] for name in ("top_queries", "assistant_queries")
    ] == [
        ["补助"],
        ["借阅"],
    ]
