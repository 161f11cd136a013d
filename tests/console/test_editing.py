"""The files stay the truth: comments and other people's edits survive, and mistakes are refused."""

import io
import tomllib

import pytest
from parsel import Selector

from seospider.admin.accounts import Accounts
from seospider.admin.card_editing import written_cards
from seospider.console import create_console, wording
from seospider.console.console import Console
from seospider.core.folder import DataFolder
from seospider.core.urls import site_of
from tests.console.conftest import Person
from tests.waiting import wait_for

CARDS = """# 全校的卡片
[[card]]
queries = "选课"  # 教务处要求
title = "网上选课"
[card.links]
"旧系统" = "http://old.a.cn/"

# 坏的一张
[[card]]
title = 报修
"""


def problems(answer):
    return Selector(answer.text).css("[role=alert]").xpath("normalize-space()").get()


def test_a_list_keeps_its_comments_and_what_others_have_added(editor, folder):
    path = folder.path / "synonyms.txt"
    path.write_bytes("# 说明\r\n饭卡 = 校园卡  # 后勤\r\n坏行\r\n甲 = 乙".encode("gbk"))
    editor.post("/lists/synonyms", old="饭卡 = 校园卡", entry="饭卡 = 一卡通")
    editor.post("/lists/synonyms", old="甲 = 乙", delete="1")
    editor.post("/lists/synonyms", words="网费\n丙", target="网络费", one_way="1")
    assert path.read_text() == "# 说明\n饭卡 = 一卡通  # 后勤\n坏行\n网费 丙 => 网络费\n"
    stale = editor.post("/lists/synonyms", old="饭卡 = 校园卡", entry="饭卡 = 餐卡")
    assert (stale.status_code, "餐卡" in path.read_text()) == (409, False)


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("pins", {"words": "选课", "target": "javascript:alert(1)"}),
        ("pins", {"words": "选课 -通知", "target": "a.cn/1"}),
        ("pins", {"words": "选课", "target": "教务处"}),
        ("synonyms", {"words": "饭卡", "target": "饭卡"}),
        ("hot", {"words": "#话题"}),
        ("blocked", {"words": " "}),
    ],
)
def test_a_mistake_is_explained_in_chinese_and_not_saved(editor, folder, name, form):
    answer = editor.post(f"/lists/{name}", **form)
    assert (answer.status_code, problems(answer)[-1]) == (400, "。")
    assert not (folder.path / f"{name}.txt").exists()


def test_a_card_is_edited_in_place(editor, folder):
    (path := folder.path / "cards.toml").write_text(CARDS)
    good, bad = (card.version for card in written_cards(folder))
    form = {"queries": "选课，退课", "title": '"选"\n[[card]]', "text": "甲\r\n[[card]]\r\n# 乙"}
    links = {"label": ["办理", ""], "link": ["https://ehall.a.cn/#/xk", ""]}
    assert editor.post("/cards/edit", version=good, until="2099-9-1", **form, **links).location
    assert editor.post("/cards/edit", version=good, **form).status_code == 409
    assert editor.post("/cards/edit", **form, label="办理", link="javascript:1").status_code == 400
    editor.post("/cards/edit", version=bad, delete="1")
    [card] = tomllib.loads(path.read_text())["card"]
    assert (card["queries"], card["text"], card["links"], str(card["until"])) == (
        ["选课", "退课"],
        "甲\n[[card]]\n# 乙",
        {"办理": "https://ehall.a.cn/#/xk"},
        "2099-09-01",
    )
    assert all(comment in path.read_text() for comment in ("全校的卡片", "教务处要求", "坏的一张"))


def test_a_rule_is_added_and_lifted_with_the_rest_untouched(group, editor, folder, found):
    site, before = site_of(group.ours.url), folder.sites_file.read_text()
    editor.post(f"/sites/{site}", action="close", path=f"{group.ours.url}staff/", how="hide")
    editor.post(f"/sites/{site}", action="rename", name="文学院")
    assert found("值班安排") == []
    assert editor.post(f"/sites/{site}", action="rename", name="中文系").status_code == 409
    editor.post(f"/sites/{site}", action="lift", key=f"{site}/staff", how="hide")
    assert found("值班安排") == [f"{group.ours.url}staff/duty.html"]
    assert folder.sites_file.read_text().startswith(before)


def test_a_first_edit_lifts_no_rule_of_a_file_that_has_gone(group, editor, folder, found):
    site = site_of(group.ours.url)
    editor.post(f"/sites/{site}", action="close", path="/staff", how="hide")
    folder.sites_file.unlink()
    editor.post(f"/sites/{site}", action="rename", name="文学院")
    assert ("文学院" in folder.sites_file.read_text(), found("值班安排")) == (True, [])


def test_a_broken_file_of_rules_is_left_as_it_is(group, editor, folder):
    folder.sites_file.write_text(broken := '["a.cn"]\nheaders = { Cookie = "opensesame }')
    answer = editor.post(f"/sites/{site_of(group.ours.url)}", action="rename", name="文学院")
    assert (answer.status_code, folder.sites_file.read_text()) == (400, broken)
    assert "opensesame" not in answer.text + editor.get("/").text


