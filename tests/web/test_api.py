import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seospider import InputError
from seospider.web import create_app
from tests.conftest import Cli
from tests.sites import html

PAGE = {"url": "https://example.cn/1", "title": "防火墙", "text": "防火墙保护校园网络。"}


def names(client, query):
    hits = client.get(f"/api/search?{query}").json["hits"]
    return [hit["url"].rpartition("/")[2] for hit in hits]


def with_settings(folder, text):
    folder.path.mkdir(exist_ok=True)
    (folder.path / "settings.toml").write_text(text)
    return create_app(folder.path).test_client()


def test_the_api_responds_as_the_command_does(client, crawled):
    printed = Cli(crawled).run("search", "讲座", "--json", "--page=2", "--per-page=7").stdout
    response = client.get("/api/search?q=讲座&page=2&per_page=7").json
    assert response["facets"]["filetypes"] == {"html": 25}
    assert response == json.loads(printed)
    assert (response["total"], response["page"], len(response["hits"])) == (25, 2, 7)


def test_filters_narrow_and_sort(client):
    assert names(client, "q=防火墙&filetype=txt") == ["firewall.txt"]
    assert names(client, "q=防火墙&until=2021-01-01") == ["rules.html"]
    assert names(client, "q=防火墙&since=2019-01-01&sort=date") == ["firewall.html", "rules.html"]
    assert names(client, "q=防火墙&site=example.cn") == []


def test_a_visitor_cannot_list_what_robots_txt_forbids(simulation, folder):
    home = html("首页", links=[("/private/教职工薪酬表.xls", "下载")])
    simulation.site("http://a.cn", {"/": home, "/robots.txt": "User-agent: *\nDisallow: /private"})
    simulation.crawl("http://a.cn")
    simulation.index()
    closed, opened = (with_settings(folder, f"SHOW_FORBIDDEN = {on}") for on in ("false", "true"))
    for query in ("inurl:private", "教职工", "教职工 下载", "教职工新酬表", "jiaozhigong"):
        for path in ("/", "/api/search", "/api/complete"):
            response = closed.get(f"{path}?q={query}&forbidden=1")
            assert response.status_code == 200
            assert "薪酬" not in response.text and "xls" not in response.text.lower(), (path, query)
    assert "教职工薪酬表" in opened.get("/api/search?q=inurl:private&forbidden=1").text


@pytest.mark.parametrize("path", ["/click", "/snapshot"])
def test_a_forbidden_address_responds_as_an_unknown_one_does(client, site, path):
    known, unknown = (client.get(f"{path}?url={site.url}closed/{n}.html") for n in ("audit", "x"))
    assert (known.status_code, known.text.replace("audit", "x")) == (404, unknown.text)


def test_the_owner_can_let_visitors_ask_for_forbidden_pages(crawled, folder, site):
    shutil.copytree(crawled.path, folder.path)
    client = with_settings(folder, "SHOW_FORBIDDEN = true")
    assert {"scan.pdf", "audit.html"} & {*names(client, "q=审计")} == {"scan.pdf"}
    assert "audit.html" in names(client, "q=审计&forbidden=1")
    assert client.get(f"/click?url={site.url}closed/audit.html").status_code == 302


def test_completion(client):
    completions = client.get("/api/complete?q=防火").json["completions"]
    assert any(one.startswith("防火墙") for one in completions)
    assert client.get("/api/complete?q=防火&limit=1").json["completions"] == completions[:1]
    assert client.get("/api/complete?q=防火&format=opensearch").json == ["防火", completions]


@pytest.mark.parametrize(
    ("query", "error"),
    [
        ("q=" + "长" * 501, "too_long"),
        ("q=a&page=0", "bad_number"),
        ("q=a&page=two", "bad_number"),
        ("q=a&page=101", "bad_number"),
        ("q=a&page=11&per_page=100", "bad_number"),
        ("q=a&per_page=101", "bad_number"),
        ("q=a&since=yesterday", "bad_date"),
        ("q=a&since=2024-01-02&until=2024-01-01", "bad_period"),
        ("q=a&sort=size", "bad_sort"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_parameter_is_explained_in_json_and_on_the_page(client, query, error):
    response, page = client.get(f"/api/search?{query}"), client.get(f"/?{query}")
    assert (response.status_code, page.status_code, response.json["error"]) == (400, 400, error)
    assert response.json["message"] in page.text


@settings(max_examples=150)
@given(
    st.sampled_from(["/", "/api/search", "/snapshot", "/click"]),
    st.dictionaries(
        st.sampled_from("q url site filetype page since until lang _external endpoint".split()),
        st.text(max_size=8) | st.text('防火墙[]:/"-|%1', max_size=8) | st.dates().map(str),
    ),
)
def test_no_parameters_cause_a_server_error(client, path, parameters):
    assert client.get(path, query_string={"q": "防火墙"} | parameters).status_code < 500


def test_nothing_can_be_posted(client):
    response = client.post("/api/search")
    assert (response.status_code, response.json["error"]) == (405, "bad_request")
    assert "GET" in response.allow


def test_cors_is_only_for_listed_origins(client, folder, imported):
    def allowed(client, origin, path="/api/search?q=a"):
        return client.get(path, headers={"Origin": origin}).access_control_allow_origin

    imported(PAGE)
    listing = with_settings(folder, 'CORS_ORIGINS = ["https://WWW.example.cn/"]')
    ours = "https://www.example.cn"
    assert allowed(listing, ours) == allowed(listing, ours, "/api/search?page=0") == ours
    assert allowed(listing, f"{ours}.example.com") is None
    assert allowed(listing, ours, "/") is None
    assert allowed(client, ours) is None
    assert allowed(with_settings(folder, 'CORS_ORIGINS = ["*"]'), ours) == "*"


@pytest.mark.parametrize(
    "line", ['CORS_ORIGINS = ["example.cn"]', "SITE_NAME = 3", 'SHOW_FORBIDDEN = "false"']
)
def test_a_bad_setting_is_named(folder, line):
    with pytest.raises(InputError, match=line.split()[0]):
        with_settings(folder, line)


def test_it_follows_the_index_from_before_there_is_one(folder, imported):
    client = create_app(folder.path).test_client()
    response = client.get("/api/search?q=防火墙")
    assert (response.status_code, response.json["error"]) == (503, "no_index")
    imported(PAGE)
    assert names(client, "q=防火墙") == ["1"]
    imported(PAGE | {"url": "https://example.cn/2", "title": "奖学金"})
    assert names(client, "q=奖学金") == ["2"]


def test_a_damaged_index_is_told_to_the_owner_and_not_to_visitors(crawled, folder, caplog):
    shutil.copytree(crawled.index, folder.index)
    for path in folder.index.glob("*.toc"):
        path.write_bytes(b"damaged")
    client = create_app(folder.path).test_client()
    for path in ("/?q=a", "/api/search?q=a"):
        response = client.get(path)
        assert response.status_code == 503
        assert str(folder.path) not in response.text
    assert "seospider reindex" in caplog.text
