"""Whatever the sites and the operator have done, the folder comes to equal a fresh crawl.

Set HISTORIES to try more of them than every run of the tests can afford.
"""

import json
import os
import random
from contextlib import closing, suppress

import pytest

from seospider.admin.dropping import drop
from seospider.admin.importing import import_records
from seospider.admin.removing import remove
from seospider.core.errors import InputError
from seospider.core.folder import DataFolder
from seospider.store.states import Reason
from tests.ingest.convergence.views import everything
from tests.ingest.convergence.world import LOGIN, NOINDEX, OUTAGES, Article, EditableSite
from tests.simulation import Simulation
from tests.sites import Reply, html, prose, redirect

A, B, ELSEWHERE = "http://a.cn", "http://b.cn", "http://c.cn"
HOUR, DAY = 3600, 86400
STEPS = 16
CLEARED = {"allow": "", "deny": "", "max_depth": ""}
RULES = [
    CLEARED | rule
    for rule in (
        {},
        {},
        {"deny": "/c1/"},
        {"deny": r"[05]\.html"},
        {"allow": "/c[02]/"},
        {"max_depth": 1},
    )
]
BAD_DAYS = ["do_outage", "do_block", "do_glitch", "do_redirect_home", "do_clock_jump"]
QUERIES = ["服务热线", '"访问人数：7"', "有关通知", "已更新", "旁注", "导入"]


