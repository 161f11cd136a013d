"""The manual is run, and nothing is left out of it."""

import argparse
import re
import shlex
import tomllib
from pathlib import Path

import pytest

from seospider.cli import main
from seospider.cli.arguments import make_parser, parse_arguments
from seospider.core import defaults
from seospider.core.sites_file import read_sites
from seospider.search.cards import parse_cards
from seospider.spiders.incremental import IncrementalSpider
from seospider.spiders.vertical import VerticalSpider
from seospider.store.states import Reason
from tests.conftest import ROOT
from tests.sites import html

PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))]
MANUAL = "\n".join(page.read_text("utf-8") for page in PAGES)
[COMMANDS] = [
    a.choices for a in make_parser()._actions if isinstance(a, argparse._SubParsersAction)
]


def examples(language):
    """Except those that extend the crawl, which `spiders/test_examples.py` runs."""
    manual = MANUAL.replace((ROOT / "docs/extending.md").read_text("utf-8"), "")
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", manual)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_and_option_is_documented(command):
    options = [name for action in COMMANDS[command]._actions for name in action.option_strings]
    expected = {f"seospider {command}", *options} - {"-h", "--help"}
    assert {name for name in expected if name not in MANUAL} == set()


def test_every_setting_argument_and_reason_is_documented():
    meant_for_users = Path(defaults.__file__).read_text("utf-8")
    names = [
        *re.findall(r"(?m)^[A-Z_]+", meant_for_users),
        *IncrementalSpider.arguments,
        *VerticalSpider.arguments,
    ]
    assert [name for name in names if not re.search(f"(?m)(`|^){name}", MANUAL)] == []
    assert [reason for reason in Reason if reason not in MANUAL] == []


def headings_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    for page in PAGES:
        for file, place in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            assert not place or place in headings_of(target), (page.name, file, place)


def test_the_guides_commands_are_real():
    lines = re.findall(
        r"(?m)^(?:/opt/seospider/bin/)?seospider (?!--version)(.*)", "".join(examples("bash"))
    )
    assert (
        len(
            {
                parse_arguments(shlex.split(line.replace("$(date +%F)", ""))).command
                for line in lines
            }
        )
        > 8
    )


def test_the_settings_examples_name_real_settings(tmp_path):
    for_sites = [example for example in examples("toml") if example.startswith('["')]
    (cards,) = (example for example in examples("toml") if example.startswith("[[card]]"))
    (tmp_path / "cards.toml").write_text(cards, "utf-8")
    assert len(parse_cards(tmp_path / "cards.toml").lines) == 1
    settings = {*examples("toml")} - {*for_sites, cards}
    names = {name for text in settings for name in tomllib.loads(text)}
    assert names and for_sites
    assert names <= set(dir(defaults))
    for example in for_sites:
        (tmp_path / "sites.toml").write_text(example)
        read_sites(tmp_path / "sites.toml")


def test_the_examples_run(cli, serve, folder, monkeypatch, tmp_path):
    pages = {
        "/": html("奖学金申请", links=["/news/1.html"]),
        "/news/1.html": html("招生", "光伏招生"),
    }
    site = serve(pages)
    home = tmp_path / "home"
    home.mkdir()
    monkeypatch.chdir(home)
    (home / "seeds.txt").write_text(site.url)
    (home / "staff.csv").write_text("网址,姓名\nhttp://a.cn/1,张三", "utf-8")
    (home / "data").symlink_to(folder.path)
    cli.crawl(site.url)

    lines = dict.fromkeys(re.findall(r"(?m)^seospider (.*?)(?: +#.*)?$", "\n".join(examples("sh"))))
    assert len(lines) > 15
    for line in lines:
        words = shlex.split(re.sub(r"(https://)?example\.cn", site.origin, line))
        if words[0] in ("serve", "console", "user") or "REDIS_URL" in line:  # tested elsewhere
            parse_arguments(words)
        elif words[0] == "crawl":
            cli.run(*words, cwd=home)
        else:
            assert main(words) == 0, line
    for example in examples("python"):
        exec(example.replace("/srv/seospider/", ""), {"your_app": None})
