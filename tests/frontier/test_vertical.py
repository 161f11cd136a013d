import pytest

from seospider.admin import reports
from seospider.store.states import Reason
from tests.sites import html, prose

A = "http://a.cn"


def solar(title, links=()):
    return html(
        title, f"光伏电站配有储能电池。{prose(title, 2)}光伏组件和逆变器，储能系统。", links
    )


def test_promising_links_go_first_and_only_pages_on_topic_are_indexed(simulation, found):
    text = f'{prose(0)}<p>关于光伏请看<a href="/context">这里</a></p>'
    links = [("/other", "体育"), ("/anchor", "儲能")]
    simulation.site(
        A,
        {"/": html("首页", prose(1, 60) + text, links), "/anchor": solar("甲"), "*": html("其他")},
    )
    assert simulation.crawl(A, topic="光伏 储能") == [
        f"{A}/{p}" for p in ("", "anchor", "context", "other")
    ]
    simulation.index()
    assert found("site:a.cn") == [f"{A}/anchor"]


def test_a_link_with_two_of_the_topics_words_goes_before_one_that_repeats_one(simulation):
    links = [("/one", "光伏电站和光伏组件"), ("/two", "光伏储能")]
    simulation.site(A, {"/": html("首页", links=links)})
    assert simulation.crawl(A, topic="光伏 储能")[1:] == [f"{A}/two", f"{A}/one"]


def test_it_tunnels_through_two_pages_but_not_three(simulation):
    chain = {
        "/": ["/a1", "/b1"],
        "/a1": ["/a2"],
        "/a2": ["/a3"],
        "/b1": ["/b2"],
        "/b2": ["/b3"],
        "/b3": ["/b4"],
    }
    simulation.site(
        A, {path: html(path, links=to) for path, to in chain.items()} | {"/a3": solar("甲")}
    )
    simulation.crawl(A, topic="光伏")
    assert simulation.reason(f"{A}/a3") is Reason.INDEXED
    assert simulation.reason(f"{A}/b4") is Reason.OFF_TOPIC
    assert f"{A}/b4" in simulation.crawl(A, topic="")
    assert simulation.reason(f"{A}/b1") is Reason.INDEXED


@pytest.mark.usefixtures("either_mode")
def test_a_topic_is_learnt_from_examples_and_remembered(cli, serve, folder, found):
    examples = serve({"/1": solar("光伏储能", ["/more"]), "/2": solar("逆变器")}, host="127.0.0.2")
    site = serve({"/": html("首页", links=["/a", "/b"]), "/a": html("体育"), "/b": solar("电站")})
    cli.crawl(site.url, "vertical", topic=f"{examples.url}1,{examples.url}2", max_pages=3)
    cli.crawl()
    assert found("site:127.0.0.1") == [f"{site.url}b"]
    assert sorted(examples.fetched) == ["/1", "/2"]
    assert reports.status(folder)["seeds"] == [site.url]
