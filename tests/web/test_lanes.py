"""One client cannot starve the others."""

import itertools
import socket
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from http.client import HTTPConnection

import pytest
from flask import request

from seospider import SearchEngine
from seospider.web import create_app, lanes, server
from tests.waiting import wait_for

_FORGED = itertools.count()


def directly(address):
    return {"environ_base": {"REMOTE_ADDR": address}}


def through_a_proxy_with_a_forged_header(address):
    return {"headers": {"X-Forwarded-For": f"10.9.9.{next(_FORGED) % 256}, {address}"}}


@pytest.mark.parametrize("route", [directly, through_a_proxy_with_a_forged_header])
@pytest.mark.parametrize(
    ("flood", "visitor"),
    [("q=堵" + "|讲座" * 20, "10.0.0.1"), ("q=堵&per_page=100", "10.0.0.1"), ("q=堵", "10.0.0.2")],
)
def test_a_visitor_is_answered_while_a_flood_waits_and_its_excess_is_refused(
    crawled, monkeypatch, flood, visitor, route
):
    monkeypatch.setattr(lanes, "MOST_PLAIN", 3)
    monkeypatch.setattr(lanes, "MOST_COSTLY", 3)
    app, released, search, running = (
        create_app(crawled.path),
        threading.Event(),
        SearchEngine.search,
        [],
    )

    def slowly(engine, query, *arguments, **options):
        if "堵" in query:
            running.append(query)
            released.wait()
        return search(engine, query, *arguments, **options)

    def ask(query, address):
        return app.test_client().get(f"/api/search?{query}", **route(address))

    monkeypatch.setattr(SearchEngine, "search", slowly)
    with ThreadPoolExecutor(4) as pool:
        answers = as_completed([pool.submit(ask, flood, "10.0.0.1") for _ in range(4)], 60)
        try:
            refused = next(answers).result()
            assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
            assert ask("q=讲座", visitor).status_code == 200
            assert len(running) <= 1
            other = pool.submit(ask, "q=讲座&per_page=100", "10.0.0.3")
        finally:
            released.set()
        assert [answer.result().status_code for answer in answers] == [200] * 3
        assert other.result().status_code == 200


def test_an_abandoned_completion_gives_up_its_place_and_is_not_worked_on(crawled, monkeypatch):
    monkeypatch.setattr(lanes, "MOST_COMPLETIONS", 2)
    monkeypatch.setattr(server, "THREADS_AT_A_TIME", 1)  # so it has to start more as requests wait
    released, stopping, worked_on = threading.Event(), threading.Event(), []
    app, listener = create_app(crawled.path), socket.create_server(("127.0.0.1", 0))
    arrived, statuses = [], []

    def slowly(_, prefix, __, site):
        worked_on.append(prefix)
        released.wait(60)
        return []

    @app.before_request
    def note():
        arrived.append(request.environ["waitress.client_disconnected"])

    @app.after_request
    def note_status(response):
        statuses.append(response.status_code)
        return response

    def ask(prefix):
        connection = HTTPConnection(*listener.getsockname(), timeout=60)
        connection.request("GET", f"/api/complete?q={prefix}")
        return closing(connection)

    monkeypatch.setattr(SearchEngine, "complete", slowly)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(server.serve, app, listener, stopping.is_set, threads=4)
        try:
            with ask("first") as first:
                wait_for(lambda: worked_on)
                with ask("abandoned"):
                    wait_for(lambda: len(arrived) == 2)
                wait_for(arrived[1])
                with ask("last") as last:
                    wait_for(lambda: statuses)
                    released.set()
                    assert [one.getresponse().status for one in (first, last)] == [200, 200]
        finally:
            released.set()
            stopping.set()
    assert (worked_on, statuses) == (["first", "last"], [499, 200, 200])