class History:
    def __init__(self, simulation, seed):
        self.simulation, self.chance = simulation, random.Random(seed)
        self.sites = {A: EditableSite(A, 15), B: EditableSite(B, 4)}
        self.elsewhere = EditableSite(ELSEWHERE, 3)
        self.rules = {A: {}, B: {}}  # by seed
        self.by_hand = []  # the commands that a fresh folder is given too
        self.untouchable = set()  # pages that are no longer fetched, and so must keep their links
        self.log = []
        self.connect(simulation)
        simulation.indexes = False
        simulation.crawl(f"{A},{B}")

    def connect(self, simulation):
        simulation.sites.clear()
        for site in (*self.sites.values(), self.elsewhere):
            if not site.is_down():
                simulation.site(site.origin, {"*": site})
        simulation.site("http://notice.cn", {"*": html("公告", "请稍候再来。")})

    def step(self):
        actions = [name for name in dir(self) if name.startswith("do_")]
        self.site = self.sites[self.chance.choice([A, A, B])]
        paths = [p for p in self.site.articles if self.site.origin + p not in self.untouchable]
        self.path = self.chance.choice(paths or [self.site.publish()])
        self.article = self.site.articles[self.path]
        self.log.append((action := self.chance.choice(actions), self.site.origin + self.path))
        getattr(self, action)()
        if self.chance.random() < 0.6:
            self.run(self.chance.choice([HOUR, DAY, 3 * DAY]), refresh=self.chance.random() < 0.4)

    def run(self, after, *, refresh=False):
        self.log.append(("run", after, refresh))
        self.connect(self.simulation)
        if self.rules:
            self.simulation.incremental(after=after, refresh=refresh)

    def held(self, origin):
        urls = self.simulation.store.urls.of_site(origin[7:], [Reason.INDEXED])
        return {url.url: self.simulation.store.pages.get(url.id).text for url in urls}

    # What editors do

    def do_publish(self):
        path = self.site.publish()
        if self.chance.random() < 0.3:
            self.site.articles[path].column = None
            self.site.sitemap.add(path)

    def do_edit(self):
        n = self.chance.randrange(9)
        changes = {
            "text": f"{self.article.text}<p>访问人数：{n}",
            "title": f"{self.article.title}已更新",
            "footer": f"<p>旁注{n}<p style=display:none>{prose(n, 3)}",
            "links": [
                (self.chance.choice([f"/c0/{n}.html", f"{B}/c1/1.html", f"{A}/x{n}"]), "参见")
            ],
            "head": self.chance.choice(["", NOINDEX, f'<link rel=canonical href="/c0/{n}.html">']),
        }
        for name in self.chance.sample(sorted(changes), 2):
            setattr(self.article, name, changes[name])
        self.site.hotline += n < 2

    def do_rewrite(self):
        self.article.text, self.article.instead = prose(self.chance.random(), 5), None

    def do_delete(self):
        gone = [Reply(status=404), Reply(status=410), Reply(status=403), redirect("/", 302), LOGIN]
        self.article.instead = self.chance.choice([*gone, html("提示", "文章已被删除。")])
        if self.chance.random() < 0.5:
            self.article.column = None

    def do_delete_many(self):
        for path, article in self.site.articles.items():
            if self.chance.random() < 0.8 and self.site.origin + path not in self.untouchable:
                article.instead, article.column, article.links = Reply(status=404), None, []
                self.site.sitemap.discard(path)

    def do_move(self):
        path = self.site.publish()
        self.site.articles[path] = Article(**vars(self.article))
        self.article.instead = redirect(path, self.chance.choice([301, 302]))
        if self.chance.random() < 0.5:
            self.article.column = None

    def do_relink(self):
        self.article.column = self.chance.choice([None, 0, 1, 2])
        self.site.sitemap ^= {self.path} if self.chance.random() < 0.5 else set()

    def do_change_robots(self):
        self.site.forbidden ^= {self.chance.choice([self.path, "/c2/"])}

    # What goes wrong

    def do_outage(self):
        """It loses no page, and changes none."""
        self.run(HOUR, refresh=True)
        before = self.held(self.site.origin)
        self.site.outage, self.site.allowance = self.chance.choice(sorted(OUTAGES)), 0
        self.log.append(self.site.outage)
        for _ in range(self.chance.randint(1, 3)):
            self.run(self.chance.choice([HOUR, DAY, 8 * DAY]), refresh=self.chance.random() < 0.5)
            assert before.items() <= self.held(self.site.origin).items()
        if self.chance.random() < 0.2:
            self.run(40 * DAY)
            self.run(DAY)
        self.site.outage = ""

    def do_block(self):
        self.site.outage = self.chance.choice(["403", "captcha", "302", "holiday", "503"])
        self.site.allowance = self.chance.randrange(12)
        self.log.append((self.site.outage, self.site.allowance))
        self.run(HOUR, refresh=True)
        self.site.outage = ""

    def do_glitch(self):
        """Some pages, lists among them, respond wrongly while the rest of the site works."""
        paths = ["/", "/c0/", "/c1/", "/robots.txt", "/sitemap.xml", *self.site.articles]
        self.site.glitching = set(self.chance.sample(paths, self.chance.randint(1, 6)))
        self.site.glitch = self.chance.choice(sorted(OUTAGES.keys() - {"refused"}))
        self.log.append((self.site.glitch, self.site.glitching))
        for _ in range(self.chance.randint(1, 3)):
            self.run(self.chance.choice([HOUR, 9 * DAY]), refresh=self.chance.random() < 0.7)
        self.site.glitching = set()

    def do_redirect_home(self):
        self.site.home_redirect = redirect(f"{ELSEWHERE}/", self.chance.choice([301, 302]))
        self.run(DAY, refresh=self.chance.random() < 0.5)
        self.site.home_redirect = None

    def do_clock_jump(self):
        jump = self.chance.choice([-365, -2, 2, 365]) * DAY
        self.run(jump, refresh=self.chance.random() < 0.5)
        self.simulation.now -= jump

    # What the operator does

    def do_seed(self):
        self.rules[self.site.origin] = rules = self.chance.choice(RULES)
        self.log.append(rules)
        self.connect(self.simulation)
        self.simulation.crawl(self.site.origin, **rules)

    def do_drop(self):
        with suppress(InputError):
            drop(self.simulation.folder, self.site.origin)
        self.rules.pop(self.site.origin, None)
        self.by_hand = [
            (command, url)
            for command, url in self.by_hand
            if command is not import_one or not url.startswith(self.site.origin)
        ]
        if not self.rules or self.chance.random() < 0.7:
            self.do_seed()

    def do_remove_or_import(self):
        url = self.site.origin + self.path
        self.article.links, self.article.head, self.article.instead = [], "", None
        self.article.text = prose(url, 5)
        self.run(HOUR, refresh=True)
        if url in self.held(self.site.origin):
            command = self.chance.choice([remove_one, import_one])
            command(self.simulation.folder, url)
            self.by_hand.append((command, url))
            self.untouchable.add(url)

    def fresh(self, path):
        simulation = Simulation(DataFolder.at(path))
        with closing(simulation.store):
            simulation.now = self.simulation.now
            self.connect(simulation)
            for seed, rules in self.rules.items():
                simulation.crawl(seed, **rules)
            simulation.incremental()  # for the links from the second site into the first
            for command, url in self.by_hand:
                command(simulation.folder, url)
        return everything(simulation.folder, QUERIES)


def remove_one(folder, url):
    remove(folder, [url])


def import_one(folder, url):
    path = folder.path / "import.jsonl"
    path.write_text(json.dumps({"url": url, "title": "导入", "text": url}))
    assert import_records(path, folder.path).problems == []


def histories():
    return pytest.mark.parametrize("seed", range(int(os.environ.get("HISTORIES", 4))))


@pytest.fixture
def history(simulation, seed):
    history = History(simulation, seed)
    try:
        for _ in range(STEPS):
            history.step()
        yield history
    finally:
        print(*history.log, sep="\n")


@histories()
def test_one_refresh_equals_a_fresh_crawl(history, folder, tmp_path):
    history.run(HOUR, refresh=True)
    history.simulation.index()
    assert everything(folder, QUERIES) == history.fresh(tmp_path / "fresh")


@histories()
def test_hourly_cron_brings_back_within_a_day_what_a_bad_day_cost(history):
    history.run(HOUR, refresh=True)
    for action in history.chance.choices(BAD_DAYS, k=3):
        history.site = history.sites[history.chance.choice([A, B])]
        before = history.held(A) | history.held(B)
        getattr(history, action)()
        for _ in range(23):
            history.run(HOUR)
        assert before.items() <= (history.held(A) | history.held(B)).items()
