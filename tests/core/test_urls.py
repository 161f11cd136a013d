import pytest
from hypothesis import given
from hypothesis import strategies as st

from seospider.core.urls import MAX_URL_LENGTH, key, readable, resolve

BASE = "http://a.cn/x/y.html"


@pytest.mark.parametrize(
    "href",
    [
        "/~p",
        "/~p#top",
        "HTTP://A.CN:80/~p",
        "../x/./../%7ep",
        " /~p\n",
        "/~p?utm_source=wx&spm=a2.b3.0.1",
        "/~p;jsessionid=AB12",
        "/~p?PHPSESSID=1",
        "/~p?sid=0123456789abcdef0123",
        "http://user:secret@a.cn/~p",
    ],
)
def test_one_page_has_one_key(href):
    assert key(resolve(href, BASE)) == "http://a.cn/~p"


@pytest.mark.parametrize(
    "path",
    [
        "/a?b=2&a=1",
        "/a?x",
        "/a%2Fb",
        "/a?q=%d6%d0+b",
        "/A//b/",
        "/a?sid=3",
        "/a?sid=20240305000000012",
    ],
)
def test_what_a_server_could_tell_apart_is_sent_unchanged(path):
    assert resolve(path, BASE) == f"http://a.cn{path}"


def test_a_gbk_page_sends_its_path_as_utf8_and_its_query_as_gbk():
    assert (
        resolve("/查询?q=中文", BASE, "gb18030") == "http://a.cn/%E6%9F%A5%E8%AF%A2?q=%D6%D0%CE%C4"
    )


@pytest.mark.parametrize(
    "href",
    [
        "file://a.cn/etc/passwd",
        "ftp://a.cn/",
        "javascript:go()",
        "data:,x",
        "http://[",
        "a" * MAX_URL_LENGTH,
    ],
    ids=lambda href: href[:12],
)
def test_only_http_urls_of_a_sane_length_are_followed(href):
    assert resolve(href, BASE) is None


def test_readable_shows_chinese_but_no_control_characters():
    assert readable("/%E4%B8%AD/%D6%D0/%C2%9B/%1B") == "/中/%D6%D0/%C2%9B/%1B"


PIECES = [
    *"/?#&=;%.:@ \\a中\x00\ud800",
    "..",
    "%2e",
    "%7E",
    "%2f",
    "utm_x=1",
    ";jsessionid=1",
    "http://",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from(["utf-8", "gb18030"]))
def test_normalising_twice_changes_nothing(href, encoding):
    if address := resolve(href, BASE, encoding):
        assert address.isascii()
        assert resolve(address, BASE) == address
        assert key(key(address)) == key(address)
