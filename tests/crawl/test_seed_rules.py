"""A seed keeps its rules unless new ones are given."""

import json

import pytest

from seospider import InputError
from seospider.admin.submitting import submit
from seospider.crawl.job import ARGUMENTS, parse_job
from seospider.crawl.seeds import first_seeds
from seospider.frontier.scope import Scope
from seospider.store.seeds import Reach, Rules
from seospider.store.states import Reason
from tests.sites import html, prose

VERTICAL = (*ARGUMENTS, "topic")


@pytest.fixture
def give(simulation):
    """Gives seeds to a crawl, and returns the rules of the first."""

    def run(seeds, accepted=ARGUMENTS, **rules):
        return first_seeds(simulation.store, parse_job({"seeds": seeds, **rules}, accepted))[
            0
        ].rules

    return run


@pytest.fixture
def is_open(simulation):
    return lambda url: Scope(simulation.store.seeds.all()).judge(url, 1) is Reason.NEW


def test_one_more_line_in_the_seed_file_is_one_more_site(simulation, tmp_path, found):
    links = ["/nb/1", "http://lib.a.cn/"]
    simulation.site("http://a.cn", {"/": html("首页", prose(0), links), "/nb/1": html("名单")})
    simulation.site("http://lib.a.cn", {"/": html("图书馆", prose(1))})
    simulation.site("http://b.cn", {"/": html("新站", prose(2))})
    seeds = tmp_path / "seeds.txt"
    seeds.write_text("a.cn")
    simulation.crawl(str(seeds), scope="domain", deny="/nb/")
    seeds.write_text("a.cn\nb.cn")
    assert simulation.crawl(str(seeds)) == ["http://b.cn/"]
    simulation.index()
    assert found("图书馆") == ["http://lib.a.cn/"]


def test_each_rule_is_changed_or_cleared_by_itself(give):
    give("a.cn", scope="domain", allow="/x/", deny="/nb/")
    assert give("a.cn", max_depth="3") == Rules(Reach.DOMAIN, "/x/", "/nb/", 3)
    assert give("a.cn", deny="") == Rules(Reach.DOMAIN, "/x/", "", 3)
    assert give("a.cn", scope="", allow="", max_depth="") == Rules()


@pytest.mark.parametrize("seed", ["m.a.cn/news/", "https://m.a.cn", "www.m.a.cn", "a.cn"])
@pytest.mark.parametrize("rules", [{}, {"scope": "domain"}, {"allow": "/"}, {"max_depth": "9"}])
def test_a_new_seed_opens_nothing_that_was_denied(give, is_open, seed, rules):
    give("m.a.cn", deny="/nb/")
    give(seed, **rules)
    assert (is_open("http://m.a.cn/nb/1"), is_open("http://m.a.cn/1")) == (False, True)


def test_a_new_seed_keeps_the_deny_of_a_crawl_of_the_web(give):
    give("a.cn", scope="web", deny="/nb/", max_depth="2")
    assert give("b.cn") == Rules(deny="/nb/")


@pytest.mark.parametrize("from_an_older_version", [False, True])
def test_only_a_new_deny_overrules_that_of_another_seed(
    give, is_open, simulation, folder, from_an_older_version
):
    give("a.cn")
    give("a.cn/news/", deny="/nb/")
    if from_an_older_version:
        db = simulation.store.seeds._db
        for url, row in db.execute("SELECT url, seed FROM seeds").fetchall():
            seed = {name: value for name, value in json.loads(row).items() if name != "precedence"}
            db.execute("UPDATE seeds SET seed = ? WHERE url = ?", (json.dumps(seed), url))
    give("a.cn", max_depth="5")
    submit(folder, ["a.cn", "a.cn/more"])
    assert not is_open("http://a.cn/nb/1")
    give("a.cn", deny="")
    assert is_open("http://a.cn/nb/1")


def test_a_topic_stays_until_it_is_replaced_or_cleared(give):
    give("a.cn", deny="/nb/")
    with pytest.raises(InputError, match="needs -a topic"):
        give("a.cn", VERTICAL)
    on_topic = Rules(deny="/nb/", topic=("光伏",))
    assert give("a.cn", VERTICAL, topic="光伏") == on_topic
    assert give("a.cn", VERTICAL) == give("a.cn") == give("a.cn/news/") == on_topic
    assert give("a.cn", VERTICAL, topic="储能").topic == ("储能",)
    assert give("a.cn", topic="") == Rules(deny="/nb/")
