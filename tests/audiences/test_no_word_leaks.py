"""Over random sites, rules and commands, a word that occurs only on pages outside an audience
appears in nothing that is sent to that audience."""

import json
import random
from dataclasses import asdict, dataclass, field
from itertools import count

import pytest

from seospider import Inspector, SearchEngine
from seospider.admin.backup import back_up
from seospider.admin.importing import import_records
from seospider.admin.removing import remove
from seospider.admin.restoring import restore
from seospider.admin.undoing import undo
from seospider.core.errors import DataFolderError
from seospider.core.folder import DataFolder
from seospider.frontier.policy import Policy
from seospider.indexer import sync
from tests.sites import Reply, prose, redirect

NOBODY, OWNER, INTERNAL, PUBLIC = range(4)
VIEWERS = {"owner": OWNER, "internal": INTERNAL, "public": PUBLIC}
OPEN, INTRANET, MEMBERS = SITES = ("a.cn", "lib.a.cn", "oa.b.cn")
SECTIONS = ("news", "staff")
# Characters that the filler lacks. No two words begin alike.
OPENINGS = (
    "麒凤鹏鹤鸥鲸鲤骏骆驼豹狮熊鹿狐狸猿鹰燕雀鸽蝶蜂蝉萤龟蛙虾蟹螺贝珊瑚琥珀翡翠玛瑙琉璃璧"
    "梅兰菊荷桂棠梨桃杏柿橘柚榴枣椰榕樟楠桦杨柳槐桐枫松柏杉藤芦苇芹韭葱蒜姜椒茄薯芋藕笋菇"
    "霜雪霞虹雾露雷闪潮浪涛溪泉湖潭瀑峰岭崖谷丘坡洲屿礁漠"
)


@dataclass
class Page:
    url: str
    word: str
    is_file: bool = False
    links: dict = field(default_factory=dict)  # by target: its markup, and the word in that
    removed: bool = False


class World:
    """Three sites in which every page, and every link, has a word of its own."""

    def __init__(self, chance):
        self.chance, self.rules = chance, {}
        self._words = (a + "".join(chance.sample(OPENINGS, 3)) for a in OPENINGS)
        self.pages = {}
        for site in SITES:
            home = self._add(f"http://{site}/")
            for section in SECTIONS:
                listing = self._add(f"http://{site}/{section}/list.htm", home)
                for n in range(2):
                    self._add(f"http://{site}/{section}/{n}.htm", listing)
        pages = [*self.pages.values()]
        for n in range(5):
            file = self._add(f"http://{chance.choice(SITES)}/files/{n}.txt", is_file=True)
            for page in chance.sample(pages, chance.choice([1, 1, 2])):
                self._link(page, file, chance.choice(["link", "link", "embed", "redirect"]))
        for _ in range(10):
            source, target = chance.sample(pages, 2)
            self._link(source, self.pages[f"http://{chance.choice(SITES)}/"], "link")
            self._link(source, target, "link")

    def _add(self, url, parent=None, **facts):
        self.pages[url] = page = Page(url, next(self._words), **facts)
        if parent:
            self._link(parent, page, "link")
        return page

    def _link(self, source, target, kind):
        if target is source or target.url in source.links:
            return
        word = "" if kind == "embed" else next(self._words)
        href = target.url.replace("/files/", "/get/") if kind == "redirect" else target.url
        markup = f'<a href="{href}">{word}学院</a>' if word else f'<iframe src="{href}"></iframe>'
        source.links[target.url] = markup, word

    def reply(self, site, request):
        url = f"http://{site}{request.path}"
        if "/get/" in url:
            return redirect(url.replace("/get/", "/files/"), 302)
        if (page := self.pages.get(url)) is None:
            return None
        if page.is_file:
            return Reply(f"{prose(url)}\n{page.word}", headers={"Content-Type": "text/plain"})
        rows = "".join(f"<li>{markup} 2024-03-05</li>" for markup, _ in page.links.values())
        text = "" if "list" in url else f"<p>{prose(url)}{page.word}。</p>"
        return f"<title>{page.word}学院</title><article>{text}<ul>{rows}</ul></article>"

    def sites_toml(self):
        tables = {MEMBERS: {"headers": '{ Cookie = "sid=1" }'}}
        for (key, name), value in self.rules.items():
            tables.setdefault(key, {})[name] = str(value).lower()
        return "".join(
            f'["{key}"]\n' + "".join(f"{name} = {value}\n" for name, value in table.items())
            for key, table in tables.items()
        )

    def change_a_rule(self):
        chance, site = self.chance, self.chance.choice(SITES)
        section = f"{site}/{chance.choice([*SECTIONS, 'files'])}"
        key = chance.choice([site, section, section, f"{section}/0.htm"])
        if self.rules and chance.random() < 0.25:
            del self.rules[chance.choice(sorted(self.rules))]
        elif chance.random() < 0.3:
            self.rules[chance.choice([(INTRANET, "internal"), (MEMBERS, "public")])] = None
            self.rules = {k: k[1] == "public" if v is None else v for k, v in self.rules.items()}
        else:
            self.rules[key, chance.choice(["hide", "internal"])] = chance.random() < 0.75

    def _setting(self, url, name):
        _, _, site, path = url.split("/", 3)
        keys = [site.partition(".")[2], site, f"{site}/{path.split('/')[0]}", f"{site}/{path}"]
        values = [self.rules.get((key, name)) for key in keys]
        values[0] = values[0] if name == "hide" or values[0] else None  # opening stays on its site
        return next((value for value in reversed(values) if value is not None), None)

    def audience(self, page):
        site, internal = page.url.split("/")[2], self._setting(page.url, "internal")
        linkers = [other for other in self.pages.values() if page.url in other.links]
        return min(
            NOBODY if page.removed or self._setting(page.url, "hide") else PUBLIC,
            OWNER if site == MEMBERS and not self.rules.get((MEMBERS, "public")) else PUBLIC,
            INTERNAL if internal or (site == INTRANET and internal is None) else PUBLIC,
            max(map(self.audience, linkers)) if page.is_file else PUBLIC,
        )

    def words_outside(self, viewer):
        outside = (page for page in self.pages.values() if self.audience(page) < viewer)
        said = (
            word for page in outside for word in (page.word, *(w for _, w in page.links.values()))
        )
        return [word for word in said if word]


