import gzip
import os
import signal
import socket
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from select import select

import pytest

from seospider.admin import reports
from seospider.fetch import throttle
from seospider.fetch.relay import MAX_BYTES, MAX_REQUESTS
from seospider.indexer.opening import open_store
from seospider.pipelines.render import HOW_TO_INSTALL
from tests.sites import Reply, html, prose, redirect, tree
from tests.waiting import wait_for

SHOW = f"const show = text => app.innerHTML = `<p>${{text}}</p><p>{prose('shown')}</p>`;"
VERBOSE = {"LOG_LEVEL": "INFO"}


def shell(code="", head=""):
    return f'<title>应用</title>{head}<body><div id="app"></div><script>{SHOW}{code}</script>'


def script(code):
    return Reply(code, headers={"Content-Type": "text/javascript; charset=utf-8"})


def state(folder, url):
    report = reports.inspect(folder, url)
    return report["class"], report["reason"]


def gaps(site):
    return [later.at - earlier.at for earlier, later in pairwise(site.seen)]


def crawl_delay(seconds):
    return {"/robots.txt": f"User-agent: *\nCrawl-delay: {seconds}"}


def browsers_of(folder):
    """The live processes, by id, of the browser that a crawl of this folder started."""
    commands = {}
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            command = (process / "cmdline").read_bytes()
            ours = os.fsencode(folder.path) in (process / "environ").read_bytes()
            if ours and (b"--remote-debugging-pipe" in command or b"run-driver" in command):
                commands[int(process.name)] = command
    return commands


def test_shells_are_rendered_and_other_pages_are_not(browser, cli, serve, folder, found):
    app = shell(head='<meta charset="gbk"><script src="/app.js" defer></script>').encode("gbk")
    news = gzip.compress('朱镕基视察 <a href="/plain">全文</a> <a href="/second">续</a>'.encode())
    site = serve(
        {
            "/": app,
            "/second": app,
            "/moving": shell(head='<script src="/move.js"></script>'),
            "/move.js": script("location.href = '/plain'"),
            "/app.js": script("fetch('/api').then(r => r.text()).then(show)"),
            "/api": redirect("/api/2"),
            "/api/2": Reply(news, headers={"Content-Encoding": "gzip"}),
            "/plain": html("静态", head='<script src="/unwanted.js"></script>'),
        }
    )
    assert "JavaScript" not in cli.crawl(f"{site.url},{site.url}moving").stdout
    assert found("朱镕基") == [site.url]
    assert reports.inspect(folder, f"{site.url}second")["duplicate_of"] == site.url
    assert reports.inspect(folder, f"{site.url}moving")["detail"] == f"{site.url}plain"
    assert [site.fetched.count(path) for path in ("/", "/app.js", "/unwanted.js")] == [1, 1, 0]
    assert all(seen.headers["User-Agent"].startswith("seospider/") for seen in site.seen)
    with open_store(folder) as store:
        assert "朱镕基" in store.pages.snapshot(store.urls.get(site.url).id).body.decode()


