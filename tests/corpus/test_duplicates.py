import pytest

from seospider import SearchEngine, editing, reports
from tests.web import html, prose

A, B = "http://a.cn", "http://b.cn"
ARTICLE = f"{prose(1, 6)}鳄鱼保护区今天开放。{prose(2, 6)}"
FORM = "{}同志：\n经研究，决定向你发放鳄鱼研究补助{}元，请于{}前到财务处领取。" + prose(3, 8)


def hits(folder, query):
    return [(hit.url, *hit.duplicates) for hit in SearchEngine(folder.path).search(query).hits]


@pytest.mark.parametrize(
    "reprint",
    [
        ARTICLE,
        f"2024-03-06 09:30\n来源：青岚日报\n{ARTICLE}\n责任编辑：某",
        ARTICLE.replace(prose(2, 1), "这一句是转载的人重新写过的，和原文毫无关系。"),
        ARTICLE.replace("，", ",").replace("今天", "于今天"),
    ],
    ids=["mirror", "header", "sentence", "words"],
)
def test_a_reprint_folds_into_its_original(imported, folder, reprint):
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
        (FORM.format("张三", 500, "3月5日"), FORM.format("欧阳明", 500, "3月5日")),
        (FORM.format("张三", 500, "3月5日"), FORM.format("张三", 5000, "3月5日")),
        (FORM.format("张三", 500, "三月五日"), FORM.format("张三", 500, "四月九日")),
        ("鳄鱼栏目暂无内容", "鳄鱼栏目暂无内容"),
        (ARTICLE, f"{prose(7, 20)}{ARTICLE}"),
    ],
    ids=["name", "amount", "date", "short", "quoted"],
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


def test_a_name_at_the_end_of_a_title_tells_one_sites_notices_apart(imported, folder):
    imported(
        *(
            {"url": f"{A}/{n}", "title": f"答辩公告-{name}", "text": ARTICLE}
            for n, name in enumerate(("张伟", "王芳"))
        )
    )
    assert len(hits(folder, "鳄鱼")) == 2


def test_a_copy_is_found_by_its_own_text_and_site_and_replaces_a_lost_original(imported, folder):
    imported(
        {"url": f"{A}/1", "title": "新闻", "text": ARTICLE},
        {"url": f"{B}/copy", "title": "新闻", "text": f"{ARTICLE}编者按：欢迎参观。"},
    )
    assert hits(folder, "鳄鱼 参观") == hits(folder, "鳄鱼 site:b.cn") == [(f"{B}/copy", f"{A}/1")]
    editing.remove(folder, [f"{A}/1"])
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
def test_a_page_that_names_its_source_is_the_copy(simulation, folder, copy):
    simulation.site(A, {"/1": copy, "/the/original": html("新闻", ARTICLE)})
    simulation.crawl(f"{A}/1,{A}/the/original")
    simulation.index()
    assert hits(folder, "鳄鱼") == [(f"{A}/the/original", f"{A}/1")]
    assert reports.status(folder)["indexed"] == 2


def test_a_short_home_page_folds_with_its_index_file(simulation, folder):
    simulation.site(A, dict.fromkeys(("/", "/index.html"), html("鳄鱼", "欢迎", ["/index.html"])))
    simulation.crawl(A)
    simulation.index()
    assert hits(folder, "鳄鱼") == [(f"{A}/", f"{A}/index.html")]
