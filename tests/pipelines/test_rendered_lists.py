"""Lists that only a browser can read to their end, and what is said when it cannot."""

import json
import re

import pytest

from seospider import Inspector
from seospider.store import Store
from tests.sites import Reply, html, prose

COUNT, PER_PAGE = 10, 4
TITLES = [f"关于第{n}批麒麟项目申报工作的通知" for n in range(40)]
MENU = "<nav><a href='/'>首页</a></nav><h2>通知公告</h2>"
# Fills #list with page n, which comes from the server by GET or by POST.
LOADER = """
    let at = 1;
    const go = n => fetch(...ASK(n)).then(r => r.json()).then(ids => {
        if (ids.length) at = n;
        const rows = ids.map(id => ROW(id, `关于第${id}批麒麟项目申报工作的通知`)).join('');
        if (ids.length) list.innerHTML = (GROWS ? list.innerHTML : '') + rows;
    });
"""
LINK = "(id, text) => `<li><a href='/art/${id}'>${text}</a>`"
GET = "n => ['/rows?page=' + n]"
POST = "n => ['/rows', {method: 'POST', body: 'page=' + n}]"
NEXT = "<a href='javascript:go(at + 1)'>下一页</a>"


def page_asked(seen):
    number = re.search(r"page=(\d+)", f"{seen.path}{seen.body}")
    return int(number[1]) if number else 1


def rows_of(ids):
    return "".join(f"<li><a href='/art/{n}'>{TITLES[n]}</a></li>" for n in ids)


def scripted(pager=NEXT, *, first="", ask=GET, row=LINK, grows="false", more=""):
    code = f"const ASK = {ask}, ROW = {row}, GROWS = {grows}; {LOADER} {more}"
    return (
        f"<title>通知公告</title>{MENU}<ul id='list'>{first}</ul><div class='pager'>{pager}</div>"
        f"<script>{code}{'' if first else 'go(1)'}</script>"
    )


def by_form(method):
    def show(seen):
        at = page_asked(seen)
        ids = range(COUNT)[(at - 1) * PER_PAGE : at * PER_PAGE]
        turn = f"onclick='f.page.value={at + 1}; f.submit()'" if at < 3 else "disabled"
        return (
            f"<title>通知公告</title>{MENU}<ul>{rows_of(ids)}</ul>共{COUNT}条 {at}/3页"
            f"<form name='f' method='{method}' action='/col'><input type='hidden' name='page'>"
            f"<input type='button' title='下一页' {turn}></form>"
        )

    return show


@pytest.fixture
def column(serve):
    def start(page):
        ids = list(range(COUNT))

        def rest(seen):
            if seen.path.startswith("/rows"):
                at = page_asked(seen)
                rows = json.dumps(ids[(at - 1) * PER_PAGE : at * PER_PAGE])
                return Reply(rows, headers={"Content-Type": "application/json"})
            if seen.path.startswith("/art/"):
                return html(TITLES[int(seen.path[5:])])
            if seen.path.startswith("/col"):
                return page(seen) if callable(page) else page
            return None

        site = serve({"/": html("首页", links=[("/col", "通知公告")]), "*": rest})
        site.ids = ids
        return site

    return start


def articles(site):
    return len({path for path in site.fetched if path.startswith("/art/")})


def warnings(folder):
    return Inspector(folder.path).status()["warnings"]


def configure(folder, site, line):
    folder.path.mkdir(exist_ok=True)
    folder.sites_file.write_text(f'["{site.origin}"]\n{line}')


FIRST = rows_of(range(PER_PAGE))
LISTS = {
    "rows and pager": scripted(),
    "pager alone": scripted(first=FIRST),
    "numbers": scripted("".join(f"<span onclick='go({n})'>{n}</span>" for n in (1, 2, 3))),
    "more": scripted("<button onclick='go(at + 1)'>加载更多</button>", grows="true"),
    "scroll": scripted("", grows="true", more="onscroll = () => go(at + 1);"),
    "rows that open by a function": scripted(
        row="(id, text) => `<li onclick='show(${id})'>${text}`",
        more="const show = id => id % 2 ? open('/art/' + id) : location.assign('/art/' + id);",
    ),
    "rows with a listener on the document": scripted(
        row="(id, text) => `<li><b>${text}</b> 2024-05-2${id}`",
        more="""onclick = event => void (event.target.matches('b') && fetch('/count').then(
            () => location.assign('/art/' + event.target.textContent.match(/\\d+/))));""",
    ),
    "menu of pages": scripted(
        "<select onchange='go(+this.value)'><option value=1>第1页<option value=2>第2页"
        "<option value=3>第3页</select>",
        first=FIRST,
    ),
    "form": by_form("get"),
}


def test_every_row_is_reached(browser, cli, column, folder):
    sites = {name: column(page) for name, page in LISTS.items()}
    cli.crawl(",".join(site.url for site in sites.values()))
    assert {name: articles(site) for name, site in sites.items()} == dict.fromkeys(LISTS, COUNT)
    assert warnings(folder) == []


