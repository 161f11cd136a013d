"""What a reading process prepares is stored as if the event loop had worked it out."""

from dataclasses import replace

import pytest

from seospider.core.page import TextBlock
from seospider.pipelines.reader import read_all, with_findings
from tests.sites import html, prose

A = "http://a.cn"
PAGES = {
    "/": html("首页", links=["/1", "/2"]),
    "/1": html("甲", prose(1)),
    "/2": html("乙", prose(2)),
}


def blanked(page):
    return replace(page, title="通知", blocks=(TextBlock("内容已隐去"),))


@pytest.mark.parametrize(("pipeline", "novel"), [(replace, 3), (blanked, 1)])
def test_a_page_is_new_or_not_by_what_the_pipelines_left_of_it(
    simulation, monkeypatch, pipeline, novel
):
    fetch = simulation.fetch

    def fetch_and_read(task):
        served = replace(fetch(task), page=None)
        read = with_findings(served, *read_all([served]))
        return replace(read, page=read.page and pipeline(read.page))

    monkeypatch.setattr(simulation, "fetch", fetch_and_read)
    simulation.site(A, PAGES)
    simulation.crawl(A)
    assert simulation.store.sites.record("a.cn").novel == novel
    snapshot = simulation.store.pages.snapshot(simulation.url(f"{A}/1").id)
    assert snapshot.body.decode() == PAGES["/1"]