def test_the_browser_keeps_to_the_address_rule_and_robots_txt(browser, cli, serve, found):
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(("127.0.0.1", 0))
        inner, inner_udp = (f"127.0.0.1:{each.getsockname()[1]}" for each in (tcp, udp))
        other = serve(
            {
                "/robots.txt": "User-agent: *\nDisallow: /private",
                "/shared": Reply("公开", headers={"Access-Control-Allow-Origin": "*"}),
                "/unshared": "机密",
            },
            host="127.0.0.2",
        )
        code = f"""
            const add = markup => document.head.append(
                document.createRange().createContextualFragment(markup));
            const barred = ['http://{inner}/', '/private', '{other.url}private', '/in', '/go'];
            for (const url of barred) {{
                fetch(url); import(url);
                add(`<iframe src="${{url}}"></iframe><link rel=prefetch href="${{url}}">
                     <link rel=preconnect href="${{url}}"><script type=speculationrules>
                     {{"prefetch": [{{"urls": ["${{url}}"]}}]}}<\\/script>`);
                const work = new Blob([`fetch("${{new URL(url, location)}}")`]);
                new Worker(URL.createObjectURL(work)); new SharedWorker(URL.createObjectURL(work));
            }}
            new WebSocket('ws://{inner}/'); new WebSocket(`ws://${{location.host}}/socket`);
            new WebTransport('https://{inner_udp}/');
            const peer = new RTCPeerConnection({{iceServers: [{{urls: 'stun:{inner_udp}'}},
                {{urls: 'turn:{inner}?transport=tcp', username: 'a', credential: 'b'}}]}});
            peer.createDataChannel(''); peer.setLocalDescription();
            add('<form action="/sent"></form><img src="/image.png">'); document.forms[0].submit();
            open('/popup'); fetch('/posted', {{method: 'POST'}});
            Promise.all(['{other.url}shared', '{other.url}unshared', '/out'].map(
                url => fetch(url).then(r => r.text(), () => '拒绝'))).then(show);
        """
        site = serve(
            {
                "/robots.txt": "User-agent: *\nDisallow: /private",
                "/": shell(head='<script src="/app.js" defer></script>'),
                "/app.js": script(code),
                "/in": redirect(f"http://{inner}/"),
                "/go": redirect("/private"),
                "/out": redirect(f"{other.url}unshared"),
            }
        )
        cli.crawl(site.url, settings={"ALLOWED_NETWORKS": "127.0.0.2/32"})
        assert select([tcp, udp], [], [], 0)[0] == []
    assert found('"公开,拒绝,拒绝"') == [site.url]
    assert set(site.fetched) == {"/", "/app.js", "/in", "/go", "/out"}
    assert sorted(s.path for s in other.seen) == ["/robots.txt", "/shared", *["/unshared"] * 2]


def test_a_page_has_only_so_many_requests_and_bytes(browser, cli, serve, folder):
    site = serve(
        {
            "/": shell(f"for (let n = 0; n < {MAX_REQUESTS + 20}; n++) fetch('/n' + n)"),
            "/big": shell("fetch('/blob').then(() => show('到了'))"),
            "/blob": b"x" * (MAX_BYTES + 1),
        }
    )
    log = cli.crawl(f"{site.url},{site.url}big", settings=VERBOSE).stderr
    assert sum(path.startswith("/n") for path in site.fetched) == MAX_REQUESTS
    assert f"stayed empty without {site.url}blob (too large)" in log


@pytest.mark.usefixtures("either_mode")
def test_requests_keep_to_each_sites_delay_which_is_not_the_pages_time(browser, cli, serve, found):
    shared = {"*": Reply("到了", headers={"Access-Control-Allow-Origin": "*"})}
    slow = serve(shared | crawl_delay(0.4), host="127.0.0.2")
    plain = serve(shared, host="127.0.0.3")
    code = f"""
        const urls = [...Array(12).keys()].map(n => '/api/' + n);
        for (const n of [1, 2]) urls.push('{slow.url}' + n, '{plain.url}' + n);
        Promise.all(urls.map(url => fetch(url))).then(() => show('全部到齐'));
    """
    site = serve(shared | crawl_delay(0.5) | {"/": shell(code)})
    second = serve(
        {"/": shell(f"fetch('{slow.url}3').then(() => show('另一站'))")}, host="127.0.0.4"
    )
    settings = {"DOWNLOAD_DELAY": 0.2, "RENDER_TIMEOUT": 6, "ALLOWED_NETWORKS": "127.0.0.2/31"}
    cli.crawl(f"{site.url},{second.url}", settings=settings)
    assert (found("全部到齐"), found("另一站")) == ([site.url], [second.url])
    assert (len(slow.fetched), len(plain.fetched)) == (3, 2)
    assert min(gaps(site)) >= 0.5 and min(gaps(slow)) >= 0.4 and min(gaps(plain)) >= 0.2


