"""A file goes with the pages that link to it."""

import json

import pytest

from seospider import Inspector, SearchEngine
from tests.numbers import ID
from tests.sites import Reply, html, prose, redirect

A = "http://a.cn"
NOTICE, OTHER = f"{A}/gs/1.htm", f"{A}/news/2.htm"
LIST, FORM = f"{A}/up/list.txt", f"{A}/up/form.txt"


def text(words):
    return Reply(f"{prose(words)}\n{words}", headers={"Content-Type": "text/plain"})


@pytest.fixture
def site(simulation):
    pages = {
        "/": html("首页", links=[NOTICE, OTHER]),
        "/gs/1.htm": html("助学金公示", links=[("/get?id=1", "受助名单"), (FORM, "申请表")]),
        "/news/2.htm": html("申请办法", links=[(FORM, "申请表")]),
        "/get?id=1": redirect(LIST, 302),
        "/up/list.txt": text("欧阳麒麟"),
        "/up/form.txt": text("家庭情况"),
    }
    site = simulation.site(A, pages)
    simulation.now -= 60  # so that it ends before the commands, which go by the real clock
    simulation.crawl(A)
    simulation.index()
    return site


def audience_of(folder, url):
    return Inspector(folder.path).inspect(url)["audience"]


def test_remove_takes_the_file_that_nothing_else_links_to_and_says_which_stay(site, run, found):
    assert run("remove", NOTICE).out.splitlines() == [
        "Removed 1 page.",
        "Files that went too:",
        f"  {LIST}",
        "Files that stay, since another page links to them:",
        f"  {FORM} (public, on {OTHER})",
    ]
    assert (found("欧阳麒麟"), found('"家庭情况"')) == ([], [FORM])
    assert "欧阳麒麟" not in run("export").out


def test_removals_are_listed_and_undone_at_once_with_no_new_seed(site, run, found, monkeypatch):
    before = run("export").out, run("seeds").out, run("export", "links").out
    monkeypatch.setenv("SUDO_USER", "editor")
    run("remove", NOTICE)
    [listed] = json.loads(run("removals", "--json").out)
    assert (listed["url"], listed["by"], listed["files"]) == (NOTICE, "editor", [LIST])
    assert listed["at"] in run("removals").out
    assert run("remove", "--undo", NOTICE).out == "Put back 2 pages.\n"
    assert found("欧阳麒麟") == found("受助名单 filetype:txt") == [LIST]
    assert (run("export").out, run("seeds").out, run("export", "links").out) == before
    assert json.loads(run("removals", "--json").out) == []
    assert "has not been removed" in run("remove", "--undo", NOTICE, status=1).err


def test_a_shared_file_goes_with_the_last_page_and_returns_with_the_first(site, run, found):
    run("remove", NOTICE)
    assert FORM in run("remove", OTHER).out
    assert found('"家庭情况"') == []
    run("remove", "--undo", NOTICE)
    assert found('"家庭情况"') == [FORM]


def test_a_page_of_a_removed_section_returns_only_with_its_section(site, run, found):
    run("remove", "--prefix", f"{A}/gs/")
    assert f"{A}/gs/" in run("remove", "--undo", NOTICE, status=1).err
    assert found("欧阳麒麟") == []
    run("remove", "--undo", f"{A}/gs/")
    assert found("欧阳麒麟") == [LIST]


def test_submitting_a_mended_page_brings_back_neither_its_old_text_nor_its_old_file(
    site, simulation, run, found
):
    run("remove", NOTICE)
    site.pages["/gs/1.htm"] = html("助学金公示（更正）")
    run("submit", NOTICE)
    simulation.index()
    assert found("助学金") == []
    simulation.incremental()
    assert (found("助学金"), found("欧阳麒麟")) == ([NOTICE], [])


def test_a_takedown_outlasts_an_import(site, run, found, tmp_path):
    run("export", "--output", tmp_path / "all.jsonl")
    run("remove", NOTICE)
    assert f"{LIST} was removed" in run("import", tmp_path / "all.jsonl").out
    assert found("助学金") == found("欧阳麒麟") == []


def test_hide_takes_the_file_and_inspect_says_why(site, folder, run, found):
    folder.sites_file.write_text('["a.cn/gs/"]\nhide = true')
    assert (found("欧阳麒麟"), found('"家庭情况"')) == ([], [FORM])
    told = Inspector(folder.path).inspect(LIST)
    assert told["audience"] == "nobody" and NOTICE in told["audience_why"]
    assert "sites.toml hides a.cn/gs" in run("inspect", NOTICE).out
    assert LIST not in run("export", "sitemap").out


def test_no_link_widens_a_file(site, folder):
    folder.sites_file.write_text('["a.cn/up/"]\ninternal = true')
    assert (audience_of(folder, OTHER), audience_of(folder, FORM)) == ("public", "internal")


@pytest.mark.parametrize("now", [html("助学金公示"), None])
def test_a_file_stays_hidden_when_its_hidden_page_stops_linking_to_it(
    site, simulation, folder, found, now
):
    folder.sites_file.write_text('["a.cn/gs/"]\nhide = true')
    simulation.index()
    site.pages["/gs/1.htm"] = now
    simulation.store.schedule.make_due([simulation.url(NOTICE).id], "it has changed")
    simulation.incremental(after=86400)
    assert found("欧阳麒麟") == []


