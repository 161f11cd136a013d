import csv
import io
import json

import pytest

from tests.audit.conftest import A, good, make_private, site_of
from tests.numbers import ID
from tests.sites import Reply, prose

PAGES = {"/fixed": None, "/same": None, **{f"/{n}": good(f"文章{n}") for n in range(8)}}


@pytest.fixture
def earlier(crawled, run, tmp_path):
    """The site, and a file with its audit."""
    site, file = crawled(site_of(PAGES)), tmp_path / "earlier.json"
    file.write_text(run("audit", "--json").out, "utf-16")  # as PowerShell's > saves it
    return site, file


def changes(run, file, *more):
    findings = json.loads(run("audit", *more, "--json", "--compare", file).out)["findings"]
    return {one["url"].removeprefix(A): one["change"] for one in findings}


def test_every_format_marks_what_is_new_fixed_and_the_same(earlier, simulation, run):
    site, file = earlier
    site.pages |= {"/fixed": good("修好"), "/1": good("文章1", footer="<h1>又一个</h1>")}
    simulation.incremental(refresh=True)
    expected = {"/fixed": "fixed", "/same": "same", "/1": "new"}
    assert changes(run, file) == expected
    table = run("audit", "--csv", "--lang", "zh", "--compare", file).out
    rows = list(csv.DictReader(io.StringIO(table.lstrip("\ufeff"))))
    assert {row["状态"] for row in rows} == {"已修复", "仍存在", "新增"}
    assert rows[-1]["依据"] == "返回：HTTP 404。"
    summary = run("audit", "--compare", file).out
    assert (summary.startswith("2 findings"), f"[fixed] {A}/fixed" in summary) == (True, True)
    assert "1 new, 1 the same and 1 fixed" in run("audit", "--html", "--compare", file).out

    file.write_text(run("audit", "--json", "--compare", file).out)
    assert changes(run, file) == {"/same": "same", "/1": "same"}


def test_nothing_is_called_fixed_that_could_not_be_looked_for(earlier, simulation, run):
    site, file = earlier
    simulation.site("http://b.cn", site_of({}))
    simulation.crawl("http://b.cn")
    assert changes(run, file, "b.cn") == {}
    site.pages = {"*": Reply("", 503)}
    simulation.incremental(refresh=True)
    assert "fixed" not in changes(run, file).values()


def test_an_audit_by_the_first_release_can_be_compared_with(earlier, run):
    _, file = earlier
    old = [{"kind": "dead-link", "url": A + path, "related": [f"{A}/"]} for path in ("/same", "/0")]
    file.write_text(json.dumps({"sites": ["a.cn"], "agent": None, "findings": old}))
    assert changes(run, file) == {"/fixed": "new", "/same": "same", "/0": "fixed"}


@pytest.mark.parametrize("content", ["", "kind,url", "[]", '{"sites": []}', "[" * 100_000])
def test_another_kind_of_file_is_refused_by_name(earlier, run, content):
    _, file = earlier
    file.write_text(content)
    assert f"{file} is not what" in run("audit", "--compare", file, status=1).err


def test_a_page_that_is_only_no_longer_read_is_not_fixed(crawled, simulation, run, tmp_path):
    lists = {path: good(path, f"{prose(path)}{ID}") for path in ("/hidden", "/removed", "/deleted")}
    site, file = crawled(site_of(PAGES | lists)), tmp_path / "earlier.json"
    file.write_text(run("audit", "--json").out)
    site.pages["/hidden"] = Reply(lists["/hidden"], headers={"X-Robots-Tag": "noindex"})
    site.pages["/deleted"] = None
    simulation.incremental(refresh=True)
    run("remove", f"{A}/removed")
    audit = json.loads(run("audit", "--json", "--compare", file).out)
    assert [one["url"] for one in audit["findings"] if one["change"] == "fixed"] == [f"{A}/deleted"]
    assert [one["url"] for one in audit["unchecked"]] == [f"{A}/removed"]
    assert {"url": f"{A}/hidden", "kind": "personal-data", "change": "same"}.items() <= (
        audit["findings"][0].items()
    )


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        (good("目标", footer='<p id="part">'), ["fixed"]),
        (Reply(good("目标"), headers={"X-Robots-Tag": "noindex"}), []),
    ],
)
def test_a_dead_fragment_is_fixed_only_if_its_page_is_read(
    crawled, simulation, run, tmp_path, target, expected
):
    site = crawled(site_of({"/from": good("来源", links=["/to#part"]), "/to": good("目标")}))
    (file := tmp_path / "earlier.json").write_text(run("audit", "--json").out)
    site.pages["/to"] = target
    simulation.incremental(refresh=True)
    assert [change for path, change in changes(run, file).items() if path == "/from"] == expected


def test_a_dead_link_that_is_only_no_longer_asked_for_is_not_fixed(
    crawled, simulation, run, tmp_path
):
    dead = dict.fromkeys(["/removed", "/denied", "/forbidden", "/unlinked"])
    site, file = crawled(site_of(PAGES | dead)), tmp_path / "earlier.json"
    file.write_text(run("audit", "--json").out)
    del dead["/unlinked"]
    site.pages |= site_of(PAGES | dead, {"/robots.txt": "User-agent: *\nDisallow: /forbidden"})
    run("remove", f"{A}/removed")
    simulation.crawl(A, deny="denied")
    simulation.incremental(refresh=True)
    assert [path for path, change in changes(run, file).items() if change == "fixed"] == [
        "/unlinked"
    ]


def test_a_crawl_that_stopped_short_of_a_page_does_not_mend_its_links(crawled, run, tmp_path):
    crawled(site_of(PAGES), max_pages=1)
    old = [{"kind": "dead-link", "url": f"{A}/gone", "pages": [f"{A}/deep"]}]
    (file := tmp_path / "earlier.json").write_text(json.dumps({"sites": [], "findings": old}))
    assert "/gone" not in changes(run, file)


def test_nothing_is_fixed_by_a_change_of_our_own_settings(
    crawled, simulation, folder, run, tmp_path
):
    folder.watchwords.write_text("赌博")
    crawled(site_of({"/1": good("名单", f"{prose(1)}赌博{ID}")}))
    (file := tmp_path / "earlier.json").write_text(run("audit", "--json").out)
    folder.watchwords.write_text("另一个词")
    make_private(simulation, "/1")
    comparison = json.loads(run("audit", "--json", "--compare", file).out)["comparison"]
    assert (comparison["fixed"], comparison["undecided"]) == (0, 2)
