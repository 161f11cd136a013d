"""One client cannot starve the others."""

import threading
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest

from seospider import SearchEngine
from seospider.web import create_app, lanes


@pytest.mark.parametrize(
    ("flood", "visitor"),
    [("q=堵" + "|讲座" * 20, "10.0.0.1"), ("q=堵&per_page=100", "10.0.0.1"), ("q=堵", "10.0.0.2")],
)
def test_a_visitor_is_answered_while_a_flood_waits_and_its_excess_is_refused(
    crawled, monkeypatch, flood, visitor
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
        return app.test_client().get(f"/api/search?{query}", environ_base={"REMOTE_ADDR": address})

    monkeypatch.setattr(SearchEngine, "search", slowly)
    with ThreadPoolExecutor(4) as pool:
        answers = as_completed([pool.submit(ask, flood, "10.0.0.1") for _ in range(4)], 60)
        try:
            refused = next(answers).result()
            assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
            assert ask("q=讲座", visitor).json["total"] == 25
            assert len(running) <= 1
            other = pool.submit(ask, "q=讲座&per_page=100", "10.0.0.3")
        finally:
            released.set()
        assert [answer.result().status_code for answer in answers] == [200] * 3
        assert other.result().status_code == 200
