import random
from itertools import product

import pytest

from seospider import SearchEngine
from seospider.admin import reports
from seospider.admin.removing import remove
from seospider.core.folder import DataFolder
from seospider.core.page import Page, Role, TextBlock
from seospider.core.urls import site_of
from seospider.indexer.digests import words_digest
from seospider.indexer.duplicates import update_duplicates
from seospider.indexer.opening import open_store
from seospider.store.duplicates import NOT_READ
from seospider.store.pages import Pages
from tests.indexer.stored import article, delete_url, save
from tests.sites import html, prose

A, B = "http://a.cn", "http://b.cn"
ARTICLE = f"{prose(1, 6)}鳄鱼保护区今天开放。{prose(2, 6)}"


def hits(folder, query):
    return [(hit.url, *hit.duplicates) for hit in SearchEngine(folder.path).search(query).hits]


@pytest.mark.parametrize(
    "reprint",
    [
        ARTICLE,
        f"2024-03-06 09:30\n来源：青岚日报\n{ARTICLE}\n责任编辑：某",
    ],
    ids=["mirror", "header"],
)
def test_a_reprint_collapses_into_its_original(imported, folder, reprint):
    imported(
        {"url": f"{B}/1", "title": "转载：新闻", "text": reprint, "published": "2024-03-06"},
        {"url": f"{A}/original", "title": "新闻", "text": ARTICLE, "published": "2024-03-05"},
    )
    assert hits(folder, "鳄鱼") == [(f"{A}/original", f"{B}/1")]
    report = reports.inspect(folder, f"{B}/1")
    assert (report["reason"], report["duplicate_of"]) == ("duplicate", f"{A}/original")


@pytest.mark.parametrize(
    "texts",
    [
        (ARTICLE, ARTICLE.replace("今天开放", "今天不开放")),
        ("鳄鱼栏目暂无内容", "鳄鱼栏目暂无内容"),
        (ARTICLE, f"{prose(7, 20)}{ARTICLE}"),
    ],
    ids=["corrected", "short", "quoted"],
)
def test_these_are_different_pages(imported, folder, texts):
    imported(*({"url": f"{A}/{n}", "title": "通知", "text": text} for n, text in enumerate(texts)))
    assert sorted(hits(folder, "鳄鱼")) == [(f"{A}/0",), (f"{A}/1",)]


def test_pages_with_other_titles_that_share_a_passage_are_different(imported, folder):
    imported(
        *(
            {"url": f"{A}/{name}", "title": name, "text": prose(name, 3) + ARTICLE}
            for name in ("MONTH", "DAYS")
        )
    )
    assert len(hits(folder, "鳄鱼")) == 2


@pytest.mark.parametrize("names", [("张伟", "王芳"), ("化学学院", "物理学院")])
def test_a_name_at_the_end_of_a_title_tells_one_sites_notices_apart(imported, folder, names):
    imported(
        *(
            {"url": f"{A}/{n}", "title": f"答辩公告-{name}", "text": ARTICLE}
            for n, name in enumerate(names)
        )
    )
    assert len(hits(folder, "鳄鱼")) == 2


def test_a_duplicate_is_found_by_its_own_text_and_site_and_replaces_a_lost_original(
    imported, folder
):
    imported(
        {"url": f"{A}/1", "title": "新闻", "text": ARTICLE},
        {"url": f"{B}/copy", "title": "新闻", "text": f"{ARTICLE}来源：参观指南"},
    )
    assert hits(folder, "鳄鱼 参观") == hits(folder, "鳄鱼 site:b.cn") == [(f"{B}/copy", f"{A}/1")]
    remove(folder, [f"{A}/1"])
    assert hits(folder, "鳄鱼") == [(f"{B}/copy",)]
    assert reports.inspect(folder, f"{B}/copy")["duplicate_of"] is None


def test_a_page_that_changes_leaves_its_group(imported, folder):
    imported(*({"url": f"{A}/{n}", "title": "新闻", "text": ARTICLE} for n in range(3)))
    imported({"url": f"{A}/0", "title": "新闻", "text": f"鳄鱼{prose(9, 12)}"})
    assert sorted(hits(folder, "鳄鱼")) == [(f"{A}/0",), (f"{A}/1", f"{A}/2")]


@pytest.mark.parametrize(
    "copy",
    [
        html("新闻", ARTICLE, head=f'<link rel="canonical" href="{A}/the/original">'),
        html("新闻", f"来源：青岚日报<p>{ARTICLE}"),
    ],
    ids=["canonical", "credit"],
)
def test_a_page_that_names_its_source_is_the_duplicate(simulation, folder, copy):
    simulation.site(A, {"/1": copy, "/the/original": html("新闻", ARTICLE)})
    simulation.crawl(f"{A}/1,{A}/the/original")
    simulation.index()
    assert hits(folder, "鳄鱼") == [(f"{A}/the/original", f"{A}/1")]
    assert reports.status(folder)["indexed"] == 2


