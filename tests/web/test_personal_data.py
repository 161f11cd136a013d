"""The public can neither see ID and card numbers, nor find a page by one."""

import re

import pytest

from seospider.core.personal_data import sealed
from seospider.web import create_app
from tests.numbers import CARD, ID, ID_WITH_X, LONG_CARD, in_groups
from tests.sites import html, prose

URL = "http://a.cn/list.html"
TEXT = f"张三 {ID} 补助\n李四 {ID_WITH_X} 卡号 {in_groups(CARD)} 补助\n王五 {LONG_CARD} 补助"
NUMBERS = [ID, ID_WITH_X, in_groups(CARD), CARD, LONG_CARD]


@pytest.fixture
def public(backend, imported, folder):
    record = {"url": URL, "title": f"补助公示{ID}", "text": TEXT, "description": f"补助 {CARD}"}
    labels = {"fields": {"证件": ID, "类别": "公示"}, "column": f"补助{LONG_CARD}"}
    imported(record | labels, {"url": "http://a.cn/2", "title": "其他", "text": prose(1)})
    return create_app(folder.path).test_client()


def searched(client, query, **more):
    return client.get("/api/search", query_string={"q": query, **more}).json


def configure(folder, line):
    earlier = folder.settings_file.read_text() if folder.settings_file.exists() else ""
    folder.settings_file.write_text(f"{line}\n{earlier}")


def test_no_answer_shows_a_number(public):
    paths = ["/?q=补助", "/api/search?q=李四", "/api/complete?q=补助", f"/snapshot?url={URL}"]
    for path in paths:
        shown = re.sub(r"\s", "", public.get(path).text)
        assert "110*************" in shown
        assert [n for n in NUMBERS if n.replace(" ", "")[4:12] in shown] == []
    assert searched(public, "补助")["facets"]["fields"] == {"类别": {"公示": 1}}


def test_no_query_finds_a_number_or_a_piece_of_one(public):
    _, second, third, _ = in_groups(CARD).split()
    queries = [
        *(form.format(n) for n in NUMBERS for form in ("{}", '"{}"', "张三 {}", "{}|没有")),
        *(
            f"intitle:{ID}",
            f"补助 -{ID}",
            ID_WITH_X[:-1],
            f"{int(ID):,}",
            f"{ID[:9]}\u200b{ID[9:]}",
        ),
        *(second, f'"{second} {third}"', in_groups(CARD).replace(" ", " site:a.cn ", 1)),
        f"{ID[:-2]}9{ID[-1]}",  # a slip, which must not be corrected
    ]
    for query in queries:
        results = searched(public, query)
        assert (results["total"], results["unfiltered"], results["suggestion"]) == (0, 0, None), (
            query
        )
    assert searched(public, "补助", **{"fields.证件": ID})["total"] == 0
    assert public.get(f"/api/complete?q={ID}").json["completions"] == []
    assert "不能搜索身份证号" in public.get(f"/?q={ID}").text


def test_the_owner_finds_them_all(public, found):
    for number in NUMBERS:
        assert found(number) == found(f'"{number}"') == [URL]
    assert found(f'"卡号 {in_groups(CARD)} 补助"') == [URL]


def test_a_public_number_is_shown_and_found_at_once(public, folder):
    assert searched(public, CARD)["withheld"]
    configure(folder, f'PUBLIC_NUMBERS = ["{CARD}"]')
    assert searched(public, CARD)["total"] == searched(public, in_groups(CARD))["total"] == 1
    snapshot = public.get(f"/snapshot?url={URL}").text
    assert (in_groups(CARD) in snapshot, ID in snapshot) == (True, False)


def test_masking_can_be_turned_off(public, folder):
    configure(folder, "MASK_PERSONAL_DATA = false")
    assert searched(public, ID)["hits"][0]["title"] == f"补助公示{ID}"


