from seospider import extract
from seospider.core.page import Label, Region
from tests.sites import prose

NAMES = ["学校概况", "机构设置", "人才培养", "科学研究", "招生就业"]


def menu(names=NAMES, prefix=""):
    items = "".join(f'<li><a href="{prefix}{n}.htm">{name}</a>' for n, name in enumerate(names))
    return f"<ul class=nav>{items}</ul>"


def page(around, url="http://a.cn/news/1.htm", inside=""):
    article = f"<h1>开学通知</h1><div class=v_news_content><p>{prose(1)}</p>{inside}</div>"
    return extract(f"<title>开学通知</title>{around}{article}", url)


def test_a_page_reads_the_same_whether_or_not_its_menu_has_been_seen():
    unseen = menu([*NAMES, "只此一家"])
    first, again = page(unseen), page(unseen)
    assert first == again
    assert first.text == prose(1)
    assert [(block.text, block.label) for block in first.blocks[:6]] == [
        (name, Label.MENU) for name in (*NAMES, "只此一家")
    ]
    assert {link.region for link in first.links} == {Region.NAVIGATION}


def test_a_menus_relative_links_lead_from_the_page_that_has_it():
    for folder in ("http://a.cn/news", "http://a.cn/jobs", "http://b.cn/news", "http://a.cn/news"):
        links = page(menu(), f"{folder}/1.htm").links
        assert [(link.url, link.anchor) for link in links] == [
            (f"{folder}/{n}.htm", name) for n, name in enumerate(NAMES)
        ]


def test_a_known_menu_is_content_where_an_editor_has_pasted_it():
    page(menu())
    pasted = page("", inside=f"{menu()}<p>{prose(2)}")
    assert {link.region for link in pasted.links} == {Region.CONTENT}


def test_a_date_beyond_a_long_menu_is_not_the_articles():
    sidebar = menu([f"栏目{n}" for n in range(20)]) + "<p>2023-05-21</p>"
    html = f"<title>捐赠种类</title><h1>捐赠种类</h1><div><p>{prose(1)}</div>{sidebar}"
    assert extract(html, "http://a.cn/1.htm").published is None


def test_a_trail_that_calls_itself_navigation_still_gives_the_column():
    trail = menu(["首页", "教务处", "通知公告"]).replace("class=nav", "class=breadcrumb")
    assert page(trail).column == "通知公告"