def test_a_short_home_page_collapses_with_its_index_file(simulation, folder):
    simulation.site(A, dict.fromkeys(("/", "/index.html"), html("鳄鱼", "欢迎", ["/index.html"])))
    simulation.crawl(A)
    simulation.index()
    assert hits(folder, "鳄鱼") == [(f"{A}/", f"{A}/index.html")]


def test_a_group_that_dissolves_leaves_every_page_a_hit(folder):
    save(folder, {f"{A}/{n}": article(ARTICLE) for n in range(3)})
    assert len(hits(folder, "鳄鱼")) == 1
    save(folder, {f"{A}/{n}": article(f"鳄鱼{prose(n)}") for n in range(3)})
    assert len(hits(folder, "鳄鱼")) == 3


def test_pictures_tell_one_sites_pages_apart_but_not_a_reprint(folder):
    save(folder, {url: article(ARTICLE, picture=f"{url}.jpg") for url in (f"{A}/1", f"{B}/copy")})
    assert hits(folder, "鳄鱼") == [(f"{A}/1", f"{B}/copy")]
    save(folder, {f"{A}/2": article(ARTICLE, picture=f"{A}/2.jpg"), f"{B}/copy": None})
    assert sorted(hits(folder, "鳄鱼")) == [(f"{A}/1",), (f"{A}/2",)]


def test_attachments_tell_one_sites_pages_apart(simulation, folder):
    files = {"/1": "/old.pdf", "/2": "/new.pdf", "/3": "/new.pdf"}
    pages = {path: html("新闻", ARTICLE, [(file, "附件")]) for path, file in files.items()}
    simulation.site(A, {"/": html("首页", links=files), **pages})
    simulation.crawl(A)
    simulation.index()
    assert sorted(hits(folder, "鳄鱼")) == [(f"{A}/1",), (f"{A}/2", f"{A}/3")]


def framed(above="", below="", within="", column="通知公告"):
    """The article as a content management system shows it under a column."""
    return (
        f'<title>停水通知</title><div class="left"><h2>{column}栏</h2>'
        f'<a href="/{column}">{column}</a></div>'
        f'<div><a href="/">首页</a> &gt; <a href="/{column}">{column}</a> &gt; 正文</div>'
        f"<div><h1>停水通知</h1><div>{above}</div>"
        f'<div class="text"><p>{ARTICLE}</p>{within}<p>{prose(3)}</p></div></div><div>{below}</div>'
    )


def crawl_one_site(simulation, *bodies):
    pages = {f"/{n}": body for n, body in enumerate(bodies)}
    simulation.site(A, pages)
    simulation.crawl(",".join(A + path for path in pages))
    simulation.index()


@pytest.mark.parametrize(
    ("where", "markup", "one", "other"),
    [
        ("above", "发布时间：2024-03-05 截止时间：2024-03-{} 来源：教务处", "20", "28"),
        ("above", "<table><tr><td>发布机构：教务处<td>有效性：{}</table>", "有效", "废止"),
        ("above", "<dl><dt>截止<dd>2024-03-{} 17:00:00</dl>", "20", "28"),
        ("below", "<table><tr><td>地点<td>{}</table>", "图书馆301", "行政楼502"),
        ("below", "{}", "", "本活动已取消"),
        ("below", '附件【<a href="/f.jsp">{}</a>】', "名单.pdf", "名单（更正）.pdf"),
        ("below", '<a href="/{}.pdf">名单</a>', "old", "new"),
        ("within", '<iframe src="/{}.pdf"></iframe>', "old", "new"),
        ("within", '<p>请<a href="/{}">点击此处</a>报名参加本次活动。', "old", "new"),
        ("within", "<table><tr><td>项目：道路改造<td>来源：{}</table>", "财政拨款", "企业自筹"),
        ("within", "<p>更新时间：2024年3月{}日", "5", "9"),
        ("within", "<table><tr><td>张三{}</table>", "<td>合格<td>", "<td><td>合格"),
    ],
)
def test_a_correction_counts_wherever_it_stands(simulation, folder, where, markup, one, other):
    crawl_one_site(simulation, *(framed(**{where: markup.format(v)}) for v in (one, other, other)))
    assert sorted(hits(folder, "鳄鱼")) == [(f"{A}/0",), (f"{A}/1", f"{A}/2")]