def test_the_search_log_keeps_no_number(public, found, run):
    found(f"张三 {ID}")
    assert "张三 110*************" in run("queries").out


OLD_ID, ZEROED, IN_A_FIELD = "120101900307123", "120101199104081000", "9900123456789012"
ORDER = "202403051200001234"


@pytest.fixture
def labelled(backend, imported, folder):
    text = f"姓名 身份证号 订单号\n张三 {OLD_ID} {ORDER}\n李四 {ZEROED} 无"
    fields = {"卡号": IN_A_FIELD, "备注": ZEROED, "订单号": ORDER}
    imported({"url": URL, "title": f"补助{OLD_ID}", "text": text, "fields": fields})
    imported(
        {"url": "http://a.cn/2", "title": "其他", "text": prose(1), "fields": {"卡号": "9876" * 4}}
    )
    return create_app(folder.path).test_client()


def test_no_answer_shows_a_number_that_has_a_label(labelled):
    paths = ["/?q=补助", "/api/search?q=李四", "/api/complete?q=补助", f"/snapshot?url={URL}"]
    for path in [*paths, "/api/search?q=其他"]:
        shown = labelled.get(path).text
        assert "*******" in shown
        assert [n for n in (OLD_ID, ZEROED, IN_A_FIELD, "9876" * 4) if n[4:12] in shown] == []


@pytest.mark.parametrize("number", [OLD_ID, ZEROED, IN_A_FIELD])
def test_a_right_guess_at_such_a_number_is_answered_like_a_wrong_one(labelled, number):
    def answers(guess):
        forms = [
            "{}",
            '"{}"',
            "张三 {}",
            "补助 -{}",
            "intitle:{}",
            "{}|没有",
            '"身份证号 {}"',
            "补助{}",
        ]
        queries = [*(form.format(guess) for form in forms), sealed(guess), f"{int(guess):,}"]
        results = [searched(labelled, query) for query in queries]
        results += (searched(labelled, "补助", **{f"fields.{n}": guess}) for n in ("卡号", "备注"))
        return [
            [(r["total"], r["full_matches"], r["withheld"], r["suggestion"]) for r in results],
            [[hit["score"] for hit in r["hits"]] for r in results],
            [labelled.get(f"/api/complete?q={q}").json["completions"] for q in queries],
        ]

    assert answers(number) == answers(f"{number[:-4]}7{number[-3:]}")


def test_an_ordinary_long_number_is_shown_and_found(labelled):
    assert ORDER in labelled.get(f"/snapshot?url={URL}").text
    assert searched(labelled, ORDER)["total"] == 1
    assert searched(labelled, "补助", **{"fields.订单号": ORDER})["total"] == 1


@pytest.mark.parametrize("form", ["{}", '"{}"', "补助 {}", "{}|没有"])
def test_the_owner_finds_a_number_that_has_a_label(labelled, found, form):
    for number in (OLD_ID, ZEROED, IN_A_FIELD):
        assert found(form.format(number)) == [URL]


def test_a_number_that_has_a_label_can_be_made_public(labelled, folder):
    configure(folder, f'PUBLIC_NUMBERS = ["{OLD_ID}"]')
    assert [searched(labelled, number)["total"] for number in (OLD_ID, ZEROED)] == [1, 0]


def test_a_header_that_most_pages_of_a_site_share_still_labels_its_column(simulation, folder):
    def listing(n):
        rows = f"<tr><td>姓名<td>身份<br>证号<tr><td>张三<td>12010190030712{n}"
        return html(f"第{n}批").replace("</article>", f"<table>{rows}</table></article>")

    pages = {f"/{n}": listing(n) for n in range(8)}
    simulation.site("http://a.cn", pages | {"/": html("首页", links=pages)})
    simulation.crawl("http://a.cn")
    simulation.index()
    client = create_app(folder.path).test_client()
    for n in range(8):
        assert f"120**********2{n}" in client.get(f"/snapshot?url=http://a.cn/{n}").text
