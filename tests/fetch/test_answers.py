"""What Chromium opens, we fetch."""

import asyncio
import socket
import threading
import time

import pytest

from seospider.admin import reports
from seospider.core.fetching import Failure
from seospider.fetch import handler
from seospider.fetch.heads import HeadReader
from tests.fetch.answers import (
    INTERRUPTED,
    OPENED,
    PAGE,
    REFUSED,
    TEXT,
    length,
    message,
    raw,
    with_headers,
)
from tests.sites import Reply, html, redirect


@pytest.mark.parametrize("name", OPENED)
def test_a_sloppy_answer_is_read(client, serve, name):
    result = client().get(serve({"/": raw(OPENED[name])}).url)
    assert (result.failure, result.response.status) == (None, 200), result.detail
    assert result.response.content_type == "text/html; charset=utf-8"
    assert PAGE.startswith(result.response.body)
    assert len(result.response.body) >= len(PAGE) - len("</html>\n")


@pytest.mark.parametrize("name", REFUSED | INTERRUPTED)
def test_a_broken_answer_is_explained(client, serve, name):
    answer, explanation = (REFUSED | INTERRUPTED)[name]
    assert explanation in client().get(serve({"/": raw(answer)}).url).detail


@pytest.mark.parametrize("name", [*OPENED, *INTERRUPTED])
def test_chromium_shows_it(chromium_shows, serve, name):
    answer = OPENED.get(name) or INTERRUPTED[name][0]
    assert chromium_shows(serve({"/": raw(answer)}).url, TEXT)


@pytest.mark.parametrize("name", REFUSED)
def test_chromium_refuses_it_too(chromium_shows, serve, name):
    assert not chromium_shows(serve({"/": raw(REFUSED[name][0])}).url, TEXT, seconds=1)


@pytest.mark.parametrize("name", ["100 first", "bare line feeds", "byte order mark first"])
def test_a_head_reads_the_same_when_it_comes_byte_by_byte(name):
    answer, reader = OPENED[name], HeadReader()
    head, _ = next(filter(None, (reader.feed(bytes([byte])) for byte in answer)))
    assert HeadReader().feed(answer) == (head, PAGE)


def test_the_headers_around_a_bad_line_count(client, serve):
    headers = (b"X-Robots-Tag : noindex", b"oops", b"X-Robots-Tag: a,", b" b", b"E Tag: 1")
    response = client().get(serve({"/": raw(with_headers(*headers))}).url).response
    assert (response.robots_tags, response.etag) == (("noindex", "a, b"), "")


def test_a_site_that_is_sloppy_in_every_answer_is_crawled(cli, serve, found):
    site = serve({"*": raw(message(b"Last Modified: x", b"oops", length(PAGE, +3)))})
    assert cli.crawl(site.url).stderr == ""
    assert found(TEXT) == [site.url]


def test_a_connection_is_kept_alive_through_sloppy_answers(client, serve):
    def three_answers(connection):
        for number in range(3):
            connection.sendall(with_headers(b"no colon", body=b"%d" % number))
            connection.recv(4096)

    site, one = serve({"/": Reply(three_answers)}), client()
    assert [one.get(site.url).response.body for _ in range(3)] == [b"0", b"1", b"2"]


def test_a_server_that_miscounts_and_keeps_the_connection_open_is_not_waited_for(client, serve):
    def answer(connection):
        connection.sendall(message(length(PAGE, +3)))
        connection.recv(1)

    one = client(DOWNLOAD_TIMEOUT=3600)
    fetching = asyncio.wait_for(one.fetch(serve({"/": Reply(answer)}).url), 90)
    assert one.runner.run(fetching).response.body == PAGE


def test_a_large_body_is_whole(client, serve):
    body = bytes(range(256)) * 80_000
    site = serve({"/": Reply(body), "/short": raw(message(length(body, +3), body=body))})
    one = client()
    assert one.get(site.url).response.body == one.get(f"{site.url}short").response.body == body


def test_cancelling_a_request_closes_its_connection(client, serve):
    began, closed = threading.Event(), threading.Event()

    def answer(connection):
        connection.sendall(message(length(PAGE, +999)))
        began.set()
        try:
            connection.recv(1)
        finally:
            closed.set()

    async def cancel():
        fetching = asyncio.ensure_future(one.fetch(site.url))
        await asyncio.to_thread(began.wait, 90)
        fetching.cancel()
        with pytest.raises(asyncio.CancelledError):
            await fetching
        return await asyncio.to_thread(closed.wait, 90)

    site, one = serve({"/": Reply(answer)}), client(DOWNLOAD_TIMEOUT=3600)
    assert one.runner.run(cancel())


def test_an_open_connection_is_not_reused_by_a_request_that_may_not_open_it(client, serve):
    site, one = serve({"/": html()}), client()
    assert one.get(site.url).response.status == 200
    assert one.get(site.url, local=False).failure is Failure.PRIVATE_ADDRESS
    assert len(site.seen) == 1


def test_a_closed_port_is_explained(client):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        result = client().get(f"http://127.0.0.1:{unused.getsockname()[1]}/")
    assert (result.failure, result.detail) == (Failure.UNREACHABLE, "connection refused")


def test_a_refresh_header_acts_as_a_meta_refresh(cli, serve):
    cases = {
        "empty": ("", "0; url=/to", True),
        "signpost": ("<p>正在跳转，请稍候", "5;URL='/to'", True),
        "late": ("<p>正在跳转，请稍候", "600; url=/to", False),
        "article": (html("通知"), "0; url=/to", False),
        "reload": ("<p>值班表", "0", False),
        "gone": ("<title>404</title><p>页面不存在", "0; url=/to", False),
    }
    pages = {"/to": html("新址"), "/raw": raw(with_headers("Refresh: 0;/新".encode(), body=b""))}
    for name, (body, refresh, _) in cases.items():
        pages[f"/header-{name}"] = Reply(body, headers={"Refresh": refresh})
        pages[f"/meta-{name}"] = f'<meta http-equiv="refresh" content="{refresh}">{body}'
    site = serve({"/": html(links=pages), "/%E6%96%B0": redirect("/to"), **pages})
    cli.crawl(site.url)
    assert "/%E6%96%B0" in site.fetched
    for name, (_, _, redirects) in cases.items():
        header, meta = (
            reports.inspect(cli.folder, f"{site.url}{by}-{name}") for by in ("header", "meta")
        )
        assert (header["class"], header["detail"]) == (meta["class"], meta["detail"])
        assert (header["reason"] == "redirect") == redirects, name


def test_a_busy_event_loop_does_not_make_a_site_look_slow(client, serve, monkeypatch):
    """The clock jumps by an hour while the connection is being made."""
    site, real_clock, connect = serve({"/": html()}), time.monotonic, socket.socket.connect

    def connect_late(sock, address):
        monkeypatch.setattr(time, "monotonic", lambda: real_clock() + 3600)
        connect(sock, address)

    monkeypatch.setattr(socket.socket, "connect", connect_late)
    monkeypatch.setattr(handler, "CONNECT_SECONDS", None)
    result = client(DOWNLOAD_TIMEOUT=7200).get(site.url)
    assert 0 < result.response.seconds < 3600