@pytest.mark.parametrize(
    ("page", "kind"),
    [(scripted(ask=POST), "empty-column"), (by_form("post"), "incomplete-list")],
    ids=["fetch", "form"],
)
def test_post_is_sent_only_once_the_owner_allows_it(browser, cli, column, folder, page, kind):
    site = column(page)
    assert "allow_post" in cli.crawl(site.url).stdout
    assert [(w["kind"], w["url"]) for w in warnings(folder)] == [(kind, f"{site.url}col")]
    assert not any(seen.body is not None for seen in site.seen)
    configure(folder, site, "allow_post = true")
    cli.crawl(site.url)
    assert (articles(site), warnings(folder)) == (COUNT, [])


def test_a_list_that_is_not_rendered_is_named_until_it_is(browser, cli, column, folder):
    sites = [column(LISTS[name]) for name in ("rows and pager", "pager alone", "form")]
    seeds = ",".join(site.url for site in sites)
    said = cli.crawl(seeds, settings={"RENDER": False}).stdout
    assert {warning["url"] for warning in warnings(folder)} == {f"{s.url}col" for s in sites}
    findings = {(one.kind, one.url) for one in Inspector(folder.path).audit().findings}
    for warning in warnings(folder):
        assert "RENDER is off" in warning["message"] and warning["message"] in said
        assert (warning["kind"], warning["url"]) in findings
    cli.crawl(seeds)
    assert ([*map(articles, sites)], warnings(folder)) == ([COUNT] * 3, [])


def test_a_revisit_turns_only_new_pages_and_keeps_the_rest(browser, cli, column, folder, found):
    site = column(scripted())
    site.ids += range(COUNT, 24)
    cli.crawl(site.url)
    site.ids[:0] = range(30, 35)
    site.seen.clear()
    with Store(folder.store) as store:
        store.schedule.make_due([store.urls.get(f"{site.url}col").id], "the test says so")
    cli.crawl(spider="incremental")
    assert [page_asked(seen) for seen in site.seen if seen.path.startswith("/rows")] == [1, 2, 3]
    assert articles(site) == 5 and warnings(folder) == []
    assert Inspector(folder.path).inspect(f"{site.url}art/23")["links_in"] == 1


def test_a_bad_run_loses_no_row(browser, cli, column, folder, found):
    site = column(scripted(f"{NEXT}<a>1</a><a>2</a><a>3</a>"))
    cli.crawl(site.url)
    site.pages["/rows?page=2"] = Reply("[]")
    for settings, words in (({}, "page 2 did not come"), ({"RENDER": False}, "RENDER is off")):
        cli.crawl(spider="incremental", refresh="all", settings=settings)
        assert found(f'intitle:"{TITLES[9]}"') == [f"{site.url}art/9"]
        assert [words in warning["message"] for warning in warnings(folder)] == [True]


def test_a_table_is_read_to_its_last_page(browser, cli, column, found, run):
    site = column(scripted(row="id => `<li>考生编号 A${id}Z 已录取，请按时报到。`"))
    cli.crawl(site.url)
    run("reindex")
    assert found("A9Z") == [f"{site.url}col"]


APP = """<title>招聘</title><div id="app"></div><script>
    const show = async () => {
        const id = location.hash.split('/')[2];
        if (id) return app.innerHTML = await (await fetch('/job?id=' + id)).text();
        app.innerHTML = '<h1>岗位列表</h1><a href="#/job/0">急聘：岗位0的招聘启事</a>';
        for (const n of [1, 2, 3]) {
            const row = app.appendChild(document.createElement('p'));
            row.textContent = `岗位${n}的招聘启事`;
            row.addEventListener('click', () => {
                history.pushState(0, '', '#/job/' + n);
                app.innerHTML = '';
                fetch('/count');
            });
        }
    };
    onhashchange = show; show();
</script>"""


def jobs(serve):
    return serve({"/": APP, "*": lambda seen: f"<h1>岗位{seen.path[-1]}</h1><p>{prose(seen.path)}"})


@pytest.mark.usefixtures("either_mode")
def test_routes_are_pages_and_finding_them_sends_nothing(browser, cli, serve, found):
    site = jobs(serve)
    cli.crawl(site.url)
    for n in range(4):
        assert found(f'"{prose(f"/job?id={n}", 1)}"') == [f"{site.url}#/job/{n}"]
    assert "/count" not in site.fetched


def test_a_route_on_a_plain_page_is_that_page(cli, serve, found):
    site = serve({"/": html("麒麟", links=["#/2", "/other"]), "/other": html("其他")})
    assert "JavaScript" not in cli.crawl(f"{site.url}#/1", settings={"RENDER": False}).stdout
    assert (found("麒麟"), found("intitle:其他")) == ([site.url], [f"{site.url}other"])


def test_the_owner_says_what_is_rendered(browser, cli, serve, folder, found):
    late = "<script>document.querySelector('p').append('凤凰来仪')</script>"
    site = serve({"/": html("首页", links=["/app"], footer=late), "/app": APP})
    configure(folder, site, 'render = "never"')
    assert 'render = "never"' in cli.crawl(site.url).stdout
    assert found("凤凰来仪") == found("岗位列表") == []
    configure(folder, site, 'render = "always"')
    cli.crawl(site.url)
    assert found("凤凰来仪") == [site.url]