def test_retry_after_holds_back_the_other_requests(browser, cli, serve, found):
    replies = iter([Reply(status=503, headers={"Retry-After": "1"}), "稍后送达"])
    code = "fetch('/api').then(r => r.text()).then(show); fetch('/other')"
    site = serve({"/": shell(code), "/api": lambda request: next(replies)})
    cli.crawl(site.url, settings={"DOWNLOAD_DELAY": 0.05})
    assert found("稍后送达") == [site.url]
    assert gaps(site)[[seen.path for seen in site.seen].index("/api")] >= 1


def test_a_long_retry_after_leaves_the_page_for_a_later_run(browser, cli, serve, folder):
    busy = Reply(status=429, headers={"Retry-After": "3600"})
    site = serve({"/": shell("fetch('/api').then(() => show('到了'))"), "/api": busy})
    assert "HTTP 429" in cli.crawl(site.url, status=1).stderr
    assert site.fetched == ["/", "/api"]
    assert state(folder, site.url) == ("waiting", "retry")


def test_a_page_that_polls_for_ever_is_taken_as_it_stands(browser, cli, serve, found):
    code = "show('轮询'); setInterval(() => fetch('/ping'), 50)"
    site = serve(crawl_delay(0.3) | {"/": shell(code), "/ping": "pong"})
    cli.crawl(site.url, settings={"RENDER_TIMEOUT": 6})
    assert (found("轮询"), site.fetched) == ([site.url], ["/", "/ping"])


def test_a_pages_clock_stands_still_only_so_long(monkeypatch):
    monkeypatch.setattr(throttle, "MAX_WAIT", 0.01)
    clock = throttle.PageClock()
    with clock.pending():
        before = clock.now()
        wait_for(lambda: clock.now() > before + 0.01)
    assert clock.wait_left() == 0


@pytest.mark.parametrize("ending", ["max_time", "Ctrl-C"])
def test_a_crawl_ends_without_waiting_for_a_paced_page(browser, cli, serve, folder, ending):
    other = serve(crawl_delay(250), host="127.0.0.2")  # longer than `finish` waits
    site = serve({"/": shell(f"fetch('{other.url}api').then(show)")})
    limit = {"max_time": 3} if ending == "max_time" else {}
    crawl = cli.start_crawl(site.url, settings={"ALLOWED_NETWORKS": "127.0.0.2/32"}, **limit)
    if ending == "Ctrl-C":
        wait_for(lambda: other.seen)
        crawl.send_signal(signal.SIGINT)
    assert cli.finish(crawl, status=0 if limit else 130).stderr == ""
    assert (site.fetched, other.fetched) == (["/"], [])
    assert state(folder, site.url) == ("waiting", "new")


def test_a_hang_or_a_crash_costs_only_that_page(browser, cli, serve, folder, found):
    def crash(request):
        for pid, command in browsers_of(folder).items():
            if b"--remote-debugging-pipe" in command and b"--type=" not in command:
                os.kill(pid, signal.SIGKILL)

    pages = {"/1": shell("for (;;);"), "/2": shell("fetch('/crash')"), "/3": shell("show('幸存')")}
    site = serve(pages | {"/crash": crash})
    settings = VERBOSE | {"RENDER_TIMEOUT": 6, "CONCURRENT_REQUESTS_PER_DOMAIN": 1}
    done = cli.crawl(",".join(site.origin + path for path in pages), settings=settings)
    assert "/1 was not rendered: it took more than 6 seconds" in done.stderr
    assert "/2 was not rendered: the browser failed" in done.stderr
    assert state(folder, f"{site.url}1") == ("dark", "needs JavaScript")
    assert found("幸存") == [f"{site.url}3"]
    assert "2 pages need JavaScript" in done.stdout


def test_the_browser_listens_on_no_port_and_dies_with_the_crawl(browser, cli, serve, folder):
    stuck = "const r = new XMLHttpRequest(); r.open('GET', '/here', false); r.send(); for (;;);"
    site = serve({"/": shell(head='<script src="/app.js"></script>'), "/app.js": script(stuck)})
    crawl = cli.start_crawl(site.url)
    wait_for(lambda: "/here" in site.fetched)
    held = set()
    for pid in browsers_of(folder):
        for descriptor in Path(f"/proc/{pid}/fd").glob("*"):
            with suppress(OSError):
                held.add(str(descriptor.readlink()))
    rows = [
        row.split() for t in Path("/proc/net").glob("tcp*") for row in t.read_text().splitlines()
    ]
    assert held and not held & {f"socket:[{row[9]}]" for row in rows}
    crawl.kill()
    wait_for(lambda: not browsers_of(folder), seconds=45)