def test_a_public_copy_hears_of_a_page_that_is_hidden_and_of_no_other(site, simulation, folder):
    def changes():
        rows = Inspector(folder.path).pages(changed_since="2000-01-01", public=True)
        return {row["url"]: row["deleted"] for row in rows}

    folder.sites_file.write_text('["a.cn/gs/"]\nhide = true')
    site.pages |= {"/news/2.htm": html("办法", links=["/gs/3.htm"]), "/gs/3.htm": html("新公示")}
    simulation.incremental(refresh=True)
    assert changes()[NOTICE] and not changes()[OTHER] and f"{A}/gs/3.htm" not in changes()


def test_a_public_export_is_masked(imported, run, folder):
    imported({"url": NOTICE, "title": f"名单{ID}", "text": f"甲 {ID}", "fields": {"证号": ID}})
    for options in ([], ["--markdown"], ["--csv"]):
        assert ID in run("export", *options).out
        assert ID[3:-2] not in run("export", "--public", *options).out
    with SearchEngine(folder.path) as engine:
        assert ID not in engine.shown_to("internal").snapshot(NOTICE).text


@pytest.mark.parametrize("now", [html("助学金公示"), None, redirect("/", 302)])
@pytest.mark.parametrize("how", ["remove", "hide"])
def test_a_file_goes_with_a_notice_that_its_site_has_already_deleted(
    site, simulation, folder, run, found, now, how
):
    site.pages["/gs/1.htm"] = now
    simulation.store.schedule.make_due([simulation.url(NOTICE).id], "it has changed")
    simulation.incremental(after=86400)
    assert found("欧阳麒麟") == [LIST]
    if how == "remove":
        assert LIST in run("remove", NOTICE).out
    else:
        folder.sites_file.write_text('["a.cn/gs/"]\nhide = true')
    assert (found("欧阳麒麟"), found('"家庭情况"')) == ([], [FORM])


def test_a_restore_does_not_bring_back_what_was_removed_and_then_mended(
    site, simulation, run, found, tmp_path
):
    run("backup", tmp_path / "backup")
    run("remove", NOTICE)
    site.pages["/gs/1.htm"] = html("更正后的公示")
    run("submit", NOTICE)
    simulation.incremental()
    run("restore", tmp_path / "backup")
    assert found("助学金") == found("欧阳麒麟") == []
    simulation.incremental()
    assert (found("更正"), found("欧阳麒麟")) == ([NOTICE], [])


def test_submit_excuses_one_page_from_its_sections_takedown(site, simulation, run, found):
    run("remove", "--prefix", f"{A}/gs/")
    run("submit", NOTICE)
    simulation.incremental()
    assert (found("助学金"), found("欧阳麒麟")) == ([NOTICE], [LIST])
    assert json.loads(run("removals", "--json").out)[0]["except"] == [NOTICE]
    run("remove", "--prefix", f"{A}/gs/")
    simulation.incremental(refresh=True)
    assert found("助学金") == found("欧阳麒麟") == []


def test_an_export_keeps_its_audiences_in_another_folder(site, folder, run, tmp_path):
    folder.sites_file.write_text('["a.cn/gs/"]\ninternal = true\n["a.cn/news/"]\nhide = true')
    run("export", "--output", tmp_path / "all.jsonl")
    run("import", tmp_path / "all.jsonl", "--data", tmp_path / "other")
    here, there = (
        {row["url"]: row["audience"] for row in Inspector(path).pages()}
        for path in (folder.path, tmp_path / "other")
    )
    assert here == there and set(here.values()) == {"public", "internal", "nobody"}


def test_a_key_with_a_slip_in_its_path_is_reported(site, folder, run):
    folder.sites_file.write_text('["a.cn/GS/"]\nhide = true\n["a.cn/news/"]\nhide = true')
    [warning] = run("status", "--check", status=1).out.splitlines()
    assert "a.cn/GS" in warning


def test_what_a_pipeline_drops_takes_its_file_also_across_a_restore(cli, serve, folder, found):
    notice = html("名单公示", f"内部资料。{prose(1)}", [("/list.txt", "名单")])
    site = serve({"/": html("首页", links=["/1"]), "/1": notice, "/list.txt": text("欧阳麒麟")})
    cli.crawl(site.url)
    cli.run("backup", folder.path.with_name("backup"))
    (folder.path / "mine.py").write_text(
        "from scrapy.exceptions import DropItem\n"
        "class Drop:\n"
        "    def process_item(self, item):\n"
        "        if '内部资料' in item['text']:\n"
        "            raise DropItem('internal')\n"
        "        return item\n"
    )
    folder.settings_file.write_text('ITEM_PIPELINES = { "mine.Drop" = 300 }')
    cli.crawl(spider="incremental", refresh="all")
    assert found("内部资料") == found("欧阳麒麟") == []
    cli.run("restore", folder.path.with_name("backup"))
    assert found("内部资料") == found("欧阳麒麟") == []


def test_a_later_deny_outlasts_a_restore(site, simulation, run, found, tmp_path):
    run("backup", tmp_path / "backup")
    simulation.crawl(A, deny="/gs/")
    run("restore", tmp_path / "backup")
    assert found("助学金") == found("欧阳麒麟") == []
    simulation.incremental(refresh=True)
    assert found("助学金") == found("欧阳麒麟") == []
