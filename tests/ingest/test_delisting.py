"""A notice that is deleted at its source leaves in the run that sees its list."""

import pytest

from seospider.crawl.job import Job
from seospider.crawl.loop import CrawlLoop
from seospider.crawl.seeds import first_seeds
from seospider.crawl.upkeep import find_due
from seospider.frontier.policy import Policy
from seospider.store.states import Reason
from tests.ingest.test_discovery import sitemap
from tests.pipelines.extract.samples import sample
from tests.sites import Reply, html, prose, redirect

A = "http://a.cn"
HOUR, DAY = 3600, 86400
ROWS = 15
DELETED = {
    "404": None,
    "soft 404": html("提示", "该文章不存在或已被删除。"),
    "redirect": redirect("/", 302),
}


class Cms:
    """A paginated list. Every page has a box of the latest notices, and each links to the next."""

    def __init__(self, count):
        self.notices = list(range(count))[::-1]
        self.instead, self.broken, self.list_is_empty = None, None, False
        self.files, self.last = {count - 8}, count - 1

    def publish(self):
        self.last += 1
        self.notices.insert(0, self.last)

    def delete(self, *numbers):
        self.notices = [n for n in self.notices if n not in numbers]

    def rows(self, numbers):
        rows = (
            f'<li><a href="/info/{n}.htm">关于{prose(n, 1)[:10]}的通知</a> <span>2024-05-06</span>'
            for n in numbers
        )
        return f"<ul>{''.join(rows)}</ul>"

    def page(self, title, main):
        return (
            f'<title>{title}</title><body><nav><a href="/">首页</a><a href="/list/1.htm">通知</a>'
            f"</nav><main><h1>{title}</h1>{main}</main><aside>{self.rows(self.notices[:3])}</aside>"
        )

    def __call__(self, request):
        if request.path == "/":
            return self.page("青岚大学", self.rows(self.notices[:8]))
        kind, _, name = request.path[1:].partition("/")
        if not name:
            return None
        n = int(name.partition(".")[0])
        if kind == "list":
            rows = [] if self.list_is_empty else self.notices[(n - 1) * ROWS : n * ROWS]
            pager = f'<a href="/list/{n - 1}.htm">上一页</a>' * (n > 1)
            pager += f' <a href="/list/{n + 1}.htm">下一页</a>' * (n * ROWS < len(self.notices))
            return self.page("通知公告", f"{self.rows(rows)}<div>{pager}</div>")
        if n not in self.notices:
            return self.instead if kind == "info" else None
        if kind == "files":
            return Reply(sample("notice.pdf"), headers={"Content-Type": "application/pdf"})
        at = self.notices.index(n)
        text = f"<p>{prose(n, 12)}</p>" + f'<a href="/files/{n}.pdf">附件</a>' * (n in self.files)
        for other in self.notices[max(at - 1, 0) : at + 2]:
            text += f'<p>下一篇：<a href="/info/{other}.htm">第{other}号</a></p>' * (other != n)
        return self.broken or self.page(f"第{n}号通知", text)


@pytest.fixture
def cms(simulation):
    cms = Cms(50)
    simulation.site(A, {"*": cms})
    simulation.crawl(A)
    simulation.indexes = False
    return cms


def make_due(simulation, *paths):
    simulation.store.schedule.make_due([simulation.url(A + path).id for path in paths], "due")


def see_list(simulation, page=1):
    make_due(simulation, f"/list/{page}.htm")
    return simulation.incremental()


def held(simulation, cms):
    """The notices whose own text is stored."""
    urls = {n: simulation.url(f"{A}/info/{n}.htm") for n in range(cms.last + 1)}
    pages = {n: url and simulation.store.pages.get(url.id) for n, url in urls.items()}
    return [n for n, page in pages.items() if page and prose(n, 1) in page.text][::-1]


@pytest.mark.parametrize("answer", DELETED)
@pytest.mark.parametrize("numbers", [[49], [42], [35], range(37, 49)], ids=str)
@pytest.mark.parametrize("new", [0, 1])
def test_deleted_notices_go_though_stale_pages_link_to_them(simulation, cms, answer, numbers, new):
    cms.instead = DELETED[answer]
    cms.delete(*numbers)
    if new:
        cms.publish()
    see_list(simulation)
    assert held(simulation, cms) == cms.notices
    assert (simulation.reason(f"{A}/files/42.pdf") is Reason.GONE) == (42 in numbers)


