import pytest

from seospider.core.page import Region
from seospider.store.states import Reason
from tests.sites import Reply, html, prose, redirect, tree

A, B = "http://a.cn", "http://b.cn"


def test_each_page_is_fetched_once_however_it_is_linked(simulation):
    links = ["/p", "/p#x", "/./p?utm_source=1", "HTTP://A.CN:80/%70", "/"]
    simulation.site(A, {"/": html(links=links), "/p": html(links=links)})
    assert simulation.crawl(A) == [f"{A}/", f"{A}/p"]


def test_sites_take_turns(simulation):
    simulation.site(A, tree(20))
    simulation.site(B, tree(20))
    fetched = simulation.crawl(f"{A},{B}", max_pages=10)
    assert [url[:11] for url in fetched] == [A, B] * 5


def test_links_and_snapshots_are_kept(simulation):
    body = html(
        "首页",
        f'{prose(1)}<a href="/p">正文链接</a>',
        footer='<a href="/q" rel="nofollow">页脚</a>',
    )
    simulation.site(A, {"/": body})
    simulation.crawl(A)
    home = simulation.url(f"{A}/").id
    assert [edge[1:4] for edge in simulation.store.links.out_of(home)] == [
        ("正文链接", Region.CONTENT, False),
        ("页脚", Region.NAVIGATION, True),
    ]
    assert simulation.store.pages.snapshot(home).body == body.encode()


@pytest.mark.parametrize(
    ("reply", "reason", "tries"),
    [
        (html("页"), Reason.INDEXED, 1),
        (html("页", head='<meta name="robots" content="noindex">'), Reason.NOINDEX, 1),
        (Reply(html("页"), headers={"X-Robots-Tag": "noindex"}), Reason.NOINDEX, 1),
        (
            Reply(b"\x89PNG\r\n\x1a\n\0\0", headers={"Content-Type": "image/png"}),
            Reason.NOT_A_DOCUMENT,
            1,
        ),
        (Reply(status=404), Reason.GONE, 1),
        (Reply(status=401), Reason.LOGIN, 1),
        (Reply(status=403), Reason.FAILED, 1),
        (Reply(status=500), Reason.FAILED, 3),
        (redirect("/"), Reason.REDIRECT, 1),
        (redirect("/p"), Reason.FAILED, 3),
        (redirect("file:///etc/passwd"), Reason.FAILED, 1),
    ],
    ids=lambda value: value if isinstance(value, Reason) else "",
)
def test_each_response_leads_to_a_state(simulation, reply, reason, tries):
    site = simulation.site(A, {"/": html(links=["/p"]), "/p": reply})
    simulation.crawl(A)
    assert (simulation.reason(f"{A}/p"), site.fetched.count("/p")) == (reason, tries)


def test_a_seed_takes_its_scope_along_when_it_redirects_even_in_a_later_run(simulation):
    simulation.site(A, {"/": redirect(f"{B}/")})
    simulation.site(B, tree(3))
    assert len(simulation.crawl(A, max_pages=2)) == 2
    assert sorted(simulation.crawl(A)) == [f"{B}/p1.html", f"{B}/p2.html"]


def test_any_other_redirect_stays_in_scope(simulation):
    simulation.site(A, {"/": html(links=["/out"]), "/out": redirect(f"{B}/")})
    simulation.crawl(A)
    assert simulation.reason(f"{B}/") is Reason.OUT_OF_SCOPE


def test_an_endless_chain_of_redirects_ends(simulation):
    simulation.site(A, {"*": lambda r: None if "." in r.path else redirect(f"{r.path}x")})
    assert len(simulation.crawl(A)) == 11


def test_a_server_that_insists_on_a_session_id_gets_it(simulation):
    simulation.site(A, {"/": redirect("/;jsessionid=7"), "/;jsessionid=7": html("首页")})
    simulation.crawl(A)
    assert simulation.reason(f"{A}/") is Reason.INDEXED


def test_a_seed_without_a_scheme_finds_a_site_that_only_speaks_https(simulation):
    simulation.site("https://a.cn", tree(3))
    assert len(simulation.crawl("a.cn")) == 3


def test_a_batch_leaves_other_sites_for_their_own_crawl(simulation):
    simulation.site(A, tree(5))
    simulation.site(B, {"/": html(links=[f"{A}/new"])})
    simulation.crawl(A, max_pages=1)
    assert simulation.crawl(B) == [f"{B}/"]
    assert f"{A}/new" in simulation.crawl(A)


def test_wider_rules_take_up_what_narrower_ones_left(simulation):
    simulation.site(A, tree(15, fan_out=2))
    assert len(simulation.crawl(A, max_depth=1, deny="p2")) == 2
    assert simulation.reason(f"{A}/p3.html") is Reason.TOO_DEEP
    assert len(simulation.crawl(A, allow="", deny="", max_depth="")) == 13


def test_nofollow_holds_until_a_page_links_without_it(simulation):
    closed = html(links=["/p", "/q"], head='<meta name="robots" content="nofollow">')
    simulation.site(A, {"/": closed, "/open": html(links=["/p"])})
    assert simulation.crawl(A) == [f"{A}/"]
    assert simulation.crawl(f"{A}/open") == [f"{A}/open", f"{A}/p"]
    assert simulation.reason(f"{A}/q") is Reason.NOFOLLOW
