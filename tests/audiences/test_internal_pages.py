"""What only insiders can open stays inside."""

import json

import pytest
from filelock import FileLock

from seospider import Inspector, SearchEngine
from seospider.core.audience import own_audience
from seospider.search import following
from tests.folders import kill_after, run_read_only
from tests.indexer.stored import article, save
from tests.sites import html, prose, tree


def seen_by(audience, folder, query="inurl:http"):
    with SearchEngine(folder.path, log=False) as engine:
        return {hit.url for hit in engine.shown_to(audience).search(query, per_page=100).hits}


@pytest.mark.usefixtures("either_mode")
def test_a_page_from_a_private_address_is_internal_until_its_site_says_otherwise(
    cli, serve, folder
):
    site = serve(tree(2))
    name, pages = site.origin.removeprefix("http://"), {site.url, f"{site.url}p1.html"}
    cli.crawl(site.url)
    assert (seen_by("public", folder), seen_by("internal", folder)) == (set(), pages)
    assert cli.run("status", "--check").stdout == ""
    assert {json.loads(line)["audience"] for line in cli.run("export").stdout.splitlines()} == {
        "internal"
    }
    for command in (["export", "--public"], ["export", "sitemap"], ["deploy"]):
        said = cli.run(*command)
        assert f'`internal = false` below `["{name}"]`' in said.stderr
        assert site.url not in said.stdout
    folder.sites_file.write_text(f'["{name}"]\ninternal = false')
    assert seen_by("public", folder) == pages
    assert cli.run("export", "sitemap").stderr == ""


@pytest.mark.parametrize(
    ("rules", "url", "with_headers", "audience"),
    [
        ('["a.cn"]\ninternal = false', "http://www.a.cn/", False, "public"),
        ('["a.cn"]\ninternal = false', "http://oa.a.cn/", False, "internal"),
        ('["a.cn"]\ninternal = false', "http://a.cn:8080/", False, "internal"),
        ('["*.a.cn"]\ninternal = false', "http://oa.a.cn/", False, "public"),
        ('["a.cn"]\ninternal = false', "http://a.cn/", True, "owner"),
        ('["a.cn"]\npublic = true', "http://a.cn/", True, "internal"),
        ('["a.cn"]\npublic = true\ninternal = false', "http://a.cn/", True, "public"),
        (
            '["a.cn"]\ninternal = false\n["a.cn/x/"]\ninternal = true',
            "http://a.cn/x/1",
            False,
            "internal",
        ),
        ('["a.cn"]\ninternal = false\nhide = true', "http://a.cn/", False, "nobody"),
    ],
)
def test_what_opens_a_page_from_a_private_address(folder, rules, url, with_headers, audience):
    folder.path.mkdir()
    folder.sites_file.write_text(rules)
    rules = folder.site_configs().access_rules
    ruling = own_audience(rules, url, with_headers=with_headers, intranet=True)
    assert str(ruling.audience) == audience


def test_a_site_that_moves_to_a_public_address_becomes_public(simulation, folder):
    simulation.site("http://a.cn", {"/": html("首页")})
    simulation.intranet.add("http://a.cn")
    simulation.crawl("http://a.cn")
    simulation.index()
    assert seen_by("public", folder) == set()
    simulation.intranet.clear()
    simulation.incremental(refresh=True)
    assert seen_by("public", folder) == {"http://a.cn/"}


class TestTheFileThatHides:
    HIDDEN, SHOWN = "http://a.cn/nb/1", "http://a.cn/2"

    @pytest.fixture(autouse=True)
    def hidden(self, folder):
        save(folder, {self.HIDDEN: article(prose(1)), self.SHOWN: article(prose(2))})
        folder.sites_file.write_text('["a.cn/nb/"]\nhide = true')

    def test_its_absence_shows_nothing_and_is_reported_but_an_empty_one_shows_all(
        self, folder, run
    ):
        assert seen_by("owner", folder) == {self.SHOWN}
        folder.sites_file.rename(folder.path / "sites.toml~")
        run("reindex")
        assert seen_by("owner", folder) == {self.SHOWN}
        assert Inspector(folder.path).inspect(self.HIDDEN)["audience"] == "nobody"
        assert "sites.toml is missing" in run("status", "--check", status=1).out
        folder.sites_file.write_text("")
        assert seen_by("owner", folder) == {self.SHOWN, self.HIDDEN}

    def test_a_mistake_in_it_shows_nothing_and_does_not_hold_up_a_removal(self, folder, run):
        with SearchEngine(folder.path) as engine:
            folder.sites_file.write_text('["a.cn/nb/"]\nhide = True')
            run("remove", self.SHOWN)
            assert engine.search("inurl:cn").hits == []
        assert "line 2" in run("export", "--public", status=1).err

    def test_it_applies_to_a_folder_that_cannot_be_written_to(self, folder):
        said = run_read_only(folder, "search", "inurl:cn").stdout
        assert self.SHOWN in said and self.HIDDEN not in said

    def test_a_key_that_is_put_back_holds_though_the_index_had_begun_to_show_its_pages(
        self, folder
    ):
        rules = folder.sites_file.read_text()
        assert seen_by("owner", folder) == {self.SHOWN}
        folder.sites_file.write_text("")
        kill_after("seospider.indexer.sync._index_batch", folder, "search", "新闻")
        folder.sites_file.write_text(rules)
        said = run_read_only(folder, "search", "inurl:cn").stdout
        assert self.SHOWN in said and self.HIDDEN not in said

    def test_a_search_need_not_wait_for_many_pages_to_be_hidden(self, folder, monkeypatch):
        monkeypatch.setattr(following, "MOST_AWAITED", 0)
        with FileLock(folder.index / "write.lock"):
            engine = SearchEngine(folder.path)
            assert [hit.url for hit in engine.search("inurl:cn").hits] == [self.SHOWN]
        engine.close()
        assert Inspector(folder.path).status()["indexed"] == 1