def test_a_notice_that_slides_to_the_next_page_is_not_asked_for(simulation, cms):
    for _ in range(3):
        cms.publish()
    fetched = see_list(simulation)
    make_due(simulation, "/list/3.htm", "/list/4.htm")
    fetched += simulation.incremental()
    assert {url for url in fetched if "/info/" in url} == {
        f"{A}/info/{n}.htm" for n in (50, 51, 52)
    }
    assert held(simulation, cms) == cms.notices


def test_a_notice_deleted_as_it_slides_goes_with_the_next_page(simulation, cms):
    cms.publish()
    cms.delete(20)
    see_list(simulation)
    simulation.incremental(after=DAY)
    assert held(simulation, cms) == cms.notices


def test_a_side_box_that_has_moved_on_costs_no_request(simulation, cms):
    for _ in range(3):
        cms.publish()
    see_list(simulation)
    make_due(simulation, "/info/5.htm")
    assert simulation.incremental() == [f"{A}/info/5.htm"]


@pytest.mark.parametrize(
    "broken",
    [None, Reply(status=404), Reply(status=500), html("提示", "系统维护中。"), redirect("/", 302)],
    ids=["working", "404", "500", "notice", "redirect"],
)
def test_an_empty_list_loses_nothing_even_if_its_notices_fail_too(simulation, cms, broken):
    cms.list_is_empty, cms.broken = True, broken
    see_list(simulation)
    simulation.incremental(after=2 * HOUR)
    assert held(simulation, cms) == cms.notices


def test_one_error_does_not_remove_a_page_that_has_left_its_list(simulation):
    site = simulation.site(A, {"/": html("首页", links=["/a", "/b"]), "/a": html(1), "/b": html(2)})
    simulation.crawl(A)
    site.pages |= {"/": html("首页", links=["/b"]), "/a": Reply(status=500)}
    assert f"{A}/a" in simulation.incremental(after=DAY)
    assert simulation.reason(f"{A}/a") is Reason.INDEXED


def test_a_page_that_leaves_a_sitemap_or_was_linked_by_a_redirect_is_asked_for(simulation):
    pages = {f"/{name}": html(name) for name in "abc"} | {"/go": redirect("/c")}
    pages |= {"/": html("首页", links=["/go"]), "/sitemap.xml": sitemap(f"{A}/a", f"{A}/b")}
    site = simulation.site(A, pages)
    simulation.crawl(A)
    site.pages["/sitemap.xml"] = None
    assert simulation.incremental() == []
    site.pages["/sitemap.xml"] = pages["/sitemap.xml"]
    assert simulation.incremental(after=DAY) == [f"{A}/"]
    site.pages |= {"/sitemap.xml": sitemap(f"{A}/b"), "/": html("首页"), "/a": None, "/c": None}
    make_due(simulation, "/")
    simulation.incremental()
    reasons = [simulation.reason(f"{A}/{name}") for name in "abc"]
    assert reasons == [Reason.GONE, Reason.INDEXED, Reason.GONE]


@pytest.mark.parametrize("limit", [1, 2, 3, 4, 5])
def test_a_run_that_stops_halfway_leaves_the_rest_to_the_next(simulation, cms, limit):
    cms.delete(42)
    make_due(simulation, "/list/1.htm")
    store, now = simulation.store, simulation.now + 1
    simulation.loop = loop = CrawlLoop(store, Policy(max_pages=limit))
    loop.inject(first_seeds(store, Job()), now)
    find_due(simulation.folder, store, loop, Job(), None, now)
    simulation.now = now
    simulation._run()
    simulation.incremental(after=HOUR + 60)
    assert held(simulation, cms) == cms.notices
    assert simulation.reason(f"{A}/files/42.pdf") is Reason.GONE


def test_a_crawl_that_runs_for_ever_asks_each_time(simulation, cms):
    simulation.incremental()
    for number in (45, 44, 40, 39):
        cms.delete(number)
        make_due(simulation, "/list/1.htm")
        simulation.now += 60
        store, loop = simulation.store, simulation.loop
        find_due(simulation.folder, store, loop, Job(forever=True), None, simulation.now)
        simulation._run()
        assert held(simulation, cms) == cms.notices