def test_a_preview_changes_nothing_and_a_takedown_is_what_it_showed(group, editor, found, run):
    notice, water = (f"{group.ours.url}{name}.html" for name in ("notice", "water"))
    preview = Selector(editor.post("/takedowns/new", url=notice).text)
    shown = preview.css("[name=previewed]::attr(value)").get()
    assert f"{group.ours.url}list.txt" in preview.css(".addresses small::text").getall()
    editor.post("/takedowns/new", url=[notice, water], previewed=shown, reason="多了一页")
    assert "请填写原因" in problems(editor.post("/takedowns/new", url=notice, previewed=shown))
    assert "Nothing has been removed" in run("removals").out and found("获奖名单")
    editor.post("/takedowns/new", url=notice, previewed=shown, reason="本人申请")
    assert "by editor: 本人申请" in run("removals").out and not found("获奖名单")


def test_the_bad_rows_of_an_upload_are_named_in_chinese(editor):
    rows = "网址,姓名,可见范围\n暂无,甲,\nhttp://a.cn/1,,\nhttp://a.cn/2,丙,师生"
    file = (io.BytesIO(rows.encode("gbk")), "名录.csv")
    said = problems(editor.post("/records", source="名录", replace="1", file=file))
    assert all(f"第 {line} 行" in said for line in (2, 3, 4))
    assert not any(map(str.isalpha, filter(str.isascii, said)))


def test_every_phrase_has_both_languages_with_the_same_blanks():
    pairs = [pair for group in wording._table("words").values() for pair in group.values()]
    assert [pair for pair in pairs if len({text.count("{}") for text in pair}) != 1] == []


def test_an_empty_folder_gets_its_first_site(group, tmp_path):
    with Accounts(folder := DataFolder.at(tmp_path / "new")) as accounts:
        accounts.add("first", "12345678")
    folder.settings_file.write_text("DOWNLOAD_DELAY = 0\nRENDER = false\n")
    person = Person(app := create_console(folder.path), "first", "12345678")
    pages = ("/", "/sites", "/cards", "/lists/pins", "/statistics", "/audits", "/journal", "/users")
    assert {person.get(path).status_code for path in pages} == {200}
    person.post("/sites", url=group.theirs.url, name="理学院")
    wait_for(lambda: "plan.html" in person.get("/find?q=鳄鱼").text, 60)
    Console.of(app).close()


def test_a_columns_address_stands_for_its_folder_and_its_articles_are_named(group, editor, found):
    site, first = site_of(group.ours.url), f"{group.ours.url}staff/index.html"
    preview = Selector(editor.post("/takedowns/new", url=first, section="1").text)
    articles = preview.css("[name=also][checked]::attr(value)").getall()
    assert len(articles) == 6
    editor.post(f"/sites/{site}", action="close", path=first, how="hide")
    assert found("值班安排") == [] and "有 6 篇文章" in editor.get(f"/sites/{site}").text
    editor.take_down(first, section="1", also=articles)
    assert found('intitle:"内部会议"') == []


def test_every_page_with_a_name_goes_in_one_step_and_returns_in_one(imported, editor, found):
    imported(*({"url": f"http://a.cn/{n}", "text": f"欧阳锋第{n}名"} for n in range(70)))
    chosen = Selector(editor.get("/find?exactly=欧阳锋", follow_redirects=True).text)
    editor.take_down(*chosen.css("[checked]::attr(value)").getall())
    assert found("欧阳锋") == []
    undoing = Selector(editor.get("/takedowns").text).css(".entries > li > form [name=url]")
    editor.post("/takedowns", url=undoing.attrib["value"])
    assert len(found("欧阳锋")) == 70


def test_the_comment_beside_a_value_outlasts_it(group, editor, folder):
    site = site_of(group.ours.url)
    folder.sites_file.write_text(f'["{site}/staff"]\nhide = true  # 人事处要求')
    editor.post(f"/sites/{site}", action="lift", key=f"{site}/staff", how="hide")
    (cards := folder.path / "cards.toml").write_text(
        '[[card]]\nqueries = "甲"\ntitle = "甲"\nuntil = 2099-01-01  # 秋季\n'
        'links = { "旧" = "http://a.cn/" }  # 教务处'
    )
    form = {"queries": "甲", "title": "甲", "label": "新", "link": "http://b.cn/"}
    editor.post("/cards/edit", version=written_cards(folder)[0].version, **form)
    saved = folder.sites_file.read_text() + cards.read_text()
    assert [word in saved for word in ("人事处", "秋季", "教务处", "b.cn", "hide")] == [
        True
    ] * 4 + [False]


def test_rows_that_share_an_address_are_pointed_out_and_a_site_can_be_dropped(editor, found):
    file = (io.BytesIO("网址,姓名\na.cn/1,端木甲\na.cn/1,端木乙".encode()), "a.csv")
    assert "第 3 行：网址与第 2 行相同" in editor.post("/records", source="教师", file=file).text
    editor.post("/sites/a.cn", action="drop", sure="a.cn")
    assert found("端木乙") == []
