"""Internal pages are shown to insiders, and nobody else can pass for one."""

import pytest
from werkzeug.middleware.dispatcher import DispatcherMiddleware
from werkzeug.middleware.proxy_fix import ProxyFix
from werkzeug.test import Client

from seospider import InputError
from seospider.web import create_app
from tests.web.test_api import with_settings

INTERNAL = "https://nw.example.cn/1"
PAGES = [
    {"url": INTERNAL, "title": "鳄鱼值班表", "text": "值班 crocodile", "site_name": "内网门户"},
    {"url": "https://www.example.cn/1", "title": "图书馆", "text": "值班"},
]
FOR, LOCAL, WAF, UNLISTED = "X-Forwarded-For", "127.0.0.1", "10.0.0.5", "10.0.0.9"
INSIDERS = [
    (LOCAL, {}),
    (LOCAL, {"Host": "0.0.0.0:8000"}),
    ("::1", {"Host": "[::1]:8000"}),
    ("10.1.2.3", {"Host": "so.example.cn"}),
    ("::ffff:192.168.0.7", {}),
    (LOCAL, {FOR: "10.1.2.3"}),
    (LOCAL, {FOR: LOCAL}),
    (LOCAL, {FOR: "10.1.2.3:5123"}),
    (LOCAL, {FOR: "[fd00::7]:5123"}),
    ("::ffff:127.0.0.1", {FOR: "::ffff:10.1.2.3"}),
    (LOCAL, {FOR: "10.1.2.3", "X-Real-IP": "10.1.2.3", "X-Forwarded-Proto": "https"}),
    (LOCAL, {FOR: "fd00::7", "Forwarded": 'for="[fd00::7]";proto=https'}),
    (WAF, {FOR: "10.1.2.3", "Via": "1.1 waf"}),
    (LOCAL, {FOR: f"10.1.2.3, {WAF}", "X-Real-IP": WAF, "X-Was-Forwarded": "1"}),
]
OUTSIDERS = [
    ("8.8.8.8", {}),
    ("8.8.8.8", {FOR: "10.1.2.3"}),
    ("2002:a01:203::1", {}),  # 6to4, for 10.1.2.3
    ("", {}),
    (LOCAL, {FOR: "8.8.8.8"}),
    (LOCAL, {FOR: "10.1.2.3, 8.8.8.8"}),
    (WAF, {FOR: f"10.1.2.3, {LOCAL}, 8.8.8.8"}),
    # A proxy that is not listed.
    (UNLISTED, {FOR: "10.1.2.3"}),
    (UNLISTED, {FOR: ""}),
    (LOCAL, {FOR: f"10.1.2.3, {UNLISTED}"}),
    (WAF, {FOR: "10.1.2.3", "Via": "1.1 squid, 1.1 waf"}),
    *(
        (peer, chain | sign)
        for peer, chain in [(UNLISTED, {}), (LOCAL, {}), (LOCAL, {FOR: UNLISTED})]
        for sign in [
            {"X-Real-IP": "10.1.2.3"},
            {"Forwarded": "for=8.8.8.8"},
            {"Forwarded": "proto=https"},
            {"Via": "1.1 waf"},
            {"CF-Connecting-IP": "8.8.8.8"},
        ]
    ),
    # A trusted proxy that names nobody.
    (WAF, {}),
    (LOCAL, {FOR: WAF}),
    (LOCAL, {"X-Forwarded-Proto": "https"}),
    (LOCAL, {"Host": "so.example.cn"}),
    *((LOCAL, {FOR: junk}) for junk in ["", "unknown", "10.1.2.3,", "x, 10.1.2.3", "10.1.2", "[]"]),
]


@pytest.fixture
def campus(folder, imported):
    imported(*PAGES)
    folder.sites_file.write_text('["nw.example.cn"]\ninternal = true')
    return with_settings(folder, f'TRUSTED_PROXIES = ["{WAF}"]')


def get(client, path, peer, headers=None, **environ):
    return client.get(path, headers=headers, environ_overrides={"REMOTE_ADDR": peer, **environ})


def is_insider(client, peer, headers=None, **environ):
    return get(client, "/api/search?q=crocodile", peer, headers, **environ).json["total"] == 1