def sent_to(viewer, engine, world):
    """All that the viewer can get us to say, less the echo of their own words."""
    for query in ("学院", "inurl:cn", *(f"site:{site}" for site in SITES)):
        yield asdict(engine.search(query, per_page=100, facets=True))
    yield [engine.site_name(site) for site in SITES]
    yield [engine.snapshot(url) for url in world.pages]
    outside = world.words_outside(viewer)
    for word in world.chance.sample(outside, min(len(outside), 4)):
        yield engine.complete(word[:2])
        for query in (word[0] + word[2:], word[0] + word[2]):  # a slip, and a short form
            yield asdict(engine.search(query))
    for word in outside:
        yield word if engine.search(f'"{word}"').unfiltered else ""


def exported(folder):
    inspector = Inspector(folder.path)
    yield from inspector.pages(public=True, markdown=True)
    yield from inspector.pages(public=True, changed_since="2000-01-01")
    yield from inspector.links(public=True)


def assert_no_leak(world, engine, folder, *, is_followed):
    for name, viewer in VIEWERS.items():
        view = engine.shown_to(name)
        sent = repr(
            [*sent_to(viewer, view, world), *(exported(folder) if viewer == PUBLIC else ())]
        )
        assert [word for word in world.words_outside(viewer) if word in sent] == [], name
        hits = view.search("inurl:cn", per_page=100).hits
        shown = {url for hit in hits for url in (hit.url, *hit.duplicates)}
        wanted = {url for url, page in world.pages.items() if world.audience(page) >= viewer}
        assert shown == wanted if is_followed else shown <= wanted, name
    listed = "".join(file.text for file in Inspector(folder.path).sitemaps())
    in_sitemap = {url for url in world.pages if f">{url}<" in listed}
    assert in_sitemap == {
        url for url, page in world.pages.items() if world.audience(page) == PUBLIC
    }


class Owner:
    """Each method is something that an owner, or cron, may do."""

    def __init__(self, world, simulation, scratch):
        self.world, self.simulation, self.folder = world, simulation, simulation.folder
        self._paths = (scratch / f"file{n}" for n in count())
        self._backup, self._export = next(self._paths), next(self._paths)
        self.save_rules()
        self._policy = Policy(site_configs=self.folder.site_configs())
        simulation.crawl(",".join(SITES), self._policy)
        simulation.index()
        self._rows = [*Inspector(self.folder.path).pages()]
        back_up(self.folder, self._backup)
        world.change_a_rule()

    def save_rules(self):
        self.folder.sites_file.write_text(self.world.sites_toml())

    def edit_rules(self):
        self.world.change_a_rule()
        self.save_rules()

    def remove(self):
        page = self.world.chance.choice([*self.world.pages.values()])
        assert remove(self.folder, [page.url]).problems == []
        page.removed = True

    def undo(self):
        for page in [page for page in self.world.pages.values() if page.removed][:1]:
            assert undo(self.folder, [page.url]).problems == []
            page.removed = False

    def import_what_was_removed(self):
        rows = (row for row in self._rows if self.world.pages[row["url"]].removed)
        self._export.write_text("\n".join(map(json.dumps, rows)))
        import_records(self._export, self.folder.path)

    def restore(self):
        restore(self.folder, DataFolder.at(self._backup))

    def crawl(self):
        self.simulation.incremental(refresh=True, policy=self._policy)


@pytest.fixture
def owner(request, simulation, tmp_path, backend):
    world = World(random.Random(request.param))
    for site in SITES:
        simulation.site(f"http://{site}", {"*": lambda seen, site=site: world.reply(site, seen)})
    simulation.intranet.add(f"http://{INTRANET}")
    return Owner(world, simulation, tmp_path)


@pytest.mark.parametrize("owner", range(3), indirect=True)
def test_whatever_the_owner_does(owner, folder):
    steps = [owner.edit_rules, owner.edit_rules, owner.remove, owner.remove, owner.undo]
    steps += [owner.import_what_was_removed, owner.restore, owner.crawl]
    with SearchEngine(folder.path, log=False) as engine:
        for step in (owner.save_rules, *owner.world.chance.sample(steps, len(steps))):
            step()
            assert_no_leak(owner.world, engine, folder, is_followed=True)
        folder.sites_file.unlink()
        assert_no_leak(owner.world, engine, folder, is_followed=True)


@pytest.mark.parametrize("owner", range(58, 61), indirect=True)
def test_while_the_index_cannot_follow_the_rules(owner, folder, monkeypatch):
    def refuse(_):
        raise DataFolderError("The folder is read-only.")

    for _ in range(3):
        owner.edit_rules()
    sync.sync_all(folder)
    monkeypatch.setattr(sync, "catch_up", refuse)
    with SearchEngine(folder.path, log=False) as engine:
        for _ in range(4):
            owner.edit_rules()
            assert_no_leak(owner.world, engine, folder, is_followed=False)