def test_a_browser_that_does_not_start_is_tried_once(browser, cli, serve, tmp_path):
    broken, starts = tmp_path / "broken", tmp_path / "starts"
    broken.write_text(f"#!/bin/sh\necho start >> {starts}\necho 'No usable sandbox!' >&2\nexit 1")
    broken.chmod(0o755)
    site = serve({"/": html(links=["/1", "/2"]), "/1": shell(), "/2": shell()})
    log = cli.crawl(site.url, settings=VERBOSE | {"RENDER_BROWSER": broken}).stderr
    assert log.count(f"not rendered: {broken} did not start") == 2
    assert "Allow unprivileged user namespaces" in log
    assert starts.read_text() == "start\n"


def test_without_the_extra_the_summary_says_how_to_render(cli, serve, folder, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['playwright'] = None")
    site = serve({"/": shell("show('内容')")})
    said = cli.crawl(site.url, env={"PYTHONPATH": str(tmp_path)}).stdout
    assert f"1 page needs JavaScript. To turn rendering on, {HOW_TO_INSTALL}." in said
    assert state(folder, site.url) == ("dark", "needs JavaScript")


@pytest.mark.parametrize(("pages", "render"), [(tree(2), True), ({"/": shell()}, False)])
def test_playwright_is_imported_only_to_render(cli, serve, pages, render):
    profile = {"PYTHONPROFILEIMPORTTIME": "1"}
    imports = cli.crawl(serve(pages).url, settings={"RENDER": render}, env=profile).stderr
    assert "seospider.fetch.relay" in imports and "playwright" not in imports


@pytest.mark.parametrize("name", ["RENDER", "RENDER_BROWSER"])
def test_a_bad_setting_is_named(cli, serve, name):
    refused = cli.crawl(serve({}).url, settings={name: "/nowhere"}, status=1)
    assert f"{name} must be" in refused.stderr


@pytest.mark.usefixtures("browser")
def test_a_subclass_gets_the_rendered_page(cli, serve, folder, found):
    site = serve({"/": shell("show('麒麟')")})
    folder.path.mkdir()
    (folder.path / "mine.py").write_text(
        "from seospider.spiders.batch import BatchSpider\n"
        "class Mine(BatchSpider):\n"
        "    name = 'mine'\n"
        "    def parse_page(self, response, item):\n"
        "        item['title'] = response.css('#app p::text').get()\n"
    )
    cli.crawl(site.url, "mine", settings={"SPIDER_MODULES": "mine"})
    assert found("intitle:麒麟") == [site.url]


@pytest.mark.parametrize("reload", ["location.reload()", "location.href = '/'"])
def test_cookies_from_scripts_and_for_them_are_sent(browser, cli, serve, found, reload):
    def home(seen):
        if "passed=1" not in seen.headers.get("Cookie", ""):
            return f"<script>document.cookie = 'passed=1'; {reload}</script>"
        app = shell("fetch('/api').then(r => r.text()).then(show)")
        return Reply(app, headers={"Set-Cookie": "session=kylin"})

    site = serve({"/": home, "/api": lambda seen: seen.headers["Cookie"]})
    cli.crawl(site.url)
    assert found('"passed" "kylin"') == [site.url]


def test_a_page_that_reloads_several_times_is_read_once_it_has_settled(browser, cli, serve, found):
    def home(seen):
        step = seen.headers.get("Cookie", "").count("passed")
        if step < 3:
            return f"<script>document.cookie = 'passed{step}=1'; location.href = '/'</script>"
        return shell("show('麒麟')")

    site = serve({"/": home})
    cli.crawl(site.url)
    assert found("麒麟") == [site.url]
