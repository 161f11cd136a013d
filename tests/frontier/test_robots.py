import pytest

from seospider.frontier.robots import parse_robots

ORIGIN = "http://a.cn"


def allowed(robots, path, encoding="utf-8"):
    return parse_robots(robots.encode(encoding), ORIGIN).forbidding(ORIGIN + path) is None


@pytest.mark.parametrize(
    ("rules", "path", "expected"),
    [
        ("Disallow: /a", "/abc", False),
        ("Disallow:", "/a", True),
        ("Disallow: /a\nAllow: /a/b", "/a/b", True),
        ("Disallow: /a\nAllow: /a", "/a", True),
        ("Disallow: /*.pdf$", "/x/a.pdf", False),
        ("Disallow: /*.pdf$", "/a.pdf?v=1", True),
        ("Disallow: /$", "/a", True),
        ("Disallow: /*?", "/a?b", False),
        ("disallow ： /%7Ea # private", "/~a", False),
        ("Disallow: /a/b", "/a%2Fb", True),
        ("Disallow: /*?*", "/a%3Fb", True),
        ("Disallow: /a%3f", "/a%3Fb", False),
        ("Disallow /admin/", "/admin/1", False),
        ("Disallow: /a\n<meta", "/a", False),
        ("Disallow: /%C3%D8%C3%DC", "/%D0%C2%CE%C5", True),
        ("Disallow: /%C3%D8%C3%DC", "/%c3%d8%c3%dc/1", False),
        ("Disallow: /" + "*a" * 50 + "b", "/" + "a" * 200, True),
    ],
)
def test_the_longest_matching_rule_decides(rules, path, expected):
    assert allowed(f"User-agent: *\r\n{rules}", path) is expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk"])
@pytest.mark.parametrize(
    ("word", "forms"),
    [
        ("后台", ("%E5%90%8E%E5%8F%B0", "%BA%F3%CC%A8")),
        ("秘密", ("%E7%A7%98%E5%AF%86", "%C3%D8%C3%DC")),
    ],
)
def test_a_chinese_rule_blocks_that_word_in_either_encoding_and_nothing_else(encoding, word, forms):
    robots = f"User-agent: *\nDisallow: /{word}"
    assert not any(allowed(robots, f"/{form}/1", encoding) for form in forms)
    assert allowed(robots, "/", encoding)
    assert allowed(robots, "/%D0%C2%CE%C5", encoding)


def test_our_own_groups_replace_the_general_one_and_no_other_name_is_ours():
    robots = (
        "User-agent: *\nDisallow: /\n\nUser-agent: spider\nDisallow: /a\n"
        "User-agent: Baiduspider\nUser-agent: SEOspider/0.1\nDisallow: /b\n"
        "User-agent: seospider\nDisallow: /c\nCrawl-delay: 2.5"
    )
    assert [allowed(robots, path) for path in ("/a", "/b", "/c")] == [True, False, False]
    assert parse_robots(robots.encode(), ORIGIN).crawl_delay == 2.5
