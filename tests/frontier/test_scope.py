import pytest

from seospider.core.fetching import Permit
from seospider.core.networks import parse_networks
from seospider.fetch.addresses import Clearance
from seospider.frontier.scope import Scope
from seospider.store.seeds import Reach, Rules, Seed
from seospider.store.states import Reason


@pytest.mark.parametrize(
    ("url", "narrowest"),
    [
        ("https://pku.edu.cn/a", Reach.SITE),
        ("http://math.pku.edu.cn/", Reach.DOMAIN),
        ("http://www.tsinghua.edu.cn/", Reach.WEB),
        ("http://pku.edu.cn.example.com/", Reach.WEB),
    ],
)
def test_each_scope_reaches_further_than_the_last(url, narrowest):
    reaches = list(Reach)
    for reach in reaches:
        scope = Scope([Seed("http://www.pku.edu.cn/", Rules(reach))])
        inside = reaches.index(reach) >= reaches.index(narrowest)
        assert scope.judge(url, 1) is (Reason.NEW if inside else Reason.OUT_OF_SCOPE)


def test_patterns_match_chinese_and_never_exclude_the_seed():
    scope = Scope([Seed("http://a.cn/", Rules(allow="/新闻/", deny=r"\?print"))])
    assert scope.judge("http://a.cn/", 0) is Reason.NEW
    assert scope.judge("http://a.cn/%E6%96%B0%E9%97%BB/1", 1) is Reason.NEW
    assert scope.judge("http://a.cn/%E6%96%B0%E9%97%BB/1?print", 1) is Reason.OUT_OF_SCOPE
    assert scope.judge("http://a.cn/about", 1) is Reason.OUT_OF_SCOPE


def test_only_a_typed_address_and_port_is_local_and_a_redirect_inherits_nothing():
    scope = Scope(
        [
            Seed("http://127.0.0.1:8000/"),
            Seed("http://www.pku.edu.cn/", Rules(Reach.DOMAIN)),
            Seed("http://127.0.0.9/", redirected_from="http://www.pku.edu.cn/"),
        ]
    )
    assert scope.permit("http://127.0.0.1:8000/a").local
    assert not scope.permit("http://127.0.0.1:8001/").local
    assert scope.permit("http://lib.pku.edu.cn/") == Permit(False, ("www.pku.edu.cn",))
    assert scope.permit("http://127.0.0.9/") == Permit()


@pytest.mark.parametrize(
    ("address", "needs"),
    [
        *((a, "local") for a in ("127.0.0.1", "::1", "::ffff:127.0.0.1", "0.0.0.0", "fe80::1%lo")),
        *((a, "local") for a in ("169.254.169.254", "100.100.100.200", "64:ff9b::7f00:1")),
        *((a, "private") for a in ("10.1.2.3", "192.168.0.1", "100.64.0.1", "fd00::1")),
    ],
)
def test_an_address_that_is_not_public_needs_its_own_exemption(address, needs):
    other = "private" if needs == "local" else "local"
    assert "ALLOWED_NETWORKS" in Clearance(**{other: True}).refusal(address)
    assert Clearance(**{needs: True}).refusal(address) is None
    assert Clearance(parse_networks(["0.0.0.0/0", "::/0"])).refusal(address) is None


def test_a_public_address_needs_none():
    assert Clearance().refusal("162.105.131.160") is None