def test_only_an_internal_address_that_trusted_proxies_vouch_for_is_an_insiders(campus):
    assert [case for case in INSIDERS if not is_insider(campus, *case)] == []
    assert [case for case in OUTSIDERS if is_insider(campus, *case)] == []


def test_it_is_the_same_inside_another_application(campus):
    mounted = DispatcherMiddleware(None, {"": campus.application})
    for client in (Client(mounted), Client(ProxyFix(mounted))):
        assert is_insider(client, LOCAL, {FOR: "10.1.2.3"})
        assert not is_insider(client, "8.8.8.8", {FOR: "10.1.2.3"})


def test_every_route_answers_from_the_visitors_audience_and_is_kept_by_no_shared_cache(campus):
    traces = {
        "/?q=值班": "鳄鱼",
        "/?q=值班&site=nw.example.cn": "内网门户",
        "/api/search?q=值班": "nw.example.cn",
        "/api/complete?q=鳄": "鳄鱼",
        f"/snapshot?url={INTERNAL}": "crocodile",
        f"/click?url={INTERNAL}": "Redirecting",
    }
    for path, trace in traces.items():
        answers = [get(campus, path, peer) for peer in ("10.1.2.3", "8.8.8.8") * 2]
        assert [trace in answer.text for answer in answers] == [True, False] * 2, path
        assert all(answer.cache_control.private for answer in answers), path


def test_a_foreign_page_in_an_insiders_browser_gets_the_publics_answers(campus, folder):
    client = with_settings(folder, 'CORS_ORIGINS = ["*", "https://www.example.cn"]')
    assert is_insider(client, LOCAL, {"Origin": "https://www.example.cn"})
    for origin in ("https://example.com", "null", "*"):
        assert not is_insider(client, LOCAL, {"Origin": origin})
    assert get(client, "/api/search?q=crocodile", LOCAL).access_control_allow_origin is None

    def status(mode, place):
        sent = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": mode, "Sec-Fetch-Dest": place}
        return get(client, f"/snapshot?url={INTERNAL}", LOCAL, sent).status_code

    assert status("navigate", "document") == 200
    assert status("no-cors", "script") == status("navigate", "object") == 404


def test_only_a_trusted_proxy_sets_the_public_address(campus):
    sent = {"X-Forwarded-Proto": "https", "X-Forwarded-Host": "so.example.cn:8443"}
    texts = [get(campus, "/opensearch.xml", peer, sent).text for peer in (LOCAL, WAF, UNLISTED)]
    assert ["https://so.example.cn:8443/?q=" in text for text in texts] == [True, True, False]


def test_a_change_applies_at_once_and_a_mistake_or_a_lost_file_changes_nothing(campus, folder):
    def insiders():
        return [peer for peer in ("10.1.2.3", "202.113.16.9") if is_insider(campus, peer)]

    def save(text):
        (draft := folder.path / "draft").write_text(text)
        draft.replace(folder.settings_file)

    assert insiders() == ["10.1.2.3"]
    save('INTERNAL_NETWORKS = ["202.113.16.0/20"]')
    assert insiders() == ["202.113.16.9"]
    for mistake in ("INTERNAL_NETWORKS = [", 'TRUSTED_PROXIES = ["waf"]'):
        save(mistake)
        assert insiders() == ["202.113.16.9"]
    folder.settings_file.unlink()
    assert insiders() == ["202.113.16.9"]
    save("")
    assert insiders() == ["10.1.2.3"]


@pytest.mark.parametrize(
    "line",
    [
        'INTERNAL_NETWORKS = "10.0.0.0/8"',
        'INTERNAL_NETWORKS = ["10.0.0.0/33"]',
        "TRUSTED_PROXIES = [5]",
        'TRUSTED_PROXIES = ["0.0.0.0/0"]',
    ],
)
def test_a_bad_list_of_networks_is_named(campus, folder, run, line):
    folder.settings_file.write_text(line)
    with pytest.raises(InputError, match=line.split()[0]):
        create_app(folder.path)
    assert line.split()[0] in run("status", "--check", status=1).err
