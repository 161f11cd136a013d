import pytest

from seospider.core.errors import InputError
from seospider.core.site_config import SiteConfig

COOKIE = (("Cookie", "sid=s3cret"),)


@pytest.fixture
def read(folder):
    def configs(text, encoding="utf-8"):
        folder.path.mkdir(exist_ok=True)
        folder.sites_file.write_bytes(text.encode(encoding))
        return folder.site_configs()

    return configs


def test_longer_keys_override_shorter_ones_setting_by_setting(read):
    configs = read(
        """
        ["jwc.a.cn/旧/"]
        render = "auto"
        ["jwc.a.cn:8080"]
        allow_post = false
        ["jwc.a.cn"]
        render = "never"
        ["a.cn"]
        render = "always"
        allow_post = true
        """
    )
    for url, (render, allow_post) in {
        "http://lib.a.cn/": ("always", True),
        "https://jwc.a.cn/x": ("never", True),
        "http://jwc.a.cn:8080/": ("never", False),
        "http://jwc.a.cn/%e6%97%a7/1.htm": ("auto", True),
        "http://jwc.a.cn/%E6%97%A7?page=2": ("auto", True),
        "http://jwc.a.cn/%E6%97%A72/": ("never", True),
        "http://aa.cn/": ("auto", False),
    }.items():
        assert configs.for_url(url) == SiteConfig(render=render, allow_post=allow_post), url


@pytest.mark.parametrize(
    ("key", "gets", "lacks"),
    [
        (
            "a.cn",
            "http://a.cn/ https://www.a.cn/x",
            "http://b.a.cn/ http://a.cn:81/ http://a.cn.b/",
        ),
        ("www.a.cn", "http://www.a.cn/", "http://a.cn/ http://www.a.cn/user/logout.do"),
        ("a.cn:81", "http://a.cn:81/", "http://a.cn/"),
        ("*.a.cn", "http://a.cn/ https://b.a.cn:81/", "http://ba.cn/"),
        ("https://a.cn/", "https://a.cn/", "http://a.cn/"),
        ("a.cn/oa/", "http://a.cn/oa http://a.cn/oa/1", "http://a.cn/oak http://b.a.cn/oa/"),
    ],
)
def test_headers_go_only_to_the_site_that_is_named(read, key, gets, lacks):
    configs = read(f'["{key}"]\nheaders = {{ Cookie = "sid=s3cret" }}')
    assert {configs.for_url(url).headers for url in gets.split()} == {COOKIE}
    assert {configs.for_url(url).headers for url in lacks.split()} == {()}
    assert "s3cret" not in repr(configs.for_url(gets.split()[0]))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize(
    "typed",
    [
        '[jwc.a.cn]\r\nheaders = { Cookie = "sid=s3cret" }',
        '[jwc.a.cn.headers]\nCookie = " sid=s3cret"',
        '["http://JWC.a.cn:80/"]\nHeaders.Cookie = "sid=s3cret"',
        '"ｊｗｃ．ａ．ｃｎ" = { headers = { Cookie = "sid=s3cret" } }',
    ],
)
def test_the_file_as_people_type_and_save_it(read, typed, encoding):
    configs = read(f"# 教务处的网站需要登录\n{typed}", encoding)
    assert configs.for_url("http://jwc.a.cn/").headers == COOKIE


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        ('rendre = "always"', "rendre of b.cn is not a setting. Use render"),
        ("render = true", 'render of b.cn must be "auto", "always" or "never"'),
        ('public = "true"', "public of b.cn must be true or false"),
        ('headers = "Cookie: s3cret"', "headers of b.cn must be a table"),
        ('headers = { "Cookie: s3cret" = "" }', "headers of b.cn has a name that is no header's"),
        ('headers = { Cookie = "s3cret\\r\\nX: 1" }', "must give Cookie one line"),
        ("headers = { Cookie = “s3cret” }", "Chinese punctuation"),
        ("public = True", "Look at public. Write true or false"),
        ("render = always", "Look at render. Text goes in quotes"),
        ('headers = { Cookie: "s3cret" }', "with = and no colon"),
        ('[["c.cn"]]', "one pair of brackets"),
        ("[c.cn:8080]", "A key goes in quotes"),
        ('["ftp://c.cn"]\npublic = true', "is not an http or https address"),
        ('["c.cn/*.htm"]\npublic = true', "* can only stand before a domain"),
        ('["A.cn"]\npublic = true', "a.cn has a table already"),
    ],
)
def test_a_mistake_is_named_with_its_line(read, mistake, words):
    sound = 'render = "never"\npublic = true\nheaders = {}'
    with pytest.raises(InputError) as raised:
        read(f'["a.cn"]\n{sound}\n["b.cn"]\nallow_post = true\n{mistake}\n["d.cn"]\n{sound}')
    message = str(raised.value)
    assert "sites.toml" in message and "line 7" in message and words in message
    assert "s3cret" not in message


def test_a_setting_above_every_site_is_refused(read):
    with pytest.raises(InputError, match="line 2: render must stand below a site"):
        read('\nrender = "always"\n["a.cn"]\nrender = "never"')