def test_one_article_under_two_columns_is_one_hit(simulation, folder):
    def under(column, day):
        above = f"<p>发布时间：2024-03-0{day} 来源：后勤处<p>紧急程度：高 浏览次数：{day}"
        below = (
            f'<p>上一篇：<a href="/p{day}">{column}的旧闻</a><p>下一篇：没有了'
            f'<ul><li><a href="/n{day}">{column}的新闻</a> [03-0{day}]</ul>'
            f'<p><a href="/a{day}">{column}甲</a> | <a href="/b{day}">{column}乙</a>'
        )
        return framed(above, below, column=column)

    crawl_one_site(simulation, under("通知公告", 5), under("后勤服务", 6))
    assert hits(folder, "鳄鱼") == [(f"{A}/0", f"{A}/1")]


def test_a_status_counts_even_if_it_is_common_enough_to_be_template(folder):
    def marked(text, status):
        return Page("办法", (TextBlock(f"有效性：{status}", Role.ASIDE), TextBlock(text)))

    texts = [ARTICLE, *map(prose, range(4))]
    statuses = list(enumerate(product(texts, ("现行", "暂停"))))
    save(folder, {f"{A}/{n}": marked(text, status) for n, (text, status) in statuses})
    assert len(hits(folder, "鳄鱼")) == 2


def test_fields_tell_one_sites_pages_apart_but_not_a_reprint(folder):
    numbered = article(ARTICLE, fields=(("文号", "5号"),))
    save(folder, {f"{A}/1": numbered, f"{B}/copy": article(ARTICLE)})
    assert len(hits(folder, "鳄鱼")) == 1
    save(folder, {f"{A}/2": article(ARTICLE, fields=(("文号", "6号"),)), f"{B}/copy": None})
    assert len(hits(folder, "鳄鱼")) == 2


def test_a_page_whose_url_is_deleted_leaves_its_group(folder):
    save(folder, {f"{A}/{n}": article(ARTICLE) for n in range(3)})
    with open_store(folder) as store:
        first, second, third = (store.urls.get(f"{A}/{n}").id for n in range(3))
        assert store.duplicates.of(second) == [first, third]
        delete_url(folder, first)
        assert store.duplicates.head_of(third) != first
        update_duplicates(store)
        assert (store.duplicates.head_of(third), store.duplicates.of(second)) == (second, [third])


def test_the_original_follows_the_weights_of_the_sites(simulation, folder):
    for origin in (A, B):
        simulation.site(origin, {"/": html("新闻", ARTICLE)})
    simulation.crawl(f"{A},{B}")
    for heavy, light in ((A, B), (B, A)):
        simulation.store.sites.set_weight(site_of(f"{heavy}/"), 0.9, 0, 0)
        simulation.store.sites.set_weight(site_of(f"{light}/"), 0.1, 0, 0)
        simulation.index()
        assert hits(folder, "鳄鱼") == [(f"{heavy}/", f"{light}/")]


def test_a_change_to_a_large_group_reads_only_the_changed_page(folder, monkeypatch):
    save(folder, {f"{A}/{n}": article(ARTICLE, filetype="txt") for n in range(1, 300)})
    read, get = set(), Pages.get
    monkeypatch.setattr(Pages, "get", lambda pages, id_: read.add(id_) or get(pages, id_))
    save(folder, {f"{A}/0": article(ARTICLE, filetype="txt")})
    assert len(read) == 1
    assert [hit[0] for hit in hits(folder, "鳄鱼")] == [f"{A}/0"]


@pytest.mark.parametrize("seed", range(4))
def test_any_history_ends_as_a_fresh_folder_does(folder, tmp_path, seed):
    chance, pages = random.Random(seed), {}
    addresses = [f"{origin}/{n}" for origin in (A, B) for n in range(12)]

    def any_page():
        text = f"鳄鱼{prose(chance.randrange(7))}" + "\n风险自担。" * (chance.random() < 0.7)
        picture = chance.choice([None, None, None, f"{A}/1.jpg"])
        return article(text, picture, canonical=chance.choice([None, None, addresses[5]]))

    for _ in range(6):
        changes = {
            address: any_page() if chance.random() < 0.85 else None
            for address in chance.sample(addresses, 10)
        }
        pages |= changes
        save(folder, changes)
    fresh = DataFolder.at(tmp_path / "fresh")
    save(fresh, pages)
    for query in ("鳄鱼", '"风险自担"'):
        assert hits(folder, query) == hits(fresh, query)


def test_a_variant_is_read_only_once_a_site_has_the_same_words_twice(folder):
    def variants():
        with open_store(folder) as store:
            same_words = store.duplicates.with_digest(words_digest(f"{A}/1", article(ARTICLE)))
            return [signature.variant for signature in same_words]

    save(folder, {f"{site}/1": article(ARTICLE, f"{site}/1.jpg") for site in (A, B)})
    assert variants() == [NOT_READ, NOT_READ]
    save(folder, {f"{A}/2": article(ARTICLE, f"{A}/2.jpg")})
    assert NOT_READ not in variants()
    assert sorted(hits(folder, "鳄鱼")) == [(f"{A}/1", f"{B}/1"), (f"{A}/2",)]
